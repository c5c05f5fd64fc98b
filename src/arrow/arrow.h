/* arrow.h: vectors to and from the structs of Arrow's C data interface.
 *
 * Types map as they do in Spark: a timestamp is microseconds with a zone, a day-time interval a duration, and every
 * decimal 128 bits. A batch is a struct array. */
#pragma once

#include "vector/vector.h"

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t n_children;
    struct ArrowSchema **children;
    struct ArrowSchema *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t n_buffers;
    int64_t n_children;
    const void **buffers;
    struct ArrowArray **children;
    struct ArrowArray *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};
#endif

typedef struct ArrowSchema ArrowSchema;
typedef struct ArrowArray ArrowArray;

/* ---- Exporting. Results live in `arena` and borrow from the source. Their `release` frees nothing: whoever hands them
 * to another library sets one on the root that keeps both alive. ---- */

/* `zone` names the zone of timestamps. Twin names in a nested struct are numbered: a_0, a_1. */
ArrowSchema *arrow_export_schema(Arena *arena, const Type *type, Str zone);
/* Fails where a column's strings or elements pass 2^31. */
MUST_USE ArrowArray *arrow_export_batch(Arena *arena, const Batch *batch, Error *err);

/* ---- Importing. Results live in `arena`, and borrow long strings from the array, which they do not release. ---- */

/* A type that Spark lacks is an error that names it. */
MUST_USE const Type *arrow_import_type(Arena *arena, const ArrowSchema *schema, Error *err);
/* `type` is the imported one, or one of the same shape. The columns are FLAT, and may be longer than BATCH_ROWS. */
MUST_USE bool arrow_import_batch(Arena *arena, const ArrowSchema *schema, const ArrowArray *array, const Type *type,
                                 Batch *batch, Error *err);
