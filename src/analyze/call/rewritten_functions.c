/* rewritten_functions.c: functions that have no kernel, because they stand for other expressions or for a value that
 * is fixed when the statement starts. The row of each gives that expression as SQL, or names one of the rules here. */
#include "analyze/call/rewritten_functions.h"
#include "analyze/call/calls.h"
#include "analyze/expression/casts.h"
#include "analyze/expression/conditionals.h"
#include "analyze/naming/messages.h"
#include "base/os/user.h"
#include "function/registry.h"
#include "function/signature.h"
#include "plan/clock.h"
#include "sql/parser.h"

/* A guard for what is still repeated in full, such as the key of a window's RANGE frame. */
enum { REPEATED_MAX_NODES = 100000 };

typedef struct Rewrite {
    const Analyzer *analyzer;
    const Expr *call; /* as the query has it, for errors */
    const Function *function;
    ExprList arguments; /* resolved */
} Rewrite;

typedef const Expr *RewriteRule(const Rewrite *rewrite);

typedef struct ExprRepetition {
    Arena *arena;
    size_t nodes;
} ExprRepetition;

static const Expr *repeat_node(const Expr *expr, void *context, Error *err) {
    ExprRepetition *repetition = context;
    if (++repetition->nodes > REPEATED_MAX_NODES) {
        error_limit(err, "The size of an expression", REPEATED_MAX_NODES);
        return NULL;
    }
    if (!expr_subquery(expr)) {
        return expr;
    }
    Expr subquery = *expr;
    subquery.subquery.plan = plan_renew_ids(repetition->arena, expr_subquery(expr));
    return expr_make(repetition->arena, subquery);
}

const Expr *rewritten_function_repeat(const Analyzer *analyzer, const Expr *expr) {
    ExprRepetition repetition = {.arena = analyzer->arena};
    return expr_rewrite_up(analyzer->arena, expr, repeat_node, &repetition, analyzer->err);
}

/* ---- Rewrites that are written in SQL. ---- */

enum { MAX_SQL_ARGUMENTS = 'z' - 'a' + 1 };

/* A parsed rewrite, as the arguments are put into it. */
typedef struct Expansion {
    Rewrite rewrite;
    size_t reads[MAX_SQL_ARGUMENTS]; /* of each argument, so far */
} Expansion;

static const Expr *rewrite_call(const Rewrite *rewrite);

static size_t argument_number(const Expr *name) {
    Str letter = name->reference.parts.items[0];
    ASSERT(letter.size == 1 && letter.data[0] >= 'a' && letter.data[0] <= 'z');
    return (size_t)(letter.data[0] - 'a');
}

static bool count_reads(const Expr *expr, void *reads) {
    if (expr->kind == EXPR_NAME) {
        ((size_t *)reads)[argument_number(expr)]++;
    }
    return false;
}

static bool count_variables(const Expr *expr, void *context) {
    uint32_t *count = context;
    *count = expr->kind == EXPR_VARIABLE ? MAX(*count, expr->variable.number + 1) : *count;
    return false;
}

Expr make_unused_variable(ExprList expressions) {
    Expr variable = {.kind = EXPR_VARIABLE, .name = STR("value")};
    for (size_t at = 0; at < expressions.count; at++) {
        expr_any(expressions.items[at], count_variables, &variable.variable.number);
    }
    return variable;
}

const Expr *make_with_value(const Analyzer *analyzer, const Expr *value, const Expr *variable, const Expr *body) {
    if (!body) {
        return NULL;
    }
    Expr lambda = {.kind = EXPR_LAMBDA,
                   .type = body->type,
                   .nullable = body->nullable,
                   .children = EXPR_LIST(analyzer->arena, body, variable)};
    return MAKE_CALL(analyzer, "with_value", value, expr_make(analyzer->arena, lambda));
}

/* The rewrite with a variable in the place of one argument. */
static Rewrite with_variable(const Rewrite *rewrite, size_t number) {
    Arena *arena = rewrite->analyzer->arena;
    const Expr *value = rewrite->arguments.items[number];
    Rewrite inner = *rewrite;
    inner.arguments = expr_list(arena, rewrite->arguments.items, rewrite->arguments.count);
    inner.arguments.items[number] = expr_null(arena, value->type);
    Expr variable = make_unused_variable(inner.arguments);
    variable.type = value->type;
    variable.nullable = value->nullable;
    inner.arguments.items[number] = expr_make(arena, variable);
    return inner;
}

