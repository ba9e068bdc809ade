# shellcheck shell=bash disable=SC2154
# Foldback against Paperclip on the same tasks, which Paperclip holds first and Foldback imports.

readonly WORKLOADS=(Get List 'Filtered list' Comments Search Dashboard Create Comment)
declare -A results

# workload NAME KEY
workload() {
    case $1 in
        Get) rate 8 "$2" 'issues/{task}' ;;
        List) rate 8 "$2" "$company/issues?{page}" ;;
        'Filtered list') rate 8 "$2" "$company/issues?{page}&status=todo&assigneeAgentId=$assignee" ;;
        Comments) rate 8 "$2" 'issues/{task}/comments' ;;
        Search) rate 8 "$2" "$company/issues?limit=50&q={word}" ;;
        Dashboard) rate 8 "$2" "$company/dashboard" ;;
        Create) rate 8 "$2" "$company/issues" '{"title": "Sample task", "allowDuplicate": true}' ;;
        Comment) rate 8 "$2" 'issues/{task}/comments' '{"body": "Sample comment"}' ;;
    esac
}

# measure SERVER COMMAND...
measure() {
    local name
    say "Measuring $1"
    start_server "${@:2}"
    sleep 3
    results[$1 start]=$start_ms results[$1 idle]=$(memory_mb VmRSS)
    for name in "${WORKLOADS[@]}"; do results[$1 $name]=$(workload "$name" "$key"); done
    results[$1 peak]=$(memory_mb VmHWM)
    stop_server
}

fill_paperclip() {
    local number
    start_server "${paperclip[@]}"
    company=companies/$(post companies '{"name": "Bench"}' | field id)
    for number in {0..9}; do
        assignee=$(post "$company/agents" "{\"name\": \"Agent $number\", \"adapterType\": \"process\",
            \"runtimeConfig\": {\"heartbeat\": {\"wakeOnDemand\": false}}}" | field id)
    done
    for number in {0..4}; do post "$company/projects" "{\"name\": \"Project $number\"}" >/dev/null; done
    paperclip_key=$(post board-api-keys '{"name": "Bench"}' | field token)
    stop_server
    sql --set "tasks=$tasks" --file scripts/benchmarks/paperclip.sql
}

