/* Actions. Each adds the steps that it needs to the lineage, and collects that. */
#include "api/keys.h"
#include "api/loans.h"
#include "rdd/block/stage_output.h"

/* How many times more partitions each round of `take` tries. */
enum { TAKE_GROWTH = 4 };

typedef struct Collection {
    Lineage *lineage;
    Arena *arena;
    PartitionNumbers wanted;
    const Stage *stage;
} Collection;

static bool collect_deep(const Run *run, void *context, Error *err) {
    Collection *collection = context;
    collection->stage = lineage_collect(collection->arena, run, collection->lineage, collection->wanted, err);
    return collection->stage;
}

const Stage *api_rdd_collect(const fst_rdd *rdd, Arena *arena, PartitionNumbers wanted, Error *err) {
    Collection collection = {.lineage = rdd->lineage, .arena = arena, .wanted = wanted};
    return api_run(rdd->session, collect_deep, &collection, err) ? collection.stage : NULL;
}

static Loan *loan_for(const fst_rdd *rdd, const void *result, Error *err) {
    return api_require(rdd && result, "the RDD or the place for the result is NULL", err) ? loan_new(rdd->session, err)
                                                                                          : NULL;
}

static void lend_rows(Loan *loan, const fst_rdd *rdd, LentRows lent, struct ArrowArrayStream *rows) {
    lent.schema = type_copy(loan->arena, lineage_schema(rdd->lineage));
    lent.zone = zone_name(rdd->session->semantics.zone);
    loan_stream(loan, lent, rows);
}

static bool collect(fst_rdd *rdd, PartitionNumbers wanted, struct ArrowArrayStream *rows, fst_error **error) {
    Error err;
    Loan *loan = loan_for(rdd, rows, &err);
    const Stage *stage = loan ? api_rdd_collect(rdd, loan->arena, wanted, &err) : NULL;
    if (stage) {
        lend_rows(loan, rdd, (LentRows){.blocks = stage->output->blocks, .limit = UINT64_MAX}, rows);
    }
    loan_release(loan);
    return stage || api_fail(error, &err);
}

bool fst_rdd_collect(fst_rdd *rdd, struct ArrowArrayStream *rows, fst_error **error) {
    return collect(rdd, (PartitionNumbers){0}, rows, error);
}

bool fst_rdd_collect_partition(fst_rdd *rdd, uint32_t partition, struct ArrowArrayStream *rows, fst_error **error) {
    return collect(rdd, (PartitionNumbers){.items = &partition, .count = 1}, rows, error);
}

bool fst_rdd_stream(fst_rdd *rdd, struct ArrowArrayStream *rows, fst_error **error) {
    Error err;
    Loan *loan = loan_for(rdd, rows, &err);
    ApiJob *job = loan ? api_job_begin(rdd->session, &err) : NULL;
    RowStream *source = NULL;
    if (job) {
        lineage_keep(loan->arena, rdd->lineage);
        const FileScope *outer = file_scope_enter(&job->scope);
        source = row_stream_start(loan->arena, &job->run, lineage_rdd(rdd->lineage), &err);
        file_scope_enter(outer);
    }
    if (source) {
        lend_rows(loan, rdd, (LentRows){.source = source, .job = job, .limit = UINT64_MAX}, rows);
    } else if (job) {
        api_job_end(job, &err);
    }
    loan_release(loan);
    return source || api_fail(error, &err);
}

/* ---- Counting and taking. Both count a partition's rows; taking also passes them on, until it has enough. ---- */

typedef struct Counter {
    Consumer consumer;
    Task *task;
    Consumer *out; /* NULL when only counting */
    uint64_t limit;
    uint64_t rows;
} Counter;

static bool counter_consume(Consumer *self, const Batch *batch, Error *err) {
    Counter *counter = (Counter *)self;
    counter->rows += batch->rows;
    counter->task->partition_satisfied = counter->out && counter->rows >= counter->limit;
    return !counter->out || counter->out->consume(counter->out, batch, err);
}

static bool count_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    Counter counter = {.consumer = {.consume = counter_consume}, .task = self->task};
    if (!operator_compute_parent(self, 0, partition, &counter.consumer, err)) {
        return false;
    }
    const Vector *count = value_integer(self->arena, type_of(TYPE_BIGINT), counter.rows);
    return out->consume(out, &(Batch){.rows = 1, .column_count = 1, .columns = &count}, err);
}

