/* fields.c: the parts of a date, a timestamp or an interval: year(), hour(), extract() and their kin. */
#include "function/coerce.h"
#include "function/datetime/temporal_lanes.h"
#include "function/registry.h"
#include "value/datetime/interval_text.h"

/* Those that an interval has come first, and are its units. */
typedef enum DatePart {
    YEAR = UNIT_YEAR,
    MONTH = UNIT_MONTH,
    DAY = UNIT_DAY,
    HOUR = UNIT_HOUR,
    MINUTE = UNIT_MINUTE,
    EXACT_SECOND = UNIT_SECOND,
    SECOND,
    QUARTER,
    WEEK,
    YEAR_OF_WEEK,
    DAY_OF_YEAR,
    DAY_FROM_SUNDAY, /* from 1 */
    DAY_FROM_MONDAY, /* from 1 */
    WEEKDAY,         /* from 0, on Monday */
} DatePart;

static const Keyword part_names[] = {
    {.name = "YEAR", .meaning = YEAR},
    {.name = "Y", .meaning = YEAR},
    {.name = "YEARS", .meaning = YEAR},
    {.name = "YR", .meaning = YEAR},
    {.name = "YRS", .meaning = YEAR},
    {.name = "YEAROFWEEK", .meaning = YEAR_OF_WEEK},
    {.name = "QUARTER", .meaning = QUARTER},
    {.name = "QTR", .meaning = QUARTER},
    {.name = "MONTH", .meaning = MONTH},
    {.name = "MON", .meaning = MONTH},
    {.name = "MONS", .meaning = MONTH},
    {.name = "MONTHS", .meaning = MONTH},
    {.name = "WEEK", .meaning = WEEK},
    {.name = "W", .meaning = WEEK},
    {.name = "WEEKS", .meaning = WEEK},
    {.name = "DAY", .meaning = DAY},
    {.name = "D", .meaning = DAY},
    {.name = "DAYS", .meaning = DAY},
    {.name = "DAYOFWEEK", .meaning = DAY_FROM_SUNDAY},
    {.name = "DOW", .meaning = DAY_FROM_SUNDAY},
    {.name = "DAYOFWEEK_ISO", .meaning = DAY_FROM_MONDAY},
    {.name = "DOW_ISO", .meaning = DAY_FROM_MONDAY},
    {.name = "DOY", .meaning = DAY_OF_YEAR},
    {.name = "HOUR", .meaning = HOUR},
    {.name = "H", .meaning = HOUR},
    {.name = "HOURS", .meaning = HOUR},
    {.name = "HR", .meaning = HOUR},
    {.name = "HRS", .meaning = HOUR},
    {.name = "MINUTE", .meaning = MINUTE},
    {.name = "M", .meaning = MINUTE},
    {.name = "MIN", .meaning = MINUTE},
    {.name = "MINS", .meaning = MINUTE},
    {.name = "MINUTES", .meaning = MINUTE},
    {.name = "SECOND", .meaning = EXACT_SECOND},
    {.name = "S", .meaning = EXACT_SECOND},
    {.name = "SEC", .meaning = EXACT_SECOND},
    {.name = "SECONDS", .meaning = EXACT_SECOND},
    {.name = "SECS", .meaning = EXACT_SECOND},
    {.name = NULL},
};

static bool is_on_the_clock(DatePart part) { return part >= HOUR && part <= SECOND; }

static ALWAYS_INLINE int32_t part_of_civil(CivilDate date, DatePart part) {
    switch (part) {
    case YEAR: return date.year;
    case MONTH: return date.month;
    case DAY: return date.day;
    default: return (date.month + 2) / 3; /* the quarter */
    }
}

static ALWAYS_INLINE int32_t part_of_near_date(int32_t days, DatePart part) {
    int32_t weekday = calendar_weekday_near(days), thursday = (int32_t)((uint32_t)days + (uint32_t)(3 - weekday));
    switch (part) {
    case WEEK: return (int32_t)(((uint32_t)calendar_day_of_year_near(thursday) + 6) / 7);
    case YEAR_OF_WEEK: return calendar_date_near(thursday).year;
    case DAY_OF_YEAR: return calendar_day_of_year_near(days);
    case DAY_FROM_SUNDAY: return weekday == 6 ? 1 : weekday + 2;
    case DAY_FROM_MONDAY: return weekday + 1;
    case WEEKDAY: return weekday;
    default: return part_of_civil(calendar_date_near(days), part);
    }
}

