/* pattern_keys.c: takes each pattern apart, and chooses the literals that are least likely to occur. */
#include "exec/join/search/text/pattern_keys.h"

#include "base/hash.h"
#include "base/memory/growable.h"
#include "function/regex/syntax/required_text.h"
#include "plan/search/patterns.h"
#include "value/utf8.h"

#include <math.h>

enum { MAX_KEYS = INT32_MAX, ROWS_PER_CHECK = 1024, COUNTERS_PER_PIECE = 8 };

/* To guess how likely a text is to have a literal: the places where that can start, and what each byte tells. */
enum { PLACES_IN_TEXT = 32, BITS_PER_BYTE = 3, MOST_TELLING_SIZE = 32 };
/* A key that is less likely than this needs no partner. */
#define RARE_CHANCE 1e-5

typedef struct KeyChooser {
    const IndexRequest *request;
    const PatternSearch *search;
    Arena *scratch;
    Arena *row_scratch;
    Growable texts, uses;
    bool has_alternatives;
    const LikePattern **likes;
    bool tests_likes;
    /* By hash, how many patterns have a piece. One that many share, such as "https://", is common in texts too. */
    uint32_t *counters;
    size_t counter_count;
    Error *err;
} KeyChooser;

typedef struct Piece {
    Str text;
    KeyPlace place;
} Piece;

static uint32_t key_count(const KeyChooser *chooser) { return (uint32_t)(chooser->texts.size / sizeof(Str)); }

static bool add_key(KeyChooser *chooser, Piece piece, uint32_t row, uint32_t partner) {
    if (key_count(chooser) == MAX_KEYS) {
        return error_limit(chooser->err, "The number of patterns in a join", MAX_KEYS);
    }
    KeyUse use = {.place = piece.text.size ? piece.place : KEY_AT_START, .row = row, .partner = partner};
    return growable_append(&chooser->texts, &piece.text, sizeof(Str), chooser->err) &&
           growable_append(&chooser->uses, &use, sizeof(use), chooser->err);
}

/* ---- Regular expressions ---- */

static bool add_regex_keys(KeyChooser *chooser, uint32_t row, Str pattern) {
    RegexTree tree;
    Error raised_by_the_join;
    if (!regex_parse(chooser->row_scratch, pattern, "rlike", &tree, &raised_by_the_join)) {
        chooser->request->unsure[row] = true;
        return true;
    }
    RequiredText required = required_text_of(chooser->row_scratch, &tree);
    chooser->has_alternatives |= required.choices.count > 1;
    for (size_t at = 0; at < required.choices.count; at++) {
        Str literal = required.choices.items[at];
        char *copy = arena_try(chooser->request->arena, literal.size, 1, chooser->err);
        if (!copy) {
            return false;
        }
        Piece piece = {.text = {.data = memcpy(copy, literal.data, literal.size), .size = literal.size},
                       .place = required.starts_text ? KEY_AT_START : KEY_ANYWHERE};
        if (!add_key(chooser, piece, row, NO_KEY)) {
            return false;
        }
    }
    return required.choices.count || add_key(chooser, (Piece){.text = STR("")}, row, NO_KEY);
}

/* ---- LIKE ---- */

/* Start with `PieceWalk walk = {.pattern = pattern};`. */
typedef struct PieceWalk {
    const LikePattern *pattern;
    uint32_t run, at;
} PieceWalk;

/* How many bytes from `at` may match other bytes than themselves. A U+FFFD also matches invalid ones. */
static uint32_t wildcard_size(const LikePattern *pattern, const LikeRun *run, uint32_t at) {
    Str rest = {.data = run->text + at, .size = run->size - at}, replacement = STR("\uFFFD");
    if (pattern->has_replacement && str_starts_with(rest, replacement)) {
        return (uint32_t)replacement.size;
    }
    return rest.data[0] == LIKE_ANY_CHARACTER;
}

