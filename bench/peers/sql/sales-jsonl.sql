SELECT region, count(*), round(sum(amount), 2)
FROM read_ndjson(input(1), columns = {region: 'VARCHAR', amount: 'DOUBLE'})
GROUP BY region
ORDER BY region
