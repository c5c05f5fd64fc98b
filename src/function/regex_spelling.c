/* regex_spelling.c: where Java and PCRE2 differ: properties, classes inside classes, and flags. */
#include "function/regex_spelling.h"

#include "column/scanner.h"

enum { CLASS_MAX_DEPTH = 16 };

/* What may stand between the braces of \p{...}, as members of a class. */
static const struct {
    const char *java, *members;
} properties[] = {
    {"Lower", "a-z"},
    {"Upper", "A-Z"},
    {"ASCII", "[:ascii:]"},
    {"Alpha", "[:alpha:]"},
    {"Digit", "0-9"},
    {"Alnum", "[:alnum:]"},
    {"Punct", "[:punct:]"},
    {"Graph", "[:graph:]"},
    {"Print", "[:print:]"},
    {"Blank", "[:blank:]"},
    {"Cntrl", "[:cntrl:]"},
    {"XDigit", "[:xdigit:]"},
    {"Space", "[:space:]"},
    {"javaLowerCase", "\\p{Ll}"},
    {"javaUpperCase", "\\p{Lu}"},
    {"IsLetter", "\\p{L}"},
    {"IsDigit", "\\p{Nd}"},
    {"IsPunctuation", "\\p{P}"},
    {"InCJKUnifiedIdeographs", "\\x{4e00}-\\x{9fff}"},
};

/* A set of characters: the members of a plain class, and patterns of one character that each start with a bar. */
typedef struct Union {
    Buffer members;
    Buffer others;
} Union;

static void add_property(Union *set, Str name, bool negated) {
    for (size_t row = 0; row < COUNT_OF(properties); row++) {
        if (str_is(name, properties[row].java)) {
            buffer_format(negated ? &set->others : &set->members, negated ? "|[^%s]" : "%s", properties[row].members);
            return;
        }
    }
    name = str_starts_with(name, STR("Is")) ? str_slice(name, 2, name.size) : name;
    buffer_format(&set->members, "\\%c{%.*s}", negated ? 'P' : 'p', STR_ARG(name));
}

static bool take_property(Scanner *in, Union *set) {
    Str rest = scanner_rest(in);
    bool is_property = str_starts_with(rest, STR("\\p{")) || str_starts_with(rest, STR("\\P{"));
    size_t close = is_property ? str_find(rest, STR("}")) : SIZE_MAX;
    if (close != SIZE_MAX) {
        add_property(set, str_slice(rest, 3, close), rest.data[1] == 'P');
        in->next += close + 1;
    }
    return close != SIZE_MAX;
}

/* One byte, or one escape. */
static void take_plain(Scanner *in, Buffer *out) {
    Str rest = scanner_rest(in);
    if (str_starts_with(rest, STR("\\u")) && rest.size >= 6) {
        buffer_format(out, "\\x{%.4s}", rest.data + 2);
        in->next += 6;
        return;
    }
    size_t size = str_starts_with(rest, STR("\\Q")) ? str_find(rest, STR("\\E")) : rest.data[0] == '\\' ? 2 : 1;
    buffer_append(out, str_slice(rest, 0, MIN(size, rest.size)));
    in->next += MIN(size, rest.size);
}

static void append_union(Buffer *out, Union *set, bool negated) {
    if (!set->others.size) {
        buffer_format(out, "[%s%s]", negated ? "^" : "", buffer_str(&set->members).data);
    } else if (!set->members.size) {
        buffer_format(out, "(?:%s)", buffer_str(&set->others).data + 1);
    } else {
        buffer_format(out, "(?:[%s]%s)", buffer_str(&set->members).data, buffer_str(&set->others).data);
    }
    set->members.size = set->others.size = 0;
}

static void take_member(Scanner *in, Union *set) {
    Str rest = scanner_rest(in);
    bool is_class = take_property(in, set);
    if (!is_class) {
        buffer_append_text(&set->members, rest.data[0] && strchr("]^:.=", rest.data[0]) ? "\\" : "");
        take_plain(in, &set->members);
        is_class = rest.size > 1 && rest.data[0] == '\\' && rest.data[1] && strchr("dDsSwWhHvV", rest.data[1]);
    }
    /* Java reads a dash after a class such as \w as itself. */
    buffer_append_text(&set->members, is_class && scanner_take(in, '-') ? "\\-" : "");
}

/* What follows an opening bracket. PCRE2 has no intersection, so all but its last operand become lookaheads. */
static bool take_class(Scanner *in, Buffer *out, int depth) {
    bool negated = scanner_take(in, '^');
    Union set = {{out->arena}, {out->arena}};
    Buffer whole = {out->arena};
    for (const char *first = in->next; !scanner_done(in) && (*in->next != ']' || in->next == first);) {
        if (scanner_take_word(in, "&&")) {
            buffer_append_text(&whole, "(?=");
            append_union(&whole, &set, false);
            buffer_append_char(&whole, ')');
        } else if (!scanner_take(in, '[')) {
            take_member(in, &set);
        } else {
            buffer_append_char(&set.others, '|');
            if (depth == CLASS_MAX_DEPTH || !take_class(in, &set.others, depth + 1)) {
                return false;
            }
        }
    }
    if (!scanner_take(in, ']')) {
        buffer_append_char(out, '[');
    } else if (!whole.size && !set.others.size) {
        append_union(out, &set, negated);
    } else {
        append_union(&whole, &set, false);
        buffer_format(out, negated ? "(?:(?!%s)[\\s\\S])" : "(?:%s)", buffer_str(&whole).data);
    }
    return true;
}

/* What follows "(?". PCRE2 lacks u and d, and means something else by U. */
static void take_flags(Scanner *in, Buffer *out, bool *unicode_classes) {
    buffer_append_text(out, "(?");
    for (; scanner_peek(in) && strchr("idmsuxU-", *in->next); in->next++) {
        *unicode_classes |= *in->next == 'U';
        buffer_append(out, (Str){in->next, !strchr("duU", *in->next)});
    }
}

bool regex_respell(Str pattern, Buffer *out, bool *unicode_classes) {
    Union set = {{out->arena}, {out->arena}};
    for (Scanner in = scanner_over(pattern); !scanner_done(&in);) {
        if (scanner_take_word(&in, "(?")) {
            take_flags(&in, out, unicode_classes);
        } else if (take_property(&in, &set)) {
            append_union(out, &set, false);
        } else if (!scanner_take(&in, '[')) {
            take_plain(&in, out);
        } else if (!take_class(&in, out, 0)) {
            return false;
        }
    }
    return true;
}
