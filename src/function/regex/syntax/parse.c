/* parse.c: a pattern's structure: choices, sequences, groups, anchors and quantifiers. */
#include "base/text/buffer.h"
#include "function/regex/syntax/parser.h"
#include "function/regex/syntax/properties.h"

#include <utf8proc.h>

static const RegexNode *parse_choice(PatternParser *parser);

static RegexNode *make(const PatternParser *parser, RegexNode node) {
    return arena_copy(parser->arena, &node, sizeof(node));
}

static RegexNode *refuse(const PatternParser *parser, const char *reason) {
    pattern_refuse(parser, reason);
    return NULL;
}

static bool has_flag(const PatternParser *parser, PatternFlag flag) { return parser->flags & flag; }

/* ---- Sets and anchors. ---- */

static RegexNode *make_character(const PatternParser *parser, const CharSet *set) {
    return make(parser, (RegexNode){.kind = NODE_CHARACTER, .set = set});
}

static RegexNode *make_class(PatternParser *parser, const CharSet *set) {
    if (!set) {
        return NULL;
    }
    if (has_flag(parser, FLAG_CANONICAL)) {
        error_unsupported(parser->err,
                          "a character class under the flag c (canonical equivalence) of a regular expression");
        return NULL;
    }
    parser->tree->skips_inside_pairs |= !set->is_narrow;
    return make_character(parser, set);
}

static RegexNode *make_dot(const PatternParser *parser) {
    static const int32_t all[] = {0, CODE_POINT_MAX, -1};
    static const int32_t line_feed[] = {'\n', '\n', -1};
    static const int32_t line_ends[] = {'\n', '\n', '\r', '\r', 0x85, 0x85, 0x2028, 0x2029, -1};
    if (has_flag(parser, FLAG_DOT_ALL)) {
        return make_character(parser, char_set_of_ranges(parser->arena, all));
    }
    const CharSet *ends = char_set_of_ranges(parser->arena, has_flag(parser, FLAG_UNIX_LINES) ? line_feed : line_ends);
    return make_character(parser, char_set_complement(parser->arena, ends));
}

static RegexNode *make_anchor(const PatternParser *parser, Anchor anchor) {
    return make(parser, (RegexNode){.kind = NODE_ANCHOR, .anchor = anchor});
}

static RegexNode *make_line_start(const PatternParser *parser) {
    if (!has_flag(parser, FLAG_MULTILINE)) {
        return make_anchor(parser, ANCHOR_TEXT_START);
    }
    return make_anchor(parser, has_flag(parser, FLAG_UNIX_LINES) ? ANCHOR_UNIX_LINE_START : ANCHOR_LINE_START);
}

static RegexNode *make_line_end(const PatternParser *parser, bool of_any_line) {
    if (has_flag(parser, FLAG_UNIX_LINES)) {
        return make_anchor(parser, of_any_line ? ANCHOR_UNIX_LINE_END : ANCHOR_UNIX_LAST_LINE_END);
    }
    return make_anchor(parser, of_any_line ? ANCHOR_LINE_END : ANCHOR_LAST_LINE_END);
}

/* Without the flag U, Java 17's \b takes the letters and digits of all scripts, though its \w does not. */
static RegexNode *make_word_boundary(const PatternParser *parser, bool is_negated) {
    Arena *arena = parser->arena;
    const CharSet *word = property_of_letter(arena, 'w', has_flag(parser, FLAG_UNICODE_CLASSES), parser->err);
    if (!word) {
        return NULL;
    }
    return make(parser,
                (RegexNode){.kind = NODE_ANCHOR,
                            .anchor = ANCHOR_WORD_BOUNDARY,
                            .is_negated = is_negated,
                            .set = char_set_union(arena, char_set_categories(arena, LETTERS | CATEGORY(ND)), word)});
}

/* What follows \b. */
static RegexNode *parse_boundary(PatternParser *parser) {
    if (pattern_peek(parser) != '{' || pattern_peek_raw(parser, 1) != 'g') {
        return make_word_boundary(parser, false);
    }
    parser->at += 2;
    parser->has_grapheme_boundary = true;
    return pattern_take(parser, '}') ? make_anchor(parser, ANCHOR_GRAPHEME_BOUNDARY)
                                     : refuse(parser, "\\b{g has no closing brace");
}

/* ---- Back references. ---- */

/* A name and the > after it. */
static bool parse_group_name(PatternParser *parser, Str *name) {
    Buffer text = {.arena = parser->arena};
    while (pattern_is_letter(pattern_peek(parser)) || (text.size && pattern_is_digit(pattern_peek(parser)))) {
        buffer_append_char(&text, (char)pattern_next(parser));
    }
    *name = buffer_str(&text);
    return (text.size && pattern_take(parser, '>')) ||
           pattern_refuse(parser, "a group's name must be an ASCII letter, then letters and digits, then >");
}

