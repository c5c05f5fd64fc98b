/* arithmetic.c: the binary operators on numbers: their types, and the kernels for all but decimals. */
#include "function/math/arithmetic.h"

#include "function/operands.h"
#include "function/registry.h"

#include <math.h>

#define ANSI_SETTING param_text("config", "\"spark.sql.ansi.enabled\"")

bool arithmetic_divided_by_zero(const Row *row) {
    if (!arithmetic_raises(row->call)) {
        return row_return_null(row);
    }
    bool is_remainder = operation_of(row->call->function) >= REMAINDER;
    return error_set(row->err, is_remainder ? ERR_REMAINDER_BY_ZERO : ERR_DIVIDE_BY_ZERO, ANSI_SETTING);
}

/* ---- Integers. ---- */

static bool overflowed(const Row *row, Int128 exact) {
    static const char *const symbols[] = {"+", "-", "*"};
    static const char *const alternatives[] = {"try_add", "try_subtract", "try_multiply", NULL, "try_divide"};
    Operation operation = operation_of(row->call->function);
    if (arithmetic_is_try(row->call)) {
        return row_return_null(row);
    }
    if (!row->call->semantics.ansi) {
        return row_return_integer(row, exact);
    }
    size_t width = row->out->type->width;
    if (width < sizeof(int32_t)) {
        return error_set(row->err, ERR_BINARY_ARITHMETIC_OVERFLOW, row_param(row, "value1", 0),
                         param_text("symbol", symbols[operation]), row_param(row, "value2", 1),
                         param_id("functionName", str_from(alternatives[operation])));
    }
    return error_set(row->err, ERR_ARITHMETIC_OVERFLOW,
                     param_text("message", width == sizeof(int32_t) ? "integer overflow" : "long overflow"),
                     param_format("alternative", " For NULL instead, use %s.", alternatives[operation]), ANSI_SETTING);
}

static ALWAYS_INLINE int64_t remainder_of(int64_t a, int64_t b, Operation operation) {
    if (b == -1) { /* INT64_MIN % -1 would trap */
        return 0;
    }
    int64_t remainder = a % b;
    return remainder + (operation == POSITIVE_REMAINDER && b > 0 ? b & remainder >> 63 : 0);
}

static inline bool integer_arithmetic_row(Row *row) {
    Operation operation = operation_of(row->call->function);
    Int128 a = row_integer(row, 0), b = row_integer(row, 1);
    if (operation >= QUOTIENT && b == 0) {
        return arithmetic_divided_by_zero(row);
    }
    Int128 exact;
    switch (operation) {
    case ADD: exact = a + b; break;
    case SUBTRACT: exact = a - b; break;
    case MULTIPLY: exact = a * b; break;
    case QUOTIENT: exact = b == -1 ? -a : (int64_t)a / (int64_t)b; break;
    default: exact = remainder_of((int64_t)a, (int64_t)b, operation); break;
    }
    return row_result_holds(row, exact) ? row_return_integer(row, exact) : overflowed(row, exact);
}

/* A sum or a difference in the integers' own width. It overflowed if its sign is not what the operands' signs imply. */
#define DEFINE_SUM_LANE(name, T, Unsigned, deferred)                                                                   \
    static ALWAYS_INLINE T name(T a, T b, bool subtracts) {                                                            \
        T result = (T)(subtracts ? (Unsigned)a - (Unsigned)b : (Unsigned)a + (Unsigned)b);                             \
        T overflow = (a ^ result) & (subtracts ? a ^ b : b ^ result);                                                  \
        return overflow < 0 ? (deferred) : result;                                                                     \
    }
DEFINE_SUM_LANE(sum_lane_32, int32_t, uint32_t, DEFERRED_32)
DEFINE_SUM_LANE(sum_lane_64, int64_t, uint64_t, DEFERRED_64)

static ALWAYS_INLINE int32_t narrowed(int64_t value) {
    return lane_is_within(value, 31) ? (int32_t)value : DEFERRED_32;
}

