/* trie.c: building is a radix sort from the first byte on, in which each run of keys that is split becomes a node. */
#include "exec/join/search/text/trie.h"

enum {
    SYMBOL_COUNT = 257, /* the end of a key, and then each byte */
    FEW_KEYS = 48,      /* which are quicker to sort by insertion */
    COMPARED_AT_ONCE = 64,
    NODES_PER_CHECK = 4096,
};

typedef struct TrieItem {
    uint32_t key;
    uint32_t symbol;
} TrieItem;

/* The items below a node. */
typedef struct ItemRun {
    uint32_t begin, end;
} ItemRun;

typedef struct TrieBuilder {
    const TrieRequest *request;
    TrieItem *items, *spare;
    ItemRun *runs;
    TrieNode *nodes;
    char *labels;
    uint32_t node_count;
} TrieBuilder;

static ALWAYS_INLINE char byte_at(Str text, size_t depth, bool is_backward) {
    return text.data[is_backward ? text.size - 1 - depth : depth];
}

/* How many bytes the keys have in common, given that they have `depth`. They are compared a stretch at a time, so that
 * two long and similar keys are not compared in full at each node above them. */
static size_t shared_depth(const TrieBuilder *builder, ItemRun run, size_t depth) {
    const TrieRequest *request = builder->request;
    Str first = request->keys[builder->items[run.begin].key];
    for (size_t stretch_end = depth; depth == stretch_end && depth < first.size;) {
        stretch_end = depth + COMPARED_AT_ONCE;
        size_t shared = MIN(stretch_end, first.size);
        for (uint32_t at = run.begin + 1; at < run.end && shared > depth; at++) {
            Str other = request->keys[builder->items[at].key];
            size_t same = depth, most = MIN(shared, other.size);
            while (same < most &&
                   byte_at(other, same, request->is_backward) == byte_at(first, same, request->is_backward)) {
                same++;
            }
            shared = same;
        }
        depth = shared;
    }
    return depth;
}

static void sort_by_symbol(TrieItem *items, uint32_t count, TrieItem *spare) {
    if (count <= FEW_KEYS) {
        for (uint32_t next = 1; next < count; next++) {
            TrieItem item = items[next];
            uint32_t at = next;
            for (; at > 0 && items[at - 1].symbol > item.symbol; at--) {
                items[at] = items[at - 1];
            }
            items[at] = item;
        }
        return;
    }
    uint32_t starts[SYMBOL_COUNT + 1] = {0};
    for (uint32_t at = 0; at < count; at++) {
        starts[items[at].symbol + 1]++;
    }
    for (uint32_t symbol = 0; symbol < SYMBOL_COUNT; symbol++) {
        starts[symbol + 1] += starts[symbol];
    }
    for (uint32_t at = 0; at < count; at++) {
        spare[starts[items[at].symbol]++] = items[at];
    }
    memcpy(items, spare, count * sizeof(TrieItem));
}

/* Until it is split, the node's depth is only what its keys are known to share. */
static void add_node(TrieBuilder *builder, ItemRun run, uint32_t depth, char label) {
    builder->runs[builder->node_count] = run;
    builder->labels[builder->node_count] = label;
    builder->nodes[builder->node_count++] = (TrieNode){.depth = depth, .key = NO_KEY};
}

static void split_node(TrieBuilder *builder, TrieNode *node, ItemRun run) {
    const TrieRequest *request = builder->request;
    TrieItem *items = builder->items;
    node->depth = (uint32_t)shared_depth(builder, run, node->depth);
    Str first = request->keys[items[run.begin].key];
    node->path = request->is_backward ? first.data + first.size - node->depth : first.data;
    for (uint32_t at = run.begin; at < run.end; at++) {
        Str key = request->keys[items[at].key];
        items[at].symbol = key.size == node->depth ? 0 : 1U + (uint8_t)byte_at(key, node->depth, request->is_backward);
    }
    sort_by_symbol(items + run.begin, run.end - run.begin, builder->spare);

    uint32_t at = run.begin;
    for (; at < run.end && !items[at].symbol; at++) {
        node->key = request->representatives[items[at].key] = items[run.begin].key;
    }
    node->first_child = builder->node_count;
    while (at < run.end) {
        uint32_t begin = at, symbol = items[at].symbol;
        while (at < run.end && items[at].symbol == symbol) {
            at++;
        }
        add_node(builder, (ItemRun){.begin = begin, .end = at}, node->depth + 1, (char)(symbol - 1));
        node->child_count++;
    }
}

static bool build_nodes(TrieBuilder *builder, Arena *scratch, Error *err) {
    const TrieRequest *request = builder->request;
    size_t count = request->chosen.count, most_nodes = 2 * count;
    builder->items = arena_try(scratch, 2 * count, sizeof(TrieItem), err);
    builder->runs = builder->items ? arena_try(scratch, most_nodes, sizeof(ItemRun), err) : NULL;
    builder->nodes = builder->runs ? arena_try(request->arena, most_nodes, sizeof(TrieNode), err) : NULL;
    builder->labels = builder->nodes ? arena_try(request->arena, most_nodes, 1, err) : NULL;
    if (!builder->labels) {
        return false;
    }
    builder->spare = builder->items + count;
    for (size_t at = 0; at < count; at++) {
        builder->items[at].key = selection_at(request->chosen, at);
    }
    add_node(builder, (ItemRun){.end = (uint32_t)count}, 0, 0);
    for (uint32_t node = 0; node < builder->node_count; node++) {
        if (node % NODES_PER_CHECK == 0 && !cancel_check(request->cancel, err)) {
            return false;
        }
        split_node(builder, &builder->nodes[node], builder->runs[node]);
    }
    return true;
}

bool trie_build(const TrieRequest *request, Trie *trie, Error *err) {
    TrieBuilder builder = {.request = request};
    Arena *scratch = arena_child(request->arena);
    bool ok = !request->chosen.count || build_nodes(&builder, scratch, err);
    arena_free(scratch);
    *trie = (Trie){.nodes = builder.nodes,
                   .labels = builder.labels,
                   .node_count = builder.node_count,
                   .is_backward = request->is_backward};
    return ok;
}

/* The way down is chosen by the labels alone. The bytes between them are compared only on reaching a key. */
static ALWAYS_INLINE uint32_t find_keys(const Trie *trie, Str text, uint32_t *keys, bool is_backward) {
    uint32_t count = 0;
    size_t compared = 0;
    for (const TrieNode *node = trie->nodes; node->depth <= text.size;) {
        if (node->key != NO_KEY) {
            const char *part = is_backward ? text.data + text.size - node->depth : text.data + compared;
            if (memcmp(part, is_backward ? node->path : node->path + compared, node->depth - compared) != 0) {
                break;
            }
            compared = node->depth;
            keys[count++] = node->key;
        }
        if (node->depth == text.size) {
            break;
        }
        uint32_t child = trie_find_label(trie->labels + node->first_child, node->child_count,
                                         byte_at(text, node->depth, is_backward));
        if (child >= node->child_count) {
            break;
        }
        node = trie->nodes + node->first_child + child;
    }
    return count;
}

uint32_t trie_find(const Trie *trie, Str text, uint32_t *keys) {
    if (!trie->node_count) {
        return 0;
    }
    return trie->is_backward ? find_keys(trie, text, keys, true) : find_keys(trie, text, keys, false);
}
