/* inference.h: going through the files of a text source to find its columns.
 *
 * What a record does to the columns depends on those before it, so the outcome must be that of one pass in order. But
 * after the first few records hardly any changes anything. So threads try the splits ahead on copies of the state. One
 * that leaves its copy as it was, with no warning, is done with. Any other is visited again in its turn. */
#pragma once

#include "base/os/thread.h"
#include "format/format.h"

/* Looks at the split of `request`, or if it has no summary, at the whole file. It has no schema, and `scratch` is freed
 * afterwards. */
typedef bool FileVisitor(void *state, Arena *scratch, const ReadRequest *request, Error *err);

/* Passes over a file that is empty, or that is damaged or gone where the options say to ignore it. */
MUST_USE bool inference_visit(Arena *arena, const FormatContext *context, FileSet files, size_t file,
                              FileVisitor *visit, void *state, Error *err);

typedef struct Inference {
    void *state;
    FileVisitor *visit;
    const FileSummary *(*summarize)(Arena *arena, const FormatContext *context, File *file, Error *err);
    /* A state that lives and grows in `arena`. It may borrow what never changes. */
    void *(*copy)(Arena *arena, const void *state);
    bool (*is_same)(const void *first, const void *second);
} Inference;

/* As inference_visit on each file in turn, but on the context's threads. With a NULL `order` they go as they are. */
MUST_USE bool inference_visit_all(Arena *arena, const FormatContext *context, FileSet files, const size_t *order,
                                  const Inference *inference, Error *err);
