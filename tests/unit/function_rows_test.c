/* What function.h requires of the rows of every family. A failure names the function. */
#include "analyze/call/rewritten_functions.h"
#include "function/registry.h"
#include "function/signature.h"
#include "property.h"
#include "sql/parser.h"

#define FOR_EACH_ROW(row) for (const Function *row = function_at(0); row; row = function_at(function_number(row) + 1))
#define REQUIRE(row, condition) require(row, condition, #condition)

enum { MOST_ARGUMENTS = SIGNATURE_MAX_PARAMETERS };

static void require(const Function *row, bool holds, const char *condition) {
    if (!holds) {
        fail_msg("%s(%s) breaks %s", row->name, row->signature, condition);
    }
}

static bool takes(const Function *row, size_t count) {
    Signature signature = signature_parse(row->signature);
    return signature_takes(&signature, count);
}

static bool same_text(const char *a, const char *b) { return a == b || (a && b && !strcmp(a, b)); }

static void every_row_is_found_by_its_name_in_any_case(void **state) {
    assert_true(function_count() > 500);
    for (size_t number = 0; number < function_count(); number++) {
        const Function *row = function_at(number);
        REQUIRE(row, function_number(row) == number);
        REQUIRE(row, str_is(arena_lower(*state, str_from(row->name)), row->name));
        char *capitals = arena_copy(*state, row->name, strlen(row->name) + 1);
        for (char *letter = capitals; *letter; letter++) {
            *letter = str_upper_byte(*letter);
        }
        REQUIRE(row, function_rows(str_from(capitals)).next == function_rows(str_from(row->name)).next);
    }
    assert_null(function_at(function_count()));
    assert_null(function_for_call(STR("no_such_function"), 1));
    assert_null(function_for_call(STR(""), 0));
}

static void an_alias_is_its_row_under_another_name(UNUSED void **state) {
    const Function *upper = function_find(STR("upper")), *ucase = function_find(STR("ucase"));
    assert_string_equal(ucase->name, "ucase");
    assert_true(ucase->kernel == upper->kernel && ucase->variant == upper->variant && ucase->flags == upper->flags);
}

static void no_two_rows_of_a_name_differ_in_nothing(UNUSED void **state) {
    FOR_EACH_ROW(row) {
        FunctionRows rows = function_rows(str_from(row->name));
        for (const Function *other; (other = function_rows_next(&rows)) != row;) {
            REQUIRE(row, !same_text(row->signature, other->signature) || row->claims != other->claims);
        }
    }
}

static void a_row_has_one_implementation(UNUSED void **state) {
    FOR_EACH_ROW(row) {
        int ways = (row->kernel != NULL) + (row->aggregate != NULL) + (row->window != NULL) + (row->rewrite != NULL);
        REQUIRE(row, ways == 1 || (ways == 0 && row->rule != RULE_ORDINARY));
        REQUIRE(row, !row->rewrite || row->rule == RULE_ORDINARY);
        REQUIRE(row, function_is_computed(row) || !(row->bind || row->claims || row->prepare || row->evaluation));
    }
}

static void a_signature_says_what_the_row_does(UNUSED void **state) {
    FOR_EACH_ROW(row) {
        REQUIRE(row, strstr(row->signature, "->"));
        Signature signature = signature_parse(row->signature);
        REQUIRE(row, signature.parameter_count < SIGNATURE_MAX_PARAMETERS);
        REQUIRE(row, !function_is_computed(row) || !str_is(signature.result, "?") || row->bind);
        bool takes_lambda = strstr(row->signature, "lambda");
        REQUIRE(row, takes_lambda || !row->variables);
        if (!(row->flags & FUNCTION_INTERNAL)) {
            REQUIRE(row, takes_lambda == (row->variables != NULL));
            REQUIRE(row, takes_lambda == (row->column.lambda_variables[0] > 0));
        }
    }
}

static void every_name_has_a_summary_that_is_a_sentence(UNUSED void **state) {
    FOR_EACH_ROW(row) {
        FunctionRows rows = function_rows(str_from(row->name));
        REQUIRE(row, function_rows_next(&rows)->summary);
        REQUIRE(row, !row->summary || str_ends_with(str_from(row->summary), STR(".")));
    }
}

static bool implies(const Function *row, unsigned flag, bool consequence) {
    return !(row->flags & flag) || consequence;
}

static void flags_suit_their_rows(UNUSED void **state) {
    FOR_EACH_ROW(row) {
        REQUIRE(row, implies(row, FUNCTION_NEVER_NULL, !(row->flags & FUNCTION_MAY_BE_NULL)));
        REQUIRE(row, implies(row, FUNCTION_NEVER_FAILS, !(row->flags & FUNCTION_FAILS_ONLY_IN_ANSI)));
        REQUIRE(row, implies(row, FUNCTION_TAKES_SEED, row->flags & FUNCTION_NONDETERMINISTIC));
        REQUIRE(row, implies(row, FUNCTION_COMMUTATIVE, takes(row, 2)));
        REQUIRE(row, implies(row, FUNCTION_NEEDS_NO_BRACKETS, takes(row, 0)));
        REQUIRE(row, implies(row, FUNCTION_OF_DATAFRAMES, row->flags & FUNCTION_INTERNAL));
        REQUIRE(row, implies(row, FUNCTION_MAY_IGNORE_NULLS, row->window || (row->aggregate && takes(row, 2))));
        REQUIRE(row, implies(row, FUNCTION_NEEDS_WHOLE_PARTITION, row->aggregate));
        REQUIRE(row, implies(row, FUNCTION_NULL_WITHOUT_ROWS, row->aggregate && !(row->flags & FUNCTION_NEVER_NULL)));
    }
}

