"""Each reader opens the commands' Parquet parts. `.ci/engines` runs this with the oldest and the newest of them."""

import datetime
import os
import runpy
import shutil
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import datafusion
import duckdb
import polars
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest
from pyiceberg.catalog.sql import SqlCatalog
from pyspark.sql import SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

HERE = Path(__file__).parent
SAMPLES = HERE.parents[1] / "samples"
XSD = HERE / "rows.xsd"

NESTED = '<nested k="new"><id>2</id><tag>b</tag><tag>c</tag><part><n>3</n></part></nested>'
NESTED += "<nested><id>3</id><part><n>4</n></part></nested>"
NESTED_ROWS = [
    {"_attributes": {"k": "new"}, "id": 2, "tag": ["b", "c"], "part": [{"n": [3]}]},
    {"_attributes": None, "id": 3, "tag": None, "part": [{"n": [4]}]},
]
#: The row of `arrow-names.parquet`, a part of an earlier release: its lists have `item`, and its maps `entries`.
EARLIER_ROW = {"_attributes": {"k": "old"}, "id": 1, "tag": ["a"], "part": [{"n": [1, 2]}]}

TYPED = """<typed><id>1</id><mass>1.5</mass><ok>true</ok><day>2024-02-29</day>
  <time>2024-02-29T10:00:00Z</time><raw>ff00</raw><price>24.50</price></typed>"""
TYPED_ROW = {
    "id": 1,
    "mass": 1.5,
    "ok": True,
    "day": datetime.date(2024, 2, 29),
    "time": datetime.datetime(2024, 2, 29, 10, tzinfo=datetime.timezone.utc),
    "raw": b"\xff\x00",
    "price": Decimal("24.50"),
}


def run(command, *flags):
    subprocess.run([Path(os.environ["BIN"], command), "--quiet", *map(str, flags)], check=True)


def load(folder, tag, records, name="in.xml", xsd=XSD):
    """The folder of a table of `records`."""
    source = folder / name
    source.write_text(f"<rows>{records}</rows>")
    table = ["--dataset-name", "d", "--table-name", "t", "--types", "rich"]
    run("xmltoarrow", "--xsd-file", xsd, "--xml-tag", tag, *table, "-i", source, "-o", folder)
    return folder / "d" / "t"


def plain(table):
    """The rows in the order of their ids. Readers give a map as pairs or as structs."""
    rows = sorted(table.to_pylist(), key=lambda row: row["id"])
    for row in rows:
        if pairs := row.get("_attributes"):
            row["_attributes"] = dict(pair.values() if isinstance(pair, dict) else pair for pair in pairs)
    return rows


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    settings = {
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": tmp_path_factory.mktemp("warehouse"),
    }
    session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    yield session
    session.stop()


def by_pyarrow(folder, _):
    return pyarrow.dataset.dataset(folder).to_table()


def by_duckdb(folder, _):
    return pyarrow.table(duckdb.read_parquet(f"{folder}/*.parquet").arrow())


def by_polars(folder, _):
    return polars.scan_parquet(folder / "*.parquet").collect().to_arrow()


def by_datafusion(folder, _):
    return datafusion.SessionContext().read_parquet(f"{folder}/").to_arrow_table()


def by_datafusion_with_a_schema(folder, _):
    schema = pq.read_schema(next(folder.glob("in.xml*.parquet")))
    return datafusion.SessionContext().read_parquet(f"{folder}/", schema=schema).to_arrow_table()


def by_spark(folder, request):
    return request.getfixturevalue("spark").read.parquet(str(folder)).toArrow()


def by_iceberg(folder, request):
    warehouse = request.getfixturevalue("tmp_path_factory").mktemp("iceberg")
    catalog = SqlCatalog("c", uri=f"sqlite:///{warehouse}/catalog.db", warehouse=warehouse.as_uri())
    catalog.create_namespace("d")
    parts = sorted(folder.glob("*.parquet"))
    table = catalog.create_table("d.t", pq.read_schema(parts[0]))
    table.add_files([part.as_uri() for part in parts])
    return table.scan().to_arrow()


def reading(*readers):
    return pytest.fixture(params=readers)(lambda request: lambda folder: request.param(folder, request))


read = reading(by_pyarrow, by_duckdb, by_polars, by_datafusion, by_spark, by_iceberg)
read_mixed = reading(by_pyarrow, by_duckdb, by_polars, by_datafusion_with_a_schema, by_spark)


def test_lists_and_maps(read, tmp_path):
    assert plain(read(load(tmp_path, "nested", NESTED))) == NESTED_ROWS


def test_floats_and_the_other_types(read, tmp_path):
    assert plain(read(load(tmp_path, "typed", TYPED))) == [TYPED_ROW]


