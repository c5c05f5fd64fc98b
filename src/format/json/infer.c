/* infer.c: the columns of JSON files, from every record of each. */
#include "record/json/infer.h"
#include "format/json/json.h"
#include "format/json/source.h"
#include "format/text/inference.h"

typedef struct JsonInference {
    Arena *arena;
    const JsonOptions *options;
    bool is_strict;
    Shape root;
    bool has_repaired_file; /* one that only a strict reader can read */
    Error *first_malformed; /* as a doubt; NULL while there is none */
} JsonInference;

/* Whether a valid value is an object, NULL, or an array of those. */
static bool holds_rows(JsonCursor cursor) {
    char opener = json_peek(&cursor);
    if (opener != '[') {
        return opener == '{' || opener == 'n';
    }
    json_enter(&cursor);
    for (bool first = true; json_next_item(&cursor, first); first = false) {
        if (json_peek(&cursor) != '{' && json_peek(&cursor) != 'n') {
            return false;
        }
        json_skip(&cursor);
    }
    return true;
}

static bool infer_rows(JsonInference *inference, JsonCursor *cursor, Error *err) {
    if (json_peek(cursor) != '[') {
        return json_infer(inference->arena, inference->options, cursor, &inference->root, err);
    }
    json_enter(cursor);
    for (bool first = true; json_next_item(cursor, first); first = false) {
        if (!json_infer(inference->arena, inference->options, cursor, &inference->root, err)) {
            return false;
        }
    }
    return true;
}

static bool add_malformed(JsonInference *inference, const JsonSource *source, uint64_t line, Error *err) {
    const RecordOptions *options = &inference->options->record;
    if (options->mode == MODE_DROP_MALFORMED) {
        return true;
    }
    if (options->mode == MODE_FAIL_FAST) {
        return reporter_failure(source->reporter, line, err,
                                "[MALFORMED_RECORD_IN_PARSING] a record is not a JSON object");
    }
    if (inference->is_strict && !inference->first_malformed) {
        Error doubt;
        if (!reporter_doubt(
                source->reporter, line, "Repair the record, or declare the columns", &doubt,
                "a record is not a JSON object, and with a column for it, a file that is indented or compressed "
                "under a plain name could not be read")) {
            inference->first_malformed = arena_copy(inference->arena, &doubt, sizeof(doubt));
        }
    }
    Shape *corrupt = shape_field(inference->arena, &inference->root, options->corrupt_column, err);
    if (corrupt) {
        shape_add_scalar(corrupt, type_of(TYPE_STRING));
    }
    return corrupt;
}

static bool infer_record(JsonInference *inference, const JsonSource *source, const Line *record, Error *err) {
    JsonCursor cursor = json_source_cursor(source, record->text);
    if (!cursor.fault && json_at_end(&cursor)) {
        return true;
    }
    JsonCursor check = cursor;
    if (json_peek(&check) == '{' && json_fits_shape(inference->options, &check, &inference->root) &&
        check.next == check.end) {
        return true;
    }
    check = cursor;
    json_skip(&check);
    const char *fault = check.fault;
    bool fits = !fault && holds_rows(cursor);
    if ((fault || (fits && check.next < check.end)) && !json_check_record(source, record, &check, err)) {
        return false;
    }
    return fits ? infer_rows(inference, &cursor, err)
                : add_malformed(inference, source, reporter_line_number_at(record, fault), err);
}

static bool visit_file(void *state, Arena *scratch, const ReadRequest *request, Error *err) {
    JsonInference *inference = state;
    LineLayout layout = json_layout(inference->options, inference->is_strict);
    JsonSource *source = json_source_open(scratch, request, inference->options, &layout, err);
    if (!source) {
        return false;
    }
    inference->has_repaired_file |= source->is_indented || lines_are_disguised(source->lines);
    bool ok = true;
    for (Lines records = {.count = 1}; ok && records.count;) {
        ok = json_source_next(source, BATCH_ROWS, &records, err);
        for (size_t at = 0; ok && at < records.count; at++) {
            ok = infer_record(inference, source, &records.items[at], err);
        }
    }
    return ok;
}

static void *copy_inference(Arena *arena, const void *state) {
    JsonInference *copy = arena_copy(arena, state, sizeof(JsonInference));
    copy->arena = arena;
    copy->root = *shape_copy(arena, &copy->root);
    return copy;
}

static bool is_same_inference(const void *first, const void *second) {
    const JsonInference *a = first, *b = second;
    return a->has_repaired_file == b->has_repaired_file && a->first_malformed == b->first_malformed &&
           shape_is_same(&a->root, &b->root);
}

const Type *json_infer_schema(Arena *arena, const FormatContext *context, FileSet files, Error *err) {
    const JsonOptions *options = json_file_options(arena, context, err);
    if (!options) {
        return NULL;
    }
    JsonInference inference = {.arena = arena,
                               .options = options,
                               .is_strict = record_inference_is_strict(&options->record, context->semantics),
                               .root = {.id = TYPE_STRUCT}};
    Inference visitor = {.state = &inference,
                         .visit = visit_file,
                         .summarize = json_summarize,
                         .copy = copy_inference,
                         .is_same = is_same_inference};
    if (!inference_visit_all(arena, context, files, NULL, &visitor, err)) {
        return NULL;
    }
    /* A reader cannot tell an inferred corrupt-record column from a declared one, and is not strict beside either. */
    if (inference.first_malformed && inference.has_repaired_file) {
        *err = *inference.first_malformed;
        return NULL;
    }
    return shape_type(arena, &inference.root);
}
