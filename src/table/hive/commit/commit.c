/* commit.c: gathering what a transaction's writes have staged for one target. */
#include "table/hive/commit/commit.h"

#include "catalog/partition_path.h"
#include "catalog/partition_storage.h"
#include "catalog/store.h"
#include "table/hive/local/folders.h"

#include <stdlib.h>

Str commit_path(const Commit *commit, Str folder, Str name) {
    return name.size ? path_join(commit->arena, folder, name) : folder;
}

bool commit_check_creatable(const Commit *commit, Error *err) {
    const Table *table = commit->table;
    return (!table || entry_check_free(commit->catalog, commit->arena, table->database, table->name, err)) &&
           protocol_check_unused(commit->protocol, commit->location, table, err);
}

static bool read_creatable(UNUSED CommitProtocol *protocol, void *commit, Error *err) {
    return commit_check_creatable(commit, err);
}

static bool is_whole_partition(const Commit *commit, Str prefix) {
    return partition_path_split(commit->arena, prefix).count == 2 * commit->depth;
}

/* Where the files will go, as far as is known before there are any. One partition may be on a disk of its own. */
static bool expected_place(const Commit *commit, Str prefix, Str *place, Error *err) {
    PartitionList found = {0};
    *place = commit->location;
    if (!prefix.size || !is_whole_partition(commit, prefix) || !path_has(commit->location, FILES_ARE_LOCAL)) {
        return true;
    }
    *place = commit_path(commit, commit->location, prefix);
    if (commit->table && !commit->creates_table &&
        !catalog_list_partitions(commit->catalog, commit->arena, commit->table, prefix, &found, err)) {
        return false;
    }
    Str location = found.count ? found.items[0].location : (Str){0};
    return !location.data || !path_has(location, FILES_ARE_LOCAL) || path_real(commit->arena, location, place, err);
}

Commit *commit_begin(Catalog *catalog, CommitProtocol *protocol, Str location, const CommitRequest *request,
                     Error *err) {
    Commit *commit = ARENA_NEW(protocol->arena, Commit);
    *commit = (Commit){.arena = protocol->arena,
                       .catalog = catalog,
                       .protocol = protocol,
                       .location = location,
                       .table = request->table,
                       .depth = request->target->partition_schema->fields.count,
                       .first_mode = request->mode,
                       .creates_table = request->creates_table};
    Str place;
    bool ok = (request->mode != COMMIT_CREATE || protocol_read(protocol, false, read_creatable, commit, err)) &&
              expected_place(commit, request->static_prefix, &place, err) &&
              protocol_stage(protocol, place, &commit->staging, err);
    return ok ? commit : NULL;
}

bool commit_replaces_rows(const Commit *commit) {
    bool replaces = commit->cleared.count || commit->rewritten.count;
    for (size_t at = 0; at < commit->partitions.count; at++) {
        replaces |= commit->partitions.items[at].is_replaced;
    }
    return replaces;
}

/* ---- Adding a write to those before it. ---- */

static int compare_files(const void *a, const void *b) {
    return str_compare(((const StagedFile *)a)->partition, ((const StagedFile *)b)->partition);
}

/* Sorted by name. */
static StagedPartitions group_by_partition(Arena *arena, StagedFiles files) {
    StagedPartitions partitions = {0};
    if (files.count) {
        qsort(files.items, files.count, sizeof(StagedFile), compare_files);
    }
    for (size_t at = 0; at < files.count; at++) {
        if (at == 0 || !str_equal(files.items[at].partition, files.items[at - 1].partition)) {
            list_push(arena, &partitions, (StagedPartition){.name = files.items[at].partition});
        }
        list_push(arena, &partitions.items[partitions.count - 1].files, files.items[at].name);
    }
    return partitions;
}

