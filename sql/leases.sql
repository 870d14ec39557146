-- name: lapsed
SELECT id FROM records
WHERE kind = 'run' AND state IN ('running', 'waiting', 'paused') AND due <= $1;
