/* Decodes stored bounds and counts, and leaves out what some writer is known to get wrong. */
#include "format/parquet/read/statistics.h"

#include "vector/compare.h"

#include <math.h>

#define ARROW_WRITER "parquet-cpp-arrow version "

/* The major and minor version as one number, such as 112, if `created_by` is `prefix` and a version. Else -1. */
static int writer_version(const Footer *footer, Str prefix) {
    Str writer = footer->created_by;
    if (!str_starts_with(writer, prefix)) {
        return -1;
    }
    int parts[2] = {0, 0};
    for (size_t at = prefix.size, part = 0; at < writer.size && part < COUNT_OF(parts); at++) {
        if (writer.data[at] >= '0' && writer.data[at] <= '9') {
            parts[part] = MIN(parts[part] * 10 + (writer.data[at] - '0'), 99);
        } else {
            part++;
        }
    }
    return parts[0] * 100 + parts[1];
}

/* Whether Arrow's C++ writer made the file, in a version before `major`. */
static bool is_from_arrow_before(const Footer *footer, int major) {
    int version = writer_version(footer, STR(ARROW_WRITER));
    return str_starts_with(footer->created_by, STR("parquet-cpp version")) || (version >= 0 && version < major * 100);
}

/* A bound need only lie beyond the values. These writers are known to store the values themselves, unless they shorten
 * bytes. Earlier versions of Arrow could count the unused entries of a dictionary. */
static bool writer_stores_extremes(const Footer *footer) {
    return writer_version(footer, STR("parquet-mr version ")) >= 110 ||
           writer_version(footer, STR(ARROW_WRITER)) >= 1200 ||
           writer_version(footer, STR("parquet-rs version ")) >= 3000 ||
           writer_version(footer, STR("DuckDB version v")) >= 100 ||
           writer_version(footer, STR("firesteel version ")) >= 0 || str_starts_with(footer->created_by, STR("Polars"));
}

static bool is_bytes(const LeafType *leaf) {
    return leaf->physical == PHYSICAL_BYTE_ARRAY || leaf->physical == PHYSICAL_FIXED_LEN_BYTE_ARRAY;
}

static bool bounds_are_sound(const Footer *footer, const LeafType *leaf, const ColumnChunk *chunk) {
    if (!is_bytes(leaf) && !leaf->is_unsigned) {
        return true;
    }
    /* Arrow compared decimals of several bytes wrongly. */
    return !chunk->bounds_are_signed && footer->has_type_order &&
           !(leaf->logical == LOGICAL_DECIMAL && is_from_arrow_before(footer, 4));
}

static const Vector *decode_bound(Arena *arena, const Conversion *conversion, Str stored) {
    if (!stored.data || (conversion->stored_width > 0 && stored.size != conversion->stored_width) ||
        (conversion->type->id == TYPE_BOOLEAN && (uint8_t)stored.data[0] > 1)) {
        return NULL;
    }
    Vector *bound = vector_new(arena, conversion->type, 1);
    StringView view = view_make(stored);
    Error ignored;
    const void *source = conversion->stored_width > 0 ? (const void *)stored.data : &view;
    bool ok = conversion_apply(conversion, source, (Selection){.rows = NULL, .count = 1}, bound->values, &ignored);
    return ok && !(type_is_floating(conversion->type) && isnan(vector_double_at(bound, 0))) ? bound : NULL;
}

static void add_bounds(Arena *arena, Conversion conversion, const ColumnChunk *chunk, ColumnStatistics *statistics) {
    /* Rebasing can reorder ancient values, so bounds that it would touch are given up. */
    conversion.rebase = conversion.rebase == REBASE_LEGACY ? REBASE_EXCEPTION : conversion.rebase;
    const Vector *minimum = decode_bound(arena, &conversion, chunk->minimum);
    const Vector *maximum = decode_bound(arena, &conversion, chunk->maximum);
    if (minimum && maximum && vector_compare_rows(minimum, 0, maximum, 0) <= 0) {
        statistics->minimum = minimum;
        /* Writers leave NaN out, and it is above every number. */
        statistics->maximum = type_is_floating(conversion.type) ? NULL : maximum;
    }
}

static bool bound_occurs(const LeafType *leaf, const Vector *bound, Exactness exactness) {
    /* Bytes of a fixed size have been checked for it. A zero is stored with the sign that makes it the outer one. */
    if (!bound || exactness == INEXACT || (leaf->physical == PHYSICAL_BYTE_ARRAY && exactness != EXACT)) {
        return false;
    }
    return !type_is_floating(bound->type) || (vector_double_at(bound, 0) != 0 && isfinite(vector_double_at(bound, 0)));
}

static int64_t count_nulls(const Footer *footer, const SchemaNode *leaf, const ColumnChunk *chunk, int64_t rows) {
    if (leaf->levels.definition == 0) {
        return 0;
    }
    /* Arrow counted no NULLs in an array that came with a dictionary. */
    bool is_doubtful = chunk->null_count == 0 && is_from_arrow_before(footer, 6);
    return is_doubtful || chunk->null_count < 0 || chunk->null_count > rows ? -1 : chunk->null_count;
}

ColumnStatistics statistics_decode(Arena *arena, const Footer *footer, const SchemaNode *leaf,
                                   const Conversion *conversion, const ColumnChunk *chunk, int64_t rows) {
    ColumnStatistics statistics = {.null_count = count_nulls(footer, leaf, chunk, rows), .distinct_count = -1};
    if (conversion->keeps_order && bounds_are_sound(footer, &leaf->type, chunk)) {
        add_bounds(arena, *conversion, chunk, &statistics);
    }
    /* What lies between two values that convert, converts too. */
    bool reads_cleanly = statistics.minimum || !conversion_may_fail(conversion);
    if (reads_cleanly && writer_stores_extremes(footer)) {
        bool has_values = statistics.null_count < rows;
        statistics.minimum_occurs =
            has_values && bound_occurs(&leaf->type, statistics.minimum, chunk->minimum_exactness);
        statistics.maximum_occurs =
            has_values && bound_occurs(&leaf->type, statistics.maximum, chunk->maximum_exactness);
        statistics.has_value_count = statistics.null_count >= 0;
        statistics.value_count = rows - statistics.null_count;
    }
    return statistics;
}
