-- Strings that a cache keeps as a dictionary while they have few values.

-- setup
CREATE TEMPORARY VIEW source AS SELECT id, IF(id % 7 = 0, NULL, concat('a rather long name ', id % 5)) AS few,
  string(id DIV 100) AS growing, IF(id < 5000, 'same', hex(hash(id))) AS later_many, IF(id < 4096, NULL, 'x') AS late,
  binary(string(id % 3)) AS bytes FROM range(0, 10000, 1, 1);
CACHE TABLE t AS SELECT * FROM source WHERE id >= 0;

-- case: the cache has the rows of its query
SELECT count(*) FROM (SELECT * FROM t EXCEPT ALL SELECT * FROM source WHERE id < 10000);
--> 0

-- case: groups and filters see NULLs and values that came late
SELECT count(few), count(DISTINCT few), count(DISTINCT growing), count_if(later_many = 'same'), count(late) FROM t;
--> 8571	5	100	5000	5904

-- case: the bounds of a block take in its last values
SELECT min(id), count(*) FROM t WHERE growing = '99' AND few >= 'a rather long name 4';
--> 9904	17
