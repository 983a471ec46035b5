"""Finds the largest value that each operator passes with, in one task and a heap of 512 MiB.

It prints the figures of docs/memory.md. It needs PySpark, pandas, pyarrow and the built jar.
"""

from __future__ import annotations

import argparse
import contextlib
import io
import os
import shutil
import signal
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F

MIB = 1 << 20
TABLE_MIB = 576
PATIENCE_SECONDS = 180
JAR = Path(__file__).resolve().parents[1] / "connector/target/pqstream.jar"
SETTINGS = {
    "spark.master": "local[1]",
    "spark.driver.memory": "512m",
    "spark.driver.extraJavaOptions": "-XX:+UseG1GC -XX:TieredStopAtLevel=1",
    "spark.executor.killOnFatalError.depth": "0",
    "spark.plugins": "io.pqstream.spark.PqStreamPlugin",
    "spark.pqstream.fallback": "never",
    "spark.sql.parquet.compression.codec": "zstd",
    "spark.sql.shuffle.partitions": "2",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "OFF",
}
DELTA = {
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.databricks.delta.snapshotPartitions": "1",
}


@dataclass(frozen=True)
class Table:
    """Distinct values of one size, with a page for each. Row `id` repeats the byte `id`."""

    root: Path
    mib: int

    @property
    def ids(self) -> range:
        return range(TABLE_MIB // self.mib)

    @property
    def out(self) -> str:
        return str(self.root / "out")

    def value(self, row: int) -> bytes:
        return row.to_bytes(2, "big") * (self.mib * MIB // 2)

    @cached_property
    def folder(self) -> Path:
        folder = self.root / str(self.mib)
        if not folder.exists():
            folder.mkdir()
            schema = pa.schema({"id": pa.int64(), "label": pa.int64(), "v": pa.binary()})
            options = {"compression": "zstd", "use_dictionary": False, "write_statistics": ["id"]}
            with pq.ParquetWriter(folder / "0.parquet", schema, **options) as writer:
                for i in self.ids:
                    writer.write(pa.table([[i], [i // 3], [self.value(i)]], schema=schema))
        return folder

    @property
    def rows(self) -> DataFrame:
        return spark().read.parquet(str(self.folder))

    def check(self, rows: DataFrame, ids: Iterable[int] | None = None) -> None:
        """Fails unless there are just those rows, or else all, each with its own value."""
        found = sorted(rows.selectExpr("id", "crc32(v)").collect())
        assert found == [(i, zlib.crc32(self.value(i))) for i in ids or self.ids], found

    def written(self, rows: DataFrame, *partitions: str) -> DataFrame:
        rows.write.partitionBy(*partitions).mode("overwrite").parquet(self.out)
        return spark().read.parquet(self.out)

    def write(self, rows: DataFrame, ids: Iterable[int] | None = None) -> None:
        self.check(self.written(rows), ids)

    def returned(self, values: Iterable[bytes], count: int) -> None:
        assert [value == self.value(i) for i, value in enumerate(values)] == [True] * count


def spark() -> SparkSession:
    return SparkSession.active()


def cache(t: Table) -> None:
    t.check(t.rows.cache())
    spark().catalog.clearCache()


def download(t: Table, udf: Callable) -> None:
    t.write(spark().range(len(t.ids)).withColumn("v", udf("id")))


def bucketed_write(t: Table) -> None:
    t.rows.write.bucketBy(2, "id").sortBy("label").mode("overwrite").saveAsTable("bucketed")
    t.check(spark().table("bucketed"))


def window(t: Table) -> None:
    rank = F.row_number().over(Window.partitionBy("label").orderBy(F.desc("id")))
    t.write(t.rows.withColumn("rank", rank))


def aggregate(t: Table, kept: str, first: int) -> None:
    rows = t.rows.groupBy("label").agg(F.expr(kept).alias("kept"))
    t.check(t.written(rows).select("kept.*"), t.ids[first::3])


def collect_list(t: Table) -> None:
    lists = t.rows.groupBy("label").agg(F.collect_list(F.struct("id", "v")).alias("members"))
    t.check(t.written(lists).selectExpr("inline(members)"))


def random_split(t: Table) -> None:
    for part, mode in zip(t.rows.randomSplit([0.7, 0.3], 1), ["overwrite", "append"]):
        part.write.mode(mode).parquet(t.out)
    t.check(spark().read.parquet(t.out))


def binary_files(t: Table) -> None:
    with tempfile.TemporaryDirectory(dir=t.root) as folder:
        Path(folder, "0").write_bytes(t.value(0))
        for i in t.ids[1:]:
            os.link(Path(folder, "0"), Path(folder, str(i)))
        files = spark().read.format("binaryFile").load(folder).coalesce(1)
        sums = t.written(files.sortWithinPartitions("path")).selectExpr("crc32(content)")
        assert sums.collect() == [(zlib.crc32(t.value(0)),)] * len(t.ids)


def sparks_writer(t: Table) -> None:
    t.rows.write.option("fallback", "always").mode("overwrite").parquet(t.out)
    t.check(spark().read.parquet(t.out))


def show(t: Table) -> None:
    with contextlib.redirect_stdout(io.StringIO()) as shown:
        t.rows.show()
    assert shown.getvalue().count("...|") == min(20, len(t.ids))


def delta(t: Table, *statements: str) -> None:
    shutil.rmtree(t.out, ignore_errors=True)
    table = f"delta.`{t.out}/{os.urandom(4).hex()}`"
    spark().sql(f"CREATE TABLE {table} (id long, label long, v binary) USING delta")
    t.rows.createOrReplaceTempView("source")
    for statement in statements:
        spark().sql(statement.format(table)).collect()
    t.check(spark().table(table))


def merge_uncopied(t: Table) -> None:
    setting = "spark.databricks.delta.merge.materializeSource"
    delta(t, f"SET {setting} = none", APPEND + " WHERE id > 0", MERGE, f"RESET {setting}")


APPEND = "INSERT INTO {} SELECT * FROM source"
MERGE = """MERGE INTO {} t USING source s ON t.id = s.id
    WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"""
OPERATORS: dict[str, Callable[[Table], None]] = {
    "expressions": lambda t: t.check(t.rows.withColumn("v", F.substring("v", 1, t.mib * MIB))),
    "cache": cache,
    "udf": lambda t: t.write(t.rows.withColumn("n", F.udf(lambda v: len(v), "long")("v"))),
    "pandas-udf": lambda t: t.write(
        t.rows.withColumn("n", F.pandas_udf(lambda v: v.map(len), "long")("v"))
    ),
    "mapInArrow": lambda t: t.write(t.rows.mapInArrow(lambda batches: batches, t.rows.schema)),
    "download": lambda t: download(t, F.udf(lambda i: t.value(i), "binary")),
    "pandas-download": lambda t: download(t, F.pandas_udf(lambda i: i.map(t.value), "binary")),
    "applyInPandas": lambda t: t.write(
        t.rows.groupBy("label").applyInPandas(lambda group: group.head(1), t.rows.schema),
        t.ids[::3],
    ),
    "orderBy": lambda t: t.write(t.rows.orderBy(F.rand(1))),
    "repartition": lambda t: t.write(t.rows.repartition(4)),
    "sortWithinPartitions": lambda t: t.write(t.rows.sortWithinPartitions(F.desc("id"))),
    "partitioned-write": lambda t: t.check(t.written(t.rows, "label")),
    "bucketed-write": bucketed_write,
    "join": lambda t: t.write(t.rows.join(spark().range(TABLE_MIB).hint("merge"), "id")),
    "window": window,
    "union": lambda t: t.write(t.rows.where("id < 4").union(t.rows.where("id > 3")).sort("id")),
    "offset": lambda t: t.write(t.rows.orderBy("id").offset(2).limit(6), t.ids[2:8]),
    "dropDuplicates": lambda t: t.write(t.rows.withColumn("h", F.md5("v")).dropDuplicates(["h"])),
    "first": lambda t: aggregate(t, "first(struct(id, v))", 0),
    "max_by": lambda t: aggregate(t, "max_by(struct(id, v), id)", 2),
    "min_by": lambda t: aggregate(t, "min_by(struct(id, v), id)", 0),
    "collect_list": collect_list,
    "randomSplit": random_split,
    "binaryFile": binary_files,
    "sparks-writer": sparks_writer,
    "show": show,
    "take": lambda t: t.returned((row.v for row in t.rows.take(3)), 3),
    "toPandas": lambda t: t.returned(t.rows.limit(3).toPandas().v, 3),
    "collect": lambda t: t.returned((row.v for row in t.rows.where("id < 16").collect()), 16),
    "toLocalIterator": lambda t: t.returned((r.v for r in t.rows.toLocalIterator()), len(t.ids)),
    "delta-append": lambda t: delta(t, APPEND),
    "delta-merge": lambda t: delta(t, APPEND + " WHERE id > 0", MERGE),
    "delta-merge-uncopied": merge_uncopied,
    "delta-update": lambda t: delta(t, APPEND, "UPDATE {} SET label = 0 WHERE id % 2 = 0"),
    "delta-optimize": lambda t: delta(
        t, APPEND + " WHERE id < 4", APPEND + " WHERE id > 3", "OPTIMIZE {}"
    ),
}


def attempt(name: str, table: Table, settings: dict[str, str]) -> str | None:
    """Runs in a process that keeps its Spark from case to case. Returns why the case failed."""
    signal.alarm(PATIENCE_SECONDS)
    SparkSession.builder.config(map=settings).getOrCreate()
    try:
        OPERATORS[name](table)
    except Exception as error:
        print(error, file=sys.stderr)
        lines = str(error).splitlines() or [repr(error)]
        return next((line for line in lines if "Memory" in line or "heap" in line), lines[0])[-160:]
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="OPERATOR", help=", ".join(OPERATORS))
    parser.add_argument("--start", type=int, default=64, choices=[1 << n for n in range(7)])
    parser.add_argument("--delta", nargs="+", default=[], metavar="JAR", help="Delta's jars")
    args = parser.parse_args()
    if unknown := set(args.names) - set(OPERATORS):
        parser.error(f"no operator is named {', '.join(sorted(unknown))}")
    names = args.names or [name for name in OPERATORS if args.delta or "delta" not in name]
    with tempfile.TemporaryDirectory() as root:
        jars = ",".join([str(JAR), *args.delta])
        settings = {**SETTINGS, "spark.jars": jars, "spark.sql.warehouse.dir": f"{root}/tables"}
        settings.update(DELTA if args.delta else {})
        process = ProcessPoolExecutor(1)
        for name in names:
            mib = args.start
            while mib:
                outcome = process.submit(attempt, name, Table(Path(root), mib), settings)
                failure = outcome.exception() or outcome.result()
                print(f"{name}, {mib} MiB: {failure or 'passes'}", flush=True)
                if not failure:
                    break
                # A failed task may leave memory in use.
                process.shutdown()
                process, mib = ProcessPoolExecutor(1), mib // 2
        process.shutdown()


if __name__ == "__main__":
    main()
