/* operators.c: + and - where either side is a date, a timestamp or an interval. The analyzer has put a value that
 * is moved before the amount. */
#include "function/coerce.h"
#include "function/datetime/temporal_lanes.h"
#include "function/operands.h"
#include "function/registry.h"

enum { ADD, SUBTRACT };

static bool subtracts(const Function *function) { return temporal_variant(function) == SUBTRACT; }
static bool is_timestamp(const Type *type) { return type->id == TYPE_TIMESTAMP || type->id == TYPE_TIMESTAMP_NTZ; }

static ALWAYS_INLINE Int128 signed_amount(const Row *row, size_t index) {
    return subtracts(row->call->function) ? -row_integer(row, index) : row_integer(row, index);
}

static ALWAYS_INLINE int64_t sum_lane(int64_t a, int64_t b, bool is_difference) {
    uint64_t flip = -(uint64_t)is_difference;
    int64_t sum = (int64_t)((uint64_t)a + ((uint64_t)b ^ flip) - flip);
    return lane_is_within(a, 61) & lane_is_within(b, 61) ? sum : DEFERRED_64;
}

static inline bool combine_intervals_row(Row *row) {
    Int128 sum = row_integer(row, 0) + signed_amount(row, 1);
    if (row_result_holds(row, sum)) {
        return row_return_integer(row, sum);
    }
    if (temporal_is_try(row->call)) {
        return row_return_null(row);
    }
    Str suggestion = subtracts(row->call->function) ? STR("try_subtract") : STR("try_add");
    return error_set(row->err, ERR_INTERVAL_OVERFLOW_WITH_SUGGESTION, param_id("functionName", suggestion));
}

static ALWAYS_INLINE bool combine_intervals_lanes(Call *call, const Vector *const *args, Vector *out) {
    const int64_t *a = lanes_integers(call, args[0]), *b = lanes_integers(call, args[1]);
    bool is_difference = subtracts(call->function);
    Vector results = lanes_integer_results(call, out);
    EACH_LANE(int64_t, &results, sum_lane(a[at], b[at], is_difference));
    lanes_store_integers(&results, out);
    return true;
}
LANE_KERNEL(combine_intervals)

/* Spark subtracts an interval by adding its opposite, which the least one does not have. */
static ALWAYS_INLINE bool lacks_opposite(const Row *row) {
    const Type *type = row->args[1]->type;
    return type_is_interval(type) && signed_amount(row, 1) > (type->id == TYPE_YEAR_MONTH ? INT32_MAX : INT64_MAX);
}

static bool interval_overflowed(const Row *row) {
    return temporal_is_try(row->call) ? row_return_null(row) : error_set(row->err, ERR_INTERVAL_OVERFLOW);
}

static inline bool move_date_row(Row *row) {
    int32_t date = ROW_ARGUMENT(int32_t, row, 0);
    Int128 amount = signed_amount(row, 1);
    if (row->args[1]->type->id != TYPE_YEAR_MONTH) {
        /* Spark lets this wrap, even in ANSI mode. */
        return ROW_RETURN(int32_t, row,
                          date + (row->args[1]->type->id == TYPE_DAY_TIME ? amount / MICROS_PER_DAY : amount));
    }
    return lacks_opposite(row) ? interval_overflowed(row)
                               : temporal_return_date(row, calendar_add_months(date, (int32_t)amount));
}

static ALWAYS_INLINE bool move_date_lanes(Call *call, const Vector *const *args, Vector *out) {
    const int32_t *dates = args[0]->values;
    const int64_t *amounts = lanes_integers(call, args[1]);
    uint32_t sign = subtracts(call->function) ? UINT32_MAX : 1;
    if (args[1]->type->id == TYPE_YEAR_MONTH) {
        EACH_LANE(int32_t, out, calendar_add_months_near(dates[at], (int32_t)(sign * (uint32_t)amounts[at])));
    } else if (args[1]->type->id != TYPE_DAY_TIME) {
        EACH_LANE(int32_t, out, (uint32_t)dates[at] + sign * (uint32_t)amounts[at]);
    } else if (call->constants[1]) {
        uint32_t days = sign * (uint32_t)(amounts[0] / MICROS_PER_DAY);
        EACH_LANE(int32_t, out, (uint32_t)dates[at] + days);
    } else {
        EACH_LANE(int32_t, out, (uint32_t)dates[at] + sign * (uint32_t)(amounts[at] / MICROS_PER_DAY));
    }
    return true;
}
LANE_KERNEL(move_date)

