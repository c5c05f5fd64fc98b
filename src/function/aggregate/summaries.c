/* summaries.c: aggregates that sum up how values are spread: a histogram and a count-min sketch. */
#include "function/aggregate/aggregate.h"
#include "function/cast/kernels.h"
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

/* ---- The streaming histogram of Ben-Haim and Tom-Tov. ---- */

typedef struct Bin {
    double centre;
    double height;
} Bin;

typedef struct Histogram {
    Bin *bins;
    uint32_t count;
    uint32_t capacity;
    uint64_t random;
} Histogram;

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

static bool make_room_for_bin(Arena *arena, Histogram *histogram, size_t most, Error *err) {
    enum { FIRST_CAPACITY = 4 };
    if (histogram->count < histogram->capacity) {
        return true;
    }
    size_t capacity = MIN(2 * (size_t)histogram->capacity + FIRST_CAPACITY, most + 1);
    Bin *bins = arena_try(arena, capacity, sizeof(Bin), err);
    if (!bins) {
        return false;
    }
    if (histogram->bins) {
        memcpy(bins, histogram->bins, histogram->count * sizeof(Bin));
    } else {
        histogram->random = java_seed(31183);
    }
    histogram->bins = bins;
    histogram->capacity = (uint32_t)capacity;
    return true;
}

static bool histogram_update(Call *call, void *states, const Vector *const *args, Groups groups, Error *err) {
    const Vector *values = args[0];
    size_t most = (size_t)vector_integer_at(args[1], 0);
    for (size_t row = 0; row < groups.rows; row++) {
        Histogram *histogram = (Histogram *)states + groups.ids[row];
        if (!make_room_for_bin(call->arena, histogram, most, err)) {
            return false;
        }
        double value = type_is_floating(values->type)
                           ? vector_double_at(values, row)
                           : decimal_to_double(
                                 (Decimal){.unscaled = vector_integer_at(values, row), .scale = values->type->scale});
        histogram->count = (uint32_t)add_to_bins(histogram->bins, histogram->count, most, value, &histogram->random);
    }
    return true;
}

static bool histogram_finish(Call *call, const void *states, uint32_t first, Vector *out, Error *err) {
    const Histogram *histograms = (const Histogram *)states + first;
    ListEntry *lists = out->values;
    size_t total = 0;
    for (size_t group = 0; group < out->count; group++) {
        lists[group] = (ListEntry){.offset = (uint32_t)total, .size = histograms[group].count};
        total += histograms[group].count;
    }
    Bin *bins = arena_try(call->scratch, total, sizeof(Bin), err);
    for (size_t group = 0; bins && group < out->count; group++) {
        if (lists[group].size) {
            memcpy(bins + lists[group].offset, histograms[group].bins, lists[group].size * sizeof(Bin));
        } else {
            vector_set_null(call->scratch, out, group);
        }
    }
    Vector *pairs = vector_new(call->scratch, type_child(out->type, 0), (uint32_t)total);
    out->children[0] = pairs;
    return bins && fill_bins(call, bins, pairs, err);
}