static ALWAYS_INLINE bool near_loop(const int32_t *restrict days, int32_t *restrict out, size_t count, DatePart part) {
    int far = 0;
    for (size_t row = 0; row < count; row++) {
        far |= !calendar_is_near(days[row]);
        out[row] = part_of_near_date(days[row], part);
    }
    return !far;
}

/* Returns false if some date was not near. */
static ALWAYS_INLINE bool near_parts_body(const int32_t *days, int32_t *out, size_t count, DatePart part) {
    switch (part) {
    case YEAR: return near_loop(days, out, count, YEAR);
    case MONTH: return near_loop(days, out, count, MONTH);
    case DAY: return near_loop(days, out, count, DAY);
    case QUARTER: return near_loop(days, out, count, QUARTER);
    case WEEK: return near_loop(days, out, count, WEEK);
    case YEAR_OF_WEEK: return near_loop(days, out, count, YEAR_OF_WEEK);
    case DAY_OF_YEAR: return near_loop(days, out, count, DAY_OF_YEAR);
    case DAY_FROM_SUNDAY: return near_loop(days, out, count, DAY_FROM_SUNDAY);
    case DAY_FROM_MONDAY: return near_loop(days, out, count, DAY_FROM_MONDAY);
    default: return near_loop(days, out, count, WEEKDAY);
    }
}
SIMD_WIDE_FUNCTION(bool, near_parts, (const int32_t *days, int32_t *out, size_t count, DatePart part),
                   (days, out, count, part))

static int32_t part_of_date(int32_t days, DatePart part) {
    int32_t week_year;
    switch (part) {
    case WEEK: return calendar_iso_week(days, &week_year);
    case YEAR_OF_WEEK: calendar_iso_week(days, &week_year); return week_year;
    case DAY_OF_YEAR: return calendar_day_of_year(days);
    case DAY_FROM_SUNDAY: return (calendar_weekday(days) + 1) % 7 + 1;
    case DAY_FROM_MONDAY: return calendar_weekday(days) + 1;
    case WEEKDAY: return calendar_weekday(days);
    default: return part_of_civil(calendar_date(days), part);
    }
}

static void parts_of_dates(const int32_t *days, DatePart part, Vector *out) {
    int32_t *parts = out->values;
    if (near_parts(days, parts, out->count, part)) {
        return;
    }
    for (size_t row = 0; row < out->count; row++) {
        parts[row] = part_of_date(days[row], part);
    }
}

/* How many units have passed since the start of the next larger one, of which there are `cycle`. */
static ALWAYS_INLINE double clock_lane(int64_t local, double unit, double cycle) {
    double time = calendar_split(local).time_of_day;
    return calendar_whole_units(time, unit) - cycle * calendar_whole_units(time, unit * cycle);
}

static ALWAYS_INLINE void parts_of_clock_body(const int64_t *locals, DatePart part, Vector *out) {
    double unit = (double)interval_unit_size(part == SECOND ? UNIT_SECOND : (IntervalUnit)part);
    if (part == EXACT_SECOND) {
        EACH_LANE(int64_t, out, lane_to_integer(clock_lane(locals[at], 1, MICROS_PER_MINUTE)));
    } else {
        EACH_LANE(int32_t, out, clock_lane(locals[at], unit, 60));
    }
}
SIMD_WIDE_PROCEDURE(parts_of_clock, (const int64_t *locals, DatePart part, Vector *out), (locals, part, out))

