/* plain_word.h: searching, with nothing compiled, for a pattern that is only a word: (?i)\bword\b, ^word$ and the like.
 * Such patterns come by the thousand from a table of keywords. */
#pragma once

#include "base/text/str.h"

/* Sets whether `pattern` matches anywhere in `text`. False if it declines the pattern or the text. */
MUST_USE bool plain_word_search(Str pattern, Str text, bool *is_found);
