/* pattern_index.c: finds the keys that a text has (pattern_keys.h), and then the rows that those lead to.
 *
 * Keys at the start and at the end are found by two tries, and the others by an automaton. */
#include "exec/join/search/text/automaton_scan.h"
#include "exec/join/search/text/pattern_keys.h"
#include "exec/join/search/text/text_memo.h"
#include "plan/search/patterns.h"
#include "value/utf8.h"

/* Rough times in nanoseconds, for a text of a line. */
enum { TRIE_COST = 30, AUTOMATON_COST = 100, LIKE_COST = 15 };

typedef struct Posting {
    uint32_t row;
    uint32_t partner; /* a key that the text must have too, or NO_KEY */
} Posting;

typedef struct PatternIndex {
    PatternForm form;
    const Vector *patterns;
    const LikePattern *const *likes; /* as in PatternKeys */
    bool has_alternatives;
    bool may_split_characters; /* some pattern starts with a byte that can continue a character */
    Trie starts, ends;
    const Automaton *automaton; /* NULL if it would have no keys */
    uint32_t key_count;
    uint32_t *first_postings; /* for each key, and one more. Of equal keys, only one has any */
    Posting *postings;
} PatternIndex;

/* ---- Building ---- */

static bool build_finders(const IndexRequest *request, const PatternKeys *keys, uint32_t *representatives,
                          PatternIndex *index, Error *err) {
    Arena *scratch = arena_child(request->arena);
    uint32_t *chosen = arena_try(scratch, keys->count, sizeof(uint32_t), err);
    Trie infixes;
    Trie *tries[] = {[KEY_AT_START] = &index->starts, [KEY_AT_END] = &index->ends, [KEY_ANYWHERE] = &infixes};
    bool ok = chosen;
    for (KeyPlace place = 0; ok && place < KEY_PLACE_COUNT; place++) {
        TrieRequest trie = {.keys = keys->texts,
                            .chosen.rows = chosen,
                            .is_backward = place == KEY_AT_END,
                            .representatives = representatives,
                            .arena = place == KEY_ANYWHERE ? scratch : request->arena,
                            .cancel = request->cancel};
        for (uint32_t key = 0; key < keys->count; key++) {
            if (keys->uses[key].place == place) {
                chosen[trie.chosen.count++] = key;
            }
        }
        ok = trie_build(&trie, tries[place], err);
    }
    if (ok && infixes.node_count) {
        index->automaton = automaton_build(request->arena, &infixes, request->cancel, err);
        ok = index->automaton;
    }
    arena_free(scratch);
    return ok;
}

static bool build_postings(Arena *arena, const PatternKeys *keys, const uint32_t *representatives, PatternIndex *index,
                           Error *err) {
    uint32_t *firsts = index->first_postings = arena_try(arena, (size_t)keys->count + 1, sizeof(uint32_t), err);
    index->postings = firsts ? arena_try(arena, keys->count, sizeof(Posting), err) : NULL;
    if (!index->postings) {
        return false;
    }
    memset(firsts, 0, ((size_t)keys->count + 1) * sizeof(uint32_t));
    for (uint32_t key = 0; key < keys->count; key++) {
        firsts[representatives[key]] += keys->uses[key].row != NO_ROW;
    }
    for (uint32_t key = 0; key < keys->count; key++) {
        firsts[key + 1] += firsts[key];
    }
    for (uint32_t key = keys->count; key-- > 0;) {
        KeyUse use = keys->uses[key];
        if (use.row != NO_ROW) {
            index->postings[--firsts[representatives[key]]] =
                (Posting){.row = use.row, .partner = use.partner == NO_KEY ? NO_KEY : representatives[use.partner]};
        }
    }
    return true;
}

static bool build_lookups(const IndexRequest *request, Arena *scratch, PatternIndex *index, Error *err) {
    PatternKeys keys;
    if (!pattern_keys_choose(request, scratch, &keys, err)) {
        return false;
    }
    index->likes = keys.likes;
    index->has_alternatives = keys.has_alternatives;
    index->key_count = keys.count;
    for (uint32_t key = 0; key < keys.count; key++) {
        index->may_split_characters |= keys.texts[key].size && (keys.texts[key].data[0] & 0xc0) == 0x80;
    }
    uint32_t *representatives = arena_try(scratch, keys.count, sizeof(uint32_t), err);
    return representatives && build_finders(request, &keys, representatives, index, err) &&
           build_postings(request->arena, &keys, representatives, index, err);
}

