SELECT substr(line, 16, 4) AS year, max(substr(line, 88, 5)::INTEGER)
FROM lines()
WHERE substr(line, 88, 5) <> '+9999' AND substr(line, 93, 1) IN ('0', '1', '4', '5', '9')
GROUP BY year
ORDER BY year
