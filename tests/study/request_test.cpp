#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <set>

#include "study/answer/answer.hpp"
#include "study/request/groups.hpp"
#include "study/result/fields.hpp"
#include "study/sweep/row.hpp"
#include "tests/support/errors.hpp"

namespace bubblesim::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

Request request_for(const std::string& workload, const std::string& strategies) {
  Request request;
  request.set(&WorkloadRequest::source, workload);
  request.set(&PlatformRequest::source, "v100-2x8");
  request.set(&Request::strategies, strategies);
  return request;
}

std::set<std::string> keys_of(const Json& object) {
  std::set<std::string> keys;
  for (const auto& item : object.items()) keys.insert(item.key());
  return keys;
}

TEST(Request, EveryOptionFillsAMemberOfItsOwn) {
  const Request request;
  for (const auto* groups : {&sweep_run_groups(), &tuning_groups(), &inference_groups()}) {
    std::set<const void*> members;
    for (const Option& option : options_in(*groups)) {
      if (option.name == "strategies") continue;  // The plural of --strategy.
      EXPECT_TRUE(members.insert(option.member(request)).second) << option.name;
    }
  }
}

TEST(Request, ValuesGiveTheSameResultAsTheirFlags) {
  Request typed = request_for("sd15", "1f1b");
  typed.set(&WorkloadRequest::latent, Latent{32, 48});
  typed.set(&WorkloadRequest::ema, true);
  typed.set(&Settings::cuts, std::vector{5, 20});
  typed.set(&Settings::recompute, RecomputeRule::full);
  typed.set(&Degrees::dp, 2);

  Options flags;
  for (const auto& [name, text] : {std::pair{"workload", "sd15"},
                                   {"platform", "v100-2x8"},
                                   {"latent", "32x48"},
                                   {"ema", "true"},
                                   {"cuts", "5,20"},
                                   {"recompute", "full"},
                                   {"dp", "2"}}) {
    flags.add(name, text);
  }

  Resources resources, others;
  const Result result = answer::answer_run(typed, resources).at(0);
  EXPECT_EQ(result.request.degrees.pp, 3);
  EXPECT_EQ(result_json(result), result_json(answer::answer_run(read_request(flags, training_groups()), others).at(0)));
}

TEST(Request, AValueOutOfRangeIsBlamedOnItsPlace) {
  EXPECT_THAT(input_error([] {
                Request().set(&Degrees::pp, 0, {"runs.csv", 3, "stages"});
              }),
              StartsWith("runs.csv:3: stages:"));
}

TEST(Request, AnOverrideIsKnownByHowItWasGivenAndNotByItsPlace) {
  Resources resources;
  Request shared = request_for("tiny-unet", "1f1b,ddp");
  shared.set(&Settings::sharding, Sharding::optimizer, {.key = "a:b"});
  EXPECT_EQ(answer::answer_run(shared, resources).size(), 2U);
  EXPECT_THAT(
      input_error([&] { answer::answer_run(request_for("tiny-unet", "1f1b,ddp:sharding=optimizer"), resources); }),
      HasSubstr("contradicts ddp"));
}

TEST(ResultFields, ASweepsRefusedPointHasThoseOfAnInfeasibleResult) {
  Resources resources;
  const auto refused_point = [&](const std::string& line) {
    const sweep::Row row =
        sweep::answer_point(sweep::parse_study("workload: sd15\nplatform: v100-2x8\n" + line, "s.yaml"), 0, resources);
    Json fields = Json::parse(sweep::result_text(row));
    EXPECT_THAT(fields["reason"].get<std::string>(), StartsWith("bad input"));
    fields.erase("point");
    return keys_of(fields);
  };
  const Result training = answer::answer_run(request_for("tiny-unet", "interleaved:chunks=64"), resources).at(0);
  const Result inference = answer::answer_inference(request_for("sd15", "cfg:gpus=1"), resources).at(0);
  ASSERT_EQ(training.status, Status::infeasible);
  ASSERT_EQ(inference.status, Status::infeasible);
  EXPECT_EQ(refused_point("pp: 32"), keys_of(result_json(training)));
  EXPECT_EQ(refused_point("gpus: 32"), keys_of(result_json(inference)));
}

}  // namespace
}  // namespace bubblesim::testing
