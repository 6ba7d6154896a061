#include "sim/workload/trace.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <limits>
#include <map>
#include <set>

#include "sim/core/limits.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"
#include "sim/workload/trace_layer.hpp"
#include "sim/workload/trace_rules.hpp"

namespace bubblesim::workload {
namespace {

Form read_form(const Yaml& map) {
  const Form form{trace_precision_bits(map), trace_flag(map, "autocast"), trace_flag(map, "fused")};
  if (form.autocast && form.bits != 16)
    map.at("autocast").fail("its arithmetic has 16 bits; give 'precision_bits: 16'");
  return form;
}

RuntimeCosts read_runtime(const Yaml& map) {
  map.allow_keys({"action_time", "message_time", "copy_rate", "step_rate", "streams"});
  RuntimeCosts runtime;
  if (const auto time = map.find("action_time")) runtime.action_seconds = time->as(parse_seconds);
  if (const auto time = map.find("message_time")) runtime.message_seconds = time->as(parse_seconds);
  if (const auto rate = map.find("copy_rate")) runtime.copy_rate = rate->as(parse_rate);
  if (const auto rate = map.find("step_rate")) runtime.step_rate = rate->as(parse_rate);
  if (const auto rule = map.find("streams"))
    runtime.streams = row_named(trace_rules::stream_rules, rule->text(), "value", rule->place()).value;
  return runtime;
}

class TraceReader {
 public:
  Trace read(const Yaml& top) {
    read_header(top);
    read_description(top);
    read_layers(top.at("layers"));
    read_edges(top);
    return std::move(workload_);
  }

 private:
  void read_header(const Yaml& top) {
    const std::optional<Yaml> name = top.find("name");
    workload_.name = name ? name->text() : std::filesystem::path(top.place().file).stem().string();
    if (const std::optional<Yaml> family = top.find("family")) {
      workload_.family = row_named(trace_rules::families, family->text(), "family", family->place()).value;
    }
    workload_.input_bytes = trace_bytes(top, "input_bytes");
    const Form form = read_form(top);
    workload_.precision_bits = form.bits;
    workload_.autocast = form.autocast;
    workload_.fused = form.fused;
    if (const std::optional<Yaml> map = top.find("parameter_bytes")) {
      map->allow_keys(names_in(trace_rules::parameter_sizes));
      ParameterBytes& bytes = workload_.parameter_bytes;
      for (const auto& [key, size] : trace_rules::parameter_sizes) {
        bytes.*size = trace_bytes(*map, std::string(key), bytes.*size);
      }
    }
    if (const std::optional<Yaml> width = top.find("tensor_parallel")) {
      workload_.tensor_parallel = width->integer(1, limits::gpus);
    }
    workload_.scatter_gather = trace_flag(top, "scatter_gather") && workload_.tensor_parallel > 1;
    workload_.guidance_distilled = trace_flag(top, "guidance_distilled");
    if (const auto version = top.find("flash_attention")) workload_.flash_attention = version->integer(2, 3);
    workload_.tf32 = trace_flag(top, "tf32");
    if (workload_.tf32 && workload_.precision_bits != 32) {
      top.at("tf32").fail("TF32 is a way to multiply 32-bit numbers; add 'precision_bits: 32', or remove this");
    }
  }

  void read_description(const Yaml& top) {
    if (const std::optional<Yaml> map = top.find("sample")) {
      map->allow_keys(names_in(trace_rules::sample_sizes));
      for (const auto& [key, size] : trace_rules::sample_sizes) {
        const std::optional<Yaml> value = map->find(std::string(key));
        if (value) workload_.sample.*size = value->integer(0, std::numeric_limits<int>::max());
      }
    }
    if (const std::optional<Yaml> map = top.find("runtime")) workload_.runtime = read_runtime(*map);
    for (const Yaml& entry : trace_list(top, "encoders")) workload_.encoders.push_back(parse_trace_encoder(entry));
    for (const Yaml& sentence : trace_list(top, "assumptions")) workload_.assumptions.push_back(sentence.text());
  }

  void read_layers(const Yaml& list) {
    const std::vector<Yaml> entries = list.list();
    if (entries.empty()) list.fail("the list is empty; add a layer, such as '- {name: first, forward_time: 10ms}'");
    if (entries.size() > limits::layers) {
      list.fail(fmt::format("{} layers are over the limit of {}; join some", entries.size(), limits::layers));
    }
    for (const Yaml& entry : entries) {
      Layer layer = parse_trace_layer(entry, workload_);
      layer.block = block_of(entry);
      read_tie(entry, layer);
      if (const auto [first, fresh] = indexes_.emplace(layer.name, workload_.layer_count()); !fresh) {
        entry.at("name").fail(fmt::format("{} is also the name of the layer on line {}; rename one",
                                          in_quotes(layer.name), entries[first->second].place().line));
      }
      workload_.layer_notes.push_back(parse_layer_notes(entry, layer));
      workload_.layers.push_back(std::move(layer));
    }
  }

  /// Numbers the blocks, whatever their labels.
  int block_of(const Yaml& entry) {
    const std::optional<Yaml> label = entry.find("block");
    if (!label) return blocks_++;
    if (label->text() == "none" || label->text() == "-1") return -1;
    const auto [block, fresh] = block_numbers_.emplace(label->text(), blocks_);
    if (fresh) return blocks_++;
    if (block->second != blocks_ - 1) {
      label->fail(fmt::format("block {} ended at an earlier layer; a block's layers follow each other, so rename this",
                              in_quotes(label->text())));
    }
    return block->second;
  }

