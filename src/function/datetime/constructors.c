/* constructors.c: dates and timestamps from fields and from counts since the epoch, and between time zones. */
#include "function/cast/kernels.h"
#include "function/datetime/temporal_lanes.h"
#include "function/lanes/decimal_lanes.h"
#include "function/registry.h"

enum { MICROS_SCALE = 6, SECONDS_ARGUMENT = 5, ZONE_ARGUMENT = 6 };

static bool raises(const Row *row) { return temporal_cast_mode(row->call) == CAST_ANSI; }

static bool field_out_of_bounds(const Row *row, ErrorParam message) {
    return raises(row) ? error_set(row->err, ERR_DATETIME_FIELD_OUT_OF_BOUNDS, message,
                                   param_text("ansiConfig", "\"spark.sql.ansi.enabled\""))
                       : row_return_null(row);
}

static bool no_such_date(const Row *row, CivilDate date) {
    return field_out_of_bounds(row, param_format("rangeMessage", "There is no day %d in month %d of the year %d",
                                                 date.day, date.month, date.year));
}

static CivilDate date_arguments(const Row *row) {
    return (CivilDate){.year = ROW_ARGUMENT(int32_t, row, 0),
                       .month = ROW_ARGUMENT(int32_t, row, 1),
                       .day = ROW_ARGUMENT(int32_t, row, 2)};
}

static inline bool make_date_row(Row *row) {
    CivilDate date = date_arguments(row);
    if (!calendar_is_valid(date)) {
        return no_such_date(row, date);
    }
    return temporal_return_date(row, calendar_days(date));
}

static ALWAYS_INLINE int32_t date_lane(int32_t year, int32_t month, int32_t day) {
    CivilDate date = {.year = year, .month = month, .day = day};
    int32_t days = calendar_days_near(date);
    return calendar_is_valid_near(date) ? days : DEFERRED_32;
}

static ALWAYS_INLINE bool make_date_lanes(UNUSED Call *call, const Vector *const *args, Vector *out) {
    const int32_t *years = args[0]->values, *months = args[1]->values, *days = args[2]->values;
    EACH_LANE(int32_t, out, date_lane(years[at], months[at], days[at]));
    return true;
}
LANE_KERNEL(make_date)

/* NULL unless the argument is a literal that names a zone. */
static const Zone *literal_zone(const Call *call, size_t index) {
    return lanes_have_literal(call, index) ? zone_lookup(vector_str_at(call->constants[index], 0)) : NULL;
}

static bool return_wall_time(const Row *row, WallTime wall) {
    const Zone *zone = row->call->count > ZONE_ARGUMENT && row->out->type->id == TYPE_TIMESTAMP
                           ? zone_find(row_str(row, ZONE_ARGUMENT), row->err)
                           : temporal_zone(row->call, row->out->type);
    if (!zone) {
        return false;
    }
    int64_t instant;
    return zone_instant_of(zone, wall.days, wall.time_of_day, &instant) ? ROW_RETURN(int64_t, row, instant)
                                                                        : temporal_overflowed(row);
}

static inline bool make_timestamp_row(Row *row) {
    CivilDate date = date_arguments(row);
    int32_t hour = ROW_ARGUMENT(int32_t, row, 3);
    int32_t minute = ROW_ARGUMENT(int32_t, row, 4);
    int64_t micros = ROW_ARGUMENT(int64_t, row, SECONDS_ARGUMENT);
    if (micros > MICROS_PER_MINUTE && micros < MICROS_PER_MINUTE + MICROS_PER_SECOND && raises(row)) {
        return error_set(row->err, ERR_INVALID_FRACTION_OF_SECOND,
                         param_format("secAndMicros", "%g", (double)micros / 1e6));
    }
    if (!calendar_is_valid(date)) {
        return no_such_date(row, date);
    }
    if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || micros < 0 || micros > MICROS_PER_MINUTE) {
        return field_out_of_bounds(
            row, param_format("rangeMessage", "There is no time of day %d:%d:%g", hour, minute, (double)micros / 1e6));
    }
    return return_wall_time(row,
                            (WallTime){.days = calendar_days(date),
                                       .time_of_day = hour * MICROS_PER_HOUR + minute * MICROS_PER_MINUTE + micros});
}

