/* cursor.h: walks through JSON text without building a tree, and checks all that it passes.
 *
 * The first fault sticks: the cursor then stands at the end, and every loop over members or items stops.
 *
 *     json_enter(&cursor);
 *     for (bool first = true; json_next_member(&cursor, first, &name); first = false) {
 *         json_skip(&cursor);
 *     }
 *
 * BYTE_SEARCH_PADDING bytes past the text must be readable. Strings borrow from it unless they hold an escape. */
#pragma once

#include "base/text/byte_search.h"
#include "record/plain_values.h"

/* As in Spark. */
enum { JSON_MAX_DEPTH = 1000 };

/* What is allowed beyond the standard. */
typedef struct JsonSyntax {
    bool single_quotes;
    bool comments;
    bool bare_names;
    bool leading_zeroes;
    bool any_escape;
    bool raw_controls;
    bool non_numbers; /* NaN and the infinities */
} JsonSyntax;

typedef struct JsonCursor {
    const char *next;
    const char *end;
    JsonSyntax syntax;
    Arena *scratch;
    uint32_t depth;
    const char *fault; /* where the text stopped being JSON, or NULL */
    /* Two bits for each of the 64 bytes from the address `window`. A token's end is then a shift away from its start,
     * where testing its bytes would keep the next token waiting. */
    uintptr_t window;
    uint64_t string_stops; /* a double quote, a backslash or a control character */
    uint64_t digit_stops;  /* any byte but a digit */
} JsonCursor;

typedef enum JsonKind {
    JSON_INVALID,
    JSON_NULL,
    JSON_BOOLEAN,
    JSON_INTEGER,
    JSON_FLOAT, /* it has a fraction or an exponent, or is not a number */
    JSON_STRING,
} JsonKind;

typedef struct JsonScalar {
    JsonKind kind;
    Str text;           /* a string's contents; anything else as it is spelled */
    PlainNumber number; /* its digit_count is past PLAIN_MAX_DIGITS unless it is all of the number */
} JsonScalar;

static inline JsonCursor json_cursor(Arena *scratch, JsonSyntax syntax, Str text) {
    return (JsonCursor){.next = text.data, .end = text.data + text.size, .syntax = syntax, .scratch = scratch};
}

/* Returns false. */
bool json_fail(JsonCursor *cursor);

/* The rarer cases of the inline functions below. */
void json_move_window(JsonCursor *cursor, const char *at);
char json_peek_slowly(JsonCursor *cursor);
Str json_take_string_slowly(JsonCursor *cursor);
Str json_take_name_slowly(JsonCursor *cursor);
void json_take_scalar_slowly(JsonCursor *cursor, JsonScalar *scalar);

/* Passes blanks and comments, and gives the byte that follows, or NUL at the end. */
static ALWAYS_INLINE char json_peek(JsonCursor *cursor) {
    const char *at = cursor->next;
    if (LIKELY(at<cursor->end && * at> ' ' && *at != '/')) {
        return *at;
    }
    if (at + 1 < cursor->end && *at == ' ' && at[1] > ' ' && at[1] != '/') {
        return *++cursor->next;
    }
    return json_peek_slowly(cursor);
}

/* Whether only blanks and comments are left. */
static inline bool json_at_end(JsonCursor *cursor) { return !json_peek(cursor) && cursor->next == cursor->end; }

static ALWAYS_INLINE bool json_expect(JsonCursor *cursor, char symbol) {
    if (UNLIKELY(json_peek(cursor) != symbol)) {
        return json_fail(cursor);
    }
    cursor->next++;
    return true;
}

/* The first stop of one kind from `at`. If there is none, it is the end, or somewhere after it. */
static ALWAYS_INLINE const char *json_find_stop(JsonCursor *cursor, const char *at, bool of_digits) {
    for (;;) {
        uintptr_t offset = (uintptr_t)at - cursor->window;
        if (LIKELY(offset < 64)) {
            uint64_t stops = (of_digits ? cursor->digit_stops : cursor->string_stops) >> offset;
            if (LIKELY(stops)) {
                return at + __builtin_ctzll(stops);
            }
            at += 64 - offset;
        }
        if (UNLIKELY(at >= cursor->end)) {
            return cursor->end;
        }
        json_move_window(cursor, at);
    }
}

/* The cursor stands at a double quote. */
static ALWAYS_INLINE Str json_take_string(JsonCursor *cursor) {
    const char *start = cursor->next + 1, *stop = json_find_stop(cursor, start, false);
    if (UNLIKELY(stop >= cursor->end || *stop != '"')) {
        return json_take_string_slowly(cursor);
    }
    cursor->next = stop + 1;
    return (Str){.data = start, .size = (size_t)(stop - start)};
}