static const Expr *substitute(const Expr *node, void *context, Error *err) {
    Expansion *expansion = context;
    const Analyzer *analyzer = expansion->rewrite.analyzer;
    if (node->kind == EXPR_NAME) {
        size_t number = argument_number(node);
        ASSERT(number < expansion->rewrite.arguments.count);
        const Expr *argument = expansion->rewrite.arguments.items[number];
        return expansion->reads[number]++ ? rewritten_function_repeat(analyzer, argument) : argument;
    }
    if (node->kind == EXPR_LITERAL) { /* without its position, which is not in the statement's text */
        return expr_literal(analyzer->arena, expr_value(node));
    }
    Rewrite inner = expansion->rewrite;
    inner.arguments = node->children;
    if (!expr_map_list(analyzer->arena, &inner.arguments, substitute, expansion, err)) {
        return NULL;
    }
    if (node->kind == EXPR_AND || node->kind == EXPR_OR) {
        return make_junction(analyzer, inner.call, node->kind, inner.arguments);
    }
    ASSERT(node->kind == EXPR_FUNCTION);
    inner.function = function_for_call(node->name, inner.arguments.count);
    return rewritten_function_applies(inner.function) ? rewrite_call(&inner)
                                                      : make_call(analyzer, node->name, inner.arguments);
}

static const Expr *expand(const Rewrite *rewrite, const Expr *parsed);

/* Computes an argument once, and passes it to the rest of the rewrite in a lambda's variable. */
static const Expr *expand_with_variable(const Rewrite *rewrite, const Expr *parsed, size_t number) {
    Rewrite inner = with_variable(rewrite, number);
    return make_with_value(rewrite->analyzer, rewrite->arguments.items[number], inner.arguments.items[number],
                           expand(&inner, parsed));
}

static const Expr *expand(const Rewrite *rewrite, const Expr *parsed) {
    ASSERT(rewrite->arguments.count <= MAX_SQL_ARGUMENTS);
    size_t reads[MAX_SQL_ARGUMENTS] = {0};
    expr_any(parsed, count_reads, reads);
    for (size_t at = 0; at < rewrite->arguments.count; at++) {
        const Expr *argument = rewrite->arguments.items[at];
        if (reads[at] > 1 && (argument->tree_size > EXPR_MAX_REPEATED_SIZE || !expr_is_deterministic(argument))) {
            return expand_with_variable(rewrite, parsed, at);
        }
    }
    return substitute(parsed, &(Expansion){.rewrite = *rewrite}, rewrite->analyzer->err);
}

static const Expr *expand_sql(const Rewrite *rewrite, const char *sql) {
    const Analyzer *analyzer = rewrite->analyzer;
    Parser parser = parser_start(analyzer->arena, str_from(sql), analyzer->semantics, analyzer->err);
    const Expr *parsed = parse_expression(&parser);
    return parser_finish(&parser) ? expand(rewrite, parsed) : NULL;
}

/* ---- Rules. ---- */

static const Expr *rewrite_if(const Rewrite *rewrite) {
    return make_case(rewrite->analyzer, rewrite->call, rewrite->arguments);
}

static const Expr *rewrite_coalesce(const Rewrite *rewrite) {
    return make_coalesce(rewrite->analyzer, rewrite->call, rewrite->arguments);
}

static const Expr *rewrite_cast(const Rewrite *rewrite) {
    TypeId id = (TypeId)rewrite->function->variant;
    const Type *type = id == TYPE_DECIMAL ? type_decimal(10, 0) : type_of(id);
    return make_cast(rewrite->analyzer, rewrite->arguments.items[0], type, false);
}

static const Expr *rewrite_clock(const Rewrite *rewrite) {
    const Analyzer *analyzer = rewrite->analyzer;
    return expr_clock(analyzer->arena, (TypeId)rewrite->function->variant, analyzer->semantics,
                      analyzer->analysis->now);
}

static const Expr *rewrite_database(const Rewrite *rewrite) {
    return make_string(rewrite->analyzer->arena, rewrite->analyzer->analysis->database);
}

static const Expr *rewrite_catalog(const Rewrite *rewrite) {
    Str catalog = rewrite->analyzer->analysis->catalog;
    return make_string(rewrite->analyzer->arena, catalog.data ? catalog : STR("spark_catalog"));
}

static const Expr *rewrite_timezone(const Rewrite *rewrite) {
    return make_string(rewrite->analyzer->arena, zone_name(rewrite->analyzer->semantics.zone));
}

/* A user with no name is called "?", as Java has it. */
static const Expr *rewrite_user(const Rewrite *rewrite) {
    return make_string(rewrite->analyzer->arena, user_acting(rewrite->analyzer->arena, "?"));
}

static const Expr *rewrite_typeof(const Rewrite *rewrite) {
    Arena *arena = rewrite->analyzer->arena;
    return make_string(arena, type_name(arena, rewrite->arguments.items[0]->type));
}

