"""Operators, mathematics, casts, hashes and conditions."""

from bench.functions.calls.call import Call, Calls


def alone(*calls: str) -> list[str | Call]:
    return [Call(call, has_peer=False) for call in calls]


def casts(kind: str, *columns: str) -> list[str | Call]:
    return [f"CAST({column} AS {kind})" for column in columns]


def operator(symbol: str, *operands: str) -> list[str | Call]:
    return [f" {symbol} ".join(pair.split()) for pair in operands]


def tried(name: str, symbol: str, *operands: str) -> list[str | Call]:
    return [Call(f"{name}({', '.join(pair.split())})", f"try({f' {symbol} '.join(pair.split())})") for pair in operands]


def truncated(kind: str, *columns: str) -> list[str | Call]:
    """DuckDB's cast to an integer rounds."""
    return [Call(f"CAST({column} AS {kind})", f"CAST(trunc({column}) AS {kind})") for column in columns]


TERMS = ["whole small", "big sparse", "amount unit", "price price2", "money price"]
DIVIDED = ["whole small", "big big2", "amount unit", "price price2", "money price"]
COMPARED = ["whole team", "big sparse", "amount unit", "price price2", "money price", "word word2", "date1 date2"]

ARITHMETIC: Calls = {
    "+": [
        *operator("+", *TERMS),
        "date1 + small",
        "ts + INTERVAL 90 MINUTE",
        "ts + INTERVAL 3 MONTH",
        "date1 + INTERVAL 1 YEAR",
    ],
    "-": [*operator("-", *TERMS), "- whole", "- money", "date1 - small", "ts - INTERVAL 2 DAY", "ts - ts2"],
    "*": [
        *operator("*", *TERMS[:-1]),
        "CAST(price AS DECIMAL(30, 6)) * price2",
        "(ts - ts2) * small",
        Call("money * money", has_peer=False),
    ],
    # DuckDB divides decimals as doubles.
    "/": [
        *operator("/", *DIVIDED),
        "price / big2",
        Call("money / (money + 1)", is_compared=False),
        "(ts - ts2) / small",
    ],
    "%": operator("%", *DIVIDED),
    "mod": ["mod(big, big2)", "mod(price, price2)"],
    "div": [Call("big div big2", "big // big2"), Call("price div price2", "trunc(price / price2)", is_compared=False)],
    "pmod": [Call(f"pmod({a}, {b})", f"({a} % {b} + {b}) % {b}") for a, b in [("whole", "small"), ("price", "price2")]],
    "try_add": tried("try_add", "+", "big big2", "money price"),
    "try_subtract": tried("try_subtract", "-", "big big2", "money price"),
    "try_multiply": tried("try_multiply", "*", "big big2", "price price2"),
    "try_divide": tried("try_divide", "/", "big big2", "price price2"),
    "try_mod": tried("try_mod", "%", "big sparse", "price price2"),
    "abs": ["abs(whole)", "abs(amount)", "abs(money)"],
    "negative": [Call("negative(whole)", "- whole")],
    "positive": [Call("positive(whole)", "+ whole")],
    "&": ["big & big2"],
    "|": ["big | big2"],
    "^": [Call("big ^ big2", "xor(big, big2)")],
    "~": ["~ big"],
    "<<": ["big << small"],
    ">>": ["big >> small"],
    ">>>": [Call("big >>> small", "big >> small")],
    "shiftleft": [Call("shiftleft(team, small)", "team << small")],
    "shiftright": [Call("shiftright(whole, small)", "whole >> small")],
    "shiftrightunsigned": [Call("shiftrightunsigned(team, small)", "team >> small")],
    "bit_count": ["bit_count(big)"],
    **{name: [Call(f"{name}(big, small)", "(big >> small) & 1")] for name in ["bit_get", "getbit"]},
}

MATHEMATICS: Calls = {
    "e": [],
    "pi": [],
    "acosh": ["acosh(amount)"],
    "expm1": [Call("expm1(unit)", "exp(unit) - 1")],
    "log": [Call("log(amount)", "ln(amount)"), "log(amount + 1, big)"],
    "log1p": [Call("log1p(unit)", "ln(1 + unit)")],
    "hypot": [Call("hypot(unit, amount)", "sqrt(unit * unit + amount * amount)")],
    "pow": ["pow(amount, unit)", "pow(amount, 2)"],
    "sin": ["sin(amount)", "sin(big)"],
    "cos": ["cos(amount)"],
    "tan": ["tan(amount)"],
    "sec": [Call("sec(unit)", "1 / cos(unit)")],
    "csc": [Call("csc(unit)", "1 / sin(unit)")],
    "rint": [Call("rint(amount)", "round_even(amount, 0)")],
    "sign": ["sign(amount - 50)"],
    "signum": [Call("signum(amount - 50)", "sign(amount - 50)")],
    "width_bucket": [Call("width_bucket(amount, 0, 128, 16)", "floor(amount / 8) + 1")],
    # DuckDB rounds a double as it is, and not as it is printed.
    "round": [
        "round(amount)",
        Call("round(amount, 2)", is_compared=False),
        "round(price, 1)",
        "round(money, 2)",
        "round(big, -3)",
    ],
    "bround": [
        Call(f"bround({value}, 1)", f"round_even({value}, 1)", is_compared=False) for value in ["amount", "price"]
    ],
    "ceil": ["ceil(amount)", "ceil(price)", "ceil(money)"],
    "ceiling": ["ceiling(amount)"],
    "floor": ["floor(amount)", "floor(price)", "floor(money)"],
    "hex": ["hex(big)", "hex(phrase)", "hex(word)"],
    "unhex": ["unhex(hex(phrase))"],
    "conv": [Call("conv(big, 10, 16)", "to_base(big::VARCHAR::BIGINT, 16)")],
}

