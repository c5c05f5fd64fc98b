/* interval_text.c: the SQL standard's interval strings, and Spark's lists of amounts and units. */
#include "value/datetime/interval_text.h"

#include "value/datetime/calendar.h"
#include "value/datetime/date_text.h"
#include "value/number/number_text.h"
#include "value/scanner.h"

static const struct {
    const char *name;
    int64_t size;
    char separator; /* before it, when it is not the first */
    int limit;      /* when it is not the first */
    size_t digits;  /* the most, when it is the first */
} units[] = {
    [UNIT_YEAR] = {.name = "YEAR", .size = 12, .separator = 0, .limit = 0, .digits = SIZE_MAX},
    [UNIT_MONTH] = {.name = "MONTH", .size = 1, .separator = '-', .limit = 12, .digits = SIZE_MAX},
    [UNIT_DAY] = {.name = "DAY", .size = MICROS_PER_DAY, .separator = 0, .limit = 0, .digits = 9},
    [UNIT_HOUR] = {.name = "HOUR", .size = MICROS_PER_HOUR, .separator = ' ', .limit = 24, .digits = 10},
    [UNIT_MINUTE] = {.name = "MINUTE", .size = MICROS_PER_MINUTE, .separator = ':', .limit = 60, .digits = 12},
    [UNIT_SECOND] = {.name = "SECOND", .size = MICROS_PER_SECOND, .separator = ':', .limit = 60, .digits = 13},
};

enum { FRACTION_DIGITS = 9 };

const char *interval_unit_name(IntervalUnit unit) { return units[unit].name; }
int64_t interval_unit_size(IntervalUnit unit) { return units[unit].size; }

/* Stops growing once it is past any interval. */
static Int128 digits_value(Str digits) {
    Int128 value = 0;
    for (size_t at = 0; at < digits.size && !(value >> 70); at++) {
        value = value * 10 + (digits.data[at] - '0');
    }
    return value;
}

typedef struct IntervalFields {
    Int128 total;
    bool in_range; /* no later field is as large as the unit before it */
} IntervalFields;

/* "[+-]1 02:03:04.5", or the stretch of that which `type` has. */
static bool take_fields(Scanner *in, const Type *type, IntervalFields *fields) {
    bool negative = scanner_take_sign(in);
    *fields = (IntervalFields){.total = 0, .in_range = true};
    for (IntervalUnit unit = type->first_unit; unit <= type->last_unit; unit++) {
        bool first = unit == type->first_unit;
        if (!first && !scanner_take(in, units[unit].separator)) {
            return false;
        }
        Str digits = scanner_take_digits(in);
        if (!digits.size || digits.size > (first || unit == UNIT_MONTH ? units[unit].digits : 2)) {
            return false;
        }
        fields->in_range &= first || digits_value(digits) < units[unit].limit;
        fields->total += digits_value(digits) * units[unit].size;
    }
    if (type->last_unit == UNIT_SECOND && scanner_take(in, '.')) {
        Str digits = scanner_take_digits(in);
        if (!digits.size || digits.size > FRACTION_DIGITS) {
            return false;
        }
        fields->total += digits_as_micros(digits);
    }
    fields->total = negative ? -fields->total : fields->total;
    return true;
}

static bool take_keyword(Scanner *in, const char *word) {
    return scanner_take_blanks(in) && scanner_take_word(in, word);
}

/* What follows INTERVAL in a literal. */
static bool take_literal(Scanner *in, const Type *type, IntervalFields *fields) {
    if (!scanner_take_blanks(in)) {
        return false;
    }
    bool negative = scanner_take_sign(in);
    if (!scanner_take(in, '\'') || !take_fields(in, type, fields) || !scanner_take(in, '\'') ||
        !take_keyword(in, units[type->first_unit].name)) {
        return false;
    }
    fields->total = negative ? -fields->total : fields->total;
    return type->first_unit == type->last_unit ||
           (take_keyword(in, "TO") && take_keyword(in, units[type->last_unit].name));
}

static bool fits(Int128 total, bool months) { return months ? total == (int32_t)total : total == (int64_t)total; }

