/* sent_blocks.c: blocks that the driver holds, such as states from disk, as a leaf that other processes can compute.
 *
 * Their bytes are the leaf's parameters, so every task gets them all. That suits kept states, which are small. */
#include "exec/scan/leaves.h"
#include "rdd/block/block_codec.h"

static bool sent_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    const StrList *blocks = self->rdd->parameters;
    ByteReader in = bytes_reader(blocks->items[partition]);
    Arena *scratch = arena_child(self->arena);
    Block *block = block_decode(&in, scratch, err);
    bool ok = block && task_push_blocks(self->task, (BlockList){.items = &block, .count = 1}, out, err);
    block_free(block);
    arena_free(scratch);
    return ok;
}

static bool encode_blocks(const void *parameters, Buffer *out, Error *err) {
    const StrList *blocks = parameters;
    buffer_put_number(out, blocks->count);
    for (size_t at = 0; at < blocks->count; at++) {
        if (!buffer_reserve(out, blocks->items[at].size + sizeof(UInt128), err)) {
            return false;
        }
        buffer_put_str(out, blocks->items[at]);
    }
    return true;
}

static const void *decode_blocks(ByteReader *in, Arena *arena, UNUSED Error *err) {
    StrList *blocks = ARENA_NEW(arena, StrList);
    for (size_t left = bytes_get_count(in); left > 0; left--) {
        list_push(arena, blocks, bytes_get_str(in, arena));
    }
    return blocks;
}

const RddKind sent_blocks_rdd = {.name = "sent blocks",
                                 .codec = &(const ParameterCodec){.encode = encode_blocks, .decode = decode_blocks},
                                 .compute = sent_compute};

bool stored_rows_must_be_sent(const Lowering *lowering, const StoredRows *rows) {
    bool has_own_blocks = false;
    for (size_t at = 0; rows && lowering->execution->run.executor->is_remote && at < rows->count; at++) {
        has_own_blocks |= !block_home(rows->items[at]->block);
    }
    return has_own_blocks;
}

const Rdd *lower_sent_blocks(const Lowering *lowering, StoredRows rows, const Type *schema, Error *err) {
    Arena *arena = lowering->arena;
    StrList *blocks = ARENA_NEW(arena, StrList);
    for (size_t at = 0; at < rows.count; at++) {
        Buffer bytes = {.arena = arena};
        if (!block_encode(rows.items[at]->block, &bytes, err)) {
            return NULL;
        }
        list_push(arena, blocks, buffer_str(&bytes));
    }
    return rdd_make(arena, (Rdd){.kind = &sent_blocks_rdd,
                                 .parameters = blocks,
                                 .schema = schema,
                                 .partition_count = (uint32_t)rows.count});
}
