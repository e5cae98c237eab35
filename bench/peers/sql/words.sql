SELECT word, count(*)
FROM (SELECT unnest(string_split(line, ' ')) AS word FROM lines())
GROUP BY word
ORDER BY word
