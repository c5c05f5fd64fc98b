/* texts.c: views of a stretch of short strings. */
#include "function/lanes/texts.h"

void texts_keep(Arena *arena, const char *texts, const uint8_t *sizes, size_t count, StringView *views) {
    size_t total = 0;
    uint8_t longest = 0;
    for (size_t at = 0; at < count; at++) {
        total += sizes[at];
        longest = MAX(longest, sizes[at]);
    }
    const char *kept = longest > VIEW_INLINE_SIZE ? arena_copy(arena, texts, total) : texts;
    for (size_t at = 0; at < count; at++) {
        views[at] = view_make_padded(kept, sizes[at]);
        kept += sizes[at];
    }
}
