/* document.c: building trees from the events of libxml2's push parser.
 *
 * Its xmlTextReader would do the same with less code, but parses ahead, and so loses the rows just before a fault. */
#include "io/xml/document.h"

#include "base/text/buffer.h"
#include "io/xml/library.h"

/* Bounds every walk over a tree. */
enum { MAX_DEPTH = 256 };

struct XmlRowParser {
    XmlRowRequest request;
    XmlProgress progress;
    xmlParserCtxt *context;
    Arena *arena;
    Arena *row_arena;
    bool keeps_rows; /* `row_arena` is not reset */
    Error *err;
    bool failed;
    bool is_ending;
    size_t depth;
    uint64_t row_line;
    Buffer text; /* since the last tag */
    bool after_return;
    size_t open_count;
    XmlNode open[]; /* the row and the elements in it that have not ended */
};

static uint64_t current_line(const XmlRowParser *parser) {
    return parser->context->input && parser->context->input->line > 0 ? (uint64_t)parser->context->input->line - 1 : 0;
}

static bool has_stopped(const XmlRowParser *parser) { return parser->failed || parser->progress.fault.data; }

static void note_fault(XmlRowParser *parser, const char *cause) {
    if (!has_stopped(parser)) {
        Str text = str_from(cause);
        parser->progress.fault = arena_str(parser->arena, str_slice(text, 0, strcspn(cause, "\n")));
        parser->progress.fault_line = current_line(parser);
    }
}

static void stop_at_fault(XmlRowParser *parser, const char *cause) {
    note_fault(parser, cause);
    libxml.xmlStopParser(parser->context);
}

/* The parser may hold text back until the end, as after an ampersand with no semicolon. */
static bool has_tag_left(const XmlRowParser *parser) {
    const xmlParserInput *input = parser->context->input;
    return input && input->cur && memchr(input->cur, '>', (size_t)(input->end - input->cur));
}

/* As in Spark, a prefix need not be declared. */
static void on_error(void *context, const xmlError *error) {
    XmlRowParser *parser = context;
    if (error->level >= XML_ERR_ERROR && error->domain != XML_FROM_NAMESPACE && !has_stopped(parser)) {
        note_fault(parser, error->message ? error->message : "it is malformed");
        parser->progress.is_cut_short = parser->is_ending && parser->depth && !has_tag_left(parser);
    }
}

static void on_entity(void *context, UNUSED const xmlChar *name, UNUSED int type, UNUSED const xmlChar *public_id,
                      UNUSED const xmlChar *system_id, UNUSED xmlChar *content) {
    stop_at_fault(context, "it declares an entity");
}

static void on_reference(void *context, UNUSED const xmlChar *name) {
    stop_at_fault(context, "it uses an entity that XML does not predefine");
}

static Str full_name(Arena *arena, const xmlChar *prefix, const xmlChar *name) {
    return prefix ? arena_format(arena, "%s:%s", prefix, name) : arena_str(arena, str_from((const char *)name));
}

static bool starts_row(XmlRowParser *parser, const xmlChar *prefix, const xmlChar *name) {
    Str wanted = parser->request.name, local = str_from((const char *)name);
    if (!wanted.data) {
        return true;
    }
    size_t colon = str_find(wanted, STR(":"));
    Str wanted_prefix = str_slice(wanted, 0, colon == SIZE_MAX ? 0 : colon);
    Str wanted_local = str_slice(wanted, colon == SIZE_MAX ? 0 : colon + 1, wanted.size);
    if (str_equal(local, wanted_local) &&
        (parser->request.ignores_prefix || str_equal(str_from((const char *)prefix), wanted_prefix))) {
        return true;
    }
    parser->progress.other_elements++;
    if (!parser->progress.similar_name.data && str_equal_fold(local, wanted_local)) {
        parser->progress.similar_name = full_name(parser->arena, prefix, name);
        parser->progress.similar_line = current_line(parser);
    }
    return false;
}

