"""The deliberate differences in expressions. Each test is registered under the words of its line in the manual.

A test is given the innermost expression that differs, so it need not follow a difference through other functions.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from differential.expression_answers import Failure, Value
from differential.expression_generator import Expression

LISTED = {}


@dataclass
class Finding:
    expression: Expression
    row: int
    spark: Value | Failure
    firesteel: Value | Failure
    arguments: list  # Spark's outcome for each part of the expression, at that row or at each of the group's
    failures: set  # how its parts fail there in Spark, at any depth
    inner_texts: list = ()  # the values of its parts there in Spark, at any depth
    unsimplified: Callable = lambda: None  # asks for Spark's outcome when its optimizer leaves the expression as it is

    def calls(self, *names):
        """Whether the form has a call of one of these, outside its parts."""
        return any(name in names for name in re.findall(r"(\w+)\(", self.expression.form))

    def texts(self):
        return [outcome.text for outcome in self.arguments if isinstance(outcome, Value) and outcome.text is not None]

    def has_distant_date(self):
        """Whether an argument or the result is near an end of the range of timestamps, or beyond it."""
        texts = [*self.texts(), getattr(self.firesteel, "text", None) or b""]
        return any(re.search(rb"[-+]\d{6,}-\d\d-|^-?92233\d{14}$", text) for text in texts)

    def has_argument_of(self, *types):
        return any(outcome.type in types for outcome in self.arguments)

    def has_values(self):
        """Whether both engines give a value, of one type."""
        both = isinstance(self.spark, Value) and isinstance(self.firesteel, Value)
        return both and self.spark.type == self.firesteel.type

    def numbers_are_close(self, tolerance):
        if not self.has_values() or self.spark.text is None or self.firesteel.text is None:
            return False
        return math.isclose(float(self.spark.text), float(self.firesteel.text), rel_tol=tolerance)


def listed(words):
    def register(test):
        LISTED[words] = test
        return test

    return register


def listed_as(finding):
    if isinstance(finding.firesteel, Failure) and finding.firesteel.is_fault():
        return ""
    return next((words for words, test in LISTED.items() if test(finding)), "")


def fails_with(outcome, *conditions):
    return isinstance(outcome, Failure) and outcome.condition.startswith(conditions)


def is_null(outcome):
    return isinstance(outcome, Value) and outcome.text is None


# ---- Errors


@listed("Where Spark lets a Java exception through, Firesteel gives a condition")
def java_exception(finding):
    if not isinstance(finding.spark, Failure) or not isinstance(finding.firesteel, Failure):
        return False
    return finding.spark.condition[0].islower() or finding.spark.condition == "INTERNAL_ERROR"


@listed("Spark fails with a Java exception or an internal error, and Firesteel gives the result")
def java_exception_for_a_result(finding):
    if finding.has_distant_date() and fails_with(finding.spark, "java.lang.ArithmeticException"):
        return True
    in_part = any(fails_with(failure, "java.lang.NegativeArraySizeException") for failure in finding.failures)
    if in_part and finding.expression.form.startswith("try_") and is_null(finding.spark):
        return True
    if finding.calls("lpad", "rpad", "substr", "overlay"):
        return fails_with(finding.spark, "java.lang.NegativeArraySizeException", "java.lang.OutOfMemoryError")
    if finding.calls("try_make_timestamp", "try_make_timestamp_ltz", "try_make_timestamp_ntz"):
        return fails_with(finding.spark, "java.lang.ArithmeticException") and is_null(finding.firesteel)
    return False


@listed("Spark trips over an assertion or a null pointer of its own")
def java_fault(finding):
    faults = "java.lang.AssertionError", "java.lang.NullPointerException", "INTERNAL_ERROR"
    is_fault = fails_with(finding.spark, *faults, "UNSUPPORTED_FEATURE.LITERAL_TYPE")
    return is_fault and isinstance(finding.firesteel, Value)


@listed("A call with several mistakes may be refused for another of them")
def several_mistakes(finding):
    refusals = "DATATYPE_MISMATCH.", "NON_FOLDABLE_ARGUMENT", "INVALID_PARAMETER_VALUE."
    both_refuse = fails_with(finding.spark, *refusals) and fails_with(finding.firesteel, *refusals)
    return both_refuse and len(finding.expression.parts) > 1


@listed("An expression whose value nothing needs may be skipped, and so raise no error")
def skipped_part(finding):
    if not isinstance(finding.spark, Failure) or not isinstance(finding.firesteel, Value):
        return False
    # The part may also be an implicit cast beside a NULL, or a constant that Spark computes in advance.
    is_cast = fails_with(finding.spark, "CAST_INVALID_INPUT", "CAST_OVERFLOW", "NUMERIC_VALUE_OUT_OF_RANGE")
    is_unused_cast = is_cast and any(map(is_null, finding.arguments)) and is_null(finding.firesteel)
    return finding.spark in finding.failures or is_unused_cast or finding.unsimplified() == finding.firesteel


@listed("Spark's optimizer removes an expression that would fail")
def removed_part(finding):
    if not isinstance(finding.spark, Value) or not isinstance(finding.firesteel, Failure):
        return False
    if finding.calls("trunc", "date_trunc") and is_null(finding.spark):
        return any(part.text.startswith("'") for part in finding.expression.parts)
    if finding.calls("count", "right") and finding.firesteel in finding.failures:
        return True
    return finding.unsimplified() == finding.firesteel


@listed("Spark also hides them if an operand is a string or an untyped NULL")
def errors_under_try(finding):
    is_tried = finding.calls("try_add", "try_subtract", "try_multiply", "try_divide", "try_mod")
    has_string = finding.has_argument_of("string", "void") or bool(re.search(r"'|string", finding.expression.text))
    return is_tried and is_null(finding.spark) and finding.firesteel in finding.failures and has_string


@listed("Where several parts of an expression fail, the error may be that of another part")
def several_failures(finding):
    outcomes = finding.spark, finding.firesteel
    if not all(isinstance(each, Failure) for each in outcomes):
        return False
    in_implicit_cast = finding.expression.is_aggregate and any(fails_with(each, "CAST_") for each in outcomes)
    in_part = any(each in finding.failures for each in outcomes)
    return in_part or in_implicit_cast or finding.unsimplified() == finding.firesteel


@listed("Spark cannot parse `>>` or `>>>` after the word `array`, `map` or `struct`")
def shift_after_a_type_name(finding):
    has_shift = re.search(r"\b(array|map|struct)\b.* >>", finding.expression.text, re.IGNORECASE)
    return bool(has_shift) and fails_with(finding.spark, "PARSE_SYNTAX_ERROR")


@listed("Spark refuses some sums of an untyped NULL and a calendar interval")
def null_and_calendar_interval(finding):
    is_null_interval = finding.firesteel == Value("interval", None) and Value("void", None) in finding.arguments
    return is_null_interval and fails_with(finding.spark, "DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION")


# ---- Numbers


@listed("The last digit can differ")
def last_digit(finding):
    trigonometric = finding.calls("sin", "cos", "tan", "cot", "sec", "csc")
    return trigonometric and finding.numbers_are_close(5e-16)


@listed("Spark rounds a decimal to 34 digits when it changes its sign")
def sign_of_a_long_decimal(finding):
    changes_sign = finding.calls("abs", "negative") or finding.expression.form.startswith("(- ")
    is_long = any(len(re.sub(rb"\D", b"", text).lstrip(b"0")) > 34 for text in finding.texts())
    if finding.expression.is_aggregate and "timestamp(decimal" in finding.expression.text:
        return finding.has_values() and any(re.search(rb"\.\d{35}", text) for text in finding.inner_texts)
    if not is_long or not isinstance(finding.firesteel, Value):
        return False
    if finding.firesteel.type == "timestamp":
        return finding.has_values() and finding.arguments[0].type.startswith("decimal")
    return changes_sign and finding.firesteel.type.startswith("decimal")


@listed("Spark takes the values through doubles")
def percentile_through_doubles(finding):
    if not finding.calls("percentile_approx", "approx_percentile") or not isinstance(finding.firesteel, Value):
        return False
    has_nan = any(text.lower() == b"nan" for text in finding.texts())
    return has_nan or finding.firesteel.type.startswith(("bigint", "decimal", "timestamp"))


@listed("Spark's optimizer skips a cast of an integer column to `FLOAT`")
def skipped_cast_to_float(finding):
    for part, outcome in zip(finding.expression.parts, finding.arguments, strict=False):
        is_cast = re.match(r"float\(|(TRY_)?CAST\(.* AS FLOAT\)$", part.text)
        if is_cast and isinstance(outcome, Value) and outcome.text and abs(float(outcome.text)) >= 2**24:
            return finding.has_values()
    has_cast = re.search(r"float\(| AS FLOAT\)", finding.expression.text)
    if has_cast and finding.expression.is_aggregate and finding.has_values():
        return any(re.fullmatch(rb"-?\d{8,}", text) for text in finding.inner_texts)
    return bool(has_cast) and finding.has_values() and finding.unsimplified() == finding.firesteel


@listed("In Spark a running total can too")
def running_total(finding):
    overflows = fails_with(finding.spark, "ARITHMETIC_OVERFLOW", "INTERVAL_ARITHMETIC_OVERFLOW", "NUMERIC_VALUE_OUT")
    can_return = len({bool(re.match(rb"(INTERVAL ')?-", text)) for text in finding.texts()}) == 2
    adds = finding.calls("sum", "try_sum", "avg", "mean", "try_avg", "regr_avgx", "regr_avgy")
    return adds and can_return and (overflows or is_null(finding.spark))


@listed("Spark gives true or false for a NULL integer")
def integer_and_huge_literal(finding):
    is_huge = any(re.fullmatch(rb"-?\d{19,}\.?\d*", text) for text in finding.texts())
    is_comparison = finding.has_values() and finding.firesteel == Value("boolean", None)
    return is_comparison and is_huge and "BD" in finding.expression.text and any(map(is_null, finding.arguments))


@listed("Spark takes it through a double")
def long_decimal_to_integer(finding):
    takes_integer = re.search(r"\$(int|tinyint|smallint)\b", finding.expression.form)
    if takes_integer and any(text.lstrip(b"-") == b"0." + b"9" * 38 for text in finding.texts()):
        return True
    is_nearly_whole = any(re.search(rb"\.9{7}|^-?\d{10,}\.9", text) for text in finding.texts())
    is_integer = finding.has_values() and re.search(r"\b(tinyint|smallint|int)\b", finding.spark.type)
    return bool(is_integer) and is_nearly_whole and bool(re.match(r"\w*int\(|(TRY_)?CAST", finding.expression.form))


@listed("Spark regroups the operands, and can give NULL")
def regrouped_operands(finding):
    is_null_for_a_value = finding.has_values() and is_null(finding.spark)
    return (
        finding.calls("try_add", "try_multiply") and is_null_for_a_value and finding.unsimplified() == finding.firesteel
    )


@listed("Spark keeps only 32 bits of the microseconds")
def seconds_out_of_range(finding):
    makes_timestamp = re.match(r"\w*make_timestamp", finding.expression.form) and len(finding.arguments) == 6
    seconds = getattr(finding.arguments[-1], "text", None) if makes_timestamp else None
    return bool(seconds and re.match(rb"-?\d{4}|.*E\d", seconds)) and not isinstance(finding.spark, Failure)


@listed("Spark adds integers as doubles")
def mean_of_long_integers(finding):
    is_long = any(re.fullmatch(rb"-?\d{16,}", text) for text in finding.texts())
    return finding.calls("avg", "mean", "try_avg", "regr_avgx", "regr_avgy") and finding.has_values() and is_long


@listed("Spark overflows if both operands are negative and their sum is below the type's range")
def remainder_of_the_least_integer(finding):
    is_huge_divisor = len(finding.texts()) == 2 and re.fullmatch(rb"-\d{10,}", finding.texts()[1])
    return finding.calls("pmod") and finding.has_values() and bool(is_huge_divisor)


@listed("Spark leaves them out unless every argument is a constant")
def hash_of_a_calendar_interval(finding):
    return finding.calls("hash", "xxhash64") and finding.has_values() and finding.has_argument_of("interval")


@listed("Inside a lambda, Spark takes the threshold for 0")
def null_threshold_in_a_lambda(finding):
    return finding.has_values() and bool(re.search(r"-> .*levenshtein\(", finding.expression.text))


@listed("Spark wraps around to the other end")
def date_out_of_range(finding):
    overflows = fails_with(finding.firesteel, "ARITHMETIC_OVERFLOW")
    return finding.calls("last_day", "next_day", "trunc") and finding.has_distant_date() and overflows


# ---- Arrays and maps


@listed("`0.0` and `-0.0` are one value, as are two NaNs or two equal binary values")
def equal_values_in_sets(finding):
    if not finding.has_values():
        return False
    if finding.calls("array_distinct", "array_union", "array_except", "array_intersect", "arrays_overlap"):
        return any(re.search(rb"-0\.0[],]", text) for text in finding.texts())
    is_binary = finding.calls("mode") and finding.spark.type == "binary"
    has_twins = any(re.search(rb"-0\.0\b|NaN", text) for text in finding.texts())
    return is_binary or (re.search(r"collect_set|mode\(|approx_top_k", finding.expression.form) and has_twins)


@listed("Spark makes it `0.0` in some plans")
def negative_zero_as_a_key(finding):
    if not finding.has_values() or None in (finding.spark.text, finding.firesteel.text):
        return False
    has_key = "map" in finding.expression.text or finding.calls("sort_array", "percentile_disc", "percentile_cont")
    return has_key and finding.spark.text.replace(b"-0.0", b"0.0") == finding.firesteel.text.replace(b"-0.0", b"0.0")


@listed("Spark turns it into 0 or an empty value")
def null_where_the_type_has_none(finding):
    if finding.calls("aggregate", "reduce"):
        has_null = isinstance(finding.firesteel, Value) and b"null" in (finding.firesteel.text or b"")
        return has_null and (finding.has_values() or fails_with(finding.spark, "java.lang.NullPointerException"))
    folds = any(re.match(r"(aggregate|reduce)\(", part.text) for part in finding.expression.parts)
    if folds and finding.has_values():
        return any(b"null" in text for text in finding.texts())
    return "AS MAP<" in finding.expression.form and fails_with(finding.firesteel, "NULL_MAP_KEY")


@listed("Spark can give the item of an earlier row")
def null_position(finding):
    looks_up = finding.calls("element_at") or finding.expression.form == "$Ts[$small]"
    return looks_up and is_null(finding.arguments[1]) and is_null(finding.firesteel)


@listed("What other functions make of such a map is not defined")
def repeated_keys(finding):
    is_cast = any("AS MAP<" in part.text for part in finding.expression.parts)
    keys = [re.findall(rb"[{ ]([^,{]*) -> ", text) for text in finding.texts()]
    return is_cast and any(len(set(each)) < len(each) for each in keys)


@listed("Spark can insert the value of an earlier row")
def inserted_null(finding):
    inserts = finding.calls("array_insert", "array_prepend", "array_append")
    is_computed = inserts and finding.expression.parts[-1].parts
    return bool(is_computed) and finding.has_values() and is_null(finding.arguments[-1])


# ---- Text


@listed("Spark takes a character beyond U+FFFF for two")
def mask_of_surrogates(finding):
    return finding.calls("mask") and finding.has_values() and any(b"\xf0\x9f" in text for text in finding.texts())


@listed("Spark gives NULL if only the text for NULLs can be NULL")
def array_join_of_a_nullable_replacement(finding):
    return finding.calls("array_join") and len(finding.texts()) == 3 and is_null(finding.spark)


@listed("Spark overflows, and gives all of the bytes")
def bytes_from_the_least_position(finding):
    takes_bytes = finding.calls("substr", "substring") and finding.has_argument_of("binary")
    return takes_bytes and finding.has_values() and b"-2147483648" in finding.texts()


@listed("Spark prints the address of a Java object")
def printed_address(finding):
    if finding.calls("to_json", "to_xml", "to_csv"):
        return finding.has_values() and bool(re.search(rb"(\[B|Data|Row)@[0-9a-f]+", finding.spark.text or b""))
    if not finding.calls("format_string", "printf") or not finding.has_values():
        return False
    return finding.arguments[1].type.startswith(("binary", "array", "map", "struct"))


@listed("Spark reads past the end of a string that ends in part of a character")
def character_cut_short(finding):
    cut_short = rb"([\xc2-\xf4]|[\xe0-\xf4].|[\xf0-\xf4]..)\Z"
    takes_characters = finding.calls("substr", "substring", "left", "right", "lpad", "rpad", "overlay", "reverse")
    takes_characters |= finding.calls("trim", "btrim", "ltrim", "rtrim")
    return takes_characters and any(re.search(cut_short, text, re.DOTALL) for text in finding.texts())
