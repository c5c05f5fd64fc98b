/* positional.c: functions whose value depends on a row's partition and its place there: row numbers and random values.
 * A generator starts from its seed plus the partition's number, so a task that runs again draws the same values. */
#include "function/positional.h"

#include "base/os/simd.h"
#include "function/call_check.h"
#include "function/cast/cast.h"
#include "function/collection/lists.h"
#include "function/hash/spark_hash.h"
#include "function/math/elementary/logarithms.h"
#include "function/registry.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

enum { TWISTER_WORDS = 624, TWISTER_STEP = 397, LETTERS_BETWEEN_CHECKS = 1 << 18 };

typedef struct ArgumentPosition {
    bool started;
    uint32_t partition;
    uint64_t state;
    double spare_gaussian;           /* NaN if there is none */
    uint32_t twister[TWISTER_WORDS]; /* for uuid and shuffle; `state` is then the place in it */
} ArgumentPosition;

static bool prepare_position(Call *call, UNUSED Error *err) {
    call->state = ARENA_NEW(call->arena, ArgumentPosition);
    return true;
}

size_t positional_state_size(const Call *call) {
    return call->function && call->function->prepare == prepare_position ? sizeof(ArgumentPosition) : 0;
}

static bool starts_partition(const Call *call) {
    ArgumentPosition *position = call->state;
    bool starts = !position->started || position->partition != call->partition;
    if (starts) {
        *position =
            (ArgumentPosition){.started = true, .partition = call->partition, .state = 0, .spare_gaussian = NAN};
    }
    return starts;
}

static inline bool partition_number_row(Row *row) { return ROW_RETURN(int32_t, row, row->call->partition); }
ROW_KERNEL(partition_number)

static inline bool rising_number_row(Row *row) {
    starts_partition(row->call);
    return ROW_RETURN(int64_t, row,
                      ((uint64_t)row->call->partition << 33) + ((ArgumentPosition *)row->call->state)->state++);
}
ROW_KERNEL(rising_number)

static uint64_t seed_of(const Row *row) {
    const Vector *given = row->args[row->call->count - 1];
    return (vector_is_valid(given, 0) ? (uint64_t)vector_integer_at(given, 0) : 0) + row->call->partition;
}

/* Spark's XORShiftRandom. */
static ArgumentPosition *generator(const Row *row) {
    enum { ARRAY_SEED = 0x3c074a61 };
    ArgumentPosition *position = row->call->state;
    if (UNLIKELY(starts_partition(row->call))) {
        uint64_t seed = __builtin_bswap64(seed_of(row));
        Str bytes = {.data = (const char *)&seed, .size = sizeof(seed)};
        uint32_t low = murmur3_standard(bytes, ARRAY_SEED);
        position->state = (uint64_t)murmur3_standard(bytes, low) << 32 | low;
    }
    return position;
}

static ALWAYS_INLINE uint64_t next_bits(uint64_t *state, int bits) {
    *state ^= *state << 21;
    *state ^= *state >> 35;
    *state ^= *state << 4;
    return *state & (((uint64_t)1 << bits) - 1);
}

static ALWAYS_INLINE double next_double(uint64_t *state) {
    int64_t high = (int64_t)next_bits(state, 26);
    return (double)((high << 27) + (int64_t)next_bits(state, 27)) * 0x1p-53;
}

/* The generator is linear in the bits of its state. So the state a whole run later is the XOR of what each set bit
 * becomes by then, and several runs can be drawn side by side. */
enum { RUN_ROWS = 128, RUN_COUNT = 16, STATE_BITS = 64 };
static uint64_t bits_after_run[STATE_BITS];

static void find_bits_after_run(void) {
    for (int bit = 0; bit < STATE_BITS; bit++) {
        bits_after_run[bit] = (uint64_t)1 << bit;
        for (int row = 0; row < RUN_ROWS; row++) {
            next_double(&bits_after_run[bit]);
        }
    }
}

