# shellcheck shell=bash
# The builds that the scripts share.

# The site that a debug build reads.
build_debug_site() {
    cargo leptos build --frontend-only --split >&2
    node scripts/lib/bundle-site.js "$CARGO_TARGET_DIR/site"
    node scripts/lib/compress-site.js "$CARGO_TARGET_DIR/site"
}

# The whole workspace is named, here and for tests, so that Cargo picks the same features each time
# and compiles each dependency once.
build_debug_server() {
    cargo build --locked --workspace --bin foldback
}

# Sets FOLDBACK_BINARY.
build_debug() {
    build_debug_site
    build_debug_server
    remember_sources
    export FOLDBACK_BINARY=$CARGO_TARGET_DIR/debug/foldback
}

# server/build.rs builds the site, as it does for `cargo install`.
build_release() {
    need_build_tools
    say "Building Foldback. Its site is built at \"foldback(build)\", which prints nothing for some minutes."
    cargo build --release --locked --package foldback
    remember_sources
}
