"""Aggregate functions."""

from bench.functions.calls.call import Call, Calls

PAIRS = """corr covar_pop covar_samp regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy
           regr_syy"""
SPREADS = "stddev_pop stddev_samp var_pop var_samp"
BITMAP = "unhex(hex(big))"

CALLS: Calls = {
    **{name: [f"{name}(amount, unit)"] for name in PAIRS.split()},
    **{name: [f"{name}(amount)"] for name in SPREADS.split()},
    **{name: [f"{name}({value})" for value in ("big", "amount", "money", "phrase")] for name in ("min", "max")},
    **{name: [f"{name}(big)"] for name in ("bit_and", "bit_or", "bit_xor")},
    **{name: [f"{name}(phrase, id)", f"{name}(big, unit)"] for name in ("min_by", "max_by")},
    "count": ["count(sparse)", "count(DISTINCT big2)", "count(DISTINCT word2)"],
    "sum": ["sum(big)", "sum(sparse)", "sum(amount)", "sum(price)", "sum(money)", "sum(DISTINCT small)"],
    "avg": ["avg(big)", "avg(amount)", Call("avg(price)", is_compared=False)],
    "try_sum": [Call("try_sum(big)", "sum(big)")],
    "try_avg": [Call("try_avg(big)", "avg(big)")],
    # DuckDB corrects its skewness for a sample.
    "skewness": [Call("skewness(amount)", is_compared=False)],
    "kurtosis": [Call("kurtosis(amount)", "kurtosis_pop(amount)")],
    # DuckDB's threads take the rows in any order.
    "first": [Call("first(big)", is_compared=False), Call("first(phrase)", is_compared=False)],
    "last": [Call("last(big)", is_compared=False), Call("last(phrase)", is_compared=False)],
    "any_value": [Call("any_value(sparse, true)", "any_value(sparse)", is_compared=False)],
    "collect_list": [Call("collect_list(big)", "list(big)"), Call("collect_list(phrase)", "list(phrase)")],
    "collect_set": [
        Call("collect_set(small)", "list(DISTINCT small)"),
        Call("collect_set(word2)", "list(DISTINCT word2)"),
    ],
    "listagg": [
        Call("listagg(word, ',')", is_compared=False),
        Call("listagg(word, ',') WITHIN GROUP (ORDER BY big)", "listagg(word, ',' ORDER BY big)"),
    ],
    "median": ["median(big)", "median(amount)", "median(small)"],
    "percentile": [
        Call("percentile(amount, 0.9)", "quantile_cont(amount, 0.9)"),
        Call("percentile(big, array(0.1, 0.5, 0.99))", "quantile_cont(big, [0.1, 0.5, 0.99])"),
    ],
    "approx_percentile": [Call("approx_percentile(amount, 0.9)", "approx_quantile(amount, 0.9)", is_compared=False)],
    "percentile_cont": ["percentile_cont(0.25) WITHIN GROUP (ORDER BY amount)"],
    "percentile_disc": ["percentile_disc(0.25) WITHIN GROUP (ORDER BY big)"],
    # The engines choose differently among values that are equally frequent.
    "mode": [Call(f"mode({value})", is_compared=False) for value in ("small", "big2", "word2")],
    "approx_top_k": ["approx_top_k(small, 3)", "approx_top_k(word2, 5)"],
    "approx_count_distinct": [
        Call("approx_count_distinct(big)", is_compared=False),
        Call("approx_count_distinct(word)", is_compared=False),
        Call("approx_count_distinct(big, 0.01)", has_peer=False),
    ],
    "histogram_numeric": [Call("histogram_numeric(amount, 10)", has_peer=False)],
    "count_min_sketch": [Call("count_min_sketch(big, 0.01d, 0.9d, 1)", has_peer=False)],
    "bitmap_construct_agg": [Call("bitmap_construct_agg(big % 32768)", has_peer=False)],
    "bitmap_or_agg": [Call(f"bitmap_or_agg({BITMAP})", has_peer=False)],
    "bitmap_and_agg": [Call(f"bitmap_and_agg({BITMAP})", has_peer=False)],
    "bitmap_count": [Call("bitmap_count(bytes)", "bit_count(CAST(bytes AS BIT))")],
    "bitmap_bucket_number": [Call("bitmap_bucket_number(big)", "1 + (big - 1) // 32768")],
    "bitmap_bit_position": [Call("bitmap_bit_position(big)", "(big - 1) % 32768")],
    # These are only for grouping sets, which bench/wide/aggregation.sql times.
    "grouping": [],
    "grouping_id": [],
    # Other names of those above.
    "every": [Call("every(flag)", "bool_and(flag)")],
    **{name: [Call(f"{name}(flag)", "bool_or(flag)")] for name in ("any", "some")},
    "std": [Call("std(unit)", "stddev(unit)")],
    "first_value": [Call("first_value(price)", "first(price)", is_compared=False)],
    "last_value": [Call("last_value(price)", "last(price)", is_compared=False)],
    "string_agg": [Call("string_agg(word2, ' ')", is_compared=False)],
    "percentile_approx": [Call("percentile_approx(big, 0.5, 100)", "approx_quantile(big, 0.5)", is_compared=False)],
}