/* Takes a number that has no exponent and stands before more text, or nothing. */
static ALWAYS_INLINE bool json_take_plain_number(JsonCursor *cursor, PlainNumber *number) {
    const char *start = cursor->next, *end = plain_take_number(start, cursor->end, number);
    size_t whole = number->digit_count - number->scale;
    if (UNLIKELY(!whole || (whole > 1 && start[number->negative] == '0') || end == cursor->end || end[-1] == '.' ||
                 (*end | 0x20) == 'e' || !cursor->depth)) {
        return false;
    }
    cursor->next = end;
    return true;
}

/* `first` is what json_peek gave, and opens no array or object. */
static ALWAYS_INLINE void json_take_scalar(JsonCursor *cursor, char first, JsonScalar *scalar) {
    const char *start = cursor->next;
    if (first == '"') {
        scalar->text = json_take_string(cursor);
        scalar->kind = cursor->fault ? JSON_INVALID : JSON_STRING;
    } else if (json_take_plain_number(cursor, &scalar->number)) {
        scalar->text = (Str){.data = start, .size = (size_t)(cursor->next - start)};
        scalar->kind = scalar->number.scale ? JSON_FLOAT : JSON_INTEGER;
    } else {
        json_take_scalar_slowly(cursor, scalar);
    }
}

/* Passes the bracket or brace that json_peek gave. */
static ALWAYS_INLINE void json_enter(JsonCursor *cursor) {
    cursor->next++;
    if (UNLIKELY(++cursor->depth > JSON_MAX_DEPTH)) {
        json_fail(cursor);
    }
}

/* Passes a comma, unless this is the `first` item, or passes `closer` and returns false. */
static ALWAYS_INLINE bool json_next_part(JsonCursor *cursor, bool first, char closer) {
    char found = json_peek(cursor);
    if (found == closer) {
        cursor->next++;
        cursor->depth--;
        return false;
    }
    if (UNLIKELY(first ? !found : found != ',')) {
        return json_fail(cursor);
    }
    cursor->next += !first;
    return true;
}

static ALWAYS_INLINE bool json_next_item(JsonCursor *cursor, bool first) { return json_next_part(cursor, first, ']'); }

/* A member's name and its colon. */
static ALWAYS_INLINE bool json_take_name(JsonCursor *cursor, Str *name) {
    *name = json_peek(cursor) == '"' ? json_take_string(cursor) : json_take_name_slowly(cursor);
    return json_expect(cursor, ':');
}

static ALWAYS_INLINE bool json_next_member(JsonCursor *cursor, bool first, Str *name) {
    return json_next_part(cursor, first, '}') && json_take_name(cursor, name);
}

/* One of 64 bits, for a quick test of whether a name can be among a few. */
static ALWAYS_INLINE uint64_t json_name_bit(Str name) {
    size_t mixed =
        name.size ? name.size * 11 + (size_t)name.data[name.size / 2] * 5 + (size_t)name.data[name.size - 1] : 0;
    return (uint64_t)1 << mixed % 64;
}

/* As json_next_member, but it may first pass members whose name's bit is not among `names`. */
bool json_find_member(JsonCursor *cursor, bool first, uint64_t names, Str *name);

/* The end of a number at `at` that has no exponent and stands before more text; else NULL. */
static ALWAYS_INLINE const char *json_pass_plain_number(JsonCursor *cursor, const char *at) {
    if (at >= cursor->end) {
        return NULL;
    }
    at += *at == '-';
    const char *stop = json_find_stop(cursor, at, true);
    if (stop == at || stop >= cursor->end || ((*at == '0') & (stop > at + 1))) {
        return NULL;
    }
    if (*stop == '.') {
        at = stop + 1;
        stop = json_find_stop(cursor, at, true);
    }
    return stop > at && stop < cursor->end && (*stop | 0x20) != 'e' ? stop : NULL;
}

/* Passes one value. */
void json_skip(JsonCursor *cursor);

/* Passes a string or a number, or else leaves the value to json_skip. */
static ALWAYS_INLINE void json_skip_inline(JsonCursor *cursor) {
    const char *end = json_peek(cursor) == '"' ? NULL : json_pass_plain_number(cursor, cursor->next);
    if (end && cursor->depth) {
        cursor->next = end;
    } else if (cursor->next < cursor->end && *cursor->next == '"') {
        json_take_string(cursor);
    } else {
        json_skip(cursor);
    }
}

/* The value of a scalar of kind JSON_INTEGER or JSON_FLOAT. */
double json_double(const JsonScalar *scalar);
