"""pyarrow reads files whose pages were copied, and its own pages are copied."""

import hashlib
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 40


def last_bytes(folder, column):
    """Returns the last bytes of each chunk of a column, which are those of its last page."""
    ends = []
    for file in Path(folder).rglob("*.parquet"):
        footer = pq.read_metadata(file)
        for group in range(footer.num_row_groups):
            chunk = footer.row_group(group).column(column)
            start = chunk.dictionary_page_offset or chunk.data_page_offset
            ends.append(file.read_bytes()[: start + chunk.total_compressed_size][-64:])
    return ends


def test_pyarrow_filters_copied_pages_to_the_same_rows(run):
    texts = [f"{row:02}" + hashlib.shake_128(bytes([row])).hexdigest(20_000) for row in range(ROWS)]
    table = pa.table(
        {
            "id": range(ROWS),
            "word": [None if row % 7 == 0 else f"w{row % 3}" for row in range(ROWS)],
            "numbers": [[row, None][: row % 3] for row in range(ROWS)],
            "text": [None if row == 9 else text[:2000] for row, text in enumerate(texts)],
        }
    )
    Path("in").mkdir()
    options = {"write_page_index": True, "write_page_checksum": True, "compression": "gzip"}
    pq.write_table(table, "in/a.parquet", row_group_size=ROWS // 2, **options)
    large = table.select(["id", "word"]).append_column("text", pa.array(texts))
    pq.write_table(large, "large.parquet")

    run(
        sys.executable,
        script="""
        import pqstream
        from pyspark.sql import SparkSession

        spark = pqstream.configure(SparkSession.builder).getOrCreate()
        whole = spark.read.parquet("in").write
        whole.options(compression="gzip", rowGroupSize="64k").parquet("chunks")

        spark.read.parquet("large.parquet").write.option("pageSize", "1k").parquet("paged")
        paged = spark.read.parquet("paged")
        paged.where("id % 10 <> 4").write.option("rowGroupSize", "300k").parquet("filtered")
        paged.orderBy("word", "id").write.option("rowGroupSize", "300k").parquet("sorted")
        for copy in ("filtered", "sorted"):
            # Encoding would put many values in a page.
            pages = pqstream.inspect(spark, copy).agg({"largest_page_bytes": "max"}).first()[0]
            assert pages < 41_000, copy
        """,
    )

    assert sorted(last_bytes("chunks", 3)) == sorted(last_bytes("in", 3))
    kept = large.filter(pa.array([row % 10 != 4 for row in range(ROWS)]))
    for folder, rows in {"chunks": table, "filtered": kept, "sorted": large}.items():
        for condition in (
            ("id", ">=", 0),
            ("id", "in", [19, 20]),
            ("word", "=", "w1"),
            ("text", ">", "37"),
            ("text", "=", rows["text"][-1].as_py()),
        ):
            found = pq.read_table(folder, filters=[condition], page_checksum_verification=True)
            expected = rows.filter(pq.filters_to_expression([condition]))
            assert found.sort_by("id").to_pylist() == expected.to_pylist() != []
