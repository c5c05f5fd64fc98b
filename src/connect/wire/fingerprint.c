/* fingerprint.c: a walk over a message by its descriptor. */
#include "connect/wire/fingerprint.h"

#include "base/hash.h"

static uint64_t hash_message(NodeMap *known, const ProtobufCMessage *message);

static size_t value_size(ProtobufCType type) {
    switch (type) {
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_SINT64:
    case PROTOBUF_C_TYPE_SFIXED64:
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64:
    case PROTOBUF_C_TYPE_DOUBLE: return sizeof(uint64_t);
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_MESSAGE: return sizeof(void *);
    case PROTOBUF_C_TYPE_BYTES: return sizeof(ProtobufCBinaryData);
    default: return sizeof(uint32_t); /* enums and booleans too */
    }
}

static uint64_t hash_text(Str text) { return text.size ? hash_bytes(text.data, text.size) : 1; }

static uint64_t hash_value(NodeMap *known, ProtobufCType type, const void *value) {
    if (type == PROTOBUF_C_TYPE_BYTES) {
        return hash_text(wire_bytes(*(const ProtobufCBinaryData *)value));
    }
    if (type != PROTOBUF_C_TYPE_STRING && type != PROTOBUF_C_TYPE_MESSAGE) {
        return hash_bytes(value, value_size(type));
    }
    const void *target = *(const void *const *)value;
    if (!target) {
        return 0;
    }
    return type == PROTOBUF_C_TYPE_STRING ? hash_text(str_from(target)) : hash_message(known, target);
}

/* Of a field that is not repeated. A pointer that is NULL counts as given. */
static bool is_given(const ProtobufCFieldDescriptor *field, const void *quantifier) {
    if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) {
        return *(const uint32_t *)quantifier == field->id;
    }
    return !field->quantifier_offset || *(const protobuf_c_boolean *)quantifier;
}

static uint64_t hash_field(NodeMap *known, const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field) {
    const void *member = (const char *)message + field->offset;
    const void *quantifier = (const char *)message + field->quantifier_offset;
    bool is_repeated = field->label == PROTOBUF_C_LABEL_REPEATED;
    const char *values = is_repeated ? *(const void *const *)member : member;
    size_t count = is_repeated ? *(const size_t *)quantifier : is_given(field, quantifier);
    uint64_t hash = count;
    for (size_t at = 0; at < count; at++) {
        hash = hash_combine(hash_integer(hash), hash_value(known, field->type, values + at * value_size(field->type)));
    }
    return hash;
}

static uint64_t hash_message(NodeMap *known, const ProtobufCMessage *message) {
    bool is_relation = message->descriptor == &wire__relation__descriptor;
    const uint64_t *remembered = is_relation ? node_map_get(known, message) : NULL;
    if (remembered) {
        return *remembered;
    }
    uint64_t hash = 1;
    for (size_t at = 0; at < message->descriptor->n_fields; at++) {
        hash = hash_integer(hash_combine(hash, hash_field(known, message, &message->descriptor->fields[at])));
    }
    for (size_t at = 0; at < message->n_unknown_fields; at++) {
        const ProtobufCMessageUnknownField *field = &message->unknown_fields[at];
        hash = hash_integer(hash_combine(hash + field->tag, hash_bytes(field->data, field->len)));
    }
    if (is_relation) {
        node_map_put(known, message, arena_copy(known->arena, &hash, sizeof(hash)));
    }
    return hash;
}

uint64_t wire_fingerprint(NodeMap *known, const Wire__Relation *relation) {
    return hash_message(known, &relation->base) | 1;
}
