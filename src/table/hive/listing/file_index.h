/* file_index.h: the files that a DataFrame over a path reads, which are those that the path had at spark.read.
 *
 * Every copy of the DataFrame's source shares one index, which is counted and takes 8 bytes a file. Files that appear
 * later are left out, until one of these has the next listing take the path as it then is:
 *
 *   - file_index_refresh or file_index_follow_commits;
 *   - some of its files have gone, after a write through Firesteel or a REFRESH.
 *
 * A statement that replaces the path reads all of it, so that it deletes no file unread. Every call is safe from any
 * thread. */
#pragma once

#include "table/hive/details.h"

/* Has one reference, which ends with `arena`. */
MUST_USE FileIndex *file_index_new(Arena *arena, KnownFiles files, Error *err);
/* Adds a reference that ends with `arena`. These ignore NULL. */
FileIndex *file_index_keep(Arena *arena, FileIndex *index);
void file_index_refresh(FileIndex *index);
/* The same, but only if there has been a commit to the path since it was listed. */
void file_index_follow_commits(FileIndex *index);

typedef struct FileWalk FileWalk;
typedef struct CommitProtocol CommitProtocol;

/* Takes the files that are not to be read out of `walk`. `*expected`, in the walk's arena, becomes those that it should
 * have found. */
MUST_USE bool file_index_select(FileIndex *index, FileWalk *walk, const CommitProtocol *protocol,
                                const TableContext *context, KnownFiles *expected, Error *err);
