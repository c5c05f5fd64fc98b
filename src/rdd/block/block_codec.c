/* block_codec.c: the schema, the number of batches, and each of them. */
#include "rdd/block/block_codec.h"

#include "vector/batch_codec.h"

bool block_encode(Block *block, Buffer *out, Error *err) {
    Arena *scratch = arena_child(out->arena);
    BatchList batches = {0};
    bool ok = block_read(block, scratch, &batches, err);
    type_encode(block_schema(block), out);
    buffer_put_number(out, batches.count);
    for (size_t at = 0; ok && at < batches.count; at++) {
        ok = batch_encode(&batches.items[at], out, err);
    }
    arena_free(scratch);
    return ok;
}

Block *block_decode(ByteReader *in, Arena *scratch, Error *err) {
    const Type *schema = type_decode(in, scratch);
    Block *block = schema && !in->failed ? block_create(arena_budget(scratch), schema, (BlockTag){0}, err) : NULL;
    bool ok = block;
    for (size_t left = bytes_get_count(in); ok && left > 0; left--) {
        Batch batch;
        ok = batch_decode(in, schema, scratch, &batch, err) &&
             block_append(block, &batch, (Selection){.count = batch.rows}, err);
    }
    if (ok && block_seal(block, err)) {
        return block;
    }
    block_free(block);
    return NULL;
}
