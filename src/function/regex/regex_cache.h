/* regex_cache.h: the compiled patterns of one call site. For regex.c alone.
 *
 * In a join, or under a column of rules, the same patterns come round again and again. One that is seen twice is kept,
 * until the cache has its share of the memory budget. None is evicted: if they come in a cycle that is longer than the
 * cache, evicting would lose each just before its next use. */
#pragma once

#include "function/regex/jit.h"
#include "function/regex/program.h"

typedef struct CompiledRegex {
    Arena *arena; /* holds what follows */
    Str pattern;  /* absent if there is none */
    bool is_whole;
    RegexTree tree;
    Program program;
    size_t *interpreted_bounds;
    size_t bytes_searched;
    Jit *jit;
} CompiledRegex;

typedef struct RegexCacheSlot RegexCacheSlot;

typedef struct RegexCache {
    Arena *arena;
    CompiledRegex passing; /* the latest pattern that is not kept */
    size_t misses;
    size_t room; /* the bytes that are left for kept patterns */
    RegexCacheSlot *slots;
    size_t slot_count;
} RegexCache;

void regex_cache_init(RegexCache *cache, Arena *arena);

static inline bool compiled_regex_is(const CompiledRegex *compiled, Str pattern, bool is_whole) {
    return compiled->pattern.data && compiled->is_whole == is_whole && str_equal(compiled->pattern, pattern);
}

/* The result is valid until the next call. `function` is the name for errors. */
MUST_USE CompiledRegex *regex_cache_get(RegexCache *cache, Str pattern, bool is_whole, const char *function,
                                        Error *err);
