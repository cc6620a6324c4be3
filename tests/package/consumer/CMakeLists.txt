# A user's project. It finds an installed Shoal, or with -DURL fetches it.
cmake_minimum_required(VERSION 3.21)
project(consumer C)

# Settings of its own, which Shoal must neither break under nor change.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libraries)
add_compile_options(-Wall -Wextra -Wconversion -Wpedantic -Werror)

if(URL)
  include(FetchContent)
  FetchContent_Declare(shoal GIT_REPOSITORY ${URL} GIT_TAG main)
  FetchContent_MakeAvailable(shoal)
else()
  find_package(shoal 0.1 REQUIRED)
endif()

add_executable(shared main.c)
target_link_libraries(shared PRIVATE shoal::shoal)
add_executable(static main.c)
target_link_libraries(static PRIVATE shoal::static)
