# shellcheck shell=bash disable=SC2154
# What one company's large work costs its own pages, and its neighbour.

# measure LABEL PATH
measure() { rate 1 "$key" "$2" | awk -v label="$1" '{ print "|", label, "|", $2, "|", $4, "|" }'; }

# fail_runs COUNT. Half are on one task and half have none, as when a timer keeps failing.
fail_runs() {
    sql --set "company=${company#*/}" --set "agent=$agent" --set "reader=$reader" --set "count=$1" --file scripts/benchmarks/failures.sql
}

start_empty_company
say "Generating $tasks tasks"
load grow.sql
load trees.sql
load hubs.sql

# 500 header cells and then 500 rows of one cell, each of which Markdown pads to the header's width.
table=$(node --print 'JSON.stringify({ body: "|a".repeat(500) + "|\n" + "|-".repeat(500) + "|\n" + "|b\n".repeat(500) })')
for _ in {1..10}; do post issues/BEN-11/comments "$table" >/dev/null; done

printf '| Request | Median, ms | Reply, kB |\n|---|--:|--:|\n'
measure "Ten comments that are sparse tables, as HTML" 'issues/BEN-11/comments?html=true'
measure "A task that 10 others mention" issues/HUB-1
measure "A task that 10,000 others mention" issues/HUB-2
measure "A task's page, 100 subtasks" issues/HUB-3/page
measure "A task's page, 10,000 subtasks" issues/HUB-4/page
measure "What every page loads, no failed run" shell
fail_runs 3000
measure "What every page loads, 3,000 failed runs" shell
fail_runs 27000
measure "What every page loads, 30,000 failed runs" shell

neighbour=$("$foldback" user add --email neighbour@example.com --name neighbour --company Next --role owner --json)
neighbour_key=$(field apiKey <<<"$neighbour")
key=$neighbour_key post "companies/$(field companyId <<<"$neighbour")/issues" '{"title": "Sample task"}' >/dev/null
sql --set "company=${company#*/}" --file scripts/benchmarks/crowd.sql >"$scratch/keys"
settle
printf '\n'
node scripts/benchmarks/neighbour.js "$api" "$key" "$neighbour_key" "$scratch/keys"
