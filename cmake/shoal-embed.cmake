# shoal_embed(TARGET FILE...) builds the text of WGSL or GLSL files into a program, so that it runs
# from any folder. For blur.wgsl, `#include "blur.wgsl.h"` defines the string `blur_wgsl`.
function(shoal_embed target)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}-kernels)
  target_include_directories(${target} PRIVATE ${folder})
  foreach(path IN LISTS ARGN)
    get_filename_component(path "${path}" ABSOLUTE)
    get_filename_component(name "${path}" NAME)
    string(MAKE_C_IDENTIFIER "${name}" symbol)
    file(READ "${path}" bytes HEX)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
    # Written now, and not by the build, so that editors and linters find it.
    file(CONFIGURE OUTPUT "${folder}/${name}.h"
         CONTENT "#pragma once\nstatic const char ${symbol}[] = {${bytes}0};\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
  endforeach()
endfunction()
