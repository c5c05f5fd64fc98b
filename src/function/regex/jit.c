/* jit.c: the only file that knows PCRE2. */
#include "function/regex/jit.h"

#include "base/text/byte_search.h"
#include "function/regex/pcre_syntax.h"
#include "function/regex/subject.h"
#include "function/regex/syntax/required_text.h"
#include "io/file_scope.h"

#include <utf8proc.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* Up to this many symbols, each is a byte. With more, they are written in UTF-8, as if they were code points. */
enum { BYTE_SYMBOLS = 256, SYMBOL_MAX_SIZE = 3, WORD_SIZE = 8 };
/* Sorting characters takes a time that grows with the sets times the symbols. */
enum { MAX_SETS = 1 << 12 };
/* Each match may look through the whole text, so those of a longer one can take minutes together. */
enum { SHORT_TEXT_SIZE = 1 << 12 };

struct Jit {
    Arena *arena;
    const RegexTree *tree;
    RegexSurvey survey;
    Alphabet alphabet;
    StrList required;      /* every match has one of these; empty if that is not known */
    int32_t compiled_size; /* of the alphabet that `code` is for */
    pcre2_code *code;      /* NULL once PCRE2 has refused the pattern or given up on it */
    pcre2_match_data *groups;
    size_t *bounds;

    Str subject;
    size_t from;
    /* If the subject is the text in symbols: the text's offset for each of the subject's. Otherwise NULL. */
    const uint32_t *offsets;
    JitRoom *room;
};

static void drop_code(Jit *jit) {
    pcre2_code_free(jit->code);
    jit->code = NULL;
}

static void release(void *resource) {
    Jit *jit = resource;
    drop_code(jit);
    pcre2_match_data_free(jit->groups);
}

static bool compile(Jit *jit) {
    drop_code(jit);
    jit->compiled_size = alphabet_size(&jit->alphabet);
    Buffer source = {.arena = arena_child(jit->arena)};
    pcre_syntax_write(&source, jit->tree, &jit->survey, &jit->alphabet);
    int error;
    size_t error_offset;
    uint32_t options = jit->compiled_size > BYTE_SYMBOLS ? PCRE2_UTF : 0;
    jit->code = pcre2_compile((PCRE2_SPTR)source.data, source.size, options, &error, &error_offset, NULL);
    arena_free(source.arena);
    if (jit->code && pcre2_jit_compile(jit->code, PCRE2_JIT_COMPLETE) != 0) {
        drop_code(jit);
    }
    return jit->code;
}

Jit *jit_new(Arena *arena, const RegexTree *tree, JitRoom *room) {
    RegexSurvey survey = survey_pattern(arena, tree);
    if (!survey.suits_ascii) {
        return NULL;
    }
    survey.suits_others &= survey.sets.count <= MAX_SETS;
    size_t group_count = tree->group_names.count + 1;
    Jit *jit = ARENA_NEW(arena, Jit);
    *jit = (Jit){.arena = arena,
                 .tree = tree,
                 .room = room,
                 .survey = survey,
                 .required = required_text_of(arena, tree).choices,
                 .alphabet = {.arena = arena, .sets = survey.sets, .excluded = survey.excluded},
                 .groups = pcre2_match_data_create((uint32_t)group_count, NULL),
                 .bounds = ARENA_ARRAY(arena, size_t, 2 * group_count)};
    arena_defer(arena, release, jit);
    return jit->groups && compile(jit) ? jit : NULL;
}

static bool write_symbols(Jit *jit, Str text, uint8_t *symbols, uint32_t *offsets) {
    bool is_utf8 = alphabet_size(&jit->alphabet) > BYTE_SYMBOLS;
    size_t size = 0;
    for (size_t at = 0; at < text.size;) {
        if (at + WORD_SIZE <= text.size && utf8_is_ascii((Str){.data = text.data + at, .size = WORD_SIZE})) {
            memcpy(symbols + size, text.data + at, WORD_SIZE);
            for (uint32_t byte = 0; byte < WORD_SIZE; byte++) {
                offsets[size + byte] = (uint32_t)at + byte;
            }
            size += WORD_SIZE;
            at += WORD_SIZE;
            continue;
        }
        offsets[size] = (uint32_t)at;
        int32_t symbol = utf8_next(text, &at);
        if (symbol >= ASCII_COUNT) {
            symbol = alphabet_symbol(&jit->alphabet, symbol);
        }
        if (symbol == NO_SYMBOL) {
            return false;
        }
        symbols[size] = (uint8_t)symbol;
        size += is_utf8 ? (size_t)utf8proc_encode_char(symbol, symbols + size) : 1;
    }
    offsets[size] = (uint32_t)text.size;
    jit->subject = (Str){.data = (const char *)symbols, .size = size};
    jit->offsets = offsets;
    return true;
}

