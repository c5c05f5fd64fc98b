"""Times one RDD job, the second time that it runs: once on a small input warms the engine and its workers."""

import random
import sys
import time
from operator import add
from typing import Any

from pyspark import SparkContext

sc = SparkContext()


def write_lines(name: str, lines: Any) -> str:
    with open(name, "w") as file:
        file.writelines(line + "\n" for line in lines)
    return name


def word_count(scale: float) -> Any:
    draw = random.Random(1)
    words, weights = [f"word{rank}" for rank in range(50_000)], [1 / (rank + 1) for rank in range(50_000)]
    text = draw.choices(words, weights, k=int(10_000_000 * scale))
    path = write_lines(f"words{scale}", (" ".join(text[at : at + 10]) for at in range(0, len(text), 10)))

    def job() -> Any:
        counts = sc.textFile(path).flatMap(lambda line: line.split()).map(lambda word: (word, 1)).reduceByKey(add)
        return counts.takeOrdered(3, key=lambda pair: -pair[1])

    return job


def pagerank(scale: float) -> Any:
    draw, pages = random.Random(1), int(100_000 * scale)
    path = write_lines(f"links{scale}", (f"{draw.randrange(pages)} {draw.randrange(pages)}" for _ in range(pages * 10)))

    def shares(targets: Any, rank: float) -> Any:
        count = len(targets)
        return ((target, rank / count) for target in targets)

    def job() -> Any:
        links = sc.textFile(path).map(lambda line: tuple(line.split())).distinct().groupByKey().cache()
        ranks = links.mapValues(lambda _: 1.0)
        for _ in range(10):
            received = links.join(ranks).flatMap(lambda page: shares(*page[1])).reduceByKey(add)
            ranks = received.mapValues(lambda rank: 0.15 + 0.85 * rank)
        return [(page, round(rank, 6)) for page, rank in ranks.top(3, key=lambda pair: pair[1])]

    return job


def similarity(scale: float) -> Any:
    draw = random.Random(1)
    documents = [(number, frozenset(draw.sample(range(60), 8))) for number in range(int(2000 * scale**0.5))]

    def alike(pair: Any) -> bool:
        (first, a), (second, b) = pair
        return bool(first < second and len(a & b) / len(a | b) > 0.3)

    def job() -> Any:
        rdd = sc.parallelize(documents, 4)
        return rdd.cartesian(rdd).filter(alike).count()

    return job


prepare = {"word_count": word_count, "pagerank": pagerank, "similarity": similarity}[sys.argv[1]]
prepare(0.01)()
timed = prepare(1)
start = time.perf_counter()
print(timed())
print("seconds", time.perf_counter() - start)
