/* text_words.c: loads words with no branch, and never past the end of a text. */
#include "value/number/text_words.h"

#include "base/os/simd.h"

/* A word that would pass the end is loaded from further back, and then shifted down. A short text is padded in its
 * view. */
static ALWAYS_INLINE void load_loop(TextWords *restrict texts, const StringView *views, size_t word_count) {
    size_t count = texts->count;
    uint64_t starts[TEXT_WORDS_ROWS], lasts[TEXT_WORDS_ROWS];
    const uint64_t *view_words = views->words;
    for (size_t row = 0; row < count; row++) {
        uint64_t size = view_words[2 * row] & UINT32_MAX, pointer = view_words[2 * row + 1];
        uint64_t own = (uintptr_t)views + row * sizeof(StringView) + sizeof(views->size);
        starts[row] = size <= VIEW_INLINE_SIZE ? own : pointer;
        lasts[row] = MAX(size, VIEW_INLINE_SIZE) - 8;
    }
    for (size_t word = 0; word < word_count; word++) {
        uint64_t *restrict words = texts->words[word];
        for (size_t row = 0; row < count; row++) {
            words[row] = digits_load((const char *)(uintptr_t)starts[row] + MIN(8 * word, lasts[row]));
        }
        for (size_t row = 0; word && row < count; row++) {
            uint64_t excess = 8 * word - MIN(8 * word, lasts[row]);
            words[row] = words[row] >> (8 * excess & 63) & -(uint64_t)(excess < 8);
        }
    }
}

static ALWAYS_INLINE void load_body(TextWords *texts, const StringView *views, size_t word_count) {
    const uint64_t *view_words = views->words;
    uint64_t longest = 0;
    for (size_t row = 0, count = texts->count; row < count; row++) {
        uint64_t head = view_words[2 * row], tail = view_words[2 * row + 1], size = head & UINT32_MAX;
        longest = MAX(longest, size);
        texts->sizes[row] = size;
        texts->words[0][row] = head >> 32 | tail << 32;
        texts->words[1][row] = tail >> 32;
    }
    size_t loaded = longest > VIEW_INLINE_SIZE ? MIN(word_count, (longest + 7) / 8) : 2;
    if (longest > VIEW_INLINE_SIZE) {
        load_loop(texts, views, loaded);
    }
    for (size_t word = loaded; word < word_count; word++) {
        memset(texts->words[word], 0, texts->count * sizeof(uint64_t));
    }
}
SIMD_WIDE_PROCEDURE(load, (TextWords * texts, const StringView *views, size_t word_count), (texts, views, word_count))

void text_words_load(TextWords *texts, const StringView *views, size_t count, size_t word_count) {
    ASSERT(word_count <= TEXT_WORDS_LIMIT);
    texts->count = MIN(count, TEXT_WORDS_ROWS);
    load(texts, views, word_count);
}
