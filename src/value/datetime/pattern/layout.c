/* layout.c: reading text in which each field has a fixed place, as in "dd/MM/yyyy HH:mm". Such text is
 * checked eight bytes at a time. Any that does not fit is left to the general parser, which may well accept it. */
#include "value/datetime/calendar_lanes.h"
#include "value/datetime/pattern/parts.h"
#include "value/number/decimal.h"
#include "value/number/digit_words.h"

/* The size of the part's text, or 0 if the layout cannot hold it. A number of one letter may have more digits. */
static size_t place_field(DateLayout *layout, const PatternPart *part) {
    bool is_number = part->kind == PART_NUMBER || part->kind == PART_SHORT_YEAR;
    size_t size = (size_t)part->letters;
    bool fits;
    switch (part->field) {
    case FIELD_YEAR: fits = size == 2 || size == 4; break;
    case FIELD_MONTH: fits = size == 2 || size == 3; break;
    case FIELD_MICROS: fits = true; break;
    case FIELD_DAY:
    case FIELD_HOUR:
    case FIELD_MINUTE:
    case FIELD_SECOND: fits = size == 2; break;
    default: fits = false;
    }
    if (!fits || layout->sizes[part->field] || layout->size + size > LAYOUT_SIZE_LIMIT) {
        return 0;
    }
    layout->places[part->field] = (uint8_t)layout->size;
    layout->sizes[part->field] = (uint8_t)size;
    if (is_number || part->kind == PART_FRACTION) {
        memset(layout->form + layout->size, '0', size);
        memset(layout->digit_marks + layout->size, 0x80, size);
    }
    return size;
}

/* The general parser gives a year of four letters all the digits that follow it, but for those of fixed fields. */
static bool year_ends_in_place(const DatePattern *pattern, const DateLayout *layout) {
    for (size_t at = 0; at < pattern->parts.count; at++) {
        const PatternPart *part = &pattern->parts.items[at];
        if (part->kind == PART_NUMBER && part->field == FIELD_YEAR) {
            size_t end = layout->places[FIELD_YEAR] + (size_t)(part->letters + part->spare_digits);
            return end >= layout->size || !ascii_is_digit(layout->form[end]);
        }
    }
    return true;
}

void date_layout_compile(DatePattern *pattern) {
    DateLayout layout = {.size = 0};
    for (size_t at = 0; at < pattern->parts.count; at++) {
        const PatternPart *part = &pattern->parts.items[at];
        if (part->kind == PART_LITERAL && layout.size + part->text.size <= LAYOUT_SIZE_LIMIT) {
            memcpy(layout.form + layout.size, part->text.data, part->text.size);
            memset(layout.literal_marks + layout.size, 0xff, part->text.size);
            layout.size += part->text.size;
            continue;
        }
        size_t size = part->kind == PART_LITERAL || part->kind == PART_OPTIONAL ? 0 : place_field(&layout, part);
        if (!size) {
            return;
        }
        layout.size += size;
    }
    if (year_ends_in_place(pattern, &layout)) {
        pattern->layout = layout;
    }
}

static ALWAYS_INLINE bool matches(const DateLayout *layout, const char *text) {
    size_t last = layout->size - 8;
    uint64_t misfits = 0;
    for (size_t next = 0; next < layout->size; next += 8) {
        size_t at = MIN(next, last);
        uint64_t digits = digits_load(text + at) ^ digits_load(layout->form + at);
        misfits |= (digits_misfits(digits) & digits_load(layout->digit_marks + at)) |
                   (digits & digits_load(layout->literal_marks + at));
    }
    return !misfits;
}

static ALWAYS_INLINE int32_t pair_at(const char *text) { return (text[0] & 15) * 10 + (text[1] & 15); }

static ALWAYS_INLINE int32_t pair_or(const DateLayout *layout, const char *text, DateField field, int32_t otherwise) {
    return layout->sizes[field] ? pair_at(text + layout->places[field]) : otherwise;
}

static ALWAYS_INLINE int32_t year_in(const DateLayout *layout, const char *text) {
    const char *digits = text + layout->places[FIELD_YEAR];
    switch (layout->sizes[FIELD_YEAR]) {
    case 4: return pair_at(digits) * 100 + pair_at(digits + 2);
    case 2: return 2000 + pair_at(digits);
    default: return 1970;
    }
}

static ALWAYS_INLINE int64_t micros_in(const DateLayout *layout, const char *text) {
    int places = MIN(layout->sizes[FIELD_MICROS], 6);
    int64_t fraction = 0;
    for (int at = 0; at < places; at++) {
        fraction = fraction * 10 + (text[layout->places[FIELD_MICROS] + at] & 15);
    }
    return fraction * decimal_powers_64[6 - places];
}

static ALWAYS_INLINE int64_t read_local(const DateLayout *layout, const char *text) {
    CivilDate date = {.year = year_in(layout, text),
                      .month = layout->sizes[FIELD_MONTH] == 3 ? date_month_of_name(text + layout->places[FIELD_MONTH])
                                                               : pair_or(layout, text, FIELD_MONTH, 1),
                      .day = pair_or(layout, text, FIELD_DAY, 1)};
    int32_t hour = pair_or(layout, text, FIELD_HOUR, 0), minute = pair_or(layout, text, FIELD_MINUTE, 0);
    int32_t second = pair_or(layout, text, FIELD_SECOND, 0);
    if (UNLIKELY(
            !(matches(layout, text) & calendar_is_valid_near(date) & (hour < 24) & (minute < 60) & (second < 60)))) {
        return DEFERRED_64;
    }
    int64_t seconds = calendar_days_near(date) * SECONDS_PER_DAY + (hour * 60 + minute) * 60 + second;
    return seconds * MICROS_PER_SECOND + micros_in(layout, text);
}

int64_t date_layout_read(const DateLayout *layout, Str text) {
    return text.size == layout->size && text.size >= 8 ? read_local(layout, text.data) : DEFERRED_64;
}