static ALWAYS_INLINE void operate_on_ints(const int32_t *a, const int32_t *b, Operation operation, Vector *out) {
    switch (operation) {
    case ADD: EACH_LANE(int32_t, out, sum_lane_32(a[at], b[at], false)); break;
    case SUBTRACT: EACH_LANE(int32_t, out, sum_lane_32(a[at], b[at], true)); break;
    case MULTIPLY: EACH_LANE(int32_t, out, narrowed((int64_t)a[at] * b[at])); break;
    default: EACH_LANE(int32_t, out, narrowed(arithmetic_divide_lane(a[at], b[at], operation)));
    }
}

/* Multiplies or divides as if the numbers were small enough for lanes, and returns whether they were. */
static ALWAYS_INLINE bool try_in_lanes(const int64_t *a, const int64_t *b, Operation operation, bool multiplies,
                                       Vector *out) {
    int64_t *restrict results = out->values;
    uint64_t a_bits = 0, b_bits = 0;
    for (size_t row = 0, count = out->count; row < count; row++) {
        a_bits |= lane_significant(a[row]);
        b_bits |= lane_significant(b[row]);
        results[row] = multiplies ? (int64_t)((uint64_t)a[row] * (uint64_t)b[row])
                                  : arithmetic_divide_lane(lane_to_double(a[row]), lane_to_double(b[row]), operation);
    }
    return multiplies ? lane_bit_length(a_bits) + lane_bit_length(b_bits) < 63
                      : lane_bit_length(a_bits | b_bits) <= LANE_SMALL_BITS;
}

static ALWAYS_INLINE int64_t large_product(int64_t a, int64_t b) {
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? DEFERRED_64 : product;
}

static ALWAYS_INLINE int64_t large_division(int64_t a, int64_t b, Operation operation) {
    if (b == 0 || b == -1) {
        return DEFERRED_64;
    }
    return operation == QUOTIENT ? a / b : remainder_of(a, b, operation);
}

static ALWAYS_INLINE void operate_on_longs(const int64_t *a, const int64_t *b, Operation operation, Vector *out) {
    if (operation == ADD) {
        EACH_LANE(int64_t, out, sum_lane_64(a[at], b[at], false));
    } else if (operation == SUBTRACT) {
        EACH_LANE(int64_t, out, sum_lane_64(a[at], b[at], true));
    } else if (operation == MULTIPLY) {
        if (!try_in_lanes(a, b, operation, true, out)) {
            EACH_LANE(int64_t, out, large_product(a[at], b[at]));
        }
    } else if (!lane_is_small(a[0]) || !try_in_lanes(a, b, operation, false, out)) {
        EACH_LANE(int64_t, out, large_division(a[at], b[at], operation));
    }
}

static ALWAYS_INLINE bool integer_arithmetic_lanes(Call *call, const Vector *const *args, Vector *out) {
    Operation operation = operation_of(call->function);
    if (out->type->storage == STORAGE_INT32) {
        operate_on_ints(args[0]->values, args[1]->values, operation, out);
        return true;
    }
    Vector results = lanes_integer_results(call, out);
    operate_on_longs(lanes_integers(call, args[0]), lanes_integers(call, args[1]), operation, &results);
    lanes_store_integers(&results, out);
    return true;
}
LANE_KERNEL_AT_ALL_LEVELS(integer_arithmetic)

/* ---- Floating point. A float's result is exact in a double, or near enough to round to the same float. ---- */

static ALWAYS_INLINE double floating_result(double a, double b, Operation operation) {
    switch (operation) {
    case ADD: return a + b;
    case SUBTRACT: return a - b;
    case MULTIPLY: return a * b;
    default: return a / b;
    }
}

static inline bool floating_arithmetic_row(Row *row) {
    Operation operation = operation_of(row->call->function);
    double a = row_floating(row, 0), b = row_floating(row, 1);
    if (operation >= DIVIDE && b == 0) {
        return arithmetic_divided_by_zero(row);
    }
    if (operation < REMAINDER) {
        return row_return_floating(row, floating_result(a, b, operation));
    }
    double remainder = fmod(a, b);
    if (operation == POSITIVE_REMAINDER && remainder < 0) {
        remainder = fmod(row->out->type->id == TYPE_FLOAT ? (float)(remainder + b) : remainder + b, b);
    }
    return row_return_floating(row, remainder);
}

