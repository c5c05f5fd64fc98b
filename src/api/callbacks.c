/* What a callback can do, and the RDDs that are little more than one: map, flat map, filter and the user's own. */
#include "api/callbacks.h"

Callback callback_emitting(Arena *arena, const Type *emitted, void *data) {
    return (Callback){.data = data, .emitted = emitted, .layout = arrow_export_schema(arena, emitted, STR("UTC"))};
}

fst_task callback_task_begin(Operator *self, const Callback *callback, uint32_t partition, Consumer *out, Error *err) {
    Arena *arena = arena_child(self->arena);
    return (fst_task){.self = self,
                      .callback = callback,
                      .partition = partition,
                      .out = out,
                      .err = err,
                      .arena = arena,
                      .imports = arena_child(arena),
                      .reading = ARENA_ARRAY(arena, bool, callback->dependency_count)};
}

/* Whether all is well, given what a callback returned. */
static MUST_USE bool callback_task_outcome(fst_task *task, bool returned) {
    return returned ? !task->failed : fst_task_fail(task, "it returned false");
}

/* The first failure sticks. */
static bool task_note(fst_task *task, bool succeeded) {
    task->failed |= !succeeded;
    return !task->failed;
}

bool callback_task_call_pair(fst_task *task, Arena *scratch, const Batch *left, const Batch *right) {
    const ArrowArray *first = arrow_export_batch(scratch, left, task->err);
    const ArrowArray *second = first ? arrow_export_batch(scratch, right, task->err) : NULL;
    return second && callback_task_outcome(task, task->callback->pair(task, first, second, task->callback->data));
}

bool fst_task_fail(fst_task *task, const char *message) {
    return !task->failed &&
           task_note(task, error_set(task->err, ERR_CALLBACK_FAILED, param_text("message", message ? message : "")));
}

uint32_t fst_task_partition(const fst_task *task) { return task->partition; }

uint32_t fst_task_attempt(const fst_task *task) { return task->self->task->attempt; }

static bool emit(fst_task *task, const ArrowArray *array, Error *err) {
    const Callback *callback = task->callback;
    Batch batch;
    arena_reset(task->imports);
    if (!api_require(array && array->n_children == callback->layout->n_children,
                     "an emitted batch does not have the declared columns", err) ||
        !arrow_import_batch(task->imports, callback->layout, array, callback->emitted, &batch, err)) {
        return false;
    }
    task->emitted_rows += batch.rows;
    return task_push(task->self->task, task->imports, &batch, task->out, err);
}

bool fst_task_emit(fst_task *task, const struct ArrowArray *batch) {
    return !task->failed && task_note(task, emit(task, batch, task->err));
}

/* Shows each batch of a parent to a function. */
typedef struct Visitor {
    Consumer consumer;
    fst_task *task;
    fst_batch_fn *visit;
    void *data;
    Arena *scratch;
} Visitor;

static bool visitor_consume(Consumer *self, const Batch *batch, Error *err) {
    Visitor *visitor = (Visitor *)self;
    fst_task *task = visitor->task;
    uint64_t before = task->emitted_rows;
    arena_reset(visitor->scratch);
    const ArrowArray *array = arrow_export_batch(visitor->scratch, batch, err);
    return array && callback_task_outcome(task, visitor->visit(task, array, visitor->data)) &&
           api_require(!task->callback->keeps_count || task->emitted_rows - before == batch->rows,
                       "a map must emit one row for each row", err);
}

static bool visit_parent(fst_task *task, size_t dependency, uint32_t partition, fst_batch_fn *visit, void *data) {
    Visitor visitor = {.consumer = {.consume = visitor_consume},
                       .task = task,
                       .visit = visit,
                       .data = data,
                       .scratch = arena_child(task->arena)};
    bool ok = operator_compute_parent(task->self, dependency, partition, &visitor.consumer, task->err);
    arena_free(visitor.scratch);
    return task_note(task, ok);
}

/* ---- Map and flat map. ---- */

