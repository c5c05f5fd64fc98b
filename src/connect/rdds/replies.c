/* replies.c: replies as the extensions of responses, and pickles in replies of a bounded size. */
#include "connect/rdds/replies.h"

#include "rdd/block/stage_output.h"
#include "rdd/row_stream.h"

enum { REPLY_SIZE = 4 << 20 };

bool rdd_reply(Execute *execute, Arena *scratch, const Wire__RddReply *message, Error *err) {
    Arena *arena = arena_child(scratch);
    Wire__ExecuteResponse *response = WIRE_NEW(arena, execute_response);
    response->extension = WIRE_NEW(arena, any);
    response->extension->has_value = true;
    response->extension->value = wire_binary(wire_write(arena, message));
    bool sent = operation_respond(execute->operation, response, err);
    arena_free(arena);
    return sent;
}

/* Gathers small pickles into one reply. The blocks that they lie in stay pinned until it is sent. */
typedef struct Outbox {
    Execute *execute;
    Error *err;
    Arena *arena;
    LIST_OF(ProtobufCBinaryData) pickles;
    size_t size;
    size_t pinned;
} Outbox;

static bool flush(Outbox *outbox) {
    Wire__RddReply answer = WIRE__RDD_REPLY__INIT;
    answer.pickles = outbox->pickles.items;
    answer.n_pickles = outbox->pickles.count;
    *outbox =
        (Outbox){.execute = outbox->execute, .err = outbox->err, .arena = outbox->arena, .pinned = outbox->pinned};
    return !answer.n_pickles || rdd_reply(outbox->execute, outbox->arena, &answer, outbox->err);
}

/* In pieces, since a message has a limit and an element has none. An empty piece ends a pickle. */
static bool send_pickle(Outbox *outbox, Str pickle) {
    for (Str piece = pickle; piece.size;) {
        piece = str_slice(pickle, 0, MIN(pickle.size, REPLY_SIZE));
        pickle = str_slice(pickle, piece.size, pickle.size);
        list_push(outbox->arena, &outbox->pickles, wire_binary(piece));
        outbox->size += piece.size;
        if (outbox->size >= REPLY_SIZE && !flush(outbox)) {
            return false;
        }
    }
    return true;
}

static bool send_batches(Outbox *outbox, BatchList batches) {
    for (const Batch *batch = batches.items; batch < batches.items + batches.count; batch++) {
        for (uint32_t row = 0; row < batch->rows; row++) {
            if (!send_pickle(outbox, vector_str_at(batch->columns[0], row))) {
                return false;
            }
        }
    }
    return true;
}

static bool send_blocks(Outbox *outbox, BlockList blocks) {
    for (size_t block = 0; block < blocks.count; block++) {
        BatchList batches;
        if (!block_read(blocks.items[block], outbox->arena, &batches, outbox->err) || !send_batches(outbox, batches)) {
            return false;
        }
        outbox->pinned += block_size(blocks.items[block]);
        if (outbox->pinned >= REPLY_SIZE) {
            outbox->pinned = 0;
            if (!flush(outbox)) {
                return false;
            }
            arena_reset(outbox->arena);
        }
    }
    return true;
}

bool rdd_reply_pickles(Execute *execute, Arena *scratch, const Stage *stage, PartitionNumbers wanted, Error *err) {
    Outbox outbox = {.execute = execute, .err = err, .arena = arena_child(scratch)};
    bool ok = true;
    for (size_t at = 0; ok && at < wanted.count; at++) {
        ok = send_blocks(&outbox, stage_bucket(stage, wanted.items[at]));
    }
    ok = ok && flush(&outbox);
    arena_free(outbox.arena);
    return ok;
}

bool rdd_stream_pickles(Execute *execute, Arena *scratch, const Run *run, const Rdd *rdd, Error *err) {
    Arena *arena = arena_child(scratch);
    RowStream *stream = row_stream_start(arena, run, rdd, err);
    Outbox outbox = {.execute = execute, .err = err, .arena = arena_child(arena)};
    BatchList batches;
    bool ok;
    do {
        ok = stream && row_stream_next(stream, outbox.arena, &batches, err) && send_batches(&outbox, batches) &&
             flush(&outbox);
        arena_reset(outbox.arena);
    } while (ok && batches.count);
    arena_free(arena);
    return ok;
}
