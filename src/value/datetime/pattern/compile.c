/* compile.c: compiles datetime patterns, refusing those that Spark refuses. */
#include "value/datetime/calendar.h"
#include "value/datetime/pattern/parts.h"
#include "value/scanner.h"

enum { OPTIONAL_DEPTH_LIMIT = 64 };

typedef struct Letter {
    char letter;
    PartKind kind;
    DateField field;
    int most_letters;
    int most_digits; /* when the letter is repeated less often than this */
} Letter;

static const Letter letters[] = {
    {.letter = 'G', .kind = PART_WORD, .field = FIELD_ERA, .most_letters = 4},
    {.letter = 'y', .kind = PART_NUMBER, .field = FIELD_YEAR, .most_letters = 6, .most_digits = PATTERN_YEAR_DIGITS},
    {.letter = 'Q', .kind = PART_NUMBER, .field = FIELD_QUARTER, .most_letters = 4, .most_digits = 2},
    {.letter = 'q', .kind = PART_NUMBER, .field = FIELD_QUARTER, .most_letters = 4, .most_digits = 2},
    {.letter = 'M', .kind = PART_NUMBER, .field = FIELD_MONTH, .most_letters = 4, .most_digits = 2},
    {.letter = 'L', .kind = PART_NUMBER, .field = FIELD_MONTH, .most_letters = 4, .most_digits = 2},
    {.letter = 'd', .kind = PART_NUMBER, .field = FIELD_DAY, .most_letters = 2, .most_digits = 2},
    {.letter = 'D', .kind = PART_NUMBER, .field = FIELD_DAY_OF_YEAR, .most_letters = 3, .most_digits = 3},
    {.letter = 'E', .kind = PART_WORD, .field = FIELD_WEEKDAY, .most_letters = 4},
    {.letter = 'F', .kind = PART_NUMBER, .field = FIELD_ALIGNED_WEEKDAY, .most_letters = 1, .most_digits = 1},
    {.letter = 'a', .kind = PART_WORD, .field = FIELD_HALF_DAY, .most_letters = 1},
    {.letter = 'H', .kind = PART_NUMBER, .field = FIELD_HOUR, .most_letters = 2, .most_digits = 2},
    {.letter = 'k', .kind = PART_NUMBER, .field = FIELD_CLOCK_HOUR, .most_letters = 2, .most_digits = 2},
    {.letter = 'K', .kind = PART_NUMBER, .field = FIELD_HALF_DAY_HOUR, .most_letters = 2, .most_digits = 2},
    {.letter = 'h', .kind = PART_NUMBER, .field = FIELD_HALF_DAY_CLOCK_HOUR, .most_letters = 2, .most_digits = 2},
    {.letter = 'm', .kind = PART_NUMBER, .field = FIELD_MINUTE, .most_letters = 2, .most_digits = 2},
    {.letter = 's', .kind = PART_NUMBER, .field = FIELD_SECOND, .most_letters = 2, .most_digits = 2},
    {.letter = 'S', .kind = PART_FRACTION, .field = FIELD_MICROS, .most_letters = 9},
    {.letter = 'X', .kind = PART_OFFSET, .field = FIELD_OFFSET, .most_letters = 5},
    {.letter = 'x', .kind = PART_OFFSET, .field = FIELD_OFFSET, .most_letters = 5},
    {.letter = 'Z', .kind = PART_OFFSET, .field = FIELD_OFFSET, .most_letters = 5},
    {.letter = 'O', .kind = PART_GMT_OFFSET, .field = FIELD_OFFSET, .most_letters = 4},
    {.letter = 'V', .kind = PART_ZONE_ID, .field = FIELD_OFFSET, .most_letters = 2},
    {.letter = 'z', .kind = PART_ZONE_NAME, .field = FIELD_OFFSET, .most_letters = 4},
    {.letter = 'v', .kind = PART_GENERIC_ZONE_NAME, .field = FIELD_OFFSET, .most_letters = 4},
};

typedef struct DatePatternCompiler {
    Arena *arena;
    Scanner in;
    PatternUse use;
    DatePattern *pattern;
    size_t open[OPTIONAL_DEPTH_LIMIT];
    size_t open_count;
} DatePatternCompiler;

