/* recompute.c: updating each part of a plan, and putting its rows or states in its place. */
#include "incremental/kept/update.h"

#include "plan/external/python_function.h"

/* ---- Running. ---- */

static bool keep_chosen(void *context, const Source *source, UNUSED PartitionChooser chooser, Listing *listing,
                        UNUSED Error *err) {
    const FileChoice *files = context;
    if (names_contain(files->locations, source->location)) {
        size_t kept = 0;
        for (size_t at = 0; at < listing->files.count; at++) {
            listing->files.items[kept] = listing->files.items[at];
            kept += names_contain(files->paths, listing->files.items[at].path);
        }
        listing->files.count = kept;
    }
    return true;
}

ListingVisitor file_choice_visitor(const FileChoice *files, const Survey *survey) {
    return (ListingVisitor){.visit = keep_chosen, .context = (void *)files, .survey = survey};
}

static bool is_python_call(const Expr *expr, UNUSED void *context) { return expr_is_python_call(expr); }
static bool calls_python(const Plan *plan, UNUSED void *context) {
    return plan_any_expression(plan, is_python_call, NULL);
}

bool update_calls_python(const Plan *plan) { return plan_any(plan, calls_python, NULL); }

bool update_run(Recomputation *recomputation, const Plan *plan, FileChoice files, const Partials *reduced,
                StoredRows *rows, Error *err) {
    ReadSnapshot *read_snapshot = recomputation->read_snapshot;
    Execution execution = read_snapshot->execution;
    execution.arena = arena_child(read_snapshot->arena);
    /* The survey of a recursive query has seen only its first levels. */
    bool lists_again = recomputation->lists_again || !recomputation->division.parts.count;
    ListingVisitor visitor = file_choice_visitor(&files, lists_again ? NULL : recomputation->survey);
    const Plan *optimized = read_snapshot_optimize(read_snapshot, execution.arena, plan, visitor, err);
    if (optimized && reduced) {
        optimized = partials_reduce_partitions(execution.arena, reduced, optimized, update_calls_python(plan));
    }
    StoredRows stored = {0};
    bool ok = optimized && exec_store(&execution, optimized, &stored, err);
    *rows = (StoredRows){0};
    for (size_t at = 0; ok && at < stored.count; at++) {
        list_push(recomputation->kept->counted.arena, rows, stored.items[at]);
        block_set_keep(read_snapshot->arena, stored.items[at]->set);
        block_set_release(stored.items[at]->set);
    }
    arena_free(execution.arena);
    return ok && arena_check(recomputation->kept->counted.arena, err);
}

/* ---- Comparing. ---- */

static void find_old_part(const Recomputation *recomputation, PartUpdate *update) {
    const Kept *old = recomputation->old;
    update->reason = old ? STR("it is divided in another way than before") : recomputation->why_no_old;
    for (size_t at = 0; old && at < old->parts.count; at++) {
        const KeptPart *part = old->parts.items[at];
        if (part->shape == update->next->shape && part->other_stamps == update->next->other_stamps) {
            update->old = part;
            update->reason = (Str){0};
        } else if (part->shape == update->next->shape) {
            update->reason = survey_blame_others(recomputation->read_snapshot->arena, recomputation->survey,
                                                 update->part->plan, update->part->locations);
        }
    }
}

static PartUpdate compare_part(Recomputation *recomputation, const Part *part) {
    Arena *arena = recomputation->kept->counted.arena;
    const Survey *survey = recomputation->survey;
    StrList all = survey_locations_of(recomputation->read_snapshot->arena, part->plan);
    KeptPart next = {.method = part->method,
                     .shape = part->shape,
                     .other_stamps = survey_total(survey, all).stamps - survey_total(survey, part->locations).stamps};
    for (size_t at = 0; at < part->locations.count; at++) {
        list_push(arena, &next.locations, arena_str(arena, part->locations.items[at]));
    }
    PartUpdate update = {.part = part, .next = arena_copy(arena, &next, sizeof(next))};
    find_old_part(recomputation, &update);
    (part->method == PART_BY_KEY ? by_key_compare : by_file_compare)(recomputation, &update);
    return update;
}

bool recompute_compare(Recomputation *recomputation, Error *err) {
    Arena *arena = recomputation->read_snapshot->arena;
    Kept *kept = recomputation->kept = kept_new(arena_budget(arena), err);
    if (!kept) {
        return false;
    }
    arena_defer(arena, counted_release, kept);
    list_append(kept->counted.arena, &kept->too_large,
                recomputation->old ? recomputation->old->too_large : (Shapes){0});
    DivisionRequest request = {.arena = arena,
                               .survey = recomputation->survey,
                               .keeps_result = recomputation->keeps_rows,
                               .only_rows_by_file = recomputation->only_rows_by_file,
                               .too_large = kept->too_large,
                               .is_cached = recomputation->caches.is_cached,
                               .context = recomputation->caches.context};
    Division division = recomputation->division = division_find(&request, recomputation->plan);
    kept->is_merged = division.is_merged;
    recomputation->updates = ARENA_ARRAY(arena, PartUpdate, division.parts.count);
    for (size_t at = 0; at < division.parts.count; at++) {
        recomputation->updates[at] = compare_part(recomputation, &division.parts.items[at]);
    }
    return arena_check(kept->counted.arena, err) && arena_check(arena, err);
}

/* ---- Merging. ---- */

