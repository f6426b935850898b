"""The other ways from gzipped XML to Parquet, as jobs. They need `pip install lxml pyarrow xml2arrow zlib-ng`."""

import itertools
import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from lxml import etree
from timing import Job, function
from xml2arrow import XmlToArrowParser
from zlib_ng import gzip_ng

#: A peer is set up for what so many records hold.
SAMPLED_RECORDS = 2000


def records(source: Path, tag: str) -> Iterator[Any]:
    with gzip_ng.open(source) as xml:
        for _, record in etree.iterparse(xml, tag=tag):
            yield record
            record.clear()


def survey(source: Path, tag: str) -> tuple[list[str], set[str]]:
    """The path of each text and attribute in a record, and the paths of the elements that repeat."""
    leaves: dict[str, None] = {}
    lists: set[str] = set()

    def visit(element: Any, path: str) -> None:
        leaves.update((f"{path}/@{name}", None) for name in element.keys() if not name.startswith("{"))  # noqa: SIM118
        children = list(element.iterchildren(etree.Element))
        if (element.text or "").strip():
            leaves[path] = None
            return
        lists.update(f"{path}/{name}" for name, count in Counter(child.tag for child in children).items() if count > 1)
        for child in children:
            if not child.tag.startswith("{"):
                visit(child, f"{path}/{child.tag}")

    for record in itertools.islice(records(source, tag), SAMPLED_RECORDS):
        visit(record, tag)

    def is_markup(path: str) -> bool:
        """Whether the path leads through an element that holds text in some record."""
        steps = path.partition("/@")[0].split("/")
        return any("/".join(steps[:count]) in leaves for count in range(1, len(steps)))

    return [path for path in leaves if not is_markup(path)], {path for path in lists if not is_markup(path)}


def xml2arrow(source: Path, root: str, tag: str) -> Job:
    """xml2arrow with every leaf as a string. Each element with a repeating child is a table of its children.

    That is less work than a load does: the attributes of such an element are null, and inner markup is dropped.
    """
    leaves, lists = survey(source, tag)
    parents = sorted({f"/{root}", *(f"/{root}/{path}".rpartition("/")[0] for path in lists)}, key=len)

    def tables_above(path: str) -> list[str]:
        return [parent for parent in parents if path.startswith(f"{parent}/") and path[len(parent) + 1] != "@"]

    def table(parent: str) -> dict[str, object]:
        own = [path for leaf in leaves if tables_above(path := f"/{root}/{leaf}")[-1] == parent]
        fields = [{"name": path, "xml_path": path, "data_type": "Utf8", "nullable": True} for path in own]
        levels = [f"level{depth}" for depth in range(len(tables_above(parent)) + 1)]
        return {"name": f"table{parents.index(parent)}", "xml_path": parent, "levels": levels, "fields": fields}

    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as config:
        # JSON is YAML too.
        print(json.dumps({"tables": [table(parent) for parent in parents]}), file=config, flush=True)
        parser = XmlToArrowParser(config.name)

    def convert(folder: Path) -> None:
        writers: dict[str, pq.ParquetWriter] = {}
        with ExitStack() as stack:
            for name, batch in parser.parse_batches(stack.enter_context(gzip_ng.open(source))):
                if name not in writers:
                    writers[name] = stack.enter_context(pq.ParquetWriter(folder / name, batch.schema))
                writers[name].write_batch(batch)

    return function(convert)


def lxml(source: Path, tag: str, count: int) -> Job:
    """The first `count` records as nested dicts, which pyarrow makes a table of. Each child is a list."""

    def row(element: Any) -> dict[str, Any]:
        values: dict[str, Any] = {f"_{name}": value for name, value in element.items()}
        if (element.text or "").strip():
            return values | {"text": "".join(element.itertext())}
        for child in element.iterchildren(etree.Element):
            values.setdefault(child.tag, []).append(row(child))
        return values or {"text": ""}

    def rows() -> list[dict[str, Any]]:
        return [row(record) for record in itertools.islice(records(source, tag), count)]

    schema = pa.schema(pa.array(rows()).type)
    return function(lambda folder: pq.write_table(pa.Table.from_pylist(rows(), schema), folder / "rows"))


def unpacking(source: Path) -> Job:
    """zlib-ng alone, which no reader of the file can be much faster than."""

    def unpack(_: Path) -> None:
        with gzip_ng.open(source) as xml:
            for _block in iter(lambda: xml.read(1 << 18), b""):
                pass

    return function(unpack)
