-- setup
create temporary view v as select id, cast(a as array<float>) a, cast(b as array<float>) b from values (1, array(1, 2, 3), array(4, 5, 6)), (2, array(), array()), (3, null, array(1)), (4, array(1, null), array(1, 2)), (5, array(0, 0), array(3, -4)) t(id, a, b);

-- case: products and distances of plain, empty, NULL and zero vectors
select id, vector_inner_product(a, b), vector_l2_distance(a, b), vector_cosine_similarity(a, b) from v;
--> 1	32.0	5.196152	0.97463185
--> 2	0.0	0.0	NULL
--> 3	NULL	NULL	NULL
--> 4	NULL	NULL	NULL
--> 5	0.0	5.0	NULL

-- case: sums are kept in doubles, and only the result can overflow
select vector_inner_product(a, b), vector_cosine_similarity(a, b), vector_l2_distance(a, b) from values (array(3e38F, 3e38F), array(3e38F, -3e38F)) t(a, b);
--> 0.0	0.0	Infinity

-- case: terms are added in runs of eight
select vector_inner_product(concat(array(1e20F), array_repeat(0F, 7), array(-1e20F, 1F), array_repeat(0F, n)), array_repeat(1F, 10 + n)), n from values (5), (6) t(n);
--> 0.0	6
--> 1.0	5

-- case: vectors of different lengths are refused, even with a NULL item
select vector_l2_distance(array(1F, null), array(1F));
--! VECTOR_DIMENSION_MISMATCH

-- case: an array of doubles is not cast
select vector_inner_product(array(1D), array(1F));
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

-- case: an untyped NULL is no vector
select vector_cosine_similarity(array(1F), null);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

-- case: norms of each degree, and vectors divided by them
select id, vector_norm(a), vector_norm(b, 1F), vector_norm(b, float('inf')), vector_normalize(a, 1F), vector_normalize(b) from v where id > 1;
--> 2	0.0	0.0	0.0	[]	[]
--> 3	NULL	1.0	1.0	NULL	[1.0]
--> 4	NULL	3.0	2.0	NULL	[0.4472136,0.8944272]
--> 5	0.0	7.0	4.0	NULL	[0.6,-0.8]

-- case: the degree may differ by row or be NULL
select vector_norm(array(3F, -4F), d) from values (1F), (2F), (float('inf')), (null) t(d);
--> 4.0
--> 5.0
--> 7.0
--> NULL

-- case: NaN and infinity pass through a norm
select vector_norm(array(1F, float('nan'), 2F), float('inf')), vector_normalize(array(1F, float('inf')));
--> NaN	[0.0,NaN]

-- case: another degree is refused, even for an empty vector
select vector_normalize(a, 3F) from v where id = 2;
--! INVALID_VECTOR_NORM_DEGREE

-- case: a NULL vector needs no valid degree
select vector_norm(a, 3F) from v where id = 3;
--> NULL

-- case: a degree is a FLOAT
select vector_norm(array(1F), 2);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

-- case: sums and means leave out NULL vectors and those with a NULL item
select g, vector_sum(a), vector_avg(a) from values (1, array(1F, 2F)), (1, array(3F, 5F)), (1, null), (1, array(null)), (2, null), (3, array()), (3, array()), (4, array(-0F)) t(g, a) group by g;
--> 1	[4.0,7.0]	[2.0,3.5]
--> 2	NULL	NULL
--> 3	[]	[]
--> 4	[-0.0]	[-0.0]

-- case: sums and means of distinct rows, filtered rows and no rows
select vector_sum(distinct a), vector_avg(distinct a), vector_sum(a) filter (where a[0] < 2), vector_avg(a) filter (where a[0] < 0) from values (array(1F)), (array(1F)), (array(4F)) t(a);
--> [5.0]	[2.5]	[2.0]	NULL

-- case: sums and means over partitions of unequal sizes, with totals
select id % 2, vector_sum(array(1F, float(id % 4))), transform(vector_avg(array(float(id), 7F)), x -> round(x)) from (select * from range(0, 9000, 1, 3) union all select * from range(9000, 10002, 1, 2) where id <> 10001) group by rollup(id % 2);
--> 0	[5001.0,5000.0]	[5000.0,7.0]
--> 1	[5000.0,10000.0]	[5000.0,7.0]
--> NULL	[10001.0,15000.0]	[5000.0,7.0]

-- case: sums and means over windows
select id, vector_sum(array(float(id))) over (order by id), vector_avg(array(float(id))) over (order by id rows 1 preceding) from range(3);
--> 0	[0.0]	[0.0]
--> 1	[1.0]	[0.5]
--> 2	[3.0]	[1.5]

-- case: a group's vectors have one length
select vector_avg(a) from values (array(1F, 2F)), (array(3F)) t(a);
--! VECTOR_DIMENSION_MISMATCH

-- case: a sum takes only arrays of floats
select vector_sum(array(1D));
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
