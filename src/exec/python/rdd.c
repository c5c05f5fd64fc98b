/* The engine's half of a conversation with a worker about one partition. */
#include "exec/python/rdd.h"

#include "arrow/ipc.h"
#include "base/text/json_text.h"
#include "exec/lower.h"
#include "exec/sort/external_sort.h"
#include "worker/updates.h"
#include "worker/worker.h"

/* A task keeps a process busy for each chain that runs inside it. */
enum { CHAINS_PER_TASK = 4 };
enum { GATHERED_SIZE = 32 << 10 };

static const Type binary = {.id = TYPE_BINARY, .storage = STORAGE_STRING, .width = sizeof(StringView)};

const Type *python_pickles_schema(void) {
    static const Field field = {.name = {.data = "pickle", .size = sizeof("pickle") - 1}, .type = &binary};
    static const Type schema = {
        .id = TYPE_STRUCT, .storage = STORAGE_STRUCT, .fields = {.items = (Field *)&field, .count = 1}};
    return &schema;
}

/* An input after the first. */
typedef struct Cursor {
    bool is_open;
    BlockList blocks;
    size_t next_block;
    Arena *arena; /* pins the block in hand */
    BatchList batches;
    size_t batch;
    uint32_t row;
} Cursor;

typedef struct Conversation {
    Consumer consumer;
    Operator *self;
    const PythonChain *chain;
    uint32_t partition;
    Consumer *out;
    Worker worker;
    bool has_started;
    bool is_over;        /* the worker has ended, or no more of its rows are wanted */
    bool stopped_parent; /* by task->partition_satisfied, which is to be cleared again */
    Arena *arena;
    Arena *received;
    Arena *sent;
    Buffer gathered;
    Cursor *cursors;
} Conversation;

static uint32_t parent_partition(const Conversation *talk, size_t input) {
    return dependency_partitions(&talk->self->rdd->dependencies.items[input], talk->partition).first;
}

static bool push_output(Conversation *talk, Str bytes, Error *err) {
    Arena *scratch = talk->received;
    Task *task = talk->self->task;
    if (talk->chain->output == PYTHON_ARROW) {
        ArrowTable table;
        bool ok = arrow_read_stream(scratch, bytes, talk->self->rdd->schema, &table, err);
        for (size_t at = 0; ok && at < table.batches.count; at++) {
            ok = task_push(task, scratch, &table.batches.items[at], talk->out, err);
        }
        return ok;
    }
    uint32_t bucket = 0;
    size_t header = talk->chain->output == PYTHON_BUCKETS ? sizeof(bucket) : 0;
    if (bytes.size < header || bytes.size - header > VIEW_MAX_SIZE) {
        return error_limit(err, "The size of a batch of pickled elements", VIEW_MAX_SIZE);
    }
    memcpy(&bucket, bytes.data, header);
    Vector *pickle = vector_new(scratch, &binary, 1);
    *(StringView *)pickle->values = view_make(str_slice(bytes, header, bytes.size));
    const Vector *columns[] = {pickle, value_integer(scratch, type_of(TYPE_INT), bucket)};
    return task_push(task, scratch,
                     &(Batch){.rows = 1, .column_count = talk->self->rdd->schema->fields.count, .columns = columns},
                     talk->out, err);
}

static bool open_cursor(Conversation *talk, size_t input, Error *err) {
    Cursor *cursor = &talk->cursors[input];
    const Dependency *dependency = &talk->self->rdd->dependencies.items[input];
    *cursor = (Cursor){.is_open = true, .arena = arena_child(talk->arena)};
    if (dependency->stage) {
        cursor->blocks = operator_bucket(talk->self, input, parent_partition(talk, input));
        return true;
    }
    BlockChain *chain = block_chain_new(talk->arena, dependency->parent->schema);
    bool ok = operator_compute_parent(talk->self, input, parent_partition(talk, input), &chain->consumer, err) &&
              block_chain_seal(chain, err);
    cursor->blocks = chain->blocks;
    return ok;
}

