/* notes.c: a file for each note, in the folder that the provider gives.
 *
 *     notes/<target>/<topic>/<name>    the bytes, and then their digest, whose seed is the hash of where they belong
 *     notes/usage                      the same for at least how many notes and bytes there are
 *
 * <target> is a hash of the real path that was written, since the paths of a table's partitions share its folder.
 *
 * To look at thousands of topics would cost more than a rerun. So each writer only adds what it wrote to `usage`. When
 * that passes a limit, it looks at all, and removes the oldest until a quarter of the room is free. */
#include "table/notes.h"

#include "base/digest.h"
#include "base/hash.h"
#include "io/objects.h"
#include "io/special/private_file.h"

#include <inttypes.h>
#include <stdlib.h>

#define USAGE_NAME "usage"

enum { MOST_NOTES = 16384, MOST_BYTES = 256 << 20, NOTE_DEPTH = 3 };

typedef struct Usage {
    uint64_t notes;
    uint64_t bytes;
} Usage;

struct Notes {
    Arena *arena;
    const Source *source;
    Str topic;
    Str folder; /* absent until the provider has one; then the next three are set too */
    Str real;
    Str target_folder;
    Str topic_folder;
    bool has_topic_folder;
    Usage written; /* and not yet counted */
};

static bool find_folder(Notes *notes) {
    if (notes->folder.data) {
        return true;
    }
    notes->folder = notes->source->provider->notes_folder(notes->arena, notes->source->location, &notes->real);
    if (!notes->folder.data) {
        return false;
    }
    Str target = path_without_scheme(notes->real);
    notes->target_folder =
        arena_format(notes->arena, "%s/%016" PRIx64, notes->folder.data, hash_bytes(target.data, target.size));
    notes->topic_folder = path_join(notes->arena, notes->target_folder, notes->topic);
    return true;
}

Notes *notes_open(Arena *arena, const Source *source, Str topic) {
    if (!source->provider->notes_folder) {
        return NULL;
    }
    Notes *notes = ARENA_NEW(arena, Notes);
    *notes = (Notes){.arena = arena, .source = source, .topic = arena_str(arena, topic)};
    (void)find_folder(notes);
    return notes;
}

/* ---- Files with a digest. ---- */

static Digest digest_at(Str path, Str bytes) {
    Str place = path_without_scheme(path);
    return digest_of(bytes, hash_bytes(place.data, place.size));
}

static Str read_file(Arena *arena, Str path) {
    Error ignored;
    ObjectVersion file = {0};
    bool ok = path_has(path, FILES_WRITE_CONDITIONALLY) ? object_get(arena, path, &file, &ignored)
                                                        : file_read_all(arena, path.data, &file.contents, &ignored);
    if (!ok || file.contents.size < sizeof(Digest)) {
        return (Str){0};
    }
    Str bytes = str_slice(file.contents, 0, file.contents.size - sizeof(Digest));
    Digest digest = digest_at(path, bytes);
    return memcmp(digest.bytes, bytes.data + bytes.size, sizeof(digest)) == 0 ? bytes : (Str){0};
}

static bool write_file(Arena *scratch, Str path, Str bytes) {
    Digest digest = digest_at(path, bytes);
    Str pieces[] = {bytes, {.data = (const char *)digest.bytes, .size = sizeof(digest)}};
    return private_file_put(scratch, path, (StrList){.items = pieces, .count = COUNT_OF(pieces)}, &(Error){0});
}

Str notes_read(const Notes *notes, Arena *arena, Str name) {
    return notes->folder.data ? read_file(arena, path_join(arena, notes->topic_folder, name)) : (Str){0};
}

