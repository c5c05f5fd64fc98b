/* lexer.h: SQL text to tokens. It never fails and allocates nothing: what is no token is one of its own kind, for the
 * parser to refuse. Keywords are words like any other, because Spark reserves almost none. */
#pragma once

#include "base/text/buffer.h"

typedef enum TokenKind {
    TOKEN_END,
    TOKEN_WORD,         /* a keyword or a bare identifier */
    TOKEN_QUOTED_NAME,  /* `a b` */
    TOKEN_STRING,       /* 'a', "a" or r'a' */
    TOKEN_NUMBER,       /* with no sign, and with its suffix: 1, 1.5e3, 10L */
    TOKEN_SYMBOL,       /* an operator or punctuation; also the two ends of a hint */
    TOKEN_OPEN_COMMENT, /* a bracketed comment that runs to the end of the text */
    TOKEN_UNKNOWN,      /* any other character, such as a quote that is never closed */
} TokenKind;

/* `text` is as written, with any quotes, and points into the lexer's text. */
typedef struct Token {
    TokenKind kind;
    Str text;
} Token;

/* Start with `Lexer lexer = {.text = text};`. */
typedef struct Lexer {
    Str text;
    size_t at;
    bool in_hint;
} Lexer;

/* Skips blanks and comments. At the end it gives TOKEN_END again and again. */
Token lexer_next(Lexer *lexer);
/* The next statement of a script, from its first token to before its semicolon; absent at the end. `*closed` says
 * whether it has a semicolon. A quote that is never closed takes all the rest. */
Str lexer_next_statement(Lexer *lexer, bool *closed);

/* What a string, a quoted name or a word stands for: a NUL-terminated copy with quotes and escapes undone. */
Str token_value(Arena *arena, Token token);
