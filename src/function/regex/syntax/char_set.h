/* char_set.h: sets of code points, as a pattern's classes spell them. A set is a formula that is evaluated for one
 * character at a time, so building one never enumerates Unicode. Sets live in the arena that they are made in. */
#pragma once

#include "base/memory/arena.h"

enum { CODE_POINT_MAX = 0x10ffff, ASCII_COUNT = 128, LATIN1_COUNT = 256 };

/* Which other characters a letter also stands for. */
typedef enum CaseRule { CASE_EXACT, CASE_ASCII, CASE_UNICODE } CaseRule;

typedef enum CharSetKind {
    SET_RANGE,      /* from `first` to `last`, under `case_rule` */
    SET_FOLDED,     /* all that char_fold turns into `first` */
    SET_LATIN1,     /* `bits` */
    SET_CATEGORIES, /* `categories` has bit n for utf8proc's general category n */
    SET_TEST,       /* `test(code_point, first)` */
    SET_UNION,
    SET_INTERSECTION,
    SET_COMPLEMENT, /* of `left` */
} CharSetKind;

typedef bool CharTest(int32_t code_point, int32_t argument);

typedef struct CharSet CharSet;
struct CharSet {
    CharSetKind kind;
    CaseRule case_rule;
    /* Java takes it to have no member beyond U+FFFF. That decides where a search may start: see RegexTree. */
    bool is_narrow;
    int32_t first, last;
    uint32_t categories;
    uint64_t bits[LATIN1_COUNT / 64];
    CharTest *test;
    const CharSet *left, *right;
    /* How deep char_set_has recurses, and how many sets it visits, at most. */
    size_t depth, cost;
};

bool char_set_has(const CharSet *set, int32_t code_point);
/* False may also mean that it is not known. */
bool char_set_is_ascii(const CharSet *set);
/* The member of a set that is one literal character, or -1. */
int32_t char_set_only_member(const CharSet *set);

const CharSet *char_set_range(Arena *arena, int32_t first, int32_t last, CaseRule rule);
/* A literal character. Java folds one that has literal neighbours (`in_word`) a little further than one alone. */
const CharSet *char_set_literal(Arena *arena, int32_t code_point, CaseRule rule, bool in_word);
/* `ranges` lists first and last characters in turn, and ends at -1. */
const CharSet *char_set_of_ranges(Arena *arena, const int32_t *ranges);
const CharSet *char_set_categories(Arena *arena, uint32_t categories);
const CharSet *char_set_test(Arena *arena, CharTest *test, int32_t argument);

/* Either may be NULL, for no set. */
const CharSet *char_set_union(Arena *arena, const CharSet *left, const CharSet *right);
const CharSet *char_set_intersection(Arena *arena, const CharSet *left, const CharSet *right);
const CharSet *char_set_complement(Arena *arena, const CharSet *set);

/* An empty set, and adding to it. The second is false, and adds nothing, if the character or one of its other cases
 * lies beyond Latin-1. */
CharSet *char_set_latin1(Arena *arena);
bool char_set_add_latin1(CharSet *set, int32_t code_point, CaseRule rule);

/* By Unicode's mappings of one character to one: to upper case, then to lower. */
int32_t char_fold(int32_t code_point, CaseRule rule);
bool char_is_in(int32_t code_point, uint32_t categories);

#define CATEGORY(name) (UINT32_C(1) << UTF8PROC_CATEGORY_##name)
#define CASED_LETTERS (CATEGORY(LU) | CATEGORY(LL) | CATEGORY(LT))
#define LETTERS (CASED_LETTERS | CATEGORY(LM) | CATEGORY(LO))

static inline bool char_is_high_surrogate(int32_t unit) { return unit >= 0xd800 && unit <= 0xdbff; }
static inline bool char_is_low_surrogate(int32_t unit) { return unit >= 0xdc00 && unit <= 0xdfff; }
static inline bool char_is_surrogate(int32_t unit) { return unit >= 0xd800 && unit <= 0xdfff; }
static inline bool char_is_wide(int32_t code_point) { return code_point > 0xffff; }
static inline int32_t char_high_half(int32_t code_point) { return 0xd800 + ((code_point - 0x10000) >> 10); }
static inline int32_t char_low_half(int32_t code_point) { return 0xdc00 + (code_point & 0x3ff); }
static inline int32_t char_of_pair(int32_t high, int32_t low) {
    return 0x10000 + ((high & 0x3ff) << 10) + (low & 0x3ff);
}
static inline bool char_ends_line(int32_t code_point) {
    return code_point == '\n' || code_point == '\r' || code_point == 0x85 || code_point == 0x2028 ||
           code_point == 0x2029;
}