static XmlNode *innermost(XmlRowParser *parser) { return &parser->open[parser->open_count - 1]; }

static void end_text(XmlRowParser *parser) {
    if (parser->text.size) {
        list_push(parser->row_arena, &innermost(parser)->children, (XmlNode){.text = buffer_str(&parser->text)});
    }
    parser->text = (Buffer){.arena = parser->row_arena};
}

/* A namespace is its prefix and its URI. An attribute is its name, prefix and URI, and the two ends of its value. */
static void on_start(void *context, const xmlChar *name, const xmlChar *prefix, UNUSED const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count, int defaulted_count,
                     const xmlChar **attributes) {
    XmlRowParser *parser = context;
    Arena *arena = parser->row_arena;
    if (++parser->depth > MAX_DEPTH) {
        stop_at_fault(parser, "its elements are nested more than 256 deep");
    }
    if (has_stopped(parser) || (!parser->open_count && !starts_row(parser, prefix, name))) {
        return;
    }
    XmlNode element = {.name = full_name(arena, prefix, name)};
    for (int left = namespace_count; left > 0; left--, namespaces += 2) {
        Str declared = namespaces[0] ? full_name(arena, BAD_CAST "xmlns", namespaces[0]) : STR("xmlns");
        Str value = arena_str(arena, namespaces[1] ? str_from((const char *)namespaces[1]) : STR(""));
        list_push(arena, &element.attributes, (XmlNode){.name = declared, .text = value});
    }
    for (int left = attribute_count - defaulted_count; left > 0; left--, attributes += 5) {
        Str value = arena_str(
            arena, (Str){.data = (const char *)attributes[3], .size = (size_t)(attributes[4] - attributes[3])});
        list_push(arena, &element.attributes,
                  (XmlNode){.name = full_name(arena, attributes[1], attributes[0]), .text = value});
    }
    if (!parser->open_count) {
        parser->row_line = current_line(parser);
    }
    end_text(parser);
    parser->open[parser->open_count++] = element;
    parser->progress.is_in_row = true;
}

static void on_end(void *context, UNUSED const xmlChar *name, UNUSED const xmlChar *prefix, UNUSED const xmlChar *uri) {
    XmlRowParser *parser = context;
    if (has_stopped(parser)) {
        return;
    }
    parser->depth--;
    if (!parser->open_count) {
        return;
    }
    end_text(parser);
    XmlNode element = parser->open[--parser->open_count];
    if (parser->open_count) {
        list_push(parser->row_arena, &innermost(parser)->children, element);
        return;
    }
    parser->progress.rows++;
    parser->progress.is_in_row = false;
    parser->failed = !parser->request.take(parser->request.context, &element, parser->row_line, parser->err);
    if (!parser->keeps_rows) {
        arena_reset(parser->row_arena);
    }
}

static void on_text(void *context, const xmlChar *text, int size) {
    XmlRowParser *parser = context;
    if (parser->open_count && !has_stopped(parser)) {
        buffer_append_bytes(&parser->text, text, (size_t)size);
    }
    parser->after_return = false;
}

/* The push parser leaves the line ends in a CDATA section as they are, and gives a long one in pieces. */
static void on_character_data(void *context, const xmlChar *text, int size) {
    XmlRowParser *parser = context;
    for (int at = 0; at < size && parser->open_count && !has_stopped(parser); at++) {
        if (text[at] != '\n' || !parser->after_return) {
            buffer_append_char(&parser->text, (char)(text[at] == '\r' ? '\n' : text[at]));
        }
        parser->after_return = text[at] == '\r';
    }
}

static void close_parser(void *resource) {
    xmlParserCtxt *context = resource;
    libxml.xmlFreeDoc(context->myDoc); /* which it makes for a declared entity */
    libxml.xmlFreeParserCtxt(context);
}

