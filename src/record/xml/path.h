/* path.h: XPath over XML text, through libxml2. Nothing outside the text is ever read. */
#pragma once

#include "base/memory/list.h"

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
