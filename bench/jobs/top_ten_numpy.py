"""Times the sum of each vector's 10 highest dot products with all vectors, once they are in memory.

Each thread multiplies and partitions its own blocks of rows, because NumPy's partition would use only one.
"""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # read when NumPy is imported

import duckdb  # noqa: E402
import numpy as np  # noqa: E402

BLOCK_ROWS = 250
path, precision, threads = sys.argv[1:]
numbers = duckdb.read_parquet(path).select("unnest(doubles) AS number").fetchnumpy()["number"]
vectors = np.asarray(numbers, dtype=precision).reshape(-1, 128)


def best_of_block(first: int) -> float:
    scores = vectors[first : first + BLOCK_ROWS] @ vectors.T
    best = np.argpartition(scores, -10, axis=1)[:, -10:]
    return float(np.take_along_axis(scores, best, axis=1).sum(dtype="float64"))


start = time.perf_counter()
with ThreadPoolExecutor(int(threads)) as pool:
    print(sum(pool.map(best_of_block, range(0, len(vectors), BLOCK_ROWS))))
print("seconds", time.perf_counter() - start)
