/* sequence.c: arrays of integers, dates or timestamps at equal steps. */
#include "function/call_check.h"
#include "function/coerce.h"
#include "function/collection/lists.h"
#include "function/datetime/temporal.h"
#include "function/registry.h"

/* For integers, `micros` is the step. */
static CalendarInterval step_of(const Row *row, int direction) {
    if (row->call->count < 3) {
        return type_is_integral(row->args[0]->type) ? (CalendarInterval){.micros = direction}
                                                    : (CalendarInterval){.days = direction};
    }
    int64_t amount = (int64_t)row_integer(row, 2);
    switch (row->args[2]->type->id) {
    case TYPE_CALENDAR: return ROW_ARGUMENT(CalendarInterval, row, 2);
    case TYPE_YEAR_MONTH: return (CalendarInterval){.months = (int32_t)amount};
    case TYPE_DAY_TIME:
        return (CalendarInterval){.days = (int32_t)(amount / MICROS_PER_DAY), .micros = amount % MICROS_PER_DAY};
    default: return (CalendarInterval){.micros = amount};
    }
}

/* Item `index`, with a date in microseconds. False if it is out of range. */
static bool item_at(const Row *row, int64_t start, CalendarInterval step, int64_t index, Int128 *item) {
    const Type *type = row->args[0]->type;
    Int128 months = (Int128)step.months * index, days = (Int128)step.days * index, micros = (Int128)step.micros * index;
    if (type->id == TYPE_DATE) {
        *item = (calendar_add_months(start, (int32_t)months) + days) * MICROS_PER_DAY + micros;
        return months == (int32_t)months;
    }
    int64_t moved = start;
    const Zone *zone = temporal_zone(row->call, type);
    bool in_range = (!months || temporal_add_months(zone, moved, months, &moved)) &&
                    (!days || temporal_add_micros(zone, moved, days * MICROS_PER_DAY, &moved));
    *item = moved + micros;
    return in_range;
}

/* One row's items. A date is in microseconds, but for `start` and `exact_step`. */
typedef struct Sequence {
    int64_t start;
    Int128 stop;
    CalendarInterval step;
    bool descends;
    bool is_exact; /* no calendar is needed: there are `most` items, `exact_step` apart */
    int64_t exact_step;
    size_t most;
} Sequence;

static int64_t unit_of(const Type *type) { return type->id == TYPE_DATE ? MICROS_PER_DAY : 1; }

/* Most are small, and a division of 128 bits is a call. */
static Int128 divide(Int128 span, Int128 step) {
    bool are_narrow = span == (int64_t)span && step == (int64_t)step && span != INT64_MIN;
    return are_narrow ? (int64_t)span / (int64_t)step : span / step;
}

static bool measure(const Row *row, Sequence *sequence) {
    const Type *type = row->args[0]->type;
    int64_t start = (int64_t)row_integer(row, 0);
    Int128 stop = row_integer(row, 1) * unit_of(type), span = stop - (Int128)start * unit_of(type);
    CalendarInterval step = step_of(row, span < 0 ? -1 : 1);
    if (type->id == TYPE_DATE && !step.months && !step.days) {
        return error_set(row->err, ERR_SEQUENCE_STEP_TOO_FINE);
    }
    Int128 least_step = (Int128)(step.months * INT64_C(28) + step.days) * MICROS_PER_DAY + step.micros;
    if (span && (!least_step || (span < 0) != (least_step < 0))) {
        return error_set(row->err, ERR_SEQUENCE_NEVER_ENDS, row_param(row, "start", 0), row_param(row, "stop", 1));
    }
    /* A change of the clock can leave room for one more. */
    Int128 most = span ? divide(span, least_step) + 1 + (step.days && type->id == TYPE_TIMESTAMP) : 1;
    *sequence = (Sequence){.start = start,
                           .stop = stop,
                           .step = step,
                           .descends = span < 0,
                           .is_exact = !step.months && (type->id == TYPE_DATE ? !step.micros : !step.days),
                           .exact_step = type->id == TYPE_DATE ? step.days : step.micros,
                           .most = (size_t)most};
    return list_check_size(most, row->err);
}

