/* fields.c: the parts of a date, a timestamp or an interval: year(), hour(), extract() and their kin. */
#include "base/os/simd.h"
#include "function/coerce.h"
#include "function/datetime/temporal.h"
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

static ALWAYS_INLINE bool near_loop(const int32_t *restrict days, int32_t *restrict out, size_t count, DatePart part) {
    int far = 0;
    for (size_t row = 0; row < count; row++) {
        far |= !calendar_is_near(days[row]);
        out[row] = part_of_civil(calendar_date_near(days[row]), part);
    }
    return !far;
}

/* The everyday parts of everyday dates. Returns false if it could not give them all. */
static ALWAYS_INLINE bool near_parts_body(const int32_t *days, int32_t *out, size_t count, DatePart part) {
    switch (part) {
    case YEAR: return near_loop(days, out, count, YEAR);
    case MONTH: return near_loop(days, out, count, MONTH);
    case DAY: return near_loop(days, out, count, DAY);
    case QUARTER: return near_loop(days, out, count, QUARTER);
    default: return false;
    }
}
SIMD_FUNCTION(bool, near_parts, (const int32_t *days, int32_t *out, size_t count, DatePart part),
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

static void parts_of_timestamps(const int64_t *instants, const Zone *zone, DatePart part, Vector *out) {
    for (size_t row = 0; row < out->count; row++) {
        int64_t time = temporal_wall_time(zone, instants[row]).time_of_day;
        switch (part) {
        case EXACT_SECOND: ((int64_t *)out->values)[row] = time % MICROS_PER_MINUTE; break;
        case HOUR: ((int32_t *)out->values)[row] = (int32_t)(time / MICROS_PER_HOUR); break;
        case MINUTE: ((int32_t *)out->values)[row] = (int32_t)(time / MICROS_PER_MINUTE % 60); break;
        default: ((int32_t *)out->values)[row] = (int32_t)(time / MICROS_PER_SECOND % 60); break;
        }
    }
}

static void parts_of_intervals(const Vector *intervals, IntervalUnit unit, Vector *out) {
    bool leads = unit == UNIT_YEAR || unit == UNIT_DAY;
    for (size_t row = 0; row < out->count; row++) {
        int64_t value = (int64_t)vector_integer_at(intervals, row);
        value = leads ? value : value % interval_unit_size(unit - 1);
        vector_set_integer(out, row, unit == UNIT_SECOND ? value : value / interval_unit_size(unit));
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
        parts_of_intervals(source, (IntervalUnit)part, out);
    } else if (is_on_the_clock(part)) {
        parts_of_timestamps(source->values, temporal_zone(call, source->type), part, out);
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

static inline bool day_name_row(Row *row) {
    return row_return_str(
        row, (Str){.data = calendar_weekday_name(calendar_weekday(ROW_ARGUMENT(int32_t, row, 0))), .size = 3});
}
ROW_KERNEL(day_name)

static inline bool month_name_row(Row *row) {
    return row_return_str(
        row, (Str){.data = calendar_month_name(calendar_date(ROW_ARGUMENT(int32_t, row, 0)).month), .size = 3});
}
ROW_KERNEL(month_name)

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
     .kernel = day_name},
    {.name = "monthname",
     .signature = "date -> string",
     .summary = "The month in three letters.",
     .flags = FUNCTION_NEVER_FAILS,
     .kernel = month_name},
};
FUNCTION_FAMILY(date_fields, functions);
