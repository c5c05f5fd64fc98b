/* Sends a partition through a Python worker, as one job.
 *
 * Rows are gathered into large batches (SentRows). While the worker computes one, the task fills the next. For
 * PLAN_PYTHON such a batch also holds the columns that are passed on, and waits in a queue until the worker has given a
 * result for each row. */
#include "arrow/ipc.h"
#include "base/text/json_text.h"
#include "eval/slices.h"
#include "exec/lower.h"
#include "plan/external/python_function.h"
#include "type/type_json.h"
#include "vector/builder.h"
#include "worker/updates.h"
#include "worker/worker.h"

enum { DEFAULT_ROWS_PER_SEND = 10000, SEND_SIZE_IN_BATCHES = 4 };

/* The rows of a SentRows up to `end` that come from one file, for input_file_name above this operator. */
typedef struct FileRun {
    FileRange file;
    uint32_t end;
} FileRun;

typedef struct SentRows SentRows;
struct SentRows {
    Arena *arena;
    SentRows *next;
    VectorBuilder **builders; /* for the arguments, and then for the columns that are passed on */
    uint32_t rows;
    uint32_t answered;
    LIST_OF(FileRun) runs;
    size_t answered_runs;
};

typedef struct Python {
    Consumer consumer;
    Operator *operator;
    const Plan *plan;
    LIST_OF(PythonFunction) functions;
    PythonShape shape;
    ExprList inputs; /* the arguments of every call, and then the columns that are passed on */
    size_t argument_count;
    Evaluator *evaluator;
    const Type *sent;
    const Type *received;
    Str zone;
    uint32_t rows_per_send;
    Arena *scratch;

    Worker worker;
    uint32_t partition;
    Consumer *out;
    bool ended;            /* the job of this partition */
    bool is_broken;        /* by a failure here or above, and not in the input */
    FileRange latest_file; /* of the input, which is all that is known of the rows that a map gives */
    SentRows *filling;
    SentRows *oldest;
    SentRows *newest;
} Python;

/* ---- Receiving. ---- */

static bool push_from_file(Python *python, const Batch *batch, FileRange file, Error *err) {
    Task *task = python->operator->task;
    FileRange being_read = task->input_file;
    task->input_file = file;
    bool ok = task_push(task, arena_child(python->scratch), batch, python->out, err);
    task->input_file = being_read;
    return ok;
}

/* The next `count` rows of the oldest SentRows, which are of one run, with their results. */
static bool emit_answered(Python *python, const Batch *results, uint32_t first, uint32_t count, Error *err) {
    SentRows *sent_rows = python->oldest;
    ExprList output = python->plan->output;
    Batch batch = batch_new(python->scratch, output.count, count);
    for (size_t at = 0, passed = python->argument_count; at < output.count; at++) {
        size_t call = expr_find_column(plan_items(python->plan), output.items[at]->id);
        batch.columns[at] = call != SIZE_MAX
                                ? vector_slice(python->scratch, results->columns[call], first, count)
                                : vector_slice(python->scratch, builder_vector(sent_rows->builders[passed++]),
                                               sent_rows->answered, count);
    }
    const FileRun *run = &sent_rows->runs.items[sent_rows->answered_runs];
    if (!push_from_file(python, &batch, run->file, err)) {
        return false;
    }
    sent_rows->answered += count;
    sent_rows->answered_runs += sent_rows->answered == run->end;
    if (sent_rows->answered == sent_rows->rows) {
        python->oldest = sent_rows->next;
        arena_free(sent_rows->arena);
    }
    return true;
}

static bool emit(Python *python, const Batch *results, Error *err) {
    if (python->plan->kind == PLAN_PYTHON_MAP) {
        return push_from_file(python, results, python->latest_file, err);
    }
    for (uint32_t first = 0, count; first < results->rows; first += count) {
        if (!python->oldest) {
            return error_internal(err, "A Python worker gave more results than it was sent rows");
        }
        const SentRows *sent_rows = python->oldest;
        count = MIN(results->rows - first, sent_rows->runs.items[sent_rows->answered_runs].end - sent_rows->answered);
        if (!emit_answered(python, results, first, count, err)) {
            return false;
        }
    }
    return true;
}

/* Passes on what the worker gives until it wants input, or its job is over. */
static bool drain(Python *python, Error *err) {
    for (WorkerTag tag = WORKER_BATCH; tag != WORKER_READY && !python->ended;) {
        Str bytes;
        ArrowTable table = {0};
        arena_reset(python->scratch);
        if (!worker_receive(&python->worker, python->scratch, &tag, &bytes, err) ||
            (tag == WORKER_BATCH && !arrow_read_stream(python->scratch, bytes, python->received, &table, err))) {
            return false;
        }
        for (size_t at = 0; at < table.batches.count; at++) {
            if (!emit(python, &table.batches.items[at], err)) {
                return false;
            }
        }
        python->ended = tag == WORKER_END || python->operator->task->partition_satisfied;
        if (tag == WORKER_END) {
            worker_release(&python->worker);
        } else if (python->ended) {
            worker_discard(&python->worker); /* nothing else can stop it in the middle of a job */
        }
        if (tag == WORKER_END && !updates_offer(python->operator->task, bytes, err)) {
            return false;
        }
    }
    return true;
}

