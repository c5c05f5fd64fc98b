/* text_file.h: the scripts and settings files that people write. */
#pragma once

#include "base/buffer.h"

/* The whole of a file or a pipe, as text_file_clean leaves it. */
MUST_USE bool text_file_read(Arena *arena, Str path, Str *text, Error *err);

/* Drops a leading byte-order mark, and turns CRLF and CR into LF. Anything but UTF-8 is refused. `bytes` are whole
 * lines of the file `path`, from its line `line` on. */
MUST_USE bool text_file_clean(Buffer *bytes, Str path, size_t line, Error *err);
