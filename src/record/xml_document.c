/* xml_document.c: the only file that knows libxml2. */
#include "record/xml_document.h"

#include "base/lazy_library.h"
#include "column/number_text.h"

#include <libxml/parser.h>
#include <libxml/xpath.h>
#include <math.h>
#include <pthread.h>

#define XML_FUNCTIONS(X)                                                                                               \
    X(xmlInitParser)                                                                                                   \
    X(xmlSetGenericErrorFunc)                                                                                          \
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

/* libxml2 2.14 changed its file's name, and the headers say which one they go with. */
#define XML_LIBRARY (LIBXML_VERSION >= 21400 ? "libxml2.so.16" : "libxml2.so.2")

static struct { XML_FUNCTIONS(LIBRARY_MEMBER) } xml;
static bool is_loaded;
static Error load_error;

struct XPath {
    Str text;
    xmlXPathContext *context;
    xmlXPathCompExpr *compiled;
};

static void load_once(void) {
    is_loaded = library_load(XML_LIBRARY, (const char *const[]){XML_FUNCTIONS(LIBRARY_SYMBOL) NULL}, &xml, &load_error);
    if (is_loaded) {
        xml.xmlInitParser();
    }
}

static void ignore_message(UNUSED void *context, UNUSED const char *format, ...) {}

/* The library would print its errors, and each thread must tell it not to. */
static bool load(Error *err) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    if (is_loaded) {
        xml.xmlSetGenericErrorFunc(NULL, ignore_message);
    } else {
        *err = load_error;
    }
    return is_loaded;
}

/* libxml2 refuses elements that are nested more than 256 deep, which bounds every walk here. */
static xmlDoc *read_document(Str text) {
    int options = XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_NOCDATA | XML_PARSE_IGNORE_ENC;
    xmlDoc *document = xml.xmlReadMemory(text.data, (int)text.size, NULL, "UTF-8", options);
    if (document && document->intSubset && (document->intSubset->entities || document->intSubset->pentities)) {
        xml.xmlFreeDoc(document);
        return NULL;
    }
    return document;
}

/* Takes over a string of the library's. */
static Str keep_text(Arena *arena, xmlChar *text) {
    Str kept = arena_str(arena, str_from(text ? (const char *)text : ""));
    (*xml.xmlFree)(text);
    return kept;
}

static Str full_name(Arena *arena, const xmlNs *space, const xmlChar *name) {
    bool has_prefix = space && space->prefix;
    return arena_format(arena, "%s%s%s", has_prefix ? (const char *)space->prefix : "", has_prefix ? ":" : "", name);
}

static XmlNode copy_element(Arena *arena, const xmlNode *element) {
    XmlNode copy = {full_name(arena, element->ns, element->name)};
    for (const xmlAttr *attribute = element->properties; attribute; attribute = attribute->next) {
        list_push(arena, &copy.attributes,
                  (XmlNode){full_name(arena, attribute->ns, attribute->name),
                            keep_text(arena, xml.xmlNodeGetContent((const xmlNode *)attribute))});
    }
    for (const xmlNode *child = element->children; child; child = child->next) {
        if (child->type == XML_ELEMENT_NODE) {
            list_push(arena, &copy.children, copy_element(arena, child));
        } else if (child->type == XML_TEXT_NODE) {
            list_push(arena, &copy.children, (XmlNode){.text = keep_text(arena, xml.xmlNodeGetContent(child))});
        }
    }
    return copy;
}

bool xml_parse(Arena *arena, Str text, const XmlNode **root, Error *err) {
    *root = NULL;
    if (!load(err)) {
        return false;
    }
    xmlDoc *document = read_document(text);
    if (document) {
        XmlNode copy = copy_element(arena, xml.xmlDocGetRootElement(document));
        *root = arena_copy(arena, &copy, sizeof(copy));
        xml.xmlFreeDoc(document);
    }
    return true;
}

