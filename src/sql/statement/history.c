/* history.c: DESCRIBE HISTORY, RESTORE and VACUUM, in Delta Lake's syntax. */
#include "sql/grammar.h"
#include "sql/statement/rules.h"

/* A name, format.`path` or 'path'. */
static void parse_target(Parser *parser, Statement *statement) {
    if (!parser_sees_string(parser, 0)) {
        parse_subject(parser, statement);
        return;
    }
    size_t first = parser->at;
    statement->path = parse_string(parser);
    statement->origin = parser_origin(parser, first);
}

/* With no target, `history` is the name of a table. */
bool parser_sees_history(const Parser *parser) {
    return parser_sees(parser, "HISTORY") && parser_peek(parser, 1).kind != TOKEN_END &&
           !parser_sees_any(parser, 1, "; .") && !parser_sees_at(parser, 1, "PARTITION (");
}

void parse_describe_history(Parser *parser, Statement *statement) {
    parser_expect(parser, "HISTORY");
    statement->kind = STATEMENT_DESCRIBE_HISTORY;
    parse_target(parser, statement);
    statement->limit = parser_accept(parser, "LIMIT") ? parse_integer(parser) : INT64_MAX;
}

void parse_restore(Parser *parser, Statement *statement) {
    parser_accept(parser, "TABLE");
    parse_target(parser, statement);
    parser_accept(parser, "TO");
    statement->as_of = parse_as_of(parser, &statement->is_as_of_timestamp);
    if (!statement->as_of) {
        parser_syntax_error(parser, "VERSION AS OF or TIMESTAMP AS OF");
    }
}

/* FULL and LITE choose how Delta Lake looks for the files. Here they are always known. */
void parse_vacuum(Parser *parser, Statement *statement) {
    parse_target(parser, statement);
    for (size_t before = SIZE_MAX; before != parser->at;) {
        before = parser->at;
        parser_accept_any(parser, "FULL LITE");
        if (!statement->interval && parser_accept(parser, "RETAIN")) {
            statement->interval = parse_primary(parser);
            parser_expect(parser, "HOURS");
        }
        statement->lazy |= parser_accept(parser, "DRY RUN");
    }
}
