-- Listing asks and runs. Where a filter may be NULL, the query is planned for its values each time.

-- name: work
-- Runs or asks in some spaces, newest first.
SELECT position, coalesce(brief, body) AS body FROM records
WHERE kind = $1 AND space_id = ANY ($2::text[])
  AND ($3::bigint IS NULL OR position < $3)
  AND ($4::text[] IS NULL OR state = ANY ($4))
  AND ($5::text IS NULL OR run_id = $5)
  AND ($6::text IS NULL OR parent_id = $6)
  AND ($7::boolean IS NULL OR for_people = $7)
  AND ($8::text IS NULL OR strpos(search, $8) > 0)
ORDER BY position DESC LIMIT $9;

-- name: answered
-- Closed asks, the last answered first. The cursor is still the position of a page's last.
SELECT position, coalesce(brief, body) AS body FROM records
WHERE kind = $1 AND space_id = ANY ($2::text[]) AND state = 'resolved'
  AND ($3::bigint IS NULL OR (due, position) < ((
      SELECT due FROM records WHERE kind = $1 AND position = $3 AND space_id = ANY ($2)), $3))
  AND ($4::text[] IS NULL OR state = ANY ($4))
  AND ($5::text IS NULL OR run_id = $5)
  AND ($6::text IS NULL OR parent_id = $6)
  AND ($7::boolean IS NULL OR for_people = $7)
  AND ($8::text IS NULL OR strpos(search, $8) > 0)
ORDER BY due DESC, position DESC LIMIT $9;

-- name: waiting
SELECT id FROM records
WHERE kind = 'approval' AND state = 'pending' AND ($1::text IS NULL OR parent_id = $1)
ORDER BY position;

-- name: event
SELECT body FROM events WHERE seq = $1;
