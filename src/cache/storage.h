/* storage.h: where a fill's blocks lie. Private to src/cache. */
#pragma once

#include "cache/fill.h"
#include "cache/storage_level.h"

/* Moves the blocks of a level that uses no memory to the disk. */
MUST_USE bool storage_place(const Fill *fill, StorageLevel level, Error *err);
