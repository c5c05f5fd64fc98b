-- case: sha2 has 256, 384 and 512 bits
SELECT sha2('a', 0), sha2('a', 384), sha2('a', 512);
--> ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb	54a59b9f22b0b80880d8427e548b7c23abd873486e1f035dce9cd697e85175033caa88e6d57bc35efae0b5afd3145f31	1f40fc92da241694750979ee6cf582f2d5d7d28e18335de05abc54d0560e0f5302860c652bf08d560252aa5e74210546f369fbbbce8c12cfc7957b2652fe9a75

-- case: hash refuses a map
SELECT hash(map(1, 1));
--! DATATYPE_MISMATCH.HASH_MAP_TYPE

-- case: ECB takes no initialization vector
SELECT aes_encrypt('a', 'abcdefghijklmnop', 'ECB', 'DEFAULT', X'00');
--! UNSUPPORTED_FEATURE.AES_MODE_IV

-- case: an initialization vector must have its mode's length
SELECT aes_encrypt('a', 'abcdefghijklmnop', 'CBC', 'DEFAULT', X'00');
--! INVALID_PARAMETER_VALUE.AES_IV_LENGTH

-- case: only GCM takes additional data
SELECT aes_encrypt('a', 'abcdefghijklmnop', 'CBC', 'DEFAULT', X'', 'more');
--! UNSUPPORTED_FEATURE.AES_MODE_AAD

-- case: format_string and format_number write NaN and infinities
SELECT format_string('%f|%+e|%(g|%8.2f', x, x, x, x), format_number(x, 2) FROM VALUES (double('NaN')), (double('Infinity')), (double('-Infinity')) t(x);
--> -Infinity|-Infinity|(Infinity)|-Infinity	-∞
--> Infinity|+Infinity|Infinity|Infinity	∞
--> NaN|NaN|NaN|     NaN	NaN

-- case: validate_utf8 raises an error where try_validate_utf8 gives NULL
SELECT try_validate_utf8(X'61FF'), try_validate_utf8(X'61'), validate_utf8('é');
--> NULL	a	é
SELECT validate_utf8(X'61FF');
--! INVALID_UTF8_STRING

-- case: a mask character is one constant character
SELECT mask('a', 'xy');
--! DATATYPE_MISMATCH.INPUT_SIZE_NOT_ONE
SELECT mask('a', string(id)) FROM range(1);
--! DATATYPE_MISMATCH.NON_FOLDABLE_INPUT

-- case: LIKE refuses a pattern that ends in its escape
SELECT s LIKE 'a\\' FROM VALUES ('a') t(s);
--! INVALID_FORMAT.ESC_AT_THE_END

-- case: split_part refuses the part zero, and gives an empty string past the end
SELECT split_part('a,b', ',', 3), split_part('a,b', ',', -3), split_part('a,b', '', 1);
--> 		a,b
SELECT split_part('a,b', ',', 0);
--! INVALID_INDEX_OF_ZERO

-- case: the format of to_binary must be a known constant
SELECT to_binary('61', 'octal');
--! DATATYPE_MISMATCH.INVALID_ARG_VALUE
SELECT to_binary('61', string(id)) FROM range(1);
--! DATATYPE_MISMATCH.NON_FOLDABLE_INPUT

-- case: a number format needs a digit
SELECT to_number('1', '$');
--! INVALID_FORMAT.WRONG_NUM_DIGIT
SELECT to_number('1', '');
--! INVALID_FORMAT.EMPTY

-- case: a number format has one decimal point
SELECT to_number('1', '9.9.9');
--! INVALID_FORMAT.WRONG_NUM_TOKEN

-- case: concat_ws refuses an array of arrays
SELECT concat_ws(',', array(array('a')));
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

-- case: the position of regexp_replace must be positive
SELECT regexp_replace('a', 'a', 'b', 0);
--! DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE

-- case: under the flag d only a line feed ends a line
SELECT hex(regexp_replace('a\rb\nc\n', '(?dm)^|$', '!')), hex(regexp_replace('a\r\n', r'(?d)\Z', '!'));
--> 21610D62210A2163210A21	610D210A21

-- case: a grapheme boundary does not fall before a combining mark
SELECT length(regexp_replace('e\u0301x', r'\b{g}', '|'));
--> 6

-- case: malformed escapes, counts and groups are refused
SELECT 'a' RLIKE r'\xZ';
--! INVALID_PARAMETER_VALUE.PATTERN
SELECT 'a' RLIKE 'a\\';
--! INVALID_PARAMETER_VALUE.PATTERN
SELECT 'a' RLIKE 'a{2,1}';
--! INVALID_PARAMETER_VALUE.PATTERN
SELECT 'a' RLIKE '(?<n>a)(?<n>b)';
--! INVALID_PARAMETER_VALUE.PATTERN
SELECT 'a' RLIKE 'a)';
--! INVALID_PARAMETER_VALUE.PATTERN

-- case: the catalog is named spark_catalog
SELECT current_catalog(), current_schema();
--> spark_catalog	default
