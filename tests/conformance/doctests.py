"""Runs the examples in the docstrings of the installed PySpark, and counts the docstrings whose examples all pass.

Each docstring has a new session as `spark`. Examples that PySpark marks `+SKIP` do not run, and a docstring with no
others is not counted. The status is 1 only if the engine crashes or hangs.
"""

import argparse
import doctest
import importlib
import logging
import sys
import warnings

from conformance.harness import EngineFault, matches, new_session, share

# The batch API of pyspark.sql. Streaming, data sources in Python, plots and Protobuf are not part of Firesteel.
MODULES = [
    f"pyspark.sql.{name}"
    for name in (
        "avro.functions", "catalog", "column", "conf", "dataframe", "functions.builtin", "functions.partitioning",
        "group", "merge", "observation", "pandas.functions", "pandas.group_ops", "readwriter", "session", "table_arg",
        "tvf", "udf", "udtf", "window",
    )
]  # fmt: skip

# As in PySpark's own runs.
OPTIONS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE | doctest.IGNORE_EXCEPTION_DETAIL
SETTINGS = {"spark.master": "local[4]"}


def find_docstrings(module_names):
    for name in module_names:
        for docstring in doctest.DocTestFinder().find(importlib.import_module(name)):
            if not all(example.options.get(doctest.SKIP) for example in docstring.examples):
                yield docstring


def failure_report(docstring):
    """Empty if every example passes."""
    report = []
    with new_session(SETTINGS) as session:
        docstring.globs["spark"] = session
        doctest.DocTestRunner(verbose=False, optionflags=OPTIONS).run(docstring, out=report.append)
    return "".join(report)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("patterns", nargs="*", default=["*"], help="of the names to run, such as '*.DataFrame.*'")
    parser.add_argument("-m", "--module", action="append", help="take the docstrings of this module instead")
    parser.add_argument("-v", "--verbose", action="store_true", help="show each difference")
    arguments = parser.parse_intermixed_args()
    docstrings = [
        docstring
        for docstring in find_docstrings(arguments.module or MODULES)
        if matches(docstring.name, arguments.patterns)
    ]
    if not docstrings:
        parser.error("no docstring matches")
    logging.disable(logging.CRITICAL)
    warnings.simplefilter("ignore")

    passed = faults = 0
    for docstring in docstrings:
        try:
            report = failure_report(docstring)
        except EngineFault as fault:
            print(f"{docstring.name}: {fault}")
            faults += 1
            continue
        passed += not report
        if report:
            print(f"FAILED {docstring.name}" + (f"\n{report}" if arguments.verbose else ""), flush=True)
    print(f"Docstrings: {share(passed, len(docstrings))}; {faults} crashed or hung")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
