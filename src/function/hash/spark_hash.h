/* spark_hash.h: the hashes that Spark shows to users, and by which it partitions and buckets rows. */
#pragma once

#include "vector/vector.h"

typedef enum SparkHash { SPARK_MURMUR3, SPARK_XXHASH64 } SparkHash;

enum { SPARK_HASH_SEED = 42 };

/* A Murmur3 result is in the low 32 bits. A NULL gives `seed`. */
uint64_t spark_hash_row(SparkHash kind, const Vector *vector, size_t row, uint64_t seed);
/* The same for every row of a FLAT vector: each of `hashes` is its row's seed, and becomes its result. */
void spark_hash_rows(SparkHash kind, const Vector *vector, uint64_t *hashes);
uint64_t spark_hash_bytes(SparkHash kind, Str bytes, uint64_t seed);
/* The standard Murmur3, from which Spark's own departs in how it ends. */
uint32_t murmur3_standard(Str bytes, uint32_t seed);
