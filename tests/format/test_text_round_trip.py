"""A text table refuses a row that it would not read back, and only such a row."""

import os
import random

import pytest

REFUSAL = "[VALUE_CANNOT_BE_READ_BACK]"
NOT_STRICT = "--conf", "spark.firesteel.strict=false"
COMMAS = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"
LAZY = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe' WITH SERDEPROPERTIES"
ESCAPED = rf"{LAZY} ('field.delim' = ',', 'escape.delim' = '\\', 'serialization.escape.crlf' = 'true')"
OPEN_CSV = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'"
JSON_SERDE = "ROW FORMAT SERDE 'org.apache.hive.hcatalog.data.JsonSerDe'"
XML = "USING xml OPTIONS (rowTag 'r')"
LOS_ANGELES = "--conf", "spark.sql.session.timeZone=America/Los_Angeles"
REPEATED_TIME = "TIMESTAMP '2024-11-03 09:30:00Z'"


@pytest.mark.parametrize(
    ("definition", "kind", "value", "cause", "fix"),
    [
        (COMMAS, "STRING", "'x,y'", "'x,y' would become 'x'", r"ESCAPED BY '\\'"),
        ("STORED AS TEXTFILE", "STRING", r"'x\ny'", "a line break", "serialization.escape.crlf"),
        (rf"{COMMAS} ESCAPED BY '\\'", "STRING", r"'x\ry'", "a line break", "serialization.escape.crlf"),
        (COMMAS, "STRING", r"'\\N'", "stands for NULL", "serialization.null.format"),
        (f"{LAZY} ('serialization.null.format' = '')", "STRING", "''", "stands for NULL", "serialization.null.format"),
        (f"{LAZY} ('serialization.null.format' = '-1')", "INT", "-1", "stands for NULL", "serialization.null.format"),
        (f"{COMMAS} COLLECTION ITEMS TERMINATED BY '|'", "ARRAY<STRING>", "array('x|y')", "delimiter", "ESCAPED BY"),
        (f"{COMMAS} MAP KEYS TERMINATED BY ':'", "MAP<STRING, INT>", "map('x:y', 1)", "delimiter", "ESCAPED BY"),
        (COMMAS, "ARRAY<STRING>", "array('')", "would become []", "Parquet"),
        (COMMAS, "DATE", "DATE '+10000-01-01'", "would become NULL", "Parquet"),
        (COMMAS, "TIMESTAMP", REPEATED_TIME, "is ambiguous", "timeZone=UTC"),
        (f"{LAZY} ('serialization.encoding' = 'GBK')", "STRING", "'😀'", "GBK lacks the character U+1F600", "UTF-8"),
        (OPEN_CSV, "STRING", r"'x\ny'", "a line break", "multiLine"),
        (OPEN_CSV, "STRING", r"'x\\y'", "would become 'xy'", "escapeChar"),
        (JSON_SERDE, "MAP<DATE, INT>", "map(DATE '2024-01-01', 1)", "", "Parquet"),
        ("USING csv", "STRING", r"'x\ny'", "a line break", "multiLine"),
        ("USING csv OPTIONS (lineSep '|')", "STRING", "'x|y'", "the line separator", "multiLine"),
        ("USING csv OPTIONS (nullValue 'NA')", "STRING", "'NA'", "stands for NULL", "nullValue"),
        ("USING csv OPTIONS (comment '#')", "STRING", "' #x'", "the comment character", "quoteAll"),
        ("USING csv OPTIONS (encoding 'ISO-8859-1')", "STRING", "'李'", "lacks the character U+674E", "UTF-8"),
        ("USING csv", "STRING", "string(x'78ff')", "not valid UTF-8", "base64"),
        ("USING csv", "INT", "NULL", "would be blank", "nullValue"),
        ("USING json OPTIONS (lineSep ';')", "STRING", "'x;y'", "the line separator", "lineSep"),
        ("USING text", "STRING", r"'x\ny'", "a line break", "lineSep"),
        ("USING text OPTIONS (lineSep '||')", "STRING", "'x|'", "the line separator", "lineSep"),
        ("USING text", "STRING", "NULL", "NULL would become ''", "coalesce"),
        ("USING text", "STRING", r"'\uFEFFx'", "byte-order mark", "Remove"),
        (XML, "ARRAY<INT>", "array(1, NULL)", "would become [1]", "Parquet"),
    ],
)
def test_a_refusal_names_the_column_the_cause_and_the_fix(firesteel, definition, kind, value, cause, fix):
    firesteel.sql(f"CREATE TABLE t (v {kind}) {definition}")
    error = firesteel.error(f"INSERT INTO t VALUES ({value})", *LOS_ANGELES).splitlines()[0]
    assert all(part in error for part in (REFUSAL, "the column `v`", cause, fix, "spark.firesteel.strict=false")), error
    firesteel.sql(f"INSERT INTO t VALUES ({value})", *LOS_ANGELES, *NOT_STRICT)


