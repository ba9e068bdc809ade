# shellcheck shell=bash disable=SC2154
# One server at a time, beside a scratch PostgreSQL: $server, at $api, called with $key.

field() { node --print "JSON.parse(fs.readFileSync(0)).$1"; }
send() { curl --fail --silent --show-error --noproxy '*' ${key:+--header "Authorization: Bearer $key"} "$@"; }
post() { send --json "$2" "$api/$1"; }
now_ms() { date +%s%3N; }

# start_server COMMAND... It listens on $PORT. Sets $start_ms, the time until it is healthy.
start_server() {
    local port
    port=$(node --eval 'net.createServer().listen(0, "127.0.0.1", function () { console.log(String(this.address().port)); this.close(); })')
    api=http://127.0.0.1:$port/api start_ms=$(now_ms)
    PORT=$port FOLDBACK_LISTEN=127.0.0.1:$port "$@" >"$scratch/server.log" 2>&1 &
    server=$!
    until [[ $(key='' send "$api/health" 2>/dev/null) == *'"status":"ok"'* ]]; do
        kill -0 $server || fail "$(tail "$scratch/server.log")"
        sleep 0.02
    done
    start_ms=$(($(now_ms) - start_ms))
}

stop_server() {
    [[ -z ${server:-} ]] || { kill "$server" && wait "$server"; } || true
    server=''
}
