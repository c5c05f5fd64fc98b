"""CSV, JSON, text and Hive's text tables: files as other programs and people save them."""

import bz2
import csv
import gzip
import json
import random
import zlib

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from columnar import LEAVES, NESTED, assert_same, random_table

COLUMNS = "id INT, name STRING, amount DECIMAL(6,2), day DATE"
ROWS = ["1\t北京\t10.50\t2024-01-31", "2\tAnn\tNULL\t2024-02-29"]
JSON_LINES = (
    '{"id":1,"name":"北京","amount":10.5,"day":"2024-01-31"}\n{"id":2,"name":"Ann","amount":null,"day":"2024-02-29"}\n'
)
CLEAN = {
    "csv": "id,name,amount,day\n1,北京,10.5,2024-01-31\n2,Ann,,2024-02-29\n",
    "json": JSON_LINES,
    "delimited": "1,北京,10.5,2024-01-31\n2,Ann,\\N,2024-02-29\n",
    "opencsv": '"1","北京","10.5","2024-01-31"\n2,Ann,,2024-02-29\n',
    "jsonserde": JSON_LINES,
}
STORAGE = {
    "csv": "USING csv OPTIONS (header 'true' {})",
    "json": "USING json OPTIONS (allowComments 'false' {})",
    "delimited": "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe' "
    "WITH SERDEPROPERTIES ('field.delim' ',' {})",
    "opencsv": "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde' "
    "WITH SERDEPROPERTIES ('separatorChar' ',' {})",
    "jsonserde": "ROW FORMAT SERDE 'org.apache.hive.hcatalog.data.JsonSerDe' "
    "WITH SERDEPROPERTIES ('serialization.format' '1' {})",
}


