/* extent_tree.h: free ranges of addresses, in address order. Private to heap.c.
 *
 * Every call takes logarithmic time. The tree is kept apart from the ranges, so it never touches their pages. */
#pragma once

#include "base/common.h"

typedef struct Extent {
    char *start;
    size_t size;
} Extent;

static inline char *extent_end(Extent extent) { return extent.start + extent.size; }

typedef struct ExtentNode ExtentNode;

/* All zeros is an empty one. */
typedef struct ExtentTree {
    ExtentNode *root;
    size_t size; /* of all its extents */
} ExtentTree;

/* The extent neither overlaps nor touches one of the tree's. False if malloc has no room. */
MUST_USE bool extent_tree_insert(ExtentTree *tree, Extent extent);
/* The extent is one of the tree's, whole. */
void extent_tree_remove(ExtentTree *tree, Extent extent);

/* Each of these gives an extent of size 0 if there is none. */
Extent extent_tree_first_fit(const ExtentTree *tree, size_t size);
Extent extent_tree_first_from(const ExtentTree *tree, const char *address);
Extent extent_tree_ending_at(const ExtentTree *tree, const char *address);
