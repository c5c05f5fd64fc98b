/* text_memo.c: a hash table that fills once. If it then misses most texts, it is emptied and rests for a while. */
#include "exec/join/search/text/text_memo.h"

#include "base/hash.h"

enum { MAX_ENTRIES = 8192, MAX_BYTES = 2 << 20, BUDGET_PER_MEMO = 256, SLOTS_PER_ENTRY = 4 };
enum { TEXTS_AT_REST = 256 * BATCH_ROWS, TEXTS_PER_VERDICT = BATCH_ROWS };

struct TextMemo {
    Arena *arena;
    uint16_t *slots; /* the position of an entry, from 1. NULL while the memo is empty */
    MemoEntry *entries;
    uint32_t count, capacity;
    size_t room; /* the bytes that are left for texts and rows */
    bool is_full;
    size_t texts_seen, misses; /* since it became full, or since the last verdict */
    size_t texts_to_skip;
};

TextMemo *text_memo_new(Arena *arena) {
    TextMemo *memo = ARENA_NEW(arena, TextMemo);
    memo->arena = arena_child(arena);
    return memo;
}

static void wake(TextMemo *memo) {
    size_t share = budget_limit(arena_budget(memo->arena)) / BUDGET_PER_MEMO;
    memo->room = MIN(share, (size_t)MAX_BYTES);
    memo->capacity = (uint32_t)next_power_of_two(memo->room / (MAX_BYTES / MAX_ENTRIES));
    memo->slots = ARENA_ARRAY(memo->arena, uint16_t, (size_t)memo->capacity * SLOTS_PER_ENTRY);
    memo->entries = arena_allocate(memo->arena, memo->capacity * sizeof(MemoEntry));
}

static void rest_if_useless(TextMemo *memo) {
    if (memo->texts_seen < TEXTS_PER_VERDICT) {
        return;
    }
    if (2 * memo->misses > memo->texts_seen) {
        arena_reset(memo->arena);
        *memo = (TextMemo){.arena = memo->arena, .texts_to_skip = TEXTS_AT_REST};
    }
    memo->texts_seen = memo->misses = 0;
}

static const MemoEntry *entry_for(TextMemo *memo, Str text) {
    uint64_t hash = hash_bytes(text.data, text.size);
    size_t mask = (size_t)memo->capacity * SLOTS_PER_ENTRY - 1, slot = hash & mask;
    memo->texts_seen += memo->is_full;
    for (; memo->slots[slot]; slot = (slot + 1) & mask) {
        const MemoEntry *entry = &memo->entries[memo->slots[slot] - 1];
        if (entry->hash == hash && str_equal(entry->text, text)) {
            return entry;
        }
    }
    if (memo->count == memo->capacity || text.size > memo->room) {
        memo->is_full = true;
        memo->misses++;
        return NULL;
    }
    memo->room -= text.size;
    MemoEntry *entry = &memo->entries[memo->count++];
    *entry = (MemoEntry){.text = arena_str(memo->arena, text), .hash = hash};
    memo->slots[slot] = (uint16_t)memo->count;
    return entry;
}

MemoEntry *text_memo_look_up(TextMemo *memo, const Str *texts, uint32_t count, const MemoEntry **entries,
                             uint32_t *added) {
    rest_if_useless(memo);
    if (memo->texts_to_skip) {
        memo->texts_to_skip -= MIN(memo->texts_to_skip, count);
        memset(entries, 0, count * sizeof(MemoEntry *));
        *added = 0;
        return NULL;
    }
    if (!memo->slots) {
        wake(memo);
    }
    uint32_t known = memo->count;
    for (uint32_t at = 0; at < count; at++) {
        entries[at] = texts[at].data ? entry_for(memo, texts[at]) : NULL;
    }
    *added = memo->count - known;
    return memo->entries + known;
}

void text_memo_store(TextMemo *memo, MemoEntry *entry, const uint32_t *rows, uint32_t count) {
    size_t size = count * sizeof(uint32_t);
    if (count <= MEMO_MAX_ROWS && size <= memo->room) {
        memo->room -= size;
        entry->rows = arena_copy(memo->arena, rows, size);
        entry->row_count = count;
    }
}
