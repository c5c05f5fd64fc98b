/* reporter.c: numbering a line, and wording the message. */
#include "format/text/reporter.h"

#include "value/utf8.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { PROBE_SIZE = 16 << 10, EXCERPT_CHARACTERS = 60 };

uint64_t reporter_line_number_at(const Line *record, const char *at) {
    uintptr_t offset = (uintptr_t)at - (uintptr_t)record->text.data;
    uint64_t number = record->number;
    for (size_t before = 0; offset <= record->text.size && before < offset; before++) {
        number += record->text.data[before] == '\n';
    }
    return number;
}

bool reporter_count_line_ends(File *file, char end, Split range, uint64_t *count, uint64_t *first, Error *err) {
    char probe[PROBE_SIZE];
    for (uint64_t done = 0; done < range.size; done += sizeof(probe)) {
        size_t size = MIN(sizeof(probe), range.size - done);
        if (!file_read(file, range.offset + done, probe, size, err)) {
            return false;
        }
        for (const char *at = probe; (at = memchr(at, end, size - (size_t)(at - probe))); at++) {
            ++*count;
            if (first) {
                *first = range.offset + done + (uint64_t)(at - probe) + 1;
                return true;
            }
        }
    }
    return true;
}

uint64_t reporter_line_in_file(const Reporter *reporter, uint64_t line) {
    uint64_t before = 0;
    Error ignored;
    bool is_known = reporter_count_line_ends(reporter->file, reporter->line_end, (Split){.size = reporter->offset},
                                             &before, NULL, &ignored);
    return is_known ? before + line + 1 : 0;
}

static bool place_error(const Reporter *reporter, uint64_t line, Error *err) {
    return error_in(err, "file %s, line %" PRIu64, file_path(reporter->file), reporter_line_in_file(reporter, line));
}

bool reporter_failure(const Reporter *reporter, uint64_t line, Error *err, const char *cause, ...) {
    char text[ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, cause);
    vsnprintf(text, sizeof(text), cause, arguments);
    va_end(arguments);
    error_set(err, ERR_UNREADABLE_RECORD, param_text("path", file_path(reporter->file)), param_text("cause", text));
    return place_error(reporter, line, err);
}

static Occurrences one_line(uint64_t line, const char *format) {
    return (Occurrences){.topic = str_from(format), .unit = "line", .position = line, .count = 1};
}

/* Whether the line has been counted here, or needs no count, and so the log need not hear of it now. */
static bool is_repeated(const Reporter *reporter, uint64_t line, const char *format) {
    RepeatedLines *repeated = reporter->repeated;
    for (size_t at = 0; reporter->warnings && repeated && at < COUNTED_WARNINGS; at++) {
        if (!repeated->warnings[at].format) {
            repeated->warnings[at].format = format;
            repeated->warnings[at].last_line = line;
            return false;
        }
        if (repeated->warnings[at].format == format) {
            repeated->warnings[at].count += line != repeated->warnings[at].last_line;
            repeated->warnings[at].last_line = line;
            return true;
        }
    }
    return !reporter->warnings;
}

static Occurrences in_split(const Reporter *reporter, Occurrences found) {
    found.file = str_from(file_path(reporter->file));
    found.split = reporter->offset;
    return found;
}

void reporter_flush(const Reporter *reporter) {
    RepeatedLines *repeated = reporter->repeated;
    for (size_t at = 0; at < COUNTED_WARNINGS; at++) {
        if (repeated->warnings[at].count) {
            Occurrences found =
                in_split(reporter, one_line(repeated->warnings[at].last_line, repeated->warnings[at].format));
            found.count = repeated->warnings[at].count;
            warnings_count(reporter->warnings, &found);
            repeated->warnings[at].count = 0;
        }
    }
}

/* `fix` may be NULL. */
__attribute__((format(printf, 5, 0))) static void warn(const Reporter *reporter, uint64_t line, Occurrences found,
                                                       const char *fix, const char *format, va_list arguments) {
    found = in_split(reporter, found);
    if (warnings_count(reporter->warnings, &found)) {
        char text[ERROR_MESSAGE_SIZE];
        vsnprintf(text, sizeof(text), format, arguments);
        warnings_example(reporter->warnings, &found, "%s, line %" PRIu64 ": %s%s%s.", found.file.data,
                         reporter_line_in_file(reporter, line), text, fix ? ". " : "", fix ? fix : "");
    }
}

bool reporter_doubt(const Reporter *reporter, uint64_t line, const char *fix, Error *err, const char *cause, ...) {
    if (!reporter->is_strict && is_repeated(reporter, line, cause)) {
        return true;
    }
    va_list arguments;
    va_start(arguments, cause);
    if (!reporter->is_strict) {
        warn(reporter, line, one_line(line, cause), fix, cause, arguments);
        va_end(arguments);
        return true;
    }
    char text[ERROR_MESSAGE_SIZE];
    vsnprintf(text, sizeof(text), cause, arguments);
    va_end(arguments);
    error_set(err, ERR_DOUBTFUL_FILE, param_text("path", file_path(reporter->file)), param_text("cause", text),
              param_text("fix", fix),
              param_format("override", "%sspark.firesteel.strict=false",
                           reporter->has_mode ? "the option mode to PERMISSIVE, or " : ""));
    return place_error(reporter, line, err);
}

void reporter_line(const Reporter *reporter, uint64_t line, const char *format, ...) {
    if (is_repeated(reporter, line, format)) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    warn(reporter, line, one_line(line, format), NULL, format, arguments);
    va_end(arguments);
}

void reporter_counted(const Reporter *reporter, uint64_t line, Occurrences found, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    warn(reporter, line, found, NULL, format, arguments);
    va_end(arguments);
}

const char *reporter_excerpt(const Reporter *reporter, Str text) {
    Buffer out = {.arena = reporter->scratch};
    size_t size = utf8_skip(text, 0, EXCERPT_CHARACTERS);
    utf8_append_valid(&out, (Str){.data = text.data, .size = size});
    for (size_t at = 0; at < out.size; at++) {
        out.data[at] = (char)((unsigned char)out.data[at] < ' ' ? ' ' : out.data[at]);
    }
    buffer_append_text(&out, size < text.size ? "..." : "");
    return buffer_str(&out).data;
}
