"""What Python workers are sent. PythonBatchesIT submits this with the plug-in and a 512 MB heap."""

import sys
import unittest
from collections.abc import Iterator
from itertools import islice

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

MIB = 1 << 20
# Small values come before the large ones, so no count of rows would suit both.
SIZES = [10] * 150 + [3 * MIB] * 7 + [None, 9 * MIB, 10]
BATCHES = [153, 3, 3, 1]
BOUND = "EndBatchesByBytes"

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

    def test_values_are_traced_through_other_operators(self):
        renamed = self.mixed.select("id", F.concat("text", F.lit("")).alias("body"))
        empty = self.spark.range(1).where("rand() > 2").select("id", F.lit("").alias("body"))
        frame = empty.union(renamed).repartition(1).sortWithinPartitions("id")
        expected = [rows for rows in BATCHES for _ in range(rows)]
        self.assertEqual(column(frame.select(batch_rows("body"))), expected)
        self.addCleanup(frame.unpersist)
        self.assertEqual(column(frame.cache().select(batch_rows("body"))), expected)

    def test_plans_without_large_arguments_stay_as_they_are(self):
        self.assertIn(BOUND, plan(self.mixed.select(batch_rows("text"))))
        self.assertNotIn(BOUND, plan(self.mixed.select("text", batch_rows("tag"))))
        self.assertNotIn(
            BOUND, plan(self.mixed.drop("text").mapInArrow(rows_of_arrow_batches, "rows long"))
        )

    def test_the_users_settings_hold(self):
        self.spark.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", 156)
        self.assertEqual(
            column(self.mixed.mapInArrow(rows_of_arrow_batches, "rows long")), [156, 4]
        )
        self.spark.conf.unset("spark.sql.execution.arrow.maxRecordsPerBatch")
        self.spark.conf.set("spark.pqstream.boundBatches", False)
        self.assertNotIn(BOUND, plan(self.mixed.select(batch_rows("text"))))


unittest.main(testRunner=unittest.TextTestRunner(sys.stdout))
