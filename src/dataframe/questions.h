/* questions.h: what can be asked of a DataFrame without running it, and caching it. */
#pragma once

#include "dataframe/builder.h"

/* The URIs of the files that it would read. They last as long as the statement. */
MUST_USE bool dataframe_input_files(FrameBuilder *request, const Frame *frame, StrList *uris);
/* Equal for frames that give the same result by plan_same_result. */
uint64_t dataframe_semantic_hash(FrameBuilder *request, const Frame *frame);

/* Nothing is computed until the rows are used. `name` is for people. */
MUST_USE bool dataframe_persist(FrameBuilder *request, Frame *frame, Str name, StorageLevel level);
void dataframe_unpersist(FrameBuilder *request, const Frame *frame);
/* A level with no disk and no memory if it is not cached. */
StorageLevel dataframe_storage_level(FrameBuilder *request, const Frame *frame);
