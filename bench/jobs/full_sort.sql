-- Sorts every row, by numbers and by a string. The offset keeps the output short and the whole sort necessary.
SELECT l_orderkey, l_linenumber, l_shipdate, l_extendedprice, l_shipmode FROM lineitem
ORDER BY l_shipdate, l_extendedprice, l_orderkey, l_linenumber OFFSET 6001200;
SELECT l_orderkey, l_linenumber, l_comment FROM lineitem ORDER BY l_comment, l_orderkey, l_linenumber OFFSET 6001200;
