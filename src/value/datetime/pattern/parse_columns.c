/* parse_columns.c: reads many texts by a pattern, one part at a time.
 *
 * Each lane holds a text as a few words. A part looks at the first of them, and shifts out what it takes. Only the
 * usual forms are taken, with every optional part present. Other text is left to the general parser, which may well
 * accept it. */
#include "base/os/simd.h"
#include "value/datetime/calendar_lanes.h"
#include "value/datetime/pattern/columns.h"
#include "value/datetime/pattern/parts.h"
#include "value/datetime/zone_columns.h"
#include "value/number/text_words.h"

enum { MOST_TAKEN = 7, MOST_DIGITS = 4, MICROS_DIGITS = 6, LONGEST_NAME = 9 };

typedef struct ColumnReader {
    TextWords texts;                 /* what is left of each */
    size_t word_count;               /* that any text may still have */
    uint64_t taken[TEXT_WORDS_ROWS]; /* in bits, and not yet shifted out */
    uint64_t misfits[TEXT_WORDS_ROWS];
    uint64_t values[FIELD_COUNT][TEXT_WORDS_ROWS];
} ColumnReader;

#define EACH_ROW(reader) for (size_t row = 0, row_count = (reader)->texts.count; row < row_count; row++)

/* The most bytes that a part takes here, or 0 if it is not read here. */
static size_t most_bytes(const PatternPart *part) {
    switch (part->field) {
    case FIELD_YEAR: return part->letters <= MOST_DIGITS ? MOST_DIGITS : 0;
    case FIELD_MONTH: return part->letters == PATTERN_LONG_WORD ? LONGEST_NAME : 3;
    case FIELD_DAY:
    case FIELD_HALF_DAY:
    case FIELD_HOUR:
    case FIELD_HALF_DAY_CLOCK_HOUR:
    case FIELD_MINUTE:
    case FIELD_SECOND: return 2;
    case FIELD_MICROS: return (size_t)part->letters;
    case FIELD_OFFSET: return part->kind == PART_OFFSET && (part->letters == 2 || part->letters == 3) ? 6 : 0;
    default: return 0;
    }
}

/* The words that hold a whole text, or 0 if the pattern is not read here. `fields` gets a bit for each that it has. */
static size_t words_needed(const DatePattern *pattern, uint32_t *fields) {
    size_t size = 0;
    *fields = 0;
    for (size_t at = 0; at < pattern->parts.count; at++) {
        const PatternPart *part = &pattern->parts.items[at];
        if (part->kind == PART_LITERAL || part->kind == PART_OPTIONAL) {
            size += part->text.size;
            continue;
        }
        if (!most_bytes(part) || (*fields >> part->field & 1)) {
            return 0;
        }
        *fields |= 1U << part->field;
        size += most_bytes(part);
    }
    bool has_two_clocks =
        (*fields >> FIELD_HOUR & 1) && (*fields & (1U << FIELD_HALF_DAY | 1U << FIELD_HALF_DAY_CLOCK_HOUR));
    return has_two_clocks || !size ? 0 : MIN(MAX((size + 7) / 8, 2), TEXT_WORDS_LIMIT);
}

static ALWAYS_INLINE void shift_out(ColumnReader *reader) {
    TextWords *texts = &reader->texts;
    for (size_t word = 0; word + 1 < reader->word_count; word++) {
        uint64_t *restrict own = texts->words[word], *restrict next = texts->words[word + 1];
        EACH_ROW(reader) { own[row] = own[row] >> reader->taken[row] | next[row] << 1 << (63 - reader->taken[row]); }
    }
    uint64_t *restrict last = texts->words[reader->word_count - 1];
    EACH_ROW(reader) {
        last[row] >>= reader->taken[row];
        texts->sizes[row] -= reader->taken[row] / 8;
        reader->taken[row] = 0;
    }
}

/* Before a part looks at `size` more bytes, of which it takes at most MOST_TAKEN. `pending` is the most that were taken
 * since the last shift. */
