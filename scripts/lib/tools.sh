# shellcheck shell=bash
# Sourced by the scripts beside this folder. Finds the build tools, and installs those that are missing
# into one cache folder outside the checkout.

readonly RUST_VERSION=1.96.0 OLDEST_RUST_MINOR=96 CARGO_LEPTOS_VERSION=0.3.11 MICROMAMBA_VERSION=2.9.0

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit

# Root runs PostgreSQL as another user, who cannot reach root's home.
if [[ $EUID == 0 ]]; then default_cache=/var/cache/foldback; else default_cache=$HOME/.cache/foldback; fi
export FOLDBACK_CACHE=${FOLDBACK_CACHE:-$default_cache}
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$FOLDBACK_CACHE/target}
export PATH=$FOLDBACK_CACHE/conda/bin:$FOLDBACK_CACHE/cargo/bin:$PWD/node_modules/.bin:$PATH:$HOME/.cargo/bin
mkdir -p "$FOLDBACK_CACHE"

say() { printf '\033[1m==> %s\033[0m\n' "$*" >&2; }
fail() { say "$*"; exit 1; }
has() { command -v "$1" >/dev/null; }

conda_install() {
    say "Installing $* into $FOLDBACK_CACHE"
    local micromamba=micromamba verb=create prefix=${conda_prefix:-$FOLDBACK_CACHE/conda}
    if ! has micromamba; then
        micromamba=$FOLDBACK_CACHE/bin/micromamba
        [[ -x $micromamba ]] || fetch_micromamba
    fi
    [[ -d $prefix/conda-meta ]] && verb=install
    "$micromamba" "$verb" --yes --quiet --root-prefix "$FOLDBACK_CACHE/mamba" --prefix "$prefix" \
        --override-channels --channel conda-forge "$@" >&2
    hash -r
}

fetch_micromamba() {
    local platform
    case "$(uname -sm)" in
        "Linux x86_64") platform=linux-64 ;;
        "Linux aarch64") platform=linux-aarch64 ;;
        "Darwin x86_64") platform=osx-64 ;;
        "Darwin arm64") platform=osx-arm64 ;;
        *) fail "Install micromamba, then run this again" ;;
    esac
    curl --fail --silent --show-error --location "https://micro.mamba.pm/api/micromamba/$platform/$MICROMAMBA_VERSION" |
        tar -xj -C "$FOLDBACK_CACHE" bin/micromamba || fail "Cannot download micromamba; install it, then run this again"
}

rust_is_recent() { has rustc && (($(rustc --version | cut -d. -f2) >= OLDEST_RUST_MINOR)); }
rust_builds_wasm() { [[ -d $(rustc --print target-libdir --target wasm32-unknown-unknown) ]]; }

need_rust() {
    has cc || fail "Install a C compiler (Debian: build-essential), then run this again"
    if rust_is_recent; then
        rust_builds_wasm && return
        has rustup && RUSTUP_MAX_RETRIES=0 rustup target add wasm32-unknown-unknown 2>/dev/null && return
    fi
    conda_install "rust=$RUST_VERSION" "rust-std-wasm32-unknown-unknown=$RUST_VERSION"
}

# Built unoptimised, which takes a quarter of the time and runs fast enough.
cargo_install() {
    say "Building $1 (once; it takes a few minutes)"
    (cd / && CARGO_PROFILE_DEV_DEBUG=false env -u CARGO_TARGET_DIR cargo install --quiet --debug --force \
        --root "$FOLDBACK_CACHE/cargo" "$@")
    hash -r
}

need_node_packages() {
    if ! has npm || (($(node --print 'parseInt(process.versions.node)') < 20)); then conda_install 'nodejs>=20'; fi
    if [[ ! node_modules/.package-lock.json -nt package-lock.json ]]; then
        say "Installing Tailwind, Playwright and the linters"
        npm ci --ignore-scripts --no-audit --no-fund --silent >&2
    fi
}

need_build_tools() {
    local bindgen_version
    bindgen_version=$(sed -n 's/^wasm-bindgen = "=\(.*\)"/\1/p' Cargo.toml)
    need_rust
    need_node_packages
    has wasm-opt || conda_install binaryen
    [[ $(cargo-leptos --version 2>/dev/null) == *" $CARGO_LEPTOS_VERSION" ]] ||
        cargo_install cargo-leptos --version "$CARGO_LEPTOS_VERSION" --locked
    [[ $(wasm-bindgen --version 2>/dev/null) == *" $bindgen_version" ]] ||
        cargo_install wasm-bindgen-cli --version "$bindgen_version" --bin wasm-bindgen
}

# Puts PostgreSQL 15 or later on PATH.
need_postgres() {
    local folder
    for folder in "$(dirname "$(command -v initdb)")" $(printf '%s\n' /usr/lib/postgresql/*/bin /usr/pgsql-*/bin | sort -r); do
        if [[ $("$folder/initdb" --version 2>/dev/null) =~ \)\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 15)); then
            # Ahead of the rest only where an older PostgreSQL is in its way.
            if has initdb && [[ $(command -v initdb) != "$folder/initdb" ]]; then PATH=$folder:$PATH; else PATH=$PATH:$folder; fi
            return
        fi
    done
    conda_install postgresql=17
}

need_debian_package() {
    has "$1" && return
    [[ $EUID == 0 ]] && has apt-get || return
    say "Installing $1"
    apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes "$1" >/dev/null
}

need_browser() {
    need_debian_package chromium || has google-chrome || playwright install chromium
}

# An S3 store for the tests.
need_seaweedfs() {
    PATH=$PATH:$FOLDBACK_CACHE/seaweedfs/bin
    has weed || conda_prefix=$FOLDBACK_CACHE/seaweedfs conda_install seaweedfs
}

# shellcheck disable=SC2120 # Only a release passes an argument.
build_site() {
    cargo leptos build --frontend-only "$@" >&2
    node scripts/lib/compress-site.js "$@"
}

# Sets FOLDBACK_BINARY.
build_debug() {
    build_site
    cargo build --locked --workspace --all-targets
    FOLDBACK_BINARY=$(realpath "$CARGO_TARGET_DIR")/debug/foldback
    export FOLDBACK_BINARY
}

# The binary embeds the site, so the site is built first.
build_release() {
    need_build_tools
    say "Building Foldback"
    build_site --release
    cargo build --release --locked --package foldback
}
