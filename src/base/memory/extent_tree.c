/* extent_tree.c: a treap by address, in which each node knows the largest extent below it. */
#include "base/memory/extent_tree.h"

#include "base/hash.h"

#include <stdlib.h>

struct ExtentNode {
    Extent extent;
    size_t largest;
    ExtentNode *lower;
    ExtentNode *higher;
};

static bool precedes(const char *first, const char *second) { return (uintptr_t)first < (uintptr_t)second; }
static uint64_t priority(const ExtentNode *node) { return hash_integer((uintptr_t)node->extent.start); }
static size_t largest(const ExtentNode *node) { return node ? node->largest : 0; }

static ExtentNode *updated(ExtentNode *node) {
    size_t below = MAX(largest(node->lower), largest(node->higher));
    node->largest = MAX(node->extent.size, below);
    return node;
}

static ExtentNode *join(ExtentNode *lower, ExtentNode *higher) {
    if (!lower || !higher) {
        return lower ? lower : higher;
    }
    if (priority(lower) > priority(higher)) {
        lower->higher = join(lower->higher, higher);
        return updated(lower);
    }
    higher->lower = join(lower, higher->lower);
    return updated(higher);
}

/* `higher` gets the extents that start at `address` or later. */
static void split(ExtentNode *node, const char *address, ExtentNode **lower, ExtentNode **higher) {
    if (!node) {
        *lower = *higher = NULL;
    } else if (precedes(node->extent.start, address)) {
        split(node->higher, address, &node->higher, higher);
        *lower = updated(node);
    } else {
        split(node->lower, address, lower, &node->lower);
        *higher = updated(node);
    }
}

bool extent_tree_insert(ExtentTree *tree, Extent extent) {
    ExtentNode *node = malloc(sizeof(ExtentNode));
    if (!node) {
        return false;
    }
    *node = (ExtentNode){.extent = extent, .largest = extent.size};
    ExtentNode *lower, *higher;
    split(tree->root, extent.start, &lower, &higher);
    tree->root = join(join(lower, node), higher);
    tree->size += extent.size;
    return true;
}

static ExtentNode *without(ExtentNode *node, const char *start) {
    if (node->extent.start == start) {
        ExtentNode *rest = join(node->lower, node->higher);
        free(node);
        return rest;
    }
    ExtentNode **side = precedes(start, node->extent.start) ? &node->lower : &node->higher;
    *side = without(*side, start);
    return updated(node);
}

void extent_tree_remove(ExtentTree *tree, Extent extent) {
    tree->root = without(tree->root, extent.start);
    tree->size -= extent.size;
}

Extent extent_tree_first_fit(const ExtentTree *tree, size_t size) {
    for (const ExtentNode *node = tree->root; node && node->largest >= size;) {
        if (largest(node->lower) >= size) {
            node = node->lower;
        } else if (node->extent.size >= size) {
            return node->extent;
        } else {
            node = node->higher;
        }
    }
    return (Extent){0};
}

Extent extent_tree_first_from(const ExtentTree *tree, const char *address) {
    Extent found = {0};
    for (const ExtentNode *node = tree->root; node;) {
        if (precedes(node->extent.start, address)) {
            node = node->higher;
        } else {
            found = node->extent;
            node = node->lower;
        }
    }
    return found;
}

Extent extent_tree_ending_at(const ExtentTree *tree, const char *address) {
    for (const ExtentNode *node = tree->root; node;) {
        if (extent_end(node->extent) == address) {
            return node->extent;
        }
        node = precedes(extent_end(node->extent), address) ? node->higher : node->lower;
    }
    return (Extent){0};
}