int32_t regex_tree_group_named(const RegexTree *tree, Str name) {
    for (size_t at = 0; name.size && at < tree->group_names.count; at++) {
        if (str_equal(tree->group_names.items[at], name)) {
            return (int32_t)at + 1;
        }
    }
    return 0;
}

static RegexNode *make_reference(PatternParser *parser, int32_t group) {
    parser->tree->has_references = true;
    return make(parser, (RegexNode){.kind = NODE_REFERENCE, .group = group, .case_rule = pattern_case_rule(parser)});
}

/* Further digits belong to the number for as long as it names a group that has been opened. */
static RegexNode *parse_numbered_reference(PatternParser *parser, int32_t group) {
    while (pattern_is_digit(pattern_peek(parser))) {
        int32_t longer = group * 10 + pattern_peek(parser) - '0';
        if ((size_t)longer > parser->tree->group_names.count) {
            break;
        }
        group = longer;
        parser->at++;
    }
    return make_reference(parser, group);
}

static RegexNode *parse_named_reference(PatternParser *parser) {
    Str name;
    if (!pattern_take(parser, '<')) {
        return refuse(parser, "\\k needs a name between < and >");
    }
    if (!parse_group_name(parser, &name)) {
        return NULL;
    }
    int32_t group = regex_tree_group_named(parser->tree, name);
    return group ? make_reference(parser, group) : refuse(parser, "\\k names no group that precedes it");
}

/* ---- Groups. ---- */

static unsigned flags_of_letter(int32_t letter) {
    switch (letter) {
    case 'i': return FLAG_IGNORE_CASE;
    case 'u': return FLAG_UNICODE_CASE;
    case 'U': return FLAG_UNICODE_CLASSES | FLAG_UNICODE_CASE;
    case 'm': return FLAG_MULTILINE;
    case 's': return FLAG_DOT_ALL;
    case 'd': return FLAG_UNIX_LINES;
    case 'x': return FLAG_COMMENTS;
    case 'c': return FLAG_CANONICAL;
    default: return 0;
    }
}

static void parse_flags(PatternParser *parser) {
    for (unsigned flags; (flags = flags_of_letter(pattern_peek(parser))); parser->at++) {
        parser->flags |= flags;
    }
    if (pattern_take(parser, '-')) {
        for (unsigned flags; (flags = flags_of_letter(pattern_peek(parser))); parser->at++) {
            parser->flags &= ~flags;
        }
    }
}

static void open_capture(PatternParser *parser, RegexNode *group, Str name) {
    list_push(parser->arena, &parser->tree->group_names, name);
    group->group = (int32_t)parser->tree->group_names.count;
}

static bool take_look(PatternParser *parser, RegexNode *group) {
    group->is_negated = pattern_take(parser, '!');
    if (group->is_negated || pattern_take(parser, '=')) {
        group->kind = NODE_LOOK;
    }
    return group->kind == NODE_LOOK;
}

/* What follows "(?<". */
static bool open_look_behind_or_name(PatternParser *parser, RegexNode *group) {
    Str name;
    if (take_look(parser, group)) {
        group->look = (Look){.is_behind = true, .counts_code_points = parser->wide_end > parser->at};
        return true;
    }
    if (!parse_group_name(parser, &name)) {
        return false;
    }
    if (regex_tree_group_named(parser->tree, name)) {
        return pattern_refuse(parser, "two groups have the same name");
    }
    open_capture(parser, group, name);
    return true;
}

/* What follows an opening parenthesis, up to the body. Flags with no body turn `group` into an empty sequence. */
static bool open_group(PatternParser *parser, RegexNode *group) {
    if (!pattern_take(parser, '?')) {
        open_capture(parser, group, (Str){0});
        return true;
    }
    switch (pattern_peek_raw(parser, 0)) {
    case '=':
    case '!': return take_look(parser, group);
    case '<': parser->at++; return open_look_behind_or_name(parser, group);
    case '>':
        parser->at++;
        group->kind = NODE_ATOMIC;
        return true;
    default: break;
    }
    parse_flags(parser);
    if (pattern_take(parser, ')')) {
        group->kind = NODE_SEQUENCE;
        return true;
    }
    return pattern_take(parser, ':') || pattern_refuse(parser, "Java has no such flag or kind of group after (?");
}

