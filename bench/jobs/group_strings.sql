-- Groups by string keys of low and high cardinality.
SELECT l_shipmode, l_shipinstruct, count(*), sum(l_quantity) FROM lineitem GROUP BY l_shipmode, l_shipinstruct ORDER BY 1, 2;
SELECT count(*), max(lines), max(total) FROM (SELECT l_comment, count(*) lines, sum(l_quantity) total FROM lineitem GROUP BY l_comment) t;