/* The remainder of a quotient that was rounded down is exact. One that was rounded up to a whole number is deferred. */
static ALWAYS_INLINE double remainder_lane(double a, double b, Operation operation, bool is_float) {
    double quotient = floor(fabs(a / b)), size = fma(-quotient, fabs(b), fabs(a));
    double remainder = copysign(size, a), lifted = remainder + b;
    lifted = is_float ? (float)lifted : lifted;
    bool lifts = (operation == POSITIVE_REMAINDER) & (remainder < 0);
    bool is_right = (quotient < LANE_SMALL_LIMIT) & (size >= 0) & (!lifts | (fabs(lifted) < fabs(b)));
    return lane_choose(is_right, lane_choose(lifts, lifted, remainder), DEFERRED_DOUBLE);
}

#define FLOATING_LANES(T)                                                                                              \
    {                                                                                                                  \
        const T *a = args[0]->values, *b = args[1]->values;                                                            \
        switch (operation) {                                                                                           \
        case ADD: EACH_LANE(T, out, a[at] + b[at]); break;                                                             \
        case SUBTRACT: EACH_LANE(T, out, a[at] - b[at]); break;                                                        \
        case MULTIPLY: EACH_LANE(T, out, a[at] * b[at]); break;                                                        \
        case DIVIDE: EACH_LANE(T, out, lane_choose(b[at] == 0, DEFERRED_DOUBLE, (double)a[at] / b[at])); break;        \
        default: EACH_LANE(T, out, remainder_lane(a[at], b[at], operation, sizeof(T) == sizeof(float)));               \
        }                                                                                                              \
    }

static ALWAYS_INLINE bool floating_arithmetic_lanes(Call *call, const Vector *const *args, Vector *out) {
    Operation operation = operation_of(call->function);
    if (operation >= REMAINDER && simd_level == SIMD_PORTABLE) {
        return false; /* it has no instruction for fma */
    }
    if (out->type->id == TYPE_FLOAT) {
        FLOATING_LANES(float)
    } else {
        FLOATING_LANES(double)
    }
    return true;
}
LANE_KERNEL_AT_ALL_LEVELS(floating_arithmetic)

static bool arithmetic(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const Type *type = args[0]->type;
    if (type_is_floating(type)) {
        return floating_arithmetic(call, args, out, err);
    }
    return (type->id == TYPE_DECIMAL ? decimal_arithmetic : integer_arithmetic)(call, args, out, err);
}

/* ---- Types. ---- */

static void widen_each(Binding *binding, bool (*is_narrow)(const Type *type), TypeId wide) {
    for (size_t side = 0; side < 2; side++) {
        binding->types[side] = is_narrow(binding->types[side]) ? type_of(wide) : binding->types[side];
    }
}

static bool is_null(const Type *type) { return type->id == TYPE_NULL; }
static bool is_plain_number(const Type *type) { return type_is_integral(type) || type_is_floating(type); }

static bool has_whole_quotient(const Type *type) {
    return type_is_integral(type) || type->id == TYPE_DECIMAL || type_is_interval(type);
}

/* Where no other row can multiply or divide the operands, the error comes from here. */
static bool claims_operands(const Binding *binding) {
    return operands_are_not_temporal(binding) ||
           (!type_is_interval(binding->types[0]) && operation_of(binding->function) >= MULTIPLY);
}

