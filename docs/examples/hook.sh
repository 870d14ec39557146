#!/bin/sh
# A before-tool hook for Chips, in sh, curl and jq. It reads {tool_name, tool_input} on stdin.
# Exit 0 lets the tool run, with any edited input on stdout. Exit 2 blocks it, saying why on stderr.
set -u
lasts=${CHIPS_EXPIRES_IN:-540} # Whole seconds. Keep it 45 under the hook's timeout.
patience=${CHIPS_PATIENCE:-10}

# Harnesses run the tool on any status but 2, so every way out but a yes ends here.
why="The Chips hook failed." waiting="" work="" curl=""
finish() {
  trap '' HUP INT TERM
  [ -z "$curl" ] || kill "$curl"
  [ -z "$waiting" ] || post 2 withdraw '{type: "approval.resolved", approval_id: $approval,
    decision: "denied", reason: "The agent stopped waiting."}'
  [ -z "$work" ] || rm -rf "$work"
  [ -n "$why" ] || exit 0
  printf '%s\n' "$why" >&2
  exit 2
}
refuse() { why=$1; exit; }
trap finish EXIT
trap 'refuse "The hook was terminated."' HUP INT TERM

# Input and token travel in files: arguments are limited in size, and other users can read them.
work=$(mktemp -d) || exit
cat > "$work/call"
printf 'Authorization: Bearer %s\n' "$CHIPS_HARNESS_TOKEN" > "$work/token"

# call SECONDS PATH [CURL OPTIONS]: leaves whatever came in time in $work/answer.
call() {
  seconds=$1 path=$2
  shift 2
  curl -s -m "$seconds" -H "@$work/token" "$@" "${CHIPS_URL%/}/v1$path" > "$work/answer" 2>&1 &
  curl=$!
  wait "$curl" # Unlike a foreground command, this lets a signal through at once.
  curl=""
}
# post SECONDS NAME FILTER: sends the event that FILTER makes of the tool call.
post() {
  jq -c --arg approval "$approval" --arg run "$run" --arg key "$approval-$2" --argjson lasts "$lasts" \
    "$3 + {run_id: \$run, idempotency_key: \$key}" "$work/call" > "$work/event" &&
    call "$1" /events --data-binary "@$work/event"
}
field() { jq -r "$1 // empty" "$work/answer" 2> /dev/null; }

jq -es 'length == 1 and (.[0].tool_name | type == "string")' "$work/call" > /dev/null ||
  refuse "The Chips hook cannot read its input."

# Hex digits are valid in an id, and a leading 0 keeps it in range.
unique=0$(od -An -N13 -tx1 /dev/urandom | tr -d ' \n' | cut -c2-)
approval=apr_$unique run=${CHIPS_RUN_ID:-run_$unique}
[ -n "${CHIPS_RUN_ID:-}" ] ||
  post "$patience" start '{type: "run.started", space_id: env.CHIPS_SPACE_ID, goal: .tool_name}'

waiting=yes
post "$patience" ask '{type: "approval.request", approval_id: $approval, expires_in: $lasts,
  action: {kind: .tool_name, input: .tool_input}}'
if [ "$(field '.approval_id | ascii_downcase')" != "$approval" ]; then
  refuse "Could not ask Chips at $CHIPS_URL. $(field .error.message)"
fi

# Short rounds outlast a proxy's timeout, and a failed one is only tried again.
deadline=$(($(date +%s) + lasts + 5))
until [ -n "$(field .resolution)" ]; do
  left=$((deadline - $(date +%s)))
  [ "$left" -gt 0 ] || refuse "Chips stopped answering before anyone decided."
  case $(field .error.code) in unauthorized | not_found) refuse "$(field .error.message)" ;; esac
  call $((left < 35 ? left : 35)) "/approvals/$approval/wait?timeout=25"
  [ -n "$(field .approval_id)" ] || sleep 1
done
waiting=""

case $(field .resolution)/$(field .decided_by) in
  approved/person | approved/rule | approved/standing | approved/level) why="" ;;
  edited/person)
    why="A person edited this call, but not into an input that the tool can take."
    jq -ce '.updated_input | objects | {hookSpecificOutput: {hookEventName: "PreToolUse",
      permissionDecision: "allow", updatedInput: .}}' "$work/answer" && why="" ;;
  expired/*) why="Nobody answered in Chips in time." ;;
  denied/*) why="Denied in Chips. $(field .reason)" ;;
  *) why="That answer was not a person's or a rule's." ;;
esac
[ -n "${CHIPS_RUN_ID:-}" ] || post 2 end '{type: "run.completed", summary: "Answered."}'