static void clear_prefix(Commit *commit, Str prefix) {
    StagedPartitions kept = {0};
    StrList cleared = {0};
    bool is_covered = false;
    for (size_t at = 0; at < commit->partitions.count; at++) {
        if (!partition_has_prefix(commit->partitions.items[at].name, prefix)) {
            list_push(commit->arena, &kept, commit->partitions.items[at]);
        }
    }
    for (size_t at = 0; at < commit->cleared.count; at++) {
        Str earlier = commit->cleared.items[at];
        is_covered |= partition_has_prefix(prefix, earlier);
        if (is_covered || !partition_has_prefix(earlier, prefix)) {
            list_push(commit->arena, &cleared, earlier);
        }
    }
    if (!is_covered) {
        list_push(commit->arena, &cleared, prefix);
    }
    commit->partitions = kept;
    commit->cleared = cleared;
}

static void merge_partitions(Commit *commit, StagedPartitions written, bool replaces) {
    const StagedPartition *earlier = commit->partitions.items, *end = earlier + commit->partitions.count;
    StagedPartitions merged = {0};
    for (size_t at = 0; at < written.count; at++) {
        StagedPartition next = written.items[at];
        next.is_replaced = replaces;
        while (earlier < end && str_compare(earlier->name, next.name) < 0) {
            list_push(commit->arena, &merged, *earlier++);
        }
        if (earlier < end && str_equal(earlier->name, next.name)) {
            list_append(commit->arena, &next.files, replaces ? (StrList){0} : earlier->files);
            next.is_replaced |= earlier->is_replaced;
            next.is_mixed =
                !replaces && (earlier->is_mixed || !partition_storage_is_compatible(commit->arena, commit->table,
                                                                                    earlier->storage, next.storage));
            earlier++;
        }
        names_sort(next.files);
        list_push(commit->arena, &merged, next);
    }
    while (earlier < end) {
        list_push(commit->arena, &merged, *earlier++);
    }
    commit->partitions = merged;
}

/* What an overwrite keeps takes the place of all that earlier writes did there, as what it writes does. */
static void merge_kept(Commit *commit, StrList kept, StagedPartitions written, const Str *cleared) {
    StrList all = {0};
    list_append(commit->arena, &all, kept);
    for (size_t at = 0; at < commit->kept.count; at++) {
        Str name = commit->kept.items[at];
        bool is_replaced = cleared && partition_has_prefix(name, *cleared);
        for (size_t other = 0; !is_replaced && other < written.count; other++) {
            is_replaced = str_equal(name, written.items[other].name);
        }
        if (!is_replaced && !names_contain(kept, name)) {
            list_push(commit->arena, &all, name);
        }
    }
    names_sort(all);
    commit->kept = all;

    StagedPartitions others = {0};
    for (size_t at = 0; at < commit->partitions.count; at++) {
        if (!names_contain(kept, commit->partitions.items[at].name)) {
            list_push(commit->arena, &others, commit->partitions.items[at]);
        }
    }
    commit->partitions = others;
}

static void describe(CommitProtocol *protocol, const CommitRequest *request) {
    bool overwrites = commit_request_overwrites(request);
    protocol->operation = request->operation;
    if (request->creates_table) {
        protocol->operation = overwrites ? "CREATE OR REPLACE TABLE AS SELECT" : "CREATE TABLE AS SELECT";
    } else if (request->mode != COMMIT_REWRITE) {
        protocol->write_mode = overwrites ? "Overwrite" : "Append";
    }
}

void commit_add(Commit *commit, const CommitRequest *request, StagedWrite write) {
    describe(commit->protocol, request);
    Str prefix = request->static_prefix.data ? request->static_prefix : STR("");
    StagedPartitions written = group_by_partition(commit->arena, write.files);
    bool names_partition = is_whole_partition(commit, prefix);
    if (names_partition && !written.count && !write.kept.count) {
        list_push(commit->arena, &written, (StagedPartition){.name = prefix});
    }
    for (size_t at = 0; at < written.count; at++) {
        const Partition *unlike = partitions_find(write.unlike, written.items[at].name);
        written.items[at].storage = unlike ? unlike->storage : NULL;
    }
    bool clears = request->mode == COMMIT_OVERWRITE && !names_partition;
    if (clears) {
        clear_prefix(commit, prefix);
    }
    if (commit_request_overwrites(request)) {
        merge_kept(commit, write.kept, written, clears ? &prefix : NULL);
    }
    merge_partitions(commit, written, commit_request_overwrites(request));
    list_append(commit->arena, &commit->rewritten, request->rewritten);
    commit->marks_success |= write.marks_success;
}

