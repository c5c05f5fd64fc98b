-- case: SET stores a value and shows it
SET my.key = some value;
SET my.key;
--> my.key	some value

-- case: a setting is substituted as a variable
SELECT '${my.key}';
--> some value

-- case: RESET makes a key undefined
RESET my.key;
SET my.key;
--> my.key	<undefined>

-- case: a boolean setting refuses other text
SET spark.sql.ansi.enabled = perhaps;
--! INVALID_CONF_VALUE.TYPE_MISMATCH

-- case: a static setting cannot be changed
SET spark.sql.warehouse.dir = elsewhere;
--! CANNOT_MODIFY_STATIC_CONFIG

-- case: turning ANSI mode off makes division by zero NULL
SET spark.sql.ansi.enabled = false;
SELECT 1 / 0;
--> NULL

-- case: RESET brings ANSI mode back
RESET spark.sql.ansi.enabled;
SELECT 1 / 0;
--! DIVIDE_BY_ZERO

-- case: SET TIME ZONE takes a region
SET TIME ZONE 'Asia/Shanghai';
--> spark.sql.session.timeZone	Asia/Shanghai
SELECT timestamp_seconds(0);
--> 1970-01-01 08:00:00

-- case: SET TIME ZONE takes an interval
SET TIME ZONE INTERVAL '-01:30' HOUR TO MINUTE;
--> spark.sql.session.timeZone	-01:30
SELECT timestamp_seconds(0), current_timezone();
--> 1969-12-31 22:30:00	-01:30