def test_numbers_that_count_up(read, tmp_path):
    # Too many for a dictionary. DuckDB 1.1.3 failed on these numbers when they had the encoding DELTA_BINARY_PACKED.
    ids = [*(n * n // 1000 + n - 500 for n in range(150_000)), -1000]
    folder = load(tmp_path, "nested", "".join(f"<nested><id>{n}</id></nested>" for n in ids))
    assert sorted(read(folder)["id"].to_pylist()) == sorted(ids)


@pytest.mark.parametrize("name", ["a.parquet", "z.parquet"])
def test_parts_of_an_earlier_release_beside_new_ones(read_mixed, tmp_path, name):
    folder = load(tmp_path, "nested", NESTED)
    shutil.copy(HERE / "arrow-names.parquet", folder / name)
    assert plain(read_mixed(folder)) == [EARLIER_ROW, *NESTED_ROWS]


def optional(field):
    kind = field.type
    if pyarrow.types.is_struct(kind):
        kind = pyarrow.struct(map(optional, kind))
    elif pyarrow.types.is_list(kind):
        kind = pyarrow.list_(optional(kind.value_field))
    return field.with_type(kind).with_nullable(True)


def union_schema(folder):
    union = pyarrow.unify_schemas(map(pq.read_schema, folder.glob("*.parquet")), promote_options="permissive")
    return pyarrow.schema(map(optional, union))


def union_by_pyarrow(folder, _):
    return pyarrow.dataset.dataset(folder, schema=union_schema(folder)).to_table()


def union_by_duckdb(folder, _):
    return pyarrow.table(duckdb.read_parquet(f"{folder}/*.parquet", union_by_name=True).arrow())


def union_by_polars(folder, _):
    parts = [polars.scan_parquet(part) for part in folder.glob("*.parquet")]
    return polars.concat(parts, how="diagonal_relaxed").collect().to_arrow()


def union_by_datafusion(folder, _):
    return datafusion.SessionContext().read_parquet(f"{folder}/", schema=union_schema(folder)).to_arrow_table()


def union_by_spark(folder, request):
    return request.getfixturevalue("spark").read.option("mergeSchema", True).parquet(str(folder)).toArrow()


read_union = reading(union_by_pyarrow, union_by_duckdb, union_by_polars, union_by_datafusion, union_by_spark)


@pytest.mark.parametrize("place", ["top", "list"])
def test_parts_of_a_schema_that_grew(read_union, request, tmp_path, place):
    is_oldest = Path(sys.prefix).name == "oldest"
    if (
        place == "list"
        and is_oldest
        and request.node.callspec.params["read_union"] not in (union_by_polars, union_by_spark)
    ):
        request.applymarker(pytest.mark.xfail(reason="it cannot add a field within a struct", strict=True))
    after = '<xs:element name="{}" type="xs:{}"'.format(*(("tag", "string") if place == "top" else ("n", "int")))
    grown = tmp_path / "grown.xsd"
    grown.write_text(XSD.read_text().replace(after, f'<xs:element name="new" type="xs:int"/>{after}'))
    record = "<nested><id>{}</id>{top}<part>{list}<n>1</n></part></nested>"
    empty = {"top": "", "list": ""}
    load(tmp_path, "nested", record.format(1, **empty))
    folder = load(tmp_path, "nested", record.format(2, **empty | {place: "<new>7</new>"}), "later.xml", grown)
    rows = plain(read_union(folder))
    assert [(row if place == "top" else row["part"][0])["new"] for row in rows] == [None, 7]
    assert [row["part"][0]["n"] for row in rows] == [[1], [1]]


def test_the_articles_of_pubmed(read, tmp_path):
    run("pubmed", "--verify", "off", "--naming", "portable", "-i", SAMPLES / "pubmed", "-o", tmp_path)
    folder = tmp_path / "pubmed" / "pubmed_article"

    def pmids(table):
        return sorted(citation["pmid"]["text"] for citation in table["medline_citation"].to_pylist())

    assert pmids(read(folder)) == pmids(pq.read_table(folder)) != []


BOTH_TABLES = pytest.mark.parametrize(
    ("tag", "records"), [("nested", NESTED), ("typed", TYPED)], ids=["nested", "typed"]
)


@BOTH_TABLES
def test_the_spark_source_has_the_types_that_spark_expects(tmp_path, tag, records):
    types = runpy.run_path(HERE.parents[1] / "python/package/xmltoarrow/spark/_types.py")
    table = pq.read_table(load(tmp_path, tag, records))
    declared = types["struct_type"](table.schema)
    given = table.cast(pyarrow.schema(types["arrow_fields"](declared)))
    assert from_arrow_schema(given.schema).simpleString() == declared.simpleString()
    assert given.to_pylist() == table.to_pylist()


@BOTH_TABLES
def test_the_spark_source_gives_the_rows_of_the_parts(request, tmp_path, tag, records):
    source = pytest.importorskip("xmltoarrow.spark", reason="no wheel: .ci/python builds one")
    spark, folder = request.getfixturevalue("spark"), load(tmp_path, tag, records)
    source.register(spark)
    options = {"xsd_file": str(XSD), "xml_tag": tag, "types": "rich"}
    rows = spark.read.format("xmltoarrow").options(**options).load(str(tmp_path / "in.xml")).collect()
    assert rows == spark.read.parquet(str(folder)).collect()
