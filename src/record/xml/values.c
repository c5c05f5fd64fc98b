/* values.c: the options, and reading elements into vectors. */
#include "record/xml/values.h"

#include "record/java_values.h"
#include "record/plain_values.h"
#include "vector/value_text.h"

static const OptionRule rules[] = {
    {.names = "rowTag rootTag declaration arrayElementName attributePrefix valueTag nullValue wildcardColName indent",
     .treatment = OPTION_HONOURED},
    {.names =
         "excludeAttribute ignoreSurroundingSpaces ignoreNamespace inferSchema preferDate prefersDecimal validateName "
         "useLegacyXMLParser",
     .treatment = OPTION_HONOURED,
     .type = OPTION_FLAG},
    {.names = "multiLine",
     .treatment = OPTION_REFUSED,
     .type = OPTION_FLAG,
     .only = OPTIONS_FOR_READING,
     .unless = "true",
     .feature = "XML with a document on each line"},
    {.names = "rowValidationXSDPath",
     .treatment = OPTION_REFUSED,
     .only = OPTIONS_FOR_READING,
     .feature = "validation by an XML schema"},
};

const OptionTable xml_option_table = {.rules = rules, .count = COUNT_OF(rules), .includes = {&record_option_table}};

const XmlOptions *xml_options_parse(Arena *arena, Options options, Semantics semantics, PatternUse use, Error *err) {
    XmlOptions *xml = ARENA_NEW(arena, XmlOptions);
    *xml = (XmlOptions){.semantics = semantics,
                        .attribute_prefix = option_text(options, "attributePrefix", "_"),
                        .value_name = option_text(options, "valueTag", "_VALUE"),
                        .wildcard_name = option_text(options, "wildcardColName", "xs_any"),
                        .null_text = options_get(options, "nullValue"),
                        .trims = true,
                        .infers_types = true,
                        .prefers_dates = true,
                        .checks_names = true,
                        .row_name = str_trim(option_text(options, "rowTag", "ROW")),
                        .item_name = option_text(options, "arrayElementName", "item"),
                        .indent = option_text(options, "indent", "    ")};
    bool ok = option_flag(options, "ignoreSurroundingSpaces", &xml->trims, err) &&
              option_flag(options, "excludeAttribute", &xml->drops_attributes, err) &&
              option_flag(options, "ignoreNamespace", &xml->drops_prefixes, err) &&
              option_flag(options, "inferSchema", &xml->infers_types, err) &&
              option_flag(options, "prefersDecimal", &xml->prefers_decimals, err) &&
              option_flag(options, "preferDate", &xml->prefers_dates, err) &&
              option_flag(options, "validateName", &xml->checks_names, err) &&
              option_flag(options, "useLegacyXMLParser", &xml->parses_rows_alone, err) &&
              record_options_parse(arena, options, semantics, use, &xml->record, err);
    xml->prefers_dates &= !semantics_has(semantics, WITH_LEGACY_TIME_PARSER);
    return ok ? xml : NULL;
}

static Str local_name(const XmlOptions *options, Str name) {
    size_t colon = options->drops_prefixes ? str_find(name, STR(":")) : SIZE_MAX;
    return colon == SIZE_MAX ? name : str_slice(name, colon + 1, name.size);
}

XmlNodes xml_members(const XmlOptions *options, Arena *arena, const XmlNode *element) {
    XmlNodes members = {0};
    for (size_t at = 0; !options->drops_attributes && at < element->attributes.count; at++) {
        XmlNode attribute = element->attributes.items[at];
        attribute.name = arena_format(arena, "%.*s%.*s", STR_ARG(options->attribute_prefix),
                                      STR_ARG(local_name(options, attribute.name)));
        list_push(arena, &members, attribute);
    }
    for (size_t at = 0; at < element->children.count; at++) {
        XmlNode child = element->children.items[at];
        if (child.name.data || str_trim(child.text).size) {
            child.name = child.name.data ? local_name(options, child.name) : options->value_name;
            list_push(arena, &members, child);
        }
    }
    return members;
}

Str xml_plain_text(const XmlOptions *options, Arena *arena, const XmlNode *member) {
    Buffer text = {.arena = arena};
    buffer_append(&text, member->text);
    for (size_t at = 0; at < member->children.count; at++) {
        if (member->children.items[at].name.data) {
            return (Str){0};
        }
        buffer_append(&text, member->children.items[at].text);
    }
    return options->trims ? str_trim(buffer_str(&text)) : buffer_str(&text);
}

/* As Spark spells it, with nothing escaped. */
static void append_contents(const XmlNode *element, Buffer *out) {
    for (size_t at = 0; at < element->children.count; at++) {
        const XmlNode *child = &element->children.items[at];
        if (!child->name.data) {
            buffer_append(out, child->text);
            continue;
        }
        buffer_format(out, "<%.*s", STR_ARG(child->name));
        for (size_t other = 0; other < child->attributes.count; other++) {
            const XmlNode *attribute = &child->attributes.items[other];
            buffer_format(out, " %.*s=\"%.*s\"", STR_ARG(attribute->name), STR_ARG(attribute->text));
        }
        buffer_append_char(out, '>');
        append_contents(child, out);
        buffer_format(out, "</%.*s>", STR_ARG(child->name));
    }
}