bool interval_parse(Str text, const Type *type, int64_t *value, Error *err) {
    bool months = type->id == TYPE_YEAR_MONTH;
    Scanner in = scanner_over(number_trim(text));
    IntervalFields fields;
    bool matched =
        scanner_take_word(&in, "INTERVAL") ? take_literal(&in, type, &fields) : take_fields(&in, type, &fields);
    if (!matched || !scanner_done(&in)) {
        return error_set(err, months ? ERR_INTERVAL_UNMATCHED_YEAR_MONTH : ERR_INTERVAL_UNMATCHED_DAY_TIME,
                         param_str("input", text), param_type("typeName", type));
    }
    if (!fields.in_range || !fits(fields.total, months)) {
        return error_set(err, ERR_INTERVAL_PARSING, param_str("input", text),
                         param_text("interval", months ? "year-month" : "day-time"));
    }
    *value = (int64_t)fields.total;
    return true;
}

static const struct {
    const char *name;
    IntervalUnit unit;
    int64_t size; /* in months, days or microseconds */
} listed_units[] = {
    {.name = "year", .unit = UNIT_YEAR, .size = 12},
    {.name = "month", .unit = UNIT_MONTH, .size = 1},
    {.name = "week", .unit = UNIT_DAY, .size = 7},
    {.name = "day", .unit = UNIT_DAY, .size = 1},
    {.name = "hour", .unit = UNIT_HOUR, .size = MICROS_PER_HOUR},
    {.name = "minute", .unit = UNIT_MINUTE, .size = MICROS_PER_MINUTE},
    {.name = "second", .unit = UNIT_SECOND, .size = MICROS_PER_SECOND},
    {.name = "millisecond", .unit = UNIT_SECOND, .size = MICROS_PER_MILLI},
    {.name = "microsecond", .unit = UNIT_SECOND, .size = 1},
};

typedef struct IntervalAmount {
    bool negative;
    Int128 whole;
    Str fraction; /* absent if there is no point */
} IntervalAmount;

static ErrorCondition take_amount(Scanner *in, IntervalAmount *amount) {
    *amount = (IntervalAmount){.negative = scanner_take_sign(in)};
    scanner_take_blanks(in);
    if (scanner_done(in)) {
        return ERR_INTERVAL_MISSING_NUMBER;
    }
    Str whole = scanner_take_digits(in);
    amount->whole = digits_value(whole);
    if (scanner_take(in, '.')) {
        amount->fraction = scanner_take_digits(in);
    }
    if (!whole.size && !amount->fraction.size) {
        return amount->fraction.data ? ERR_INTERVAL_INVALID_VALUE : ERR_INTERVAL_UNRECOGNIZED_NUMBER;
    }
    if (amount->fraction.size > FRACTION_DIGITS) {
        return ERR_INTERVAL_INVALID_PRECISION;
    }
    if (scanner_done(in)) {
        return ERR_INTERVAL_MISSING_UNIT;
    }
    return scanner_take_blanks(in) ? ERR_NONE : ERR_INTERVAL_INVALID_VALUE;
}

static ErrorCondition add_amount(Scanner *in, IntervalAmount amount, IntervalParts *parts) {
    size_t at = 0;
    while (at < COUNT_OF(listed_units) && !scanner_take_word(in, listed_units[at].name)) {
        at++;
    }
    scanner_take_word(in, "s");
    if (at == COUNT_OF(listed_units) || !(scanner_take_blanks(in) || scanner_done(in))) {
        return ERR_INTERVAL_INVALID_UNIT;
    }
    if (amount.fraction.data && listed_units[at].size != MICROS_PER_SECOND) {
        return ERR_INTERVAL_INVALID_FRACTION;
    }
    IntervalUnit unit = listed_units[at].unit;
    Int128 size = amount.whole * listed_units[at].size + digits_as_micros(amount.fraction);
    size = amount.negative ? -size : size;
    parts->first_unit = MIN(parts->first_unit, unit);
    parts->last_unit = MAX(parts->last_unit, unit);
    bool overflowed;
    if (unit <= UNIT_MONTH) {
        overflowed = __builtin_add_overflow(parts->months, size, &parts->months);
    } else if (unit == UNIT_DAY) {
        overflowed = __builtin_add_overflow(parts->days, size, &parts->days);
    } else {
        overflowed = __builtin_add_overflow(parts->micros, size, &parts->micros);
    }
    return overflowed ? ERR_INTERVAL_ARITHMETIC_EXCEPTION : ERR_NONE;
}

