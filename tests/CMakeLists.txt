# Each tests/AREA/test_NAME.c is a program, test_NAME. The other C files of an area are built into
# all of its programs, and those of support/ into every one.
#
# A program that includes support/device.h needs a device, and runs once for each profile of
# support/device.c. The profile is the test's label; tests with no device are labelled "host".

pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(test_support PUBLIC PkgConfig::cmocka)

set(default_device cpu)
foreach(backend gles gl vulkan)
  string(TOUPPER ${backend} option)
  if(SHOAL_WITH_${option})
    set(default_device ${backend})
    string(APPEND built_backends " ${backend}")
  endif()
endforeach()

function(shoal_add_test name program label)
  add_test(NAME ${name} COMMAND ${program})
  set(environment SHOAL_TEST_PROFILE=${label} SHOAL_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache
                  SHOAL_DEVICE=${default_device})
  list(APPEND environment ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 600 ENVIRONMENT "${environment}")
endfunction()

# Runs a program on OpenGL with all that it has, and on OpenGL ES 3.1 with nothing optional.
function(shoal_add_opengl_tests program)
  if(SHOAL_WITH_GL)
    shoal_add_test(${program}.gl ${program} gl SHOAL_DEVICE=gl SHOAL_TEST_PROFILE=full)
  endif()
  if(SHOAL_WITH_GLES)
    shoal_add_test(${program}.gles ${program} gles SHOAL_DEVICE=gles SHOAL_TEST_PROFILE=floor
                   MESA_GLES_VERSION_OVERRIDE=3.1)
  endif()
endfunction()

# Runs a program on the `cpu` device, with no Vulkan or EGL driver to be found, and on the library's
# own choice of device.
function(shoal_add_native_tests program)
  shoal_add_test(${program}.cpu ${program} cpu ${no_drivers})
  shoal_add_test(${program}.hybrid ${program} hybrid SHOAL_TEST_CYCLES=20)
endfunction()
set(no_drivers SHOAL_DEVICE= VK_ICD_FILENAMES=/nonexistent __EGL_VENDOR_LIBRARY_FILENAMES=/nonexistent)
set(tests_with_twins test_buffers test_devices test_graphs test_grids test_one_call test_profiler
                     test_streams)

file(GLOB tests CONFIGURE_DEPENDS */test_*.c)
foreach(source IN LISTS tests)
  cmake_path(GET source STEM program)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME area)
  if(NOT TARGET test_support_${area})
    file(GLOB helpers CONFIGURE_DEPENDS ${folder}/*.c)
    list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$")
    if(helpers)
      add_library(test_support_${area} STATIC ${helpers})
      target_link_libraries(test_support_${area} PUBLIC test_support shoal_internals)
    else()
      add_library(test_support_${area} INTERFACE)
      target_link_libraries(test_support_${area} INTERFACE test_support shoal_internals)
    endif()
  endif()

  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE test_support_${area})
  set_target_properties(${program} PROPERTIES LINKER_LANGUAGE CXX)

  file(STRINGS ${source} counts_allocations REGEX "^#include \"support/allocations.h\"")
  if(counts_allocations)
    target_link_options(${program} PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
  endif()

  file(STRINGS ${source} needs_device REGEX "^#include \"support/device.h\"")
  if(needs_device)
    if(SHOAL_WITH_VULKAN)
      shoal_add_test(${program}.full ${program} full)
      shoal_add_test(${program}.floor ${program} floor)
    endif()
    shoal_add_opengl_tests(${program})
    if(area STREQUAL "algorithms" OR program IN_LIST tests_with_twins)
      shoal_add_native_tests(${program})
    endif()
    # lavapipe's subgroups have a lane for each 32 bits of its vectors: 8 above, and 4 and 16 here.
    if(area STREQUAL "algorithms" AND SHOAL_WITH_VULKAN)
      set_property(TEST ${program}.full APPEND PROPERTY ENVIRONMENT LP_NATIVE_VECTOR_WIDTH=256)
      foreach(bits 128 512)
        shoal_add_test(${program}.full.${bits} ${program} full LP_NATIVE_VECTOR_WIDTH=${bits})
        set_property(TEST ${program}.full.${bits} APPEND PROPERTY LABELS widths)
      endforeach()
    endif()
    if(area STREQUAL "algorithms")
      foreach(set baseline avx2)
        shoal_add_test(${program}.cpu.${set} ${program} cpu ${no_drivers} SHOAL_CPU_ISA=${set})
      endforeach()
    endif()
  else()
    shoal_add_test(${program} ${program} host)
  endif()
endforeach()

foreach(set baseline avx2)
  shoal_add_test(test_cpu_threads.${set} test_cpu_threads host SHOAL_CPU_ISA=${set})
endforeach()

add_subdirectory(cli)
if(SHOAL_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(SHOAL_WITH_VULKAN)
  add_subdirectory(vulkan)
endif()
if(SHOAL_WITH_GL OR SHOAL_WITH_GLES)
  add_subdirectory(gl)
endif()

# Each tests/fuzz/fuzz_NAME.c is a libFuzzer target, which needs Clang.
if(SHOAL_FUZZ)
  target_compile_options(shoal_objects PRIVATE -O1 -fsanitize=fuzzer-no-link)
  file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/fuzz_*.c)
  foreach(source IN LISTS fuzzers)
    cmake_path(GET source STEM program)
    add_executable(${program} ${source})
    target_link_libraries(${program} PRIVATE shoal_internals)
    target_link_options(${program} PRIVATE -fsanitize=fuzzer)
    set_target_properties(${program} PROPERTIES LINKER_LANGUAGE CXX)
  endforeach()
endif()
