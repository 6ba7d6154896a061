# The libraries that bubblesim links, for its own build and for projects that use it. scripts/packages.sh lists their
# Debian packages.

find_package(PkgConfig REQUIRED)
pkg_check_modules(SimGrid REQUIRED IMPORTED_TARGET simgrid)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(pugixml REQUIRED)
find_library(GLPK_LIBRARY glpk REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(UNISTRING_LIBRARY unistring REQUIRED)

find_package(yaml-cpp REQUIRED)
if(TARGET yaml-cpp::yaml-cpp)
  set(BUBBLESIM_YAML yaml-cpp::yaml-cpp)
else()
  set(BUBBLESIM_YAML yaml-cpp)
endif()
