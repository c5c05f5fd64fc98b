/* resolve.c: a walk over the writer's schema and the reader's together. */
#include "record/avro/resolve.h"

/* Unions of records are tried against each other, so the work can outgrow both schemas. */
enum { MAX_STEPS = 50000000, STEPS_PER_NODE = 100 };

typedef struct Resolver {
    Arena *arena;
    AvroRules rules;
    int64_t steps;
    Str mismatch; /* why the last call gave NULL */
} Resolver;

static AvroNode *resolve(Resolver *resolver, const AvroNode *writer, const AvroNode *reader, Str field);

static AvroNode *copy_of(Resolver *resolver, const AvroNode *node) {
    resolver->steps += STEPS_PER_NODE;
    return arena_copy(resolver->arena, node, sizeof(*node));
}

static Str describe(const AvroNode *node) {
    return node->full_name.data ? node->full_name : str_from(avro_kind_name(node->kind));
}

static AvroNode *refuse_types(Resolver *resolver, const AvroNode *writer, const AvroNode *reader, Str field) {
    resolver->steps += STEPS_PER_NODE;
    resolver->mismatch = arena_format(resolver->arena, "%s%.*s was written as %.*s, and is read as %.*s",
                                      field.size ? "the field " : "a value", STR_ARG(field), STR_ARG(describe(writer)),
                                      STR_ARG(describe(reader)));
    return NULL;
}

/* ---- Names. ---- */

static bool is_among(StrList names, Str name) {
    for (size_t at = 0; at < names.count; at++) {
        if (str_equal(names.items[at], name)) {
            return true;
        }
    }
    return false;
}

static bool has_same_full_name(const AvroNode *writer, const AvroNode *reader) {
    return str_equal(writer->full_name, reader->full_name) || is_among(reader->type_aliases, writer->full_name);
}

static bool has_same_name(const AvroNode *writer, const AvroNode *reader) {
    return has_same_full_name(writer, reader) ||
           str_equal(str_after_last(writer->full_name, '.'), str_after_last(reader->full_name, '.'));
}

/* ---- Records. ---- */

typedef enum FieldMatch { MATCH_BY_NAME, MATCH_BY_ALIAS, MATCH_BUT_FOR_CASE } FieldMatch;

static bool fields_match(const AvroNode *written, const AvroNode *wanted, FieldMatch match) {
    switch (match) {
    case MATCH_BY_NAME: return str_equal(written->name, wanted->name);
    case MATCH_BY_ALIAS: return is_among(wanted->aliases, written->name);
    case MATCH_BUT_FOR_CASE: return str_equal_fold(written->name, wanted->name);
    }
    return false;
}

typedef struct FieldPairs {
    const AvroNode **readers; /* for each of the writer's fields; NULL if it has none yet */
    bool *is_paired;          /* for each of the reader's */
} FieldPairs;

static void pair_fields(Resolver *resolver, const AvroNode *writer, const AvroNode *reader, FieldMatch match,
                        FieldPairs pairs) {
    size_t count = writer->children.count;
    for (size_t wanted = 0; wanted < reader->children.count; wanted++) {
        for (size_t tried = 0; !pairs.is_paired[wanted] && tried < count && ++resolver->steps < MAX_STEPS; tried++) {
            size_t written = (wanted + tried) % count; /* mostly it is in the same place */
            if (!pairs.readers[written] &&
                fields_match(writer->children.items[written], reader->children.items[wanted], match)) {
                pairs.readers[written] = reader->children.items[wanted];
                pairs.is_paired[wanted] = true;
            }
        }
    }
}

static bool add_written_field(Resolver *resolver, AvroNode *record, const AvroNode *written, const AvroNode *wanted) {
    AvroNode *field = wanted ? resolve(resolver, written, wanted, wanted->name) : copy_of(resolver, written);
    if (!field) {
        return false;
    }
    if (wanted) {
        field->name = wanted->name;
    } else if (!resolver->rules.keeps_unmatched) {
        field->name = (Str){0};
    }
    list_push(resolver->arena, &record->children, field);
    return true;
}

static bool add_defaulted_field(Resolver *resolver, AvroNode *record, const AvroNode *wanted) {
    if (wanted->default_value.data) {
        AvroNode *field = copy_of(resolver, wanted);
        field->is_defaulted = true;
        list_push(resolver->arena, &record->children, field);
        return true;
    }
    resolver->mismatch = arena_format(resolver->arena, "the field %.*s was not written, and has no valid default",
                                      STR_ARG(wanted->name));
    return resolver->rules.keeps_unmatched;
}