@pytest.mark.parametrize("definition", [COMMAS, "USING csv", "USING csv OPTIONS (encoding 'GBK')", XML])
@pytest.mark.parametrize("executor", ["threads", "bytes"])
def test_one_bad_row_among_many_changes_nothing(firesteel, definition, executor):
    rows = r"""SELECT NULL, 'a"b', if(id = 9000, 'x\n\001😀', 'x') FROM range(10000)"""
    firesteel.sql(f"CREATE TABLE t (n INT, a STRING, b STRING) {definition}; INSERT INTO t VALUES (1, 'a', 'b')")
    files = sorted(firesteel.warehouse.rglob("part-*"))
    error = firesteel.error(f"INSERT OVERWRITE t {rows}", "--conf", f"spark.firesteel.executor={executor}")
    assert ("[INVALID_XML_CHARACTER]" if definition == XML else REFUSAL) in error and "`b`" in error
    assert (firesteel.sql("SELECT * FROM t"), sorted(firesteel.warehouse.rglob("part-*"))) == (["1\ta\tb"], files)


@pytest.mark.parametrize(
    "statement",
    [
        r"CREATE TABLE t USING csv AS SELECT 'x\ny' AS v",
        r"CREATE TABLE u USING csv AS SELECT 'x' AS v; UPDATE u SET v = 'x\ny'",
        r"CREATE TEMP VIEW w (v STRING) USING csv OPTIONS (path '.'); INSERT INTO w VALUES ('x\ny')",
        f"CREATE TABLE t {OPEN_CSV} AS SELECT string(NULL) AS v, 'x' AS w",
        "CREATE TABLE t USING json OPTIONS (pretty true) AS SELECT 1 AS v",
        "CREATE TABLE t USING json OPTIONS (multiLine true) AS SELECT * FROM range(0, 2, 1, 1)",
        "CREATE TABLE t USING text OPTIONS (wholetext true) AS SELECT 'x'",
        "CREATE TABLE t USING csv OPTIONS (header true, encoding 'US-ASCII') AS SELECT 1 AS `é`",
        "INSERT OVERWRITE DIRECTORY 'out' USING csv OPTIONS (encoding 'ISO-8859-1') SELECT '李'",
        "INSERT OVERWRITE DIRECTORY 'out' USING json OPTIONS (encoding 'GBK') SELECT array('😀')",
    ],
)
def test_other_writes_are_refused(firesteel, statement):
    assert REFUSAL in firesteel.error(statement)
    assert "t" not in " ".join(firesteel.sql("SHOW TABLES")).split() and not (firesteel.folder / "out").exists()


@pytest.mark.parametrize(
    ("definition", "alphabet"),
    [
        ("USING csv", r'a,"\\'),
        ("USING csv OPTIONS (escapeQuotes false)", r'a,"\\'),
        (
            "USING csv OPTIONS (multiLine true, ignoreLeadingWhiteSpace false, ignoreTrailingWhiteSpace false)",
            r'\n,"\\',
        ),
        ("""USING csv OPTIONS (escape '"')""", r'a,"\\'),
        (ESCAPED, r"N,\n\\"),
    ],
)
def test_every_short_string_of_markup_is_read_back(firesteel, definition, alphabet):
    digits = "substr(conv(id, 10, 4), 2)"
    rows = f"SELECT id, translate({digits}, '0123', '{alphabet}') AS v FROM range(4, 2048, 1, 1)"
    assert firesteel.sql(
        f"CREATE TEMP VIEW given AS SELECT v AS first, id, v FROM ({rows}); CREATE TABLE t {definition} AS TABLE given;"
        "SELECT count(*) FROM t; SELECT count(*) FROM t NATURAL JOIN given"
    ) == ["2044", "2044"]


def test_a_bare_path_takes_what_another_reader_can_read(firesteel):
    assert firesteel.sql(
        r"INSERT OVERWRITE DIRECTORY 'out' USING csv SELECT 'x\ny' AS v;"
        "CREATE TEMP VIEW v USING csv OPTIONS (path 'out', multiLine true); SELECT hex(_c0) FROM v;"
        r"INSERT OVERWRITE DIRECTORY 'jis' USING text OPTIONS (encoding 'Shift_JIS') SELECT '\\あ'"
    ) == ["780A79"]
    assert [path.read_bytes() for path in (firesteel.folder / "jis").glob("part-*")] == [b"\\\x82\xa0\n"]


