# shellcheck shell=bash
# Fetches a maker's own build of a program.

# download_program URL SHA256 PATH_IN_ARCHIVE FOLDER. Fails, and leaves the folder as it was, unless
# the archive has that checksum and the program runs on this machine.
download_program() {
    local url=$1 checksum=$2 member=$3 folder=$4
    local unpacked problem=''
    mkdir -p "$folder"
    unpacked=$(mktemp -d "$folder/.download.XXXXXX")

    # A transfer that stalls is given up, like one that never starts.
    if ! curl --fail --silent --location --connect-timeout 10 --speed-limit 1000 --speed-time 20 \
        --output "$unpacked/archive" "$url"; then
        problem='it cannot be fetched'
    elif [[ $(sha256sum <"$unpacked/archive") != "$checksum  -" ]]; then
        problem='its checksum is not the pinned one'
    elif ! tar --extract --no-same-owner --file "$unpacked/archive" --directory "$unpacked" "$member"; then
        problem='it cannot be unpacked'
    elif ! "$unpacked/$member" --version &>/dev/null; then
        problem='it does not run on this machine'
    elif ! mv "$unpacked/$member" "$folder/"; then
        problem="it cannot be put into $folder"
    fi

    rm -rf "$unpacked"
    hash -r
    [[ -z $problem ]] && return
    echo "Cannot use $url, because $problem." >&2
    return 1
}
