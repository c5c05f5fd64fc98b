/* container.h: Avro's files: a header with the schema, then blocks of rows, each closed by the file's own marker. */
#pragma once

#include "base/memory/growable.h"
#include "format/format.h"
#include "record/avro/schema.h"

enum { AVRO_MARKER_SIZE = 16 };

#define AVRO_MAGIC "Obj\x01"

typedef struct AvroCodec AvroCodec;

/* One that this engine lacks is an error that names it. */
MUST_USE const AvroCodec *avro_codec_find(Str name, Error *err);
const char *avro_codec_name(const AvroCodec *codec);
/* Appends a block's rows in their stored form. */
MUST_USE bool avro_compress(const AvroCodec *codec, Str rows, Growable *out, Error *err);

typedef struct AvroFile {
    FileSummary summary;
    const AvroNode *schema;
    const AvroCodec *codec;
    char marker[AVRO_MARKER_SIZE];
    uint64_t first_block;
    /* What Spark recorded, if it wrote the file. */
    Str spark_version;
    Str spark_zone;
    bool has_legacy_datetime;
} AvroFile;

/* It leaves the summary empty. */
MUST_USE AvroFile *avro_read_header(Arena *arena, File *file, Error *err);
/* A member of a Format. The result is an AvroFile. */
MUST_USE const FileSummary *avro_summarize(Arena *arena, const FormatContext *context, File *file, Error *err);

/* Replaces `rows` with the encoded rows of the block at `*offset`, which moves to the next. */
MUST_USE bool avro_read_block(Arena *scratch, const AvroFile *avro, File *file, uint64_t *offset, int64_t *count,
                              Growable *rows, Error *err);
