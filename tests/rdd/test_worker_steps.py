"""The steps that workers run around a shuffle, beside their plain definitions."""

import itertools
import pickle
import random
from collections import defaultdict
from functools import partial

import numpy as np
import pytest
from firesteel.rdd import buckets, combining, pickling, sorting, spilling
from pyspark.rddsampler import RDDSampler
from pyspark.sql import Row

KEYS = {
    "integers": lambda draw: draw.randrange(-50, 50),
    "huge": lambda draw: draw.randrange(-5, 5) << 62,
    "floats": lambda draw: draw.choice([0.0, -0.0, float("inf"), draw.random()]),
    "mixed": lambda draw: draw.choice([1, 1.0, True, 0.5]),
    "text": lambda draw: "".join(draw.choices("a\0é\uffff😀", k=2)),
    "surrogates": lambda draw: draw.choice("a\ud800\uffff"),
    "tuples": lambda draw: (str(draw.randrange(3)), (draw.randrange(-3, 3), draw.randbytes(1))),
    "ragged": lambda draw: (1, 2)[: draw.randrange(3)],
}


def pairs_of(make_key, count=600):
    draw = random.Random(1)
    return [(make_key(draw), number) for number in range(count)]


@pytest.fixture(params=[False, True], ids=["in memory", "spilled"])
def spills(request, monkeypatch):
    answers = itertools.cycle([False, False, request.param])
    monkeypatch.setattr(spilling.Gauge, "is_full", lambda _: next(answers))
    return request.param


@pytest.mark.parametrize("make_key", [*KEYS.values(), lambda draw: draw.choice([None, (None, -1), Row(a=1, b="x"), 7])])
def test_pairs_go_to_the_bucket_of_their_portable_hash(make_key):
    pairs, placed = pairs_of(make_key), defaultdict(list)
    for bucket, part in buckets.of_pairs(7, buckets.portable_hash, 0, iter(pairs)):
        placed[bucket] += pickle.loads(part)
    assert all(placed[at] == [pair for pair in pairs if buckets.portable_hash(pair[0]) % 7 == at] for at in range(7))


@pytest.mark.parametrize("ascending", [True, False])
def test_a_sort_is_pythons_own(spills, ascending):
    for pairs in map(pairs_of, KEYS.values()):
        found = sorting.sorted_pairs(buckets.itself, ascending, 0, iter(pairs))
        assert list(found) == sorted(pairs, key=lambda pair: pair[0], reverse=not ascending)


def test_the_bounds_of_a_sort_are_those_of_sparks_sample():
    parts = [pairs_of(lambda draw: draw.random(), count) for count in (3000, 0, 70)]
    sampler = RDDSampler(False, 4 * 20 / 3070, 1)
    sample = sorted(key for index, part in enumerate(parts) for key, _ in sampler.func(index, part))
    found = [
        one for index, part in enumerate(parts) for one in sorting.sampled_keys(80 / 3070, buckets.itself, index, part)
    ]
    assert sorting.choose_bounds(4, found) == [sample[len(sample) * part // 4] for part in (1, 2, 3)]


@pytest.mark.parametrize("heavy_share", [0, 0.3, 0.9])
def test_a_join_and_its_groups_are_whole_whatever_the_skew(spills, heavy_share):
    left = pairs_of(lambda draw: 0 if draw.random() < heavy_share else draw.randrange(300), 900)
    right = [(key, -key) for key in (0, 0, 1, 2, 999)]
    joined = combining.cogrouped(partial(combining.joined, False, False), 2, 0, enumerate([left, right]))
    assert sorted(joined) == sorted((key, (a, b)) for key, a in left for other, b in right if key == other)

    groups = dict(combining.combined(combining.group_into, combining.extend_into, 0, left))
    wanted = [value for key, value in left if key == 0]
    assert (len(groups[0]), list(groups[0]), pickle.loads(pickle.dumps(groups[0]))) == (len(wanted), wanted, wanted)
    assert isinstance(groups[0], spilling.SpilledValues) or not (spills and heavy_share)


def test_a_pickle_is_bounded_when_large_elements_follow_small_ones():
    elements = [*range(300), *(bytes([n]) * 300_000 for n in range(20)), np.arange(400_000).reshape(2, -1).T]
    *pickles, last = pickling.pickled_batches(elements)
    assert max(map(len, pickles)) <= pickling.MOST_BYTES
    assert [element for data in pickles for element in pickle.loads(data)] == elements[:-1]
    assert (pickle.loads(last)[0] == elements[-1]).all()
