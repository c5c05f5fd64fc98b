/* table.c: measuring and padding cells. */
#include "cli/terminal/table.h"

#include <utf8proc.h>

enum { MEASURED_ROWS = 1000, WIDEST_PADDED = 60, FIRST_CONTROL_PICTURE = 0x2400, REPLACEMENT_CHARACTER = 0xfffd };

/* A control character could move the cursor or worse, so it is shown as a picture of itself, if it has one. */
static utf8proc_int32_t printable(utf8proc_int32_t code) {
    if (code >= 0x7f && code < 0xa0) {
        return REPLACEMENT_CHARACTER;
    }
    return code < ' ' ? FIRST_CONTROL_PICTURE + code : code;
}

/* Appends the text, if `out` is not NULL, and gives its width. */
static size_t show(Str text, Buffer *out) {
    size_t width = 0;
    for (size_t at = 0; at < text.size;) {
        utf8proc_int32_t code;
        utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)text.data + at, (ptrdiff_t)(text.size - at), &code);
        code = size < 0 ? REPLACEMENT_CHARACTER : printable(code);
        uint8_t bytes[4];
        if (out) {
            buffer_append_bytes(out, bytes, (size_t)utf8proc_encode_char(code, bytes));
        }
        width += (size_t)utf8proc_charwidth(code);
        at += (size_t)MAX(size, 1);
    }
    return width;
}

static void repeat(Buffer *out, const char *text, size_t count) {
    for (size_t at = 0; at < count; at++) {
        buffer_append_text(out, text);
    }
}

static void print_row(const TextTable *table, const Str *cells, Buffer *out) {
    for (size_t at = 0; at < table->columns.count; at++) {
        size_t width = show(cells[at], NULL), padding = table->widths[at] - MIN(width, table->widths[at]);
        bool is_number = type_is_numeric(table->columns.items[at].type), is_last = at + 1 == table->columns.count;
        repeat(out, " ", is_number ? padding : 0);
        show(cells[at], out);
        repeat(out, " ", is_number || is_last ? 0 : padding);
        buffer_append_text(out, is_last ? "\n" : " │ ");
    }
}

TextTable text_table_start(Arena *arena, FieldList columns) {
    TextTable table = {.arena = arena, .columns = columns};
    for (size_t at = 0; at < columns.count; at++) {
        list_push(arena, &table.cells, columns.items[at].name);
    }
    return table;
}

void text_table_finish(TextTable *table, Buffer *out) {
    size_t count = table->columns.count;
    if (table->widths || count == 0) {
        return;
    }
    table->widths = ARENA_ARRAY(table->arena, size_t, count);
    for (size_t at = 0; at < table->cells.count; at++) {
        size_t width = show(table->cells.items[at], NULL);
        table->widths[at % count] = MAX(table->widths[at % count], MIN(width, WIDEST_PADDED));
    }
    print_row(table, table->cells.items, out);
    for (size_t at = 0; at < count; at++) {
        repeat(out, "─", table->widths[at]);
        buffer_append_text(out, at + 1 < count ? "─┼─" : "\n");
    }
    for (size_t first = count; first < table->cells.count; first += count) {
        print_row(table, table->cells.items + first, out);
    }
}

void text_table_add(TextTable *table, const Str *cells, Buffer *out) {
    if (table->widths) {
        print_row(table, cells, out);
        return;
    }
    for (size_t at = 0; at < table->columns.count; at++) {
        list_push(table->arena, &table->cells, arena_str(table->arena, cells[at]));
    }
    if (table->cells.count > MEASURED_ROWS * table->columns.count) {
        text_table_finish(table, out);
    }
}