static RegexNode *parse_group(PatternParser *parser) {
    unsigned outer_flags = parser->flags;
    RegexNode *group = make(parser, (RegexNode){.kind = NODE_GROUP});
    if (!open_group(parser, group)) {
        return NULL;
    }
    if (group->kind == NODE_SEQUENCE) {
        return group;
    }
    group->body = parse_choice(parser);
    if (!group->body) {
        return NULL;
    }
    if (!pattern_take(parser, ')')) {
        return refuse(parser, "a group has no closing parenthesis");
    }
    parser->flags = outer_flags;
    parser->has_inner_match |= group->kind != NODE_GROUP;
    if (group->look.is_behind) {
        group->look.extent = regex_node_extent(group->body);
        return group->look.extent.has_most ? group : refuse(parser, "a look-behind has no obvious greatest length");
    }
    return group;
}

/* ---- Quantifiers. ---- */

/* Past INT32_MAX it gives some greater number. */
static int64_t take_count(PatternParser *parser) {
    int64_t count = 0;
    while (pattern_is_digit(pattern_peek(parser))) {
        count = MIN(count, INT32_MAX) * 10 + pattern_next(parser) - '0';
    }
    return count;
}

/* What follows an opening brace. */
static bool parse_counts(PatternParser *parser, Repeat *repeat) {
    bool has_digit = pattern_is_digit(pattern_peek_raw(parser, 0));
    int64_t least = take_count(parser), most = least;
    if (pattern_take(parser, ',')) {
        repeat->is_open_ended = pattern_peek(parser) == '}';
        most = repeat->is_open_ended ? REPEAT_UNBOUNDED : take_count(parser);
    }
    if (!has_digit || !pattern_take(parser, '}')) {
        return pattern_refuse(parser, "a brace must open a count such as {2} or {2,5}; write \\{ for the character");
    }
    repeat->least = (int32_t)least;
    repeat->most = (int32_t)most;
    return (least <= most && most <= INT32_MAX) ||
           pattern_refuse(parser, "a count is too large, or less than the one before it");
}

static bool is_quantifier(int32_t character) {
    return character == '?' || character == '*' || character == '+' || character == '{';
}

static RegexNode *parse_quantifier(PatternParser *parser, const RegexNode *body) {
    int32_t symbol = pattern_next(parser);
    Repeat repeat = {.least = symbol == '+',
                     .most = symbol == '?' ? 1 : REPEAT_UNBOUNDED,
                     .is_open_ended = symbol == '*' || symbol == '+'};
    if (symbol == '{' && !parse_counts(parser, &repeat)) {
        return NULL;
    }
    if (pattern_take(parser, '?')) {
        repeat.greed = LAZY;
    } else if (pattern_take(parser, '+')) {
        repeat.greed = POSSESSIVE;
    }
    repeat.has_atomic_rounds = body->kind != NODE_GROUP || repeat.greed == POSSESSIVE ||
                               (!repeat_is_option(repeat) && !regex_node_extent(body).has_choices);
    parser->has_inner_match = true;
    return make(parser, (RegexNode){.kind = NODE_REPEAT, .body = body, .repeat = repeat});
}

/* ---- Sequences and choices. ---- */

/* A literal character gets its set once its neighbours are known. */
typedef struct Atom {
    RegexNode *node;
    bool is_literal;
    int32_t literal;
} Atom;

static Atom literal_atom(const PatternParser *parser, int32_t literal) {
    return (Atom){.node = make_character(parser, NULL), .is_literal = true, .literal = literal};
}

/* What follows a backslash. */
static Atom parse_escaped_atom(PatternParser *parser) {
    int32_t letter = pattern_peek_raw(parser, 0);
    parser->at++;
    switch (letter) {
    case 'A': return (Atom){.node = make_anchor(parser, ANCHOR_TEXT_START)};
    case 'z': return (Atom){.node = make_anchor(parser, ANCHOR_TEXT_END)};
    case 'Z': return (Atom){.node = make_line_end(parser, false)};
    case 'G': return (Atom){.node = make_anchor(parser, ANCHOR_PREVIOUS_MATCH)};
    case 'b': return (Atom){.node = parse_boundary(parser)};
    case 'B': return (Atom){.node = make_word_boundary(parser, true)};
    case 'k': return (Atom){.node = parse_named_reference(parser)};
    case 'X': return (Atom){.node = make(parser, (RegexNode){.kind = NODE_GRAPHEME})};
    case 'R': {
        const CharSet *breaks = property_of_letter(parser->arena, 'v', false, parser->err);
        return (Atom){.node = make(parser, (RegexNode){.kind = NODE_LINE_BREAK, .set = breaks})};
    }
    default: break;
    }
    if (pattern_is_digit(letter) && letter != '0') {
        return (Atom){.node = parse_numbered_reference(parser, letter - '0')};
    }
    parser->at--;
    Escape escape;
    if (!parse_escape(parser, &escape)) {
        return (Atom){0};
    }
    return escape.set ? (Atom){.node = make_class(parser, escape.set)} : literal_atom(parser, escape.character);
}

