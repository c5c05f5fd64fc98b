/* Stages, and the blocks that they leave. */
#include "rdd/block/stage_output.h"

#include "base/os/work_log.h"
#include "rdd/materialize.h"

static void make_empty(StageOutput *output) {
    *output = (StageOutput){.arena = output->arena,
                            .broadcast = &output->own_broadcast,
                            .own_broadcast = {.lock = PTHREAD_MUTEX_INITIALIZER}};
}

static void release_output(void *resource) {
    StageOutput *output = resource;
    broadcast_drop(&output->own_broadcast);
    if (output->borrowed && !output->sets.count) {
        return;
    }
    if (!output->borrowed) {
        blocks_free(output->blocks);
    }
    for (size_t at = 0; at < output->sets.count; at++) {
        block_set_release(output->sets.items[at]);
    }
    make_empty(output);
}

StageOutput *stage_output_new(Arena *arena) {
    StageOutput *output = ARENA_NEW(arena, StageOutput);
    output->arena = arena;
    make_empty(output);
    arena_defer(arena, release_output, output);
    return output;
}

Stage *stage_new(Arena *arena, const Rdd *rdd, const SinkKind *sink, const void *parameters, uint32_t bucket_count) {
    Stage *stage = ARENA_NEW(arena, Stage);
    *stage = (Stage){.rdd = rdd,
                     .sink = sink,
                     .parameters = parameters,
                     .bucket_count = bucket_count,
                     .output = stage_output_new(arena)};
    return stage;
}

void stage_add_blocks(Stage *stage, BlockList blocks) {
    ASSERT(!stage->output->complete);
    list_append(stage->output->arena, &stage->output->blocks, blocks);
}

void stage_drop_blocks(Stage *stage) {
    ASSERT(!stage->output->complete);
    blocks_free(stage->output->blocks);
    stage->output->blocks = (BlockList){0};
}

typedef struct RankedBlock {
    uint64_t tag;
    Block *block;
} RankedBlock;

static void sort_by_byte(const RankedBlock *from, RankedBlock *to, size_t count, unsigned shift) {
    size_t starts[UINT8_MAX + 2] = {0};
    for (size_t at = 0; at < count; at++) {
        starts[(uint8_t)(from[at].tag >> shift) + 1]++;
    }
    for (size_t byte = 0; byte < UINT8_MAX; byte++) {
        starts[byte + 1] += starts[byte];
    }
    for (size_t at = 0; at < count; at++) {
        to[starts[(uint8_t)(from[at].tag >> shift)]++] = from[at];
    }
}

/* By bucket, then by partition. It is stable. No task runs meanwhile and a shuffle has many, so it is a radix sort. */
static void sort_blocks(StageOutput *output) {
    BlockList blocks = output->blocks;
    if (blocks.count < 2) {
        return;
    }
    Arena *scratch = arena_child(output->arena);
    RankedBlock *ranked = ARENA_ARRAY(scratch, RankedBlock, blocks.count);
    RankedBlock *spare = ARENA_ARRAY(scratch, RankedBlock, blocks.count);
    uint64_t differing = 0;
    for (size_t at = 0; at < blocks.count; at++) {
        BlockTag tag = block_tag(blocks.items[at]);
        ranked[at] = (RankedBlock){.tag = (uint64_t)tag.bucket << 32 | tag.partition, .block = blocks.items[at]};
        differing |= ranked[at].tag ^ ranked[0].tag;
    }
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if ((uint8_t)(differing >> shift)) {
            sort_by_byte(ranked, spare, blocks.count, shift);
            RankedBlock *sorted = spare;
            spare = ranked;
            ranked = sorted;
        }
    }
    for (size_t at = 0; at < blocks.count; at++) {
        blocks.items[at] = ranked[at].block;
    }
    arena_free(scratch);
}

/* The blocks are sorted. In a cache, bucket i is partition i. */
static bool move_blocks_to_kept(Stage *stage, Error *err) {
    StageOutput *output = stage->output;
    BlockList rest = output->blocks;
    output->blocks = (BlockList){0};
    bool by_partition = stage->kept->by_partition;
    uint32_t set_count = by_partition ? stage_width(stage) : 1;
    for (uint32_t at = 0; at < set_count; at++) {
        uint32_t slot = by_partition ? stage_partition_at(stage, at) : 0;
        BlockList own = {.items = rest.items};
        while (own.count < rest.count && (!by_partition || block_tag(rest.items[own.count]).bucket == slot)) {
            own.count++;
        }
        if (own.count) {
            rest = (BlockList){.items = rest.items + own.count, .count = rest.count - own.count};
        }
        BlockSet *set = kept_output_put(stage->kept, slot, own, err);
        if (!set) {
            blocks_free(rest);
            for (; at > 0; at--) {
                block_set_release(output->sets.items[--output->sets.count]);
            }
            return false;
        }
        list_push(output->arena, &output->sets, set);
    }
    ASSERT(rest.count == 0);
    return true;
}