  void read_tie(const Yaml& entry, Layer& layer) const {
    const std::optional<Yaml> owner = entry.find("tied_to");
    if (!owner) {
      if (layer.tied_parameters > 0) entry.at("tied_parameters").fail("add tied_to, the earlier layer that owns them");
      return;
    }
    layer.tied_to = index_of(*owner, "earlier layer");
    const double owned = workload_.layers[layer.tied_to].parameters;
    if (!entry.find("tied_parameters")) layer.tied_parameters = owned;
    if (layer.tied_parameters > owned) {
      entry.at("tied_parameters")
          .fail(fmt::format("more than the {} parameters of {}, which counts them; raise those", owned,
                            in_quotes(owner->text())));
    }
  }

  int index_of(const Yaml& name, std::string_view what = "layer") const {
    const auto found = indexes_.find(name.text());
    if (found == indexes_.end()) name.fail(unknown_name(what, name.text(), names_in(workload_.layers)));
    return found->second;
  }

  int user_index(const Yaml& name, int from) const {
    const int to = index_of(name);
    if (to <= from) {
      name.fail(fmt::format("{} does not come after {}, which produces the tensor; name a later layer",
                            in_quotes(name.text()), in_quotes(workload_.layers[from].name)));
    }
    return to;
  }

  Edge read_skip(const Yaml& entry, EdgeKind kind) const {
    entry.allow_keys({"from", "to", "bytes", "gradient", "name", "order", "after"});
    Edge edge{.kind = kind, .from = index_of(entry.at("from"))};
    if (entry.at("to").is_list()) {
      entry.at("to").fail("name one layer; list a tensor with several users under 'conditioning'");
    }
    edge.to = {user_index(entry.at("to"), edge.from)};
    if (const std::optional<Yaml> name = entry.find("name")) edge.name = name->text();
    const Layer& producer = workload_.layers[edge.from];
    edge.bytes = trace_bytes(entry, "bytes", producer.output_bytes);
    edge.gradient = trace_flag(entry, "gradient", producer.output_gradient);
    return edge;
  }

  Edge read_conditioning(const Yaml& entry) {
    entry.allow_keys({"name", "from", "to", "bytes", "gradient", "order", "after"});
    Edge edge{.kind = EdgeKind::conditioning, .name = entry.at("name").text()};
    const std::optional<Yaml> from = entry.find("from");
    if (from) edge.from = index_of(*from);
    const Layer& producer = workload_.layers[edge.from];
    if (!from && !entry.find("bytes"))
      entry.fail("give the 'bytes' of this model input, or the layer that it is 'from'");
    edge.bytes = trace_bytes(entry, "bytes", producer.output_bytes);
    edge.gradient = trace_flag(entry, "gradient", from && producer.output_gradient);

    if (const std::optional<Yaml> to = entry.find("to")) {
      std::set<int> users;
      for (const Yaml& name : to->one_or_list()) {
        // The first layer has the model's inputs at hand.
        if (from || index_of(name) > 0) users.insert(user_index(name, edge.from));
      }
      edge.to.assign(users.begin(), users.end());
    } else {
      for (int user = edge.from + 1; user < workload_.layer_count(); ++user) edge.to.push_back(user);
    }
    if (edge.to.empty()) entry.fail("no later layer uses this tensor; name one under 'to', or remove it");
    if ((uses_ += std::ssize(edge.to)) > limits::yaml_nodes) {
      entry.fail(fmt::format("over the limit of {} uses of conditioning tensors; join some", limits::yaml_nodes));
    }
    return edge;
  }

  void read_edges(const Yaml& top) {
    std::multimap<std::pair<int, int>, std::pair<Edge, Sources>> by_production;
    for (const auto& [key, kind] : trace_rules::edge_lists) {
      const std::optional<Yaml> list = top.find(std::string(key));
      if (!list) continue;
      for (const Yaml& entry : list->list()) {
        if (by_production.size() == limits::edges) {
          list->fail(fmt::format("over the limit of {} tensors between layers; join some", limits::edges));
        }
        Edge edge = kind == EdgeKind::conditioning ? read_conditioning(entry) : read_skip(entry, kind);
        const std::optional<Yaml> order = entry.find("order");
        const std::pair rank{edge.from, order ? order->integer(0, limits::edges) : 0};
        by_production.emplace(rank, std::pair(std::move(edge), trace_sources(entry, "after")));
      }
    }
    for (auto& [rank, noted] : by_production) {
      workload_.edges.push_back(std::move(noted.first));
      workload_.edges_after.push_back(noted.second);
    }
  }

  Trace workload_;
  std::map<std::string, int> indexes_;
  std::map<std::string, int> block_numbers_;
  int blocks_ = 0;
  std::int64_t uses_ = 0;
};

}  // namespace

Trace parse_trace(const std::string& text, const std::string& file) {
  const Yaml top = Yaml::parse(text, file);
  top.format(trace_rules::format);
  top.allow_keys({"format",
                  "name",
                  "layers",
                  "skips",
                  "residuals",
                  "conditioning",
                  "family",
                  "input_bytes",
                  "precision_bits",
                  "parameter_bytes",
                  "tensor_parallel",
                  "scatter_gather",
                  "guidance_distilled",
                  "tf32",
                  "flash_attention",
                  "sample",
                  "encoders",
                  "assumptions",
                  "runtime",
                  "autocast",
                  "fused",
                  "forms"});
  Trace trace = TraceReader().read(top);
  for (const Yaml& entry : trace_list(top, "forms")) {
    entry.allow_keys(
        {"precision_bits", "autocast", "fused", "input_bytes", "layers", "skips", "residuals", "conditioning"});
    trace.forms.push_back({read_form(entry), entry});
  }
  return trace;
}

Trace parse_form(const RecordedForm& recorded) { return TraceReader().read(recorded.text); }

}  // namespace bubblesim::workload
