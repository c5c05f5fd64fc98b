/* plain_word.c: finds each place where the word stands, and tests the anchors beside it. */
#include "function/regex/plain_word.h"

typedef struct PlainWord {
    Str word;
    bool ignores_case;
    bool starts_text, ends_text;
    bool has_boundary_before, has_boundary_after;
} PlainWord;

static ALWAYS_INLINE bool take_prefix(Str *rest, Str prefix) {
    bool is_there = rest->size >= prefix.size && !memcmp(rest->data, prefix.data, prefix.size);
    *rest = str_slice(*rest, is_there ? prefix.size : 0, rest->size);
    return is_there;
}

static bool is_ascii(char byte) { return !(byte & 0x80); }

static bool stands_for_itself(char byte) {
    static const bool is_syntax[128] = {
        ['\\'] = true, ['^'] = true, ['$'] = true, ['.'] = true, ['|'] = true, ['?'] = true, ['*'] = true,
        ['+'] = true,  ['('] = true, [')'] = true, ['['] = true, [']'] = true, ['{'] = true, ['}'] = true};
    return is_ascii(byte) && !is_syntax[(uint8_t)byte];
}

static bool parse(Str rest, PlainWord *plain) {
    plain->ignores_case = take_prefix(&rest, STR("(?i)"));
    plain->starts_text = take_prefix(&rest, STR("^"));
    plain->has_boundary_before = take_prefix(&rest, STR("\\b"));
    size_t size = 0;
    while (size < rest.size && stands_for_itself(rest.data[size])) {
        size++;
    }
    plain->word = str_slice(rest, 0, size);
    rest = str_slice(rest, size, rest.size);
    plain->has_boundary_after = take_prefix(&rest, STR("\\b"));
    plain->ends_text = take_prefix(&rest, STR("$"));
    return size && !rest.size;
}

static size_t find_in_either_case(Str text, Str word) {
    for (size_t at = 0; at + word.size <= text.size; at++) {
        size_t same = 0;
        while (same < word.size && str_lower_byte(text.data[at + same]) == str_lower_byte(word.data[same])) {
            same++;
        }
        if (same == word.size) {
            return at;
        }
    }
    return SIZE_MAX;
}

static bool is_in_word(char byte) {
    char letter = str_lower_byte(byte);
    return (letter >= 'a' && letter <= 'z') || (byte >= '0' && byte <= '9') || byte == '_';
}

/* A space stands for what lies outside the text. */
static char byte_at(Str text, size_t at) { return at < text.size ? text.data[at] : (char)' '; }

bool plain_word_search(Str pattern, Str text, bool *is_found) {
    PlainWord plain;
    if (!parse(pattern, &plain)) {
        return false;
    }
    /* A $ also holds before a last line break. */
    if (plain.ends_text && (signed char)byte_at(text, text.size - 1) < ' ') {
        return false;
    }
    Str word = plain.word;
    size_t end = plain.starts_text ? MIN(word.size, text.size) : text.size;
    *is_found = false;
    for (size_t at = plain.ends_text ? text.size - MIN(word.size, text.size) : 0; at < end && !*is_found; at++) {
        Str rest = str_slice(text, at, end);
        size_t distance = plain.ignores_case ? find_in_either_case(rest, word) : str_find(rest, word);
        if (distance == SIZE_MAX) {
            break;
        }
        at += distance;
        char before = byte_at(text, at - 1), after = byte_at(text, at + word.size);
        if ((plain.has_boundary_before && !is_ascii(before)) || (plain.has_boundary_after && !is_ascii(after))) {
            return false;
        }
        *is_found = (!plain.has_boundary_before || is_in_word(before) != is_in_word(word.data[0])) &&
                    (!plain.has_boundary_after || is_in_word(after) != is_in_word(word.data[word.size - 1]));
    }
    return true;
}