bool interval_parse_units(Str text, IntervalParts *parts, Error *err) {
    *parts = (IntervalParts){.first_unit = UNIT_SECOND, .last_unit = UNIT_YEAR};
    Scanner in = scanner_over(number_trim(text));
    bool prefix_runs_on = scanner_take_word(&in, "interval") && !scanner_take_blanks(&in);
    ErrorCondition fault = ERR_NONE;
    if (scanner_done(&in)) {
        fault = ERR_INTERVAL_INPUT_IS_EMPTY;
    } else if (prefix_runs_on) {
        fault = ERR_INTERVAL_INVALID_PREFIX;
    }
    while (!fault && !scanner_done(&in)) {
        IntervalAmount amount;
        fault = take_amount(&in, &amount);
        fault = fault ? fault : add_amount(&in, amount, parts);
    }
    return !fault || error_set(err, fault, param_str("input", text));
}

bool interval_from_parts(const IntervalParts *parts, const Type **type, int64_t *value, Error *err) {
    bool months = parts->first_unit <= UNIT_MONTH;
    if (months && parts->last_unit > UNIT_MONTH) {
        return error_set(err, ERR_INTERVAL_MIXES_UNITS);
    }
    Int128 total = months ? parts->months : (Int128)parts->days * MICROS_PER_DAY + parts->micros;
    if (!fits(total, months)) {
        return error_set(err, ERR_INTERVAL_OVERFLOW);
    }
    *type = type_interval(parts->first_unit, parts->last_unit);
    *value = (int64_t)total;
    return true;
}

/* Returns what is left below the last unit. */
static int64_t format_fields(Buffer *out, IntervalUnit first, IntervalUnit last, int64_t value) {
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    if (value < 0) {
        buffer_append_char(out, '-');
    }
    for (IntervalUnit unit = first; unit <= last; unit++) {
        if (unit != first) {
            buffer_append_char(out, units[unit].separator);
        }
        number_append_padded(out, rest / (uint64_t)units[unit].size, unit >= UNIT_HOUR ? 2 : 1);
        rest %= (uint64_t)units[unit].size;
    }
    return (int64_t)rest;
}

void interval_format(Buffer *out, const Type *type, int64_t value) {
    buffer_append_text(out, "INTERVAL '");
    int64_t rest = format_fields(out, type->first_unit, type->last_unit, value);
    if (type->last_unit == UNIT_SECOND) {
        date_format_fraction(out, rest);
    }
    buffer_format(out, "' %s", units[type->first_unit].name);
    if (type->first_unit != type->last_unit) {
        buffer_format(out, " TO %s", units[type->last_unit].name);
    }
}

void interval_format_plain(Buffer *out, const Type *type, int64_t value) {
    if (type->id == TYPE_YEAR_MONTH) {
        format_fields(out, UNIT_YEAR, UNIT_MONTH, value);
        return;
    }
    int64_t micros = format_fields(out, UNIT_DAY, UNIT_SECOND, value);
    buffer_append_char(out, '.');
    number_append_padded(out, (uint64_t)micros * 1000, FRACTION_DIGITS);
}

void interval_format_calendar(Buffer *out, CalendarInterval value) {
    static const char *const names[] = {"years", "months", "days", "hours", "minutes"};
    int64_t amounts[] = {value.months / 12, value.months % 12, value.days, value.micros / MICROS_PER_HOUR,
                         value.micros / MICROS_PER_MINUTE % 60};
    size_t start = out->size;
    for (size_t at = 0; at < COUNT_OF(names); at++) {
        if (amounts[at]) {
            buffer_format(out, "%s%lld %s", out->size > start ? " " : "", (long long)amounts[at], names[at]);
        }
    }
    int64_t micros = value.micros % MICROS_PER_MINUTE, size = micros < 0 ? -micros : micros;
    if (micros || out->size == start) {
        buffer_format(out, "%s%s%d", out->size > start ? " " : "", micros < 0 ? "-" : "",
                      (int)(size / MICROS_PER_SECOND));
        date_format_fraction(out, size % MICROS_PER_SECOND);
        buffer_append_text(out, " seconds");
    }
}
