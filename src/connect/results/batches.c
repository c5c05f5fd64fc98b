/* batches.c: joining small batches and cutting large ones. A client pays for each response, and accepts 128 MiB. */
#include "connect/results/batches.h"

#include "arrow/ipc.h"
#include "exec/stream.h"
#include "vector/concatenate.h"
#include "vector/weight.h"

enum {
    JOINED_SIZE = 1 << 20,
    MOST_JOINED_ROWS = 1 << 16,
    MOST_RESPONSE_SIZE = 4 << 20, /* unless one row is larger */
};

typedef struct Results {
    ServerOperation *operation;
    const Type *schema;
    Str zone;
    bool has_sent;
} Results;

static bool send_stream(Results *results, Arena *scratch, uint32_t rows, Buffer *stream, Error *err) {
    Wire__ExecuteResponse *response = WIRE_NEW(scratch, execute_response);
    response->batch = WIRE_NEW(scratch, arrow_batch);
    response->batch->rows = rows;
    response->batch->data = wire_binary((Str){.data = stream->data, .size = stream->size});
    results->has_sent = true;
    return operation_respond(results->operation, response, err);
}

/* A weight is only an estimate, so what has been written may still be too large. */
static bool send_batch(Results *results, Arena *arena, const Batch *batch, Error *err) {
    Arena *scratch = arena_child(arena);
    Buffer stream = {.arena = scratch};
    bool ok = (batch->rows <= 1 || batch_weight(batch) <= MOST_RESPONSE_SIZE) &&
              arrow_write_stream(scratch, results->schema, results->zone, batch, &stream, err);
    if (batch->rows > 1 && (!ok || stream.size > MOST_RESPONSE_SIZE)) {
        arena_reset(scratch);
        Batch front = batch_slice(scratch, batch, 0, batch->rows / 2);
        Batch back = batch_slice(scratch, batch, front.rows, batch->rows - front.rows);
        ok = send_batch(results, scratch, &front, err) && send_batch(results, scratch, &back, err);
    } else if (ok) {
        ok = send_stream(results, scratch, batch->rows, &stream, err);
    }
    arena_free(scratch);
    return ok;
}

/* How many of the first batches make one response. At least one. */
static size_t joinable_count(const Batch *batches, size_t count) {
    size_t rows = 0, size = 0;
    for (size_t at = 0; at < count; at++) {
        rows += batches[at].rows;
        size += batch_weight(&batches[at]);
        if (at > 0 && (rows > MOST_JOINED_ROWS || size > JOINED_SIZE)) {
            return at;
        }
    }
    return count;
}

static bool send_batches(void *context, Arena *arena, BatchList batches, Error *err) {
    Results *results = context;
    Arena *scratch = arena_child(arena);
    for (size_t first = 0, count; first < batches.count; first += count) {
        count = joinable_count(batches.items + first, batches.count - first);
        Batch joined = batches.items[first];
        arena_reset(scratch);
        if ((count > 1 && !batches_concatenate(scratch, results->schema, batches.items + first, count, &joined, err)) ||
            !send_batch(results, scratch, &joined, err)) {
            return false;
        }
    }
    return true;
}

/* A client expects at least one batch. */
static bool send_no_rows(Results *results, Arena *arena, Error *err) {
    const Vector *none = vector_new_nulls(arena, results->schema, 0);
    Batch empty = {.rows = 0, .column_count = results->schema->fields.count, .columns = none->children};
    return send_batch(results, arena, &empty, err);
}

bool results_send(ServerOperation *operation, const PreparedQuery *query, ResultShape shape, Error *err) {
    Results results = {.operation = operation, .schema = shape.schema, .zone = zone_name(shape.zone)};
    return exec_stream_batches(&query->execution, query->plan, send_batches, &results, err) &&
           (results.has_sent || send_no_rows(&results, query->execution.arena, err));
}