static ALWAYS_INLINE void look_ahead(ColumnReader *reader, size_t *pending, size_t size) {
    if (*pending && *pending + size > MOST_TAKEN) {
        shift_out(reader);
        *pending = 0;
    }
    *pending += size;
}

static ALWAYS_INLINE uint64_t next_bytes(const ColumnReader *reader, size_t row) {
    return reader->texts.words[0][row] >> reader->taken[row];
}

static ALWAYS_INLINE void take_literal(ColumnReader *reader, size_t *pending, Str text) {
    for (size_t at = 0; at < text.size; at++) {
        uint64_t byte = (uint8_t)text.data[at];
        look_ahead(reader, pending, 1);
        EACH_ROW(reader) {
            reader->misfits[row] |= (next_bytes(reader, row) & 0xff) ^ byte;
            reader->taken[row] += 8;
        }
    }
}

/* How many bits the digits at the start have, up to `most` digits. */
static ALWAYS_INLINE uint64_t digit_bits(uint64_t digits, uint64_t most) {
    return text_words_bits(text_words_before(digits_misfits(digits) | (uint64_t)0x80 << 8 * most));
}

static ALWAYS_INLINE uint64_t number_of_four(uint64_t digits) {
    uint64_t pairs = digits_paired(digits);
    return (pairs & 0xff) * 100 + (pairs >> 16 & 0xff);
}

/* A number of no fixed width takes all the digits but those that the numbers after it need. Here that must leave it its
 * least width, or else there must be no such numbers, and no more digits than usual. */
static ALWAYS_INLINE void take_number(ColumnReader *reader, size_t *pending, const PatternPart *part,
                                      bool has_delimiter) {
    uint64_t *restrict values = reader->values[part->field];
    uint64_t least = (uint64_t)part->letters, base = part->kind == PART_SHORT_YEAR ? 2000 : 0;
    bool is_fixed = part->letters == part->most_digits;
    uint64_t most = is_fixed || part->spare_digits ? least : MIN(most_bytes(part), MOST_DIGITS);
    if (!is_fixed && !has_delimiter) {
        size_t end = most + (size_t)part->spare_digits;
        look_ahead(reader, pending, MIN(end + 1, MOST_TAKEN));
        *pending -= MIN(end + 1, MOST_TAKEN);
        const uint64_t *words = reader->texts.words[MIN(end / 8, reader->word_count - 1)];
        EACH_ROW(reader) {
            uint64_t follows = (words[row] >> reader->taken[row] >> 8 * (end % 8) & 0xff) ^ '0';
            uint64_t bits = digit_bits(next_bytes(reader, row) ^ DIGIT_ZEROES, most);
            reader->misfits[row] |= (follows <= 9) & (bits == 8 * most);
        }
    }
    look_ahead(reader, pending, most);
    if (least == most) {
        EACH_ROW(reader) {
            uint64_t digits = (next_bytes(reader, row) ^ DIGIT_ZEROES) << (32 - 8 * most) & UINT32_MAX;
            reader->misfits[row] |= digits_misfits(digits);
            values[row] = base + number_of_four(digits);
            reader->taken[row] += 8 * most;
        }
        return;
    }
    EACH_ROW(reader) {
        uint64_t digits = next_bytes(reader, row) ^ DIGIT_ZEROES, bits = digit_bits(digits, most);
        reader->misfits[row] |= bits < 8 * least;
        values[row] = number_of_four(digits << (32 - bits) & UINT32_MAX);
        reader->taken[row] += bits;
    }
}

/* Digits past the microseconds are dropped. */
static ALWAYS_INLINE void take_fraction(ColumnReader *reader, size_t *pending, const PatternPart *part) {
    uint64_t kept = (uint64_t)MIN(part->letters, MICROS_DIGITS), dropped = (uint64_t)part->letters - kept;
    look_ahead(reader, pending, kept);
    EACH_ROW(reader) {
        uint64_t digits = next_bytes(reader, row) ^ DIGIT_ZEROES, bits = digit_bits(digits, kept);
        reader->misfits[row] |= bits == 0;
        reader->values[FIELD_MICROS][row] = digits_to_number(text_words_lowest(digits, bits) << 16);
        reader->taken[row] += bits;
    }
    if (dropped) {
        look_ahead(reader, pending, dropped);
        EACH_ROW(reader) { reader->taken[row] += digit_bits(next_bytes(reader, row) ^ DIGIT_ZEROES, dropped); }
    }
}

