# Run at build time, with ROOT, OUT, STRATEGIES and EMBEDDED. It writes
# - strategies.hpp, which declares each strategy's download_all, so that a strategy needs no header;
# - embedded_files.cpp, the text of the files that the report shows or is made of.

# An unchanged file keeps its date, so that nothing that includes it is rebuilt.
function(write name text)
  file(WRITE "${OUT}/${name}.new" "// Made by cmake/Generate.cmake.\n${text}")
  file(COPY_FILE "${OUT}/${name}.new" "${OUT}/${name}" ONLY_IF_DIFFERENT)
endfunction()

set(text "#pragma once\n#include <backpressure/batch.hpp>\n#include \"common/world/clock.hpp\"\n")
foreach(path IN LISTS STRATEGIES)
  file(READ "${ROOT}/${path}" source)
  if(NOT source MATCHES "\n([A-Za-z]+ download_all\\([^)]*\\))")
    continue()
  endif()
  set(signature "${CMAKE_MATCH_1}")
  string(FIND "${source}" "${signature}" position)
  string(SUBSTRING "${source}" 0 ${position} before)
  string(REGEX MATCHALL "namespace backpressure[A-Za-z0-9_:]* {" namespaces "${before}")
  if(NOT namespaces)
    message(FATAL_ERROR "${path}: put download_all in `namespace backpressure::NAME {`.")
  endif()
  list(GET namespaces -1 namespace)
  string(APPEND text "${namespace} ${signature}; }  // NOLINT\n")
endforeach()
write(strategies.hpp "${text}")

set(text "#include \"compare/embedded_files.hpp\"\n")
string(APPEND text "std::string_view backpressure::embedded_file(std::string_view path) {\n")
foreach(path IN LISTS STRATEGIES EMBEDDED)
  file(READ "${ROOT}/${path}" source)
  string(APPEND text "if (path == \"${path}\") return R\"EMBEDDED_FILE(${source})EMBEDDED_FILE\";\n")
endforeach()
write(embedded_files.cpp "${text}return {};\n}\n")
file(TOUCH "${OUT}/stamp")
