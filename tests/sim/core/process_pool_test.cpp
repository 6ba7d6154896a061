#include "sim/core/process_pool.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <map>

namespace bubblesim {
namespace {

TEST(ProcessPool, AWorkerThatDiesLosesOnlyItsOwnItem) {
  constexpr int fatal_item = 2;
  for (const int jobs : {1, 3}) {
    std::map<int, std::string> answers;
    const PoolWork work{.answer =
                            [](int item, Channel& channel) {
                              if (item == fatal_item) raise(SIGKILL);
                              channel.send(std::to_string(item * item));
                            },
                        .collect = [&](int item, Channel& channel) { channel.receive(answers[item]); },
                        .lost = [&](int item, const std::string& cause) { answers[item] = cause; }};
    EXPECT_TRUE(run_in_pool({1, fatal_item, 3, 4}, jobs, work));
    EXPECT_EQ(answers, (std::map<int, std::string>{
                           {1, "1"}, {fatal_item, "was killed by signal 9 (Killed)"}, {3, "9"}, {4, "16"}}));
  }
}

TEST(ProcessPool, StopsWithoutWaitingForABusyWorker) {
  constexpr int endless_item = 0, quick_item = 1;
  pid_t quick_worker = 0;
  const PoolWork work{.answer =
                          [](int item, Channel& channel) {
                            if (item == endless_item) pause();
                            channel.send(getpid());
                          },
                      .collect = [&](int, Channel& channel) { channel.receive(quick_worker); },
                      .should_stop = [&] { return quick_worker != 0; }};
  EXPECT_FALSE(run_in_pool({endless_item, quick_item}, /*jobs=*/2, work));
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1) << "a child is left";
}

}  // namespace
}  // namespace bubblesim
