/* Projections and filters: an evaluator between a parent and a consumer. */
#include "eval/slices.h"
#include "exec/lower.h"

typedef struct RowStep {
    Consumer consumer;
    Task *task;
    Evaluator *evaluator;
    Arena *scratch;
    Consumer *out;
} RowStep;

static bool project_consume(Consumer *self, const Batch *batch, Error *err) {
    RowStep *step = (RowStep *)self;
    Batch result;
    if (!evaluator_try(step->evaluator, batch, &result, err)) {
        return evaluator_recover(step->evaluator, step->task, batch, self, err);
    }
    arena_reset(step->scratch);
    return task_push(step->task, step->scratch, &result, step->out, err);
}

static bool filter_consume(Consumer *self, const Batch *batch, Error *err) {
    RowStep *step = (RowStep *)self;
    Selection kept;
    if (!evaluator_select(step->evaluator, batch, &kept, err)) {
        return task_push_before_failure(step->task, batch, kept, step->out, err);
    }
    if (kept.count == 0) {
        return true;
    }
    arena_reset(step->scratch);
    Batch result = kept.count == batch->rows ? *batch : batch_select(step->scratch, batch, kept);
    return task_push(step->task, step->scratch, &result, step->out, err);
}

static bool step_open(Operator *self, Error *err) {
    const Plan *plan = self->rdd->parameters;
    bool filters = plan->kind == PLAN_FILTER;
    ExprList expressions = filters ? EXPR_LIST(self->arena, plan->filter.condition) : plan->project.items;
    RowStep *step = self->state = ARENA_NEW(self->arena, RowStep);
    step->consumer = (Consumer){.consume = filters ? filter_consume : project_consume, .only_borrows = true};
    step->task = self->task;
    step->scratch = arena_child(self->arena);
    step->evaluator = evaluator_new(self->arena, plan_child(plan, 0)->output, expressions, err);
    return step->evaluator;
}

static bool step_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    RowStep *step = self->state;
    step->out = out;
    evaluator_start_partition(step->evaluator, partition);
    evaluator_watch_file(step->evaluator, &self->task->input_file);
    return operator_compute_parent(self, 0, partition, &step->consumer, err);
}

const RddKind project_rdd = {.name = "project", .codec = &plan_parameters, .open = step_open, .compute = step_compute};
const RddKind filter_rdd = {.name = "filter", .codec = &plan_parameters, .open = step_open, .compute = step_compute};

const Rdd *lower_project(const Lowering *lowering, const Plan *plan, const Rdd *input, UNUSED Error *err) {
    return lower_map(lowering, &project_rdd, plan, input);
}

const Rdd *lower_filter(const Lowering *lowering, const Plan *plan, const Rdd *input, UNUSED Error *err) {
    return lower_map(lowering, &filter_rdd, plan, input);
}

const Rdd *lower_with_columns(const Lowering *lowering, const Plan **source, const Rdd *input, ExprList expressions,
                              ExprList *columns) {
    Arena *arena = lowering->arena;
    ExprList items = (*source)->output;
    *columns = (ExprList){0};
    for (size_t at = 0; at < expressions.count; at++) {
        const Expr *expr = expressions.items[at];
        if (expr->kind != EXPR_COLUMN) {
            expr = expr_alias(arena, expr, STR("key"));
            list_push(arena, &items, expr);
        }
        list_push(arena, columns, expr_column_of(arena, expr));
    }
    if (items.count == (*source)->output.count) {
        return input;
    }
    Plan project = *plan_project(arena, *source, items);
    project.estimated_rows = (*source)->estimated_rows;
    *source = plan_make(arena, project);
    return lower_map(lowering, &project_rdd, *source, input);
}
