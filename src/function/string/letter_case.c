/* letter_case.c: capital and small letters. */
#include "function/string/letter_case.h"

#include "function/string/packed_text.h"

#include <stdatomic.h>
#include <utf8proc.h>

enum { DOTTED_CAPITAL_I = 0x130, CAPITAL_SIGMA = 0x3a3, FINAL_SIGMA = 0x3c2, COMBINING_DOT = 0x307 };
/* A stray byte becomes U+FFFD, and a letter of two bytes can have a capital of six. */
enum { MOST_GROWTH = 3 };

typedef enum LetterCase { SMALL, CAPITAL } LetterCase;

static bool has_case(int32_t letter) {
    utf8proc_category_t category = utf8proc_category(letter);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LT;
}

/* The next three functions write at `out`, and return how many bytes. `rest` and `before` are around the letter. */
static size_t write_small(char *out, int32_t letter, int32_t before, Str rest) {
    bool ends_word =
        letter == CAPITAL_SIGMA && has_case(before) && (!rest.size || !has_case(utf8_next(rest, &(size_t){0})));
    size_t size = utf8_write(out, ends_word ? FINAL_SIGMA : utf8proc_tolower(letter));
    return size + (letter == DOTTED_CAPITAL_I ? utf8_write(out + size, COMBINING_DOT) : 0);
}

/* A small letter whose capital is several letters, such as ß, is one that folds to several. */
static size_t write_capital(char *out, int32_t letter, bool as_title) {
    int32_t folded[4];
    ptrdiff_t count = utf8proc_category(letter) == UTF8PROC_CATEGORY_LL
                          ? utf8proc_decompose_char(letter, folded, COUNT_OF(folded), UTF8PROC_CASEFOLD, NULL)
                          : 0;
    if (count <= 1) {
        return utf8_write(out, as_title ? utf8proc_totitle(letter) : utf8proc_toupper(letter));
    }
    size_t size = 0;
    for (ptrdiff_t at = 0; at < count; at++) {
        size += utf8_write(out + size, as_title && at ? folded[at] : utf8proc_toupper(folded[at]));
    }
    return size;
}

/* As the JVM does it, without ICU: one character for one, so that ß and ligatures stay. */
static size_t write_simple_title(char *out, int32_t letter) {
    enum { SHARP_S = 0xdf };
    int32_t small = utf8proc_tolower(letter);
    size_t size = utf8_write(out, small == SHARP_S ? small : utf8proc_totitle(small));
    return size + (letter == DOTTED_CAPITAL_I ? utf8_write(out + size, COMBINING_DOT) : 0);
}

/* What letters have become, since looking one up is slow: up to 3 bytes, and their count in the top one. 0 is unknown.
 * Threads that race store the same value. */
static _Atomic uint32_t known_letters[CAPITAL + 1][UINT16_MAX + 1];

static ALWAYS_INLINE size_t write_letter(char *out, LetterCase wanted, int32_t letter, int32_t before, Str rest) {
    bool is_kept = letter <= UINT16_MAX && letter != CAPITAL_SIGMA;
    uint32_t known = is_kept ? atomic_load_explicit(&known_letters[wanted][letter], memory_order_relaxed) : 0;
    if (LIKELY(known)) {
        memcpy(out, &known, sizeof(known));
        return known >> 24;
    }
    size_t size = wanted == CAPITAL ? write_capital(out, letter, false) : write_small(out, letter, before, rest);
    if (is_kept && size < sizeof(known)) {
        known = (uint32_t)(str_load_short(out, size) | size << 24);
        atomic_store_explicit(&known_letters[wanted][letter], known, memory_order_relaxed);
    }
    return size;
}

static ALWAYS_INLINE ByteBlock change_ascii(ByteBlock block, LetterCase wanted) {
    return block ^ ((wanted == CAPITAL ? byte_block_range(block, 'a', 'z') : byte_block_range(block, 'A', 'Z')) & 0x20);
}

static size_t most_size(Str text) { return MOST_GROWTH * text.size + BYTE_BLOCK_SIZE; }

