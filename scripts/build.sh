# shellcheck shell=bash
# What the scripts share: the set-up and the build. To be sourced.
source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=$source_dir/build
deps=$build_dir/deps
# shellcheck source=scripts/packages.sh
. "$source_dir/scripts/packages.sh"

# libiberty reads the longest kernel names. nvcc needs g++.
LIBRARY_NEEDS=(csv.h:libcsv-dev jansson.h:libjansson-dev libiberty/demangle.h:libiberty-dev)
# shellcheck disable=SC2034
BUILD_NEEDS=(g++:g++ make:make cmake:cmake "${LIBRARY_NEEDS[@]}")

# build TARGET [CMAKE_OPTION...]
build() {
    local target=$1 tool options=()
    shift
    for tool in cmake make; do
        if ! command -v $tool >/dev/null; then
            say "roof can't be built without $tool. Install it, or load its module, and try again."
            exit 1
        fi
    done
    if [[ -e $deps/usr/lib/$multiarch/libcsv.a ]]; then
        options=(-DROOF_STATIC_LIBS=ON) # The command then runs without $deps.
    fi
    say "Building in $build_dir"
    cmake -S "$source_dir" -B "$build_dir" -DCMAKE_RULE_MESSAGES=OFF "${options[@]}" "$@"
    cmake --build "$build_dir" --target "$target" --parallel "$(nproc)"
}

# The script's opening comment is its help.
help_if_asked() {
    if [[ ${1:-} == -h || ${1:-} == --help ]]; then
        sed -n '2,/^[^#]/s/^# \?//p' "$0"
        exit 0
    fi
}
