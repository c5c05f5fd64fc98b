/* rdds.c: the extension messages of wire/rdd.proto. */
#include "connect/rdds.h"

#include "base/memory/growable.h"
#include "connect/rdds/files.h"
#include "connect/rdds/replies.h"
#include "exec/lineages.h"
#include "exec/python/rdd.h"
#include "rdd/materialize.h"
#include "session/query.h"
#include "worker/updates.h"

/* The enums of the messages are cast to the engine's. */
#define SAME_NUMBER(wire, own) _Static_assert((int)(wire) == (int)(own), #wire " must equal " #own)
SAME_NUMBER(WIRE__RDD_RULE__SHIFT, NARROW_SHIFT);
SAME_NUMBER(WIRE__RDD_RULE__QUOTIENT, NARROW_QUOTIENT);
SAME_NUMBER(WIRE__RDD_RULE__REMAINDER, NARROW_REMAINDER);
SAME_NUMBER(WIRE__RDD_RULE__SHARE, NARROW_SHARE);
SAME_NUMBER(WIRE__RDD_OUTPUT__ELEMENTS, PYTHON_PICKLES);
SAME_NUMBER(WIRE__RDD_OUTPUT__BUCKETS, PYTHON_BUCKETS);
SAME_NUMBER(WIRE__RDD_OUTPUT__ARROW, PYTHON_ARROW);
SAME_NUMBER(WIRE__RDD_OUTPUT__BYTES, PYTHON_BYTES);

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
static bool put(FrameBuilder *request, uint32_t id, Lineage *lineage) {
    Clients *clients = translate_client(request)->clients;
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
static Lineage *find(FrameBuilder *builder, uint32_t id, const PlanHandle **handle) {
    Clients *clients = translate_client(builder)->clients;
    pthread_mutex_lock(&clients->lock);
    RddSlot *slot = slot_of(clients, id, builder->err);
    Lineage *lineage = slot ? slot->lineage : NULL;
    if (slot && !lineage) {
        wire_refuse(builder->err, "the RDD does not exist");
    }
    if (lineage) {
        lineage_keep(builder->request->arena, lineage);
    }
    if (lineage && handle) {
        *handle = slot->handle =
            slot->handle ? slot->handle : lineage_handle(((Rdds *)clients->shared)->arena, lineage);
    }
    pthread_mutex_unlock(&clients->lock);
    return lineage;
}

bool translate_rdd(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__RddRelation *relation = wire_read(builder->request->arena, &wire__rdd_relation__descriptor,
                                                  wire_bytes(message->extension->value), builder->err);
    const PlanHandle *handle;
    return relation && find(builder, relation->id, &handle) &&
           frame_builder_adopt(builder, plan_of_lineage(builder->arena, handle));
}

/* ---- Nodes. ---- */

/* Of an edge that is not one of a product's. */
static bool edge_is_valid(const Wire__RddNode *node, const Wire__RddEdge *edge, const Rdd *parent) {
    const Type *schema = parent->schema;
    if (edge->rule == WIRE__RDD_RULE__SHUFFLE) {
        return !node->chain && node->n_edges == 1 && schema->fields.count == 2 &&
               type_child(schema, 0)->id == TYPE_BINARY && type_child(schema, 1)->id == TYPE_INT;
    }
    if (node->chain && node->n_edges > 1 && schema != python_pickles_schema()) {
        return false;
    }
    switch (edge->rule) {
    case WIRE__RDD_RULE__SHIFT:
        return !node->chain || (edge->operand == 0 && node->partitions == parent->partition_count);
    case WIRE__RDD_RULE__SHARE: return !node->chain && edge->operand == node->partitions;
    default: return false;
    }
}

static bool refuse_edge(FrameBuilder *request) { return wire_refuse(request->err, "an RDD does not fit its parent"); }

static const Rdd *find_parent(FrameBuilder *request, const Wire__RddEdge *edge) {
    Lineage *parent = find(request, edge->parent, NULL);
    return parent ? lineage_rdd(parent) : NULL;
}

static bool add_edge(FrameBuilder *request, Arena *arena, const Wire__RddNode *node, const Wire__RddEdge *edge,
                     Rdd *rdd) {
    const Rdd *parent = find_parent(request, edge);
    if (!parent) {
        return false;
    }
    if (!edge_is_valid(node, edge, parent)) {
        return refuse_edge(request);
    }
    if (edge->rule == WIRE__RDD_RULE__SHUFFLE) {
        return rdd_shuffled(arena, parent, node->partitions, rdd, request->err);
    }
    list_push(arena, &rdd->dependencies,
              (Dependency){.parent = parent, .rule = (NarrowRule)edge->rule, .operand = edge->operand});
    return true;
}

static bool is_product(const Wire__RddNode *node) {
    return node->n_edges == 2 && node->edges[0]->rule == WIRE__RDD_RULE__QUOTIENT &&
           node->edges[1]->rule == WIRE__RDD_RULE__REMAINDER;
}

static bool add_product_edges(FrameBuilder *request, Arena *arena, const Wire__RddNode *node, Rdd *rdd) {
    const Rdd *left = find_parent(request, node->edges[0]);
    const Rdd *right = left ? find_parent(request, node->edges[1]) : NULL;
    if (!right || !dependency_cartesian(arena, left, right, &rdd->dependencies, &rdd->partition_count, request->err)) {
        return false;
    }
    bool are_pickles = left->schema == python_pickles_schema() && right->schema == python_pickles_schema();
    return (are_pickles && rdd->partition_count == node->partitions) || refuse_edge(request);
}

static bool add_edges(FrameBuilder *request, Arena *arena, const Wire__RddNode *node, Rdd *rdd) {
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

static bool add_chain(FrameBuilder *request, Arena *arena, const Wire__RddChain *message, Rdd *rdd) {
    PythonChain chain = {.pickle = wire_bytes(message->pickle),
                         .version = str_from(message->python_version),
                         .artifacts = translate_client(request)->folder,
                         .output = (PythonOutput)message->output,
                         .idle_when_empty = message->idle_when_empty};
    if (chain.output == PYTHON_ARROW) {
        chain.schema = type_without_lengths(request->arena, translate_type_text(request, str_from(message->schema)));
    }
    if (request->failed || chain.output > PYTHON_BYTES || (chain.schema && chain.schema->id != TYPE_STRUCT)) {
        return frame_builder_refuse(request, ERR_INVALID_PLAN_INPUT,
                                    param_text("reason", "the kind of an RDD's output is not known"));
    }
    python_rdd_set_chain(arena, &chain, rdd);
    return true;
}

static Lineage *lineage_of_steps(FrameBuilder *request, Arena *arena, const Wire__RddNode *node) {
    Rdd rdd = rdd_concatenating(python_pickles_schema(), node->partitions, (DependencyList){0});
    if (!add_edges(request, arena, node, &rdd)) {
        return NULL;
    }
    if (node->n_edges && node->edges[0]->rule == WIRE__RDD_RULE__SHUFFLE) {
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

static Lineage *lineage_of_query(FrameBuilder *request, Arena *arena, Str relation) {
    const Wire__Relation *message =
        wire_read(request->request->arena, &wire__relation__descriptor, relation, request->err);
    Frame *frame = message ? translate_relation(request, message) : NULL;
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

static Persistence persistence_of(Wire__RddPersistence wanted) {
    switch (wanted) {
    case WIRE__RDD_PERSISTENCE__IN_MEMORY: return PERSIST_IN_MEMORY;
    case WIRE__RDD_PERSISTENCE__ON_DISK: return PERSIST_ON_DISK;
    default: return PERSIST_NONE;
    }
}

static bool define(Execute *execute, FrameBuilder *request, const Wire__RddNode *node) {
    Arena *arena = arena_create(arena_budget(request->arena), request->err);
    if (!arena) {
        return false;
    }
    Lineage *lineage = node->has_query ? lineage_of_query(request, arena, wire_bytes(node->query))
                                       : lineage_of_steps(request, arena, node);
    if (!lineage) {
        arena_free(arena);
        return false;
    }
    Wire__RddReply answer = WIRE__RDD_REPLY__INIT;
    answer.has_partitions = true;
    answer.partitions = lineage_partition_count(lineage);
    lineage_persist(lineage, persistence_of(node->persistence));
    return put(request, node->id, lineage) &&
           (!node->has_query || rdd_reply(execute, request->arena, &answer, request->err));
}

/* ---- Changes, jobs and questions. ---- */

static bool change(FrameBuilder *request, const Wire__RddRequest *message) {
    Lineage *lineage, *source;
    if (message->persist) {
        if (!(lineage = find(request, message->persist->id, NULL))) {
            return false;
        }
        lineage_persist(lineage, persistence_of(message->persist->persistence));
    }
    if (message->replace) {
        if (!(lineage = find(request, message->replace->id, NULL)) ||
            !(source = find(request, message->replace->source, NULL))) {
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

/* An RDD whose rows are pickles, or the pieces of a file. */
static Lineage *find_bytes(FrameBuilder *request, uint32_t id) {
    Lineage *lineage = find(request, id, NULL);
    if (lineage && lineage_schema(lineage) != python_pickles_schema()) {
        wire_refuse(request->err, "only an RDD that Python has encoded can be collected or saved");
        return NULL;
    }
    return lineage;
}

static bool collect_pickles(Execute *execute, FrameBuilder *request, const Run *run, const Wire__RddJob *job) {
    Lineage *lineage = find_bytes(request, job->id);
    if (!lineage) {
        return false;
    }
    if (!job->n_partitions) {
        return rdd_stream_pickles(execute, request->arena, run, lineage_rdd(lineage), request->err);
    }
    PartitionNumbers wanted = {.items = job->partitions, .count = job->n_partitions};
    Arena *arena = arena_child(request->arena);
    const Stage *stage = lineage_collect(arena, run, lineage, wanted, request->err);
    bool ok = stage && rdd_reply_pickles(execute, arena, stage, wanted, request->err);
    arena_free(arena);
    return ok;
}

static bool save(Execute *execute, FrameBuilder *request, const Run *run, const Wire__RddSave *message) {
    Lineage *lineage = find_bytes(request, message->id);
    return lineage && rdd_files_save(execute, request->request, run, lineage, message, request->err);
}

static bool checkpoint(FrameBuilder *request, const Run *run, uint32_t id) {
    Lineage *lineage = find(request, id, NULL);
    return lineage && lineage_checkpoint(run, lineage, request->err);
}

static bool run_jobs(Execute *execute, FrameBuilder *request, const Wire__RddRequest *message) {
    Engine *engine = translate_client(request)->clients->engine;
    Run run = {.executor = engine->executor,
               .budget = engine->budget,
               .cancel = request->request->cancel,
               .warnings = request->request->warnings,
               .profile = request->request->profile};
    execute->phase = PHASE_RUNNING;
    if (message->save && !save(execute, request, &run, message->save)) {
        return false;
    }
    operation_end_turn(execute->operation); /* a job needs nothing of the session, whose other threads go on */
    bool ok = (!message->has_checkpoint || checkpoint(request, &run, message->checkpoint)) &&
              (!message->collect || collect_pickles(execute, request, &run, message->collect));
    operation_take_turn(execute->operation);
    return ok;
}

static bool tell_reads(Execute *execute, FrameBuilder *request, const Wire__RddReads *question) {
    if (question->rule > WIRE__RDD_RULE__SHARE || question->rule < WIRE__RDD_RULE__SHIFT) {
        return wire_refuse(request->err, "the rule of a dependency is not narrow");
    }
    Dependency dependency = {.parent = &(Rdd){.partition_count = question->parent_partitions},
                             .rule = (NarrowRule)question->rule,
                             .operand = question->operand};
    /* The other rules divide by the operand, which is 0 only for an RDD with no partitions. */
    bool has_children = dependency.rule == NARROW_SHIFT || dependency.operand > 0;
    PartitionRange range = has_children ? dependency_partitions(&dependency, question->child) : (PartitionRange){0};
    Wire__RddReply answer = WIRE__RDD_REPLY__INIT;
    answer.reads = WIRE_NEW(request->arena, rdd_range);
    answer.reads->first = range.first;
    answer.reads->count = range.count;
    return rdd_reply(execute, request->arena, &answer, request->err);
}

static bool tell_updates(Execute *execute, FrameBuilder *request) {
    Wire__RddReply answer = WIRE__RDD_REPLY__INIT;
    answer.has_updates = true;
    answer.updates = wire_binary(updates_take(request->arena));
    return !answer.updates.len || rdd_reply(execute, request->arena, &answer, request->err);
}

bool rdds_run_request(Execute *execute, FrameBuilder *request, const Wire__Any *extension) {
    const Wire__RddRequest *message =
        wire_read(request->arena, &wire__rdd_request__descriptor, wire_bytes(extension->value), request->err);
    bool ok = message;
    for (size_t at = 0; ok && at < message->n_released; at++) {
        ok = put(request, message->released[at], NULL);
    }
    for (size_t at = 0; ok && at < message->n_nodes; at++) {
        ok = define(execute, request, message->nodes[at]);
    }
    return ok && change(request, message) && (!message->reads || tell_reads(execute, request, message->reads)) &&
           (!message->list || rdd_files_list(execute, request->arena, message->list, request->err)) &&
           run_jobs(execute, request, message) && tell_updates(execute, request);
}
