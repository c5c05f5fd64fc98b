/* Reads and writes the fields of a Protocol Buffers message. */
#include "base/text/protobuf.h"

typedef enum WireType { WIRE_VARINT = 0, WIRE_FIXED_64 = 1, WIRE_BYTES = 2, WIRE_FIXED_32 = 5 } WireType;

enum { WIRE_TYPE_BITS = 3 };

static void read_fixed(ByteReader *in, size_t size, uint64_t *value) {
    const void *bytes = bytes_get_raw(in, size);
    if (bytes) {
        memcpy(value, bytes, size);
    }
}

bool protobuf_next(ByteReader *in, ProtoField *field) {
    if (in->failed || in->next == in->end) {
        return false;
    }
    uint64_t tag = varint_read(in);
    *field = (ProtoField){.number = tag >> WIRE_TYPE_BITS};
    switch (tag % (1 << WIRE_TYPE_BITS)) {
    case WIRE_VARINT: field->value = varint_read(in); break;
    case WIRE_FIXED_64: read_fixed(in, sizeof(uint64_t), &field->value); break;
    case WIRE_FIXED_32: read_fixed(in, sizeof(uint32_t), &field->value); break;
    case WIRE_BYTES:
        field->bytes.size = varint_read(in);
        field->bytes.data = bytes_get_raw(in, field->bytes.size);
        break;
    default: in->failed = true;
    }
    return !in->failed;
}

static void put_varint(Buffer *out, uint64_t value) {
    uint8_t bytes[VARINT_MAX_SIZE];
    buffer_append_bytes(out, bytes, (size_t)(varint_put(bytes, value) - bytes));
}

static void put_tag(Buffer *out, uint32_t number, WireType type) {
    put_varint(out, (uint64_t)number << WIRE_TYPE_BITS | type);
}

void protobuf_put_number(Buffer *out, uint32_t number, uint64_t value) {
    put_tag(out, number, WIRE_VARINT);
    put_varint(out, value);
}

void protobuf_put_double(Buffer *out, uint32_t number, double value) {
    put_tag(out, number, WIRE_FIXED_64);
    buffer_append_bytes(out, &value, sizeof(value));
}

void protobuf_put_bytes(Buffer *out, uint32_t number, Str bytes) {
    put_tag(out, number, WIRE_BYTES);
    put_varint(out, bytes.size);
    buffer_append(out, bytes);
}
