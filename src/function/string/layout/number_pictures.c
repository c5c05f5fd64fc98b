/* number_pictures.c: to_number and to_char, which read and write decimals by a picture such as "$999,990.00MI".
 * A picture is kept with one letter for each symbol: 0 9 , . $ S, M for MI, and > for PR. */
#include "function/cast/kernels.h"
#include "function/registry.h"
#include "function/row_kernel.h"
#include "function/string/layout/numeral.h"
#include "value/number/decimal.h"
#include "value/scanner.h"

typedef struct Picture {
    const char *symbols;
    int whole; /* digits before the point */
    int places;
    bool has_brackets;
} Picture;

/* The one character that stands for the next element of a picture: `?` for an unknown one. */
static char take_symbol(Scanner *in) {
    static const struct {
        const char *word;
        char symbol;
    } words[] = {
        {.word = "MI", .symbol = 'M'}, {.word = "PR", .symbol = '>'}, {.word = "G", .symbol = ','},
        {.word = "D", .symbol = '.'},  {.word = "S", .symbol = 'S'},
    };
    for (size_t at = 0; at < COUNT_OF(words); at++) {
        if (scanner_take_word(in, words[at].word)) {
            return words[at].symbol;
        }
    }
    char symbol = *in->next++;
    return (char)(symbol && strchr("09,.$", symbol) ? symbol : '?');
}

static const char *spell_picture(Arena *arena, Str format) {
    Buffer symbols = {.arena = arena};
    for (Scanner in = scanner_over(format); !scanner_done(&in);) {
        buffer_append_char(&symbols, take_symbol(&in));
    }
    return buffer_str(&symbols).data;
}

static bool has_stray_comma(const char *symbols, const char *end) {
    for (const char *at = symbols; at < end; at++) {
        if (*at == ',' && (at == symbols || !ascii_is_digit(at[-1]) || !ascii_is_digit(at[1]))) {
            return true;
        }
    }
    return false;
}

static ErrorCondition picture_fault(const char *symbols) {
    const char *dollar = strchr(symbols, '$'), *point = symbols + strcspn(symbols, ".");
    const char *digit = strpbrk(symbols, "09,");
    if (!*symbols || !digit) {
        return *symbols ? ERR_PICTURE_HAS_NO_DIGIT : ERR_PICTURE_IS_EMPTY;
    }
    if (dollar && (digit < dollar || point < dollar)) {
        return digit < dollar ? ERR_PICTURE_DOLLAR_AFTER_DIGIT : ERR_PICTURE_DOLLAR_AFTER_POINT;
    }
    if (has_stray_comma(symbols, point) || strchr(point, ',')) {
        return has_stray_comma(symbols, point) ? ERR_PICTURE_STRAY_COMMA : ERR_PICTURE_COMMA_AFTER_POINT;
    }
    for (const char *single = ".SM$>"; *single; single++) {
        if (strchr(symbols, *single) != strrchr(symbols, *single)) {
            return ERR_PICTURE_REPEATS;
        }
    }
    const char *at = symbols + (*symbols == 'S' || *symbols == 'M');
    at += *at == '$';
    at += strspn(at, "09,");
    at += *at == '.';
    at += strspn(at, "09");
    at += *at && strchr("SM>", *at);
    return *at ? ERR_PICTURE_UNEXPECTED_SYMBOL : ERR_NONE;
}

static bool read_picture(Arena *arena, Str format, Picture *picture, Error *err) {
    *picture = (Picture){.symbols = spell_picture(arena, format)};
    int *digits = &picture->whole;
    for (const char *at = picture->symbols; *at; at++) {
        digits = *at == '.' ? &picture->places : digits;
        *digits += ascii_is_digit(*at);
    }
    picture->has_brackets = strchr(picture->symbols, '>');
    ErrorCondition fault = picture_fault(picture->symbols);
    return !fault || error_set(err, fault, param_str("format", format));
}

/* The format is the same in every row. */
static const Picture *row_picture(const Row *row) {
    Call *call = row->call;
    Picture picture;
    if (!call->state && read_picture(call->arena, row_str(row, 1), &picture, row->err)) {
        call->state = arena_copy(call->arena, &picture, sizeof(picture));
    }
    return call->state;
}

