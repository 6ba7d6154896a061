#include "sim/plan/mesh.hpp"

#include <fmt/core.h>

#include <numeric>

namespace bubblesim::plan {
namespace {

int first_gpu_of_data_rank(const Mesh& mesh, int device, int rank) {
  return first_gpu(mesh.layout, mesh.pp, mesh.dp, mesh.cp * mesh.tp, rank / mesh.cp, device) + rank % mesh.cp * mesh.tp;
}

/// The data ranks in `sets` sets, and of each set the first GPUs, the second GPUs, and so on.
template <class SetOf>
network::Groups data_groups(const Mesh& mesh, int device, int sets, const SetOf& set_of) {
  network::Groups groups(static_cast<std::size_t>(sets) * mesh.tp);
  for (int rank = 0; rank < mesh.data_ranks(); ++rank) {
    for (int gpu = 0; gpu < mesh.tp; ++gpu)
      groups[set_of(rank) * mesh.tp + gpu].push_back(first_gpu_of_data_rank(mesh, device, rank) + gpu);
  }
  return groups;
}

}  // namespace

std::vector<Worker> Mesh::workers() const {
  std::vector<Worker> all;
  for (int device = 0; device < pp; ++device) {
    for (int replica = 0; replica < dp; ++replica)
      all.push_back({first_gpu(layout, pp, dp, cp * tp, replica, device), cp * tp, device, replica});
  }
  return all;
}

std::vector<int> Mesh::replica_group(int device) const {
  std::vector<int> group(dp);
  std::iota(group.begin(), group.end(), worker(device, 0));
  return group;
}

network::Groups Mesh::groups_along(Axis axis, const Worker& worker) const {
  const int size = degree(axis);
  const int stride = axis == Axis::tensor ? 1 : axis == Axis::ulysses ? tp : tp * degree(Axis::ulysses);
  network::Groups groups(worker.gpus / size);
  for (int gpu = 0; gpu < worker.gpus; ++gpu)
    groups[gpu / (stride * size) * stride + gpu % stride].push_back(worker.first_gpu + gpu);
  return groups;
}

network::Groups Mesh::shard_groups(int device, int size) const {
  return data_groups(*this, device, data_ranks() / size, [&](int rank) { return rank / size; });
}

network::Groups Mesh::shard_holders(int device, int size) const {
  return data_groups(*this, device, size, [&](int rank) { return rank % size; });
}

int Mesh::shard_group_in_node(const Platform& platform) const {
  const auto node_of = [&](int device, int rank) {
    return platform.gpus[first_gpu_of_data_rank(*this, device, rank)].node;
  };
  int size = data_ranks();
  for (int device = 0; device < pp; ++device) {
    for (int rank = 1; rank < data_ranks(); ++rank) {
      if (node_of(device, rank) != node_of(device, rank - 1)) size = std::gcd(size, rank);
    }
  }
  return size;
}

std::string Mesh::text() const {
  return fmt::format("pp {} × dp {}{} × tp {}", pp, dp, cp > 1 ? fmt::format(" × cp {}", cp) : "", tp);
}

std::optional<std::string> shard_group_fault(int size, int data_ranks) {
  if (size == 0 || size >= data_ranks || (size > 0 && data_ranks % size == 0)) return std::nullopt;
  return fmt::format("{0} replicas do not form shard groups of {1}; give a --shard-group that divides {0}", data_ranks,
                     size);
}

}  // namespace bubblesim::plan
