#include "tests/cli/report/browser.hpp"

#include <unistd.h>

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim::testing {

Json inspect_page(const std::string& html, const std::string& probe) {
  // The answer replaces the page, with the characters escaped that the dump would turn into entities.
  const std::string script = R"js(<script>{
    const all = (selector) => [...document.querySelectorAll(selector)];
    const texts = (selector) => all(selector).map((node) => node.textContent);
    if (!document.body.dataset.drawn) throw new Error("the page did not finish drawing");
    if (/NaN|undefined/.test(all("header, main").map((node) => node.innerHTML).join())) throw new Error("a figure is missing");
    const answer = JSON.stringify((() => {)js" +
                             probe + R"js(})());
    document.body.textContent = "ANSWER" + answer.replace(/[<>&]/g, (c) => "\\u00" + c.charCodeAt(0).toString(16)) + "ANSWER";
  }</script>)js";
  const Scratch scratch;
  const Finished browser =
      shell(std::string("chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync") +
            " --disable-background-networking --disable-component-update --enable-logging=stderr" +
            (geteuid() == 0 ? " --no-sandbox" : "") +
            " --window-size=1280,1000 --dump-dom --user-data-dir=" + shell_word(scratch.path("profile")) + " " +
            shell_word("file://" + scratch.write("page.html", html + script)));
  const std::string mark = "ANSWER";
  const std::size_t first = browser.out.find(mark);
  if (browser.status != 0 || browser.err.find(":CONSOLE") != std::string::npos || first == std::string::npos) {
    throw std::runtime_error("Chromium says: " + browser.err);
  }
  return Json::parse(browser.out.substr(first + mark.size(), browser.out.rfind(mark) - first - mark.size()));
}

}  // namespace bubblesim::testing
