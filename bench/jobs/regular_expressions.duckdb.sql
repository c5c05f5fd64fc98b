SELECT count(*) FROM lineitem WHERE regexp_matches(l_comment, '(fur|care)[a-z]+ly .*(deposit|account)s');
SELECT regexp_extract(l_comment, '([a-z]+)ly ([a-z]+)', 1) AS stem, count(*) FROM lineitem GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5;
SELECT sum(length(regexp_replace(l_comment, '[aeiou]+', '_', 'g'))), sum(length(regexp_replace(l_shipmode, '[AEIOU]+', '_', 'g'))) FROM lineitem;
