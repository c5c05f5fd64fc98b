/* fields.c: a walk over a message by its descriptor. */
#include "connect/wire/fields.h"

#include "connect/wire/wire.h"

typedef struct UndeclaredField {
    const char *message;
    uint32_t number;
    const char *name;
    const char *feature; /* NULL if it is harmless */
    const char *accepted;
} UndeclaredField;

#define HARMLESS(owner, tag, field) {.message = (owner), .number = (tag), .name = (field)},
#define REFUSED(owner, tag, field, what, ...)                                                                          \
    {.message = (owner), .number = (tag), .name = (field), .feature = (what), __VA_ARGS__},
static const UndeclaredField undeclared_fields[] = {
#include "connect/wire/undeclared.def"
};

static const UndeclaredField *find_undeclared(const ProtobufCMessageDescriptor *descriptor, uint32_t number) {
    for (size_t at = 0; at < COUNT_OF(undeclared_fields); at++) {
        const UndeclaredField *field = &undeclared_fields[at];
        if (field->number == number && !strcmp(field->message, descriptor->short_name)) {
            return field;
        }
    }
    return NULL;
}

static bool check_undeclared(const ProtobufCMessage *message, const ProtobufCMessageUnknownField *given, Error *err) {
    const UndeclaredField *field = find_undeclared(message->descriptor, given->tag);
    if (!field) {
        return error_unsupported(err, "the field number %u of Spark Connect's %s", given->tag,
                                 message->descriptor->short_name);
    }
    bool is_false = given->wire_type == PROTOBUF_C_WIRE_TYPE_VARINT && given->data[0] == 0;
    if (!field->feature || is_false) {
        return true;
    }
    return (field->accepted && str_is_fold(wire_undeclared_text(message, given->tag), field->accepted)) ||
           error_unsupported(err, "%s (Spark Connect's %s)", field->feature, field->name);
}

/* `values` points to the field's values, of which there are `count`. */
static bool check_values(const ProtobufCFieldDescriptor *field, const void *values, size_t count, Error *err) {
    for (size_t at = 0; at < count; at++) {
        if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
            ProtobufCMessage *child = ((ProtobufCMessage *const *)values)[at];
            if (child && !wire_check_fields(child, err)) {
                return false;
            }
            continue;
        }
        const ProtobufCEnumDescriptor *choices = field->descriptor;
        int value = ((const int *)values)[at];
        if (!protobuf_c_enum_descriptor_get_value(choices, value)) {
            return error_unsupported(err, "the value %d of Spark Connect's %s", value, choices->short_name);
        }
    }
    return true;
}

static bool check_declared(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field, Error *err) {
    if (field->type != PROTOBUF_C_TYPE_MESSAGE && field->type != PROTOBUF_C_TYPE_ENUM) {
        return true;
    }
    const void *member = (const char *)message + field->offset;
    const void *quantifier = (const char *)message + field->quantifier_offset;
    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        return check_values(field, *(const void *const *)member, *(const size_t *)quantifier, err);
    }
    bool is_other_case = field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF && *(const uint32_t *)quantifier != field->id;
    return is_other_case || check_values(field, member, 1, err);
}

static void unwrap(ProtobufCMessage *message) {
    Wire__Expression *expression = (Wire__Expression *)message;
    if (message->descriptor == &wire__expression__descriptor &&
        expression->kind_case == WIRE__EXPRESSION__KIND_WRAPPED) {
        *expression = *expression->wrapped;
    }
}

bool wire_check_fields(ProtobufCMessage *message, Error *err) {
    for (size_t at = 0; at < message->n_unknown_fields; at++) {
        if (!check_undeclared(message, &message->unknown_fields[at], err)) {
            return false;
        }
    }
    for (size_t at = 0; at < message->descriptor->n_fields; at++) {
        if (!check_declared(message, &message->descriptor->fields[at], err)) {
            return false;
        }
    }
    unwrap(message);
    return true;
}
