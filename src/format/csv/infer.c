/* infer.c: the columns of CSV files. As in Spark, the largest file names them, and with inferSchema all give types. */
#include "format/csv/kept_text.h"
#include "format/csv/reader.h"
#include "format/csv/source.h"
#include "format/text/inference.h"
#include "record/csv/values.h"

#include <stdlib.h>

/* Without inferSchema, so many headers are compared here. Each file's reader compares its own with its neighbours'. */
enum { MOST_COMPARED_HEADERS = 100 };

typedef struct CsvInference {
    Arena *arena;
    const CsvOptions *options;
    Semantics semantics;
    bool is_strict;
    /* From the first file that has a record. */
    FieldList columns;
    KeptText *kept; /* for each column */
    Str header;
    StrList names;
    const char *path;
} CsvInference;

typedef struct SizedFile {
    uint64_t size;
    size_t file;
} SizedFile;

static int compare_sizes(const void *left, const void *right) {
    const SizedFile *a = left, *b = right;
    if (a->size != b->size) {
        return a->size > b->size ? -1 : 1;
    }
    return a->file < b->file ? -1 : 1;
}

static bool name_columns(CsvInference *inference, const CsvSource *source, const Line *first, Error *err) {
    const CsvOptions *options = &source->options;
    Arena *arena = inference->arena;
    CsvShape shape = csv_split(options, source->reporter->scratch, first->text, NULL, 0);
    if (shape.count > CSV_MAX_COLUMNS) {
        return error_limit(err, "The number of columns", CSV_MAX_COLUMNS);
    }
    inference->header = arena_str(arena, first->text);
    inference->path = arena_str(arena, str_from(file_path(source->reporter->file))).data;
    StrList names = inference->names = csv_split_all(options, arena, inference->header);
    inference->columns =
        csv_columns(options, arena, inference->semantics, options->header ? names.items : NULL, names.count);
    inference->kept = ARENA_ARRAY(arena, KeptText, names.count);
    for (size_t at = 0; options->header && at < names.count; at++) {
        if (str_trim(names.items[at]).size < names.items[at].size) {
            reporter_line(source->reporter, first->number,
                          "the name '%s' has leading or trailing spaces. Set the options ignoreLeadingWhiteSpace and "
                          "ignoreTrailingWhiteSpace to true to drop them",
                          reporter_excerpt(source->reporter, names.items[at]));
        }
    }
    return csv_check_limits(source, first, shape, names, err);
}

static void widen_types(CsvInference *inference, const CsvSource *source, const Line *record, StrList fields) {
    Arena *scratch = source->reporter->scratch;
    csv_split(&source->options, scratch, record->text, fields.items, fields.count);
    for (uint32_t column = 0; column < inference->columns.count; column++) {
        uint32_t field = table_field_of(&source->head, column);
        const Type **type = &inference->columns.items[column].type;
        KeptText *kept = &inference->kept[column];
        if (field == FIELD_MISSING || !fields.items[field].size) {
            continue;
        }
        if (UNLIKELY(kept->sampled < KEPT_TEXT_SAMPLE)) {
            kept_text_sample(kept, fields.items[field]);
        }
        if ((*type)->id != TYPE_STRING) {
            *type = csv_infer_type(&source->options, scratch, *type, fields.items[field]);
            if (UNLIKELY((*type)->id == TYPE_STRING)) {
                kept_text_blame(kept, inference->arena, source->reporter, record, fields.items[field]);
            }
        }
    }
}

/* Spark leaves out every line that equals the header which named the columns, and so takes another header for values.
 * With multiLine, it leaves out the first record of each file. */
static bool infer_types(CsvInference *inference, Arena *scratch, const CsvSource *source, Str own_header, Lines records,
                        Error *err) {
    const CsvOptions *options = &source->options;
    size_t width = MAX(inference->columns.count, source->head.names.count);
    StrList fields = {.items = ARENA_ARRAY(scratch, Str, width), .count = width};
    bool drops_own = options->record.multi_line || source->head.is_repaired;
    bool starts_file = lines_start_file(source->lines);
    Str header = inference->header;
    if (drops_own) {
        header = starts_file ? arena_str(scratch, records.items[0].text) : own_header;
    }
    bool drops_repeats = options->header && !options->record.multi_line;
    for (size_t first = options->header && drops_own && starts_file; records.count; first = 0) {
        for (const Line *record = records.items + first; record < records.items + records.count; record++) {
            if (!drops_repeats || !str_equal(record->text, header)) {
                widen_types(inference, source, record, fields);
            }
        }
        if (!csv_source_next(source, BATCH_ROWS, &records, err)) {
            return false;
        }
    }
    return true;
}

