/* key_values.c: evaluating a key on partitions, and testing rows for some of its values. */
#include "incremental/key_values.h"

#include "catalog/partition_path.h"
#include "eval/eval.h"
#include "incremental/plan/restating.h"
#include "vector/batch_codec.h"

#include <stdlib.h>

/* Values of several columns are tested one after another. */
enum { MAX_COMPOUND_VALUES = 1024 };
/* Each key of a table is evaluated on every listing of that table. */
enum { MAX_KEYS_OF_TABLE = 16 };

/* ---- Surveying. ---- */

typedef LIST_OF(KeyValue) KeyValueList;

/* A NULL's slot may hold anything, which would make two names of one value. */
static bool encode_value(Arena *arena, const Batch *keys, uint32_t row, Str *name, Error *err) {
    Buffer bytes = {.arena = arena};
    for (size_t column = 0; column < keys->column_count; column++) {
        const Vector *values = keys->columns[column];
        bool is_valid = vector_is_valid(values, row);
        buffer_put_number(&bytes, is_valid);
        if (!is_valid) {
            continue;
        }
        Vector *value = vector_gather(arena, values, (Selection){.rows = &row, .count = 1});
        value->validity = NULL;
        if (!vector_encode(value, &bytes, err)) {
            return false;
        }
    }
    *name = buffer_str(&bytes);
    return true;
}

bool key_value_decode(Arena *arena, Str name, ExprList key, Batch *value, Error *err) {
    ByteReader in = bytes_reader(name);
    *value = batch_new(arena, key.count, 1);
    for (size_t column = 0; column < key.count; column++) {
        const Type *type = key.items[column]->type;
        value->columns[column] = bytes_get_number(&in) ? vector_decode(&in, type, arena, err) : value_null(arena, type);
        if (!value->columns[column]) {
            return false;
        }
    }
    return true;
}

/* A filter takes a text table's default partition for NULL, and a query for its name. No condition would choose it. */
static bool has_two_readings(const Listing *listing) {
    for (size_t at = 0; listing->null_partition_text.data && listing->partition_names && at < listing->partition_count;
         at++) {
        if (str_find(listing->partition_names[at], listing->null_partition_text) != SIZE_MAX) {
            return true;
        }
    }
    return false;
}

/* Adds an item for each partition. */
static bool add_partitions(Arena *arena, const KeyedScan *keyed, const SurveyedScan *scan, KeyValueList *values,
                           Error *err) {
    const Listing *listing = &scan->listing;
    Batch partitions = {
        .rows = listing->partition_count, .column_count = keyed->columns.count, .columns = listing->partition_values};
    Evaluator *evaluator = evaluator_new(arena, keyed->columns, keyed->key, err);
    size_t start = values->count;
    bool ok = evaluator && !has_two_readings(listing);
    for (uint32_t first = 0; ok && first < partitions.rows; first += BATCH_ROWS) {
        Batch slice = batch_slice(arena, &partitions, first, MIN(partitions.rows - first, BATCH_ROWS)), keys;
        ok = evaluator_run(evaluator, &slice, &keys, err);
        for (uint32_t row = 0; ok && row < slice.rows; row++) {
            KeyValue value = {0};
            ok = encode_value(arena, &keys, row, &value.name, err);
            list_push(arena, values, value);
        }
    }
    for (size_t at = 0; ok && at < scan->files.count; at++) {
        KeyValue *value = &values->items[start + listing->files.items[at].partition];
        value->stamps += scan->files.items[at].stamp;
        list_push(arena, &value->paths, scan->files.items[at].path);
    }
    return ok;
}

static int compare_values(const void *a, const void *b) {
    return str_compare(((const KeyValue *)a)->name, ((const KeyValue *)b)->name);
}

/* A partition with no files is as if it were not there. */
static void merge_equal_values(Arena *arena, KeyValueList partitions, KeyValues *values) {
    if (partitions.count) {
        qsort(partitions.items, partitions.count, sizeof(KeyValue), compare_values);
    }
    for (const KeyValue *next = partitions.items; next < partitions.items + partitions.count; next++) {
        KeyValue *last = values->all.count ? &values->all.items[values->all.count - 1] : NULL;
        if (last && str_equal(last->name, next->name)) {
            last->stamps += next->stamps;
            list_append(arena, &last->paths, next->paths);
        } else if (next->paths.count) {
            list_push(arena, &values->all, *next);
        }
    }
}

static bool have_same_partitions(const Source *a, const Source *b) {
    return str_equal(a->location, b->location) && type_equal(a->partition_schema, b->partition_schema);
}

static bool have_same_key(Arena *arena, const KeyedScan *a, const KeyedScan *b) {
    const ExprList *key = restate_by_position(arena, a->columns, b->columns, a->key);
    bool is_same = key;
    for (size_t at = 0; is_same && at < key->count; at++) {
        is_same = expr_equal(key->items[at], b->key.items[at]);
    }
    return is_same;
}

