"""For each ordered type, SQL that makes ordinary values of it, and the values at its edges."""

from dataclasses import dataclass

ZONE = "spark.sql.session.timeZone=America/New_York"


@dataclass(frozen=True)
class OrderedType:
    name: str  # in SQL
    ordinary: str  # of a whole number {}, from 0 to some thousands. It mostly rises with that number
    edges: tuple[str, ...]
    distance: "OrderedType | None" = None  # the type of the difference of two values

    def value(self, number: object) -> str:
        return f"CAST({self.ordinary.format(f'({number})')} AS {self.name})"

    def edge_array(self) -> str:
        return f"array({', '.join(f'CAST({edge} AS {self.name})' for edge in self.edges)})"


def number(name: str, step: str, origin: str, edges: tuple[str, ...], count: str = "{0}") -> OrderedType:
    distance = OrderedType(name, f"{count} * {step}", edges)
    return OrderedType(name, f"{count} * {step} + {origin}", edges, distance)


def integer(name: str, bits: int, step: str, origin: str, count: str = "{0}") -> OrderedType:
    most = 2 ** (bits - 1) - 1
    return number(name, step, origin, texts(-most - 1, -most, -most // 2, -1, 0, most // 2 + 1, most - 1, most), count)


def decimal(precision: int, scale: int, step: str, origin: str) -> OrderedType:
    most, least = f"{'9' * (precision - scale)}.{'9' * scale}", f"1E-{scale}"
    return number(f"DECIMAL({precision}, {scale})", step, origin, texts(most, f"-{most}", least, f"-{least}", 0))


def texts(*values: object) -> tuple[str, ...]:
    return tuple(f"'{value}'" for value in values)


def timestamps(name: str, first: str) -> OrderedType:
    edges = texts("0001-01-01 00:00:00", "9999-12-31 23:59:59.999999", "1969-12-31 23:59:59.999999", "1883-11-18 12:02")
    return OrderedType(name, f"{name} '{first}' + {{0}} * INTERVAL '10' MINUTE", edges, MINUTES)


NOT_FINITE = (*texts("NaN", "Infinity", "-Infinity", "-0.0", "0.0"), "-double('NaN')")
FLOAT_EDGES = (*NOT_FINITE, *texts("3.4028235E38", "-3.4028235E38", "1.4E-45", "16777216"))
DOUBLE_EDGES = (*NOT_FINITE, *texts("1.7976931348623157E308", "-1.7976931348623157E308", "4.9E-324", "-1E37", "1E17"))
STRING_EDGES = (
    *texts("", " ", "a", "a\\u0000", "a\\u0000\\u0000", "é", "\\uFFFD", "😀", "12345678"),
    "repeat('z', 300)",
)
LONGEST_TIME = "INTERVAL '106751991 04:00:54.775807' DAY TO SECOND"
TIME_EDGES = (LONGEST_TIME, f"-{LONGEST_TIME}", "INTERVAL '0' SECOND", "INTERVAL '-0.000001' SECOND")
MONTH_EDGES = ("INTERVAL '2147483647' MONTH", "INTERVAL '-2147483648' MONTH", "INTERVAL '0' MONTH")
MINUTES = OrderedType("INTERVAL DAY TO SECOND", "{0} * INTERVAL '10' MINUTE", TIME_EDGES)
DAYS = OrderedType("INTERVAL DAY", "{0} * INTERVAL '1' DAY", ("INTERVAL '106751991' DAY", "INTERVAL '-1' DAY"))
MONTHS = OrderedType("INTERVAL YEAR TO MONTH", "{0} * INTERVAL '1' MONTH", MONTH_EDGES)

TYPES = {
    "tinyint": integer("TINYINT", 8, "1", "-20", count="{0} % 45"),
    "smallint": integer("SMALLINT", 16, "1", "-20"),
    "int": integer("INT", 32, "1", "-20"),
    "bigint": integer("BIGINT", 64, "4294967297", "-85899345940"),
    "bigint beyond doubles": integer("BIGINT", 64, "1L", "2305843009213693900"),
    # Tenths are inexact, so a difference is often within a rounding of its limit.
    "float": number("FLOAT", "0.1D", "-2", FLOAT_EDGES),
    "double": number("DOUBLE", "0.1D", "-2", DOUBLE_EDGES),
    "coarse double": number("DOUBLE", "0.1D", "1E15", DOUBLE_EDGES),
    "narrow decimal": decimal(9, 2, "0.01", "-0.2"),
    "long decimal": decimal(18, 4, "0.0001", "12345678901234"),
    "wide decimal": decimal(28, 6, "9223372036854.775807", "-184467440737095.51614"),
    "widest decimal": decimal(38, 10, "0.0000000004", "-0.000000008"),
    "string": OrderedType("STRING", "string({0})", STRING_EDGES),
    "long string": OrderedType("STRING", "concat('https://example.org/a/b/', lpad({0}, 5, '0'))", STRING_EDGES),
    "binary": OrderedType("BINARY", "unhex(hex({0} * 37))", ("X''", "X'00'", "X'0000'", "X'7F'", "X'80'", "X'FFFF'")),
    "boolean": OrderedType("BOOLEAN", "{0} % 4 > 1", ("true", "false")),
    "date": OrderedType("DATE", "DATE '2024-02-20' + int({0})", texts("0001-01-01", "9999-12-31", "1969-12-31"), DAYS),
    # In ZONE, the clocks skip an hour soon after the first, and repeat one soon after the second.
    "spring timestamp": timestamps("TIMESTAMP", "2024-03-09 23:00:00"),
    "autumn timestamp": timestamps("TIMESTAMP", "2024-11-02 23:00:00"),
    "local timestamp": timestamps("TIMESTAMP_NTZ", "2024-03-09 23:00:00"),
    "day-time interval": OrderedType(MINUTES.name, "({0} - 20) * INTERVAL '10' MINUTE", TIME_EDGES, MINUTES),
    "year-month interval": OrderedType(MONTHS.name, "({0} - 20) * INTERVAL '1' MONTH", MONTH_EDGES, MONTHS),
    "struct": OrderedType(
        "STRUCT<p: DOUBLE, q: STRING>",
        "struct({0} DIV 4, string({0} % 4))",
        ("struct(NULL, NULL)", "struct(1, NULL)", "struct(NULL, 'a')", "struct('NaN', '')", "struct('-0.0', '1')"),
    ),
    "array": OrderedType(
        "ARRAY<INT>", "array({0} DIV 4, {0} % 4)", ("array()", "array(NULL)", "array(1)", "array(1, NULL)", "array(-1)")
    ),
}

# Types that are compared after a cast, which may lose digits.
MIXED = [
    ("tinyint", "int"),
    ("int", "float"),
    ("int", "narrow decimal"),
    ("float", "double"),
    ("narrow decimal", "double"),
    ("narrow decimal", "widest decimal"),
    ("bigint", "wide decimal"),
    ("date", "spring timestamp"),
    ("local timestamp", "spring timestamp"),
]
