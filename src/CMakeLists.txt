file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
file(GLOB_RECURSE shaders CONFIGURE_DEPENDS *.glsl)
if(NOT SHOAL_WITH_VULKAN)
  list(FILTER sources EXCLUDE REGEX "/(backend|runtime)/vulkan/[^/]*$")
endif()
if(NOT SHOAL_WITH_GL AND NOT SHOAL_WITH_GLES)
  list(FILTER sources EXCLUDE REGEX "/(backend|runtime)/gl/[^/]*$")
endif()

# Each algorithms/NAME/loops.c is built for every instruction set of base/isa.h and both sizes of
# element. They are optimised in a debug build too, or tests of the `cpu` device would crawl.
file(GLOB loops CONFIGURE_DEPENDS algorithms/*/loops.c)
list(REMOVE_ITEM sources ${loops})
set(instruction_sets baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  list(APPEND instruction_sets avx2 avx512)
endif()
set(flags_avx2 -mavx2 -mbmi -mbmi2 -mpopcnt)
set(flags_avx512 ${flags_avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512)
foreach(set IN LISTS instruction_sets)
  foreach(bits 32 64)
    set(target shoal_loops_${set}_${bits})
    add_library(${target} OBJECT ${loops})
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include .)
    target_compile_definitions(${target} PRIVATE LOOPS_ISA=${set} WORD_BITS=${bits})
    target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Unoptimized>>:-O3> -g1
                           -ffp-contract=off -fno-trapping-math ${flags_${set}})
    list(APPEND loop_objects $<TARGET_OBJECTS:${target}>)
  endforeach()
endforeach()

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
# Without contraction, a kernel's constants are the same on hosts with and without a fused
# multiply-add.
target_compile_options(shoal_objects PRIVATE -fno-semantic-interposition -ffp-contract=off)
add_library(shoal_loops STATIC ${loop_objects})
target_link_libraries(shoal_objects PUBLIC shoal_loops shoal_dependencies)

add_library(shoal SHARED)
add_library(shoal::shoal ALIAS shoal)
target_include_directories(shoal PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(shoal PRIVATE shoal_objects)
set_target_properties(shoal PROPERTIES
  LINKER_LANGUAGE CXX VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
# The library stays loaded, because a thread that ends calls into it to free its error message.
target_link_options(shoal PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions
                                  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)

# The disk cache tells one build from another by its build ID.
target_link_options(shoal_objects INTERFACE LINKER:--build-id)

# The same code with its inner functions in reach, for tests of a single layer.
add_library(shoal_internals STATIC EXCLUDE_FROM_ALL)
target_link_libraries(shoal_internals PUBLIC shoal_objects)
set_target_properties(shoal_internals PROPERTIES LINKER_LANGUAGE CXX)
