/* scan.c: passing a scan's calls to its provider. */
#include "table/scan.h"

static const TableProvider *provider_of(const ScannedFile *file) { return file->scan->source->provider; }

FormatContext scanned_file_context(const ScannedFile *file) {
    const TableScan *scan = file->scan;
    const Source *source = data_file_source(scan->source, scanned_file_listed(file));
    return (FormatContext){.options = source->options,
                           .semantics = source->semantics,
                           .warnings = scan->warnings,
                           .wants_estimates = scan->wants_estimates};
}

static bool open_and_summarize(Arena *handle_arena, Arena *summary_arena, ScannedFile *file, Error *err) {
    const TableProvider *provider = provider_of(file);
    if (provider->open_file && !provider->open_file(handle_arena, file, err)) {
        return false;
    }
    if (!file->summary) {
        file->summary = provider->summarize(summary_arena, file, err);
    }
    return file->summary;
}

bool scanned_file_open(Arena *arena, ScannedFile *file, Error *err) {
    return open_and_summarize(arena, arena, file, err);
}

bool scanned_file_summarize(Arena *arena, ScannedFile *file, Error *err) {
    Arena *scratch = arena_child(arena);
    bool ok = open_and_summarize(scratch, arena, file, err);
    arena_free(scratch);
    file->handle = NULL;
    return ok;
}

ColumnStatistics scanned_file_statistics(Arena *arena, const ScannedFile *file, size_t split, size_t column) {
    ASSERT(split < file->summary->splits.count);
    if (!provider_of(file)->statistics) {
        return (ColumnStatistics){.null_count = -1, .distinct_count = -1};
    }
    return provider_of(file)->statistics(arena, file, split, column);
}

bool scanned_file_open_split(Arena *arena, const ScannedFile *file, size_t split, SplitReader *reader, Error *err) {
    ASSERT(split < file->summary->splits.count);
    return provider_of(file)->open_split(arena, file, split, reader, err);
}