/* ---- Reading. ---- */

/* Compares the groups of `text` and of `symbols` from the right. A group that starts with 0 must be full. */
static bool groups_match(Str text, Str symbols, bool after_point) {
    for (size_t end = symbols.size + 1, text_end = text.size + 1; end || text_end;) {
        size_t wanted = 0, found = 0;
        if (!end) {
            return false;
        }
        for (end--; end && symbols.data[end - 1] != ','; end--) {
            wanted++;
        }
        for (text_end -= text_end > 0; text_end && text.data[text_end - 1] != ','; text_end--) {
            found += ascii_is_digit(text.data[text_end - 1]);
        }
        if (found > wanted || (found < wanted && symbols.data[end] == '0' && !after_point)) {
            return false;
        }
    }
    return true;
}

static bool is_in_number(char letter) {
    return ascii_is_digit(letter) || letter == ',' || letter == ' ' || letter == '\t' || letter == '\n' ||
           letter == '\r';
}

static size_t digit_symbols_size(const char *symbols) {
    size_t size = 0;
    while (ascii_is_digit(symbols[size]) || symbols[size] == ',') {
        size++;
    }
    return size;
}

static bool read_number(const Picture *picture, Str text, Int128 *result) {
    Scanner in = scanner_over(text);
    bool negative = false, after_point = false;
    int digits = 0, places = 0;
    UInt128 value = 0;
    if (picture->has_brackets) {
        scanner_take(&in, '<');
    }
    for (const char *symbol = picture->symbols; *symbol; symbol++) {
        if (ascii_is_digit(*symbol)) {
            Str groups = {.data = symbol, .size = digit_symbols_size(symbol)};
            const char *first = in.next;
            for (; is_in_number(scanner_peek(&in)); in.next++) {
                bool is_digit = ascii_is_digit(*in.next);
                value = is_digit ? value * 10 + (unsigned)(*in.next - '0') : value;
                digits += is_digit;
                places += is_digit && after_point;
            }
            if (!groups_match((Str){.data = first, .size = (size_t)(in.next - first)}, groups, after_point)) {
                return false;
            }
            symbol += groups.size - 1;
        } else if (*symbol == '.') {
            after_point = scanner_take(&in, '.');
            /* Where the picture has no whole digits, Spark reads some by the digits of its fraction. */
            symbol += after_point || !picture->whole ? 0 : strspn(symbol + 1, "09");
        } else if (*symbol == '$' && !scanner_take(&in, '$')) {
            return false;
        } else if (*symbol == 'S') {
            negative ^= scanner_take_sign(&in);
        } else if (*symbol != '$') {
            negative ^= scanner_take(&in, *symbol == 'M' ? '-' : '>');
        }
    }
    if (__builtin_mul_overflow(value, decimal_powers[picture->places - places] * (negative ? -1 : 1), result)) {
        *result = decimal_powers[DECIMAL_MAX_PRECISION];
    }
    return digits && scanner_done(&in);
}

static inline bool to_number_row(Row *row) {
    const Picture *picture = row_picture(row);
    Int128 value;
    if (!picture) {
        return false;
    }
    if (read_number(picture, utf8_with_ascii_digits(row->call->scratch, row_str(row, 0)), &value)) {
        return decimal_fits(value, row->out->type->precision) ? row_return_integer(row, value)
                                                              : cast_out_of_decimal_range(row, true);
    }
    return row->call->function->variant ? row_return_null(row)
                                        : error_set(row->err, ERR_PICTURE_MISMATCH, param_str("input", row_str(row, 0)),
                                                    param_str("format", row_str(row, 1)));
}
ROW_KERNEL(to_number)

/* ---- Writing. ---- */

/* A sign stays beside the digits, so a blank goes before it. */
static void append_blank(Buffer *out) {
    buffer_append_char(out, ' ');
    for (char *at = out->data + out->size - 1; at > out->data && strchr("+-<", at[-1]); at--) {
        at[0] = at[-1];
        at[-1] = ' ';
    }
}

