/* part_files.c: an RDD that has no rows, and writes its parent's. */
#include "exec/python/part_files.h"

#include "base/os/uuid.h"
#include "exec/lower.h"
#include "rdd/materialize.h"
#include "rdd/scheduler.h"

typedef struct PartFiles {
    Str folder;
    Str suffix; /* it names the codec, if there is one */
} PartFiles;

typedef struct PartWriter {
    Consumer consumer;
    File *file;
    const FileCodec *codec;
    Growable compressed;
    bool is_empty;
} PartWriter;

static Str part_name(Arena *arena, const PartFiles *files, uint32_t partition) {
    return arena_format(arena, "part-%05u%.*s", partition, STR_ARG(files->suffix));
}

static bool write_piece(PartWriter *writer, Str piece, Error *err) {
    writer->is_empty = false;
    if (writer->codec) {
        writer->compressed.size = 0;
        if (!file_codec_compress(writer->codec, piece, &writer->compressed, err)) {
            return false;
        }
        piece = growable_str(&writer->compressed);
    }
    return file_write(writer->file, piece.data, piece.size, err);
}

static bool writer_consume(Consumer *self, const Batch *batch, Error *err) {
    for (uint32_t row = 0; row < batch->rows; row++) {
        if (!write_piece((PartWriter *)self, vector_str_at(batch->columns[0], row), err)) {
            return false;
        }
    }
    return true;
}

static bool write_part(Operator *self, Arena *arena, uint32_t partition, Error *err) {
    const PartFiles *files = self->rdd->parameters;
    Str path = path_join(arena, files->folder, part_name(arena, files, partition));
    Str id;
    if (!uuid_random(arena, &id, err)) {
        return false;
    }
    /* On a cluster two attempts may run at once, so a file gets its name only when it is whole. */
    Str attempt = path_join(arena, files->folder, arena_format(arena, ".attempt-%s", id.data));
    PartWriter *writer = ARENA_NEW(arena, PartWriter);
    *writer = (PartWriter){.consumer = {.consume = writer_consume},
                           .file = file_create(attempt.data, err),
                           .codec = file_codec_of_path(path),
                           .is_empty = true};
    growable_init(&writer->compressed, arena);
    /* A compressed file has a header even if it has no data. */
    bool ok = writer->file && operator_compute_parent(self, 0, partition, &writer->consumer, err) &&
              (!writer->is_empty || write_piece(writer, STR(""), err)) && file_sync(writer->file, err);
    file_close(writer->file);
    return ok && path_rename(attempt.data, path.data, err);
}

static bool part_file_compute(Operator *self, uint32_t partition, UNUSED Consumer *out, Error *err) {
    Arena *arena = arena_child(self->arena);
    bool ok = write_part(self, arena, partition, err);
    arena_free(arena);
    return ok;
}

static bool encode_files(const void *parameters, Buffer *out, UNUSED Error *err) {
    const PartFiles *files = parameters;
    buffer_put_str(out, files->folder);
    buffer_put_str(out, files->suffix);
    return true;
}

static const void *decode_files(ByteReader *in, Arena *arena, UNUSED Error *err) {
    PartFiles *files = ARENA_NEW(arena, PartFiles);
    files->folder = bytes_get_str(in, arena);
    files->suffix = bytes_get_str(in, arena);
    return files;
}

const RddKind part_file_rdd = {.name = "part file",
                               .codec = &(const ParameterCodec){.encode = encode_files, .decode = decode_files},
                               .compute = part_file_compute};

bool part_files_write(Arena *arena, const Run *run, const Rdd *contents, Str folder, const FileCodec *codec,
                      StrList *names, Error *err) {
    ASSERT(contents->schema->fields.count == 1 && type_child(contents->schema, 0)->id == TYPE_BINARY);
    PartFiles files = {.folder = folder, .suffix = str_from(file_codec_suffix(codec))};
    *names = (StrList){0};
    for (uint32_t partition = 0; partition < contents->partition_count; partition++) {
        list_push(arena, names, part_name(arena, &files, partition));
    }
    Arena *job = arena_child(arena);
    Rdd writing = {.kind = &part_file_rdd,
                   .parameters = arena_copy(arena, &files, sizeof(files)),
                   .schema = type_struct(arena, (FieldList){0}),
                   .partition_count = contents->partition_count,
                   .dependencies = dependency_list(arena, dependency_one_to_one(contents))};
    Stage *stage = stage_new(job, rdd_make(arena, writing), &materialize_sink, NULL, 1);
    stage->task_per_partition = true; /* so that a failure repeats only its own partition */
    bool ok = arena_check(arena, err) && scheduler_run(run, stage, err);
    arena_free(job);
    return ok;
}
