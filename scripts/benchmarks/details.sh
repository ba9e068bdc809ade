# shellcheck shell=bash disable=SC2154
# What Paperclip has no counterpart of: privacy changes, the ledger, ranked search, starting a process, and streaming.

# revise AGENT REVISIONS
revise() { seq --format "agents/$1 {\"title\":\"%.0f\"}" 2 "$2" | send_all PATCH; }

# measure LABEL KEY PATH
measure() { rate 1 "$2" "$3" | awk -v label="$1" '{ print "|", label, "|", $2, "|", $3, "|" }'; }

start_empty_company --agent-command 'clock=date +%s%N' --agent-command 'flood=head -c 1G /dev/urandom'
say "Making 10,000 revisions"
revise "$agent" 10
revise "$(hire veteran)" 10000
say "Generating $tasks tasks"
load grow.sql

printf '| Request | Median, ms | 99th percentile, ms |\n|---|--:|--:|\n'
measure "One private task" "$key" "issues/{shared}"
measure "One private task, as an agent" "$agent_key" "issues/{shared}"
measure "Page of 50, as an agent" "$agent_key" "$company/issues?limit=50"
measure "Page of 50, by status" "$key" "$company/issues?limit=50&status=todo,in_progress"
measure "Search, 100 matches" "$key" "$company/search?q=topic512"
measure "Search, 1,100 matches" "$key" "$company/search?q=topic51"
measure "Search, 11,000 matches" "$key" "$company/search?q=topic5"
measure "Search, a word in every description" "$key" "$company/search?q=lorem"
measure "Search, a word in every title and comment" "$key" "$company/search?q=sample"
measure "Extract, 100 matches" "$key" "$company/search/extract?contains=topic512"
measure "Attention" "$key" "$company/attention?limit=50"
measure "Activity, page of 50" "$key" "$company/activity?limit=50"
measure "History page, 10 revisions" "$key" "agents/$agent/config-revisions?limit=10"
measure "History page, 10,000 revisions" "$key" "agents/veteran/config-revisions?limit=10"
measure "History page, 9,000 revisions back" "$key" "agents/veteran/config-revisions?limit=10&offset=9000"

# median LABEL TIMES COMMAND... The command gets the round as its last argument, and prints seconds.
median() {
    local round
    for ((round = 1; round <= $2; round++)); do "${@:3}" $round; done | sort -g |
        awk -v label="$1" '{ all[NR] = $1 * 1000 } END { printf "| %s | %.1f | %.1f | %d |\n", label, all[int((NR + 1) / 2)], all[NR], NR }'
}
# timed METHOD PATH BODY
timed() { send --output /dev/null --write-out '%{time_total}\n' --request "$1" --json "$3" "$api/$2"; }

# hide METHOD ROUTE SKIPPED ROUND. Each round takes a tree of its own.
hide() { timed "$1" "issues/TREE-$(($3 + $4))0000$2" '{"visibility": "private"}'; }
guest='{"subjectType": "user", "subjectId": "sample-0"}'
revoke() { timed POST "issues/$1/access-grants/$(post "issues/$1/access-grants" "$guest" | field id)/revoke" '{}'; }
share() { timed POST "issues/$1/access-grants" "$guest" && revoke "$1" >/dev/null; }

# Prints the agent's latest run, once it has ended.
last_run() {
    local runs
    until runs=$(send "$api/$company/heartbeat-runs?agentId=$1&limit=1") && [[ $runs == *'"finishedAt":"'* ]]; do sleep 0.1; done
    send "$api/heartbeat-runs/$(field 'at(0).id' <<<"$runs")"
}
start_process() {
    local task began started
    task=$(post "$company/issues" '{"title": "Sample task", "status": "todo"}' | field id) began=$(date +%s%N)
    timed PATCH "issues/$task" "{\"assigneeAgentId\": \"$clock\"}" >/dev/null
    started=$(last_run "$clock" | field stdoutExcerpt)
    [[ $started =~ ^[0-9]+$ ]] || fail "The agent's process did not print the time"
    echo "$((started - began))e-9"
}

clock=$(hire clock clock) flood=$(hire flood flood)
load trees.sql
printf '\n| Change | Median, ms | Slowest, ms | Rounds |\n|---|--:|--:|--:|\n'
median "Preview hiding 10,000 tasks" 3 hide POST /access-preview 0
median "Hide 10,000 tasks" 3 hide PATCH '' 0
median "Preview hiding 10,000 tasks, half assigned" 3 hide POST /access-preview 3
median "Hide 10,000 tasks, half assigned" 3 hide PATCH '' 3
timed PATCH issues/TREE-0 '{"visibility": "private"}' >/dev/null
median "Preview sharing 10,000 tasks" 3 timed POST issues/TREE-10000/access-preview "{\"grant\": $guest}"
median "Share 10 tasks" 21 share TREE-0
median "Share 10,000 tasks" 21 share TREE-10000
median "Revoke 10 tasks" 21 revoke TREE-0
median "Revoke 10,000 tasks" 21 revoke TREE-10000
median "From assignment to a running process" 21 start_process
post "agents/$agent/pause" '{}' >/dev/null
load backlog.sql
median "The same, beside 10,000 queued runs" 21 start_process

# memory LABEL COMMAND... Linux lets us reset the server's peak resident memory.
memory() {
    local before
    echo 5 >"/proc/$server/clear_refs"
    before=$(peak_kb)
    "${@:2}"
    echo "| $1 | $before | $(peak_kb) |"
}
peak_kb() { sed -n 's/^VmHWM:\s*\([0-9]*\).*/\1/p' "/proc/$server/status"; }
download() { send "$api/attachments/$file/content" | cmp - "$FOLDBACK_DATA_DIR/sample"; }
run_flood() { post "agents/$flood/wakeup" '{}' >/dev/null && last_run "$flood" | grep --quiet '"status":"succeeded"'; }

head -c 100M /dev/urandom >"$FOLDBACK_DATA_DIR/sample"
file=$(send --form "file=@$FOLDBACK_DATA_DIR/sample" "$api/$company/issues/BEN-11/attachments" | field id)
printf '\n| Job | Memory before, kB | Peak, kB |\n|---|--:|--:|\n'
memory "Download 100 MiB" download
memory "A run that prints 1 GiB" run_flood