static ALWAYS_INLINE int64_t timestamp_lane(int32_t days, uint32_t hour, uint32_t minute, int64_t micros) {
    double time_of_day = (int32_t)(hour * 60 + minute) * (double)MICROS_PER_MINUTE + lane_to_double(micros);
    int64_t local = temporal_join_lane((hour < 24) & (minute < 60) ? days : DEFERRED_32, time_of_day);
    return (micros >= 0) & (micros < MICROS_PER_MINUTE) ? local : DEFERRED_64;
}

static ALWAYS_INLINE bool make_timestamp_lanes(Call *call, const Vector *const *args, Vector *out) {
    bool names_zone = call->count > ZONE_ARGUMENT && out->type->id == TYPE_TIMESTAMP;
    const Zone *zone = names_zone ? literal_zone(call, ZONE_ARGUMENT) : temporal_zone(call, out->type);
    if (!zone) {
        return false;
    }
    Vector dates = {.count = out->count, .values = lanes_room(call, out)};
    make_date_lanes(call, args, &dates);
    const int32_t *days = dates.values;
    const uint32_t *hours = args[3]->values, *minutes = args[4]->values;
    const int64_t *micros = args[SECONDS_ARGUMENT]->values;
    EACH_LANE(int64_t, out, timestamp_lane(days[at], hours[at], minutes[at], micros[at]));
    return temporal_to_instants(zone, out);
}
LANE_KERNEL(make_timestamp)

static inline bool start_of_day_row(Row *row) {
    return return_wall_time(row, (WallTime){.days = ROW_ARGUMENT(int32_t, row, 0), .time_of_day = 0});
}

static bool starts_of_days(Call *call, const Vector *const *args, Vector *out) {
    temporal_starts_of_days(temporal_zone(call, out->type), args[0]->values, out);
    return true;
}
LANE_KERNEL_OVER(start_of_day, starts_of_days)

/* The second argument is a TIME, of which only NULL can be written here. */
static bool bind_time(Binding *binding, Error *err) {
    return binding->count < 2 || binding->types[1]->id == TYPE_NULL || binding_wrong_type(binding, 1, "\"TIME\"", err);
}

static bool bind_seconds(Binding *binding, Error *err) {
    return temporal_want_seconds(binding, SECONDS_ARGUMENT, 16, err);
}

static inline bool count_units_row(Row *row) {
    return ROW_RETURN(int64_t, row, floor_divide(ROW_ARGUMENT(int64_t, row, 0), row->call->function->variant));
}

static ALWAYS_INLINE bool count_units_lanes(Call *call, const Vector *const *args, Vector *out) {
    const int64_t *micros = args[0]->values;
    if (call->function->variant == MICROS_PER_SECOND) {
        EACH_LANE(int64_t, out, calendar_floor_seconds(micros[at]));
    } else {
        EACH_LANE(int64_t, out, floor_divide(micros[at], MICROS_PER_MILLI));
    }
    return true;
}
LANE_KERNEL(count_units)

static inline bool from_units_row(Row *row) {
    int64_t micros;
    if (__builtin_mul_overflow(row_integer(row, 0), row->call->function->variant, &micros)) {
        return error_set(row->err, ERR_DATETIME_OVERFLOW, param_format("operation", "`%s`", row->call->function->name));
    }
    return ROW_RETURN(int64_t, row, micros);
}

static bool scale_units(Call *call, const Vector *const *args, Vector *out) {
    return lanes_rescale(call, args[0], (Rescaling){.added = decimal_digits(call->function->variant) - 1}, out);
}
LANE_KERNEL_OVER(from_units, scale_units)

static inline bool from_seconds_row(Row *row) {
    const Type *type = row->args[0]->type;
    if (type_is_floating(type)) {
        double seconds = row_floating(row, 0);
        return isfinite(seconds) ? ROW_RETURN(int64_t, row, cast_saturate(seconds * MICROS_PER_SECOND, INT64_MAX))
                                 : row_return_null(row);
    }
    if (type_is_integral(type)) {
        int64_t micros;
        return __builtin_mul_overflow((int64_t)row_integer(row, 0), MICROS_PER_SECOND, &micros)
                   ? temporal_overflowed(row)
                   : ROW_RETURN(int64_t, row, micros);
    }
    Decimal seconds = {.unscaled = row_integer(row, 0), .scale = type->scale};
    Int128 micros;
    if (!decimal_rescale(seconds, type_decimal(DECIMAL_MAX_PRECISION, MICROS_SCALE), &micros) ||
        micros != (int64_t)micros) {
        return temporal_overflowed(row);
    }
    if (seconds.scale > MICROS_SCALE &&
        decimal_compare(seconds, (Decimal){.unscaled = micros, .scale = MICROS_SCALE})) {
        return error_set(row->err, ERR_TIMESTAMP_TOO_PRECISE, row_param(row, "secAndMicros", 0));
    }
    return ROW_RETURN(int64_t, row, micros);
}

