/* building.c: joining, padding, repeating and replacing strings. */
#include "function/coerce.h"
#include "function/collection/lists.h"
#include "function/registry.h"
#include "value/utf8.h"

static inline bool concatenate_row(Row *row) {
    size_t size = 0;
    for (size_t at = 0; at < row->call->count; at++) {
        size += ROW_ARGUMENT(StringView, row, at).size;
    }
    if (size > VIEW_MAX_SIZE) {
        return error_limit(row->err, "The size of a string", VIEW_MAX_SIZE);
    }
    char small[VIEW_INLINE_SIZE];
    char *text = size <= VIEW_INLINE_SIZE ? small : arena_allocate(row->call->scratch, size), *next = text;
    for (size_t at = 0; at < row->call->count; at++) {
        Str part = row_str(row, at);
        next = mempcpy(next, part.data, part.size);
    }
    return row_return_part(row, (Str){.data = text, .size = size});
}
ROW_KERNEL(concatenate)

/* From argument `first` on, all are binary and stay so, or all become strings. */
static bool unify_text(Binding *binding, size_t first, Error *err) {
    bool all_binary = binding->count > first &&
                      !semantics_has(binding->semantics, first ? WITH_ELT_GIVES_STRING : WITH_CONCAT_GIVES_STRING);
    for (size_t at = first; at < binding->count; at++) {
        all_binary &= binding->types[at]->id == TYPE_BINARY;
        if (!coerce_is_implicit(binding->types[at], type_of(TYPE_STRING), binding->semantics.ansi)) {
            return binding_wrong_type(binding, at, "(\"STRING\" or \"BINARY\")", err);
        }
    }
    binding->result = type_of(all_binary ? TYPE_BINARY : TYPE_STRING);
    for (size_t at = first; at < binding->count; at++) {
        binding->types[at] = binding->result;
    }
    return true;
}

static bool has_no_array(const Binding *binding) {
    bool found = false;
    for (size_t at = 0; at < binding->count; at++) {
        found |= binding->types[at]->id == TYPE_ARRAY;
    }
    return !found;
}

static bool bind_concatenate(Binding *binding, Error *err) { return unify_text(binding, 0, err); }

static inline bool choose_row(Row *row) {
    if (!vector_is_valid(row->args[0], row->at)) {
        return row_return_null(row);
    }
    int32_t index = ROW_ARGUMENT(int32_t, row, 0);
    if (index >= 1 && (size_t)index < row->call->count) {
        return vector_is_valid(row->args[index], row->at) ? row_return_part(row, row_str(row, (size_t)index))
                                                          : row_return_null(row);
    }
    return row->call->semantics.ansi ? error_set(row->err, ERR_INVALID_ARRAY_INDEX, param_int("indexValue", index),
                                                 param_int("arraySize", (int64_t)row->call->count - 1))
                                     : row_return_null(row);
}
ROW_KERNEL(choose)

static bool bind_choose(Binding *binding, Error *err) { return unify_text(binding, 1, err); }

typedef struct TextJoiner {
    Buffer *out;
    Str separator;
    Str for_null; /* absent: NULLs are left out */
    size_t count;
} TextJoiner;

static void join_range(TextJoiner *joiner, const Vector *strings, ListEntry range) {
    for (uint32_t at = range.offset; at < range.offset + range.size; at++) {
        Str text = vector_is_valid(strings, at) ? vector_str_at(strings, at) : joiner->for_null;
        if (text.data) {
            buffer_append(joiner->out, joiner->count++ ? joiner->separator : STR(""));
            buffer_append(joiner->out, text);
        }
    }
}

static inline bool join_arguments_row(Row *row) {
    if (!vector_is_valid(row->args[0], row->at)) {
        return row_return_null(row);
    }
    TextJoiner joiner = {.out = row_start_text(row), .separator = row_str(row, 0)};
    for (size_t at = 1; at < row->call->count; at++) {
        if (row->args[at]->type->id != TYPE_ARRAY) {
            join_range(&joiner, row->args[at], (ListEntry){.offset = (uint32_t)row->at, .size = 1});
        } else if (vector_is_valid(row->args[at], row->at)) {
            join_range(&joiner, row_items(row, at), row_list(row, at));
        }
    }
    return row_return_text(row);
}
ROW_KERNEL(join_arguments)

static bool want_strings(Binding *binding, size_t index, Error *err) {
    const Type *type = binding->types[index], *text = type_of(TYPE_STRING);
    if (!coerce_is_implicit(type->id == TYPE_ARRAY ? type_child(type, 0) : type, text, binding->semantics.ansi)) {
        return binding_wrong_type(binding, index, "(\"ARRAY<STRING>\" or \"STRING\")", err);
    }
    binding->types[index] = type->id == TYPE_ARRAY ? type_array(binding->arena, text, true) : text;
    return true;
}

