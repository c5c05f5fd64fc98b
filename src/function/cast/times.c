/* times.c: casts among dates, timestamps, intervals and numbers. */
#include "function/cast/kernels.h"
#include "function/datetime/temporal_lanes.h"
#include "function/lanes/decimal_lanes.h"
#include "value/datetime/interval_text.h"

enum { MICROS_SCALE = 6 };

static bool raises(const Row *row) { return cast_mode_raises(cast_mode(row->call)); }
/* For the casts that fail in legacy mode too. */
static bool is_not_try(const Row *row) { return cast_mode(row->call) != CAST_TRY; }

static inline bool date_to_timestamp_row(Row *row) {
    int64_t micros;
    return zone_instant_of(temporal_zone(row->call, row->out->type), ROW_ARGUMENT(int32_t, row, 0), 0, &micros)
               ? ROW_RETURN(int64_t, row, micros)
               : cast_overflowed(row, is_not_try(row));
}

static bool starts_of_days(Call *call, const Vector *const *args, Vector *out) {
    temporal_starts_of_days(temporal_zone(call, out->type), args[0]->values, out);
    return true;
}
LANE_KERNEL_OVER(date_to_timestamp, starts_of_days)

static inline bool timestamp_to_date_row(Row *row) {
    int64_t instant = ROW_ARGUMENT(int64_t, row, 0);
    return ROW_RETURN(
        int32_t, row,
        calendar_wall_time(instant, zone_offset(temporal_zone(row->call, row->args[0]->type), instant)).days);
}

static bool days_of_timestamps(Call *call, const Vector *const *args, Vector *out) {
    temporal_days_of_locals(temporal_locals(call, temporal_zone(call, args[0]->type), args[0]), out);
    return true;
}
LANE_KERNEL_OVER(timestamp_to_date, days_of_timestamps)

static bool instant_to_local(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    out->values = (void *)temporal_locals(call, call->semantics.zone, args[0]);
    return true;
}

static inline bool local_to_instant_row(Row *row) {
    return ROW_RETURN(int64_t, row, zone_to_instant(row->call->semantics.zone, ROW_ARGUMENT(int64_t, row, 0)));
}

static bool instants_of_locals(Call *call, const Vector *const *args, Vector *out) {
    memcpy(out->values, args[0]->values, out->count * sizeof(int64_t));
    return temporal_to_instants(call->semantics.zone, out);
}
LANE_KERNEL_OVER(local_to_instant, instants_of_locals)

static inline bool timestamp_to_number_row(Row *row) {
    const Type *to = row->out->type;
    int64_t micros = ROW_ARGUMENT(int64_t, row, 0);
    double seconds = (double)micros / MICROS_PER_SECOND;
    if (to->id == TYPE_BOOLEAN) {
        return ROW_RETURN(bool, row, micros);
    }
    if (type_is_floating(to)) {
        return row_return_floating(row, seconds);
    }
    Int128 exact = floor_divide(micros, MICROS_PER_SECOND);
    if (to->id != TYPE_DECIMAL) {
        return row_result_holds(row, exact) ? row_return_integer(row, exact) : cast_overflowed(row, raises(row));
    }
    return decimal_from_double(seconds, to, &exact) ? row_return_integer(row, exact)
                                                    : cast_out_of_decimal_range(row, raises(row));
}

static ALWAYS_INLINE bool timestamp_to_number_lanes(Call *call, const Vector *const *args, Vector *out) {
    const int64_t *micros = args[0]->values;
    if (out->type->id == TYPE_DOUBLE) {
        EACH_LANE(double, out, (double)micros[at] / MICROS_PER_SECOND);
        return true;
    }
    if (!type_is_integral(out->type)) {
        return false;
    }
    Vector results = lanes_integer_results(call, out);
    EACH_LANE(int64_t, &results, calendar_floor_seconds(micros[at]));
    lanes_store_integers(&results, out);
    return true;
}
LANE_KERNEL(timestamp_to_number)

static inline bool floating_to_timestamp_row(Row *row) {
    double seconds = row_floating(row, 0);
    if (!isfinite(seconds)) {
        return cast_malformed(row, raises(row));
    }
    double micros = seconds * MICROS_PER_SECOND;
    return fabs(micros) > 0x1p63 && cast_mode(row->call) != CAST_LEGACY
               ? cast_overflowed(row, raises(row))
               : ROW_RETURN(int64_t, row, cast_saturate(micros, INT64_MAX));
}

