-- 400 million pairs of points and a test of their distance, which no join on equality can replace.
WITH places AS (
    SELECT id, CAST(id * 6151 % 9973 AS DOUBLE) AS east, CAST(id * 49157 % 9967 AS DOUBLE) AS north
    FROM range(20000) AS t(id)
)
SELECT count(*), sum(p.id + q.id)
FROM places p CROSS JOIN places q
WHERE (p.east - q.east) * (p.east - q.east) + (p.north - q.north) * (p.north - q.north) < 250000;
