SELECT line, count(*) FROM lines() GROUP BY line ORDER BY line
