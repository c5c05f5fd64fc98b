/* required_text.c: of all the parts that a match must have, takes the one that is least likely to occur by chance. */
#include "function/regex/syntax/required_text.h"

#include "value/utf8.h"

/* Knowing where a literal stands is worth as much as this many more bytes of it. */
enum { BYTES_FOR_START = 2 };

/* The one character of a set, if case is ignored in ASCII; or -1. */
static int32_t folded_member(const CharSet *set) {
    if (set->kind == SET_FOLDED) {
        /* These three letters are also the folded forms of characters beyond ASCII. */
        bool has_others = set->first >= ASCII_COUNT || set->first == 'i' || set->first == 'k' || set->first == 's';
        return has_others ? -1 : set->first;
    }
    if (set->kind == SET_LATIN1) {
        if (set->bits[2] || set->bits[3] || (!set->bits[0] && !set->bits[1])) {
            return -1;
        }
        int32_t first = set->bits[0] ? __builtin_ctzll(set->bits[0]) : 64 + __builtin_ctzll(set->bits[1]);
        int32_t small = char_fold(first, CASE_ASCII);
        int members = __builtin_popcountll(set->bits[0]) + __builtin_popcountll(set->bits[1]);
        return members == 1 + (small != first && char_set_has(set, small)) ? small : -1;
    }
    int32_t member = char_set_only_member(set);
    return member < 0 || member == UTF8_REPLACEMENT || char_is_surrogate(member) ? -1 : char_fold(member, CASE_ASCII);
}

static size_t merit_of(RequiredText required) {
    size_t shortest = required.choices.count ? SIZE_MAX : 0;
    for (size_t at = 0; at < required.choices.count; at++) {
        shortest = MIN(shortest, required.choices.items[at].size);
    }
    return shortest + (shortest && required.starts_text ? BYTES_FOR_START : 0);
}

/* A walk over parts that must match one after another. */
typedef struct SequenceWalk {
    Arena *arena;
    Buffer literal;   /* the characters that are known to come just before this place */
    bool starts_text; /* whether they do */
    RequiredText best;
    size_t best_merit;
} SequenceWalk;

static void consider(SequenceWalk *walk, RequiredText required) {
    size_t merit = merit_of(required);
    if (merit > walk->best_merit) {
        walk->best = required;
        walk->best_merit = merit;
    }
}

static void end_literal(SequenceWalk *walk) {
    if (walk->literal.size) {
        RequiredText required = {.starts_text = walk->starts_text};
        list_push(walk->arena, &required.choices, buffer_str(&walk->literal));
        consider(walk, required);
    }
    walk->literal = (Buffer){.arena = walk->arena};
    walk->starts_text = false;
}

static RequiredText required_by(Arena *arena, const RegexNode *node, bool starts_text);

static RequiredText required_by_choice(Arena *arena, NodeList choices, bool starts_text) {
    RequiredText all = {.starts_text = true};
    for (size_t at = 0; at < choices.count; at++) {
        RequiredText one = required_by(arena, choices.items[at], starts_text);
        if (!one.choices.count) {
            return one;
        }
        list_append(arena, &all.choices, one.choices);
        all.starts_text &= one.starts_text;
    }
    return all;
}

static void walk_over(SequenceWalk *walk, const RegexNode *node) {
    bool is_at_start = walk->starts_text && !walk->literal.size;
    switch (node->kind) {
    case NODE_CHARACTER:
        if (folded_member(node->set) >= 0) {
            utf8_append(&walk->literal, folded_member(node->set));
            return;
        }
        break;
    case NODE_SEQUENCE:
        for (size_t at = 0; at < node->items.count; at++) {
            walk_over(walk, node->items.items[at]);
        }
        return;
    case NODE_GROUP:
    case NODE_ATOMIC: walk_over(walk, node->body); return;
    case NODE_ANCHOR: walk->starts_text |= node->anchor == ANCHOR_TEXT_START && !walk->literal.size; return;
    case NODE_LOOK: return;
    case NODE_CHOICE: consider(walk, required_by_choice(walk->arena, node->items, is_at_start)); break;
    case NODE_REPEAT:
        if (node->repeat.least > 0) {
            walk_over(walk, node->body);
        }
        break;
    default: break;
    }
    end_literal(walk);
}

static RequiredText required_by(Arena *arena, const RegexNode *node, bool starts_text) {
    SequenceWalk walk = {.arena = arena, .literal.arena = arena, .starts_text = starts_text};
    walk_over(&walk, node);
    end_literal(&walk);
    return walk.best;
}

RequiredText required_text_of(Arena *arena, const RegexTree *tree) { return required_by(arena, tree->root, false); }
