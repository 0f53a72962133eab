// `overload` from outside: its table, its formats and its sentences.
#include <string>

#include "tests/program.hpp"
#include "tests/support.hpp"

namespace backpressure::test {
namespace {

using nlohmann::json;

class OverloadCommand : public ProgramTest {
 protected:
  [[nodiscard]] std::string said(const std::string& arguments) const {
    return program("overload " + arguments).words();
  }
};

TEST_F(OverloadCommand, ShowsFiveRowsAndASentenceForEachKind) {
  const std::string out = said("");
  for (const char* expected :
       {"in time late refused slowest threads memory naive_per_task 32 568 0 152 s 204 204 MB",
        "fixed_workers 32 568 0 152 s 5 6 MB fixed_workers/shedding 404 0 196 6 s 4 8 MB",
        "naive_per_task, semaphore_gate and token_pool: Every item is taken",
        "grows by 667 kB a second", "2.4 GB after an hour", "busy throughout, but 568 of 600",
        "fixed_workers: Blocking keeps memory at 6 MB", "upstream, where it reaches 198 items",
        "Refusing 196 of 600 items keeps memory at 8 MB", "no download is late"}) {
    EXPECT_TRUE(contains(out, expected)) << expected << "\n" << out;
  }
}

TEST_F(OverloadCommand, JsonAndCsvHaveTheDocumentedKeys) {
  const json all = program("overload fixed_workers --format json").json();
  EXPECT_EQ(all["workload"]["arrival_rate"], 2.0);
  EXPECT_EQ(all["workload"]["timeout_seconds"], 10.0);
  EXPECT_EQ(all["workload"]["item_size_bytes"], 1'000'000);
  const json expected = json::parse(R"({"name": "fixed_workers", "outcome": "ok", "in_time": 32,
      "late": 568, "refused": 0, "slowest_seconds": 152.0, "peak_bytes": 6000000,
      "peak_upstream": 198, "elapsed_seconds": 451.5,
      "peak": {"running": 4, "live": 5, "waiting": 2, "held": 600}})");
  for (const auto& entry : expected.items())
    EXPECT_EQ(all["strategies"][0][entry.key()], entry.value());

  const std::string csv = program("overload fixed_workers --format csv").out;
  EXPECT_TRUE(csv.starts_with("name,outcome,in_time,late,refused,slowest_seconds,peak_bytes,"))
      << csv;
  EXPECT_TRUE(contains(csv, "\nfixed_workers,ok,32,568,0,152.0,6000000,198,4,5,2,600,451.5,"))
      << csv;
}

TEST_F(OverloadCommand, TheConnectionsFollowTheLimitUnlessTheyAreGiven) {
  const auto workload = [&](const std::string& flags) {
    return program("overload fixed_workers --items 9 --format json " + flags).json()["workload"];
  };
  EXPECT_EQ(workload("--limit 7")["connections"], 7);
  EXPECT_EQ(workload("--limit 7")["arrival_rate"], 2.0);
  EXPECT_EQ(workload("--connections 3 --limit 7")["connections"], 3);
  EXPECT_TRUE(workload("--connections none")["connections"].is_null());
}

TEST_F(OverloadCommand, AllIsEveryFormButThePitfalls) {
  const std::string out = said("--all --items 60");
  EXPECT_TRUE(contains(out, "fixed_workers/coroutines")) << out;
  EXPECT_FALSE(contains(out, "pitfall")) << out;
}

TEST_F(OverloadCommand, SaysSoWhenThereIsNoOverload) {
  for (const char* arguments :
       {"--arrival-rate 1", "naive_per_task --connections none", "--items 0", "--latency 0",
        "token_pool fixed_workers --arrival-rate 1.3 --jitter 1"}) {
    const std::string out = said(arguments);
    EXPECT_TRUE(contains(out, "There is no overload")) << arguments << ": " << out;
    EXPECT_FALSE(contains(out, "grows") || contains(out, "upstream")) << arguments << ": " << out;
  }
}

TEST_F(OverloadCommand, ItsSentencesFollowTheFigures) {
  EXPECT_TRUE(contains(said("pitfall/unbounded_queue --arrival-rate 4 --item-size 3MB"),
                       "grows by 8 MB a second"));
  EXPECT_TRUE(contains(said("fixed_workers/shedding --queue 100"), "a queue of 100 is too long"));
  EXPECT_TRUE(contains(said("fixed_workers/shedding --timeout 1s"), "longer than the timeout"));
  EXPECT_TRUE(contains(said("fixed_workers --items 6 --arrival-rate 100"), "too short"));
  EXPECT_TRUE(contains(said("naive_per_task --items 4 --arrival-rate 1000"), "too short"));
  EXPECT_TRUE(contains(said("token_pool --timeout none"), "152 s"));
  EXPECT_FALSE(contains(said("shedding --timeout none"), "is late"));
  EXPECT_TRUE(contains(said("ticker --period 600ms"), "two piles grow"));
  EXPECT_TRUE(contains(said("shedding --limit 16 --connections 4"), "Lower --limit"));
  EXPECT_FALSE(contains(said("shedding --jitter 0.9 --timeout 5s"), "Lower --queue"));
  EXPECT_FALSE(contains(said("token_pool/ticker"), "busy throughout"))
      << "it uses 3 of 4 connections";
}

TEST_F(OverloadCommand, SaysWhenTheThreadBudgetRanOut) {
  const std::string out = said("semaphore_gate --max-threads 50");
  EXPECT_TRUE(contains(out, "≥50")) << out;
  EXPECT_TRUE(contains(out, "The threads ran out at 68.5 s, after 138 items.")) << out;
  const json row =
      program("overload semaphore_gate --max-threads 50 --format json").json()["strategies"][0];
  EXPECT_EQ(row["outcome"], "out_of_threads");
  EXPECT_TRUE(row["late"].is_null());
}

TEST_F(OverloadCommand, WorksWithoutTheKernelsView) {
  EXPECT_EQ(shell("BACKPRESSURE_PROBE=blocks \"$BP\" overload").out, program("overload").out);
}

TEST_F(OverloadCommand, AccountsForEveryItemOnTheRealClock) {
  const json all =
      program("overload --clock real --items 30 --latency 6ms --arrival-rate 1000 --format json")
          .json();
  ASSERT_EQ(all["strategies"].size(), 5U);
  for (const json& row : all["strategies"]) {
    ASSERT_EQ(row["outcome"], "ok") << row;
    EXPECT_EQ(row["in_time"].get<int>() + row["late"].get<int>() + row["refused"].get<int>(), 30)
        << row;
  }
}

}  // namespace
}  // namespace backpressure::test
