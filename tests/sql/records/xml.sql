-- case: xpath gives the text of each node, and NULL for an element
SELECT xpath('<a><b>b1</b><b>b2<c>x</c></b></a>', 'a/b/text()'), xpath('<a><b>b1</b></a>', 'a/b'), xpath('<a><c i="1"/></a>', '//@i'), xpath('<a/>', 'b'), xpath('', 'a');
--> ["b1","b2"]	[null]	["1"]	[]	NULL

-- case: the typed XPath functions convert as Java does
SELECT xpath_string(x, 'a/b'), xpath_int(x, 'sum(a/b)'), xpath_double(x, 'a/b'), xpath_short(x, 'a/b'), xpath_long(x, 'a/b'), xpath_float(x, 'count(a/b) div 3'), xpath_boolean(x, 'a/b') FROM VALUES ('<a><b>1.9</b><b>2</b></a>'), ('<a><b>70000</b></a>'), ('<a><b>x</b></a>'), ('<a/>'), ('<a xmlns="u"><b>1</b></a>'), (''), (NULL) t(x);
--> 	0	NaN	0	0	0.0	false
--> 1	1	1.0	1	1	0.33333334	true
--> 1.9	3	1.9	1	1	0.6666667	true
--> 70000	70000	70000.0	4464	70000	0.33333334	true
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL
--> x	0	NaN	0	0	0.33333334	true

-- case: XPath numbers have no exponent, and an empty path is NULL
SELECT xpath_string('<a/>', '1 div 3'), xpath_number('<a>1e3</a>', 'a'), xpath_int('<a/>', '');
--> 0.3333333333333333	NaN	NULL

-- case: the path must be constant
SELECT xpath_int('<a/>', string(id)) FROM range(1);
--! DATATYPE_MISMATCH.NON_FOLDABLE_INPUT

-- case: from_xml reads attributes, repeated elements and values
SELECT from_xml('<p id="3" s=" q "><a> 1 </a><c x="1">t</c><a>2</a><s/></p>', '_id INT, _s STRING, a ARRAY<INT>, c STRUCT<_x: INT, _VALUE: STRING>, s STRING');
--> {"_id":3,"_s":"q","a":[1,2],"c":{"_x":1,"_VALUE":"t"},"s":""}

-- case: from_xml on fields that do not fit and on malformed documents
SELECT from_xml(x, 'a INT, b INT') FROM VALUES ('<p><A>1</A><b x="1">2</b></p>'), ('<p><a>1</a><b>x</b></p>'), ('<p><a>x</a><b>1</b></p>'), ('<p><a/></p>'), ('<p><a>1'), (''), (NULL) t(x);
--> NULL
--> {"a":1,"b":2}
--> {"a":1,"b":null}
--> {"a":null,"b":null}
--> {"a":null,"b":null}
--> {"a":null,"b":null}
--> {"a":null,"b":null}

-- case: from_xml reads mixed content and maps
SELECT from_xml('<p><a><b x="1">1</b> t</a><m k="0"><a>1</a></m></p>', 'a STRING, m MAP<STRING, INT>'), from_xml('<p>t<a>1</a>u</p>', '_VALUE ARRAY<STRING>, a BOOLEAN');
--> {"a":"<b x="1">1</b> t","m":{"_k":0,"a":1}}	{"_VALUE":["t","u"],"a":true}

-- case: from_xml reads decimals, dates and formatted timestamps
SELECT from_xml('<p><b>+1,000.5</b><e>2020-01-01</e><t>26/08/2015</t></p>', 'b DECIMAL(6,1), e DATE, t TIMESTAMP', map('timestampFormat', 'dd/MM/yyyy'));
--> {"b":1000.5,"e":2020-01-01,"t":2015-08-26 00:00:00}

-- case: the schema of from_xml must be a struct
SELECT from_xml('<p/>', 'ARRAY<INT>');
--! DATATYPE_MISMATCH.INVALID_XML_SCHEMA

-- case: to_xml writes attributes, arrays, maps and NULLs
SELECT replace(to_xml(named_struct('a', 1, '_b', 'x"<', 'c', array(1, NULL, 2), 'd', named_struct('_x', 1, '_VALUE', 'v&>'), 'e', NULL, 'f', map('k', 1, '_z', 2), 'g', '', 'h', named_struct('y', NULL), 'i', TIMESTAMP'2020-01-01 00:00:00', 'j', array(array(1, 2)), 'm', array(named_struct('u', 1)))), '\n', '|'), to_xml(named_struct('a', NULL), map('rowTag', 'r'));
--> <ROW b="x&quot;&lt;">|    <a>1</a>|    <c>1</c>|    <c>2</c>|    <d x="1">v&amp;></d>|    <f z="2">|        <k>1</k>|    </f>|    <g></g>|    <h/>|    <i>2020-01-01T00:00:00.000Z</i>|    <j>|        <item>1</item>|        <item>2</item>|    </j>|    <m>|        <u>1</u>|    </m>|</ROW>	<r/>

-- case: to_xml needs a struct
SELECT to_xml(1);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

-- case: schema_of_xml infers each type
SELECT schema_of_xml('<p z="1"><a attr="2">1</a><a>3</a><b/><c>1.5</c><d>true</d><e>2020-01-01</e><f>2020-01-01 00:00:00</f><h><i>x</i>t</h><j>1d</j></p>');
--> STRUCT<_z: BIGINT, a: ARRAY<STRUCT<_VALUE: BIGINT, _attr: BIGINT>>, b: STRING, c: DOUBLE, d: BOOLEAN, e: DATE, f: TIMESTAMP, h: STRUCT<_VALUE: STRING, i: STRING>, j: STRING>

-- case: schema_of_xml without attributes, and of mixed, empty and malformed documents
SELECT schema_of_xml('<p><a attr="2">1</a><a>3</a></p>', map('excludeAttribute', 'true')), schema_of_xml('<p>1<a/>2</p>'), schema_of_xml('<p/>'), schema_of_xml('<p');
--> STRUCT<a: ARRAY<BIGINT>>	STRUCT<_VALUE: ARRAY<BIGINT>, a: STRING>	STRUCT<>	STRUCT<_corrupt_record: STRING>
