CREATE MATERIALIZED VIEW orders PARTITIONED BY (day) AS
SELECT id, id AS amount, id % 10 != 0 AS is_paid, date_add(DATE '2026-01-01', int(id % 7)) AS day
FROM range(280);

CREATE MATERIALIZED VIEW best_day AS
SELECT day, revenue FROM daily ORDER BY revenue DESC LIMIT 1;