/* The next stretch of literal bytes. */
static bool next_piece(PieceWalk *walk, Piece *piece) {
    const LikePattern *pattern = walk->pattern;
    for (; walk->run < pattern->run_count; walk->run++, walk->at = 0) {
        const LikeRun *run = &pattern->runs[walk->run];
        while (walk->at < run->size && wildcard_size(pattern, run, walk->at)) {
            walk->at += wildcard_size(pattern, run, walk->at);
        }
        uint32_t begin = walk->at;
        while (walk->at < run->size && !wildcard_size(pattern, run, walk->at)) {
            walk->at++;
        }
        if (walk->at > begin) {
            bool ends_text = walk->run + 1 == pattern->run_count && walk->at == run->size;
            KeyPlace place = ends_text ? KEY_AT_END : KEY_ANYWHERE;
            *piece = (Piece){.text = {.data = run->text + begin, .size = walk->at - begin},
                             .place = walk->run == 0 && begin == 0 ? KEY_AT_START : place};
            return true;
        }
    }
    return false;
}

/* Whether it is no more than a prefix, a suffix or an infix. */
static bool is_one_piece(const LikePattern *pattern) {
    const LikeRun *first = pattern->runs, *last = first + pattern->run_count - 1;
    if (like_pattern_sees_invalid_bytes(pattern)) {
        return false;
    }
    return (pattern->run_count == 2 && (!first->size || !last->size)) ||
           (pattern->run_count == 3 && !first->size && !last->size);
}

/* The keys of a pattern that is more than one piece are chosen later, when all patterns are known. */
static bool compile_like(KeyChooser *chooser, uint32_t row, Str source) {
    source = utf8_valid(chooser->row_scratch, source);
    void *room = arena_try(chooser->request->arena, like_pattern_size(source), 1, chooser->err);
    if (!room) {
        return false;
    }
    Error raised_by_the_join;
    const LikePattern *pattern = like_pattern_compile(room, source, chooser->search->escape, &raised_by_the_join);
    if (!pattern) {
        chooser->request->unsure[row] = true;
        return true;
    }
    if (is_one_piece(pattern)) {
        Piece piece = {.text = STR("")};
        next_piece(&(PieceWalk){.pattern = pattern}, &piece);
        return add_key(chooser, piece, row, NO_KEY);
    }
    chooser->likes[row] = pattern;
    chooser->tests_likes = true;
    chooser->counter_count += (size_t)COUNTERS_PER_PIECE * pattern->run_count;
    return true;
}

static uint32_t *counter_of(const KeyChooser *chooser, Piece piece) {
    uint64_t hash = hash_combine(hash_bytes(piece.text.data, piece.text.size), piece.place);
    return &chooser->counters[hash % chooser->counter_count];
}

static double chance_of(const KeyChooser *chooser, Piece piece) {
    int bits = BITS_PER_BYTE * (int)MIN(piece.text.size, (size_t)MOST_TELLING_SIZE);
    double shared = (double)(*counter_of(chooser, piece) - 1) / chooser->request->operands.rows;
    return shared + ldexp(piece.place == KEY_ANYWHERE ? PLACES_IN_TEXT : 1, -bits);
}

static bool add_like_keys(KeyChooser *chooser, uint32_t row) {
    Piece piece, best = {.text = STR("")}, second = best;
    double best_chance = INFINITY, second_chance = INFINITY;
    for (PieceWalk walk = {.pattern = chooser->likes[row]}; next_piece(&walk, &piece);) {
        double chance = chance_of(chooser, piece);
        if (chance < best_chance) {
            second = best;
            second_chance = best_chance;
            best = piece;
            best_chance = chance;
        } else if (chance < second_chance) {
            second = piece;
            second_chance = chance;
        }
    }
    if (best_chance < RARE_CHANCE || second_chance >= 1) {
        return add_key(chooser, best, row, NO_KEY);
    }
    uint32_t partner = key_count(chooser);
    return add_key(chooser, second, NO_ROW, NO_KEY) && add_key(chooser, best, row, partner);
}

