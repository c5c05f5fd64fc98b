/* Puts NULLs among a column's values, assembles nested columns, and chooses the conversion of one stored as another
 * type. */
#include "format/orc/column_reader.h"

#include "vector/builder.h"
#include "vector/mask.h"

void column_reader_stream(const ColumnReader *reader, OrcStreamKind kind, OrcStream *stream) {
    StripeContext *context = reader->context;
    ByteRange range = context->columns[reader->stored->column].streams[kind];
    orc_stream_init(stream, context->arena, &context->source, range, reader->name);
    file_expect(context->source.file, range.offset, range.size);
}

IntegerDecoder *column_reader_integers(const ColumnReader *reader, OrcStreamKind kind, bool is_signed) {
    IntegerDecoder *decoder = arena_allocate(reader->context->arena, sizeof(*decoder));
    column_reader_stream(reader, kind, &decoder->stream);
    decoder->is_signed = is_signed;
    decoder->is_version_2 = reader->context->columns[reader->stored->column].encoding >= ORC_DIRECT_V2;
    decoder->left_count = 0;
    return decoder;
}

static const Vector *read_all(ColumnReader *reader, const Type *type, Arena *scratch, uint32_t count, Error *err) {
    const Vector *values =
        reader && count ? column_reader_read(reader, scratch, count, (Selection){.rows = NULL, .count = count}, err)
                        : vector_new_nulls(scratch, type, count);
    return values ? vector_flatten(scratch, values) : NULL;
}

static const Vector *read_structs(ColumnReader *reader, Arena *scratch, uint32_t count, Error *err) {
    Vector *structs = vector_new(scratch, reader->type, count);
    for (size_t at = 0; at < reader->type->fields.count; at++) {
        if (!(structs->children[at] =
                  read_all(reader->children[at], type_child(reader->type, at), scratch, count, err))) {
            return NULL;
        }
    }
    return structs;
}

/* Room is taken only as the items turn out to be there, whatever the lengths claim. */
static const Vector *read_items(ColumnReader *reader, const Type *type, Arena *scratch, uint32_t count, Error *err) {
    if (count <= BATCH_ROWS) {
        return read_all(reader, type, scratch, count, err);
    }
    VectorBuilder *items = builder_new(scratch, type);
    Arena *piece_arena = arena_child(scratch);
    for (uint32_t size; count > 0; count -= size) {
        size = MIN(count, BATCH_ROWS);
        const Vector *piece = read_all(reader, type, piece_arena, size, err);
        if (!piece || !builder_append_range(items, piece, 0, size, err)) {
            return NULL;
        }
        arena_reset(piece_arena);
    }
    return builder_vector(items);
}

static const Vector *read_lists(ColumnReader *reader, Arena *scratch, uint32_t count, Error *err) {
    int64_t *sizes = arena_allocate(scratch, (count + ORC_LONGEST_RUN) * sizeof(*sizes));
    if (!orc_read_integers(reader->integers, sizes, count, err)) {
        return NULL;
    }
    Vector *lists = vector_new(scratch, reader->type, count);
    uint32_t total = 0;
    for (uint32_t row = 0; row < count; total += (uint32_t)sizes[row++]) {
        if ((uint64_t)sizes[row] > INT32_MAX - total) {
            orc_stream_corrupt(&reader->integers->stream, "the lists are too long", err);
            return NULL;
        }
        ((ListEntry *)lists->values)[row] = (ListEntry){.offset = total, .size = (uint32_t)sizes[row]};
    }
    for (size_t at = 0; at < reader->type->fields.count; at++) {
        if (!(lists->children[at] =
                  read_items(reader->children[at], type_child(reader->type, at), scratch, total, err))) {
            return NULL;
        }
    }
    return lists;
}

static bool open_column(StripeContext *context, const OrcType *stored, const Type *type, Str name,
                        ColumnReader **reader, Error *err);

static bool open_nested(ColumnReader *reader, Error *err) {
    StripeContext *context = reader->context;
    const OrcType *stored = reader->stored;
    FieldList fields = reader->type->fields;
    reader->stored_type = reader->type;
    reader->children = ARENA_ARRAY(context->arena, ColumnReader *, fields.count);
    reader->read_values = stored->kind == ORC_STRUCT ? read_structs : read_lists;
    reader->integers = stored->kind == ORC_STRUCT ? NULL : column_reader_integers(reader, ORC_LENGTH, false);
    bool ok = true;
    for (size_t at = 0; ok && at < fields.count; at++) {
        ok = stored->kind == ORC_STRUCT ? column_reader_open_field(context, stored, &fields.items[at], SIZE_MAX,
                                                                   reader->name, &reader->children[at], err)
                                        : open_column(context, stored->children.items[at], fields.items[at].type,
                                                      reader->name, &reader->children[at], err);
    }
    return ok;
}

static bool is_nested_alike(const OrcType *stored, const Type *type) {
    switch (type->id) {
    case TYPE_ARRAY: return stored->kind == ORC_LIST;
    case TYPE_MAP: return stored->kind == ORC_MAP;
    case TYPE_STRUCT: return stored->kind == ORC_STRUCT;
    default: return false;
    }
}

