/* storage_level.c: the names of the storage levels. */
#include "cache/storage_level.h"

static const struct {
    const char *name;
    StorageLevel level;
} levels[] = {
    {.name = "NONE",
     .level = {.disk = false, .memory = false, .off_heap = false, .deserialized = false, .replication = 1}},
    {.name = "DISK_ONLY",
     .level = {.disk = true, .memory = false, .off_heap = false, .deserialized = false, .replication = 1}},
    {.name = "DISK_ONLY_2",
     .level = {.disk = true, .memory = false, .off_heap = false, .deserialized = false, .replication = 2}},
    {.name = "DISK_ONLY_3",
     .level = {.disk = true, .memory = false, .off_heap = false, .deserialized = false, .replication = 3}},
    {.name = "MEMORY_ONLY",
     .level = {.disk = false, .memory = true, .off_heap = false, .deserialized = true, .replication = 1}},
    {.name = "MEMORY_ONLY_2",
     .level = {.disk = false, .memory = true, .off_heap = false, .deserialized = true, .replication = 2}},
    {.name = "MEMORY_ONLY_SER",
     .level = {.disk = false, .memory = true, .off_heap = false, .deserialized = false, .replication = 1}},
    {.name = "MEMORY_ONLY_SER_2",
     .level = {.disk = false, .memory = true, .off_heap = false, .deserialized = false, .replication = 2}},
    {.name = "MEMORY_AND_DISK",
     .level = {.disk = true, .memory = true, .off_heap = false, .deserialized = true, .replication = 1}},
    {.name = "MEMORY_AND_DISK_2",
     .level = {.disk = true, .memory = true, .off_heap = false, .deserialized = true, .replication = 2}},
    {.name = "MEMORY_AND_DISK_SER",
     .level = {.disk = true, .memory = true, .off_heap = false, .deserialized = false, .replication = 1}},
    {.name = "MEMORY_AND_DISK_SER_2",
     .level = {.disk = true, .memory = true, .off_heap = false, .deserialized = false, .replication = 2}},
    {.name = "OFF_HEAP",
     .level = {.disk = true, .memory = true, .off_heap = true, .deserialized = false, .replication = 1}},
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
    if (!level.memory) {
        return "DISK_ONLY";
    }
    return level.disk ? "MEMORY_AND_DISK" : "MEMORY_ONLY";
}