static bool choose_like_keys(KeyChooser *chooser) {
    uint32_t rows = chooser->request->operands.rows;
    chooser->counters = arena_try(chooser->scratch, chooser->counter_count, sizeof(uint32_t), chooser->err);
    if (!chooser->counters) {
        return false;
    }
    memset(chooser->counters, 0, chooser->counter_count * sizeof(uint32_t));
    for (uint32_t row = 0; row < rows; row++) {
        Piece piece;
        for (PieceWalk walk = {.pattern = chooser->likes[row]}; walk.pattern && next_piece(&walk, &piece);) {
            ++*counter_of(chooser, piece);
        }
    }
    for (uint32_t row = 0; row < rows; row++) {
        if (chooser->likes[row] && !add_like_keys(chooser, row)) {
            return false;
        }
    }
    return true;
}

/* ---- All forms ---- */

static bool add_row(KeyChooser *chooser, uint32_t row, Str pattern) {
    switch (chooser->search->form) {
    case PATTERN_FIRST_CHARACTERS:
        chooser->request->unsure[row] = utf8_valid_size(pattern) < pattern.size;
        return add_key(chooser, (Piece){.text = pattern, .place = KEY_AT_START}, row, NO_KEY);
    case PATTERN_PREFIX: return add_key(chooser, (Piece){.text = pattern, .place = KEY_AT_START}, row, NO_KEY);
    case PATTERN_SUFFIX: return add_key(chooser, (Piece){.text = pattern, .place = KEY_AT_END}, row, NO_KEY);
    case PATTERN_LIKE: return compile_like(chooser, row, pattern);
    case PATTERN_REGEX: return add_regex_keys(chooser, row, pattern);
    default: return add_key(chooser, (Piece){.text = pattern, .place = KEY_ANYWHERE}, row, NO_KEY);
    }
}

static bool add_rows(KeyChooser *chooser) {
    const Batch *operands = &chooser->request->operands;
    for (uint32_t row = 0; row < operands->rows; row++) {
        if (row % ROWS_PER_CHECK == 0 && !cancel_check(chooser->request->cancel, chooser->err)) {
            return false;
        }
        bool has_values = !chooser->request->unsure[row];
        for (size_t column = 0; column < operands->column_count; column++) {
            has_values &= vector_is_valid(operands->columns[column], row);
        }
        if (has_values && !add_row(chooser, row, vector_str_at(operands->columns[0], row))) {
            return false;
        }
        arena_reset(chooser->row_scratch);
    }
    return !chooser->tests_likes || choose_like_keys(chooser);
}

bool pattern_keys_choose(const IndexRequest *request, Arena *scratch, PatternKeys *keys, Error *err) {
    KeyChooser *chooser = ARENA_NEW(scratch, KeyChooser);
    *chooser = (KeyChooser){.request = request,
                            .search = request->search->details,
                            .scratch = scratch,
                            .row_scratch = arena_child(scratch),
                            .err = err};
    growable_init(&chooser->texts, scratch);
    growable_init(&chooser->uses, scratch);
    if (chooser->search->form == PATTERN_LIKE) {
        chooser->likes = arena_try(request->arena, request->operands.rows, sizeof(LikePattern *), err);
        if (!chooser->likes) {
            return false;
        }
        memset(chooser->likes, 0, request->operands.rows * sizeof(LikePattern *));
    }
    if (!add_rows(chooser)) {
        return false;
    }
    *keys = (PatternKeys){.count = key_count(chooser),
                          .texts = chooser->texts.data,
                          .uses = chooser->uses.data,
                          .has_alternatives = chooser->has_alternatives,
                          .likes = chooser->tests_likes ? chooser->likes : NULL};
    return true;
}
