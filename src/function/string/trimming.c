/* trimming.c: dropping characters from the ends of a string. */
#include "function/row_kernel.h"

enum { LEFT = 1 << 0, RIGHT = 1 << 1, CHARACTERS_FIRST = 1 << 2 };
enum { LONG_LIST = 1024, CODE_POINTS = 0x110000 };

/* The characters to drop. */
typedef struct Trimmed {
    Str list;
    const uint64_t *bits; /* by code point, where searching the list for each character would be slow; else NULL */
} Trimmed;

static bool index_long_list(Row *row, Str text, Trimmed *trimmed) {
    Str list = trimmed->list;
    if (list.size < LONG_LIST || text.size < LONG_LIST || utf8_valid_size(list) < list.size) {
        return true;
    }
    /* The results are borrowed, so the room for text is free. */
    Buffer *room = row_start_text(row);
    if (!buffer_reserve(room, CODE_POINTS / 8, row->err)) {
        return false;
    }
    uint64_t *bits = memset(room->data, 0, CODE_POINTS / 8);
    for (size_t at = 0; at < list.size;) {
        bitmap_set(bits, (size_t)utf8_next(list, &at));
    }
    trimmed->bits = bits;
    return true;
}

static bool is_trimmed(Trimmed characters, Str text, size_t from, size_t to) {
    Str letter = str_slice(text, from, to);
    int32_t code_point = characters.bits ? utf8_next(letter, &(size_t){0}) : UTF8_REPLACEMENT;
    return code_point == UTF8_REPLACEMENT ? str_find(characters.list, letter) != SIZE_MAX
                                          : bitmap_get(characters.bits, (size_t)code_point);
}

/* The end of the last character that stays. Only valid text can be walked backwards. */
static size_t trimmed_end(Str text, Trimmed characters) {
    size_t end = 0;
    if (utf8_valid_size(text) < text.size) {
        for (size_t at = 0, next; at < text.size; at = next) {
            next = at + utf8_size_at(text, at);
            end = is_trimmed(characters, text, at, next) ? end : next;
        }
        return end;
    }
    for (end = text.size; end > 0;) {
        size_t start = end - 1;
        while ((text.data[start] & 0xc0) == 0x80) {
            start--;
        }
        if (!is_trimmed(characters, text, start, end)) {
            break;
        }
        end = start;
    }
    return end;
}

static Str trim_characters(Str text, Trimmed characters, int sides) {
    while ((sides & LEFT) && text.size && is_trimmed(characters, text, 0, utf8_size_at(text, 0))) {
        text = str_slice(text, utf8_size_at(text, 0), text.size);
    }
    return sides & RIGHT ? str_slice(text, 0, trimmed_end(text, characters)) : text;
}

static inline bool trim_row(Row *row) {
    int sides = row->call->function->variant;
    if (row->call->count > 1) {
        size_t subject = (sides & CHARACTERS_FIRST) != 0;
        Trimmed characters = {.list = row_str(row, !subject)};
        return index_long_list(row, row_str(row, subject), &characters) &&
               row_return_part(row, trim_characters(row_str(row, subject), characters, sides));
    }
    Str text = row_str(row, 0);
    while ((sides & LEFT) && text.size && text.data[0] == ' ') {
        text = str_slice(text, 1, text.size);
    }
    while ((sides & RIGHT) && text.size && text.data[text.size - 1] == ' ') {
        text.size--;
    }
    return row_return_part(row, text);
}
ROW_KERNEL(trim)

#define SAFE FUNCTION_NEVER_FAILS
#define TRIM(sql_name, sides, sentence)                                                                                \
    .name = sql_name, .signature = "string, [string] -> string", .summary = sentence, .flags = SAFE, .variant = sides, \
    .kernel = trim

static const Function functions[] = {
    {TRIM("trim", LEFT | RIGHT | CHARACTERS_FIRST,
          "Drops spaces, or the characters that are given first, from both ends."),
     .evaluation = EVALUATE_LAST_DECIDES, .column.patterns = BY_COUNT([2] = "TRIM(BOTH $1 FROM $2)")},
    {TRIM("ltrim", LEFT | CHARACTERS_FIRST, "Drops spaces, or the characters that are given first, from the start."),
     .evaluation = EVALUATE_LAST_DECIDES, .column.patterns = BY_COUNT([2] = "TRIM(LEADING $1 FROM $2)")},
    {TRIM("rtrim", RIGHT | CHARACTERS_FIRST, "Drops spaces, or the characters that are given first, from the end."),
     .evaluation = EVALUATE_LAST_DECIDES, .column.patterns = BY_COUNT([2] = "TRIM(TRAILING $1 FROM $2)")},
    {TRIM("btrim", LEFT | RIGHT, "Drops spaces, or the characters that are given second, from both ends.")},
};
FUNCTION_FAMILY(text_trimming, functions);
