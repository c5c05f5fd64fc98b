/* Reads the input as a struct in Thrift's compact protocol. A field's id chooses how it is read, whatever its type. */
#include "fuzz.h"

#include "format/parquet/thrift_reader.h"

enum { DEEPEST = 8 };

static void read_struct(Arena *arena, ByteReader *in, int depth) {
    for (ThriftField field = {0}; thrift_next_field(in, &field);) {
        switch (depth < DEEPEST ? field.id % 7 : 0) {
        case 1: thrift_int32(in, field.type); break;
        case 2:
            for (size_t left = thrift_list(in, field.type, THRIFT_STRUCT); left > 0; left--) {
                read_struct(arena, in, depth + 1);
            }
            break;
        case 3: thrift_integer(in, field.type); break;
        case 4: thrift_union_tag(in, field.type); break;
        case 5:
            if (thrift_struct(in, field.type)) {
                read_struct(arena, in, depth + 1);
            }
            break;
        case 6: arena_str(arena, thrift_binary(in, field.type)); break;
        default: thrift_skip(in, field.type);
        }
    }
}

static void test(Arena *arena, Str input, UNUSED Semantics semantics) {
    ByteReader in = bytes_reader(input);
    read_struct(arena, &in, 0);
    if (in.next > in.end) {
        abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) { return fuzz_in_arena(test, data, size); }