def test_the_documented_losses_of_csv_are_let_through(firesteel):
    assert firesteel.sql(
        "CREATE TABLE t USING csv AS SELECT ' x ' AS a, '' AS b, TIMESTAMP '2024-01-01 00:00:00.123456' AS c;"
        "SELECT * FROM t"
    ) == ["x\tNULL\t2024-01-01 00:00:00.123"]


def test_json_serde_keeps_the_microseconds_of_a_local_timestamp(firesteel):
    time = "2024-01-01 00:00:00.123456"
    statements = f"CREATE TABLE t (v TIMESTAMP_NTZ) {JSON_SERDE}; INSERT INTO t VALUES (TIMESTAMP_NTZ '{time}')"
    assert firesteel.sql(f"{statements}; SELECT * FROM t") == [time]


# ---- Random values, against what the same table reads after a write that is not strict. ----

PIECES = [*",;|:#'\"\\ \t\n\r\0\1\2\3<&]-1xN", "\r\n", "\\N", "NA", "||", "é", "李", "\ufeff", "\u2028", "\U000e0041"]
BLANKS = bytes(range(33))


def string(rng, broken=()):
    pieces = rng.choices([*(piece.encode() for piece in PIECES), *broken], k=rng.choice([0, 1, 1, 1, 2, 2, 3, 4]))
    return rng.choice(["CAST(NULL AS STRING)", *[f"string(x'{b''.join(pieces).hex()}')"] * 9])


def array(rng, item=string):
    return f"slice(array({item(rng)}, {item(rng)}), 1, {rng.randrange(3)})"


def one_of(kind, *texts):
    return lambda rng: f"CAST({rng.choice(['NULL', *(repr(text) for text in texts)])} AS {kind})"


TIMES = "2024-05-06 07:08:09.123", "2024-11-03 08:30:00Z", "2024-11-03 09:30:00Z", "1850-01-01", "+10000-01-01"
# A type's ordinary value, a maker of awkward ones, and how to show one.
FLAT = {
    "STRING": ("'a'", lambda rng: string(rng, [b"\xff"]), "v"),
    "BINARY": ("x'61'", lambda rng: "binary(" + string(rng, [b"\xff", b"\xfb\xf0"]) + ")", "v"),
    "DOUBLE": ("2D", one_of("DOUBLE", "-1", "1e-300", "NaN", "-Inf", "0.1"), "string(v)"),
    "INT": ("2", one_of("INT", "-1", "0", "11"), "string(v)"),
    "DATE": (
        "DATE '2020-02-02'",
        one_of("DATE", "0001-01-01", "1582-10-10", "-0001-01-01", "+10000-01-01"),
        "string(v)",
    ),
    "TIMESTAMP": ("TIMESTAMP '2020-02-02'", one_of("TIMESTAMP", *TIMES), "string(unix_micros(v))"),
}
NESTED = {
    "ARRAY<STRING>": ("array('a')", array, "to_json(v)"),
    "ARRAY<ARRAY<INT>>": (
        "array(array(2))",
        lambda rng: array(rng, lambda _: array(rng, FLAT["INT"][1])),
        "to_json(v)",
    ),
    "MAP<STRING, STRING>": (
        "map('a', 'b')",
        lambda rng: f"map({rng.choice([repr('k'), f'nvl({string(rng)}, 1 || 1)'])}, {string(rng)})",
        "to_json(v)",
    ),
    "STRUCT<a: STRING>": ("named_struct('a', 'a')", lambda rng: f"named_struct('a', {string(rng)})", "to_json(v)"),
}
EXACT_CSV = "ignoreLeadingWhiteSpace false, ignoreTrailingWhiteSpace false"
DEFINITIONS = [
    ("STORED AS TEXTFILE", FLAT | NESTED),
    (f"{COMMAS} COLLECTION ITEMS TERMINATED BY '|' MAP KEYS TERMINATED BY ':'", FLAT | NESTED),
    (ESCAPED, FLAT | NESTED),
    (f"{LAZY} ('field.delim' = ':', 'serialization.null.format' = '')", FLAT | NESTED),
    (f"{LAZY} ('field.delim' = '-', 'serialization.encoding' = 'GBK')", FLAT),
    (OPEN_CSV, FLAT),
    (rf"""{OPEN_CSV} WITH SERDEPROPERTIES ('separatorChar' = ';', 'quoteChar' = "'", 'escapeChar' = '\\')""", FLAT),
    (JSON_SERDE, FLAT | NESTED),
    ("USING csv", FLAT),
    (r"USING csv OPTIONS (sep '\t', header true, comment '#')", FLAT),
    ("""USING csv OPTIONS (multiLine true, escape '"', nullValue 'NA')""", FLAT),
    (f"USING csv OPTIONS (sep '||', lineSep ';', {EXACT_CSV})", FLAT),
    ("USING csv OPTIONS (quote '', escapeQuotes false, encoding 'ISO-8859-1')", FLAT),
    (f"USING csv OPTIONS (quoteAll true, nullValue '-1', encoding 'UTF-16', {EXACT_CSV})", FLAT),
    ("USING json", FLAT | NESTED),
    ("USING json OPTIONS (lineSep '|', encoding 'ISO-8859-1')", FLAT | NESTED),
    ("USING text", {"STRING": FLAT["STRING"]}),
    ("USING text OPTIONS (lineSep '||')", {"STRING": FLAT["STRING"]}),
    ("USING xml OPTIONS (rowTag 'r', ignoreSurroundingSpaces false)", FLAT | NESTED),
    ("USING xml OPTIONS (rowTag 'r', nullValue 'NA')", FLAT),
]


