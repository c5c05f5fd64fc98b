"""The runner of the SQL scripts blames the right case, and refuses a statement that has no name."""

import pytest
from sql_script import differences_by_case, parse


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        pytest.param("SELECT 1;", "script:1: the statement needs", id="no heading"),
        pytest.param("-- case: a\nSELECT 1;\n\nSELECT 2;", "script:4: the statement needs", id="after a blank line"),
        pytest.param("-- case: a b\nSELECT 1;\n-- case: a, b\nSELECT 2;", "line 1 has the same name", id="name twice"),
        pytest.param("-- case: a\n\n-- case: b\nSELECT 1;", "script:1: the case has no statement", id="empty case"),
        pytest.param("-- setup\nSELECT 1;\n--> 1", "belongs in a named case", id="answer in the setup"),
    ],
)
def test_a_malformed_script_is_refused(script, complaint):
    with pytest.raises(ValueError, match=complaint):
        parse(script)


def test_only_the_cases_with_wrong_answers_have_differences(tmp_path):
    cases = {
        "unordered": "VALUES (2), (1);\n--> 1\n--> 2",
        "wrong_order": "VALUES (2), (1) ORDER BY 1;\n--> 2\n--> 1",
        "right_error": "SELECT\n  1 / 0;\n--! DIVIDE_BY_ZERO",
        "wrong_error": "SELECT 1 / 0;\n--! CAST_OVERFLOW",
        "missing_row": "SELECT 1;",
        "ends_the_script": "QUIT;",
        "not_run": "SELECT 1;\n--> 1",
    }
    (tmp_path / "a.sql").write_text("".join(f"-- case: {name}\n{text}\n\n" for name, text in cases.items()))
    right = [case for case, found in differences_by_case(tmp_path / "a.sql").items() if not found]
    assert right == ["unordered", "right_error"]
