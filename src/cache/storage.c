/* storage.c: keeping caches within the memory budget. */
#include "cache/storage.h"

bool storage_place(UNUSED const Fill *fill, UNUSED StorageLevel level, UNUSED Error *err) { return true; }
