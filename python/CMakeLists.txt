# The extension shoal._native. In a build tree, this folder is then a PYTHONPATH that has `shoal`.

# It keeps to the stable ABI, so the headers of any Python from 3.11 give a module for all of them.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

file(GLOB sources CONFIGURE_DEPENDS native/*.c)
add_library(shoal_python MODULE ${sources})
target_include_directories(shoal_python SYSTEM PRIVATE ${Python_INCLUDE_DIRS})
set_target_properties(shoal_python PROPERTIES OUTPUT_NAME _native PREFIX "" SUFFIX .abi3.so
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/shoal)

if(SKBUILD)
  target_link_libraries(shoal_python PRIVATE shoal::static)
  target_link_options(shoal_python PRIVATE LINKER:--exclude-libs,ALL)
  install(TARGETS shoal_python DESTINATION shoal)
else()
  target_link_libraries(shoal_python PRIVATE shoal::shoal)
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} shoal/*.py)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/shoal)
  foreach(module IN LISTS modules)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module}
         SYMBOLIC)
  endforeach()
endif()