/* Writes `text` from `at`, into room for most_size of it, and returns the end. ASCII goes a block at a time. */
static ALWAYS_INLINE char *write_text(char *out, LetterCase wanted, Str text, size_t at, int32_t before) {
    while (at < text.size) {
        if (text.data[at] & 0x80) {
            int32_t letter = utf8_next_by_standard(text, &at);
            out += write_letter(out, wanted, letter, before, str_slice(text, at, text.size));
            before = letter;
            continue;
        }
        ByteBlock block = change_ascii(byte_block_of(text, at), wanted);
        size_t size = (size_t)__builtin_ctz(byte_block_bits(block) | 1U << MIN(text.size - at, BYTE_BLOCK_SIZE));
        memcpy(out, &block, sizeof(block));
        out += size;
        at += size;
        before = (unsigned char)text.data[at - 1];
    }
    return out;
}

void text_append_lower(Buffer *out, Str text) {
    const char *end = write_text(buffer_extend(out, most_size(text)), SMALL, text, 0, 0);
    out->size = (size_t)(end - out->data);
}

void text_append_upper(Buffer *out, Str text) {
    const char *end = write_text(buffer_extend(out, most_size(text)), CAPITAL, text, 0, 0);
    out->size = (size_t)(end - out->data);
}

/* ---- Kernels. The row's variant is its LetterCase. ---- */

static inline bool change_any_case_row(Row *row) {
    Str text = row_str(row, 0);
    Buffer *out = row_start_text(row);
    if (!buffer_reserve(out, most_size(text), row->err)) {
        return false;
    }
    (row->call->function->variant == CAPITAL ? text_append_upper : text_append_lower)(out, text);
    return row_return_text(row);
}
ROW_KERNEL(change_any_case)

/* Returns whether all bytes are ASCII. It stops soon after one that is not. */
static bool change_all_ascii(const PackedText *packed, LetterCase wanted) {
    char *end = packed->data + packed->size;
    for (char *at = packed->data; at < end; at += BYTE_BLOCK_SIZE) {
        ByteBlock block = change_ascii(byte_block_at(at), wanted);
        if (byte_block_bits(block)) {
            return false;
        }
        memcpy(at, &block, sizeof(block));
    }
    return true;
}

static bool change_case(Call *call, const Vector *const *args, Vector *out, Error *err) {
    if (utf8_is_ascii(vector_str_at(args[0], 0))) {
        PackedText packed;
        if (!packed_text_new(call, args, 1, out, &packed, err)) {
            return false;
        }
        if (change_all_ascii(&packed, (LetterCase)call->function->variant)) {
            packed_text_give(&packed, out);
            return true;
        }
    }
    return change_any_case(call, args, out, err);
}

static char *write_word(char *out, Str word, bool as_jvm) {
    size_t at = 0;
    int32_t initial = utf8_next_by_standard(word, &at);
    if (initial < 0x80) {
        *out++ = str_upper_byte((char)initial);
    } else {
        out += as_jvm ? write_simple_title(out, initial) : write_capital(out, initial, true);
    }
    return write_text(out, SMALL, word, at, initial);
}

static inline bool capitalise_row(Row *row) {
    Str rest = row_str(row, 0);
    Buffer *out = row_start_text(row);
    if (!buffer_reserve(out, most_size(rest), row->err)) {
        return false;
    }
    char *next = out->data;
    while (rest.size) {
        size_t space = str_find(rest, STR(" ")), size = space == SIZE_MAX ? rest.size : space + 1;
        next = write_word(next, str_slice(rest, 0, size), semantics_has(row->call->semantics, WITH_JVM_CASE_MAPPINGS));
        rest = str_slice(rest, size, rest.size);
    }
    out->size = (size_t)(next - out->data);
    return row_return_text(row);
}
ROW_KERNEL(capitalise)

#define SAFE FUNCTION_NEVER_FAILS

static const Function functions[] = {
    {.name = "upper",
     .aliases = WORDS("ucase"),
     .signature = "string -> string",
     .summary = "In capital letters.",
     .flags = SAFE,
     .variant = CAPITAL,
     .kernel = change_case},
    {.name = "lower",
     .aliases = WORDS("lcase"),
     .signature = "string -> string",
     .summary = "In small letters.",
     .flags = SAFE,
     .variant = SMALL,
     .kernel = change_case},
    {.name = "initcap",
     .signature = "string -> string",
     .summary = "Each word with a capital, and then small letters.",
     .flags = SAFE,
     .kernel = capitalise},
};
FUNCTION_FAMILY(letter_case, functions);
