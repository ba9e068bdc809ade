# shellcheck shell=bash
# Lets checkouts take turns with one build folder.
#
# Cargo judges by file times. To it, a fresh clone has changed everywhere, and an older checkout has
# not changed at all. So a checkout that takes the folder over gives its files the time now. After
# a build, a script may keep a copy of the sources. A fresh clone at the same path gives its unchanged
# files that copy's times.

SOURCES=(.cargo .sqlx Cargo.lock Cargo.toml app clippy.toml frontend migrations package-lock.json
    public scripts server skills style)

remember_sources() {
    local copy=$CARGO_TARGET_DIR/sources
    rm -rf "$copy" "$copy.new"
    mkdir "$copy.new"
    cp -a "${SOURCES[@]}" "$copy.new"
    pwd -P >"$copy.new/checkout-path"
    mv "$copy.new" "$copy"
}

# Whether the copy was made at this path, and nothing was built since.
copy_is_current() {
    local copy=$CARGO_TARGET_DIR/sources
    # Tests find their files by a path that is compiled into them, and Cargo does not notice a new one.
    cmp --silent <(pwd -P) "$copy/checkout-path" || return
    [[ -z $(cd "$CARGO_TARGET_DIR" && find . -path '*foldback*' -newer sources -print -quit) ]]
}

restore_unchanged_times() {
    local path copied
    find "${SOURCES[@]}" -print0 | while IFS= read -r -d '' path; do
        copied=$CARGO_TARGET_DIR/sources/$path
        if [[ -d $path && -d $copied ]]; then
            [[ $(ls -A "$path") == "$(ls -A "$copied")" ]] || continue
        else
            cmp --silent "$path" "$copied" || continue
        fi
        touch -r "$copied" "$path"
    done
}

take_over_build_folder() {
    local this_checkout last_user=$CARGO_TARGET_DIR/last-checkout is_fresh=false
    # Any other checkout may have builds elsewhere, which earlier times would make look current.
    [[ -d target ]] || is_fresh=true
    mkdir -p target "$CARGO_TARGET_DIR"
    # The path alone would not tell a checkout from a later clone in its place.
    [[ -f target/checkout-id ]] || echo "$RANDOM$RANDOM" >target/checkout-id
    this_checkout="$(pwd -P) $(<target/checkout-id)"
    [[ -f $last_user && $(<"$last_user") == "$this_checkout" ]] && return

    find "${SOURCES[@]}" -exec touch {} +
    if $is_fresh && copy_is_current; then restore_unchanged_times; fi
    echo "$this_checkout" >"$last_user"
}
