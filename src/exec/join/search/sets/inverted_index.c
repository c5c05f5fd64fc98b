/* inverted_index.c: every ordering here is a counting sort, so the time is in proportion to the items. */
#include "exec/join/search/sets/inverted_index.h"

typedef struct IndexBuilder {
    Arena *arena, *scratch;
    Error *err;
    InvertedIndex *index;
    RowItems rows;
    uint32_t row_count;
    uint32_t *numbers;     /* of each item, with each row's different ones moved to its start */
    uint32_t *sizes;       /* how many those are */
    uint32_t *frequencies; /* by number, the rows that have it */
} IndexBuilder;

static size_t list_depth(const Type *type) {
    return type->storage == STORAGE_LIST ? 1 + list_depth(type_child(type, 0)) : 0;
}

bool inverted_index_takes_single_item(const Search *search, size_t side) {
    return list_depth(search->operands[side].items[0]->type) < list_depth(search->operands[!side].items[0]->type);
}

static Window overlap_limits(uint32_t a, uint32_t b) { return (Window){.high = MIN(a, b)}; }

static uint32_t *zeroes(Arena *arena, size_t count, Error *err) {
    uint32_t *room = arena_try(arena, count, sizeof(uint32_t), err);
    return room ? memset(room, 0, count * sizeof(uint32_t)) : NULL;
}

static bool drop_repeats(IndexBuilder *builder) {
    uint32_t item_count = builder->index->numbers.count;
    uint32_t *seen_until = zeroes(builder->scratch, item_count, builder->err); /* one more than its last row */
    if (!seen_until || !(builder->frequencies = zeroes(builder->scratch, item_count, builder->err)) ||
        !(builder->sizes = zeroes(builder->scratch, builder->row_count, builder->err))) {
        return false;
    }
    for (uint32_t row = 0; row < builder->row_count; row++) {
        uint32_t *numbers = builder->numbers + builder->rows.lists[row].offset;
        for (uint32_t at = 0; at < builder->rows.lists[row].size; at++) {
            uint32_t number = numbers[at];
            if (seen_until[number] <= row) {
                seen_until[number] = row + 1;
                builder->frequencies[number]++;
                numbers[builder->sizes[row]++] = number;
            }
        }
    }
    return true;
}

static bool number_from_rarest(IndexBuilder *builder) {
    uint32_t *places = zeroes(builder->scratch, (size_t)builder->row_count + 2, builder->err);
    if (!places) {
        return false;
    }
    uint32_t *changes = builder->frequencies;
    for (uint32_t number = 0; number < builder->index->numbers.count; number++) {
        places[builder->frequencies[number] + 1]++;
    }
    for (uint32_t frequency = 0; frequency < builder->row_count; frequency++) {
        places[frequency + 1] += places[frequency];
    }
    for (uint32_t number = 0; number < builder->index->numbers.count; number++) {
        changes[number] = places[builder->frequencies[number]]++;
    }
    for (uint32_t item = 0; item < builder->rows.items->count; item++) {
        builder->numbers[item] = changes[builder->numbers[item]];
    }
    item_numbers_change(&builder->index->numbers, changes);
    return true;
}

/* Turns each list's size in `starts` into its end. The lists are then filled backwards, which leaves their starts. */
static bool make_room(const IndexBuilder *builder, NumberLists *lists, uint32_t count) {
    for (uint32_t at = 0; at < count; at++) {
        lists->starts[at + 1] += lists->starts[at];
    }
    lists->members = arena_try(builder->arena, lists->starts[count], sizeof(uint32_t), builder->err);
    return lists->members;
}

static bool list_holders(const IndexBuilder *builder, Selection rows) {
    NumberLists *holders = &builder->index->holders;
    holders->starts = zeroes(builder->arena, (size_t)builder->index->numbers.count + 1, builder->err);
    for (uint32_t position = 0; holders->starts && position < rows.count; position++) {
        uint32_t row = selection_at(rows, position);
        for (uint32_t at = 0; at < builder->sizes[row]; at++) {
            holders->starts[builder->numbers[builder->rows.lists[row].offset + at]]++;
        }
    }
    if (!holders->starts || !make_room(builder, holders, builder->index->numbers.count)) {
        return false;
    }
    for (uint32_t position = rows.count; position-- > 0;) {
        uint32_t row = selection_at(rows, position);
        for (uint32_t at = 0; at < builder->sizes[row]; at++) {
            holders->members[--holders->starts[builder->numbers[builder->rows.lists[row].offset + at]]] = position;
        }
    }
    builder->index->position_count = rows.count;
    return true;
}

static bool list_contents(const IndexBuilder *builder) {
    InvertedIndex *index = builder->index;
    const SizeClasses *classes = &index->classes;
    NumberLists *contents = &index->contents;
    if (!(index->class_of = zeroes(builder->arena, classes->row_count, builder->err)) ||
        !(contents->starts = zeroes(builder->arena, (size_t)classes->row_count + 1, builder->err))) {
        return false;
    }
    for (uint32_t size_class = 0; size_class < classes->count; size_class++) {
        for (uint32_t at = classes->starts[size_class]; at < classes->starts[size_class + 1]; at++) {
            index->class_of[at] = size_class;
            contents->starts[at] = classes->sizes[size_class];
        }
    }
    if (!make_room(builder, contents, classes->row_count)) {
        return false;
    }
    for (uint32_t number = index->numbers.count; number-- > 0;) {
        for (uint32_t at = index->holders.starts[number]; at < index->holders.starts[number + 1]; at++) {
            contents->members[--contents->starts[index->holders.members[at]]] = number;
        }
    }
    return true;
}

static bool build(IndexBuilder *builder, const IndexRequest *request) {
    InvertedIndex *index = builder->index;
    Error *err = builder->err;
    bool is_single = inverted_index_takes_single_item(request->search, READS_RIGHT);
    if (!row_items_of(builder->arena, request->operands.columns[0], is_single, &builder->rows, err) ||
        !(builder->numbers = arena_try(builder->scratch, builder->rows.items->count, sizeof(uint32_t), err)) ||
        !item_numbers_build(builder->arena, &builder->rows, request->cancel, &index->numbers, builder->numbers, err) ||
        !drop_repeats(builder) || !cancel_check(request->cancel, err)) {
        return false;
    }
    if (!request->search->details) {
        return list_holders(builder, (Selection){.count = builder->row_count});
    }
    return number_from_rarest(builder) &&
           size_classes_build(request, builder->sizes, overlap_limits, &index->classes, err) &&
           list_holders(builder, (Selection){.rows = index->classes.rows, .count = index->classes.row_count}) &&
           cancel_check(request->cancel, err) && list_contents(builder);
}

const InvertedIndex *inverted_index_build(const IndexRequest *request, Error *err) {
    IndexBuilder builder = {.arena = request->arena,
                            .scratch = arena_child(request->arena),
                            .err = err,
                            .index = ARENA_NEW(request->arena, InvertedIndex),
                            .row_count = request->operands.rows};
    builder.index->search = request->search;
    bool is_built = build(&builder, request);
    arena_free(builder.scratch);
    return is_built ? builder.index : NULL;
}
