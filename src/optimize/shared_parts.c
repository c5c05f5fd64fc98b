/* shared_parts.c: writing out a plan's references, or else cutting it into parts. */
#include "optimize/shared_parts.h"

/* A plan is written out if it then has no more than this many operators for each that it has now. */
enum { MAX_GROWTH = 8 };

/* A part is computed for all of its readers at once, so it may meet a bad value that each reader's own filter would
 * have dropped, and it draws random numbers once. A plan in which that could show is written out up to this size. */
enum { MAX_EXACT_SIZE = 100000 };

/* ---- Cutting. ---- */

static bool count_operator(UNUSED const Plan *plan, void *count) {
    ++*(uint64_t *)count;
    return false;
}

static bool should_write_out(const Optimizer *optimizer, const Plan *plan) {
    if (plan->tree_size <= MAX_CHEAP_SIZE) {
        return true;
    }
    uint64_t operators = 0;
    plan_any(plan, count_operator, &operators);
    if (plan->tree_size <= MAX_GROWTH * operators) {
        return true;
    }
    return plan->tree_size <= MAX_EXACT_SIZE && !optimizer->request->only_lists &&
           (plan_may_fail(plan) || plan_is_random(plan));
}

typedef struct Cutter {
    Optimizer *optimizer;
    NodeMap seen;
    NodeMap repeated; /* the large nodes that have more than one parent */
    PlanMemo memo;
} Cutter;

static const Plan *find_repeats(const Plan *plan, void *context, Error *err) {
    Cutter *cutter = context;
    if (!plan_is_large(plan)) {
        return plan;
    }
    if (node_map_get(&cutter->seen, plan)) {
        node_map_put(&cutter->repeated, plan, plan);
        return plan;
    }
    node_map_put(&cutter->seen, plan, plan);
    Arena *arena = cutter->optimizer->arena;
    return plan_map_subqueries(arena, plan_map_children(arena, plan, find_repeats, cutter, err), find_repeats, cutter,
                               err);
}

/* Gives its first reader. */
static const Plan *add_part(Optimizer *optimizer, const Plan *plan) {
    SharedPart *part = ARENA_NEW(optimizer->arena, SharedPart);
    *part =
        (SharedPart){.id = column_id_new(), .plan = plan, .first_step = optimizer->next_step, .columns = plan->output};
    node_map_put_by_number(&optimizer->parts, part->id, part);
    list_push(optimizer->arena, &optimizer->new_parts, part);
    return plan_make(
        optimizer->arena,
        (Plan){.kind = PLAN_SHARED, .columns = plan->output, .output = plan->output, .shared.id = part->id});
}

static const Plan *cut(const Plan *plan, void *context, Error *err) {
    Cutter *cutter = context;
    Arena *arena = cutter->optimizer->arena;
    const Plan *body = plan_rewrite_inputs(&cutter->memo, plan, cut, cutter, err);
    if (body->kind == PLAN_REFERENCE) {
        body = plan_duplicate_as(arena, plan_child(body, 0), body->columns);
    }
    bool is_part = node_map_get(&cutter->repeated, plan) && !plan_reads_outer_query(arena, body);
    return is_part ? add_part(cutter->optimizer, body) : body;
}

const Plan *shared_parts_cut(Optimizer *optimizer, const Plan *plan) {
    Arena *arena = optimizer->arena;
    if (should_write_out(optimizer, plan)) {
        return plan_write_out(arena, plan);
    }
    Cutter cutter = {
        .optimizer = optimizer, .seen = {.arena = arena}, .repeated = {.arena = arena}, .memo = {.arena = arena}};
    return cut(find_repeats(plan, &cutter, NULL), &cutter, NULL);
}

const Plan *shared_parts_share(Optimizer *optimizer, const Plan *plan) {
    bool is_part = plan_is_large(plan) && !plan_reads_outer_query(optimizer->arena, plan);
    return is_part ? add_part(optimizer, plan) : build_shared(optimizer->arena, plan);
}

SharedPart *shared_part_of(const Optimizer *optimizer, const Plan *plan) {
    return plan->kind == PLAN_SHARED ? node_map_get_by_number(&optimizer->parts, plan->shared.id) : NULL;
}

/* ---- Narrowing. ---- */

static bool note_reader(const Plan *plan, void *context) {
    Optimizer *optimizer = context;
    SharedPart *part = shared_part_of(optimizer, plan);
    if (part) {
        list_push(optimizer->arena, &part->readers, plan);
    }
    return false;
}

void shared_parts_note_readers(Optimizer *optimizer, const Plan *plan) {
    if (optimizer->parts.count) {
        plan_any(plan, note_reader, optimizer);
    }
}

