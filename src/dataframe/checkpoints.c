/* checkpoints.c: a checkpoint is a view with an identity of its own, under which the cache keeps its rows. */
#include "dataframe/checkpoints.h"

#include "analyze/call/calls.h"
#include "analyze/expression/casts.h"
#include "base/hash.h"
#include "command/utility/cache.h"
#include "plan/identity.h"

#include <inttypes.h>

static const Plan *view_of(Arena *arena, const Plan *body, uint64_t identity) {
    return plan_make(arena, (Plan){.kind = PLAN_VIEW,
                                   .children = PLAN_LIST(arena, body),
                                   .output = body->output,
                                   .view.name = names_of_one(arena, STR("checkpoint")),
                                   .view.id = identity});
}

static void remember(FrameStore *store, Frame *frame, Str name) {
    frame->counted.references++;
    for (size_t at = 0; at < store->checkpoints.count; at++) {
        if (!store->checkpoints.items[at].frame) {
            store->checkpoints.items[at] = (Checkpoint){.frame = frame, .name = name};
            return;
        }
    }
    list_push(store->arena, &store->checkpoints, (Checkpoint){.frame = frame, .name = name});
}

/* Stands for a plan whose rows are stored, so that a loop of checkpoints does not grow. It is never run. */
static const Plan *without_lineage(FrameBuilder *request, ExprList output) {
    Arena *arena = request->arena;
    const Expr *failure =
        MAKE_CALL(&request->analyzer, "raise_error", make_string(arena, STR("The checkpoint was released.")));
    Plan row = {.kind = PLAN_VALUES, .values.row_count = 1, .output = output};
    for (size_t at = 0; at < output.count; at++) {
        list_push(arena, &row.values.cells, expr_null(arena, output.items[at]->type));
    }
    return plan_filter(arena, plan_make(arena, row), coerce_to(&request->analyzer, failure, type_of(TYPE_BOOLEAN)));
}

static Checkpoint *checkpoint_of(const FrameStore *store, const Plan *plan) {
    for (size_t at = 0; plan->kind == PLAN_VIEW && at < store->checkpoints.count; at++) {
        Checkpoint *checkpoint = &store->checkpoints.items[at];
        if (checkpoint->frame && checkpoint->frame->relation.plan->view.id == plan->view.id) {
            return checkpoint;
        }
    }
    return NULL;
}

typedef struct LazyReader {
    FrameStore *store;
    Str name;
} LazyReader;

static bool note_lazy_reader(const Plan *plan, void *context) {
    const LazyReader *reader = context;
    Checkpoint *input = checkpoint_of(reader->store, plan);
    if (input) {
        Arena *arena = input->frame->counted.arena;
        list_push(arena, &input->lazy_readers, arena_str(arena, reader->name));
    }
    return false;
}

bool checkpoint_take(FrameBuilder *request, Frame *frame, Str cache_name, StorageLevel level, bool lazy, Str *name) {
    uint64_t identity = hash_integer(column_id_new());
    const Plan *plan = view_of(request->arena, frame_plan(request->arena, frame), identity);
    Frame *taken = frame_new(arena_budget(request->arena), request->err);
    if (!taken) {
        return false;
    }
    arena_defer(request->arena, counted_release, taken);
    Arena *arena = taken->counted.arena;
    if (!command_cache(request->request, plan,
                       (CacheRequest){.name = cache_name, .kind = CACHE_CHECKPOINT, .level = level}, lazy,
                       request->err)) {
        command_uncache(request->request, plan);
        return false;
    }
    const Plan *body = without_lineage(request, relation_columns(request->arena, frame->relation));
    taken->relation = relation_of(arena, view_of(arena, plan_copy(arena, body), identity), (StrList){0});
    SymbolList symbols = symbols_visible(request->arena, frame->relation.symbols);
    for (size_t at = 0; at < symbols.count; at++) {
        for (size_t part = 0; part < symbols.items[at].qualifier.count; part++) {
            list_push(arena, &taken->relation.symbols.items[at].qualifier,
                      arena_str(arena, symbols.items[at].qualifier.items[part]));
        }
    }
    *name = arena_format(arena, "%" PRIu64, identity);
    if (lazy) {
        plan_any(plan, note_lazy_reader, &(LazyReader){.store = request->store, .name = *name});
    }
    remember(request->store, taken, *name);
    return true;
}

bool checkpoint_snapshot(FrameBuilder *request, Frame *frame, Str cache_name, StorageLevel level) {
    Arena *arena = frame->counted.arena;
    const Plan *rows = frame->relation.plan;
    /* What was built on the DataFrame before finds it too. A table has other readers, which must not. */
    uint64_t identity = plan_is_frame(rows) ? rows->identity : identity_of_frame(column_id_new());
    const Plan *plan = plan_with_identity(arena, view_of(arena, rows, hash_integer(column_id_new())), identity);
    if (!command_cache(request->request, plan,
                       (CacheRequest){.name = cache_name, .kind = CACHE_SNAPSHOT, .level = level}, true,
                       request->err)) {
        return false;
    }
    frame->relation.plan = plan;
    remember(request->store, frame, (Str){0});
    return true;
}

Checkpoint *checkpoint_find(FrameStore *store, Str name) {
    for (size_t at = 0; name.size && at < store->checkpoints.count; at++) {
        Checkpoint *checkpoint = &store->checkpoints.items[at];
        if (checkpoint->frame && str_equal(checkpoint->name, name)) {
            return checkpoint;
        }
    }
    return NULL;
}

bool checkpoint_is_root(const FrameStore *store, const Plan *plan) {
    const Checkpoint *checkpoint = checkpoint_of(store, plan);
    return checkpoint && checkpoint->name.size;
}

static bool pin_if_checkpoint(const Plan *plan, void *store) {
    Checkpoint *checkpoint = checkpoint_of(store, plan);
    if (checkpoint) {
        checkpoint->is_pinned = true;
    }
    return false;
}

void checkpoints_pin(FrameStore *store, const Plan *plan) { plan_any(plan, pin_if_checkpoint, store); }

static void release(Command *command, Checkpoint *checkpoint) {
    if (checkpoint->frame) {
        command_uncache(command, checkpoint->frame->relation.plan);
        counted_release(checkpoint->frame);
        checkpoint->frame = NULL;
    }
}

/* One that cannot be computed now still needs its input, and fails when it is used. */
static bool compute_lazy_readers(FrameStore *store, Command *command, const Checkpoint *input) {
    for (size_t at = 0; at < input->lazy_readers.count; at++) {
        const Checkpoint *reader = checkpoint_find(store, input->lazy_readers.items[at]);
        Error ignored;
        if (reader && !command_fill_caches(command, reader->frame->relation.plan, &ignored)) {
            return false;
        }
    }
    return true;
}

void checkpoint_release(FrameStore *store, Command *command, Str name) {
    Checkpoint *checkpoint = checkpoint_find(store, name);
    if (checkpoint && !checkpoint->is_pinned && compute_lazy_readers(store, command, checkpoint)) {
        release(command, checkpoint);
    }
}

static bool release_all(Command *command, void *context, UNUSED Error *err) {
    FrameStore *store = context;
    for (size_t at = 0; at < store->checkpoints.count; at++) {
        release(command, &store->checkpoints.items[at]);
    }
    return true;
}

void checkpoints_release_all(FrameStore *store) {
    if (store->checkpoints.count) {
        Error ignored;
        UNUSED bool released = session_run_work(store->session, release_all, store, NULL, &ignored);
    }
}
