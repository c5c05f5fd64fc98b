/* json_text.h: writing JSON strings. */
#pragma once

#include "base/text/buffer.h"

/* `text` in quotes, escaped as Spark escapes it. */
void json_append_string(Buffer *out, Str text);
/* The same if `text` needs no escape. If it does, this appends nothing and returns false. */
MUST_USE bool json_append_plain_string(Buffer *out, Str text, bool must_be_ascii);
