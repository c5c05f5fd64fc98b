"""Large results stay within the memory budget, and large values take no quadratic time."""

import pytest

BUDGET = ("--master", "local[1]", "--driver-memory", "32m")
# Each call's results for all rows are several times the budget.
SHARED = "range(0, 300, 1, 1) r, (SELECT repeat('ab ', 100000 + int(id)) s, sequence(1L, 30000 + id) a FROM range(1))"
OVER_SHARED_VALUES = {
    "octet_length(concat(s, r.id))": 300003,
    "octet_length(concat_ws('-', s, r.id, NULL))": 300004,
    "octet_length(replace(string(r.id), '1', s))": 900000,
    "octet_length(to_json(struct(s, r.id)))": 300017,
    "octet_length(lpad(string(r.id), 400000, 'x'))": 400000,
    "size(sequence(r.id, 40000))": 40001,
    "size(array_repeat(r.id, 30000))": 30000,
    "size(array_append(a, r.id))": 30001,
}
OF_ONE_VALUE = {
    "length(aggregate(sequence(1, 10000), '', (s, x) -> concat(s, 'ab')))": 20000,
    "array_sort(sequence(1, 20000), (a, b) -> b - a)[0]": 20000,
    "length(translate(repeat('é', 500000), concat(repeat('ø', 100000), 'é'), 'x'))": 0,
    "length(btrim(repeat('a', 2000000), concat(repeat('b', 500000), 'a')))": 0,
    "length(substring_index(repeat('a', 2000000), repeat('a', 500000), 1000000))": 999999,
}


def test_results_for_a_batch_need_not_fit_at_once(firesteel):
    statements = ";".join(f"SELECT max({call}) FROM {SHARED}" for call in OVER_SHARED_VALUES)
    assert firesteel.sql(statements, *BUDGET) == [str(size) for size in OVER_SHARED_VALUES.values()]


def test_one_large_value_costs_in_proportion_to_its_size(firesteel):
    statements = ";".join(f"SELECT {call}" for call in OF_ONE_VALUE)
    assert firesteel.sql(statements, *BUDGET) == [str(size) for size in OF_ONE_VALUE.values()]


@pytest.mark.parametrize("call", ["to_json({})", "array_join({}, '')"])
def test_one_value_that_cannot_fit_is_refused(firesteel, call):
    copies = "array_repeat(repeat('x', 1000000), 2000 + int(id))"
    assert "UNABLE_TO_ACQUIRE_MEMORY" in firesteel.error(f"SELECT {call.format(copies)} FROM range(1)", *BUDGET)
