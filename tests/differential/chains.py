"""Chains of DataFrame calls, with caches: the columns or the error of each step, and the rows of the last."""

import hashlib
import re
from pathlib import Path

from differential.engines import Difference

# Each engine draws the chain itself, so a remembered answer is only good for this version of the generator.
GENERATOR = b"".join(Path(__file__).with_name(name).read_bytes() for name in ("chain_steps.py", "chain_runner.py"))
PREPARATION = f"""
# {hashlib.sha256(GENERATOR).hexdigest()}
from differential import chain_runner
chain_runner.prepare(spark)
if IS_SPARK:
    spark.conf.set("spark.sql.adaptive.enabled", "false")
    spark.conf.set("spark.sql.codegen.wholeStage", "false")
    spark.conf.set("spark.sql.codegen.factoryMode", "NO_CODEGEN")
"""


# What either engine says of a name that does not lead to exactly one column.
NAME_CONDITIONS = (
    "AMBIGUOUS_",
    "CANNOT_RESOLVE_DATAFRAME_COLUMN",
    "INVALID_ATTRIBUTE_NAME_SYNTAX",
    "MISSING_ATTRIBUTES.",
    "UNRESOLVED_COLUMN",
    "UNRESOLVED_USING_COLUMN_FOR_JOIN",
    "_LEGACY_ERROR_TEMP_1201",
)
# The calls that Spark refuses and Firesteel runs: a part of the step, and Spark's condition.
RUN_ONLY_HERE = [
    ("dropna(", "AMBIGUOUS_REFERENCE"),
    ("dropna(", "UNRESOLVED_COLUMN"),
    ("dropna(", "INVALID_ATTRIBUTE_NAME_SYNTAX"),
    (".pivot(", "INVALID_USAGE_OF_STAR_OR_REGEX"),
    ("F.grouping_id()", "_LEGACY_ERROR_TEMP_1182"),
    (".orderBy(key)", "UNRESOLVED_COLUMN"),
    (".orderBy(key)", "MISSING_ATTRIBUTES."),
    ("F.lit(", "GROUP_BY_POS_"),
    ("F.lit(", "STAR_GROUP_BY_POS"),
]


def condition_of(outcome):
    return outcome.get("error", "") if isinstance(outcome, dict) else ""


def listed_as(earlier, step, theirs, ours):
    """The row of docs/pyspark.md or docs/compatibility.md that states this difference, if there is one."""
    sources = "\n".join(source for source, _ in earlier)
    columns = [outcome["columns"] for _, outcome in earlier if not condition_of(outcome)]
    names = [name.lower() for name, _ in columns[-1]] if columns else []
    has_nan_column = any(name.startswith("NaN") for schema in columns for name, _ in schema)
    has_void_column = any(kind == "void" for schema in columns for _, kind in schema)
    spark_error, our_error = condition_of(theirs), condition_of(ours)
    if spark_error.startswith(NAME_CONDITIONS) and our_error.startswith((*NAME_CONDITIONS, "DATATYPE_MISMATCH.")):
        return "A column that is missing or ambiguous"
    if not our_error and any(call in step and spark_error.startswith(error) for call, error in RUN_ONLY_HERE):
        return "Calls that Spark refuses"
    if not our_error and spark_error.startswith("MISSING_ATTRIBUTES.") and ".unpivot(" in sources:
        return "Calls that Spark refuses"
    if spark_error == "COLUMN_ALREADY_EXISTS" and our_error.startswith(NAME_CONDITIONS):
        return "A column that is missing or ambiguous"
    if spark_error in ("INTERNAL_ERROR", "PLAN_VALIDATION_FAILED_RULE_IN_BATCH", "Py4JJavaError"):
        return "Spark's internal errors"
    if "'orc')" in step and not our_error and any(not name or "`" in name for name in names):
        return "A name that is empty or holds backquotes, in an ORC file"
    if step == "df.collect()" and re.search(r"\.(intersect|subtract)\(", sources) and has_void_column:
        return "`intersect` and `subtract` over a column of type `VOID`"
    if our_error == "AMBIGUOUS_REFERENCE" and len(set(names)) < len(names) and not spark_error:
        return "A column that was selected twice"
    if not our_error and spark_error.startswith("AMBIGUOUS_") and len(set(names)) < len(names):
        return "A column that was selected twice"
    if our_error == "AMBIGUOUS_COLUMN_REFERENCE" and not spark_error and re.search(r"\.join\(d[f\d]", sources):
        return "A DataFrame that is joined twice, or with one made from it"
    if our_error.startswith("CAST_") and step == "df.collect()" and "'count')" in sources and not spark_error:
        return "Errors that Spark simplifies away"
    is_bad_constant = spark_error.startswith(("CAST_", "NUMERIC_VALUE_")) and re.search(r"fill(na)?\(", sources)
    if is_bad_constant and not our_error:
        return "Errors that Firesteel skips"
    if spark_error.startswith("GROUP_BY_POS_") and our_error.startswith("ORDER_BY_POS_"):
        return "Calls that Spark refuses"
    if our_error == "AMBIGUOUS_REFERENCE" and not spark_error and ".orderBy(F.max(" in step:
        return "A sort by an aggregate of a name that two results have"
    if our_error == "CANNOT_RESOLVE_DATAFRAME_COLUMN" and re.search(r"distinct\(\)|dropDuplicates|_view", sources):
        return "A column of an earlier DataFrame"
    if ".rollup(" in step and str(theirs).lower() == str(ours).lower():
        return "A key that a rollup repeats in another case"
    if step == "df.collect()" and ".pivot(" in sources and has_nan_column:
        return "A pivot on NaN"
    return ""


def compare(spark, firesteel, seed, count):
    for engine in spark, firesteel:
        engine.prepare(PREPARATION)
    for number in range(count):
        question = f"answer = chain_runner.run_chain(spark, '{seed}/{number}')"
        earlier = []
        for (step, theirs), (_, ours) in zip(spark.ask(question), firesteel.ask(question), strict=False):
            if theirs != ours:
                case = "\n".join([f"# chain {number}", *(source for source, _ in earlier), step])
                yield Difference(case, theirs, ours, listed_as(earlier, step, theirs, ours))
                break
            earlier.append((step, ours))
