/* weight.c: sampling rows, and one item of each list. */
#include "vector/weight.h"

enum { SAMPLED_ROWS = 32 };

/* Multiples of the golden ratio spread evenly, and fall in step with no period of the data. */
static uint32_t sample_position(uint32_t sample, uint32_t count) {
    return (uint32_t)((uint64_t)(uint32_t)((uint64_t)(sample + 1) * 0x9e3779b9) * count >> 32);
}

/* A double, since lists of lists that share their items can weigh more than 2^64 bytes. */
static double row_weight(const Vector *vector, size_t row, uint32_t sample) {
    const Type *type = vector->type;
    double weight = type->width;
    if (type->storage < STORAGE_STRING || !vector_is_valid(vector, row)) {
        return weight;
    }
    if (type->storage == STORAGE_STRING) {
        const StringView *view = &VECTOR_AT(StringView, vector, row);
        return view_is_inline(view) ? weight : weight + view->size;
    }
    ListEntry parts = {.offset = (uint32_t)vector_slot(vector, row), .size = 1};
    if (type->storage == STORAGE_LIST) {
        parts = VECTOR_AT(ListEntry, vector, row);
    }
    size_t part = (size_t)parts.offset + sample_position(sample + (uint32_t)row, parts.size);
    for (size_t at = 0; parts.size && at < type->fields.count; at++) {
        weight += parts.size * row_weight(vector_base(vector)->children[at], part, sample);
    }
    return weight;
}

static size_t sampled_string_bytes(const Vector *strings) {
    size_t bytes = 0;
    for (uint32_t sample = 0; sample < SAMPLED_ROWS; sample++) {
        uint32_t row = sample_position(sample, strings->count);
        bytes += vector_is_valid(strings, row) ? VECTOR_AT(StringView, strings, row).size : 0;
    }
    return bytes;
}

size_t vector_weight(const Vector *vector) {
    static const double heaviest = 0x1p46; /* so that a sum of weights cannot wrap */
    size_t count = vector->count;
    if (vector->type->storage < STORAGE_STRING || count == 0) {
        return count * vector->type->width;
    }
    if (vector->type->storage == STORAGE_STRING && count > SAMPLED_ROWS) {
        return count * (sizeof(StringView) + sampled_string_bytes(vector) / SAMPLED_ROWS);
    }
    uint32_t samples = (uint32_t)MIN(count, SAMPLED_ROWS);
    double weight = 0;
    for (uint32_t sample = 0; sample < samples; sample++) {
        weight += row_weight(vector, samples == count ? sample : sample_position(sample, vector->count), sample);
    }
    return (size_t)MIN(weight / samples * (double)count, heaviest);
}

/* Takes the rows' weight from `*left`, and fails where that is used up. */
static bool take_weight(const Vector *vector, ListEntry rows, size_t *left) {
    const Type *type = vector->type;
    bool fits = !__builtin_sub_overflow(*left, (size_t)rows.size * type->width, left);
    for (size_t row = rows.offset, end = row + rows.size; fits && type->storage >= STORAGE_STRING && row < end; row++) {
        if (!vector_is_valid(vector, row)) {
            continue;
        }
        ListEntry parts = {.offset = (uint32_t)vector_slot(vector, row), .size = 1};
        if (type->storage == STORAGE_STRING) {
            fits = !__builtin_sub_overflow(*left, VECTOR_AT(StringView, vector, row).size, left);
        } else if (type->storage == STORAGE_LIST) {
            parts = VECTOR_AT(ListEntry, vector, row);
        }
        for (size_t at = 0; fits && at < type->fields.count; at++) {
            fits = take_weight(vector_base(vector)->children[at], parts, left);
        }
    }
    return fits;
}

bool vector_outweighs(const Vector *vector, size_t bytes) {
    return !take_weight(vector, (ListEntry){.size = vector->count}, &bytes);
}

size_t batch_weight(const Batch *batch) {
    size_t weight = 0;
    for (size_t at = 0; at < batch->column_count; at++) {
        weight += batch->columns[at] ? vector_weight(batch->columns[at]) : 0;
    }
    return weight;
}

uint32_t batch_rows_within(const Batch *batch, size_t bytes) {
    size_t weight = batch->rows > 1 ? batch_weight(batch) : 0;
    if (weight <= bytes) {
        return MAX(batch->rows, 1);
    }
    return (uint32_t)MAX(bytes / (weight / batch->rows + 1), 1);
}
