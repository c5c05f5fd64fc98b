/* letters.c: functions that look at what each character is. */
#include "function/registry.h"
#include "function/row_kernel.h"
#include "function/string/letter_case.h"
#include "value/utf8.h"

#include <utf8proc.h>

enum { DOTTED_CAPITAL_I = 0x130, CAPITAL_SIGMA = 0x3a3, FINAL_SIGMA = 0x3c2, COMBINING_DOT = 0x307 };

static bool has_case(int32_t letter) {
    utf8proc_category_t category = utf8proc_category(letter);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LT;
}

/* Flips the case of the 26 letters from `first`, eight bytes at a time. */
static bool append_ascii(Buffer *out, Str text, unsigned char first) {
    const uint64_t ones = 0x0101010101010101U;
    if (!utf8_is_ascii(text)) {
        return false;
    }
    char *changed = buffer_extend(out, text.size);
    for (size_t at = 0; text.size < sizeof(uint64_t) && at < text.size; at++) {
        changed[at] = (char)(text.data[at] ^ ((unsigned)(text.data[at] - first) < 26) << 5);
    }
    for (size_t next = 0; text.size >= sizeof(uint64_t) && next < text.size; next += sizeof(uint64_t)) {
        size_t at = MIN(next, text.size - sizeof(uint64_t));
        uint64_t word;
        memcpy(&word, text.data + at, sizeof(word));
        word ^= ((word + ones * (0x80U - first)) & ~(word + ones * (0x80U - first - 26)) & ones << 7) >> 2;
        memcpy(changed + at, &word, sizeof(word));
    }
    return true;
}

static void append_lower_from(Buffer *out, Str text, size_t at, int32_t before) {
    while (at < text.size) {
        int32_t letter = utf8_next_by_standard(text, &at);
        size_t ahead = at;
        bool ends_word =
            letter == CAPITAL_SIGMA && has_case(before) && (at == text.size || !has_case(utf8_next(text, &ahead)));
        utf8_append(out, ends_word ? FINAL_SIGMA : utf8proc_tolower(letter));
        if (letter == DOTTED_CAPITAL_I) {
            utf8_append(out, COMBINING_DOT);
        }
        before = letter;
    }
}

void text_append_lower(Buffer *out, Str text) {
    if (!append_ascii(out, text, 'A')) {
        append_lower_from(out, text, 0, 0);
    }
}

/* A small letter whose capital is several letters, such as ß, is one that folds to several. */
static void append_capital(Buffer *out, int32_t letter, bool as_title) {
    int32_t folded[4];
    ptrdiff_t count = utf8proc_category(letter) == UTF8PROC_CATEGORY_LL
                          ? utf8proc_decompose_char(letter, folded, COUNT_OF(folded), UTF8PROC_CASEFOLD, NULL)
                          : 0;
    if (count <= 1) {
        utf8_append(out, as_title ? utf8proc_totitle(letter) : utf8proc_toupper(letter));
    }
    for (ptrdiff_t at = 0; count > 1 && at < count; at++) {
        utf8_append(out, as_title && at ? folded[at] : utf8proc_toupper(folded[at]));
    }
}

void text_append_upper(Buffer *out, Str text) {
    for (size_t at = append_ascii(out, text, 'a') ? text.size : 0; at < text.size;) {
        append_capital(out, utf8_next_by_standard(text, &at), false);
    }
}

static inline bool change_case_row(Row *row) {
    (row->call->function->variant ? text_append_upper : text_append_lower)(row_start_text(row), row_str(row, 0));
    return row_return_text(row);
}
ROW_KERNEL(change_case)

/* As the JVM does it, without ICU: one character for one, so that ß and ligatures stay. */
static void append_simple_title(Buffer *out, int32_t letter) {
    enum { SHARP_S = 0xdf };
    int32_t small = utf8proc_tolower(letter);
    utf8_append(out, small == SHARP_S ? small : utf8proc_totitle(small));
    if (letter == DOTTED_CAPITAL_I) {
        utf8_append(out, COMBINING_DOT);
    }
}

