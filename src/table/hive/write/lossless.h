/* lossless.h: making sure that the rows which share a file with a changed row come through its rewriting as they were.
 *
 * A rewrite reads files as the table declares them, and writes what it read. Each step can lose something:
 *
 *   - Reading loses columns and fields that the table does not declare, and digits that its types do not hold. That is
 *     refused outright.
 *   - In a text format, reading turns a value that does not parse into NULL. That is refused if the column still has a
 *     NULL afterwards, so a statement can delete or correct such rows.
 *   - Writing can trim, round or respell. The new files must read back as the rows that were written.
 *
 * Each check fails with UNSUPPORTED_FEATURE.LOSSY_REWRITE. */
#pragma once

#include "table/hive/commit/commit.h"

typedef struct Lossless {
    FileRewrite rewrite;
    const Source *source; /* as the table is read */

    Str *unparsed_in; /* for each data column, a file in which it has a value that does not parse, or absent */
} Lossless;

/* Of the files that `source` lists. */
MUST_USE const Lossless *lossless_check_old_files(const TableContext *context, const Source *source, Error *err);
/* The target's options, changed so that they lose as little as the format allows. */
Options lossless_write_options(Arena *arena, const Source *target);
/* Whether the new files need their checksums. */
bool lossless_reads_back(const Lossless *lossless);
/* The location of `target` is the staging folder. */
MUST_USE bool lossless_check_new_files(const TableContext *context, const Lossless *lossless, const Source *target,
                                       StagedFiles files, Error *err);
