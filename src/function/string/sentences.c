/* sentences.c: text as sentences of words, by the rules that Java has for English. */
#include "function/row_kernel.h"
#include "value/utf8.h"

#include <utf8proc.h>
#include <wchar.h>

typedef enum Class { OTHER, LETTER, DIGIT, MARK, KANJI, KATAKANA, HIRAGANA, KANA_SIGN } Class;

static bool is_between(int32_t code, int32_t first, int32_t last) { return code >= first && code <= last; }

static Class class_of(int32_t code) {
    if (code == 0x3005 || is_between(code, 0x4e00, 0x9fa5) || is_between(code, 0xf900, 0xfa2d)) {
        return KANJI;
    }
    if (is_between(code, 0x3099, 0x309c) || is_between(code, 0x30fb, 0x30fc)) {
        return KANA_SIGN;
    }
    if (is_between(code, 0x3041, 0x309e) || is_between(code, 0x30a1, 0x30fe)) {
        return code < 0x30a1 ? HIRAGANA : KATAKANA;
    }
    int32_t category = (int32_t)utf8proc_category(code);
    if (category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_ME || category == UTF8PROC_CATEGORY_CF) {
        return MARK;
    }
    if (is_between(category, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_MC)) {
        return LETTER;
    }
    return is_between(category, UTF8PROC_CATEGORY_ND, UTF8PROC_CATEGORY_NO) ? DIGIT : OTHER;
}

static bool is_one_of(int32_t code, const wchar_t *set) { return code && wcschr(set, code); }
static int32_t code_at(Str text, size_t at) { return at < text.size ? utf8_next(text, &at) : 0; }

/* Some punctuation belongs to a word when it stands between two letters, or between two digits. */
static bool joins(Class both, int32_t code) {
    if (both == DIGIT) {
        return is_one_of(code, L",\"'.\u066b");
    }
    utf8proc_category_t category = utf8proc_category(code);
    return category == UTF8PROC_CATEGORY_PD || category == UTF8PROC_CATEGORY_PC || is_one_of(code, L"\"'.\u2027");
}

static bool continues(Class word, Class next) {
    if (word == LETTER || word == DIGIT) {
        return next == LETTER || next == DIGIT || next == MARK;
    }
    return next == word || (next == KANA_SIGN && word != KANJI);
}

static bool leads_number(int32_t code) {
    return is_one_of(code, L"#.") || (utf8proc_category(code) == UTF8PROC_CATEGORY_SC && code != L'¢');
}

/* The end of the piece that starts at `at`: a word, a number with the sign before it, or else one character. */
static size_t piece_end(Str text, size_t at) {
    /* A format character belongs to the piece before it, or at the start of the text to the one after. */
    bool opens_text = at == 0;
    int32_t first = utf8_next(text, &at);
    while (opens_text && at < text.size && utf8proc_category(first) == UTF8PROC_CATEGORY_CF) {
        first = utf8_next(text, &at);
    }
    Class last = leads_number(first) && class_of(code_at(text, at)) == DIGIT ? DIGIT : class_of(first);
    while (last != OTHER && last != MARK && at < text.size) {
        size_t next = at;
        int32_t code = utf8_next(text, &next);
        Class class = class_of(code);
        if (continues(last, class)) {
            last = class == LETTER || class == DIGIT ? class : last;
        } else if (last > DIGIT || class_of(code_at(text, next)) != last || !joins(last, code)) {
            return last == DIGIT && is_one_of(code, L"%&¢\u066a‰‱") ? next : at;
        }
        at = next;
    }
    return at;
}

/* Spark looks at the first UTF-16 unit of a piece. */
static bool starts_word(int32_t code) {
    int32_t category = (int32_t)utf8proc_category(code);
    return code <= UINT16_MAX &&
           (is_between(category, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LO) || category == UTF8PROC_CATEGORY_ND);
}

/* A full stop ends a sentence only where a blank follows, and then neither a small letter nor a digit. */
static bool ends_sentence(Str gap, int32_t next) {
    const char *stop = str_find_last(gap, '.');
    bool is_spaced = stop && memchr(stop, ' ', (size_t)(gap.data + gap.size - stop));
    return memchr(gap.data, '!', gap.size) || memchr(gap.data, '?', gap.size) || str_find(gap, STR("。")) != SIZE_MAX ||
           (is_spaced && !utf8proc_islower(next) && class_of(next) != DIGIT);
}

typedef LIST_OF(ListEntry) EntryList;
typedef LIST_OF(StringView) ViewList;

static void split_text(Arena *arena, Str text, EntryList *found, ViewList *words) {
    size_t first = found->count;
    for (size_t at = 0, gap = 0; at < text.size;) {
        size_t end = piece_end(text, at);
        bool is_word = starts_word(code_at(text, at));
        bool opens = found->count == first || (is_word && ends_sentence(str_slice(text, gap, at), code_at(text, at)));
        if (opens) {
            list_push(arena, found, (ListEntry){.offset = (uint32_t)words->count, .size = 0});
        }
        if (is_word) {
            list_push(arena, words, view_make(str_slice(text, at, end)));
            found->items[found->count - 1].size++;
            gap = end;
        }
        at = end;
    }
}

static Vector *vector_over(Arena *arena, const Type *type, void *values, size_t count) {
    Vector *vector = vector_new(arena, type, 0);
    vector->count = (uint32_t)count;
    vector->values = count ? values : vector->values;
    return vector;
}

static bool sentences(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    EntryList found = {0};
    ViewList words = {0};
    out->validity = args[0]->validity;
    for (size_t row = 0; row < out->count; row++) {
        uint32_t first = (uint32_t)found.count;
        split_text(call->scratch, vector_is_valid(out, row) ? vector_str_at(args[0], row) : STR(""), &found, &words);
        ((ListEntry *)out->values)[row] = (ListEntry){.offset = first, .size = (uint32_t)found.count - first};
    }
    Vector *lists = vector_over(call->scratch, type_child(out->type, 0), found.items, found.count);
    lists->children[0] = vector_over(call->scratch, type_of(TYPE_STRING), words.items, words.count);
    out->children[0] = lists;
    return true;
}

static const Function functions[] = {
    {.name = "sentences",
     .signature = "string, [string], [string] -> array<array<string>>",
     .summary = "The words of each sentence. A language and a country change nothing.",
     .flags = FUNCTION_SEES_NULLS | FUNCTION_MAY_BE_NULL | FUNCTION_NEVER_FAILS,
     .kernel = sentences,
     .defaults = WORDS("", "")},
};
FUNCTION_FAMILY(sentences, functions);
