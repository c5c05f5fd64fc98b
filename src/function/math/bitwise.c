/* bitwise.c: operators on the bits of integers. */
#include "function/lanes/lane_kernel.h"
#include "function/operands.h"

enum { AND, OR, XOR, NOT, SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED };

/* Bits are combined alike whatever the width of their integers, so the values are taken as bytes. */
static ALWAYS_INLINE void combine_bytes_body(uint8_t *restrict out, const uint8_t *a, const uint8_t *b, size_t size,
                                             int operation) {
    for (size_t at = 0; operation == AND && at < size; at++) {
        out[at] = a[at] & b[at];
    }
    for (size_t at = 0; operation == OR && at < size; at++) {
        out[at] = a[at] | b[at];
    }
    for (size_t at = 0; operation == XOR && at < size; at++) {
        out[at] = a[at] ^ b[at];
    }
    for (size_t at = 0; operation == NOT && at < size; at++) {
        out[at] = (uint8_t)~a[at];
    }
}
SIMD_PROCEDURE(combine_bytes, (uint8_t *restrict out, const uint8_t *a, const uint8_t *b, size_t size, int operation),
               (out, a, b, size, operation))

static bool combine_bits(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    combine_bytes(out->values, args[0]->values, args[call->count - 1]->values, (size_t)out->count * out->type->width,
                  call->function->variant);
    return true;
}

static bool bind_combination(Binding *binding, Error *err) {
    const Type **types = binding->types;
    operands_align_for_arithmetic(binding, type_is_integral);
    if (types[0]->id == TYPE_NULL && types[1]->id == TYPE_NULL) {
        types[0] = types[1] = type_of(TYPE_INT);
    }
    binding->result = types[0];
    return (types[0]->id == types[1]->id && type_is_integral(types[0])) ||
           operands_mismatch(binding, "\"INTEGRAL\"", err);
}

/* As in Java, only the low bits of the distance count. */
#define SHIFT_LANES(T, Unsigned)                                                                                       \
    {                                                                                                                  \
        const T *values = args[0]->values;                                                                             \
        const Unsigned mask = 8 * sizeof(T) - 1;                                                                       \
        switch (direction) {                                                                                           \
        case SHIFT_LEFT: EACH_LANE(T, out, (Unsigned)values[at] << (distances[at] & mask)); break;                     \
        case SHIFT_RIGHT: EACH_LANE(T, out, values[at] >> (distances[at] & mask)); break;                              \
        default: EACH_LANE(T, out, (Unsigned)values[at] >> (distances[at] & mask));                                    \
        }                                                                                                              \
    }

static ALWAYS_INLINE void shift_all_body(const Vector *const *args, int direction, Vector *out) {
    const uint32_t *distances = args[1]->values;
    if (out->type->id == TYPE_INT) {
        SHIFT_LANES(int32_t, uint32_t)
    } else {
        SHIFT_LANES(int64_t, uint64_t)
    }
}
SIMD_WIDE_PROCEDURE(shift_all, (const Vector *const *args, int direction, Vector *out), (args, direction, out))

static bool shift(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    shift_all(args, call->function->variant, out);
    return true;
}

static ALWAYS_INLINE void count_ones_body(int32_t *restrict out, const Vector *numbers, int64_t *room) {
    const int64_t *wide = integers_widen(numbers, room);
    for (size_t row = 0, count = numbers->count; row < count; row++) {
        out[row] = __builtin_popcountll((uint64_t)wide[row]);
    }
}
SIMD_WIDE_PROCEDURE(count_ones, (int32_t *restrict out, const Vector *numbers, int64_t *room), (out, numbers, room))

static bool count_bits(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    count_ones(out->values, args[0], arena_allocate(call->scratch, out->count * sizeof(int64_t)));
    return true;
}

static inline bool get_bit_row(Row *row) {
    int32_t position = ROW_ARGUMENT(int32_t, row, 1), bits = row->args[0]->type->width * 8;
    if (position < 0 || position >= bits) {
        return error_set(row->err, ERR_BIT_POSITION_RANGE, param_id("parameter", STR("pos")),
                         param_id("functionName", str_from(row->call->function->name)), param_int("upper", bits),
                         param_int("invalidValue", position));
    }
    return ROW_RETURN(int8_t, row, row_integer(row, 0) >> position & 1);
}

static ALWAYS_INLINE bool get_bit_lanes(Call *call, const Vector *const *args, Vector *out) {
    const int64_t *values = lanes_integers(call, args[0]);
    const uint32_t *positions = args[1]->values, bits = args[0]->type->width * 8;
    EACH_LANE(int8_t, out,
              positions[at] < bits ? (int64_t)((uint64_t)values[at] >> (positions[at] & 63) & 1) : INT8_MIN);
    return true;
}
LANE_KERNEL(get_bit)

#define COMBINATION(sql_name, which, sentence)                                                                         \
    .name = sql_name, .signature = "any, any -> ?", .summary = sentence,                                               \
    .flags = FUNCTION_NEVER_FAILS | FUNCTION_COMMUTATIVE, .variant = which, .bind = bind_combination,                  \
    .kernel = combine_bits
#define SHIFT(sql_name, symbol, which, sentence)                                                                       \
    {.name = sql_name,                                                                                                 \
     .aliases = WORDS(symbol),                                                                                         \
     .signature = "int, int -> int",                                                                                   \
     .summary = sentence,                                                                                              \
     .flags = FUNCTION_NEVER_FAILS,                                                                                    \
     .variant = which,                                                                                                 \
     .kernel = shift},                                                                                                 \
    {                                                                                                                  \
        .name = sql_name, .aliases = WORDS(symbol), .signature = "bigint, int -> bigint", .summary = sentence,         \
        .flags = FUNCTION_NEVER_FAILS, .variant = which, .kernel = shift                                               \
    }

static const Function functions[] = {
    {COMBINATION("&", AND, "The bits that are set in both integers.")},
    {COMBINATION("|", OR, "The bits that are set in either integer.")},
    {COMBINATION("^", XOR, "The bits in which two integers differ.")},
    {.name = "~",
     .signature = "integral -> $1",
     .summary = "An integer with every bit flipped.",
     .flags = FUNCTION_NEVER_FAILS,
     .variant = NOT,
     .kernel = combine_bits,
     .syntax = BY_COUNT([1] = "~$1")},
    SHIFT("shiftleft", "<<", SHIFT_LEFT, "Moves the bits of an integer to the left."),
    SHIFT("shiftright", ">>", SHIFT_RIGHT, "Moves the bits of an integer to the right, keeping its sign."),
    SHIFT("shiftrightunsigned", ">>>", SHIFT_RIGHT_UNSIGNED,
          "Moves the bits of an integer to the right, bringing in zeroes."),
    {.name = "bit_count",
     .signature = "integral -> int",
     .summary = "How many of the 64 bits of a number are set.",
     .flags = FUNCTION_NEVER_FAILS,
     .kernel = count_bits},
    {.name = "bit_count",
     .signature = "boolean -> int",
     .summary = "1 for true and 0 for false.",
     .flags = FUNCTION_NEVER_FAILS | FUNCTION_CASTS_NOTHING,
     .kernel = count_bits},
    {.name = "bit_get",
     .aliases = WORDS("getbit"),
     .signature = "integral, int -> tinyint",
     .summary = "One bit of an integer, counting from the lowest.",
     .kernel = get_bit},
};
FUNCTION_FAMILY(bitwise, functions);