Str date_pattern_word(const PatternPart *part, int64_t value) {
    static const char *const eras[2][2] = {{"BC", "Before Christ"}, {"AD", "Anno Domini"}};
    static const char *const quarters[4][2] = {
        {"Q1", "1st quarter"}, {"Q2", "2nd quarter"}, {"Q3", "3rd quarter"}, {"Q4", "4th quarter"}};
    bool full = part->letters == PATTERN_LONG_WORD;
    static const char *const half_days[] = {"AM", "PM"};
    const char *name = NULL;
    switch (part->field) {
    case FIELD_ERA: return str_from(value <= 1 ? eras[value][full] : NULL);
    case FIELD_QUARTER: return str_from(value <= 4 ? quarters[value - 1][full] : NULL);
    case FIELD_HALF_DAY: return str_from(value <= 1 ? half_days[value] : NULL);
    case FIELD_MONTH: name = value <= 12 ? calendar_month_name((int32_t)value) : NULL; break;
    default: name = value <= 6 ? calendar_weekday_name((int32_t)value) : NULL; break;
    }
    return name && !full ? (Str){.data = name, .size = 3} : str_from(name);
}

static bool is_among(char character, const char *set) { return character && strchr(set, character); }

/* The first character outside quotes that is in `set`, or NUL. */
static char first_unquoted(Str pattern, const char *set) {
    bool quoted = false;
    for (size_t at = 0; at < pattern.size; at++) {
        quoted ^= pattern.data[at] == '\'';
        if (!quoted && is_among(pattern.data[at], set)) {
            return pattern.data[at];
        }
    }
    return '\0';
}

/* Spark's condition depends on whether the pattern meant something in Spark 2, to java.text.SimpleDateFormat. */
static const DatePattern *refuse(Str pattern, PatternUse use, Error *err) {
    size_t quotes = 0;
    for (size_t at = 0; at < pattern.size; at++) {
        quotes += pattern.data[at] == '\'';
    }
    bool was_valid = quotes % 2 == 0 && !first_unquoted(pattern, "ABCIJNOPQRTUVbcefgijlnopqrtvx") &&
                     str_find(pattern, STR("XXXX")) == SIZE_MAX;
    char unsupported = first_unquoted(pattern, use == PATTERN_FOR_PARSING ? "ABnNpEFQq" : "ABnNp");
    bool too_long = str_find(pattern, STR("QQQQQ")) != SIZE_MAX || str_find(pattern, STR("qqqqq")) != SIZE_MAX;
    char week_based = first_unquoted(pattern, "YWwuec");
    ErrorCondition condition = ERR_INVALID_DATETIME_PATTERN;
    if (was_valid) {
        condition = ERR_DATETIME_PATTERN_RECOGNITION;
    } else if (week_based) {
        condition = ERR_DATETIME_PATTERN_WEEK_BASED;
    } else if (unsupported) {
        condition = ERR_DATETIME_PATTERN_ILLEGAL_CHARACTER;
    } else if (too_long) {
        condition = ERR_DATETIME_PATTERN_LENGTH;
    }
    error_set(err, condition, param_str("pattern", pattern),
              param_format("c", "%c", week_based ? week_based : unsupported));
    return NULL;
}

static void add_literal(DatePatternCompiler *compiler, Str text) {
    list_push(compiler->arena, &compiler->pattern->parts, (PatternPart){.kind = PART_LITERAL, .text = text});
}

/* What follows an opening quote. Two quotes in a row stand for one. */
static bool add_quoted(DatePatternCompiler *compiler) {
    Scanner *in = &compiler->in;
    if (str_starts_with(scanner_rest(in), STR("'")) && !str_starts_with(scanner_rest(in), STR("''"))) {
        add_literal(compiler, (Str){.data = in->next++, .size = 1});
        return true;
    }
    for (;;) {
        Str rest = scanner_rest(in);
        size_t size = str_find(rest, STR("'"));
        if (size == SIZE_MAX) {
            return false;
        }
        in->next += size + 1;
        bool doubled = scanner_take(in, '\'');
        add_literal(compiler, str_slice(rest, 0, size + doubled));
        if (!doubled) {
            return true;
        }
    }
}

static void shape_offset(PatternPart *part, char letter) {
    if (letter == 'Z') {
        part->kind = part->letters == 4 ? PART_GMT_OFFSET : PART_OFFSET;
        part->letters = part->letters < 4 ? 2 : part->letters;
    }
    part->text = letter == 'X' || (letter == 'Z' && part->letters == 5) ? STR("Z") : (Str){0};
}

/* Gives the number that starts a run of adjacent numbers the width of `part`, the latest of them, to spare. */
static void reserve_digits(DatePattern *pattern, const PatternPart *part) {
    for (size_t at = pattern->parts.count; at-- > 0;) {
        PatternPart *earlier = &pattern->parts.items[at];
        if (earlier->kind != PART_NUMBER && earlier->kind != PART_SHORT_YEAR) {
            return;
        }
        if (earlier->letters != earlier->most_digits) {
            earlier->spare_digits += part->letters;
            return;
        }
    }
}

