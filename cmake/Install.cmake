# What `cmake --install` lays down, and the target "product": everything but the tests.
add_custom_target(product)

if(TARGET roof)
    add_dependencies(product roof)
    install(TARGETS roof DESTINATION "${CMAKE_INSTALL_BINDIR}")
    install(FILES completion/roof.bash RENAME roof
            DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
    install(FILES completion/roof.zsh RENAME _roof
            DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/site-functions")
endif()
if(TARGET roof_collector)
    add_dependencies(product roof_collector)
    install(TARGETS roof_collector DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()
if(ROOF_HAVE_NVCC)
    add_dependencies(product vector_add roof-known-work roof-peaks)
    install(TARGETS vector_add DESTINATION "${CMAKE_INSTALL_BINDIR}")
    install(TARGETS roof-known-work roof-peaks DESTINATION "${ROOF_HELPER_DESTINATION}")
endif()

install(DIRECTORY docs/man/ DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" FILES_MATCHING PATTERN *.1)
install(DIRECTORY docs/man/ DESTINATION "${CMAKE_INSTALL_MANDIR}/man7" FILES_MATCHING PATTERN *.7)
install(DIRECTORY docs examples DESTINATION "${CMAKE_INSTALL_DOCDIR}"
        PATTERN man EXCLUDE PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)
install(FILES LICENSE README.md DESTINATION "${CMAKE_INSTALL_DOCDIR}" OPTIONAL)

# find_package(roof) gives roof::roof, which is the header alone.
set(package "${CMAKE_INSTALL_DATADIR}/cmake/roof")
add_library(roof_header INTERFACE)
set_target_properties(roof_header PROPERTIES EXPORT_NAME roof)
install(DIRECTORY include/roof DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(TARGETS roof_header EXPORT roof INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT roof NAMESPACE roof:: FILE roof-config.cmake DESTINATION "${package}")
include(CMakePackageConfigHelpers)
write_basic_package_version_file(roof-config-version.cmake COMPATIBILITY SameMajorVersion
                                 ARCH_INDEPENDENT)
install(FILES "${PROJECT_BINARY_DIR}/roof-config-version.cmake" DESTINATION "${package}")
