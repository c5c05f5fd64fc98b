/* file_driver.h: what a file system provides to stand behind file_system.h, and the registry that finds it by scheme.
 *
 * To add one, fill a FileSystem and a FileDriver, and put the first into the table in registry.c. It must cost nothing
 * until one of its operations is called. Any thread may call them. */
#pragma once

#include "io/renames.h"

/* The operations on an open file. One that the file cannot do, such as writing a file opened to be read, is NULL. */
typedef struct FileDriver {
    void (*close)(File *file);
    bool (*read)(File *file, uint64_t offset, void *into, size_t size, Error *err);
    bool (*write)(File *file, const void *data, size_t size, Error *err);
    bool (*sync)(File *file, Error *err);
    bool (*sync_all)(File *file, Error *err); /* optional, as are the two below */
    void (*expect)(File *file, uint64_t offset, uint64_t size);
    void (*forget)(File *file);
} FileDriver;

/* A driver's own struct begins with this one. */
struct File {
    const FileDriver *driver;
    const char *path;
    FileStatus status;
};

enum { FILE_SYSTEM_MAX_SCHEMES = 4 };

/* The operations on paths, with the contracts of the calls of file_system.h that they serve. Each gets the whole URI,
 * which has passed `check_path`. Only the local file system gets a plain path. */
struct FileSystem {
    const char *description;                      /* for errors: "an object store" */
    const char *schemes[FILE_SYSTEM_MAX_SCHEMES]; /* all name the same files */
    unsigned capabilities;                        /* FileCapability bits */
    const char *setting_prefixes[2];              /* of the settings that a FileAccess keeps for it (file_scope.h) */

    bool (*status)(const char *path, FileStatus *status, Error *err);
    /* In any order. */
    bool (*list)(Arena *arena, const char *path, FolderEntries *entries, Error *err);
    bool (*create_folder)(const char *path, Error *err);
    bool (*remove)(const char *path, Error *err);
    bool (*rename)(const char *from, const char *to, Error *err);
    File *(*open)(const char *path, Error *err);
    File *(*create)(const char *path, Error *err);

    /* Optional. Without them every path is well formed, and the others are made of the operations above. */
    bool (*check_path)(Str path, Error *err);
    bool (*rename_many)(Renames renames, Error *err);
    File *(*open_listed)(Str path, FileStatus status, Error *err);
};

extern const FileSystem local_file_system, s3_file_system;

/* Adds a file system to those that are built in, for the life of the process. Call it before other threads use files.
 * Fails if one of its schemes is taken. */
MUST_USE bool file_system_register(const FileSystem *system, Error *err);
/* Whether any file system reads the setting `name`, which is given without the prefix `spark.hadoop.`. */
bool file_systems_read_setting(Str name);