static inline bool capitalise_row(Row *row) {
    Buffer *out = row_start_text(row);
    for (Str rest = row_str(row, 0); rest.size;) {
        size_t space = str_find(rest, STR(" ")), at = 0;
        Str word = str_slice(rest, 0, space == SIZE_MAX ? rest.size : space + 1);
        int32_t initial = utf8_next_by_standard(word, &at);
        if (semantics_has(row->call->semantics, WITH_JVM_CASE_MAPPINGS)) {
            append_simple_title(out, initial);
        } else {
            append_capital(out, initial, true);
        }
        append_lower_from(out, word, at, initial);
        rest = str_slice(rest, word.size, rest.size);
    }
    return row_return_text(row);
}
ROW_KERNEL(capitalise)

static inline bool first_code_row(Row *row) {
    Str text = row_str(row, 0);
    return ROW_RETURN(int32_t, row, text.size ? utf8_next(text, &(size_t){0}) : 0);
}
ROW_KERNEL(first_code)

static inline bool character_row(Row *row) {
    int64_t code = ROW_ARGUMENT(int64_t, row, 0);
    Buffer *out = row_start_text(row);
    if (code >= 0) {
        utf8_append(out, code & 0xff);
    }
    return row_return_text(row);
}
ROW_KERNEL(character)

/* '0' for a vowel, which parts equal sounds, and '7' for H and W, which do not. */
static char sound_of(char letter) {
    letter = str_upper_byte(letter);
    return letter >= 'A' && letter <= 'Z' ? "01230127022455012623017202"[letter - 'A'] : 0;
}

static inline bool soundex_row(Row *row) {
    Str text = row_str(row, 0);
    if (!text.size || !sound_of(text.data[0])) {
        return row_return_part(row, text);
    }
    char code[] = {str_upper_byte(text.data[0]), '0', '0', '0'}, last = sound_of(text.data[0]);
    for (size_t at = 1, size = 1; at < text.size && size < sizeof(code); at++) {
        char sound = sound_of(text.data[at]);
        if (sound > '0' && sound < '7' && sound != last) {
            code[size++] = sound;
        }
        last = sound == '7' ? last : sound;
    }
    return row_return_str(row, (Str){.data = code, .size = sizeof(code)});
}
ROW_KERNEL(soundex)

/* The argument of mask that replaces a character. */
static size_t mask_argument(utf8proc_category_t category) {
    switch (category) {
    case UTF8PROC_CATEGORY_LU: return 1;
    case UTF8PROC_CATEGORY_LL: return 2;
    case UTF8PROC_CATEGORY_ND: return 3;
    default: return 4;
    }
}

/* Absent where the character is kept. */
static Str mask_replacement(const Row *row, size_t argument) {
    static const char *const defaults[] = {[1] = "X", [2] = "x", [3] = "n", [4] = NULL};
    if (argument >= row->call->count) {
        return str_from(defaults[argument]);
    }
    return vector_is_valid(row->args[argument], row->at) ? row_str(row, argument) : (Str){0};
}

static inline bool mask_row(Row *row) {
    if (!vector_is_valid(row->args[0], row->at)) {
        return row_return_null(row);
    }
    Str text = row_valid_str(row, 0);
    Buffer *out = row_start_text(row);
    for (size_t at = 0, first = 0; at < text.size; first = at) {
        Str cover = mask_replacement(row, mask_argument(utf8proc_category(utf8_next(text, &at))));
        buffer_append(out, cover.data ? cover : str_slice(text, first, at));
    }
    return row_return_text(row);
}
ROW_KERNEL(mask)

