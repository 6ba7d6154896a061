cmake_minimum_required(VERSION 3.22)
project(bubblesim VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Simulator and planner for diffusion models on GPU clusters")

option(BUBBLESIM_TESTS "Build the tests and benchmarks" OFF)
option(BUBBLESIM_WERROR "Treat compiler warnings as errors" OFF)
option(BUBBLESIM_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(BUBBLESIM_FUZZ "Build the libFuzzer targets; needs Clang and BUBBLESIM_TESTS" OFF)

option(CMAKE_UNITY_BUILD "Compile each folder as one unit, which makes a first build much faster" ON)
option(BUBBLESIM_LARGE_UNITS "Make that unit a whole library: faster still on few cores, but slow to rebuild" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(cmake/toolchain.cmake)
# A conda environment on the PATH has some of these libraries, built for a newer compiler, and they would be found before
# the system's. CMAKE_PREFIX_PATH names other places.
set(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH OFF)
include(cmake/dependencies.cmake)
unset(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH)
# Headers alone, which no installed header includes.
bubblesim_find_package(Boost libboost-graph-dev CONFIG)
bubblesim_find_package(nlohmann_json nlohmann-json3-dev)
bubblesim_find_package(CLI11 libcli11-dev)
find_file(BUBBLESIM_D3 d3.min.js PATHS /usr/share /usr/local/share PATH_SUFFIXES javascript/d3 NO_DEFAULT_PATH
          DOC "D3 3.5, minified")
bubblesim_need(BUBBLESIM_D3 libjs-d3)
bubblesim_refuse_missing_packages()
include(cmake/embed.cmake)

# Every source file below a folder belongs to that folder's library.
function(bubblesim_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/cli/main\\.cpp$")
  add_library(bubblesim_${name} STATIC ${sources})
  add_library(bubblesim::${name} ALIAS bubblesim_${name})
  set_target_properties(bubblesim_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(bubblesim_${name} PUBLIC cxx_std_20)
  target_include_directories(bubblesim_${name} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:include/bubblesim>)
  bubblesim_group_by_folder(bubblesim_${name} ${sources})
endfunction()

bubblesim_library(sim)
file(GLOB_RECURSE presets CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} platforms/* workloads/*)
bubblesim_embed(bubblesim_sim "inline core" preset_files ${presets})
target_link_libraries(bubblesim_sim
  PUBLIC fmt::fmt Threads::Threads $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
  PRIVATE PkgConfig::SimGrid $<BUILD_INTERFACE:Boost::headers> ${BUBBLESIM_YAML} pugixml::pugixml
          ${CSV_LIBRARY} ${UNISTRING_LIBRARY})

bubblesim_library(planners)
target_link_libraries(bubblesim_planners PUBLIC bubblesim_sim PRIVATE ${GLPK_LIBRARY})

bubblesim_library(study)
bubblesim_embed(bubblesim_study validate vocabulary_files study/validate/vocabulary.csv)
target_link_libraries(bubblesim_study PUBLIC bubblesim_planners)

bubblesim_library(cli)
target_link_libraries(bubblesim_cli PUBLIC bubblesim_study PRIVATE $<BUILD_INTERFACE:CLI11::CLI11>)
include(cmake/report.cmake)
set_source_files_properties(cli/frame/command_line.cpp PROPERTIES
  COMPILE_DEFINITIONS BUBBLESIM_VERSION="${PROJECT_VERSION}")

add_executable(bubblesim cli/main.cpp)
target_link_libraries(bubblesim PRIVATE bubblesim_cli)

if(SKBUILD)
  install(TARGETS bubblesim DESTINATION bubblesim/bin)
else()
  include(cmake/install.cmake)
endif()

if(BUBBLESIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
