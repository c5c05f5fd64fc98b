"""Window functions and generators."""

from bench.functions.calls.call import Call, Calls

# DuckDB's `unnest` gives no row for an empty list, so there a NULL stands in for it.
SOME = "if(flag, numbers, NULL)"
SOME_PADDED = "if(flag, numbers, [NULL])"
RECORDS = "array(record, named_struct('name', word2, 'size', big))"
THEIR_RECORDS = "[record, {'name': word2, 'size': big}]"

CALLS: Calls = {
    "row_number": ["row_number()"],
    "rank": ["rank()"],
    "dense_rank": ["dense_rank()"],
    "percent_rank": ["percent_rank()"],
    "cume_dist": ["cume_dist()"],
    "ntile": ["ntile(10)"],
    "lag": ["lag(big)", "lag(phrase, 3, 'none')"],
    "lead": ["lead(price, 2)", "lead(word)"],
    "nth_value": ["nth_value(big, 3)", "nth_value(phrase, 2)"],
    "explode": [
        Call("explode(numbers)", "unnest(numbers)"),
        Call("explode(words)", "unnest(words)"),
        Call("explode(lookup)", "unnest(map_keys(lookup)), unnest(map_values(lookup))"),
    ],
    "explode_outer": [Call(f"explode_outer({SOME})", f"unnest({SOME_PADDED})")],
    "posexplode": [Call("posexplode(numbers)", "generate_subscripts(numbers, 1), unnest(numbers)")],
    "posexplode_outer": [
        Call(f"posexplode_outer({SOME})", f"generate_subscripts({SOME_PADDED}, 1), unnest({SOME_PADDED})")
    ],
    "inline": [Call(f"inline({RECORDS})", f"unnest({THEIR_RECORDS}, recursive := true)")],
    "inline_outer": [
        Call(
            f"inline_outer(if(flag, {RECORDS}, NULL))", f"unnest(if(flag, {THEIR_RECORDS}, [NULL]), recursive := true)"
        )
    ],
    "stack": [Call("stack(2, 'a', big, 'b', big2)", "unnest(['a', 'b']), unnest([big, big2])")],
    "json_tuple": [Call("json_tuple(json_text, 'id', 'name')", "json_text ->> 'id', json_text ->> 'name'")],
    "window": [
        Call("window(ts, '1 hour').start", "time_bucket(INTERVAL 1 HOUR, ts)"),
        Call("window(ts, '1 hour', '20 minutes').start", has_peer=False),
    ],
    "range": [],
}
