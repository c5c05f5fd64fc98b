/* files.h: listing and saving the local files of Python's RDDs, for python/firesteel/rdd/files.py. */
#pragma once

#include "connect/rdds/replies.h"
#include "rdd/lineage.h"

MUST_USE bool rdd_files_list(Execute *execute, Arena *scratch, const Wire__RddListing *message, Error *err);

/* Runs the job that writes `contents`, whose rows are the pieces of each file, and commits the files. It begins and
 * ends with the client's turn, and gives that up while the job runs. */
MUST_USE bool rdd_files_save(Execute *execute, Command *command, const Run *run, Lineage *contents,
                             const Wire__RddSave *message, Error *err);
