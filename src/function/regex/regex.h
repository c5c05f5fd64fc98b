/* regex.h: the regular expressions of Java 17. A Regex belongs to one call site, remembers the patterns that it has
 * compiled, and serves one search at a time.
 *
 *     pattern -parse-> tree -+-> program, for the interpreter: any pattern, any text
 *                            +-> PCRE2's machine code: once the pattern has been used a few times, where it suits
 *
 * Matches and groups are parts of the text that was searched. That text may be invalid UTF-8, and a part may begin or
 * end inside a character (see subject.h), so a part becomes a value only through regex_value or regex_append. */
#pragma once

#include "base/text/buffer.h"

typedef struct Regex Regex;

Regex *regex_new(Arena *arena);
/* Compiles `pattern` unless it is remembered. `function` is the name for errors. */
MUST_USE bool regex_use(Regex *regex, Str pattern, const char *function, Error *err);
/* The same for a pattern that must match all of a text, as in Java's Matcher.matches. */
MUST_USE bool regex_use_whole(Regex *regex, Str pattern, const char *function, Error *err);
size_t regex_group_count(const Regex *regex);
/* The number of a named group, or SIZE_MAX. */
size_t regex_group_named(const Regex *regex, Str name);

/* A walk over the matches in `text`. Start with `RegexSearch search = {.regex = regex, .text = text};`. */
typedef struct RegexSearch {
    Regex *regex;
    Str text;
    size_t begin; /* the pattern sees nothing before this offset */
    Str match;    /* the latest; absent when there are no more */
    bool has_begun;
    bool is_ascii; /* known once it has begun */
} RegexSearch;

MUST_USE bool regex_next(RegexSearch *search, Error *err);
/* A group of the latest match; absent if it took no part. */
Str regex_group(const RegexSearch *search, size_t group);

/* A part of the text as the string that Spark returns for it: itself, or a mended copy in `arena`. */
Str regex_value(const RegexSearch *search, Str part, Arena *arena);
/* Builds a string of parts, with any valid UTF-8 between them. regex_finish must follow. */
void regex_append(const RegexSearch *search, Str part, Buffer *out);
void regex_finish(const RegexSearch *search, Buffer *out);
