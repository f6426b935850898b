"""The data source `xmltoarrow`."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql.datasource import DataSource, DataSourceReader, InputPartition
from pyspark.sql.types import StructType

from .. import _native
from .._errors import Rejected, SettingsError
from .._files import File, Places
from .._read import Reader, choose, collects, open_tables
from ._shipping import Shipment
from ._types import arrow_fields, struct_type

_REJECTED = pa.field(
    "_rejected", pa.struct([(name, pa.int64() if name == "line_no" else pa.string()) for name in Rejected._fields])
)


def register(spark: SparkSession) -> None:
    """Makes `spark.read.format("xmltoarrow")` work. Its options are the keywords of `xmltoarrow.read`."""
    spark.dataSource.register(XmlDataSource)


@dataclass
class Request:
    """What the options ask for, apart from the files."""

    preset: str | None
    table: str | None
    collects: bool
    shipment: Shipment

    def open(self, places: Places | None = None) -> _native.Tables:
        with self.shipment.unpacked() as settings:
            return open_tables("the data source", self.preset, self.table, places, settings)


class XmlDataSource(DataSource):
    """It is pickled between its steps, so it holds nothing of the engine."""

    def __init__(self, options: dict[str, str]) -> None:
        super().__init__(options)
        # A task has one core, unless spark.task.cpus and this option say otherwise.
        settings: dict[str, Any] = {"threads": 1} | {key.lower(): value for key, value in options.items()}
        paths = json.loads(settings.pop("paths", "[]")) + ([settings.pop("path")] if "path" in settings else [])
        if not paths:
            raise SettingsError("load() needs the path of a file or a folder")
        self._paths: list[str] = paths
        preset, table = settings.pop("preset", None), settings.pop("table", None)
        self._request = Request(preset, table, collects(settings.pop("rejects", "raise")), Shipment(settings))

    @classmethod
    def name(cls) -> str:
        return "xmltoarrow"

    def schema(self) -> StructType:
        tables = self._request.open()
        fields = list(tables.schema(choose(tables, self._request.table)))
        if self._request.collects and any(field.name.lower() == _REJECTED.name for field in fields):
            raise SettingsError(f"rejects='collect' needs the name {_REJECTED.name}, which the table has already")
        return struct_type([*fields, _REJECTED] if self._request.collects else fields)

    def reader(self, schema: StructType) -> DataSourceReader:
        if self._request.collects and _REJECTED.name not in schema.names:
            raise SettingsError(f"with rejects='collect', the schema needs the column {_REJECTED.name}")
        places = Places(self._paths)
        tables = self._request.open(places)
        files = places.files(tables)
        groups = [files] if tables.is_sequential else [[file] for file in files]
        return Planner(self._request, pa.schema(arrow_fields(schema)), groups)


@dataclass
class Files(InputPartition):
    value: list[File]


class Planner(DataSourceReader):
    """A partition's rows depend only on its files, so a retried task gives the same ones."""

    def __init__(self, request: Request, schema: pa.Schema, groups: list[list[File]]) -> None:
        self._request = request
        self._schema = schema
        self._groups = groups

    def partitions(self) -> list[InputPartition]:
        return [Files(files) for files in self._groups]

    def read(self, partition: InputPartition) -> Iterator[pa.RecordBatch]:
        request, tables = self._request, self._request.open()
        reader = Reader(tables, choose(tables, request.table), partition.value, request.collects)
        for batch in reader:
            yield from self._take_rejected(reader)
            yield self._fit(
                batch.append_column(_REJECTED, pa.nulls(len(batch), _REJECTED.type)) if request.collects else batch
            )
        yield from self._take_rejected(reader)

    def _take_rejected(self, reader: Reader) -> Iterator[pa.RecordBatch]:
        if reader.rejected:
            rows = [{_REJECTED.name: record._asdict()} for record in reader.rejected]
            reader.rejected.clear()
            yield pa.RecordBatch.from_pylist(rows, schema=self._schema)

    def _fit(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        return batch.select(self._schema.names).cast(self._schema)
