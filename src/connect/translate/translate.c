/* translate.c: finding or resolving the frame of a relation, and what every rule builds with. */
#include "connect/translate/translate.h"

#include "base/hash.h"
#include "connect/observers.h"
#include "connect/rdds.h"
#include "plan/identity.h"
#include "plan/size_limit.h"
#include "session/query.h"
#include "session/relations.h"
#include "vector/builder.h"

enum { MAX_DEPTH = 4000 };

bool translation_fail(Translation *translation) {
    translation->failed = true;
    return false;
}

bool translation_unsupported(Translation *translation, const char *feature) {
    return translation_refuse(translation, ERR_NOT_IMPLEMENTED, param_text("feature", feature));
}

Parser translation_parser(Translation *translation, Str text) {
    Error *err = translation->failed ? ARENA_NEW(translation->arena, Error) : translation->err;
    Parser parser = parser_start(translation->arena, text, translation->command.semantics, err);
    parser.hides_origins = true;
    return parser;
}

bool translation_fail_parsing(Translation *translation) {
    for (Translation *reader = translation->failed ? NULL : translation; reader; reader = reader->parent) {
        reader->failed_parsing = true;
    }
    return translation_fail(translation);
}

bool translation_parsed(Translation *translation, Parser *parser) {
    return (parser_finish(parser) || translation_fail_parsing(translation)) && !translation->failed;
}

StrList translate_table_name(Translation *translation, const char *text) {
    Parser parser = translation_parser(translation, str_from(text ? text : ""));
    StrList name = parse_name(&parser);
    translation_parsed(translation, &parser);
    return name;
}

/* ---- Building plans. ---- */

static const Plan *add_leaf(Translation *translation, Leaf leaf) {
    list_push(translation->arena, &translation->leaves, leaf);
    return plan_make(translation->arena,
                     (Plan){.kind = PLAN_RELATION, .relation.leaf_number = translation->leaves.count});
}

const Plan *unresolved_leaf(Translation *translation, Relation relation) {
    return add_leaf(translation, (Leaf){.relation = relation});
}

const Plan *unresolved_subquery(Translation *translation, const Wire__Relation *message) {
    return add_leaf(translation, (Leaf){.message = message});
}

const Plan *unresolved_over(Translation *translation, const Plan *child, Plan node) {
    node.children = PLAN_LIST(translation->arena, child);
    return plan_make(translation->arena, node);
}

const Plan *unresolved_select(Translation *translation, const Plan *child, ExprList items, ExprList keys) {
    return unresolved_over(translation, child,
                           (Plan){.kind = PLAN_SELECT, .select.items = items, .select.group_by = keys});
}

bool translation_analyze(Translation *translation, const Plan *plan) {
    if (!translation->failed && plan->height > TREE_MAX_HEIGHT) {
        error_limit(translation->err, "The depth of the query", TREE_MAX_HEIGHT);
        return translation_fail(translation);
    }
    return !translation->failed && (resolve_relation(&translation->analyzer, plan, &translation->frame->relation) ||
                                    translation_fail(translation));
}

bool translation_analyze_select(Translation *translation, Relation input, ExprList items) {
    return translation_analyze(
        translation, unresolved_select(translation, unresolved_leaf(translation, input), items, (ExprList){0}));
}

bool translation_adopt(Translation *translation, const Plan *plan) {
    if (plan) {
        translation->frame->relation = relation_of(translation->arena, plan, (StrList){0});
    }
    return (plan || translation_fail(translation)) && !translation->failed;
}

typedef struct RowCollector {
    VectorBuilder **builders;
    uint32_t rows;
} RowCollector;

static bool collect_batch(void *context, const Batch *batch, Error *err) {
    RowCollector *collector = context;
    collector->rows += batch->rows;
    for (size_t at = 0; at < batch->column_count; at++) {
        if (!builder_append_range(collector->builders[at], batch->columns[at], 0, batch->rows, err)) {
            return false;
        }
    }
    return true;
}

