/* regex.h: Java's regular expressions, run by PCRE2. A Regex belongs to one call site and remembers its last pattern.
 */
#pragma once

#include "function/function.h"

typedef struct Regex Regex;

Regex *regex_new(Arena *arena);
/* Compiles `pattern` unless it is the last one. `function` is for errors. */
MUST_USE bool regex_use(Regex *regex, Str pattern, const Function *function, Error *err);

/* A walk over the matches in `text`. Start with `RegexSearch search = {regex, text};`. */
typedef struct RegexSearch {
    Regex *regex;
    Str text;
    size_t from;
    Str match; /* the latest; absent when there are no more */
} RegexSearch;

MUST_USE bool regex_next(RegexSearch *search, Error *err);
size_t regex_group_count(const Regex *regex);
/* A group of the latest match; absent if it took no part. */
Str regex_group(const RegexSearch *search, size_t group);
/* The number of a named group, or SIZE_MAX. */
size_t regex_group_named(const Regex *regex, const char *name);