static bool bind_mask(Binding *binding, Error *err) {
    binding->nullable = true;
    for (size_t at = 1; at < binding->count; at++) {
        const Vector *cover = binding->constants[at];
        if (!cover) {
            return binding_constant(binding, at, "mask character", err);
        }
        if (vector_is_valid(cover, 0) && cover->type->id == TYPE_STRING && utf8_length(vector_str_at(cover, 0)) != 1) {
            return error_set(err, ERR_NOT_ONE_CHARACTER, param_call(binding));
        }
    }
    return true;
}

enum { TEST, REPAIR, INSIST, OR_NULL };

static bool return_repaired(Row *row, Str text) {
    Buffer *out = row_start_text(row);
    for (size_t at = 0; at < text.size;) {
        utf8_append(out, utf8_next_by_standard(text, &at));
    }
    return row_return_text(row);
}

static inline bool validate_row(Row *row) {
    Str text = row_str(row, 0);
    bool valid = utf8_valid_size(text) == text.size;
    switch (valid && row->out->type->id == TYPE_STRING ? -1 : row->call->function->variant) {
    case TEST: return ROW_RETURN(uint8_t, row, valid);
    case REPAIR: return return_repaired(row, text);
    case INSIST:
        return error_set(row->err, ERR_INVALID_UTF8_STRING, param_int("offset", (int64_t)utf8_valid_size(text)));
    case OR_NULL: return row_return_null(row);
    default: return row_return_part(row, text);
    }
}
ROW_KERNEL(validate)

#define SAFE FUNCTION_NEVER_FAILS

static const Function functions[] = {
    {.name = "upper",
     .aliases = WORDS("ucase"),
     .signature = "string -> string",
     .summary = "In capital letters.",
     .flags = SAFE,
     .variant = true,
     .kernel = change_case},
    {.name = "lower",
     .aliases = WORDS("lcase"),
     .signature = "string -> string",
     .summary = "In small letters.",
     .flags = SAFE,
     .variant = false,
     .kernel = change_case},
    {.name = "initcap",
     .signature = "string -> string",
     .summary = "Each word with a capital, and then small letters.",
     .flags = SAFE,
     .kernel = capitalise},
    {.name = "ascii",
     .signature = "string -> int",
     .summary = "The code point of the first character.",
     .flags = SAFE,
     .kernel = first_code},
    {.name = "chr",
     .aliases = WORDS("char"),
     .signature = "bigint -> string",
     .summary = "The character of a code, taken modulo 256.",
     .flags = SAFE,
     .kernel = character},
    {.name = "soundex",
     .signature = "string -> string",
     .summary = "The Soundex code of a name.",
     .flags = SAFE | FUNCTION_CASTS_NOTHING,
     .kernel = soundex},
    {.name = "mask",
     .signature = "string, [string], [string], [string], [string] -> string",
     .summary = "Hides capitals, small letters, digits and other characters.",
     .flags = SAFE | FUNCTION_SEES_NULLS | FUNCTION_CASTS_NOTHING,
     .bind = bind_mask,
     .kernel = mask,
     .parameters = WORDS("str", "upperChar", "lowerChar", "digitChar", "otherChar"),
     .defaults = WORDS("X", "x", "n", "NULL")},
    {.name = "is_valid_utf8",
     .signature = "string -> boolean",
     .summary = "Whether a string is valid UTF-8.",
     .flags = SAFE,
     .variant = TEST,
     .kernel = validate},
    {.name = "make_valid_utf8",
     .signature = "string -> string",
     .summary = "Replaces what is not valid UTF-8.",
     .flags = SAFE,
     .variant = REPAIR,
     .kernel = validate},
    {.name = "validate_utf8",
     .signature = "string -> string",
     .summary = "A string, which must be valid UTF-8.",
     .flags = 0,
     .variant = INSIST,
     .kernel = validate},
    {.name = "try_validate_utf8",
     .signature = "string -> string",
     .summary = "A string if it is valid UTF-8, else NULL.",
     .flags = SAFE | FUNCTION_MAY_BE_NULL,
     .variant = OR_NULL,
     .kernel = validate},
};
FUNCTION_FAMILY(letters, functions);
