/* infer.c: the type that the elements at one place in a document suggest together. */
#include "record/inferred_types.h"
#include "record/java_values.h"
#include "record/name_index.h"
#include "record/plain_values.h"
#include "record/shape.h"
#include "record/xml/values.h"
#include "value/utf8.h"

#include <stdlib.h>

typedef struct Occurrence {
    XmlNode member;
    size_t parent;
} Occurrence;

typedef LIST_OF(Occurrence) ElementOccurrences;

static const Type *text_type(const XmlOptions *options, Arena *arena, Str text) {
    int64_t whole;
    double number;
    if (!text.size || (options->null_text.data && str_equal(text, options->null_text))) {
        return type_of(TYPE_NULL);
    }
    if (!options->infers_types) {
        return type_of(TYPE_STRING);
    }
    if (java_parse_integer(utf8_with_ascii_digits(arena, text), &whole)) {
        return type_of(TYPE_BIGINT);
    }
    const Type *decimal = options->prefers_decimals ? java_decimal_type(arena, options->record.decimals, text) : NULL;
    if (decimal || (!strchr("dDfF", text.data[text.size - 1]) && java_parse_double(text, &number))) {
        return decimal ? decimal : type_of(TYPE_DOUBLE);
    }
    if (str_is_fold(text, "true") || str_is_fold(text, "false")) {
        return type_of(TYPE_BOOLEAN);
    }
    if (options->prefers_dates && (record_time_format(&options->record, TYPE_DATE)->pattern
                                       ? record_parse_time(&options->record, TYPE_DATE, text, &whole)
                                       : plain_date(text, &(int32_t){0}))) {
        return type_of(TYPE_DATE);
    }
    const Type *time = record_infer_timestamp(&options->record, text);
    return time ? time : type_of(TYPE_STRING);
}

static int compare_occurrences(const void *left, const void *right) {
    const Occurrence *a = left, *b = right;
    int order = str_compare(a->member.name, b->member.name);
    return order ? order : (a->parent > b->parent) - (a->parent < b->parent);
}

static const Type *infer_value(const XmlOptions *options, Arena *arena, ElementOccurrences values);

/* A member is an array if any one parent has it twice. */
static const Type *infer_fields(const XmlOptions *options, Arena *arena, ElementOccurrences parents) {
    ElementOccurrences all = {0};
    FieldList fields = {0};
    for (size_t parent = 0; parent < parents.count; parent++) {
        XmlNodes members = xml_members(options, arena, &parents.items[parent].member);
        for (size_t at = 0; at < members.count; at++) {
            list_push(arena, &all, (Occurrence){.member = members.items[at], .parent = parent});
        }
    }
    if (all.count) {
        qsort(all.items, all.count, sizeof(Occurrence), compare_occurrences);
    }
    for (size_t first = 0, end; first < all.count; first = end) {
        Str name = all.items[first].member.name;
        bool repeats = false;
        for (end = first + 1; end < all.count && str_equal(all.items[end].member.name, name); end++) {
            repeats |= all.items[end].parent == all.items[end - 1].parent;
        }
        const Type *type =
            infer_value(options, arena, (ElementOccurrences){.items = all.items + first, .count = end - first});
        list_push(arena, &fields,
                  (Field){.name = name, .type = repeats ? type_array(arena, type, true) : type, .nullable = true});
    }
    return type_struct(arena, fields);
}

static const Type *infer_value(const XmlOptions *options, Arena *arena, ElementOccurrences values) {
    const Type *type = type_of(TYPE_NULL);
    for (size_t at = 0; at < values.count; at++) {
        const XmlNode *member = &values.items[at].member;
        Str text = xml_plain_text(options, arena, member);
        if (!text.data || (member->attributes.count && !options->drops_attributes)) {
            return infer_fields(options, arena, values);
        }
        type = inferred_common_type(type, text_type(options, arena, text));
    }
    return type;
}

const Type *xml_infer_struct(const XmlOptions *options, Arena *arena, const XmlNode *element) {
    return infer_fields(options, arena, (ElementOccurrences){.items = &(Occurrence){.member = *element}, .count = 1});
}

/* Both lists are in the order of their names. */
static const Type *merge_fields(Str value_name, Arena *arena, FieldList a, FieldList b) {
    FieldList fields = {0};
    for (size_t left = 0, right = 0; left < a.count || right < b.count;) {
        int order = left == a.count ? 1 : -1; /* a list that has ended comes last */
        if (left < a.count && right < b.count) {
            order = str_compare(a.items[left].name, b.items[right].name);
        }
        Field field = order <= 0 ? a.items[left] : b.items[right];
        field.type = order ? field.type : xml_merge_types(value_name, arena, field.type, b.items[right].type);
        list_push(arena, &fields, field);
        left += order <= 0;
        right += order >= 0;
    }
    return type_struct(arena, fields);
}

/* One item is an array of one, and plain text is an element with only a value. */
const Type *xml_merge_types(Str value_name, Arena *arena, const Type *a, const Type *b) {
    if (a->id == TYPE_NULL || b->id == TYPE_NULL) {
        return a->id == TYPE_NULL ? b : a;
    }
    if (a->id == TYPE_ARRAY || b->id == TYPE_ARRAY) {
        return type_array(arena,
                          xml_merge_types(value_name, arena, a->id == TYPE_ARRAY ? type_child(a, 0) : a,
                                          b->id == TYPE_ARRAY ? type_child(b, 0) : b),
                          true);
    }
    if (a->id != TYPE_STRUCT && b->id != TYPE_STRUCT) {
        return inferred_common_type(a, b);
    }
    FieldList text = {.items = &(Field){.name = value_name, .type = a->id == TYPE_STRUCT ? b : a, .nullable = true},
                      .count = 1};
    return merge_fields(value_name, arena, a->id == TYPE_STRUCT ? a->fields : text,
                        b->id == TYPE_STRUCT ? b->fields : text);
}

/* Elements whose names differ only in case are one field. */
static const Type *merge_cases(Str value_name, Arena *arena, const Type *type) {
    if (!type_is_nested(type)) {
        return type;
    }
    FieldList lowered = {0}, fields = {0};
    for (size_t at = 0; at < type->fields.count; at++) {
        list_push(arena, &lowered, (Field){.name = arena_lower(arena, type->fields.items[at].name)});
    }
    NameIndex index = name_index_new(arena, lowered);
    size_t *positions = ARENA_ARRAY(arena, size_t, lowered.count);
    for (size_t at = 0; at < lowered.count; at++) {
        uint32_t first = name_index_find(&index, lowered.items[at].name, false);
        if (first == at) {
            positions[at] = fields.count;
            list_push(arena, &fields, type->fields.items[at]);
        } else {
            Field *field = &fields.items[positions[first]];
            field->type = xml_merge_types(value_name, arena, field->type, type_child(type, at));
        }
    }
    for (size_t at = 0; at < fields.count; at++) {
        fields.items[at].type = merge_cases(value_name, arena, fields.items[at].type);
    }
    return type_nested(arena, type->id, fields);
}

const Type *xml_settle_struct(Str value_name, Semantics semantics, Arena *arena, const Type *type) {
    type = shape_settle(arena, semantics.case_sensitive ? type : merge_cases(value_name, arena, type), false);
    return type ? type : type_struct(arena, (FieldList){0});
}