static Atom parse_atom(PatternParser *parser) {
    /* Java lets a count repeat nothing, so the second one in a{2}{3} has no effect. */
    if (pattern_peek(parser) == '{') {
        return (Atom){.node = make(parser, (RegexNode){.kind = NODE_SEQUENCE})};
    }
    int32_t character = pattern_next(parser);
    switch (character) {
    case '(': return (Atom){.node = parse_group(parser)};
    case '[': return (Atom){.node = make_class(parser, parse_class(parser))};
    case '\\': return parse_escaped_atom(parser);
    case '.': return (Atom){.node = make_dot(parser)};
    case '^': return (Atom){.node = make_line_start(parser)};
    case '$': return (Atom){.node = make_line_end(parser, has_flag(parser, FLAG_MULTILINE))};
    case '?':
    case '*':
    case '+':
        return (Atom){.node = refuse(parser, arena_format(parser->arena, "%c has nothing to repeat", character).data)};
    default: return literal_atom(parser, character);
    }
}

/* Literal characters that follow one another with no quantifier. */
typedef struct Word {
    LIST_OF(Atom) letters;
    CaseRule case_rule;
} Word;

static void add_letter(PatternParser *parser, Word *word, Atom letter) {
    word->case_rule = pattern_case_rule(parser);
    list_push(parser->arena, &word->letters, letter);
}

static void end_word(PatternParser *parser, Word *word) {
    bool is_alone = word->letters.count == 1;
    for (size_t at = 0; at < word->letters.count; at++) {
        Atom letter = word->letters.items[at];
        letter.node->set = char_set_literal(parser->arena, letter.literal, word->case_rule, !is_alone);
        parser->tree->skips_inside_pairs |= is_alone && !letter.node->set->is_narrow;
    }
    *word = (Word){0};
}

static const RegexNode *parse_sequence(PatternParser *parser) {
    NodeList items = {0};
    Word word = {0};
    for (int32_t next; (next = pattern_peek(parser)) != PATTERN_END && next != '|' && next != ')';) {
        Atom atom = parse_atom(parser);
        if (!atom.node) {
            return NULL;
        }
        bool only_sets_flags = next == '(' && atom.node->kind == NODE_SEQUENCE;
        bool is_repeated = !only_sets_flags && is_quantifier(pattern_peek(parser));
        if (!atom.is_literal || is_repeated) {
            end_word(parser, &word);
        }
        if (atom.is_literal) {
            add_letter(parser, &word, atom);
        }
        if (is_repeated) {
            end_word(parser, &word);
            atom.node = parse_quantifier(parser, atom.node);
        }
        if (!atom.node) {
            return NULL;
        }
        list_push(parser->arena, &items, atom.node);
    }
    end_word(parser, &word);
    return items.count == 1 ? items.items[0] : make(parser, (RegexNode){.kind = NODE_SEQUENCE, .items = items});
}

static const RegexNode *parse_choice(PatternParser *parser) {
    if (++parser->depth > PATTERN_MAX_DEPTH) {
        pattern_too_deep(parser);
        return NULL;
    }
    NodeList choices = {0};
    do {
        const RegexNode *sequence = parse_sequence(parser);
        if (!sequence) {
            return NULL;
        }
        list_push(parser->arena, &choices, sequence);
    } while (pattern_take(parser, '|'));
    parser->depth--;
    return choices.count == 1 ? choices.items[0] : make(parser, (RegexNode){.kind = NODE_CHOICE, .items = choices});
}

bool regex_parse(Arena *arena, Str pattern, const char *function, RegexTree *tree, Error *err) {
    PatternParser parser = {.arena = arena, .pattern = pattern, .function = function, .err = err, .tree = tree};
    if (!pattern_decode(&parser)) {
        return false;
    }
    *tree = (RegexTree){.skips_inside_pairs = parser.wide_end > 0};
    tree->root = parse_choice(&parser);
    if (!tree->root) {
        return false;
    }
    if (pattern_peek(&parser) != PATTERN_END) {
        return pattern_refuse(&parser, "a closing parenthesis has no opening one");
    }
    /* Java 17 measures \b{g} from wherever such a part last matched, even in an attempt that failed. */
    return !(parser.has_grapheme_boundary && parser.has_inner_match) ||
           error_unsupported(err,
                             "\\b{g} in a regular expression that has a quantifier, a look-around or an atomic group");
}