static bool bind_join_arguments(Binding *binding, Error *err) {
    binding->nullable = binding->nullables[0];
    for (size_t at = 1; at < binding->count; at++) {
        if (!want_strings(binding, at, err)) {
            return false;
        }
    }
    return true;
}

static inline bool join_array_row(Row *row) {
    TextJoiner joiner = {.out = row_start_text(row),
                         .separator = row_str(row, 1),
                         .for_null = row->call->count > 2 ? row_str(row, 2) : (Str){0}};
    join_range(&joiner, row_items(row, 0), row_list(row, 0));
    return row_return_text(row);
}
ROW_KERNEL(join_array)

static bool bind_join_array(Binding *binding, Error *err) { return want_strings(binding, 0, err); }

static bool append_copies(Row *row, Str text, int64_t count) {
    if (count > 0 && !row_reserve_text(row, (UInt128)text.size * (uint64_t)count)) {
        return false;
    }
    if (text.size == 1 && count > 0) {
        memset(buffer_extend(&row->text, (size_t)count), text.data[0], (size_t)count);
        return true;
    }
    for (int64_t copy = 0; copy < count && text.size; copy++) {
        buffer_append(&row->text, text);
    }
    return true;
}

/* With one argument it repeats a space. */
static inline bool repeat_row(Row *row) {
    size_t last = row->call->count - 1;
    row_start_text(row);
    return append_copies(row, last ? row_str(row, 0) : STR(" "), ROW_ARGUMENT(int32_t, row, last)) &&
           row_return_text(row);
}
ROW_KERNEL(repeat)

static Str first_units(Str text, int64_t count, bool is_binary) {
    return str_slice(text, 0, is_binary ? MIN((size_t)count, text.size) : utf8_skip(text, 0, count));
}

/* The row's variant says that the padding goes first. */
static inline bool pad_row(Row *row) {
    bool is_binary = row->out->type->id == TYPE_BINARY, pads_left = row->call->function->variant;
    Str blank = is_binary ? STR("\0") : STR(" ");
    Str text = row_str(row, 0), padding = row->call->count > 2 ? row_str(row, 2) : blank;
    int64_t wanted = MAX(ROW_ARGUMENT(int32_t, row, 1), 0);
    int64_t missing = wanted - (int64_t)(is_binary ? text.size : utf8_length(text));
    if (missing <= 0 || padding.size == 0) {
        return row_return_part(row, first_units(text, wanted, is_binary));
    }
    int64_t unit = (int64_t)(is_binary ? padding.size : utf8_length(padding));
    Buffer *out = row_start_text(row);
    buffer_append(out, pads_left ? STR("") : text);
    if (!append_copies(row, padding, missing / unit)) {
        return false;
    }
    buffer_append(out, first_units(padding, missing % unit, is_binary));
    buffer_append(out, pads_left ? text : STR(""));
    return row_return_text(row);
}
ROW_KERNEL(pad)

static inline bool reverse_row(Row *row) {
    Str text = row_str(row, 0);
    char *end = buffer_extend(row_start_text(row), text.size) + text.size;
    for (size_t at = 0, size; at < text.size; at += size) {
        size = utf8_size_at(text, at);
        end = memcpy(end - size, text.data + at, size);
    }
    return row_return_text(row);
}
ROW_KERNEL(reverse)

static inline bool replace_row(Row *row) {
    Str rest = row_str(row, 0), old = row_str(row, 1), new = row->call->count > 2 ? row_str(row, 2) : STR("");
    size_t found = old.size ? str_find(rest, old) : SIZE_MAX;
    if (found == SIZE_MAX) {
        return row_return_part(row, rest);
    }
    Buffer *out = row_start_text(row);
    for (; found != SIZE_MAX; found = str_find(rest, old)) {
        buffer_append(out, str_slice(rest, 0, found));
        if (!append_copies(row, new, 1)) {
            return false;
        }
        rest = str_slice(rest, found + old.size, rest.size);
    }
    buffer_append(out, rest);
    return row_return_text(row);
}
ROW_KERNEL(replace)

static Str translation(Str letter, Str from, Str to) {
    for (size_t at = 0, position = 0; at < from.size; at += utf8_size_at(from, at), position++) {
        if (str_starts_with(str_slice(from, at, from.size), letter)) {
            size_t first = utf8_skip(to, 0, (int64_t)position);
            /* Spark marks a character that is dropped with NUL. */
            return first < to.size && to.data[first] ? str_slice(to, first, utf8_skip(to, first, 1)) : STR("");
        }
    }
    return letter;
}

