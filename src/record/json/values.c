/* values.c: a parser that follows the schema, and guesses each member's name from the record before. */
#include "record/json/values.h"

#include "base/text/json_text.h"
#include "record/java_values.h"
#include "record/json/write.h"
#include "record/name_index.h"
#include "value/base64.h"
#include "value/number/number_text.h"
#include "vector/value_text.h"

#include <math.h>

enum { GUESS_SIZE = 2 * BYTE_BLOCK_SIZE };

struct JsonPlan {
    char key[GUESS_SIZE]; /* as a field: `"name":` */
    uint32_t key_bits;    /* one for each byte of `key`; 0 if it is too long to be guessed */
    uint32_t key_size;
    TypeId plain_type; /* the type's id where its plain spellings need no option, else TYPE_NULL */
    bool is_skipped;
    JsonPlan *successor; /* the field that last followed this one */
    JsonPlan *first;     /* the field that last came first in this struct */
    JsonPlan *children;
    NameIndex names;
    Str name;      /* of the nearest field, for messages */
    size_t column; /* the field of the record that it lies in */
};

static void plan_key(Arena *arena, JsonPlan *field) {
    Buffer key = {.arena = arena};
    json_append_string(&key, field->name);
    buffer_append_char(&key, ':');
    if (key.size <= GUESS_SIZE) {
        memcpy(field->key, key.data, key.size);
        field->key_size = (uint32_t)key.size;
        field->key_bits = (uint32_t)(((uint64_t)1 << key.size) - 1);
    }
}

static void plan_type(Arena *arena, const JsonOptions *options, const Type *type, JsonPlan *plan) {
    bool has_pattern = type->id == TYPE_DATE && record_time_format(&options->record, TYPE_DATE)->pattern;
    plan->plain_type = has_pattern ? TYPE_NULL : type->id;
    plan->first = plan->children = ARENA_ARRAY(arena, JsonPlan, type->fields.count + 1);
    for (size_t at = 0; at < type->fields.count; at++) {
        JsonPlan *child = &plan->children[at];
        child->name = type->id == TYPE_STRUCT ? type->fields.items[at].name : plan->name;
        child->successor = child + 1;
        if (type->id == TYPE_STRUCT) {
            plan_key(arena, child);
        }
        plan_type(arena, options, type_child(type, at), child);
    }
    if (type->id == TYPE_STRUCT) {
        plan->names = name_index_new(arena, type->fields);
    }
}

static void set_column(JsonPlan *plan, const Type *type, size_t column) {
    plan->column = column;
    for (size_t at = 0; at < type->fields.count; at++) {
        set_column(&plan->children[at], type_child(type, at), column);
    }
}

JsonPlan *json_plan(Arena *arena, const JsonOptions *options, const Type *type, const bool *wanted) {
    JsonPlan *plan = ARENA_NEW(arena, JsonPlan);
    plan_type(arena, options, type, plan);
    for (size_t at = 0; wanted && at < type->fields.count; at++) {
        plan->children[at].is_skipped = !wanted[at];
        set_column(&plan->children[at], type_child(type, at), at);
    }
    return plan;
}

static bool convert_non_number(const JsonOptions *options, Str text, Vector *into, size_t row) {
    bool rises = str_is(text, "Infinity") || str_is(text, "+Infinity") || str_is(text, "+INF");
    bool falls = str_is(text, "-Infinity") || str_is(text, "-INF");
    double infinity = falls ? -INFINITY : INFINITY;
    java_store_floating(into, row, rises || falls ? infinity : NAN);
    return options->syntax.non_numbers && (rises || falls || str_is(text, "NaN"));
}

static bool convert_string(const JsonReader *reader, Str text, Vector *into, size_t row) {
    const Type *type = into->type;
    Arena *scratch = reader->cursor.scratch;
    int64_t time;
    if (type->id == TYPE_BINARY) {
        Buffer bytes = {.arena = scratch};
        bool ok = base64_read(text, true, &bytes) && (bytes.size % 3 == 0 || memchr(text.data, '=', text.size));
        ((StringView *)into->values)[row] = view_make(buffer_str(&bytes));
        return ok;
    }
    if (type_is_datetime(type)) {
        return text.size && record_parse_time(&reader->options->record, type->id, text, &time) &&
               plain_store_integer(into, row, type->id == TYPE_DATE ? TYPE_INT : TYPE_BIGINT, time);
    }
    if (type_is_floating(type)) {
        return convert_non_number(reader->options, text, into, row);
    }
    if (type->id == TYPE_DECIMAL) {
        return java_parse_grouped(scratch, reader->options->record.decimals, text, into, row);
    }
    return (type_is_interval(type) || type->id == TYPE_CALENDAR) && value_parse(scratch, text, NULL, into, row);
}

