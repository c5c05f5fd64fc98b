/* library.h: the functions of libxml2, which is loaded when first needed. */
#pragma once

#include "base/os/lazy_library.h"

#include <libxml/parser.h>
#include <libxml/xpath.h>

#define XML_FUNCTIONS(X)                                                                                               \
    X(xmlInitParser)                                                                                                   \
    X(xmlSetGenericErrorFunc)                                                                                          \
    X(xmlCreatePushParserCtxt)                                                                                         \
    X(xmlCtxtUseOptions)                                                                                               \
    X(xmlParseChunk)                                                                                                   \
    X(xmlStopParser)                                                                                                   \
    X(xmlFreeParserCtxt)                                                                                               \
    X(xmlReadMemory)                                                                                                   \
    X(xmlFreeDoc)                                                                                                      \
    X(xmlDocGetRootElement)                                                                                            \
    X(xmlNodeGetContent)                                                                                               \
    X(xmlFree)                                                                                                         \
    X(xmlXPathNewContext)                                                                                              \
    X(xmlXPathFreeContext)                                                                                             \
    X(xmlXPathCtxtCompile)                                                                                             \
    X(xmlXPathFreeCompExpr)                                                                                            \
    X(xmlXPathCompiledEval)                                                                                            \
    X(xmlXPathFreeObject) X(xmlXPathCastToString) X(xmlXPathCastToBoolean) X(xmlXPathCastToNumber)

typedef struct XmlLibrary {
    XML_FUNCTIONS(LIBRARY_MEMBER)
} XmlLibrary;

extern XmlLibrary libxml;

/* Each thread calls it before any of the functions. */
MUST_USE bool xml_library_load(Error *err);
