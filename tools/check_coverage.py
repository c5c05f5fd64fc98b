"""Prints the line coverage of each folder of src from a gcov build, and fails if it is below the bounds.

A folder's figure counts the files directly in it, so a well-tested folder cannot hide a subfolder that is not. A line
of a header counts once, and is covered if any file that includes the header ran it. No folder is exempt: the tests
stand in for S3, the Hive Metastore and most of Ray.
"""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1] / "src"
TOTAL_BOUND = 85
FOLDER_BOUND = 70

# For each source file, whether each of its executable lines ran.
LinesByFile = dict[Path, dict[int, bool]]


@dataclass
class Coverage:
    covered: int = 0
    lines: int = 0

    def add(self, lines: dict[int, bool]) -> None:
        self.covered += sum(lines.values())
        self.lines += len(lines)

    @property
    def percent(self) -> float:
        return 100 * self.covered / self.lines

    def row(self, name: str, bound: int) -> str:
        remark = f"  BELOW {bound}%" if self.percent < bound else ""
        return f"{name:<44}{self.covered:>8}{self.lines:>8}{self.percent:>8.1f}%{remark}"


def read_lines(build: Path) -> LinesByFile:
    """Reads the notes that the compiler wrote, so a file that never ran counts too, although it has no counters."""
    notes = [path for path in build.rglob("*.gcno") if is_current(path, build)]
    command = ["gcov", "--json-format", "--stdout", *map(str, notes)]
    reports = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    files: LinesByFile = defaultdict(dict)
    for report in reports.splitlines():
        for file in json.loads(report)["files"]:
            path = (build / file["file"]).resolve()
            if not path.is_relative_to(SOURCE):
                continue
            for line in file["lines"]:
                ran = files[path.relative_to(SOURCE)]
                ran[line["line_number"]] = ran.get(line["line_number"], False) or line["count"] > 0
    return files


def is_current(note: Path, build: Path) -> bool:
    """Whether CMakeFiles/TARGET.dir/FILE.gcno still has its source. Ninja leaves the objects of deleted files."""
    return SOURCE.parent.joinpath(*note.relative_to(build).parts[2:]).with_suffix("").exists()


def print_folders(files: LinesByFile) -> bool:
    """Returns whether every bound holds."""
    total = Coverage()
    folders: dict[str, Coverage] = defaultdict(Coverage)
    for path, lines in files.items():
        total.add(lines)
        folders[str(path.parent)].add(lines)

    print(f"{'Folder':<44}{'Covered':>8}{'Lines':>8}{'Share':>9}")
    for name, folder in sorted(folders.items()):
        print(folder.row(name, FOLDER_BOUND))
    print(total.row("All of src", TOTAL_BOUND))
    return total.percent >= TOTAL_BOUND and all(folder.percent >= FOLDER_BOUND for folder in folders.values())


def write_missed_lines(files: LinesByFile, target: Path) -> None:
    with target.open("w", encoding="utf-8") as missed:
        for path, lines in sorted(files.items()):
            text = (SOURCE / path).read_text(encoding="utf-8").split("\n")
            missed.writelines(f"src/{path}:{line}:{text[line - 1]}\n" for line in sorted(lines) if not lines[line])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build with --coverage, after its tests have run")
    build = parser.parse_args().build.resolve()
    files = read_lines(build)
    write_missed_lines(files, build / "missed.txt")
    holds = print_folders(files)
    print(f"The lines that did not run are in {build / 'missed.txt'}")
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
