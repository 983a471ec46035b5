"""What Python workers are sent. PythonBatchesIT submits this with the plug-in and a 512 MB heap."""

import sys
import unittest
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

MIB = 1 << 20
# Small values come before the large ones, so no count of rows would suit both.
SIZES = [10] * 150 + [3 * MIB] * 7 + [None, 9 * MIB, 10]
BATCHES = [153, 3, 3, 1]
# The heap could not hold a hundred of the large ones.
DOWNLOADS = [10] * 200 + [6 * MIB] * 100
BOUND = "PythonBatches"

spark = SparkSession.builder.config("spark.sql.shuffle.partitions", 1).getOrCreate()
spark.sparkContext.setLogLevel("ERROR")


def write(path, sizes):
    with pq.ParquetWriter(
        path,
        pa.schema({"id": pa.int64(), "tag": pa.string(), "text": pa.string()}),
        use_dictionary=False,
    ) as writer:
        writer.write_table(
            pa.table(
                {
                    "id": range(len(sizes)),
                    "tag": ["t"] * len(sizes),
                    "text": [size and "x" * size for size in sizes],
                }
            )
        )
    return path


def plan(frame):
    return frame._jdf.queryExecution().executedPlan().toString()


def column(frame):
    return [row[0] for row in frame.collect()]


@F.pandas_udf("long")
def batch_rows(values: pd.Series) -> pd.Series:
    return pd.Series([len(values)] * len(values))


