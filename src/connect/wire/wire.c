/* wire.c: protobuf-c parses by recursion with no limit of its own, so its allocator refuses once the stack is deep. */
#include "connect/wire/wire.h"

#include "base/os/thread.h"
#include "connect/wire/fields.h"

typedef struct Parse {
    Arena *arena;
    Error *err;
    uintptr_t stack_top;
    bool refused;
} Parse;

static void *allocate(void *context, size_t size) {
    Parse *parse = context;
    bool shallow = parse->stack_top - (uintptr_t)__builtin_frame_address(0) < THREAD_STACK_SIZE / 8;
    void *memory = shallow ? arena_try(parse->arena, size, 1, parse->err) : NULL;
    parse->refused |= !memory;
    if (!shallow) {
        wire_refuse(parse->err, "the message is nested too deeply");
    }
    return memory;
}

static void release(UNUSED void *context, UNUSED void *memory) {}

void *wire_read(Arena *arena, const ProtobufCMessageDescriptor *descriptor, Str bytes, Error *err) {
    Parse parse = {.arena = arena, .err = err, .stack_top = (uintptr_t)__builtin_frame_address(0)};
    ProtobufCAllocator allocator = {.alloc = allocate, .free = release, .allocator_data = &parse};
    void *message = protobuf_c_message_unpack(descriptor, &allocator, bytes.size, (const uint8_t *)bytes.data);
    if (!message && !parse.refused) {
        wire_refuse(err, "the message is malformed, or a required field is missing");
    }
    /* An envelope is only the start of a request, whose method reads the whole. */
    bool is_envelope = descriptor == &wire__envelope__descriptor;
    return message && (is_envelope || wire_check_fields(message, err)) ? message : NULL;
}

Str wire_write(Arena *arena, const void *message) {
    uint8_t *bytes = arena_allocate(arena, protobuf_c_message_get_packed_size(message));
    return (Str){.data = (const char *)bytes, .size = protobuf_c_message_pack(message, bytes)};
}

Str wire_undeclared_text(const void *message, uint32_t number) {
    const ProtobufCMessage *base = message;
    Str text = {0};
    for (size_t at = 0; at < base->n_unknown_fields; at++) {
        const ProtobufCMessageUnknownField *field = &base->unknown_fields[at];
        if (field->tag == number && field->wire_type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED) {
            /* protobuf-c has checked the varint of its length, and left it in front. */
            ByteReader reader = bytes_reader((Str){.data = (const char *)field->data, .size = field->len});
            text.size = bytes_get_number(&reader);
            text.data = reader.next;
        }
    }
    return text;
}

void *wire_new(Arena *arena, const ProtobufCMessageDescriptor *descriptor) {
    void *message = arena_allocate(arena, descriptor->sizeof_message);
    protobuf_c_message_init(descriptor, message);
    return message;
}

StrList wire_strs(Arena *arena, char *const *texts, size_t count) {
    StrList list = {0};
    for (size_t at = 0; at < count; at++) {
        list_push(arena, &list, wire_str(arena, texts[at]));
    }
    return list;
}

Options wire_options(Arena *arena, Wire__KeyValue *const *pairs, size_t count) {
    Options options = {0};
    for (size_t at = 0; at < count; at++) {
        options = options_with(arena, options, wire_str(arena, pairs[at]->key),
                               wire_str(arena, pairs[at]->value ? pairs[at]->value : ""));
    }
    /* A client sends a map in another order in each process, which would change a plan's fingerprint. */
    options_sort(options);
    return options;
}

void wire_add_pair(Arena *arena, WirePairs *pairs, Str key, Str value) {
    Wire__KeyValue *pair = WIRE_NEW(arena, key_value);
    pair->key = wire_text(arena, key);
    pair->value = wire_text(arena, value);
    list_push(arena, pairs, pair);
}

Wire__Flag *wire_flag(Arena *arena, bool value) {
    Wire__Flag *flag = WIRE_NEW(arena, flag);
    flag->has_value = flag->value = value;
    return flag;
}

bool wire_refuse(Error *err, const char *reason) {
    return error_set(err, ERR_INVALID_PLAN_INPUT, param_text("reason", reason));
}

bool wire_refuse_kind(Error *err, const char *what) {
    return error_set(err, ERR_INVALID_PLAN_INPUT, param_format("reason", "the %s has no kind", what));
}
