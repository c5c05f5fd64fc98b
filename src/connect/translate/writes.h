/* writes.h: DataFrame.write and DataFrame.writeTo. `rows` is the resolved plan of the DataFrame. */
#pragma once

#include "connect/translate/translate.h"

MUST_USE bool write_frame(FrameBuilder *request, const Wire__Write *message, const Plan *rows);
MUST_USE bool write_frame_to(FrameBuilder *request, const Wire__WriteTo *message, const Plan *rows);

/* Sets the options, of which `path` is the location unless there is one. */
void translate_definition_options(Arena *arena, Definition *definition, Options options);

/* merges.c. `rows` are those of `source`. */
MUST_USE bool merge_frame(FrameBuilder *request, const Wire__Merge *message, Frame *source, const Plan *rows);
MUST_USE bool translate_overwrite_where(FrameBuilder *request, const Wire__WriteTo *message, const Plan *rows);
