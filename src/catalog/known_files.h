/* known_files.h: noticing that files of a bare path have gone since it was first read. Private to src/catalog. */
#pragma once

#include "catalog/file_walk.h"

/* Of the files that `walk` found at the site. They live in the walk's arena. */
KnownFiles known_files_of(const FileWalk *walk, const Site *site);
/* Whether `walk` lacks some of them, though Firesteel has written nothing there and the user has asked for no refresh.
 * `catalog` may be NULL. */
bool known_files_have_vanished(KnownFiles known, const FileWalk *walk, const Site *site, const Catalog *catalog);
