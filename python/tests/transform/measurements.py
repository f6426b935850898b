"""The transform that expected.json describes."""

import pyarrow as pa


def split(measurement):
    if measurement["_status"] == "drop":
        return {}
    sensor, value = measurement["_id"].upper(), measurement["value"]
    return {
        "measurements": [{"sensor_id": sensor, "value": value, "scaled_value": round(value * 10, 2)}],
        "measurement_tags": [{"sensor_id": sensor, "tag": tag} for tag in measurement["tag"] or []],
    }


def required(**columns):
    return pa.schema([pa.field(name, kind, nullable=False) for name, kind in columns.items()])


TABLE_TRANSFORMS = {"measurements": split}
OUTPUT_SCHEMAS = {
    "measurements": required(sensor_id=pa.string(), value=pa.float64(), scaled_value=pa.float64()),
    "measurement_tags": required(sensor_id=pa.string(), tag=pa.string()),
}
