"""Strings and regular expressions."""

from bench.functions.calls.call import Call, Calls


def alone(*calls: str) -> list[str | Call]:
    """Calls that DuckDB has no function for."""
    return [Call(call, has_peer=False) for call in calls]


def each(names: str, ours: str, duckdb: str) -> Calls:
    """One call under several names, each of which takes the place of `{}`."""
    return {name: [Call(ours.format(name), duckdb)] for name in names.split()}


PARTS: Calls = {
    "length": ["length(phrase)", "length(accented)"],
    **each("len char_length character_length", "{}(word)", "length(word)"),
    "octet_length": [Call("octet_length(accented)", "strlen(accented)")],
    "bit_length": ["bit_length(phrase)"],
    "substring": ["substring(phrase, small, 8)", "substring(accented, 3, 14)"],
    "substr": ["substr(word, 1, 3)", "substr(phrase, -5)"],
    "left": ["left(phrase, small)", "left(accented, 10)"],
    "right": ["right(phrase, small)", "right(accented, 10)"],
    "overlay": [Call("overlay(phrase, '**', 3, 4)", "left(phrase, 2) || '**' || substr(phrase, 7)")],
    "trim": ["trim(phrase)", "trim(BOTH 'eta1' FROM phrase)"],
    "ltrim": ["ltrim(phrase)", Call("ltrim('étaoin', accented)", "ltrim(accented, 'étaoin')")],
    "rtrim": ["rtrim(phrase)", Call("rtrim('0123456789', word)", "rtrim(word, '0123456789')")],
    "btrim": [Call("btrim(numeral, '-0')", "trim(numeral, '-0')")],
    "substring_index": [Call("substring_index(url, '/', 3)", "array_to_string(string_split(url, '/')[:3], '/')")],
    "split_part": ["split_part(phrase, ' ', 3)", "split_part(url, '/', -1)"],
}

BUILDING: Calls = {
    "concat": [
        "concat(word, '-', phrase)",
        "concat(big2, ':', small, ':', date1)",
        Call("concat(numbers, numbers2)", "list_concat(numbers, numbers2)"),
    ],
    "concat_ws": ["concat_ws('|', word, word2, phrase)", "concat_ws('|', sparse, word)"],
    "elt": [Call("elt(1 + small % 3, word, word2, phrase)", "[word, word2, phrase][1 + small % 3]")],
    "repeat": ["repeat(word2, small)"],
    "space": [Call("space(small)", "repeat(' ', small)")],
    "lpad": ["lpad(numeral, 10, '0')", "lpad(accented, 50, '*-')"],
    "rpad": ["rpad(word, 20, ' ')"],
    "reverse": ["reverse(phrase)", "reverse(accented)", Call("reverse(numbers)", "list_reverse(numbers)")],
    "replace": ["replace(phrase, ' ', '_')", "replace(phrase, ' of ', ' out of ')", "replace(accented, 'é', 'e')"],
    "translate": ["translate(phrase, 'aeio ', 'AEIO')", "translate(accented, 'éø', 'eo')"],
    "quote": [Call("quote(phrase)", "'''' || replace(phrase, '''', '\\''') || ''''")],
}

LETTERS: Calls = {
    "upper": ["upper(phrase)", "upper(accented)"],
    "lower": ["lower(phrase)", "lower(accented)"],
    "ucase": ["ucase(word)"],
    "lcase": ["lcase(word)"],
    "initcap": alone("initcap(phrase)", "initcap(accented)"),
    "ascii": ["ascii(phrase)"],
    **each("chr char", "{}(64 + small)", "chr(64 + small)"),
    "soundex": alone("soundex(word)"),
    "mask": alone("mask(phrase)"),
    **{
        name: alone(f"{name}(accented)")
        for name in ["is_valid_utf8", "make_valid_utf8", "validate_utf8", "try_validate_utf8"]
    },
    "sentences": [Call("sentences(phrase)", has_peer=False, is_slow=True)],
}

SEARCHES: Calls = {
    "contains": ["contains(phrase, 'shr')", "contains(url, word2)"],
    "startswith": [Call("startswith(phrase, 'ta')", "starts_with(phrase, 'ta')")],
    "endswith": [Call("endswith(phrase, 'of 7')", "ends_with(phrase, 'of 7')")],
    "instr": ["instr(phrase, ' of')", "instr(accented, ' øf')"],
    "locate": [Call("locate('/', url)", "instr(url, '/')")],
    "position": ["position(word2 IN url)"],
    "find_in_set": [
        Call("find_in_set('size', json_text)", "coalesce(list_position(string_split(json_text, ','), 'size'), 0)")
    ],
    "levenshtein": ["levenshtein(word, word2)", Call("levenshtein(phrase, url)", is_slow=True)],
    "like": [
        "(phrase LIKE '%shr%of 1%')",
        "(phrase LIKE '%oin%')",
        "(phrase LIKE 'ta%')",
        "(phrase LIKE '%of 7')",
        "(accented LIKE '_é%øf _')",
    ],
    "ilike": ["(phrase ILIKE '%Shr%of 1%')", "(accented ILIKE '%ØIN%')"],
}