/* Whatever else has come to lie in the way would keep notes from being written for good. */
static bool make_topic_folder(const Notes *notes) {
    Error ignored;
    Str folders[] = {notes->folder, notes->target_folder, notes->topic_folder};
    if (!path_has(notes->folder, FILES_HAVE_FOLDERS) || folder_create(notes->topic_folder.data, &ignored)) {
        return true;
    }
    for (size_t at = 0; at < COUNT_OF(folders); at++) {
        FileStatus status;
        if (path_status(folders[at].data, &status, &ignored) && !status.is_folder) {
            return path_remove(folders[at].data, &ignored) && folder_create(notes->topic_folder.data, &ignored);
        }
    }
    return false;
}

bool notes_write(Notes *notes, Str name, Str bytes) {
    notes->has_topic_folder = notes->has_topic_folder || (find_folder(notes) && make_topic_folder(notes));
    if (!notes->has_topic_folder) {
        return false;
    }
    notes->written.notes++;
    notes->written.bytes += bytes.size + sizeof(Digest);
    return write_file(notes->arena, path_join(notes->arena, notes->topic_folder, name), bytes);
}

/* ---- Tidying. ---- */

/* Adds the files up to `depth` levels under `folder`, and any folder that shows none. */
static void list_tree(Arena *arena, Str folder, size_t depth, StoredObjects *files) {
    Error ignored;
    if (path_has(folder, FILES_LIST_BY_PREFIX)) {
        Str prefix = path_join(arena, folder, STR(""));
        ObjectListing listing = {0};
        UNUSED bool is_whole = objects_list(arena, (StrList){.items = &prefix, .count = 1}, &listing, &ignored);
        *files = listing.objects;
        return;
    }
    FolderEntries entries = {0};
    UNUSED bool is_whole = folder_list(arena, folder.data, &entries, &ignored);
    for (const FolderEntry *entry = entries.items; entry < entries.items + entries.count; entry++) {
        StoredObject file = {.path = path_join(arena, folder, entry->name), .status = entry->status};
        size_t known = files->count;
        if (entry->status.is_folder && depth > 1) {
            list_tree(arena, file.path, depth - 1, files);
        }
        if (files->count == known) {
            list_push(arena, files, file);
        }
    }
}

/* The path of the entry of `folder` that is `depth` levels down on the way to `path`, or `path` if that is nearer. */
static Str path_at_depth(Str folder, Str path, size_t depth) {
    size_t end = folder.size;
    for (; depth > 0 && end < path.size; depth--) {
        Str rest = str_slice(path, end + 1, path.size);
        end += 1 + MIN(str_find(rest, STR("/")), rest.size);
    }
    return str_slice(path, 0, end);
}

/* On a disk, a topic that goes takes its folder along. */
static void remove_files(const Notes *notes, Arena *scratch, StrList paths) {
    Error ignored;
    if (path_has(notes->folder, FILES_LIST_BY_PREFIX)) {
        UNUSED bool removed = objects_delete(scratch, paths, &ignored);
        return;
    }
    Str previous = {0};
    for (size_t at = 0; at < paths.count; at++) {
        Str path = paths.items[at];
        if (!path_is_within(path, notes->topic_folder)) {
            path = arena_str(scratch, path_at_depth(notes->folder, path, NOTE_DEPTH - 1));
        }
        UNUSED bool removed = str_equal(path, previous) || path_remove(path.data, &ignored);
        previous = path;
    }
}

/* A run of the sorted files. */
typedef struct StoredTopic {
    const StoredObject *files;
    Usage usage;
    int64_t modified;
} StoredTopic;

typedef LIST_OF(StoredTopic) StoredTopics;

static int compare_newest_first(const void *a, const void *b) {
    int64_t first = ((const StoredTopic *)a)->modified, second = ((const StoredTopic *)b)->modified;
    return (first < second) - (first > second);
}