static inline bool translate_row(Row *row) {
    Str text = row_valid_str(row, 0), from = row_valid_str(row, 1), to = row_valid_str(row, 2);
    Buffer *out = row_start_text(row);
    for (size_t at = 0, size; at < text.size; at += size) {
        size = utf8_size_at(text, at);
        buffer_append(out, translation(str_slice(text, at, at + size), from, to));
    }
    return row_return_text(row);
}
ROW_KERNEL(translate)

enum { DROPPED = 0x100 };

static inline bool translate_bytes_row(Row *row) {
    const uint16_t *table = row->call->state;
    Str text = row_valid_str(row, 0);
    char *changed = buffer_extend(row_start_text(row), text.size);
    size_t size = 0;
    for (size_t at = 0; at < text.size; at++) {
        uint16_t byte = table[(unsigned char)text.data[at]];
        changed[size] = (char)byte;
        size += byte != DROPPED;
    }
    return row_return_str(row, (Str){.data = changed, .size = size});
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

static inline bool quote_row(Row *row) {
    Str text = row_valid_str(row, 0);
    Buffer *out = row_start_text(row);
    buffer_append_char(out, '\'');
    for (size_t at = 0; at < text.size; at++) {
        buffer_append(out, text.data[at] == '\'' ? STR("\\'") : str_slice(text, at, at + 1));
    }
    buffer_append_char(out, '\'');
    return row_return_text(row);
}
ROW_KERNEL(quote)

#define SAFE FUNCTION_NEVER_FAILS
static bool pads_bytes(const Binding *binding) {
    bool is_binary =
        binding->types[0]->id == TYPE_BINARY && (binding->count < 3 || binding->types[2]->id == TYPE_BINARY);
    return is_binary && !semantics_has(binding->semantics, WITH_PADS_GIVE_STRING);
}

#define PAD(sql_name, left, sentence)                                                                                  \
    {.name = sql_name,                                                                                                 \
     .signature = "string, int, [string] -> string",                                                                   \
     .summary = sentence,                                                                                              \
     .flags = SAFE,                                                                                                    \
     .variant = left,                                                                                                  \
     .kernel = pad,                                                                                                    \
     .defaults = WORDS(" ")},                                                                                          \
    {                                                                                                                  \
        .name = sql_name, .signature = "binary, int, [binary] -> binary", .summary = sentence, .flags = SAFE,          \
        .variant = left, .claims = pads_bytes, .kernel = pad,                                                          \
        .column.patterns = BY_COUNT([2] = sql_name "($1, $2, X'00')"), .column.only_if_chosen = true                   \
    }

static const Function functions[] = {
    {.name = "concat",
     .signature = "any... -> ?",
     .summary = "Several strings as one.",
     .flags = SAFE,
     .claims = has_no_array,
     .bind = bind_concatenate,
     .kernel = concatenate},
    {.name = "concat_ws",
     .signature = "string, any... -> string",
     .summary = "The strings that are not NULL, in arrays too, with a separator between them.",
     .flags = SAFE | FUNCTION_SEES_NULLS,
     .bind = bind_join_arguments,
     .kernel = join_arguments},
    {.name = "array_join",
     .signature = "array, string, [string] -> string",
     .summary = "The items with a separator between them, and a text for NULLs.",
     .flags = SAFE | FUNCTION_CASTS_NOTHING,
     .bind = bind_join_array,
     .kernel = join_array,
     .evaluation = EVALUATE_THIRD_FIRST},
    {.name = "elt",
     .signature = "int, any, any... -> ?",
     .summary = "The nth of the strings that follow.",
     .flags = FUNCTION_SEES_NULLS | FUNCTION_MAY_BE_NULL | FUNCTION_FAILS_ONLY_IN_ANSI,
     .bind = bind_choose,
     .kernel = choose,
     .evaluation = EVALUATE_CHOSEN_BY_FIRST},
    {.name = "repeat",
     .signature = "string, int -> string",
     .summary = "A string some number of times.",
     .kernel = repeat},
    {.name = "quote",
     .signature = "string -> string",
     .summary = "A string in single quotes, with a backslash before those inside.",
     .flags = SAFE,
     .kernel = quote},
    {.name = "space", .signature = "int -> string", .summary = "Some number of spaces.", .kernel = repeat},
    PAD("lpad", true, "Pads on the left, or cuts, to a length."),
    PAD("rpad", false, "Pads on the right, or cuts, to a length."),
    {.name = "reverse",
     .signature = "string -> string",
     .summary = "The characters in the opposite order.",
     .flags = SAFE,
     .kernel = reverse},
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
};
FUNCTION_FAMILY(text_building, functions);
