/* files.h: the open files of the S3 driver. */
#pragma once

#include "io/file_driver.h"
#include "io/s3/bucket.h"

/* Both kinds begin with this. A file is closed in the scope in which it was opened. */
typedef struct ObjectFile {
    File base;
    Arena *arena; /* holds the file */
    Bucket *bucket;
} ObjectFile;

/* `size` is that of the whole struct, which is zeroed. */
MUST_USE void *object_file_new(const FileDriver *driver, Str path, size_t size, Error *err);
void object_file_close(File *file);

MUST_USE File *object_create(const char *path, Error *err);
