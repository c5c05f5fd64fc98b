/* partition_spec.c: from the constants of a PARTITION clause to folder names. */
#include "command/ddl/partition_spec.h"

#include "base/hash.h"
#include "catalog/partition_path.h"
#include "eval/eval.h"
#include "session/relations.h"
#include "value/utf8.h"
#include "vector/value_text.h"

bool partition_spec_refuse(const Table *table, const char *reason, Error *err) {
    return error_set(err, ERR_INVALID_PARTITION_SPEC, param_object("tableName", table_name(table)),
                     param_text("reason", reason));
}

static Str format_step(const Command *command, Field column, const Vector *value) {
    return partition_path_format(command->arena, type_struct(command->arena, (FieldList){.items = &column, .count = 1}),
                                 &value, 0, command->semantics.zone);
}

/* As in Spark, a constant reaches the column's type by way of text. */
static const Vector *bind_value(Command *command, const Table *table, Field column, const Expr *constant, Error *err) {
    Arena *arena = command->arena;
    bool legacy = settings_is(command->session->settings, "spark.sql.storeAssignmentPolicy", "LEGACY");
    CastMode mode = legacy ? CAST_LEGACY : CAST_ANSI;
    const Vector *value = command_resolve_constant(command, constant, err);
    value = value ? cast_vector(arena, value, type_of(TYPE_STRING), CAST_ANSI, command->semantics, err) : NULL;
    if (value && vector_is_valid(value, 0) && !vector_str_at(value, 0).size) {
        partition_spec_refuse(table, "a value is empty", err);
        return NULL;
    }
    if (value && str_is(vector_str_at(value, 0), DEFAULT_PARTITION)) {
        value = value_null(arena, value->type);
    }
    value = value ? cast_vector(arena, value, type_as_read(arena, column.type), mode, command->semantics, err) : NULL;
    if (!value || !column.type->length) {
        return value;
    }
    Analysis analysis = command_analysis(command);
    const Expr *fitted = analyze_stored_value(&analysis, expr_literal(arena, value), column.type, err);
    return fitted ? eval_constant(arena, fitted, err) : NULL;
}

bool partition_spec_bind(Command *command, const Table *table, PartitionSpec spec, SpecRule rule, BoundSpec *bound,
                         Error *err) {
    FieldList columns = table->partition_schema->fields;
    *bound = (BoundSpec){.table = table,
                         .values = ARENA_ARRAY(command->arena, const Vector *, columns.count),
                         .steps = ARENA_ARRAY(command->arena, Str, columns.count)};
    for (size_t at = 0; at < spec.values.count; at++) {
        PartitionValue given = spec.values.items[at];
        size_t position = command_find_column(command, columns, given.column);
        if (position == SIZE_MAX) {
            return error_set(err, ERR_NO_SUCH_PARTITION_COLUMN, param_id("partitionList", given.column),
                             param_object("tableName", table_name(table)));
        }
        if (!given.value) {
            if (rule != SPEC_ANY_NAMES) {
                return error_set(err, ERR_EMPTY_PARTITION_VALUE, param_id("partKey", given.column));
            }
            continue;
        }
        bound->values[position] = bind_value(command, table, columns.items[position], given.value, err);
        if (!bound->values[position]) {
            return error_at(err, given.value->origin);
        }
        bound->steps[position] = format_step(command, columns.items[position], bound->values[position]);
        bound->given++;
    }
    while (bound->leading < columns.count && bound->values[bound->leading]) {
        bound->leading++;
    }
    return rule != SPEC_ALL_VALUES || bound->given == columns.count ||
           partition_spec_refuse(table, "every partition column needs a value", err);
}

static Str join_steps(Arena *arena, const BoundSpec *spec, size_t count) {
    Buffer path = {.arena = arena};
    for (size_t at = 0; at < count; at++) {
        if (spec->steps[at].data) {
            buffer_format(&path, "%s%.*s", path.size ? "/" : "", STR_ARG(spec->steps[at]));
        }
    }
    return buffer_str(&path);
}

Str partition_spec_prefix(Arena *arena, const BoundSpec *spec) { return join_steps(arena, spec, spec->leading); }

bool partition_spec_fail(Arena *arena, const BoundSpec *spec, ErrorCondition condition, Error *err) {
    return error_set(err, condition,
                     param_str("partitionList", join_steps(arena, spec, spec->table->partition_schema->fields.count)),
                     param_object("tableName", table_name(spec->table)));
}

/* Absent if the text is no value of the column. */
static Str usual_step(const Command *command, Field column, Str text) {
    Vector *value =
        (text.data ? vector_new : vector_new_nulls)(command->arena, type_as_read(command->arena, column.type), 1);
    bool parses = !text.data || value_parse(command->arena, text, command->semantics.zone, value, 0);
    size_t length = text.data ? utf8_length(text) + 1 : SIZE_MAX;
    if (column.type->padded && length < column.type->length) {
        int missing = (int)(column.type->length - length);
        vector_set_str(command->arena, value, 0, arena_format(command->arena, "%.*s%*s", STR_ARG(text), missing, ""));
    }
    return parses ? format_step(command, column, value) : (Str){0};
}

static bool has_values(const Command *command, const BoundSpec *spec, Partition partition) {
    FieldList columns = spec->table->partition_schema->fields;
    StrList parts = partition_path_split(command->arena, partition.name);
    bool same = true;
    for (size_t at = 0; same && at < columns.count; at++) {
        same = !spec->values[at] ||
               str_equal(usual_step(command, columns.items[at], parts.items[2 * at + 1]), spec->steps[at]);
    }
    return same;
}

