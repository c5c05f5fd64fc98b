/* regex_cache.c: compiles patterns, and keeps those that return in a hash table. */
#include "function/regex/regex_cache.h"

#include "base/hash.h"

enum {
    MISSES_BEFORE_KEEPING = 8,
    MOST_ROOM = 64 << 20,
    BUDGET_PER_ROOM = 256,
    MACHINE_CODE_SIZE = 4 << 10, /* an allowance for what a pattern takes later, in PCRE2 */
};

struct RegexCacheSlot {
    uint64_t hash;
    CompiledRegex *kept; /* if NULL, `hash` is of a pattern that was seen once */
};

void regex_cache_init(RegexCache *cache, Arena *arena) {
    size_t share = budget_limit(arena_budget(arena)) / BUDGET_PER_ROOM;
    *cache = (RegexCache){.arena = arena, .passing.arena = arena_child(arena), .room = MIN(share, (size_t)MOST_ROOM)};
}

static const RegexNode *anchor_both_ends(Arena *arena, const RegexNode *root) {
    static const RegexNode start = {.kind = NODE_ANCHOR, .anchor = ANCHOR_TEXT_START};
    static const RegexNode end = {.kind = NODE_ANCHOR, .anchor = ANCHOR_TEXT_END};
    RegexNode *group = ARENA_NEW(arena, RegexNode), *whole = ARENA_NEW(arena, RegexNode);
    *group = (RegexNode){.kind = NODE_GROUP, .body = root};
    whole->kind = NODE_SEQUENCE;
    list_push(arena, &whole->items, &start);
    list_push(arena, &whole->items, group);
    list_push(arena, &whole->items, &end);
    return whole;
}

static CompiledRegex *compile(CompiledRegex *compiled, Str pattern, bool is_whole, const char *function, Error *err) {
    Arena *arena = compiled->arena;
    arena_reset(arena);
    *compiled = (CompiledRegex){.arena = arena, .is_whole = is_whole};
    if (!regex_parse(arena, pattern, function, &compiled->tree, err)) {
        return NULL;
    }
    if (is_whole) {
        compiled->tree.root = anchor_both_ends(arena, compiled->tree.root);
    }
    compiled->pattern = arena_str(arena, pattern);
    compiled->program = program_compile(arena, &compiled->tree);
    compiled->interpreted_bounds = ARENA_ARRAY(arena, size_t, 2 * (size_t)compiled->program.group_count);
    return compiled;
}

/* The slot that keeps the pattern, or else the first that keeps none. At most half of them keep one. */
static RegexCacheSlot *find_slot(RegexCache *cache, uint64_t hash, Str pattern, bool is_whole) {
    if (!cache->slots) {
        cache->slot_count = next_power_of_two(2 * (cache->room / MACHINE_CODE_SIZE + 1));
        cache->slots = ARENA_ARRAY(cache->arena, RegexCacheSlot, cache->slot_count);
    }
    for (uint64_t at = hash;; at++) {
        RegexCacheSlot *slot = &cache->slots[at & (cache->slot_count - 1)];
        if (!slot->kept || (slot->hash == hash && compiled_regex_is(slot->kept, pattern, is_whole))) {
            return slot;
        }
    }
}

CompiledRegex *regex_cache_get(RegexCache *cache, Str pattern, bool is_whole, const char *function, Error *err) {
    if (cache->misses < MISSES_BEFORE_KEEPING) {
        cache->misses++;
        return compile(&cache->passing, pattern, is_whole, function, err);
    }
    uint64_t hash = hash_bytes(pattern.data, pattern.size);
    RegexCacheSlot *slot = find_slot(cache, hash, pattern, is_whole);
    if (slot->kept) {
        return slot->kept;
    }
    bool keeps = slot->hash == hash && cache->room >= MACHINE_CODE_SIZE;
    slot->hash = hash;
    CompiledRegex *compiled = compile(&cache->passing, pattern, is_whole, function, err);
    if (!compiled || !keeps) {
        return compiled;
    }
    size_t size = arena_size(compiled->arena) + MACHINE_CODE_SIZE;
    cache->room -= MIN(size, cache->room);
    slot->kept = arena_copy(compiled->arena, compiled, sizeof(*compiled));
    cache->passing = (CompiledRegex){.arena = arena_child(cache->arena)};
    return slot->kept;
}
