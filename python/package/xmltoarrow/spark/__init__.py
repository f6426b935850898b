"""XML in Spark: a data source, and the whole pipeline spread over a cluster.

    xmltoarrow.spark.register(spark)
    spark.read.format("xmltoarrow").options(preset="pubmed", table="pubmed_article").load("baseline")

It needs the extra `xmltoarrow[spark]` on the driver, and the wheel on every executor.
"""

from ._load import load
from ._source import register

__all__ = ["load", "register"]