static inline bool move_timestamp_row(Row *row) {
    if (UNLIKELY(lacks_opposite(row))) {
        return interval_overflowed(row);
    }
    int64_t result;
    bool in_range = (row->args[1]->type->id == TYPE_YEAR_MONTH ? temporal_add_months : temporal_add_micros)(
        temporal_zone(row->call, row->out->type), ROW_ARGUMENT(int64_t, row, 0), signed_amount(row, 1), &result);
    return in_range ? ROW_RETURN(int64_t, row, result) : temporal_overflowed(row);
}

static bool move_timestamps(Call *call, const Vector *const *args, Vector *out) {
    (args[1]->type->id == TYPE_YEAR_MONTH ? temporal_add_months_in_lanes : temporal_add_micros_in_lanes)(
        call, temporal_zone(call, out->type), args[0], lanes_integers(call, args[1]),
        subtracts(call->function) ? -1 : 1, out);
    return true;
}
LANE_KERNEL_OVER(move_timestamp, move_timestamps)

static inline bool subtract_times_row(Row *row) {
    const Type *type = row->args[0]->type;
    WallTime walls[2];
    for (size_t side = 0; side < 2; side++) {
        int64_t value = (int64_t)row_integer(row, side);
        walls[side] = type->id == TYPE_DATE ? (WallTime){.days = value, .time_of_day = 0}
                                            : temporal_wall_time(temporal_zone(row->call, type), value);
    }
    Int128 micros = temporal_micros_between(walls[1], walls[0]);
    return micros == (int64_t)micros ? ROW_RETURN(int64_t, row, micros) : temporal_overflowed(row);
}

static ALWAYS_INLINE bool subtract_times_lanes(Call *call, const Vector *const *args, Vector *out) {
    if (args[0]->type->id == TYPE_DATE) {
        const int32_t *a = args[0]->values, *b = args[1]->values;
        EACH_LANE(int64_t, out, sum_lane(temporal_join_lane(a[at], 0), temporal_join_lane(b[at], 0), true));
        return true;
    }
    const Zone *zone = temporal_zone(call, args[0]->type);
    const int64_t *a = temporal_locals(call, zone, args[0]), *b = temporal_locals(call, zone, args[1]);
    EACH_LANE(int64_t, out, sum_lane(a[at], b[at], true));
    return true;
}
LANE_KERNEL(subtract_times)

static bool add_or_subtract(Call *call, const Vector *const *args, Vector *out, Error *err) {
    if (type_is_interval(out->type)) {
        return (type_is_interval(args[0]->type) ? combine_intervals : subtract_times)(call, args, out, err);
    }
    return (out->type->id == TYPE_DATE ? move_date : move_timestamp)(call, args, out, err);
}

static bool refuse(const Binding *binding, Error *err) {
    const Type *const *types = binding->types;
    ErrorParam text = param_format("sqlExpr", "\"%.*s\"", STR_ARG(binding->call_text));
    /* In ANSI mode a string would first have become the other side's type. */
    size_t typed = types[0]->id == TYPE_STRING;
    if (types[0]->id == types[1]->id ||
        (binding->semantics.ansi && types[!typed]->id == TYPE_STRING && type_is_datetime(types[typed]))) {
        return error_set(err, ERR_TEMPORAL_OPERANDS_WRONG, text, param_type("actualDataType", types[typed]));
    }
    return error_set(err, ERR_TEMPORAL_OPERANDS_DIFFER, text, param_type("left", types[0]),
                     param_type("right", types[1]));
}

static bool bind_intervals(Binding *binding, UNUSED Error *err) {
    const Type **types = binding->types;
    types[0] = types[0]->id == TYPE_NULL ? types[1] : types[0];
    types[1] = types[1]->id == TYPE_NULL ? types[0] : types[1];
    binding->result =
        type_interval(MIN(types[0]->first_unit, types[1]->first_unit), MAX(types[0]->last_unit, types[1]->last_unit));
    return true;
}