static bool convert_number(const JsonScalar *scalar, Vector *into, size_t row) {
    const Type *type = into->type;
    int64_t integer;
    if (type->id == TYPE_DECIMAL || type_is_floating(type)) {
        /* An integer has no negative zero. */
        return value_parse(NULL, str_is(scalar->text, "-0") ? STR("0") : scalar->text, NULL, into, row);
    }
    if (scalar->kind != JSON_INTEGER || !number_parse_integer(scalar->text, &integer)) {
        return false;
    }
    if (type->id == TYPE_TIMESTAMP) {
        return !__builtin_mul_overflow(integer, MICROS_PER_SECOND, (int64_t *)into->values + row);
    }
    bool is_unsigned_byte = type->id == TYPE_TINYINT && integer == (uint8_t)integer; /* Spark lets these wrap */
    return type_is_integral(type) && (plain_store_integer(into, row, type->id, integer) || is_unsigned_byte);
}

static void observe(const JsonReader *reader, const JsonPlan *plan, const Type *type, Str text, bool is_read) {
    const ValueObserver *observer = reader->observer;
    if (observer && plan->name.data && !reader->cursor.fault) {
        observer->see(observer->context, plan->column, type, text, is_read);
    }
}

static bool misfit(JsonReader *reader, const JsonPlan *plan, const Slots *slots, const char *start) {
    observe(reader, plan, slots->vector.type, (Str){.data = start, .size = (size_t)(reader->cursor.next - start)},
            false);
    if (!reader->misfit_type) {
        reader->misfit_type = slots->vector.type;
        reader->misfit_name = plan->name;
        reader->misfit_text = (Str){.data = start, .size = (size_t)(reader->cursor.next - start)};
    }
    return false;
}

static bool add_slot(JsonReader *reader, Slots *slots) {
    reader->failed = reader->failed || !slots_add(slots, reader->err);
    return !reader->failed || json_fail(&reader->cursor);
}

static bool read_map(JsonReader *reader, JsonPlan *plan, Slots *slots, size_t row) {
    Slots *keys = &slots->children[0], *values = &slots->children[1];
    uint32_t start = keys->vector.count;
    bool fits = true;
    Str name;
    json_enter(&reader->cursor);
    for (bool first = true;
         json_next_member(&reader->cursor, first, &name) && add_slot(reader, keys) && add_slot(reader, values);
         first = false) {
        size_t entry = keys->vector.count - 1;
        fits &= value_parse(reader->cursor.scratch, name, reader->options->record.zone, &keys->vector, entry) ||
                misfit(reader, plan, keys, reader->cursor.next);
        slots_set_valid(keys, entry);
        fits &= json_read_value(reader, &plan->children[1], values, entry);
    }
    if (fits) {
        slots_set_list(slots, row, start);
    }
    return fits;
}

static ALWAYS_INLINE bool take_guessed_key(JsonCursor *cursor, const JsonPlan *field) {
    const char *at = cursor->next;
    uint32_t equal = byte_blocks_equal(at, field->key) | byte_blocks_equal(at + 16, field->key + 16) << 16;
    if (!field->key_bits || (~equal & field->key_bits) || field->key_size > cursor->end - at) {
        return false;
    }
    cursor->next = at + field->key_size;
    return true;
}

/* Takes a value in its plainest spelling, or nothing. */
static ALWAYS_INLINE bool take_plain_value(JsonCursor *cursor, TypeId id, Vector *into, size_t row) {
    const char *start = cursor->next;
    PlainNumber number;
    int64_t unscaled = 0;
    switch (id) {
    case TYPE_STRING: return *start == '"' && plain_value(json_take_string(cursor), TYPE_STRING, into, row);
    case TYPE_DATE:
        if (cursor->end - start < 12 || start[0] != '"' || start[11] != '"' ||
            !plain_date((Str){.data = start + 1, .size = 10}, (int32_t *)into->values + row)) {
            return false;
        }
        cursor->next += 12;
        return true;
    case TYPE_INT:
    case TYPE_BIGINT:
    case TYPE_DOUBLE:
    case TYPE_DECIMAL: break;
    default: return false;
    }
    bool taken = json_take_plain_number(cursor, &number);
    if (id == TYPE_DOUBLE) {
        taken = taken && (number.digits || !number.negative) && plain_to_double(&number, (double *)into->values + row);
    } else if (id == TYPE_DECIMAL) {
        taken = taken && plain_to_decimal(&number, into->type, &unscaled);
        decimal_store(into->values, row, into->type->width, unscaled);
    } else {
        taken = taken && !number.scale && number.digit_count <= PLAIN_MAX_DIGITS &&
                plain_store_integer(into, row, id, plain_signed(&number, number.digits));
    }
    cursor->next = taken ? cursor->next : start;
    return taken;
}

static bool read_array(JsonReader *reader, JsonPlan *plan, Slots *slots, size_t row) {
    Slots *items = slots->children;
    uint32_t start = items->vector.count;
    bool fits = true;
    json_enter(&reader->cursor);
    for (bool first = true; json_next_item(&reader->cursor, first) && add_slot(reader, items); first = false) {
        size_t item = items->vector.count - 1;
        if (LIKELY(json_peek(&reader->cursor) &&
                   take_plain_value(&reader->cursor, plan->children->plain_type, &items->vector, item))) {
            slots_set_valid(items, item);
        } else {
            fits &= json_read_value(reader, plan->children, items, item);
        }
    }
    if (fits) {
        slots_set_list(slots, row, start);
    }
    return fits;
}

