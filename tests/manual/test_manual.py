"""The examples of the README and the manual run as they are written, and their links lead somewhere."""

import doctest
import os
import re
import shlex
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@pytest.fixture
def in_checkout(firesteel):
    for name in "docs", "examples":
        (firesteel.folder / name).symlink_to(ROOT / name)
    return firesteel


@pages_with("sql")
def test_the_sql_of_a_page_runs(firesteel, page):
    firesteel.sql("".join(blocks(page, "sql")), "--hivevar", f"warehouse={firesteel.folder}")


@pages_with("python")
def test_the_python_of_a_page_prints_what_it_shows(in_checkout, page):
    parts = [part for block in blocks(page, "python") for part in doctest.DocTestParser().parse(block)]
    lines = [
        part if isinstance(part, str) else f"print({part.source})\n" if part.want else part.source for part in parts
    ]
    (in_checkout.folder / "job.py").write_text("".join(lines), encoding="utf-8")
    result = in_checkout.run("submit", "job.py", env=os.environ | {"PYSPARK_PYTHON": sys.executable})
    assert result.returncode == 0, result.stderr
    assert result.stdout == "".join(part.want for part in parts if not isinstance(part, str))


def test_the_commands_of_the_readme_succeed(in_checkout):
    commands = [shlex.split(line, comments=True) for block in blocks(PAGES[0], "sh") for line in block.splitlines()]
    results = [in_checkout.run(*words[1:]) for words in commands if words[0] == "build/firesteel"]
    assert results and not [result.stderr for result in results if result.returncode]


def test_every_link_leads_to_a_file():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:|#)([\w./-]+)(?:#[\w-]+)?\)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
