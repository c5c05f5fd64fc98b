/* builder.c: what every step is built with. */
#include "dataframe/builder.h"

#include "dataframe/observers.h"
#include "dataframe/row_buffer.h"
#include "dataframe/unresolved.h"
#include "plan/identity.h"
#include "plan/size_limit.h"
#include "session/query.h"

/* ---- Failing. ---- */

bool frame_builder_fail(FrameBuilder *builder) {
    builder->failed = true;
    return false;
}

bool frame_builder_unsupported(FrameBuilder *builder, const char *feature) {
    return frame_builder_refuse(builder, ERR_NOT_IMPLEMENTED, param_text("feature", feature));
}

bool frame_builder_invalid(FrameBuilder *builder, const char *reason) {
    return frame_builder_refuse(builder, ERR_INVALID_PLAN_INPUT, param_text("reason", reason));
}

Parser frame_builder_parser(FrameBuilder *builder, Str text) {
    Error *err = builder->failed ? ARENA_NEW(builder->arena, Error) : builder->err;
    Parser parser = parser_start(builder->arena, text, builder->command.semantics, err);
    parser.hides_origins = true;
    return parser;
}

bool frame_builder_fail_parsing(FrameBuilder *builder) {
    for (FrameBuilder *reader = builder->failed ? NULL : builder; reader; reader = reader->parent) {
        reader->failed_parsing = true;
    }
    return frame_builder_fail(builder);
}

bool frame_builder_parsed(FrameBuilder *builder, Parser *parser) {
    return (parser_finish(parser) || frame_builder_fail_parsing(builder)) && !builder->failed;
}

/* ---- Inputs. ---- */

static FrameInput input_of(Arena *arena, Frame *frame, bool renews_ids) {
    FrameInput input = {.frame = frame, .relation = frame->relation, .renamed = {.arena = arena}};
    if (renews_ids) {
        input.relation = (Relation){.plan = plan_renew_ids(arena, frame->relation.plan)};
        input.renamed = column_map_between(arena, frame->relation.plan->output, input.relation.plan->output);
        for (size_t at = 0; at < frame->relation.symbols.count; at++) {
            Symbol symbol = frame->relation.symbols.items[at];
            symbol.value = column_map_get(&input.renamed, symbol.value->id);
            const Expr *original = column_map_get(&input.renamed, symbol.identity);
            symbol.identity = original ? original->id : symbol.value->id;
            list_push(arena, &input.relation.symbols, symbol);
        }
    }
    return input;
}

/* A frame that is read twice would otherwise double the list at each step. */
static void add_observer(Arena *arena, Frame *reader, Observer observer) {
    for (size_t at = 0; at < reader->observers.count; at++) {
        if (reader->observers.items[at].was_sent == observer.was_sent) {
            return;
        }
    }
    list_push(arena, &reader->observers, observer);
}

const FrameInput *frame_builder_add_input(FrameBuilder *builder, Frame *frame, bool renews_ids) {
    Arena *arena = builder->arena;
    Frame *reader = builder->frame;
    FrameInput input = input_of(arena, frame, renews_ids);
    counted_keep(arena, frame);
    for (size_t at = 0; at < frame->notes.count; at++) {
        ColumnNote note = frame->notes.items[at];
        const Expr *renewed = column_map_get(&input.renamed, note.column);
        note.column = renewed ? renewed->id : note.column;
        if (note.column && (renewed || !renews_ids)) { /* the reader cannot reach any other */
            list_push(arena, &reader->notes, note);
        }
    }
    for (size_t at = 0; at < frame->observers.count; at++) {
        add_observer(arena, reader, frame->observers.items[at]);
    }
    list_push(arena, &reader->inputs, input);
    return arena_copy(arena, &input, sizeof(input));
}

const FrameInput *frame_builder_add_next_input(FrameBuilder *builder, Frame *frame) {
    bool is_copied = builder->frame->inputs.count;
    if (is_copied && !plan_check_size(frame->relation.plan, "The number of operators in a DataFrame", builder->err)) {
        frame_builder_fail(builder);
        return NULL;
    }
    return frame_builder_add_input(builder, frame, is_copied);
}

ExprList frame_builder_input_columns(FrameBuilder *builder) {
    return relation_columns(builder->arena, frame_builder_input(builder, 0)->relation);
}

/* ---- Resolving. ---- */

static SymbolList input_symbols(FrameBuilder *builder) {
    SymbolList symbols = {0};
    for (size_t at = 0; at < builder->frame->inputs.count; at++) {
        list_append(builder->arena, &symbols, builder->frame->inputs.items[at].relation.symbols);
    }
    return symbols;
}

