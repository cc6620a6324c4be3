# A program as an application writes it: its own Vulkan calls, the loader and the shared library.
find_package(Vulkan REQUIRED)

add_executable(test_vulkan_host adoption.c host.c)
target_link_libraries(test_vulkan_host PRIVATE test_support shoal::shoal Vulkan::Vulkan)
foreach(profile full floor)
  shoal_add_test(test_vulkan_host.${profile} test_vulkan_host ${profile})
endforeach()
