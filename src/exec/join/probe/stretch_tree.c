/* stretch_tree.c: filling the tree upwards, covering stretches with nodes, and emptying it downwards. */
#include "exec/join/probe/stretch_tree.h"

enum { MOST_NODES_OF_A_STRETCH = 64 };

struct StretchTree {
    const PairFinder *finder;
    const PairStates *groups;
    size_t grouped_side;
    const uint32_t *order;
    uint32_t leaf_count; /* leaf i is node leaf_count + i */
    PairStates nodes;
    Batch saved_nodes;      /* grouped by the left: all of them */
    int64_t *count_changes; /* grouped by the right: how many more stretches cover each leaf than the one before */

    /* Left rows, each with a node. */
    uint32_t entry_count;
    uint32_t entry_rows[BATCH_ROWS], entry_nodes[BATCH_ROWS];
};

static Groups of_nodes(const StretchTree *tree, const uint32_t *nodes, uint32_t count) {
    return (Groups){.ids = nodes, .rows = count, .count = 2 * tree->leaf_count};
}

/* The right rows of up to BATCH_ROWS positions from `first`, and the node of each, counted from `first_node`. */
static uint32_t list_positions(const StretchTree *tree, uint32_t first, uint32_t first_node, uint32_t *rows,
                               uint32_t *nodes) {
    uint32_t count = MIN(tree->leaf_count * LEAF_POSITIONS - first, (uint32_t)BATCH_ROWS);
    for (uint32_t at = 0; at < count; at++) {
        rows[at] = tree->order ? tree->order[first + at] : first + at;
        nodes[at] = first_node + at / LEAF_POSITIONS;
    }
    return count;
}

/* Adds the children of the nodes from `first` up to `end` to them, or them to their children. */
static bool pass_between_levels(StretchTree *tree, uint32_t first, uint32_t end, bool is_upwards, Error *err) {
    uint32_t sources[BATCH_ROWS], targets[BATCH_ROWS], count = 2 * (end - first);
    for (uint32_t child = 0; child < count; child++) {
        sources[child] = is_upwards ? child : child / 2;
        targets[child] = is_upwards ? first + child / 2 : 2 * first + child;
    }
    Batch saved;
    arena_reset(tree->nodes.scratch);
    return pair_states_save(&tree->nodes, first << is_upwards, (end - first) << is_upwards, tree->nodes.scratch, &saved,
                            err) &&
           pair_states_merge(&tree->nodes, &saved, sources, of_nodes(tree, targets, count), err) &&
           cancel_check(tree->finder->task->cancel, err);
}

static bool fill_from_right_rows(StretchTree *tree, Arena *arena, Error *err) {
    uint32_t rows[BATCH_ROWS], nodes[BATCH_ROWS];
    PairSide sides[] = {{0}, {.batch = tree->finder->right, .rows = rows}};
    for (uint32_t first = 0; first < tree->leaf_count * LEAF_POSITIONS; first += BATCH_ROWS) {
        uint32_t count = list_positions(tree, first, tree->leaf_count + first / LEAF_POSITIONS, rows, nodes);
        arena_reset(tree->nodes.scratch);
        if (!pair_states_update(&tree->nodes, sides, of_nodes(tree, nodes, count), err)) {
            return false;
        }
    }
    for (uint32_t end = tree->leaf_count; end > 1;) {
        uint32_t first = end - MIN(end / 2, BATCH_ROWS / 2);
        if (!pass_between_levels(tree, first, end, true, err)) {
            return false;
        }
        end = first;
    }
    return pair_states_save(&tree->nodes, 0, 2 * tree->leaf_count, arena, &tree->saved_nodes, err);
}

bool stretch_tree_new(Arena *arena, const PairFinder *finder, const PairStates *states, size_t grouped_side,
                      StretchTree **result, Error *err) {
    StretchTree *tree = *result = ARENA_NEW(arena, StretchTree);
    tree->finder = finder;
    tree->groups = states;
    tree->grouped_side = grouped_side;
    tree->order = finder->round.order;
    tree->leaf_count = finder->round.position_count / LEAF_POSITIONS;
    tree->nodes = pair_states_twin(states, arena);
    if (grouped_side == 1) {
        tree->count_changes = ARENA_ARRAY(arena, int64_t, (size_t)tree->leaf_count + 1);
        return true;
    }
    if (!states->count || fill_from_right_rows(tree, arena, err)) {
        pair_states_clear(&tree->nodes);
        return true;
    }
    *result = NULL;
    return eval_error_is_about_a_value(err);
}

