-- A table is loaded in parallel and its rowid keeps the file's order, where
-- row_number() would read on one thread.
CREATE TEMP TABLE clicks AS FROM fields(2, '\t', {id: 'VARCHAR', unix: 'BIGINT', page: 'VARCHAR'});

SELECT id, name, country, unix, page
FROM fields(1, '\t', {id: 'VARCHAR', name: 'VARCHAR', country: 'VARCHAR'})
JOIN clicks USING (id)
ORDER BY id, clicks.rowid
