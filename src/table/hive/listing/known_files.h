/* known_files.h: noticing that files of a bare path have gone since it was first read. Private to table/hive. */
#pragma once

#include "table/hive/listing/file_walk.h"

/* Of the files that `walk` found under the protocol. They live in the walk's arena. */
KnownFiles known_files_of(const FileWalk *walk, const CommitProtocol *protocol);
bool known_files_include(KnownFiles all, KnownFiles some);
/* Takes every other file out of `walk`, and the folders that are left with none. */
void known_files_drop_others(KnownFiles known, FileWalk *walk);

/* Whether Firesteel has written there since, or the user has asked for a refresh. */
bool known_files_may_have_changed(KnownFiles known, const CommitProtocol *protocol, const TableContext *context);
/* Whether `walk` lacks some of them, for neither of those reasons. */
bool known_files_have_vanished(KnownFiles known, const FileWalk *walk, const CommitProtocol *protocol,
                               const TableContext *context);
