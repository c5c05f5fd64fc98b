/* row_kernel.h: kernels that are written for one row.
 *
 *     static inline bool negate_row(Row *row) { return ROW_RETURN(double, row, -ROW_ARGUMENT(double, row, 0)); }
 *     ROW_KERNEL(negate)
 *
 * The row function is inlined into a loop that skips NULL rows. It returns false with `row->err` set to fail. */
#pragma once

#include "function/call_check.h"
#include "value/utf8.h"
#include "vector/value_text.h"

typedef struct Row {
    Call *call;
    const Vector *const *args;
    Vector *out;
    size_t at;
    Error *err;
    Buffer text; /* the unused end of the room that results are written to, one after another */
} Row;

#define ROW_ARGUMENT(T, row, index) (((const T *)(row)->args[index]->values)[(row)->at])
static ALWAYS_INLINE Str row_str(const Row *row, size_t index) {
    return view_str(&ROW_ARGUMENT(StringView, row, index));
}

/* For a function that Spark computes on a Java string, in which invalid bytes have become U+FFFD. */
static inline Str row_valid_str(const Row *row, size_t index) {
    return utf8_valid(row->call->scratch, row_str(row, index));
}

/* An argument of any integer storage. */
static ALWAYS_INLINE Int128 row_integer(const Row *row, size_t index) {
    switch (row->args[index]->type->width) {
    case 1: return ROW_ARGUMENT(int8_t, row, index);
    case 2: return ROW_ARGUMENT(int16_t, row, index);
    case 4: return ROW_ARGUMENT(int32_t, row, index);
    case 8: return ROW_ARGUMENT(int64_t, row, index);
    default: return ROW_ARGUMENT(Int128, row, index);
    }
}

/* An argument that is a float or a double. */
static ALWAYS_INLINE double row_floating(const Row *row, size_t index) {
    return row->args[index]->type->id == TYPE_FLOAT ? ROW_ARGUMENT(float, row, index)
                                                    : ROW_ARGUMENT(double, row, index);
}

/* These give the row its result, and are true. */
#define ROW_RETURN(T, row, value) (((T *)(row)->out->values)[(row)->at] = (T)(value), true)

/* Keeps as many low bits as the result's storage has. */
static ALWAYS_INLINE bool row_return_integer(const Row *row, Int128 value) {
    switch (row->out->type->width) {
    case 1: return ROW_RETURN(int8_t, row, value);
    case 2: return ROW_RETURN(int16_t, row, value);
    case 4: return ROW_RETURN(int32_t, row, value);
    case 8: return ROW_RETURN(int64_t, row, value);
    default: return ROW_RETURN(Int128, row, value);
    }
}

static ALWAYS_INLINE bool row_return_floating(const Row *row, double value) {
    return row->out->type->id == TYPE_FLOAT ? ROW_RETURN(float, row, value) : ROW_RETURN(double, row, value);
}

/* Borrows `text`, which is part of an argument or lasts as long. */
static ALWAYS_INLINE bool row_return_part(const Row *row, Str text) {
    ((StringView *)row->out->values)[row->at] = view_make(text);
    return true;
}

MUST_USE bool row_return_long_str(const Row *row, Str text);

/* Copies `text`. */
static ALWAYS_INLINE bool row_return_str(const Row *row, Str text) {
    return text.size > VIEW_INLINE_SIZE ? row_return_long_str(row, text) : row_return_part(row, text);
}

/* ---- Writing a string in place. A kernel that knows the most that it will write asks row_text_room, and ends with
 * row_return_written. Any other appends to row_start_text, and ends with row_return_text. ---- */

/* This many bytes past the room that was asked for may be written, so that a loop can store whole blocks. */
enum { ROW_TEXT_SLACK = 64 };

/* The rare halves of the functions below. */
MUST_USE bool row_renew_text_room(Row *row, UInt128 size);
MUST_USE bool row_return_text_copy(Row *row);

/* Room for `size` bytes, or NULL with `row->err` set. */
static ALWAYS_INLINE MUST_USE char *row_text_room(Row *row, UInt128 size) {
    bool fits = size + ROW_TEXT_SLACK <= row->text.capacity;
    return LIKELY(fits) || row_renew_text_room(row, size) ? row->text.data : NULL;
}

static ALWAYS_INLINE bool row_return_written(Row *row, size_t size) {
    char *data = row->text.data;
    size_t kept = size > VIEW_INLINE_SIZE ? size : 0;
    row->text.data = data + kept;
    row->text.capacity -= kept;
    row->text.size = 0;
    ((StringView *)row->out->values)[row->at] = view_make_padded(data, (uint32_t)size);
    return true;
}

static inline Buffer *row_start_text(Row *row) {
    row->text.arena = row->call->scratch;
    row->text.size = 0;
    return &row->text;
}

/* Makes room in that buffer for a size that the input chooses. */
static inline MUST_USE bool row_reserve_text(Row *row, UInt128 size) {
    return row->text.size + size <= VIEW_MAX_SIZE ? buffer_reserve(&row->text, (size_t)size, row->err)
                                                  : error_limit(row->err, "The size of a string", VIEW_MAX_SIZE);
}

/* A value stays where it is if the next row's is likely to fit after it. A long one is copied, so that the buffer need
 * not grow again for each row. */
static ALWAYS_INLINE bool row_return_text(Row *row) {
    enum { LONGEST_IN_PLACE = 1024 };
    size_t size = row->text.size;
    bool stays = size <= LONGEST_IN_PLACE && 3 * size + ROW_TEXT_SLACK <= row->text.capacity;
    return LIKELY(stays) ? row_return_written(row, size) : row_return_text_copy(row);
}

static inline bool row_return_null(const Row *row) {
    vector_set_null(row->call->scratch, row->out, row->at);
    return row->out->type->storage >= STORAGE_STRING || row_return_integer(row, 0);
}

/* Whether `value` fits the storage of the result, which is at most 64 bits. */
static ALWAYS_INLINE bool row_result_holds(const Row *row, Int128 value) {
    ASSERT(row->out->type->width <= sizeof(int64_t));
    Int128 bound = (Int128)1 << (row->out->type->width * 8 - 1);
    return value >= -bound && value < bound;
}

/* The argument as a literal, for an error. */
static inline ErrorParam row_param(const Row *row, const char *name, size_t index) {
    return param_value(name, row->args[index], row->at, row->call->semantics.zone);
}

/* How many rows a loop takes between two calls of call_check. A row of strings or lists may be much work. */
size_t row_check_interval(const Call *call, const Vector *out);

static ALWAYS_INLINE bool row_for_each(Row row, bool (*compute)(Row *row)) {
    size_t count = row.out->count;
    const uint64_t *validity = row.out->validity;
    if (validity) {
        memset(row.out->values, 0, count * row.out->type->width);
    }
    for (size_t interval = row_check_interval(row.call, row.out); row.at < count;) {
        for (size_t end = MIN(row.at + interval, count); row.at < end; row.at++) {
            if ((!validity || bitmap_get(validity, row.at)) && UNLIKELY(!compute(&row))) {
                return false;
            }
        }
        if (row.at < count && !call_check(row.call, row.err)) {
            return false;
        }
    }
    return true;
}

/* Defines the static kernel `name` from the function `name_row`. */
#define ROW_KERNEL(name)                                                                                               \
    static bool name(Call *call, const Vector *const *args, Vector *out, Error *err) {                                 \
        return row_for_each((Row){.call = call, .args = args, .out = out, .err = err}, name##_row);                    \
    }
