/* Comparing, searching and reading borrowed bytes. */
#include "base/str.h"

#include <utf8proc.h>

int str_compare(Str a, Str b) {
    size_t shared = MIN(a.size, b.size);
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? (order < 0 ? -1 : 1) : (a.size > b.size) - (a.size < b.size);
}

/* Removes the first character and returns it without case. A byte that is not UTF-8 matches only itself. */
static int32_t take_folded(Str *text) {
    int32_t letter = (uint8_t)str_lower_byte(text->data[0]);
    utf8proc_ssize_t length = 1;
    if (letter >= 0x80) {
        int32_t decoded;
        length = utf8proc_iterate((const uint8_t *)text->data, (utf8proc_ssize_t)text->size, &decoded);
        letter = length > 0 ? utf8proc_tolower(utf8proc_toupper(decoded)) : -letter;
    }
    *text = str_slice(*text, (size_t)MAX(length, 1), text->size);
    return letter;
}

bool str_equal_fold(Str a, Str b) {
    while (a.size && b.size) {
        if (take_folded(&a) != take_folded(&b)) {
            return false;
        }
    }
    return a.size == b.size;
}

bool str_starts_with(Str text, Str prefix) {
    return text.size >= prefix.size && (!prefix.size || !memcmp(text.data, prefix.data, prefix.size));
}

bool str_ends_with(Str text, Str suffix) {
    return text.size >= suffix.size &&
           (!suffix.size || !memcmp(text.data + text.size - suffix.size, suffix.data, suffix.size));
}

size_t str_find(Str text, Str needle) {
    if (!needle.size) {
        return 0;
    }
    const char *found = text.size ? memmem(text.data, text.size, needle.data, needle.size) : NULL;
    return found ? (size_t)(found - text.data) : SIZE_MAX;
}

Str str_trim(Str text) {
    while (text.size && (uint8_t)text.data[0] <= ' ') {
        text = str_slice(text, 1, text.size);
    }
    while (text.size && (uint8_t)text.data[text.size - 1] <= ' ') {
        text.size--;
    }
    return text;
}

bool str_to_int64(Str text, int64_t *value) {
    bool negative = text.size && text.data[0] == '-';
    size_t at = negative || (text.size && text.data[0] == '+');
    if (at == text.size) {
        return false;
    }
    int64_t result = 0;
    for (; at < text.size; at++) {
        int digit = text.data[at] - '0';
        if (digit < 0 || digit > 9 || __builtin_mul_overflow(result, 10, &result) ||
            __builtin_add_overflow(result, negative ? -digit : digit, &result)) {
            return false;
        }
    }
    *value = result;
    return true;
}
