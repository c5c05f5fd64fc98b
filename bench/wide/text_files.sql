-- Writing CSV and JSON files, and reading them back.
-- write_csv
INSERT OVERWRITE DIRECTORY 'f' USING csv OPTIONS (header true) SELECT * FROM orders; SELECT 1
-- duckdb
COPY orders TO 'f.csv'; SELECT 1
-- write_json
INSERT OVERWRITE DIRECTORY 'f' USING json SELECT * FROM orders; SELECT 1
-- duckdb
COPY orders TO 'f.json'; SELECT 1
-- write_nested_json
INSERT OVERWRITE DIRECTORY 'f' USING json SELECT c_custkey, named_struct('name', c_name, 'balance', double(c_acctbal)) who, split(c_comment, ' ') words FROM customer; SELECT 1
-- duckdb
COPY (SELECT c_custkey, {'name': c_name, 'balance': c_acctbal::DOUBLE} who, string_split(c_comment, ' ') words FROM customer) TO 'f.json'; SELECT 1
-- write_gzip_csv
INSERT OVERWRITE DIRECTORY 'f' USING csv OPTIONS (compression 'gzip') SELECT * FROM customer; SELECT 1
-- duckdb
COPY customer TO 'f.csv.gz'; SELECT 1
-- csv_with_line_breaks
INSERT OVERWRITE DIRECTORY 'f' USING csv SELECT o_orderkey, concat(o_clerk, chr(10), o_comment, '.') FROM orders; CREATE TEMPORARY VIEW v (k BIGINT, note STRING) USING csv OPTIONS (path 'f', multiLine true); SELECT sum(length(note)) FROM v
-- duckdb
COPY (SELECT o_orderkey, concat(o_clerk, chr(10), o_comment, '.') note FROM orders) TO 'f.csv'; SELECT sum(length(note)) FROM 'f.csv'
-- inferred_json
INSERT OVERWRITE DIRECTORY 'f' USING json SELECT c_custkey, named_struct('name', c_name) who, split(c_comment, ' ') words FROM customer; SELECT max(who.name), sum(size(words)) FROM json.`f`
-- duckdb
COPY (SELECT c_custkey, {'name': c_name} who, string_split(c_comment, ' ') words FROM customer) TO 'f.json'; SELECT max(who.name), sum(len(words)) FROM 'f.json'
