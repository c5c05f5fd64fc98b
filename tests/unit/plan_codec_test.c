/* Every field of every kind of node, on a round trip through the codec and in a comparison. The cases are made from the
 * lists of kinds, and read each field by its name, so they do not depend on the tables that the codec reads. */
#include "function/registry.h"
#include "plan/plan.h"
#include "property.h"
#include "table/provider.h"

/* ---- A value that is not zero for a field of each type, and a test that the field still has it. ---- */

typedef struct Sample {
    void (*fill)(Arena *arena, void *field, size_t size);
    bool (*is_intact)(const void *field, size_t size);
} Sample;

static void fill_bytes(UNUSED Arena *arena, void *field, size_t size) { memset(field, 1, size); }

static bool bytes_are_intact(const void *field, size_t size) {
    const char *bytes = field;
    return bytes[0] == 1 && memcmp(bytes, bytes + 1, size - 1) == 0;
}

#define SAMPLE(name, T, value, test)                                                                                   \
    static void fill_##name(UNUSED Arena *arena, void *field, UNUSED size_t size) { *(T *)field = (value); }           \
    static bool name##_is_intact(const void *field, UNUSED size_t size) {                                              \
        T read = *(T const *)field;                                                                                    \
        return (test);                                                                                                 \
    }                                                                                                                  \
    static const Sample name##_sample = {.fill = fill_##name, .is_intact = name##_is_intact}

static const Expr *column(Arena *arena) {
    return expr_make(arena, (Expr){.kind = EXPR_COLUMN, .id = 7, .type = type_of(TYPE_INT)});
}

static const Source *source(Arena *arena) {
    Error err;
    const Type *no_columns = type_struct(arena, (FieldList){0});
    Source made = {.location = STR("/data"),
                   .semantics = {.zone = zone_utc()},
                   .data_schema = no_columns,
                   .partition_schema = no_columns};
    made.provider = table_provider_find(STR("parquet"), &made.format, &err);
    return arena_copy(arena, &made, sizeof(made));
}

static Str word = {.data = "word", .size = 4};
static const Listing listing = {.root = {.data = "/root", .size = 5}};
static const PlanHandle handle = {.name = {.data = "rows", .size = 4}};

static const Sample bytes_sample = {.fill = fill_bytes, .is_intact = bytes_are_intact};
SAMPLE(str, Str, word, str_equal(read, word));
SAMPLE(names, StrList, ((StrList){.items = &word, .count = 1}), read.count == 1 && str_equal(read.items[0], word));
SAMPLE(semantics, Semantics, ((Semantics){.zone = zone_utc(), .ansi = true}), read.ansi);
SAMPLE(expr, const Expr *, column(arena), read->id == 7);
SAMPLE(exprs, ExprList, EXPR_LIST(arena, column(arena)), read.count == 1 && read.items[0]->id == 7);
SAMPLE(plan, const Plan *, plan_empty(arena, (ExprList){0}), read->kind == PLAN_VALUES);
SAMPLE(value, const Vector *, value_integer(arena, type_of(TYPE_INT), 42), vector_integer_at(read, 0) == 42);
SAMPLE(function, const Function *, function_at(1), read == function_at(1));
SAMPLE(source, const Source *, source(arena), str_is(read->location, "/data"));
SAMPLE(listing, const Listing *, &listing, str_is(read->root, "/root"));
SAMPLE(handle, const PlanHandle *, &handle, str_is(read->name, "rows"));

#define SAMPLE_FOR(field)                                                                                              \
    _Generic(field,                                                                                                    \
        Str: &str_sample,                                                                                              \
        StrList: &names_sample,                                                                                        \
        Semantics: &semantics_sample,                                                                                  \
        ExprList: &exprs_sample,                                                                                       \
        const Expr *: &expr_sample,                                                                                    \
        const Plan *: &plan_sample,                                                                                    \
        const Vector *: &value_sample,                                                                                 \
        const Function *: &function_sample,                                                                            \
        const Source *: &source_sample,                                                                                \
        const Listing *: &listing_sample,                                                                              \
        const PlanHandle *: &handle_sample,                                                                            \
        default: &bytes_sample)

