/* rdds.c: the extension messages of wire/rdd.proto. */
#include "connect/rdds.h"

#include "base/memory/growable.h"
#include "exec/lineages.h"
#include "exec/python/rdd.h"
#include "rdd.pb-c.h"
#include "rdd/block/stage_output.h"
#include "rdd/materialize.h"
#include "session/query.h"
#include "worker/updates.h"

/* The rule of an RddEdge is one of the first four NarrowRules, or RULE_SHUFFLE. */
enum { RULE_SHUFFLE = 4, REPLY_SIZE = 4 << 20 };

typedef struct RddSlot {
    Lineage *lineage;
    const PlanHandle *handle; /* once a DataFrame has read it; views and caches may then do so until the server ends */
} RddSlot;

/* The lock of the clients guards it. */
typedef struct Rdds {
    Arena *arena;
    Growable slots;
} Rdds;

static void release_slots(void *resource) {
    const Growable *slots = resource;
    for (size_t id = 0; id < slots->size / sizeof(RddSlot); id++) {
        lineage_release(((RddSlot *)slots->data)[id].lineage);
    }
}

void rdds_free(Clients *clients) {
    Rdds *rdds = clients->shared;
    arena_free(rdds ? rdds->arena : NULL);
    clients->shared = NULL;
}

/* The lock is held. */
static RddSlot *slot_of(Clients *clients, uint32_t id, Error *err) {
    Rdds *rdds = clients->shared;
    if (!rdds) {
        Arena *arena = arena_create(clients->engine->budget, err);
        if (!arena) {
            return NULL;
        }
        rdds = clients->shared = ARENA_NEW(arena, Rdds);
        rdds->arena = arena;
        growable_init(&rdds->slots, arena);
        arena_defer(arena, release_slots, &rdds->slots);
    }
    Growable *slots = &rdds->slots;
    return growable_zero_to(slots, ((size_t)id + 1) * sizeof(RddSlot), err) ? (RddSlot *)slots->data + id : NULL;
}

/* Takes over the reference to `lineage`, which may be NULL. */
static bool put(Translation *request, uint32_t id, Lineage *lineage) {
    Clients *clients = request->client->clients;
    pthread_mutex_lock(&clients->lock);
    RddSlot *slot = slot_of(clients, id, request->err);
    Lineage *displaced = slot ? slot->lineage : lineage;
    if (slot) {
        *slot = (RddSlot){.lineage = lineage};
    }
    pthread_mutex_unlock(&clients->lock);
    lineage_release(displaced);
    return slot;
}

/* It lasts as long as the request. With `handle`, it gives that of a leaf too. */
static Lineage *find(Translation *translation, uint32_t id, const PlanHandle **handle) {
    Clients *clients = translation->client->clients;
    pthread_mutex_lock(&clients->lock);
    RddSlot *slot = slot_of(clients, id, translation->err);
    Lineage *lineage =
        slot && (slot->lineage || wire_refuse(translation->err, "there is no such RDD")) ? slot->lineage : NULL;
    if (lineage) {
        lineage_keep(translation->request->arena, lineage);
    }
    if (lineage && handle) {
        *handle = slot->handle =
            slot->handle ? slot->handle : lineage_handle(((Rdds *)clients->shared)->arena, lineage);
    }
    pthread_mutex_unlock(&clients->lock);
    return lineage;
}

bool frame_rdd(Translation *translation, const Wire__Relation *message) {
    const Wire__RddRelation *relation = wire_read(translation->request->arena, &wire__rdd_relation__descriptor,
                                                  wire_bytes(message->extension->value), translation->err);
    const PlanHandle *handle;
    return relation && find(translation, relation->id, &handle) &&
           translation_adopt(translation, plan_of_lineage(translation->arena, handle));
}

/* ---- Nodes. ---- */

/* Of an edge that is not one of a product's. */
static bool edge_is_valid(const Wire__RddNode *node, const Wire__RddEdge *edge, const Rdd *parent) {
    const Type *schema = parent->schema;
    if (edge->rule == RULE_SHUFFLE) {
        return !node->chain && node->n_edges == 1 && schema->fields.count == 2 &&
               type_child(schema, 0)->id == TYPE_BINARY && type_child(schema, 1)->id == TYPE_INT;
    }
    if (node->chain && node->n_edges > 1 && schema != python_pickles_schema()) {
        return false;
    }
    switch (edge->rule) {
    case NARROW_SHIFT: return !node->chain || (edge->operand == 0 && node->partitions == parent->partition_count);
    case NARROW_SHARE: return !node->chain && edge->operand == node->partitions;
    default: return false;
    }
}

static bool refuse_edge(Translation *request) { return wire_refuse(request->err, "an RDD does not fit its parent"); }

static const Rdd *find_parent(Translation *request, const Wire__RddEdge *edge) {
    Lineage *parent = find(request, edge->parent, NULL);
    return parent ? lineage_rdd(parent) : NULL;
}