static bool histogram_bind(Binding *binding, Error *err) {
    const Type *type = binding->types[0];
    if (!type_is_datetime(type) && !type_is_interval(type) && !type_is_numeric(type)) {
        if (type->id != TYPE_STRING && type->id != TYPE_NULL) {
            return binding_wrong_type(binding, 0, "a number, a date, a timestamp or an interval", err);
        }
        type = binding->types[0] = type_of(TYPE_DOUBLE);
    }
    binding->result =
        aggregate_array_of_pairs(binding->arena, (Field){.name = STR("x"), .type = type, .nullable = true},
                                 (Field){.name = STR("y"), .type = type_of(TYPE_DOUBLE), .nullable = true});
    return aggregate_require_range(binding, 1, "nb", 1, 0x1p31, err);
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

typedef struct CountMinSketch {
    uint64_t rows;
    uint64_t *counters; /* level by level; NULL until it has a row */
} CountMinSketch;

typedef struct SketchShape {
    size_t width;
    size_t depth;
    uint64_t random; /* whose draws are the levels' factors */
} SketchShape;

static SketchShape shape_of(const Call *call) {
    return (SketchShape){.width = (size_t)ceil(2 / vector_double_at(call->constants[1], 0)),
                         .depth = (size_t)ceil(-log1p(-vector_double_at(call->constants[2], 0)) / log(2)),
                         .random = java_seed((int32_t)vector_integer_at(call->constants[3], 0))};
}

static size_t sketch_size(const Call *call) {
    SketchShape shape = shape_of(call);
    return (shape.depth * (shape.width + 1) + 3) * sizeof(uint64_t);
}

static bool sketch_update(Call *call, void *states, const Vector *const *args, Groups groups, Error *err) {
    CountMinSketch *sketches = states;
    SketchShape shape = shape_of(call);
    for (size_t row = 0; row < groups.rows; row++) {
        CountMinSketch *sketch = &sketches[groups.ids[row]];
        if (!sketch->counters) {
            sketch->counters = arena_try(call->arena, shape.depth * shape.width, sizeof(uint64_t), err);
            if (!sketch->counters) {
                return false;
            }
            memset(sketch->counters, 0, shape.depth * shape.width * sizeof(uint64_t));
        }
        sketch->rows += groups.times ? (uint64_t)groups.times[row] : 1;
    }
    for (size_t level = 0; level < shape.depth; level++) {
        uint64_t factor = java_next(&shape.random, 31);
        for (size_t row = 0; row < groups.rows; row++) {
            size_t column = sketch_column(args[0], row, level, factor, (int32_t)shape.width);
            sketches[groups.ids[row]].counters[level * shape.width + column] +=
                groups.times ? (uint64_t)groups.times[row] : 1;
        }
    }
    return true;
}

static void write_sketch(const CountMinSketch *sketch, SketchShape shape, Buffer *out) {
    put_big_endian(out, 1, 4);
    put_big_endian(out, sketch->rows, 8);
    put_big_endian(out, shape.depth, 4);
    put_big_endian(out, shape.width, 4);
    for (size_t level = 0; level < shape.depth; level++) {
        put_big_endian(out, java_next(&shape.random, 31), 8);
    }
    size_t count = shape.depth * shape.width;
    char *bytes = (char *)buffer_extend(out, count * sizeof(uint64_t));
    for (size_t at = 0; at < count; at++) {
        uint64_t counter = sketch->counters ? __builtin_bswap64(sketch->counters[at]) : 0;
        memcpy(bytes + at * sizeof(counter), &counter, sizeof(counter));
    }
}

static bool sketch_finish(Call *call, const void *states, uint32_t first, Vector *out, Error *err) {
    size_t size = sketch_size(call);
    if (size > VIEW_MAX_SIZE) {
        return error_limit(err, "The size of a sketch", VIEW_MAX_SIZE);
    }
    for (size_t group = 0; group < out->count; group++) {
        Buffer bytes = {.arena = call->scratch};
        if (!buffer_reserve(&bytes, size, err)) {
            return false;
        }
        write_sketch((const CountMinSketch *)states + first + group, shape_of(call), &bytes);
        ((StringView *)out->values)[group] = view_make((Str){.data = bytes.data, .size = bytes.size});
    }
    return true;
}

static bool sketch_bind(Binding *binding, Error *err) {
    binding->types[0] = binding->types[0]->id == TYPE_NULL ? type_of(TYPE_INT) : binding->types[0];
    return (type_is_integral(binding->types[0]) || binding->types[0]->storage == STORAGE_STRING ||
            binding_wrong_type(binding, 0, "(\"INTEGRAL\" or \"STRING\" or \"BINARY\")", err)) &&
           aggregate_require_range(binding, 1, "eps", 1e-8, INFINITY, err) &&
           aggregate_require_range(binding, 2, "confidence", 0, 1, err) && binding_constant(binding, 3, "seed", err);
}

static const Aggregate histogram = {
    .state_size = sizeof(Histogram), .order = ORDER_MATTERS, .update = histogram_update, .finish = histogram_finish};
static const Aggregate sketch = {.state_size = sizeof(CountMinSketch),
                                 .takes_counts = true,
                                 .update = sketch_update,
                                 .finish = sketch_finish,
                                 .group_size = sketch_size};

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
};
FUNCTION_FAMILY(aggregate_summaries, functions);