static const Plan *read_part(Arena *arena, const PartUpdate *update) {
    const Partials *partials = update->part->partials;
    const KeptPart *kept = update->next;
    StoredRows rows = kept->method == PART_BY_KEY ? kept_part_rows(arena, kept) : (StoredRows){0};
    for (size_t at = 0; at < kept->spans.count; at++) {
        list_append(arena, &rows, kept->spans.items[at].combined);
    }
    if (!partials) {
        return plan_stored(arena, STR("kept rows"), rows, update->part->top->output);
    }
    return partials_finish(arena, partials, plan_stored(arena, STR("kept states"), rows, partials->states));
}

typedef struct Replacement {
    Arena *arena;
    NodeMap plans; /* from a replaced node */
} Replacement;

static const Plan *replace_parts(const Plan *plan, void *context, Error *err) {
    const Replacement *replacement = context;
    const Plan *part = node_map_get(&replacement->plans, plan);
    if (part || plan->kind == PLAN_REFERENCE) {
        return part ? part : plan;
    }
    return plan_map_children(replacement->arena, plan, replace_parts, context, err);
}

static const Plan *merge_parts(const Recomputation *recomputation, Error *err) {
    Arena *arena = recomputation->read_snapshot->arena;
    Replacement replacement = {.arena = arena, .plans = {.arena = arena}};
    for (size_t at = 0; at < recomputation->division.parts.count; at++) {
        const PartUpdate *update = &recomputation->updates[at];
        PlanList replaced = update->is_given_up ? (PlanList){0} : update->part->replaced;
        const Plan *rows = replaced.count ? read_part(arena, update) : NULL;
        for (size_t use = 0; use < replaced.count; use++) {
            const Plan *node = replaced.items[use];
            node_map_put(&replacement.plans, node, use ? plan_duplicate_as(arena, rows, node->output) : rows);
        }
    }
    return replacement.plans.count ? replace_parts(recomputation->plan, &replacement, err) : recomputation->plan;
}

/* Only its size is worth remembering, since a value that failed may be corrected. */
static bool give_up(Recomputation *recomputation, PartUpdate *update, const Error *err) {
    const ReadSnapshot *read_snapshot = recomputation->read_snapshot;
    Kept *kept = recomputation->kept;
    if (!kept->is_merged || err->condition == ERR_CANCELLED || read_snapshot->saw_two_commits) {
        return false;
    }
    update->is_given_up = true;
    update->reason = STR("a part of it failed when it was computed by itself");
    if (err->condition == ERR_STATES_TOO_LARGE) {
        update->reason = STR(PART_IS_TOO_LARGE);
        list_push(kept->counted.arena, &kept->too_large, update->part->shape);
    }
    return true;
}

/* One that is found too large only now serves this run all the same. */
static void keep_part(Recomputation *recomputation, const PartUpdate *update) {
    Kept *kept = recomputation->kept;
    StoredRows blocks = kept_part_blocks(recomputation->read_snapshot->arena, update->next);
    if (update->part->method == PART_BY_KEY && by_key_is_too_large(recomputation, update->part, blocks, 1)) {
        list_push(kept->counted.arena, &kept->too_large, update->part->shape);
        return;
    }
    list_push(kept->counted.arena, &kept->parts, update->next);
    kept_hold(kept, blocks);
}

const Plan *recompute_parts(Recomputation *recomputation, Error *err) {
    for (size_t at = 0; at < recomputation->division.parts.count; at++) {
        PartUpdate *update = &recomputation->updates[at];
        if ((update->part->method == PART_BY_KEY ? by_key_compute : by_file_compute)(recomputation, update, err)) {
            keep_part(recomputation, update);
        } else if (!give_up(recomputation, update, err)) {
            return NULL;
        }
    }
    return recomputation->division.is_merged ? merge_parts(recomputation, err) : recomputation->plan;
}

bool recompute_rows(Recomputation *recomputation, const Plan *merge, Error *err) {
    Kept *kept = recomputation->kept;
    Arena *arena = kept->counted.arena;
    const Plan *plan = kept->is_merged ? merge : recomputation->division.parts.items[0].plan;
    kept->row_schema = type_copy(arena, expr_schema(recomputation->read_snapshot->arena, plan->output));
    if (!kept->is_merged) {
        kept->rows = kept_part_rows(arena, kept->parts.items[0]);
        return arena_check(arena, err);
    }
    plan = recompute_use_caches(recomputation, plan, NULL, err);
    if (!plan || !update_run(recomputation, plan, (FileChoice){0}, NULL, &kept->rows, err)) {
        return false;
    }
    kept_hold(kept, kept->rows);
    return arena_check(arena, err);
}

const Plan *recompute_use_caches(const Recomputation *recomputation, const Plan *plan, const PartUpdate *update,
                                 Error *err) {
    CacheAccess caches = recomputation->caches;
    return caches.use ? caches.use(caches.context, plan, update, err) : plan;
}

/* ---- Explaining. ---- */

ReuseList recompute_reuse(const Recomputation *recomputation) {
    Arena *arena = recomputation->read_snapshot->arena;
    ReuseList list = {0};
    for (size_t at = 0; at < recomputation->division.parts.count; at++) {
        const PartUpdate *update = &recomputation->updates[at];
        list_push(arena, &list,
                  (Reuse){.unit = update->part->keyed ? key_values_unit(arena, update->part->keyed->key) : "files",
                          .reused = update->next->units.count - update->wanted,
                          .computed = update->wanted,
                          .reason = update->reason});
    }
    if (!list.count) {
        list_push(arena, &list, (Reuse){.unit = "files", .reason = recomputation->division.obstacle});
    }
    return list;
}