def as_documented(definition, kind, row):
    """A row's fields, less the differences that Spark documents."""
    value, *rest = row
    if kind != "STRING" or value is None:
        return row
    is_csv = "USING csv" in definition
    if (is_csv and EXACT_CSV not in definition) or "'r', nullValue" in definition:
        value = value.strip(BLANKS)
    return [None if is_csv and "nullValue" not in definition and not value else value, *rest]


def rows_by_case(definition, kind, lines, tag):
    cases = {}
    for found, case, value, number in (line.split("\t") for line in lines):
        if found == tag:
            row = [None if value == "NULL" else bytes.fromhex(value), number]
            cases.setdefault(int(case), []).append(as_documented(definition, kind, row))
    return cases


@pytest.mark.parametrize("seed", range(int(os.environ.get("ROUND_TRIP_SEEDS", "1"))))
@pytest.mark.parametrize("number", range(len(DEFINITIONS)))
def test_exactly_the_rows_that_would_change_are_refused(firesteel, number, seed):
    rng = random.Random(f"{number} {seed}")
    definition, kinds = DEFINITIONS[number]
    for table, kind in enumerate(["STRING", *rng.sample(list(kinds), min(len(kinds), 3))]):
        ordinary, awkward, shown = kinds[kind]
        columns = ["v"] if "USING text" in definition else rng.choice([["v"], ["v", "n"], ["n", "v"]])
        declared = ", ".join(f"{name} {kind if name == 'v' else 'INT'}" for name in columns)
        show = f"hex({shown}), {'n' if 'n' in columns else 0}"
        before, after = (definition, "") if definition.startswith("USING") else ("", definition)
        script = [
            f"CREATE TABLE {name}{table} ({declared}) {before} PARTITIONED BY (p INT) {after}" for name in ("t", "u")
        ]
        values = sorted({awkward(rng) for _ in range(16)})
        for case, value in enumerate(values):
            # The first row of a file is always read back, so the awkward one comes second.
            rows = (
                f"(SELECT if(id = 1, {value}, {ordinary}) AS v, if(id = 1, {rng.choice(['NULL', 5])}, 7) AS n "
                "FROM range(0, 3, 1, 1))"
            )
            source = f"PARTITION (p = {case}) SELECT {', '.join(columns)} FROM {rows}"
            script += [
                f"SELECT 'given', {case}, {show} FROM {rows}",
                f"INSERT INTO t{table} {source}",
                "SET spark.firesteel.strict=false",
                f"INSERT INTO u{table} {source}",
                "RESET spark.firesteel.strict",
                f"SELECT 'lax', p, {show} FROM u{table} WHERE p = {case}",
            ]
        script.append(f"SELECT 'strict', p, {show} FROM t{table}")
        result = firesteel.attempt("; ".join(script), "--conf", "hive.cli.errors.ignore=true", *LOS_ANGELES)
        lines = [line for line in result.stdout.splitlines() if not line.startswith("spark.")]
        given, lax, strict = (rows_by_case(definition, kind, lines, tag) for tag in ("given", "lax", "strict"))
        assert len(given) == len(values) and "Sanitizer" not in result.stderr, result.stderr
        for case, value in enumerate(values):
            expected = given[case] if lax.get(case) == given[case] else None
            assert strict.get(case) == expected, (definition, declared, value, lax.get(case))
        refusals = result.stderr.count(REFUSAL) + result.stderr.count("[INVALID_XML_") // 2
        assert refusals >= len(values) - len(strict), result.stderr
