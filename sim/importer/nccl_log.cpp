#include "sim/importer/nccl_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/core/limits.hpp"
#include "sim/core/text.hpp"
#include "sim/importer/nccl_algorithms.hpp"
#include "sim/importer/nccl_rows.hpp"
#include "sim/importer/nccl_run.hpp"

namespace bubblesim::importer {
namespace {

constexpr double busbw_tolerance = 3 * printed_error;

bool has_parts(NcclTest test) {
  return test == NcclTest::all_gather || test == NcclTest::reduce_scatter || test == NcclTest::alltoall;
}

/// How far the row's busbw is from what `test` prints for a group of `ranks`.
double busbw_error(const PrintedRow& row, NcclTest test, int ranks) {
  const double others = 1 - 1.0 / ranks;
  const double factor = test == NcclTest::all_reduce ? 2 * others : has_parts(test) ? others : 1;
  return std::abs(row.algbw * factor - row.busbw);
}

/// The tests that print such a row. Old layouts leave out the operation, or name one that the test does not use.
std::vector<NcclTest> tests_printing(const PrintedRow& row) {
  using enum NcclTest;
  if (row.parts >= 2) {
    if (row.rooted) return {};
    return {row.reduces ? reduce_scatter : all_gather, alltoall};
  }
  const bool same_bandwidths = busbw_error(row, sendrecv, 2) <= busbw_tolerance;
  if (row.rooted) return same_bandwidths ? std::vector{row.reduces ? reduce : broadcast} : std::vector<NcclTest>{};
  if (!row.reduces) return same_bandwidths ? std::vector{sendrecv} : std::vector<NcclTest>{};
  return same_bandwidths ? std::vector{all_reduce, sendrecv} : std::vector{all_reduce};
}

std::string program_name(NcclTest test) { return name_of(nccl_test_names, test) + "_perf"; }

class LogReader {
 public:
  LogReader(const std::vector<PastedLine>& lines, const std::string& file, int gpus_per_node)
      : run_(read_nccl_run(lines)), rows_(read_nccl_rows(lines, file)), gpus_per_node_(gpus_per_node) {
    log_.file = file;
    if (rows_.empty()) {
      throw InputError({file, lines.empty() ? 1 : lines.back().number},
                       "there is no row of size, count, type and time here; paste the output of all_reduce_perf or "
                       "another of nccl-tests");
    }
    fastest_ = *std::ranges::max_element(rows_, {}, &PrintedRow::algbw);
  }

  NcclLog read() {
    for (const auto& [rank, listed] : run_.listed) groups_.try_emplace(listed.group, groups_.size());
    const int groups = std::max(1, static_cast<int>(groups_.size()));
    const int listed = run_.listed.empty() ? 0 : run_.listed.rbegin()->first + 1;
    if (fastest_.busbw == 0 && fastest_.algbw > busbw_tolerance) refuse_one_gpu();
    const int stated = std::max(listed, groups == 1 ? launched_ranks() : 0) / groups;
    log_.test = identify_test(stated);
    const int size = group_size(stated, listed / groups);
    if (size < 2) refuse_one_gpu();
    log_.ranks = size * groups;
    log_.bus_rate = 1e9 * fastest_.busbw;
    read_rows(size);
    read_hosts();
    if (groups > 1 && log_.listed.empty())
      refuse("the ranks ran in groups, and some are missing; paste every '# Rank' line");
    if (run_.settings["NCCL_PROTO"] == "ll") {
      log_.cautions.emplace_back("NCCL_PROTO=LL halves every rate, so the links are faster than this log shows.");
    }
    if (run_.over_sockets && log_.hosts != 1) {
      log_.cautions.emplace_back(
          "NCCL found no RDMA and used TCP sockets, so this log shows what they reach. If the NICs have InfiniBand or "
          "RoCE, enable it and measure again.");
    }
    return std::move(log_);
  }

 private:
  [[noreturn]] void refuse(const std::string& message) const { throw InputError({log_.file, fastest_.line}, message); }
  [[noreturn]] void refuse_one_gpu() const { refuse("this run has one GPU and uses no link; run it on two or more"); }

  int ranks_per_process() const { return std::min(run_.threads * run_.gpus_per_thread, limits::gpus + 1); }
  /// A batch script may start a command that shows no launcher on many hosts, but hardly with several GPUs in each
  /// process.
  bool is_one_process() const {
    return run_.has_launcher ? run_.processes == 1 : run_.has_command && ranks_per_process() > 1;
  }

  /// As NCCL or the command line gives it; 0 if neither does.
  int launched_ranks() const {
    if (run_.ranks > 0) return run_.ranks;
    const double processes = is_one_process()     ? 1
                             : run_.processes > 0 ? run_.processes
                                                  : 1.0 * run_.hosts * run_.processes_per_host;
    return static_cast<int>(std::min(processes * ranks_per_process(), limits::gpus + 1.0));
  }