static bool bind_difference(Binding *binding, Error *err) {
    const Type **types = binding->types;
    if (is_timestamp(types[0]) || is_timestamp(types[1])) {
        for (size_t side = 0; side < 2 && !binding->semantics.ansi; side++) {
            if (types[side]->id == TYPE_STRING) {
                return binding_wrong_type(binding, side, "(\"TIMESTAMP\" or \"TIMESTAMP_NTZ\")", err);
            }
        }
        binding->result = type_of(TYPE_DAY_TIME);
        return temporal_want_timestamps(binding, 0, err);
    }
    if (!coerce_is_implicit(types[0], type_of(TYPE_DATE), binding->semantics.ansi)) {
        return binding_wrong_type(binding, 0, "\"DATE\"", err);
    }
    types[0] = types[1] = type_of(TYPE_DATE);
    binding->result = type_interval(UNIT_DAY, UNIT_DAY);
    return true;
}

static bool bind_move(Binding *binding, Error *err) {
    const Type **moved = &binding->types[0];
    const Type **amount = &binding->types[1];
    *amount = (*amount)->id == TYPE_NULL ? type_of(TYPE_DAY_TIME) : *amount;
    if ((*amount)->id == TYPE_DAY_TIME) {
        bool stays_date = (*moved)->id == TYPE_DATE && (*amount)->last_unit == UNIT_DAY;
        if (!stays_date && !temporal_want_timestamp(binding, 0, err)) {
            return false;
        }
    } else if ((*amount)->id == TYPE_YEAR_MONTH ? !type_is_datetime(*moved) : (*moved)->id != TYPE_DATE) {
        return refuse(binding, err);
    } else if ((*amount)->id != TYPE_YEAR_MONTH && (!type_is_integral(*amount) || (*amount)->id == TYPE_BIGINT)) {
        return binding_wrong_type(binding, 1, "(\"INT\" or \"SMALLINT\" or \"TINYINT\")", err);
    }
    binding->result = *moved;
    return true;
}

static bool bind_operator(Binding *binding, Error *err) {
    const Type *left = binding->types[0];
    const Type *right = binding->types[1];
    bool has_null = left->id == TYPE_NULL || right->id == TYPE_NULL;
    if ((type_is_interval(left) || type_is_interval(right)) && (has_null || left->id == right->id)) {
        return bind_intervals(binding, err);
    }
    bool is_difference = is_timestamp(left) || type_is_datetime(right) || has_null ||
                         (left->id == TYPE_DATE && right->id == TYPE_STRING && binding->semantics.ansi);
    if (subtracts(binding->function) && !type_is_interval(right) && is_difference) {
        return bind_difference(binding, err);
    }
    return bind_move(binding, err);
}

#define OPERATOR(sql_name, traits, which, sentence)                                                                    \
    .name = sql_name, .signature = "any, any -> ?", .summary = sentence, .flags = traits, .variant = which,            \
    .claims = operands_are_temporal, .bind = bind_operator, .kernel = add_or_subtract
#define TRIED (FUNCTION_MAY_BE_NULL | FUNCTION_NEVER_FAILS | FUNCTION_TRY_OPERATOR)

static const Function functions[] = {
    {OPERATOR("+", 0, ADD, "A date, a timestamp or an interval plus an interval, or a date plus days."),
     .rule = RULE_ADD},
    {OPERATOR("-", 0, SUBTRACT, "The interval between two times, or a time or an interval less an interval."),
     .rule = RULE_SUBTRACT},
    {OPERATOR("try_add", TRIED, ADD | TEMPORAL_TRY, "As +, but NULL on overflow."), .rule = RULE_ADD,
     .evaluation = EVALUATE_CATCHING},
    {OPERATOR("try_subtract", TRIED, SUBTRACT | TEMPORAL_TRY, "As -, but NULL on overflow."), .rule = RULE_SUBTRACT,
     .evaluation = EVALUATE_CATCHING},
};
FUNCTION_FAMILY(date_operators, functions);