/* False if a table has too many keys. */
static bool find_distinct_scans(Arena *arena, KeyedScans scans, KeyedScans *distinct) {
    for (const KeyedScan *scan = scans.items; scan < scans.items + scans.count; scan++) {
        bool is_repeat = false;
        size_t key_count = 0;
        for (size_t at = 0; !is_repeat && at < distinct->count; at++) {
            if (have_same_partitions(scan->source, distinct->items[at].source)) {
                key_count++;
                is_repeat = have_same_key(arena, scan, &distinct->items[at]);
            }
        }
        if (is_repeat) {
            continue;
        }
        if (key_count == MAX_KEYS_OF_TABLE) {
            return false;
        }
        list_push(arena, distinct, *scan);
    }
    return true;
}

/* A listing does not tell which scan of its table it was made for, so it counts under the key of each. */
const KeyValues *key_values_survey(Arena *arena, const KeyedPlan *keyed, const Survey *survey) {
    KeyValueList partitions = {0};
    size_t most_partitions = 0;
    KeyedScans scans = {0};
    if (!find_distinct_scans(arena, keyed->scans, &scans)) {
        return NULL;
    }
    for (const KeyedScan *key = scans.items; key < scans.items + scans.count; key++) {
        for (const SurveyedScan *scan = survey->scans.items; scan < survey->scans.items + survey->scans.count; scan++) {
            if (!have_same_partitions(scan->source, key->source)) {
                continue;
            }
            Error ignored;
            if (!add_partitions(arena, key, scan, &partitions, &ignored)) {
                return NULL;
            }
            most_partitions = MAX(most_partitions, scan->listing.partition_count);
        }
    }
    KeyValues *values = ARENA_NEW(arena, KeyValues);
    merge_equal_values(arena, partitions, values);
    values->shared_stamps = survey_total(survey, survey_locations_of(arena, keyed->plan)).stamps -
                            survey_total(survey, keyed->locations).stamps;
    values->are_fine = 2 * values->all.count >= most_partitions;
    return values;
}

const char *key_values_unit(Arena *arena, ExprList key) {
    Buffer text = {.arena = arena};
    for (size_t at = 0; at < key.count; at++) {
        buffer_format(&text, "%s%.*s", at ? " and " : "values of ", STR_ARG(key.items[at]->name));
    }
    return buffer_str(&text).data;
}

/* ---- Conditions. ---- */

bool key_values_can_be_tested(ExprList key, size_t count) { return key.count == 1 || count <= MAX_COMPOUND_VALUES; }

static const Expr *test_value(Arena *arena, ExprList key, const Batch *value, Semantics semantics, Error *err) {
    ExprList tests = {0};
    for (size_t at = 0; at < key.count; at++) {
        const Expr *column = key.items[at], *literal = expr_literal(arena, value->columns[at]);
        const Expr *test = expr_is_null(literal)
                               ? expr_call(arena, STR("isnull"), EXPR_LIST(arena, column), semantics, err)
                               : expr_call(arena, STR("="), EXPR_LIST(arena, column, literal), semantics, err);
        if (!test) {
            return NULL;
        }
        list_push(arena, &tests, test);
    }
    return expr_and(arena, tests);
}

const Expr *key_values_condition(Arena *arena, ExprList key, StrList names, Semantics semantics, Error *err) {
    ExprList choices = {0};
    Expr membership = {
        .kind = EXPR_IN, .type = type_of(TYPE_BOOLEAN), .nullable = true, .children = EXPR_LIST(arena, key.items[0])};
    for (size_t at = 0; at < names.count; at++) {
        Batch value;
        if (!key_value_decode(arena, names.items[at], key, &value, err)) {
            return NULL;
        }
        if (key.count == 1 && vector_is_valid(value.columns[0], 0)) {
            list_push(arena, &membership.children, expr_literal(arena, value.columns[0]));
            continue;
        }
        const Expr *test = test_value(arena, key, &value, semantics, err);
        if (!test) {
            return NULL;
        }
        list_push(arena, &choices, test);
    }
    if (membership.children.count > 1) {
        list_push(arena, &choices, expr_make(arena, membership));
    }
    return choices.count ? expr_or(arena, choices) : expr_boolean(arena, false);
}

/* ---- Choices. ---- */

void key_choice_add(Arena *arena, KeyChoice *choice, const KeyValue *value) {
    list_push(arena, &choice->names, value->name);
    list_append(arena, &choice->paths, value->paths);
}

void key_choice_complete(KeyChoice *choice) {
    names_sort(choice->names);
    names_sort(choice->paths);
}

const Plan *key_choice_filter(Arena *arena, const KeyChoice *choice, ExprList key, const Plan *plan,
                              Semantics semantics, Error *err) {
    const Expr *condition = key_values_condition(arena, key, choice->names, semantics, err);
    return condition ? plan_filter(arena, plan, condition) : NULL;
}
