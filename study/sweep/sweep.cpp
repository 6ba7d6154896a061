#include "study/sweep/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "sim/core/process_pool.hpp"
#include "sim/core/stop_signals.hpp"
#include "study/request/groups.hpp"
#include "study/request/warnings.hpp"
#include "study/sweep/journal.hpp"
#include "study/sweep/manifest.hpp"

namespace bubblesim::sweep {
namespace {

/// Gives each encoded row to `finished` as it comes. A worker that dies gives a failed row. Returns false if SIGINT or
/// SIGTERM stopped the work.
bool answer_in_workers(const Study& study, const std::vector<int>& points, int jobs,
                       const std::function<void(std::string_view row)>& finished) {
  const StopSignals stop({SIGINT, SIGTERM});
  std::filesystem::path folder_to_enter = study.folder;
  Resources resources;
  const auto answer = [&](int point, Channel& channel) {
    if (!folder_to_enter.empty()) std::filesystem::current_path(std::exchange(folder_to_enter, {}));
    const Row row = answer_point(study, point, resources);
    channel.send(encode_row(row));
    if (row.status == Status::failed) resources = Resources();
    resources.trim();
  };
  const auto collect = [&](int, Channel& channel) {
    std::string row;
    channel.receive(row);
    finished(row);
  };
  const auto lost = [&](int point, const std::string& cause) {
    finished(encode_row(failed_row(study, point, "its worker " + cause)));
  };
  return run_in_pool(points, jobs, {answer, collect, lost, [] { return StopSignals::requested(); }});
}

/// Refuses rows of anything else, or with `restart` discards them. Journals of this launch are left to their shards.
void remove_stale_journals(const Manifest& manifest, const SweepRequest& request) {
  for (const JournalFile& journal : journals_in(request.out)) {
    const bool same = journal.id == manifest.id;
    if (same && (!request.restart || journal.shard.count == request.shard.count)) continue;
    if (journal_in_use(journal))
      throw std::runtime_error(
          fmt::format("another sweep is running in {}; wait for it to end, or use another --out", request.out));
    std::error_code gone;
    if (!request.restart && std::filesystem::file_size(journal.path, gone) > 0 && !gone) {
      const std::optional<Manifest> before = read_manifest(request.out, journal.id);
      throw InputError(
          {request.out},
          fmt::format("{} changed since the rows here were made; add --restart to discard them, or use another --out",
                      before ? manifest_changes(*before, manifest) : "the study"));
    }
    std::filesystem::remove(journal.path, gone);
    if (!same) std::filesystem::remove(manifest_path(request.out, journal.id), gone);
  }
}

std::vector<int> shard_points(const Study& study, Shard shard) {
  std::vector<int> points;
  for (int point = 0; point < study.points; ++point) {
    if (shard_of(point, shard.count) == shard.index) points.push_back(point);
  }
  return points;
}

/// Rows count whatever number of shards they were made with.
void drop_finished(std::vector<int>& points, const Manifest& manifest, const SweepRequest& request) {
  std::vector<JournalFile> journals = journals_in(request.out);
  std::erase_if(journals, [&](const JournalFile& journal) {
    return journal.id != manifest.id || (journal.shard.count == request.shard.count && journal.shard != request.shard);
  });
  const RowIndex rows(std::move(journals), manifest.points);
  std::erase_if(points, [&](int point) { return rows.settled(point); });
}

/// Puts points with the same platform and workload side by side, since a worker keeps only a few of them loaded.
void group_by_inputs(std::vector<int>& points, const Study& study) {
  const std::vector<Option> inputs = options_in(input_groups());
  const auto sets_input = [&](const Axis::Value& value) {
    return std::ranges::any_of(inputs, [&](const Option& option) { return value.options.has(option.name); });
  };
  std::vector<int> group(study.points);
  int stride = study.points;
  for (const Axis& axis : study.axes) {
    const auto size = static_cast<int>(axis.values.size());
    stride /= size;
    if (std::ranges::none_of(axis.values, sets_input)) continue;
    for (int point : points) group[point] = group[point] * size + point / stride % size;
  }
  std::ranges::stable_sort(points, {}, [&](int point) { return group[point]; });
}

void fill_journal(const Study& study, const Manifest& manifest, const SweepRequest& request) {
  Journal journal(request.out, manifest.id, request.shard);
  if (request.restart) journal.clear();
  std::vector<int> points = shard_points(study, request.shard);
  const auto total = static_cast<int>(points.size());
  drop_finished(points, manifest, request);
  group_by_inputs(points, study);
  int done = total - static_cast<int>(points.size());
  if (done > 0) warn(fmt::format("resuming: {} of {} already done", done, counted(total, "point")));

  request.progress(done, total);
  const bool finished = answer_in_workers(study, points, request.jobs, [&](std::string_view row) {
    journal.append(row);
    request.progress(++done, total);
  });
  journal.sync();
  if (const Manifest now = manifest_of(study); now.id != manifest.id) {
    journal.clear();
    throw std::runtime_error(manifest_changes(manifest, now) +
                             " changed while the sweep ran, so its rows were discarded; run it again");
  }
  if (!finished)
    throw std::runtime_error(
        fmt::format("stopped with {} of {} done; the same command resumes", done, counted(total, "point")));
}

}  // namespace

bool run_shard(const Study& study, const SweepRequest& request) {
  const Manifest manifest = manifest_of(study);
  remove_stale_journals(manifest, request);
  if (!read_manifest(request.out, manifest.id)) write_manifest(request.out, manifest);
  fill_journal(study, manifest, request);
  const auto has_ended = [&](const JournalFile& journal) {
    return journal.shard.count == request.shard.count && !journal_in_use(journal);
  };
  return request.shard.count == 1 || std::ranges::count_if(journals_in(request.out), has_ended) == request.shard.count;
}

}  // namespace bubblesim::sweep
