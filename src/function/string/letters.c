/* letters.c: functions that look at what each character is. */
#include "function/registry.h"
#include "function/row_kernel.h"
#include "value/utf8.h"

#include <utf8proc.h>

static inline bool first_code_row(Row *row) {
    Str text = row_str(row, 0);
    return ROW_RETURN(int32_t, row, text.size ? utf8_next(text, &(size_t){0}) : 0);
}
ROW_KERNEL(first_code)

static inline bool character_row(Row *row) {
    int64_t code = ROW_ARGUMENT(int64_t, row, 0);
    char bytes[UTF8_MAX_SIZE];
    return row_return_part(row, (Str){.data = bytes, .size = code < 0 ? 0 : utf8_write(bytes, (int32_t)(code & 0xff))});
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

/* What each ASCII character becomes, or NULL unless all become one byte. The replacements are constants. */
static const char *ascii_masks(const Row *row) {
    enum { ASCII_CHARACTERS = 128 };
    char *masks = arena_allocate(row->call->scratch, ASCII_CHARACTERS);
    for (int32_t letter = 0; letter < ASCII_CHARACTERS; letter++) {
        Str cover = mask_replacement(row, mask_argument(utf8proc_category(letter)));
        if (cover.data && cover.size != 1) {
            return NULL;
        }
        masks[letter] = (char)(cover.data ? cover.data[0] : letter);
    }
    return masks;
}

static inline bool mask_row(Row *row) {
    if (!vector_is_valid(row->args[0], row->at)) {
        return row_return_null(row);
    }
    Str text = row_valid_str(row, 0);
    Buffer *out = row_start_text(row);
    const char *masks = row->call->state;
    if (masks && utf8_is_ascii(text)) {
        char *room = row_text_room(row, text.size);
        for (size_t at = 0; room && at < text.size; at++) {
            room[at] = masks[(unsigned char)text.data[at]];
        }
        return room && row_return_written(row, text.size);
    }
    for (size_t at = 0, first = 0; at < text.size; first = at) {
        Str cover = mask_replacement(row, mask_argument(utf8proc_category(utf8_next(text, &at))));
        buffer_append(out, cover.data ? cover : str_slice(text, first, at));
    }
    return row_return_text(row);
}

static bool mask(Call *call, const Vector *const *args, Vector *out, Error *err) {
    Row row = {.call = call, .args = args, .out = out, .err = err};
    call->state = (void *)ascii_masks(&row);
    return row_for_each(row, mask_row);
}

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
