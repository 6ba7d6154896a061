#include <gtest/gtest.h>

#include "planners/model/trial.hpp"
#include "sim/models/load.hpp"
#include "sim/platform/generator.hpp"
#include "sim/simulate.hpp"
#include "tests/planners/cases.hpp"

namespace bubblesim::testing {
namespace {

Platform draw_cluster() {
  if (one_in(4)) return two_nodes(8, 8e10, one_in(2) ? 1 : 0.6);
  platform::ClusterSpec cluster{.gpu = draw_from(std::array{"a100", "v100", "rtx4090"}), .nodes = one_in(2) ? 4 : 2};
  cluster.gpus_per_node = cluster.gpu == "v100" ? 8 : 16 / cluster.nodes;
  cluster.nics = draw(1, 2);
  cluster.nic_rate = 1e9 * draw(1, 12);
  cluster.oversubscription = cluster.nodes == 4 && one_in(2) ? 3 : 1;
  return parse_platform(platform::generate_platform(cluster), "cluster.xml");
}

Settings draw_degrees_of_16() {
  Settings settings{.pp = 1 << draw(0, 2), .tp = draw(1, 2), .effort = 0.01, .cp = draw(1, 2)};
  settings.dp = 16 / settings.pp / settings.tp / settings.cp;
  if (settings.dp > 2 && one_in(4)) --settings.dp;
  settings.microbatches = settings.pp * draw(1, 2);
  settings.layout = one_in(2) ? Layout::pp_inside : Layout::dp_inside;
  settings.transfers = transfer_rules[draw(0, 2)].value;
  settings.sharding = shardings[draw(0, 3)].value;
  settings.offload = {.optimizer = one_in(6), .activations = one_in(6)};
  return settings;
}

TEST(Twins, OneOfIdenticalReplicasGivesTheResultOfAll) {
  int reduced = 0;
  for_all({.cases = 120}, [&] {
    Engine engine(draw_cluster());
    const Settings settings = draw_degrees_of_16();
    const Workload workload =
        *load_workload({.source = "sd3", .sets = {"num_layers=8"}, .tensor_parallel = settings.tp});
    const Job job{workload, engine, settings};
    const Outcome<Planned> planned = plan_named(draw_from(std::array{"1f1b", "zbv", "hsdp"}), job);
    if (!planned) return;
    const Simulation all = simulate(planned->plan, workload, engine);
    const Simulation distinct = simulate(model::distinct_tasks(planned->plan, job), engine);
    reduced += distinct.graph.task_count() < all.graph.task_count() ? 1 : 0;
    for (const auto field :
         {&Metrics::seconds, &Metrics::compute_seconds, &Metrics::bubble_seconds, &Metrics::exposed_seconds})
      EXPECT_NEAR(distinct.metrics.*field, all.metrics.*field, 1e-6 * all.metrics.seconds);
    for (const auto field : {&Metrics::collective_bytes, &Metrics::inter_node_bytes, &Metrics::peak_memory_bytes,
                             &Metrics::host_copy_bytes, &Metrics::host_memory_bytes})
      EXPECT_NEAR(distinct.metrics.*field, all.metrics.*field, 1e-9 * all.metrics.*field);
    EXPECT_DOUBLE_EQ(distinct.metrics.traffic.total(), all.metrics.traffic.total());
    ASSERT_EQ(distinct.metrics.links.size(), all.metrics.links.size());
    for (std::size_t link = 0; link < all.metrics.links.size(); ++link)
      EXPECT_NEAR(distinct.metrics.links[link].bytes, all.metrics.links[link].bytes,
                  1e-9 * all.metrics.links[link].bytes);
  });
  EXPECT_GE(reduced, 40);
}

}  // namespace
}  // namespace bubblesim::testing
