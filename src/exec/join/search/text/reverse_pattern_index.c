/* reverse_pattern_index.c: for patterns on the left and texts on the right. It builds a pattern index over each batch
 * of left rows, passes all the texts through that, and keeps the pairs. So a text is read once for each batch.
 *
 * The room for pairs is bounded. When it is full, the patterns with the most become unsure: they match so often that
 * testing every text is not much more work. */
#include "base/memory/growable.h"
#include "exec/join/search/index.h"

enum {
    LEAST_PATTERNS = 4, /* fewer are quicker to seek one by one */
    LEAST_PAIRS = 16 * BATCH_ROWS,
    PAIRS_PER_TEXT = 8,
    BUDGET_PER_PAIRS = 64,
    PATTERN_NANOSECONDS = 500,
    TEXT_NANOSECONDS = 100,
};

typedef struct MatchedPair {
    uint32_t pattern, text;
} MatchedPair;

typedef struct ReverseCursor {
    const IndexRequest *texts;
    size_t most_pairs;
    IndexProbe probe;
    Growable pairs;
    uint32_t open_patterns;      /* those that have not reached the probe's limit */
    uint32_t counts[BATCH_ROWS]; /* of each pattern's pairs */
    uint32_t starts[BATCH_ROWS]; /* in `matches` */
    uint32_t *matches;           /* texts, by pattern */
} ReverseCursor;

static const void *build_index(const IndexRequest *request, UNUSED Error *err) {
    return arena_copy(request->arena, request, sizeof(*request));
}

static double search_cost(const void *index) {
    const IndexRequest *texts = index;
    return PATTERN_NANOSECONDS + (double)TEXT_NANOSECONDS * texts->operands.rows / BATCH_ROWS;
}

static void *open_cursor(const void *index, Arena *arena, UNUSED Error *err) {
    ReverseCursor *cursor = ARENA_NEW(arena, ReverseCursor);
    cursor->texts = index;
    size_t share = MIN(budget_limit(arena_budget(arena)) / BUDGET_PER_PAIRS / sizeof(MatchedPair), (size_t)INT32_MAX);
    size_t wanted = MIN((size_t)PAIRS_PER_TEXT * cursor->texts->operands.rows, share);
    cursor->most_pairs = MAX(wanted, (size_t)LEAST_PAIRS);
    growable_init(&cursor->pairs, arena);
    return cursor;
}

static size_t pair_count(const ReverseCursor *cursor) { return cursor->pairs.size / sizeof(MatchedPair); }

/* Gives up each pattern that has over half of an even share, which frees at least half of the room. */
static void drop_frequent_patterns(ReverseCursor *cursor) {
    MatchedPair *pairs = cursor->pairs.data;
    size_t count = pair_count(cursor), kept = 0, most = count / cursor->probe.operands.rows / 2;
    for (size_t at = 0; at < count; at++) {
        if (cursor->counts[pairs[at].pattern] > most) {
            cursor->probe.unsure[pairs[at].pattern] = true;
        } else {
            pairs[kept++] = pairs[at];
        }
    }
    cursor->pairs.size = kept * sizeof(MatchedPair);
}

static bool add_pairs(ReverseCursor *cursor, uint32_t text, Selection patterns, Error *err) {
    MatchedPair *pairs = growable_reserve(&cursor->pairs, patterns.count * sizeof(MatchedPair), err);
    if (!pairs) {
        return false;
    }
    for (uint32_t at = 0; at < patterns.count; at++) {
        uint32_t pattern = patterns.rows[at];
        if (!cursor->probe.unsure[pattern] && cursor->counts[pattern] < cursor->probe.limit) {
            *pairs++ = (MatchedPair){.pattern = pattern, .text = text};
            cursor->pairs.size += sizeof(MatchedPair);
            cursor->open_patterns -= ++cursor->counts[pattern] == cursor->probe.limit;
        }
    }
    if (pair_count(cursor) >= cursor->most_pairs) {
        drop_frequent_patterns(cursor);
    }
    return true;
}