static bool map_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    const Callback *callback = self->rdd->parameters;
    fst_task task = callback_task_begin(self, callback, partition, out, err);
    bool ok = visit_parent(&task, 0, partition, callback->batch, callback->data);
    arena_free(task.arena);
    return ok;
}

static fst_rdd *mapped(fst_rdd *rdd, const char *columns, fst_batch_fn *map, void *data, bool keeps_count,
                       fst_error **error) {
    static const RddKind kind = {.name = "map", .compute = map_compute};
    RddBuilder building;
    if (rdd_builder_over(&building, rdd, &kind) && rdd_builder_require(&building, map, "the callback is NULL") &&
        rdd_builder_columns(&building, columns)) {
        Callback callback = callback_emitting(building.arena, building.rdd.schema, data);
        callback.batch = map;
        callback.keeps_count = keeps_count;
        rdd_builder_parameters(&building, callback);
    }
    return rdd_builder_finish(&building, error);
}

fst_rdd *fst_rdd_map(fst_rdd *rdd, const char *columns, fst_batch_fn *map, void *data, fst_error **error) {
    return mapped(rdd, columns, map, data, true, error);
}

fst_rdd *fst_rdd_flat_map(fst_rdd *rdd, const char *columns, fst_batch_fn *map, void *data, fst_error **error) {
    return mapped(rdd, columns, map, data, false, error);
}

/* ---- Filter. ---- */

static bool filter_consume(Consumer *self, const Batch *batch, Error *err) {
    fst_task *task = (fst_task *)self;
    Arena *scratch = arena_child(task->arena);
    bool *keep = ARENA_ARRAY(scratch, bool, batch->rows);
    uint32_t *rows = ARENA_ARRAY(scratch, uint32_t, batch->rows), count = 0;
    const ArrowArray *array = arrow_export_batch(scratch, batch, err);
    bool ok = array && callback_task_outcome(task, task->callback->filter(task, array, keep, task->callback->data)) &&
              api_require(task->emitted_rows == 0, "a filter must not emit rows", err);
    for (uint32_t row = 0; row < batch->rows; row++) {
        rows[count] = row;
        count += keep[row];
    }
    Batch kept = batch_select(scratch, batch, (Selection){.rows = rows, .count = count});
    ok = ok && task_push(task->self->task, scratch, &kept, task->out, err);
    arena_free(scratch);
    return ok;
}

static bool filter_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    fst_task task = callback_task_begin(self, self->rdd->parameters, partition, out, err);
    task.consumer.consume = filter_consume;
    bool ok = operator_compute_parent(self, 0, partition, &task.consumer, err);
    arena_free(task.arena);
    return ok;
}

fst_rdd *fst_rdd_filter(fst_rdd *rdd, fst_filter_fn *filter, void *data, fst_error **error) {
    static const RddKind kind = {.name = "filter", .compute = filter_compute};
    RddBuilder building;
    if (rdd_builder_over(&building, rdd, &kind) && rdd_builder_require(&building, filter, "the callback is NULL")) {
        Callback callback = callback_emitting(building.arena, building.rdd.schema, data);
        callback.filter = filter;
        rdd_builder_parameters(&building, callback);
    }
    return rdd_builder_finish(&building, error);
}

/* ---- The user's own. ---- */

static bool may_read(const fst_task *task, size_t dependency, uint32_t partition) {
    if (dependency >= task->callback->dependency_count) {
        return false;
    }
    PartitionRange read = dependency_partitions(&task->self->rdd->dependencies.items[dependency], task->partition);
    for (uint32_t at = 0; at < read.count; at++) {
        if (partition_range_at(read, at) == partition) {
            return true;
        }
    }
    return false;
}

bool fst_task_read(fst_task *task, size_t dependency, uint32_t partition, fst_batch_fn *visit, void *data) {
    if (task->failed ||
        !task_note(task, api_require(visit && may_read(task, dependency, partition),
                                     "a task can read only the partitions that its dependencies name", task->err) &&
                             api_require(!task->reading[dependency],
                                         "a dependency cannot be read inside a read of itself", task->err))) {
        return false;
    }
    task->reading[dependency] = true;
    bool ok = visit_parent(task, dependency, partition, visit, data);
    task->reading[dependency] = false;
    return ok;
}

