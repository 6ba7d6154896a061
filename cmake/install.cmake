# `cmake --install`, the CMake package for other projects, and the Debian package.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# Programs written against these must keep compiling, so the list holds what a strategy or a driver needs and no more.
set(public_headers
  cli/program.hpp
  planners/settings.hpp
  planners/strategies.hpp
  sim/core/error.hpp
  sim/core/names.hpp
  sim/cost/layer_time.hpp
  sim/cost/recompute.hpp
  sim/engine/engine.hpp
  sim/graph/task_graph.hpp
  sim/metrics/memory.hpp
  sim/metrics/metrics.hpp
  sim/models/load.hpp
  sim/models/request.hpp
  sim/network/routed_platform.hpp
  sim/plan/check.hpp
  sim/plan/plan.hpp
  sim/plan/recompute.hpp
  sim/platform/gpu_profile.hpp
  sim/platform/network.hpp
  sim/platform/platform.hpp
  sim/simulate.hpp
  sim/workload/workload.hpp)
foreach(header IN LISTS public_headers)
  get_filename_component(folder ${header} DIRECTORY)
  install(FILES ${header} DESTINATION include/bubblesim/${folder})
endforeach()

install(TARGETS bubblesim)
install(TARGETS bubblesim_sim bubblesim_planners bubblesim_study bubblesim_cli EXPORT bubblesim)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/bubblesim)
install(EXPORT bubblesim NAMESPACE bubblesim:: FILE targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(bubblesim-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/bubblesim-config.cmake cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/bubblesim-config-version.cmake
        DESTINATION ${package_folder})

# The presets are compiled in. These copies are for reading and editing.
install(DIRECTORY platforms workloads DESTINATION ${CMAKE_INSTALL_DATADIR}/bubblesim)
install(DIRECTORY scripts/bubblesim_torch DESTINATION ${CMAKE_INSTALL_DATADIR}/bubblesim/scripts
        FILES_MATCHING PATTERN *.py PATTERN __pycache__ EXCLUDE)
install(PROGRAMS scripts/profile DESTINATION ${CMAKE_INSTALL_DATADIR}/bubblesim/scripts)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The bubblesim maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "cmake, pkg-config, libsimgrid-dev, libglpk-dev, libyaml-cpp-dev, libpugixml-dev, libfmt-dev, libcsv-dev, libunistring-dev")
set(CPACK_STRIP_FILES ON)
include(CPack)