static bool send_from_cursor(Conversation *talk, size_t input, Error *err) {
    Cursor *cursor = &talk->cursors[input];
    if (!cursor->is_open && !open_cursor(talk, input, err)) {
        return false;
    }
    while (cursor->batch == cursor->batches.count) {
        arena_reset(cursor->arena);
        *cursor = (Cursor){
            .is_open = true, .blocks = cursor->blocks, .next_block = cursor->next_block, .arena = cursor->arena};
        if (cursor->next_block == cursor->blocks.count) {
            cursor->next_block = 0;
            return worker_send(&talk->worker, WORKER_END, (Str){0}, err);
        }
        if (!block_read(cursor->blocks.items[cursor->next_block++], cursor->arena, &cursor->batches, err)) {
            return false;
        }
    }
    const Batch *batch = &cursor->batches.items[cursor->batch];
    Str pickle = vector_str_at(batch->columns[0], cursor->row);
    cursor->row = (cursor->row + 1) % batch->rows;
    cursor->batch += cursor->row == 0;
    return worker_send(&talk->worker, WORKER_BATCH, pickle, err);
}

/* Answers the worker until it asks for input 0, or the conversation is over. */
static bool attend(Conversation *talk, Error *err) {
    for (;;) {
        WorkerTag tag;
        Str bytes;
        uint32_t input = 0;
        arena_reset(talk->received);
        talk->is_over = talk->self->task->partition_satisfied;
        if (talk->is_over || !worker_receive(&talk->worker, talk->received, &tag, &bytes, err)) {
            return talk->is_over;
        }
        if (tag == WORKER_END) {
            talk->is_over = true;
            worker_release(&talk->worker);
            return updates_offer(talk->self->task, bytes, err);
        }
        if (tag == WORKER_READY) {
            memcpy(&input, bytes.data, MIN(bytes.size, sizeof(input)));
            if (input == 0 || input >= talk->self->rdd->dependencies.count) {
                return input == 0 || error_internal(err, "A Python worker asked for an input that it does not have");
            }
        }
        if (!(tag == WORKER_READY ? send_from_cursor(talk, input, err) : push_output(talk, bytes, err))) {
            return false;
        }
    }
}

static bool answer(Conversation *talk, WorkerTag tag, Str bytes, Error *err) {
    return talk->is_over || (worker_send(&talk->worker, tag, bytes, err) && attend(talk, err));
}

static Str describe_job(const Conversation *talk) {
    Buffer job = {.arena = talk->arena};
    buffer_format(&job,
                  "{\"kind\": \"rdd\", \"attachments\": 1, \"partition\": %u, \"attempt\": %u, \"inputs\": %zu, "
                  "\"settings\": {\"python\": ",
                  talk->partition, talk->self->task->attempt, talk->self->rdd->dependencies.count);
    json_append_string(&job, talk->chain->version);
    buffer_append_text(&job, ", \"artifacts\": ");
    json_append_string(&job, talk->chain->artifacts);
    buffer_append_text(&job, "}}");
    return buffer_str(&job);
}

static bool start(Conversation *talk, Error *err) {
    talk->has_started = true;
    return worker_acquire(&talk->worker, talk->arena, err) &&
           worker_send(&talk->worker, WORKER_JOB, describe_job(talk), err) &&
           answer(talk, WORKER_ATTACHMENT, talk->chain->pickle, err);
}

static bool send_gathered(Conversation *talk, Error *err) {
    Str pickles = buffer_str(&talk->gathered);
    talk->gathered.size = 0;
    return !pickles.size || answer(talk, WORKER_BATCH, pickles, err);
}

/* A shuffle gives a pickle for each partition before it, and those go together while they are small. Any other parent
 * must not be asked for more than the worker has asked for. */
static bool send_pickle(Conversation *talk, Str pickle, Error *err) {
    if (talk->self->rdd->dependencies.items[0].parent->kind != &shuffled_rdd || pickle.size >= GATHERED_SIZE) {
        return send_gathered(talk, err) && answer(talk, WORKER_BATCH, pickle, err);
    }
    buffer_append(&talk->gathered, pickle);
    return talk->gathered.size < GATHERED_SIZE || send_gathered(talk, err);
}

