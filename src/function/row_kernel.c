/* row_kernel.c: pacing a loop over rows, and the room that the strings of a kernel's result are written to. */
#include "function/row_kernel.h"

enum { LARGEST_SHARED_ROOM = 32 << 10, LARGE_ROWS_BETWEEN_CHECKS = 64 };

size_t row_check_interval(const Call *call, const Vector *out) {
    bool may_be_large = out->type->storage >= STORAGE_STRING;
    for (size_t at = 0; call->types && at < call->count; at++) {
        may_be_large |= call->types[at]->storage >= STORAGE_STRING;
    }
    return may_be_large ? LARGE_ROWS_BETWEEN_CHECKS : out->count;
}

/* Enough for the rows that are left, if each takes about `size` bytes. */
static size_t shared_room_size(const Row *row, size_t size) {
    size_t rows = row->out->count - row->at;
    return MIN((rows + 2) * (size + VIEW_INLINE_SIZE), (size_t)LARGEST_SHARED_ROOM);
}

static bool is_within_limit(const Row *row, UInt128 size) {
    return size <= VIEW_MAX_SIZE || error_limit(row->err, "The size of a string", VIEW_MAX_SIZE);
}

bool row_return_long_str(const Row *row, Str text) {
    char *copy = is_within_limit(row, text.size) ? arena_try(row->call->scratch, text.size, 1, row->err) : NULL;
    return copy && row_return_part(row, (Str){.data = memcpy(copy, text.data, text.size), .size = text.size});
}

bool row_renew_text_room(Row *row, UInt128 size) {
    if (!is_within_limit(row, size)) {
        return false;
    }
    size_t shared = shared_room_size(row, (size_t)size), capacity = MAX((size_t)size, shared) + ROW_TEXT_SLACK;
    char *room = arena_try(row->call->scratch, capacity, 1, row->err);
    if (room) {
        row->text = (Buffer){.arena = row->call->scratch, .data = room, .capacity = capacity};
    }
    return room;
}

bool row_return_text_copy(Row *row) {
    Str text = {.data = row->text.data, .size = row->text.size};
    if (!row_return_str(row, text)) {
        return false;
    }
    bool is_last = row->at + 1 == row->out->count;
    size_t wanted = shared_room_size(row, text.size);
    return is_last || row->text.capacity >= wanted || row_renew_text_room(row, wanted);
}
