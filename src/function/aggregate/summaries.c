/* summaries.c: aggregates that sum up how values are spread: a histogram, a count-min sketch, and the most
 * frequent values. All three see a group's rows at once, so approx_top_k is exact. */
#include "function/aggregate/gather.h"
#include "function/cast/kernels.h"
#include "function/collection/lists.h"
#include "function/hash/spark_hash.h"
#include "function/registry.h"
#include "value/number/decimal.h"

#include <stdlib.h>

/* java.util.Random, whose draws Spark's results depend on. */
static uint64_t java_seed(int64_t seed) { return (uint64_t)seed ^ 0x5deece66dU; }
static uint64_t java_next(uint64_t *state, int bits) {
    *state = (*state * 0x5deece66dU + 0xb) & (((uint64_t)1 << 48) - 1);
    return *state >> (48 - bits);
}
static double java_next_double(uint64_t *state) {
    uint64_t high = java_next(state, 26);
    return (double)((high << 27) + java_next(state, 27)) * 0x1p-53;
}

static bool require_range(const Binding *binding, size_t index, const char *name, double above, double below,
                          Error *err) {
    const Vector *given = binding_constant(binding, index, name, err);
    given = given ? cast_vector(binding->arena, given, type_of(TYPE_DOUBLE), CAST_ANSI, binding->semantics, err) : NULL;
    double value = given ? vector_double_at(given, 0) : 0;
    return given &&
           ((value > above && value < below) ||
            error_set(err, ERR_ARGUMENT_OUT_OF_RANGE, param_call(binding), param_text("exprName", name),
                      param_format("valueRange", "(%g, %g)", above, below), param_format("currentValue", "%g", value)));
}

static const Type *array_of_pairs(Arena *arena, Field first, Field second) {
    return type_array(
        arena,
        type_struct(arena,
                    (FieldList){.items = arena_copy(arena, (Field[]){first, second}, 2 * sizeof(Field)), .count = 2}),
        true);
}

static Vector *start_pairs(const Call *call, Vector *out, uint32_t count) {
    Vector *pairs = vector_new(call->scratch, type_child(out->type, 0), count);
    out->children[0] = pairs;
    return pairs;
}

/* ---- The streaming histogram of Ben-Haim and Tom-Tov. ---- */

typedef struct Bin {
    double centre;
    double height;
} Bin;

static void merge_nearest(Bin *bins, size_t count, uint64_t *random) {
    size_t nearest = 0, ties = 1;
    for (size_t at = 1; at + 1 < count; at++) {
        double gap = bins[at + 1].centre - bins[at].centre, least = bins[nearest + 1].centre - bins[nearest].centre;
        ties = gap < least ? 1 : ties + (gap == least);
        nearest = gap < least || (gap == least && java_next_double(random) <= 1.0 / (double)ties) ? at : nearest;
    }
    Bin *into = &bins[nearest];
    double height = into[0].height + into[1].height;
    *into = (Bin){.centre = into[0].centre * (into[0].height / height) + into[1].centre / height * into[1].height,
                  .height = height};
    memmove(into + 1, into + 2, (count - nearest - 2) * sizeof(Bin));
}

/* A NaN ends the search wherever it is met, as in Spark. */
static size_t find_bin(const Bin *bins, size_t count, double value) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (bins[middle].centre > value) {
            high = middle;
        } else if (bins[middle].centre < value) {
            low = middle + 1;
        } else {
            return middle;
        }
    }
    return low;
}

/* Returns the new number of bins. There is room for one more than `most`. */
static size_t add_to_bins(Bin *bins, size_t count, size_t most, double value, uint64_t *random) {
    size_t at = find_bin(bins, count, value);
    if (at < count && bins[at].centre == value) {
        bins[at].height++;
        return count;
    }
    memmove(bins + at + 1, bins + at, (count - at) * sizeof(Bin));
    bins[at] = (Bin){.centre = value, .height = 1};
    if (count == most) {
        merge_nearest(bins, count + 1, random);
    }
    return MIN(count + 1, most);
}

