# shellcheck shell=bash
# Paperclip itself, as a peer for tests and benchmarks.

readonly PAPERCLIP_VERSION=2026.916.1

# Sets PEER_FOLDER. Paperclip needs Node.js 24, which is kept apart from the one that builds the site.
need_paperclip() {
    export PEER_FOLDER=$FOLDBACK_CACHE/paperclip
    [[ -x $PEER_FOLDER/node/bin/node ]] || conda_prefix=$PEER_FOLDER/node conda_install nodejs=24
    if ! grep --quiet --no-messages "\"paperclipai\": \".*$PAPERCLIP_VERSION" "$PEER_FOLDER/package.json"; then
        say "Installing Paperclip $PAPERCLIP_VERSION (1.4 GB)"
        PATH=$PEER_FOLDER/node/bin:$PATH npm install --prefix "$PEER_FOLDER" --ignore-scripts --no-audit --no-fund --silent \
            "paperclipai@$PAPERCLIP_VERSION" >&2
    fi
}