/* ---- Sending. ---- */

static Str describe_job(const Python *python) {
    Buffer out = {.arena = python->scratch};
    buffer_format(&out, "{\"kind\":\"functions\",\"partition\":%u,\"attachments\":%zu,\"input\":%s,\"zone\":",
                  python->partition, python->functions.count, type_to_json(out.arena, python->sent).data);
    json_append_string(&out, python->zone);
    buffer_append_text(&out, ",\"settings\":");
    python_append_settings(&out, &python->functions.items[0]);
    buffer_append_text(&out, ",\"functions\":[");
    for (size_t at = 0; at < python->functions.count; at++) {
        buffer_append_text(&out, at ? "," : "");
        python_append_function(&out, &python->functions.items[at]);
    }
    buffer_append_text(&out, "]}");
    return buffer_str(&out);
}

static bool start_job(Python *python, Error *err) {
    bool started = worker_acquire(&python->worker, python->scratch, err) &&
                   worker_send(&python->worker, WORKER_JOB, describe_job(python), err);
    for (size_t at = 0; started && at < python->functions.count; at++) {
        started = worker_send(&python->worker, WORKER_ATTACHMENT, python->functions.items[at].command, err);
    }
    return started;
}

static void await_results(Python *python, SentRows *sent_rows) {
    if (python->oldest) {
        python->newest->next = sent_rows;
    } else {
        python->oldest = sent_rows;
    }
    python->newest = sent_rows;
}

static bool send_rows(Python *python, Error *err) {
    SentRows *sent_rows = python->filling;
    Arena *arena = arena_child(sent_rows->arena);
    Batch arguments = batch_new(arena, python->argument_count, sent_rows->rows);
    for (size_t at = 0; at < python->argument_count; at++) {
        arguments.columns[at] = builder_vector(sent_rows->builders[at]);
    }
    Buffer stream = {.arena = arena};
    if (!arrow_write_stream(arena, python->sent, python->zone, &arguments, &stream, err) ||
        (python->worker.socket < 0 && !start_job(python, err)) || !drain(python, err) ||
        (!python->ended &&
         !worker_send(&python->worker, WORKER_BATCH, (Str){.data = stream.data, .size = stream.size}, err))) {
        return false;
    }
    python->filling = NULL;
    if (python->plan->kind == PLAN_PYTHON) {
        arena_free(arena);
        await_results(python, sent_rows);
    } else {
        arena_free(sent_rows->arena);
    }
    return true;
}

static SentRows *sent_rows_new(const Python *python) {
    Arena *arena = arena_child(python->operator->arena);
    SentRows *sent_rows = ARENA_NEW(arena, SentRows);
    *sent_rows = (SentRows){.arena = arena, .builders = ARENA_ARRAY(arena, VectorBuilder *, python->inputs.count)};
    for (size_t at = 0; at < python->inputs.count; at++) {
        sent_rows->builders[at] = builder_new(arena, python->inputs.items[at]->type);
    }
    return sent_rows;
}

/* Neighbouring rows of a window often share their frame. It is sent once, and then NULL stands for it. */
static bool repeats_frame(const Python *python, const Vector *frames, uint32_t row) {
    return python->shape == PYTHON_AGGREGATE && row > 0 &&
           memcmp(&VECTOR_AT(ListEntry, frames, row), &VECTOR_AT(ListEntry, frames, row - 1), sizeof(ListEntry)) == 0;
}

static void add_rows(SentRows *sent_rows, uint32_t count, FileRange file) {
    FileRun *last = sent_rows->runs.count ? &sent_rows->runs.items[sent_rows->runs.count - 1] : NULL;
    sent_rows->rows += count;
    if (last && last->file.path == file.path && last->file.offset == file.offset) {
        last->end = sent_rows->rows;
    } else {
        list_push(sent_rows->arena, &sent_rows->runs, (FileRun){.file = file, .end = sent_rows->rows});
    }
}

static bool gather_rows(Python *python, Batch batch, Error *err) {
    bool of_groups = python->shape == PYTHON_AGGREGATE || python->shape == PYTHON_GROUP_MAP;
    size_t most_size = SEND_SIZE_IN_BATCHES * batch_byte_limit(arena_budget(python->scratch));
    for (uint32_t first = 0, count; first < batch.rows && !python->ended; first += count) {
        SentRows *sent_rows = python->filling = python->filling ? python->filling : sent_rows_new(python);
        size_t size = 0;
        count = of_groups ? 1 : MIN(batch.rows - first, python->rows_per_send - sent_rows->rows);
        for (size_t at = 0; at < batch.column_count; at++) {
            if (!(at == 0 && repeats_frame(python, batch.columns[0], first)
                      ? builder_append_nulls(sent_rows->builders[at], count, err)
                      : builder_append_range(sent_rows->builders[at], batch.columns[at], first, count, err))) {
                return false;
            }
            size += builder_size(sent_rows->builders[at]);
        }
        add_rows(sent_rows, count, python->operator->task->input_file);
        if ((sent_rows->rows == python->rows_per_send || size > most_size) && !send_rows(python, err)) {
            return false;
        }
    }
    return true;
}