/* As a CASE, where it matters that the second argument is evaluated only for the rows that need it. */
static const Expr *rewrite_nanvl(const Rewrite *rewrite) {
    const Expr *call = make_call(rewrite->analyzer, STR("nanvl"), rewrite->arguments);
    if (!call || (!expr_may_fail(call->children.items[1]) && expr_is_deterministic(call->children.items[1]))) {
        return call;
    }
    Rewrite coerced = *rewrite;
    coerced.arguments = call->children;
    return expand_sql(&coerced, "if(isnan(a), b, a)");
}

static const Expr *rewrite_assertion(const Rewrite *rewrite) {
    Arena *arena = rewrite->analyzer->arena;
    const Expr *condition = rewrite->arguments.items[0];
    Str message = arena_format(arena, "'%s' is not true!", expr_text(arena, condition).data);
    return MAKE_CALL(rewrite->analyzer, "assert_true", condition, make_string(arena, message));
}

/* decode(value, search, result, ..., default), as in Oracle. */
static const Expr *rewrite_decode(const Rewrite *rewrite) {
    const Analyzer *analyzer = rewrite->analyzer;
    ExprList given = rewrite->arguments, parts = {0};
    if (given.items[0]->tree_size > EXPR_MAX_REPEATED_SIZE) {
        Rewrite inner = with_variable(rewrite, 0);
        return make_with_value(analyzer, given.items[0], inner.arguments.items[0], rewrite_decode(&inner));
    }

    for (size_t at = 1; at + 1 < given.count; at += 2) {
        const Expr *value = rewritten_function_repeat(analyzer, given.items[0]);
        const Expr *test = value ? MAKE_CALL(analyzer, "<=>", value, given.items[at]) : NULL;
        if (!test) {
            return NULL;
        }
        list_push(analyzer->arena, &parts, test);
        list_push(analyzer->arena, &parts, given.items[at + 1]);
    }
    list_push(analyzer->arena, &parts,
              given.count % 2 ? expr_null(analyzer->arena, type_of(TYPE_STRING)) : given.items[given.count - 1]);
    return make_case(analyzer, rewrite->call, parts);
}

static RewriteRule *const rules[FUNCTION_RULE_COUNT] = {
    [RULE_IF] = rewrite_if,
    [RULE_COALESCE] = rewrite_coalesce,
    [RULE_DECODE] = rewrite_decode,
    [RULE_NANVL] = rewrite_nanvl,
    [RULE_ASSERTION] = rewrite_assertion,
    [RULE_CAST] = rewrite_cast,
    [RULE_TYPEOF] = rewrite_typeof,
    [RULE_CLOCK] = rewrite_clock,
    [RULE_CURRENT_CATALOG] = rewrite_catalog,
    [RULE_CURRENT_DATABASE] = rewrite_database,
    [RULE_CURRENT_TIMEZONE] = rewrite_timezone,
    [RULE_CURRENT_USER] = rewrite_user,
};

bool rewritten_function_applies(const Function *function) { return function->rewrite || rules[function->rule]; }

static const Expr *rewrite_call(const Rewrite *rewrite) {
    const Function *function = rewrite->function;
    return function->rewrite ? expand_sql(rewrite, function->rewrite) : rules[function->rule](rewrite);
}

const Expr *rewritten_function_apply(const Analyzer *analyzer, const Function *function, const Expr *call,
                                     ExprList arguments) {
    ASSERT(rewritten_function_applies(function));
    Signature signature = signature_parse(function->signature);
    if (!signature_takes(&signature, arguments.count)) {
        Str expected = signature.most == SIZE_MAX ? arena_format(analyzer->arena, "> %zu", signature.least - 1)
                                                  : arena_format(analyzer->arena, "%zu", signature.least);
        analyzer_fail_argument_count(analyzer, call->name, expected.data, arguments.count);
        return NULL;
    }
    return rewrite_call(&(Rewrite){.analyzer = analyzer, .call = call, .function = function, .arguments = arguments});
}

const Expr *rewritten_function_bare_call(Arena *arena, const Expr *name) {
    if (name->reference.parts.count != 1) {
        return NULL;
    }
    Str word = name->reference.parts.items[0];
    if (str_is_fold(word, "grouping__id")) { /* Hive's virtual column */
        return expr_make(arena, (Expr){.kind = EXPR_FUNCTION, .origin = name->origin, .name = STR("grouping_id")});
    }
    const Function *function = function_for_call(word, 0);
    if (!function || !(function->flags & FUNCTION_NEEDS_NO_BRACKETS)) {
        return NULL;
    }
    return expr_make(arena, (Expr){.kind = EXPR_FUNCTION, .origin = name->origin, .name = str_from(function->name)});
}
