"""Dates, timestamps and intervals."""

from bench.functions.calls.call import Call, Calls

ZONE = "'America/New_York'"
ISO = "'yyyy-MM-dd HH:mm:ss'"
DUCKDB_ISO = "'%Y-%m-%d %H:%M:%S'"
FIELDS = "1990 + small, small2, small + small2, small, small2, price2 % 60"
PATTERNS = {
    "yyyy-MM-dd HH:mm:ss": "%Y-%m-%d %H:%M:%S",
    "yyyyMM": "%Y%m",
    "EEEE, d MMMM yyyy h:mm a": "%A, %-d %B %Y %-I:%M %p",
    "dd/MM/yy HH:mm:ss.SSS": "%d/%m/%y %H:%M:%S.%g",
}


def each(names: str, ours: str, duckdb: str) -> Calls:
    """The same arguments for several names."""
    return {name: [Call(f"{name}({ours})", duckdb)] for name in names.split()}


def read_back(pattern: str, duckdb: str) -> Call:
    return Call(
        f"to_timestamp(date_format(ts, '{pattern}'), '{pattern}')", f"strptime(strftime(ts, '{duckdb}'), '{duckdb}')"
    )


PARTS: Calls = {
    "dayofweek": [Call("dayofweek(date1)", "dayofweek(date1) + 1")],
    "weekday": [Call("weekday(date1)", "isodow(date1) - 1")],
    "dayname": [Call("dayname(date1)", "strftime(date1, '%a')")],
    "monthname": [Call("monthname(date1)", "strftime(date1, '%b')")],
    "year": ["year(date1)", "year(ts)"],
    "weekofyear": ["weekofyear(date1)", "weekofyear(ts)"],
    **{name: [f"{name}(ts)"] for name in ["hour", "minute", "second"]},
    "extract": ["extract(MONTH FROM ts)", "extract(DOY FROM ts)", "extract(HOUR FROM ts - ts2)"],
    "date_part": ["date_part('quarter', ts)"],
    "datepart": ["datepart('minute', ts)"],
}

STEPS: Calls = {
    **each("date_add dateadd", "date1, small", "date1 + small"),
    **each("date_sub", "date1, small", "date1 - small"),
    **each("datediff date_diff", "date1, date2", "date_diff('day', date2, date1)"),
    **each("add_months", "date1, small", "date1 + to_months(small)"),
    **each("next_day", "date1, 'MO'", "date1 + (8 - isodow(date1))::INT"),
    "last_day": ["last_day(date1)", "last_day(ts)"],
    "trunc": [Call(f"trunc(date1, '{unit}')", f"date_trunc('{unit}', date1)") for unit in ["week", "quarter"]],
    "date_trunc": [f"date_trunc('{unit}', ts)" for unit in ["minute", "day", "month"]],
    "months_between": [Call("months_between(ts, ts2)", "date_sub('month', ts2, ts)", is_compared=False)],
    "timestampadd": [Call(f"timestampadd({unit}, small, ts)", f"ts + to_{unit}s(small)") for unit in ["hour", "month"]],
    # DuckDB counts a month as whole on the last day of a shorter one.
    "timestampdiff": [
        Call("timestampdiff(HOUR, ts, ts2)", "date_sub('hour', ts, ts2)"),
        Call("timestampdiff(MONTH, ts, ts2)", "date_sub('month', ts, ts2)", is_compared=False),
    ],
}

TEXTS: Calls = {
    "date_format": [
        Call(f"date_format(ts, '{ours}')", f"strftime(ts, '{theirs}')") for ours, theirs in PATTERNS.items()
    ],
    **each("from_unixtime", "big", f"strftime(make_timestamp(big * 1000000), {DUCKDB_ISO})"),
    "to_date": [
        Call("to_date(date_text)", "date_text::DATE"),
        Call("to_date(date_text, 'yyyy-MM-dd')", "strptime(date_text, '%Y-%m-%d')::DATE"),
    ],
    **each("try_to_date", "date_text, 'yyyy-dd-MM'", "try_strptime(date_text, '%Y-%d-%m')::DATE"),
    "to_timestamp": [
        Call("to_timestamp(time_text)", "time_text::TIMESTAMP"),
        Call(f"to_timestamp(time_text, {ISO})", f"strptime(time_text, {DUCKDB_ISO})"),
        Call("to_timestamp(time_text, 'y-M-d H:m:s')", f"strptime(time_text, {DUCKDB_ISO})"),
        read_back("dd MMM yyyy HH:mm", "%d %b %Y %H:%M"),
        read_back("M/d/yyyy h:mm a", "%-m/%-d/%Y %-I:%M %p"),
    ],
    **each("try_to_timestamp", f"time_text, {ISO}", f"try_strptime(time_text, {DUCKDB_ISO})"),
    **each("to_timestamp_ltz to_timestamp_ntz", "time_text", "time_text::TIMESTAMP"),
    **each("unix_timestamp to_unix_timestamp", "time_text", f"epoch(strptime(time_text, {DUCKDB_ISO}))"),
}

MAKING: Calls = {
    "make_date": ["make_date(1990 + team, small, small2)"],
    **each("make_timestamp make_timestamp_ltz make_timestamp_ntz", FIELDS, f"make_timestamp({FIELDS})"),
    **each(
        "try_make_timestamp try_make_timestamp_ltz try_make_timestamp_ntz", FIELDS, f"try(make_timestamp({FIELDS}))"
    ),
    **each("unix_date", "date1", "date1 - DATE '1970-01-01'"),
    **each("date_from_unix_date", "team", "DATE '1970-01-01' + team"),
    **each("unix_seconds", "ts", "epoch_us(ts) // 1000000"),
    **each("unix_millis", "ts", "epoch_us(ts) // 1000"),
    **each("unix_micros", "ts", "epoch_us(ts)"),
    **each("timestamp_seconds", "big", "make_timestamp(big * 1000000)"),
    **each("timestamp_millis", "big", "make_timestamp_ms(big)"),
    **each("timestamp_micros", "big", "make_timestamp(big)"),
    **each("make_ym_interval", "small, small2", "to_months(small * 12 + small2)"),
    **each("make_dt_interval", "small, small2", "to_days(small) + to_hours(small2)"),
    **each("make_interval try_make_interval", "0, small, 0, small2", "to_months(small) + to_days(small2)"),
    "window_time": [],
}

ZONES: Calls = {
    "from_utc_timestamp": [Call(f"from_utc_timestamp(ts, {ZONE})", f"timezone({ZONE}, ts::TIMESTAMPTZ)", is_slow=True)],
    # Of a time that the clock shows twice, DuckDB takes the later.
    "to_utc_timestamp": [
        Call(f"to_utc_timestamp(ts, {ZONE})", f"timezone({ZONE}, ts)", is_compared=False, is_slow=True)
    ],
    "convert_timezone": [
        Call(
            f"convert_timezone('Asia/Tokyo', {ZONE}, ntz)",
            f"timezone({ZONE}, timezone('Asia/Tokyo', ntz))",
            is_slow=True,
        )
    ],
}

CLOCKS: Calls = {
    name: [] for name in ["curdate", "current_date", "current_timestamp", "current_timezone", "localtimestamp", "now"]
}

CALLS: Calls = {**PARTS, **STEPS, **TEXTS, **MAKING, **ZONES, **CLOCKS}
