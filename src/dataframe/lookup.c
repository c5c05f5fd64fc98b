/* lookup.c: finding a frame in the store, or building and storing it. */
#include "base/hash.h"
#include "dataframe/builder.h"
#include "plan/identity.h"
#include "session/relations.h"

enum { MAX_DEPTH = 4000 };

static Frame *find_or_build(FrameBuilder *parent, const FrameRequest *request, const Analyzer *around,
                            const FrameBuilder *enclosing);

static bool resolve_leaf(const Analyzer *analyzer, size_t number, Relation *relation) {
    FrameBuilder *builder = analyzer->leaves;
    ASSERT(number >= 1 && number <= builder->leaves.count);
    FrameLeaf leaf = builder->leaves.items[number - 1];
    if (!leaf.subquery.build) {
        *relation = leaf.relation;
        return true;
    }
    Frame *frame = find_or_build(builder, &leaf.subquery, analyzer, builder);
    if (!frame) {
        return false;
    }
    *relation = frame->relation;
    if (leaf.becomes_input && builder->frame->inputs.count == 1) {
        frame_builder_add_input(builder, frame, false);
    }
    return true;
}

static void begin(FrameBuilder *builder, const Analyzer *around) {
    builder->command = *builder->request;
    builder->command.arena = builder->arena = builder->frame->counted.arena;
    builder->analysis = command_analysis(&builder->command);
    builder->analyzer = analyzer_for(&builder->analysis, builder->err);
    builder->analyzer.outer = around ? around->outer : NULL;
    builder->analyzer.resolve_leaf = resolve_leaf;
    builder->analyzer.leaves = builder;
}

FrameBuilder *frame_builder_start(FrameStore *store, Command *command, void *context, Error *err) {
    FrameBuilder *builder = ARENA_NEW(command->arena, FrameBuilder);
    *builder = (FrameBuilder){.store = store,
                              .frame = counted_adopt(command->arena, sizeof(Frame)),
                              .context = context,
                              .request = command,
                              .err = err};
    builder->frame->plan_id = NO_PLAN_ID;
    begin(builder, NULL);
    return builder;
}

static void inherit_doubt(const FrameBuilder *reader, const Frame *frame) {
    doubt_inherit(reader->command.doubt, str_from(frame->doubt.unset_variable));
}

/* A subquery may read the same DataFrame as the query around it, so what it takes from a stored frame gets new ids. */
static bool take_or_build(FrameBuilder *builder, const FrameRequest *request, Frame *same) {
    if (!same && request->same_as != NO_PLAN_ID) {
        same = frame_store_find(builder->store, request->same_as, 0);
    }
    if (same) {
        inherit_doubt(builder, same);
        builder->frame->relation = frame_builder_add_input(builder, same, builder->enclosing)->relation;
        return true;
    }
    return cancel_check(builder->request->cancel, builder->err) && request->build(builder) && !builder->failed &&
           arena_check(builder->arena, builder->err);
}

/* Gives the frame a node of its own, by which its cache is found, with no columns but those that it can name. A client
 * may send it again after it has been evicted, and it is then the same. */
static void identify(const FrameStore *store, Frame *frame) {
    Arena *arena = frame->counted.arena;
    Relation *relation = &frame->relation;
    ColumnMap named = column_map_of(arena, symbol_values(arena, relation->symbols));
    ExprList columns = {0};
    for (size_t at = 0; at < relation->plan->output.count; at++) {
        if (column_map_get(&named, relation->plan->output.items[at]->id)) {
            list_push(arena, &columns, relation->plan->output.items[at]);
        }
    }
    if (columns.count < relation->plan->output.count) {
        relation->plan = plan_project(arena, relation->plan, columns);
    }
    if (!relation->plan->identity) {
        uint64_t number = frame->fingerprint ? hash_combine(hash_integer((uint64_t)frame->plan_id), frame->fingerprint)
                                             : column_id_new();
        relation->plan =
            plan_with_identity(arena, relation->plan, identity_of_frame(hash_combine(store->seed, number)));
    }
}

static Frame *build_frame(FrameBuilder *parent, const FrameRequest *request, const Analyzer *around,
                          const FrameBuilder *enclosing, Frame *same) {
    Frame *frame = frame_new(arena_budget(parent->arena), parent->err);
    if (!frame) {
        return NULL;
    }
    arena_defer(parent->arena, counted_release, frame);
    FrameBuilder builder = {.store = parent->store,
                            .frame = frame,
                            .context = request->context,
                            .request = parent->request,
                            .err = parent->err,
                            .depth = parent->depth + 1,
                            .parent = parent,
                            .enclosing = enclosing};
    begin(&builder, around);
    builder.command.doubt = &frame->doubt;
    if (!take_or_build(&builder, request, same)) {
        return NULL;
    }
    frame->plan_id = request->plan_id;
    frame->fingerprint = request->fingerprint;
    identify(parent->store, frame);
    return frame;
}

static void store_frame(FrameStore *store, Frame *frame, FrameLifetime lifetime) {
    if (lifetime == FRAME_RETAIN) {
        frame_store_retain(store, frame);
    } else if (frame->fingerprint && !frame->is_action) {
        frame_store_add(store, frame);
    }
}

static Frame *find_or_build(FrameBuilder *parent, const FrameRequest *request, const Analyzer *around,
                            const FrameBuilder *enclosing) {
    ASSERT(!request->fingerprint || request->lifetime == FRAME_RECENT);
    if (!parent->failed && parent->depth >= MAX_DEPTH) {
        error_limit(parent->err, "The depth of the DataFrame", MAX_DEPTH);
        frame_builder_fail(parent);
    }
    if (parent->failed) {
        return NULL;
    }
    bool may_be_stored = request->fingerprint || request->lifetime == FRAME_RETAINED;
    Frame *frame = may_be_stored ? frame_store_find(parent->store, request->plan_id, request->fingerprint) : NULL;
    if (!frame && request->lifetime == FRAME_RETAINED) {
        frame_builder_invalid(parent, "the DataFrame belongs to another session");
        return NULL;
    }

    if (frame && !enclosing) {
        counted_keep(parent->arena, frame);
    } else {
        frame = build_frame(parent, request, around, enclosing, frame);
        if (!frame) {
            frame_builder_fail(parent);
            return NULL;
        }
        if (!enclosing) {
            store_frame(parent->store, frame, request->lifetime);
        }
    }
    inherit_doubt(parent, frame);
    return frame;
}

Frame *frame_builder_get(FrameBuilder *parent, const FrameRequest *request) {
    return find_or_build(parent, request, &parent->analyzer, parent->enclosing);
}