static bool defined_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    const Callback *callback = self->rdd->parameters;
    fst_task task = callback_task_begin(self, callback, partition, out, err);
    bool ok = callback_task_outcome(&task, callback->compute(&task, partition, callback->data));
    arena_free(task.arena);
    return ok;
}

static bool list_partitions(RddBuilder *building, const fst_dependency *dependency, Dependency *edge) {
    uint32_t children = building->rdd.partition_count, parents = fst_rdd_partition_count(dependency->parent);
    const uint32_t *offsets = dependency->offsets;
    for (uint32_t child = 0; child < children; child++) {
        rdd_builder_require(building, offsets[child] <= offsets[child + 1],
                            "the offsets of a dependency must not decrease");
    }
    if (!rdd_builder_require(building, dependency->partitions || offsets[children] == 0,
                             "a dependency has offsets and no partitions")) {
        return false;
    }
    Arena *scratch = arena_child(building->arena);
    uint64_t *is_read = ARENA_ARRAY(scratch, uint64_t, bitmap_words(parents));
    bool is_read_twice = false;
    for (uint32_t at = offsets[0]; at < offsets[children]; at++) {
        uint32_t partition = dependency->partitions[at];
        if (rdd_builder_require(building, partition < parents,
                                "a dependency names a partition that its parent does not have")) {
            is_read_twice |= bitmap_get(is_read, partition);
            bitmap_set(is_read, partition);
        }
    }
    arena_free(scratch);
    if (is_read_twice) {
        *edge = dependency_materialized(building->arena, edge->parent);
    }
    edge->rule = NARROW_LISTED;
    edge->offsets = arena_copy(building->arena, offsets, ((size_t)children + 1) * sizeof(uint32_t));
    edge->listed = arena_copy(building->arena, dependency->partitions, offsets[children] * sizeof(uint32_t));
    return building->ok;
}

static bool add_dependency(RddBuilder *building, const fst_dependency *dependency) {
    const fst_rdd *parent = dependency->parent;
    if (!rdd_builder_require(building, parent && parent->session == building->session,
                             "a parent is NULL, or of another session")) {
        return false;
    }
    Dependency edge = dependency_one_to_one(lineage_rdd(parent->lineage));
    if (dependency->offsets) {
        list_partitions(building, dependency, &edge);
    } else {
        rdd_builder_require(building, fst_rdd_partition_count(parent) == building->rdd.partition_count,
                            "a dependency with no offsets needs a parent with as many partitions");
    }
    list_push(building->arena, &building->rdd.dependencies, edge);
    return building->ok;
}

fst_rdd *fst_rdd_define(fst_session *session, const char *columns, uint32_t partitions,
                        const fst_dependency *dependencies, size_t dependency_count, fst_compute_fn *compute,
                        void *data, fst_error **error) {
    static const RddKind kind = {.name = "user-defined", .compute = defined_compute};
    RddBuilder building;
    rdd_builder_start(&building, session);
    rdd_builder_require(&building, columns && compute && (dependencies || !dependency_count),
                        "the columns, the callback or the dependencies are NULL");
    rdd_builder_require(&building, partitions <= INT32_MAX, "an RDD must have fewer than 2^31 partitions");
    building.rdd = (Rdd){.kind = &kind, .partition_count = partitions};
    for (size_t at = 0; building.ok && at < dependency_count; at++) {
        add_dependency(&building, &dependencies[at]);
    }
    if (rdd_builder_columns(&building, columns)) {
        Callback callback = callback_emitting(building.arena, building.rdd.schema, data);
        callback.compute = compute;
        callback.dependency_count = dependency_count;
        rdd_builder_parameters(&building, callback);
    }
    return rdd_builder_finish(&building, error);
}
