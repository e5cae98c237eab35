SELECT line FROM lines() ORDER BY line
