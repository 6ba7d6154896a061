# Compiler flags, and the build accelerators that are present.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# Fused multiply-adds would make results depend on the processor.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -ffp-contract=off)
# The program holds no path of the machine that built it, which also lets checkouts share ccache's objects.
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 reports these inside std::string and std::optional (GCC bugs 105329 and 80635).
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
  if(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    # It takes every function that returns a reference and is given a temporary to return that temporary.
    add_compile_options(-Wno-dangling-reference)
  endif()
endif()
if(BUBBLESIM_SANITIZE)
  # The tests run in Debug, where nothing is inlined: two structs of one name then share a constructor, and the
  # sanitizers see it. Line tables are enough for their reports. The fuzzers need the speed of Release.
  set(CMAKE_CXX_FLAGS_DEBUG "-O0 -g1")
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1")
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
if(BUBBLESIM_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(BUBBLESIM_WERROR)
  add_compile_options(-Werror)
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Relative paths let several checkouts share the cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

# With CMAKE_UNITY_BUILD, each folder is compiled as one unit, or with BUBBLESIM_LARGE_UNITS the whole target.
function(bubblesim_group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    get_filename_component(folder ${source} DIRECTORY)
    file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${folder})
    string(MAKE_C_IDENTIFIER ${folder} group)
    if(BUBBLESIM_LARGE_UNITS)
      set(group ${target})
    endif()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
