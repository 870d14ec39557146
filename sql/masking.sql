-- name: masking_key
SELECT body FROM records WHERE kind = 'masking_key' AND id = 'masking_key';

-- name: sweep
-- Deletes the values that are due at $1, and those of asks that were answered before $2. An answer
-- from the future is from before the clock was set back.
DELETE FROM records AS withheld WHERE kind = 'withheld' AND space_id IS NULL AND (
    position BETWEEN 1 AND extract(epoch FROM $1::timestamptz)
    OR EXISTS (
        SELECT FROM events WHERE milestone = withheld.id || ' answered'
        AND substring(left(body, 200) FROM '"ts":"([^"]+)"')::timestamptz
            NOT BETWEEN $2::timestamptz AND $1::timestamptz + ($1::timestamptz - $2::timestamptz)));
