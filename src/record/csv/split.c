/* split.c: a general cutter, and a quick loop for one-byte delimiters that calls it for the hard fields. */
#include "record/csv/split.h"

#include "base/text/byte_search.h"

typedef struct CsvSplitter {
    const CsvOptions *options;
    const char *next;
    const char *end;
    bool seeks_end; /* a line break ends the record, and no value is wanted */
    Buffer value;
    CsvShape shape;
} CsvSplitter;

static bool sees(const CsvSplitter *cutter, Str text) {
    return text.size <= (size_t)(cutter->end - cutter->next) && *cutter->next == text.data[0] &&
           (text.size == 1 || !memcmp(cutter->next, text.data, text.size));
}

static bool at_record_end(const CsvSplitter *cutter) {
    Str separator = cutter->options->record.line_separator;
    return cutter->next == cutter->end ||
           (cutter->seeks_end &&
            (separator.data ? sees(cutter, separator) : *cutter->next == '\n' || *cutter->next == '\r'));
}

static bool at_field_end(const CsvSplitter *cutter) {
    return at_record_end(cutter) || sees(cutter, cutter->options->delimiter);
}

static void skip_blanks(CsvSplitter *cutter) {
    while (!at_field_end(cutter) && (unsigned char)*cutter->next <= ' ') {
        cutter->next++;
    }
}

static Str trim_end(const CsvSplitter *cutter, Str text) {
    while (cutter->options->trims_end && text.size && (unsigned char)text.data[text.size - 1] <= ' ') {
        text.size--;
    }
    return text;
}

static Str take_unquoted(CsvSplitter *cutter) {
    const char *start = cutter->next;
    while (!at_field_end(cutter)) {
        cutter->next++;
    }
    return (Str){.data = start, .size = (size_t)(cutter->next - start)};
}

static void keep(CsvSplitter *cutter, const char *from, const char *to) {
    if (!cutter->seeks_end) {
        buffer_append_bytes(&cutter->value, from, (size_t)(to - from));
    }
}

/* The first of three bytes, or `end`. */
static ALWAYS_INLINE const char *find_any(const char *at, const char *end, char a, char b, char c) {
    for (; at < end; at += BYTE_BLOCK_SIZE) {
        uint32_t bits = byte_block_equal(at, a) | byte_block_equal(at, b) | byte_block_equal(at, c);
        if (bits) {
            at += __builtin_ctz(bits);
            break;
        }
    }
    return MIN(at, end);
}

/* Takes the inside of a quoted value up to a quote that is not escaped, and says whether there is one. */
static bool take_to_quote(CsvSplitter *cutter) {
    const CsvOptions *options = cutter->options;
    const char *run = cutter->next, *at = run;
    for (; (at = find_any(at, cutter->end, options->quote, options->escape, options->escape_of_escape)) < cutter->end;
         at++) {
        bool escapes = at + 1 < cutter->end && options->escape &&
                       ((*at == options->escape && at[1] == options->quote) ||
                        (options->escape_of_escape && *at == options->escape_of_escape && at[1] == options->escape));
        if (escapes) {
            keep(cutter, run, at);
            run = ++at;
        } else if (*at == options->quote) {
            break;
        }
    }
    bool ends_in_escape = at == cutter->end && at > run + (run > cutter->next) && at[-1] == options->escape;
    keep(cutter, run, at - ends_in_escape);
    cutter->next = at;
    return at < cutter->end;
}

/* `from` is the stray quote. The value keeps its opening quote, which is the first byte of the buffer. */
static Str take_after_stray_quote(CsvSplitter *cutter, const char *from) {
    take_unquoted(cutter);
    keep(cutter, from, cutter->next);
    return cutter->options->stray_quotes == STRAY_STOP_AT_DELIMITER
               ? trim_end(cutter, (Str){.data = cutter->value.data, .size = cutter->value.size})
               : (Str){0};
}

