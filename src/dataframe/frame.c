/* frame.c: following columns through frames. */
#include "dataframe/frame.h"

#include "analyze/naming/names.h"
#include "plan/identity.h"

Frame *frame_new(Budget *budget, Error *err) {
    Frame *frame = counted_new(budget, sizeof(Frame), err);
    if (frame) {
        frame->plan_id = NO_PLAN_ID;
    }
    return frame;
}

const Expr *frame_column_named(Arena *arena, const Expr *column, Str name) {
    Expr copy = *column;
    copy.name = name;
    return str_equal(column->name, name) ? column : expr_make(arena, copy);
}

ExprList relation_columns(Arena *arena, Relation relation) {
    ExprList columns = {.items = ARENA_ARRAY(arena, const Expr *, relation.symbols.count)};
    for (const Symbol *symbol = relation.symbols.items; symbol < relation.symbols.items + relation.symbols.count;
         symbol++) {
        if (!symbol->hidden) {
            columns.items[columns.count++] = frame_column_named(arena, symbol->value, symbol->name);
        }
    }
    return columns;
}

/* ---- Tracing. ---- */

ColumnId frame_input_identity(const FrameInput *input, const Expr *column) {
    SymbolList symbols = input->relation.symbols;
    for (size_t at = 0; at < symbols.count; at++) {
        if (symbols.items[at].value->id == column->id) {
            return symbols.items[at].identity;
        }
    }
    return column->id;
}

/* Paths multiply only where a frame has several inputs, so those are the frames that a walk remembers. */
static const Frame *search_inputs(const Frame *frame, int64_t plan_id, NodeMap *searched) {
    const Frame *found = frame->plan_id == plan_id ? frame : NULL;
    if (found || node_map_get(searched, frame)) {
        return found;
    }
    for (size_t at = 0; !found && at < frame->inputs.count; at++) {
        found = search_inputs(frame->inputs.items[at].frame, plan_id, searched);
    }
    if (frame->inputs.count > 1) {
        node_map_put(searched, frame, frame);
    }
    return found;
}

const Frame *frame_find_source(const Frame *frame, int64_t plan_id) {
    NodeMap searched = {0};
    const Frame *found = search_inputs(frame, plan_id, &searched);
    node_map_free(&searched);
    return found;
}

static const Expr *symbol_with_id(SymbolList symbols, ColumnId id) {
    for (size_t at = 0; at < symbols.count; at++) {
        if (symbols.items[at].value->id == id) {
            return symbols.items[at].value;
        }
    }
    return NULL;
}

/* A source that is no ancestor of the frame still names the columns that the two have in common. */
typedef struct TraceTarget {
    const Frame *source;
    size_t position;
    bool is_ancestor;
    NodeMap *traced; /* the Trace into the inputs of each frame that has several */
} TraceTarget;

static Trace trace_inputs(const Frame *frame, TraceTarget target);

static Trace trace_frame(const Frame *frame, TraceTarget target) {
    SymbolList symbols = frame->relation.symbols;
    if (target.is_ancestor && frame->plan_id == target.source->plan_id) {
        return (Trace){.column = target.position < symbols.count ? symbols.items[target.position].value : NULL};
    }
    const Expr *shared =
        target.is_ancestor ? NULL
                           : symbol_with_id(symbols, target.source->relation.symbols.items[target.position].value->id);
    if (shared) {
        return (Trace){.column = shared};
    }
    Trace trace = trace_inputs(frame, target);
    const Expr *kept = trace.column ? symbol_with_id(symbols, trace.column->id) : NULL;
    trace.depth++;
    trace.dropped = !kept;
    if (kept || frame->inputs.count != 1) { /* a dropped column can be reached only along a chain of single inputs */
        trace.column = kept;
    }
    return trace;
}

/* Of the sides of a self-join, the one that is nearer to the source is meant. */
static Trace trace_inputs(const Frame *frame, TraceTarget target) {
    const Trace *known = node_map_get(target.traced, frame);
    if (known) {
        return *known;
    }
    Trace best = {0};
    for (const FrameInput *input = frame->inputs.items; input < frame->inputs.items + frame->inputs.count; input++) {
        Trace trace = trace_frame(input->frame, target);
        if (trace.column && input->renamed.count) {
            trace.column = column_map_get(&input->renamed, trace.column->id);
        }
        if (!trace.column || (trace.dropped && frame->inputs.count > 1)) {
            continue;
        }
        if (!best.column || trace.depth < best.depth) {
            best = trace;
        } else if (trace.depth == best.depth) {
            best.ambiguous = true;
        }
    }
    if (frame->inputs.count > 1) {
        node_map_put(target.traced, frame, arena_copy(target.traced->arena, &best, sizeof(best)));
    }
    return best;
}

