# shellcheck shell=bash
# The real engines, for tests. Needs FOLDBACK_BINARY.

# Installs them as an operator would, and sets FOLDBACK_TEST_ENGINES.
need_engines() {
    local name
    for name in claude codex gemini opencode; do
        "$FOLDBACK_BINARY" --data-dir "$FOLDBACK_CACHE/peers" engine install "$name" >&2
    done
    export FOLDBACK_TEST_ENGINES=$FOLDBACK_CACHE/peers/engines
}

# Runs a command with no network but loopback, and none of the caller's keys or settings.
without_network() {
    local kept=(PATH="$PATH" FOLDBACK_CACHE="$FOLDBACK_CACHE" FOLDBACK_BINARY="$FOLDBACK_BINARY"
        FOLDBACK_TEST_ENGINES="$FOLDBACK_TEST_ENGINES")
    env -i "${kept[@]}" bwrap --dev-bind / / --unshare-net --die-with-parent -- "$@"
}
