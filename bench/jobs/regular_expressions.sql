-- Matching, extracting and replacing, on 7 different strings and on four and a half million.
SELECT count(*) FROM lineitem WHERE l_comment RLIKE '(fur|care)[a-z]+ly .*(deposit|account)s';
SELECT regexp_extract(l_comment, '([a-z]+)ly ([a-z]+)', 1) AS stem, count(*) FROM lineitem GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5;
SELECT sum(length(regexp_replace(l_comment, '[aeiou]+', '_'))), sum(length(regexp_replace(l_shipmode, '[AEIOU]+', '_'))) FROM lineitem;
