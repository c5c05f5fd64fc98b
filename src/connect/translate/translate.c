/* translate.c: a relation as a request for a frame, and the rule for each kind. */
#include "connect/translate/translate.h"

#include "base/hash.h"
#include "connect/rdds.h"
#include "connect/wire/fingerprint.h"

/* The context of a builder. */
typedef struct RelationContext {
    Client *client;
    const Wire__Relation *message; /* NULL in that of a request */
    const Wire__WithRelations *references;
    NodeMap *fingerprints; /* the request's */
} RelationContext;

static RelationContext *context_of(const FrameBuilder *builder) { return builder->context; }

Client *translate_client(const FrameBuilder *builder) { return context_of(builder)->client; }

const Wire__WithRelations *translate_references(const FrameBuilder *builder) { return context_of(builder)->references; }

static FrameBuilder *start_in(FrameStore *store, Client *client, Command *command, Error *err) {
    RelationContext *context = ARENA_NEW(command->arena, RelationContext);
    context->client = client;
    context->fingerprints = arena_copy(command->arena, &(NodeMap){.arena = command->arena}, sizeof(NodeMap));
    return frame_builder_start(store, command, context, err);
}

FrameBuilder *translate_start(Client *client, Command *command, Error *err) {
    return start_in(&connect_state(client)->frames, client, command, err);
}

StrList translate_table_name(FrameBuilder *builder, const char *text) {
    Parser parser = frame_builder_parser(builder, str_from(text ? text : ""));
    StrList name = parse_name(&parser);
    frame_builder_parsed(builder, &parser);
    return name;
}

/* ---- Rules. ---- */

static FrameRule translate_with_relations;

#define RULE(kind, rule) [WIRE__RELATION__KIND_##kind] = rule

static FrameRule *const rules[] = {
    RULE(READ, translate_read),
    RULE(PROJECT, translate_project),
    RULE(FILTER, translate_filter),
    RULE(JOIN, translate_join),
    RULE(SET_OPERATION, translate_set_operation),
    RULE(SORT, translate_sort),
    RULE(LIMIT, translate_limit),
    RULE(AGGREGATE, translate_aggregate),
    RULE(SQL, translate_sql),
    RULE(LOCAL, translate_local),
    RULE(SAMPLE, translate_sample),
    RULE(OFFSET, translate_offset),
    RULE(DEDUPLICATE, translate_deduplicate),
    RULE(RANGE, translate_range),
    RULE(ALIAS, translate_relation_alias),
    RULE(REPARTITION, translate_repartition),
    RULE(TO_DF, translate_to_df),
    RULE(RENAME, translate_rename),
    RULE(SHOW, translate_show),
    RULE(DROP, translate_drop),
    RULE(TAIL, translate_tail),
    RULE(WITH_COLUMNS, translate_with_columns),
    RULE(HINT, translate_hint),
    RULE(UNPIVOT, translate_unpivot),
    RULE(TO_SCHEMA, translate_to_schema),
    RULE(REPARTITION_BY, translate_repartition_by),
    RULE(MAP_PARTITIONS, translate_map_partitions),
    RULE(OBSERVE, translate_observe),
    RULE(GROUP_MAP, translate_group_map),
    RULE(COGROUP_MAP, translate_cogroup_map),
    RULE(WATERMARK, translate_watermark),
    RULE(HTML, translate_show),
    RULE(CHECKPOINT, translate_checkpoint),
    RULE(USER_TABLE_FUNCTION, translate_user_table_function),
    RULE(AS_OF_JOIN, translate_as_of_join),
    RULE(WITH_RELATIONS, translate_with_relations),
    RULE(TRANSPOSE, translate_transpose),
    RULE(TABLE_FUNCTION, translate_table_function),
    RULE(LATERAL_JOIN, translate_lateral_join),
    RULE(NEAREST_BY_JOIN, translate_nearest_by_join),
    RULE(UPLOADED, translate_uploaded),
    RULE(FILL_NA, translate_fill_na),
    RULE(DROP_NA, translate_drop_na),
    RULE(REPLACE, translate_replace),
    RULE(SUMMARY, translate_summary),
    RULE(CROSSTAB, translate_crosstab),
    RULE(DESCRIBE, translate_describe),
    RULE(COVARIANCE, translate_covariance),
    RULE(CORRELATION, translate_correlation),
    RULE(QUANTILES, translate_quantiles),
    RULE(FREQUENT_ITEMS, translate_frequent_items),
    RULE(SAMPLE_BY, translate_sample_by),
    RULE(CATALOG, translate_catalog),
};

