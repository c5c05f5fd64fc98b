"""Aggregates over values that have no order. Spark checks the keys of WITHIN GROUP as it does those of ORDER BY."""

import pytest

TABLE = """CREATE TEMP VIEW t AS SELECT * FROM VALUES
    (1, 'a', map(1, 2, 3, 4)), (1, 'b', map(5, 6)), (1, 'c', map(3, 4, 1, 2)),
    (2, 'd', map(5, 7)), (2, 'e', NULL), (2, 'f', NULL), (3, 'g', NULL) t(g, s, m);"""


@pytest.mark.parametrize(
    ("call", "key"),
    [
        ("mode() WITHIN GROUP (ORDER BY m)", "m ASC NULLS FIRST"),
        ("mode() WITHIN GROUP (ORDER BY m DESC) OVER (PARTITION BY g)", "m DESC NULLS LAST"),
        ("mode() WITHIN GROUP (ORDER BY array(m))", "array(m) ASC NULLS FIRST"),
        ("percentile_cont(0.5) WITHIN GROUP (ORDER BY m)", "m ASC NULLS FIRST"),
        ("percentile_disc(0.5) WITHIN GROUP (ORDER BY m)", "m ASC NULLS FIRST"),
        ("listagg(s) WITHIN GROUP (ORDER BY m)", "m ASC NULLS FIRST"),
        ("string_agg(s, ',') WITHIN GROUP (ORDER BY g, named_struct('x', m))", "named_struct(x, m) ASC NULLS FIRST"),
    ],
)
def test_a_sort_key_that_holds_a_map_is_refused(firesteel, call, key):
    error = firesteel.error(f"{TABLE} SELECT {call} FROM t")
    assert "[DATATYPE_MISMATCH.INVALID_ORDERING_TYPE]" in error
    assert "`sortorder`" in error and f'"{key}"' in error


def test_a_value_of_a_map_can_be_a_sort_key(firesteel):
    query = "SELECT mode() WITHIN GROUP (ORDER BY m[5] DESC), listagg(s) WITHIN GROUP (ORDER BY m[5] DESC, s) FROM t"
    assert firesteel.sql(TABLE + query) == ["7\tdbacefg"]


def test_mode_of_maps_ignores_nulls_and_the_order_of_entries(firesteel):
    rows = firesteel.sql(f"{TABLE} SELECT g, mode(m) FROM t GROUP BY g ORDER BY g")
    assert rows == ["1\t{1:2,3:4}", "2\t{5:7}", "3\tNULL"]
