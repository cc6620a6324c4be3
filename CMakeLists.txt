cmake_minimum_required(VERSION 3.21)

file(STRINGS include/shoal/types.h version REGEX "^#define SHOAL_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version "." version)

# C++ is enabled only to link glslang, SPIRV-Tools and SPIRV-Cross.
project(shoal VERSION ${version} DESCRIPTION "GPU compute from C" LANGUAGES C CXX)

option(SHOAL_BUILD_CLI "Build the command line" ${PROJECT_IS_TOP_LEVEL})
option(SHOAL_BUILD_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(SHOAL_BUILD_PYTHON "Build the Python extension" OFF)
option(SHOAL_INSTALL "Add the rules that install Shoal" ${PROJECT_IS_TOP_LEVEL})
option(SHOAL_WITH_VULKAN "Build the Vulkan back end" ON)
option(SHOAL_WITH_GL "Build the OpenGL back end" ON)
option(SHOAL_WITH_GLES "Build the OpenGL ES back end" ON)
option(SHOAL_STATIC_SPIRV_CROSS "Link SPIRV-Cross in, where it has static libraries" OFF)
option(SHOAL_WERROR "Treat compiler warnings as errors" OFF)
option(SHOAL_FUZZ "Build the libFuzzer targets of tests/fuzz" OFF)
set(SHOAL_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
else()
  # A parent's warnings, which may be errors, are meant for its own code.
  add_compile_options(-w)
endif()

# These hold in this folder and below, whatever a parent has set.
set(CMAKE_UNITY_BUILD OFF)
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# The static library hides its inner symbols with objcopy, which needs finished code.
if(NOT PROJECT_IS_TOP_LEVEL OR CMAKE_INTERPROCEDURAL_OPTIMIZATION OR CMAKE_C_FLAGS MATCHES -flto)
  add_compile_options(-fno-lto)
endif()

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wvla -Wstrict-prototypes -Wmissing-prototypes
                    -Wno-missing-field-initializers $<$<BOOL:${SHOAL_WERROR}>:-Werror>)
if(SHOAL_SANITIZE)
  add_compile_options(-fsanitize=${SHOAL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # Clang warns of each loop that a sanitizer's checks keep it from vectorising.
  add_compile_options($<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
  add_link_options(-fsanitize=${SHOAL_SANITIZE})
  add_library(keep_loaded OBJECT tests/keep_loaded.c)
  link_libraries($<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:keep_loaded>)
endif()

include(cmake/dependencies.cmake)
include(cmake/shoal-embed.cmake)
add_subdirectory(src)
include(cmake/static.cmake)
if(SHOAL_BUILD_CLI OR SHOAL_BUILD_TESTS)
  add_subdirectory(cli)
endif()
if(SHOAL_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(SHOAL_INSTALL)
  include(cmake/install.cmake)
endif()

if(SHOAL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
