# The libraries that bubblesim links. scripts/packages lists their Debian packages.

find_package(PkgConfig REQUIRED)
pkg_check_modules(SimGrid REQUIRED IMPORTED_TARGET simgrid)
find_package(Boost REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(CLI11 REQUIRED)
find_library(GLPK_LIBRARY glpk REQUIRED)

find_package(yaml-cpp REQUIRED)
if(TARGET yaml-cpp::yaml-cpp)
  set(BUBBLESIM_YAML yaml-cpp::yaml-cpp)
else()
  set(BUBBLESIM_YAML yaml-cpp)
endif()
