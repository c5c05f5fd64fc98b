"""Adds up JUnit reports as `N passed, N failed`. A step that failed with no failing test counts as one failure."""

import argparse
import sys
from pathlib import Path
from xml.etree import ElementTree


def count(report: Path) -> tuple[int, int]:
    outcomes = [{child.tag for child in case} for case in ElementTree.parse(report).iter("testcase")]
    failed = sum(bool(tags & {"failure", "error"}) for tags in outcomes)
    skipped = sum("skipped" in tags for tags in outcomes)
    return len(outcomes) - failed - skipped, failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path, help="the folder of STEP.xml files")
    parser.add_argument("failed_steps", nargs="*")
    arguments = parser.parse_args()
    counts = {report.stem: count(report) for report in arguments.reports.glob("*.xml")}
    passed = sum(passes for passes, _ in counts.values())
    failed = sum(failures for _, failures in counts.values())
    failed += sum(counts.get(step, (0, 0))[1] == 0 for step in arguments.failed_steps)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