import_paperclip() {
    local began kb=0 importer
    began=$(now_ms)
    "$foldback" import paperclip --from "$paperclip_url" >/dev/null &
    importer=$!
    while kb=$(grep --no-messages VmHWM "/proc/$importer/status"); do import_kb=${kb//[^0-9]/} && sleep 0.2; done
    wait $importer
    import_ms=$(($(now_ms) - began))
}

# share EVERY TYPE ID. Shares the root of one tree in EVERY.
share() { seq --format "issues/BEN-%.0f/access-grants {\"subjectType\":\"$2\",\"subjectId\":\"$3\"}" 1 $(($1 * 10)) "$tasks" | send_all POST; }

# Every fifth tree turns private. The member and their agent get a tenth of those, and the insider all of them.
hide_a_fifth() {
    local member insider agent
    start_server "$foldback" serve
    key=$("$foldback" user add --email "$(sql --command 'SELECT email FROM users')" --name Board --company Bench --role owner --json | field apiKey)
    member=$(add_person member member) insider=$(add_person insider member) agent=$(hire helper)
    seq --format 'issues/BEN-%.0f {"visibility":"private"}' 1 50 "$tasks" | send_all PATCH
    share 50 user "$(field userId <<<"$member")"
    share 50 agent "$agent"
    share 5 user "$(field userId <<<"$insider")"
    key=$(field apiKey <<<"$member") insider_key=$(field apiKey <<<"$insider")
    agent_key=$(post "agents/$agent/keys" '{}' | field token)
    stop_server
    settle
}

# The modes take turns, in short rounds, so that a change in the machine's speed falls on both.
measure_privacy() {
    local seconds=$((seconds / 4 + 1)) mode name caller
    local -A keys=([member]=$key [agent]=$agent_key [insider]=$insider_key)
    say "Measuring the cost of privacy"
    for mode in enforce off off enforce; do
        start_server "$foldback" serve --privacy-mode $mode
        for name in Get List Search; do
            for caller in "${!keys[@]}"; do results[$mode $name $caller]+="$(workload $name "${keys[$caller]}" | cut -d ' ' -f 1) + "; done
        done
        stop_server
    done
}

# floor SCRIPT
floor() { pgbench --no-vacuum --protocol prepared --client 8 --time "$seconds" --file - "$DATABASE_URL" <<<"$1" | awk '$1 == "tps" { printf "%.0f", $3 }'; }

report() {
    local name caller
    echo '| Request | Paperclip, per second | Foldback, per second | Ratio | Foldback median, ms | 99th percentile, ms | Reply, kB (Paperclip) |'
    echo '|---|--:|--:|--:|--:|--:|--:|'
    for name in "${WORKLOADS[@]}"; do echo "${results[Paperclip $name]} ${results[Foldback $name]} $name"; done | awk '
        { printf "| %s | %.1f | %.0f | %.0f× | %.1f | %.1f | %.1f (%.1f) |\n", $9 ($10 ? " " $10 : ""), $1, $5, $5 / $1, $6, $7, $8, $4; sum += log($5 / $1) }
        END { printf "| Geometric mean | | | %.0f× | | | |\n", exp(sum / NR) }'
    printf '\n| | Paperclip | Foldback |\n|---|--:|--:|\n'
    echo "| Memory when idle, MB | ${results[Paperclip idle]} | ${results[Foldback idle]} |"
    echo "| Peak memory under load, MB | ${results[Paperclip peak]} | ${results[Foldback peak]} |"
    echo "| From start to healthy, ms | ${results[Paperclip start]} | ${results[Foldback start]} |"
    printf '\n| Throughput lost to privacy | Member | Agent | Insider |\n|---|--:|--:|--:|\n'
    for name in Get List Search; do
        printf '| %s |' $name
        for caller in member agent insider; do
            awk "BEGIN { printf \" %.0f%% |\", 100 - 100 * (${results[enforce $name $caller]} 0) / (${results[off $name $caller]} 0) }"
        done
        echo
    done
    printf '\n| pgbench | Per second |\n|---|--:|\n'
    echo "| A task by its identifier | $(floor "SELECT * FROM issues WHERE identifier = (SELECT 'BEN-' || 1 + floor(random() * $tasks))") |"
    echo "| An indexed page of 50 | $(floor "SELECT * FROM issues WHERE company_id = '${company#*/}' ORDER BY priority DESC, issue_number DESC LIMIT 50") |"
    sql --command 'CREATE TABLE floor (id uuid PRIMARY KEY)'
    echo "| One row inserted and committed | $(floor 'INSERT INTO floor VALUES (gen_random_uuid())') |"
    printf '\nThe import took %d s, with a peak of %d MB.\n' $((import_ms / 1000)) $((import_kb * 1024 / 1000000))
}

need_paperclip
paperclip=(
    env --chdir "$scratch" "HOME=$scratch/paperclip" "PAPERCLIP_HOME=$scratch/paperclip" NODE_ENV=production
    PAPERCLIP_TELEMETRY_DISABLED=1 DO_NOT_TRACK=1 PAPERCLIP_UPDATE_CHECK=0 PAPERCLIP_ANNOUNCEMENTS_ENABLED=false PAPERCLIP_NO_BROWSER=1
    PAPERCLIP_OPEN_ON_LISTEN=false AWS_EC2_METADATA_DISABLED=true HOST=127.0.0.1 PAPERCLIP_BIND=loopback PAPERCLIP_DEPLOYMENT_MODE=local_trusted
    PAPERCLIP_MIGRATION_AUTO_APPLY=true PAPERCLIP_DB_BACKUP_ENABLED=false HEARTBEAT_SCHEDULER_ENABLED=false
    PAPERCLIP_AGENT_JWT_SECRET=a-sample-secret-for-the-tokens-of-runs BETTER_AUTH_SECRET=a-sample-secret-for-signing-people-in
    DATABASE_URL=postgres:///paperclip "PGHOST=$scratch" PGUSER=foldback
    "$PEER_FOLDER/node/bin/node" "$PEER_FOLDER/node_modules/@paperclipai/server/dist/index.js"
)
say "Giving Paperclip $tasks tasks"
use_new_database paperclip
paperclip_url=$DATABASE_URL
fill_paperclip
say "Importing them, and hiding a fifth"
use_new_database foldback
import_paperclip
hide_a_fifth
key=$paperclip_key measure Paperclip "${paperclip[@]}"
measure_privacy
measure Foldback "$foldback" serve
report
