"""How a function is called, where its signature does not say."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Call:
    """Expressions over the columns of `data.py`. An aggregate or a window function stands alone, with no OVER."""

    ours: str
    # DuckDB's spelling, if it is another. It is not run if DuckDB has no function for the work, or means another.
    duckdb: str | None = None
    has_peer: bool = True
    # False where the values are not the same by design, as random ones and estimates are not.
    is_compared: bool = True
    # True where an engine takes over a microsecond for a row. Such a call is given fewer rows.
    is_slow: bool = False


# By the function's name. A string is a call that both engines spell alike. An empty list is for a function that has no
# work for each row, as one of constants alone has none.
Calls = dict[str, list[str | Call]]
