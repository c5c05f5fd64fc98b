/* storage_level.c: the names of the storage levels. */
#include "cache/storage_level.h"

static const struct {
    const char *name;
    StorageLevel level;
} levels[] = {
    {"NONE", {false, false, false, false, 1}},
    {"DISK_ONLY", {true, false, false, false, 1}},
    {"DISK_ONLY_2", {true, false, false, false, 2}},
    {"DISK_ONLY_3", {true, false, false, false, 3}},
    {"MEMORY_ONLY", {false, true, false, true, 1}},
    {"MEMORY_ONLY_2", {false, true, false, true, 2}},
    {"MEMORY_ONLY_SER", {false, true, false, false, 1}},
    {"MEMORY_ONLY_SER_2", {false, true, false, false, 2}},
    {"MEMORY_AND_DISK", {true, true, false, true, 1}},
    {"MEMORY_AND_DISK_2", {true, true, false, true, 2}},
    {"MEMORY_AND_DISK_SER", {true, true, false, false, 1}},
    {"MEMORY_AND_DISK_SER_2", {true, true, false, false, 2}},
    {"OFF_HEAP", {true, true, true, false, 1}},
};

bool storage_level_find(Str name, StorageLevel *level) {
    for (size_t row = 0; row < COUNT_OF(levels); row++) {
        if (str_is_fold(name, levels[row].name)) {
            *level = levels[row].level;
            return true;
        }
    }
    return false;
}

const char *storage_level_name(StorageLevel level) {
    for (size_t row = 0; row < COUNT_OF(levels); row++) {
        if (!memcmp(&level, &levels[row].level, sizeof(level))) {
            return levels[row].name;
        }
    }
    return !level.memory ? "DISK_ONLY" : level.disk ? "MEMORY_AND_DISK" : "MEMORY_ONLY";
}
