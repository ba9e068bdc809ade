# shellcheck shell=bash
# A throwaway PostgreSQL on a private socket, removed when the script exits.

as_postgres() {
    if [[ $EUID == 0 ]]; then (cd / && runuser -u nobody -- "$(command -v "$1")" "${@:2}"); else "$@"; fi
}

stop_scratch_postgres() {
    as_postgres pg_ctl stop --pgdata "$scratch/data" --mode immediate --silent || true
    rm -rf "$scratch"
}

# Sets SCRATCH_URL. Arguments are further settings, as `-c name=value`.
start_scratch_postgres() {
    need_postgres
    scratch=$(mktemp -d /tmp/foldback.XXXXXX)
    trap stop_scratch_postgres EXIT
    [[ $EUID != 0 ]] || chown nobody "$scratch"
    as_postgres initdb --encoding UTF8 --locale C --auth trust --username foldback --no-sync "$scratch/data" >/dev/null
    as_postgres pg_ctl start --pgdata "$scratch/data" --log "$scratch/log" --silent \
        --options "-k $scratch -c listen_addresses= -c jit=off $*"
    export SCRATCH_URL="postgres://foldback@localhost/postgres?host=$scratch"
}

# describe_queries FOLDER [ARGUMENT...]. Runs clippy, with these arguments, against the migrated scratch database,
# and writes what it finds of each query into the folder.
describe_queries() {
    local migration transaction
    for migration in migrations/*.sql; do
        transaction=--single-transaction
        grep --quiet '^-- no-transaction' "$migration" && transaction=
        psql "$SCRATCH_URL" --quiet --set ON_ERROR_STOP=1 ${transaction:+"$transaction"} --file "$migration"
    done
    rm -rf "$1" && mkdir -p "$1"
    touch app/service/src/lib.rs
    SQLX_OFFLINE=false SQLX_OFFLINE_DIR=$1 DATABASE_URL=$SCRATCH_URL cargo clippy --workspace --all-targets "${@:2}"
}
