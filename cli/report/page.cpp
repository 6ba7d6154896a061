#include "cli/report/page.hpp"

#include <span>

#include "sim/core/embedded.hpp"
#include "sim/core/error.hpp"

namespace bubblesim {

// Defined by cmake/report.cmake.
std::span<const EmbeddedFile> report_files();
std::span<const EmbeddedFile> chart_library_files();

namespace {

std::string_view web_file(std::string_view name) {
  const std::string path = "cli/report/web/" + std::string(name);
  for (const EmbeddedFile& file : report_files()) {
    if (file.path == path) return file.text;
  }
  broken_invariant("a file of the report was not embedded");
}

/// JSON that cannot end the script element that holds it. Only its strings can contain these characters.
std::string inert_json(const Json& data) {
  std::string text;
  for (const char c : json_text(data, -1)) {
    if (c == '<') {
      text += "\\u003c";
    } else if (c == '>') {
      text += "\\u003e";
    } else {
      text += c;
    }
  }
  return text;
}

void fill_slot(std::string& page, std::string_view slot, std::string_view content) {
  page.replace(page.find(slot), slot.size(), content);
}

}  // namespace

std::string report_page(const Json& data, std::initializer_list<std::string_view> scripts) {
  std::string code(web_file("format.js"));
  code += web_file("parts.js");
  for (const std::string_view script : scripts) code += web_file(script);

  std::string page(web_file("page.html"));
  fill_slot(page, "/*STYLE*/", web_file("style.css"));
  fill_slot(page, "/*LIBRARY*/", chart_library_files().front().text);
  fill_slot(page, "/*CODE*/", code);
  // Last, so that a name in the data is never taken for a slot.
  fill_slot(page, "/*DATA*/", inert_json(data));
  return page;
}

}  // namespace bubblesim