static bool add_field(DatePatternCompiler *compiler, const Letter *letter, int count, bool has_era) {
    if (count > letter->most_letters || (is_among(letter->letter, "Ov") && count != 1 && count != 4) ||
        (letter->letter == 'V' && count != 2)) {
        return false;
    }
    PatternPart part = {.kind = letter->kind,
                        .field = letter->field,
                        .letters = count,
                        .most_digits = count == 1 ? PATTERN_YEAR_DIGITS : letter->most_digits};
    if (part.field == FIELD_YEAR) {
        part.field = has_era ? FIELD_YEAR_OF_ERA : FIELD_YEAR;
        part.kind = count == 2 ? PART_SHORT_YEAR : PART_NUMBER;
        part.most_digits = count == 2 ? 2 : PATTERN_YEAR_DIGITS;
    } else if ((part.field == FIELD_MONTH || part.field == FIELD_QUARTER) && count > 2) {
        part.kind = PART_WORD;
    } else if (part.kind == PART_OFFSET) {
        shape_offset(&part, letter->letter);
    }
    bool is_number = part.kind == PART_NUMBER || part.kind == PART_SHORT_YEAR;
    if ((is_number && part.letters == part.most_digits) || (part.kind == PART_FRACTION && count == 1)) {
        reserve_digits(compiler->pattern, &part);
    }
    list_push(compiler->arena, &compiler->pattern->parts, part);
    return true;
}

static bool add_letters(DatePatternCompiler *compiler, char character, bool has_era) {
    int count = 1;
    while (count < PATTERN_YEAR_DIGITS && scanner_take(&compiler->in, character)) {
        count++;
    }
    if (compiler->use == PATTERN_FOR_PARSING && is_among(character, "EFQq")) {
        return false;
    }
    for (size_t at = 0; at < COUNT_OF(letters); at++) {
        if (letters[at].letter == character) {
            return add_field(compiler, &letters[at], count, has_era);
        }
    }
    return false;
}

static bool open_optional(DatePatternCompiler *compiler) {
    if (compiler->open_count == OPTIONAL_DEPTH_LIMIT) {
        return false;
    }
    compiler->open[compiler->open_count++] = compiler->pattern->parts.count;
    list_push(compiler->arena, &compiler->pattern->parts, (PatternPart){.kind = PART_OPTIONAL});
    return true;
}

static bool close_optional(DatePatternCompiler *compiler) {
    if (!compiler->open_count) {
        return false;
    }
    compiler->pattern->parts.items[compiler->open[--compiler->open_count]].end = compiler->pattern->parts.count;
    /* Numbers on the two sides of the bracket are not adjacent. */
    add_literal(compiler, STR(""));
    return true;
}

static bool add_next(DatePatternCompiler *compiler, bool has_era) {
    const char *at = compiler->in.next++;
    switch (*at) {
    case '\'': return add_quoted(compiler);
    case '[': return open_optional(compiler);
    case ']': return close_optional(compiler);
    case '{':
    case '}':
    case '#': return false;
    default: break;
    }
    if (ascii_is_letter(*at)) {
        return add_letters(compiler, *at, has_era);
    }
    add_literal(compiler, (Str){.data = at, .size = 1});
    return true;
}

const DatePattern *date_pattern_compile(Arena *arena, Str pattern, PatternUse use, Error *err) {
    DatePatternCompiler compiler = {.arena = arena,
                                    .in = scanner_over(arena_str(arena, pattern)),
                                    .use = use,
                                    .pattern = ARENA_NEW(arena, DatePattern)};
    bool has_era = first_unquoted(pattern, "G");
    while (!scanner_done(&compiler.in)) {
        if (!add_next(&compiler, has_era)) {
            return refuse(pattern, use, err);
        }
    }
    while (compiler.open_count) {
        close_optional(&compiler);
    }
    date_layout_compile(compiler.pattern);
    return compiler.pattern;
}

const DatePattern *date_pattern_compile_for(Arena *arena, Str pattern, PatternUse use, Semantics semantics,
                                            Error *err) {
    return semantics_has(semantics, WITH_LEGACY_TIME_PARSER) ? legacy_pattern_compile(arena, pattern, use, err)
                                                             : date_pattern_compile(arena, pattern, use, err);
}
