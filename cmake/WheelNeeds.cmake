# What a build under pip takes from elsewhere than the machine.

# NVIDIA's packages, which pyproject.toml requires, are in a folder on this path.
list(TRANSFORM CMAKE_PREFIX_PATH APPEND /nvidia OUTPUT_VARIABLE ROOF_FETCHED_TOOLKITS)
# They are removed after the build, so no program may remember where their CUPTI was.
set(ROOF_CUPTI_LIBRARY "" CACHE FILEPATH "" FORCE)

# pip has no packages of libcsv and jansson, and its users may have no root.
execute_process(COMMAND "${PROJECT_SOURCE_DIR}/scripts/unpack-libraries" "${PROJECT_BINARY_DIR}/deps")
list(APPEND CMAKE_PREFIX_PATH "${PROJECT_BINARY_DIR}/deps/usr")