REGULAR_EXPRESSIONS: Calls = {
    "rlike": [Call("rlike(phrase, '[A-Z]{4} [a-z]+9')", "regexp_matches(phrase, '[A-Z]{4} [a-z]+9')")],
    "regexp": [Call("regexp(phrase, 'shr|dlu')", "regexp_matches(phrase, 'shr|dlu')")],
    "regexp_like": [
        Call("regexp_like(phrase, 'oin')", "regexp_matches(phrase, 'oin')"),
        Call("regexp_like(numeral, '^[0-9]+$')", "regexp_matches(numeral, '^[0-9]+$')"),
        Call("regexp_like(accented, 'é.*ø.n')", "regexp_matches(accented, 'é.*ø.n')"),
    ],
    "regexp_count": [Call("regexp_count(phrase, '[0-9]+')", "len(regexp_extract_all(phrase, '[0-9]+'))")],
    "regexp_instr": alone("regexp_instr(phrase, '[0-9]+')"),
    "regexp_substr": [Call("regexp_substr(phrase, '[0-9]+')", "regexp_extract(phrase, '[0-9]+')")],
    "regexp_extract": ["regexp_extract(url, '://([^/]+)/', 1)", "regexp_extract(accented, '(é[^ ]*) ', 1)"],
    "regexp_extract_all": ["regexp_extract_all(phrase, '([a-z]+)', 1)"],
    "regexp_replace": [
        Call("regexp_replace(phrase, '[^a-z]+', '_')", "regexp_replace(phrase, '[^a-z]+', '_', 'g')"),
        Call("regexp_replace(phrase, ' ', '')", "regexp_replace(phrase, ' ', '', 'g')"),
        Call(
            "regexp_replace(url, '^https?://([^/]+)/.*$', '$1')", "regexp_replace(url, '^https?://([^/]+)/.*$', '\\1')"
        ),
    ],
    "split": [
        "split(phrase, ' ')",
        "split(accented, ' øf ')",
        Call("split(url, '\\\\.')", "split(url, '.')"),
        Call("split(phrase, '\\\\s+')", "regexp_split_to_array(phrase, '\\s+')"),
    ],
    "str_to_map": alone("str_to_map(json_text)"),
}

FORMATS: Calls = {
    "format_string": [Call("format_string('%s: %05d', word, small)", "printf('%s: %05d', word, small)")],
    "printf": ["printf('%.2f of %d', amount, big)"],
    "format_number": [
        Call("format_number(amount * 1000, 2)", "format('{:,.2f}', amount * 1000)"),
        Call("format_number(big, 0)", "format('{:,}', big)"),
        *alone("format_number(price, '#,##0.0')"),
    ],
    "to_char": [*alone("to_char(price, '999,990.00')"), Call("to_char(ts, 'yyyy-MM-dd')", "strftime(ts, '%Y-%m-%d')")],
    "to_varchar": alone("to_varchar(whole, 'S0000000')"),
    "to_number": [Call("to_number(decimal_text, '999999.99')", "decimal_text::DECIMAL(8, 2)")],
    "try_to_number": [Call("try_to_number(numeral, 'MI9999999')", "TRY_CAST(numeral AS DECIMAL(7, 0))")],
    "base64": ["base64(bytes)"],
    "unbase64": [Call("unbase64(base64(bytes))", "from_base64(base64(bytes))")],
    **each("to_binary try_to_binary", "{}(hex(bytes))", "unhex(hex(bytes))"),
    "encode": [Call("encode(accented, 'UTF-8')", "encode(accented)"), *alone("encode(accented, 'UTF-16LE')")],
    "decode": [
        Call("decode(bytes, 'UTF-8')", "decode(bytes)"),
        Call(
            "decode(small, 1, word, 2, word2, 'other')",
            "CASE small WHEN 1 THEN word WHEN 2 THEN word2 ELSE 'other' END",
        ),
    ],
    "parse_url": alone("parse_url(url, 'HOST')", "parse_url(url, 'QUERY', 'q')"),
    "try_parse_url": alone("try_parse_url(url, 'PATH')"),
    "url_encode": ["url_encode(url)"],
    **each("url_decode try_url_decode", "{}(url)", "url_decode(url)"),
}

CALLS: Calls = PARTS | BUILDING | LETTERS | SEARCHES | REGULAR_EXPRESSIONS | FORMATS
