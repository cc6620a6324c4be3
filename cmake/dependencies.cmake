# Finds the libraries that Shoal is built on, and gathers them in the target shoal_dependencies.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

find_path(SHOAL_XXHASH_DIR xxhash.h REQUIRED)
find_path(SHOAL_SPIRV_HEADERS_DIR spirv/unified1/spirv.h REQUIRED)
if(SHOAL_WITH_VULKAN)
  find_path(SHOAL_VOLK_DIR volk.c REQUIRED)
  find_path(SHOAL_VULKAN_DIR vulkan/vulkan_core.h REQUIRED)
endif()
if(SHOAL_WITH_GL OR SHOAL_WITH_GLES)
  find_path(SHOAL_EGL_DIR EGL/egl.h REQUIRED)
  find_path(SHOAL_GL_DIR GL/glcorearb.h REQUIRED)
endif()

find_package(SPIRV-Tools CONFIG REQUIRED)
find_package(SPIRV-Tools-opt CONFIG REQUIRED)
find_package(glslang CONFIG REQUIRED)
if(SHOAL_STATIC_SPIRV_CROSS)
  foreach(part core glsl hlsl msl cpp reflect c)
    find_package(spirv_cross_${part} CONFIG QUIET)
  endforeach()
endif()
if(SHOAL_STATIC_SPIRV_CROSS AND spirv_cross_c_FOUND)
  set(spirv_cross spirv-cross-c)
else()
  find_package(spirv_cross_c_shared CONFIG REQUIRED)
  set(spirv_cross spirv-cross-c-shared)
endif()

add_library(shoal_dependencies INTERFACE)
target_include_directories(shoal_dependencies SYSTEM INTERFACE
  ${SHOAL_XXHASH_DIR} ${SHOAL_VOLK_DIR} ${SHOAL_VULKAN_DIR} ${SHOAL_SPIRV_HEADERS_DIR}
  ${SHOAL_EGL_DIR} ${SHOAL_GL_DIR})
target_link_libraries(shoal_dependencies INTERFACE
  glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits
  SPIRV-Tools-opt ${spirv_cross} Threads::Threads ${CMAKE_DL_LIBS} m)