static bool add_counts(const fst_rdd *counts, uint64_t *total, Error *err) {
    Loan *loan = loan_for(counts, total, err);
    const Stage *stage = loan ? api_rdd_collect(counts, loan->arena, (PartitionNumbers){0}, err) : NULL;
    Arena *reader = stage ? arena_child(loan->arena) : NULL;
    BatchList batches;
    bool ok = stage && blocks_read(stage->output->blocks, reader, &batches, err);
    if (ok) {
        *total = 0;
        for (size_t at = 0; at < batches.count; at++) {
            *total += (uint64_t)vector_integer_at(batches.items[at].columns[0], 0);
        }
    }
    arena_free(reader);
    loan_release(loan);
    return ok;
}

bool fst_rdd_count(fst_rdd *rdd, uint64_t *count, fst_error **error) {
    static const RddKind kind = {.name = "count", .compute = count_compute};
    RddBuilder building;
    if (rdd_builder_over(&building, rdd, &kind)) {
        FieldList fields = {0};
        list_push(building.arena, &fields, (Field){.name = STR("count"), .type = type_of(TYPE_BIGINT)});
        building.rdd.schema = type_struct(building.arena, fields);
    }
    fst_rdd *counts = rdd_builder_finish(&building, error);
    bool ok = counts && (add_counts(counts, count, &building.err) || api_fail(error, &building.err));
    fst_rdd_free(counts);
    return ok;
}

static bool head_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    Counter counter = {.consumer = {.consume = counter_consume},
                       .task = self->task,
                       .out = out,
                       .limit = *(const uint64_t *)self->rdd->parameters};
    return operator_compute_parent(self, 0, partition, &counter.consumer, err);
}

static bool take_heads(const fst_rdd *heads, uint64_t count, struct ArrowArrayStream *rows, Error *err) {
    Loan *loan = loan_for(heads, rows, err);
    BlockList blocks = {0};
    uint64_t partitions = fst_rdd_partition_count(heads);
    bool ok = loan;
    for (uint64_t next = 0; ok && next < partitions && blocks_rows(blocks) < count;) {
        PartitionNumbers wanted = {0};
        for (uint64_t end = MIN(partitions, MAX(next * TAKE_GROWTH, 1)); next < end; next++) {
            list_push(loan->arena, &wanted, (uint32_t)next);
        }
        const Stage *stage = api_rdd_collect(heads, loan->arena, wanted, err);
        ok = stage;
        if (stage) {
            list_append(loan->arena, &blocks, stage->output->blocks);
        }
    }
    if (ok) {
        lend_rows(loan, heads, (LentRows){.blocks = blocks, .limit = count}, rows);
    }
    loan_release(loan);
    return ok;
}

bool fst_rdd_take(fst_rdd *rdd, uint64_t count, struct ArrowArrayStream *rows, fst_error **error) {
    static const RddKind kind = {.name = "head", .compute = head_compute};
    RddBuilder building;
    if (rdd_builder_over(&building, rdd, &kind)) {
        rdd_builder_parameters(&building, count);
    }
    fst_rdd *heads = rdd_builder_finish(&building, error);
    bool ok = heads && (take_heads(heads, count, rows, &building.err) || api_fail(error, &building.err));
    fst_rdd_free(heads);
    return ok;
}

/* ---- The others. ---- */

bool fst_rdd_reduce(fst_rdd *rdd, fst_pair_fn *combine, void *data, struct ArrowArrayStream *rows, fst_error **error) {
    fst_rdd *partial = api_rdd_reduce_partitions(rdd, combine, data, error);
    fst_rdd_cache(partial, true); /* so that its partitions are computed side by side */
    fst_rdd *gathered = fst_rdd_coalesce(partial, 1, error),
            *total = api_rdd_reduce_partitions(gathered, combine, data, error);
    bool ok = fst_rdd_collect(total, rows, error);
    fst_rdd_free(total);
    fst_rdd_free(gathered);
    fst_rdd_free(partial);
    return ok;
}

bool fst_rdd_foreach(fst_rdd *rdd, fst_batch_fn *visit, void *data, fst_error **error) {
    fst_rdd *visited = fst_rdd_flat_map(rdd, NULL, visit, data, error);
    bool ok = fst_rdd_count(visited, &(uint64_t){0}, error);
    fst_rdd_free(visited);
    return ok;
}

static bool checkpoint_deep(const Run *run, void *lineage, Error *err) { return lineage_checkpoint(run, lineage, err); }

bool fst_rdd_checkpoint(fst_rdd *rdd, fst_error **error) {
    Error err;
    return (api_require(rdd, "the RDD is NULL", &err) && api_run(rdd->session, checkpoint_deep, rdd->lineage, &err)) ||
           api_fail(error, &err);
}