@F.pandas_udf("long")
def batch_number(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
    for number, values in enumerate(batches):
        yield pd.Series([number] * len(values))


@F.pandas_udf("binary")
def download(sizes: pd.Series) -> pd.Series:
    return sizes.map(bytes)


def rows_of_arrow_batches(batches):
    yield pa.RecordBatch.from_pydict({"rows": [batch.num_rows for batch in batches]})


def rows_of_pandas_batches(batches):
    yield pd.DataFrame({"rows": [len(batch) for batch in batches]})


class PythonBatches(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.path = write("mixed.parquet", SIZES)

    def setUp(self):
        self.spark = spark.newSession()
        self.mixed = self.spark.read.parquet(self.path)

    def test_a_plain_udf_survives_a_hundred_large_values(self):
        sizes = (
            [10] * 97 + [3 * MIB] * 103 + [None]
        )  # The first full batch is also the first 100 rows.
        frame = self.spark.read.parquet(write("large.parquet", sizes))
        self.assertEqual(
            column(frame.select(F.udf(lambda text: text and len(text), "int")("text"))), sizes
        )

    def test_a_udf_over_an_iterator_gets_one_for_the_partition(self):
        expected = [number for number, rows in enumerate(BATCHES) for _ in range(rows)]
        self.assertEqual(column(self.mixed.select(batch_number("text"))), expected)

    def test_map_operators_get_one_iterator_for_the_partition(self):
        frame = self.spark.read.format("pqstream").load(self.path)
        self.assertEqual(column(frame.mapInArrow(rows_of_arrow_batches, "rows long")), BATCHES)
        self.assertEqual(column(frame.mapInPandas(rows_of_pandas_batches, "rows long")), BATCHES)

    def test_a_job_may_stop_early(self):
        counted = self.mixed.where(batch_rows("text") == BATCHES[1]).select("id")
        self.assertEqual(column(counted.limit(1)), [BATCHES[0]])
        first = self.mixed.mapInArrow(
            lambda batches: rows_of_arrow_batches(islice(batches, 1)), "rows long"
        )
        self.assertEqual(column(first), BATCHES[:1])

    def test_values_may_come_through_other_operators(self):
        renamed = self.mixed.select("id", F.concat("text", F.lit("")).alias("body"))
        empty = self.spark.range(1).where("rand() > 2").select("id", F.lit("").alias("body"))
        frame = empty.union(renamed).repartition(1).sortWithinPartitions("id")
        expected = [rows for rows in BATCHES for _ in range(rows)]
        self.assertEqual(column(frame.select(batch_rows("body"))), expected)
        self.addCleanup(frame.unpersist)
        self.assertEqual(column(frame.cache().select(batch_rows("body"))), expected)

    @unittest.skipIf(spark.version < "4", "only the columns of an argument are measured")
    def test_an_argument_may_be_computed(self):
        made = self.spark.range(0, 7, 1, 1).selectExpr(f"repeat(string(id), {3 * MIB}) text")
        self.assertEqual(column(made.select(batch_rows("text"))), [3] * 6 + [1])

    def test_values_may_come_from_any_source(self):
        Path("files").mkdir()
        for number in range(4):
            Path(f"files/{number}").write_bytes(bytes(3 * MIB))
        files = self.spark.read.format("binaryFile").load("files").coalesce(1)
        self.assertEqual(column(files.select(batch_rows("content"))), [3, 3, 3, 1])

    @unittest.skipIf(spark.version < "4.1", "its worker always returns 100 results at a time")
    def test_a_plain_udf_may_make_large_values(self):
        for kind, make in (("binary", bytes), ("string", lambda size: "x" * size)):
            made = self.downloads().select(F.udf(make, kind)("size").alias("value"))
            self.assertEqual(column(made.select(F.length("value"))), DOWNLOADS)

    def test_functions_under_arrow_may_make_large_values(self):
        def add_values(batches):
            for batch in batches:
                yield batch.assign(value=batch["size"].map(bytes))

        row_by_row = F.udf(lambda size: bytes(size), "binary", useArrow=True)
        for made in (
            self.downloads().select(download("size").alias("value")),
            self.downloads().select(row_by_row("size").alias("value")),
            self.downloads().mapInPandas(add_values, "size int, value binary"),
        ):
            self.assertEqual(column(made.select(F.length("value"))), DOWNLOADS)

    def downloads(self):
        return self.spark.createDataFrame([[size] for size in DOWNLOADS], "size int").coalesce(1)

    def test_each_operator_of_a_task_has_its_own_limits(self):
        made = self.spark.range(0, 50, 1, 1).select(download(F.lit(MIB // 2)).alias("value"))
        cut = made.select(F.substring("value", 1, MIB).alias("same"))
        self.assertEqual(column(cut.select(batch_rows("same"))), [16] * 48 + [2] * 2)

    def test_plans_of_fixed_width_types_stay_as_they_are(self):
        self.assertIn(BOUND, plan(self.mixed.select(batch_rows("text"))))
        self.assertNotIn(BOUND, plan(self.mixed.select("text", batch_rows("id"))))
        self.assertNotIn(
            BOUND, plan(self.mixed.select("id").mapInArrow(rows_of_arrow_batches, "rows long"))
        )

    def test_a_few_rows_need_a_few_copies(self):
        frame = self.spark.read.parquet(write("few.parquet", [8 * MIB] * 60)).select("id", "text")
        last = frame.orderBy(F.desc("id"))
        self.assertEqual([len(row.text) for row in frame.take(3)], [8 * MIB] * 3)
        self.assertEqual([row.id for row in last.take(3)], [59, 58, 57])
        self.assertEqual([row.id for row in last.limit(3).toLocalIterator()], [59, 58, 57])
        for arrow in (False, True):
            self.spark.conf.set("spark.sql.execution.arrow.pyspark.enabled", arrow)
            self.assertEqual(list(frame.limit(3).toPandas()["id"]), [0, 1, 2])
            self.assertEqual(list(last.limit(3).toPandas()["id"]), [59, 58, 57])

    def test_an_iterator_holds_no_whole_partition(self):
        sizes = DOWNLOADS + [10]
        frame = self.spark.read.parquet(write("iterated.parquet", sizes))
        rows = frame.toLocalIterator()
        self.assertEqual([(row.id, len(row.text)) for row in rows], list(enumerate(sizes)))
        self.assertEqual(frame.rdd.getNumPartitions(), frame.select("*").rdd.getNumPartitions())

    def test_iterators_give_what_collect_gives(self):
        frame = self.mixed.union(self.mixed.where("id < 0")).union(self.mixed)
        expected = frame.collect()
        self.assertEqual(list(islice(frame.toLocalIterator(), 155)), expected[:155])
        self.assertEqual(list(frame.toLocalIterator(prefetchPartitions=True)), expected)
        self.assertEqual(list(frame.rdd.toLocalIterator()), expected)
        self.assertEqual(list(frame.rdd.map(len).toLocalIterator()), [3] * len(expected))

    def test_a_missing_internal_costs_only_the_bound(self):
        system = spark._jvm.java.lang.System
        self.addCleanup(system.clearProperty, "pqstream.disabledInternals")
        for missing, largest in (("PYTHON_BATCHES", len(SIZES)), ("SCAN_METRICS", BATCHES[0])):
            system.setProperty("pqstream.disabledInternals", missing)
            rows = column(spark.newSession().read.parquet(self.path).select(batch_rows("text")))
            self.assertEqual((len(rows), max(rows)), (len(SIZES), largest))

    def test_the_users_settings_hold(self):
        self.spark.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", 156)
        self.assertEqual(
            column(self.mixed.mapInArrow(rows_of_arrow_batches, "rows long")), [156, 4]
        )
        self.spark.conf.unset("spark.sql.execution.arrow.maxRecordsPerBatch")
        self.spark.conf.set("spark.pqstream.boundBatches", False)
        self.assertNotIn(BOUND, plan(self.mixed.select(batch_rows("text"))))


unittest.main(testRunner=unittest.TextTestRunner(sys.stdout))
