/* change_record.c: the record's form in bytes. */
#include "table/hive/history/change_record.h"

#include "catalog/partition_storage.h"
#include "table/hive/history/sealed_file.h"

#include <sys/stat.h>

#define RECORD_NAME "changes"
#define RECORD_KIND "firesteel-changes-1"

typedef enum PathBase { BASE_NONE, BASE_CONTROL, BASE_ROOT } PathBase;

Str change_record_path(const TableFolder *folder, uint64_t generation) {
    return path_join(folder->arena, table_folder_generation_path(folder, generation), STR(RECORD_NAME));
}

/* A file with a second name is left out, since the trash gives it one just before a drop. */
int64_t change_record_file_time(const TableFolder *folder, Str path) {
    enum { NANOSECONDS = 1000000000 };
    struct stat facts;
    if (path_is_within(path, folder->control) || lstat(path.data, &facts) != 0 || !S_ISREG(facts.st_mode) ||
        facts.st_nlink > 1) {
        return 0;
    }
    return (int64_t)facts.st_ctim.tv_sec * NANOSECONDS + facts.st_ctim.tv_nsec;
}

static void put_path(Buffer *out, const TableFolder *folder, Str path) {
    if (path.data && path_is_within(path, folder->control)) {
        buffer_put_number(out, BASE_CONTROL);
        path = str_slice(path, folder->control.size, path.size);
    } else if (path.data && path_is_within(path, folder->root)) {
        buffer_put_number(out, BASE_ROOT);
        path = str_slice(path, folder->root.size, path.size);
    } else {
        buffer_put_number(out, BASE_NONE);
    }
    buffer_put_str(out, path);
}

static Str get_path(ByteReader *in, const TableFolder *folder) {
    uint64_t base = bytes_get_number(in);
    Str rest = bytes_get_str(in, folder->arena);
    if (base == BASE_NONE) {
        return rest;
    }
    Str start = base == BASE_ROOT ? folder->root : folder->control;
    return arena_format(folder->arena, "%.*s%.*s", STR_ARG(start), STR_ARG(rest));
}

static void put_entry(Buffer *out, const TableFolder *folder, const EntryChange *entry) {
    buffer_put_str(out, entry->name);
    buffer_put_number(out, entry->creates);
    buffer_put_number(out, (uint64_t)entry->id);
    buffer_put_number(out, (uint64_t)entry->created);
    buffer_put_str(out, entry->definition);
    buffer_put_number(out, entry->put.count);
    for (size_t at = 0; at < entry->put.count; at++) {
        buffer_put_str(out, entry->put.items[at]);
    }
    buffer_put_number(out, entry->old_entries.count);
    for (size_t at = 0; at < entry->old_entries.count; at++) {
        const Partition *partition = &entry->old_entries.items[at];
        buffer_put_str(out, partition->name);
        put_path(out, folder, partition->location);
        buffer_put_number(out, partition->storage != NULL);
        if (partition->storage) {
            buffer_put_str(out, partition->storage->provider);
            options_encode(partition->storage->options, out);
        }
    }
}

static void get_entry(ByteReader *in, const TableFolder *folder, EntryChange *entry) {
    Arena *arena = folder->arena;
    entry->name = bytes_get_str(in, arena);
    entry->creates = bytes_get_number(in);
    entry->id = (int64_t)bytes_get_number(in);
    entry->created = (int64_t)bytes_get_number(in);
    entry->definition = bytes_get_str(in, arena);
    for (size_t left = bytes_get_count(in); left > 0; left--) {
        list_push(arena, &entry->put, bytes_get_str(in, arena));
    }
    for (size_t left = bytes_get_count(in); left > 0; left--) {
        Partition partition = {.name = bytes_get_str(in, arena)};
        partition.location = get_path(in, folder);
        if (bytes_get_number(in)) {
            PartitionStorage *storage = ARENA_NEW(arena, PartitionStorage);
            storage->provider = bytes_get_str(in, arena);
            storage->options = options_decode(in, arena);
            partition.storage = storage;
        }
        list_push(arena, &entry->old_entries, partition);
    }
}

bool change_record_write(const TableFolder *folder, uint64_t generation, const ChangeRecord *record, Error *err) {
    Buffer out = {.arena = folder->arena};
    buffer_put_number(&out, (uint64_t)record->start);
    buffer_put_number(&out, record->root_inode);
    buffer_put_number(&out, record->control_inode);
    buffer_put_number(&out, record->moves.count);
    for (size_t at = 0; at < record->moves.count; at++) {
        put_path(&out, folder, record->moves.items[at].from);
        put_path(&out, folder, record->moves.items[at].to);
        buffer_put_number(&out, (uint64_t)record->moves.items[at].changed);
    }
    buffer_put_number(&out, record->folders.count);
    for (size_t at = 0; at < record->folders.count; at++) {
        put_path(&out, folder, record->folders.items[at].path);
        buffer_put_number(&out, (uint64_t)record->folders.items[at].before);
        buffer_put_number(&out, (uint64_t)record->folders.items[at].after);
    }
    put_entry(&out, folder, &record->entry);
    return sealed_file_write(folder->arena, change_record_path(folder, generation), RECORD_KIND, buffer_str(&out), err);
}

bool change_record_read(const TableFolder *folder, uint64_t generation, const ChangeRecord **record, Error *err) {
    Arena *arena = folder->arena;
    Str path = change_record_path(folder, generation), bytes;
    FileStatus status;
    *record = NULL;
    if (!path_status(path.data, &status, err) || !sealed_file_read(arena, path, RECORD_KIND, &bytes, err)) {
        return false;
    }
    if (!bytes.data) {
        return true;
    }
    ByteReader in = bytes_reader(bytes);
    ChangeRecord *read = ARENA_NEW(arena, ChangeRecord);
    read->start = (int64_t)bytes_get_number(&in);
    read->end = status.modified;
    read->root_inode = bytes_get_number(&in);
    read->control_inode = bytes_get_number(&in);
    for (size_t left = bytes_get_count(&in); left > 0; left--) {
        Move move = {.from = get_path(&in, folder)};
        move.to = get_path(&in, folder);
        move.changed = (int64_t)bytes_get_number(&in);
        list_push(arena, &read->moves, move);
    }
    for (size_t left = bytes_get_count(&in); left > 0; left--) {
        FolderTimes times = {.path = get_path(&in, folder)};
        times.before = (int64_t)bytes_get_number(&in);
        times.after = (int64_t)bytes_get_number(&in);
        list_push(arena, &read->folders, times);
    }
    get_entry(&in, folder, &read->entry);
    *record = in.failed ? NULL : read;
    return arena_check(arena, err);
}
