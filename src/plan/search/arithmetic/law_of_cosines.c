/* law_of_cosines.c: the spherical law of cosines, in a form that intervals bound closely. */
#include "plan/search/arithmetic/builder.h"

/* left * right, or left * right * cos(...). */
typedef struct Product {
    const Expr *factors[READS_BOTH + 1]; /* by what they read */
} Product;

static bool find_factors(const ColumnMap *sides, const Expr *expr, Product *product) {
    SidesRead read = search_sides_read(sides, expr);
    if (expr->type->id != TYPE_DOUBLE || read == READS_NEITHER) {
        return false;
    }
    if (read == READS_BOTH && expr_calls(expr, "*")) {
        return find_factors(sides, expr_child(expr, 0), product) && find_factors(sides, expr_child(expr, 1), product);
    }
    bool is_first = !product->factors[read];
    product->factors[read] = expr;
    return is_first && (read != READS_BOTH || expr_calls(expr, "cos"));
}

static bool as_law_of_cosines(const ColumnMap *sides, const Expr *sum, Product *sines, Product *cosines) {
    Product terms[2] = {0};
    for (size_t at = 0; at < 2; at++) {
        if (!find_factors(sides, expr_child(sum, at), &terms[at]) || !terms[at].factors[READS_LEFT] ||
            !terms[at].factors[READS_RIGHT]) {
            return false;
        }
    }
    bool cosines_come_first = terms[0].factors[READS_BOTH];
    *sines = terms[cosines_come_first];
    *cosines = terms[!cosines_come_first];
    return cosines->factors[READS_BOTH] && !sines->factors[READS_BOTH];
}

/* Intervals do not know that the sine and the cosine of a latitude move together, and would rule out little. So
 *
 *     p q + r s c   is taken as   (p^2 + r^2 + q^2 + s^2) / 2 - ((p - q)^2 + (r - s)^2) / 2 - r s (1 - c)
 *
 * where each side's sum of squares is an operand, and hardly varies. The two are equal for any numbers, and all their
 * roundings together come to less than 2^-48 of the first term. */
int builder_law_of_cosines(ProgramBuilder *builder, const Expr *call) {
    Product sines, cosines;
    if (!expr_calls(call, "+") || !as_law_of_cosines(builder->request->sides, call, &sines, &cosines)) {
        return NO_STEP;
    }
    Arena *arena = builder->request->arena;
    int sine[2], cosine[2], norm[2];
    for (size_t side = 0; side < 2; side++) {
        const Expr *x = sines.factors[side], *y = cosines.factors[side];
        sine[side] = builder_number(builder, x);
        cosine[side] = builder_number(builder, y);
        norm[side] = builder_operand(
            builder, SEARCH_CALL(arena, "+", SEARCH_CALL(arena, "*", x, x), SEARCH_CALL(arena, "*", y, y)));
    }
    int norms = builder_widen(builder, builder_binary(builder, STEP_ADD, norm[0], norm[1]),
                              (StepError){.relative = 0x1p-47, .below = UNDERFLOW_ERROR, .above = UNDERFLOW_ERROR});
    int rise = builder_unary(builder, STEP_SQUARE, builder_binary(builder, STEP_SUBTRACT, sine[0], sine[1]));
    int run = builder_unary(builder, STEP_SQUARE, builder_binary(builder, STEP_SUBTRACT, cosine[0], cosine[1]));
    int doubled = builder_binary(builder, STEP_SUBTRACT, norms, builder_binary(builder, STEP_ADD, rise, run));
    int on_one_meridian = builder_binary(builder, STEP_MULTIPLY, doubled, builder_literal(builder, 0.5));
    int turn = builder_number(builder, cosines.factors[READS_BOTH]);
    int versine = builder_binary(builder, STEP_SUBTRACT, builder_literal(builder, 1), turn);
    int radii = builder_binary(builder, STEP_MULTIPLY, cosine[0], cosine[1]);
    return builder_binary(builder, STEP_SUBTRACT, on_one_meridian,
                          builder_binary(builder, STEP_MULTIPLY, radii, versine));
}
