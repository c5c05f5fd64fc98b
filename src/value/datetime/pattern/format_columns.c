/* format_columns.c: writes many timestamps by a pattern, one part at a time.
 *
 * Each part's text is computed in lanes, as a word for each row. Words are joined while they fit eight bytes, and only
 * then stored in the rows' room. */
#include "value/datetime/pattern/columns.h"

#include "base/os/simd.h"
#include "value/datetime/date_words.h"
#include "value/datetime/pattern/parts.h"
#include "value/datetime/zone_columns.h"

enum { STRETCH_ROWS = 128, WORD_SIZE = 8, ZONE_TEXT_LIMIT = 64, ROW_ROOM_LIMIT = 512 };

typedef struct ColumnWriter {
    size_t count;
    int64_t locals[STRETCH_ROWS];
    int32_t days[STRETCH_ROWS], years[STRETCH_ROWS], months[STRETCH_ROWS], days_of_month[STRETCH_ROWS];
    int32_t seconds[STRETCH_ROWS], micros[STRETCH_ROWS];
    int32_t values[STRETCH_ROWS]; /* of the part that is being written */

    /* What is not stored yet, and the most bytes that a row has of that. */
    uint64_t words[STRETCH_ROWS], word_bits[STRETCH_ROWS];
    size_t most_pending;

    char *ends[STRETCH_ROWS];
} ColumnWriter;

/* For the years 1 to 9999. */
static size_t most_bytes(const PatternPart *part) {
    switch (part->kind) {
    case PART_LITERAL: return part->text.size;
    case PART_OPTIONAL: return 0;
    case PART_SHORT_YEAR:
    case PART_FRACTION: return (size_t)part->letters;
    case PART_WORD: return part->letters == PATTERN_LONG_WORD ? 2 * WORD_SIZE : 3;
    case PART_NUMBER: break;
    default: return ZONE_TEXT_LIMIT;
    }
    bool is_year = part->field == FIELD_YEAR || part->field == FIELD_YEAR_OF_ERA;
    int digits = is_year ? 4 : 2 + (part->field == FIELD_DAY_OF_YEAR);
    return (size_t)MAX(digits, part->letters);
}

size_t date_pattern_row_room(const DatePattern *pattern) {
    size_t room = WORD_SIZE;
    for (size_t at = 0; at < pattern->parts.count; at++) {
        room += most_bytes(&pattern->parts.items[at]);
    }
    return pattern->is_legacy || room > ROW_ROOM_LIMIT ? 0 : room;
}

static ALWAYS_INLINE void split_times(ColumnWriter *writer) {
    for (size_t row = 0, count = writer->count; row < count; row++) {
        LaneTime time = calendar_split(writer->locals[row]);
        double seconds = calendar_whole_units(time.time_of_day, MICROS_PER_SECOND);
        writer->days[row] = time.days;
        writer->seconds[row] = (int32_t)seconds;
        writer->micros[row] = (int32_t)(time.time_of_day - seconds * MICROS_PER_SECOND);
    }
    for (size_t row = 0, count = writer->count; row < count; row++) {
        int32_t days = writer->days[row];
        CivilDate date = calendar_date_near(date_has_four_digits(days) ? days : 0);
        writer->years[row] = date.year;
        writer->months[row] = date.month;
        writer->days_of_month[row] = date.day;
    }
}

static ALWAYS_INLINE void values_loop(ColumnWriter *writer, DateField field) {
    for (size_t row = 0, count = writer->count; row < count; row++) {
        PatternMoment moment = {
            .date = {.year = writer->years[row], .month = writer->months[row], .day = writer->days_of_month[row]},
            .weekday = calendar_weekday_near(writer->days[row]),
            .day_of_year = calendar_day_of_year_near(writer->days[row]),
            .seconds = (uint32_t)writer->seconds[row],
            .micros = writer->micros[row]};
        writer->values[row] = date_pattern_field(moment, field);
    }
}

