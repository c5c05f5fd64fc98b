/* document.h: XML text as a tree, through libxml2, which is loaded when first needed.
 * Nothing outside the text is ever read, and no declared entity is expanded. A document that uses one is
 * malformed, and so is one that declares any, unless it is read in rows. */
#pragma once

#include "base/memory/list.h"

/* An element, an attribute, or a run of text, which has no name. */
typedef struct XmlNode XmlNode;
typedef LIST_OF(XmlNode) XmlNodes;
struct XmlNode {
    Str name; /* with its prefix */
    Str text; /* absent in an element */
    XmlNodes attributes;
    XmlNodes children;
};

/* `text` is UTF-8, and `*root` is NULL if it is malformed. Only a missing library is a failure. */
MUST_USE bool xml_parse(Arena *arena, Str text, const XmlNode **root, Error *err);

/* The first element called `name`, whatever its prefix: `element` itself, or one at any depth under it. NULL if there
 * is none, or if `element` is NULL. */
const XmlNode *xml_find(const XmlNode *element, const char *name);
/* The text with which that element starts, followed by a NUL. Absent if there is no such element. */
Str xml_find_text(const XmlNode *element, const char *name);
/* Whatever its prefix. */
bool xml_is_named(const XmlNode *node, const char *name);

/* Parses a document piece by piece, and builds a tree only for each of its rows. */
typedef struct XmlRowParser XmlRowParser;

typedef struct XmlRowRequest {
    Str name; /* of the elements that are rows, unless they lie in another. Absent: the root is the row */
    bool ignores_prefix;
    bool is_utf8; /* whatever the document's mark or declaration says */
    /* `row` lasts until this returns. `line` counts from 0. */
    bool (*take)(void *context, const XmlNode *row, uint64_t line, Error *err);
    void *context;
} XmlRowRequest;

/* What has been seen of a document. The parser stops at the first fault. */
typedef struct XmlProgress {
    uint64_t rows;
    uint64_t other_elements;
    Str similar_name; /* of an element that differs from a row only in case or prefix; may be absent */
    uint64_t similar_line;
    Str fault; /* why it is not well formed; absent while it is */
    uint64_t fault_line;
    bool is_cut_short; /* the fault is that the document ends too soon */
    bool is_in_row;
} XmlProgress;

MUST_USE XmlRowParser *xml_rows_open(Arena *arena, XmlRowRequest request, Error *err);
/* Takes the next bytes, or none at the end. A malformed document is no failure. */
MUST_USE bool xml_rows_feed(XmlRowParser *parser, Str bytes, Error *err);
const XmlProgress *xml_rows_progress(const XmlRowParser *parser);
