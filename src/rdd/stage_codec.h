/* stage_codec.h: a stage as bytes, for a process of the same build. Its partitions and its input blocks differ from
 * task to task, and are no part of them. */
#pragma once

#include "rdd/executor.h"

/* Each stage whose blocks `stage` reads, once. */
StageList stage_distinct_inputs(Arena *arena, const Stage *stage);

/* Of an input only the shape and the sink are carried. It is decoded with no blocks. */
MUST_USE bool stage_encode_input(const Stage *input, const KindTable *kinds, Buffer *out, Error *err);
MUST_USE Stage *stage_decode_input(ByteReader *in, const KindTable *kinds, Arena *arena, Error *err);

/* `inputs` are the stage's distinct ones. A kind that the table lacks is NOT_IMPLEMENTED. */
MUST_USE bool stage_encode(const Stage *stage, StageList inputs, const KindTable *kinds, Buffer *out, Error *err);
MUST_USE Stage *stage_decode(ByteReader *in, StageList inputs, const KindTable *kinds, Arena *arena, Error *err);