static bool fill_bins(const Call *call, const Bin *bins, Vector *pairs, Error *err) {
    const Type *type = call->types[0];
    bool is_whole = !type_is_floating(type) && type->id != TYPE_DECIMAL;
    Vector *centres = vector_new(call->scratch, is_whole ? type : type_of(TYPE_DOUBLE), pairs->count);
    Vector *heights = vector_new(call->scratch, type_of(TYPE_DOUBLE), pairs->count);
    for (size_t at = 0; at < pairs->count; at++) {
        ((double *)heights->values)[at] = bins[at].height;
        if (is_whole) {
            vector_set_integer(centres, at, cast_saturate(bins[at].centre, INT64_MAX));
        } else {
            ((double *)centres->values)[at] = bins[at].centre;
        }
    }
    pairs->children[0] = cast_vector(call->scratch, centres, type, CAST_LEGACY, call->semantics, err);
    pairs->children[1] = heights;
    return pairs->children[0];
}

static bool histogram_finish(Call *call, UNUSED const void *states, uint32_t first, Vector *out, Error *err) {
    GatheredRows gathered;
    Bin *bins = gather_rows(call, first, out->count, &gathered, err)
                    ? arena_try(call->scratch, gathered.starts[out->count] + 1, sizeof(Bin), err)
                    : NULL;
    size_t total = 0;
    for (size_t group = 0; bins && group < out->count; group++) {
        const Vector *values = gathered.args[0];
        uint64_t random = java_seed(31183);
        size_t count = 0;
        for (uint32_t at = gathered.starts[group]; at < gathered.starts[group + 1]; at++) {
            uint32_t row = gathered.rows[at];
            double value = type_is_floating(values->type)
                               ? vector_double_at(values, row)
                               : decimal_to_double((Decimal){.unscaled = vector_integer_at(values, row),
                                                             .scale = values->type->scale});
            count = add_to_bins(bins + total, count,
                                (size_t)vector_integer_at(gathered_constant(call, &gathered, 1), 0), value, &random);
        }
        ((ListEntry *)out->values)[group] = (ListEntry){.offset = (uint32_t)total, .size = (uint32_t)count};
        total += count;
        if (!count) {
            vector_set_null(call->scratch, out, group);
        }
    }
    return bins && fill_bins(call, bins, start_pairs(call, out, (uint32_t)total), err);
}

static bool histogram_bind(Binding *binding, Error *err) {
    const Type *type = binding->types[0];
    if (!type_is_datetime(type) && !type_is_interval(type) && !type_is_numeric(type)) {
        if (type->id != TYPE_STRING && type->id != TYPE_NULL) {
            return binding_wrong_type(binding, 0, "a number, a date, a timestamp or an interval", err);
        }
        type = binding->types[0] = type_of(TYPE_DOUBLE);
    }
    binding->result = array_of_pairs(binding->arena, (Field){.name = STR("x"), .type = type, .nullable = true},
                                     (Field){.name = STR("y"), .type = type_of(TYPE_DOUBLE), .nullable = true});
    return require_range(binding, 1, "nb", 1, 0x1p31, err);
}

/* ---- The count-min sketch, in the bytes that Spark's library reads. ---- */

static void put_big_endian(Buffer *out, uint64_t value, size_t size) {
    value = __builtin_bswap64(value);
    buffer_append_bytes(out, (const char *)&value + sizeof(value) - size, size);
}

static size_t sketch_column(const Vector *values, size_t row, size_t level, uint64_t factor, int32_t width) {
    if (values->type->storage == STORAGE_STRING) {
        Str bytes = vector_str_at(values, row);
        uint32_t first = (uint32_t)spark_hash_bytes(SPARK_MURMUR3, bytes, 0);
        return (size_t)abs(
            (int32_t)(first + (uint32_t)level * (uint32_t)spark_hash_bytes(SPARK_MURMUR3, bytes, first)) % width);
    }
    uint64_t hash = factor * (uint64_t)vector_integer_at(values, row);
    return (size_t)((hash + (uint64_t)((int64_t)hash >> 32)) & INT32_MAX) % (size_t)width;
}

