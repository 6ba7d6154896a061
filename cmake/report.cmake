# Reports work offline, so the program carries their page, their scripts and the system's copy of D3.

file(STRINGS ${BUBBLESIM_D3} d3_version REGEX "version: ?\"3\\.5\\." LIMIT_COUNT 1)
if(NOT d3_version)
  message(FATAL_ERROR "${BUBBLESIM_D3} is not D3 3.5, which the reports are written for")
endif()
unset(d3_version)

file(GLOB report_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} cli/output/report/web/*)
bubblesim_embed(bubblesim_cli output report_files ${report_files})
bubblesim_embed(bubblesim_cli output chart_library_files ${BUBBLESIM_D3})