XmlRowParser *xml_rows_open(Arena *arena, XmlRowRequest request, Error *err) {
    if (!xml_library_load(err)) {
        return NULL;
    }
    /* With no handler that finds or loads an entity, only the predefined ones can be replaced. */
    xmlSAXHandler handlers = {.initialized = XML_SAX2_MAGIC,
                              .startElementNs = on_start,
                              .endElementNs = on_end,
                              .characters = on_text,
                              .ignorableWhitespace = on_text,
                              .cdataBlock = on_character_data,
                              .entityDecl = request.name.data ? NULL : on_entity,
                              .reference = on_reference,
                              .serror = (xmlStructuredErrorFunc)on_error};
    XmlRowParser *parser = arena_allocate(arena, sizeof(XmlRowParser) + MAX_DEPTH * sizeof(XmlNode));
    *parser = (XmlRowParser){.request = request, .arena = arena, .row_arena = arena_child(arena)};
    parser->context = libxml.xmlCreatePushParserCtxt(&handlers, parser, NULL, 0, NULL);
    if (!parser->context) {
        error_internal(err, "libxml2 could not make a parser");
        return NULL;
    }
    arena_defer(arena, close_parser, parser->context);
    libxml.xmlCtxtUseOptions(parser->context,
                             XML_PARSE_NONET | XML_PARSE_NOENT | (request.is_utf8 ? XML_PARSE_IGNORE_ENC : 0));
    return parser;
}

bool xml_rows_feed(XmlRowParser *parser, Str bytes, Error *err) {
    enum { PIECE_SIZE = 1 << 20 }; /* the library refuses to hold over 10 MB that it has not parsed */
    parser->err = err;
    parser->is_ending = !bytes.size;
    do {
        size_t size = MIN(bytes.size, PIECE_SIZE);
        int status = libxml.xmlParseChunk(parser->context, bytes.data, (int)size, parser->is_ending);
        if (status != XML_ERR_OK && (!parser->context->wellFormed || parser->context->disableSAX)) {
            note_fault(parser, "it has bytes that are not valid in its encoding");
        }
        bytes = str_slice(bytes, size, bytes.size);
    } while (bytes.size && !has_stopped(parser));
    return !parser->failed && arena_check(parser->arena, err);
}

const XmlProgress *xml_rows_progress(const XmlRowParser *parser) { return &parser->progress; }

static bool keep_root(void *root, const XmlNode *row, UNUSED uint64_t line, UNUSED Error *err) {
    *(XmlNode *)root = *row;
    return true;
}

bool xml_parse(Arena *arena, Str text, const XmlNode **root, Error *err) {
    XmlNode *element = ARENA_NEW(arena, XmlNode);
    Arena *scratch = arena_child(arena);
    XmlRowParser *parser =
        xml_rows_open(scratch, (XmlRowRequest){.is_utf8 = true, .take = keep_root, .context = element}, err);
    if (parser) {
        parser->row_arena = arena;
        parser->keeps_rows = true;
    }
    bool ok = parser && (!text.size || xml_rows_feed(parser, text, err)) && xml_rows_feed(parser, STR(""), err);
    *root = ok && parser->progress.rows && !parser->progress.fault.data ? element : NULL;
    arena_free(scratch);
    return ok;
}

bool xml_is_named(const XmlNode *node, const char *name) {
    return node->name.size && str_is(str_after_last(node->name, ':'), name);
}

const XmlNode *xml_find(const XmlNode *element, const char *name) {
    if (!element || xml_is_named(element, name)) {
        return element;
    }
    const XmlNode *found = NULL;
    for (size_t at = 0; !found && at < element->children.count; at++) {
        found = xml_find(&element->children.items[at], name);
    }
    return found;
}

Str xml_find_text(const XmlNode *element, const char *name) {
    const XmlNode *found = xml_find(element, name);
    if (!found) {
        return (Str){0};
    }
    bool has_text = found->children.count && found->children.items[0].text.data;
    return has_text ? found->children.items[0].text : STR("");
}