/* Where an escape follows the stray quote, the value loses its opening quote, and its escapes are still removed. */
static Str take_after_escaped_stray(CsvSplitter *cutter, const char *quote) {
    const CsvOptions *options = cutter->options;
    cutter->shape.stray = true;
    take_unquoted(cutter);
    for (const char *at = quote; at < cutter->next; at++) {
        at += at + 1 < cutter->next && *at == options->escape && (at[1] == options->escape || at[1] == options->quote);
        keep(cutter, at, at + 1);
    }
    return cutter->seeks_end ? (Str){0}
                             : trim_end(cutter, (Str){.data = cutter->value.data + 1, .size = cutter->value.size - 1});
}

static Str take_quoted(CsvSplitter *cutter) {
    const CsvOptions *options = cutter->options;
    cutter->value = (Buffer){.arena = cutter->value.arena};
    keep(cutter, cutter->next, cutter->next + 1);
    if (++cutter->next == cutter->end) { /* a quote alone, such as a ditto mark, is its own value */
        cutter->shape.unclosed = true;
        return (Str){.data = cutter->next - 1, .size = 1};
    }
    for (;;) {
        if (!take_to_quote(cutter)) {
            cutter->shape.unclosed = true;
            break;
        }
        const char *quote = cutter->next++;
        for (; options->escape != options->quote && cutter->next < cutter->end && *cutter->next == *quote; quote++) {
            keep(cutter, quote, cutter->next++);
            cutter->shape.stray = true;
        }
        if (!at_field_end(cutter) && *cutter->next == options->escape && options->escape != options->quote) {
            return take_after_escaped_stray(cutter, quote);
        }
        skip_blanks(cutter);
        if (at_field_end(cutter)) {
            break;
        }
        cutter->shape.stray = true;
        if (options->stray_quotes != STRAY_STOP_AT_CLOSING_QUOTE) {
            return take_after_stray_quote(cutter, quote);
        }
        keep(cutter, quote, cutter->next);
    }
    return cutter->value.size > 1 ? (Str){.data = cutter->value.data + 1, .size = cutter->value.size - 1}
                                  : options->empty_text;
}

static Str take_field(CsvSplitter *cutter) {
    if (cutter->options->trims_start) {
        skip_blanks(cutter);
    }
    if (!at_field_end(cutter) && *cutter->next == cutter->options->quote) {
        Str value = take_quoted(cutter);
        bool is_option = value.data == cutter->options->empty_text.data && !cutter->seeks_end;
        return is_option ? arena_str(cutter->value.arena, value) : value; /* so that it is padded */
    }
    Str value = trim_end(cutter, take_unquoted(cutter));
    return value.size ? value : (Str){0};
}

static void split_generally(CsvSplitter *cutter, Str *fields, size_t room) {
    for (bool more = true; more; cutter->shape.count++) {
        Str field = take_field(cutter);
        if (cutter->shape.count < room) {
            fields[cutter->shape.count] = field;
        }
        more = !at_record_end(cutter);
        cutter->next += more ? cutter->options->delimiter.size : 0;
    }
}

/* Returns where the field that starts at the quote `at` ends. */
static ALWAYS_INLINE const char *take_quoted_quickly(CsvSplitter *cutter, const char *at, Str *field) {
    const CsvOptions *options = cutter->options;
    const char *close = bytes_find_either(at + 1, cutter->end, options->quote, options->escape);
    if (LIKELY(close > at + 1 && close < cutter->end && *close == options->quote &&
               (close + 1 == cutter->end || close[1] == options->delimiter.data[0]))) {
        *field = (Str){.data = at + 1, .size = (size_t)(close - at - 1)};
        return close + 1;
    }
    cutter->next = at;
    *field = take_field(cutter);
    return cutter->next;
}

