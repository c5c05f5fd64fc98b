-- Strings, arrays and JSON, as they come in everyday queries.
-- keys_of_parts
SELECT max(concat_ws('-', l_orderkey, l_linenumber, upper(substr(l_shipmode, 1, 3)))) FROM lineitem
-- word_count
SELECT count(*), max(n) FROM (SELECT word, count(*) n FROM (SELECT explode(split(lower(o_comment), ' ')) word FROM orders) GROUP BY word)
-- duckdb
SELECT count(*), max(n) FROM (SELECT word, count(*) n FROM (SELECT unnest(string_split(lower(o_comment), ' ')) word FROM orders) GROUP BY word)
-- phone_digits
SELECT max(lpad(regexp_replace(c_phone, '[^0-9]', ''), 15, '0')), max(split_part(c_phone, '-', 2)) FROM customer
-- duckdb
SELECT max(lpad(regexp_replace(c_phone, '[^0-9]', '', 'g'), 15, '0')), max(split_part(c_phone, '-', 2)) FROM customer
-- two_words
SELECT count(*) FROM lineitem WHERE l_comment LIKE '%bold%pinto%' OR l_comment LIKE 'fur%'
-- sorted_words
SELECT max(array_join(array_sort(array_distinct(split(p_name, ' '))), '+')) FROM part
-- duckdb
SELECT max(array_to_string(list_sort(list_distinct(string_split(p_name, ' '))), '+')) FROM part
-- longest_word
SELECT sum(aggregate(split(ps_comment, ' '), 0, (most, word) -> greatest(most, length(word)))) FROM partsupp
-- duckdb
SELECT sum(list_max(list_transform(string_split(ps_comment, ' '), lambda word: length(word)))) FROM partsupp
-- json_round_trip
SELECT max(get_json_object(to_json(named_struct('id', o_orderkey, 'by', named_struct('clerk', o_clerk), 'note', o_comment)), '$.by.clerk')) FROM orders
-- duckdb
SELECT max(json_extract_string(to_json({'id': o_orderkey, 'by': {'clerk': o_clerk}, 'note': o_comment})::VARCHAR, '$.by.clerk')) FROM orders