/* ---- Sealing. ---- */

typedef struct Sealing {
    const Commit *commit;
    StrList folders; /* both sorted: the paths of what belongs in the staging folder */
    StrList files;
    StrList found;
} Sealing;

static Sealing expect_staged(const Commit *commit) {
    Sealing sealing = {.commit = commit};
    Arena *arena = commit->arena;
    list_push(arena, &sealing.folders, commit->staging);
    for (size_t at = 0; at < commit->partitions.count; at++) {
        const StagedPartition *partition = &commit->partitions.items[at];
        Str folder = commit_path(commit, commit->staging, partition->name);
        for (size_t file = 0; file < partition->files.count; file++) {
            list_push(arena, &sealing.files, path_join(arena, folder, partition->files.items[file]));
        }
        for (; folder.size > commit->staging.size; folder = path_parent(arena, folder)) {
            list_push(arena, &sealing.folders, folder);
        }
    }
    if (commit->marks_success) {
        list_push(arena, &sealing.files, path_join(arena, commit->staging, STR(SUCCESS_MARK)));
    }
    names_sort(sealing.folders);
    names_sort(sealing.files);
    return sealing;
}

/* A folder on a disk may be renamed as a whole, so what no task reported is removed. Objects are copied one by one. */
static bool survey_staged(Sealing *sealing, Str folder, Error *err) {
    Arena *arena = sealing->commit->arena;
    FolderEntries entries;
    bool ok = file_view_list(sealing->commit->protocol->view, folder, &entries, err);
    for (const FolderEntry *entry = entries.items; ok && entry < entries.items + entries.count; entry++) {
        Str path = path_join(arena, folder, entry->name);
        if (!names_contain(entry->status.is_folder ? sealing->folders : sealing->files, path)) {
            ok = !path_has(path, FILES_HAVE_FOLDERS) || path_remove(path.data, err);
        } else if (entry->status.is_folder) {
            ok = survey_staged(sealing, path, err);
        } else {
            list_push(arena, &sealing->found, path);
        }
    }
    return ok;
}

static bool stage_success_mark(const Commit *commit, Error *err) {
    File *mark = file_create(path_join(commit->arena, commit->staging, STR(SUCCESS_MARK)).data, err);
    bool ok = mark && file_sync_later(mark, err);
    file_close(mark);
    return ok;
}

static bool stage_empty_partitions(const Commit *commit, Error *err) {
    for (size_t at = 0; path_has(commit->staging, FILES_HAVE_FOLDERS) && at < commit->partitions.count; at++) {
        const StagedPartition *partition = &commit->partitions.items[at];
        if (!partition->files.count &&
            !folder_create(commit_path(commit, commit->staging, partition->name).data, err)) {
            return false;
        }
    }
    return true;
}

bool commit_seal(Commit *commit, Error *err) {
    Sealing sealing = expect_staged(commit);
    if (!stage_empty_partitions(commit, err) || (commit->marks_success && !stage_success_mark(commit, err)) ||
        !survey_staged(&sealing, commit->staging, err)) {
        return false;
    }
    names_sort(sealing.found);
    for (size_t at = 0; at < sealing.files.count; at++) {
        if (!names_contain(sealing.found, sealing.files.items[at])) {
            commit->missing_file = sealing.files.items[at];
        }
    }
    bool only_keeps = commit->kept.count && !commit->partitions.count;
    return only_keeps || !path_has(commit->staging, FILES_ARE_LOCAL) || folders_sync(sealing.folders, err);
}