static bool parse_scalar(const XmlOptions *options, Arena *arena, Str text, Vector *into, size_t row) {
    const Type *type = into->type;
    int64_t time;
    if (type_is_datetime(type)) {
        return record_parse_time(&options->record, type->id, text, &time) &&
               plain_store_integer(into, row, type->id == TYPE_DATE ? TYPE_INT : TYPE_BIGINT, time);
    }
    if (type->id == TYPE_BOOLEAN) {
        if (str_is(text, "1") || str_is(text, "0")) {
            text = str_is(text, "1") ? STR("true") : STR("false");
        }
        return java_parse_value(text, into, row);
    }
    NumberStyle style = type->id == TYPE_DECIMAL ? options->record.decimals : NUMBER_STYLE_US;
    return type_is_numeric(type) ? java_parse_grouped(arena, style, text, into, row)
                                 : value_parse(arena, text, NULL, into, row);
}

static bool read_scalar(const XmlReader *reader, const XmlNode *member, Slots *slots, size_t row) {
    const XmlOptions *options = reader->options;
    Str text = xml_plain_text(options, slots->arena, member);
    bool is_string = slots->vector.type->id == TYPE_STRING;
    if (!text.data) {
        Buffer contents = {.arena = slots->arena};
        append_contents(member, &contents);
        text = options->trims ? str_trim(buffer_str(&contents)) : buffer_str(&contents);
    }
    slots_set_null(slots, row);
    if ((!text.size && !is_string) || (options->null_text.data && str_equal(text, options->null_text))) {
        return true;
    }
    const Type *type = slots->vector.type;
    bool is_read = parse_scalar(options, slots->arena, text, &slots->vector, row);
    if (reader->observer && (!is_read || record_value_is_suspect(&options->record, type, text))) {
        reader->observer->see(reader->observer->context, reader->column, type, text, is_read);
    }
    if (is_read) {
        slots_set_valid(slots, row);
    }
    return is_read;
}

static bool read_value(XmlReader *reader, const XmlNode *member, Slots *slots, size_t row);

static bool add_value(XmlReader *reader, const XmlNode *member, Slots *items) {
    reader->failed = reader->failed || !slots_add(items, reader->err);
    if (reader->failed || read_value(reader, member, items, items->vector.count - 1)) {
        return !reader->failed;
    }
    slots_set_null(items, --items->vector.count);
    return false;
}

/* Nothing else adds to an array's items between two of them, so they lie together. */
static bool read_field(XmlReader *reader, const XmlNode *member, Slots *field, size_t row) {
    if (field->vector.type->id != TYPE_ARRAY) {
        return read_value(reader, member, field, row);
    }
    const ListEntry *entries = field->vector.values;
    uint32_t first = slots_is_valid(field, row) ? entries[row].offset : field->children->vector.count;
    bool fits = add_value(reader, member, field->children);
    if (fits) {
        slots_set_list(field, row, first);
    }
    return fits;
}

/* The field that takes a member, or SIZE_MAX. An element with no field of its own goes to the wildcard column. */
static size_t find_field(const XmlOptions *options, FieldList fields, const XmlNode *member) {
    size_t wildcard = SIZE_MAX;
    for (size_t at = 0; at < fields.count; at++) {
        if (semantics_same_name(options->semantics, fields.items[at].name, member->name)) {
            return at;
        }
        if (!member->text.data && str_equal(fields.items[at].name, options->wildcard_name)) {
            wildcard = at;
        }
    }
    return wildcard;
}

static bool read_fields(XmlReader *reader, const XmlNode *element, Slots *slots, size_t row, bool is_record) {
    XmlNodes members = xml_members(reader->options, slots->arena, element);
    for (const XmlNode *member = members.items; member < members.items + members.count; member++) {
        size_t field = find_field(reader->options, slots->vector.type->fields, member);
        if (field == SIZE_MAX || (is_record && reader->wanted && !reader->wanted[field])) {
            continue;
        }
        reader->column = is_record ? field : reader->column;
        if (!read_field(reader, member, &slots->children[field], row)) {
            return false;
        }
    }
    return true;
}

static bool read_list(XmlReader *reader, const XmlNode *element, Slots *slots, size_t row) {
    bool is_map = slots->vector.type->id == TYPE_MAP;
    XmlNodes members = xml_members(reader->options, slots->arena, element);
    Slots *keys = slots->children;
    uint32_t first = keys->vector.count;
    for (size_t at = 0; at < members.count; at++) {
        if (!add_value(reader, &members.items[at], &slots->children[is_map])) {
            return false;
        }
        reader->failed = is_map && !slots_add(keys, reader->err);
        if (reader->failed) {
            return false;
        }
        if (is_map) {
            slots_set_str(keys, keys->vector.count - 1, arena_str(slots->arena, members.items[at].name));
        }
    }
    if (members.count) {
        slots_set_list(slots, row, first);
    }
    return true;
}

static bool read_value(XmlReader *reader, const XmlNode *member, Slots *slots, size_t row) {
    if (!type_is_nested(slots->vector.type)) {
        return read_scalar(reader, member, slots, row);
    }
    slots_set_null(slots, row);
    if (slots->vector.type->id != TYPE_STRUCT) {
        return read_list(reader, member, slots, row);
    }
    bool fits = read_fields(reader, member, slots, row, false);
    if (fits) {
        slots_set_valid(slots, row);
    }
    return fits;
}

bool xml_read_struct(XmlReader *reader, const XmlNode *element, Slots *slots, size_t row) {
    return read_fields(reader, element, slots, row, true);
}