static ALWAYS_INLINE bool from_seconds_lanes(Call *call, const Vector *const *args, Vector *out) {
    const Type *type = args[0]->type;
    if (type_is_floating(type)) {
        const double *seconds = lanes_doubles(call, args[0]);
        EACH_LANE(int64_t, out, temporal_of_seconds_lane(seconds[at]));
        return true;
    }
    int shift = MICROS_SCALE - (type->id == TYPE_DECIMAL ? type->scale : 0);
    return shift >= 0 && lanes_rescale(call, args[0], (Rescaling){.added = shift}, out);
}
LANE_KERNEL(from_seconds)

static bool bind_from_seconds(Binding *binding, UNUSED Error *err) {
    binding->nullable |= type_is_floating(binding->types[0]);
    return true;
}

/* From the clock of one zone to that of another. False if either is NULL. */
static bool change_clocks(const Zone *from, const Zone *to, const Vector *times, Vector *out) {
    if (!from || !to) {
        return false;
    }
    int64_t *results = memcpy(out->values, times->values, out->count * sizeof(int64_t));
    temporal_to_instants(from, out);
    if (to != zone_utc()) {
        zone_to_locals(to, results, results, out->count);
        for (size_t row = 0, count = out->count; row < count; row++) {
            results[row] = results[row] < DEFERRED_64 + MICROS_PER_DAY ? DEFERRED_64 : results[row];
        }
    }
    return true;
}

static inline bool from_utc_row(Row *row) {
    const Zone *zone = zone_find(row_str(row, 1), row->err);
    return zone && ROW_RETURN(int64_t, row, zone_to_local(zone, ROW_ARGUMENT(int64_t, row, 0)));
}

static bool all_from_utc(Call *call, const Vector *const *args, Vector *out) {
    const Zone *zone = literal_zone(call, 1);
    if (zone) {
        zone_to_locals(zone, args[0]->values, out->values, out->count);
    }
    return zone;
}
LANE_KERNEL_OVER(from_utc, all_from_utc)

static inline bool to_utc_row(Row *row) {
    const Zone *zone = zone_find(row_str(row, 1), row->err);
    return zone && ROW_RETURN(int64_t, row, zone_to_instant(zone, ROW_ARGUMENT(int64_t, row, 0)));
}

static bool all_to_utc(Call *call, const Vector *const *args, Vector *out) {
    return change_clocks(literal_zone(call, 1), zone_utc(), args[0], out);
}
LANE_KERNEL_OVER(to_utc, all_to_utc)

static inline bool convert_zone_row(Row *row) {
    size_t last = row->call->count - 1;
    const Zone *from = last > 1 ? zone_find(row_str(row, 0), row->err) : row->call->semantics.zone;
    const Zone *to = from ? zone_find(row_str(row, last - 1), row->err) : NULL;
    return to && ROW_RETURN(int64_t, row, zone_to_local(to, zone_to_instant(from, ROW_ARGUMENT(int64_t, row, last))));
}

static bool convert_all(Call *call, const Vector *const *args, Vector *out) {
    size_t last = call->count - 1;
    return change_clocks(last > 1 ? literal_zone(call, 0) : call->semantics.zone, literal_zone(call, last - 1),
                         args[last], out);
}
LANE_KERNEL_OVER(convert_zone, convert_all)

#define COUNTING (FUNCTION_NEVER_FAILS | FUNCTION_CASTS_NOTHING)
#define FIELDS "int, int, int, int, int, any"
#define MAKE_TIMESTAMP(sql_name, types, which, sentence)                                                               \
    .name = sql_name, .signature = types, .summary = sentence, .flags = FUNCTION_MAY_BE_NULL, .variant = which,        \
    .bind = bind_seconds, .kernel = make_timestamp
#define START_OF_DAY(sql_name, types, which)                                                                           \
    .name = sql_name, .signature = types, .summary = "The start of a day.",                                            \
    .flags = FUNCTION_MAY_BE_NULL | FUNCTION_CASTS_NOTHING, .variant = which, .bind = bind_time,                       \
    .kernel = start_of_day
