SELECT region, count(*), round(sum(amount), 2)
FROM read_csv(input(1))
GROUP BY region
ORDER BY region
