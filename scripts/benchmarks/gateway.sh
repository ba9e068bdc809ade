# shellcheck shell=bash disable=SC2154
# What the model gateway adds to a call's first byte, and what a long stream does to the server's memory.

# The provider listens on loopback, and prints its port.
coproc provider { exec node scripts/benchmarks/provider.js; }
# Bash unsets provider_PID once the provider has ended.
provider_id=$provider_PID
trap 'kill "$provider_id" || true; stop_server; stop_scratch_postgres' EXIT
read -r provider_port <&"${provider[0]}"
origin=http://127.0.0.1:$provider_port

# The sandbox does not show package.json, so the file's name has to say that it is a module.
cp scripts/benchmarks/caller.js "$scratch/caller.mjs"
start_empty_company --allow-origin "$origin" --agent-command "caller=$(command -v node) $scratch/caller.mjs"
connection=$(post "$company/model-connections" '{"name": "Bench", "provider": "anthropic", "baseUrl": "'"$origin"'",
    "apiKey": "a-made-up-key-for-the-benchmark",
    "prices": [{"model": "bench", "inputCentsPerMillion": 1, "outputCentsPerMillion": 1}]}' | field id)
caller=$(hire caller)

# run_caller JOB. Runs caller.js as the agent, in its sandbox, and prints its answer.
run_caller() {
    local config run state
    config="{\"command\": \"caller\", \"connectionId\": \"$connection\", \"model\": \"bench\", \"instructions\": \"JOB:$1\"}"
    send --request PATCH --json "{\"adapterType\": \"acp\", \"adapterConfig\": $config}" "$api/agents/$caller" >/dev/null
    run=$(post "agents/$caller/wakeup" '{}' | field id)
    until state=$(send "$api/heartbeat-runs/$run") && [[ $state != *'"finishedAt":null'* ]]; do sleep 1; done
    [[ $(field status <<<"$state") == succeeded ]] || fail "$(field error <<<"$state")"
    field resultJson.summary <<<"$state"
}

# first_byte LABEL KILOBYTES
first_byte() {
    local direct through
    direct=$(ANTHROPIC_BASE_URL=$origin node scripts/benchmarks/caller.js "first-byte-$2")
    through=$(run_caller "first-byte-$2")
    awk -v label="$1" '{ printf "| %s | %.2f | %.2f | %.2f | %.2f |\n", label, $1, $3, $3 - $1, $4 }' <<<"$direct $through"
}

printf '| Request | Direct, median ms | Through the gateway | Added | Through it, 99th percentile |\n|---|--:|--:|--:|--:|\n'
first_byte "1 kB" 1
first_byte "100 kB" 100
send --request PATCH --json '{"budgetMonthlyCents": 1000000}' "$api/$company/budgets" >/dev/null
send --request PATCH --json '{"budgetMonthlyCents": 1000000}' "$api/agents/$caller/budgets" >/dev/null
first_byte "1 kB, under two budgets" 1
first_byte "100 kB, under two budgets" 100

printf '\n| Stream, MB | Memory before, MB | Peak, MB |\n|--:|--:|--:|\n'
for megabytes in 10 100 1000; do
    # Linux lets us reset the server's peak resident memory.
    echo 5 >"/proc/$server/clear_refs"
    before=$(memory_mb VmHWM)
    received=$(run_caller "stream-$megabytes")
    echo "| $received | $before | $(memory_mb VmHWM) |"
done
