#include "tests/cli/report/browser.hpp"

#include <unistd.h>

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim::testing {

namespace {

Finished chromium(const Scratch& scratch, const std::string& flags, const std::string& file) {
  Finished browser =
      shell(std::string("chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync") +
            " --disable-background-networking --disable-component-update --enable-logging=stderr" +
            (geteuid() == 0 ? " --no-sandbox" : "") + " --user-data-dir=" + shell_word(scratch.path("profile")) + " " +
            flags + " " + shell_word("file://" + file));
  if (browser.status != 0 || browser.err.find(":CONSOLE") != std::string::npos)
    throw std::runtime_error("Chromium says: " + browser.err);
  return browser;
}

std::string probe_script(const std::string& probe) {
  return R"js({
    const all = (selector) => [...document.querySelectorAll(selector)];
    const texts = (selector) => all(selector).map((node) => node.textContent);
    const press = (node, key) => node.dispatchEvent(new KeyboardEvent("keydown", {key}));
    parent.postMessage(JSON.stringify((() => {)js" +
         probe + R"js(})()), "*");
  })js";
}

/// Chromium's window cannot be as narrow as a phone, so the file is shown in a frame. The answer replaces that frame,
/// with the characters escaped that the dump would turn into entities.
Json framed_answer(const std::string& name, const std::string& content, Screen screen) {
  const Scratch scratch;
  scratch.write(name, content);
  const std::string frame = R"js(<script>onmessage = ({data}) => document.body.textContent =
      "ANS" + "WER" + data.replace(/[<>&\u00a0]/g, (c) => "\\u00" + c.charCodeAt(0).toString(16)) + "ANS" + "WER";
    </script><iframe style="border: 0" height="900" width=")js" +
                            std::to_string(screen.width) + "\" src=\"" + name + "\"></iframe>";
  const std::string dump =
      chromium(scratch,
               std::string(
                   "--dump-dom --hide-scrollbars --virtual-time-budget=5000 --blink-settings=preferredColorScheme=") +
                   (screen.dark ? "0" : "1"),
               scratch.write("frame.html", frame))
          .out;
  const std::string mark = "ANSWER";
  const std::size_t first = dump.find(mark);
  if (first == std::string::npos) throw std::runtime_error("the probe gave no answer");
  return Json::parse(dump.substr(first + mark.size(), dump.rfind(mark) - first - mark.size()));
}

}  // namespace

Json inspect_page(const std::string& html, const std::string& probe, Screen screen) {
  const std::string checks = R"js(
    if (!document.body.dataset.drawn) throw new Error("the page did not finish drawing");
    if (/NaN|undefined|Infinity/.test(all("header, main").map((node) => node.innerHTML).join())) throw new Error("a figure is missing");)js";
  return framed_answer("page.html", html + "<script>" + probe_script(checks + probe) + "</script>", screen);
}

Json inspect_svg(const std::string& svg, const std::string& probe, Screen screen) {
  return framed_answer(
      "chart.svg",
      svg.substr(0, svg.rfind("</svg>")) + "<script><![CDATA[" + probe_script(probe) + "]]></script></svg>", screen);
}

std::string printed_text(const std::string& html) {
  const Scratch scratch;
  const std::string pdf = shell_word(scratch.path("page.pdf"));
  chromium(scratch, "--no-pdf-header-footer --print-to-pdf=" + pdf, scratch.write("page.html", html));
  return shell("pdftotext -raw -nopgbrk " + pdf + " -").out;
}

}  // namespace bubblesim::testing
