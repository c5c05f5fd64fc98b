/* An index is found by the address of the list's items, which lists that extend each other share. */
#include "analyze/naming/symbol_search.h"

/* Making an index costs about as much as this many scans. */
enum { LONGEST_SCANNED_LIST = 32, SCANS_BEFORE_INDEX = 16 };

typedef struct SearchedList {
    size_t scans;
    HashIndex names;
} SearchedList;

/* NULL where a scan is cheaper. */
static const HashIndex *index_of(const Analyzer *analyzer, SymbolList symbols) {
    if (symbols.count <= LONGEST_SCANNED_LIST) {
        return NULL;
    }
    SearchedList *list = node_map_get(analyzer->searched_lists, symbols.items);
    if (!list) {
        list = ARENA_NEW(analyzer->searched_lists->arena, SearchedList);
        list->names.arena = analyzer->searched_lists->arena;
        node_map_put(analyzer->searched_lists, symbols.items, list);
    }
    if (list->scans++ < SCANS_BEFORE_INDEX) {
        return NULL;
    }
    while (list->names.count < symbols.count) {
        hash_index_add_name(&list->names, symbols.items[list->names.count].name);
    }
    return &list->names;
}

PositionList symbols_named(const Analyzer *analyzer, SymbolList symbols, Str name) {
    const HashIndex *index = index_of(analyzer, symbols);
    PositionList candidates = index ? hash_index_find_name(index, name) : (PositionList){.count = symbols.count};
    PositionList found = {0};
    for (size_t at = 0; at < candidates.count; at++) {
        size_t position = index ? candidates.items[at] : at;
        if (position < symbols.count && semantics_same_name(analyzer->semantics, symbols.items[position].name, name)) {
            list_push(analyzer->arena, &found, position);
        }
    }
    return found;
}
