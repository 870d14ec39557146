-- When devices were last used.

-- name: note_uses
INSERT INTO device_uses SELECT * FROM unnest($1::text[], $2::timestamptz[]) ORDER BY 1
ON CONFLICT (device_id) DO UPDATE SET used_at = excluded.used_at;

-- name: uses
SELECT device_id, used_at FROM device_uses;
