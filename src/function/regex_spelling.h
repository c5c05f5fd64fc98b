/* regex_spelling.h: a regular expression of Java in PCRE2's spelling. What is malformed stays so, for PCRE2 to refuse.
 */
#pragma once

#include "base/buffer.h"

/* False if classes are nested too deeply. `unicode_classes` says that the pattern has Java's flag U. */
MUST_USE bool regex_respell(Str pattern, Buffer *out, bool *unicode_classes);
