"""The whole pipeline on a cluster: a shard for each task."""

from __future__ import annotations

import secrets
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
from pyspark.sql import SparkSession

from .. import _hooks, _native
from .._errors import SettingsError, warn
from .._load import Report, announce, is_url, loading
from .._settings import Setting, StrPath, refuse, texts, to_flags
from ._shipping import Shipment

#: Each shard reads the ledger and leaves a report, so more would cost more than they even out.
_MOST_SHARDS = 200


def load(
    spark: SparkSession,
    source: StrPath | Iterable[StrPath],
    output_dir: StrPath,
    *,
    preset: str | None = None,
    shards: int | None = None,
    transforms: Mapping[str, _hooks.Transform] | None = None,
    output_schemas: Mapping[str, pa.Schema] | None = None,
    preprocessors: _hooks.Preprocessors | None = None,
    **settings: Setting,
) -> Report:
    """Does what `xmltoarrow.load` does, on the executors, and returns one merged report.

    `source` and `output_dir` must be URLs, or at the same paths on every machine, in a file system with locks.
    `shards` is the number of tasks: by default one for each file, up to 200.
    """
    refuse("spark.load", settings, frozenset({"shard"}))
    if shards is not None and shards < 1:
        raise SettingsError(f"shards must be 1 or more, not {shards}")
    hooks = _hooks.take(settings, transforms, output_schemas, preprocessors)
    settings = {"threads": 1} | loading(source, output_dir, settings)
    for key in ("input_dir", "output_dir", "target_folder"):
        settings[key] = [place if is_url(place) else Path(place).absolute() for place in texts(settings.get(key))]

    # What would be refused is refused here, once, as the exception that it is.
    files = _native.check_load(preset, to_flags(settings | _shard(0, shards or 2)), hooks)
    job = Job(preset, Shipment(settings), hooks, shards or min(files, _MOST_SHARDS), secrets.randbits(64))
    for output in _paths(settings["output_dir"]):
        output.mkdir(parents=True, exist_ok=True)
    reports = spark.range(job.shards, numPartitions=job.shards).mapInArrow(job.run, "report string")
    return announce(_native.merge_reports([row.report for row in reports.collect()]))


def _shard(index: int, count: int) -> dict[str, Setting]:
    return {"shard": f"{index + 1}/{count}"} if count > 1 else {}


@dataclass
class Job:
    """The ledger makes a task safe to repeat. By `token`, a retry reports what its dead attempt loaded."""

    preset: str | None
    shipment: Shipment
    hooks: _hooks.Hooks
    shards: int
    token: int

    def run(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for index in batch.to_pydict()["id"]:
                yield pa.RecordBatch.from_pydict({"report": pa.array(self._load(index), pa.string())})

    def _load(self, index: int) -> list[str]:
        with self.shipment.unpacked() as settings:
            for output in _paths(settings["output_dir"]):
                if not output.is_dir():
                    raise FileNotFoundError(f"{output} is not on this executor; output_dir must be a shared folder")
            flags = to_flags(settings | _shard(index, self.shards))
            try:
                return [_native.load_files(self.preset, flags, self.hooks, warn, self.token)]
            except FileNotFoundError:
                inputs = _paths(settings["input_dir"])
                # Other shards may have taken every file away, when this one had none.
                if settings.get("after_load") in (None, "none") or not all(map(Path.is_dir, inputs)):
                    raise
                return []


def _paths(places: Setting) -> list[Path]:
    return [Path(place) for place in texts(places) if not is_url(place)]
