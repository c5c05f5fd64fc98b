/* file_walk.h: finding the data files at a path, and the partitions that their folders stand for. Private to
 * table/hive. */
#pragma once

#include "format/file_filter.h"
#include "table/hive/commit/protocol.h"
#include "table/hive/listing/listing.h"
#include "table/hive/listing/stream_log.h"

/* A folder that holds data files. */
typedef struct FoundFolder {
    Str path;
    Str partition; /* the last run of `column=value` steps between the base path and the folder */
    DataFileList files;
    const Source *own_source; /* as in DataFile */
} FoundFolder;

enum { MAX_FOLDER_DEPTH = 100 };

typedef struct FoldersAhead {
    StrList paths;
    const FolderEntries *entries; /* of each, as parallel_listing gives them */
    size_t taken;
} FoldersAhead;

typedef struct FileWalk {
    Arena *arena;
    FileView *view;
    ThreadPool *pool; /* for many folders; may be NULL */
    const Warnings *warnings;
    bool recursive;      /* every folder is entered, and none is a partition */
    bool stops_at_first; /* folder that holds a file */
    size_t max_depth; /* of partition folders, if not 0. Those at this depth are found, even empty, and not entered */
    Str base;         /* where partition folders begin; if absent, at the path that is walked */
    FileFilter filter;
    bool is_for_rdd;    /* Hadoop's rules: empty files count, and a name is hidden just if it starts with `.` or `_` */
    bool reads_foreign; /* else the folders of foreign_tables.h are refused */
    /* It finds what a query reads: partitions may be among other folders, and a stream's log chooses the files. */
    bool is_for_source;

    LIST_OF(FoundFolder) folders;
    FoldersAhead ahead;
    Str start; /* the fixed part of the path that file_walk was given */
    bool found_path;
    bool found_empty_file; /* which has no rows, and is left out */
    Str checked_folder;    /* the last whose table was found to be plain */
    Str skipped_folder;    /* the first that was left out because it is no partition; for a source, one with data */
    Str missing_folder;    /* the first that file_walk_folder did not find */
    Str stream_root;       /* of `checked_folder`, if a stream writes there; else absent */
    StreamLog *stream_log; /* the one at `stream_root`, or NULL */
} FileWalk;

/* For a source: sets the fields that its options and settings decide. */
MUST_USE bool file_walk_configure(FileWalk *walk, Options options, Semantics semantics, Error *err);
/* Of a file, a folder or a glob. */
MUST_USE bool file_walk(FileWalk *walk, Str path, Error *err);
/* Of a source's location, or of each of its several paths. If `real_start` is present, it is what the fixed part of the
 * location is once links are followed, and the files are named under it. */
MUST_USE bool file_walk_source(FileWalk *walk, const Source *source, Str real_start, Error *err);

/* For the root of a table, which is not walked. Refuses a folder of another table format and finds a stream's log, as
 * the walk would. */
MUST_USE bool file_walk_check_root(FileWalk *walk, Str folder, Error *err);
/* Lists together the folders that file_walk_folder is about to be given, in this order. */
void file_walk_list_ahead(FileWalk *walk, StrList folders);
/* The data files of a table or a partition, after file_walk_check_root. Unless the walk is recursive, `left_out` gets
 * the subfolders that hold data. */
MUST_USE bool file_walk_folder(FileWalk *walk, Str path, DataFileList *files, StrList *left_out, Error *err);
