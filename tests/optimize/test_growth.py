"""Statements of many columns, tables and partitions run in a budget that quadratic growth would exhaust."""

SMALL_BUDGET = ("--driver-memory", "128m")


def each(pattern, count, separator=", "):
    return separator.join(pattern.format(n=n, next=n + 1) for n in range(count))


def test_an_update_of_every_column(firesteel):
    script = f"""CREATE TABLE t USING parquet AS SELECT id, {each("id + {n} c{n}", 1500)} FROM range(3);
        UPDATE t SET {each("C{n} = c{n} + 1", 1500)} WHERE id > 0;
        CREATE VIEW v AS SELECT * FROM t;
        SELECT c0, c1499 FROM v ORDER BY id"""
    assert firesteel.sql(script, *SMALL_BUDGET) == ["0\t1499", "2\t1501", "3\t1502"]


def test_names_among_many_match_as_among_few(firesteel):
    table = f"(SELECT 1 `É`, 2 twice, 3 TWICE, {each('{n} c{n}', 100)}) t"
    assert firesteel.sql(f"SELECT {each('C{n}', 100, ' + ')}, t.`é` FROM {table}") == ["4950\t1"]
    assert "AMBIGUOUS_REFERENCE" in firesteel.attempt(f"SELECT {each('c{n}', 100)}, Twice FROM {table}").stderr


def test_equal_aggregates_among_many_stay_apart_from_others(firesteel):
    sums = each("sum(id + {n})", 40)
    assert firesteel.sql(f"SELECT {sums}, {sums} FROM range(2)") == ["\t".join(2 * [str(2 * n + 1) for n in range(40)])]


def test_a_chain_of_tables_that_each_add_a_column(firesteel):
    links = each("t{next} AS (SELECT *, id + {n} c{n} FROM t{n})", 250)
    script = f"WITH t0 AS (SELECT id FROM range(3)), {links} SELECT sum(c0), sum(c249) FROM t250"
    assert firesteel.sql(script, *SMALL_BUDGET) == ["3\t750"]


def test_a_chain_of_filters_and_projections(firesteel):
    links = each("t{next} AS (SELECT x + 1 x FROM t{n} WHERE x > {n})", 200)
    script = f"WITH t0 AS (SELECT id x FROM range(3)), {links} SELECT sum(x) FROM t200"
    assert firesteel.sql(script, *SMALL_BUDGET) == ["403"]


def test_many_partition_clauses(firesteel):
    script = f"""CREATE TABLE t (v INT) USING parquet PARTITIONED BY (p INT, q INT);
        ALTER TABLE t ADD {each("PARTITION (p = {n}, q = 0)", 600, " ")};
        ALTER TABLE t ADD IF NOT EXISTS {each("PARTITION (p = '0{next}', q = 0)", 600, " ")} PARTITION (p = 5, q = 1);
        ALTER TABLE t DROP {each("PARTITION (p = {next})", 599)}, PARTITION (p = 5, q = 1), PARTITION (p = 7);
        SHOW PARTITIONS t"""
    assert firesteel.sql(script, "--driver-memory", "48m") == ["p=0/q=0", "p=600/q=0"]
    missing = firesteel.attempt("ALTER TABLE t DROP PARTITION (p = 0), PARTITION (p = 600), PARTITION (p = 1)")
    assert "PARTITIONS_NOT_FOUND" in missing.stderr
