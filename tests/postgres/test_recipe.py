"""The recipe of docs/relational.md and the DDL of `xsdgen --emit sql`. `.ci/postgres` starts the server."""

import json
import os
import re
import sqlite3
import subprocess
import sys
import uuid
from collections import Counter
from pathlib import Path

import duckdb
import pyarrow.dataset as ds
import pytest
from adbc_driver_postgresql import dbapi

ROOT = Path(__file__).parents[2]
RECORDS = ["--xml-tag", "row", "--table-name", "t"]


def run(*argv, text=None):
    done = subprocess.run(argv, input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


class Database:
    def __init__(self):
        name = f"test_{uuid.uuid4().hex}"
        run("psql", f"{os.environ['SERVER']}/postgres", "-c", f"CREATE DATABASE {name}")
        self.uri = f"{os.environ['SERVER']}/{name}"

    def execute(self, script):
        run("psql", self.uri, "-v", "ON_ERROR_STOP=1", "-1", "-f", "-", text=script)

    def query(self, sql):
        with dbapi.connect(self.uri) as database, database.cursor() as cursor:
            cursor.execute(sql)
            return cursor.fetchall()

    def copy(self, tables):
        (recipe,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/relational.md").read_text(), re.DOTALL)
        run(sys.executable, "-c", recipe, self.uri, *tables)

    def assert_holds(self, tables):
        assert tables
        for table in tables:
            rows = Counter(tuple(row.values()) for row in ds.dataset(table).to_table().to_pylist())
            assert Counter(self.query(f"SELECT * FROM {table.name}")) == rows, table.name


@pytest.fixture
def database(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Database()


def in_order(ddl, dataset):
    return [Path(dataset, name) for name in re.findall(r"^CREATE TABLE (.*) \($", ddl, re.MULTILINE)]


def load_rows(elements, row, *flags):
    """Loads one `<row>` of these element declarations into out/d, and returns the DDL."""
    Path("row.xsd").write_text(
        '<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:element name="row"><xs:complexType>'
        f"<xs:sequence>{elements}</xs:sequence></xs:complexType></xs:element></xs:schema>"
    )
    Path("row.xml").write_text(f"<row>{row}</row>")
    common = [*RECORDS, "--types", "rich"]
    run("xmltoarrow", "-i", "row.xml", "-o", "out", "--dataset-name", "d", "--xsd-file", "row.xsd", *common, *flags)
    return run("xsdgen", "row.xsd", "--emit", "sql", *common)


@pytest.mark.parametrize("with_ddl", [False, True])
def test_relational_tables_arrive_whole(database, with_ddl):
    key = ["--key", "MedlineCitation.PMID"]
    run("pubmed", "-i", ROOT / "samples/pubmed", "-o", "out", "--layout", "relational", *key)
    ddl = run("xsdgen", ROOT / "specs/pubmed.xsd", "--emit", "sql", *key)
    tables = in_order(ddl, "out/pubmed")
    assert sorted(tables) == sorted(Path("out/pubmed").glob("[!_]*"))
    if with_ddl:
        database.execute(ddl)
    database.copy(tables)
    database.assert_holds(tables)
    assert database.query("SELECT * FROM pubmed_article JOIN pubmed_article__author USING (record_key, pmid)")


def test_tidy_tables_arrive_whole(database):
    run("pubmed", "-i", ROOT / "samples/pubmed", "-o", "out", "--tidy")
    tables = [Path("out/pubmed", name) for name in ("article", "author", "mesh", "reference", "history")]
    database.copy(tables)
    database.assert_holds(tables)


def test_nested_columns_arrive_as_json(database):
    run("pubmed", "-i", ROOT / "samples/pubmed", "-o", "out")
    database.copy(Path("out/pubmed").glob("[!_]*"))
    citations = ds.dataset("out/pubmed/pubmed_article").to_table()["medline_citation"].to_pylist()
    assert citations
    assert [json.loads(text) for (text,) in database.query("SELECT medline_citation FROM pubmed_article")] == citations


@pytest.mark.parametrize("with_ddl", [False, True])
def test_every_type_keeps_its_extreme(database, with_ddl):
    values = {
        "boolean": ("true", "true"),
        "byte": ("-128",) * 2,
        "unsignedByte": ("255",) * 2,
        "unsignedShort": ("65535",) * 2,
        "unsignedInt": ("4294967295",) * 2,
        "long": ("-9223372036854775808",) * 2,
        "unsignedLong": ("18446744073709551615",) * 2,
        "double": ("-INF", "-Infinity"),
        "date": ("0001-01-01",) * 2,
        "dateTime": ("2020-02-29T23:59:59.999999+01:00", "2020-02-29 22:59:59.999999+00"),
        "hexBinary": ("00FF", "\\x00ff"),
        "string": ("Größe\t'\\", "Größe\t'\\"),
    }
    elements = "".join(f'<xs:element name="a{kind}" type="xs:{kind}"/>' for kind in values)
    row = "".join(f"<a{kind}>{text}</a{kind}>" for kind, (text, _) in values.items())
    ddl = load_rows(elements, row, "--layout", "relational")
    database.execute(f"ALTER DATABASE {database.uri.rsplit('/')[-1]} SET timezone = UTC; {ddl if with_ddl else ''}")
    database.copy([Path("out/d/t")])
    columns = ", ".join(f"{name}::text" for name in ds.dataset("out/d/t").schema.names[1:])
    assert database.query(f"SELECT {columns} FROM t") == [tuple(stored for _, stored in values.values())]


def test_parts_of_an_inferred_schema_that_grew_arrive_together(database):
    for name, row in ("a.xml", "<row><a>x</a></row>"), ("b.xml", "<row><b>y</b></row>"):
        Path(name).write_text(row)
        run("xmltoarrow", "-i", name, "-o", "out", "--dataset-name", "d", *RECORDS, "--layout", "relational")
    database.copy([Path("out/d/t")])
    assert database.query("SELECT a, b FROM t ORDER BY a") == [("x", None), (None, "y")]


def test_no_keyword_makes_a_name_that_needs_quotes(database):
    words = "SELECT word FROM pg_get_keywords() UNION SELECT attname::text FROM pg_attribute WHERE attnum < 0"
    words = {word for word, *_ in database.query(words) + duckdb.sql("FROM duckdb_keywords()").fetchall()}
    elements = "".join(f'<xs:element name="{word}" type="xs:string"/>' for word in sorted(words))
    ddl = load_rows(elements, "".join(f"<{word}>{word}</{word}>" for word in sorted(words)), "--layout", "relational")
    row = tuple(ds.dataset("out/d/t").to_table().to_pylist()[0].values())
    select = f"SELECT {', '.join(ds.dataset('out/d/t').schema.names)} FROM t"

    database.execute(ddl)
    database.copy([Path("out/d/t")])
    assert database.query(select) == [row]
    for other in duckdb.connect(), sqlite3.connect(":memory:"):
        other.execute(ddl)
        other.execute(f"INSERT INTO t VALUES ({', '.join('?' * len(row))})", row)
        assert other.execute(select).fetchall() == [row]