CASTS: Calls = {
    "cast": [
        *casts("DECIMAL(38, 10)", "big", "price", "money", "decimal_text"),
        *casts("DECIMAL(14, 2)", "whole", "money", "decimal_text"),
        Call("CAST(amount AS DECIMAL(14, 2))", is_compared=False),
        Call("CAST(amount AS DECIMAL(38, 18))", is_compared=False),
        "CAST(CAST(money AS STRING) AS DECIMAL(38, 18))",
        "coalesce(TRY_CAST(word AS INT), 0)",
    ],
    "boolean": [*casts("BOOLEAN", "whole", "CAST(flag AS STRING)")],
    "tinyint": casts("TINYINT", "small"),
    "smallint": casts("SMALLINT", "team"),
    "int": [*casts("INT", "big", "numeral", "flag"), *truncated("INT", "amount", "price")],
    "bigint": [*casts("BIGINT", "whole", "numeral"), *truncated("BIGINT", "amount", "money")],
    "float": casts("FLOAT", "amount", "price", "decimal_text"),
    "double": casts("DOUBLE", "big", "price", "money", "decimal_text", "CAST(amount / 7 AS STRING)"),
    "decimal": [Call("decimal(price)", "CAST(price AS DECIMAL(10, 0))")],
    "string": casts("STRING", "whole", "big", "flag", "price", "money", "amount", "amount / 7", "date1", "ntz"),
    "binary": [Call("binary(phrase)", "encode(phrase)")],
    "date": casts("DATE", "date_text", "ts"),
    "timestamp": casts("TIMESTAMP", "time_text", "date1"),
    "typeof": [],
}

HASHES: Calls = {
    "md5": ["md5(phrase)", "md5(word)"],
    "sha": [Call("sha(phrase)", "sha1(phrase)")],
    "sha1": ["sha1(phrase)"],
    "sha2": [Call("sha2(phrase, 256)", "sha256(phrase)"), *alone("sha2(phrase, 512)")],
    **{
        name: [
            Call(f"{name}({row})", f"hash({row})", is_compared=False) for row in ["big", "phrase", "team, word, unit"]
        ]
        for name in ["hash", "xxhash64"]
    },
    "aes_encrypt": [Call("aes_encrypt(phrase, '0123456789abcdef')", has_peer=False, is_slow=True)],
    **{
        name: [
            Call(f"{name}(aes_encrypt(phrase, '0123456789abcdef'), '0123456789abcdef')", has_peer=False, is_slow=True)
        ]
        for name in ["aes_decrypt", "try_aes_decrypt"]
    },
}

CONDITIONS: Calls = {
    **{symbol: operator(symbol, *COMPARED) for symbol in ["=", "<"]},
    **{symbol: operator(symbol, "big sparse") for symbol in ["==", "!=", "<>", "<=", ">", ">="]},
    "<=>": [Call("big2 <=> sparse", "big2 IS NOT DISTINCT FROM sparse")],
    "equal_null": [Call("equal_null(word, word2)", "word IS NOT DISTINCT FROM word2")],
    "!": [Call("! flag", "NOT flag")],
    "not": ["NOT flag"],
    "and": ["flag AND flag2"],
    "or": ["flag OR flag2"],
    "in": ["team IN (1, 20, 300, 999)", "word2 IN ('eta', 'oinsh', 'hrdlu')"],
    "between": ["whole BETWEEN team AND big2"],
    "case": ["CASE small WHEN 1 THEN word WHEN 2 THEN word2 ELSE 'other' END"],
    "when": ["CASE WHEN unit < 0.2 THEN big WHEN flag THEN big2 ELSE 0 END"],
    "if": ["if(flag, big, big2)", "if(flag, word, phrase)"],
    "coalesce": ["coalesce(sparse, big)"],
    "ifnull": ["ifnull(sparse, 0)"],
    "nvl": [Call("nvl(sparse, big)", "ifnull(sparse, big)")],
    "nvl2": [Call("nvl2(sparse, big, big2)", "if(sparse IS NULL, big2, big)")],
    "nullif": ["nullif(small, small2)"],
    "nullifzero": [Call("nullifzero(team)", "nullif(team, 0)")],
    "zeroifnull": [Call("zeroifnull(sparse)", "ifnull(sparse, 0)")],
    "isnull": [Call("isnull(sparse)", "sparse IS NULL")],
    "isnotnull": [Call("isnotnull(sparse)", "sparse IS NOT NULL")],
    "nanvl": [Call("nanvl(unit, amount)", "if(isnan(unit), amount, unit)")],
    **{
        name: [f"{name}({values})" for values in ["big2, sparse", "unit, amount, 0.5", "money, price", "word, word2"]]
        for name in ["greatest", "least"]
    },
    "assert_true": [Call("assert_true(big > 0)", "if(big > 0, NULL, error('not true'))")],
    "raise_error": [],
}

CALLS: Calls = {**ARITHMETIC, **MATHEMATICS, **CASTS, **HASHES, **CONDITIONS}