/* Draws RUN_COUNT runs, and gives the state after them. */
static ALWAYS_INLINE uint64_t draw_runs_body(uint64_t state, double *values) {
    uint64_t states[RUN_COUNT];
    for (size_t run = 0; run < RUN_COUNT; run++) {
        states[run] = state;
        state = 0;
        for (uint64_t bit = 0; bit < STATE_BITS; bit++) {
            state ^= bits_after_run[bit] & -(states[run] >> bit & 1);
        }
    }
    for (size_t row = 0; row < RUN_ROWS; row++) {
        double drawn[RUN_COUNT];
        for (size_t run = 0; run < RUN_COUNT; run++) {
            drawn[run] = next_double(&states[run]);
        }
        for (size_t run = 0; run < RUN_COUNT; run++) {
            values[run * RUN_ROWS + row] = drawn[run];
        }
    }
    return state;
}
SIMD_WIDE_FUNCTION(uint64_t, draw_runs, (uint64_t state, double *values), (state, values))

static bool uniform(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    ArgumentPosition *position = generator(&(Row){.call = call, .args = args});
    double *values = out->values;
    uint64_t state = position->state;
    size_t row = 0;
    for (; out->count - row >= (size_t)RUN_ROWS * RUN_COUNT; row += (size_t)RUN_ROWS * RUN_COUNT) {
        pthread_once(&once, find_bits_after_run);
        state = draw_runs(state, values + row);
    }
    for (; row < out->count; row++) {
        values[row] = next_double(&state);
    }
    position->state = state;
    return true;
}

static inline bool gaussian_row(Row *row) {
    ArgumentPosition *position = generator(row);
    double result = position->spare_gaussian, x, y, square;
    position->spare_gaussian = NAN;
    if (!isnan(result)) {
        return ROW_RETURN(double, row, result);
    }
    do {
        x = 2 * next_double(&position->state) - 1;
        y = 2 * next_double(&position->state) - 1;
        square = x * x + y * y;
    } while (square >= 1 || square == 0);
    double factor = sqrt(-2 * strict_log(square) / square);
    position->spare_gaussian = y * factor;
    return ROW_RETURN(double, row, x *factor);
}
ROW_KERNEL(gaussian)