static bool bind_arithmetic(Binding *binding, Error *err) {
    Operation operation = operation_of(binding->function);
    const Type **types = binding->types;
    binding->try_casts = binding->function->variant & ARITHMETIC_TRY;
    if (operation == DIVIDE && is_null(types[0]) && types[1]->id != TYPE_STRING) {
        types[0] = type_of(TYPE_DOUBLE);
    }
    bool (*takes)(const Type *type) = operation == QUOTIENT ? has_whole_quotient : type_is_numeric;
    operands_align_for_arithmetic(binding, takes);
    widen_each(binding, is_null, operation == QUOTIENT ? TYPE_BIGINT : TYPE_DOUBLE);
    if (operation == DIVIDE) {
        widen_each(binding, is_plain_number, TYPE_DOUBLE);
    } else if (operation == QUOTIENT) {
        widen_each(binding, type_is_integral, TYPE_BIGINT);
    }
    if (types[0]->id != types[1]->id || !takes(types[0])) {
        return operands_mismatch(binding, operation == QUOTIENT ? "(\"BIGINT\" or \"DECIMAL\")" : "\"NUMERIC\"", err);
    }
    if (operation == QUOTIENT) {
        binding->result = type_of(TYPE_BIGINT);
    } else if (types[0]->id == TYPE_DECIMAL) {
        binding->result = decimal_result_type(operation, types[0], types[1], binding->semantics);
    } else {
        binding->result = types[0];
    }
    binding->nullable |= operation >= DIVIDE || (types[0]->id == TYPE_DECIMAL && !binding->semantics.ansi);
    return true;
}

#define OPERATOR(sql_name, traits, which, sentence)                                                                    \
    .name = sql_name, .signature = "any, any -> ?", .summary = sentence, .flags = traits, .variant = which,            \
    .claims = claims_operands, .bind = bind_arithmetic, .kernel = arithmetic
#define CHECKED FUNCTION_FAILS_ONLY_IN_ANSI
#define TRIED (FUNCTION_MAY_BE_NULL | FUNCTION_NEVER_FAILS | FUNCTION_TRY_OPERATOR)

static const Function functions[] = {
    {OPERATOR("+", CHECKED | FUNCTION_COMMUTATIVE, ADD, "The sum of two numbers."), .rule = RULE_ADD},
    {OPERATOR("-", CHECKED, SUBTRACT, "The difference of two numbers."), .rule = RULE_SUBTRACT},
    {OPERATOR("*", CHECKED | FUNCTION_COMMUTATIVE, MULTIPLY, "The product of two numbers."), .rule = RULE_MULTIPLY},
    {OPERATOR("/", CHECKED, DIVIDE, "One number divided by another, as a double or a decimal."), .rule = RULE_DIVIDE,
     .evaluation = EVALUATE_DIVISOR_FIRST},
    {OPERATOR("div", CHECKED, QUOTIENT, "The whole part of a division, as a BIGINT."),
     .evaluation = EVALUATE_DIVISOR_FIRST, .syntax = BY_COUNT([2] = "($1 div $2)")},
    {OPERATOR("%", CHECKED, REMAINDER, "The remainder of a division, with the sign of the dividend."),
     .aliases = WORDS("mod"), .evaluation = EVALUATE_DIVISOR_FIRST},
    {OPERATOR("pmod", CHECKED, POSITIVE_REMAINDER, "The remainder of a division, made positive if the divisor is."),
     .evaluation = EVALUATE_DIVISOR_FIRST},
    {OPERATOR("try_add", TRIED, ADD | ARITHMETIC_TRY, "As +, but NULL on overflow."), .rule = RULE_ADD},
    {OPERATOR("try_subtract", TRIED, SUBTRACT | ARITHMETIC_TRY, "As -, but NULL on overflow."), .rule = RULE_SUBTRACT},
    {OPERATOR("try_multiply", TRIED, MULTIPLY | ARITHMETIC_TRY, "As *, but NULL on overflow."), .rule = RULE_MULTIPLY},
    {OPERATOR("try_divide", TRIED, DIVIDE | ARITHMETIC_TRY, "As /, but NULL where that fails."), .rule = RULE_DIVIDE,
     .evaluation = EVALUATE_DIVISOR_FIRST},
    {OPERATOR("try_mod", TRIED, REMAINDER | ARITHMETIC_TRY, "As %, but NULL where the divisor is zero."),
     .evaluation = EVALUATE_DIVISOR_FIRST},
};
FUNCTION_FAMILY(arithmetic, functions);
