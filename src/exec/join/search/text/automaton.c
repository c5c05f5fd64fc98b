/* automaton.c: unfolds a trie into states, breadth first, so that a state's failure link is complete before it is. */
#include "exec/join/search/text/automaton.h"

enum {
    LEAST_DEPTH = 8, /* a text seldom has this many bytes of a key by chance */
    /* The table may take this much, but no more than a share of the budget. */
    TABLE_BYTES = 8 << 20,
    TABLE_BYTES_PER_KEY = 64,
    BUDGET_PER_TABLE = 32,
    STATES_PER_CHECK = 4096,
};

/* A state is the first `depth` bytes of the path of a node of the trie. */
typedef struct TriePlace {
    uint32_t node, depth;
} TriePlace;

typedef struct AutomatonBuilder {
    const Trie *trie;
    Automaton *automaton;
    TriePlace *places;
    uint32_t state_count, output_count;
} AutomatonBuilder;

/* The depth of the node's last state, given that of its first. */
static uint32_t last_depth(const TrieNode *node, uint32_t first_depth) {
    uint32_t enough = MAX(first_depth, (uint32_t)LEAST_DEPTH);
    return node->child_count ? node->depth : MIN(node->depth, enough);
}

static size_t mark_bytes(const TrieNode *node, uint32_t parent_depth, bool *is_used) {
    uint32_t end = last_depth(node, parent_depth + 1);
    for (uint32_t at = parent_depth; at < end; at++) {
        is_used[(uint8_t)node->path[at]] = true;
    }
    return end - parent_depth;
}

/* Returns the number of states. */
static size_t choose_classes(const Trie *trie, Automaton *automaton) {
    bool is_used[COUNT_OF(automaton->classes)] = {0};
    size_t state_count = 1 + mark_bytes(trie->nodes, 0, is_used);
    for (const TrieNode *node = trie->nodes; node < trie->nodes + trie->node_count; node++) {
        for (uint32_t child = 0; child < node->child_count; child++) {
            state_count += mark_bytes(&trie->nodes[node->first_child + child], node->depth, is_used);
        }
    }
    automaton->class_count = memchr(is_used, false, sizeof(is_used)) != NULL;
    for (size_t byte = 0; byte < COUNT_OF(is_used); byte++) {
        automaton->classes[byte] = is_used[byte] ? (uint8_t)automaton->class_count++ : 0;
    }
    return state_count;
}

static uint32_t step_to(const Automaton *automaton, uint32_t state) {
    return automaton->states[state].output ? state | STEP_HAS_OUTPUT : state;
}

uint32_t automaton_step_by_links(const Automaton *automaton, uint32_t state, char byte) {
    for (; state >= automaton->table_rows; state = automaton->states[state].failure) {
        uint32_t first = automaton->states[state].first_child, count = automaton->states[state + 1].first_child - first;
        uint32_t child = trie_find_label(automaton->labels + first, count, byte);
        if (child < count) {
            return step_to(automaton, first + child);
        }
    }
    return automaton_step(automaton, state, byte);
}

static void add_child(AutomatonBuilder *builder, uint32_t parent, TriePlace place) {
    Automaton *automaton = builder->automaton;
    const TrieNode *node = &builder->trie->nodes[place.node];
    char label = node->path[place.depth - 1];
    uint32_t failure = parent ? automaton_step(automaton, automaton->states[parent].failure, label) : 0;
    AutomatonState state = {.failure = failure & ~STEP_HAS_OUTPUT};
    state.output = failure & STEP_HAS_OUTPUT ? automaton->states[state.failure].output : 0;
    if (node->key != NO_KEY && place.depth == last_depth(node, place.depth)) {
        automaton->outputs[++builder->output_count] = (AutomatonOutput){
            .text = node->path, .size = node->depth, .depth = place.depth, .key = node->key, .next = state.output};
        state.output = builder->output_count;
    }
    builder->places[builder->state_count] = place;
    automaton->labels[builder->state_count] = label;
    automaton->states[builder->state_count++] = state;
}

