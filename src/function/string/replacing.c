/* replacing.c: replacing substrings and characters. */
#include "base/hash.h"
#include "function/string/packed_text.h"

static inline bool append_within_limit(Row *row, Str text) {
    if (!row_reserve_text(row, text.size + ROW_TEXT_SLACK)) {
        return false;
    }
    packed_text_copy(row->text.data + row->text.size, text);
    row->text.size += text.size;
    return true;
}

/* Appends `rest`, whose first `old` is at `found`, with `new` for each. */
static inline bool append_replaced(Row *row, Str rest, size_t found, Str old, Str new) {
    for (; found != SIZE_MAX; found = str_find(rest, old)) {
        if (!append_within_limit(row, str_slice(rest, 0, found)) || !append_within_limit(row, new)) {
            return false;
        }
        rest = str_slice(rest, found + old.size, rest.size);
    }
    return append_within_limit(row, rest);
}

static inline bool replace_text_row(Row *row) {
    Str text = row_str(row, 0), old = row_str(row, 1), new = row->call->count > 2 ? row_str(row, 2) : STR("");
    size_t found = old.size ? str_find(text, old) : SIZE_MAX;
    if (found == SIZE_MAX) {
        return ROW_RETURN(StringView, row, ROW_ARGUMENT(StringView, row, 0));
    }
    row_start_text(row);
    return append_replaced(row, text, found, old, new) && row_return_text(row);
}
ROW_KERNEL(replace_text)

static bool is_one_byte(const Call *call, size_t index) {
    return index < call->count && call->constants[index] && vector_str_at(call->constants[index], 0).size == 1;
}

static bool replace(Call *call, const Vector *const *args, Vector *out, Error *err) {
    if (!is_one_byte(call, 1) || !is_one_byte(call, 2)) {
        return replace_text(call, args, out, err);
    }
    PackedText packed;
    if (!packed_text_new(call, args, 1, out, &packed, err)) {
        return false;
    }
    packed_text_replace(&packed, vector_str_at(args[1], 0).data[0], vector_str_at(args[2], 0).data[0]);
    packed_text_give(&packed, out);
    return true;
}

static inline bool quote_row(Row *row) {
    Str text = row_valid_str(row, 0), mark = STR("'");
    row_start_text(row);
    return append_within_limit(row, mark) && append_replaced(row, text, str_find(text, mark), mark, STR("\\'")) &&
           append_within_limit(row, mark) && row_return_text(row);
}
ROW_KERNEL(quote)

/* ---- translate ---- */

enum { ASCII_CHARACTERS = 128, MOST_CHARACTERS = 0x110000 };

typedef struct Translated {
    int32_t key; /* a code point plus one, or 0 in a free slot */
    uint32_t size;
    char bytes[UTF8_MAX_SIZE];
} Translated;

/* A hash table of the two lists that a row had last. Each ASCII character has its own slot, before the others. */
typedef struct Translation {
    const StringView *from, *to;
    Buffer room;
    Translated *slots;
    size_t mask;
} Translation;

static ALWAYS_INLINE Translated *slot_of(const Translation *table, int32_t code_point) {
    if (code_point < ASCII_CHARACTERS) {
        return &table->slots[code_point];
    }
    Translated *others = table->slots + ASCII_CHARACTERS;
    size_t at = hash_integer((uint64_t)code_point) >> 32 & table->mask;
    while (others[at].key != code_point + 1 && others[at].key) {
        at = (at + 1) & table->mask;
    }
    return &others[at];
}

/* The first translation of a character holds. Spark marks a character that is dropped with NUL. */
static void add_translation(const Translation *table, int32_t from, int32_t to) {
    Translated *slot = slot_of(table, from);
    if (!slot->key) {
        slot->key = from + 1;
        slot->size = to ? (uint32_t)utf8_write(slot->bytes, to) : 0;
    }
}

