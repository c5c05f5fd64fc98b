-- Writing CSV and JSON files.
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
