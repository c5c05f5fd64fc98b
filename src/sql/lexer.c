/* lexer.c: splits SQL text into tokens, and undoes the quoting of strings and names. */
#include "sql/lexer.h"

#include <utf8proc.h>

static bool is_digit(int character) { return character >= '0' && character <= '9'; }

/* The byte at `at`, or 0 past the end. */
static int byte_at(Str text, size_t at) { return at < text.size ? (unsigned char)text.data[at] : 0; }

static bool has_at(Str text, size_t at, const char *prefix) {
    return str_starts_with(str_slice(text, at, text.size), str_from(prefix));
}

/* The size of the character beyond ASCII at `at` if its category is in the range, else 0. */
static size_t size_if_in(Str text, size_t at, utf8proc_category_t first, utf8proc_category_t last) {
    utf8proc_int32_t code = 0;
    utf8proc_ssize_t size =
        utf8proc_iterate((const uint8_t *)text.data + at, (utf8proc_ssize_t)(text.size - at), &code);
    return size > 0 && utf8proc_category(code) >= first && utf8proc_category(code) <= last ? (size_t)size : 0;
}

static size_t blank_size(Str text, size_t at) {
    int byte = byte_at(text, at);
    if (byte >= 0x80) {
        return size_if_in(text, at, UTF8PROC_CATEGORY_ZS, UTF8PROC_CATEGORY_ZP);
    }
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static size_t word_character_size(Str text, size_t at) {
    int byte = byte_at(text, at);
    if (byte >= 0x80) {
        return size_if_in(text, at, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LO);
    }
    return is_digit(byte) || byte == '_' || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

/* Each of the following takes the offset at which something starts, and returns the offset after it. */

static size_t word_end(Str text, size_t at) {
    for (size_t size; (size = word_character_size(text, at));) {
        at += size;
    }
    return at;
}

static size_t digits_end(Str text, size_t at) {
    while (is_digit(byte_at(text, at))) {
        at++;
    }
    return at;
}

static size_t line_comment_end(Str text, size_t at) {
    while (at < text.size && text.data[at] != '\n' && text.data[at] != '\r') {
        at += has_at(text, at, "\\\n") ? 2 : 1;
    }
    return at;
}

/* Comments nest, but a hint inside one opens nothing. Returns 0 if it is never closed. */
static size_t bracketed_comment_end(Str text, size_t at) {
    size_t depth = 0;
    while (at < text.size) {
        if (has_at(text, at, "/*") && byte_at(text, at + 2) != '+') {
            depth++;
            at += 2;
        } else if (has_at(text, at, "*/")) {
            at += 2;
            if (--depth == 0) {
                return at;
            }
        } else {
            at++;
        }
    }
    return 0;
}

/* Returns 0 if the quote is never closed. */
static size_t quoted_end(Str text, size_t at, bool raw) {
    char quote = text.data[at++];
    while (at < text.size) {
        char character = text.data[at++];
        bool escapes = character == quote ? byte_at(text, at) == quote : character == '\\' && quote != '`';
        if (escapes && !raw) {
            at++;
        } else if (character == quote) {
            return at;
        }
    }
    return 0;
}

/* Returns 0 where the digits begin a word, as in `1st`. */
static size_t number_end(Str text, size_t start) {
    size_t whole_end = digits_end(text, start);
    size_t at = byte_at(text, whole_end) == '.' ? digits_end(text, whole_end + 1) : whole_end;
    if ((byte_at(text, at) | 0x20) == 'e') {
        size_t digits = at + 1 + (byte_at(text, at + 1) == '+' || byte_at(text, at + 1) == '-');
        at = is_digit(byte_at(text, digits)) ? digits_end(text, digits) : at;
    }
    Str suffix = str_slice(text, at, word_end(text, at));
    bool integral = str_is_fold(suffix, "L") || str_is_fold(suffix, "S") || str_is_fold(suffix, "Y");
    bool fractional = str_is_fold(suffix, "D") || str_is_fold(suffix, "F") || str_is_fold(suffix, "BD");
    if (!suffix.size || fractional || (integral && at == whole_end)) {
        return at + suffix.size;
    }
    return whole_end > start && byte_at(text, whole_end) == '.' ? whole_end : 0;
}

/* `>` never joins another `>`, because two of them may close two types. The parser finds the shifts. */
static size_t symbol_end(Lexer *lexer, size_t at) {
    static const char *const long_symbols[] = {"<=>", "/*+", "<=", ">=", "<>", "!=", "!>", "!<",
                                               "==",  "||",  "|>", "<<", "::", "->", "=>"};
    if (lexer->in_hint && has_at(lexer->text, at, "*/")) {
        lexer->in_hint = false;
        return at + 2;
    }
    for (size_t index = 0; index < COUNT_OF(long_symbols); index++) {
        if (long_symbols[index][0] == lexer->text.data[at] && has_at(lexer->text, at, long_symbols[index])) {
            lexer->in_hint |= long_symbols[index][0] == '/';
            return at + strlen(long_symbols[index]);
        }
    }
    return lexer->text.data[at] && strchr("()[]<>,.;:=+-*/%~&|^!?", lexer->text.data[at]) ? at + 1 : 0;
}

static Token take(Lexer *lexer, TokenKind kind, size_t end) {
    if (end == 0 && kind != TOKEN_END) {
        kind = TOKEN_UNKNOWN;
        end = lexer->at + 1;
        while ((byte_at(lexer->text, end) & 0xc0) == 0x80) {
            end++;
        }
    }
    Token token = {.kind = kind, .text = str_slice(lexer->text, lexer->at, end)};
    lexer->at = end;
    return token;
}

/* False at a comment that is never closed. */
static bool skip_blanks_and_comments(Lexer *lexer) {
    for (;;) {
        size_t end = lexer->at + blank_size(lexer->text, lexer->at);
        if (has_at(lexer->text, lexer->at, "--")) {
            end = line_comment_end(lexer->text, lexer->at);
        } else if (has_at(lexer->text, lexer->at, "/*") && byte_at(lexer->text, lexer->at + 2) != '+') {
            end = bracketed_comment_end(lexer->text, lexer->at);
            if (end == 0) {
                return false;
            }
        }
        if (end == lexer->at) {
            return true;
        }
        lexer->at = end;
    }
}

Token lexer_next(Lexer *lexer) {
    lexer->text = lexer->text.data ? lexer->text : STR("");
    Str text = lexer->text;
    if (!skip_blanks_and_comments(lexer)) {
        return take(lexer, TOKEN_OPEN_COMMENT, text.size);
    }
    size_t at = lexer->at;
    int first = byte_at(text, at);
    int second = byte_at(text, at + 1);
    if (at == text.size) {
        return take(lexer, TOKEN_END, at);
    }
    if (first == '\'' || first == '"' || first == '`') {
        return take(lexer, first == '`' ? TOKEN_QUOTED_NAME : TOKEN_STRING, quoted_end(text, at, false));
    }
    if ((first | 0x20) == 'r' && (second == '\'' || second == '"')) {
        return take(lexer, TOKEN_STRING, quoted_end(text, at + 1, true));
    }
    size_t end = is_digit(first) || (first == '.' && is_digit(second)) ? number_end(text, at) : 0;
    if (end) {
        return take(lexer, TOKEN_NUMBER, end);
    }
    end = word_end(text, at);
    return end > at ? take(lexer, TOKEN_WORD, end) : take(lexer, TOKEN_SYMBOL, symbol_end(lexer, at));
}

/* The value of exactly `count` digits at `at`, or -1. */
static int64_t read_digits(Str text, size_t at, size_t count, int base) {
    int64_t value = 0;
    for (size_t index = 0; index < count; index++) {
        int byte = byte_at(text, at + index);
        int digit = is_digit(byte) ? byte - '0' : (byte | 0x20) - 'a' + 10;
        if ((!is_digit(byte) && digit < 10) || digit >= base) {
            return -1;
        }
        value = value * base + digit;
    }
    return value;
}

/* Reads \uXXXX, two of them that form a surrogate pair, \UXXXXXXXX or \ooo. Returns its size, or 0. */
static size_t read_numeric_escape(Str text, size_t at, int64_t *code) {
    int letter = byte_at(text, at + 1);
    if (letter == '0' || letter == '1') {
        *code = read_digits(text, at + 1, 3, 8);
        return *code < 0 ? 0 : 4;
    }
    size_t digits = letter == 'u' ? 4 : 8;
    *code = letter == 'u' || letter == 'U' ? read_digits(text, at + 2, digits, 16) : -1;
    if (*code >= 0xd800 && *code < 0xdc00 && letter == 'u' && has_at(text, at + 6, "\\u")) {
        int64_t low = read_digits(text, at + 8, 4, 16);
        if (low >= 0xdc00 && low < 0xe000) {
            *code = 0x10000 + ((*code - 0xd800) << 10) + (low - 0xdc00);
            return 12;
        }
    }
    return *code < 0 ? 0 : digits + 2;
}

/* Appends what the backslash at `at` begins, and returns the offset after it. */
static size_t append_escape(Buffer *out, Str text, size_t at) {
    int64_t code = 0;
    size_t size = read_numeric_escape(text, at, &code);
    if (size) {
        uint8_t bytes[4];
        bool valid = code <= 0x10ffff && utf8proc_codepoint_valid((utf8proc_int32_t)code);
        buffer_append_bytes(out, bytes, (size_t)utf8proc_encode_char(valid ? (utf8proc_int32_t)code : '?', bytes));
        return at + size;
    }
    static const char letters[] = "0bnrtZ";
    static const char meanings[] = "\0\b\n\r\t\x1a";
    char letter = text.data[at + 1];
    const char *known = letter ? strchr(letters, letter) : NULL;
    if (letter == '%' || letter == '_') { /* left for LIKE to undo */
        buffer_append_char(out, '\\');
    }
    buffer_append_char(out, known ? meanings[known - letters] : letter);
    return at + 2;
}

Str token_value(Arena *arena, Token token) {
    if (token.kind != TOKEN_STRING && token.kind != TOKEN_QUOTED_NAME) {
        return arena_str(arena, token.text);
    }
    char quote = token.text.data[0];
    if ((quote | 0x20) == 'r') {
        return arena_str(arena, str_slice(token.text, 2, token.text.size - 1));
    }
    Str body = str_slice(token.text, 1, token.text.size - 1);
    Buffer out = {.arena = arena};
    for (size_t at = 0; at < body.size;) {
        if (body.data[at] == '\\' && token.kind == TOKEN_STRING) {
            at = append_escape(&out, body, at);
        } else {
            buffer_append_char(&out, body.data[at]);
            at += body.data[at] == quote ? 2 : 1;
        }
    }
    return buffer_str(&out);
}

/* ---- Scripts. ---- */

static bool is_semicolon(Token token) { return token.kind == TOKEN_SYMBOL && str_is(token.text, ";"); }

static bool opens_quote(Token token) { return token.kind == TOKEN_UNKNOWN && strchr("'\"`", token.text.data[0]); }

Str lexer_next_statement(Lexer *lexer, bool *closed) {
    Token token;
    do {
        token = lexer_next(lexer);
    } while (is_semicolon(token));
    if (token.kind == TOKEN_END) {
        return (Str){0};
    }
    const char *start = token.text.data;
    while (token.kind != TOKEN_END && !is_semicolon(token)) {
        lexer->at = opens_quote(token) ? lexer->text.size : lexer->at;
        token = lexer_next(lexer);
    }
    *closed = token.kind != TOKEN_END;
    return str_trim((Str){.data = start, .size = (size_t)(lexer->text.data + lexer->at - *closed - start)});
}
