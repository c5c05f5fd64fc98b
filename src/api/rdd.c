/* RDD handles: making them, and looking at them. */
#include "api/handles.h"
#include "api/loans.h"
#include "sql/parser.h"

bool draft_require(Draft *draft, bool holds, const char *reason) {
    return draft->ok = draft->ok && api_require(holds, reason, &draft->err);
}

bool draft_start(Draft *draft, fst_session *session) {
    *draft = (Draft){.session = session, .ok = true};
    if (draft_require(draft, session, "the session or an RDD is NULL")) {
        draft->arena = arena_create(session->engine->budget, &draft->err);
        draft->ok = draft->arena;
    }
    return draft->ok;
}

bool draft_from(Draft *draft, const fst_rdd *parent) {
    if (draft_start(draft, parent ? parent->session : NULL) && parent) {
        draft->recipe.schema = type_copy(draft->arena, lineage_schema(parent->lineage));
        draft->recipe.partition_count = lineage_partition_count(parent->lineage);
    }
    return draft->ok;
}

bool draft_from_two(Draft *draft, const fst_rdd *left, const fst_rdd *right) {
    return draft_from(draft, left) &&
           draft_require(draft, right && right->session == left->session, "an RDD is NULL, or of another session");
}

bool draft_over(Draft *draft, const fst_rdd *parent, const RddKind *kind) {
    if (draft_from(draft, parent)) {
        draft->recipe.kind = kind;
        list_push(draft->arena, &draft->recipe.edges, (LineageEdge){parent->lineage});
    }
    return draft->ok;
}

typedef struct ColumnsText {
    Draft *draft;
    const char *text;
} ColumnsText;

static bool parse_columns(UNUSED const Run *run, void *context, Error *err) {
    const ColumnsText *columns = context;
    Draft *draft = columns->draft;
    Parser parser =
        parser_start(draft->arena, arena_str(draft->arena, str_from(columns->text)), draft->session->semantics, err);
    draft->recipe.schema = type_as_read(draft->arena, parse_column_list(&parser));
    return parser_finish(&parser);
}

bool draft_columns(Draft *draft, const char *columns) {
    return draft->ok = draft->ok && (!columns || api_run(draft->session, parse_columns, &(ColumnsText){draft, columns},
                                                         &draft->err));
}

fst_rdd *rdd_handle(fst_session *session, Lineage *lineage, Error *err) {
    fst_rdd *rdd = memory_allocate(session->engine->budget, sizeof(fst_rdd), err);
    if (rdd) {
        *rdd = (fst_rdd){session_retain(session), lineage};
    } else {
        lineage_release(lineage);
    }
    return rdd;
}

fst_rdd *draft_finish(Draft *draft, fst_error **error) {
    Lineage *lineage =
        draft->ok && arena_check(draft->arena, &draft->err) ? lineage_new(draft->arena, draft->recipe) : NULL;
    for (size_t at = 0; at < draft->steps.count; at++) {
        lineage_release(draft->steps.items[at]);
    }
    if (!lineage) {
        arena_free(draft->arena);
    }
    fst_rdd *rdd = lineage ? rdd_handle(draft->session, lineage, &draft->err) : NULL;
    if (!rdd) {
        api_fail(error, &draft->err);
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

FieldList fields_from(Arena *arena, FieldList fields, const Type *schema, size_t first) {
    FieldList added = type_copy(arena, schema)->fields;
    for (size_t at = first; at < added.count; at++) {
        list_push(arena, &fields, added.items[at]);
    }
    return fields;
}

Batch batch_beside(Arena *arena, const Batch *left, const Batch *right) {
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

size_t fst_rdd_dependency_count(const fst_rdd *rdd) { return rdd ? lineage_edge_count(rdd->lineage) : 0; }

bool fst_rdd_dependency_is_wide(const fst_rdd *rdd, size_t dependency) {
    return rdd && lineage_reads(rdd->lineage, dependency, 0).kind == DEPENDENCY_WIDE;
}

size_t fst_rdd_dependency_partitions(const fst_rdd *rdd, size_t dependency, uint32_t child, uint32_t *partitions,
                                     size_t capacity) {
    EdgeReads reads = rdd ? lineage_reads(rdd->lineage, dependency, child) : (EdgeReads){0};
    for (uint32_t at = 0; partitions && at < MIN(reads.range.count, capacity); at++) {
        partitions[at] = edge_read_at(reads, at);
    }
    return reads.range.count;
}
