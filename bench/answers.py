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
    last_digit = 10.0 ** min(int(ours.as_tuple().exponent), -2)
    if not isinstance(value, float):
        # Sail and Polars cut a quotient off, at six places or more.
        return ours == value or (last_digit <= 1e-6 and abs(ours - value) <= 1.01 * last_digit)
    # The peer divides and averages in floating point where Spark gives a decimal, rounded to its last digit.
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
