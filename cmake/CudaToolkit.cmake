# Finds nvcc and the CUDA, CUPTI and NVTX headers. Nothing is linked: the collector loads CUPTI and
# the driver at run time.
#
# ROOF_TOOLKIT        in:  a toolkit, a conda or Python environment, or pip's "nvidia" folder, to
#                          search first; what it lacks is taken from the next place
# ROOF_NVCC           in:  OFF to build no CUDA programs
# ROOF_FETCHED_TOOLKITS
#                     in:  folders whose headers serve if neither that toolkit nor nvcc's has them
# ROOF_HAVE_CUPTI     out: the target roof_cuda_headers exists
# ROOF_CUPTI_LIBRARY  out: the CUPTI beside those headers, the last resort at run time
# ROOF_HAVE_NVCC      out: ROOF_NVCC can compile the kernels, with its own ROOF_NVCC_INCLUDE
set(ROOF_TOOLKIT "" CACHE PATH "The CUDA toolkit to build with")
if(ROOF_TOOLKIT AND NOT IS_DIRECTORY "${ROOF_TOOLKIT}")
    message(FATAL_ERROR "ROOF_TOOLKIT names ${ROOF_TOOLKIT}, which is not a folder")
endif()

# What was found for another toolkit must not stay.
if(DEFINED ROOF_TOOLKIT_SEARCHED AND NOT ROOF_TOOLKIT_SEARCHED STREQUAL ROOF_TOOLKIT)
    get_cmake_property(found CACHE_VARIABLES)
    list(FILTER found INCLUDE REGEX "^ROOF_(NVCC|.*_INCLUDE|.*_LIBRARY.*)$")
    foreach(name IN LISTS found)
        if(${name})
            unset(${name} CACHE)
        endif()
    endforeach()
endif()
set(ROOF_TOOLKIT_SEARCHED "${ROOF_TOOLKIT}" CACHE INTERNAL "")

# The folders under the given roots that may hold bin, include and lib.
function(roof_toolkit_folders variable)
    set(target "${CMAKE_SYSTEM_PROCESSOR}-linux")
    set(folders "")
    foreach(root IN LISTS ARGN)
        list(APPEND folders "${root}" "${root}/extras/CUPTI")
        if(target STREQUAL "aarch64-linux") # Arm servers; the plain name is Jetson's.
            list(APPEND folders "${root}/targets/sbsa-linux")
        endif()
        list(APPEND folders "${root}/targets/${target}")
        file(GLOB environments "${root}/lib/python3*/site-packages/nvidia")
        foreach(wheels IN ITEMS "${root}" LISTS environments)
            foreach(wheel cu13 cuda_cupti cuda_runtime cuda_nvcc nvtx)
                list(APPEND folders "${wheels}/${wheel}")
            endforeach()
        endforeach()
    endforeach()
    set(${variable} "${folders}" PARENT_SCOPE)
endfunction()

# An active conda environment sets CMAKE_PREFIX_PATH, which would come before every hint.
set(hints_first NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH)
roof_toolkit_folders(named ${ROOF_TOOLKIT} $ENV{CUDA_HOME} $ENV{CUDA_PATH})
roof_toolkit_folders(usual $ENV{CONDA_PREFIX} /usr/local/cuda /opt/cuda $ENV{VIRTUAL_ENV})

find_program(ROOF_NVCC nvcc HINTS ${named} PATHS ${usual} PATH_SUFFIXES bin ${hints_first})
set(beside_nvcc "")
if(ROOF_NVCC)
    get_filename_component(nvcc_path "${ROOF_NVCC}" REALPATH)
    get_filename_component(nvcc_root "${nvcc_path}/../.." ABSOLUTE)
    roof_toolkit_folders(beside_nvcc "${nvcc_root}")
    find_path(ROOF_NVCC_INCLUDE cuda_runtime_api.h HINTS ${beside_nvcc} ${named} ${usual}
              PATH_SUFFIXES include ${hints_first})
endif()

roof_toolkit_folders(fetched ${ROOF_FETCHED_TOOLKITS})
set(search HINTS ${named} ${beside_nvcc} ${fetched} ${usual} ${hints_first})
find_path(ROOF_CUPTI_INCLUDE cupti_activity.h ${search} PATH_SUFFIXES include)
find_path(ROOF_CUDA_INCLUDE cuda.h ${search} PATH_SUFFIXES include)
# cupti.h needs these, and pip has them in another wheel than cuda.h.
find_path(ROOF_CRT_INCLUDE crt/host_defines.h ${search} PATH_SUFFIXES include)
find_path(ROOF_NVTX_INCLUDE nvtx3/nvToolsExt.h ${search} PATH_SUFFIXES include)
find_library(ROOF_CUPTI_LIBRARY NAMES cupti libcupti.so.13 libcupti.so.12 NAMES_PER_DIR
             HINTS "${ROOF_CUPTI_INCLUDE}/.." NO_DEFAULT_PATH
             PATH_SUFFIXES lib64 "lib/${CMAKE_LIBRARY_ARCHITECTURE}" lib)

if(ROOF_CUPTI_INCLUDE AND ROOF_CUDA_INCLUDE AND ROOF_CRT_INCLUDE AND ROOF_NVTX_INCLUDE)
    set(ROOF_HAVE_CUPTI ON)
    add_library(roof_cuda_headers INTERFACE)
    target_include_directories(roof_cuda_headers SYSTEM INTERFACE "${ROOF_CUPTI_INCLUDE}"
                               "${ROOF_CUDA_INCLUDE}" "${ROOF_CRT_INCLUDE}" "${ROOF_NVTX_INCLUDE}")
    message(STATUS "CUPTI headers: ${ROOF_CUPTI_INCLUDE}")
else()
    message(WARNING "libroof.so is not built: the CUDA, CUPTI or NVTX headers are missing. "
                    "Name a toolkit with -DROOF_TOOLKIT=DIR, or pass -DROOF_CUDA=OFF.")
endif()

if(ROOF_HAVE_CUPTI AND ROOF_NVCC AND ROOF_NVCC_INCLUDE)
    set(ROOF_HAVE_NVCC ON)
elseif(ROOF_HAVE_CUPTI)
    message(STATUS "No nvcc: vector_add, the examples, roof peaks and roof selftest are left out")
endif()