/* The first letters tell a name. The rest of a long one is then matched, as a word that each row has for itself. */
static ALWAYS_INLINE void take_name(ColumnReader *reader, size_t *pending, const PatternPart *part) {
    uint64_t *restrict values = reader->values[part->field];
    uint64_t rests[TEXT_WORDS_ROWS], telling = part->field == FIELD_MONTH ? 3 : 2;
    look_ahead(reader, pending, telling);
    EACH_ROW(reader) { values[row] = rests[row] = UINT64_MAX; }
    Str name;
    for (uint64_t value = part->field == FIELD_MONTH; (name = date_pattern_word(part, (int64_t)value)).data; value++) {
        uint64_t start = 0, rest = 0;
        for (size_t at = 0; at < name.size; at++) {
            uint64_t letter = (uint8_t)ascii_lower(name.data[at]);
            start |= at < telling ? letter << 8 * at : 0;
            rest |= at < telling ? 0 : letter << 8 * (at - telling);
        }
        EACH_ROW(reader) {
            uint64_t is_it =
                -(uint64_t)(text_words_lowest(next_bytes(reader, row) | EACH_BYTE(0x20), 8 * telling) == start);
            values[row] &= value | ~is_it;
            rests[row] &= rest | ~is_it;
        }
    }
    EACH_ROW(reader) {
        reader->misfits[row] |= values[row] >> 63;
        reader->taken[row] += 8 * telling;
    }
    if (part->letters == PATTERN_LONG_WORD) {
        look_ahead(reader, pending, LONGEST_NAME - 3);
        EACH_ROW(reader) {
            uint64_t mask = (rests[row] >> 6 & EACH_BYTE(1) >> 16) * 0xff; /* each letter has that bit */
            reader->misfits[row] |= ((next_bytes(reader, row) | EACH_BYTE(0x20)) & mask) ^ rests[row];
            reader->taken[row] += text_words_bits(mask);
        }
    }
}

/* "+hhmm" or "+hh:mm", or the "Z" that the part may allow. */
static ALWAYS_INLINE void take_offset(ColumnReader *reader, size_t *pending, const PatternPart *part) {
    bool has_colon = part->letters % 2;
    uint64_t form = digits_load(has_colon ? "+00:00\0\0" : "+0000\0\0\0"), bits = has_colon ? 48 : 40;
    uint64_t exact = has_colon ? 0xff0000ff : 0xff, zero = part->text.data ? 'Z' : UINT64_MAX;
    look_ahead(reader, pending, bits / 8);
    EACH_ROW(reader) {
        uint64_t bytes = next_bytes(reader, row), negative = -(uint64_t)((bytes & 0xff) == '-');
        uint64_t digits = text_words_lowest(bytes ^ form ^ (negative & ('+' ^ '-')), bits),
                 pairs = digits_paired(digits);
        uint64_t hours = pairs >> 8 & 0xff, minutes = pairs >> (bits - 16) & 0xff;
        uint64_t has_digits = -(uint64_t)((bytes & 0xff) != zero);
        reader->misfits[row] |=
            (digits_misfits(digits) | (digits & exact) | (hours > 17) | (minutes > 59)) & has_digits;
        reader->values[FIELD_OFFSET][row] = (((hours * 60 + minutes) ^ negative) - negative) & has_digits;
        reader->taken[row] += 8 + ((bits - 8) & has_digits);
    }
}

