/* added_defaults.h: columns that Spark may have added with a DEFAULT, which it gives the rows that were already there.
 * The readers would give those rows NULL, so a file that lacks such a column is refused. */
#pragma once

#include "table/source.h"

/* Opens no file unless the source has such columns. */
MUST_USE bool added_defaults_check(Arena *scratch, const Source *source, const Listing *listing, Error *err);
