/* completion.c: asks the session for its names, with SHOW. */
#include "cli/terminal/completion.h"

#include "command/session_run.h"
#include "sql/lexer.h"

static const char *const keywords[] = {
    "SELECT",   "FROM",     "WHERE",   "GROUP",     "ORDER",     "HAVING", "LIMIT",     "JOIN",    "DISTINCT",
    "UNION",    "WITH",     "INSERT",  "OVERWRITE", "PARTITION", "CREATE", "TEMPORARY", "TABLE",   "VIEW",
    "DATABASE", "DESCRIBE", "EXPLAIN", "ANALYZE",   "SHOW",      "CACHE",  "UNCACHE",   "BETWEEN", "LATERAL",
};

typedef struct Names {
    Arena *arena;
    size_t column;
    StrList found;
} Names;

static void choose_column(void *context, ResultShape shape) {
    ((Names *)context)->column = shape.style == RESULT_NAMES;
}

static bool keep_names(void *context, const Batch *batch, UNUSED Error *err) {
    Names *names = context;
    for (size_t row = 0; row < batch->rows; row++) {
        list_push(names->arena, &names->found,
                  arena_str(names->arena, vector_str_at(batch->columns[names->column], row)));
    }
    return true;
}

/* A name that is not known has nothing to offer, so failures are dropped. */
static StrList show(Arena *arena, Session *session, const char *what, Str name) {
    Names names = {.arena = arena};
    Str text = arena_format(arena, "SHOW %s %.*s", what, STR_ARG(name));
    ResultSink sink = {.begin = choose_column, .receive = keep_names, .context = &names};
    return session_probe_sql(session, text, sink) ? names.found : (StrList){0};
}

static bool is_name(Token token) { return token.kind == TOKEN_WORD || token.kind == TOKEN_QUOTED_NAME; }

static bool introduces_table(Token token) {
    return str_is_fold(token.text, "from") || str_is_fold(token.text, "join") || str_is_fold(token.text, "table") ||
           str_is_fold(token.text, "into") || str_is_fold(token.text, "update") || str_is(token.text, ",");
}

static void add_members(Arena *arena, Session *session, Str statement, StrList *names) {
    Lexer lexer = {.text = statement};
    for (Token before = {0}, token; (token = lexer_next(&lexer)).kind != TOKEN_END; before = token) {
        if (!is_name(token) || !introduces_table(before)) {
            continue;
        }
        Lexer ahead = lexer;
        Str name = token.text;
        if (str_is(lexer_next(&ahead).text, ".")) {
            list_append(arena, names, show(arena, session, "TABLES IN", name));
            Token table = lexer_next(&ahead);
            name = is_name(table) ? arena_format(arena, "%.*s.%.*s", STR_ARG(name), STR_ARG(table.text)) : name;
        }
        list_append(arena, names, show(arena, session, "COLUMNS IN", name));
    }
}

StrList completion_list(Arena *arena, Session *session, Str statement, Str prefix) {
    StrList names = show(arena, session, "TABLES", STR("")), matches = {0};
    list_append(arena, &names, show(arena, session, "DATABASES", STR("")));
    list_append(arena, &names, show(arena, session, "FUNCTIONS", STR("")));
    add_members(arena, session, statement, &names);
    bool is_upper = prefix.size && prefix.data[0] != str_lower_byte(prefix.data[0]);
    for (size_t at = 0; at < COUNT_OF(keywords); at++) {
        list_push(arena, &names, is_upper ? str_from(keywords[at]) : arena_lower(arena, str_from(keywords[at])));
    }
    for (const Str *name = names.items; name < names.items + names.count; name++) {
        if (name->size >= prefix.size && str_equal_fold(str_slice(*name, 0, prefix.size), prefix)) {
            list_push(arena, &matches, *name);
        }
    }
    return matches;
}
