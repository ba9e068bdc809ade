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
    if [[ $EUID == 0 ]]; then
        chown nobody "$scratch"
        # Root's sandbox has no right to other people's folders, and reaches its workspaces through the group.
        chmod g+x "$scratch"
    fi
    as_postgres initdb --encoding UTF8 --locale C --auth trust --username foldback --no-sync "$scratch/data" >/dev/null
    as_postgres pg_ctl start --pgdata "$scratch/data" --log "$scratch/log" --silent \
        --options "-k $scratch -c listen_addresses= -c jit=off $*"
    export SCRATCH_URL="postgres://foldback@localhost/postgres?host=$scratch"
}

# Applies the migrations and the schema folder, and records them as the server does, so that it finds nothing to do.
migrate_with_psql() {
    local migration version file checksum
    {
        echo 'CREATE TABLE _sqlx_migrations (
            version bigint PRIMARY KEY, description text NOT NULL, installed_on timestamptz NOT NULL DEFAULT now(),
            success boolean NOT NULL, checksum bytea NOT NULL, execution_time bigint NOT NULL);'
        for migration in migrations/*.sql; do
            version=$(basename "$migration" | cut -d_ -f1)
            checksum=$(sha384sum "$migration" | cut -d' ' -f1)
            grep --quiet '^-- no-transaction' "$migration" || echo 'BEGIN;'
            echo "\\include $migration"
            grep --quiet '^-- no-transaction' "$migration" || echo 'COMMIT;'
            echo "INSERT INTO _sqlx_migrations VALUES ($version, '', now(), true, decode('$checksum', 'hex'), 0);"
        done
        echo 'BEGIN; SET LOCAL client_min_messages = warning;'
        for file in migrations/schema/*.sql; do
            echo "\\include $file"
        done
        checksum=$(cat migrations/schema/*.sql | sha256sum | cut -d' ' -f1)
        echo "INSERT INTO schema_folder (checksum, migration, release) VALUES (decode('$checksum', 'hex'), $version, '{}');"
        echo 'COMMIT;'
    } | psql "$1" --no-psqlrc --quiet --set ON_ERROR_STOP=1
}

# One in which every new database starts as a copy of a migrated one. Sets SCRATCH_URL.
start_test_postgres() {
    start_scratch_postgres -c fsync=off -c max_connections=200
    template_url="postgres://foldback@localhost/template1?host=$scratch"
    migrate_with_psql "$template_url"
}

# Runs clippy, with these arguments, against the migrated database. Sets DESCRIBED_QUERIES to a folder with what it
# finds of each query. A new folder makes Cargo check the service again, so one is kept while the sources stay the same.
describe_queries() {
    local digest folders=$CARGO_TARGET_DIR/queries
    digest=$(find Cargo.lock app/service migrations -type f -exec sha256sum {} + | sort | sha256sum | cut -c-16)
    if ! DESCRIBED_QUERIES=$(compgen -G "$folders/$digest.*"); then
        rm -rf "$folders"
        mkdir "$folders"
        DESCRIBED_QUERIES=$(mktemp -d "$folders/$digest.XXXXXX")
    fi
    SQLX_OFFLINE=false SQLX_OFFLINE_DIR=$DESCRIBED_QUERIES DATABASE_URL=$template_url \
        cargo clippy --workspace --all-targets "$@"
}