static bool apply_entries(StretchTree *tree, Error *err) {
    uint32_t count = tree->entry_count;
    tree->entry_count = 0;
    arena_reset(tree->nodes.scratch);
    if (tree->grouped_side == 0) {
        Groups rows = {.ids = tree->entry_rows, .rows = count, .count = tree->finder->left->rows};
        return pair_states_merge(tree->groups, &tree->saved_nodes, tree->entry_nodes, rows, err);
    }
    PairSide sides[] = {{.batch = tree->finder->left, .rows = tree->entry_rows}, {0}};
    return pair_states_update(&tree->nodes, sides, of_nodes(tree, tree->entry_nodes, count), err);
}

static void add_entries(StretchTree *tree, uint32_t row, uint32_t first_leaf, uint32_t end_leaf) {
    uint32_t count = tree->entry_count;
    for (uint32_t first = tree->leaf_count + first_leaf, end = tree->leaf_count + end_leaf; first < end;) {
        tree->entry_rows[count] = row;
        tree->entry_nodes[count] = first;
        count += first & 1;
        tree->entry_rows[count] = row;
        tree->entry_nodes[count] = end - 1;
        count += end & 1;
        first = (first + 1) / 2;
        end /= 2;
    }
    tree->entry_count = count;
}

bool stretch_tree_take(StretchTree *tree, const Candidates *stretches, uint64_t *pair_counts, Error *err) {
    for (uint32_t at = 0; at < stretches->count; at++) {
        uint32_t first_leaf = stretches->next[at] / LEAF_POSITIONS, end_leaf = stretches->end[at] / LEAF_POSITIONS;
        if (tree->grouped_side == 0) {
            pair_counts[stretches->rows[at]] += stretches->end[at] - stretches->next[at];
        } else {
            tree->count_changes[first_leaf]++;
            tree->count_changes[end_leaf]--;
        }
        if (!tree->nodes.count) {
            continue;
        }
        if (tree->entry_count + MOST_NODES_OF_A_STRETCH >= BATCH_ROWS && !apply_entries(tree, err)) {
            return false;
        }
        add_entries(tree, stretches->rows[at], first_leaf, end_leaf);
    }
    return apply_entries(tree, err);
}

bool stretch_tree_finish(StretchTree *tree, uint64_t *pair_counts, Error *err) {
    for (uint32_t first = 1; tree->nodes.count && first < tree->leaf_count;) {
        uint32_t end = MIN(first + MIN(first, BATCH_ROWS / 2), tree->leaf_count);
        if (!pass_between_levels(tree, first, end, false, err)) {
            return false;
        }
        first = end;
    }
    for (uint32_t leaf = 1; leaf < tree->leaf_count; leaf++) {
        tree->count_changes[leaf] += tree->count_changes[leaf - 1];
    }
    uint32_t rows[BATCH_ROWS], leaves[BATCH_ROWS];
    for (uint32_t first = 0; first < tree->leaf_count * LEAF_POSITIONS; first += BATCH_ROWS) {
        uint32_t count = list_positions(tree, first, 0, rows, leaves), first_leaf = first / LEAF_POSITIONS;
        for (uint32_t at = 0; at < count; at++) {
            pair_counts[rows[at]] += (uint64_t)tree->count_changes[first_leaf + leaves[at]];
        }
        Batch saved;
        arena_reset(tree->nodes.scratch);
        if (!pair_states_save(&tree->nodes, tree->leaf_count + first_leaf, count / LEAF_POSITIONS, tree->nodes.scratch,
                              &saved, err) ||
            !pair_states_merge(tree->groups, &saved, leaves,
                               (Groups){.ids = rows, .rows = count, .count = tree->finder->right->rows}, err)) {
            return false;
        }
    }
    memset(tree->count_changes, 0, ((size_t)tree->leaf_count + 1) * sizeof(int64_t));
    pair_states_clear(&tree->nodes);
    return true;
}