#define MAKE_ZONED(name, result, variant, hides_zone, summary)                                                         \
    {MAKE_TIMESTAMP(name, FIELDS ", [string] -> " result, variant, summary),                                           \
     .column.hides_last_argument = (hides_zone)},                                                                      \
    {                                                                                                                  \
        START_OF_DAY(name, "date, [any], [string] -> timestamp", variant)                                              \
    }
#define CONVERT_ZONE(zones)                                                                                            \
    .name = "convert_timezone", .signature = zones ", timestamp_ntz -> timestamp_ntz",                                 \
    .summary = "What the clock shows in the last zone when it shows this time in the first, or in the session's.",     \
    .kernel = convert_zone

static const Function functions[] = {
    {.name = "make_date",
     .signature = "int, int, int -> date",
     .summary = "The date of a year, a month and a day.",
     .flags = FUNCTION_MAY_BE_NULL,
     .kernel = make_date},
    MAKE_ZONED("make_timestamp", "session_timestamp", 0, false,
               "The timestamp of six fields from the year to the seconds, in a zone."),
    MAKE_ZONED("make_timestamp_ltz", "timestamp", 0, false, "The same as make_timestamp."),
    MAKE_ZONED("try_make_timestamp", "session_timestamp", TEMPORAL_TRY, true,
               "As make_timestamp, but NULL for a field out of range."),
    MAKE_ZONED("try_make_timestamp_ltz", "timestamp", TEMPORAL_TRY, false, "The same as try_make_timestamp."),
    {MAKE_TIMESTAMP("make_timestamp_ntz", FIELDS " -> timestamp_ntz", 0,
                    "The timestamp, with no zone, of six fields.")},
    {MAKE_TIMESTAMP("try_make_timestamp_ntz", FIELDS " -> timestamp_ntz", TEMPORAL_TRY,
                    "As make_timestamp_ntz, but NULL for a field out of range.")},
    {START_OF_DAY("make_timestamp_ntz", "date, any -> timestamp_ntz", 0)},
    {START_OF_DAY("try_make_timestamp_ntz", "date, any -> timestamp_ntz", TEMPORAL_TRY)},
    {.name = "unix_date",
     .signature = "date -> int",
     .summary = "The days since 1970-01-01.",
     .flags = COUNTING,
     .kernel = cast_share_values},
    {.name = "date_from_unix_date",
     .signature = "int -> date",
     .summary = "The date a number of days after 1970-01-01.",
     .flags = FUNCTION_NEVER_FAILS,
     .kernel = cast_share_values},
    {.name = "unix_seconds",
     .signature = "timestamp -> bigint",
     .summary = "The seconds since the epoch.",
     .flags = COUNTING,
     .variant = MICROS_PER_SECOND,
     .kernel = count_units},
    {.name = "unix_millis",
     .signature = "timestamp -> bigint",
     .summary = "The milliseconds since the epoch.",
     .flags = COUNTING,
     .variant = MICROS_PER_MILLI,
     .kernel = count_units},
    {.name = "unix_micros",
     .signature = "timestamp -> bigint",
     .summary = "The microseconds since the epoch.",
     .flags = COUNTING,
     .kernel = cast_share_values},
    {.name = "timestamp_seconds",
     .signature = "numeric -> timestamp",
     .summary = "The timestamp a number of seconds after the epoch.",
     .flags = FUNCTION_CASTS_NOTHING,
     .bind = bind_from_seconds,
     .kernel = from_seconds},
    {.name = "timestamp_millis",
     .signature = "integral -> timestamp",
     .summary = "The timestamp a number of milliseconds after the epoch.",
     .variant = MICROS_PER_MILLI,
     .kernel = from_units},
    {.name = "timestamp_micros",
     .signature = "integral -> timestamp",
     .summary = "The timestamp a number of microseconds after the epoch.",
     .flags = FUNCTION_NEVER_FAILS,
     .variant = 1,
     .kernel = from_units},
    {.name = "from_utc_timestamp",
     .signature = "timestamp, string -> timestamp",
     .summary = "Moves a timestamp ahead by a zone's offset.",
     .kernel = from_utc},
    {.name = "to_utc_timestamp",
     .signature = "timestamp, string -> timestamp",
     .summary = "Moves a timestamp back by a zone's offset.",
     .kernel = to_utc},
    {CONVERT_ZONE("string"), .column.patterns = BY_COUNT([2] = "convert_timezone(current_timezone(), $1, $2)")},
    {CONVERT_ZONE("string, string")},
};
FUNCTION_FAMILY(date_making, functions);
