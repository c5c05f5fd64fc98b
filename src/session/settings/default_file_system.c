/* default_file_system.c: giving a path the default scheme and authority. */
#include "session/settings/default_file_system.h"

#include "base/os/user.h"
#include "config/hadoop_settings.h"
#include "io/file_system.h"

/* scheme://authority, without any path. Hadoop takes a bare host:port for HDFS. */
static Str root_of(Arena *arena, Str uri) {
    uri = path_scheme(uri).size ? uri : arena_format(arena, "hdfs://%.*s", STR_ARG(uri));
    size_t authority = MIN(str_find(uri, STR("/")) + strlen("//"), uri.size);
    size_t slash = str_find(str_slice(uri, authority, uri.size), STR("/"));
    return slash == SIZE_MAX ? uri : str_slice(uri, 0, authority + slash);
}

bool default_file_system_qualify(Arena *arena, Options settings, Str path, Str *qualified, Error *err) {
    Str uri = hadoop_setting(settings, STR(SETTING_DEFAULT_FILE_SYSTEM));
    bool is_local = !uri.size || str_starts_with(uri, STR("file:")) || str_is(uri, "local");
    *qualified = path;
    if (is_local || !path.size || path_scheme(path).size) {
        return true;
    }
    Str root = root_of(arena, uri);
    if (path.data[0] == '/') {
        *qualified = arena_format(arena, "%.*s%.*s", STR_ARG(root), STR_ARG(path));
    } else {
        Str user = user_acting(arena, "?");
        *qualified = arena_format(arena, "%.*s/user/%s/%.*s", STR_ARG(root), user.data, STR_ARG(path));
    }
    return !path_has(root, FILES_ARE_LOCAL) ||
           error_set(err, ERR_UNREACHABLE_DEFAULT_FILE_SYSTEM, param_str("path", path),
                     param_str("scheme", str_slice(root, 0, str_find(root, STR(":")))));
}
