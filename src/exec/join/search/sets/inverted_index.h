/* inverted_index.h: for each item of the right rows, the rows that have it. Read-only once built.
 *
 * With a formula (plan/search/sets.c), rows go by their positions in `classes`, and items are numbered from the rarest.
 * Without one, a row's position is its number, and only `numbers` and `holders` are set. */
#pragma once

#include "exec/join/search/sets/item_numbers.h"
#include "exec/join/search/sets/size_classes.h"

/* List n is `members` from `starts[n]` to `starts[n + 1]`. Each list rises, and has no repeats. */
typedef struct NumberLists {
    uint32_t *starts, *members;
} NumberLists;

typedef struct InvertedIndex {
    const Search *search;
    uint32_t position_count;
    ItemNumbers numbers;
    NumberLists holders;  /* the positions of each item */
    NumberLists contents; /* the items of each position */
    SizeClasses classes;
    uint32_t *class_of; /* by position */
} InvertedIndex;

MUST_USE const InvertedIndex *inverted_index_build(const IndexRequest *request, Error *err);

/* Whether that side's first operand is one item, and no list of them. */
bool inverted_index_takes_single_item(const Search *search, size_t side);
