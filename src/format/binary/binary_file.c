/* The format `binaryFile`: a row for each file, with all of its bytes. It is only read. */
#include "format/formats.h"

enum { PATH, MODIFIED, LENGTH, CONTENT, COLUMN_COUNT };

static const struct {
    const char *name;
    TypeId type;
} columns[] = {{.name = "path", .type = TYPE_STRING},
               {.name = "modificationTime", .type = TYPE_TIMESTAMP},
               {.name = "length", .type = TYPE_BIGINT},
               {.name = "content", .type = TYPE_BINARY}};

typedef struct BinaryReader {
    Arena *arena;
    ReadRequest request;
    bool is_read;
} BinaryReader;

static const Type *infer_schema(Arena *arena, UNUSED const FormatContext *context, UNUSED File *file,
                                UNUSED Error *err) {
    FieldList fields = {0};
    for (size_t at = 0; at < COLUMN_COUNT; at++) {
        list_push(arena, &fields,
                  (Field){.name = str_from(columns[at].name), .type = type_of(columns[at].type), .nullable = true});
    }
    return type_struct(arena, fields);
}

static const FileSummary *summarize(Arena *arena, UNUSED const FormatContext *context, File *file, UNUSED Error *err) {
    FileSummary summary = {.estimated_rows = 1, .rows_are_exact = true};
    list_push(arena, &summary.splits, (Split){.offset = 0, .size = file_status(file).size, .rows = 1});
    return arena_copy(arena, &summary, sizeof(summary));
}

static Reader *open_reader(Arena *arena, const ReadRequest *request, UNUSED Error *err) {
    return arena_copy(arena, &(BinaryReader){.arena = arena, .request = *request}, sizeof(BinaryReader));
}

static bool next(Reader *opaque, uint32_t *rows, UNUSED Error *err) {
    BinaryReader *reader = (BinaryReader *)opaque;
    *rows = !reader->is_read;
    reader->is_read = true;
    return true;
}

static const Vector *content_of(Arena *arena, File *file, Error *err) {
    uint64_t size = file_status(file).size;
    char *bytes =
        size <= VIEW_MAX_SIZE || error_limit(err, "The size of a file that is read as a single value", VIEW_MAX_SIZE)
            ? arena_try(arena, size, 1, err)
            : NULL;
    if (!bytes || !file_read(file, 0, bytes, size, err)) {
        return NULL;
    }
    Vector *content = vector_new(arena, type_of(TYPE_BINARY), 1);
    *(StringView *)content->values = view_make((Str){.data = bytes, .size = size});
    return content;
}

static const Vector *column(Reader *opaque, size_t position, UNUSED Selection selection, Error *err) {
    const BinaryReader *reader = (BinaryReader *)opaque;
    Arena *arena = reader->arena;
    File *file = reader->request.file;
    Field field = reader->request.schema->fields.items[reader->request.columns[position]];
    size_t kind = 0;
    while (kind < COLUMN_COUNT &&
           !(str_is_fold(field.name, columns[kind].name) && field.type->id == columns[kind].type)) {
        kind++;
    }
    const char *path = file_path(file);
    switch (kind) {
    case PATH: return value_str(arena, field.type, arena_format(arena, "%s%s", *path == '/' ? "file:" : "", path));
    case MODIFIED: return value_integer(arena, field.type, file_status(file).modified / 1000000 * 1000);
    case LENGTH: return value_integer(arena, field.type, file_status(file).size);
    case CONTENT: return content_of(arena, file, err);
    default: error_unsupported(err, "the column %.*s in the format binaryFile", STR_ARG(field.name)); return NULL;
    }
}

const Format binary_file_format = {
    .name = "binaryFile",
    .infer_schema = infer_schema,
    .summarize = summarize,
    .open_reader = open_reader,
    .next = next,
    .column = column,
};
