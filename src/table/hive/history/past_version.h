/* past_version.h: one kept version of a table or a path: its files, its definition and its partitions. Private to
 * table/hive. All three come from undoing, in memory, the commits that followed it. */
#pragma once

#include "table/hive/commit/protocol.h"
#include "table/hive/history/past_files.h"
#include "table/source.h"

typedef struct OpenVersion {
    Arena *arena;
    Str name; /* for errors */
    int64_t number;
    ChangeRecords records; /* of the later commits */
    PastFiles *files;
} OpenVersion;

/* As protocol_find, but it sees no open transaction, and fails by name for a location that can have no history. */
MUST_USE CommitProtocol *past_version_find_protocol(Arena *arena, Str location, Error *err);

/* That, if the source is of a past version, and otherwise protocol_find. */
MUST_USE CommitProtocol *source_find_protocol(Arena *arena, const Source *source, Error *err);

/* Inside protocol_read, or under the lock. With `pins`, its files stay until the protocol's arena is freed. */
MUST_USE const OpenVersion *past_version_open(CommitProtocol *protocol, PastVersion version, Str name, bool pins,
                                              Error *err);

/* The same for a source's version, which the protocol's view then shows. */
MUST_USE const OpenVersion *past_version_show(CommitProtocol *protocol, const Source *source, bool pins, Error *err);

/* `*table` is the current definition, and becomes that of the version. So do `*partitions`, which are sorted, unless
 * that is NULL. */
MUST_USE bool past_version_rewind_entry(const OpenVersion *version, const Table **table, PartitionList *partitions,
                                        Error *err);

/* Sets DataFile.kept_path. */
void past_version_locate_files(const OpenVersion *version, DataFileList files);
