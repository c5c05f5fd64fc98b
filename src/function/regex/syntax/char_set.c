/* char_set.c: building sets of characters, and testing for their members. */
#include "function/regex/syntax/char_set.h"

#include <utf8proc.h>

enum { SHARP_S = 0xdf, MICRO_SIGN = 0xb5, Y_WITH_DIAERESIS = 0xff, A_WITH_RING = 0xe5 };

/* utf8proc maps the sharp s to a capital, and Unicode does not. */
static int32_t char_upper(int32_t code_point) {
    return code_point == SHARP_S ? code_point : utf8proc_toupper(code_point);
}

int32_t char_fold(int32_t code_point, CaseRule rule) {
    if (rule == CASE_EXACT) {
        return code_point;
    }
    if (code_point < ASCII_COUNT) {
        return str_lower_byte((char)code_point);
    }
    return rule == CASE_UNICODE ? utf8proc_tolower(char_upper(code_point)) : code_point;
}

bool char_is_in(int32_t code_point, uint32_t categories) { return categories >> utf8proc_category(code_point) & 1; }

static bool is_within(const CharSet *range, int32_t code_point) {
    return code_point >= range->first && code_point <= range->last;
}

static bool range_has(const CharSet *range, int32_t code_point) {
    if (is_within(range, code_point)) {
        return true;
    }
    if (range->case_rule == CASE_EXACT || (range->case_rule == CASE_ASCII && code_point >= ASCII_COUNT)) {
        return false;
    }
    return is_within(range, char_upper(code_point)) || is_within(range, char_fold(code_point, range->case_rule));
}

bool char_set_has(const CharSet *set, int32_t code_point) {
    /* A long class is a chain of unions that leans left. */
    for (; set->kind == SET_UNION; set = set->left) {
        if (char_set_has(set->right, code_point)) {
            return true;
        }
    }
    switch (set->kind) {
    case SET_RANGE: return range_has(set, code_point);
    case SET_FOLDED: return code_point == set->first || char_fold(code_point, CASE_UNICODE) == set->first;
    case SET_LATIN1: return code_point < LATIN1_COUNT && set->bits[code_point / 64] >> code_point % 64 & 1;
    case SET_CATEGORIES: return char_is_in(code_point, set->categories);
    case SET_TEST: return set->test(code_point, set->first);
    case SET_INTERSECTION: return char_set_has(set->left, code_point) && char_set_has(set->right, code_point);
    default: return !char_set_has(set->left, code_point);
    }
}

bool char_set_is_ascii(const CharSet *set) {
    for (; set->kind == SET_UNION; set = set->left) {
        if (!char_set_is_ascii(set->right)) {
            return false;
        }
    }
    switch (set->kind) {
    case SET_RANGE: return set->last < ASCII_COUNT && set->case_rule != CASE_UNICODE;
    case SET_LATIN1: return !set->bits[2] && !set->bits[3];
    case SET_INTERSECTION: return char_set_is_ascii(set->left) || char_set_is_ascii(set->right);
    default: return false;
    }
}

int32_t char_set_only_member(const CharSet *set) {
    return set->kind == SET_RANGE && set->case_rule == CASE_EXACT && set->first == set->last ? set->first : -1;
}

static CharSet *keep(Arena *arena, CharSet set) {
    set.cost++;
    return arena_copy(arena, &set, sizeof(set));
}

const CharSet *char_set_range(Arena *arena, int32_t first, int32_t last, CaseRule rule) {
    bool avoids_surrogates = last < 0xd800 || (first > 0xdfff && !char_is_wide(last));
    return keep(arena, (CharSet){.kind = SET_RANGE,
                                 .case_rule = rule,
                                 .is_narrow = avoids_surrogates && rule == CASE_EXACT,
                                 .first = first,
                                 .last = last});
}

const CharSet *char_set_literal(Arena *arena, int32_t code_point, CaseRule rule, bool in_word) {
    int32_t folded = char_fold(code_point, rule);
    if (rule == CASE_UNICODE && (in_word || folded != char_upper(code_point))) {
        return keep(arena, (CharSet){.kind = SET_FOLDED, .first = folded});
    }
    if (rule == CASE_ASCII && folded >= 'a' && folded <= 'z') {
        CharSet *both_cases = char_set_latin1(arena);
        char_set_add_latin1(both_cases, code_point, rule);
        return both_cases;
    }
    return char_set_range(arena, code_point, code_point, CASE_EXACT);
}

const CharSet *char_set_of_ranges(Arena *arena, const int32_t *ranges) {
    const CharSet *set = NULL;
    for (; ranges[0] >= 0; ranges += 2) {
        set = char_set_union(arena, set, char_set_range(arena, ranges[0], ranges[1], CASE_EXACT));
    }
    return set;
}

const CharSet *char_set_categories(Arena *arena, uint32_t categories) {
    return keep(arena, (CharSet){.kind = SET_CATEGORIES, .categories = categories});
}

const CharSet *char_set_test(Arena *arena, CharTest *test, int32_t argument) {
    return keep(arena, (CharSet){.kind = SET_TEST, .test = test, .first = argument});
}

static const CharSet *combine(Arena *arena, CharSetKind kind, const CharSet *left, const CharSet *right) {
    if (!left || !right) {
        return left ? left : right;
    }
    size_t left_depth = left->depth + (kind != SET_UNION);
    return keep(arena, (CharSet){.kind = kind,
                                 .is_narrow = left->is_narrow && right->is_narrow,
                                 .left = left,
                                 .right = right,
                                 .depth = MAX(left_depth, right->depth + 1),
                                 .cost = left->cost + right->cost});
}

const CharSet *char_set_union(Arena *arena, const CharSet *left, const CharSet *right) {
    return combine(arena, SET_UNION, left, right);
}

const CharSet *char_set_intersection(Arena *arena, const CharSet *left, const CharSet *right) {
    return combine(arena, SET_INTERSECTION, left, right);
}

const CharSet *char_set_complement(Arena *arena, const CharSet *set) {
    return keep(arena, (CharSet){.kind = SET_COMPLEMENT, .left = set, .depth = set->depth + 1, .cost = set->cost});
}

CharSet *char_set_latin1(Arena *arena) { return keep(arena, (CharSet){.kind = SET_LATIN1, .is_narrow = true}); }

/* Such as k, which the Kelvin sign folds to. */
static bool has_case_beyond_latin1(int32_t code_point) {
    int32_t lower = utf8proc_tolower(code_point);
    return lower == 'i' || lower == 'k' || lower == 's' || lower == A_WITH_RING || lower == MICRO_SIGN ||
           lower == Y_WITH_DIAERESIS;
}

static void set_bit(CharSet *set, int32_t code_point) { set->bits[code_point / 64] |= UINT64_C(1) << code_point % 64; }

bool char_set_add_latin1(CharSet *set, int32_t code_point, CaseRule rule) {
    if (code_point >= LATIN1_COUNT || (rule == CASE_UNICODE && has_case_beyond_latin1(code_point))) {
        return false;
    }
    set_bit(set, code_point);
    if (rule == CASE_UNICODE || (rule == CASE_ASCII && code_point < ASCII_COUNT)) {
        set_bit(set, char_upper(code_point));
        set_bit(set, utf8proc_tolower(code_point));
    }
    return true;
}