static void defaults_and_parameter_names_fit_the_signature(UNUSED void **state) {
    FOR_EACH_ROW(row) {
        Signature signature = signature_parse(row->signature);
        REQUIRE(row, !row->defaults || words_count(row->defaults) == signature.most - signature.least);
        REQUIRE(row, !row->parameters || words_count(row->parameters) == signature.most);
        REQUIRE(row, !row->column.hides_last_argument || (!row->defaults && signature.most != SIZE_MAX));
    }
}

static void check_patterns(const Function *row, const char *const *patterns) {
    for (size_t count = 0; count < PATTERN_COUNT; count++) {
        const char *pattern = pattern_for_count(patterns, count);
        REQUIRE(row, !pattern || takes(row, count));
        for (; pattern && (pattern = strchr(pattern, '$')); pattern++) {
            REQUIRE(row, pattern[1] >= '1' && (size_t)(pattern[1] - '0') <= count);
        }
    }
}

static void patterns_show_only_arguments_that_exist(UNUSED void **state) {
    FOR_EACH_ROW(row) {
        check_patterns(row, row->syntax);
        check_patterns(row, row->column.patterns);
        REQUIRE(row, !row->column.only_if_chosen || row->column.patterns);
    }
}

static void overloads_agree_on_what_is_read_before_types_are_known(UNUSED void **state) {
    const unsigned early = FUNCTION_INTERNAL | FUNCTION_TAKES_SEED | FUNCTION_TAKES_NAMES | FUNCTION_TAKES_SCHEMA |
                           FUNCTION_TRY_OPERATOR | FUNCTION_MAY_IGNORE_NULLS;
    FOR_EACH_ROW(row) {
        for (size_t count = 0; count <= MOST_ARGUMENTS; count++) {
            if (!takes(row, count)) {
                continue;
            }
            const Function *first = function_for_call(str_from(row->name), count);
            REQUIRE(row, first->rule == row->rule && same_text(first->rewrite, row->rewrite));
            REQUIRE(row, !first->aggregate == !row->aggregate && !first->window == !row->window);
            REQUIRE(row, (first->flags & early) == (row->flags & early));
            REQUIRE(row, words_count(first->parameters) == words_count(row->parameters));
            REQUIRE(row, same_text(first->column.name, row->column.name));
            REQUIRE(row, same_text(pattern_for_count(first->syntax, count), pattern_for_count(row->syntax, count)));
        }
    }
}

static void check_rewrite(const Function *row, const Expr *node) {
    if (node->kind == EXPR_NAME) {
        Str name = node->reference.parts.items[0];
        REQUIRE(row, name.size == 1 && (size_t)(name.data[0] - 'a') < signature_parse(row->signature).least);
    } else if (node->kind == EXPR_FUNCTION) {
        const Function *callee = function_for_call(node->name, node->children.count);
        REQUIRE(row, callee && callee != row && takes(callee, node->children.count));
        REQUIRE(row, callee && (callee->kernel || rewritten_function_applies(callee)));
    } else {
        REQUIRE(row, node->kind == EXPR_LITERAL || node->kind == EXPR_AND || node->kind == EXPR_OR);
    }
    for (size_t at = 0; at < node->children.count; at++) {
        check_rewrite(row, node->children.items[at]);
    }
}

static void a_rewrite_is_made_of_its_arguments_and_of_functions_that_exist(void **state) {
    FOR_EACH_ROW(row) {
        if (!row->rewrite) {
            continue;
        }
        Signature signature = signature_parse(row->signature);
        REQUIRE(row, signature.least == signature.most);
        Error err;
        Parser parser = parser_start(*state, str_from(row->rewrite), (Semantics){0}, &err);
        const Expr *parsed = parse_expression(&parser);
        REQUIRE(row, parser_finish(&parser));
        check_rewrite(row, parsed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(every_row_is_found_by_its_name_in_any_case),
        PROPERTY(an_alias_is_its_row_under_another_name),
        PROPERTY(no_two_rows_of_a_name_differ_in_nothing),
        PROPERTY(a_row_has_one_implementation),
        PROPERTY(a_signature_says_what_the_row_does),
        PROPERTY(every_name_has_a_summary_that_is_a_sentence),
        PROPERTY(flags_suit_their_rows),
        PROPERTY(defaults_and_parameter_names_fit_the_signature),
        PROPERTY(patterns_show_only_arguments_that_exist),
        PROPERTY(overloads_agree_on_what_is_read_before_types_are_known),
        PROPERTY(a_rewrite_is_made_of_its_arguments_and_of_functions_that_exist),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
