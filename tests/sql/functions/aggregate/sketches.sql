-- case: approx_count_distinct gives Spark's estimates
select approx_count_distinct(id), approx_count_distinct(id, 0.01), approx_count_distinct(id % 100), approx_count_distinct(id % 1000), approx_count_distinct(string(id % 5000)) from range(100000);
--> 95546	100425	103	1026	4632

-- case: distinct estimates and bitmaps are kept for each group
select id % 2, approx_count_distinct(id / 3), bitmap_count(bitmap_construct_agg(bitmap_bit_position(id % 50))), max(bitmap_bucket_number(id * 1000)) from range(600) group by 1;
--> 0	311	25	19
--> 1	311	25	19

-- case: histograms, top items and count-min sketches match Spark's
select histogram_numeric(n, 2), histogram_numeric(double(n), 3), approx_top_k(n, 1), hex(count_min_sketch(n, 0.5d, 0.5d, 1)), hex(count_min_sketch(string(n), 0.9d, 0.7d, 2)) from values (0), (1), (2), (10), (1) t(n);
--> [{"x":1,"y":4.0},{"x":10,"y":1.0}]	[{"x":0.0,"y":1.0},{"x":1.3333333333333333,"y":3.0},{"x":10.0,"y":1.0}]	[{"item":1,"count":2}]	0000000100000000000000050000000100000004000000005D8D6AB90000000000000001000000000000000300000000000000010000000000000000	0000000100000000000000050000000200000003000000005D96391C00000000258D5CFC000000000000000000000000000000010000000000000004000000000000000000000000000000020000000000000003

-- case: bitmaps of different lengths are combined
select hex(substr(bitmap_or_agg(b), 1, 3)), hex(substr(bitmap_and_agg(b), 1, 3)) from values (x'f001'), (x'3003ff') t(b);
--> F003FF	300100

-- case: approx_count_distinct refuses too large an error
select approx_count_distinct(1, 0.5);
--! FAILED_FUNCTION_CALL
