/* defaults.c: a walk over a schema and a JSON value together. */
#include "record/avro/defaults.h"

#include "record/avro/encode.h"
#include "value/number/number_text.h"
#include "value/utf8.h"

typedef struct DefaultEncoder {
    Buffer out;
    int64_t *budget;
} DefaultEncoder;

static bool encode(DefaultEncoder *encoder, const AvroNode *node, const json_t *json);

static Str text_of(const json_t *json) {
    return (Str){.data = json_string_value(json), .size = json_string_length(json)};
}

static bool spend(DefaultEncoder *encoder, size_t size) {
    *encoder->budget -= (int64_t)size + 1;
    return *encoder->budget >= 0;
}

/* JSON has no number for NaN or infinity, so those are strings. */
static bool encode_floating(DefaultEncoder *encoder, AvroKind kind, const json_t *json) {
    double value = json_number_value(json);
    if (!json_is_number(json) && !(json_is_string(json) && number_parse_double(text_of(json), &value))) {
        return false;
    }
    if (kind == AVRO_FLOAT) {
        buffer_append_bytes(&encoder->out, &(float){(float)value}, sizeof(float));
    } else {
        buffer_append_bytes(&encoder->out, &value, sizeof(value));
    }
    return true;
}

/* Each character stands for one byte. */
static bool encode_bytes(DefaultEncoder *encoder, const AvroNode *node, Str text) {
    size_t size = utf8_length(text);
    if (node->kind == AVRO_BYTES) {
        avro_put_long(&encoder->out, (int64_t)size);
    }
    for (size_t at = 0; at < text.size;) {
        int32_t byte = utf8_next(text, &at);
        if (byte > UINT8_MAX) {
            return false;
        }
        buffer_append_char(&encoder->out, (char)byte);
    }
    return node->kind == AVRO_BYTES || size == node->size;
}

static bool encode_symbol(DefaultEncoder *encoder, const AvroNode *node, Str symbol) {
    size_t at = avro_find_symbol(node, symbol);
    avro_put_long(&encoder->out, (int64_t)at);
    return at < node->symbols.count;
}

static bool encode_array(DefaultEncoder *encoder, const AvroNode *node, const json_t *json) {
    for (size_t at = 0; at < json_array_size(json); at++) {
        avro_put_long(&encoder->out, 1); /* a block of one */
        if (!encode(encoder, node->children.items[0], json_array_get(json, at))) {
            return false;
        }
    }
    avro_put_long(&encoder->out, 0);
    return true;
}

static bool encode_map(DefaultEncoder *encoder, const AvroNode *node, json_t *json) {
    for (void *entry = json_object_iter(json); entry; entry = json_object_iter_next(json, entry)) {
        Str key = str_from(json_object_iter_key(entry));
        avro_put_long(&encoder->out, 1);
        avro_put_bytes(&encoder->out, key);
        if (!spend(encoder, key.size) || !encode(encoder, node->children.items[0], json_object_iter_value(entry))) {
            return false;
        }
    }
    avro_put_long(&encoder->out, 0);
    return true;
}

static bool encode_field(DefaultEncoder *encoder, const AvroNode *field, const json_t *record) {
    const json_t *given = json_object_get(record, field->name.data);
    if (given) {
        return encode(encoder, field, given);
    }
    if (!field->default_value.data || !spend(encoder, field->default_value.size)) {
        return false;
    }
    buffer_append(&encoder->out, field->default_value);
    return true;
}

static bool encode_record(DefaultEncoder *encoder, const AvroNode *node, const json_t *json) {
    for (size_t at = 0; at < node->children.count; at++) {
        if (!encode_field(encoder, node->children.items[at], json)) {
            return false;
        }
    }
    return true;
}

/* It belongs to the first branch that takes it. */
static bool encode_union(DefaultEncoder *encoder, const AvroNode *node, const json_t *json) {
    size_t start = encoder->out.size;
    for (size_t at = 0; at < node->children.count; at++) {
        encoder->out.size = start;
        avro_put_long(&encoder->out, (int64_t)at);
        if (encode(encoder, node->children.items[at], json)) {
            return true;
        }
    }
    return false;
}

static bool encode(DefaultEncoder *encoder, const AvroNode *node, const json_t *json) {
    if (!spend(encoder, json_string_length(json))) {
        return false;
    }
    json_int_t integer = json_integer_value(json);
    switch (node->kind) {
    case AVRO_NULL: return json_is_null(json);
    case AVRO_BOOLEAN: buffer_append_char(&encoder->out, json_is_true(json)); return json_is_boolean(json);
    case AVRO_INT: avro_put_long(&encoder->out, integer); return json_is_integer(json) && integer == (int32_t)integer;
    case AVRO_LONG: avro_put_long(&encoder->out, integer); return json_is_integer(json);
    case AVRO_FLOAT:
    case AVRO_DOUBLE: return encode_floating(encoder, node->kind, json);
    case AVRO_STRING: avro_put_bytes(&encoder->out, text_of(json)); return json_is_string(json);
    case AVRO_BYTES:
    case AVRO_FIXED: return json_is_string(json) && encode_bytes(encoder, node, text_of(json));
    case AVRO_ENUM: return json_is_string(json) && encode_symbol(encoder, node, text_of(json));
    case AVRO_ARRAY: return json_is_array(json) && encode_array(encoder, node, json);
    case AVRO_MAP: return json_is_object(json) && encode_map(encoder, node, (json_t *)json);
    case AVRO_RECORD: return json_is_object(json) && encode_record(encoder, node, json);
    case AVRO_UNION: return encode_union(encoder, node, json);
    }
    return false;
}

Str avro_default_encode(Arena *arena, const AvroNode *node, const json_t *json, int64_t *budget) {
    DefaultEncoder encoder = {.out = {.arena = arena}, .budget = budget};
    if (!encode(&encoder, node, json)) {
        return (Str){0};
    }
    return encoder.out.size ? buffer_str(&encoder.out) : arena_str(arena, STR(""));
}
