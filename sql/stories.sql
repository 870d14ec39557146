-- Named queries for a run's story.

-- name: happenings
-- A run's events of some types before a seq, newest first, each ask with its record as it stands.
SELECT coalesce(event.brief, event.body) AS event, coalesce(ask.brief, ask.body) AS ask
FROM events AS event
LEFT JOIN records AS ask ON ask.run_id = event.run_id AND ask.position = event.seq
    AND ask.kind IN ('approval', 'question')
WHERE event.run_id = $1 AND event.seq < $2 AND event.type = ANY ($3::text[])
ORDER BY event.seq DESC LIMIT $4;

-- name: steps_from
-- The run's next steps from a seq on, which may say how earlier ones ended.
SELECT coalesce(brief, body) FROM events
WHERE run_id = $1 AND seq >= $2 AND type = 'step.log' ORDER BY seq LIMIT $3;
