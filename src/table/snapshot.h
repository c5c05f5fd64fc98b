/* snapshot.h: opening a table or a path, and listing what it holds at one version. */
#pragma once

#include "table/provider.h"

/* What a scan of `table`, which is no view, reads. It borrows from `table`. Fails if its provider or format is not
 * implemented. */
MUST_USE const Source *table_source(Arena *arena, const Table *table, Semantics semantics, Error *err);

typedef struct PathRequest {
    Str provider;  /* as after USING */
    StrList paths; /* at least one: each a folder, a file or a glob, relative to the working folder or absolute */
    Options options;
    const Type *schema; /* the user's, which may include partition columns; NULL to infer it */
    PastVersion past;   /* as in Source */
} PathRequest;

/* The source for bare paths, in the context's arena. Fails with PATH_NOT_FOUND, UNABLE_TO_INFER_SCHEMA or
 * CONFLICTING_PARTITION_COLUMN_NAMES. */
MUST_USE const Source *source_discover(const TableContext *context, const PathRequest *request, Error *err);

/* Lists the files of the chosen partitions, and notes that in the statement's read set. They stay readable until
 * `request->arena` is freed or reset, whatever is committed meanwhile. */
MUST_USE Listing *source_list(const ListRequest *request, Error *err);

/* The version that a listing at `location` would have now. Its root lives in `arena`. */
MUST_USE bool table_version_now(Arena *arena, const TableProvider *provider, Str location, TableVersion *version,
                                Error *err);
/* Whether no commit came between two versions of one root. */
bool table_version_holds(TableVersion then, TableVersion now);
