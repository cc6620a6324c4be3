# The static library. Shoal's inner functions have no prefix, and hidden visibility means nothing
# inside an archive, so its objects are linked into one, in which only shoal_* stays global.

# Appends to `shoal_link_flags` what it takes to link `item`, with each library after its users.
function(shoal_append_link_flags item)
  string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" item "${item}")
  set(flags "")
  set(needs "")
  if(TARGET ${item})
    get_property(needs TARGET ${item} PROPERTY INTERFACE_LINK_LIBRARIES)
    get_property(type TARGET ${item} PROPERTY TYPE)
    if(NOT type STREQUAL "INTERFACE_LIBRARY")
      get_property(file TARGET ${item} PROPERTY LOCATION)
      cmake_path(GET file PARENT_PATH folder)
      cmake_path(GET file FILENAME name)
      string(REGEX REPLACE "^lib(.*)\\.(a|so[.0-9]*)$" "-l\\1" flags ${name})
      if(NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
        list(PREPEND shoal_link_flags -L${folder})
      endif()
    endif()
  elseif(item MATCHES "^[-/]")
    set(flags ${item})
  else()
    set(flags -l${item})
  endif()
  list(REMOVE_ITEM shoal_link_flags "${flags}")
  list(APPEND shoal_link_flags ${flags})
  foreach(need IN LISTS needs)
    shoal_append_link_flags(${need})
  endforeach()
  set(shoal_link_flags ${shoal_link_flags} PARENT_SCOPE)
endfunction()

# Plain flags, with the C++ runtime among them, serve pkg-config and projects that enable only C.
set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM runtime ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
set(shoal_link_flags "")
foreach(item shoal_dependencies ${runtime})
  shoal_append_link_flags(${item})
endforeach()
list(REMOVE_DUPLICATES shoal_link_flags)
list(APPEND shoal_link_flags -Wl,--build-id -Wl,-z,nodelete)

set(prelinked ${PROJECT_BINARY_DIR}/shoal.o)
add_custom_command(OUTPUT ${prelinked}
  COMMAND ${CMAKE_LINKER} -r -o ${prelinked} $<TARGET_OBJECTS:shoal_objects>
          $<TARGET_FILE:shoal_loops>
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=shoal_* ${prelinked}
  DEPENDS shoal_loops shoal_objects $<TARGET_OBJECTS:shoal_objects>
  COMMAND_EXPAND_LISTS VERBATIM)

add_library(shoal_static STATIC ${prelinked})
add_library(shoal::static ALIAS shoal_static)
target_include_directories(shoal_static PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(shoal_static INTERFACE ${shoal_link_flags})
set_target_properties(shoal_static PROPERTIES
  OUTPUT_NAME shoal EXPORT_NAME static LINKER_LANGUAGE C)
