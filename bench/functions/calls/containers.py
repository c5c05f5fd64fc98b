"""Arrays, maps, structs, JSON, CSV, XML and Avro."""

from bench.functions.calls.call import Call, Calls
from bench.functions.calls.strings import alone, each

ARRAYS: Calls = {
    "array": [Call("array(big, big2, sparse)", "[big, big2, sparse]"), Call("array(word, phrase)", "[word, phrase]")],
    "array_repeat": [Call("array_repeat(word, small)", "repeat([word], small)")],
    "sequence": [
        Call("sequence(big, big + small)", "generate_series(big, big + small)"),
        Call("sequence(date1, date1 + small)", "generate_series(date1, date1 + small, INTERVAL 1 DAY)"),
    ],
    "size": [Call("size(numbers)", "len(numbers)"), Call("size(lookup)", "cardinality(lookup)")],
    **each("cardinality array_size", "{}(words)", "len(words)"),
    "get": [Call("get(numbers, small % 4)", "numbers[1 + small % 4]")],
    "element_at": [Call("element_at(words, -2)", "words[-2]"), Call("element_at(lookup, word2)", "lookup[word2]")],
    "try_element_at": [
        Call("try_element_at(numbers, small)", "numbers[small]"),
        Call("try_element_at(lookup, 'last one')", "lookup['last one']"),
    ],
    "array_contains": ["array_contains(numbers, 7)", "array_contains(words, word)"],
    "array_position": [Call("array_position(numbers, 7L)", "coalesce(list_position(numbers, 7), 0)")],
    "array_max": [Call("array_max(numbers)", "list_max(numbers)")],
    "array_min": [Call("array_min(words)", "list_min(words)")],
    "array_join": [Call("array_join(words, ', ')", "array_to_string(words, ', ')")],
    "slice": [Call("slice(numbers, 2, 3)", "numbers[2:4]")],
    "array_remove": [Call("array_remove(numbers, 7L)", "list_filter(numbers, lambda x: x <> 7)")],
    "array_compact": [Call("array_compact(array(big, sparse))", "list_filter([big, sparse], lambda x: x IS NOT NULL)")],
    "array_insert": [Call("array_insert(numbers, 2, big)", "list_concat(numbers[:1], [big], numbers[2:])")],
    "array_append": ["array_append(numbers, big)"],
    "array_prepend": [Call("array_prepend(words, word)", "list_prepend(word, words)")],
    "flatten": [Call("flatten(array(numbers, numbers2))", "flatten([numbers, numbers2])")],
    "arrays_zip": [Call("arrays_zip(numbers, words)", "list_zip(numbers, words)")],
    "array_distinct": ["array_distinct(numbers)", "array_distinct(words)"],
    "array_union": [Call("array_union(numbers, numbers2)", "list_distinct(list_concat(numbers, numbers2))")],
    "array_intersect": ["array_intersect(numbers, numbers2)"],
    "array_except": [
        Call(
            "array_except(numbers, numbers2)",
            "list_distinct(list_filter(numbers, lambda x: NOT list_contains(numbers2, x)))",
        )
    ],
    "arrays_overlap": [Call("arrays_overlap(numbers, numbers2)", "list_has_any(numbers, numbers2)")],
    "sort_array": [Call("sort_array(numbers, false)", "list_reverse_sort(numbers)")],
    "array_sort": [
        "array_sort(words)",
        Call("array_sort(numbers, (a, b) -> int(b - a))", "list_reverse_sort(numbers)"),
    ],
}

LAMBDAS: Calls = {
    "transform": [
        Call("transform(numbers, x -> x * 2 + small)", "list_transform(numbers, lambda x: x * 2 + small)"),
        Call("transform(words, w -> upper(w))", "list_transform(words, lambda w: upper(w))"),
    ],
    "filter": [Call("filter(numbers, x -> x > 9)", "list_filter(numbers, lambda x: x > 9)")],
    "exists": [Call("exists(numbers, x -> x > 45)", "list_bool_or(list_transform(numbers, lambda x: x > 45))")],
    "forall": [Call("forall(numbers, x -> x > 3)", "list_bool_and(list_transform(numbers, lambda x: x > 3))")],
    "aggregate": [Call("aggregate(numbers, 0L, (s, x) -> s + x)", "list_reduce(numbers, lambda s, x: s + x)")],
    "reduce": [Call("reduce(words, '', (s, w) -> concat(s, w))", "list_reduce(words, lambda s, w: s || w)")],
    "zip_with": [
        Call(
            "zip_with(numbers, numbers2, (a, b) -> a + b)",
            "list_transform(list_zip(numbers, numbers2), lambda p: p[1] + p[2])",
        )
    ],
    "map_filter": [
        Call(
            "map_filter(lookup, (k, v) -> v > 6)",
            "map_from_entries(list_filter(map_entries(lookup), lambda e: e.value > 6))",
        )
    ],
    "transform_keys": [
        Call(
            "transform_keys(lookup, (k, v) -> upper(k))",
            "map(list_transform(map_keys(lookup), lambda k: upper(k)), map_values(lookup))",
        )
    ],
    "transform_values": [
        Call(
            "transform_values(lookup, (k, v) -> v + 1)",
            "map(map_keys(lookup), list_transform(map_values(lookup), lambda v: v + 1))",
        )
    ],
    "map_zip_with": alone("map_zip_with(lookup, map('first', big), (k, a, b) -> a + b)"),
}

