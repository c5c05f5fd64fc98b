/* rows.c: the table of families, and a hash index over their rows. */
#include "function/rows.h"

#include "base/hash.h"

#include <pthread.h>

#define FAMILY(name) extern const FunctionFamily name##_family;
#include "function/families.def"
#undef FAMILY

static const FunctionFamily *const families[] = {
#define FAMILY(name) &name##_family,
#include "function/families.def"
#undef FAMILY
};

/* The families' sizes are known only to the linker, so these are upper bounds. Room that is not used is not touched. */
enum { MAX_ROWS = 2048, MAX_ALIAS_ROWS = 256, SLOT_COUNT = 2 * MAX_ROWS };

/* A link is a row's number plus one, and 0 is no row. */
typedef uint16_t RowLink;

static struct {
    size_t count;
    size_t alias_count;
    RowLink slots[SLOT_COUNT];   /* open addressing: the first row of each name */
    RowLink same_name[MAX_ROWS]; /* the next row of the same name */
    const Function *rows[MAX_ROWS];
    Function aliases[MAX_ALIAS_ROWS];
} table;

static pthread_once_t indexed = PTHREAD_ONCE_INIT;

/* The slot that holds the name, or the empty one where it belongs. */
static RowLink *slot_of(Str name) {
    uint64_t hash = 0;
    for (size_t at = 0; at < name.size; at++) {
        hash = hash * 31 + (uint8_t)str_lower_byte(name.data[at]);
    }
    size_t slot = hash_integer(hash) % SLOT_COUNT;
    while (table.slots[slot] && !str_is_fold(name, table.rows[table.slots[slot] - 1]->name)) {
        slot = (slot + 1) % SLOT_COUNT;
    }
    return &table.slots[slot];
}

static void add_row(const Function *row) {
    ASSERT(table.count < MAX_ROWS);
    RowLink *link = slot_of(str_from(row->name));
    while (*link) {
        link = &table.same_name[*link - 1];
    }
    table.rows[table.count++] = row;
    *link = (RowLink)table.count;
}

static void add_alias(const Function *row, const char *name) {
    ASSERT(table.alias_count < MAX_ALIAS_ROWS);
    Function *copy = &table.aliases[table.alias_count++];
    *copy = *row;
    copy->name = name;
    copy->aliases = NULL;
    add_row(copy);
}

static void build_index(void) {
    for (size_t family = 0; family < COUNT_OF(families); family++) {
        for (size_t at = 0; at < families[family]->count; at++) {
            const Function *row = &families[family]->functions[at];
            add_row(row);
            for (size_t alias = 0; alias < words_count(row->aliases); alias++) {
                add_alias(row, row->aliases[alias]);
            }
        }
    }
}

size_t function_count(void) {
    pthread_once(&indexed, build_index);
    return table.count;
}

const Function *function_at(size_t number) { return number < function_count() ? table.rows[number] : NULL; }

size_t function_number(const Function *function) {
    size_t link = function_rows(str_from(function->name)).next;
    while (link && table.rows[link - 1] != function) {
        link = table.same_name[link - 1];
    }
    ASSERT(link);
    return link - 1;
}

FunctionRows function_rows(Str name) {
    pthread_once(&indexed, build_index);
    return (FunctionRows){.next = *slot_of(name)};
}

const Function *function_rows_next(FunctionRows *rows) {
    if (!rows->next) {
        return NULL;
    }
    size_t number = rows->next - 1;
    rows->next = table.same_name[number];
    return table.rows[number];
}
