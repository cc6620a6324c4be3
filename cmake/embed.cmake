# Writes OUTPUT, a C file that holds each of FILES as a snippet named by its path under ROOT.

set(arrays "")
set(rows "")
foreach(file IN LISTS FILES)
  file(RELATIVE_PATH name ${ROOT} ${file})
  string(MAKE_C_IDENTIFIER ${name} symbol)
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND arrays "static const unsigned char ${symbol}[] = {${bytes}0};\n")
  string(APPEND rows "    {\"${name}\", (const char *)${symbol}},\n")
endforeach()
list(LENGTH FILES count)

file(WRITE ${OUTPUT} "#include <shoal/module.h>

${arrays}
const shoal_snippet embedded_shaders[] = {
${rows}};
const size_t embedded_shader_count = ${count};
")
