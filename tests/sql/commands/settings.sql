SET my.key = some value;
SET my.key;
--> my.key	some value
SELECT '${my.key}';
--> some value
RESET my.key;
SET my.key;
--> my.key	<undefined>
SET spark.sql.ansi.enabled = perhaps;
--! INVALID_CONF_VALUE.TYPE_MISMATCH
SET spark.sql.warehouse.dir = elsewhere;
--! CANNOT_MODIFY_STATIC_CONFIG
SET spark.sql.ansi.enabled = false;
SELECT 1 / 0;
--> NULL
RESET spark.sql.ansi.enabled;
SELECT 1 / 0;
--! DIVIDE_BY_ZERO
SET TIME ZONE 'Asia/Shanghai';
--> spark.sql.session.timeZone	Asia/Shanghai
SELECT timestamp_seconds(0);
--> 1970-01-01 08:00:00
SET TIME ZONE INTERVAL '-01:30' HOUR TO MINUTE;
--> spark.sql.session.timeZone	-01:30
SELECT timestamp_seconds(0), current_timezone();
--> 1969-12-31 22:30:00	-01:30
