"""Kernels that compute in SIMD lanes agree with their functions for one row, which simd=false selects.

The table has a file for each size of number, since a batch chooses its method by its largest.
"""

import datetime
import itertools
import math
import random
import re
import struct
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ROWS = 70
SIZES = [6, 24, 49, 52, 63, 126]  # in bits
ZONES = ["UTC", "America/New_York", "Australia/Lord_Howe"]
DAY = 86_400_000_000
DECIMALS = {"p": (12, 2), "q": (18, 9), "w": (38, 18), "v": (30, 0), "x": (38, 37)}
PATTERNS = {
    "yyyy-MM-dd HH:mm:ss": "%Y-%m-%d %H:%M:%S",
    "dd/MM/yy": "%d/%m/%y",
    "yyyyMMddHHmmss": "%Y%m%d%H%M%S",
    "dd MMM yyyy HH:mm:ss.SSS": "%d %b %Y %H:%M:%S.%3",
    "HH:mm": "%H:%M",
    "M/d/yyyy h:mm a": "%-m/%-d/%Y %-I:%M %p",
    "MMMM d, y[ H]": "%B %-d, %Y %-H",
    "yyMdd": "%y%-m%d",
    "yyyy-MM-dd'T'HH:mm:ss.SSSSSSSSSXXX": "%Y-%m-%dT%H:%M:%S.%f%3-07:30",
    "yyyyMMdd ss.SSSSXX": "%Y%m%d %S.%3Z",
    "dd.MM.yyyy Z": "%d.%m.%Y +%H%M",
}


