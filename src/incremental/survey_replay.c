/* survey_replay.c: making a scan's listing from those that a survey has made of its source. */
#include "incremental/survey.h"

#include "vector/builder.h"

/* Each scan of a source would go through all of its listings. */
enum { MAX_UNITED_LISTINGS = 8 };

/* The chosen partitions of several listings, each once. */
typedef struct ListingUnion {
    Arena *arena;
    Listing *listing;
    StrList names;
    VectorBuilder **values;
    size_t column_count;
} ListingUnion;

/* As the chooser first saw them. */
static Batch values_to_choose_from(Arena *arena, const Listing *listing, size_t column_count) {
    Batch values = batch_new(arena, column_count, listing->partition_count);
    for (size_t column = 0; column < column_count; column++) {
        Vector *copy = vector_copy(arena, listing->partition_values[column]);
        bool spells_nulls = listing->null_partition_text.data && copy->type->id == TYPE_STRING;
        for (uint32_t row = 0; spells_nulls && row < values.rows; row++) {
            if (str_equal(vector_str_at(copy, row), listing->null_partition_text)) {
                vector_set_null(arena, copy, row);
            }
        }
        values.columns[column] = copy;
    }
    return values;
}

static bool choose_partitions(Arena *arena, PartitionChooser chooser, const Batch *values, bool *is_chosen,
                              Error *err) {
    uint32_t rows[BATCH_ROWS];
    memset(is_chosen, !chooser.choose, values->rows);
    for (uint32_t first = 0, count; chooser.choose && first < values->rows; first += BATCH_ROWS) {
        Batch slice = batch_slice(arena, values, first, MIN(values->rows - first, BATCH_ROWS));
        if (!chooser.choose(chooser.context, &slice, rows, &count, err)) {
            return false;
        }
        for (uint32_t at = 0; at < count; at++) {
            is_chosen[first + rows[at]] = true;
        }
    }
    return true;
}

static bool add_listing(ListingUnion *all, const Listing *listing, PartitionChooser chooser, Error *err) {
    Arena *arena = all->arena;
    Batch values = values_to_choose_from(arena, listing, all->column_count);
    bool *is_chosen = ARENA_ARRAY(arena, bool, values.rows);
    if (!choose_partitions(arena, chooser, &values, is_chosen, err)) {
        return false;
    }
    StrList taken = {0};
    list_append(arena, &taken, all->names);
    names_sort(taken);
    uint32_t *positions = ARENA_ARRAY(arena, uint32_t, values.rows);
    for (uint32_t row = 0; row < values.rows; row++) {
        is_chosen[row] = is_chosen[row] && !names_contain(taken, listing->partition_names[row]);
        if (!is_chosen[row]) {
            continue;
        }
        positions[row] = (uint32_t)all->names.count;
        list_push(arena, &all->names, listing->partition_names[row]);
        for (size_t column = 0; column < all->column_count; column++) {
            if (!builder_append_range(all->values[column], listing->partition_values[column], row, 1, err)) {
                return false;
            }
        }
    }
    for (size_t at = 0; at < listing->files.count; at++) {
        DataFile file = listing->files.items[at];
        if (is_chosen[file.partition]) {
            file.partition = positions[file.partition];
            list_push(arena, &all->listing->files, file);
        }
    }
    return true;
}

typedef LIST_OF(const Listing *) Listings;

static bool unite(Arena *arena, const Source *source, Listings listings, PartitionChooser chooser, Listing *listing,
                  Error *err) {
    FieldList columns = source->partition_schema->fields;
    ListingUnion all = {.arena = arena,
                        .listing = listing,
                        .values = ARENA_ARRAY(arena, VectorBuilder *, columns.count),
                        .column_count = columns.count};
    for (size_t column = 0; column < columns.count; column++) {
        all.values[column] = builder_new(arena, columns.items[column].type);
    }
    for (size_t at = 0; at < listings.count; at++) {
        if (!add_listing(&all, listings.items[at], chooser, err)) {
            return false;
        }
    }
    listing->partition_count = (uint32_t)all.names.count;
    listing->partition_names = all.names.count ? all.names.items : listing->partition_names;
    listing->partition_values = ARENA_ARRAY(arena, const Vector *, columns.count);
    for (size_t column = 0; column < columns.count; column++) {
        listing->partition_values[column] = builder_vector(all.values[column]);
    }
    return true;
}

/* One listing needs no choosing, since a scan tests its filters again. */
bool survey_replay(const Survey *survey, Arena *arena, const Source *source, PartitionChooser chooser,
                   Listing **listing, Error *err) {
    Listings listings = {0};
    for (const SurveyedScan *scan = survey->scans.items; scan < survey->scans.items + survey->scans.count; scan++) {
        if (scan->source == source) {
            list_push(arena, &listings, &scan->listing);
        }
    }
    if (!listings.count || listings.count > MAX_UNITED_LISTINGS) {
        return true;
    }
    *listing = arena_copy(arena, listings.items[0], sizeof(Listing));
    (*listing)->files = (DataFileList){0};
    if (listings.count > 1 && source->partition_schema->fields.count) {
        return unite(arena, source, listings, chooser, *listing, err);
    }
    list_append(arena, &(*listing)->files, listings.items[0]->files);
    return true;
}
