/* registry.c: finding the file system of a path by its scheme. */
#include "io/file_driver.h"

enum { MAX_FILE_SYSTEMS = 16 };

/* It ends at NULL. The local file system is not here: it takes whatever these do not. */
static const FileSystem *file_systems[MAX_FILE_SYSTEMS + 1] = {&s3_file_system};

static const FileSystem *find_by_scheme(Str scheme) {
    for (const FileSystem *const *system = file_systems; *system; system++) {
        for (size_t at = 0; at < FILE_SYSTEM_MAX_SCHEMES && (*system)->schemes[at]; at++) {
            if (str_is(scheme, (*system)->schemes[at])) {
                return *system;
            }
        }
    }
    return NULL;
}

bool file_system_register(const FileSystem *system, Error *err) {
    for (size_t at = 0; at < FILE_SYSTEM_MAX_SCHEMES && system->schemes[at]; at++) {
        Str scheme = str_from(system->schemes[at]);
        if (str_is_fold(scheme, "file") || find_by_scheme(scheme)) {
            return error_internal(err, "the scheme %s already has a file system", scheme.data);
        }
    }
    size_t count = 0;
    while (file_systems[count]) {
        count++;
    }
    if (count == MAX_FILE_SYSTEMS) {
        return error_limit(err, "The number of file systems", MAX_FILE_SYSTEMS);
    }
    file_systems[count] = system;
    return true;
}

bool file_systems_read_setting(Str name) {
    for (const FileSystem *const *system = file_systems; *system; system++) {
        const char *const *prefixes = (*system)->setting_prefixes;
        for (size_t at = 0; at < COUNT_OF((*system)->setting_prefixes) && prefixes[at]; at++) {
            if (str_starts_with(name, str_from(prefixes[at]))) {
                return true;
            }
        }
    }
    return false;
}

const FileSystem *path_file_system(Str path) {
    Str scheme = path_scheme(path);
    bool has_authority = scheme.size && str_starts_with(str_slice(path, scheme.size, path.size), STR("://"));
    const FileSystem *system = has_authority ? find_by_scheme(scheme) : NULL;
    return system ? system : &local_file_system;
}

bool path_has(Str path, FileCapability capability) { return path_file_system(path)->capabilities & capability; }
