/* xml_document.h: XML text as a tree, and XPath over it, through libxml2, which is loaded when first needed.
 * Nothing outside the text is ever read, and a document that declares entities counts as malformed. */
#pragma once

#include "base/list.h"

/* An element, an attribute, or a run of text, which has no name. */
typedef struct XmlNode XmlNode;
typedef LIST_OF(XmlNode) XmlNodes;
struct XmlNode {
    Str name; /* with its prefix */
    Str text;
    XmlNodes attributes;
    XmlNodes children;
};

/* `*root` is NULL if the text is malformed. Only a missing library is a failure. */
MUST_USE bool xml_parse(Arena *arena, Str text, const XmlNode **root, Error *err);

typedef struct XPath XPath;

typedef enum XPathWanted { XPATH_STRING_VALUE, XPATH_NUMBER_VALUE, XPATH_TRUTH, XPATH_NODE_VALUES } XPathWanted;

typedef struct XPathResult {
    Str text;
    double number;  /* a truth is 0 or 1 */
    StrList values; /* absent for an element */
} XPathResult;

/* One thread uses the result, which lives in `arena`. Names in a path ignore the document's namespaces. */
MUST_USE XPath *xpath_compile(Arena *arena, Str path, Error *err);
MUST_USE bool xpath_evaluate(XPath *path, Arena *arena, Str xml, XPathWanted wanted, XPathResult *result, Error *err);