bool translation_collect(Translation *translation, const Plan *plan, Batch *rows) {
    Arena *arena = translation->request->arena;
    RowCollector collector = {.builders = ARENA_ARRAY(arena, VectorBuilder *, plan->output.count)};
    for (size_t at = 0; at < plan->output.count; at++) {
        collector.builders[at] = builder_new(arena, plan->output.items[at]->type);
    }
    plan = translation->failed ? NULL : observers_apply(translation, translation->frame, plan);
    if (!plan || !query_collect(translation->request, plan, collect_batch, &collector, translation->err)) {
        return translation_fail(translation);
    }
    *rows = batch_new(arena, plan->output.count, collector.rows);
    for (size_t at = 0; at < plan->output.count; at++) {
        rows->columns[at] = builder_vector(collector.builders[at]);
    }
    return true;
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

const FrameInput *translation_add_input(Translation *translation, Frame *frame, bool renews_ids) {
    Arena *arena = translation->arena;
    Frame *reader = translation->frame;
    FrameInput input = input_of(arena, frame, renews_ids);
    counted_keep(arena, frame);
    for (size_t at = 0; at < frame->notes.count; at++) {
        ColumnNote note = frame->notes.items[at];
        const Expr *renewed = column_map_get(&input.renamed, note.column);
        note.column = renewed ? renewed->id : note.column;
        list_push(arena, &reader->notes, note);
    }
    list_append(arena, &reader->observers, frame->observers);
    list_push(arena, &reader->inputs, input);
    return arena_copy(arena, &input, sizeof(input));
}

const FrameInput *translation_read_input(Translation *translation, const Wire__Relation *message) {
    Frame *frame = translate_relation(translation, message);
    bool is_copied = translation->frame->inputs.count;
    if (frame && is_copied &&
        !plan_check_size(frame->relation.plan, "The number of operators in a DataFrame", translation->err)) {
        translation_fail(translation);
        return NULL;
    }
    return frame ? translation_add_input(translation, frame, is_copied) : NULL;
}

void translation_keep_lineage(Translation *translation) {
    Arena *arena = translation->arena;
    Frame *frame = translation->frame;
    ExprList from = relation_columns(arena, frame->inputs.items[0].relation),
             to = relation_columns(arena, frame->relation);
    frame->inputs.count = 1;
    frame->inputs.items[0].renamed = column_map_between(arena, from, to);
    for (size_t at = 0; at < frame->notes.count; at++) {
        const Expr *column = column_map_get(&frame->inputs.items[0].renamed, frame->notes.items[at].column);
        frame->notes.items[at].column = column ? column->id : 0;
    }
}

/* ---- Frames. ---- */

static Frame *frame_of(Translation *parent, const Wire__Relation *message, const Analyzer *analyzer,
                       const Translation *enclosing);

static bool resolve_leaf(const Analyzer *analyzer, size_t number, Relation *relation) {
    Translation *translation = analyzer->leaves;
    Leaf leaf = translation->leaves.items[number - 1];
    Frame *frame = leaf.message ? frame_of(translation, leaf.message, analyzer, translation) : NULL;
    *relation = frame ? frame->relation : leaf.relation;
    if (frame && translation->frame->inputs.count == 1 && !translation->references) { /* the right of a lateral join */
        translation_add_input(translation, frame, false);
    }
    return frame || !leaf.message;
}

static void begin(Translation *translation, const Analyzer *around) {
    translation->command = *translation->request;
    translation->command.arena = translation->arena = translation->frame->counted.arena;
    translation->analysis = command_analysis(&translation->command);
    translation->analyzer = analyzer_for(&translation->analysis, translation->err);
    translation->analyzer.outer = around ? around->outer : NULL;
    translation->analyzer.resolve_leaf = resolve_leaf;
    translation->analyzer.leaves = translation;
}

Translation *translation_start(Client *client, Command *command, Error *err) {
    Translation *translation = ARENA_NEW(command->arena, Translation);
    *translation = (Translation){
        .client = client, .frame = counted_adopt(command->arena, sizeof(Frame)), .err = err, .request = command};
    translation->frame->plan_id = -1;
    begin(translation, NULL);
    return translation;
}

static FrameRule frame_with_relations;

#define RULE(kind, rule) [WIRE__RELATION__KIND_##kind] = rule

static FrameRule *const rules[] = {
    RULE(READ, frame_read),
    RULE(PROJECT, frame_project),
    RULE(FILTER, frame_filter),
    RULE(JOIN, frame_join),
    RULE(SET_OPERATION, frame_set_operation),
    RULE(SORT, frame_sort),
    RULE(LIMIT, frame_limit),
    RULE(AGGREGATE, frame_aggregate),
    RULE(SQL, frame_sql),
    RULE(LOCAL, frame_local),
    RULE(SAMPLE, frame_sample),
    RULE(OFFSET, frame_limit),
    RULE(DEDUPLICATE, frame_deduplicate),
    RULE(RANGE, frame_range),
    RULE(ALIAS, frame_alias),
    RULE(REPARTITION, frame_repartition),
    RULE(TO_DF, frame_to_df),
    RULE(RENAME, frame_rename),
    RULE(SHOW, frame_show),
    RULE(DROP, frame_drop),
    RULE(TAIL, frame_tail),
    RULE(WITH_COLUMNS, frame_with_columns),
    RULE(HINT, frame_hint),
    RULE(UNPIVOT, frame_unpivot),
    RULE(TO_SCHEMA, frame_to_schema),
    RULE(REPARTITION_BY, frame_repartition_by),
    RULE(MAP_PARTITIONS, frame_map_partitions),
    RULE(OBSERVE, frame_observe),
    RULE(GROUP_MAP, frame_group_map),
    RULE(COGROUP_MAP, frame_cogroup_map),
    RULE(WATERMARK, frame_watermark),
    RULE(HTML, frame_show),
    RULE(CHECKPOINT, frame_checkpoint),
    RULE(USER_TABLE_FUNCTION, frame_user_table_function),
    RULE(AS_OF_JOIN, frame_as_of_join),
    RULE(WITH_RELATIONS, frame_with_relations),
    RULE(TRANSPOSE, frame_transpose),
    RULE(TABLE_FUNCTION, frame_table_function),
    RULE(LATERAL_JOIN, frame_lateral_join),
    RULE(UPLOADED, frame_uploaded),
    RULE(FILL_NA, frame_fill_na),
    RULE(DROP_NA, frame_drop_na),
    RULE(REPLACE, frame_replace),
    RULE(SUMMARY, frame_summary),
    RULE(CROSSTAB, frame_crosstab),
    RULE(DESCRIBE, frame_summary),
    RULE(COVARIANCE, frame_moment),
    RULE(CORRELATION, frame_moment),
    RULE(QUANTILES, frame_quantiles),
    RULE(FREQUENT_ITEMS, frame_frequent_items),
    RULE(SAMPLE_BY, frame_sample_by),
    RULE(CATALOG, frame_catalog),
};

static bool apply_rule(Translation *translation, const Wire__Relation *message) {
    if (message->kind_case == WIRE__RELATION__KIND_EXTENSION) {
        return strcmp(message->extension->type_url, RDD_RELATION_TYPE) == 0
                   ? frame_rdd(translation, message)
                   : error_unsupported(translation->err, "the relation %s", message->extension->type_url);
    }
    FrameRule *rule = (size_t)message->kind_case < COUNT_OF(rules) ? rules[message->kind_case] : NULL;
    return rule ? rule(translation, message) : wire_refuse_kind(translation->err, "relation");
}

static bool frame_with_relations(Translation *translation, const Wire__Relation *message) {
    const Wire__Relation *root = message->with_relations->root;
    translation->references = message->with_relations;
    return root->kind_case == WIRE__RELATION__KIND_SQL ? frame_sql(translation, message)
                                                       : apply_rule(translation, root);
}

static uint64_t fingerprint_of(Arena *parent, const Wire__Relation *message) {
    Arena *scratch = arena_child(parent);
    Str bytes = wire_write(scratch, message);
    uint64_t fingerprint = hash_bytes(bytes.data, bytes.size) | 1;
    arena_free(scratch);
    return fingerprint;
}

/* What the `binding` of a relation asks for. See python/firesteel/binding.py. */
typedef struct Handling {
    bool is_held; /* the plan id is all that the message has */
    bool holds;
    Str binding;
} Handling;

static Handling read_handling(Translation *parent, const Wire__Relation *message) {
    char *text = message->common ? message->common->binding : NULL, *rest;
    if (!str_starts_with(str_from(text), STR("firesteel:hold "))) {
        return (Handling){.is_held = str_is(STR("firesteel:held"), text), .binding = str_from(text)};
    }
    Handling handling = {.holds = true, .binding = str_from(strtok_r(strchr(text, ' '), " ", &rest))};
    for (int64_t plan_id; str_to_int64(str_from(strtok_r(NULL, " ", &rest)), &plan_id);) {
        frames_let_go(parent->client, plan_id);
    }
    return handling;
}

static void inherit_doubt(const Translation *reader, const Frame *frame) {
    doubt_inherit(reader->command.doubt, str_from(frame->doubt.unset_variable));
}

/* A subquery may read the same DataFrame as the query around it, so what it takes from a kept frame gets new ids. */
static bool resolve_frame(Translation *translation, const Wire__Relation *message, Frame *same) {
    if (same) {
        inherit_doubt(translation, same);
        translation->frame->relation = translation_add_input(translation, same, translation->enclosing)->relation;
        return true;
    }
    return cancel_check(translation->request->cancel, translation->err) && apply_rule(translation, message) &&
           !translation->failed && arena_check(translation->arena, translation->err);
}

/* Gives the frame a node of its own, by which its cache is found, with no columns but those that it can name. A client
 * may send it again after it has been forgotten, and it is then the same. */
static void identify(const Client *client, Frame *frame) {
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
        uint64_t session = hash_bytes(client->instance_id.data, client->instance_id.size);
        relation->plan = plan_with_identity(arena, relation->plan, identity_of_frame(hash_combine(session, number)));
    }
}

