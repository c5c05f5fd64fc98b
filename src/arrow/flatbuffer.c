/* flatbuffer.c: a table begins with the distance back to its vtable, which lists where in it each field lies. */
#include "arrow/flatbuffer.h"

enum { REFERENCE_SIZE = 4, SLOT_SIZE = 2, VTABLE_HEADER_SLOTS = 2, ALIGNMENT = 8 };

static size_t put_zeroes(Buffer *out, size_t size) {
    memset(buffer_extend(out, size), 0, size);
    return out->size - size;
}

static void store(Buffer *out, size_t position, int64_t value, size_t size) {
    memcpy(out->data + position, &value, size);
}

/* Pads so that what follows the target's first 4 bytes is aligned, and writes those. */
static size_t begin_target(Buffer *out, size_t blank, int64_t head) {
    put_zeroes(out, round_up(out->size + REFERENCE_SIZE, ALIGNMENT) - REFERENCE_SIZE - out->size);
    size_t start = put_zeroes(out, REFERENCE_SIZE);
    store(out, blank, (int64_t)(start - blank), REFERENCE_SIZE);
    store(out, start, head, REFERENCE_SIZE);
    return start;
}

void flatbuffer_put_table(Buffer *out, size_t blank, FlatField *fields, size_t count) {
    put_zeroes(out, out->size ? out->size % SLOT_SIZE : REFERENCE_SIZE);
    size_t vtable_size = (VTABLE_HEADER_SLOTS + count) * SLOT_SIZE, vtable = put_zeroes(out, vtable_size);
    size_t table = begin_target(out, blank, 0);
    store(out, table, (int64_t)(table - vtable), REFERENCE_SIZE);
    for (size_t at = 0; at < count; at++) {
        if (fields[at].size) {
            put_zeroes(out, round_up(out->size, fields[at].size) - out->size);
            fields[at].position = put_zeroes(out, fields[at].size);
            store(out, fields[at].position, fields[at].value, fields[at].size);
            store(out, vtable + (VTABLE_HEADER_SLOTS + at) * SLOT_SIZE, (int64_t)(fields[at].position - table),
                  SLOT_SIZE);
        }
    }
    store(out, vtable, (int64_t)vtable_size, SLOT_SIZE);
    store(out, vtable + SLOT_SIZE, (int64_t)(out->size - table), SLOT_SIZE);
}

void flatbuffer_put_string(Buffer *out, size_t blank, Str text) {
    begin_target(out, blank, (int64_t)text.size);
    buffer_append(out, text);
    put_zeroes(out, 1);
}

size_t flatbuffer_put_vector(Buffer *out, size_t blank, size_t count, size_t item_size) {
    begin_target(out, blank, (int64_t)count);
    return put_zeroes(out, count * item_size);
}

int64_t flatbuffer_number_at(FlatReader *in, size_t position, size_t size) {
    uint64_t bits = 0;
    if (position > in->bytes.size || size > in->bytes.size - position) {
        in->failed = true;
        return 0;
    }
    memcpy(&bits, in->bytes.data + position, size);
    return (int64_t)(bits << (64 - 8 * size)) >> (64 - 8 * size);
}

size_t flatbuffer_follow(FlatReader *in, size_t position) {
    return position + (uint32_t)flatbuffer_number_at(in, position, REFERENCE_SIZE);
}

static size_t field_position(FlatReader *in, size_t table, size_t field) {
    if (!table) {
        return 0;
    }
    size_t vtable = table - (size_t)flatbuffer_number_at(in, table, REFERENCE_SIZE);
    size_t slot = (VTABLE_HEADER_SLOTS + field) * SLOT_SIZE;
    bool listed = slot < (uint16_t)flatbuffer_number_at(in, vtable, SLOT_SIZE);
    uint16_t offset = listed ? (uint16_t)flatbuffer_number_at(in, vtable + slot, SLOT_SIZE) : 0;
    return offset ? table + offset : 0;
}

int64_t flatbuffer_number(FlatReader *in, size_t table, size_t field, size_t size, int64_t otherwise) {
    size_t position = field_position(in, table, field);
    return position ? flatbuffer_number_at(in, position, size) : otherwise;
}

size_t flatbuffer_table(FlatReader *in, size_t table, size_t field) {
    size_t position = field_position(in, table, field);
    return position ? flatbuffer_follow(in, position) : 0;
}

size_t flatbuffer_vector(FlatReader *in, size_t table, size_t field, size_t item_size, size_t *count) {
    size_t vector = flatbuffer_table(in, table, field);
    *count = vector ? (uint32_t)flatbuffer_number_at(in, vector, REFERENCE_SIZE) : 0;
    if (*count && *count > (in->bytes.size - vector - REFERENCE_SIZE) / item_size) {
        in->failed = true;
        *count = 0;
    }
    return *count ? vector + REFERENCE_SIZE : 0;
}

Str flatbuffer_string(FlatReader *in, size_t table, size_t field) {
    size_t size, start = flatbuffer_vector(in, table, field, 1, &size);
    return str_slice(in->bytes, start, start + size);
}
