SELECT name, min(degrees), round(avg(degrees), 1), max(degrees)
FROM fields(1, ';', {name: 'VARCHAR', degrees: 'DOUBLE'})
GROUP BY name
ORDER BY name
