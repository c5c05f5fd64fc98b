/* library.c: loading libxml2. */
#include "io/xml/library.h"

#include <pthread.h>

/* libxml2 2.14 changed its file's name, and the headers say which one they go with. */
#define XML_LIBRARY (LIBXML_VERSION >= 21400 ? "libxml2.so.16" : "libxml2.so.2")

XmlLibrary libxml;
static bool is_loaded;
static Error load_error;

static void load_once(void) {
    is_loaded =
        library_load(XML_LIBRARY, (const char *const[]){XML_FUNCTIONS(LIBRARY_SYMBOL) NULL}, &libxml, &load_error);
    if (is_loaded) {
        libxml.xmlInitParser();
    }
}

static void ignore_message(UNUSED void *context, UNUSED const char *format, ...) {}

/* The library would print its errors, and each thread must tell it not to. */
bool xml_library_load(Error *err) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    if (is_loaded) {
        libxml.xmlSetGenericErrorFunc(NULL, ignore_message);
    } else {
        *err = load_error;
    }
    return is_loaded;
}
