/* transaction.c: BEGIN, COMMIT and ROLLBACK. */
#include "sql/grammar.h"
#include "sql/statement/rules.h"

static bool sees_end(const Parser *parser) {
    return parser_peek(parser, 0).kind == TOKEN_END || parser_sees(parser, ";");
}

/* Anything else after BEGIN is the first statement of a compound, which END closes. */
void parse_begin(Parser *parser, UNUSED Statement *statement) {
    if (!parser_accept_any(parser, "TRANSACTION WORK") && !sees_end(parser)) {
        parser_unsupported(parser, "BEGIN ... END");
    }
}

void parse_transaction_end(Parser *parser, UNUSED Statement *statement) {
    (void)parser_accept_any(parser, "TRANSACTION WORK");
    if (parser_sees(parser, "TO") || parser_sees(parser, "AND")) {
        parser_unsupported(parser, "savepoints and chained transactions");
    }
}
