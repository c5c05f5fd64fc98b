/* record.c: writing and reading a commit record, on a disk and in an object store. */
#include "table/hive/commit/record.h"

#include "io/objects.h"
#include "table/hive/commit/table_folder.h"
#include "table/hive/local/folders.h"

#define AUTHORITY_SCHEME "record:"
#define RECORD_PREFIX "commit-"
/* A record is words that each end in a NUL: the control folders, and then this one. */
#define TRAILER "committed"
/* In an object store, what takes the name of a record that must never be written. */
#define REVOCATION "aborted"

Str commit_record_authority(Arena *arena, Str control, Str id) {
    return arena_format(arena, AUTHORITY_SCHEME "%s/" RECORD_PREFIX "%s", control.data, id.data);
}

bool commit_record_is_authority(Str authority) { return str_starts_with(authority, STR(AUTHORITY_SCHEME)); }

static Str record_path(Arena *arena, Str authority) {
    return arena_str(arena, str_slice(authority, strlen(AUTHORITY_SCHEME), authority.size));
}

static bool is_whole(Str contents) { return str_ends_with(contents, STR("\0" TRAILER "\0")); }

/* Puts `contents` unless there is an object already, and says whether what is there afterwards is a record. */
static bool put_first(Arena *scratch, Str path, Str contents, bool *stands, Error *err) {
    ObjectVersion version = {.contents = contents};
    bool done;
    if (!object_put_if(scratch, path, &version, &done, err) || (!done && !object_get(scratch, path, &version, err))) {
        return false;
    }
    *stands = version.tag.data && is_whole(version.contents);
    return true;
}

static EditOutcome write_object(Arena *scratch, Str path, Str contents, Error *err) {
    bool stands = false;
    if (put_first(scratch, path, contents, &stands, err)) {
        error_set(err, ERR_CONCURRENT_WRITE, param_str("path", path));
    } else if (!put_first(scratch, path, STR(REVOCATION), &stands, &(Error){0})) {
        char cause[ERROR_MESSAGE_SIZE];
        error_set(err, ERR_COMMIT_IN_DOUBT, param_str("path", path), param_text("cause", error_message(err, cause)));
        return EDIT_IN_DOUBT;
    }
    return stands ? EDIT_MADE : EDIT_NOT_MADE;
}

static EditOutcome write_file(Arena *scratch, Str path, Str contents, Error *err) {
    File *file = file_create(path.data, err);
    bool is_written = file && file_write(file, contents.data, contents.size, err);
    bool is_durable = is_written && file_sync(file, err) && folder_sync(path_parent(scratch, path), err);
    file_close(file);
    if (is_durable) {
        return EDIT_MADE;
    }
    /* A whole record that cannot be taken back is what the next reader will find. */
    bool is_gone = path_remove(path.data, &(Error){0});
    return is_written && !is_gone ? EDIT_MADE : EDIT_NOT_MADE;
}

EditOutcome commit_record_write(Arena *scratch, Str authority, StrList controls, Error *err) {
    Str path = record_path(scratch, authority);
    Buffer out = {.arena = scratch};
    for (size_t at = 0; at < controls.count; at++) {
        buffer_append(&out, controls.items[at]);
        buffer_append_char(&out, '\0');
    }
    buffer_append(&out, STR(TRAILER "\0"));
    if (!arena_check(scratch, err)) {
        return EDIT_NOT_MADE;
    }
    return (path_has(path, FILES_WRITE_CONDITIONALLY) ? write_object : write_file)(scratch, path, buffer_str(&out),
                                                                                   err);
}

/* A record on a disk is read only under a lock that its writer held, so that writer is dead. */
/* With `is_final`, a commit that does not stand never will, even if its writer was only slow. */
static bool read_record(Arena *scratch, Str authority, bool is_final, bool *stands, Error *err) {
    Str path = record_path(scratch, authority);
    ObjectVersion found = {0};
    if (path_has(path, FILES_WRITE_CONDITIONALLY) && is_final) {
        return put_first(scratch, path, STR(REVOCATION), stands, err);
    }
    bool ok = path_has(path, FILES_WRITE_CONDITIONALLY)
                  ? object_get(scratch, path, &found, err)
                  : file_read_all(scratch, path.data, &found.contents, err) || err->condition == ERR_FILE_NOT_EXIST;
    *stands = is_whole(found.contents);
    return ok;
}

void commit_record_remove(Arena *scratch, Str authority) {
    Str path = record_path(scratch, authority);
    Error ignored;
    UNUSED bool removed = path_has(path, FILES_WRITE_CONDITIONALLY)
                              ? objects_delete(scratch, (StrList){.items = &path, .count = 1}, &ignored)
                              : path_remove(path.data, &ignored);
}

bool commit_record_is_spent(Arena *scratch, Str path) {
    Error ignored;
    Str contents;
    if (!str_starts_with(path_name(path), STR(RECORD_PREFIX)) ||
        !file_read_all(scratch, path.data, &contents, &ignored)) {
        return false;
    }
    for (Str word = str_from(contents.data); is_whole(contents) && !str_is(word, TRAILER);
         word = str_from(word.data + word.size + 1)) {
        FileStatus intent;
        if (!path_status(path_join(scratch, word, STR(INTENT_NAME)).data, &intent, &ignored) || intent.exists) {
            return false;
        }
    }
    return true;
}

bool authority_has_commit(Arena *arena, Str authority, Str id, bool is_final, bool *stands, Error *err) {
    if (commit_record_is_authority(authority)) {
        return read_record(arena, authority, is_final, stands, err);
    }
    return edits_were_committed(arena, authority, id, stands, err);
}
