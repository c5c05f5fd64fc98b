/* printer.c: formatting batches as text. */
#include "cli/terminal/printer.h"

#include "cli/terminal/progress.h"
#include "io/file_system.h"
#include "vector/value_text.h"

#include <stdio.h>

enum { DESCRIPTION_WIDTH = 20, FLUSH_SIZE = 64 << 10 };

/* The header is only put in the buffer, so that a query which fails early prints nothing. */
static void begin(void *context, ResultShape shape) {
    Printer *printer = context;
    printer->shape = shape;
    printer->text = (Buffer){.arena = printer->arena};
    FieldList fields = shape.schema->fields;
    printer->aligns &= shape.style != RESULT_NAMES && !(fields.count == 1 && str_is(fields.items[0].name, "plan"));
    if (printer->aligns) {
        printer->table = text_table_start(printer->arena, type_copy(printer->arena, shape.schema)->fields);
        return;
    }
    for (size_t at = 0; printer->prints_header && at < fields.count; at++) {
        buffer_append(&printer->text, fields.items[at].name);
        buffer_append_char(&printer->text, at + 1 < fields.count ? '\t' : '\n');
    }
}

static void append_description(Buffer *out, const Vector *column, size_t row) {
    Str text = vector_is_valid(column, row) ? vector_str_at(column, row) : STR("");
    buffer_append(out, text);
    size_t width = 0;
    for (size_t at = 0; at < text.size; at++) {
        width += (text.data[at] & 0xc0) != 0x80;
    }
    for (; width < DESCRIPTION_WIDTH; width++) {
        buffer_append_char(out, ' ');
    }
}

static void append_row(Printer *printer, const Batch *batch, size_t row) {
    ResultStyle style = printer->shape.style;
    size_t first = style == RESULT_NAMES, end = style == RESULT_NAMES ? 2 : batch->column_count;
    for (size_t at = first; at < end; at++) {
        if (at > first) {
            buffer_append_char(&printer->text, '\t');
        }
        if (style == RESULT_DESCRIPTION) {
            append_description(&printer->text, batch->columns[at], row);
        } else {
            value_format(&printer->text, batch->columns[at], row, TEXT_RESULT, printer->shape.zone);
        }
    }
    buffer_append_char(&printer->text, '\n');
}

static void append_aligned_rows(Printer *printer, const Batch *batch) {
    Arena *scratch = arena_child(printer->arena);
    Str *cells = ARENA_ARRAY(scratch, Str, batch->column_count);
    for (size_t row = 0; row < batch->rows; row++) {
        for (size_t at = 0; at < batch->column_count; at++) {
            Buffer cell = {.arena = scratch};
            value_format(&cell, batch->columns[at], row, TEXT_RESULT, printer->shape.zone);
            cells[at] = buffer_str(&cell);
        }
        text_table_add(&printer->table, cells, &printer->text);
    }
    arena_free(scratch);
}

static bool flush(Printer *printer, Error *err) {
    progress_clear();
    size_t size = printer->text.size;
    printer->text.size = 0;
    return !size || (fwrite(printer->text.data, 1, size, stdout) == size && fflush(stdout) == 0) ||
           error_from_errno(err, "write to", "standard output");
}

static bool receive(void *context, const Batch *batch, Error *err) {
    Printer *printer = context;
    if (printer->refuses_binary && type_contains(printer->shape.schema, TYPE_BINARY)) {
        return error_unsupported(err, "printing BINARY values in any spark.sql.binaryOutputStyle but UTF-8");
    }
    printer->rows += batch->rows;
    if (printer->aligns) {
        append_aligned_rows(printer, batch);
        return flush(printer, err);
    }
    for (size_t row = 0; row < batch->rows; row++) {
        append_row(printer, batch, row);
        if (printer->text.size >= FLUSH_SIZE && !flush(printer, err)) {
            return false;
        }
    }
    return true;
}

ResultSink printer_sink(Printer *printer) {
    return (ResultSink){.begin = begin, .receive = receive, .context = printer};
}

bool printer_finish(Printer *printer, Error *err) {
    text_table_finish(&printer->table, &printer->text);
    return flush(printer, err);
}