static const Expr *resolve_among(FrameBuilder *builder, SymbolList symbols, const Expr *expr) {
    Scope scope = {.analyzer = &builder->analyzer,
                   .clause = CLAUSE_SELECT,
                   .input = symbols,
                   .aggregation = &(Aggregation){0},
                   .steps = &(PlanList){0}};
    return resolve_expression(&scope, expr);
}

/* What a filter or a sort can read beyond its input's columns: those that were dropped, or grouped. */
static SymbolList symbols_within_reach(FrameBuilder *builder, const Expr *expr) {
    const FrameInput *input = builder->frame->inputs.items;
    if (input->frame->grouping) {
        return input->frame->inputs.items[0].relation.symbols;
    }
    return frame_reach(&builder->analyzer, input, EXPR_LIST(builder->arena, expr), true).symbols;
}

const Expr *frame_builder_resolve(FrameBuilder *builder, const Expr *expr) {
    if (builder->failed) {
        return NULL;
    }
    const Expr *resolved = resolve_among(builder, input_symbols(builder), expr);
    if (!resolved && builder->sees_dropped_columns && builder->frame->inputs.count == 1) {
        resolved = resolve_among(builder, symbols_within_reach(builder, expr), expr);
    }
    builder->failed = !resolved;
    return resolved;
}

bool frame_builder_analyze(FrameBuilder *builder, const Plan *plan) {
    if (!builder->failed && plan->height > TREE_MAX_HEIGHT) {
        error_limit(builder->err, "The depth of the query", TREE_MAX_HEIGHT);
        return frame_builder_fail(builder);
    }
    return !builder->failed &&
           (resolve_relation(&builder->analyzer, plan, &builder->frame->relation) || frame_builder_fail(builder));
}

bool frame_builder_analyze_over(FrameBuilder *builder, Relation input, Plan node) {
    return frame_builder_analyze(builder, unresolved_over(builder, unresolved_leaf(builder, input), node));
}

bool frame_builder_analyze_select(FrameBuilder *builder, Relation input, ExprList items) {
    return frame_builder_analyze_over(builder, input, (Plan){.kind = PLAN_SELECT, .select.items = items});
}

bool frame_builder_adopt(FrameBuilder *builder, const Plan *plan) {
    if (!plan) {
        return frame_builder_fail(builder);
    }
    builder->frame->relation = relation_of(builder->arena, plan, (StrList){0});
    return !builder->failed;
}

bool frame_builder_collect(FrameBuilder *builder, const Plan *plan, Batch *rows) {
    Arena *arena = builder->request->arena;
    RowBuffer buffer = row_buffer_new(arena, expr_schema(arena, plan->output));
    plan = builder->failed ? NULL : observers_apply(builder, builder->frame, plan);
    if (!plan || !query_collect(builder->request, plan, row_buffer_append, &buffer, builder->err)) {
        return frame_builder_fail(builder);
    }
    *rows = row_buffer_batch(&buffer);
    return true;
}

/* ---- After the frame has its relation. ---- */

void frame_builder_keep_lineage(FrameBuilder *builder) {
    Arena *arena = builder->arena;
    Frame *frame = builder->frame;
    ExprList from = relation_columns(arena, frame->inputs.items[0].relation),
             to = relation_columns(arena, frame->relation);
    frame->inputs.count = 1;
    frame->inputs.items[0].renamed = column_map_between(arena, from, to);
    for (size_t at = 0; at < frame->notes.count; at++) {
        const Expr *column = column_map_get(&frame->inputs.items[0].renamed, frame->notes.items[at].column);
        frame->notes.items[at].column = column ? column->id : 0;
    }
}

void frame_builder_keep_identities(FrameBuilder *builder) {
    SymbolList from = symbols_visible(builder->arena, frame_builder_input(builder, 0)->relation.symbols);
    Symbol *to = builder->frame->relation.symbols.items;
    ColumnMap first_copies = {.arena = builder->arena};
    for (size_t at = 0; at < from.count; at++) {
        const Expr *first = column_map_get(&first_copies, from.items[at].identity);
        if (first) {
            to[at].identity = first->id;
        } else {
            column_map_put(&first_copies, from.items[at].identity, to[at].value);
        }
    }
}

void frame_builder_note_metadata(FrameBuilder *builder, const Expr *column, const char *metadata) {
    if (metadata) {
        list_push(builder->arena, &builder->frame->notes,
                  (ColumnNote){.column = column->id, .metadata = arena_str(builder->arena, str_from(metadata))});
    }
}
