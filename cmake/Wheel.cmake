# How the tree in a wheel differs from the one that `cmake --install` lays down.
if(NOT TARGET roof)
    message(FATAL_ERROR "The wheel needs the static libraries of libcsv and jansson (libcsv-dev and "
                        "libjansson-dev). To use shared ones, set CMAKE_ARGS=-DROOF_STATIC_LIBS=OFF.")
endif()

# The wheel leaves the machine that built it, so cuBLASLt is not looked for where the build had it.
if(ROOF_HAVE_NVCC)
    set_property(TARGET roof-known-work roof-peaks PROPERTY INSTALL_RPATH
                 "$ORIGIN/../../nvidia/cublas/lib" "$ORIGIN/../../nvidia/cu13/lib"
                 /usr/local/cuda/lib64)
endif()

set(ROOF_NOTICES "" CACHE PATH "A folder with the licences of the libraries that are linked in")
if(ROOF_NOTICES)
    install(DIRECTORY "${ROOF_NOTICES}/" DESTINATION "${SKBUILD_METADATA_DIR}/licenses")
endif()
