/* protobuf.h: the wire format of Protocol Buffers, field by field.
 *
 *     for (ProtoField field; protobuf_next(&in, &field);) {
 *         switch (field.number) {
 *         case 1: size = field.value; break;
 *         case 2: name = field.bytes; break;
 *         }
 *     }
 *
 * Malformed bytes set `in.failed` and end the loop; the caller checks once at the end. */
#pragma once

#include "base/text/varint.h"

typedef struct ProtoField {
    uint64_t number;
    uint64_t value; /* of a varint, or the bits of a fixed-width field; else 0 */
    Str bytes;      /* borrowed, of a string, a message or a packed list; else absent */
} ProtoField;

bool protobuf_next(ByteReader *in, ProtoField *field);

void protobuf_put_number(Buffer *out, uint32_t number, uint64_t value);
void protobuf_put_double(Buffer *out, uint32_t number, double value);
void protobuf_put_bytes(Buffer *out, uint32_t number, Str bytes);
