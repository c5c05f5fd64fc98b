/* plain_files.h: the files of RDDs, which belong to no table and have no format. They are listed and committed as a
 * path's are, so they share its lock and its caches follow them. Each `location` is from location_resolve. */
#pragma once

#include "command/command.h"

/* The visible files of a file, a folder or a glob, empty ones too, as of one moment, and with no link resolved. Unless
 * `recursive`, `*subfolder` becomes the first visible subfolder, or absent. Fails with PATH_NOT_FOUND. */
MUST_USE bool plain_files_list(Arena *arena, Str location, bool recursive, DataFileList *files, Str *subfolder,
                               Error *err);

/* It lives in the command's arena, whose end aborts it. */
typedef struct PlainWrite PlainWrite;

/* Unless it `overwrites`, fails with PATH_ALREADY_EXISTS if anything is at `location`, even an empty folder. If it
 * does, a new file replaces an old one of its name, and the others stay, as in Spark. */
MUST_USE PlainWrite *plain_write_begin(Command *command, Str location, bool overwrites, bool marks_success, Error *err);
/* The folder in which the caller writes and syncs the files. */
Str plain_write_staging(const PlainWrite *write);
/* `names` are those of the files. There may be none. */
MUST_USE bool plain_write_commit(PlainWrite *write, StrList names, Error *err);