static bool add_edge(Translation *request, Arena *arena, const Wire__RddNode *node, const Wire__RddEdge *edge,
                     Rdd *rdd) {
    const Rdd *parent = find_parent(request, edge);
    if (!parent) {
        return false;
    }
    if (!edge_is_valid(node, edge, parent)) {
        return refuse_edge(request);
    }
    if (edge->rule == RULE_SHUFFLE) {
        return rdd_shuffled(arena, parent, node->partitions, rdd, request->err);
    }
    list_push(arena, &rdd->dependencies, (Dependency){.parent = parent, .rule = edge->rule, .operand = edge->operand});
    return true;
}

static bool is_product(const Wire__RddNode *node) {
    return node->n_edges == 2 && node->edges[0]->rule == NARROW_QUOTIENT && node->edges[1]->rule == NARROW_REMAINDER;
}

static bool add_product_edges(Translation *request, Arena *arena, const Wire__RddNode *node, Rdd *rdd) {
    const Rdd *left = find_parent(request, node->edges[0]);
    const Rdd *right = left ? find_parent(request, node->edges[1]) : NULL;
    if (!right || !dependency_cartesian(arena, left, right, &rdd->dependencies, &rdd->partition_count, request->err)) {
        return false;
    }
    bool are_pickles = left->schema == python_pickles_schema() && right->schema == python_pickles_schema();
    return (are_pickles && rdd->partition_count == node->partitions) || refuse_edge(request);
}

static bool add_edges(Translation *request, Arena *arena, const Wire__RddNode *node, Rdd *rdd) {
    if (is_product(node)) {
        return add_product_edges(request, arena, node, rdd);
    }
    for (size_t at = 0; at < node->n_edges; at++) {
        if (!add_edge(request, arena, node, node->edges[at], rdd)) {
            return false;
        }
    }
    return true;
}

static bool add_chain(Translation *request, Arena *arena, const Wire__RddChain *message, Rdd *rdd) {
    PythonChain chain = {.pickle = wire_bytes(message->pickle),
                         .version = str_from(message->python_version),
                         .artifacts = request->client->folder,
                         .output = message->output,
                         .idle_when_empty = message->idle_when_empty};
    if (chain.output == PYTHON_ARROW) {
        chain.schema = type_without_lengths(request->arena, translate_type_text(request, str_from(message->schema)));
    }
    if (request->failed || message->output > PYTHON_ARROW || (chain.schema && chain.schema->id != TYPE_STRUCT)) {
        return translation_refuse(request, ERR_INVALID_PLAN_INPUT,
                                  param_text("reason", "an RDD's output is of no known kind"));
    }
    python_rdd_set_chain(arena, &chain, rdd);
    return true;
}

static Lineage *lineage_of_steps(Translation *request, Arena *arena, const Wire__RddNode *node) {
    Rdd rdd = rdd_concatenating(python_pickles_schema(), node->partitions, (DependencyList){0});
    if (!add_edges(request, arena, node, &rdd)) {
        return NULL;
    }
    if (node->n_edges && node->edges[0]->rule == RULE_SHUFFLE) {
        rdd.schema = python_pickles_schema();
    } else if (node->n_edges && rdd.dependencies.items[0].parent->schema != python_pickles_schema()) {
        rdd.schema = type_copy(arena, rdd.dependencies.items[0].parent->schema);
    }
    if (node->chain && !add_chain(request, arena, node->chain, &rdd)) {
        return NULL;
    }
    const Rdd *graph = rdd_make(arena, rdd);
    return arena_check(arena, request->err) ? lineage_new(arena, graph) : NULL;
}

static Lineage *lineage_of_query(Translation *request, Arena *arena, const Wire__Relation *message) {
    Frame *frame = translate_relation(request, message);
    if (!frame) {
        return NULL;
    }
    counted_keep(arena, frame);
    Command lasting = *request->request;
    lasting.arena = arena;
    const Plan *plan = frame_plan(arena, frame);
    PreparedQuery query;
    return query_prepare(&lasting, plan, &query, request->err)
               ? lineage_of_plan(arena, &query.execution, query.plan, expr_schema(arena, plan->output), request->err)
               : NULL;
}

static bool reply(Execute *execute, Translation *request, const Wire__RddReply *message) {
    Arena *scratch = arena_child(request->arena);
    Wire__ExecuteResponse *response = WIRE_NEW(scratch, execute_response);
    response->extension = WIRE_NEW(scratch, any);
    response->extension->has_value = true;
    response->extension->value = wire_binary(wire_write(scratch, message));
    bool sent = operation_respond(execute->operation, response, request->err);
    arena_free(scratch);
    return sent;
}

static bool define(Execute *execute, Translation *request, const Wire__RddNode *node) {
    Arena *arena = arena_create(arena_budget(request->arena), request->err);
    if (!arena) {
        return false;
    }
    Lineage *lineage =
        node->query ? lineage_of_query(request, arena, node->query) : lineage_of_steps(request, arena, node);
    if (!lineage) {
        arena_free(arena);
        return false;
    }
    Wire__RddReply answer = WIRE__RDD_REPLY__INIT;
    answer.has_partitions = true;
    answer.partitions = lineage_partition_count(lineage);
    lineage_persist(lineage, MIN(node->persistence, PERSIST_ON_DISK));
    return put(request, node->id, lineage) && (!node->query || reply(execute, request, &answer));
}

