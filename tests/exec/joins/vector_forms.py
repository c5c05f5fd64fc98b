"""Seeded tables of arrays, and the ways of writing a sum over two of them."""

import random

TERMS = {
    "dot": "{x} * {y}",
    "wide dot": "double({y}) * {x}",
    "squares": "({x} - {y}) * ({x} - {y})",
    "wide squares": "(double({y}) - {x}) * (double({y}) - {x})",
    "powers": "pow({x} - {y}, 2)",
    "gaps": "abs({y} - {x})",
}

# Each gives the array that is folded, and what the fold adds for its item z.
SPELLINGS = {
    "zip_with": lambda a, b, term: (f"zip_with({a}, {b}, (x, y) -> {term.format(x='x', y='y')})", "z"),
    "arrays_zip": lambda a, b, term: (
        f"arrays_zip(transform({a}, x -> x), transform({b}, y -> y))",
        term.format(x="z.`0`", y="z.`1`"),
    ),
    "transform": lambda a, b, term: (f"transform({a}, (x, i) -> {term.format(x='x', y=f'{b}[i]')})", "z"),
    "from zero": lambda a, b, term: (f"sequence(0, size({a}) - 1)", term.format(x=f"{a}[z]", y=f"get({b}, z)")),
    "from one": lambda a, b, term: (
        f"sequence(1, size({b}))",
        term.format(x=f"element_at({a}, z)", y=f"{b}[z - 1]"),
    ),
}

ODD_ITEMS = ["NULL", "double('nan')", "double('inf')", "double('-inf')", "-0D", "3e38D", "1e-44D", "1e200D", "1e-200D"]


def fold(
    term: str, a: str = "a.v", b: str = "b.v", spelling: str = "zip_with", start: str = "0D", finish: str = ""
) -> str:
    array, added = SPELLINGS[spelling](a, b, TERMS[term])
    return f"aggregate({array}, {start}, (s, z) -> s + {added}{finish and ', s -> ' + finish})"


def random_arrays(seed: int, count: int, size: int, odd_share: float = 0, ragged_share: float = 0) -> list[str]:
    """ARRAY<DOUBLE> literals around a few points. Some repeat, and some hold small integers, so that scores tie."""
    rng = random.Random(seed)
    points = [[random.Random(at * size + place).gauss(0, 1) for place in range(size)] for at in range(4)]
    arrays: list[str] = []
    for _ in range(count):
        noise, digits = rng.choice([0, 1e-6, 0.05, 0.3, 1]), rng.choice([0, 17, 17])
        items = [f"{round(item + rng.gauss(0, noise), digits)!r}D" for item in rng.choice(points)]
        if rng.random() < odd_share:
            items[rng.randrange(size)] = rng.choice(ODD_ITEMS)
        if rng.random() < odd_share / 3:
            items = ["0D"] * size
        if rng.random() < ragged_share:
            items = rng.choice([[], items[1:], [*items, "1D"]])
        array = "NULL" if rng.random() < odd_share / 3 else f"array({', '.join(items)})"
        arrays.append(f"CAST({array} AS ARRAY<DOUBLE>)")
    return arrays


def table(name: str, arrays: list[str], item: str = "x") -> str:
    """A cached table of `id` and the array `v`, whose items are the expression `item` of x."""
    rows = ", ".join(f"({at}, {array})" for at, array in enumerate(arrays))
    return f"CACHE TABLE {name} AS SELECT id, transform(v, x -> {item}) v FROM VALUES {rows} t(id, v);\n"