/* A frame in a subquery depends on the query around it, and is not kept. */
static Frame *frame_of(Translation *parent, const Wire__Relation *message, const Analyzer *analyzer,
                       const Translation *enclosing) {
    if (parent->failed ||
        (parent->depth >= MAX_DEPTH && !error_limit(parent->err, "The depth of the DataFrame", MAX_DEPTH))) {
        translation_fail(parent);
        return NULL;
    }
    int64_t plan_id = message->common && message->common->has_plan_id ? message->common->plan_id : -1;
    Handling handling = read_handling(parent, message);
    bool by_content = plan_id >= 0 && !handling.is_held && !handling.holds;
    uint64_t fingerprint = by_content ? fingerprint_of(parent->request->arena, message) : 0;
    Frame *known = by_content || handling.is_held ? frames_find(parent->client, plan_id, fingerprint) : NULL;
    if (handling.is_held && !known) {
        translation_refuse(parent, ERR_INVALID_PLAN_INPUT, param_text("reason", "a DataFrame is of another session"));
        return NULL;
    }
    if (known && !enclosing) {
        counted_keep(parent->arena, known);
        inherit_doubt(parent, known);
        return known;
    }
    Frame *frame = frame_new(arena_budget(parent->arena), parent->err);
    if (!frame) {
        translation_fail(parent);
        return NULL;
    }
    arena_defer(parent->arena, counted_release, frame);
    Translation translation = {.client = parent->client,
                               .frame = frame,
                               .err = parent->err,
                               .depth = parent->depth + 1,
                               .request = parent->request,
                               .parent = parent,
                               .enclosing = enclosing};
    begin(&translation, analyzer);
    translation.command.doubt = &frame->doubt;
    if (!resolve_frame(&translation, message, known ? known : frames_find_bound(parent->client, handling.binding))) {
        translation_fail(parent);
        return NULL;
    }
    inherit_doubt(parent, frame);
    frame->plan_id = plan_id;
    frame->fingerprint = fingerprint;
    identify(parent->client, frame);
    if (handling.holds && !enclosing) {
        frames_hold(parent->client, frame);
    } else if (by_content && !enclosing && !frame->is_action) {
        frames_keep(parent->client, frame);
    }
    return frame;
}

Frame *translate_relation(Translation *translation, const Wire__Relation *message) {
    return frame_of(translation, message, &translation->analyzer, translation->enclosing);
}
