/* stage_codec.h: a stage and its input blocks as bytes, which is all that another process needs to run its tasks. */
#pragma once

#include "rdd/executor.h"

/* The stage's inputs are complete. Of what lies behind them, only the shape is carried. */
MUST_USE bool stage_encode(Arena *scratch, const Stage *stage, Buffer *out, Error *err);
/* The input blocks are released with `arena`. */
MUST_USE Stage *stage_decode(ByteReader *in, const KindTable *kinds, Arena *arena, Error *err);

MUST_USE bool blocks_encode(BlockList blocks, Buffer *out, Error *err);
/* Adds to `blocks`, which the caller frees even after a failure. */
MUST_USE bool blocks_decode(ByteReader *in, Arena *arena, BlockList *blocks, Error *err);
