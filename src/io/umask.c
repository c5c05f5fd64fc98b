/* umask.c: reading a umask as Hadoop writes it. */
#include "io/umask.h"

#include <sys/stat.h>

static bool parse_octal(Str text, int *mask) {
    if (text.size == 4 && text.data[0] == '0') {
        text = str_slice(text, 1, text.size);
    }
    *mask = 0;
    for (size_t at = 0; at < MIN(text.size, 3); at++) {
        if (text.data[at] < '0' || text.data[at] > '7') {
            return false;
        }
        *mask = *mask * 8 + (text.data[at] - '0');
    }
    return text.size == 3;
}

/* Takes the leading run of `letters` from `*text`, and gives the union of their `bits`. */
static int take_letters(Str *text, const char *letters, const int *bits) {
    int taken = 0;
    for (const char *found; text->size && (found = memchr(letters, text->data[0], strlen(letters)));) {
        taken |= bits[found - letters];
        *text = str_slice(*text, 1, text->size);
    }
    return taken;
}

/* As in Hadoop, each clause starts from no permissions, and a class that no clause names gets none. */
static bool parse_symbolic(Str text, int *mask) {
    enum { GRANTS = 1, WITHHOLDS = 2 };
    int allowed = 0;
    while (text.size) {
        int classes = take_letters(&text, "ugoa", (const int[]){S_IRWXU, S_IRWXG, S_IRWXO, ACCESSPERMS});
        int action = take_letters(&text, "+=-", (const int[]){GRANTS, GRANTS, WITHHOLDS});
        int rights = take_letters(&text, "rwx", (const int[]){0444, 0222, 0111});
        bool has_separator = take_letters(&text, ", ", (const int[]){1, 1});
        if (!action || (text.size && !has_separator)) {
            return false;
        }
        classes = classes ? classes : ACCESSPERMS;
        allowed &= ~classes;
        allowed |= action == GRANTS ? classes & rights : 0;
    }
    *mask = ~allowed & ACCESSPERMS;
    return true;
}

static bool refuse(Str text, const char *requirement, Error *err) {
    return error_set(err, ERR_CONF_REQUIREMENT, param_text("confName", SETTING_UMASK), param_str("confValue", text),
                     param_text("confRequirement", requirement));
}

bool umask_parse(Str text, int *mask, Error *err) {
    *mask = UMASK_OF_PROCESS;
    if (!text.size) {
        return true;
    }
    if (!parse_octal(text, mask) && !parse_symbolic(text, mask)) {
        return refuse(text, "use three octal digits such as 027, or a form such as u=rwx,g=rx,o=", err);
    }
    return !(*mask & S_IRWXU) || refuse(text, "it must leave the owner all permissions", err);
}
