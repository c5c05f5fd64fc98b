"""Real Spark reads what Firesteel writes, and Firesteel reads what Spark writes. `make test-spark` runs this.

A text format loses something, such as blanks or microseconds. So the values that count are those which Spark reads back
from its own files; for a format that loses nothing, they must also be the original ones.
"""

import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from columnar import LEAVES, NESTED, assert_same, random_table
from pyspark.sql import SparkSession

ALL = LEAVES | NESTED | {"clock": pa.timestamp("us")}
HIVE = LEAVES | NESTED
FLAT = {name: kind for name, kind in ALL.items() if not pa.types.is_nested(kind) and name != "bytes"}
TEXT = {"text": pa.string()}
DELIMITED = r"""ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' ESCAPED BY '\\'
                COLLECTION ITEMS TERMINATED BY '|' MAP KEYS TERMINATED BY '='"""

LOSSLESS = {
    **{f"USING parquet OPTIONS (compression '{codec}')": ALL for codec in ["snappy", "zstd", "gzip", "lz4"]},
    **{f"USING orc OPTIONS (compression '{codec}')": ALL for codec in ["zstd", "zlib", "snappy", "lz4"]},
    "STORED AS PARQUET": HIVE,
    "STORED AS ORC": HIVE,
}
LOSSY = {
    "USING csv": FLAT,
    "USING csv OPTIONS (header 'true', sep ';', escape '\"', quoteAll 'true', nullValue 'NA')": FLAT,
    "USING csv OPTIONS (multiLine 'true', encoding 'UTF-16')": FLAT,
    **{f"USING csv OPTIONS (compression '{codec}')": FLAT for codec in ["gzip", "bzip2", "deflate", "snappy", "lz4"]},
    "USING json": ALL,
    "STORED AS TEXTFILE": HIVE,
    DELIMITED: HIVE,
    "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'": TEXT,
    "USING text": TEXT,
    "STORED AS AVRO": {name: kind for name, kind in HIVE.items() if name not in ("tiny", "small")},
}


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spark")
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", TZ="UTC")
    settings = {
        "spark.ui.enabled": "false",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
        "spark.driver.extraJavaOptions": f"-Dderby.system.home={folder} -XX:TieredStopAtLevel=1",
    }
    session = SparkSession.builder.master("local[1]").config(map=settings).enableHiveSupport().getOrCreate()
    yield session
    session.stop()


def by_id(table):
    """A table of strings alone is numbered in the order of its values. Maps are sorted, since Hive reorders them."""
    for at, column in enumerate(table.schema):
        if pa.types.is_map(column.type):
            maps = [entries and sorted(entries) for entries in table[at].to_pylist()]
            table = table.set_column(at, column, pa.array(maps, column.type))
    if table.schema.types == [pa.string()]:
        table = table.sort_by(table.column_names[0])
        return table.add_column(0, "id", pa.array(range(len(table)), pa.int64()))
    return table.sort_by("id")


@pytest.mark.parametrize("storage", LOSSLESS | LOSSY, ids=lambda storage: " ".join(storage.split())[:70])
def test_each_reads_what_the_other_wrote(firesteel, spark, storage):
    kinds, folder = (LOSSLESS | LOSSY)[storage], firesteel.folder
    original = random_table(11, 3000, kinds)
    pq.write_table(original.drop_columns("id") if kinds is TEXT else original, folder / "source")
    source = f"parquet.`{folder}/source`"
    columns = ", ".join(f"{name} {kind}" for name, kind in spark.table(source).dtypes)

    def create(name, location):
        return f"CREATE TABLE {name} ({columns}) {storage} LOCATION '{folder}/{location}'"

    def read_by_spark(query):
        spark.sql(query).write.mode("overwrite").parquet(str(folder / "read"))
        return by_id(pq.read_table(folder / "read"))

    for name in ["by_spark", "by_firesteel"]:
        (folder / name).mkdir()
        spark.sql(f"DROP TABLE IF EXISTS {name}")
        spark.sql(create(name, name))
    spark.sql(f"INSERT INTO by_spark SELECT * FROM {source}")
    firesteel.sql(f"""
        SET spark.firesteel.strict={str(storage in LOSSLESS).lower()};
        {create("by_firesteel", "by_firesteel")}; INSERT INTO by_firesteel SELECT * FROM {source};
        SET spark.sql.parquet.outputTimestampType=TIMESTAMP_MICROS;
        {create("by_spark", "by_spark")}; CREATE TABLE read USING parquet AS SELECT * FROM by_spark""")
    spark.sql("REFRESH TABLE by_firesteel")

    expected = read_by_spark("SELECT * FROM by_spark")
    if storage in LOSSLESS:
        assert_same(expected, original)
    assert_same(read_by_spark("SELECT * FROM by_firesteel"), expected)
    assert_same(by_id(pq.read_table(firesteel.warehouse / "read")), expected)