/* ---- Changes and jobs. ---- */

static bool change(Translation *request, const Wire__RddRequest *message) {
    Lineage *lineage, *source;
    if (message->persist) {
        if (!(lineage = find(request, message->persist->id, NULL))) {
            return false;
        }
        lineage_persist(lineage, MIN(message->persist->value, PERSIST_ON_DISK));
    }
    if (message->replace) {
        if (!(lineage = find(request, message->replace->id, NULL)) ||
            !(source = find(request, message->replace->value, NULL))) {
            return false;
        }
        if (lineage_schema(source) != lineage_schema(lineage) || !lineage_replace(lineage, source)) {
            return wire_refuse(request->err, "a checkpoint does not fit its RDD");
        }
    }
    for (size_t at = 0; at < message->n_forget_shuffles; at++) {
        if (!(lineage = find(request, message->forget_shuffles[at], NULL))) {
            return false;
        }
        lineage_forget_shuffles(lineage);
    }
    return true;
}

/* Gathers small pickles into one reply. The blocks that they lie in stay pinned until it is sent. */
typedef struct Outbox {
    Execute *execute;
    Translation *request;
    Arena *arena;
    LIST_OF(ProtobufCBinaryData) pickles;
    size_t size;
    size_t pinned;
} Outbox;

static bool flush(Outbox *outbox) {
    Wire__RddReply answer = WIRE__RDD_REPLY__INIT;
    answer.pickles = outbox->pickles.items;
    answer.n_pickles = outbox->pickles.count;
    *outbox = (Outbox){
        .execute = outbox->execute, .request = outbox->request, .arena = outbox->arena, .pinned = outbox->pinned};
    return !answer.n_pickles || reply(outbox->execute, outbox->request, &answer);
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

static bool send_blocks(Outbox *outbox, BlockList blocks) {
    for (size_t block = 0; block < blocks.count; block++) {
        BatchList batches;

        if (!block_read(blocks.items[block], outbox->arena, &batches, outbox->request->err)) {
            return false;
        }
        for (const Batch *batch = batches.items; batch < batches.items + batches.count; batch++) {
            for (uint32_t row = 0; row < batch->rows; row++) {
                if (!send_pickle(outbox, vector_str_at(batch->columns[0], row))) {
                    return false;
                }
            }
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

static bool collect_pickles(Execute *execute, Translation *request, const Run *run, const Wire__RddJob *job) {
    Lineage *lineage = find(request, job->id, NULL);
    if (!lineage || lineage_schema(lineage) != python_pickles_schema()) {
        return lineage && wire_refuse(request->err, "only an RDD of pickles can be collected");
    }
    PartitionNumbers wanted = {.items = job->n_partitions ? job->partitions : NULL, .count = job->n_partitions};
    Arena *arena = arena_child(request->arena);
    const Stage *stage = lineage_collect(arena, run, lineage, wanted, request->err);
    Outbox outbox = {.execute = execute, .request = request, .arena = arena_child(arena)};
    bool ok = stage && (wanted.count || send_blocks(&outbox, stage->output->blocks));
    for (size_t at = 0; ok && at < wanted.count; at++) {
        ok = send_blocks(&outbox, stage_bucket(stage, wanted.items[at]));
    }
    ok = ok && flush(&outbox);
    arena_free(arena);
    return ok;
}

static bool run_jobs(Execute *execute, Translation *request, const Wire__RddRequest *message) {
    Engine *engine = request->client->clients->engine;
    Run run = {.executor = engine->executor,
               .budget = engine->budget,
               .cancel = request->request->cancel,
               .warnings = request->request->warnings,
               .profile = request->request->profile};
    Lineage *kept = message->has_checkpoint ? find(request, message->checkpoint, NULL) : NULL;
    return (!message->has_checkpoint || (kept && lineage_checkpoint(&run, kept, request->err))) &&
           (!message->collect || collect_pickles(execute, request, &run, message->collect));
}

bool rdds_run_request(Execute *execute, Translation *request, const Wire__Any *extension) {
    const Wire__RddRequest *message =
        wire_read(request->arena, &wire__rdd_request__descriptor, wire_bytes(extension->value), request->err);
    bool ok = message;
    for (size_t at = 0; ok && at < message->n_released; at++) {
        ok = put(request, message->released[at], NULL);
    }
    for (size_t at = 0; ok && at < message->n_nodes; at++) {
        ok = define(execute, request, message->nodes[at]);
    }
    if (!ok || !change(request, message)) {
        return false;
    }
    execute->phase = PHASE_RUNNING;
    operation_end_turn(execute->operation); /* a job needs nothing of the session, whose other threads go on */
    ok = run_jobs(execute, request, message);
    operation_take_turn(execute->operation);
    Wire__RddReply answer = WIRE__RDD_REPLY__INIT;
    answer.has_updates = ok;
    answer.updates = wire_binary(ok ? updates_take(request->arena) : (Str){0});
    return ok && (!answer.updates.len || reply(execute, request, &answer));
}
