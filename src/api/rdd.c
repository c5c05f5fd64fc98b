/* RDD handles: making them, and looking at them. */
#include "api/handles.h"
#include "api/loans.h"
#include "exec/lower_plan.h"
#include "sql/parser.h"

bool rdd_builder_require(RddBuilder *building, bool holds, const char *reason) {
    return building->ok = building->ok && api_require(holds, reason, &building->err);
}

bool rdd_builder_start(RddBuilder *building, fst_session *session) {
    *building = (RddBuilder){.session = session, .ok = true};
    if (rdd_builder_require(building, session, "the session or an RDD is NULL")) {
        building->arena = arena_create(session->engine->budget, &building->err);
        building->ok = building->arena;
    }
    return building->ok;
}

bool rdd_builder_from(RddBuilder *building, const fst_rdd *parent) {
    if (rdd_builder_start(building, parent ? parent->session : NULL) && parent) {
        building->rdd.schema = type_copy(building->arena, lineage_schema(parent->lineage));
        building->rdd.partition_count = lineage_partition_count(parent->lineage);
    }
    return building->ok;
}

bool rdd_builder_from_two(RddBuilder *building, const fst_rdd *left, const fst_rdd *right) {
    return rdd_builder_from(building, left) && rdd_builder_require(building, right && right->session == left->session,
                                                                   "an RDD is NULL, or of another session");
}

bool rdd_builder_over(RddBuilder *building, const fst_rdd *parent, const RddKind *kind) {
    if (rdd_builder_from(building, parent)) {
        building->rdd.kind = kind;
        list_push(building->arena, &building->rdd.dependencies, dependency_one_to_one(lineage_rdd(parent->lineage)));
    }
    return building->ok;
}

typedef struct ColumnsText {
    RddBuilder *building;
    const char *text;
} ColumnsText;

static bool parse_columns(UNUSED const Run *run, void *context, Error *err) {
    const ColumnsText *columns = context;
    RddBuilder *building = columns->building;
    Parser parser = parser_start(building->arena, arena_str(building->arena, str_from(columns->text)),
                                 building->session->semantics, err);
    building->rdd.schema = type_as_read(building->arena, parse_column_list(&parser));
    return parser_finish(&parser);
}

bool rdd_builder_columns(RddBuilder *building, const char *columns) {
    return building->ok = building->ok &&
                          (!columns || api_run(building->session, parse_columns,
                                               &(ColumnsText){.building = building, .text = columns}, &building->err));
}

Lowering rdd_builder_lowering(RddBuilder *building) {
    const Engine *engine = building->session->engine;
    Execution *execution = ARENA_NEW(building->arena, Execution);
    *execution = (Execution){.arena = building->arena, .run = {.executor = engine->executor, .budget = engine->budget}};
    return lowering_new(execution, NULL);
}

fst_rdd *rdd_handle(fst_session *session, Lineage *lineage, Error *err) {
    fst_rdd *rdd = memory_allocate(session->engine->budget, sizeof(fst_rdd), err);
    if (rdd) {
        *rdd = (fst_rdd){.session = session_retain(session), .lineage = lineage};
    } else {
        lineage_release(lineage);
    }
    return rdd;
}

fst_rdd *rdd_builder_finish(RddBuilder *building, fst_error **error) {
    const Rdd *graph = building->ok ? rdd_make(building->arena, building->rdd) : NULL;
    Lineage *lineage =
        graph && arena_check(building->arena, &building->err) ? lineage_new(building->arena, graph) : NULL;
    if (!lineage) {
        arena_free(building->arena);
    }
    fst_rdd *rdd = lineage ? rdd_handle(building->session, lineage, &building->err) : NULL;
    if (!rdd) {
        api_fail(error, &building->err);
    }
    return rdd;
}

void fst_rdd_free(fst_rdd *rdd) {
    if (rdd) {
        fst_session *session = rdd->session;
        lineage_release(rdd->lineage);
        memory_free(session->engine->budget, rdd, sizeof(fst_rdd));
        fst_session_free(session);
    }
}

FieldList api_fields_from(Arena *arena, FieldList fields, const Type *schema, size_t first) {
    FieldList added = type_copy(arena, schema)->fields;
    for (size_t at = first; at < added.count; at++) {
        list_push(arena, &fields, added.items[at]);
    }
    return fields;
}

const Plan *api_leaf(Arena *arena, const Type *schema) {
    ExprList columns = {0};
    for (size_t at = 0; at < schema->fields.count; at++) {
        const Field *field = &schema->fields.items[at];
        list_push(arena, &columns, expr_new_column(arena, field->name, field->type, field->nullable));
    }
    return plan_empty(arena, columns);
}

Batch api_batch_beside(Arena *arena, const Batch *left, const Batch *right) {
    Batch both = batch_new(arena, left->column_count + right->column_count, left->rows);
    for (size_t at = 0; at < both.column_count; at++) {
        both.columns[at] = at < left->column_count ? left->columns[at] : right->columns[at - left->column_count];
    }
    return both;
}

void fst_rdd_cache(fst_rdd *rdd, bool on) {
    if (rdd) {
        lineage_persist(rdd->lineage, on ? PERSIST_IN_MEMORY : PERSIST_NONE);
    }
}

bool fst_rdd_schema(fst_rdd *rdd, struct ArrowSchema *schema, fst_error **error) {
    Error err;
    return (api_require(rdd && schema, "the RDD or the schema is NULL", &err) &&
            loan_schema(rdd->session, lineage_schema(rdd->lineage), zone_name(rdd->session->semantics.zone), schema,
                        &err)) ||
           api_fail(error, &err);
}

uint32_t fst_rdd_partition_count(const fst_rdd *rdd) { return rdd ? lineage_partition_count(rdd->lineage) : 0; }

size_t fst_rdd_dependency_count(const fst_rdd *rdd) { return rdd ? lineage_parent_count(rdd->lineage) : 0; }

bool fst_rdd_dependency_is_wide(const fst_rdd *rdd, size_t dependency) {
    return rdd && lineage_parent_is_wide(rdd->lineage, dependency);
}

size_t fst_rdd_dependency_partitions(const fst_rdd *rdd, size_t dependency, uint32_t child, uint32_t *partitions,
                                     size_t capacity) {
    PartitionRange reads = rdd ? lineage_parent_partitions(rdd->lineage, dependency, child) : (PartitionRange){0};
    for (uint32_t at = 0; partitions && at < MIN(reads.count, capacity); at++) {
        partitions[at] = partition_range_at(reads, at);
    }
    return reads.count;
}
