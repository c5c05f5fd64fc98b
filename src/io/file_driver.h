/* file_driver.h: what a scheme provides to stand behind file_system.h. Local paths arrive without their scheme. */
#pragma once

#include "io/file_system.h"

typedef struct FileDriver FileDriver;

/* A driver's own struct begins with this one. */
struct File {
    const FileDriver *driver;
    const char *path;
    FileStatus status;
};

struct FileDriver {
    bool (*status)(const char *path, FileStatus *status, Error *err);
    /* In any order. */
    bool (*list)(Arena *arena, const char *path, FolderEntries *entries, Error *err);
    bool (*create_folder)(const char *path, Error *err);
    bool (*remove)(const char *path, Error *err);
    bool (*rename)(const char *from, const char *to, Error *err);
    File *(*open)(const char *path, Error *err);
    File *(*create)(const char *path, Error *err);

    /* These are called on the open file's own driver, which may be another. */
    void (*close)(File *file);
    bool (*read)(File *file, uint64_t offset, void *into, size_t size, Error *err);
    bool (*write)(File *file, const void *data, size_t size, Error *err);
    bool (*sync)(File *file, Error *err);
    bool (*sync_all)(File *file, Error *err); /* optional, as are the two below */
    void (*expect)(File *file, uint64_t offset, uint64_t size);
    void (*forget)(File *file);
};

extern const FileDriver local_file_driver, s3_file_driver;