void stage_complete_from_sets(Stage *stage) {
    StageOutput *output = stage->output;
    ASSERT(!output->complete && !output->blocks.count);
    for (size_t at = 0; at < output->sets.count; at++) {
        list_append(output->arena, &output->blocks, block_set_blocks(output->sets.items[at]));
    }
    if (stage->kept->by_partition) {
        sort_blocks(output);
    } else {
        output->broadcast = block_set_broadcast(output->sets.items[0]);
    }
    output->borrowed = output->complete = true;
}

bool stage_complete(Stage *stage, Error *err) {
    sort_blocks(stage->output);
    if (!stage->kept) {
        stage->output->complete = true;
        return true;
    }
    if (!move_blocks_to_kept(stage, err)) {
        return false;
    }
    stage_complete_from_sets(stage);
    return true;
}

BlockList stage_take_blocks(Stage *stage) {
    StageOutput *output = stage->output;
    ASSERT(!output->borrowed && !output->sets.count);
    BlockList blocks = output->blocks;
    broadcast_drop(&output->own_broadcast);
    make_empty(output);
    return blocks;
}

enum { BLOCKS_FREED_AT_ONCE = 32 };

static void free_some_blocks(void *context, size_t index) {
    const BlockList *blocks = context;
    size_t first = index * BLOCKS_FREED_AT_ONCE;
    blocks_free((BlockList){.items = blocks->items + first, .count = MIN(blocks->count - first, BLOCKS_FREED_AT_ONCE)});
}

void stage_release(Stage *stage, ThreadPool *pool) {
    StageOutput *output = stage->output;
    if (!output->borrowed) {
        broadcast_drop(&output->own_broadcast);
        size_t count = round_up(output->blocks.count, BLOCKS_FREED_AT_ONCE) / BLOCKS_FREED_AT_ONCE;
        thread_pool_run(pool, count, free_some_blocks, &output->blocks);
        output->blocks = (BlockList){0};
    }
    release_output(output);
}

Stage *stage_of_blocks(Arena *arena, Str label, const Type *schema, BlockList blocks) {
    static const RddKind blocks_kind = {.name = "blocks"};
    uint32_t count = (uint32_t)blocks.count;
    const Rdd *rdd =
        rdd_make(arena, (Rdd){.kind = &blocks_kind, .label = label, .schema = schema, .partition_count = count});
    Stage *stage = stage_new(arena, rdd, &materialize_sink, NULL, count);
    stage->bucket_is_position = true;
    stage->output->blocks = blocks;
    stage->output->complete = stage->output->borrowed = true;
    return stage;
}

static size_t first_block_from(BlockList blocks, uint64_t bucket) {
    size_t low = 0, high = blocks.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (block_tag(blocks.items[middle]).bucket < bucket) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

BlockList stage_bucket(const Stage *stage, uint32_t bucket) {
    ASSERT(stage->output->complete);
    BlockList blocks = stage->output->blocks;
    if (stage->output->present.items && !partitions_contain(stage->output->present, bucket)) {
        stage->output->lacked_bucket = true;
    }
    if (stage->bucket_is_position) {
        return (BlockList){.items = blocks.items + bucket, .count = 1};
    }
    size_t first = first_block_from(blocks, bucket), end = first_block_from(blocks, (uint64_t)bucket + 1);
    return first == end ? (BlockList){0} : (BlockList){.items = blocks.items + first, .count = end - first};
}

static bool build_broadcast(const Stage *stage, const Run *run, Broadcast *broadcast, Error *err) {
    Arena *arena = arena_create(run->budget, err);
    if (!arena) {
        return false;
    }
    ShareRequest request = {.stage = stage,
                            .blocks = stage->output->blocks,
                            .arena = arena,
                            .pool = run->executor->pool,
                            .cancel = run->cancel};
    WorkPiece piece = {.name = "broadcast", .detail = stage->sink->name, .width = 1};
    work_log_begin(&piece);
    const void *value = stage->sink->share(&request, err);
    work_log_end(&piece);
    if (!value || !arena_check(arena, err)) {
        arena_free(arena);
        return false;
    }
    broadcast->arena = arena;
    broadcast->value = value;
    return true;
}

bool stage_share(const Stage *stage, const Run *run, Error *err) {
    ASSERT(stage->output->complete);
    Broadcast *broadcast = stage->output->broadcast;
    pthread_mutex_lock(&broadcast->lock);
    bool ok = broadcast->value || build_broadcast(stage, run, broadcast, err);
    pthread_mutex_unlock(&broadcast->lock);
    return ok;
}
