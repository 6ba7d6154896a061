# Read by find_package(bubblesim). Gives bubblesim::sim, bubblesim::planners and bubblesim::cli.
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
bubblesim_refuse_missing_packages()
include(${CMAKE_CURRENT_LIST_DIR}/targets.cmake)