  NcclTest identify_test(int stated_ranks) {
    std::vector<NcclTest> tests = tests_printing(fastest_);
    if (!run_.programs.empty()) {
      std::erase_if(tests, [&](NcclTest test) { return !run_.programs.contains(name_of(nccl_test_names, test)); });
    }
    if (tests.empty()) {
      const std::string known = join(names_in(nccl_test_names), ", ");
      refuse(
          run_.programs.empty()
              ? fmt::format("these are not the figures of a test that can be read: {}; paste one run of those", known)
              : fmt::format("these are not the figures of {}, or that is none of {}; paste one run of those",
                            in_quotes(*run_.programs.begin() + "_perf"), known));
    }
    // The second of two tests has no in-place form.
    if (tests.size() == 1 || fastest_.checked == PrintedRow::Checked::out_of_place) return tests.back();
    if (tests.front() == NcclTest::all_reduce && stated_ranks > 2) return NcclTest::sendrecv;
    if (fastest_.checked == PrintedRow::Checked::both || tests.front() == NcclTest::reduce_scatter)
      return tests.front();
    if (tests.front() == NcclTest::all_gather) {
      refuse("all_gather_perf and alltoall_perf print these same columns; add a line with the test's name");
    }
    if (stated_ranks == 0) {
      log_.cautions.emplace_back(
          "The log does not name its test. If it is sendrecv_perf, add the command or the '# Rank' lines.");
    }
    return NcclTest::all_reduce;
  }

  /// A list of ranks may have been cut short, but there cannot be fewer than it names.
  int group_size(int stated, int listed) const {
    if (has_parts(log_.test)) {
      if (fastest_.parts <= limits::gpus) return static_cast<int>(std::lround(fastest_.parts));
      refuse("this row's size and count disagree; paste it again or remove it");
    }
    const auto error = [&](int ranks) { return busbw_error(fastest_, log_.test, ranks); };
    if (stated > 0 && stated <= limits::gpus && error(stated) <= busbw_tolerance) return stated;
    for (const int step : {gpus_per_node_, 1}) {
      int best = 0;
      for (int ranks = step; ranks <= limits::gpus; ranks += step) {
        if (ranks >= std::max(listed, 2) && (best == 0 || error(ranks) < error(best))) best = ranks;
      }
      if (best == 0 || error(best) > busbw_tolerance) continue;
      if (error(2 * best) > busbw_tolerance) return best;
      refuse("the number of GPUs cannot be told from these figures; paste the '# Rank' lines too");
    }
    refuse(fmt::format("these are not the figures of {} on the ranks listed; paste one run", program_name(log_.test)));
  }

  void read_rows(int size) {
    for (const PrintedRow& row : rows_) {
      const bool both_checked = std::min(row.checked, fastest_.checked) != PrintedRow::Checked::unknown;
      const bool alike = row.rooted == fastest_.rooted && row.reduces == fastest_.reduces &&
                         std::abs(row.parts - fastest_.parts) < 0.5 &&
                         (!both_checked || row.checked == fastest_.checked);
      if (!alike || busbw_error(row, log_.test, size) > busbw_tolerance + 0.005 * row.busbw) {
        throw InputError({log_.file, row.line}, fmt::format("this row is not from the {} of {} GPUs that the fastest "
                                                            "row is from; keep one run per file",
                                                            name_of(nccl_test_names, log_.test), size));
      }
      log_.rows.push_back({row.bytes, row.seconds});
      if (log_.test == NcclTest::all_reduce)
        log_.rows.back().algorithms = logged_algorithms(run_, row.bytes, log_.file);
    }
    std::ranges::stable_sort(log_.rows, {}, &NcclLog::Row::bytes);
  }

  void read_hosts() {
    log_.names_hosts = run_.names_hosts;
    log_.nvlink_between_hosts = run_.nvlink_between_hosts;
    log_.gpu_model = run_.gpu_model;
    if (std::ssize(run_.listed) != log_.ranks) {
      const std::int64_t per_host = std::int64_t{run_.processes_per_host} * ranks_per_process();
      if (per_host > 0 && log_.ranks % per_host == 0) log_.hosts = static_cast<int>(log_.ranks / per_host);
      if (ranks_per_process() == log_.ranks) log_.hosts = 1;
      if (run_.hosts > 0) log_.hosts = run_.hosts;
      return;
    }
    // A device's number counts among those that the process sees.
    const std::vector<std::string> visible = split(run_.settings["CUDA_VISIBLE_DEVICES"], ",");
    std::map<std::string, int> hosts;
    for (const auto& [rank, listed] : run_.listed) {
      const auto device = listed.device < std::ssize(visible) ? number_after("", visible[listed.device]) : std::nullopt;
      log_.listed.push_back({hosts.try_emplace(listed.host, hosts.size()).first->second, device.value_or(listed.device),
                             groups_.at(listed.group)});
    }
    log_.hosts = static_cast<int>(hosts.size());
  }

  NcclRun run_;
  std::vector<PrintedRow> rows_;
  int gpus_per_node_;
  PrintedRow fastest_;
  std::map<int, int> groups_;
  NcclLog log_;
};

}  // namespace

NcclLog parse_nccl_log(const std::string& text, const std::string& file, int gpus_per_node) {
  return LogReader(pasted_lines(text, file), file, gpus_per_node).read();
}

}  // namespace bubblesim::importer
