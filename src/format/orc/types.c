/* How the types and fields of an ORC file meet those of SQL. */
#include "format/orc/tail.h"

enum { UNSTATED_SCALE = 10 };

static const Type *interval_named(Arena *arena, Str name) {
    for (IntervalUnit first = UNIT_YEAR; first <= UNIT_SECOND; first++) {
        for (IntervalUnit last = first; last <= (first <= UNIT_MONTH ? UNIT_MONTH : UNIT_SECOND); last++) {
            if (str_equal(name, type_name(arena, type_interval(first, last)))) {
                return type_interval(first, last);
            }
        }
    }
    return NULL;
}

static const Type *integer_type(Arena *arena, const OrcType *type) {
    const Type *plain = type_of(type->kind == ORC_INT ? TYPE_INT : TYPE_BIGINT);
    const Type *named = NULL;
    if (str_is(type->spark_type, "timestamp_ntz")) {
        named = type_of(TYPE_TIMESTAMP_NTZ);
    } else if (str_starts_with(type->spark_type, STR("interval"))) {
        named = interval_named(arena, type->spark_type);
    }
    return named && named->storage == plain->storage ? named : plain;
}

static const Type *nested_type(Arena *arena, const OrcType *type, Error *err) {
    FieldList fields = {0};
    for (size_t at = 0; at < type->children.count; at++) {
        Str name = type->kind == ORC_STRUCT ? arena_str(arena, type->names.items[at]) : (Str){0};
        list_push(arena, &fields,
                  (Field){.name = name, .type = orc_sql_type(arena, type->children.items[at], err), .nullable = true});
        if (!fields.items[at].type) {
            return NULL;
        }
    }
    switch (type->kind) {
    case ORC_STRUCT: return type_struct(arena, fields);
    case ORC_LIST: return type_array(arena, fields.items[0].type, true);
    default: return type_map(arena, fields.items[0].type, fields.items[1].type, true);
    }
}

const Type *orc_sql_type(Arena *arena, const OrcType *type, Error *err) {
    switch (type->kind) {
    case ORC_BOOLEAN: return type_of(TYPE_BOOLEAN);
    case ORC_BYTE: return type_of(TYPE_TINYINT);
    case ORC_SHORT: return type_of(TYPE_SMALLINT);
    case ORC_INT:
    case ORC_LONG: return integer_type(arena, type);
    case ORC_FLOAT: return type_of(TYPE_FLOAT);
    case ORC_DOUBLE: return type_of(TYPE_DOUBLE);
    case ORC_STRING:
    case ORC_VARCHAR:
    case ORC_CHAR: return type_of(TYPE_STRING);
    case ORC_BINARY: return type_of(TYPE_BINARY);
    case ORC_DATE: return type_of(TYPE_DATE);
    case ORC_TIMESTAMP:
    case ORC_INSTANT: return type_of(TYPE_TIMESTAMP);
    case ORC_LIST:
    case ORC_MAP:
    case ORC_STRUCT: return nested_type(arena, type, err);
    case ORC_DECIMAL:
        if (type->precision <= DECIMAL_MAX_PRECISION && (type->precision == 0 || type->scale <= type->precision)) {
            return type->precision ? type_decimal((int)type->precision, (int)type->scale)
                                   : type_decimal(DECIMAL_MAX_PRECISION, UNSTATED_SCALE);
        }
        break;
    default: break;
    }
    error_unsupported(err, "the ORC type %s", type->kind == ORC_UNION ? "uniontype" : "that this column has");
    return NULL;
}

static bool names_mean_nothing(const OrcType *row, const FormatContext *context) {
    size_t numbered = 0;
    while (numbered < row->names.count && str_starts_with(row->names.items[numbered], STR("_col"))) {
        numbered++;
    }
    return numbered == row->names.count ||
           str_is_fold(options_get(context->options, "orc.force.positional.evolution"), "true");
}

const OrcType *orc_find_field(const OrcType *parent, Str name, size_t position, const FormatContext *context,
                              bool *ambiguous) {
    const OrcType *found = NULL;
    *ambiguous = false;
    if (position != SIZE_MAX && names_mean_nothing(parent, context)) {
        return position < parent->children.count ? parent->children.items[position] : NULL;
    }
    PositionList candidates = hash_index_find_name(&parent->name_index, name);
    for (size_t next = 0; next < candidates.count; next++) {
        size_t at = candidates.items[next];
        if (semantics_same_name(context->semantics, name, parent->names.items[at])) {
            *ambiguous |= found != NULL;
            found = parent->children.items[at];
        }
    }
    return found;
}
