/* path.c: XPath, over libxml2's own tree. */
#include "record/xml/path.h"
#include "io/file_scope.h"
#include "io/xml/library.h"
#include "value/number/number_text.h"

#include <math.h>

struct XPath {
    Str text;
    xmlXPathContext *context;
    xmlXPathCompExpr *compiled;
};

/* libxml2 refuses elements that are nested more than 256 deep, which bounds every walk here. */
static xmlDoc *read_document(Str text) {
    int options = XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_NOCDATA | XML_PARSE_IGNORE_ENC;
    xmlDoc *document = libxml.xmlReadMemory(text.data, (int)text.size, NULL, "UTF-8", options);
    if (document && document->intSubset && (document->intSubset->entities || document->intSubset->pentities)) {
        libxml.xmlFreeDoc(document);
        return NULL;
    }
    return document;
}

/* Takes over a string of the library's. */
static Str keep_text(Arena *arena, xmlChar *text) {
    Str kept = arena_str(arena, str_from(text ? (const char *)text : ""));
    (*libxml.xmlFree)(text);
    return kept;
}

static void free_path(void *resource) {
    XPath *path = resource;
    libxml.xmlXPathFreeCompExpr(path->compiled);
    libxml.xmlXPathFreeContext(path->context);
}

XPath *xpath_compile(Arena *arena, Str text, Error *err) {
    if (!xml_library_load(err)) {
        return NULL;
    }
    XPath *path = ARENA_NEW(arena, XPath);
    *path = (XPath){.text = arena_str(arena, text), .context = libxml.xmlXPathNewContext(NULL)};
    arena_defer(arena, free_path, path);
    path->compiled = path->context ? libxml.xmlXPathCtxtCompile(path->context, (const xmlChar *)path->text.data) : NULL;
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

/* libxml2 prints only 15 digits, and may add an exponent, which XPath's numbers never have. */
static Str spell_number(Arena *arena, double value) {
    NumberDigits number = number_double_digits(value);
    for (; number.digits % 10 == 0; number.digits /= 10) {
        number.exponent++;
    }
    Buffer digits = {.arena = arena}, out = {.arena = arena};
    size_t fraction = (size_t)MAX(-number.exponent, 0);
    number_append_padded(&digits, number.digits, fraction + 1);
    Str all = buffer_str(&digits);
    buffer_append_text(&out, value < 0 ? "-" : "");
    buffer_append(&out, str_slice(all, 0, all.size - fraction));
    buffer_append_text(&out, fraction ? "." : "");
    buffer_append(&out, str_slice(all, all.size - fraction, all.size));
    for (int zeroes = 0; zeroes < number.exponent; zeroes++) {
        buffer_append_char(&out, '0');
    }
    return buffer_str(&out);
}

static Str text_of(Arena *arena, xmlXPathObject *value) {
    if (value->type == XPATH_NUMBER && isfinite(value->floatval) && value->floatval != 0) {
        return spell_number(arena, value->floatval);
    }
    return keep_text(arena, libxml.xmlXPathCastToString(value));
}

/* XPath's numbers have no exponent, though libxml2 reads one. */
static double number_of(Arena *arena, xmlXPathObject *value) {
    if (value->type != XPATH_NODESET && value->type != XPATH_STRING) {
        return libxml.xmlXPathCastToNumber(value);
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
    case XPATH_TRUTH: result->number = libxml.xmlXPathCastToBoolean(value); return true;
    default:
        for (int at = 0; value->nodesetval && at < value->nodesetval->nodeNr; at++) {
            const xmlNode *node = value->nodesetval->nodeTab[at];
            bool has_value = node->type != XML_ELEMENT_NODE && node->type != XML_DOCUMENT_NODE;
            list_push(arena, &result->values, has_value ? keep_text(arena, libxml.xmlNodeGetContent(node)) : (Str){0});
        }
        return value->type == XPATH_NODESET;
    }
}

/* libxml2 cannot be interrupted, but it can be given a number of steps. It starts again with twice as many for as long
 * as the statement goes on, which at most triples the work. */
static xmlXPathObject *evaluate_until_cancelled(const XPath *path, xmlDoc *document) {
    enum { FIRST_STEPS = 1 << 24 };
    xmlXPathContext *context = path->context;
    for (context->opLimit = FIRST_STEPS;; context->opLimit *= 2) {
        context->doc = document;
        context->node = (xmlNode *)document;
        context->opCount = 0;
        xmlXPathObject *value = libxml.xmlXPathCompiledEval(path->compiled, context);
        if (context->opCount < context->opLimit) {
            return value;
        }
        libxml.xmlXPathFreeObject(value);
        if (cancel_is_requested(file_scope()->cancel)) {
            return NULL;
        }
    }
}

bool xpath_evaluate(XPath *path, Arena *arena, Str text, XPathWanted wanted, XPathResult *result, Error *err) {
    if (!xml_library_load(err)) {
        return false;
    }
    xmlDoc *document = read_document(text);
    if (!document) {
        return error_set(err, ERR_INVALID_XML, param_str("xml", text));
    }
    drop_namespaces(libxml.xmlDocGetRootElement(document));
    xmlXPathObject *value = evaluate_until_cancelled(path, document);
    bool ok = value && take_result(arena, value, wanted, result);
    libxml.xmlXPathFreeObject(value);
    libxml.xmlFreeDoc(document);
    return ok || (cancel_check(file_scope()->cancel, err) &&
                  error_set(err, ERR_INVALID_XPATH, param_str("path", path->text)));
}
