-- A list for each user is faster than window functions.
WITH users AS (
    SELECT id, list_sort(list(unix)) AS times
    FROM fields(1, '\t', {id: 'VARCHAR', unix: 'BIGINT', page: 'VARCHAR'})
    GROUP BY id
), cut AS (
    SELECT id, times, list_filter(
        range(1, len(times) + 2),
        lambda i: i = 1 OR i > len(times) OR times[i] - times[i - 1] > 1800
    ) AS bounds
    FROM users
)
SELECT id, times[low] AS start, times[high - 1], high - low
FROM (SELECT id, times, unnest(bounds[:-2]) AS low, unnest(bounds[2:]) AS high FROM cut)
ORDER BY id, start