enum { SEARCHES_BEFORE_INDEX = 2 };

typedef struct PartitionSearch {
    const Command *command;
    const BoundSpec *spec;
} PartitionSearch;

static bool keep_matches(void *context, PartitionList *partitions, UNUSED Error *err) {
    const PartitionSearch *search = context;
    Command scratch = *search->command;
    scratch.arena = arena_child(scratch.arena);
    size_t kept = 0;
    for (size_t at = 0; at < partitions->count; at++) {
        arena_reset(scratch.arena);
        partitions->items[kept] = partitions->items[at];
        kept += has_values(&scratch, search->spec, partitions->items[at]);
    }
    partitions->count = kept;
    arena_free(scratch.arena);
    return true;
}

/* A string has one spelling, so leading strings can be looked up. */
static size_t count_exact_steps(const BoundSpec *spec) {
    size_t exact = 0;
    while (exact < spec->leading && spec->values[exact]->type->id == TYPE_STRING &&
           !type_child(spec->table->partition_schema, exact)->padded) {
        exact++;
    }
    return exact;
}

static bool find_matches(Command *command, const BoundSpec *spec, bool names_only, PartitionList *found, Error *err) {
    size_t exact = count_exact_steps(spec);
    PartitionSearch *search = ARENA_NEW(command->arena, PartitionSearch); /* the read set keeps it */
    *search = (PartitionSearch){.command = command, .spec = arena_copy(command->arena, spec, sizeof(*spec))};
    PartitionQuery query = {.prefix = join_steps(command->arena, spec, exact),
                            .narrow = exact == spec->given ? NULL : keep_matches,
                            .context = search,
                            .names_only = names_only};
    /* A view of a path has none in a catalog. */
    if (!spec->table->catalog.data) {
        *found = (PartitionList){0};
        return true;
    }
    Catalog *catalog = command_catalog(command, spec->table->catalog);
    if (!catalog_query_partitions(catalog, command->arena, spec->table, &query, found, err) ||
        (query.narrow && !keep_matches(search, found, err))) {
        return false;
    }
    catalog_note_partitions_read(catalog, spec->table, &query, *found);
    return true;
}

bool partition_spec_find(Command *command, const BoundSpec *spec, PartitionList *found, Error *err) {
    return find_matches(command, spec, false, found, err);
}

bool partition_spec_find_names(Command *command, const BoundSpec *spec, PartitionList *found, Error *err) {
    return find_matches(command, spec, true, found, err);
}

/* The steps of the partition in the columns that `spec` gives, hashed as those of `spec` itself are. */
static uint64_t hash_steps(const Command *command, const BoundSpec *spec, const Partition *partition) {
    FieldList columns = spec->table->partition_schema->fields;
    StrList parts = partition ? partition_path_split(command->arena, partition->name) : (StrList){0};
    uint64_t hash = 0;
    for (size_t at = 0; at < columns.count; at++) {
        if (spec->values[at]) {
            Str step = partition ? usual_step(command, columns.items[at], parts.items[2 * at + 1]) : spec->steps[at];
            hash = hash_combine(hash, hash_bytes(step.data, step.size));
        }
    }
    return hash;
}

static bool give_same_columns(const BoundSpec *a, const BoundSpec *b) {
    bool same = true;
    for (size_t at = 0; at < a->table->partition_schema->fields.count; at++) {
        same &= !a->values[at] == !b->values[at];
    }
    return same;
}

static const HashIndex *index_for(Command *command, PartitionFinder *finder, const BoundSpec *spec) {
    for (size_t at = 0; at < finder->indexes.count; at++) {
        if (give_same_columns(&finder->indexes.items[at].model, spec)) {
            return &finder->indexes.items[at].steps;
        }
    }
    PartitionIndex index = {.model = *spec, .steps = {.arena = command->arena}};
    Command scratch = *command;
    scratch.arena = arena_child(command->arena);
    for (size_t at = 0; at < finder->all.count; at++) {
        arena_reset(scratch.arena);
        hash_index_add(&index.steps, hash_steps(&scratch, spec, &finder->all.items[at]));
    }
    arena_free(scratch.arena);
    list_push(command->arena, &finder->indexes, index);
    return &finder->indexes.items[finder->indexes.count - 1].steps;
}

bool partition_finder_find(Command *command, PartitionFinder *finder, const BoundSpec *spec, PartitionList *found,
                           Error *err) {
    if (count_exact_steps(spec) == spec->given || ++finder->searches <= SEARCHES_BEFORE_INDEX) {
        return partition_spec_find(command, spec, found, err);
    }
    if (!finder->indexes.count &&
        !partition_spec_find(command, &(BoundSpec){.table = spec->table}, &finder->all, err)) {
        return false;
    }
    PositionList candidates = hash_index_find(index_for(command, finder, spec), hash_steps(command, spec, NULL));
    *found = (PartitionList){0};
    for (size_t at = 0; at < candidates.count; at++) {
        Partition partition = finder->all.items[candidates.items[at]];
        if (has_values(command, spec, partition)) {
            list_push(command->arena, found, partition);
        }
    }
    return true;
}

bool partition_spec_get(Command *command, const BoundSpec *spec, PartitionList *found, Error *err) {
    return partition_spec_find(command, spec, found, err) &&
           (found->count || partition_spec_fail(command->arena, spec, ERR_PARTITIONS_NOT_FOUND, err));
}
