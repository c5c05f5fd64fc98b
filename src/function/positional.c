/* positional.c: functions whose value depends on a row's partition and its place there: row numbers and random values.
 * A generator starts from its seed plus the partition's number, so a task that runs again draws the same values. */
#include "function/lists.h"
#include "function/registry.h"
#include "function/spark_hash.h"
#include "function/strict_math.h"

#include <inttypes.h>
#include <math.h>

typedef struct Position {
    bool started;
    uint32_t partition;
    uint64_t state;
    double spare_gaussian; /* NaN if there is none */
} Position;

static bool prepare_position(Call *call, UNUSED Error *err) {
    call->state = ARENA_NEW(call->arena, Position);
    return true;
}

static bool starts_partition(const Call *call) {
    Position *position = call->state;
    bool starts = !position->started || position->partition != call->partition;
    if (starts) {
        *position = (Position){true, call->partition, 0, NAN};
    }
    return starts;
}

static inline bool partition_number_row(Row *row) { return ROW_RETURN(int32_t, row, row->call->partition); }
ROW_KERNEL(partition_number)

static inline bool rising_number_row(Row *row) {
    starts_partition(row->call);
    return ROW_RETURN(int64_t, row, ((uint64_t)row->call->partition << 33) + ((Position *)row->call->state)->state++);
}
ROW_KERNEL(rising_number)

/* Spark's XORShiftRandom. */
static Position *generator(const Row *row) {
    enum { ARRAY_SEED = 0x3c074a61 };
    Position *position = row->call->state;
    if (UNLIKELY(starts_partition(row->call))) {
        const Vector *given = row->args[row->call->count - 1];
        uint64_t seed = (vector_is_valid(given, 0) ? (uint64_t)vector_integer_at(given, 0) : 0) + row->call->partition;
        seed = __builtin_bswap64(seed);
        Str bytes = {(const char *)&seed, sizeof(seed)};
        uint32_t low = murmur3_standard(bytes, ARRAY_SEED);
        position->state = (uint64_t)murmur3_standard(bytes, low) << 32 | low;
    }
    return position;
}

static ALWAYS_INLINE uint64_t next_bits(Position *position, int bits) {
    position->state ^= position->state << 21;
    position->state ^= position->state >> 35;
    position->state ^= position->state << 4;
    return position->state & (((uint64_t)1 << bits) - 1);
}

static ALWAYS_INLINE double next_double(Position *position) {
    uint64_t high = next_bits(position, 26);
    return (double)((high << 27) + next_bits(position, 27)) * 0x1p-53;
}

static inline bool uniform_row(Row *row) { return ROW_RETURN(double, row, next_double(generator(row))); }
ROW_KERNEL(uniform)

static inline bool gaussian_row(Row *row) {
    Position *position = generator(row);
    double result = position->spare_gaussian, x, y, square;
    position->spare_gaussian = NAN;
    if (!isnan(result)) {
        return ROW_RETURN(double, row, result);
    }
    do {
        x = 2 * next_double(position) - 1;
        y = 2 * next_double(position) - 1;
        square = x * x + y * y;
    } while (square >= 1 || square == 0);
    double factor = sqrt(-2 * strict_log(square) / square);
    position->spare_gaussian = y * factor;
    return ROW_RETURN(double, row, x *factor);
}
ROW_KERNEL(gaussian)

static inline bool uuid_row(Row *row) {
    Position *position = generator(row);
    uint64_t parts[5];
    for (size_t at = 0; at < COUNT_OF(parts); at++) {
        parts[at] = next_bits(position, (const int[]){32, 16, 12, 14, 48}[at]);
    }
    buffer_format(row_start_text(row), "%08" PRIx64 "-%04" PRIx64 "-4%03" PRIx64 "-%04" PRIx64 "-%012" PRIx64, parts[0],
                  parts[1], parts[2], parts[3] | 0x8000, parts[4]);
    return row_return_text(row);
}
ROW_KERNEL(uuid)

static bool shuffle_items(Row *row, Picker *picker) {
    ListEntry list = row_list(row, 0);
    picker_add_range(picker, 0, list);
    for (uint32_t left = list.size; left > 1; left--) {
        Pick *picks = picker->picks + picker->count - list.size, last = picks[left - 1];
        size_t chosen = (size_t)(next_double(generator(row)) * left);
        picks[left - 1] = picks[chosen];
        picks[chosen] = last;
    }
    return true;
}

static bool shuffle(Call *call, const Vector *const *args, Vector *out, Error *err) {
    Picker picker = picker_of_items(call, args, 1, 0);
    return lists_fill((Row){call, args, out, 0, err}, &picker, NULL, shuffle_items);
}

static bool bind_seed(Binding *binding, Error *err) {
    size_t last = binding->count - 1;
    if (!binding->constants[last]) {
        return error_set(err, ERR_SEED_NOT_CONSTANT, param_str("exprWithSeed", binding->call_text),
                         param_str("seedExpr", binding->argument_texts[last]));
    }
    return true;
}

#define VARIES (FUNCTION_NONDETERMINISTIC | FUNCTION_NEVER_FAILS)
#define RANDOM(name, result, body, summary)                                                                            \
    {                                                                                                                  \
        name, "integral -> " result, summary,                                                                          \
            VARIES | FUNCTION_TAKES_SEED | FUNCTION_SEES_NULLS | FUNCTION_NEVER_NULL,                                  \
            .bind = bind_seed, .prepare = prepare_position, .kernel = body                                             \
    }

static const Function functions[] = {
    {"spark_partition_id", "-> int", "The number of the row's partition.", VARIES, .kernel = partition_number},
    {"monotonically_increasing_id", "-> bigint", "A number that rises from row to row, with gaps between partitions.",
     VARIES, .prepare = prepare_position, .kernel = rising_number},
    RANDOM("rand", "double", uniform, "A random number from 0 up to 1."),
    RANDOM("random", "double", uniform, "A random number from 0 up to 1."),
    RANDOM("randn", "double", gaussian, "A random number of the standard normal distribution."),
    RANDOM("uuid", "string", uuid, "A random UUID."),
    {"shuffle", "array, integral -> $1", "The items in a random order.", VARIES | FUNCTION_TAKES_SEED,
     .bind = bind_seed, .prepare = prepare_position, .kernel = shuffle},
};
FUNCTION_FAMILY(positional, functions);
