/* block_codec.h: one block, with its schema, as bytes for another process of the same build. */
#pragma once

#include "rdd/block/block.h"

MUST_USE bool block_encode(Block *block, Buffer *out, Error *err);
/* A sealed block with no tag, which borrows nothing. The caller frees it. */
MUST_USE Block *block_decode(ByteReader *in, Arena *scratch, Error *err);