static AvroNode *resolve_record(Resolver *resolver, const AvroNode *writer, const AvroNode *reader) {
    FieldPairs pairs = {.readers = ARENA_ARRAY(resolver->arena, const AvroNode *, writer->children.count),
                        .is_paired = ARENA_ARRAY(resolver->arena, bool, reader->children.count)};
    resolver->steps += (int64_t)(writer->children.count + reader->children.count);
    pair_fields(resolver, writer, reader, MATCH_BY_NAME, pairs);
    if (resolver->rules.is_strict || has_same_full_name(writer, reader)) {
        pair_fields(resolver, writer, reader, MATCH_BY_ALIAS, pairs);
    }
    if (resolver->rules.is_strict || resolver->rules.keeps_unmatched) {
        pair_fields(resolver, writer, reader, MATCH_BUT_FOR_CASE, pairs);
    }
    AvroNode *record = copy_of(resolver, &(AvroNode){.kind = AVRO_RECORD, .type = reader->type});
    for (size_t at = 0; at < writer->children.count; at++) {
        if (!add_written_field(resolver, record, writer->children.items[at], pairs.readers[at])) {
            return NULL;
        }
    }
    for (size_t at = 0; at < reader->children.count; at++) {
        if (!pairs.is_paired[at] && !add_defaulted_field(resolver, record, reader->children.items[at])) {
            return NULL;
        }
    }
    return record;
}

/* ---- Other types. ---- */

static AvroNode *resolve_enum(Resolver *resolver, const AvroNode *writer, const AvroNode *reader) {
    AvroNode *resolved = copy_of(resolver, writer);
    resolved->symbols = (StrList){0};
    for (size_t at = 0; at < writer->symbols.count && resolver->steps < MAX_STEPS; at++) {
        Str symbol = writer->symbols.items[at];
        resolver->steps += (int64_t)reader->symbols.count;
        bool is_known = avro_find_symbol(reader, symbol) < reader->symbols.count;
        list_push(resolver->arena, &resolved->symbols, is_known ? symbol : reader->default_symbol);
    }
    return resolved;
}

static AvroNode *resolve_items(Resolver *resolver, const AvroNode *writer, const AvroNode *reader, Str field) {
    const AvroNode *item = resolve(resolver, writer->children.items[0], reader->children.items[0], field);
    if (!item) {
        return NULL;
    }
    AvroNode *resolved = copy_of(resolver, &(AvroNode){.kind = writer->kind, .type = reader->type});
    list_push(resolver->arena, &resolved->children, item);
    return resolved;
}

static bool is_promoted(AvroKind written, AvroKind wanted) {
    switch (written) {
    case AVRO_INT: return wanted == AVRO_LONG || wanted == AVRO_FLOAT || wanted == AVRO_DOUBLE;
    case AVRO_LONG: return wanted == AVRO_FLOAT || wanted == AVRO_DOUBLE;
    case AVRO_FLOAT: return wanted == AVRO_DOUBLE;
    case AVRO_STRING: return wanted == AVRO_BYTES;
    case AVRO_BYTES: return wanted == AVRO_STRING;
    default: return false;
    }
}

static bool has_unit(const Type *type) { return type_is_datetime(type) || type->id == TYPE_DECIMAL; }

static bool units_differ(const AvroNode *writer, const AvroNode *reader) {
    const Type *written = writer->type;
    const Type *wanted = reader->type;
    return has_unit(written) && has_unit(wanted) &&
           (written->scale != wanted->scale || writer->in_millis != reader->in_millis || writer->kind != reader->kind);
}

static AvroNode *resolve_scalar(Resolver *resolver, const AvroNode *writer, const AvroNode *reader) {
    AvroNode *resolved = copy_of(resolver, writer);
    bool keeps_unit = resolver->rules.is_strict || resolver->rules.keeps_unmatched;
    if (!keeps_unit || !units_differ(writer, reader)) {
        resolved->type = reader->type;
        resolved->in_millis = reader->in_millis;
    }
    return resolved;
}

/* ---- Unions. ---- */

static AvroNode *resolve_written_union(Resolver *resolver, const AvroNode *writer, const AvroNode *reader, Str field) {
    AvroNode *resolved = copy_of(resolver, &(AvroNode){.kind = AVRO_UNION, .type = reader->type});
    for (size_t at = 0; at < writer->children.count; at++) {
        AvroNode *branch = resolve(resolver, writer->children.items[at], reader, field);
        if (!branch) {
            branch = copy_of(resolver, writer->children.items[at]);
            branch->mismatch = resolver->mismatch;
        }
        list_push(resolver->arena, &resolved->children, branch);
    }
    return resolved;
}

