/* bitwise.c: operators on the bits of integers. */
#include "function/operands.h"
#include "function/row_kernel.h"

enum { AND, OR, XOR, NOT, SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED };

static inline bool combine_bits_row(Row *row) {
    int operation = row->call->function->variant;
    Int128 a = row_integer(row, 0), b = operation == NOT ? -1 : row_integer(row, 1);
    switch (operation) {
    case AND: return row_return_integer(row, a & b);
    case OR: return row_return_integer(row, a | b);
    default: return row_return_integer(row, a ^ b); /* NOT is XOR with every bit set */
    }
}
ROW_KERNEL(combine_bits)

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
static inline bool shift_row(Row *row) {
    int bits = row->out->type->width * 8, distance = ROW_ARGUMENT(int32_t, row, 1) & (bits - 1);
    int64_t value = (int64_t)row_integer(row, 0);
    switch (row->call->function->variant) {
    case SHIFT_LEFT: return row_return_integer(row, (uint64_t)value << distance);
    case SHIFT_RIGHT: return row_return_integer(row, value >> distance);
    default: return row_return_integer(row, (bits == 32 ? (uint32_t)value : (uint64_t)value) >> distance);
    }
}
ROW_KERNEL(shift)

static inline bool count_bits_row(Row *row) {
    return ROW_RETURN(int32_t, row, __builtin_popcountll((uint64_t)row_integer(row, 0)));
}
ROW_KERNEL(count_bits)

static inline bool get_bit_row(Row *row) {
    int32_t position = ROW_ARGUMENT(int32_t, row, 1), bits = row->args[0]->type->width * 8;
    if (position < 0 || position >= bits) {
        return error_set(row->err, ERR_BIT_POSITION_RANGE, param_id("parameter", STR("pos")),
                         param_id("functionName", str_from(row->call->function->name)), param_int("upper", bits),
                         param_int("invalidValue", position));
    }
    return ROW_RETURN(int8_t, row, row_integer(row, 0) >> position & 1);
}
ROW_KERNEL(get_bit)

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