static bool load_translation(const Row *row, Translation *table) {
    Str from = row_valid_str(row, 1), to = row_valid_str(row, 2);
    /* A table that all rows share also lists the ASCII characters that stay, so that finding one is predictable. */
    size_t kept = row->call->constants[1] && row->call->constants[2] ? ASCII_CHARACTERS : 0;
    size_t count = ASCII_CHARACTERS + next_power_of_two(2 * MIN(from.size, (size_t)MOST_CHARACTERS) + kept + 1);
    if (!buffer_reserve(&table->room, count * sizeof(Translated), row->err)) {
        return false;
    }
    table->slots = memset(table->room.data, 0, count * sizeof(Translated));
    table->mask = count - ASCII_CHARACTERS - 1;
    for (size_t from_at = 0, to_at = 0; from_at < from.size;) {
        add_translation(table, utf8_next(from, &from_at), to_at < to.size ? utf8_next(to, &to_at) : 0);
    }
    for (size_t letter = 1; letter < kept; letter++) {
        add_translation(table, (int32_t)letter, (int32_t)letter);
    }
    table->from = &ROW_ARGUMENT(StringView, row, 1);
    table->to = &ROW_ARGUMENT(StringView, row, 2);
    return true;
}

static inline bool translate_row(Row *row) {
    Translation *table = row->call->state;
    bool is_loaded = table->from && view_equal(table->from, &ROW_ARGUMENT(StringView, row, 1)) &&
                     view_equal(table->to, &ROW_ARGUMENT(StringView, row, 2));
    Str text = row_str(row, 0);
    row_start_text(row);
    if ((!is_loaded && !load_translation(row, table)) ||
        !buffer_reserve(&row->text, UTF8_MAX_SIZE * text.size, row->err)) {
        return false;
    }
    const Translation loaded = *table;
    char *next = row->text.data;
    for (size_t at = 0; at < text.size;) {
        int32_t letter = utf8_next(text, &at);
        const Translated *found = slot_of(&loaded, letter);
        memcpy(next, found->bytes, UTF8_MAX_SIZE);
        next += found->key ? found->size : utf8_write(next, letter);
    }
    row->text.size = (size_t)(next - row->text.data);
    return row_return_text(row);
}

static bool translate(Call *call, const Vector *const *args, Vector *out, Error *err) {
    call->state = arena_copy(call->scratch, &(Translation){.room.arena = call->scratch}, sizeof(Translation));
    return row_for_each((Row){.call = call, .args = args, .out = out, .err = err}, translate_row);
}

enum { DROPPED = 0x100 };

static inline bool translate_bytes_row(Row *row) {
    const uint16_t *table = row->call->state;
    Str text = row_valid_str(row, 0);
    char *changed = row_text_room(row, text.size);
    size_t size = 0;
    for (size_t at = 0; changed && at < text.size; at++) {
        uint16_t byte = table[(unsigned char)text.data[at]];
        changed[size] = (char)byte;
        size += byte != DROPPED;
    }
    return changed && row_return_written(row, size);
}
ROW_KERNEL(translate_bytes)

/* Constant lists of ASCII characters become a table of bytes. */
static bool prepare_translate(Call *call, UNUSED Error *err) {
    if (!call->constants[1] || !call->constants[2]) {
        return true;
    }
    Str from = vector_str_at(call->constants[1], 0), to = vector_str_at(call->constants[2], 0);
    if (utf8_is_ascii(from) && utf8_is_ascii(to)) {
        uint16_t *table = call->state = ARENA_ARRAY(call->arena, uint16_t, DROPPED);
        for (size_t byte = 0; byte < DROPPED; byte++) {
            table[byte] = (uint16_t)byte;
        }
        for (size_t at = from.size; at-- > 0;) {
            table[(unsigned char)from.data[at]] = (uint16_t)(at < to.size && to.data[at] ? to.data[at] : DROPPED);
        }
        call->kernel = translate_bytes;
    }
    return true;
}

#define SAFE FUNCTION_NEVER_FAILS

static const Function functions[] = {
    {.name = "replace",
     .signature = "string, string, [string] -> string",
     .summary = "Replaces or removes each occurrence of a string.",
     .flags = SAFE,
     .kernel = replace,
     .defaults = WORDS("")},
    {.name = "translate",
     .signature = "string, string, string -> string",
     .summary = "Replaces each character of a list by the one at its place in another.",
     .flags = SAFE,
     .prepare = prepare_translate,
     .kernel = translate},
    {.name = "quote",
     .signature = "string -> string",
     .summary = "A string in single quotes, with a backslash before those inside.",
     .flags = SAFE,
     .kernel = quote},
};
FUNCTION_FAMILY(text_replacing, functions);
