"""Compares the text that Firesteel printed with a peer's values."""

from collections.abc import Sequence
from decimal import Decimal, InvalidOperation

from bench.job import Rows


def same_value(printed: object, value: object) -> bool:
    if value is None:
        return printed == "NULL"
    if isinstance(value, bool):
        return printed == str(value).lower()
    if not isinstance(value, float | Decimal | int):
        return printed == str(value)
    try:
        ours = Decimal(str(printed))
    except InvalidOperation:
        return False
    if not isinstance(value, float):
        return ours == value
    # The peer divides and averages in floating point where Spark gives a decimal, rounded to its last digit.
    last_digit = 10.0 ** min(int(ours.as_tuple().exponent), -2)
    return abs(float(ours) - value) <= max(0.51 * last_digit, 1e-9 * abs(value))


def same_row(printed: Sequence[object], row: Sequence[object]) -> bool:
    return len(printed) == len(row) and all(map(same_value, printed, row))


def difference(ours: Rows, theirs: Rows, ordered: bool) -> str | None:
    """Describes the first row that differs, if one does."""
    if len(ours) != len(theirs):
        return f"{len(ours)} rows, not {len(theirs)}"
    unmatched = [(printed, row) for printed, row in zip(ours, theirs, strict=True) if not same_row(printed, row)]
    candidates = [row for _, row in unmatched]
    for printed, row in unmatched:
        match = None if ordered else next((other for other in candidates if same_row(printed, other)), None)
        if match is None:
            return f"{list(printed)}, not {list(row)}"
        candidates.remove(match)
    return None