static bool conversation_consume(Consumer *self, const Batch *batch, Error *err) {
    Conversation *talk = (Conversation *)self;
    Task *task = talk->self->task;
    const Type *schema = talk->self->rdd->dependencies.items[0].parent->schema;
    if (!talk->has_started && !start(talk, err)) {
        return false;
    }
    bool ok = true;
    if (talk->chain->reads_pickles) {
        for (uint32_t row = 0; ok && row < batch->rows; row++) {
            ok = send_pickle(talk, vector_str_at(batch->columns[0], row), err);
        }
    } else {
        arena_reset(talk->sent);
        Buffer stream = {.arena = talk->sent};
        ok = arrow_write_stream(talk->sent, schema, STR("UTC"), batch, &stream, err) &&
             answer(talk, WORKER_BATCH, buffer_str(&stream), err);
    }
    if (talk->is_over && !task->partition_satisfied) {
        talk->stopped_parent = task->partition_satisfied = true;
    }
    return ok;
}

static bool converse(Conversation *talk, Error *err) {
    bool ok = talk->chain->idle_when_empty || start(talk, err);
    if (ok && !talk->is_over && talk->self->rdd->dependencies.count) {
        ok = operator_compute_parent(talk->self, 0, parent_partition(talk, 0), &talk->consumer, err) &&
             send_gathered(talk, err);
    }
    if (talk->stopped_parent) {
        talk->self->task->partition_satisfied = false;
    }
    while (ok && talk->has_started && !talk->is_over) {
        ok = answer(talk, WORKER_END, (Str){0}, err);
    }
    return ok;
}

static bool python_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    Arena *arena = arena_child(self->arena);
    Conversation talk = {.consumer = {.consume = conversation_consume},
                         .self = self,
                         .chain = self->rdd->parameters,
                         .partition = partition,
                         .out = out,
                         .worker = {.socket = -1, .cancel = self->task->cancel},
                         .arena = arena,
                         .received = arena_child(arena),
                         .sent = arena_child(arena),
                         .gathered = {.arena = arena},
                         .cursors = ARENA_ARRAY(arena, Cursor, self->rdd->dependencies.count)};
    bool ok = converse(&talk, err);
    worker_discard(&talk.worker);
    arena_free(arena);
    return ok;
}

static bool encode_chain(const void *parameters, Buffer *out, Error *err) {
    const PythonChain *chain = parameters;
    if (!buffer_reserve(out, chain->pickle.size, err)) {
        return false;
    }
    buffer_put_str(out, chain->pickle);
    buffer_put_str(out, chain->version);
    buffer_put_str(out, chain->artifacts);
    buffer_put_number(out, chain->output);
    buffer_put_number(out, chain->idle_when_empty);
    buffer_put_number(out, chain->reads_pickles);
    return true;
}

static const void *decode_chain(ByteReader *in, Arena *arena, UNUSED Error *err) {
    PythonChain *chain = ARENA_NEW(arena, PythonChain);
    chain->pickle = bytes_get_str(in, arena);
    chain->version = bytes_get_str(in, arena);
    chain->artifacts = bytes_get_str(in, arena);
    chain->output = (PythonOutput)bytes_get_number(in);
    chain->idle_when_empty = bytes_get_number(in);
    chain->reads_pickles = bytes_get_number(in);
    return chain;
}

const RddKind python_steps_rdd = {.name = "python",
                                  .codec = &(const ParameterCodec){.encode = encode_chain, .decode = decode_chain},
                                  .compute = python_compute,
                                  .weight = RDD_MAX_WEIGHT / CHAINS_PER_TASK};

static const Type *output_schema(Arena *arena, const PythonChain *chain) {
    if (chain->output == PYTHON_ARROW) {
        return type_copy(arena, chain->schema);
    }
    if (chain->output != PYTHON_BUCKETS) {
        return python_pickles_schema();
    }
    FieldList numbered = python_pickles_schema()->fields;
    list_push(arena, &numbered, (Field){.name = STR("bucket"), .type = type_of(TYPE_INT)});
    return type_struct(arena, numbered);
}

void python_rdd_set_chain(Arena *arena, const PythonChain *chain, Rdd *rdd) {
    PythonChain copy = {.pickle = arena_str(arena, chain->pickle),
                        .version = arena_str(arena, chain->version),
                        .artifacts = arena_str(arena, chain->artifacts),
                        .output = chain->output,
                        .idle_when_empty = chain->idle_when_empty && rdd->dependencies.count == 1};
    copy.reads_pickles =
        rdd->dependencies.count && rdd->dependencies.items[0].parent->schema == python_pickles_schema();
    rdd->kind = &python_steps_rdd;
    rdd->parameters = arena_copy(arena, &copy, sizeof(copy));
    rdd->schema = output_schema(arena, chain);
}
