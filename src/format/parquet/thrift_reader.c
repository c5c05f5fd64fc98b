/* Thrift's compact protocol, for reading. */
#include "format/parquet/thrift_reader.h"

enum { MAX_SKIP_DEPTH = 64, LONG_LIST = 15, UUID_SIZE = 16 };

static void fail(ByteReader *in) {
    in->failed = true;
    in->next = in->end;
}

static uint8_t read_byte(ByteReader *in) {
    if (in->next == in->end) {
        fail(in);
        return 0;
    }
    return (uint8_t)*in->next++;
}

static Str read_bytes(ByteReader *in, uint64_t size) {
    if (size > (size_t)(in->end - in->next)) {
        fail(in);
        return (Str){0};
    }
    in->next += size;
    return (Str){.data = in->next - size, .size = size};
}

static size_t checked_count(ByteReader *in, uint64_t count) {
    if (count > (size_t)(in->end - in->next)) {
        fail(in);
        return 0;
    }
    return count;
}

static size_t read_list_header(ByteReader *in, ThriftType *item) {
    uint8_t header = read_byte(in);
    *item = header & 0xf;
    return checked_count(in, header >> 4 == LONG_LIST ? varint_read(in) : (uint64_t)(header >> 4));
}

static void skip_value(ByteReader *in, ThriftType type, int depth);

/* Inside a collection a boolean takes a byte of its own. */
static void skip_item(ByteReader *in, ThriftType type, int depth) {
    skip_value(in, type == THRIFT_TRUE || type == THRIFT_FALSE ? THRIFT_BYTE : type, depth);
}

static void skip_items(ByteReader *in, size_t count, ThriftType type, int depth) {
    for (size_t item = 0; item < count && !in->failed; item++) {
        skip_item(in, type, depth);
    }
}

static void skip_map(ByteReader *in, int depth) {
    size_t count = checked_count(in, varint_read(in));
    uint8_t types = count ? read_byte(in) : 0;
    for (size_t entry = 0; entry < count && !in->failed; entry++) {
        skip_item(in, types >> 4, depth);
        skip_item(in, types & 0xf, depth);
    }
}

static void skip_value(ByteReader *in, ThriftType type, int depth) {
    ThriftType item;
    size_t count;
    switch (depth < MAX_SKIP_DEPTH ? type : THRIFT_STOP) {
    case THRIFT_TRUE:
    case THRIFT_FALSE: break;
    case THRIFT_BYTE: read_byte(in); break;
    case THRIFT_I16:
    case THRIFT_I32:
    case THRIFT_I64: varint_read(in); break;
    case THRIFT_DOUBLE: read_bytes(in, sizeof(double)); break;
    case THRIFT_UUID: read_bytes(in, UUID_SIZE); break;
    case THRIFT_BINARY: read_bytes(in, varint_read(in)); break;
    case THRIFT_LIST:
    case THRIFT_SET:
        count = read_list_header(in, &item);
        skip_items(in, count, item, depth + 1);
        break;
    case THRIFT_MAP: skip_map(in, depth + 1); break;
    case THRIFT_STRUCT:
        for (ThriftField field = {0}; thrift_next_field(in, &field);) {
            skip_value(in, field.type, depth + 1);
        }
        break;
    default: fail(in);
    }
}

void thrift_skip(ByteReader *in, ThriftType type) { skip_value(in, type, 0); }

/* Skips the value unless it has the wanted type. */
static bool expect(ByteReader *in, ThriftType type, ThriftType wanted) {
    if (type != wanted) {
        thrift_skip(in, type);
    }
    return type == wanted;
}

int64_t thrift_other_integer(ByteReader *in, ThriftType type) {
    return expect(in, type, THRIFT_BYTE) ? (int8_t)read_byte(in) : 0;
}

int32_t thrift_int32(ByteReader *in, ThriftType type) {
    int64_t value = thrift_integer(in, type);
    if (value != (int32_t)value) {
        fail(in);
    }
    return (int32_t)value;
}

Str thrift_binary(ByteReader *in, ThriftType type) {
    return expect(in, type, THRIFT_BINARY) ? read_bytes(in, varint_read(in)) : (Str){0};
}

bool thrift_struct(ByteReader *in, ThriftType type) { return expect(in, type, THRIFT_STRUCT); }

size_t thrift_list(ByteReader *in, ThriftType type, ThriftType item) {
    if (!expect(in, type, THRIFT_LIST)) {
        return 0;
    }
    ThriftType found;
    size_t count = read_list_header(in, &found);
    if ((found == THRIFT_FALSE ? THRIFT_TRUE : found) != item) {
        skip_items(in, count, found, 0);
        return 0;
    }
    return count;
}

int32_t thrift_union_tag(ByteReader *in, ThriftType type) {
    ThriftField field = {0};
    if (thrift_struct(in, type)) {
        while (thrift_next_field(in, &field)) {
            thrift_skip(in, field.type);
        }
    }
    return field.id;
}
