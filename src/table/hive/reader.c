/* reader.c: reading a listed file through its format. */
#include "table/hive/listing/data_file_set.h"
#include "table/hive/provider.h"

static const Format *format_of(const ScannedFile *file) {
    return data_file_source(file->scan->source, scanned_file_listed(file))->format;
}

static void close_file(void *file) { file_close(file); }

bool hive_open_file(Arena *arena, ScannedFile *file, Error *err) {
    file->handle = data_file_open(arena, file->scan->listing->root, scanned_file_listed(file), err);
    if (file->handle) {
        arena_defer(arena, close_file, file->handle);
    }
    return file->handle;
}

const FileSummary *hive_summarize_file(Arena *arena, const ScannedFile *file, Error *err) {
    FormatContext context = scanned_file_context(file);
    return format_of(file)->summarize(arena, &context, file->handle, err);
}

ColumnStatistics hive_statistics(Arena *arena, const ScannedFile *file, size_t split, size_t column) {
    const Format *format = format_of(file);
    if (!format->statistics) {
        return (ColumnStatistics){.null_count = -1, .distinct_count = -1};
    }
    FormatContext context = scanned_file_context(file);
    return format->statistics(arena, &context, file->summary, split, file->scan->source->data_schema, column);
}

bool hive_open_split(Arena *arena, const ScannedFile *file, size_t split, SplitReader *reader, Error *err) {
    const TableScan *scan = file->scan;
    const Format *format = format_of(file);
    file_forget(file->handle);
    /* A reader may keep its request. */
    ReadRequest *request = ARENA_NEW(arena, ReadRequest);
    *request = (ReadRequest){.context = scanned_file_context(file),
                             .file = file->handle,
                             .summary = file->summary,
                             .split = split,
                             .schema = scan->source->data_schema,
                             .columns = scan->columns,
                             .column_count = scan->column_count,
                             .files = data_file_set(arena, scan->listing->root, scan->listing->files),
                             .file_index = file->index};
    *reader = (SplitReader){.reader = format->open_reader(arena, request, err),
                            .narrow = format->narrow,
                            .next = format->next,
                            .column = format->column};
    return reader->reader;
}
