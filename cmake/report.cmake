# Reports work offline, so the program carries their page, their scripts and the system's copy of D3.

find_file(BUBBLESIM_D3 d3.min.js PATHS /usr/share /usr/local/share PATH_SUFFIXES javascript/d3 NO_DEFAULT_PATH
          DOC "D3 3.5, minified")
if(NOT BUBBLESIM_D3)
  message(FATAL_ERROR "D3 3.5 is missing. Install libjs-d3, or pass -DBUBBLESIM_D3=/path/to/d3.min.js")
endif()
file(STRINGS ${BUBBLESIM_D3} d3_version REGEX "version: ?\"3\\.5\\." LIMIT_COUNT 1)
if(NOT d3_version)
  message(FATAL_ERROR "${BUBBLESIM_D3} is not D3 3.5, which the reports are written for")
endif()
unset(d3_version)

file(GLOB report_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} cli/output/report/web/*)
bubblesim_embed(bubblesim_cli output report_files ${report_files})
bubblesim_embed(bubblesim_cli output chart_library_files ${BUBBLESIM_D3})
