/* row_scan.c: a scan from one piece of markup to the next. */
#include "format/xml/row_scan.h"

static void advance(Line *text, size_t size) {
    for (size_t at = 0; at < size; at++) {
        text->number += text->text.data[at] == '\n';
    }
    text->text = str_slice(text->text, size, text->text.size);
}

/* Of the comment, character data or tag with which `text` begins. */
static size_t markup_size(Str text) {
    Str end = {0};
    if (str_starts_with(text, STR("<!--"))) {
        end = STR("-->");
    } else if (str_starts_with(text, STR("<![CDATA["))) {
        end = STR("]]>");
    }
    if (end.data) {
        size_t at = str_find(text, end);
        return at == SIZE_MAX ? text.size : at + end.size;
    }
    char quote = 0;
    for (size_t at = 1; at < text.size; at++) {
        char byte = text.data[at];
        if (byte == '<' || (byte == '>' && !quote)) {
            return at + (byte == '>');
        }
        if (byte == quote) {
            quote = 0;
        } else if (!quote && (byte == '"' || byte == '\'')) {
            quote = byte;
        }
    }
    return text.size;
}

static bool has_name(Str markup, size_t offset, Str name) {
    Str rest = str_slice(markup, MIN(offset, markup.size), markup.size);
    return rest.size > name.size && str_starts_with(rest, name) && memchr(" \t\r\n/>", rest.data[name.size], 6);
}

bool xml_next_row(XmlRows *rows, Line *row) {
    Line *rest = &rows->rest;
    size_t depth = 0;
    *row = (Line){0};
    while (rest->text.size && (depth || !row->text.data)) {
        advance(rest, MIN(str_find(rest->text, STR("<")), rest->text.size));
        Str markup = str_slice(rest->text, 0, markup_size(rest->text));
        if (has_name(markup, 1, rows->tag)) {
            *row = depth ? *row : *rest;
            depth += !str_ends_with(markup, STR("/>"));
        } else if (depth && str_starts_with(markup, STR("</")) && has_name(markup, 2, rows->tag)) {
            depth--;
        }
        advance(rest, markup.size);
    }
    row->text.size = row->text.data ? (size_t)(rest->text.data - row->text.data) : 0;
    return row->text.data;
}
