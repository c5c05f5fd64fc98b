/* schema_arguments.c: the schema that from_json and its like are given as text. */
#include "analyze/call/calls.h"
#include "eval/eval.h"
#include "sql/parser.h"
#include "type/type_json.h"

static const Type *parse_all(const Analyzer *analyzer, Str text, const Type *(*rule)(Parser *parser)) {
    Parser parser = parser_start(analyzer->arena, text, analyzer->semantics, analyzer->err);
    const Type *type = rule(&parser);
    return parser_finish(&parser) ? type : NULL;
}

/* Stands for text in which a word was no type: either rule may have been meant. */
static const Type *parse_nothing(Parser *parser) {
    parser_next(parser);
    parser_syntax_error(parser, "a type");
    return NULL;
}

/* A type, a list of columns, or Spark's JSON for either. */
static const Type *parse_schema(const Analyzer *analyzer, Str text) {
    const Type *type = str_starts_with(str_trim(text), STR("{")) ? type_from_json(analyzer->arena, text) : NULL;
    type = type ? type : parse_all(analyzer, text, parse_type);
    type = type ? type : parse_all(analyzer, text, parse_column_list);
    if (!type && analyzer->err->condition == ERR_UNKNOWN_TYPE_NAME) {
        parse_all(analyzer, text, parse_nothing);
    }
    analyzer->err->origin = (Origin){0}; /* it lies in the schema's text, not the statement's */
    return type;
}

static bool has_length(const Type *type) {
    bool has = type->length;
    for (size_t at = 0; !has && at < type->fields.count; at++) {
        has = has_length(type_child(type, at));
    }
    return has;
}

#define CORRUPT_COLUMN "columnNameOfCorruptRecord"

static bool is_empty_map(const Expr *options) {
    return options->type->id == TYPE_MAP && type_child(options->type, 0)->id == TYPE_NULL;
}

/* Options that are no constant map of strings are left as they are, for the function to refuse. */
static bool lacks_corrupt_column(const Analyzer *analyzer, const Expr *options) {
    if (options->type->id != TYPE_MAP || type_child(options->type, 0)->id != TYPE_STRING ||
        !analyzer_is_constant(options)) {
        return false;
    }
    Error ignored;
    const Vector *map = eval_constant(analyzer->arena, options, &ignored);
    if (!map || !vector_is_valid(map, 0)) {
        return false;
    }
    ListEntry entries = VECTOR_AT(ListEntry, map, 0);
    for (uint32_t at = entries.offset; at < entries.offset + entries.size; at++) {
        if (str_is_fold(vector_str_at(vector_base(map)->children[0], at), CORRUPT_COLUMN)) {
            return false;
        }
    }
    return true;
}

/* The setting of that name is the default of the option. */
static bool add_corrupt_column(const Analyzer *analyzer, ExprList *arguments) {
    Arena *arena = analyzer->arena;
    Str column = options_get(analyzer->analysis->settings, "spark.sql." CORRUPT_COLUMN);
    if (!column.data) {
        return true;
    }
    const Expr *option =
        MAKE_CALL(analyzer, "map", make_string(arena, STR(CORRUPT_COLUMN)), make_string(arena, column));
    if (option && arguments->count == 2) {
        list_push(arena, arguments, option);
    } else if (option && is_empty_map(arguments->items[2])) {
        arguments->items[2] = option;
    } else if (option && lacks_corrupt_column(analyzer, arguments->items[2])) {
        option = MAKE_CALL(analyzer, "map_concat", arguments->items[2], option);
        arguments->items[2] = option;
    }
    return option != NULL;
}

const Expr *make_call_with_schema(const Analyzer *analyzer, Str name, ExprList arguments) {
    Arena *arena = analyzer->arena;
    ASSERT(arguments.count >= 2);
    const Expr *argument = arguments.items[1];
    const Vector *text = NULL;
    if (argument->type->id == TYPE_STRING && analyzer_is_constant(argument)) {
        text = eval_constant(arena, argument, analyzer->err);
        if (!text) {
            return NULL;
        }
    }
    if (!text || !vector_is_valid(text, 0)) {
        error_set(analyzer->err, ERR_SCHEMA_NOT_STRING,
                  param_format("inputSchema", "\"%s\"", expr_text(arena, argument).data));
        return NULL;
    }
    const Type *schema = parse_schema(analyzer, arena_str(arena, vector_str_at(text, 0)));
    if (schema && semantics_has(analyzer->semantics, WITH_CHAR_AS_STRING)) {
        schema = type_without_lengths(arena, schema);
    }
    if (!schema || (has_length(schema) && !error_set(analyzer->err, ERR_SCHEMA_HAS_LENGTH))) {
        return NULL;
    }
    arguments = expr_list(arena, arguments.items, arguments.count);
    arguments.items[1] = expr_literal(arena, value_null(arena, type_as_nullable(arena, schema)));
    return add_corrupt_column(analyzer, &arguments) ? make_call(analyzer, name, arguments) : NULL;
}
