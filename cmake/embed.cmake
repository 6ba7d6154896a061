# Compiles data files into a library, so that the program works from any directory.
#
#   bubblesim_embed(TARGET NAMESPACE FUNCTION FILE...)
#
# defines `std::span<const EmbeddedFile> bubblesim::NAMESPACE::FUNCTION()` (sim/core/embedded.hpp). Each FILE is
# absolute or relative to the project, and is listed under the path given.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(bubblesim_embed target namespace function)
    set(output ${PROJECT_BINARY_DIR}/embedded/${function}.cpp)
    set(inputs "")
    foreach(file IN LISTS ARGN)
      get_filename_component(path ${file} ABSOLUTE BASE_DIR ${PROJECT_SOURCE_DIR})
      list(APPEND inputs ${path})
    endforeach()
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} "-DNAMESPACE=${namespace}" -DFUNCTION=${function} "-DFILES=${ARGN}"
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      DEPENDS ${inputs} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      COMMENT "Embedding ${function}"
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
    set_source_files_properties(${output} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
  endfunction()
  return()
endif()

set(rows "")
list(LENGTH FILES count)
foreach(file IN LISTS FILES)
  file(READ ${file} text)
  string(APPEND rows "{\"${file}\", R\"embedded_file(${text})embedded_file\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include <array>
#include \"sim/core/embedded.hpp\"
namespace bubblesim::${NAMESPACE} {
std::span<const EmbeddedFile> ${FUNCTION}() {
using namespace std::literals;
static const std::array<EmbeddedFile, ${count}> files{{\n${rows}}};
return files;
}
}
")
