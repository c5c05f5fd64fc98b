"""EXPLAIN names the index that a condition gets."""

from random import Random

import pytest
import random_joins as joins
from nested_loop import every_join_type, indexes
from ordered_types import TYPES


@pytest.mark.not_under("optimizer", reason="it reads the plan")
@pytest.mark.parametrize("label", joins.METHODS, ids=str)
def test_each_method_is_chosen_in_every_type_of_join(firesteel, label):
    draw = Random(label or "none")
    setup = joins.tables(draw, [TYPES["int"]] * 2, [45, 130], edge_percent=0, with_others=True)
    queries = [query for form in joins.METHODS[label] for query in every_join_type(joins.spell(draw, form))]
    chosen = zip(queries, indexes(firesteel, setup, queries), strict=True)
    assert [(query, found) for query, found in chosen if found not in (label, f"reverse {label}")] == []