static void parts_of_timestamps(const Call *call, const Vector *timestamps, DatePart part, Vector *out) {
    const Zone *zone = temporal_zone(call, timestamps->type);
    const int64_t *instants = timestamps->values, *locals = temporal_locals(call, zone, timestamps);
    if (locals != instants && lanes_bit_length(instants, out->count) > 62) {
        /* On the first and the last day, the clock's time may not fit a number. */
        Vector times = {.count = out->count, .values = lanes_room(call, out)};
        EACH_LANE(int64_t, &times, temporal_wall_time(zone, instants[at]).time_of_day);
        locals = times.values;
    }
    parts_of_clock(locals, part, out);
}

static void parts_of_intervals(const Call *call, const Vector *intervals, IntervalUnit unit, Vector *out) {
    const int64_t *values = lanes_integers(call, intervals);
    switch (unit) {
    case UNIT_YEAR: EACH_LANE(int32_t, out, (int32_t)values[at] / 12); break;
    case UNIT_MONTH: EACH_LANE(int8_t, out, (int32_t)values[at] % 12); break;
    case UNIT_DAY: EACH_LANE(int32_t, out, values[at] / MICROS_PER_DAY); break;
    case UNIT_HOUR: EACH_LANE(int8_t, out, values[at] / MICROS_PER_HOUR % 24); break;
    case UNIT_MINUTE: EACH_LANE(int8_t, out, values[at] / MICROS_PER_MINUTE % 60); break;
    default: EACH_LANE(int64_t, out, values[at] % MICROS_PER_MINUTE);
    }
}

static void parts_of_calendars(const CalendarInterval *intervals, DatePart part, Vector *out) {
    for (size_t row = 0; row < out->count; row++) {
        CalendarInterval value = intervals[row];
        int64_t parts[] = {value.months / 12,
                           value.months % 12,
                           value.days,
                           value.micros / MICROS_PER_HOUR % 24,
                           value.micros / MICROS_PER_MINUTE % 60,
                           value.micros % MICROS_PER_MINUTE};
        parts[DAY] += value.micros / MICROS_PER_DAY;
        vector_set_integer(out, row, parts[part]);
    }
}

static void compute_parts(const Call *call, const Vector *source, DatePart part, Vector *out) {
    if (source->type->id == TYPE_CALENDAR) {
        parts_of_calendars(source->values, part, out);
    } else if (type_is_interval(source->type)) {
        parts_of_intervals(call, source, (IntervalUnit)part, out);
    } else if (is_on_the_clock(part)) {
        parts_of_timestamps(call, source, part, out);
    } else {
        parts_of_dates(source->values, part, out);
    }
}

static bool named_part(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    compute_parts(call, args[0], (DatePart)call->function->variant, out);
    return true;
}

static bool extract(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    if (!vector_is_valid(args[0], 0)) {
        memset(out->values, 0, (size_t)out->count * out->type->width);
        return true;
    }
    compute_parts(call, args[1], (DatePart)temporal_find_keyword(part_names, vector_str_at(args[0], 0)), out);
    return true;
}

static bool bind_extracted(Binding *binding, DatePart part, Error *err) {
    const Type *source = binding->types[1];
    bool is_interval = type_is_interval(source) || source->id == TYPE_CALENDAR;
    bool is_small = is_interval && part != YEAR && part != DAY;
    TypeId integer = is_small ? TYPE_TINYINT : TYPE_INT;
    binding->result = part == EXACT_SECOND ? type_decimal(8, 6) : type_of(integer);
    if (is_interval) {
        return true;
    }
    if (is_on_the_clock(part)) {
        return temporal_want_timestamp(binding, 1, err);
    }
    if (!coerce_is_implicit(source, type_of(TYPE_DATE), binding->semantics.ansi)) {
        return binding_wrong_type(binding, 1, "\"DATE\"", err);
    }
    binding->types[1] = type_of(TYPE_DATE);
    return true;
}