/* All but the writer's own, newest first. */
static StoredTopics list_other_topics(const Notes *notes, Arena *arena) {
    StoredObjects files = {0};
    list_tree(arena, notes->folder, NOTE_DEPTH, &files);
    objects_sort(files);
    StoredTopics topics = {0};
    Str previous = {0};
    for (const StoredObject *file = files.items; file < files.items + files.count; file++) {
        Str folder = path_at_depth(notes->folder, file->path, NOTE_DEPTH - 1);
        bool is_new = !str_equal(folder, previous);
        previous = folder;
        if (path_is_within(notes->topic_folder, folder)) {
            continue;
        }
        if (is_new) {
            list_push(arena, &topics, (StoredTopic){.files = file});
        }
        StoredTopic *topic = &topics.items[topics.count - 1];
        topic->usage.notes++;
        topic->usage.bytes += file->status.size;
        topic->modified = MAX(topic->modified, file->status.modified);
    }
    if (topics.count > 1) {
        qsort(topics.items, topics.count, sizeof(StoredTopic), compare_newest_first);
    }
    return topics;
}

/* Gives what remains. The writer's own topic stays whatever its size, and comes in as `own`. */
static Usage remove_oldest(const Notes *notes, Arena *scratch, Usage own) {
    StoredTopics topics = list_other_topics(notes, scratch);
    Usage total = own;
    StrList removed = {0};
    for (const StoredTopic *topic = topics.items; topic < topics.items + topics.count; topic++) {
        Usage with = {.notes = total.notes + topic->usage.notes, .bytes = total.bytes + topic->usage.bytes};
        if (with.notes <= MOST_NOTES - MOST_NOTES / 4 && with.bytes <= MOST_BYTES - MOST_BYTES / 4) {
            total = with;
            continue;
        }
        for (size_t at = 0; at < topic->usage.notes; at++) {
            list_push(scratch, &removed, topic->files[at].path);
        }
    }
    remove_files(notes, scratch, removed);
    return total;
}

/* Two writers at once may lose one's count, which the next look at all makes good. */
static void count_written(Notes *notes, Arena *scratch, Usage own) {
    Str path = path_join(scratch, notes->folder, STR(USAGE_NAME));
    Str stored = read_file(scratch, path);
    ByteReader in = bytes_reader(stored.data ? stored : STR(""));
    Usage total = notes->written;
    total.notes += bytes_get_number(&in);
    total.bytes += bytes_get_number(&in);
    if (in.failed || total.notes > MOST_NOTES || total.bytes > MOST_BYTES) {
        total = remove_oldest(notes, scratch, own);
    }
    Buffer out = {.arena = scratch};
    buffer_put_number(&out, total.notes);
    buffer_put_number(&out, total.bytes);
    (void)write_file(scratch, path, buffer_str(&out));
    notes->written = (Usage){0};
}

void notes_tidy(Notes *notes, StrList kept, bool is_only_topic) {
    if (!find_folder(notes)) {
        return;
    }
    Arena *scratch = arena_child(notes->arena);
    StrList wanted = {0}, removed = {0};
    for (size_t at = 0; at < kept.count; at++) {
        list_push(scratch, &wanted, path_join(scratch, notes->topic_folder, kept.items[at]));
    }
    names_sort(wanted);

    StoredObjects files = {0};
    list_tree(scratch, is_only_topic ? notes->target_folder : notes->topic_folder, is_only_topic ? 2 : 1, &files);
    Usage own = {0};
    for (const StoredObject *file = files.items; file < files.items + files.count; file++) {
        if (names_contain(wanted, file->path) && !file->status.is_folder) {
            own.notes++;
            own.bytes += file->status.size;
        } else {
            list_push(scratch, &removed, file->path);
        }
    }
    remove_files(notes, scratch, removed);
    notes->has_topic_folder = false; /* an empty one may have gone */
    if (notes->written.notes) {
        count_written(notes, scratch, own);
    }
    arena_free(scratch);
}

bool notes_remove_all(Arena *scratch, const Source *source, Error *err) {
    Str real;
    Str folder =
        source->provider->notes_folder ? source->provider->notes_folder(scratch, source->location, &real) : (Str){0};
    return !folder.data || path_remove(folder.data, err);
}