static bool write_sketch(const Call *call, const GatheredRows *gathered, size_t group, Buffer *out, Error *err) {
    int32_t width = (int32_t)ceil(2 / vector_double_at(call->constants[1], 0));
    size_t depth = (size_t)ceil(-log1p(-vector_double_at(call->constants[2], 0)) / log(2));
    uint64_t random = java_seed((int32_t)vector_integer_at(call->constants[3], 0));
    uint64_t *factors = ARENA_ARRAY(call->scratch, uint64_t, depth);
    if (!buffer_reserve(out, (depth * ((size_t)width + 1) + 3) * sizeof(uint64_t), err)) {
        return false;
    }
    put_big_endian(out, 1, 4);
    put_big_endian(out, gathered_count(gathered, group), 8);
    put_big_endian(out, depth, 4);
    put_big_endian(out, (uint64_t)width, 4);
    for (size_t level = 0; level < depth; level++) {
        put_big_endian(out, factors[level] = java_next(&random, 31), 8);
    }
    for (size_t level = 0; level < depth; level++) {
        uint8_t *counters = memset(buffer_extend(out, 8 * (size_t)width), 0, 8 * (size_t)width);
        for (uint32_t at = gathered->starts[group]; at < gathered->starts[group + 1]; at++) {
            uint8_t *digit =
                counters + 8 * sketch_column(gathered->args[0], gathered->rows[at], level, factors[level], width) + 7;
            while (!++*digit) {
                digit--;
            }
        }
    }
    return out->size <= VIEW_MAX_SIZE || error_limit(err, "The size of a sketch", VIEW_MAX_SIZE);
}

static bool sketch_finish(Call *call, UNUSED const void *states, uint32_t first, Vector *out, Error *err) {
    GatheredRows gathered;
    bool ok = gather_rows(call, first, out->count, &gathered, err);
    for (size_t group = 0; ok && group < out->count; group++) {
        Buffer bytes = {.arena = call->scratch};
        ok = write_sketch(call, &gathered, group, &bytes, err);
        ((StringView *)out->values)[group] = view_make((Str){.data = bytes.data, .size = bytes.size});
    }
    return ok;
}

static bool sketch_bind(Binding *binding, Error *err) {
    binding->types[0] = binding->types[0]->id == TYPE_NULL ? type_of(TYPE_INT) : binding->types[0];
    return (type_is_integral(binding->types[0]) || binding->types[0]->storage == STORAGE_STRING ||
            binding_wrong_type(binding, 0, "(\"INTEGRAL\" or \"STRING\" or \"BINARY\")", err)) &&
           require_range(binding, 1, "eps", 1e-8, INFINITY, err) &&
           require_range(binding, 2, "confidence", 0, 1, err) && binding_constant(binding, 3, "seed", err);
}

/* ---- The most frequent values. ---- */

typedef struct ValueTally {
    uint32_t row;
    uint32_t count;
} ValueTally;

static int compare_tallies(const void *left, const void *right) {
    const ValueTally *a = left, *b = right;
    return a->count != b->count ? (a->count < b->count) - (a->count > b->count) : (a->row > b->row) - (a->row < b->row);
}

/* Returns how many different values the group has. `counts` is by row, and starts as zeroes. */
static uint32_t tally_group(const GatheredRows *gathered, size_t group, ItemSet *seen, uint32_t *counts,
                            ValueTally *tallies) {
    uint32_t count = 0;
    item_set_clear(seen, gathered_count(gathered, group));
    for (uint32_t at = gathered->starts[group]; at < gathered->starts[group + 1]; at++) {
        Pick item = {.source = 0, .row = gathered->rows[at]};
        if (item_set_add(seen, item)) {
            tallies[count++].row = item.row;
        }
        counts[item_set_find(seen, item)->row]++;
    }
    for (size_t at = 0; at < count; at++) {
        tallies[at].count = counts[tallies[at].row];
    }
    qsort(tallies, count, sizeof(ValueTally), compare_tallies);
    return count;
}

