pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(png REQUIRED IMPORTED_TARGET libpng)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(shoal-cli ${sources})
target_link_libraries(shoal-cli PRIVATE shoal::shoal PkgConfig::jansson PkgConfig::png m)
set_target_properties(shoal-cli PROPERTIES OUTPUT_NAME shoal)
