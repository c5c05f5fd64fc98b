-- case: creating a database twice fails unless IF NOT EXISTS is given
CREATE DATABASE shop COMMENT 'sales' WITH DBPROPERTIES (team = 'etl');
CREATE DATABASE shop;
--! SCHEMA_ALREADY_EXISTS
CREATE DATABASE IF NOT EXISTS Shop;

-- case: a database name may not hold a hyphen
CREATE SCHEMA stock;
CREATE DATABASE `a-b`;
--! INVALID_SCHEMA_OR_RELATION_NAME

-- case: SHOW DATABASES lists all databases
SHOW DATABASES;
--> default
--> shop
--> stock

-- case: SHOW DATABASES LIKE takes alternatives and stars
SHOW DATABASES LIKE 'sh*|def*';
--> default
--> shop

-- case: USE refuses an unknown database
USE nowhere;
--! SCHEMA_NOT_FOUND

-- case: USE changes the current namespace
USE shop;
SHOW CURRENT NAMESPACE;
--> spark_catalog	shop

-- case: SHOW CATALOGS lists the session catalog
SHOW CATALOGS;
--> spark_catalog

-- case: a table in another database needs a qualified name
CREATE TABLE orders (id INT) USING parquet;
INSERT INTO spark_catalog.shop.orders VALUES (1);
USE default;
SELECT * FROM orders;
--! TABLE_OR_VIEW_NOT_FOUND
SELECT shop.orders.id FROM shop.orders;
--> 1

-- case: SHOW TABLES IN lists another database
SHOW TABLES IN shop;
--> orders

-- case: SHOW TABLES IN refuses an unknown database
SHOW TABLES IN nowhere;
--! SCHEMA_NOT_FOUND

-- case: a database with tables is dropped only with CASCADE
ALTER DATABASE shop SET DBPROPERTIES (team = 'risk');
DROP DATABASE shop;
--! SCHEMA_NOT_EMPTY
DROP DATABASE shop CASCADE;

-- case: dropping a missing database fails unless IF EXISTS is given
DROP DATABASE shop;
--! SCHEMA_NOT_FOUND
DROP DATABASE IF EXISTS shop;

-- case: the default database cannot be dropped
DROP DATABASE default;
--! UNSUPPORTED_FEATURE.DROP_DATABASE

-- case: a dropped database is no longer listed
SHOW DATABASES;
--> default
--> stock