/* The fields that the pattern lacks are those of the epoch. */
static ALWAYS_INLINE void resolve(ColumnReader *reader, bool applies_offset, int64_t *restrict times) {
    EACH_ROW(reader) {
        CivilDate date = {.year = (int32_t)reader->values[FIELD_YEAR][row],
                          .month = (int32_t)reader->values[FIELD_MONTH][row],
                          .day = (int32_t)reader->values[FIELD_DAY][row]};
        uint64_t on_dial = reader->values[FIELD_HALF_DAY_CLOCK_HOUR][row];
        uint64_t hour =
            reader->values[FIELD_HOUR][row] + 12 * reader->values[FIELD_HALF_DAY][row] + (on_dial == 12 ? 0 : on_dial);
        uint64_t minute = reader->values[FIELD_MINUTE][row], second = reader->values[FIELD_SECOND][row];
        uint64_t misfits = reader->misfits[row] | (reader->texts.sizes[row] ^ reader->taken[row] / 8) |
                           (on_dial - 1 >= 12) | (hour > 23) | (minute > 59) | (second > 59) |
                           !calendar_is_valid_near(date);
        uint64_t offset = reader->values[FIELD_OFFSET][row] & -(uint64_t)applies_offset;
        uint64_t seconds =
            (uint64_t)(int64_t)calendar_days_near(date) * SECONDS_PER_DAY + (hour * 60 + minute - offset) * 60 + second;
        int64_t time = (int64_t)(seconds * MICROS_PER_SECOND + reader->values[FIELD_MICROS][row]);
        times[row] = misfits ? DEFERRED_64 : time;
    }
}

/* Whether no digit can follow a part in text that fits. */
static bool is_delimited(const DatePattern *pattern, size_t at) {
    const PatternPart *next = &pattern->parts.items[at + 1];
    return at + 1 == pattern->parts.count ||
           (next->kind == PART_LITERAL && next->text.size && !ascii_is_digit(next->text.data[0]));
}

static ALWAYS_INLINE void read_stretch_body(ColumnReader *reader, const DatePattern *pattern, bool applies_offset,
                                            int64_t *times) {
    size_t pending = 0;
    EACH_ROW(reader) {
        reader->taken[row] = 0;
        reader->misfits[row] = reader->texts.sizes[row] > 8 * reader->word_count;
    }
    for (size_t at = 0; at < pattern->parts.count; at++) {
        const PatternPart *part = &pattern->parts.items[at];
        switch (part->kind) {
        case PART_OPTIONAL: break;
        case PART_LITERAL: take_literal(reader, &pending, part->text); break;
        case PART_WORD: take_name(reader, &pending, part); break;
        case PART_FRACTION: take_fraction(reader, &pending, part); break;
        case PART_OFFSET: take_offset(reader, &pending, part); break;
        default: take_number(reader, &pending, part, is_delimited(pattern, at));
        }
    }
    resolve(reader, applies_offset, times);
}
SIMD_WIDE_PROCEDURE(read_stretch,
                    (ColumnReader * reader, const DatePattern *pattern, bool applies_offset, int64_t *times),
                    (reader, pattern, applies_offset, times))

bool date_pattern_parse_column(const DatePattern *pattern, const StringView *texts, size_t count, const Zone *zone,
                               int64_t *times) {
    static const uint64_t epoch[FIELD_COUNT] = {
        [FIELD_YEAR] = 1970, [FIELD_MONTH] = 1, [FIELD_DAY] = 1, [FIELD_HALF_DAY_CLOCK_HOUR] = 12};
    ColumnReader reader;
    uint32_t fields;
    reader.word_count = words_needed(pattern, &fields);
    if (!reader.word_count) {
        return false;
    }
    for (size_t field = 0; field < FIELD_COUNT; field++) {
        for (size_t row = 0; row < MIN(count, TEXT_WORDS_ROWS); row++) {
            reader.values[field][row] = epoch[field];
        }
    }
    for (size_t first = 0; first < count; first += TEXT_WORDS_ROWS) {
        text_words_load(&reader.texts, texts + first, count - first, reader.word_count);
        read_stretch(&reader, pattern, zone, times + first);
    }
    if (zone && !(fields >> FIELD_OFFSET & 1)) {
        zone_to_steady_instants(zone, times, count);
    }
    return true;
}
