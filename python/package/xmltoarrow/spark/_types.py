"""Arrow's types as Spark's, widened where Spark lacks them; and back."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import pyarrow as pa
from pyspark.sql import types
from pyspark.sql.pandas.types import from_arrow_type, to_arrow_type

_UNSIGNED: dict[pa.DataType, types.DataType] = {
    pa.uint8(): types.ShortType(),
    pa.uint16(): types.IntegerType(),
    pa.uint32(): types.LongType(),
    pa.uint64(): types.DecimalType(20, 0),
}


def struct_type(fields: Iterable[pa.Field[Any]]) -> types.StructType:
    """Every field is nullable, as in Spark's own file sources, and keeps its `comment` and `xsd_type`."""
    return types.StructType([types.StructField(it.name, _type(it.type), metadata=_metadata(it)) for it in fields])


def _type(arrow: pa.DataType) -> types.DataType:
    if isinstance(arrow, pa.StructType):
        return struct_type(arrow)
    if isinstance(arrow, pa.MapType):
        return types.MapType(_type(arrow.key_type), _type(arrow.item_type))
    if isinstance(arrow, pa.ListType):
        return types.ArrayType(_type(arrow.value_type))
    return _UNSIGNED[arrow] if arrow in _UNSIGNED else from_arrow_type(arrow)


def _metadata(field: pa.Field[Any]) -> dict[str, str]:
    return {key.decode(): value.decode() for key, value in (field.metadata or {}).items()}


def arrow_fields(struct: types.StructType) -> list[pa.Field[Any]]:
    """PySpark's own function for this is told the time zone in another way before 4.2 than from then on."""
    return [pa.field(it.name, _arrow_type(it.dataType), it.nullable) for it in struct]


def _arrow_type(spark: types.DataType) -> pa.DataType:
    if isinstance(spark, types.StructType):
        return pa.struct(arrow_fields(spark))
    if isinstance(spark, types.MapType):
        return pa.map_(_arrow_type(spark.keyType), _arrow_type(spark.valueType))
    if isinstance(spark, types.ArrayType):
        return pa.list_(pa.field("element", _arrow_type(spark.elementType), spark.containsNull))
    return pa.timestamp("us", "UTC") if isinstance(spark, types.TimestampType) else to_arrow_type(spark)
