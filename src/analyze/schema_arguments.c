/* schema_arguments.c: the schema that from_json and its like are given as text. */
#include "analyze/analyzer.h"
#include "column/type_json.h"
#include "eval/eval.h"
#include "sql/parser.h"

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

const Expr *call_with_schema(const Analyzer *analyzer, Str name, ExprList arguments) {
    Arena *arena = analyzer->arena;
    const Expr *argument = arguments.items[1];
    const Vector *text = NULL;
    if (argument->type->id == TYPE_STRING && is_constant(argument)) {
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
    if (!schema || (has_length(schema) && !error_set(analyzer->err, ERR_SCHEMA_HAS_LENGTH))) {
        return NULL;
    }
    arguments = expr_list(arena, arguments.items, arguments.count);
    arguments.items[1] = expr_literal(arena, value_null(arena, type_as_nullable(arena, schema)));
    return make_call(analyzer, name, arguments);
}