static ALWAYS_INLINE void compute_values(ColumnWriter *writer, DateField field) {
    switch (field) {
#define CASE(name)                                                                                                     \
    case FIELD_##name: values_loop(writer, FIELD_##name); break
        CASE(ERA);
        CASE(QUARTER);
        CASE(MONTH);
        CASE(DAY);
        CASE(DAY_OF_YEAR);
        CASE(WEEKDAY);
        CASE(ALIGNED_WEEKDAY);
        CASE(HALF_DAY);
        CASE(HOUR);
        CASE(CLOCK_HOUR);
        CASE(HALF_DAY_HOUR);
        CASE(HALF_DAY_CLOCK_HOUR);
        CASE(MINUTE);
        CASE(SECOND);
        CASE(MICROS);
#undef CASE
    default: values_loop(writer, FIELD_YEAR);
    }
}

static void store_words(ColumnWriter *writer) {
    for (size_t row = 0, count = writer->most_pending ? writer->count : 0; row < count; row++) {
        char *end = writer->ends[row];
        writer->ends[row] = end + writer->word_bits[row] / 8;
        digits_store(end, writer->words[row]);
    }
    memset(writer->words, 0, writer->count * sizeof(uint64_t));
    memset(writer->word_bits, 0, writer->count * sizeof(uint64_t));
    writer->most_pending = 0;
}

/* Before each row is given a word of at least one byte, and at most `most`. */
static ALWAYS_INLINE void make_room(ColumnWriter *writer, size_t most) {
    if (writer->most_pending + most > WORD_SIZE) {
        store_words(writer);
    }
    writer->most_pending += most;
}

static ALWAYS_INLINE void add_word(ColumnWriter *writer, size_t row, uint64_t word, uint64_t size) {
    writer->words[row] |= word << writer->word_bits[row];
    writer->word_bits[row] += 8 * size;
}

/* Up to eight bytes of `text`, from `first`. */
static uint64_t word_of(Str text, size_t first, uint64_t *size) {
    uint64_t word = 0;
    *size = MIN(text.size - MIN(first, text.size), WORD_SIZE);
    for (size_t at = 0; at < *size; at++) {
        word |= (uint64_t)(uint8_t)text.data[first + at] << 8 * at;
    }
    return word;
}

static ALWAYS_INLINE void add_literal(ColumnWriter *writer, Str text) {
    for (size_t first = 0; first < text.size; first += WORD_SIZE) {
        uint64_t size, word = word_of(text, first, &size);
        make_room(writer, size);
        for (size_t row = 0, count = writer->count; row < count; row++) {
            add_word(writer, row, word, size);
        }
    }
}

static ALWAYS_INLINE void add_names(ColumnWriter *writer, const PatternPart *part) {
    enum { VALUE_LIMIT = 13 };
    for (size_t first = 0; first < most_bytes(part); first += WORD_SIZE) {
        uint64_t words[VALUE_LIMIT] = {0}, sizes[VALUE_LIMIT] = {0}, most = 0;
        for (int value = part->field == FIELD_MONTH || part->field == FIELD_QUARTER; value < VALUE_LIMIT; value++) {
            words[value] = word_of(date_pattern_word(part, value), first, &sizes[value]);
            most = MAX(most, sizes[value]);
        }
        make_room(writer, most);
        for (size_t row = 0, count = most ? writer->count : 0; row < count; row++) {
            add_word(writer, row, words[writer->values[row]], sizes[writer->values[row]]);
        }
    }
}

static ALWAYS_INLINE void add_numbers(ColumnWriter *writer, const PatternPart *part) {
    uint64_t least = (uint64_t)part->letters;
    make_room(writer, most_bytes(part));
    if (most_bytes(part) == 2 && least == 2) {
        for (size_t row = 0, count = writer->count; row < count; row++) {
            uint32_t value = (uint32_t)writer->values[row] % 100;
            add_word(writer, row, (value / 10 + '0') | (value % 10 + '0') << 8, 2);
        }
        return;
    }
    for (size_t row = 0, count = writer->count; row < count; row++) {
        uint32_t value = (uint32_t)writer->values[row];
        uint64_t digits = 1U + (value >= 10) + (value >= 100) + (value >= 1000), size = MAX(digits, least);
        add_word(writer, row, (digits_of_number(value % 10000) | DIGIT_ZEROES) >> (64 - 8 * size), size);
    }
}

