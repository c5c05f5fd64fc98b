/* script.c: SELECT TRANSFORM (...) USING 'command', and its other spellings MAP and REDUCE. */
#include "plan/external/script.h"
#include "catalog/hive_storage.h"
#include "sql/grammar.h"
#include "sql/statement/rules.h"

bool parser_sees_script(const Parser *parser) {
    return parser_sees(parser, "TRANSFORM (") &&
           parser_sees_any(parser, parser->closers[parser->at + 1] + 1 - parser->at, "USING ROW RECORDWRITER");
}

/* Without a ROW FORMAT, fields are separated by tabs and spelled as in a text table. */
static Options parse_row_format(Parser *parser, const char *record_class) {
    Definition definition = {0};
    bool uses_casts = parser_sees(parser, "ROW FORMAT DELIMITED"),
         names_serde = parser_sees(parser, "ROW FORMAT SERDE");
    if ((uses_casts || names_serde) && parse_hive_storage(parser, &definition) &&
        !str_is(definition.provider, HIVE_TEXT_PROVIDER)) {
        parser_unsupported(parser, "TRANSFORM with a SerDe other than LazySimpleSerDe");
    }
    parser_refuse(parser, record_class, record_class);
    Options options = definition.options;
    Str null_text = options_get(options, HIVE_NULL_CLAUSE);
    if (null_text.data) {
        options = options_with(parser->arena, options, STR("serialization.null.format"), null_text);
    }
    if (!names_serde && !options_get(options, "field.delim").data) {
        options = options_with(parser->arena, options, STR("field.delim"), uses_casts ? STR("\x01") : STR("\t"));
    }
    return uses_casts ? options_with(parser->arena, options, STR(SCRIPT_USES_CASTS), STR("true")) : options;
}

static ExprList parse_columns(Parser *parser) {
    ExprList columns = {0};
    bool has_brackets = parser_accept(parser, "(");
    do {
        Str name = parse_identifier(parser);
        bool has_type = parser_accept(parser, ":") ||
                        (parser_sees_identifier(parser) && !parser_sees_clause(parser) &&
                         !parser_sees_any(parser, 0, "ROW RECORDREADER MAP REDUCE")) ||
                        parser_sees(parser, "MAP <");
        const Type *type = has_type ? type_as_read(parser->arena, parse_type(parser)) : type_of(TYPE_STRING);
        list_push(parser->arena, &columns, expr_new_column(parser->arena, name, type, true));
    } while (parser_accept(parser, ","));
    if (has_brackets) {
        parser_expect(parser, ")");
    }
    return columns;
}

Plan parse_script(Parser *parser, ExprList *inputs) {
    Arena *arena = parser->arena;
    size_t first = parser->at;
    bool has_brackets = parser_accept(parser, "TRANSFORM (");
    if (parser_sees_any(parser, 0, "DISTINCT ALL")) {
        parser_fail(parser, first, ERR_TRANSFORM_DISTINCT_ALL);
    }
    *inputs = parse_expression_list(parser);
    if (has_brackets) {
        parser_expect(parser, ")");
    }
    Plan script = {.kind = PLAN_SCRIPT,
                   .script.settings = script_add_settings(arena, (ExprList){0}, SCRIPT_INPUT,
                                                          parse_row_format(parser, "RECORDWRITER"))};
    parser_expect(parser, "USING");
    first = parser->at;
    script.script.command = parser_string_literal(parser, first, parse_string(parser));
    bool is_declared = parser_accept(parser, "AS");
    script.columns = is_declared ? parse_columns(parser)
                                 : EXPR_LIST(arena, expr_new_column(arena, STR("key"), type_of(TYPE_STRING), true),
                                             expr_new_column(arena, STR("value"), type_of(TYPE_STRING), true));
    bool has_format = parser_sees(parser, "ROW FORMAT");
    Options output = parse_row_format(parser, "RECORDREADER");
    if (!is_declared && !has_format) {
        output = options_with(arena, output, STR("serialization.last.column.takes.rest"), STR("true"));
    }
    script.script.settings = script_add_settings(arena, script.script.settings, SCRIPT_OUTPUT, output);
    return script;
}