def whole(draw, bits):
    if draw.random() < 0.2:
        return draw.choice([0, 1, -1, 2**bits - 1, -(2**bits)])
    number = draw.getrandbits(draw.choice([bits, draw.randint(1, bits)]))
    unit = 10 ** draw.randrange(len(str(number)))
    return draw.choice([1, -1]) * min(draw.choice([number, number // unit * unit + unit // 2]), 2**bits - 1)


def double(draw, bits):
    kinds = [
        whole(draw, bits) / 10 ** draw.randrange(8),
        draw.uniform(-1, 1) * 2.0 ** draw.randint(-bits, bits),
        struct.unpack("d", draw.randbytes(8))[0],
        draw.choice([0.0, -0.0, 0.5, 1.0, -1.0, 2.0, math.inf, -math.inf, math.nan, 5e-324]),
    ]
    return draw.choices(kinds, [4, 4, 1, 1])[0]


def decimal(draw, bits, precision, scale):
    unscaled = max(min(whole(draw, bits), 10**precision - 1), 1 - 10**precision)
    return Decimal(f"{unscaled}e-{scale}")


def micros(draw, bits):
    """Most lie near a day on which some zone changes its clock."""
    if draw.random() < 0.3:
        return whole(draw, min(bits + 8, 62))
    year, month, day = draw.randint(1890, 2200), draw.choice([1, 3, 4, 10, 11]), draw.randint(1, 14)
    start = datetime.datetime(year, month, day, tzinfo=ZoneInfo(draw.choice(ZONES)))
    hours = 24 * (6 - start.weekday()) + draw.choice([draw.randint(-2, 6) / 2, draw.uniform(-72, 72)])
    return int((start.timestamp() + hours * 3600) * 1e6)


def damaged(draw, text):
    at = draw.randrange(len(text) + 1)
    return text if draw.random() < 0.7 else text[:at] + draw.choice(["", *"0369-+.: TZeé/"]) + text[at + 1 :]


def time_text(draw, form):
    time = datetime.datetime.min + datetime.timedelta(
        microseconds=draw.randrange(draw.choice([800_000, 3_600_000]) * DAY)
    )
    return damaged(
        draw, time.strftime(form.replace("%Y", f"{time.year:04}").replace("%3", f"{time.microsecond // 1000:03}"))
    )


def iso_text(draw):
    fraction = draw.choice(["", ".%3", ".%f", ".%f%3", ".5", "."])
    return time_text(
        draw,
        draw.choice(
            [
                "%Y-%m-%d",
                "%Y-%m-%d %H:%M:%S" + fraction,
                f"%Y-%m-%dT%H:%M:%S{fraction}" + draw.choice(["Z", "-05:30", ""]),
            ]
        ),
    )


def number_text(draw, bits):
    forms = [str(whole(draw, bits)), f"{decimal(draw, bits, 38, draw.randrange(12)):f}", repr(double(draw, bits))]
    return damaged(draw, draw.choices([*forms, "true", "false"], [4, 8, 4, 1, 1])[0])


def columns(draw, bits):
    pairs = {
        "b": (pa.int8(), lambda: whole(draw, min(bits, 7))),
        "i": (pa.int32(), lambda: whole(draw, min(bits, 31))),
        "l": (pa.int64(), lambda: whole(draw, min(bits, 63))),
        "f": (pa.float32(), lambda: double(draw, bits)),
        "d": (pa.float64(), lambda: double(draw, bits)),
        "day": (pa.date32(), lambda: draw.choice([micros(draw, bits) // DAY, whole(draw, min(bits, 26))])),
        "t": (pa.timestamp("us", "UTC"), lambda: micros(draw, bits)),
        "n": (pa.timestamp("us"), lambda: micros(draw, bits)),
        "s": (pa.string(), lambda: number_text(draw, bits)),
        **{
            name: (pa.decimal128(*kind), lambda kind=kind: decimal(draw, bits, *kind))
            for name, kind in DECIMALS.items()
        },
    }
    return {
        **{name + side: column for name, column in pairs.items() for side in ("", "2")},
        **{
            f"text{at}": (pa.string(), lambda form=form: time_text(draw, form))
            for at, form in enumerate(PATTERNS.values())
        },
        "iso": (pa.string(), lambda: iso_text(draw)),
        "bytes": (pa.binary(), lambda: draw.randbytes(draw.choice([draw.randrange(bits + 4), 55, 56, 64, 17 * bits]))),
    }


def write_table(folder, rows):
    draw = random.Random(19)
    for at, bits in enumerate(SIZES):
        table = {"id": pa.array(range(at * rows, (at + 1) * rows))}
        for name, (kind, value) in columns(draw, bits).items():
            table[name] = pa.array([None if at % 2 and draw.random() < 0.1 else value() for _ in range(rows)], kind)
        pq.write_table(pa.table(table), folder / f"{bits}.parquet", use_dictionary=False)


def forms(text):
    """Each line with every choice among its {a|b|c}."""
    for line in text.strip().splitlines():
        parts = [part.split("|") for part in line.strip().replace("}", "{").split("{")]
        yield from map("".join, itertools.product(*parts))


NUMBERS = """
    {sqrt|cbrt|exp|expm1|ln|log2|log10|log1p|sin|cos|tan|cot|sec|csc|asin|acos|atan|sinh|cosh|tanh}(d)
    {asinh|acosh|atanh|degrees|rint|sign|floor|ceil|isnan}(d)
    {pow|atan2|hypot|log}(d, {d2|2|0.5|-1|b})
    {mod|pmod}({d, d2|f, f2})
    {round|bround}({d|f|b|i|l|p|q|w|v}, {0|2|-1|-7|11})
    {ceil|floor}({p|q|w|x}{|, 1|, -2})
    {abs|negative}({b|i|l|f|d|p|w})
    CAST({b|i|l|f|d|p|q|w|v|x|s} AS {TINYINT|INT|BIGINT|FLOAT|DOUBLE|STRING})
    CAST({b|i|l|f|d|p|q|w|v|x|s} AS DECIMAL({9, 1|18, 12|38, 18|25, 3}))
    try_cast({l|d|w|s} AS {SMALLINT|BIGINT|BOOLEAN})
    width_bucket(d, {d2, 100|-3, 1e9}, b)
    {hash|xxhash64}({i|l|d|s|bytes|w|b, l, s, f})
    {greatest|least}({i, i2|l, l2, 7|d, d2|f, f2|w, w2|s, s2})
    {md5|hex}(bytes)
    {hex|bin}(l)
    unhex({s|hex(bytes)})
    bit_get(l, pmod(i, 64))
    shift{left|right|rightunsigned}({i|l}, i2)
    isnull(l)
    make_interval(b, b2, i, b, b2, i2, p)
    w {<|=} w2
"""
TIMES = """
    CAST({t|n|day|iso} AS {DATE|TIMESTAMP|TIMESTAMP_NTZ|STRING})
    CAST(t AS {INT|BIGINT|DOUBLE})
    CAST({l|d|p|w} AS TIMESTAMP)
    extract({YEAR|WEEK|YEAROFWEEK|DOY|DOW|DOW_ISO|HOUR|MINUTE|SECOND} FROM t)
    {last_day|dayname|monthname|weekday|unix_timestamp}(day)
    {unix_seconds|unix_millis|unix_timestamp|second}(t)
    timestamp_{seconds|millis}(i)
    timestamp_seconds({d|p})
    next_day(day, '{MO|sunday}')
    trunc(day, '{WEEK|MM|QUARTER|YEAR}')
    date_trunc('{MILLISECOND|MINUTE|HOUR|DAY|WEEK|MONTH|QUARTER|YEAR}', t)
    add_months(day, i % 2000000)
    months_between(t, t2{|, false})
    timestampadd({SECOND|DAY|WEEK|QUARTER}, b, {t|n})
    timestampdiff({MILLISECOND|SECOND|HOUR|WEEK|MONTH|YEAR}, t, t2)
    try_{add|subtract}({t|n|day}, {make_ym_interval(b, b2)|make_dt_interval(b, b2, 0, p)})
    try_{add|subtract}({t|n|day}, INTERVAL {1 DAY|30 MINUTE})
    try_subtract({t, t2|day, day2|make_dt_interval(b), make_dt_interval(0, 0, i)})
    try_{multiply|divide}({make_ym_interval(b)|make_dt_interval(0, 0, 0, p)}, {i|d})
    make_date(i % 99999, b % 14, b2 % 33)
    try_make_timestamp(year(t), month(t), day(t), hour(t) + b % 2, minute(t), abs(p % 61){|, 'Europe/London'})
    {from|to}_utc_timestamp(t, '{Europe/Dublin|+05:30}')
    convert_timezone({'America/Sao_Paulo', |}'Asia/Tehran', n)
    from_unixtime(l)
    date_format(t, "{yyyy-MM-dd'T'HH:mm:ss.SSSXXX|y yy yyyyyy G GGGG|M MMM MMMM d D DDD E EEEE F}")
    date_format(t, 'Q QQQ QQQQ a h K k m s')
    date_format(t, "{S SSSSSS SSSSSSSSS|z zzzz VV O Z|yyyyMMdd|[HH] 'o''clock of the day'}")
"""
PARSED = [
    f"{function}(text{at}, {pattern!r})"
    for at, pattern in enumerate(PATTERNS)
    for function in ["to_timestamp", "to_date", "to_timestamp_ntz", "unix_timestamp"]
]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lanes")
    write_table(folder, ROWS)
    return folder


def results(firesteel, table, expressions, *settings):
    """The printed values, by expression."""
    selected = ", ".join(expressions)
    settings = [word for setting in ["spark.sql.ansi.enabled=false", *settings] for word in ("--conf", setting)]
    lines = firesteel.sql(f"SELECT id, {selected} FROM parquet.`{table}`", *settings)
    rows = sorted(line.split("\t") for line in lines)
    assert len(rows) == ROWS * len(SIZES)
    return dict(zip(["id", *expressions], zip(*rows, strict=True), strict=True))


def assert_levels_agree(firesteel, table, expressions, *settings):
    plain = results(firesteel, table, expressions, *settings, "spark.firesteel.simd=false")
    for level in ["avx2", "true"]:
        in_lanes = results(firesteel, table, expressions, *settings, f"spark.firesteel.simd={level}")
        for expression, expected in plain.items():
            assert in_lanes[expression] == expected, f"{expression} with simd={level}"


def test_numbers(firesteel, table):
    assert_levels_agree(firesteel, table, [f"hex({form})" if "unhex" in form else form for form in forms(NUMBERS)])


@pytest.mark.parametrize("zone", ZONES)
def test_times(firesteel, table, zone):
    assert_levels_agree(firesteel, table, [*forms(TIMES), *PARSED], f"spark.sql.session.timeZone={zone}")


def test_text_in_fixed_places_is_read_as_any_other(firesteel, table):
    """An empty optional part, or a blank, takes the same text to the general parser."""
    pairs = {
        f"to_timestamp(text{at}, {pattern!r})": f"to_timestamp(text{at}, {pattern + '[]'!r})"
        for at, pattern in enumerate(PATTERNS)
    }
    for kind in ["DATE", "TIMESTAMP", "TIMESTAMP_NTZ"]:
        pairs[f"CAST(iso AS {kind})"] = f"CAST(' ' || iso AS {kind})"
    settings = ["spark.sql.session.timeZone=America/New_York", "spark.firesteel.simd=false"]
    found = results(firesteel, table, [*pairs, *pairs.values()], *settings)
    for fixed, general in pairs.items():
        assert found[fixed] == found[general], fixed
        assert len(set(found[fixed])) > ROWS


@pytest.mark.parametrize("zone", ZONES[1:])
def test_offsets_are_those_of_the_tz_database(firesteel, table, zone):
    calls = ["unix_seconds(t)", f"unix_seconds(from_utc_timestamp(t, '{zone}'))"]
    found = results(firesteel, table, calls)
    pairs = [(int(a), int(b)) for a, b in zip(*(found[call] for call in calls), strict=True) if a != "NULL"]
    pairs = [(instant, local) for instant, local in pairs if abs(instant) < 10**10]
    assert len(pairs) > ROWS
    for instant, local in pairs:
        assert local - instant == datetime.datetime.fromtimestamp(instant, ZoneInfo(zone)).utcoffset().total_seconds()


def rounded(value, scale):
    """Half away from zero, as an unscaled number."""
    return (int(2 * abs(value) * 10**scale) + 1) // 2 * (1 if value >= 0 else -1)


def exact(operator, a, b):
    if operator in "+-*":
        return {"+": a + b, "-": a - b, "*": a * b}[operator]
    if not b:
        return None
    return a / b if operator == "/" else a - math.trunc(a / b) * b


def test_decimal_arithmetic_is_exact(firesteel, table):
    pairs = ["p p2", "p q2", "q p2", "p w2", "w w2", "w q2", "v p2", "v v2", "x x2", "v x2", "x q2"]
    calls = [f"{a} {operator} {b}" for a, b in map(str.split, pairs) for operator in "+-*/%"]
    operands = [name + side for name in DECIMALS for side in ("", "2")]
    found = results(firesteel, table, [*operands, *calls, *(f"typeof({call})" for call in calls)])
    values = {text: None if text == "NULL" else Fraction(text) for name in operands for text in found[name]}
    for call in calls:
        a, operator, b = call.split()
        precision, scale = map(int, re.findall(r"\d+", found[f"typeof({call})"][0]))
        for left, right, result in zip(found[a], found[b], found[call], strict=True):
            value = None if "NULL" in (left, right) else exact(operator, values[left], values[right])
            unscaled = None if value is None else rounded(value, scale)
            expected = unscaled if unscaled is not None and abs(unscaled) < 10**precision else None
            assert (None if result == "NULL" else int(result.replace(".", ""))) == expected, (call, left, right)
