"""Transforms, output schemas and file preprocessors, from objects or from modules."""

from __future__ import annotations

import importlib
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias
from urllib.parse import urlsplit

from . import _native
from ._errors import InvalidHookError

if TYPE_CHECKING:
    import pyarrow as pa

Transform: TypeAlias = Callable[[dict[str, Any]], Mapping[str, Iterable[Any]]]
Preprocessor: TypeAlias = Callable[[dict[str, str]], object]
Preprocessors: TypeAlias = Iterable[Preprocessor] | Mapping[str, Iterable[Preprocessor]]


class Hooks(NamedTuple):
    """The hooks as the engine calls them."""

    transforms: list[tuple[str, Callable[[dict[str, Any]], list[tuple[str, list[Any]]]]]]
    schemas: list[tuple[str, pa.Schema]]
    checks: list[tuple[str | None, Callable[[Path, str], None]]]


class HookFailed(Exception):
    """Its text is the reason that the record or the file is rejected with."""


def validate_md5_sidecar(file: Mapping[str, str]) -> None:
    """A file preprocessor that raises `ChecksumError` unless the file has a checksum and matches it."""
    from urllib.request import url2pathname

    _native.verify(url2pathname(urlsplit(file["file_url"]).path), file["file_name"])


def take(settings: dict[str, Any], transforms: object, output_schemas: object, preprocessors: object) -> Hooks:
    """The hooks that are given, or those of the modules that `settings` name, which it then lacks."""
    given = {"transforms": transforms, "output_schemas": output_schemas, "preprocessors": preprocessors}
    for name in given:
        if (module := settings.pop(f"{name}_module", None)) is not None:
            if given[name] is not None:
                raise _invalid(f"{name} and {name}_module cannot both be given")
            given[name] = module
    return gather(**given)


def gather(transforms: object, output_schemas: object, preprocessors: object) -> Hooks:
    """A string is the name of the module that has the hooks."""
    if output_schemas is None and isinstance(transforms, str):
        output_schemas = getattr(_import(transforms), "OUTPUT_SCHEMAS", None)
    functions = _by_table(_resolve(transforms, "TABLE_TRANSFORMS"), "TABLE_TRANSFORMS")
    schemas = _by_table(_resolve(output_schemas, "OUTPUT_SCHEMAS"), "OUTPUT_SCHEMAS")
    for table, schema in schemas:
        if not hasattr(schema, "__arrow_c_schema__"):
            raise _invalid(f"the output schema of '{table}' is a {type(schema).__name__}, not a pyarrow schema")
    return Hooks(
        [(table, partial(_transform, _callable(function, "TABLE_TRANSFORMS"))) for table, function in functions],
        schemas,
        _checks(_resolve(preprocessors, "FILE_PREPROCESSORS")),
    )


def _checks(preprocessors: Any) -> list[tuple[str | None, Callable[[Path, str], None]]]:
    name = "FILE_PREPROCESSORS"
    by_table = _by_table(preprocessors, name) if isinstance(preprocessors, Mapping) else [(None, preprocessors or ())]
    checks: list[tuple[str | None, Callable[[Path, str], None]]] = []
    seen = []
    for table, functions in by_table:
        if not isinstance(functions, Iterable):
            raise _invalid(f"{name} has a {type(functions).__name__} where a tuple of functions belongs")
        # All tables come from one reading of a file, so a function that several name runs once.
        new = [_callable(function, name) for function in functions if function not in seen]
        seen += new
        if new or table is not None:
            checks.append((table, partial(_check, new)))
    return checks


def _invalid(problem: str) -> InvalidHookError:
    return InvalidHookError(f"E5 invalid hook: {problem}")


def _import(module: str) -> object:
    # A console script does not have the current folder on its path.
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.insert(0, here)
    try:
        return importlib.import_module(module)
    except Exception as error:
        raise _invalid(f"cannot import '{module}': {_describe(error)}") from error


def _resolve(given: object, name: str) -> Any:
    if not isinstance(given, str):
        return given
    found = getattr(_import(given), name, None)
    if found is None:
        raise _invalid(f"the module '{given}' has no {name}")
    return found


def _by_table(given: object, name: str) -> list[tuple[Any, Any]]:
    if given is None:
        return []
    if not isinstance(given, Mapping) or not all(isinstance(table, str) for table in given):
        raise _invalid(f"{name} must be a dict by table name")
    return list(given.items())


def _callable(function: Any, name: str) -> Any:
    if not callable(function):
        raise _invalid(f"{name} has a {type(function).__name__} where a function belongs")
    return function


def _transform(function: Transform, record: dict[str, Any]) -> list[tuple[str, list[Any]]]:
    try:
        tables = function(record)
        if not isinstance(tables, Mapping) or any(isinstance(rows, Mapping | str) for rows in tables.values()):
            raise TypeError(f"it must return {{table: [rows]}}, not {tables!r:.100}")
        return [(table, list(rows)) for table, rows in tables.items()]
    except BaseException as error:
        raise HookFailed(_describe(error)) from None


def _check(functions: list[Preprocessor], path: Path, name: str) -> None:
    for function in functions:
        try:
            function({"file_name": path.name, "relative_path": name, "file_url": path.absolute().as_uri()})
        except BaseException as error:
            raise HookFailed(str(error) or type(error).__name__) from None


def _describe(error: BaseException) -> str:
    """The exception, with the user's line that raised it."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = (__file__, importlib.__file__)
    theirs = [frame for frame in frames if frame.filename not in ours and not frame.filename.startswith("<frozen")]
    where = f" ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})" if theirs else ""
    return f"{type(error).__name__}: {error}{where}"