/* A state goes where its failure link goes, except to its children. */
static void fill_row(AutomatonBuilder *builder, uint32_t state) {
    Automaton *automaton = builder->automaton;
    size_t width = automaton->class_count;
    uint32_t *row = automaton->table + state * width;
    if (state) {
        memcpy(row, automaton->table + automaton->states[state].failure * width, width * sizeof(*row));
    } else {
        memset(row, 0, width * sizeof(*row));
    }
    for (uint32_t child = automaton->states[state].first_child; child < builder->state_count; child++) {
        row[automaton->classes[(uint8_t)automaton->labels[child]]] = step_to(automaton, child);
    }
}

static void expand_state(AutomatonBuilder *builder, uint32_t state) {
    TriePlace place = builder->places[state];
    const TrieNode *node = &builder->trie->nodes[place.node];
    builder->automaton->states[state].first_child = builder->state_count;
    if (place.depth < last_depth(node, place.depth)) {
        add_child(builder, state, (TriePlace){.node = place.node, .depth = place.depth + 1});
    } else {
        for (uint32_t child = 0; child < node->child_count; child++) {
            add_child(builder, state, (TriePlace){.node = node->first_child + child, .depth = place.depth + 1});
        }
    }
    if (state < builder->automaton->table_rows) {
        fill_row(builder, state);
    }
}

static bool allocate(Arena *arena, const Trie *trie, size_t state_count, Automaton *automaton, Error *err) {
    size_t key_count = 0;
    for (uint32_t node = 0; node < trie->node_count; node++) {
        key_count += trie->nodes[node].key != NO_KEY;
    }
    size_t row_size = automaton->class_count * sizeof(uint32_t);
    size_t share = budget_limit(arena_budget(arena)) / BUDGET_PER_TABLE;
    size_t table_size = MIN(TABLE_BYTES + TABLE_BYTES_PER_KEY * key_count, share);
    automaton->table_rows = (uint32_t)MIN(table_size / row_size + 1, state_count);
    automaton->table = arena_try(arena, automaton->table_rows, row_size, err);
    automaton->states = automaton->table ? arena_try(arena, state_count + 1, sizeof(AutomatonState), err) : NULL;
    automaton->labels = automaton->states ? arena_try(arena, state_count, 1, err) : NULL;
    automaton->outputs = automaton->labels ? arena_try(arena, key_count + 1, sizeof(AutomatonOutput), err) : NULL;
    return automaton->outputs;
}

static bool add_states(AutomatonBuilder *builder, const Cancel *cancel, Error *err) {
    builder->places[0] = (TriePlace){0};
    builder->automaton->states[0] = (AutomatonState){0};
    builder->state_count = 1;
    for (uint32_t state = 0; state < builder->state_count; state++) {
        if (state % STATES_PER_CHECK == 0 && !cancel_check(cancel, err)) {
            return false;
        }
        expand_state(builder, state);
    }
    builder->automaton->states[builder->state_count].first_child = builder->state_count;
    return true;
}

const Automaton *automaton_build(Arena *arena, const Trie *trie, const Cancel *cancel, Error *err) {
    Automaton *automaton = ARENA_NEW(arena, Automaton);
    size_t state_count = choose_classes(trie, automaton);
    if (state_count >= STEP_HAS_OUTPUT) {
        error_limit(err, "The size of the patterns in a join", STEP_HAS_OUTPUT - 1);
        return NULL;
    }
    if (!allocate(arena, trie, state_count, automaton, err)) {
        return NULL;
    }
    Arena *scratch = arena_child(arena);
    AutomatonBuilder builder = {
        .trie = trie, .automaton = automaton, .places = arena_try(scratch, state_count, sizeof(TriePlace), err)};
    bool ok = builder.places && add_states(&builder, cancel, err);
    ASSERT(!ok || builder.state_count == state_count);
    arena_free(scratch);
    return ok ? automaton : NULL;
}