static bool translate(Jit *jit, Str text) {
    /* The interpreter needs more room than this, and reports that there is none. */
    Error no_room;
    size_t most = text.size * SYMBOL_MAX_SIZE + 1;
    uint8_t *symbols = growable_reserve(&jit->room->symbols, most, &no_room);
    uint32_t *offsets = growable_reserve(&jit->room->offsets, most * sizeof(uint32_t), &no_room);
    bool suits = symbols && offsets && write_symbols(jit, text, symbols, offsets);
    if (alphabet_size(&jit->alphabet) == jit->compiled_size) {
        return suits;
    }
    /* With the new symbols, the others may need another form. */
    return compile(jit) && suits && write_symbols(jit, text, symbols, offsets);
}

/* Whether the first, middle and last bytes of `literal` stand together anywhere, but for the bit of a letter's case. */
static bool may_hold(Str text, Str literal) {
    const size_t offsets[] = {0, literal.size / 2, literal.size - 1};
    for (size_t at = 0; at + literal.size <= text.size; at += BYTE_BLOCK_SIZE) {
        uint32_t hits = BYTE_BLOCK_ALL;
#pragma GCC unroll 3
        for (size_t probe = 0; probe < COUNT_OF(offsets); probe++) {
            ByteBlock block = byte_block_of(text, at + offsets[probe]) | 0x20;
            hits &= byte_block_is(block, (char)(literal.data[offsets[probe]] | 0x20));
        }
        if (hits) {
            return true;
        }
    }
    return false;
}

/* Looking for a few literals costs much less than translating the text. */
static bool may_match(const Jit *jit, Str text) {
    enum { MOST_LITERALS = 4 };
    bool may = !jit->required.count || jit->required.count > MOST_LITERALS;
    for (size_t at = 0; !may && at < jit->required.count; at++) {
        may = may_hold(text, jit->required.items[at]);
    }
    return may;
}

bool jit_begin(Jit *jit, Str text, bool is_ascii) {
    jit->subject = text;
    jit->offsets = NULL;
    jit->from = 0;
    if (!jit->code || is_ascii || jit->survey.sees_only_ascii) {
        return jit->code;
    }
    if (!may_match(jit, text)) {
        jit->from = text.size + 1;
        return true;
    }
    return jit->survey.suits_others && translate(jit, text);
}

JitAnswer jit_next(Jit *jit, const size_t **bounds) {
    Str subject = jit->subject;
    if (jit->from > subject.size) {
        return JIT_NO;
    }
    if (subject.size > SHORT_TEXT_SIZE && cancel_is_requested(file_scope()->cancel)) {
        return JIT_DECLINES;
    }
    int result = pcre2_jit_match(jit->code, (PCRE2_SPTR)subject.data, subject.size, jit->from, 0, jit->groups, NULL);
    if (result == PCRE2_ERROR_NOMATCH) {
        return JIT_NO;
    }
    if (result < 0) {
        if (result != PCRE2_ERROR_JIT_STACKLIMIT) {
            drop_code(jit); /* it would waste as much time on the next text */
        }
        return JIT_DECLINES;
    }
    const size_t *found = pcre2_get_ovector_pointer(jit->groups);
    jit->from = found[1];
    if (found[0] == found[1]) {
        bool is_utf8 = jit->compiled_size > BYTE_SYMBOLS && found[1] < subject.size;
        jit->from += is_utf8 ? utf8_size_at(subject, found[1]) : 1;
    }
    *bounds = found;
    if (jit->offsets) {
        for (size_t at = 0; at < 2 * (jit->tree->group_names.count + 1); at++) {
            jit->bounds[at] = found[at] == PCRE2_UNSET ? SIZE_MAX : jit->offsets[found[at]];
        }
        *bounds = jit->bounds;
    }
    return JIT_YES;
}