/* `delimiters` marks those of the 64 bytes from `block` that have not been passed. */
static void split_quickly(CsvSplitter *cutter, Str *fields, size_t room) {
    const char *at = cutter->next, *end = cutter->end, *block = at;
    const char delimiter = cutter->options->delimiter.data[0], quote = cutter->options->quote;
    uint64_t delimiters = bytes_equal_mask(block, end, delimiter);
    size_t count = 0;
    for (;;) {
        Str field;
        const char *stop;
        if (*at == quote && at < end) {
            stop = take_quoted_quickly(cutter, at, &field);
            block = stop + (stop < end);
            delimiters = stop < end ? bytes_equal_mask(block, end, delimiter) : 0;
        } else {
            while (!delimiters && end - block > 64) {
                block += 64;
                delimiters = bytes_equal_mask(block, end, delimiter);
            }
            stop = delimiters ? block + __builtin_ctzll(delimiters) : end;
            delimiters &= delimiters - 1;
            field = (Str){.data = stop > at ? at : NULL, .size = (size_t)(stop - at)};
        }
        if (count < room) {
            fields[count] = field;
        }
        count++;
        if (stop == end) {
            break;
        }
        at = stop + 1;
    }
    cutter->shape.count = count;
}

static bool has_plain_delimiter(const CsvOptions *options) {
    return options->delimiter.size == 1 && !options->trims_start && !options->trims_end &&
           options->delimiter.data[0] != options->quote;
}

CsvShape csv_split(const CsvOptions *options, Arena *scratch, Str record, Str *fields, size_t room) {
    CsvSplitter cutter = {
        .options = options, .next = record.data, .end = record.data + record.size, .value = {.arena = scratch}};
    if (has_plain_delimiter(options)) {
        split_quickly(&cutter, fields, room);
    } else {
        split_generally(&cutter, fields, room);
    }
    for (size_t missing = cutter.shape.count; missing < room; missing++) {
        fields[missing] = (Str){0};
    }
    return cutter.shape;
}

StrList csv_split_all(const CsvOptions *options, Arena *arena, Str record) {
    size_t count = csv_split(options, arena, record, NULL, 0).count;
    StrList fields = {.items = ARENA_ARRAY(arena, Str, MIN(count, CSV_MAX_COLUMNS)),
                      .count = MIN(count, CSV_MAX_COLUMNS)};
    csv_split(options, arena, record, fields.items, fields.count);
    return fields;
}

/* As Java counts them: a character of four bytes is two. */
static size_t count_characters(Str text) {
    size_t count = 0;
    for (size_t at = 0; at < text.size; at++) {
        unsigned char byte = (unsigned char)text.data[at];
        count += (size_t)((byte & 0xc0) != 0x80) + (byte >= 0xf0);
    }
    return count;
}

const char *csv_exceeded_limit(const CsvOptions *options, CsvShape shape, const Str *fields, size_t count) {
    for (size_t at = 0; options->max_characters != SIZE_MAX && at < count; at++) {
        if (fields[at].size > options->max_characters && count_characters(fields[at]) > options->max_characters) {
            return "maxCharsPerColumn";
        }
    }
    return shape.count > options->max_columns ? "maxColumns" : NULL;
}

/* Only a quote that starts a field can hide a line break, so the other fields are not cut. */
static void seek_record_end(CsvSplitter *cutter) {
    const CsvOptions *options = cutter->options;
    Str separator = options->record.line_separator, breaks = separator.data ? str_slice(separator, 0, 1) : STR("\n\r");
    for (const char *start = cutter->next;;) {
        const char *at = cutter->next =
            find_any(cutter->next, cutter->end, options->quote, breaks.data[0], breaks.data[breaks.size - 1]);
        if (at_record_end(cutter)) {
            return;
        }
        if (*at == options->quote && (at == start || at[-1] == options->delimiter.data[0])) {
            take_quoted(cutter);
        } else {
            cutter->next++;
        }
    }
}

size_t csv_record_size(const CsvOptions *options, Str text) {
    CsvSplitter cutter = {.options = options, .next = text.data, .end = text.data + text.size, .seeks_end = true};
    if (options->comment && text.size && text.data[0] == options->comment) {
        while (!at_record_end(&cutter)) {
            cutter.next++;
        }
    } else if (has_plain_delimiter(options)) {
        seek_record_end(&cutter);
    } else {
        split_generally(&cutter, NULL, 0);
    }
    return (size_t)(cutter.next - text.data);
}