static inline bool letters_row(Row *row) {
    static const char alphabet[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    int32_t size = vector_is_valid(row->args[0], row->at) ? ROW_ARGUMENT(int32_t, row, 0) : 0;
    if (size < 0) {
        return error_set(row->err, ERR_INVALID_LENGTH, param_function(row->call->function), param_int("length", size));
    }
    Buffer *out = row_start_text(row);
    if (!row_reserve_text(row, (UInt128)size)) {
        return false;
    }
    for (ArgumentPosition *position = generator(row); size > 0; size--) {
        buffer_append_char(out,
                           alphabet[abs((int32_t)next_bits(&position->state, 32) % (int32_t)(sizeof(alphabet) - 1))]);
        if (size % LETTERS_BETWEEN_CHECKS == 0 && !call_check(row->call, row->err)) {
            return false;
        }
    }
    return row_return_text(row);
}
ROW_KERNEL(letters)

static bool between(Call *call, const Vector *const *args, Vector *out, Error *err) {
    Vector *drawn = vector_new(call->scratch, type_of(TYPE_DOUBLE), out->count);
    for (Row row = {.call = call, .args = args, .out = drawn}; row.at < out->count; row.at++) {
        double low = ROW_ARGUMENT(double, &row, 0), high = ROW_ARGUMENT(double, &row, 1);
        ((double *)drawn->values)[row.at] = low + (high - low) * next_double(&generator(&row)->state);
    }
    if (!vector_is_valid(args[0], 0) || !vector_is_valid(args[1], 0)) {
        drawn = vector_new_nulls(call->scratch, drawn->type, out->count);
    }
    const Vector *cast = cast_vector(call->scratch, drawn, out->type, CAST_LEGACY, call->semantics, err);
    if (cast) {
        *out = *cast;
    }
    return cast;
}

/* The Mersenne Twister, seeded with two words as Matsumoto and Nishimura seed it with an array. */
static void seed_twister(uint32_t *words, uint64_t seed) {
    words[0] = 19650218;
    for (uint32_t at = 1; at < TWISTER_WORDS; at++) {
        words[at] = 1812433253 * (words[at - 1] ^ words[at - 1] >> 30) + at;
    }
    for (uint32_t step = 0, at = 1; step < 2 * TWISTER_WORDS - 1; step++) {
        uint32_t previous = words[at - 1] ^ words[at - 1] >> 30;
        if (step < TWISTER_WORDS) {
            uint32_t half = (uint32_t)(step % 2 ? seed : seed >> 32);
            words[at] = (words[at] ^ previous * 1664525) + half + step % 2;
        } else {
            words[at] = (words[at] ^ previous * 1566083941) - at;
        }
        if (++at == TWISTER_WORDS) {
            words[0] = words[TWISTER_WORDS - 1];
            at = 1;
        }
    }
    words[0] = 0x80000000;
}

static uint32_t next_twist(const Row *row) {
    ArgumentPosition *position = row->call->state;
    uint32_t *words = position->twister;
    if (UNLIKELY(starts_partition(row->call))) {
        seed_twister(words, seed_of(row));
    }
    size_t at = position->state++ % TWISTER_WORDS;
    uint32_t bits = (words[at] & 0x80000000) | (words[(at + 1) % TWISTER_WORDS] & INT32_MAX);
    bits = words[at] = words[(at + TWISTER_STEP) % TWISTER_WORDS] ^ bits >> 1 ^ (bits & 1 ? 0x9908b0df : 0);
    bits ^= bits >> 11;
    bits ^= bits << 7 & 0x9d2c5680;
    bits ^= bits << 15 & 0xefc60000;
    return bits ^ bits >> 18;
}

static size_t next_twist_below(const Row *row, uint32_t bound) {
    uint32_t bits = next_twist(row) >> 1;
    if (!(bound & (bound - 1))) {
        return (uint64_t)bound * bits >> 31;
    }
    while (bits - bits % bound + (bound - 1) > INT32_MAX) {
        bits = next_twist(row) >> 1;
    }
    return bits % bound;
}

/* Writes the eight hexadecimal digits of `word`. */
static ALWAYS_INLINE void put_hex_word(char *out, uint32_t word) {
    uint64_t digits = ((uint64_t)word << 16 | word) & 0x0000ffff0000ffffU;
    digits = (digits << 8 | digits) & 0x00ff00ff00ff00ffU;
    digits = (digits << 4 | digits) & 0x0f0f0f0f0f0f0f0fU;
    uint64_t letters = (digits + 0x0606060606060606U) >> 4 & 0x0101010101010101U;
    digits = __builtin_bswap64(digits + 0x3030303030303030U + letters * ('a' - '0' - 10));
    memcpy(out, &digits, sizeof(digits));
}

static inline bool uuid_row(Row *row) {
    char text[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    char middle[16];
    put_hex_word(text, next_twist(row));
    put_hex_word(middle, (next_twist(row) & ~0xf000U) | 0x4000);            /* the version */
    put_hex_word(middle + 8, (next_twist(row) & 0x3fffffff) | 0x80000000U); /* the variant */
    put_hex_word(text + 28, next_twist(row));
    for (size_t group = 0; group < 4; group++) {
        memcpy(text + 9 + 5 * group, middle + 4 * group, 4);
    }
    buffer_append_bytes(row_start_text(row), text, sizeof(text) - 1);
    return row_return_text(row);
}
ROW_KERNEL(uuid)

static bool shuffle_items(Row *row, Picker *picker) {
    ListEntry list = row_list(row, 0);
    picker_add_range(picker, 0, list);
    for (uint32_t at = 0; at < list.size; at++) {
        Pick *picks = picker->picks + picker->count - list.size, next = picks[at];
        size_t chosen = next_twist_below(row, at + 1);
        picks[at] = picks[chosen];
        picks[chosen] = next;
    }
    return true;
}

static bool shuffle(Call *call, const Vector *const *args, Vector *out, Error *err) {
    Picker picker = picker_of_items(call, args, 1, 0);
    return lists_fill((Row){.call = call, .args = args, .out = out, .at = 0, .err = err}, &picker, NULL, shuffle_items);
}

static bool bind_seed(Binding *binding, Error *err) {
    size_t last = binding->count - 1;
    if (!binding->constants[last]) {
        return error_set(err, ERR_SEED_NOT_CONSTANT, param_str("exprWithSeed", binding->call_text),
                         param_str("seedExpr", binding->argument_texts[last]));
    }
    return true;
}

static bool bind_letters(Binding *binding, Error *err) {
    return (binding->constants[0] || binding_constant(binding, 0, "length", err)) &&
           (binding->constants[1] || binding_constant(binding, 1, "seed", err));
}

static bool bind_between(Binding *binding, Error *err) {
    static const char *const names[] = {"min", "max", "seed"};
    const Type **types = binding->types;
    for (size_t at = 0; at < COUNT_OF(names); at++) {
        if (!binding->constants[at]) {
            return binding_constant(binding, at, names[at], err);
        }
    }
    if (types[0]->id == TYPE_DOUBLE || types[1]->id == TYPE_DOUBLE) {
        binding->result = type_of(TYPE_DOUBLE);
    } else if (types[0]->id == TYPE_FLOAT || types[1]->id == TYPE_FLOAT) {
        binding->result = type_of(TYPE_FLOAT);
    } else if (types[0]->id == TYPE_DECIMAL && types[1]->id == TYPE_DECIMAL) {
        binding->result = types[1]->precision > types[0]->precision ? types[1] : types[0];
    } else {
        binding->result = types[1]->id > types[0]->id ? types[1] : types[0];
    }
    types[0] = types[1] = type_of(TYPE_DOUBLE);
    return true;
}

#define VARIES (FUNCTION_NONDETERMINISTIC | FUNCTION_NEVER_FAILS)
#define RANDOM(sql_name, result, body, sentence)                                                                       \
    .name = sql_name, .signature = "integral -> " result, .summary = sentence,                                         \
    .flags = VARIES | FUNCTION_TAKES_SEED | FUNCTION_SEES_NULLS | FUNCTION_NEVER_NULL, .bind = bind_seed,              \
    .prepare = prepare_position, .kernel = body

static const Function functions[] = {
    {.name = "spark_partition_id",
     .signature = "-> int",
     .summary = "The number of the row's partition.",
     .flags = VARIES,
     .kernel = partition_number,
     .column.name = "SPARK_PARTITION_ID"},
    {.name = "monotonically_increasing_id",
     .signature = "-> bigint",
     .summary = "A number that rises from row to row, with gaps between partitions.",
     .flags = VARIES,
     .prepare = prepare_position,
     .kernel = rising_number},
    {RANDOM("rand", "double", uniform, "A random number from 0 up to 1."), .aliases = WORDS("random"),
     .column.name = "rand"},
    {RANDOM("randn", "double", gaussian, "A random number of the standard normal distribution.")},
    {RANDOM("uuid", "string", uuid, "A random UUID."), .column.hides_last_argument = true},
    {.name = "randstr",
     .signature = "int, integral -> string",
     .summary = "A random string of letters and digits, of a length.",
     .flags = FUNCTION_NONDETERMINISTIC | FUNCTION_TAKES_SEED | FUNCTION_SEES_NULLS | FUNCTION_NEVER_NULL,
     .bind = bind_letters,
     .prepare = prepare_position,
     .kernel = letters},
    {.name = "uniform",
     .signature = "numeric, numeric, integral -> ?",
     .summary = "A random number between two others, and of their type.",
     .flags = VARIES | FUNCTION_TAKES_SEED | FUNCTION_SEES_NULLS,
     .bind = bind_between,
     .prepare = prepare_position,
     .kernel = between},
    {.name = "shuffle",
     .signature = "array, integral -> $1",
     .summary = "The items in a random order.",
     .flags = VARIES | FUNCTION_TAKES_SEED,
     .bind = bind_seed,
     .prepare = prepare_position,
     .kernel = shuffle,
     .column.hides_last_argument = true},
};
FUNCTION_FAMILY(positional, functions);
