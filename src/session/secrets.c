/* secrets.c: the words of Spark's default redaction pattern, and the values that follow them. */
#include "session/secrets.h"

#include "sql/lexer.h"

bool name_is_secret(Str name) {
    static const char *const words[] = {"secret",    "password",   "token",      "access.key",
                                        "accesskey", "access_key", "credential", "encryption.key"};
    for (size_t word = 0; word < COUNT_OF(words); word++) {
        for (size_t at = 0, size = strlen(words[word]); at + size <= name.size; at++) {
            if (str_is_fold(str_slice(name, at, at + size), words[word])) {
                return true;
            }
        }
    }
    return false;
}

/* A password may hold slashes, as Amazon's keys do. */
Str text_without_logins(Arena *arena, Str text) {
    Buffer out = {.arena = arena};
    for (size_t found; (found = str_find(text, STR("://"))) != SIZE_MAX;) {
        size_t start = found + strlen("://"), end = start, login_end = start;
        char first_mark = 0;
        for (; end < text.size && !strchr(" \t\r\n'\"`", text.data[end]); end++) {
            first_mark = !first_mark && strchr(":/", text.data[end]) ? text.data[end] : first_mark;
            login_end = text.data[end] == '@' && first_mark == ':' ? end : login_end;
        }
        buffer_format(&out, "%.*s%s%.*s", (int)start, text.data, login_end > start ? "(hidden)" : "",
                      STR_ARG(str_slice(text, login_end, end)));
        text = str_slice(text, end, text.size);
    }
    buffer_append(&out, text);
    return buffer_str(&out);
}

/* A name is a string, or words joined by dots. Text that was cut short may end inside the value. */
static Str without_values(Arena *arena, Str text) {
    Lexer lexer = {.text = text};
    Token token = lexer_next(&lexer);
    size_t equals = str_find(text, STR("="));
    if (str_is_fold(token.text, "set") && equals != SIZE_MAX && name_is_secret(str_slice(text, 0, equals))) {
        return arena_format(arena, "%.*s=(hidden)", STR_ARG(str_slice(text, 0, equals)));
    }
    Buffer out = {.arena = arena};
    const char *copied = text.data, *end = text.data + text.size;
    Str name = {0};
    for (bool joins = false; token.kind != TOKEN_END; token = lexer_next(&lexer)) {
        if ((token.kind == TOKEN_STRING || token.kind == TOKEN_UNKNOWN) && name_is_secret(name)) {
            buffer_format(&out, "%.*s'(hidden)'", (int)(token.text.data - copied), copied);
            lexer.at = token.kind == TOKEN_UNKNOWN ? text.size : lexer.at;
            copied = text.data + lexer.at;
            name = (Str){0};
        } else if (name.data && (joins || str_is(token.text, "."))) {
            name.size = (size_t)(token.text.data + token.text.size - name.data);
        } else if (!str_is(token.text, "=")) {
            name = token.text;
        }
        joins = str_is(token.text, ".");
    }
    buffer_append(&out, (Str){copied, (size_t)(end - copied)});
    return buffer_str(&out);
}

Str sql_without_secrets(Arena *arena, Str text) { return text_without_logins(arena, without_values(arena, text)); }