static ALWAYS_INLINE void add_fractions(ColumnWriter *writer, const PatternPart *part) {
    uint64_t size = (uint64_t)MIN(part->letters, 6), mask = ((uint64_t)1 << 8 * size) - 1;
    make_room(writer, size);
    for (size_t row = 0, count = writer->count; row < count; row++) {
        add_word(writer, row, (digits_of_number((uint32_t)writer->values[row]) | DIGIT_ZEROES) >> 16 & mask, size);
    }
    add_literal(writer, (Str){.data = "000", .size = (size_t)part->letters - size});
}

/* A zone has few offsets, so the texts of the last two are remembered. A name depends on more than the offset. */
static void add_zones(ColumnWriter *writer, const PatternPart *part, InstantColumn column, Buffer *text) {
    struct {
        uint64_t offset;
        size_t size;
        char bytes[ZONE_TEXT_LIMIT];
    } known[2] = {{.offset = 1}, {.offset = 1}};
    bool is_name = part->kind == PART_ZONE_NAME;
    store_words(writer);
    for (size_t row = 0, oldest = 0; row < writer->count; row++) {
        uint64_t offset = (uint64_t)writer->locals[row] - (uint64_t)column.instants[row];
        size_t slot = known[1].offset == offset;
        if (known[slot].offset != offset || is_name) {
            slot = oldest++ % 2;
            text->size = 0;
            date_pattern_write_zone(text, part, column.zone, column.instants[row]);
            ASSERT(text->size <= ZONE_TEXT_LIMIT);
            known[slot].offset = date_has_four_digits(writer->days[row]) ? offset : 1;
            known[slot].size = text->size;
            memcpy(known[slot].bytes, text->data, text->size);
        }
        memcpy(writer->ends[row], known[slot].bytes, ZONE_TEXT_LIMIT);
        writer->ends[row] += known[slot].size;
    }
}

static ALWAYS_INLINE void write_stretch_body(ColumnWriter *writer, const DatePattern *pattern, InstantColumn column,
                                             Buffer *text) {
    split_times(writer);
    for (size_t at = 0; at < pattern->parts.count; at++) {
        const PatternPart *part = &pattern->parts.items[at];
        if (part->kind == PART_LITERAL || part->kind == PART_OPTIONAL) {
            add_literal(writer, part->text);
            continue;
        }
        if (part->field == FIELD_OFFSET) {
            add_zones(writer, part, column, text);
            continue;
        }
        compute_values(writer, part->field);
        switch (part->kind) {
        case PART_WORD: add_names(writer, part); break;
        case PART_FRACTION: add_fractions(writer, part); break;
        default: add_numbers(writer, part);
        }
    }
    store_words(writer);
}
SIMD_WIDE_PROCEDURE(write_stretch,
                    (ColumnWriter * writer, const DatePattern *pattern, InstantColumn column, Buffer *text),
                    (writer, pattern, column, text))

void date_pattern_format_column(const DatePattern *pattern, InstantColumn column, Arena *scratch, char *room,
                                StringView *views) {
    size_t row_room = date_pattern_row_room(pattern);
    ColumnWriter writer;
    Buffer text = {.arena = scratch};
    for (size_t first = 0; first < column.count; first += STRETCH_ROWS, room += STRETCH_ROWS * row_room) {
        InstantColumn stretch = {
            .instants = column.instants + first, .count = MIN(STRETCH_ROWS, column.count - first), .zone = column.zone};
        writer.count = stretch.count;
        writer.most_pending = 0;
        store_words(&writer);
        for (size_t row = 0; row < stretch.count; row++) {
            writer.ends[row] = room + row * row_room;
        }
        zone_to_locals(column.zone, stretch.instants, writer.locals, stretch.count);
        write_stretch(&writer, pattern, stretch, &text);
        for (size_t row = 0; row < stretch.count; row++) {
            const char *start = room + row * row_room;
            views[first + row] = view_make_padded(start, (uint32_t)(writer.ends[row] - start));
            if (UNLIKELY(!date_has_four_digits(writer.days[row]))) {
                views[first + row].words[1] = (uint64_t)DEFERRED_64;
            }
        }
    }
}
