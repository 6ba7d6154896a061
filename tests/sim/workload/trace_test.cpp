#include "sim/workload/trace.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sim/core/files.hpp"
#include "sim/core/limits.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace bubblesim {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

Workload read_back(const Workload& workload) { return workload::parse_trace(workload::trace_text(workload), "t.yaml"); }

TEST(Trace, FillsInTheDefaults) {
  const Workload workload = workload::parse_trace(R"(
layers:
  - {name: a, forward_time: 10ms, output_bytes: 4MB}
  - {name: b, forward_flops: 2 GFLOP, saved_bytes: 4MB, output_bytes: 1MiB}
  - {name: c, forward_time: 1, backward_time: 3, saved_bytes: 1MB}
skips: [{from: a, to: c}]
conditioning: [{name: text, bytes: 100}]
)",
                                                  "some/net.yaml");
  EXPECT_EQ(workload.name, "net");
  EXPECT_THAT(workload.layers[0].timings,
              ElementsAre(Timing{.batch = 1, .forward = 0.01, .backward = 0.02, .weight_grad = 0.01}));
  EXPECT_THAT(workload.layers[1].ops, ElementsAre(Op{.kind = OpKind::matmul, .flops = 2e9, .weight_grad = 1}));
  EXPECT_THAT(workload.layers[2].timings,
              ElementsAre(Timing{.batch = 1, .forward = 1, .backward = 3, .weight_grad = 1.5}));
  EXPECT_TRUE(workload.layers[1].saves_input);
  EXPECT_FALSE(workload.layers[2].saves_input);
  EXPECT_EQ(workload.layers[2].block, 2);
  EXPECT_THAT(workload.edges,
              ElementsAre(Edge{.kind = EdgeKind::skip, .from = 0, .to = {2}, .bytes = 4e6, .gradient = true},
                          Edge{.kind = EdgeKind::conditioning,
                               .name = "text",
                               .from = 0,
                               .to = {1, 2},
                               .bytes = 100,
                               .gradient = false}));
}

TEST(Trace, FrozenLayersHaveLessBackward) {
  const Workload workload = workload::parse_trace(R"(
layers:
  - {name: encoder, forward_time: 1, parameters: 5, frozen_parameters: all, output_gradient: false}
  - {name: trained, forward_time: 1, parameters: 5}
  - {name: decoder, forward_time: 1, parameters: 5, frozen_parameters: all}
)",
                                                  "t.yaml");
  EXPECT_THAT(workload.layers[0].timings,
              ElementsAre(Timing{.batch = 1, .forward = 1, .backward = 0, .weight_grad = 0}));
  EXPECT_THAT(workload.layers[2].timings,
              ElementsAre(Timing{.batch = 1, .forward = 1, .backward = 1, .weight_grad = 0}));
}

TEST(Trace, EveryFieldSurvivesWriting) {
  Workload workload{.name = "null",
                    .family = Family::language_model,
                    .input_bytes = 7,
                    .precision_bits = 32,
                    .parameter_bytes = {.weight = 4,
                                        .gradient = 4,
                                        .optimizer = 8.5,
                                        .frozen = 2,
                                        .quantised = 0.5625,
                                        .cast = 2,
                                        .bucket = 4,
                                        .stepping = 1},
                    .tensor_parallel = 3,
                    .scatter_gather = true,
                    .tf32 = true,
                    .sample = {.height = 720, .width = 1280, .frames = 81, .text_tokens = 512},
                    .encoders = {{.name = "T5: XXL",
                                  .parameters = 4762310656,
                                  .weight_bytes = 9,
                                  .ops = {{.kind = OpKind::matmul, .flops = 5, .input_grad = 0}},
                                  .working_bytes = 3},
                                 {.name = "vae", .job = Encoder::Job::decodes_latent}},
                    .assumptions = {"One thing: it is left out.", "Another is \"guessed\"."}};
  workload.layers = {
      {.name = "編碼器: #1, \"x\"\\\n",
       .parameters = 1e9 / 3,
       .frozen_parameters = 5,
       .output_gradient = false,
       .quantised_parameters = 4.5},
      {.name = "12",
       .module = "blocks.0",
       .block = 0,
       .ops = {{.kind = OpKind::attention,
                .flops = 1e17,
                .activation_bytes = 2,
                .weight_bytes = 3,
                .rows = 4,
                .depth = 5,
                .columns = 6.5,
                .kernels = 7,
                .input_grad = 2.5,
                .weight_grad = 0.5,
                .causal = true,
                .unit = 1,
                .fp8 = true},
               {.input_grad = 0}},
       .timings = {{.batch = 1, .forward = 0.1, .backward = 0.3, .weight_grad = 0.1 / 3, .splitting = 0.02},
                   {.batch = 4, .forward = 1e-7, .backward = 2e-7, .weight_grad = 0}},
       .output_bytes = 0.1,
       .saved_bytes = 30,
       .loss_bytes = 8,
       .workspace_bytes = 9,
       .units = {{.name = "norm", .saved_bytes = 10, .selective = false},
                 {.name = "on", .saved_bytes = 20, .selective = true}},
       .collectives = {{.kind = Collective::all_to_all, .bytes = 11, .backward = true},
                       {.kind = Collective::all_reduce, .bytes = 12, .backward = false}},
       .spatial =
           {.attentions = 1, .heads = 2, .query_bytes = 3, .key_value_bytes = 4, .convolutions = 5, .border_bytes = 6}},
      {.name = "b",
       .block = 0,
       .continues = true,
       .timings = {{.batch = 2, .forward = 1, .backward = 2, .weight_grad = 1}},
       .saves_input = true},
      {.name = "c",
       .block = 1,
       .timings = {{.batch = 1, .forward = 0, .backward = 0, .weight_grad = 0}},
       .tied_parameters = 3,
       .tied_to = 0}};
  workload.edges = {
      {.kind = EdgeKind::conditioning, .name = "time", .from = 0, .to = {1, 3}, .bytes = 5, .gradient = true},
      {.kind = EdgeKind::skip, .from = 0, .to = {3}, .bytes = 6, .gradient = false},
      {.kind = EdgeKind::conditioning, .from = 0, .to = {1, 2, 3}, .bytes = 0, .gradient = false},
      {.kind = EdgeKind::residual, .name = "around", .from = 1, .to = {3}, .bytes = 0.1, .gradient = true},
      {.kind = EdgeKind::skip, .from = 1, .to = {2}, .bytes = 8, .gradient = false}};
  EXPECT_EQ(read_back(workload), workload) << workload::trace_text(workload);
}

