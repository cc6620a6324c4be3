file(GLOB sources CONFIGURE_DEPENDS *.c)
file(GLOB kernels CONFIGURE_DEPENDS kernels/*)

set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded_kernels.c)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${embedded} -DROOT=${CMAKE_CURRENT_SOURCE_DIR}/kernels
          "-DFILES=${kernels}" -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${kernels} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  VERBATIM)

add_executable(shoal-bench ${sources} ${embedded})
target_link_libraries(shoal-bench PRIVATE shoal::shoal Threads::Threads m)

find_package(OpenGL COMPONENTS OpenGL EGL QUIET)
if(SHOAL_WITH_GL AND TARGET OpenGL::OpenGL AND TARGET OpenGL::EGL)
  add_executable(bench-opengl peers/opengl.c ${embedded})
  target_include_directories(bench-opengl PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(bench-opengl PRIVATE OpenGL::OpenGL OpenGL::EGL)
  add_dependencies(shoal-bench bench-opengl)
endif()