/* A reader's filters as one condition on the part's own columns; NULL if that leaves none. */
static const Expr *wanted_by(Optimizer *optimizer, const SharedPart *part, const Plan *reader, bool takes_failing) {
    Arena *arena = optimizer->arena;
    ColumnMap renamed = column_map_between(arena, reader->columns, part->columns);
    ExprList conditions = {0};
    for (size_t at = 0; at < reader->leaf.filters.count; at++) {
        const Expr *filter = reader->leaf.filters.items[at];
        if (filter->subquery_size) {
            takes_failing = false; /* it may be what guards them */
        } else if (takes_failing || !expr_may_fail(filter)) {
            list_push(arena, &conditions, expr_substitute(optimizer, filter, &renamed));
        }
    }
    return expr_and(arena, conditions);
}

/* What the readers want, without repeats. None if one of them wants every row. */
static ExprList distinct_wishes(Optimizer *optimizer, const SharedPart *part, bool takes_failing) {
    ExprList wishes = {0};
    for (size_t at = 0; at < part->readers.count; at++) {
        const Expr *wanted = wanted_by(optimizer, part, part->readers.items[at], takes_failing);
        if (!wanted) {
            return (ExprList){0};
        }
        if (!expr_list_contains(wishes, wanted)) {
            list_push(optimizer->arena, &wishes, wanted);
        }
    }
    return wishes;
}

/* Conditions that hold for every row that some reader wants. The readers still test their own. Where they differ, one
 * that may fail is left out, and so is one that has grown too large, as it could double with each part. */
static ExprList conditions_of_readers(Optimizer *optimizer, const SharedPart *part) {
    Arena *arena = optimizer->arena;
    ExprList wishes = distinct_wishes(optimizer, part, true);
    if (wishes.count <= 1) {
        return wishes;
    }
    wishes = distinct_wishes(optimizer, part, false);
    if (!wishes.count) {
        return wishes;
    }
    ExprList implied = simplify_conditions(optimizer, EXPR_LIST(arena, expr_or(arena, wishes))), kept = {0};
    for (size_t at = 0; at < implied.count; at++) {
        if (!expr_is_larger_than(implied.items[at], MAX_CONDITION_NODES)) {
            list_push(arena, &kept, implied.items[at]);
        }
    }
    return kept;
}

static void note_columns_read(Arena *arena, SharedPart *part, const Plan *reader) {
    ColumnMap read = column_map_of(arena, reader->output);
    for (size_t at = 0; at < reader->leaf.filters.count; at++) {
        column_map_add_read(&read, reader->leaf.filters.items[at]);
    }
    for (size_t at = 0; at < part->columns.count; at++) {
        part->is_read[at] |= column_map_get(&read, reader->columns.items[at]->id) != NULL;
    }
}

/* Of `columns`, which stand for the part's by position. */
static ExprList only_those_read(Arena *arena, const SharedPart *part, ExprList columns) {
    ASSERT(columns.count == part->columns.count);
    ExprList read = {0};
    for (size_t at = 0; at < columns.count; at++) {
        if (part->is_read[at]) {
            list_push(arena, &read, columns.items[at]);
        }
    }
    return read;
}

const Plan *shared_part_narrow(Optimizer *optimizer, SharedPart *part) {
    Arena *arena = optimizer->arena;
    part->is_read = ARENA_ARRAY(arena, bool, part->columns.count);
    for (size_t at = 0; at < part->readers.count; at++) {
        note_columns_read(arena, part, part->readers.items[at]);
    }
    const Plan *rows = build_with_conditions(optimizer, part->plan, conditions_of_readers(optimizer, part));
    return build_with_output(optimizer, rows, only_those_read(arena, part, part->columns));
}

/* ---- Attaching. ---- */

static const Plan *attach(const Plan *plan, void *context, Error *err) {
    Optimizer *optimizer = context;
    Arena *arena = optimizer->arena;
    plan = plan_map_subqueries(arena, plan_map_children(arena, plan, attach, optimizer, err), attach, optimizer, err);
    const SharedPart *part = shared_part_of(optimizer, plan);
    if (!part) {
        return plan;
    }
    Plan reader = *plan;
    reader.children = PLAN_LIST(arena, part->plan);
    reader.columns = only_those_read(arena, part, plan->columns);
    return plan_make(arena, reader);
}

const Plan *shared_parts_attach(Optimizer *optimizer, const Plan *plan) {
    return optimizer->parts.count ? attach(plan, optimizer, NULL) : plan;
}
