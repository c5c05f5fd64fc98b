-- B derives from the table `stock`, and C from B. B overwrites `stock`, and C overwrites `report`.
-- The variables `first` and `second` give the order of the two writes, and `snapshot` the kind of B's cache.
CREATE TABLE stock USING parquet AS SELECT 1 AS v;
CREATE TABLE report (v INT) USING parquet;

CACHE TABLE b OPTIONS ('snapshot' = '${snapshot}') AS SELECT v + 10 AS v FROM stock;
CACHE TABLE c AS SELECT v * 2 AS v FROM b;

INSERT OVERWRITE ${first};
INSERT OVERWRITE ${second};

SELECT 'stock', stock.v, 'report', report.v FROM stock, report;
SHOW CACHE EVENTS;
