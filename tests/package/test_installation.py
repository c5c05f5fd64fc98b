"""The package, installed as a user installs it: in new environments outside the checkout, with no Java on the PATH."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SCRIPTS = ROOT / "examples" / "nightly"
JOB = ROOT / "examples" / "pyspark" / "rides.py"


def pip(python, *arguments):
    subprocess.run([python, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments], check=True)


def wheel(folder):
    pip(sys.executable, "wheel", "--wheel-dir", folder, ROOT)
    return next(folder.glob("firesteel-*.whl"))


def last_commit(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize(
    ("source", "pins"), [(wheel, ["pyspark-client==4.1.2"]), (last_commit, [])], ids=["wheel", "git, newest client"]
)
def test_an_installation_runs_the_examples(tmp_path, source, pins):
    programs = tmp_path / "environment" / "bin"
    subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)

    def run(*command):
        environment = {"PATH": str(programs), "HOME": os.environ["HOME"]}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    pip(programs / "python", "install", source(tmp_path))
    assert run("firesteel", "sql", "-f", SCRIPTS / "make_data.sql").returncode == 0
    assert run("firesteel", "sql", "-f", SCRIPTS / "nightly.sql", "--hivevar", "from_day=2026-03-01").returncode == 0
    assert "pip install 'firesteel[client]'" in run("firesteel", "submit", JOB).stderr

    assert "pip install 'firesteel[ray]'" in run("firesteel", "sql", "--master", "ray", "-e", "SELECT 1").stderr
    library = programs.parent / "lib" / "firesteel" / "libfiresteel-ray.so"
    assert run("python", "-c", f"import ctypes; ctypes.CDLL({str(library)!r}).ray_worker_run").returncode == 0

    pip(programs / "python", "install", "firesteel[client]", *pins)
    job = run("firesteel", "submit", JOB)
    assert job.returncode == 0, job.stderr
    assert job.stdout.count("|    1|") == 3
    notebook = run("python", "-c", "import firesteel; print(firesteel.session().table('takings').count())")
    assert notebook.stdout == "12\n", notebook.stderr
