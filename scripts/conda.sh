# shellcheck shell=bash
# A compiler for old systems, from conda-forge. To be sourced after build.sh.
: "${deps:?}" "${multiarch:?}"

# from_debian PATH prints where a file of /usr is, whether its package was installed or unpacked.
from_debian() {
    if [[ -e $deps/usr/$1 ]]; then echo "$deps/usr/$1"; else echo "/usr/$1"; fi
}

# conda_install PREFIX ARGUMENT... adds packages to PREFIX.
conda_install() {
    mkdir -p "$1/conda-meta"
    micromamba install --quiet --yes --override-channels --channel conda-forge --prefix "$@"
}

# old_compiler PREFIX PACKAGE... makes PREFIX with GCC 9 for glibc 2.28, and further packages.
# That compiler sees none of the machine's headers. conda-forge has no libcsv, so Debian's is lent.
old_compiler() {
    local prefix=$1 name
    shift
    conda_install "$prefix" "gcc_impl_linux-64=9" "sysroot_linux-64=2.28" "$@"
    for name in csv.h jansson.h jansson_config.h; do
        cp "$(from_debian include/$name)" "$prefix/include"
    done
    for name in libjansson.a libcsv.a; do
        cp "$(from_debian "lib/$multiarch/$name")" "$prefix/lib"
    done
}
