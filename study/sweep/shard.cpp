#include "study/sweep/shard.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <thread>

#include "sim/core/limits.hpp"
#include "sim/core/machine.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"

namespace bubblesim::sweep {
namespace {

bool has_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0';
}

std::optional<int> launcher_number(const char* name, int least, int most = std::numeric_limits<int>::max()) {
  if (!has_variable(name)) return std::nullopt;
  return static_cast<int>(parse_integer(std::getenv(name), least, most, {.key = std::string("$") + name}));
}

std::optional<Shard> rank_shard(const char* rank, const char* size) {
  if (!has_variable(rank) || !has_variable(size)) return std::nullopt;
  const int count = launcher_number(size, 1, limits::sweep_points).value_or(1);
  return Shard{launcher_number(rank, 0, count - 1).value_or(0), count};
}

/// Slurm calls a batch script task 0 of all the tasks that the job may start, although it runs alone.
bool in_batch_script() {
  return has_variable("SLURM_JOB_ID") && !has_variable("SLURM_STEP_ID") && launcher_number("SLURM_PROCID", 0) == 0;
}

/// The innermost launcher counts: mpirun inside a Slurm job leaves Slurm's variables set too.
Shard process_shard() {
  if (const auto shard = rank_shard("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE")) return *shard;
  if (const auto shard = rank_shard("PMI_RANK", "PMI_SIZE")) return *shard;
  if (const auto shard = rank_shard("SLURM_PROCID", "SLURM_STEP_NUM_TASKS")) return *shard;
  return in_batch_script() ? Shard{} : rank_shard("SLURM_PROCID", "SLURM_NTASKS").value_or(Shard{});
}

Shard array_shard() {
  const std::optional<int> id = launcher_number("SLURM_ARRAY_TASK_ID", 0);
  if (!id) return {};
  const std::int64_t first = launcher_number("SLURM_ARRAY_TASK_MIN", 0).value_or(0);
  const int step = launcher_number("SLURM_ARRAY_TASK_STEP", 1).value_or(1);
  const std::optional<int> last = launcher_number("SLURM_ARRAY_TASK_MAX", 0);
  const std::optional<int> tasks = launcher_number("SLURM_ARRAY_TASK_COUNT", 1);
  const std::int64_t count = last ? (*last - first) / step + 1 : tasks.value_or(0);
  const std::int64_t index = (*id - first) / step;
  if (count != tasks.value_or(count) || (*id - first) % step != 0 || index < 0 || index >= count) {
    throw InputError({.key = "$SLURM_ARRAY_TASK_ID"},
                     "the array is not an even range such as --array=0-7; use one, or give --shard I/N");
  }
  return {static_cast<int>(index), static_cast<int>(std::min<std::int64_t>(count, limits::sweep_points + 1))};
}

}  // namespace

Shard parse_shard(const std::string& text, const Place& place) {
  const std::vector<std::string> parts = split(text, "/");
  if (parts.size() != 2) throw InputError(place, in_quotes(text) + " is not I/N; write it like 0/4, with I from 0");
  const auto count = static_cast<int>(parse_integer(parts[1], 1, limits::sweep_points, place));
  return {static_cast<int>(parse_integer(parts[0], 0, count - 1, place)), count};
}

Shard launcher_shard() {
  const Shard task = array_shard();
  const Shard process = process_shard();
  if (std::int64_t{task.count} * process.count > limits::sweep_points) {
    throw InputError(fmt::format("the launcher starts over {} processes; use fewer", limits::sweep_points));
  }
  return {task.index * process.count + process.index, task.count * process.count};
}

int shard_of(int point, int count) {
  // Fibonacci hashing of the run's number.
  const std::uint64_t start = static_cast<std::uint64_t>(point / count) * 0x9e3779b97f4a7c15 >> 32;
  return static_cast<int>((start + point) % count);
}

int available_cores() {
  const auto machine = static_cast<int>(std::thread::hardware_concurrency());
  const int bound = allowed_cores();
  const int neighbours =
      launcher_number("OMPI_COMM_WORLD_LOCAL_SIZE", 1).value_or(launcher_number("MPI_LOCALNRANKS", 1).value_or(1));
  return std::max(1,
                  std::min({bound, machine / neighbours, launcher_number("SLURM_CPUS_PER_TASK", 1).value_or(bound)}));
}

}  // namespace bubblesim::sweep
