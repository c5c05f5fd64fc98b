/* objects.h: what an object store offers beyond file_system.h, and on which its commits are built.
 *
 * Paths are `s3://bucket/key` or `s3a://bucket/key`. Every call works in the thread's scope (file_scope.h), repeats
 * what fails for a passing reason, and gives up in bounded time. A call on several objects works on them in parallel,
 * and may fail with some of them done. A FileStatus has a hash of the object's tag as its `inode`. */
#pragma once

#include "io/renames.h"

#define SETTING_LEASE "spark.firesteel.s3.lease"

/* `bucket/key`, which is the same under either scheme; and its two parts. */
Str object_name(Str path);
Str object_bucket(Str path);
Str object_key(Str path);
/* Refuses a path that names no bucket, or that holds credentials. */
MUST_USE bool object_check_path(Str path, Error *err);

typedef struct StoredObject {
    Str path; /* one that ends in a slash is the mark of a folder */
    FileStatus status;
} StoredObject;

typedef LIST_OF(StoredObject) StoredObjects;

typedef struct ObjectListing {
    size_t max_pages;      /* for each prefix; 0 for no limit */
    Str after;             /* if present, a path: the store is asked to leave out those up to it */
    bool is_partial;       /* that was too few */
    StoredObjects objects; /* in no order */
    int64_t now;           /* the store's clock, in seconds */
} ObjectListing;

/* Finds all whose paths start with one of `prefixes`. */
MUST_USE bool objects_list(Arena *arena, StrList prefixes, ObjectListing *listing, Error *err);
/* By name. */
void objects_sort(StoredObjects objects);
/* Adds the files and folders of one folder. `objects` are sorted, and their names start with the same `prefix_size`
 * bytes, which are the folder's name and a slash. */
void objects_as_entries(Arena *arena, StoredObjects objects, size_t prefix_size, FolderEntries *entries);
/* Of the object itself, whatever lies under its path. */
MUST_USE bool object_status(Arena *scratch, Str path, FileStatus *status, Error *err);

/* A small object at one moment. */
typedef struct ObjectVersion {
    Str contents;
    Str tag;     /* absent if there is no such object */
    int64_t now; /* the store's clock, in seconds */
    FileStatus status;
} ObjectVersion;

MUST_USE bool object_get(Arena *arena, Str path, ObjectVersion *version, Error *err);
/* Writes `version->contents` if the object still has `version->tag`, and then sets the new tag. A write whose answer
 * was lost is repeated, so one that is not `*done` may yet have been: read the object to know. */
MUST_USE bool object_put_if(Arena *arena, Str path, ObjectVersion *version, bool *done, Error *err);
/* Does nothing if the object has another tag. */
MUST_USE bool object_delete_if(Arena *scratch, Str path, Str tag, Error *err);
/* Call it before relying on the two above. It tests that the store takes a write whose condition holds and refuses
 * those whose conditions do not, by writing `contents` again to the object at `path`, which is the caller's own. Ceph
 * takes a tag only without the quotes that HTTP asks for; the spelling that passes is kept for the thread's scope. */
MUST_USE bool object_check_conditions(Arena *scratch, Str path, Str contents, Error *err);

typedef struct ObjectCopy {
    Str from;
    Str to;
    uint64_t size;
} ObjectCopy;

typedef LIST_OF(ObjectCopy) ObjectCopies;

/* Within the store: no byte passes through this process. */
MUST_USE bool objects_copy(Arena *scratch, ObjectCopies copies, Error *err);
MUST_USE bool objects_put_empty(Arena *scratch, StrList paths, Error *err);
/* A missing object is no failure. */
MUST_USE bool objects_delete(Arena *scratch, StrList paths, Error *err);

/* One that is unfinished, and whose parts no listing of objects shows. */
typedef struct StoredUpload {
    Str path;
    Str id; /* escaped */
} StoredUpload;

typedef LIST_OF(StoredUpload) Uploads;

MUST_USE bool objects_list_uploads(Arena *arena, Str prefix, Uploads *uploads, Error *err);
MUST_USE bool objects_abort_uploads(Arena *scratch, Uploads uploads, Error *err);

/* Opens the version that a listing found, with no request. Reads turn to the copy at `spare` once that version is gone,
 * and fail with FILE_NOT_EXIST if there is none. */
MUST_USE File *object_open_listed(StoredObject object, Str spare, Error *err);

/* The setting SETTING_LEASE, in seconds. */
MUST_USE bool objects_lease_seconds(Str path, int64_t *seconds, Error *err);
