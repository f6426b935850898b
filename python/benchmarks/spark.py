"""Times PubMed files to Parquet in one Spark session: the built-in XML source, the data source, and `load`.

    python python/benchmarks/spark.py FOLDER

It needs a release build of the wheel. The built-in source is given the schema, which spares it a pass
over the files. The ways take turns, and each one's best round counts: the first also warms the JVM.
"""

import argparse
import gzip
import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from pyspark.sql import SparkSession

import xmltoarrow.spark

PUBMED = {"preset": "pubmed", "verify": "auto"}
ROUNDS = 3


def articles(spark, files):
    return spark.read.format("xmltoarrow").options(table="pubmed_article", **PUBMED).load(files)


def built_in(schema, spark, files, out):
    reader = spark.read.format("xml").options(rowTag="PubmedArticle", valueTag="#text")
    reader.schema(schema).load(files).write.parquet(out)
    return out


def data_source(spark, files, out):
    articles(spark, files).write.parquet(out)
    return out


def load(spark, files, out):
    xmltoarrow.spark.load(spark, files, out, naming="xsd", **PUBMED)
    return f"{out}/pubmed/PubmedArticle"


def unpacked_bytes(path):
    with gzip.open(path) as file:
        return sum(map(len, iter(partial(file.read, 1 << 20), b"")))


def fingerprint(spark, table):
    """The number of articles, and sums over two of their fields."""
    pmids, authors = "MedlineCitation.PMID.`#text`", "MedlineCitation.Article.AuthorList.Author"
    sums = ["count(*)", f"sum(cast({pmids} as long))", f"sum(array_size({authors}))"]
    return tuple(spark.read.parquet(table).selectExpr(*sums).first())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="a folder of PubMed's *.xml.gz files")
    folder = parser.parse_args().folder
    files = sorted(str(path.absolute()) for path in folder.glob("*.xml.gz"))
    if not files:
        parser.error(f"{folder} has no *.xml.gz file")
    megabytes = sum(map(unpacked_bytes, files)) / 1e6

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {"spark.driver.memory": "4g", "spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    spark = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
    xmltoarrow.spark.register(spark)
    ways = {
        "built-in XML source": partial(built_in, articles(spark, files).schema),
        "data source": data_source,
        "`xmltoarrow.spark.load`": load,
    }

    seconds, fingerprints = {name: [] for name in ways}, {}
    for _ in range(ROUNDS):
        for name, way in ways.items():
            with tempfile.TemporaryDirectory() as out:
                started = time.perf_counter()
                table = way(spark, files, f"{out}/tables")
                seconds[name].append(time.perf_counter() - started)
                fingerprints[name] = fingerprint(spark, table)

    print(f"{len(files)} files, {megabytes:,.0f} MB of XML, Spark {spark.version}, {os.cpu_count()} cores\n")
    print("| Way | Seconds in each round | Best MB/s | Times the built-in source |\n|---|---|---|---|")
    baseline = min(seconds["built-in XML source"])
    for name, times in seconds.items():
        rounds, best = ", ".join(f"{each:.1f}" for each in times), min(times)
        print(f"| {name} | {rounds} | {megabytes / best:.0f} | {baseline / best:.1f} |")
    if len(set(fingerprints.values())) > 1:
        sys.exit(f"the tables differ: {fingerprints}")


if __name__ == "__main__":
    main()
