/* memory_provider.h: a table provider over rows in memory, for one session at a time.
 *
 * A file is a run of encoded batches. A task sends it to the driver as its message, so nothing is stored before the
 * commit. Stored files are never freed, which keeps every listing readable. */
#pragma once

#include "table/read_set.h"
#include "table/scan.h"
#include "table/task_writer.h"
#include "table/transaction.h"
#include "vector/batch_codec.h"

typedef struct MemoryFile {
    Str location; /* of its table; absent once it has been removed */
    Str path;
    WriteMessage contents;
} MemoryFile;

static struct {
    Arena *arena; /* set by the test */
    LIST_OF(MemoryFile) files;
    uint64_t version; /* one for all tables */
    size_t aborts;
    atomic_size_t splits_read;
} memory;

/* ---- Snapshots. ---- */

static bool memory_version(UNUSED Arena *arena, UNUSED Str location, TableVersion *version, UNUSED Error *err) {
    version->number = memory.version;
    return true;
}

static bool memory_list(const ListRequest *request, Listing *listing, UNUSED Error *err) {
    listing->root = arena_str(request->arena, request->source->location);
    listing->version = memory.version;
    for (size_t at = 0; at < memory.files.count; at++) {
        const MemoryFile *file = &memory.files.items[at];
        FileStatus status = {.exists = true, .size = file->contents.bytes.size, .inode = at};
        if (str_equal(file->location, listing->root)) {
            list_push(request->arena, &listing->files, (DataFile){.path = file->path, .status = status});
        }
    }
    return true;
}

/* ---- Reading. ---- */

static WriteMessage memory_contents(const ScannedFile *file) {
    return memory.files.items[scanned_file_listed(file)->status.inode].contents;
}

static const FileSummary *memory_summarize(Arena *arena, const ScannedFile *file, UNUSED Error *err) {
    WriteMessage contents = memory_contents(file);
    FileSummary *summary = ARENA_NEW(arena, FileSummary);
    summary->estimated_rows = (double)contents.rows;
    list_push(arena, &summary->splits, (Split){.size = contents.bytes.size, .rows = (int64_t)contents.rows});
    return summary;
}

typedef struct MemoryReader {
    const TableScan *scan;
    Arena *arena; /* of the current batch */
    ByteReader rest;
    Batch batch;
} MemoryReader;

static bool memory_next(Reader *opaque, uint32_t *rows, Error *err) {
    MemoryReader *reader = (MemoryReader *)opaque;
    arena_reset(reader->arena);
    reader->batch.rows = 0;
    bool ok = reader->rest.next == reader->rest.end ||
              batch_decode(&reader->rest, reader->scan->source->data_schema, reader->arena, &reader->batch, err);
    *rows = reader->batch.rows;
    return ok;
}

static const Vector *memory_column(Reader *opaque, size_t column, Selection selection, UNUSED Error *err) {
    const MemoryReader *reader = (const MemoryReader *)opaque;
    return vector_gather(reader->arena, reader->batch.columns[reader->scan->columns[column]], selection);
}

static bool memory_open_split(Arena *arena, const ScannedFile *file, UNUSED size_t split, SplitReader *out,
                              UNUSED Error *err) {
    MemoryReader reader = {
        .scan = file->scan, .arena = arena_child(arena), .rest = bytes_reader(memory_contents(file).bytes)};
    *out = (SplitReader){
        .reader = arena_copy(arena, &reader, sizeof(reader)), .next = memory_next, .column = memory_column};
    memory.splits_read++;
    return true;
}

/* ---- Writing. ---- */

static bool memory_write(Writer *buffer, const Batch *batch, Error *err) {
    return batch_encode(batch, (Buffer *)buffer, err);
}

static bool memory_open_writer(FileWriter *file, UNUSED Error *err) {
    file->writer = arena_copy(file->arena, &(Buffer){.arena = file->arena}, sizeof(Buffer));
    file->write = memory_write;
    return true;
}

static bool memory_finish_writer(FileWriter *file, Str *message, UNUSED Error *err) {
    *message = buffer_str((Buffer *)file->writer);
    return true;
}

static bool memory_prepare(Transaction *transaction, TableWrite *write, WriteMessages messages, UNUSED Error *err) {
    write->state = arena_copy(transaction->context.arena, &messages, sizeof(messages));
    return true;
}

/* The files at `path`, which is a table's or one file's. */
static void memory_remove(Str path) {
    for (size_t at = 0; at < memory.files.count; at++) {
        if (path_is_within(memory.files.items[at].path, path)) {
            memory.files.items[at].location = (Str){0};
        }
    }
    memory.version++;
}

static void memory_apply(const TableWrite *write) {
    const WriteMessages *messages = write->state;
    if (commit_request_overwrites(write->request)) {
        memory_remove(write->location);
    }
    for (size_t at = 0; at < write->request->rewritten.count; at++) {
        memory_remove(write->request->rewritten.items[at].path);
    }
    for (size_t at = 0; at < messages->count; at++) {
        MemoryFile file = {.location = arena_str(memory.arena, write->location),
                           .path = arena_format(memory.arena, "%s/%zu", write->location.data, memory.files.count),
                           .contents = {.rows = messages->items[at].rows,
                                        .bytes = arena_str(memory.arena, messages->items[at].bytes)}};
        list_push(memory.arena, &memory.files, file);
    }
    memory.version++;
}

static bool memory_commit(Transaction *transaction, Error *err) {
    for (size_t at = 0; at < transaction->writes.count; at++) {
        const TableWrite *write = transaction->writes.items[at];
        CommitTarget target = {.location = write->location, .root = write->root, .version = memory.version};
        CatalogEdit creation = {.catalog = write->catalog,
                                .table = write->request->table,
                                .adds_table = true,
                                .replaces_table = commit_request_overwrites(write->request)};
        if (!read_set_check_target(&transaction->context, target, err) ||
            (write->request->creates_table && !edit_apply(transaction->context.arena, &creation, err))) {
            return false;
        }
    }
    for (size_t at = 0; at < transaction->writes.count; at++) {
        memory_apply(transaction->writes.items[at]);
    }
    return true;
}

static void memory_abort(UNUSED Transaction *transaction) { memory.aborts++; }

static bool memory_drop(Arena *scratch, const CatalogEdit *edit, Error *err) {
    if (!edit_apply(scratch, edit, err)) {
        return false;
    }
    memory_remove(edit->table->location);
    return true;
}

static const TableProvider memory_provider = {
    .name = "memory",
    .capabilities = TABLE_APPENDS | TABLE_OVERWRITES | TABLE_CREATES_WITH_ROWS | TABLE_REWRITES_FILES,
    .version = memory_version,
    .list = memory_list,
    .summarize = memory_summarize,
    .open_split = memory_open_split,
    .prepare_write = memory_prepare,
    .commit = memory_commit,
    .abort = memory_abort,
    .open_writer = memory_open_writer,
    .finish_writer = memory_finish_writer,
    .drop = memory_drop,
};