static bool compares_headers(const CsvInference *inference) {
    return inference->is_strict && inference->options->header && !inference->options->names_enforcement;
}

/* For a later split of a file whose head was repaired. */
static bool peek_header(Arena *scratch, const CsvSource *source, Str *header, Error *err) {
    Lines first = {0};
    if (source->head.is_repaired && !lines_start_file(source->lines) && !lines_peek(source->lines, &first, err)) {
        return false;
    }
    for (const Line *line = first.items; line < first.items + first.count; line++) {
        if (line->number == source->head.line) {
            *header = arena_str(scratch, line->text);
        }
    }
    return true;
}

static bool visit_file(void *state, Arena *scratch, const ReadRequest *request, Error *err) {
    CsvInference *inference = state;
    bool is_first = !inference->columns.count;
    bool names_columns = is_first || (request->split > 0 && strcmp(inference->path, file_path(request->file)) == 0);
    FieldList known = names_columns ? (FieldList){0} : inference->columns;
    const CsvSource *source = csv_source_open(scratch, request, inference->options, known, inference->is_strict, err);
    Str header = inference->header;
    Lines records;
    if (!source || !peek_header(scratch, source, &header, err) || !csv_source_next(source, 1, &records, err)) {
        return false;
    }
    if (!records.count) {
        return true;
    }
    if (is_first && !name_columns(inference, source, records.items, err)) {
        return false;
    }
    if (!is_first && request->split == 0 && compares_headers(inference) && !source->head.has_declared_names &&
        !csv_check_related(source, inference->names, inference->path, err)) {
        return false;
    }
    return !inference->options->infers_types || infer_types(inference, scratch, source, header, records, err);
}

static bool needs_header(const CsvInference *inference, size_t visited) {
    return !inference->columns.count || (compares_headers(inference) && visited < MOST_COMPARED_HEADERS);
}

static void *copy_inference(Arena *arena, const void *state) {
    const CsvInference *original = state;
    CsvInference *copy = arena_copy(arena, original, sizeof(*original));
    size_t count = original->columns.count;
    copy->arena = arena;
    copy->columns =
        (FieldList){.items = arena_copy(arena, original->columns.items, count * sizeof(Field)), .count = count};
    copy->kept = arena_copy(arena, original->kept, count * sizeof(KeptText));
    return copy;
}

static bool is_same_inference(const void *first, const void *second) {
    const CsvInference *a = first, *b = second;
    bool is_same = a->columns.count == b->columns.count;
    for (size_t at = 0; is_same && at < a->columns.count; at++) {
        is_same = a->kept[at].sampled == b->kept[at].sampled &&
                  type_equal(a->columns.items[at].type, b->columns.items[at].type);
    }
    return is_same;
}

/* The largest first. */
static const size_t *files_by_size(Arena *arena, FileSet files) {
    SizedFile *sized = ARENA_ARRAY(arena, SizedFile, files.count);
    for (size_t file = 0; file < files.count; file++) {
        sized[file] = (SizedFile){.size = files.size(files.context, file), .file = file};
    }
    qsort(sized, files.count, sizeof(SizedFile), compare_sizes);
    size_t *order = ARENA_ARRAY(arena, size_t, files.count);
    for (size_t at = 0; at < files.count; at++) {
        order[at] = sized[at].file;
    }
    return order;
}

static bool visit_files(CsvInference *inference, const FormatContext *context, FileSet files, Error *err) {
    const size_t *order = files_by_size(inference->arena, files);
    if (inference->options->infers_types) {
        Inference visitor = {.state = inference,
                             .visit = visit_file,
                             .summarize = csv_summarize,
                             .copy = copy_inference,
                             .is_same = is_same_inference};
        return inference_visit_all(inference->arena, context, files, order, &visitor, err);
    }
    for (size_t at = 0; at < files.count && needs_header(inference, at); at++) {
        if (!inference_visit(inference->arena, context, files, order[at], visit_file, inference, err)) {
            return false;
        }
    }
    return true;
}

const Type *csv_infer_schema(Arena *arena, const FormatContext *context, FileSet files, Error *err) {
    const CsvOptions *options =
        csv_options_parse(arena, context->options, context->semantics, PATTERN_FOR_PARSING, err);
    if (!options) {
        return NULL;
    }
    CsvInference inference = {.arena = arena,
                              .options = options,
                              .semantics = context->semantics,
                              .is_strict = record_is_strict(&options->record, context->semantics, NULL)};
    if (!visit_files(&inference, context, files, err)) {
        return NULL;
    }
    for (size_t column = 0; column < inference.columns.count; column++) {
        kept_text_warn(&inference.kept[column], inference.columns.items[column].name, context->warnings);
    }
    return csv_finish_schema(arena, type_struct(arena, inference.columns));
}
