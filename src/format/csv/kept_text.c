/* kept_text.c: telling what resembles a number or a date. */
#include "format/csv/kept_text.h"

#include "value/scanner.h"
#include "value/utf8.h"

#include <inttypes.h>

static bool is_month(Str word) {
    static const char *const months[] = {"jan", "feb", "mar", "apr", "may", "jun",
                                         "jul", "aug", "sep", "oct", "nov", "dec"};
    for (size_t at = 0; word.size >= 3 && at < COUNT_OF(months); at++) {
        if (str_is_fold(str_slice(word, 0, 3), months[at])) {
            return true;
        }
    }
    return false;
}

/* Up to three runs of digits that are most of the text, with no word but a month. A time of day has no type to become.
 */
static bool resembles_value(Str text) {
    size_t runs = 0, digits = 0, others = 0;
    for (Scanner in = scanner_over(text); !scanner_done(&in);) {
        Str rest = scanner_rest(&in), word = {.data = rest.data, .size = 0};
        size_t run = scanner_take_digits(&in).size;
        while (word.size < rest.size && ascii_is_letter(rest.data[word.size])) {
            word.size++;
        }
        if (rest.data[0] == ':' || (word.size && !is_month(word))) {
            return false;
        }
        runs += run > 0;
        digits += run;
        others += !run;
        if (!run) {
            in.next += word.size ? word.size : utf8_size_at(rest, 0);
        }
    }
    return runs >= 1 && runs <= 3 && digits >= others;
}

void kept_text_sample(KeptText *column, Str value) {
    column->sampled++;
    column->resembling += resembles_value(value);
}

void kept_text_blame(KeptText *column, Arena *arena, const Reporter *reporter, const Line *record, Str value) {
    column->cause = arena_format(arena, "%s, line %" PRIu64 ": '%s'", file_path(reporter->file),
                                 reporter_line_in_file(reporter, record->number), reporter_excerpt(reporter, value));
}

void kept_text_warn(const KeptText *column, Str name, const Warnings *warnings) {
    if (column->cause.data && 2 * column->resembling > column->sampled) {
        warnings_report(warnings,
                        "%s makes `%.*s` a STRING, though its values resemble numbers or dates. If they are, see the "
                        "options dateFormat, nullValue and locale, or convert the column.",
                        column->cause.data, STR_ARG(name));
    }
}
