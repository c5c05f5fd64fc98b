/* protocol.c: choosing the protocol of a location, and what all protocols share. */
#include "table/hive/commit/protocol.h"

#include "table/hive/commit/deferred.h"
#include "table/hive/listing/listing.h"

enum { MAX_READING_ATTEMPTS = 100 };

Str path_of_numbered_copy(Arena *arena, Str path, unsigned number) {
    Str name = path_name(path);
    size_t dot = path.size - name.size + MIN(str_find(name, STR(".")), name.size);
    return arena_format(arena, "%.*s_copy_%u%.*s", (int)dot, path.data, number,
                        STR_ARG(str_slice(path, dot, path.size)));
}

static CommitProtocol *find_stored(Arena *arena, Str location, Error *err) {
    if (path_has(location, FILES_WRITE_CONDITIONALLY)) {
        return object_protocol_find(arena, location, err);
    }
    if (path_has(location, FILES_ARE_LOCAL)) {
        return local_protocol_find(arena, location, err);
    }
    error_unsupported(err, "tables on the file system of %.*s", STR_ARG(location));
    return NULL;
}

CommitProtocol *protocol_find(Arena *arena, Str location, Error *err) {
    CommitProtocol *stored = find_stored(arena, location, err);
    return stored && pending_now() ? deferred_protocol_new(stored, pending_now()) : stored;
}

/* Work that failed may have tripped over the commit that came between. Its error stands only if none did. */
bool protocol_read(CommitProtocol *protocol, bool pins, ProtocolRead *work, void *context, Error *err) {
    for (int attempt = 0; attempt < MAX_READING_ATTEMPTS; attempt++) {
        Error later;
        bool has_changed = false, was_disturbed = false;
        bool began = protocol->protocol->begin_reading(protocol, pins, err);
        bool ok = began && (!work || work(protocol, context, err));
        bool is_checked = began && (!work || file_view_refresh(protocol->view, &has_changed, ok ? err : &later));
        is_checked &= protocol->protocol->end_reading(protocol, &was_disturbed, ok && is_checked ? err : &later);
        if (!is_checked || !(has_changed || (ok && was_disturbed))) {
            return ok && is_checked;
        }
    }
    return error_set(err, ERR_TABLE_KEEPS_CHANGING, param_str("path", protocol->root));
}

bool protocol_stage(CommitProtocol *protocol, Str place, Str *staging, Error *err) {
    return protocol->protocol->stage(protocol, place, staging, err);
}

bool protocol_lock(CommitProtocol *protocol, Error *err) { return protocol->protocol->lock(protocol, err); }

static bool check_reach(const CommitProtocol *protocol, Str path, Error *err) {
    return path_file_system(path) == path_file_system(protocol->root) ||
           error_unsupported(err, "one change to both local files and an object store, as to %s and %.*s",
                             protocol->root.data, STR_ARG(path));
}

bool protocol_lock_too(CommitProtocol *protocol, Str folder, Error *err) {
    return check_reach(protocol, folder, err) && protocol->protocol->lock_too(protocol, folder, err);
}

bool protocol_move(CommitProtocol *protocol, Str from, Str to, Error *err) {
    return check_reach(protocol, to, err) && protocol->protocol->move(protocol, from, to, err);
}

bool protocol_can_replace(CommitProtocol *protocol, Str from, Str to) {
    return protocol->protocol->can_replace && path_has(to, FILES_RENAME_ATOMICALLY) &&
           protocol->protocol->can_replace(protocol, from, to);
}

bool protocol_replace(CommitProtocol *protocol, Str from, StrList files, Str to, Error *err) {
    return protocol->protocol->replace(protocol, from, files, to, err);
}

bool protocol_add_folder(CommitProtocol *protocol, Str from, StrList files, Str to, Error *err) {
    return protocol->protocol->add_folder(protocol, from, files, to, err);
}

bool protocol_move_followed(CommitProtocol *protocol, Str from, Str to, Error *err) {
    return check_reach(protocol, to, err) && protocol->protocol->move_followed(protocol, from, to, err);
}

bool protocol_retire(CommitProtocol *protocol, Str path, Error *err) {
    return check_reach(protocol, path, err) && protocol->protocol->retire(protocol, path, err);
}

bool protocol_empty(CommitProtocol *protocol, Str path, Error *err) {
    return check_reach(protocol, path, err) && protocol->protocol->empty(protocol, path, err);
}

bool protocol_make_folder(CommitProtocol *protocol, Str path, Error *err) {
    return path_file_system(path) == path_file_system(protocol->root)
               ? protocol->protocol->make_folder(protocol, path, err)
               : folder_create(path.data, err);
}

bool protocol_watch(CommitProtocol *protocol, Error *err) {
    return !protocol->protocol->watch || protocol->protocol->watch(protocol, err);
}

void protocol_release(CommitProtocol *protocol) { protocol->protocol->release(protocol); }
