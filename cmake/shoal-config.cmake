include(${CMAKE_CURRENT_LIST_DIR}/shoal-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/shoal-embed.cmake)
