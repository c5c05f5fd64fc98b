/* thrift_reader.h: reads Thrift's compact protocol.
 *
 *     for (ThriftField field = {0}; thrift_next_field(in, &field);) {
 *         switch (field.id) {
 *         case 1: size = thrift_integer(in, field.type); break;
 *         default: thrift_skip(in, field.type);
 *         }
 *     }
 *
 * Malformed or missing bytes set `in->failed` and end every loop; the caller checks once at the end. A value of an
 * unexpected type is skipped and reads as zero, as Thrift prescribes. */
#pragma once

#include "base/text/varint.h"
#include "format/parquet/constants.h"

typedef struct ThriftField {
    int32_t id;
    ThriftType type; /* a boolean field's type is its value */
} ThriftField;

/* False at the end of the struct. */
static ALWAYS_INLINE bool thrift_next_field(ByteReader *in, ThriftField *field) {
    if (UNLIKELY(in->next == in->end)) {
        in->failed = true;
        return false;
    }
    uint8_t header = (uint8_t)*in->next++;
    field->type = header & 0xf;
    if (field->type == THRIFT_STOP) {
        return false;
    }
    field->id = (int16_t)(LIKELY(header >> 4) ? field->id + (header >> 4) : zigzag_read(in));
    return !in->failed;
}

void thrift_skip(ByteReader *in, ThriftType type);

/* Only for thrift_integer. */
int64_t thrift_other_integer(ByteReader *in, ThriftType type);
static ALWAYS_INLINE int64_t thrift_integer(ByteReader *in, ThriftType type) {
    return LIKELY(type >= THRIFT_I16 && type <= THRIFT_I64) ? zigzag_read(in) : thrift_other_integer(in, type);
}
/* Fails if the value needs more than 32 bits. */
int32_t thrift_int32(ByteReader *in, ThriftType type);
/* Borrows the bytes. */
Str thrift_binary(ByteReader *in, ThriftType type);
/* Whether a struct follows, whose fields the caller must then read. */
bool thrift_struct(ByteReader *in, ThriftType type);
/* How many items of the type `item` follow: never more than there are bytes left. Booleans are asked for as
 * THRIFT_TRUE, and each is a byte that equals THRIFT_TRUE or does not. */
size_t thrift_list(ByteReader *in, ThriftType type, ThriftType item);
/* Skips a union, and returns the id of the member that it holds. */
int32_t thrift_union_tag(ByteReader *in, ThriftType type);