Trace frame_trace(const Frame *frame, const Frame *source, size_t position) {
    NodeMap traced = {.arena = arena_child(frame->counted.arena)};
    Trace trace = trace_inputs(frame, (TraceTarget){.source = source,
                                                    .position = position,
                                                    .is_ancestor = frame_find_source(frame, source->plan_id),
                                                    .traced = &traced});
    arena_free(traced.arena);
    return trace;
}

/* ---- Reaching under projections. ---- */

static bool passes_columns(PlanKind kind) {
    return kind == PLAN_PROJECT || kind == PLAN_FILTER || kind == PLAN_SORT || kind == PLAN_LIMIT ||
           kind == PLAN_REPARTITION || kind == PLAN_WINDOW || kind == PLAN_GENERATE;
}

/* The same plan with `column` among its outputs, or NULL where it is out of reach. Each node keeps its identity, so
 * that a snapshot which lacks the column is not passed over unnoticed. */
static const Plan *exposing(Arena *arena, const Plan *plan, const Expr *column) {
    if (expr_find_column(plan->output, column->id) != SIZE_MAX) {
        return plan;
    }
    const Plan *child = passes_columns(plan->kind) ? exposing(arena, plan_child(plan, 0), column) : NULL;
    if (!child) {
        return NULL;
    }
    Plan node = *plan;
    node.children = PLAN_LIST(arena, child);
    node.output = expr_list(arena, plan->output.items, plan->output.count);
    if (plan->kind == PLAN_PROJECT) {
        node.project.items = expr_list(arena, plan->project.items.items, plan->project.items.count);
        list_push(arena, &node.project.items, column);
        list_push(arena, &node.output, column);
    } else if (plan->kind == PLAN_GENERATE) {
        list_push(arena, &node.output, column);
    } else if (plan->kind == PLAN_WINDOW) {
        node.output = plan_window(arena, child, plan->window.keys, plan->window.calls)->output;
    } else {
        node.output = child->output;
    }
    return plan_with_identity(arena, plan_make(arena, node), plan->identity);
}

typedef struct ColumnReach {
    const Analyzer *analyzer;
    const FrameInput *input;
    bool any;
    Relation relation;
} ColumnReach;

static void bring_back(ColumnReach *reach, Symbol symbol) {
    const Plan *plan = exposing(reach->analyzer->arena, reach->relation.plan, symbol.value);
    if (plan) {
        reach->relation.plan = plan;
        list_push(reach->analyzer->arena, &reach->relation.symbols, symbol);
    }
}

static void reach_name(ColumnReach *reach, StrList name) {
    const Analyzer *analyzer = reach->analyzer;
    for (const FrameInput *input = reach->input; !symbols_match(analyzer, reach->relation.symbols, name) &&
                                                 !input->renamed.count && input->frame->inputs.count == 1;) {
        input = &input->frame->inputs.items[0];
        SymbolList symbols = input->relation.symbols;
        for (Symbol *symbol = symbols.items; symbol < symbols.items + symbols.count; symbol++) {
            if ((reach->any || symbol->hidden) &&
                symbols_match(analyzer, (SymbolList){.items = symbol, .count = 1}, name)) {
                bring_back(reach, *symbol);
            }
        }
    }
}

static bool reach_expression(const Expr *expr, void *context) {
    ColumnReach *reach = context;
    if (expr->kind == EXPR_NAME && (reach->any || expr->reference.parts.count > 1)) {
        reach_name(reach, expr->reference.parts);
    } else if (expr->kind == EXPR_COLUMN && reach->any && !symbol_with_id(reach->relation.symbols, expr->id)) {
        bring_back(reach, (Symbol){.name = expr->name, .value = expr, .identity = expr->id, .hidden = true});
    }
    return false;
}

Relation frame_reach(const Analyzer *analyzer, const FrameInput *input, ExprList expressions, bool any) {
    ColumnReach reach = {.analyzer = analyzer, .input = input, .any = any, .relation = input->relation};
    for (size_t at = 0; at < expressions.count; at++) {
        expr_any(expressions.items[at], reach_expression, &reach);
    }
    return reach.relation;
}
