/* format_number.c: numbers by the patterns of java.text.DecimalFormat, such as "#,##0.00". */
#include "function/registry.h"
#include "function/row_kernel.h"
#include "function/string/layout/numeral.h"
#include "value/number/decimal.h"
#include "value/scanner.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DOUBLE_MOST_PLACES = 340 };

typedef struct Layout {
    Str affixes[2][2]; /* by sign; before and after */
    int shift;         /* 2 for per cent, 3 for per mille */
    int shift_count;
    int least_whole, most_whole, group;
    int64_t least_places, most_places;
    bool has_point;
    int exponent_digits;
} Layout;

/* Takes a sign that stands for something else, or that scales the number. */
static bool take_special(Scanner *in, Layout *layout, Buffer *affix) {
    if (scanner_take_word(in, "¤")) {
        buffer_append_text(affix, scanner_take_word(in, "¤") ? "USD" : "$");
        return true;
    }
    bool is_per_cent = scanner_take(in, '%');
    if (!is_per_cent && !scanner_take_word(in, "‰")) {
        return false;
    }
    layout->shift = is_per_cent ? 2 : 3;
    layout->shift_count++;
    buffer_append_text(affix, is_per_cent ? "%" : "‰");
    return true;
}

/* A prefix ends where the digits begin. In a suffix, Java skips their signs. */
static Str take_affix(Arena *arena, Scanner *in, Layout *layout, bool is_suffix) {
    Buffer affix = {.arena = arena};
    bool quoted = false;
    while (!scanner_done(in)) {
        bool is_of_digits = !quoted && *in->next && strchr("#0,.", *in->next);
        if ((is_of_digits && !is_suffix) || (!quoted && *in->next == ';')) {
            break;
        }
        if (!quoted && take_special(in, layout, &affix)) {
            continue;
        }
        char letter = *in->next++;
        if (letter == '\'' && !scanner_take(in, '\'')) {
            quoted = !quoted;
        } else if (!is_of_digits) {
            buffer_append_char(&affix, letter);
        }
    }
    return buffer_str(&affix);
}

static bool take_digits(Scanner *in, Layout *layout) {
    int since_comma = -1;
    bool valid = true;
    for (; scanner_peek(in) && strchr("#0,", *in->next); in->next++) {
        valid &= *in->next != '#' || !layout->least_whole;
        layout->least_whole += *in->next == '0';
        layout->most_whole += *in->next != ',';
        since_comma = *in->next == ',' ? 0 : since_comma + (since_comma >= 0);
    }
    layout->group = MAX(since_comma, 0);
    layout->has_point = scanner_take(in, '.');
    while (scanner_take(in, '0')) {
        layout->least_places++;
    }
    for (layout->most_places = layout->least_places; scanner_take(in, '#');) {
        layout->most_places++;
    }
    /* With no zero in the pattern, the digit beside the point stands for one. */
    if (layout->has_point && !layout->least_whole && !layout->least_places) {
        layout->least_whole = layout->most_whole > 0;
        layout->least_places = !layout->most_whole && layout->most_places;
    }
    if (scanner_take(in, 'E')) {
        while (scanner_take(in, '0')) {
            layout->exponent_digits++;
        }
        valid &= layout->exponent_digits > 0;
    }
    return valid && since_comma != 0;
}

static bool read_layout(Arena *arena, Str pattern, Layout *layout) {
    Scanner in = scanner_over(pattern.size ? pattern : STR("#,##0"));
    *layout = (Layout){0};
    Str *positive = layout->affixes[0], *negative = layout->affixes[1];
    positive[0] = take_affix(arena, &in, layout, false);
    bool valid = take_digits(&in, layout) && !(scanner_peek(&in) && strchr("#0,.", *in.next));
    positive[1] = take_affix(arena, &in, layout, true);
    memcpy(negative, positive, sizeof(layout->affixes[0]));
    if (scanner_take(&in, ';') && !scanner_done(&in)) {
        Layout unused = {0};
        negative[0] = take_affix(arena, &in, &unused, false);
        valid &= take_digits(&in, &unused);
        negative[1] = take_affix(arena, &in, &unused, true);
    }
    if (str_equal(negative[0], positive[0]) && str_equal(negative[1], positive[1])) {
        negative[0] = arena_format(arena, "-%.*s", STR_ARG(positive[0]));
    }
    return valid && layout->shift_count <= 1 && scanner_done(&in);
}

/* Half goes to the even digit. Digits of a double that end in a half are a tie only if its exact value is. */
static void round_even(Numeral *numeral, int64_t kept, double value) {
    bool up = numeral_digit(numeral, kept - 1) & 1;
    if (value != 0 && numeral_is_tie(numeral, kept)) {
        char exact[2 * NUMBER_TEXT_SIZE];
        snprintf(exact, sizeof(exact), "%.60e", fabs(value));
        const char *last = exact + kept + (kept > 0), *rest = last + 1 + (kept == 0);
        up = *last == '5' && (rest[strspn(rest, "0")] != 'e' || up);
    }
    numeral_round(numeral, kept, up);
}