static bool apply_rule(FrameBuilder *builder, const Wire__Relation *message) {
    if (message->kind_case == WIRE__RELATION__KIND_EXTENSION) {
        return strcmp(message->extension->type_url, RDD_RELATION_TYPE) == 0
                   ? translate_rdd(builder, message)
                   : error_unsupported(builder->err, "the relation %s", message->extension->type_url);
    }
    FrameRule *rule = (size_t)message->kind_case < COUNT_OF(rules) ? rules[message->kind_case] : NULL;
    return rule ? rule(builder, message) : wire_refuse_kind(builder->err, "relation");
}

static bool translate_with_relations(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__Relation *root = message->with_relations->root;
    context_of(builder)->references = message->with_relations;
    return root->kind_case == WIRE__RELATION__KIND_SQL ? translate_sql(builder, message) : apply_rule(builder, root);
}

static bool build(FrameBuilder *builder) { return apply_rule(builder, context_of(builder)->message); }

/* ---- Requests. ---- */

static FrameLifetime lifetime_of(const Wire__RelationCommon *common) {
    switch (common->lifetime) {
    case WIRE__LIFETIME__LIFETIME_RETAIN: return FRAME_RETAIN;
    case WIRE__LIFETIME__LIFETIME_RETAINED: return FRAME_RETAINED;
    default: return FRAME_RECENT;
    }
}

FrameRequest translate_request(FrameBuilder *builder, const Wire__Relation *message) {
    Arena *arena = builder->request->arena;
    RelationContext context = {
        .client = translate_client(builder), .message = message, .fingerprints = context_of(builder)->fingerprints};
    FrameRequest request = {.build = build,
                            .context = arena_copy(arena, &context, sizeof(context)),
                            .plan_id = NO_PLAN_ID,
                            .same_as = NO_PLAN_ID};
    const Wire__RelationCommon *common = message->common;
    if (!common || builder->failed) {
        return request;
    }
    for (size_t at = 0; at < common->n_released; at++) {
        frame_store_release(builder->store, common->released[at]);
    }
    request.lifetime = lifetime_of(common);
    request.plan_id = common->has_plan_id ? common->plan_id : NO_PLAN_ID;
    request.same_as = common->has_same_as ? common->same_as : NO_PLAN_ID;
    if (request.lifetime == FRAME_RECENT && request.plan_id >= 0) {
        request.fingerprint = wire_fingerprint(context.fingerprints, message);
    }
    return request;
}

Frame *translate_relation(FrameBuilder *builder, const Wire__Relation *message) {
    FrameRequest request = translate_request(builder, message);
    return frame_builder_get(builder, &request);
}

const Plan *translate_afresh(Client *client, Command *command, const Wire__Relation *message, Error *err) {
    const FrameStore *known = &connect_state(client)->frames;
    FrameStore *store = ARENA_NEW(command->arena, FrameStore);
    *store = (FrameStore){.arena = command->arena,
                          .session = known->session,
                          .seed = hash_combine(known->seed, column_id_new()),
                          .checkpoints = known->checkpoints};
    for (size_t at = 0; at < known->retained.count; at++) {
        frame_store_retain(store, known->retained.items[at]);
    }
    const Frame *frame = translate_relation(start_in(store, client, command, err), message);
    store->checkpoints.count = 0; /* they were only borrowed */
    frame_store_close(store);
    return frame ? frame_plan(command->arena, frame) : NULL;
}

const FrameInput *translate_input(FrameBuilder *builder, const Wire__Relation *message) {
    Frame *frame = translate_relation(builder, message);
    return frame ? frame_builder_add_next_input(builder, frame) : NULL;
}
