/* column_reference.c: finding the frame that a column was taken from, and what the column has become since. */
#include "dataframe/column_reference.h"

#include "analyze/call/calls.h"
#include "analyze/naming/names.h"
#include "dataframe/unresolved.h"
#include "eval/eval.h"

static const Frame *find_frame(FrameBuilder *builder, int64_t plan_id) {
    for (const FrameBuilder *query = builder; query; query = query->enclosing) {
        const Frame *ancestor = frame_find_source(query->frame, plan_id);
        if (ancestor) {
            return ancestor;
        }
    }
    Frame *stored = frame_store_find(builder->store, plan_id, 0);
    if (stored) {
        counted_keep(builder->arena, stored);
    }
    return stored;
}

/* NULL for a reference that names no DataFrame, and on failure. */
static const Frame *find_source(FrameBuilder *builder, ColumnReference reference) {
    if (!reference.has_plan_id) {
        return NULL;
    }
    const Frame *source = reference.plan_id < 0 ? NULL : find_frame(builder, reference.plan_id);
    if (!source) {
        frame_builder_refuse(builder, ERR_CANNOT_RESOLVE_DATAFRAME_COLUMN, param_id("name", reference.text));
    }
    return source;
}

/* Whether a column that the input has dropped can still be read: from under a projection, or in an aggregation. */
static bool is_within_reach(FrameBuilder *builder, const Expr *column) {
    const FrameInput *input = builder->frame->inputs.items;
    if (!builder->sees_dropped_columns || builder->frame->inputs.count != 1) {
        return false;
    }
    if (input->frame->grouping) {
        return expr_find_column(input->frame->inputs.items[0].relation.plan->output, column->id) != SIZE_MAX;
    }
    Relation widened = frame_reach(&builder->analyzer, input, EXPR_LIST(builder->arena, column), true);
    return widened.symbols.count > input->relation.symbols.count;
}

/* What a symbol of `source` has become in this query's inputs, or else in the query around it. */
static const Expr *trace_symbol(FrameBuilder *builder, const Frame *source, size_t position) {
    Arena *arena = builder->arena;
    Str name = source->relation.symbols.items[position].name;
    const FrameBuilder *outer = builder->enclosing;
    bool only_outer = outer && !frame_find_source(builder->frame, source->plan_id) &&
                      frame_find_source(outer->frame, source->plan_id);
    Trace trace = frame_trace(only_outer ? outer->frame : builder->frame, source, position);
    if (trace.ambiguous) {
        frame_builder_refuse(builder, ERR_AMBIGUOUS_COLUMN_REFERENCE, param_id("name", name));
    }
    if (!trace.column || (trace.dropped && !is_within_reach(builder, trace.column))) {
        frame_builder_refuse(builder, ERR_CANNOT_RESOLVE_DATAFRAME_COLUMN, param_id("name", name));
        return unresolved_null(builder);
    }
    return only_outer ? expr_as_outer(trace.column, arena, builder->err) : trace.column;
}

typedef struct Tracer {
    FrameBuilder *builder;
    const Frame *source;
} Tracer;

static const Expr *trace_column(const Expr *expr, void *context, UNUSED Error *err) {
    const Tracer *tracer = context;
    SymbolList symbols = tracer->source->relation.symbols;
    for (size_t at = 0; expr->kind == EXPR_COLUMN && at < symbols.count; at++) {
        if (symbols.items[at].value->id == expr->id) {
            return frame_column_named(tracer->builder->arena, trace_symbol(tracer->builder, tracer->source, at),
                                      expr->name);
        }
    }
    return expr;
}

const Expr *column_reference_expression(FrameBuilder *builder, ColumnReference reference) {
    const Expr *name = unresolved_column(builder, reference.text);
    const Frame *source = find_source(builder, reference);
    if (!source || builder->failed) {
        return name;
    }
    Analyzer alone = builder->analyzer;
    alone.outer = NULL;
    const Expr *value = resolve_name(&(Scope){.analyzer = &alone, .input = source->relation.symbols}, name);
    if (!value) {
        frame_builder_fail(builder);
        return name;
    }
    return expr_rewrite_up(builder->arena, value, trace_column, &(Tracer){.builder = builder, .source = source},
                           builder->err);
}

void column_reference_expand_star(FrameBuilder *builder, ColumnReference reference, ExprList *columns) {
    reference.text = reference.text.data ? reference.text : STR("*");
    const Frame *source = find_source(builder, reference);
    for (size_t at = 0; source && at < source->relation.symbols.count; at++) {
        const Symbol *symbol = &source->relation.symbols.items[at];
        if (!symbol->hidden) {
            list_push(builder->arena, columns,
                      frame_column_named(builder->arena, trace_symbol(builder, source, at), symbol->name));
        }
    }
    if (!source) {
        StrList parts = unresolved_column(builder, reference.text)->reference.parts;
        Expr star = {.kind = EXPR_STAR, .star.qualifier = {.items = parts.items, .count = parts.count - 1}};
        list_push(builder->arena, columns, expr_make(builder->arena, star));
    }
}

void column_reference_expand_pattern(FrameBuilder *builder, ColumnReference reference, ExprList *columns) {
    Arena *arena = builder->arena;
    Str text = reference.text;
    if (text.size < 2 || text.data[0] != '`' || text.data[text.size - 1] != '`' || !builder->frame->inputs.count) {
        list_push(arena, columns, column_reference_expression(builder, reference));
        return;
    }
    const Expr *pattern =
        make_string(arena, arena_format(arena, "%s^(?:%.*s)$", builder->command.semantics.case_sensitive ? "" : "(?i)",
                                        (int)text.size - 2, text.data + 1));
    ExprList candidates = frame_builder_input_columns(builder);
    for (size_t at = 0; at < candidates.count; at++) {
        const Expr *test = frame_builder_resolve(
            builder, CALL(builder, "rlike", make_string(arena, candidates.items[at]->name), pattern));
        const Vector *matches = test ? eval_constant(arena, test, builder->err) : NULL;
        builder->failed = !matches;
        if (matches && vector_integer_at(matches, 0)) {
            list_push(arena, columns, candidates.items[at]);
        }
    }
}