TEST(Trace, TheExampleLoads) {
  const Workload workload =
      workload::parse_trace(read_text(testing::source_path("workloads/tiny-unet.yaml")), "t.yaml");
  EXPECT_EQ(parameter_count(workload), 537.02e6);
  EXPECT_EQ(read_back(workload), workload);
}

/// The error for a trace whose layers a and b take lines 2 and 3, with `rest` from line 4.
std::string trace_error(const std::string& rest) {
  const std::string start = "layers:\n- {name: a, forward_time: 1}\n- {name: b, forward_time: 1, block: x}\n";
  return testing::input_error([&] { workload::parse_trace(start + rest, "t.yaml"); });
}

TEST(Trace, ErrorsNameThePlaceAndTheRemedy) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"skips: [{from: a, to: bb}]", "to: unknown layer 'bb'"},
      {"skips: [{from: b, to: a}]", "to: 'a' does not come after 'b'"},
      {"skips: [{from: a, to: a}]", "name a later layer"},
      {"skips: [{from: a, to: [b]}]", "under 'conditioning'"},
      {"conditioning: [{name: t}]", "give the 'bytes'"},
      {"conditioning: [{name: t, from: b}]", "no later layer"},
      {"- {name: a, forward_time: 1}", "name: 'a' is also the name of the layer on line 2"},
      {"- {name: c}", "add forward_time or forward_flops"},
      {"- {name: c, forward_tim: 1}", "did you mean 'forward_time'"},
      {"- {name: c, forward_time: -1ms}", "negative"},
      {"- {name: c, forward_time: .nan}", "not a finite number"},
      {"- {name: c, forward_time: 1e20}", "over the limit"},
      {"- {name: c, forward_time: 1, saved_bytes: 1, loss_bytes: 2}", "loss_bytes: this is more than"},
      {"- {name: c, forward_flops: 1, split_time: 1}", "split_time: needs a forward_time"},
      {"- {name: c, forward_time: 1, weight_grad_time: 3}", "weight_grad_time: 3.00 s is more than"},
      {"- {name: c, forward_flops: 1, backward_time: 3}", "needs a forward_time"},
      {"- {name: c, forward_flops: 1, ops: []}", "keep one"},
      {"- {name: c, timings: [{batch: 2, forward_time: 1}, {batch: 2, forward_time: 1}]}", "timed twice"},
      {"- {name: c, ops: [{kind: matmul, unit: norm}]}", "no units"},
      {"- {name: c, ops: [], units: [{name: norm, saved_bytes: 1}]}", "more than the layer's saved_bytes"},
      {"- {name: c, ops: [], frozen_parameters: 1}", "more than the layer's parameters"},
      {"- {name: c, ops: [], tied_to: c}", "unknown earlier layer"},
      {"- {name: c, ops: [], tied_to: a, tied_parameters: 1}", "more than the 0 parameters"},
      {"- {name: c, forward_time: 1, parameters: 5, output_gradient: false}", "nothing up to here is trained"},
      {"- {name: c, ops: [], parameters: 2, quantised_parameters: 1}", "more than the layer's frozen_parameters"},
      {"- {name: c, ops: [], parameters: 2, frozen_parameters: all, quantised_parameters: all}", "size is unknown"},
      {"- {name: c, ops: [{kind: memory, fp8: true}]}", "multiplies nothing"},
      {"tf32: true", "add 'precision_bits: 32'"},
      {"sample: {hight: 3}", "did you mean 'height'"},
      {"encoders: [{name: t5, job: text}]", "unknown job"},
      {"format: 2", "upgrade"}};
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(trace_error(text), AllOf(HasSubstr("t.yaml:4: "), HasSubstr(message))) << text;
  }
  EXPECT_THAT(trace_error("- {name: c, ops: []}\n- {name: d, ops: [], block: x}"), HasSubstr(":5: block: block 'x'"));
}

TEST(Trace, RefusesTooManyLayers) {
  std::string more;
  for (int i = 0; i < limits::layers; ++i) more += "- x\n";
  EXPECT_THAT(trace_error(more), HasSubstr(fmt::format("over the limit of {}", limits::layers)));
}

}  // namespace
}  // namespace bubblesim
