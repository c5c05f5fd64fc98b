/* trie.h: a path-compressed trie over some of an array of keys, which finds the keys that start or end a text.
 *
 *     keys "44", "4420", "49"         "4" -+- "44" --- "4420"
 *                                          +- "49"
 *
 * A node's children lie side by side, and after it. Equal keys share a node, and one of them stands for them all. */
#pragma once

#include "base/os/thread.h"
#include "base/text/byte_search.h"
#include "vector/vector.h"

#define NO_KEY UINT32_MAX

typedef struct TrieNode {
    const char *path; /* the `depth` bytes that every key below starts with or, backwards, ends with */
    uint32_t depth;
    uint32_t key; /* the one that is just those bytes, or NO_KEY */
    uint32_t first_child;
    uint32_t child_count;
} TrieNode;

typedef struct Trie {
    const TrieNode *nodes; /* the first is the root */
    const char *labels;    /* for each node, the first byte that its parent's path lacks */
    uint32_t node_count;   /* 0 if there are no keys */
    bool is_backward;
} Trie;

typedef struct TrieRequest {
    const Str *keys;  /* the trie borrows their bytes */
    Selection chosen; /* fewer than 2^31 */
    bool is_backward;
    uint32_t *representatives; /* out: for each chosen key, the equal one that the trie knows it by */
    Arena *arena;
    const Cancel *cancel;
} TrieRequest;

MUST_USE bool trie_build(const TrieRequest *request, Trie *trie, Error *err);

/* Writes the keys that start `text` or, backwards, end it, and returns how many there are. */
uint32_t trie_find(const Trie *trie, Str text, uint32_t *keys);

/* The position of `byte` among `count` labels, or a number that is not below `count`. The labels are in an arena. */
static ALWAYS_INLINE uint32_t trie_find_label(const char *labels, uint32_t count, char byte) {
    for (uint32_t at = 0; at < count; at += BYTE_BLOCK_SIZE) {
        uint32_t matches = byte_block_equal(labels + at, byte);
        if (matches) {
            return at + (uint32_t)__builtin_ctz(matches);
        }
    }
    return count;
}