static void blank_lone_point(Buffer *out) {
    if (out->size && out->data[out->size - 1] == '.') {
        out->data[out->size - 1] = ' ';
    }
}

static void append_sign(Buffer *out, char sign) {
    blank_lone_point(out);
    buffer_append_char(out, sign);
    for (char *at = out->data + out->size - 1; at > out->data && at[-1] == ' '; at--) {
        at[0] = ' ';
        at[-1] = sign;
    }
}

static void write_symbol(Buffer *out, char symbol, bool negative) {
    char *last = out->size ? &out->data[out->size - 1] : NULL;
    if (negative && symbol == '>') {
        append_sign(out, '>');
    } else if (symbol == 'S' || (negative && symbol == 'M')) {
        append_sign(out, negative ? '-' : '+');
    } else if (symbol == 'M' || symbol == '>') {
        blank_lone_point(out);
        buffer_append_text(out, symbol == 'M' ? " " : "  ");
    } else if (symbol == ',' && !(last && ascii_is_digit(*last))) {
        append_blank(out);
    } else {
        if (symbol == '.' && last && *last == ' ') {
            *last = '0';
        }
        buffer_append_char(out, symbol);
    }
}

static inline bool to_char_row(Row *row) {
    const Picture *picture = row_picture(row);
    if (!picture) {
        return false;
    }
    Numeral numeral = numeral_of(row->args[0], row->at);
    bool fits = numeral.point <= picture->whole && numeral.count - numeral.point <= picture->places, zeroes = false;
    Buffer *out = row_start_text(row);
    buffer_append_text(out, numeral.negative && picture->has_brackets ? "<" : "");
    int place = numeral.point - picture->whole;
    for (const char *symbol = picture->symbols; *symbol; symbol++) {
        if (!ascii_is_digit(*symbol)) {
            write_symbol(out, *symbol, numeral.negative);
            continue;
        }
        zeroes = symbol > picture->symbols && ascii_is_digit(symbol[-1]) ? zeroes : *symbol == '0';
        if (fits && place < MIN(numeral.point, 0) && !zeroes) {
            append_blank(out);
        } else {
            buffer_append_char(out, (char)(fits ? numeral_digit(&numeral, place) : '#'));
        }
        place++;
    }
    blank_lone_point(out);
    return row_return_text(row);
}
ROW_KERNEL(to_char)

static bool bind_picture(Binding *binding, Error *err) {
    const Vector *format = binding->constants[1];
    Picture picture = {.whole = 10};
    if (!format) {
        return binding_constant(binding, 1, "attributereference", err);
    }
    if (vector_is_valid(format, 0)) {
        Buffer text = {.arena = binding->arena};
        value_format(&text, format, 0, TEXT_CAST, binding->semantics.zone);
        if (!read_picture(binding->arena, buffer_str(&text), &picture, err)) {
            return false;
        }
    }
    int precision = picture.whole + picture.places;
    if (!binding->result && precision > DECIMAL_MAX_PRECISION) {
        return error_limit(err, "The number of digits in a format", DECIMAL_MAX_PRECISION);
    }
    binding->result = binding->result ? binding->result : type_decimal(precision, picture.places);
    return true;
}

static const Function functions[] = {
    {.name = "to_number",
     .signature = "string, string -> ?",
     .summary = "Reads a decimal by a picture such as '$999,990.00'.",
     .bind = bind_picture,
     .kernel = to_number},
    {.name = "try_to_number",
     .signature = "string, string -> ?",
     .summary = "As to_number, but NULL for text that does not fit.",
     .flags = FUNCTION_MAY_BE_NULL,
     .variant = true,
     .bind = bind_picture,
     .kernel = to_number},
    {.name = "to_char",
     .aliases = WORDS("to_varchar"),
     .signature = "decimal, string -> string",
     .summary = "A number laid out by a picture such as '$999,990.00'.",
     .bind = bind_picture,
     .kernel = to_char,
     .column.name = "to_char"},
};
FUNCTION_FAMILY(number_pictures, functions);
