file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
file(GLOB_RECURSE shaders CONFIGURE_DEPENDS *.glsl)
if(NOT SHOAL_WITH_VULKAN)
  list(FILTER sources EXCLUDE REGEX "/(backend|runtime)/vulkan/[^/]*$")
endif()
if(NOT SHOAL_WITH_GL AND NOT SHOAL_WITH_GLES)
  list(FILTER sources EXCLUDE REGEX "/(backend|runtime)/gl/[^/]*$")
endif()

set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded_shaders.c)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${embedded} -DROOT=${CMAKE_CURRENT_SOURCE_DIR}
          "-DFILES=${shaders}" -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${shaders} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  VERBATIM)

add_library(shoal_objects OBJECT ${sources} ${embedded})
target_include_directories(shoal_objects PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_compile_definitions(shoal_objects PRIVATE SHOAL_VERSION="${PROJECT_VERSION}")
foreach(backend VULKAN GL GLES)
  target_compile_definitions(shoal_objects PUBLIC
    SHOAL_WITH_${backend}=$<BOOL:${SHOAL_WITH_${backend}}>)
endforeach()
target_compile_options(shoal_objects PRIVATE -fno-semantic-interposition)
target_link_libraries(shoal_objects PUBLIC shoal_dependencies)

add_library(shoal SHARED)
add_library(shoal::shoal ALIAS shoal)
target_include_directories(shoal PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(shoal PRIVATE shoal_objects)
set_target_properties(shoal PROPERTIES
  LINKER_LANGUAGE CXX VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
# The library stays loaded, because a thread that ends calls into it to free its error message.
target_link_options(shoal PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete
                                  LINKER:-Bsymbolic-functions)

# The disk cache tells one build from another by its build ID.
target_link_options(shoal_objects INTERFACE LINKER:--build-id)

# The same code with its inner functions in reach, for tests of a single layer.
add_library(shoal_internals STATIC EXCLUDE_FROM_ALL)
target_link_libraries(shoal_internals PUBLIC shoal_objects)
set_target_properties(shoal_internals PROPERTIES LINKER_LANGUAGE CXX)