/* Searches for a batch of texts from `first` on, by a cursor on the index of the patterns. */
static bool match_batch(ReverseCursor *cursor, void *search, uint32_t first, Arena *scratch, Error *err) {
    const IndexRequest *texts = cursor->texts;
    IndexProbe probe = {
        .operands = batch_slice(scratch, &texts->operands, first, MIN(texts->operands.rows - first, BATCH_ROWS)),
        .unsure = texts->unsure + first, /* a pattern index only reads these */
        .limit = UINT32_MAX,
        .rejected = cursor->probe.rejected,
        .scratch = scratch,
        .cancel = cursor->probe.cancel};
    for (size_t at = 0; at < probe.operands.column_count; at++) {
        probe.operands.columns[at] = vector_flatten(scratch, probe.operands.columns[at]);
    }
    if (!cancel_check(cursor->probe.cancel, err) || !pattern_index.start(search, &probe, err)) {
        return false;
    }
    uint32_t found[BATCH_ROWS + INDEX_SPARE_ROOM];
    for (uint32_t row = 0; row < probe.operands.rows; row++) {
        Selection patterns = {.rows = found, .count = probe.unsure[row] ? 0 : pattern_index.find(search, row, found)};
        if (patterns.count && !add_pairs(cursor, first + row, patterns, err)) {
            return false;
        }
    }
    return true;
}

static bool match_texts(ReverseCursor *cursor, Arena *arena, Error *err) {
    const IndexRequest *texts = cursor->texts;
    IndexRequest patterns = {.search = texts->search,
                             .operands = cursor->probe.operands,
                             .unsure = cursor->probe.unsure,
                             .arena = arena,
                             .cancel = cursor->probe.cancel};
    const void *index = pattern_index.build(&patterns, err);
    void *search = index ? pattern_index.open(index, arena, err) : NULL;
    Arena *scratch = arena_child(arena);
    bool ok = search;
    for (size_t first = 0; ok && first < texts->operands.rows && cursor->open_patterns; first += BATCH_ROWS) {
        arena_reset(scratch);
        ok = match_batch(cursor, search, (uint32_t)first, scratch, err);
    }
    return ok;
}

static bool group_by_pattern(ReverseCursor *cursor, Error *err) {
    const MatchedPair *pairs = cursor->pairs.data;
    cursor->matches = arena_try(cursor->probe.scratch, pair_count(cursor), sizeof(uint32_t), err);
    if (!cursor->matches) {
        return false;
    }
    uint32_t end = 0;
    for (uint32_t pattern = 0; pattern < cursor->probe.operands.rows; pattern++) {
        end += cursor->probe.unsure[pattern] ? 0 : cursor->counts[pattern];
        cursor->starts[pattern] = end;
    }
    for (size_t at = pair_count(cursor); at-- > 0;) {
        cursor->matches[--cursor->starts[pairs[at].pattern]] = pairs[at].text;
    }
    return true;
}

static bool start_cursor(void *opened, const IndexProbe *probe, Error *err) {
    ReverseCursor *cursor = opened;
    if (probe->operands.rows < LEAST_PATTERNS) {
        memset(probe->unsure, true, probe->operands.rows);
        return true;
    }
    cursor->probe = *probe;
    cursor->pairs.size = 0;
    cursor->open_patterns = probe->operands.rows;
    memset(cursor->counts, 0, sizeof(cursor->counts));
    Arena *arena = arena_child(probe->scratch);
    bool ok = match_texts(cursor, arena, err);
    arena_free(arena);
    return ok && group_by_pattern(cursor, err);
}

static uint32_t find_rows(void *opened, uint32_t row, uint32_t *found) {
    const ReverseCursor *cursor = opened;
    memcpy(found, cursor->matches + cursor->starts[row], cursor->counts[row] * sizeof(uint32_t));
    return cursor->counts[row];
}

const IndexKind reverse_pattern_index = {
    .build = build_index, .cost = search_cost, .open = open_cursor, .start = start_cursor, .find = find_rows};