/* Spark keeps intervals and timestamps without a zone in integers, so either may be read as the other. */
static const Type *type_of_values(const OrcType *stored, const Type *inferred, const Type *wanted) {
    if (stored->kind != ORC_INT && stored->kind != ORC_LONG) {
        return inferred;
    }
    const Type *integer = type_of(stored->kind == ORC_INT ? TYPE_INT : TYPE_BIGINT);
    bool wants_named = type_is_interval(wanted) || wanted->id == TYPE_TIMESTAMP_NTZ;
    if (wants_named && wanted->storage == integer->storage) {
        return wanted;
    }
    return type_is_numeric(wanted) ? integer : inferred;
}

static OrcConversion *open_conversion(const ColumnReader *reader) {
    const StripeContext *context = reader->context;
    OrcConversion *conversion = ARENA_NEW(context->arena, OrcConversion);
    *conversion = (OrcConversion){
        .context = &context->format,
        .type = reader->type,
        .clock = reader->stored->kind == ORC_INSTANT ? zone_utc() : zone_system(),
        .column = reader->name,
        .unparsed = {.file = str_from(file_path(context->source.file)), .split = context->offset},
    };
    return conversion;
}

static bool open_leaf(ColumnReader *reader, Error *err) {
    const char *path = file_path(reader->context->source.file);
    const Type *stored = orc_sql_type(reader->context->arena, reader->stored, err);
    if (!stored) {
        return error_in(err, "file %s, column %.*s", path, STR_ARG(reader->name));
    }
    reader->stored_type = type_of_values(reader->stored, stored, reader->type);
    if (type_is_nested(stored) || !orc_can_convert(reader->stored_type, reader->type)) {
        return error_set(err, ERR_ORC_TYPE_MISMATCH, param_text("path", path), param_str("column", reader->name),
                         param_type("actualType", stored), param_type("expectedType", reader->type));
    }
    if (!value_reader_open(reader, err)) {
        return false;
    }
    reader->conversion = type_equal(reader->stored_type, reader->type) ? NULL : open_conversion(reader);
    return true;
}

/* A NULL `stored` gives no reader and no error. */
static bool open_column(StripeContext *context, const OrcType *stored, const Type *type, Str name,
                        ColumnReader **reader, Error *err) {
    *reader = NULL;
    if (!stored || type->id == TYPE_NULL) {
        return true;
    }
    ColumnReader *column = *reader = ARENA_NEW(context->arena, ColumnReader);
    *column = (ColumnReader){.context = context, .stored = stored, .name = name, .type = type};
    if (context->columns[stored->column].streams[ORC_PRESENT].size > 0) {
        column->present = ARENA_NEW(context->arena, ByteDecoder);
        column_reader_stream(column, ORC_PRESENT, &column->present->stream);
    }
    return is_nested_alike(stored, type) ? open_nested(column, err) : open_leaf(column, err);
}

bool column_reader_open_field(StripeContext *context, const OrcType *parent, const Field *field, size_t position,
                              Str name, ColumnReader **reader, Error *err) {
    bool ambiguous;
    const OrcType *stored = orc_find_field(parent, field->name, position, &context->format, &ambiguous);
    if (ambiguous) {
        return error_set(err, ERR_AMBIGUOUS_STORED_FIELD, param_text("path", file_path(context->source.file)),
                         param_str("name", field->name));
    }
    return open_column(context, stored, field->type, name, reader, err);
}

/* A NULL entry takes the slot of a neighbour's value. */
static const Vector *spread_values(Arena *scratch, const Vector *values, const uint8_t *present, uint32_t count,
                                   Selection selection) {
    uint32_t *slots = arena_allocate(scratch, count * sizeof(*slots));
    uint8_t *chosen = arena_allocate(scratch, count);
    for (uint32_t row = 0, before = 0; row < count; before += present[row++]) {
        slots[row] = MIN(before, values->count - 1);
    }
    for (uint32_t at = 0; selection.rows && at < selection.count; at++) {
        slots[at] = slots[selection.rows[at]];
        chosen[at] = present[selection.rows[at]];
    }
    Selection picks = {.rows = slots, .count = selection.count};
    Vector *spread = values->form == VECTOR_FLAT
                         ? vector_gather(scratch, values, picks)
                         : arena_copy(scratch, vector_select(scratch, values, picks), sizeof(Vector));
    uint64_t *validity = ARENA_ARRAY(scratch, uint64_t, bitmap_words(selection.count));
    mask_from_bytes(validity, selection.rows ? chosen : present, selection.count);
    for (size_t word = 0; spread->validity && word < bitmap_words(selection.count); word++) {
        validity[word] &= spread->validity[word];
    }
    spread->validity = validity;
    return spread;
}

const Vector *column_reader_read(ColumnReader *reader, Arena *scratch, uint32_t count, Selection selection,
                                 Error *err) {
    uint32_t value_count = count;
    uint8_t *present = reader->present ? arena_allocate(scratch, count + ORC_LONGEST_RUN) : NULL;
    if (present) {
        if (!orc_read_booleans(reader->present, present, count, err)) {
            return NULL;
        }
        value_count = 0;
        for (uint32_t row = 0; row < count; row++) {
            value_count += present[row];
        }
    }
    if (value_count == 0) {
        return vector_new_nulls(scratch, reader->type, selection.count);
    }
    const Vector *values = reader->read_values(reader, scratch, value_count, err);
    if (!values) {
        return NULL;
    }
    values = value_count < count ? spread_values(scratch, values, present, count, selection)
                                 : vector_select(scratch, values, selection);
    return reader->conversion ? orc_convert(reader->conversion, scratch, values, err) : values;
}
