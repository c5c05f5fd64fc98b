/* text_file.c: reading a text file whole. */
#include "io/text_file.h"

#include "io/file_system.h"

#include <stdio.h>
#include <utf8proc.h>

enum { MAX_TEXT_SIZE = 256 << 20, READ_SIZE = 64 << 10 };

static bool read_stream(FILE *file, const char *path, Buffer *bytes, Error *err) {
    while (!feof(file)) {
        if (!buffer_reserve(bytes, READ_SIZE, err)) {
            return false;
        }
        bytes->size += fread(bytes->data + bytes->size, 1, READ_SIZE, file);
        if (ferror(file)) {
            return error_from_errno(err, "read", path);
        }
        if (bytes->size > MAX_TEXT_SIZE) {
            return error_limit(err, "The size in bytes of a script or a settings file", MAX_TEXT_SIZE);
        }
    }
    return true;
}

bool text_file_clean(Buffer *bytes, Str path, size_t line, Error *err) {
    size_t kept = 0;
    for (size_t at = str_starts_with(buffer_str(bytes), STR("\xef\xbb\xbf")) ? 3 : 0; at < bytes->size;) {
        utf8proc_int32_t code;
        utf8proc_ssize_t size = utf8proc_iterate((uint8_t *)bytes->data + at, (ptrdiff_t)(bytes->size - at), &code);
        if (size < 0 || code == 0) {
            return error_set(err, ERR_TEXT_IS_NOT_UTF8, param_str("path", path), param_int("line", (int64_t)line));
        }
        if (code != '\r') {
            memmove(bytes->data + kept, bytes->data + at, (size_t)size);
            kept += (size_t)size;
            line += code == '\n';
        } else if (bytes->data[at + 1] != '\n') {
            bytes->data[kept++] = '\n';
            line++;
        }
        at += (size_t)size;
    }
    bytes->size = kept;
    return true;
}

bool text_file_read(Arena *arena, Str path, Str *text, Error *err) {
    const char *local = path_local(arena_str(arena, path).data, err);
    if (!local) {
        return false;
    }
    FILE *file = fopen(local, "re");
    if (!file) {
        return error_from_errno(err, "open", local);
    }
    Buffer bytes = {.arena = arena};
    bool ok = read_stream(file, local, &bytes, err) && text_file_clean(&bytes, path, 1, err);
    fclose(file);
    *text = buffer_str(&bytes);
    return ok;
}
