# Where things are installed. Programs find each other by relative paths, so the tree can be moved.
include(GNUInstallDirs)
file(RELATIVE_PATH ROOF_BIN_TO_LIB "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(RELATIVE_PATH ROOF_BIN_TO_LIBEXEC "${CMAKE_INSTALL_FULL_BINDIR}"
     "${CMAKE_INSTALL_FULL_LIBEXECDIR}/roof")

# In a wheel the kernels' programs lie in the Python package, a fixed way from NVIDIA's packages.
if(SKBUILD)
    set(ROOF_HELPER_DESTINATION "${SKBUILD_PLATLIB_DIR}/roof/libexec")
else()
    set(ROOF_HELPER_DESTINATION "${CMAKE_INSTALL_LIBEXECDIR}/roof")
endif()