static const void *build_index(const IndexRequest *request, Error *err) {
    const PatternSearch *search = request->search->details;
    PatternIndex *index = ARENA_NEW(request->arena, PatternIndex);
    *index = (PatternIndex){.form = search->form, .patterns = request->operands.columns[0]};
    Arena *scratch = arena_child(request->arena);
    bool ok = build_lookups(request, scratch, index, err);
    arena_free(scratch);
    return ok ? index : NULL;
}

static double search_cost(const void *built) {
    const PatternIndex *index = built;
    double cost = TRIE_COST + (index->automaton ? AUTOMATON_COST : 0);
    uint32_t empty_key;
    if (index->likes && trie_find(&index->starts, STR(""), &empty_key)) {
        cost += (double)LIKE_COST * (index->first_postings[empty_key + 1] - index->first_postings[empty_key]);
    }
    return cost;
}

/* ---- One text's rows ---- */

typedef struct PatternCursor {
    const PatternIndex *index;
    IndexProbe probe;
    AutomatonScan *scan;
    KeySet keys;       /* empty between texts */
    uint8_t *is_found; /* for each right row, if any has alternatives. All are false between texts */
    TextMemo *memo;
    const MemoEntry **entries; /* for each left row */
    Str *texts;                /* those that are being searched; absent for a row that needs no search */
} PatternCursor;

/* Whether `part` stands in `text` where one of its characters starts. */
static bool has_characters(Str text, Str part) {
    size_t at = 0;
    for (size_t distance; (distance = str_find(str_slice(text, at, text.size), part)) != SIZE_MAX;) {
        size_t found = at + distance;
        while (at < found) {
            at += utf8_size_at(text, at);
        }
        if (at == found) {
            return true;
        }
    }
    return false;
}

/* Whether a row whose keys the text has is a candidate. `valid` is the text made valid, once that has been needed. */
static bool passes_test(const PatternCursor *cursor, uint32_t row, Str text, Str *valid) {
    const PatternIndex *index = cursor->index;
    if (index->form == PATTERN_CHARACTERS) {
        return has_characters(text, vector_str_at(index->patterns, row));
    }
    const LikePattern *like = index->likes[row];
    if (like && like_pattern_sees_invalid_bytes(like)) {
        *valid = valid->data ? *valid : utf8_valid(cursor->probe.scratch, text);
        return like_pattern_matches(like, *valid);
    }
    return !like || like_pattern_matches(like, text);
}

static bool needs_tests(const PatternIndex *index, Str text) {
    if (index->form == PATTERN_CHARACTERS) {
        return index->may_split_characters || utf8_valid_size(text) < text.size;
    }
    return index->likes;
}

static uint32_t rows_of_keys(PatternCursor *cursor, Str text, uint32_t limit, uint32_t *found) {
    const PatternIndex *index = cursor->index;
    const KeySet *keys = &cursor->keys;
    bool tests = needs_tests(index, text);
    Str valid = {0};
    uint32_t count = 0;
    for (uint32_t at = 0; at < keys->count; at++) {
        const Posting *posting = index->postings + index->first_postings[keys->keys[at]];
        const Posting *end = index->postings + index->first_postings[keys->keys[at] + 1];
        for (; posting < end && count < limit; posting++) {
            if (posting->partner != NO_KEY && !keys->is_member[posting->partner]) {
                continue;
            }
            if (tests && !passes_test(cursor, posting->row, text, &valid)) {
                ++*cursor->probe.rejected;
                continue;
            }
            if (cursor->is_found) {
                if (cursor->is_found[posting->row]) {
                    continue;
                }
                cursor->is_found[posting->row] = true;
            }
            found[count++] = posting->row;
        }
    }
    for (uint32_t at = 0; cursor->is_found && at < count; at++) {
        cursor->is_found[found[at]] = false;
    }
    return count;
}

static uint32_t search_text(PatternCursor *cursor, uint32_t position, uint32_t limit, uint32_t *found) {
    Str text = cursor->texts[position];
    KeySet *keys = &cursor->keys;
    keys->count = trie_find(&cursor->index->starts, text, keys->keys);
    keys->count += trie_find(&cursor->index->ends, text, keys->keys + keys->count);
    for (uint32_t at = 0; at < keys->count; at++) {
        keys->is_member[keys->keys[at]] = true;
    }
    if (cursor->scan) {
        automaton_scan_text(cursor->scan, position, keys);
    }
    uint32_t count = keys->count ? rows_of_keys(cursor, text, limit, found) : 0;
    for (uint32_t at = 0; at < keys->count; at++) {
        keys->is_member[keys->keys[at]] = false;
    }
    return count;
}

/* ---- Cursors ---- */

