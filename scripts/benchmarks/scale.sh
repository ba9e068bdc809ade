# shellcheck shell=bash disable=SC2154
# The same requests with $tasks tasks and with ten times as many, and an event that goes to a thousand sockets.

declare -A medians
rows=()

# row LABEL KEY PATH [BODY]
row() {
    [[ -v medians[$1] ]] || rows+=("$1")
    medians[$1]+=" $(rate 1 "${@:2}" | cut -d ' ' -f 2) |"
}

# Each socket is another person's.
measure_sockets() {
    sql --set "company=${company#*/}" --file scripts/benchmarks/crowd.sql >"$scratch/keys"
    sockets=$(ulimit -n 4096 && "$PEER_FOLDER/node/bin/node" scripts/benchmarks/sockets.js "$api/$company" "$key" <"$scratch/keys")
    sockets+=" The server's memory peaked at $(memory_mb VmHWM) MB."
}

# For its Node.js, which has a WebSocket client.
need_paperclip
for tasks in "$tasks" $((tasks * 10)); do
    say "Generating $tasks tasks"
    start_empty_company
    newcomer=$(add_person newcomer member)
    load grow.sql
    newcomer_key=$(field apiKey <<<"$newcomer")
    sql --command "INSERT INTO access_reasons (company_id, issue_id, user_id, source)
        SELECT company_id, id, '$(field userId <<<"$newcomer")', 'explicit' FROM issues WHERE issue_number % $((tasks / 20)) = 1"
    row "Get" "$key" 'issues/{task}'
    row "List" "$key" "$company/issues?limit=50"
    row "Search, for a word in one task" "$key" "$company/issues?limit=50&q=$(printf 512 | md5sum | cut -c -32)"
    row "Ranked search, for the same" "$key" "$company/search?q=$(printf 512 | md5sum | cut -c -32)"
    row "Search, for a word in every task" "$key" "$company/issues?limit=50&q=lorem"
    row "Search, for a word in one task of a thousand" "$key" "$company/issues?limit=50&q=topic512"
    row "Count, reading 200 private tasks" "$newcomer_key" "$company/issues/count"
    row "Count, reading a tenth of the private tasks" "$key" "$company/issues/count"
    row "Count of one priority" "$key" "$company/issues/count?priority=high"
    row "Private tasks only, reading 200 of them" "$newcomer_key" "$company/issues?limit=50&visibility=private"
    row "Private tasks only, reading a tenth of them" "$key" "$company/issues?limit=50&visibility=private"
    row "Create" "$key" "$company/issues" '{"title": "Sample task"}'
    row "Comment" "$key" 'issues/{task}/comments' '{"body": "Sample comment"}'
    [[ -v sockets ]] || measure_sockets
    stop_server
done

printf '| Median, ms | %d tasks | %d tasks |\n|---|--:|--:|\n' $((tasks / 10)) "$tasks"
for label in "${rows[@]}"; do echo "| $label |${medians[$label]}"; done
printf '\n%s\n' "$sockets"