/* NULL if the value is not wanted. A name in another case never replaces what the exact one gave. */
static NEVER_INLINE JsonPlan *take_key(JsonReader *reader, const JsonPlan *plan, const Slots *slots, size_t row) {
    Str name;
    uint32_t at = json_take_name(&reader->cursor, &name)
                      ? name_index_find(&plan->names, name, reader->options->ignores_case)
                      : NAME_NOT_FOUND;
    return at == NAME_NOT_FOUND ||
                   (!str_equal(name, plan->children[at].name) && slots_is_valid(&slots->children[at], row))
               ? NULL
               : &plan->children[at];
}

static void read_struct(JsonReader *reader, JsonPlan *plan, Slots *slots, size_t row) {
    JsonCursor *cursor = &reader->cursor;
    JsonPlan **guess = &plan->first;
    json_enter(cursor);
    for (bool first = true; json_next_part(cursor, first, '}'); first = false) {
        JsonPlan *field = *guess;
        if (UNLIKELY(!take_guessed_key(cursor, field)) && !(json_peek(cursor) && take_guessed_key(cursor, field))) {
            field = take_key(reader, plan, slots, row);
            *guess = field ? field : *guess;
        }
        guess = field ? &field->successor : guess;
        if (!field || field->is_skipped) {
            json_skip_inline(cursor);
            continue;
        }
        Slots *child = &slots->children[field - plan->children];
        if (LIKELY(json_peek(cursor) && take_plain_value(cursor, field->plain_type, &child->vector, row))) {
            slots_set_valid(child, row);
        } else {
            json_read_value(reader, field, child, row);
        }
    }
    slots_set_valid(slots, row);
}

/* Any value can be read as a string: it is then its own JSON. */
static void read_as_text(JsonReader *reader, Slots *slots, size_t row) {
    JsonCursor *cursor = &reader->cursor;
    const char *start = cursor->next;
    Buffer text = {.arena = cursor->scratch};
    if (reader->options->keeps_spelling) {
        json_skip(cursor);
        slots_set_str(slots, row, (Str){.data = start, .size = (size_t)(cursor->next - start)});
    } else {
        json_copy_value(cursor, &text);
        slots_set_str(slots, row, buffer_str(&text));
    }
}

static bool read_scalar(JsonReader *reader, char first, Slots *slots, size_t row) {
    Vector *into = &slots->vector;
    JsonScalar scalar;
    json_take_scalar(&reader->cursor, first, &scalar);
    switch (scalar.kind) {
    case JSON_STRING:
        return into->type->id == TYPE_STRING ? plain_value(scalar.text, TYPE_STRING, into, row)
                                             : convert_string(reader, scalar.text, into, row);
    case JSON_BOOLEAN: return into->type->id == TYPE_BOOLEAN && java_parse_value(scalar.text, into, row);
    case JSON_INTEGER:
    case JSON_FLOAT: return convert_number(&scalar, into, row);
    default: return false;
    }
}

/* Of the scalar that has been taken from `start` on. */
static bool stands_for_null(const JsonReader *reader, const Type *type, const char *start) {
    bool is_empty_string = (*start == '"' || *start == '\'') && reader->cursor.next - start == 2;
    return reader->options->empty_string_is_null && is_empty_string && !type_is_floating(type) &&
           type->id != TYPE_DATE && type->id != TYPE_TIMESTAMP;
}

bool json_read_value(JsonReader *reader, JsonPlan *plan, Slots *slots, size_t row) {
    JsonCursor *cursor = &reader->cursor;
    TypeId id = slots->vector.type->id;
    char first = json_peek(cursor);
    const char *start = cursor->next;
    if (slots_is_valid(slots, row)) {
        slots_set_null(slots, row); /* a name came twice */
    }
    if (first == 'n' || id == TYPE_NULL) {
        json_skip(cursor);
    } else if (first == '{' && id == TYPE_STRUCT) {
        read_struct(reader, plan, slots, row);
    } else if (first == '{' && id == TYPE_MAP) {
        return read_map(reader, plan, slots, row);
    } else if (first == '[' && id == TYPE_ARRAY) {
        return read_array(reader, plan, slots, row);
    } else if (id == TYPE_STRING && first != '"' && first != '\'') {
        read_as_text(reader, slots, row);
    } else if (first == '{' || first == '[') {
        json_skip(cursor);
        return misfit(reader, plan, slots, start);
    } else if ((first && take_plain_value(cursor, plan->plain_type, &slots->vector, row)) ||
               read_scalar(reader, first, slots, row)) {
        slots_set_valid(slots, row);
        Str text = {.data = start, .size = (size_t)(cursor->next - start)};
        if (reader->observer && first == '"' &&
            record_value_is_suspect(&reader->options->record, slots->vector.type, str_slice(text, 1, text.size - 1))) {
            observe(reader, plan, slots->vector.type, text, true);
        }
    } else if (!stands_for_null(reader, slots->vector.type, start)) {
        return misfit(reader, plan, slots, start);
    }
    return true;
}
