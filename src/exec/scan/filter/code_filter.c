/* Remembers a test's outcome for each entry of a dictionary, once that is likely to pay. */
#include "exec/scan/filter/code_filter.h"

#include "vector/mask.h"

/* Where most rows of a batch are tested, about this many more batches are taken to follow with the same dictionary. */
enum { EXPECTED_BATCHES = 32 };

void code_filter_init(CodeFilter *filter, Arena *arena) {
    *filter = (CodeFilter){0};
    growable_init(&filter->passes, arena);
}

void code_filter_expire(CodeFilter *filter, uint64_t version) {
    if (filter->version != version) {
        filter->version = version;
        filter->dictionary_id = 0;
    }
}

static bool is_worth_building(const CodeFilter *filter, const Vector *values) {
    uint64_t entries = values->dictionary->count;
    return 2 * filter->rows_seen >= entries ||
           (values->count >= BATCH_ROWS / 2 && entries <= (uint64_t)EXPECTED_BATCHES * values->count);
}

static bool build(CodeFilter *filter, Arena *scratch, ValueTest *test, void *context, const Vector *dictionary,
                  uint32_t *room, Error *err) {
    Vector entries = *dictionary;
    entries.validity = NULL;
    filter->passes.size = 0;
    if (!growable_zero_to(&filter->passes, bitmap_words(entries.count) * sizeof(uint64_t), err)) {
        return false;
    }
    Selection kept;
    for (uint32_t first = 0; first < entries.count; first += BATCH_ROWS) {
        uint32_t count = MIN(entries.count - first, BATCH_ROWS);
        if (!test(context, vector_slice(scratch, &entries, first, count), room, &kept, err)) {
            return false;
        }
        uint8_t passes[BATCH_ROWS];
        memset(passes, 0, count);
        for (size_t at = 0; at < kept.count; at++) {
            passes[selection_at(kept, at)] = true;
        }
        mask_from_bytes((uint64_t *)filter->passes.data + first / 64, passes, count);
    }
    filter->is_built = test(context, value_null(scratch, entries.type), room, &kept, err);
    filter->passes_null = filter->is_built && kept.count > 0;
    return filter->is_built;
}

bool code_filter_select(CodeFilter *filter, Arena *scratch, ValueTest *test, void *context, const Vector *values,
                        uint32_t *room, Selection *kept, Error *err) {
    if (values->form != VECTOR_DICTIONARY || !values->dictionary_id || !values->dictionary->count) {
        return test(context, values, room, kept, err);
    }
    if (filter->dictionary_id != values->dictionary_id) {
        filter->dictionary_id = values->dictionary_id;
        filter->rows_seen = 0;
        filter->is_built = false;
    }
    filter->rows_seen += values->count;
    if (!filter->is_built && !is_worth_building(filter, values)) {
        return test(context, values, room, kept, err);
    }
    if (!filter->is_built && !build(filter, scratch, test, context, values->dictionary, room, err)) {
        return false;
    }
    uint64_t mask[BATCH_ROWS / 64];
    size_t words = bitmap_words(values->count);
    mask_look_up(mask, filter->passes.data, filter->passes.size / sizeof(uint64_t), values->indexes, values->count);
    for (size_t word = 0; values->validity && word < words; word++) {
        uint64_t used = UINT64_MAX >> (64 - MIN(values->count - word * 64, 64));
        mask[word] = (mask[word] & values->validity[word]) | (filter->passes_null ? ~values->validity[word] & used : 0);
    }
    *kept = (Selection){.rows = room, .count = mask_to_rows(mask, words, 0, room)};
    return true;
}