/* ---- The fields of each kind. ---- */

typedef struct FieldCase {
    uint32_t kind;
    const char *name;
    size_t offset;
    size_t size;
    const Sample *sample;
    bool has_meaning;
} FieldCase;

typedef LIST_OF(FieldCase) FieldCases;

enum { IS_MEANING = true, IS_NUMBER = true, IS_LABEL = false, IS_HINT = false };

#define PLAIN_KIND(constant, label)
#define LIKE_NEXT(constant, label)
#define FIELD(T, member, role)                                                                                         \
    list_push(arena, &cases,                                                                                           \
              (FieldCase){.kind = kind,                                                                                \
                          .name = #member,                                                                             \
                          .offset = (size_t)((char *)&fields->member - (char *)&node),                                 \
                          .size = sizeof(T),                                                                           \
                          .sample = SAMPLE_FOR(fields->member),                                                        \
                          .has_meaning = IS_##role});
#define KIND(constant, label, member, ...)                                                                             \
    {                                                                                                                  \
        uint32_t kind = constant;                                                                                      \
        __typeof__(node.member) *fields = &node.member;                                                                \
        __VA_ARGS__                                                                                                    \
    }

static FieldCases plan_cases(Arena *arena) {
    FieldCases cases = {0};
    Plan node;
#include "plan/node/plan_kinds.def"
    return cases;
}

static FieldCases expr_cases(Arena *arena) {
    FieldCases cases = {0};
    Expr node;
#include "plan/node/expr_kinds.def"
    return cases;
}

/* ---- Tests. ---- */

static const Plan *round_trip(Arena *arena, const Plan *plan) {
    Error err;
    Buffer out = {.arena = arena};
    assert_true(plan_encode(plan, &out, &err));
    ByteReader in = bytes_reader(buffer_str(&out));
    const Plan *decoded = plan_decode(&in, arena, &err);
    assert_non_null(decoded);
    return decoded;
}

static void expect_intact(const FieldCase *field, const void *node) {
    if (!field->sample->is_intact((const char *)node + field->offset, field->size)) {
        fail_msg("The field %s of kind %u was lost", field->name, field->kind);
    }
}

static void every_field_of_a_plan_survives_the_codec(void **state) {
    FieldCases cases = plan_cases(*state);
    for (const FieldCase *field = cases.items; field < cases.items + cases.count; field++) {
        Plan plan = {.kind = field->kind};
        if (plan.kind == PLAN_SCAN) {
            plan.scan.source = source(*state);
        }
        field->sample->fill(*state, (char *)&plan + field->offset, field->size);
        expect_intact(field, round_trip(*state, &plan));
    }
}

static void every_field_of_an_expression_survives_the_codec(void **state) {
    FieldCases cases = expr_cases(*state);
    for (const FieldCase *field = cases.items; field < cases.items + cases.count; field++) {
        Expr expr = {.kind = field->kind, .type = type_of(TYPE_INT)};
        field->sample->fill(*state, (char *)&expr + field->offset, field->size);
        expect_intact(field,
                      round_trip(*state, &(Plan){.kind = PLAN_FILTER, .filter.condition = &expr})->filter.condition);
    }
}

static void the_common_fields_survive_the_codec(void **state) {
    Arena *arena = *state;
    Expr expr = {.kind = EXPR_ALIAS, .type = type_of(TYPE_INT), .nullable = true, .id = 3, .name = word};
    expr.children = EXPR_LIST(arena, column(arena));
    Plan plan = {.kind = PLAN_WITH, .estimated_rows = 5, .identity = 9, .columns = EXPR_LIST(arena, &expr)};
    plan.children = PLAN_LIST(arena, plan_empty(arena, (ExprList){0}));
    plan.output = EXPR_LIST(arena, column(arena));

    const Plan *decoded = round_trip(arena, &plan);
    assert_true(decoded->kind == PLAN_WITH && decoded->estimated_rows == 5 && decoded->identity == 9);
    assert_true(plan_child(decoded, 0)->kind == PLAN_VALUES && decoded->output.items[0]->id == 7);
    const Expr *alias = decoded->columns.items[0];
    assert_true(expr_equal(alias, &expr) && alias->nullable && str_equal(alias->name, word));
}

static void plans_that_differ_in_one_field_are_not_the_same(void **state) {
    FieldCases cases = plan_cases(*state);
    for (const FieldCase *field = cases.items; field < cases.items + cases.count; field++) {
        Plan plain = {.kind = field->kind};
        plain.children = PLAN_LIST(*state, plan_empty(*state, EXPR_LIST(*state, column(*state))));
        Plan changed = plain;
        field->sample->fill(*state, (char *)&changed + field->offset, field->size);
        if (plan_same_result(*state, &plain, &changed) == field->has_meaning) {
            fail_msg("The field %s of kind %u is compared wrongly", field->name, field->kind);
        }
    }
}

static void expressions_that_differ_in_one_field_are_not_equal(void **state) {
    FieldCases cases = expr_cases(*state);
    for (const FieldCase *field = cases.items; field < cases.items + cases.count; field++) {
        Expr plain = {.kind = field->kind, .type = type_of(TYPE_INT)};
        Expr changed = plain;
        field->sample->fill(*state, (char *)&changed + field->offset, field->size);
        if (expr_equal(&plain, &changed) == field->has_meaning) {
            fail_msg("The field %s of kind %u is compared wrongly", field->name, field->kind);
        }
    }
}

/* ---- Plans that share nodes. ---- */

/* A union of the last step with itself, 60 times over a range that ends at `end`. */
static const Plan *doubled(Arena *arena, int64_t end) {
    ExprList columns = EXPR_LIST(arena, expr_new_column(arena, word, type_of(TYPE_BIGINT), false));
    const Plan *plan = plan_make(arena, (Plan){.kind = PLAN_RANGE, .output = columns, .range.end = end});
    for (int step = 0; step < 60; step++) {
        plan = plan_union(arena, PLAN_LIST(arena, plan, plan_renew_ids(arena, plan)));
    }
    return plan;
}

static void expect_last_step_is_shared(const Plan *plan) {
    assert_int_equal(plan_child(plan, 1)->kind, PLAN_REFERENCE);
    assert_ptr_equal(plan_child(plan_child(plan, 1), 0), plan_child(plan, 0));
}

static void a_shared_node_stays_one_node_in_the_codec_and_in_a_copy(void **state) {
    const Plan *plan = doubled(*state, 5);
    const Plan *twins[] = {round_trip(*state, plan), plan_copy(*state, plan)};
    for (size_t at = 0; at < COUNT_OF(twins); at++) {
        expect_last_step_is_shared(twins[at]);
        assert_true(plan_same_result(*state, plan, twins[at]));
    }
}

static void plans_that_share_nodes_are_compared_down_to_their_leaves(void **state) {
    assert_true(plan_same_result(*state, doubled(*state, 5), doubled(*state, 5)));
    assert_false(plan_same_result(*state, doubled(*state, 5), doubled(*state, 6)));
}

static void a_reference_is_the_same_as_the_copy_that_it_stands_for(void **state) {
    const Plan *plan = doubled(*state, 5);
    while (plan->tree_size > 1000) {
        plan = plan_child(plan, 0);
    }
    expect_last_step_is_shared(plan);
    const Plan *written_out = plan_write_out(*state, plan);
    assert_int_equal(plan_child(written_out, 1)->kind, PLAN_UNION);
    assert_true(plan_same_result(*state, plan, written_out) && plan_same_result(*state, written_out, plan));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(every_field_of_a_plan_survives_the_codec),
        PROPERTY(every_field_of_an_expression_survives_the_codec),
        PROPERTY(the_common_fields_survive_the_codec),
        PROPERTY(plans_that_differ_in_one_field_are_not_the_same),
        PROPERTY(expressions_that_differ_in_one_field_are_not_equal),
        PROPERTY(a_shared_node_stays_one_node_in_the_codec_and_in_a_copy),
        PROPERTY(plans_that_share_nodes_are_compared_down_to_their_leaves),
        PROPERTY(a_reference_is_the_same_as_the_copy_that_it_stands_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
