-- Joins on strings, with a few keys and with a million and a half.
SELECT count(*), sum(l_quantity * length(n_name))
FROM lineitem JOIN (SELECT n_name, CASE n_nationkey WHEN 0 THEN 'AIR' WHEN 1 THEN 'MAIL' WHEN 2 THEN 'SHIP' ELSE n_name END AS carrier FROM nation) n
ON l_shipmode = carrier;
SELECT count(*), sum(o_totalprice)
FROM lineitem JOIN orders ON concat('order number ', l_orderkey) = concat('order number ', o_orderkey);
