/* building.c: joining, padding, repeating and reversing strings. */
#include "function/coerce.h"
#include "function/collection/lists.h"
#include "function/registry.h"
#include "function/string/packed_text.h"

static bool concatenate_columns(const Call *call, const Vector *const *columns, size_t count, Vector *out, Error *err) {
    PackedText packed;
    if (!packed_text_new(call, columns, count, out, &packed, err)) {
        return false;
    }
    packed_text_give(&packed, out);
    return true;
}

static bool concatenate(Call *call, const Vector *const *args, Vector *out, Error *err) {
    return concatenate_columns(call, args, call->count, out, err);
}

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

/* It goes over the strings twice: with no `room` to measure them, and then to write them. */
typedef struct TextJoiner {
    char *room;
    UInt128 size;
    const StringView *separator;
    const StringView *for_null; /* NULL: NULLs are left out */
} TextJoiner;

/* A separator follows each string, and the last is then dropped. */
static ALWAYS_INLINE void join_range(TextJoiner *joiner, const Vector *strings, ListEntry range, bool writes) {
    for (uint32_t at = range.offset; at < range.offset + range.size; at++) {
        const StringView *text = (const StringView *)strings->values + at;
        text = vector_is_valid(strings, at) ? text : joiner->for_null;
        if (text && writes) {
            joiner->room = packed_text_copy_view(packed_text_copy_view(joiner->room, text), joiner->separator);
        } else if (text) {
            joiner->size += (size_t)text->size + joiner->separator->size;
        }
    }
}

typedef void JoinStrings(const Row *row, TextJoiner *joiner, bool writes);

static ALWAYS_INLINE bool return_joined(Row *row, TextJoiner joiner, JoinStrings *join) {
    join(row, &joiner, false);
    joiner.room = row_text_room(row, joiner.size);
    if (!joiner.room) {
        return false;
    }
    join(row, &joiner, true);
    return row_return_written(row, joiner.size ? (size_t)joiner.size - joiner.separator->size : 0);
}

static ALWAYS_INLINE void join_each_argument(const Row *row, TextJoiner *joiner, bool writes) {
    for (size_t at = 1; at < row->call->count; at++) {
        if (row->args[at]->type->id != TYPE_ARRAY) {
            join_range(joiner, row->args[at], (ListEntry){.offset = (uint32_t)row->at, .size = 1}, writes);
        } else if (vector_is_valid(row->args[at], row->at)) {
            join_range(joiner, row_items(row, at), row_list(row, at), writes);
        }
    }
}

static inline bool join_any_arguments_row(Row *row) {
    if (!vector_is_valid(row->args[0], row->at)) {
        return row_return_null(row);
    }
    return return_joined(row, (TextJoiner){.separator = &ROW_ARGUMENT(StringView, row, 0)}, join_each_argument);
}
ROW_KERNEL(join_any_arguments)

/* With no array and no NULL, it is a concatenation. */
static bool join_arguments(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const Vector **columns = ARENA_ARRAY(call->scratch, const Vector *, 2 * call->count);
    for (size_t at = 0; at < call->count; at++) {
        if (call->count == 1 || args[at]->validity || args[at]->type->id == TYPE_ARRAY) {
            return join_any_arguments(call, args, out, err);
        }
        columns[2 * at] = args[at];
        columns[2 * at + 1] = args[0];
    }
    return concatenate_columns(call, columns + 2, 2 * call->count - 3, out, err);
}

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

static ALWAYS_INLINE void join_each_item(const Row *row, TextJoiner *joiner, bool writes) {
    join_range(joiner, row_items(row, 0), row_list(row, 0), writes);
}

static inline bool join_array_row(Row *row) {
    TextJoiner joiner = {.separator = &ROW_ARGUMENT(StringView, row, 1),
                         .for_null = row->call->count > 2 ? &ROW_ARGUMENT(StringView, row, 2) : NULL};
    return return_joined(row, joiner, join_each_item);
}
ROW_KERNEL(join_array)

static bool bind_join_array(Binding *binding, Error *err) { return want_strings(binding, 0, err); }

/* Returns the end of the copies. */
static inline char *write_copies(char *to, Str text, size_t count) {
    size_t size = text.size * count;
    if (text.size == 1 && count <= ROW_TEXT_SLACK) {
        memset(to, text.data[0], ROW_TEXT_SLACK);
    } else if (text.size == 1) {
        memset(to, text.data[0], count);
    } else if (text.size <= BYTE_BLOCK_SIZE) {
        ByteBlock block = byte_block_of(text, 0);
        for (size_t at = 0; at < size; at += text.size) {
            memcpy(to + at, &block, sizeof(block));
        }
    } else {
        for (size_t at = 0; at < size; at += text.size) {
            packed_text_copy(to + at, text);
        }
    }
    return to + size;
}

/* With one argument it repeats a space. */
static inline bool repeat_row(Row *row) {
    size_t last = row->call->count - 1, count = (size_t)MAX(ROW_ARGUMENT(int32_t, row, last), 0);
    Str text = last ? row_str(row, 0) : STR(" ");
    char *room = row_text_room(row, (UInt128)text.size * count);
    return room && row_return_written(row, (size_t)(write_copies(room, text, count) - room));
}
ROW_KERNEL(repeat)

static inline Str first_units(Str text, int64_t count, bool is_binary) {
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
    int64_t unit = (int64_t)(is_binary || padding.size == 1 ? padding.size : utf8_length(padding));
    size_t copies = (size_t)(unit == 1 ? missing : missing / unit);
    Str rest = first_units(padding, missing - (int64_t)copies * unit, is_binary);
    char *room = row_text_room(row, (UInt128)padding.size * copies + rest.size + text.size);
    if (!room) {
        return false;
    }
    const StringView *view = &ROW_ARGUMENT(StringView, row, 0);
    char *next = pads_left ? room : packed_text_copy_view(room, view);
    next = packed_text_copy(write_copies(next, padding, copies), rest);
    next = pads_left ? packed_text_copy_view(next, view) : next;
    return row_return_written(row, (size_t)(next - room));
}
ROW_KERNEL(pad)

static inline bool reverse_row(Row *row) {
    Str text = row_str(row, 0);
    char *room = row_text_room(row, text.size);
    if (!room) {
        return false;
    }
    size_t at = 0;
    if (text.size >= sizeof(uint64_t) && utf8_is_ascii(text)) {
        for (size_t last = text.size - sizeof(uint64_t); at < text.size; at += sizeof(uint64_t)) {
            uint64_t word = __builtin_bswap64(str_load_word(text.data + MIN(at, last)));
            memcpy(room + last - MIN(at, last), &word, sizeof(word));
        }
    }
    while (at < text.size) {
        size_t size = utf8_size_at(text, at);
        for (char *to = room + text.size - at - size; size > 0; size--) {
            *to++ = text.data[at++];
        }
    }
    return row_return_written(row, text.size);
}
ROW_KERNEL(reverse)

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
    {.name = "space", .signature = "int -> string", .summary = "Some number of spaces.", .kernel = repeat},
    PAD("lpad", true, "Pads on the left, or cuts, to a length."),
    PAD("rpad", false, "Pads on the right, or cuts, to a length."),
    {.name = "reverse",
     .signature = "string -> string",
     .summary = "The characters in the opposite order.",
     .flags = SAFE,
     .kernel = reverse},
};
FUNCTION_FAMILY(text_building, functions);