static uint8_t *try_flags(Arena *arena, size_t count, Error *err) {
    uint8_t *flags = arena_try(arena, count, 1, err);
    return flags ? memset(flags, 0, count) : NULL;
}

static void *open_cursor(const void *built, Arena *arena, Error *err) {
    const PatternIndex *index = built;
    PatternCursor *cursor = ARENA_NEW(arena, PatternCursor);
    *cursor = (PatternCursor){.index = index,
                              .scan = index->automaton ? automaton_scan_new(arena, index->automaton) : NULL,
                              .memo = text_memo_new(arena)};
    cursor->keys.keys = arena_try(arena, index->key_count, sizeof(uint32_t), err);
    cursor->keys.is_member = cursor->keys.keys ? try_flags(arena, index->key_count, err) : NULL;
    if (!cursor->keys.is_member) {
        return NULL;
    }
    if (index->has_alternatives) {
        cursor->is_found = try_flags(arena, index->patterns->count, err);
        return cursor->is_found ? cursor : NULL;
    }
    return cursor;
}

static ALWAYS_INLINE void lower_bytes_body(char *restrict out, const char *restrict bytes, size_t size) {
    for (size_t at = 0; at < size; at++) {
        out[at] = str_lower_byte(bytes[at]);
    }
}
SIMD_PROCEDURE(lower_bytes, (char *out, const char *bytes, size_t size), (out, bytes, size))

/* The keys of regular expressions have small ASCII letters. */
static void lower_texts(Arena *scratch, Str *texts, uint32_t count) {
    for (uint32_t at = 0; at < count; at++) {
        if (texts[at].size) {
            char *lowered = arena_allocate(scratch, texts[at].size);
            lower_bytes(lowered, texts[at].data, texts[at].size);
            texts[at].data = lowered;
        }
    }
}

static void start_texts(PatternCursor *cursor, Str *texts, uint32_t count) {
    if (cursor->index->form == PATTERN_REGEX) {
        lower_texts(cursor->probe.scratch, texts, count);
    }
    cursor->texts = texts;
    if (cursor->scan) {
        automaton_scan_start(cursor->scan, texts, count);
    }
}

static void search_new_entries(PatternCursor *cursor, MemoEntry *entries, uint32_t count) {
    Str *texts = arena_allocate(cursor->probe.scratch, count * sizeof(Str));
    for (uint32_t at = 0; at < count; at++) {
        texts[at] = entries[at].text;
    }
    start_texts(cursor, texts, count);
    uint32_t found[MEMO_MAX_ROWS + 1];
    for (uint32_t at = 0; at < count; at++) {
        text_memo_store(cursor->memo, &entries[at], found, search_text(cursor, at, COUNT_OF(found), found));
    }
}

static bool start_cursor(void *opened, const IndexProbe *probe, UNUSED Error *err) {
    PatternCursor *cursor = opened;
    const Batch *operands = &probe->operands;
    cursor->probe = *probe;
    Str *texts = arena_allocate(probe->scratch, operands->rows * sizeof(Str));
    const StringView *views = operands->columns[0]->values;
    for (uint32_t row = 0; row < operands->rows; row++) {
        bool has_values = !probe->unsure[row];
        for (size_t column = 0; column < operands->column_count; column++) {
            has_values &= vector_is_valid(operands->columns[column], row);
        }
        texts[row] = has_values ? view_str(&views[row]) : (Str){0};
    }
    uint32_t added;
    cursor->entries = arena_allocate(probe->scratch, operands->rows * sizeof(MemoEntry *));
    MemoEntry *entries = text_memo_look_up(cursor->memo, texts, operands->rows, cursor->entries, &added);
    search_new_entries(cursor, entries, added);
    for (uint32_t row = 0; row < operands->rows; row++) {
        if (cursor->entries[row] && cursor->entries[row]->rows) {
            texts[row] = (Str){0};
        }
    }
    start_texts(cursor, texts, operands->rows);
    return true;
}

static uint32_t find_rows(void *opened, uint32_t row, uint32_t *found) {
    PatternCursor *cursor = opened;
    if (cursor->texts[row].data) {
        return search_text(cursor, row, cursor->probe.limit, found);
    }
    const MemoEntry *entry = cursor->entries[row];
    uint32_t count = entry ? MIN(entry->row_count, cursor->probe.limit) : 0;
    for (uint32_t at = 0; at < count; at++) {
        found[at] = entry->rows[at];
    }
    return count;
}

const IndexKind pattern_index = {
    .build = build_index, .cost = search_cost, .open = open_cursor, .start = start_cursor, .find = find_rows};