static ALWAYS_INLINE bool floating_to_timestamp_lanes(Call *call, const Vector *const *args, Vector *out) {
    const double *seconds = lanes_doubles(call, args[0]);
    EACH_LANE(int64_t, out, temporal_of_seconds_lane(seconds[at]));
    return true;
}
LANE_KERNEL(floating_to_timestamp)

static inline bool exact_to_timestamp_row(Row *row) {
    const Type *from = row->args[0]->type;
    Int128 value = row_integer(row, 0);
    if (from->id == TYPE_DECIMAL) {
        return ROW_RETURN(int64_t, row,
                          from->scale > MICROS_SCALE ? (UInt128)(value / decimal_powers[from->scale - MICROS_SCALE])
                                                     : (UInt128)value * decimal_powers[MICROS_SCALE - from->scale]);
    }
    value *= from->id == TYPE_BOOLEAN ? 1 : MICROS_PER_SECOND;
    return ROW_RETURN(int64_t, row, MAX(MIN(value, INT64_MAX), INT64_MIN));
}

static bool scale_seconds(Call *call, const Vector *const *args, Vector *out) {
    const Type *from = args[0]->type;
    if (from->id == TYPE_BOOLEAN) {
        return false;
    }
    int shift = MICROS_SCALE - (from->id == TYPE_DECIMAL ? from->scale : 0);
    return lanes_rescale(call, args[0],
                         (Rescaling){.dropped = MAX(-shift, 0), .rounding = ROUND_DOWN, .added = MAX(shift, 0)}, out);
}
LANE_KERNEL_OVER(exact_to_timestamp, scale_seconds)

static inline bool interval_to_interval_row(Row *row) {
    IntervalUnit last = row->out->type->last_unit;
    Int128 value = row_integer(row, 0);
    return row_return_integer(row, last == UNIT_SECOND ? value : value - value % interval_unit_size(last));
}
ROW_KERNEL(interval_to_interval)

/* A fraction of the last unit is kept, though the interval is printed without it. */
static inline bool exact_to_interval_row(Row *row) {
    const Type *from = row->args[0]->type;
    Decimal amount = {.unscaled = row_integer(row, 0), .scale = from->id == TYPE_DECIMAL ? from->scale : 0};
    Decimal unit = {.unscaled = interval_unit_size(row->out->type->last_unit), .scale = 0};
    Int128 value;
    return decimal_multiply(amount, unit, type_decimal(DECIMAL_MAX_PRECISION, 0), &value) &&
                   row_result_holds(row, value)
               ? row_return_integer(row, value)
               : cast_overflowed(row, is_not_try(row));
}
ROW_KERNEL(exact_to_interval)

static inline bool interval_to_exact_row(Row *row) {
    IntervalUnit last = row->args[0]->type->last_unit;
    Int128 value = row_integer(row, 0);
    Int128 units = value / interval_unit_size(last);
    if (row->out->type->id != TYPE_DECIMAL) {
        return row_result_holds(row, units) ? row_return_integer(row, units) : cast_overflowed(row, is_not_try(row));
    }
    Decimal amount = last == UNIT_SECOND ? (Decimal){.unscaled = value, .scale = MICROS_SCALE}
                                         : (Decimal){.unscaled = units, .scale = 0};
    return decimal_rescale(amount, row->out->type, &value) ? row_return_integer(row, value)
                                                           : cast_out_of_decimal_range(row, is_not_try(row));
}
ROW_KERNEL(interval_to_exact)

Kernel *cast_choose_for_times(const Type *from, const Type *to) {
    if (type_is_interval(to)) {
        return type_is_interval(from) ? interval_to_interval : exact_to_interval;
    }
    if (!type_is_datetime(to)) {
        return type_is_interval(from) ? interval_to_exact : timestamp_to_number;
    }
    switch (from->id) {
    case TYPE_DATE: return date_to_timestamp;
    case TYPE_TIMESTAMP: return to->id == TYPE_DATE ? timestamp_to_date : instant_to_local;
    case TYPE_TIMESTAMP_NTZ: return to->id == TYPE_DATE ? timestamp_to_date : local_to_instant;
    default: return type_is_floating(from) ? floating_to_timestamp : exact_to_timestamp;
    }
}
