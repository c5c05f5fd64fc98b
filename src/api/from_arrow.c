/* An RDD of the caller's own rows, which are copied into blocks. */
#include "api/handles.h"
#include "arrow/arrow.h"
#include "exec/sort/external_sort.h"

typedef struct CopiedRows {
    BlockList blocks;
    uint64_t count;
} CopiedRows;

/* Pushes the rows from `first` up to `end` of a block, counted from its start. */
static bool push_stretch(Task *task, Block *block, uint64_t first, uint64_t end, Consumer *out, Error *err) {
    Arena *scratch = arena_child(task->arena);
    BatchList batches;
    bool ok = block_read(block, scratch, &batches, err);
    uint64_t start = 0;
    for (size_t at = 0; ok && at < batches.count; start += batches.items[at++].rows) {
        uint64_t from = MAX(first, start), to = MIN(end, start + batches.items[at].rows);
        if (from < to) {
            Batch slice = batch_slice(scratch, &batches.items[at], (uint32_t)(from - start), (uint32_t)(to - from));
            ok = task_push(task, scratch, &slice, out, err);
        }
    }
    arena_free(scratch);
    return ok;
}

static bool copied_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    const CopiedRows *rows = self->rdd->parameters;
    uint64_t first = (uint64_t)((UInt128)rows->count * partition / self->rdd->partition_count);
    uint64_t end = (uint64_t)((UInt128)rows->count * (partition + 1) / self->rdd->partition_count), start = 0;
    for (size_t at = 0; at < rows->blocks.count && start < end; start += block_rows(rows->blocks.items[at++])) {
        Block *block = rows->blocks.items[at];
        if (start + block_rows(block) > first &&
            !push_stretch(self->task, block, first - MIN(first, start), end - start, out, err)) {
            return false;
        }
    }
    return true;
}

static bool stream_failed(struct ArrowArrayStream *stream, int code, Error *err) {
    const char *message = stream->get_last_error(stream);
    return error_set(err, ERR_CALLBACK_FAILED, param_text("message", message ? message : strerror(code)));
}

static bool copy_array(BlockChain *chain, const ArrowSchema *schema, const ArrowArray *array, Error *err) {
    Arena *scratch = arena_child(chain->arena);
    Batch batch;
    bool ok = arrow_import_batch(scratch, schema, array, chain->schema, &batch, err) &&
              task_push(&(Task){.arena = scratch}, scratch, &batch, &chain->consumer, err);
    arena_free(scratch);
    return ok;
}

static bool copy_stream(RddBuilder *building, struct ArrowArrayStream *stream, const ArrowSchema *schema, Error *err) {
    const Type *type = arrow_import_type(building->arena, schema, err);
    if (!type || !api_require(type->id == TYPE_STRUCT, "a stream's batches must be struct arrays", err)) {
        return false;
    }
    BlockChain *chain = block_chain_new(building->arena, type_copy(building->arena, type));
    for (;;) {
        ArrowArray array;
        int code = stream->get_next(stream, &array);
        if (code) {
            return stream_failed(stream, code, err);
        }
        if (!array.release) {
            break;
        }
        bool copied = copy_array(chain, schema, &array, err);
        array.release(&array);
        if (!copied) {
            return false;
        }
    }
    CopiedRows rows = {.blocks = chain->blocks, .count = blocks_rows(chain->blocks)};
    building->rdd.schema = chain->schema;
    rdd_builder_parameters(building, rows);
    return block_chain_seal(chain, err);
}

fst_rdd *fst_rdd_from_arrow(fst_session *session, struct ArrowArrayStream *rows, uint32_t partitions,
                            fst_error **error) {
    static const RddKind kind = {.name = "copied rows", .compute = copied_compute};
    RddBuilder building;
    if (rdd_builder_start(&building, session) &&
        rdd_builder_require(&building, rows && rows->release, "the stream is NULL or released") &&
        rdd_builder_require(&building, partitions > 0 && partitions <= INT32_MAX,
                            "an RDD must have from 1 to 2^31 - 1 partitions")) {
        ArrowSchema schema;
        int code = rows->get_schema(rows, &schema);
        building.rdd = (Rdd){.kind = &kind, .partition_count = partitions};
        building.ok =
            code ? stream_failed(rows, code, &building.err) : copy_stream(&building, rows, &schema, &building.err);
        if (!code) {
            schema.release(&schema);
        }
    }
    return rdd_builder_finish(&building, error);
}