static void write_digits(Buffer *out, const Layout *layout, Numeral numeral, double value) {
    int exponent = 0;
    if (layout->exponent_digits) {
        round_even(&numeral, layout->most_whole + layout->most_places, value);
        bool engineering = layout->most_whole > MAX(layout->least_whole, 1);
        int whole = engineering
                        ? ((numeral.point - 1) % layout->most_whole + layout->most_whole) % layout->most_whole + 1
                        : layout->least_whole;
        exponent = numeral.count ? numeral.point - whole : 0;
        numeral.point -= exponent;
    } else {
        round_even(&numeral, numeral.point + layout->most_places, value);
    }
    int64_t places = MAX(layout->least_places, numeral.count - numeral.point);
    int whole = MAX(MAX(numeral.point, layout->least_whole), !places);
    numeral_append(out, &numeral, numeral.point - whole, numeral.point, layout->exponent_digits ? 0 : layout->group);
    buffer_append_text(out, places || (layout->has_point && !layout->most_places) ? "." : "");
    numeral_append(out, &numeral, numeral.point, numeral.point + places, 0);
    if (layout->exponent_digits) {
        buffer_format(out, "E%s%0*d", exponent < 0 ? "-" : "", layout->exponent_digits, abs(exponent));
    }
}

static bool return_laid_out(Row *row, const Layout *layout) {
    const Vector *numbers = row->args[0];
    bool is_floating = type_is_floating(numbers->type);
    double value = is_floating ? row_floating(row, 0) * (double)decimal_powers_64[layout->shift] : 0;
    if (isnan(value)) {
        return row_return_part(row, STR("NaN"));
    }
    Numeral numeral = {.negative = value < 0};
    if (!is_floating) {
        numeral = numeral_of(numbers, row->at);
        numeral.point += numeral.count ? layout->shift : 0;
    } else if (!isinf(value)) {
        numeral = numeral_of(&(Vector){.type = type_of(TYPE_DOUBLE), .count = 1, .values = &value}, 0);
    }
    Buffer *out = row_start_text(row);
    if (!row_reserve_text(row, (UInt128)layout->least_places)) {
        return false;
    }
    buffer_append(out, layout->affixes[numeral.negative][0]);
    if (isinf(value)) {
        buffer_append_text(out, "∞");
    } else {
        write_digits(out, layout, numeral, value);
    }
    buffer_append(out, layout->affixes[numeral.negative][1]);
    return row_return_text(row);
}

static inline bool by_places_row(Row *row) {
    int64_t places = ROW_ARGUMENT(int32_t, row, 1);
    places = row->args[0]->type->id == TYPE_DECIMAL ? places : MIN(places, DOUBLE_MOST_PLACES);
    Layout layout = {
        .affixes[1][0] = STR("-"), .least_whole = 1, .group = 3, .least_places = places, .most_places = places};
    return places < 0 ? row_return_null(row) : return_laid_out(row, &layout);
}
ROW_KERNEL(by_places)

static inline bool by_pattern_row(Row *row) {
    Layout layout;
    if (!read_layout(row->call->scratch, row_str(row, 1), &layout)) {
        return error_set(row->err, ERR_INVALID_FORMAT_STRING, param_function(row->call->function),
                         param_str("specifier", row_str(row, 1)), param_text("reason", "it is malformed"));
    }
    return return_laid_out(row, &layout);
}
ROW_KERNEL(by_pattern)

static bool format_number(Call *call, const Vector *const *args, Vector *out, Error *err) {
    return (args[1]->type->id == TYPE_STRING ? by_pattern : by_places)(call, args, out, err);
}

/* Spark casts neither argument. */
static bool bind_format_number(Binding *binding, Error *err) {
    const Type **types = binding->types;
    types[0] = types[0]->id == TYPE_NULL ? type_of(TYPE_DOUBLE) : types[0];
    types[1] = types[1]->id == TYPE_NULL ? type_of(TYPE_INT) : types[1];
    return (type_is_numeric(types[0]) || binding_wrong_type(binding, 0, "\"NUMERIC\"", err)) &&
           (types[1]->id == TYPE_INT || types[1]->id == TYPE_STRING ||
            binding_wrong_type(binding, 1, "(\"INT\" or \"STRING\")", err));
}

static const Function functions[] = {
    {.name = "format_number",
     .signature = "any, any -> string",
     .summary = "A number with commas and some places, or by a pattern such as '#,##0.0'.",
     .flags = FUNCTION_MAY_BE_NULL,
     .bind = bind_format_number,
     .kernel = format_number},
};
FUNCTION_FAMILY(format_number, functions);