static void free_path(void *resource) {
    XPath *path = resource;
    xml.xmlXPathFreeCompExpr(path->compiled);
    xml.xmlXPathFreeContext(path->context);
}

XPath *xpath_compile(Arena *arena, Str text, Error *err) {
    if (!load(err)) {
        return NULL;
    }
    XPath *path = ARENA_NEW(arena, XPath);
    *path = (XPath){arena_str(arena, text), xml.xmlXPathNewContext(NULL)};
    arena_defer(arena, free_path, path);
    path->compiled = path->context ? xml.xmlXPathCtxtCompile(path->context, (const xmlChar *)path->text.data) : NULL;
    return path->compiled || error_set(err, ERR_INVALID_XPATH, param_str("path", text)) ? path : NULL;
}

static void drop_namespaces(xmlNode *element) {
    element->ns = NULL;
    for (xmlAttr *attribute = element->properties; attribute; attribute = attribute->next) {
        attribute->ns = NULL;
    }
    for (xmlNode *child = element->children; child; child = child->next) {
        if (child->type == XML_ELEMENT_NODE) {
            drop_namespaces(child);
        }
    }
}

/* libxml2 prints only 15 digits of a fraction. */
static Str text_of(Arena *arena, xmlXPathObject *value) {
    char digits[NUMBER_TEXT_SIZE];
    if (value->type == XPATH_NUMBER && isfinite(value->floatval) && value->floatval != trunc(value->floatval)) {
        Str text = {digits, number_write_double(digits, value->floatval)};
        if (!memchr(text.data, 'E', text.size)) {
            return arena_str(arena, text);
        }
    }
    return keep_text(arena, xml.xmlXPathCastToString(value));
}

/* XPath's numbers have no exponent, though libxml2 reads one. */
static double number_of(Arena *arena, xmlXPathObject *value) {
    if (value->type != XPATH_NODESET && value->type != XPATH_STRING) {
        return xml.xmlXPathCastToNumber(value);
    }
    Str text = text_of(arena, value);
    double number;
    return strspn(text.data, "0123456789.- \t\r\n") == text.size && number_parse_double(text, &number) ? number : NAN;
}

static bool take_result(Arena *arena, xmlXPathObject *value, XPathWanted wanted, XPathResult *result) {
    *result = (XPathResult){0};
    switch (wanted) {
    case XPATH_STRING_VALUE: result->text = text_of(arena, value); return true;
    case XPATH_NUMBER_VALUE: result->number = number_of(arena, value); return true;
    case XPATH_TRUTH: result->number = xml.xmlXPathCastToBoolean(value); return true;
    default:
        for (int at = 0; value->nodesetval && at < value->nodesetval->nodeNr; at++) {
            const xmlNode *node = value->nodesetval->nodeTab[at];
            bool has_value = node->type != XML_ELEMENT_NODE && node->type != XML_DOCUMENT_NODE;
            list_push(arena, &result->values, has_value ? keep_text(arena, xml.xmlNodeGetContent(node)) : (Str){0});
        }
        return value->type == XPATH_NODESET;
    }
}

bool xpath_evaluate(XPath *path, Arena *arena, Str text, XPathWanted wanted, XPathResult *result, Error *err) {
    if (!load(err)) {
        return false;
    }
    xmlDoc *document = read_document(text);
    if (!document) {
        return error_set(err, ERR_INVALID_XML, param_str("xml", text));
    }
    drop_namespaces(xml.xmlDocGetRootElement(document));
    path->context->doc = document;
    path->context->node = (xmlNode *)document;
    xmlXPathObject *value = xml.xmlXPathCompiledEval(path->compiled, path->context);
    bool ok = value && take_result(arena, value, wanted, result);
    xml.xmlXPathFreeObject(value);
    xml.xmlFreeDoc(document);
    return ok || error_set(err, ERR_INVALID_XPATH, param_str("path", path->text));
}