def attempt(firesteel, kind, contents, options=None, query="SELECT * FROM t", columns=COLUMNS, name="data"):
    """Runs `query` on a table `t` of one file."""
    folder = firesteel.folder / "input"
    folder.mkdir(exist_ok=True)
    (folder / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    storage = STORAGE[kind].format("".join(f", '{key}' '{value}'" for key, value in (options or {}).items()))
    declared = f"({columns})" if columns else ""
    return firesteel.attempt(
        f"DROP TABLE IF EXISTS t; CREATE TABLE t {declared} {storage} LOCATION '{folder}'; {query}"
    )


def read(firesteel, *arguments, **keywords):
    """The rows, of a file that deserves no warning."""
    result = attempt(firesteel, *arguments, **keywords)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.split("\n")[:-1]


@pytest.mark.parametrize("kind", CLEAN)
def test_ways_of_saving_give_the_clean_result(firesteel, kind):
    text = CLEAN[kind]
    upper = text.replace("name", "NAME").replace("id", "ID")
    for saved in [text, "\ufeff" + text, text.replace("\n", "\r\n"), text.replace("\n", "\r"), text[:-1], upper]:
        assert read(firesteel, kind, saved) == ROWS


@pytest.mark.parametrize("kind", CLEAN)
@pytest.mark.parametrize("encoding", ["GBK", "UTF-16", "UTF-16BE", "UTF-32"])
def test_a_file_is_read_in_the_encoding_that_its_option_names(firesteel, kind, encoding):
    option = "encoding" if kind in ("csv", "json") else "serialization.encoding"
    assert read(firesteel, kind, CLEAN[kind].encode(encoding), {option: encoding}) == ROWS


def test_the_mark_of_a_named_encoding_is_dropped(firesteel):
    contents = ("\ufeff" + CLEAN["delimited"]).encode("GB18030")
    assert read(firesteel, "delimited", contents, {"serialization.encoding": "GB18030"}) == ROWS


def test_a_setting_names_what_ends_the_records_of_hive_text(firesteel):
    query = "SET textinputformat.record.delimiter=|; SELECT * FROM t"
    assert read(firesteel, "delimited", CLEAN["delimited"].replace("\n", "|"), query=query)[1:] == ROWS


def test_blank_lines_follow_each_format(firesteel):
    for kind, rows in {"csv": 2, "json": 2, "delimited": 4, "opencsv": 4}.items():
        contents = CLEAN[kind].replace("\n", "\n\n", 1) + "\n"
        assert attempt(firesteel, kind, contents, query="SELECT count(*) FROM t").stdout == f"{rows}\n"


COMPRESSORS = {".gz": gzip.compress, ".bz2": bz2.compress, ".deflate": zlib.compress}
COMPRESSORS[".zst"] = lambda data: pa.compress(data, "zstd", asbytes=True)


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_compressed_files_may_have_several_members_and_must_be_whole(firesteel, suffix):
    data = CLEAN["csv"].encode()
    whole = COMPRESSORS[suffix](data[:25]) + COMPRESSORS[suffix](data[25:])
    assert read(firesteel, "csv", whole, name="data" + suffix) == ROWS
    for damaged in [whole[:-3], whole[:9], data]:
        result = attempt(firesteel, "csv", damaged, name="data" + suffix)
        assert result.returncode == 1 and "FAILED_READ_FILE" in result.stderr and "data" + suffix in result.stderr


@pytest.mark.parametrize("codec", ["gzip", "bzip2", "deflate", "zstd", "snappy", "lz4"])
def test_written_files_are_compressed(firesteel, codec):
    rows = firesteel.sql(f"""
        CREATE TABLE t USING csv OPTIONS (compression '{codec}')
        AS SELECT id, repeat('x', 40) s FROM range(0, 60000, 1, 1);
        SELECT count(*), sum(id), sum(length(s)) FROM t""")
    assert rows == ["60000\t1799970000\t2400000"]
    (written,) = firesteel.warehouse.glob("t/part*")
    assert written.stat().st_size < 1_000_000
    if codec in ("gzip", "zstd"):
        assert duckdb.execute("SELECT count(*) FROM read_csv(?, header = false)", [str(written)]).fetchone() == (60000,)


@pytest.mark.parametrize(("kind", "bad", "line"), [("csv", "x,Bo,1,", 4), ("json", '{"id":"x","name":"Bo"}', 3)])
def test_each_mode_drops_keeps_or_refuses_a_malformed_record(firesteel, kind, bad, line):
    contents = CLEAN[kind] + bad + "\n"
    assert read(firesteel, kind, contents, {"mode": "DROPMALFORMED"}) == ROWS
    assert read(firesteel, kind, contents, {"mode": "FAILFAST"}, "SELECT name FROM t") == ["北京", "Ann", "Bo"]
    failure = attempt(firesteel, kind, contents, {"mode": "FAILFAST"})
    assert failure.returncode == 1 and f"input/data, line {line}" in failure.stderr
    keeping = {"options": {"columnNameOfCorruptRecord": "bad"}, "columns": f"bad STRING, {COLUMNS}"}
    assert read(firesteel, kind, contents, query="SELECT id, name, bad FROM t", **keeping)[1:] == [
        "2\tAnn\tNULL",
        f"NULL\tBo\t{bad}",
    ]
    assert "QUERY_ONLY_CORRUPT" in attempt(firesteel, kind, contents, query="SELECT bad FROM t", **keeping).stderr


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_large_file_is_split_between_lines_and_an_error_counts_them_all(firesteel, ending):
    count = 150_000
    contents = "id,name" + ending + "".join(f"{at},{'x' * (at % 250)}{ending}" for at in range(count))
    query = """SELECT count(*), sum(id), sum(length(name)), count(DISTINCT start)
               FROM (SELECT *, input_file_block_start() AS start FROM t)"""
    rows = read(firesteel, "csv", contents, query=query, columns="id INT, name STRING")
    assert rows == [f"{count}\t{sum(range(count))}\t{sum(at % 250 for at in range(count))}\t3"]
    failure = attempt(firesteel, "csv", contents + "x,y", {"mode": "FAILFAST"}, query, "id INT, name STRING")
    assert f"line {count + 2}" in failure.stderr


def test_quoted_values_of_any_length_may_span_lines(firesteel):
    rng = random.Random(1)
    values = ["".join(rng.choices('ab,"\n é', k=rng.choice([1, 5, 70]))) for _ in range(20_000)] + ['"\n' * 400_000]
    with open(firesteel.folder / "in.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(enumerate(values))
    firesteel.sql("""
        CREATE TEMPORARY VIEW v (id BIGINT, s STRING) USING csv OPTIONS (path 'in.csv', multiLine 'true', escape '"');
        CREATE TABLE t USING parquet AS SELECT * FROM v""")
    assert_same(pq.read_table(firesteel.warehouse / "t"), pa.table({"id": range(len(values)), "s": values}))


@pytest.mark.parametrize(("ending", "length"), [("\r\n", "3"), ("\n", "4")])
def test_crlf_in_quotes_becomes_lf_only_where_it_ends_lines(firesteel, ending, length):
    contents = f'name{ending}"a\r\nb"'
    assert read(firesteel, "csv", contents, {"multiLine": "true"}, "SELECT length(name) FROM t", None) == [length]


def test_a_json_document_gives_a_row_for_each_item(firesteel):
    document = json.dumps([{"id": at, "tags": ["a"] * (at % 3)} for at in range(5000)], indent=2)
    query = "SELECT count(*), sum(id), sum(size(tags)) FROM t"
    assert read(firesteel, "json", document, {"multiLine": "true"}, query, None) == ["5000\t12497500\t4999"]


def test_a_json_document_may_declare_its_encoding_with_a_mark(firesteel):
    document = json.dumps([json.loads(line) for line in JSON_LINES.splitlines()], ensure_ascii=False)
    for encoding in ["UTF-16", "UTF-32"]:
        assert read(firesteel, "json", document.encode(encoding), {"multiLine": "true"}) == ROWS


def test_an_empty_text_file_has_no_rows(firesteel):
    (firesteel.folder / "in.txt").touch()
    assert firesteel.sql("SELECT count(value) FROM text.`in.txt`") == ["0"]


def types_of(lines):
    return [" ".join(line.split()) for line in lines]


def test_inference_looks_at_every_file(firesteel):
    read(firesteel, "csv", "a,b,c,,A\n1,1,2024-01-01,true,\n", columns=None, name="1")
    second = "a,b,c,,A\n3000000000,1.5,2024-01-01 10:00:00,x,\n"
    described = read(firesteel, "csv", second, {"inferSchema": "true"}, "DESCRIBE t", None, "2")
    assert types_of(described) == ["a0 bigint", "b double", "c timestamp", "_c3 string", "A4 string"]
    (firesteel.folder / "input" / "2").unlink()
    read(firesteel, "json", '{"b":1,"s":{"x":null}}\n[{"e":{}}]', None, "", None, "1")
    described = read(firesteel, "json", '{"b":1.5,"s":{"w":[1]},"a":true}\n{oops\n', None, "DESCRIBE t", None, "2")
    assert types_of(described) == [
        "_corrupt_record string",
        "a boolean",
        "b double",
        "s struct<w:array<bigint>,x:string>",
    ]


def test_hive_skips_headers_and_footers_and_writes_them_back(firesteel):
    contents = "title\nid,name\n" + CLEAN["delimited"] + "total\n"
    assert read(firesteel, "delimited", contents, {"skip.header.line.count": 2, "skip.footer.line.count": 1}) == ROWS
    query = "INSERT OVERWRITE t SELECT 7, 'a', 1, NULL; SELECT * FROM t"
    assert read(firesteel, "delimited", "", {"skip.header.line.count": 2}, query) == ["7\ta\t1.00\tNULL"]


def test_whole_text_and_separators(firesteel):
    (firesteel.folder / "in.txt").write_text("a|b\nc|")
    view = "CREATE TEMPORARY VIEW v USING text OPTIONS (path 'in.txt', {}); SELECT length(value) FROM v"
    assert firesteel.sql(view.format("wholetext 'true'")) == ["6"]
    assert firesteel.sql(view.format("lineSep '|'")) == ["1", "3"]


MICROS = "timestampFormat 'yyyy-MM-dd HH:mm:ss.SSSSSS'"
KEEPING_BLANKS = "ignoreLeadingWhiteSpace 'false', ignoreTrailingWhiteSpace 'false', nullValue '<null>'"
FLAT = {name: kind for name, kind in LEAVES.items() if name != "bytes"}


@pytest.mark.parametrize(
    ("storage", "kinds"),
    [
        (f"USING csv OPTIONS ({MICROS}, {KEEPING_BLANKS})", FLAT),
        (f"USING csv OPTIONS ({MICROS}, {KEEPING_BLANKS}, encoding 'GB18030', sep '~~', header 'true')", FLAT),
        (f"USING json OPTIONS ({MICROS})", LEAVES | NESTED),
        ("STORED AS TEXTFILE", LEAVES | {"record": NESTED["record"]}),
        ("ROW FORMAT SERDE 'org.apache.hive.hcatalog.data.JsonSerDe'", LEAVES | NESTED),
        *[
            (f"USING avro OPTIONS (compression '{codec}')", LEAVES | NESTED)
            for codec in ["uncompressed", "snappy", "deflate", "zstandard", "bzip2"]
        ],
    ],
)
def test_every_type_comes_back(firesteel, storage, kinds):
    table = random_table(3, 3000, kinds)
    pq.write_table(table, firesteel.folder / "in.parquet")
    firesteel.sql(f"""
        SET spark.sql.parquet.outputTimestampType=TIMESTAMP_MICROS;
        CREATE TABLE t {storage} AS SELECT * FROM parquet.`in.parquet`;
        CREATE TABLE back USING parquet AS SELECT * FROM t""")
    assert_same(pq.read_table(firesteel.warehouse / "back"), table)


def test_a_script_finds_added_files_and_its_failure_is_reported(firesteel):
    (firesteel.folder / "tools").mkdir()
    (firesteel.folder / "tools" / "double.sh").write_text("while read n; do echo $((n * 2)); done")
    query = "SELECT TRANSFORM(id) USING 'sh double.sh' AS (n INT) FROM range(3)"
    assert firesteel.sql(f"ADD FILE tools/double.sh; {query}") == ["0", "2", "4"]
    assert firesteel.sql(query, "--files", "tools/double.sh") == ["0", "2", "4"]
    failure = firesteel.error("SELECT TRANSFORM(id) USING 'echo 1; echo oops >&2; exit 3' FROM range(3)")
    assert "status 3" in failure and "oops" in failure


def test_xml_reads_nothing_outside_its_text(firesteel):
    (firesteel.folder / "outside.txt").write_text("outside")
    document = '<!DOCTYPE a [<!ENTITY e SYSTEM "outside.txt">]><a>&e;</a>'
    assert "INVALID_XML_DOCUMENT" in firesteel.error(f"SELECT xpath_string('{document}', 'a')")
    assert firesteel.error("SELECT xpath_int('<a/>', 'nothing(')").startswith("[INVALID_XPATH]")
