/* data_file_set.h: listed files, as a format sees them. */
#pragma once

#include "table/source.h"

/* Opens a listed file, following it if a commit has since moved it aside. The listing's pin must still be held, by any
 * process. Fails with FAILED_READ_FILE if the file is gone. */
MUST_USE File *data_file_open(Arena *scratch, Str root, const DataFile *file, Error *err);

/* The result lives in `arena`, and borrows `files`. `root` is the listing's, or absent for the files of a walk that is
 * still under way, which no commit can have moved. */
FileSet data_file_set(Arena *arena, Str root, DataFileList files);