static bool bind_extract(Binding *binding, Error *err) {
    const Vector *name = binding->constants[0];
    if (!name) {
        return error_set(err, ERR_ARGUMENT_NOT_CONSTANT, param_id("funcName", str_from(binding->function->name)),
                         param_id("paramName", STR("field")), param_text("paramType", "\"STRING\""));
    }
    if (!vector_is_valid(name, 0)) {
        binding->result = type_of(TYPE_DOUBLE);
        return true;
    }
    const Type *source = binding->types[1];
    int part = name->type->id == TYPE_STRING ? temporal_find_keyword(part_names, vector_str_at(name, 0)) : -1;
    if (part < 0 || (source->id == TYPE_CALENDAR && part > EXACT_SECOND) ||
        (type_is_interval(source) && (part < (int)source->first_unit || part > (int)source->last_unit))) {
        return error_set(err, ERR_INVALID_EXTRACT_FIELD, param_value("field", name, 0, binding->semantics.zone),
                         param_format("expr", "\"%.*s\"", STR_ARG(binding->argument_texts[1])));
    }
    return bind_extracted(binding, (DatePart)part, err);
}

static bool bind_clock_part(Binding *binding, Error *err) { return temporal_want_timestamp(binding, 0, err); }

/* The row's variant is WEEKDAY or MONTH. */
static bool name_part(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    DatePart part = (DatePart)call->function->variant;
    StringView names[13];
    for (int32_t value = part == MONTH; value <= (part == MONTH ? 12 : 6); value++) {
        const char *name = part == MONTH ? calendar_month_name(value) : calendar_weekday_name(value);
        names[value] = view_make((Str){.data = name, .size = 3});
    }
    Vector parts = {.count = out->count, .values = lanes_room(call, out)};
    parts_of_dates(args[0]->values, part, &parts);
    for (size_t row = 0; row < parts.count; row++) {
        ((StringView *)out->values)[row] = names[((const int32_t *)parts.values)[row]];
    }
    return true;
}

#define DATE_PART(sql_name, part, sentence)                                                                            \
    .name = sql_name, .signature = "date -> int", .summary = sentence, .flags = FUNCTION_NEVER_FAILS, .variant = part, \
    .kernel = named_part
#define CLOCK_PART(sql_name, part, sentence)                                                                           \
    .name = sql_name, .signature = "any -> int", .summary = sentence, .flags = FUNCTION_NEVER_FAILS, .variant = part,  \
    .bind = bind_clock_part, .kernel = named_part
#define EXTRACT(sql_name)                                                                                              \
    .name = sql_name, .signature = "string, any -> ?",                                                                 \
    .summary = "A named field of a date, a timestamp or an interval.", .flags = FUNCTION_NEVER_FAILS,                  \
    .bind = bind_extract, .kernel = extract

static const Function functions[] = {
    {DATE_PART("year", YEAR, "The year of a date.")},
    {DATE_PART("quarter", QUARTER, "The quarter of a date, from 1 to 4.")},
    {DATE_PART("month", MONTH, "The month of a date, from 1 to 12.")},
    {DATE_PART("day", DAY, "The day of the month."), .aliases = WORDS("dayofmonth")},
    {DATE_PART("dayofyear", DAY_OF_YEAR, "The day of the year, from 1.")},
    {DATE_PART("dayofweek", DAY_FROM_SUNDAY, "The day of the week, from 1 for Sunday.")},
    {DATE_PART("weekday", WEEKDAY, "The day of the week, from 0 for Monday.")},
    {DATE_PART("weekofyear", WEEK, "The ISO 8601 week of a date.")},
    {CLOCK_PART("hour", HOUR, "The hour of a timestamp.")},
    {CLOCK_PART("minute", MINUTE, "The minute of a timestamp.")},
    {CLOCK_PART("second", SECOND, "The whole second of a timestamp.")},
    {EXTRACT("extract"), .column.patterns = BY_COUNT([2] = "extract($1 FROM $2)")},
    {EXTRACT("date_part")},
    {EXTRACT("datepart"), .column.patterns = BY_COUNT([2] = "datepart($1 FROM $2)")},
    {.name = "dayname",
     .signature = "date -> string",
     .summary = "The day of the week in three letters.",
     .flags = FUNCTION_NEVER_FAILS,
     .variant = WEEKDAY,
     .kernel = name_part},
    {.name = "monthname",
     .signature = "date -> string",
     .summary = "The month in three letters.",
     .flags = FUNCTION_NEVER_FAILS,
     .variant = MONTH,
     .kernel = name_part},
};
FUNCTION_FAMILY(date_fields, functions);