/* The branch of the same type and name; else a record that can be read, best of the same short name; else the first
 * to which it is promoted. The count of branches if there is none. */
static size_t choose_branch(Resolver *resolver, const AvroNode *writer, const AvroNode *reader, Str field) {
    size_t count = reader->children.count;
    resolver->steps += (int64_t)count;
    for (size_t at = 0; at < count; at++) {
        const AvroNode *branch = reader->children.items[at];
        if (branch->kind == writer->kind && has_same_full_name(writer, branch)) {
            return at;
        }
    }
    size_t chosen = count;
    for (size_t at = 0; at < count; at++) {
        const AvroNode *branch = reader->children.items[at];
        bool is_candidate = writer->kind == AVRO_RECORD && branch->kind == AVRO_RECORD &&
                            (chosen == count || has_same_name(writer, branch));
        if (is_candidate && resolve(resolver, writer, branch, field)) {
            chosen = at;
        }
        if (chosen == count && is_promoted(writer->kind, branch->kind)) {
            chosen = at;
        }
    }
    return chosen;
}

static AvroNode *resolve_wanted_union(Resolver *resolver, const AvroNode *writer, const AvroNode *reader, Str field) {
    size_t chosen = choose_branch(resolver, writer, reader, field);
    if (chosen == reader->children.count) {
        return refuse_types(resolver, writer, reader, field);
    }
    AvroNode *value = resolve(resolver, writer, reader->children.items[chosen], field);
    if (!value || !reader->is_choice || writer->kind == AVRO_NULL) {
        return value;
    }
    size_t member = 0;
    for (size_t at = 0; at < chosen; at++) {
        member += reader->children.items[at]->kind != AVRO_NULL;
    }
    value->name = reader->type->fields.items[member].name;
    AvroNode *choice = copy_of(resolver, &(AvroNode){.kind = AVRO_RECORD, .type = reader->type});
    list_push(resolver->arena, &choice->children, value);
    return choice;
}

/* ---- Any type. ---- */

static AvroNode *resolve_by_rules(Resolver *resolver, const AvroNode *writer, const AvroNode *reader, Str field) {
    if (writer->kind == AVRO_UNION) {
        return resolve_written_union(resolver, writer, reader, field);
    }
    if (reader->kind == AVRO_UNION) {
        /* Without the table's schema, a choice is written as the struct that stands for it. */
        bool is_struct = resolver->rules.keeps_unmatched && reader->is_choice;
        return is_struct ? copy_of(resolver, writer) : resolve_wanted_union(resolver, writer, reader, field);
    }
    if (is_promoted(writer->kind, reader->kind)) {
        return resolve_scalar(resolver, writer, reader);
    }
    /* The Java library, and so Spark, does not compare the names of records. */
    bool is_alike = writer->kind == reader->kind && (writer->kind == AVRO_RECORD || has_same_name(writer, reader));
    if (!is_alike || (writer->kind == AVRO_FIXED && writer->size != reader->size)) {
        return refuse_types(resolver, writer, reader, field);
    }
    switch (writer->kind) {
    case AVRO_RECORD: return resolve_record(resolver, writer, reader);
    case AVRO_ENUM: return resolve_enum(resolver, writer, reader);
    case AVRO_ARRAY:
    case AVRO_MAP: return resolve_items(resolver, writer, reader, field);
    default: return resolve_scalar(resolver, writer, reader);
    }
}

static AvroNode *resolve(Resolver *resolver, const AvroNode *writer, const AvroNode *reader, Str field) {
    if (resolver->steps >= MAX_STEPS) {
        return NULL;
    }
    AvroNode *resolved = resolve_by_rules(resolver, writer, reader, field);
    return !resolved && resolver->rules.keeps_unmatched ? copy_of(resolver, writer) : resolved;
}

const AvroNode *avro_resolve(Arena *arena, const AvroNode *writer, const AvroNode *reader, AvroRules rules,
                             Error *err) {
    Resolver resolver = {.arena = arena, .rules = rules};
    const AvroNode *resolved = resolve(&resolver, writer, reader, STR(""));
    if (resolver.steps >= MAX_STEPS) {
        error_limit(err, "The number of steps in matching two Avro schemas", MAX_STEPS);
        return NULL;
    }
    if (!resolved) {
        error_set(err, ERR_AVRO_SCHEMAS_UNRESOLVED, param_str("reason", resolver.mismatch));
    }
    return resolved;
}
