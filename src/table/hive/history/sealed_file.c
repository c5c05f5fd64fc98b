/* sealed_file.c: one line with the kind and the checksum, and then the contents. */
#include "table/hive/history/sealed_file.h"

#include "base/hash.h"
#include "io/retention.h"
#include "table/hive/local/folders.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

static Str first_line(Arena *arena, const char *kind, Str contents) {
    return arena_format(arena, "%s %016" PRIx64 "\n", kind, hash_bytes(contents.data, contents.size));
}

bool sealed_file_write(Arena *scratch, Str path, const char *kind, Str contents, Error *err) {
    Buffer out = {.arena = scratch};
    buffer_append(&out, first_line(scratch, kind, contents));
    buffer_append(&out, contents);
    int descriptor = open(path.data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor < 0) {
        return error_from_errno(err, "create", path.data);
    }
    file_copy_folder_access(descriptor, path_parent(scratch, path));
    bool ok = true;
    for (size_t done = 0; ok && done < out.size;) {
        ssize_t put = write(descriptor, out.data + done, out.size - done);
        ok = put >= 0 || errno == EINTR || retention_make_room(path.data) || error_from_errno(err, "write", path.data);
        done += (size_t)MAX(put, 0);
    }
    close(descriptor);
    return ok;
}

bool sealed_file_read(Arena *arena, Str path, const char *kind, Str *contents, Error *err) {
    Str all;
    *contents = (Str){0};
    if (!file_read_all(arena, path.data, &all, err)) {
        return err->condition == ERR_FILE_NOT_EXIST;
    }
    size_t line_end = str_find(all, STR("\n"));
    if (line_end != SIZE_MAX) {
        Str rest = str_slice(all, line_end + 1, all.size);
        *contents = str_starts_with(all, first_line(arena, kind, rest)) ? rest : (Str){0};
    }
    return true;
}
