/* compare.h: Spark's equality, order and a matching hash, for vectors of any form and type.
 *
 * NaN equals NaN and is above every other number; -0.0 equals 0.0; strings order by bytes; arrays and structs order
 * part by part. Here NULL equals NULL and is below everything, as grouping and ascending sorts want. Both sides have
 * the same storage at every depth. */
#pragma once

#include "vector/vector.h"

#include <math.h>

static ALWAYS_INLINE bool spark_doubles_equal(double a, double b) { return (a == b) | (!!isnan(a) & !!isnan(b)); }
static ALWAYS_INLINE bool spark_doubles_less(double a, double b) { return (a < b) | (!isnan(a) & !!isnan(b)); }
static ALWAYS_INLINE int spark_doubles_compare(double a, double b) {
    return spark_doubles_less(b, a) - spark_doubles_less(a, b);
}

int vector_compare_rows(const Vector *a, size_t a_row, const Vector *b, size_t b_row);
bool vector_rows_equal(const Vector *a, size_t a_row, const Vector *b, size_t b_row);

/* Clears `equal[i]` for each i below `count` at which a[a_rows[i]] differs from b[b_rows[i]]. Either list of rows may
 * be NULL, for 0 to count - 1. */
void vector_match(const Vector *a, const uint32_t *a_rows, const Vector *b, const uint32_t *b_rows, size_t count,
                  uint8_t *equal);

/* Hashes each row of `columns` into `hashes`. Equal rows hash alike whatever their form, and so do
 * integers whatever their width. With no columns, all are 0. */
void vectors_hash(const Vector *const *columns, size_t column_count, uint32_t rows, uint64_t *hashes);
/* What a slot of a FLAT vector, taken as not NULL, adds to a hash. A BIGINT of this value adds the same. */
uint64_t vector_hash_key(const Vector *flat, size_t slot);
/* The sum of those hashes, which does not depend on the order of the rows or on how they are batched. */
uint64_t batch_checksum(const Batch *batch);
