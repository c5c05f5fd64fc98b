-- The switches that bring back the values of an older Spark.

-- case: without pickMinimumPrecision an integer literal has its type's precision
set spark.sql.legacy.literal.pickMinimumPrecision=false;
select cast(1 as decimal(10, 2)) / 3, typeof(cast(1 as decimal(10, 2)) * 3L), typeof(3 + 1.5);
--> 0.3333333333333	decimal(31,2)	decimal(12,1)

-- case: exponentLiteralAsDecimal makes a literal with an exponent a decimal
set spark.sql.legacy.exponentLiteralAsDecimal.enabled=true;
select typeof(1e2), 1.5e-3, typeof(1e2d), -1.25E1;
--> decimal(3,0)	0.0015	double	-12.5

-- case: without ICU, case is mapped as Java maps it
set spark.sql.icu.caseMappings.enabled=false;
select initcap('ﬁrst ßeta ǆa ΑΣ ΑΣΑ İx aİ ŉa'), upper('ßﬁǆ'), lower('ΑΣ İ');
--> ﬁrst ßeta ǅa Ας Ασα İx Ai̇ ŉa	SSFIǄ	ας i̇

-- case: castComplexTypesToString uses square brackets and omits NULLs
set spark.sql.legacy.castComplexTypesToString.enabled=true;
select cast(array(null, 1, null, 2, null) as string), cast(map(1, null, 2, 3) as string), cast(struct(null, 'a ', null) as string);
--> [, 1,, 2,]	[1 ->, 2 -> 3]	[, a ,]
select cast(array(struct(1, 2)) as string), cast(array(null) as string);
--> [[1, 2]]	[]

-- case: statisticalAggregate gives NaN for one row and NULL for none
set spark.sql.legacy.statisticalAggregate=true;
select stddev(id), var_pop(id), skewness(id), kurtosis(id), corr(id, id), covar_samp(id, id), regr_slope(id, id) from range(1);
--> NaN	0.0	NaN	NaN	NaN	NaN	NULL
select stddev(id), skewness(id), corr(id, id), covar_samp(id, id) from range(0);
--> NULL	NULL	NULL	NULL

-- case: createEmptyCollectionUsingStringType types empty collections as strings
set spark.sql.legacy.createEmptyCollectionUsingStringType=true;
select typeof(array()), typeof(map()), typeof(array(null));
--> array<string>	map<string,string>	array<void>

-- case: allowHashOnMapType hashes maps
set spark.sql.legacy.allowHashOnMapType=true;
select hash(map(1, 'a', 2, null)), xxhash64(map(1, 'a'));
--> -355304976	8205864924878002737

-- case: without three-valued logic, exists is false over NULL items
set spark.sql.legacy.followThreeValuedLogicInArrayExists=false;
select exists(array(1, null), x -> x > 5), forall(array(1, null), x -> x > 0);
--> false	NULL

-- case: lpadRpadAlwaysReturnString pads bytes as text
set spark.sql.legacy.lpadRpadAlwaysReturnString=true;
select lpad(x'61', 3), typeof(rpad(x'61', 3, x'62'));
-->   a	string

-- case: datetimeToString compares dates as text
set spark.sql.ansi.enabled=false;
set spark.sql.legacy.typeCoercion.datetimeToString.enabled=true;
select date'2020-01-02' > '2020-1-1', date'2020-01-01' = '2020-1-1';
--> false	false
select timestamp'2020-01-01 00:00:00' = '2020-01-01', timestamp'2020-01-01 00:00:00' > '2020-01-01';
--> true	true
