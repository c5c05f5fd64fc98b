/* sequence.c: arrays of integers, dates or timestamps at equal steps. */
#include "base/memory/growable.h"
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

/* Integers need no calendar, and their count is exact. */
static void fill_integers(Vector *room, int64_t start, int64_t step, size_t count) {
    if (room->type->id == TYPE_INT) {
        for (size_t at = 0; at < count; at++) {
            ((int32_t *)room->values)[at] = (int32_t)(start + (int64_t)at * step);
        }
        return;
    }
    for (size_t at = 0; at < count; at++) {
        vector_set_integer(room, at, start + (Int128)at * step);
    }
}

static bool append_items(Row *row, Growable *items) {
    const Type *type = row->args[0]->type;
    int64_t start = (int64_t)row_integer(row, 0), unit = type->id == TYPE_DATE ? MICROS_PER_DAY : 1;
    Int128 stop = row_integer(row, 1) * unit, span = stop - (Int128)start * unit;
    CalendarInterval step = step_of(row, span < 0 ? -1 : 1);
    if (type->id == TYPE_DATE && !step.months && !step.days) {
        return error_set(row->err, ERR_SEQUENCE_STEP_TOO_FINE);
    }
    Int128 least_step = (Int128)(step.months * INT64_C(28) + step.days) * MICROS_PER_DAY + step.micros;
    if (span && (!least_step || (span < 0) != (least_step < 0))) {
        return error_set(row->err, ERR_SEQUENCE_NEVER_ENDS, row_param(row, "start", 0), row_param(row, "stop", 1));
    }
    /* A change of the clock can leave room for one more. */
    Int128 most = span ? span / least_step + 1 + (step.days && type->id == TYPE_TIMESTAMP) : 1;
    if (most + items->size / type->width > LIST_MAX_SIZE) {
        return error_set(row->err, ERR_LIST_TOO_LONG, param_int("numberOfElements", (int64_t)MIN(most, INT64_MAX)),
                         param_int("maxRoundedArrayLength", LIST_MAX_SIZE));
    }
    Vector room = {.type = type, .values = growable_reserve(items, (size_t)most * type->width, row->err)};
    if (room.values && type_is_integral(type)) {
        fill_integers(&room, start, step.micros, (size_t)most);
        items->size += (size_t)most * type->width;
        return true;
    }
    Int128 item;
    for (int64_t index = 0; room.values && index < most && item_at(row, start, step, index, &item) &&
                            (span < 0 ? item >= stop : item <= stop);
         index++) {
        vector_set_integer(&room, (size_t)index, unit == 1 ? item : item / unit - (item % unit < 0));
        items->size += type->width;
    }
    return room.values;
}

static bool sequence(Call *call, const Vector *const *args, Vector *out, Error *err) {
    Growable *items = ARENA_NEW(call->scratch, Growable);
    growable_init(items, call->scratch);
    size_t width = args[0]->type->width;
    for (Row row = {.call = call, .args = args, .out = out, .at = 0, .err = err}; row.at < out->count; row.at++) {
        size_t first = items->size;
        if (vector_is_valid(out, row.at) && !append_items(&row, items)) {
            return false;
        }
        ((ListEntry *)out->values)[row.at] =
            (ListEntry){.offset = (uint32_t)(first / width), .size = (uint32_t)((items->size - first) / width)};
    }
    Vector *child = vector_new(call->scratch, args[0]->type, 0);
    child->count = (uint32_t)(items->size / width);
    child->values = items->size ? items->data : child->values;
    out->children[0] = child;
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
