"""Every case of the scripts under tests/sql gives Spark's answers. `pytest tests/sql -k WORDS` selects by name."""

import functools
from pathlib import Path

import pytest
from sql_script import SETUP, cases, differences_by_case

SCRIPTS = Path(__file__).parent
CASES = [
    pytest.param(path, case, id=f"{path.relative_to(SCRIPTS)}-{case}")
    for path in sorted(SCRIPTS.rglob("*.sql"))
    for case in cases(path)
]

run_once = functools.cache(differences_by_case)


@pytest.mark.parametrize(("script", "case"), CASES)
def test_answers(script, case):
    by_case = run_once(script)
    found = by_case.get(SETUP, []) + by_case[case]
    if found:
        pytest.fail("\n".join(found), pytrace=False)
