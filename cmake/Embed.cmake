# Writes OUT, a source file that holds the text of FILES (paths from ROOT), for the report's page.
set(text "// Made by cmake/Embed.cmake.\n#include \"compare/page/embedded_files.hpp\"\n")
string(APPEND text "std::string_view backpressure::embedded_file(std::string_view path) {\n")
foreach(path IN LISTS FILES)
  file(READ "${ROOT}/${path}" source)
  string(APPEND text "if (path == \"${path}\") return R\"EMBEDDED_FILE(${source})EMBEDDED_FILE\";\n")
endforeach()
file(WRITE "${OUT}" "${text}return {};\n}\n")
