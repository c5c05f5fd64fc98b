/* sentences.c: text as sentences of words, by the rules that Java has for English. */
#include "column/utf8.h"
#include "function/row_kernel.h"

#include <utf8proc.h>

static bool is_letter(int32_t code) {
    return utf8proc_category(code) >= UTF8PROC_CATEGORY_LU && utf8proc_category(code) <= UTF8PROC_CATEGORY_ME;
}
static bool is_digit(int32_t code) {
    return utf8proc_category(code) >= UTF8PROC_CATEGORY_ND && utf8proc_category(code) <= UTF8PROC_CATEGORY_NO;
}
static bool is_one_of(int32_t code, const char *set) { return code > 0 && code < 0x80 && strchr(set, code); }
static int32_t code_at(Str text, size_t at) { return at < text.size ? utf8_next(text, &at) : 0; }

/* Some punctuation belongs to a word when it stands between two letters, or between two digits. */
static size_t word_end(Str text, size_t at) {
    for (int32_t previous = 0; at < text.size;) {
        size_t next = at;
        int32_t code = utf8_next(text, &next), following = code_at(text, next);
        bool joins = (is_letter(previous) && is_letter(following) && is_one_of(code, "-_\"'.")) ||
                     (is_digit(previous) && is_digit(following) && is_one_of(code, ",\"'."));
        if (!is_letter(code) && !is_digit(code) && !joins) {
            return at + (is_digit(previous) && is_one_of(code, "%&"));
        }
        previous = code;
        at = next;
    }
    return at;
}

/* A full stop ends a sentence only where a blank follows, and then neither a small letter nor a digit. */
static bool ends_sentence(Str gap, int32_t next) {
    const char *stop = memrchr(gap.data, '.', gap.size);
    bool is_spaced = stop && memchr(stop, ' ', (size_t)(gap.data + gap.size - stop));
    return memchr(gap.data, '!', gap.size) || memchr(gap.data, '?', gap.size) || str_find(gap, STR("。")) != SIZE_MAX ||
           (is_spaced && !utf8proc_islower(next) && !is_digit(next));
}

typedef LIST_OF(ListEntry) EntryList;
typedef LIST_OF(StringView) ViewList;

static void split_text(Arena *arena, Str text, EntryList *found, ViewList *words) {
    size_t first = found->count;
    for (size_t at = 0, gap = 0; at < text.size;) {
        size_t end = word_end(text, at);
        bool opens = found->count == first || (end > at && ends_sentence(str_slice(text, gap, at), code_at(text, at)));
        if (opens) {
            list_push(arena, found, (ListEntry){(uint32_t)words->count, 0});
        }
        if (end > at) {
            list_push(arena, words, view_make(str_slice(text, at, end)));
            found->items[found->count - 1].size++;
            at = gap = end;
        } else {
            at += utf8_size_at(text, at);
        }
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
        ((ListEntry *)out->values)[row] = (ListEntry){first, (uint32_t)found.count - first};
    }
    Vector *lists = vector_over(call->scratch, type_child(out->type, 0), found.items, found.count);
    lists->children[0] = vector_over(call->scratch, type_of(TYPE_STRING), words.items, words.count);
    out->children[0] = lists;
    return true;
}

static const Function functions[] = {
    {"sentences", "string, [string], [string] -> array<array<string>>",
     "The words of each sentence. A language and a country change nothing.",
     FUNCTION_SEES_NULLS | FUNCTION_MAY_BE_NULL | FUNCTION_NEVER_FAILS, .kernel = sentences},
};
FUNCTION_FAMILY(sentences, functions);