MAPS_AND_STRUCTS: Calls = {
    "map": [Call("map('a', big, word, big2)", "MAP {'a': big, word: big2}")],
    "map_concat": [Call("map_concat(lookup, map('one more', big))", "map_concat(lookup, MAP {'one more': big})")],
    "map_contains_key": [Call("map_contains_key(lookup, word2)", "map_contains(lookup, word2)")],
    "map_from_arrays": [
        Call("map_from_arrays(map_keys(lookup), map_values(lookup))", "map(map_keys(lookup), map_values(lookup))")
    ],
    "map_from_entries": ["map_from_entries(map_entries(lookup))"],
    "named_struct": [Call("named_struct('a', word, 'b', big)", "{'a': word, 'b': big}")],
    "struct": [Call("struct(big, word)", "struct_pack(big, word)")],
}

JSON_SCHEMA = "id BIGINT, name STRING, size ARRAY<INT>, at STRUCT<x: DOUBLE>"
JSON_STRUCTURE = '{"id": "BIGINT", "name": "VARCHAR", "size": ["INT"], "at": {"x": "DOUBLE"}}'
XML_TEXT = "concat('<r><id>', big2, '</id><n>', small, '</n><name>', word, '</name></r>')"
XPATHS = {
    "xpath": "r/name/text()",
    "xpath_boolean": "r/n > 6",
    "xpath_string": "r/name",
    **{f"xpath_{kind}": "r/n" for kind in ["short", "int", "long", "float", "double", "number"]},
}
AVRO_LONG = """'["long", "null"]'"""

RECORDS: Calls = {
    "get_json_object": [
        Call("get_json_object(json_text, '$.name')", "json_extract_string(json_text, '$.name')"),
        Call("get_json_object(json_text, '$.at.x')", "json_extract_string(json_text, '$.at.x')"),
        Call("get_json_object(json_text, '$.size')", "json_extract_string(json_text, '$.size')"),
    ],
    "json_tuple": [
        Call("json_tuple(json_text, 'id', 'name')", "json_extract_string(json_text, ['id', 'name']) AS pair, pair[2]")
    ],
    "json_array_length": [
        Call("json_array_length(concat('[1,', json_text, ']'))", "json_array_length(concat('[1,', json_text, ']'))")
    ],
    "json_object_keys": [Call("json_object_keys(json_text)", "json_keys(json_text)")],
    "from_json": [Call(f"from_json(json_text, '{JSON_SCHEMA}')", f"from_json(json_text, '{JSON_STRUCTURE}')")],
    "to_json": [
        Call(f"to_json({column})", f"to_json({column})::VARCHAR") for column in ["record", "numbers", "lookup", "words"]
    ],
    "from_csv": alone("from_csv(concat_ws(',', numeral, word, date_text), 'n INT, word STRING, day DATE')"),
    "to_csv": alone("to_csv(struct(big, phrase, date1))"),
    "from_xml": [Call(f"from_xml({XML_TEXT}, 'id BIGINT, name STRING')", has_peer=False, is_slow=True)],
    "to_xml": alone("to_xml(record)"),
    **{name: [Call(f"{name}({XML_TEXT}, '{path}')", has_peer=False, is_slow=True)] for name, path in XPATHS.items()},
    "from_avro": alone(f"from_avro(to_avro(big), {AVRO_LONG}, map())"),
    "to_avro": alone("to_avro(record)"),
    **{f"schema_of_{form}": [] for form in ["json", "csv", "xml", "avro"]},
}

# DuckDB adds up floats in another order.
COORDINATES = [f"CAST({column} AS FLOAT)" for column in ["unit", "amount", "small", "small2", "team", "big2"]]
FIRST, SECOND = ", ".join(COORDINATES), ", ".join(reversed(COORDINATES))
RAGGED = "CAST(numbers AS ARRAY<FLOAT>)"
VECTORS: Calls = {
    **{
        f"vector_{ours}": [
            Call(
                f"vector_{ours}(array({FIRST}), array({SECOND}))",
                f"list_{its}([{FIRST}], [{SECOND}])",
                is_compared=False,
            ),
            Call(f"vector_{ours}({RAGGED}, {RAGGED})", f"list_{its}(numbers, numbers)", is_compared=False),
        ]
        for ours, its in [("cosine_similarity",) * 2, ("inner_product",) * 2, ("l2_distance", "distance")]
    },
    **{f"vector_{name}": alone(f"vector_{name}(array({FIRST}))") for name in ["norm", "normalize", "sum", "avg"]},
}

CALLS: Calls = ARRAYS | LAMBDAS | MAPS_AND_STRUCTS | RECORDS | VECTORS
