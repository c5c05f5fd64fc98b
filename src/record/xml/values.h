/* values.h: an XML element as a struct, by Spark's rules. Its attributes are fields with a prefix, its own text is
 * the field `value_name`, and a child that is repeated is an array. */
#pragma once

#include "io/xml/document.h"
#include "record/record_options.h"
#include "record/slots.h"

typedef struct XmlOptions {
    RecordOptions record;
    Semantics semantics;
    Str attribute_prefix;
    Str value_name;
    Str wildcard_name; /* of the field that takes the elements which have none */
    Str null_text;     /* may be absent */
    bool trims;
    bool drops_attributes;
    bool drops_prefixes;
    bool parses_rows_alone; /* so the rest of a file need not be well formed */
    bool infers_types;
    bool prefers_decimals;
    bool prefers_dates;
    /* For writing. */
    Str row_name;
    Str item_name; /* in an array of arrays */
    Str indent;
    bool checks_names;
} XmlOptions;

extern const OptionTable xml_option_table;

MUST_USE const XmlOptions *xml_options_parse(Arena *arena, Options options, Semantics semantics, PatternUse use,
                                             Error *err);

/* What an element holds, in order and under the names of fields. An attribute or a run of text has only `text`. */
XmlNodes xml_members(const XmlOptions *options, Arena *arena, const XmlNode *element);
/* The text of a member that holds no element, trimmed if the options say so; else absent. */
Str xml_plain_text(const XmlOptions *options, Arena *arena, const XmlNode *member);

typedef struct XmlReader {
    const XmlOptions *options;
    const bool *wanted;            /* which fields of the record are read; NULL for all */
    const ValueObserver *observer; /* may be NULL */
    Error *err;
    bool failed;   /* with `err` set: memory ran out */
    size_t column; /* the field of the record that is being read */
} XmlReader;

/* Fills a row of `slots`, a struct, up to the first value that does not fit, and says whether all did. The values do
 * not borrow from `element`. */
bool xml_read_struct(XmlReader *reader, const XmlNode *element, Slots *slots, size_t row);

/* infer.c. What has only been empty is void until the type is settled. */
const Type *xml_infer_struct(const XmlOptions *options, Arena *arena, const XmlNode *element);
const Type *xml_merge_types(Str value_name, Arena *arena, const Type *a, const Type *b);
const Type *xml_settle_struct(Str value_name, Semantics semantics, Arena *arena, const Type *type);

/* write.c. The lines after the first are indented as an element's at `depth`. */
MUST_USE bool xml_append_struct(const XmlOptions *options, const Vector *structs, size_t row, size_t depth, Buffer *out,
                                Error *err);