/* Spark counts strings as Java's, in which invalid bytes are all alike. */
static Vector *with_valid_text(Arena *arena, Vector *values) {
    for (size_t row = 0; values->type->id == TYPE_STRING && row < values->count; row++) {
        if (vector_is_valid(values, row)) {
            ((StringView *)values->values)[row] = view_make(utf8_valid(arena, vector_str_at(values, row)));
        }
    }
    return values;
}

static bool top_finish(Call *call, UNUSED const void *states, uint32_t first, Vector *out, Error *err) {
    GatheredRows gathered;
    if (!gather_rows(call, first, out->count, &gathered, err)) {
        return false;
    }
    uint32_t start = gathered.starts[0], size = gathered.starts[out->count] - start, total = 0;
    const Vector *values = gathered.args[0] =
        with_valid_text(call->scratch, vector_gather(call->scratch, gathered.args[0],
                                                     (Selection){.rows = gathered.rows + start, .count = size}));
    for (uint32_t at = 0; at < size; at++) {
        gathered.rows[start + at] = at;
    }
    Picker picker = picker_start(call, &values, 1);
    ItemSet *seen = item_set_new(&picker);
    uint32_t *counts = ARENA_ARRAY(call->scratch, uint32_t, size),
             most = call->count > 1 ? (uint32_t)vector_integer_at(call->constants[1], 0) : 5;
    ValueTally *tallies = ARENA_ARRAY(call->scratch, ValueTally, size);
    for (size_t group = 0; group < out->count; group++) {
        uint32_t count = tally_group(&gathered, group, seen, counts, tallies + total);
        ((ListEntry *)out->values)[group] = (ListEntry){.offset = total, .size = MIN(count, most)};
        total += MIN(count, most);
    }
    Vector *pairs = start_pairs(call, out, total),
           *frequencies = vector_new(call->scratch, type_of(TYPE_BIGINT), total);
    for (size_t at = 0; at < total; at++) {
        picker_add(&picker, 0, tallies[at].row);
        vector_set_integer(frequencies, at, tallies[at].count);
    }
    pairs->children[0] = picker_finish(&picker, values->type, err);
    pairs->children[1] = frequencies;
    return pairs->children[0];
}

static bool top_bind(Binding *binding, Error *err) {
    binding->result =
        array_of_pairs(binding->arena, (Field){.name = STR("item"), .type = binding->types[0], .nullable = true},
                       (Field){.name = STR("count"), .type = type_of(TYPE_BIGINT), .nullable = false});
    const Type *type = binding->types[0];
    if (!type_is_numeric(type) && !type_is_datetime(type) && type->id != TYPE_BOOLEAN && type->id != TYPE_STRING) {
        return error_set(err, ERR_CANNOT_COUNT_TYPE, param_call(binding), param_type("dataType", type));
    }
    return (binding->count < 2 || require_range(binding, 1, "k", 0, 1000001, err)) &&
           (binding->count < 3 || require_range(binding, 2, "maxItemsTracked", 0, 1000001, err));
}

static const Aggregate histogram = {.order = ORDER_MATTERS, .update = gather_update, .finish = histogram_finish};
static const Aggregate sketch = {.update = gather_update, .finish = sketch_finish};
static const Aggregate top = {.order = ORDER_MATTERS, .update = gather_update, .finish = top_finish};

static const Function functions[] = {
    {.name = "histogram_numeric",
     .signature = "any, int -> ?",
     .summary = "The centres and heights of some number of bins.",
     .bind = histogram_bind,
     .aggregate = &histogram},
    {.name = "count_min_sketch",
     .signature = "any, double, double, integral -> binary",
     .summary = "A count-min sketch, for a relative error, a confidence and a seed.",
     .flags = FUNCTION_NEVER_NULL,
     .bind = sketch_bind,
     .aggregate = &sketch,
     .parameters = WORDS("column", "epsilon", "confidence", "seed")},
    {.name = "approx_top_k",
     .signature = "any, [int], [int] -> ?",
     .summary = "The most frequent values, five unless told, with their counts.",
     .flags = FUNCTION_SEES_NULLS | FUNCTION_NEVER_NULL,
     .bind = top_bind,
     .aggregate = &top,
     .defaults = WORDS("5", "10000")},
};
FUNCTION_FAMILY(aggregate_summaries, functions);
