/* write_schema_json.c: a type in the JSON form that Spark keeps in a file's metadata. */
#include "format/parquet/write_schema.h"

/* The types whose name here is not the one that DESCRIBE shows. */
static const char *const json_names[TYPE_ID_COUNT] = {
    [TYPE_TINYINT] = "byte", [TYPE_SMALLINT] = "short", [TYPE_INT] = "integer", [TYPE_BIGINT] = "long"};

static void append_quoted(Buffer *out, Str text) {
    buffer_append_char(out, '"');
    for (size_t at = 0; at < text.size; at++) {
        unsigned char byte = (unsigned char)text.data[at];
        if (byte < ' ') {
            buffer_format(out, "\\u%04x", byte);
            continue;
        }
        if (byte == '"' || byte == '\\') {
            buffer_append_char(out, '\\');
        }
        buffer_append_char(out, (char)byte);
    }
    buffer_append_char(out, '"');
}

static void append_fields(Buffer *out, FieldList fields) {
    for (size_t at = 0; at < fields.count; at++) {
        const Field *field = &fields.items[at];
        buffer_append_text(out, at ? ",{\"name\":" : "{\"name\":");
        append_quoted(out, field->name);
        buffer_append_text(out, ",\"type\":");
        write_schema_json(field->type, out);
        buffer_append_text(out, ",\"nullable\":true,\"metadata\":{");
        if (field->comment.data) {
            buffer_append_text(out, "\"comment\":");
            append_quoted(out, field->comment);
        }
        buffer_append_text(out, "}}");
    }
}

void write_schema_json(const Type *type, Buffer *out) {
    if (type->id == TYPE_STRUCT) {
        buffer_append_text(out, "{\"type\":\"struct\",\"fields\":[");
        append_fields(out, type->fields);
        buffer_append_text(out, "]}");
    } else if (type->id == TYPE_ARRAY) {
        buffer_append_text(out, "{\"type\":\"array\",\"elementType\":");
        write_schema_json(type_child(type, 0), out);
        buffer_append_text(out, ",\"containsNull\":true}");
    } else if (type->id == TYPE_MAP) {
        buffer_append_text(out, "{\"type\":\"map\",\"keyType\":");
        write_schema_json(type_child(type, 0), out);
        buffer_append_text(out, ",\"valueType\":");
        write_schema_json(type_child(type, 1), out);
        buffer_append_text(out, ",\"valueContainsNull\":true}");
    } else {
        append_quoted(out, json_names[type->id] ? str_from(json_names[type->id]) : type_name(out->arena, type));
    }
}
