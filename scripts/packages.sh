# shellcheck shell=bash
# Provides Debian or Ubuntu packages: installed for root, unpacked under $deps for anyone else.
# To be sourced, with $deps set.
: "${deps:?}"
multiarch=$(uname -m)-linux-gnu
may_install=true # A script that sets it to false has them unpacked for root too.

say() {
    printf '\n== %s\n' "$*" >&2
}

use_unpacked() {
    [[ -d $deps/usr ]] || return 0
    export PATH=$deps/bin:$PATH:$deps/usr/bin
    export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$deps/usr/lib/$multiarch
    export CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}$deps/usr
}

# An unpacked compiler needs one root that has the machine's headers and libraries beside its own.
complete_compiler() {
    local folder name
    for folder in /usr/include /usr/lib/gcc /usr/libexec/gcc "/usr/lib/$multiarch"; do
        [[ -d $folder ]] || continue
        mkdir -p "$deps$folder"
        cp -rsn "$folder/." "$deps$folder" 2>/dev/null || true # -n fails on files that it leaves.
    done
    mkdir -p "$deps/bin"
    ln -sfn /lib64 "$deps/lib64"
    for name in gcc g++ cc:gcc; do
        [[ -x $deps/usr/bin/${name#*:} ]] || continue
        printf '#!/usr/bin/env bash\nexec %q --sysroot=%q "$@"\n' "$deps/usr/bin/${name#*:}" \
            "$deps" >"$deps/bin/${name%:*}"
        chmod +x "$deps/bin/${name%:*}"
    done
}

unpack() {
    local archive apt=(apt-get -qq -o Debug::NoLocking=1 -o "Dir::State::Lists=$deps/apt/lists"
        -o "Dir::Cache=$deps/apt")
    mkdir -p "$deps"/apt/{lists,archives}/partial "$deps/usr/lib"
    ln -sfn usr/lib "$deps/lib"
    "${apt[@]}" update 2>/dev/null || true # One broken source need not stop the others.
    "${apt[@]}" install -y --download-only --no-install-recommends "$@" >/dev/null || return
    for archive in "$deps"/apt/archives/*.deb; do
        # The C library has to match the machine's loader.
        [[ $archive == */libc6_* ]] ||
            dpkg-deb --fsys-tarfile "$archive" | tar -x --keep-directory-symlink -C "$deps"
        rm "$archive"
    done
    if [[ -x $deps/usr/bin/g++ ]]; then
        complete_compiler
    fi
    use_unpacked
}

# provide NEED:PACKAGE... gets each package whose command or header file NEED is missing.
# It goes on without what it can't get: CMake then says what is left out.
provide() {
    local pair need missing=()
    for pair; do
        need=${pair%%:*}
        command -v "$need" >/dev/null || [[ -e /usr/include/$need || -e $deps/usr/include/$need ]] ||
            missing+=("${pair#*:}")
    done
    if ((${#missing[@]} == 0)); then
        return
    elif [[ ${ROOF_SETUP:-1} == 0 ]] || ! command -v apt-get >/dev/null; then
        say "Going on without these, as Debian names them: ${missing[*]}"
    elif ((EUID == 0)) && $may_install; then
        say "Installing ${missing[*]}"
        apt-get -qq update || true
        DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends \
            "${missing[@]}" >/dev/null || say "Could not install them; going on without"
    else
        say "Unpacking ${missing[*]} into $deps, which needs no root"
        unpack "${missing[@]}" || say "Could not download them; going on without"
    fi
}

use_unpacked
