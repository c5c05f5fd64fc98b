/* clock.c: a clock's literal keeps the semantics that give its zone. */
#include "plan/clock.h"

#include "value/datetime/calendar.h"

static int64_t stored_value(TypeId type, const Zone *zone, int64_t now) {
    switch (type) {
    case TYPE_DATE: return floor_divide(zone_to_local(zone, now), MICROS_PER_DAY);
    case TYPE_BIGINT: return floor_divide(now, MICROS_PER_SECOND);
    case TYPE_TIMESTAMP_NTZ: return zone_to_local(zone, now);
    default: return now;
    }
}

static const Expr *reading_of(Arena *arena, TypeId type, const Zone *zone, int64_t now) {
    return expr_literal(arena, value_integer(arena, type_of(type), stored_value(type, zone, now)));
}

const Expr *expr_clock(Arena *arena, TypeId type, Semantics semantics, int64_t now) {
    Expr clock = *reading_of(arena, type, semantics.zone, now);
    clock.literal.is_clock = true;
    clock.literal.clock_semantics = semantics;
    return expr_make(arena, clock);
}

bool expr_is_clock(const Expr *expr) { return expr->kind == EXPR_LITERAL && expr->literal.is_clock; }

static bool is_clock(const Expr *expr, UNUSED void *context) { return expr_is_clock(expr); }

static bool reads_clock(const Plan *plan, void *context) { return plan_any_expression(plan, is_clock, context); }

typedef struct ClockSetting {
    Arena *arena;
    int64_t now;
    PlanMemo memo;
} ClockSetting;

static const Expr *set_clock(const Expr *expr, void *context, Error *err) {
    const ClockSetting *moment = context;
    return expr_is_clock(expr)
               ? reading_of(moment->arena, expr->type->id, expr->literal.clock_semantics.zone, moment->now)
               : expr_map_children(moment->arena, expr, set_clock, context, err);
}

static PlanRewrite set_clocks;

static const Plan *set_operator_clocks(const Plan *plan, void *context, Error *err) {
    Arena *arena = ((const ClockSetting *)context)->arena;
    plan = plan_map_children(arena, plan, set_clocks, context, err);
    plan = plan_map_subqueries(arena, plan, set_clocks, context, err);
    return plan_map_expressions(arena, plan, set_clock, context, err);
}

static const Plan *set_clocks(const Plan *plan, void *context, Error *err) {
    return plan_rewrite_once(&((ClockSetting *)context)->memo, plan, set_operator_clocks, context, err);
}

const Plan *plan_at_time(Arena *arena, const Plan *plan, int64_t now) {
    ClockSetting setting = {.arena = arena, .now = now, .memo = {.arena = arena}};
    return plan_any(plan, reads_clock, NULL) ? set_clocks(plan, &setting, NULL) : plan;
}