static bool python_consume(Consumer *self, const Batch *input, Error *err) {
    Python *python = (Python *)self;
    Batch batch;
    python->latest_file = python->operator->task->input_file;
    if (!evaluator_try(python->evaluator, input, &batch, err)) {
        return evaluator_recover(python->evaluator, python->operator->task, input, self, err);
    }
    python->is_broken = !gather_rows(python, batch, err);
    return !python->is_broken;
}

/* ---- The operator. ---- */

static void add_field(Arena *arena, FieldList *fields, Str name, const Type *type) {
    list_push(
        arena, fields,
        (Field){.name = name.data ? name : arena_format(arena, "_%zu", fields->count), .type = type, .nullable = true});
}

static void read_plan(Python *python, Arena *arena) {
    const Plan *plan = python->plan;
    bool maps = plan->kind == PLAN_PYTHON_MAP;
    FieldList sent = {0}, received = {0};
    ExprList calls = maps ? EXPR_LIST(arena, plan->python_map.call) : plan->python.calls;
    python->inputs = maps ? plan->python_map.input_columns : (ExprList){0};
    for (size_t at = 0; at < calls.count; at++) {
        const Expr *call = expr_unaliased(calls.items[at]);
        list_push(arena, &python->functions, python_function_of(arena, python_call_value(call)));
        list_append(arena, &python->inputs, python_call_arguments(call));
        add_field(arena, &received, (Str){0}, call->type);
        python->zone = zone_name(call->call.semantics.zone);
    }
    python->argument_count = python->inputs.count;
    for (size_t at = 0; at < python->argument_count; at++) {
        add_field(arena, &sent, maps ? python->functions.items[0].keywords.items[at] : (Str){0},
                  python->inputs.items[at]->type);
    }
    for (size_t at = 0; !maps && at < plan->output.count; at++) {
        if (expr_find_column(calls, plan->output.items[at]->id) == SIZE_MAX) {
            list_push(arena, &python->inputs, plan->output.items[at]);
        }
    }
    python->sent = type_struct(arena, sent);
    python->received = maps ? python->functions.items[0].type : type_struct(arena, received);
}

static void discard_worker(void *worker) { worker_discard(worker); }

static bool python_open(Operator *self, Error *err) {
    Python *python = self->state = ARENA_NEW(self->arena, Python);
    *python = (Python){.consumer = {.consume = python_consume},
                       .operator= self,
                       .plan = self->rdd->parameters,
                       .scratch = arena_child(self->arena),
                       .worker = {.socket = -1, .cancel = self->task->cancel}};
    arena_defer(self->arena, discard_worker, &python->worker);
    read_plan(python, self->arena);
    int64_t rows = DEFAULT_ROWS_PER_SEND;
    str_to_int64(options_get(python->functions.items[0].settings, PYTHON_BATCH_ROWS), &rows);
    python->rows_per_send = rows > 0 && rows < INT32_MAX ? (uint32_t)rows : INT32_MAX;
    python->shape = python_function_shape(python->functions.items);
    python->evaluator = evaluator_new(self->arena, plan_child(python->plan, 0)->output, python->inputs, err);
    return python->evaluator;
}

static bool finish_job(Python *python, Error *err) {
    if (python->filling && !send_rows(python, err)) {
        return false;
    }
    while (python->worker.socket >= 0) {
        if (!drain(python, err) || (!python->ended && !worker_send(&python->worker, WORKER_END, STR(""), err))) {
            return false;
        }
    }
    bool complete = !python->oldest || python->operator->task->partition_satisfied;
    for (SentRows *unanswered; (unanswered = python->oldest);) {
        python->oldest = unanswered->next;
        arena_free(unanswered->arena);
    }
    return complete || error_internal(err, "A Python worker gave fewer results than it was sent rows");
}

static bool python_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    Python *python = self->state;
    python->partition = partition;
    python->out = out;
    python->ended = false;
    python->latest_file = (FileRange){0};
    evaluator_start_partition(python->evaluator, partition);
    evaluator_watch_file(python->evaluator, &self->task->input_file);
    if (operator_compute_parent(self, 0, partition, &python->consumer, err)) {
        return finish_job(python, err);
    }
    /* The rows before the input's failure may satisfy a LIMIT, if each is answered whatever follows it. */
    bool may_suffice = self->task->keep_failure && python->shape == PYTHON_SCALAR && !python->is_broken &&
                       eval_error_is_about_a_value(err);
    return may_suffice && finish_job(python, &(Error){0}) && self->task->partition_satisfied;
}

const RddKind python_rdd = {
    .name = "python", .codec = &plan_parameters, .open = python_open, .compute = python_compute};

const Rdd *lower_python(const Lowering *lowering, const Plan *plan, const Rdd *input, UNUSED Error *err) {
    return lower_map(lowering, &python_rdd, plan, input);
}