/* It writes whole blocks. The sums wrap, as those past the last item may. */
static ALWAYS_INLINE void write_exact(char *room, const Sequence *sequence, size_t width) {
    uint64_t value = (uint64_t)sequence->start, step = (uint64_t)sequence->exact_step;
    for (const char *end = room + sequence->most * width; room < end;) {
#pragma GCC unroll 8
        for (size_t at = 0; at < ITEM_BLOCK; at++, room += width, value += step) {
            memcpy(room, &value, width);
        }
    }
}

static bool append_items(const Row *row, const Sequence *sequence, Vector *items) {
    enum { ITEMS_BETWEEN_CHECKS = 1 << 14 };
    if (sequence->is_exact) {
        char *room = (char *)items->values + (size_t)items->count * items->type->width;
        switch (items->type->width) {
        case 1: write_exact(room, sequence, 1); break;
        case 2: write_exact(room, sequence, 2); break;
        case 4: write_exact(room, sequence, 4); break;
        default: write_exact(room, sequence, 8); break;
        }
        items->count += (uint32_t)sequence->most;
        return true;
    }
    int64_t unit = unit_of(items->type);
    Int128 item;
    for (size_t index = 0; index < sequence->most; index++) {
        if (!item_at(row, sequence->start, sequence->step, (int64_t)index, &item) ||
            (sequence->descends ? item < sequence->stop : item > sequence->stop)) {
            break;
        }
        Int128 whole = divide(item, unit);
        vector_set_integer(items, items->count++, whole - (whole * unit > item));
        if (items->count % ITEMS_BETWEEN_CHECKS == 0 && !call_check(row->call, row->err)) {
            return false;
        }
    }
    return true;
}

static bool sequence(Call *call, const Vector *const *args, Vector *out, Error *err) {
    Row row = {.call = call, .args = args, .out = out, .err = err};
    Sequence *sequences = arena_try(call->scratch, out->count, sizeof(Sequence), err);
    size_t total = 0;
    for (; sequences && row.at < out->count; row.at++) {
        sequences[row.at].most = 0;
        if (vector_is_valid(out, row.at) && !measure(&row, &sequences[row.at])) {
            return false;
        }
        total += sequences[row.at].most;
    }
    Vector *items = sequences ? items_new(call->scratch, args[0]->type, total, err) : NULL;
    if (!items) {
        return false;
    }
    items->count = 0;
    for (row.at = 0; row.at < out->count; row.at++) {
        uint32_t first = items->count;
        if (sequences[row.at].most && !append_items(&row, &sequences[row.at], items)) {
            return false;
        }
        ((ListEntry *)out->values)[row.at] = (ListEntry){.offset = first, .size = items->count - first};
    }
    out->children[0] = items;
    return true;
}

static bool bind_sequence(Binding *binding, Error *err) {
    const Type **types = binding->types;
    bool by_interval = binding->count > 2 && (type_is_interval(types[2]) || types[2]->id == TYPE_CALENDAR);
    size_t alike = binding->count - by_interval;
    const Type *type = coerce_common(binding->arena, types, alike, binding->semantics.ansi);
    if (!type || (type_is_integral(type) ? by_interval : !type_is_datetime(type) || alike > 2)) {
        return error_set(err, ERR_SEQUENCE_WRONG_TYPES, param_call(binding));
    }
    for (size_t at = 0; at < alike; at++) {
        types[at] = type;
    }
    binding->result = type_array(binding->arena, type, false);
    return true;
}

static const Function functions[] = {
    {.name = "sequence",
     .signature = "any, any, [any] -> ?",
     .summary = "The integers, dates or timestamps from one to another, at equal steps.",
     .bind = bind_sequence,
     .kernel = sequence},
};
FUNCTION_FAMILY(sequence, functions);
