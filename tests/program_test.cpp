// The program from outside: its commands, formats, exit statuses and answers to bad input.
#include "tests/program.hpp"

#include <algorithm>
#include <map>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "compare/catalog.hpp"
#include "compare/cli/workload_flags.hpp"
#include "compare/page/embedded_files.hpp"
#include "compare/views/records.hpp"
#include "compare/views/text.hpp"
#include "tests/support.hpp"

namespace backpressure::test {
namespace {

using Cli = ProgramTest;
using nlohmann::json;

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

TEST_F(Cli, TheDefaultIsTheFourStrategiesWithTheirFootnote) {
  const Ran ran = program("");
  EXPECT_EQ(ran.status, 0);
  EXPECT_EQ(ran.err, "");
  EXPECT_TRUE(contains(ran.out, "fixed_workers passes.")) << ran.out;
  EXPECT_TRUE(contains(ran.out, "the queue is made of threads")) << ran.out;
  EXPECT_TRUE(
      contains(ran.out, "./run compare semaphore_gate/acquire_first token_pool/rendezvous"));
  EXPECT_TRUE(contains(ran.out, "article 2 (docs/articles.md)")) << ran.out;
  EXPECT_TRUE(ran.out.ends_with("./run overload\n")) << ran.out;
  EXPECT_FALSE(contains(ran.out, "\033")) << "colour is for terminals";
}

TEST_F(Cli, JsonHasTheDocumentedKeys) {
  const json all = program("compare fixed_workers --format json").json();
  EXPECT_EQ(all["workload"]["items"], 100);
  EXPECT_EQ(all["workload"]["limit"], 4);
  EXPECT_EQ(all["workload"]["latency_seconds"], 3.0);
  const json expected = json::parse(R"({"name": "fixed_workers", "outcome": "ok", "threads_used": 4,
      "peak": {"running": 4, "live": 5, "waiting": 2, "held": 100}, "elapsed_seconds": 75.0,
      "bounded": {"running": true, "live": true, "waiting": true}})");
  for (const auto& entry : expected.items())
    EXPECT_EQ(all["strategies"][0][entry.key()], entry.value());
}

TEST_F(Cli, WhatCannotBeMeasuredIsNull) {
  const Ran ran = program("compare naive_per_task --items 1000000 --max-threads 100 --format json");
  EXPECT_EQ(ran.status, 0);
  const json row = ran.json()["strategies"][0];
  EXPECT_EQ(row["outcome"], "out_of_threads");
  EXPECT_TRUE(row["elapsed_seconds"].is_null());
  EXPECT_TRUE(row["peak"]["live"].is_null());
  EXPECT_EQ(row["bounded"]["live"], false);
}

TEST_F(Cli, CsvHasAHeaderAndARowEach) {
  const auto lines =
      lines_of(program("compare fixed_workers pitfall/worker_exits --format csv").out);
  ASSERT_EQ(lines.size(), 3U);
  EXPECT_TRUE(lines[0].starts_with("name,outcome,passed,peak_running,peak_live,peak_waiting,"))
      << lines[0];
  EXPECT_TRUE(lines[1].starts_with("fixed_workers,ok,true,4,5,2,100,true,true,true,4,75.0,"))
      << lines[1];
  const auto mixed =
      lines_of(program("compare fixed_workers fixed_workers/shedding --format csv").out);
  EXPECT_TRUE(mixed.at(0).ends_with(",refused") && mixed.at(1).ends_with(",") &&
              mixed.at(2).ends_with(",92"));
  EXPECT_EQ(lines_of(program("sweep --limits 2,1,2 --format csv").out).size(), 3U);
}

TEST(Csv, QuotesAndFormulasStayText) {
  const std::vector<Row> rows{{.name = R"(=a "pool")", .evidence = {}}};
  const std::string csv = verdict_records({.workload = {}, .rows = rows}, Format::csv);
  EXPECT_TRUE(lines_of(csv).at(1).starts_with(R"("'=a ""pool""",)")) << csv;
}

TEST_F(Cli, EveryViewFitsEightyColumnsAndLeavesALineForThePrompt) {
  const char* widest_table =
      "compare semaphore_gate/acquire_first fixed_workers/shared_channel "
      "fixed_workers/coroutines --traffic bursty --items 1000 --limit 500 --max-threads 50";
  for (const char* arguments :
       {"", "list", "sweep", "overload", "overload --queue 9", "show pitfall/early_return",
        "show token_pool", "show token_pool --items 2000",
        "show semaphore_gate --items 600 --arrival-rate 2 --timeout 10s --item-size 1MB",
        widest_table}) {
    const Ran ran = program(arguments);
    ASSERT_EQ(ran.status, 0) << ran.err;
    for (const std::string& line : lines_of(ran.out)) EXPECT_LE(width_of(line), 80U) << line;
    if (arguments != widest_table) {
      EXPECT_LE(lines_of(ran.out).size(), 23U) << ran.out;
    }
  }
}

TEST_F(Cli, BatchPrintsTheResultsOrTheError) {
  EXPECT_EQ(program("batch fixed_workers --limit 2 0 1 2 3").out, "0,2,4,6\n");
  EXPECT_EQ(program("batch fixed_workers --limit 2").out, "\n");
  EXPECT_EQ(program("batch token_pool 010,'1，2' --limit 99 4611686018427387903").out,
            "20,2,4,9223372036854775806\n");
  const Ran failed = program("batch fixed_workers/elastic --limit 2 0 -1 2");
  EXPECT_EQ(failed.status, 1);
  EXPECT_EQ(failed.out, "");
  EXPECT_EQ(failed.err, "download failed at index 1\n");
  EXPECT_TRUE(program("batch pitfall/worker_exits --limit 1 -1 1 2 3").err.starts_with("deadlock"));
}

TEST_F(Cli, InputAsPeopleTypeItGivesTheSameResult) {
  const std::string clean = program(
                                "compare fixed_workers/elastic --items 1000 --limit 100 --latency "
                                "0.25 --body-size 1000000 --jitter 0 --format json")
                                .out;
  ASSERT_TRUE(contains(clean, "\"items\": 1000"));
  EXPECT_EQ(program("--format JSON compare Fixed-Workers/Elastic/ --items 1,000 --limit=0100 "
                    "--latency '250 MS' --body-size 1mb --jitter 0%")
                .out,
            clean);
  EXPECT_EQ(program("sweep --limit 8").out, program("sweep --limits 8").out);
  EXPECT_EQ(program("sweep --limits 1 2, 4 token_pool").out,
            program("sweep token_pool --limits 1,2,4").out);
}

TEST_F(Cli, FailTakesIndexesAndRanges) {
  EXPECT_EQ(
      program("compare fixed_workers --fail 9,2-4,3-5,4 --format json").json()["workload"]["fail"],
      json({2, 3, 4, 5, 9}));
}

TEST(WorkloadFlags, SpellValuesSoThatTheyReadBackExactly) {
  const std::map<std::string, std::string> texts{{"--latency", "1.234567891s"},
                                                 {"--fail", "0-15,17,20-21"},
                                                 {"--body-size", "1048576"},
                                                 {"--connections", "none"},
                                                 {"--jitter", "0.25"},
                                                 {"--clock", "real"},
                                                 {"--queue", "0"},
                                                 {"--arrival-rate", "0.1"}};
  Workload workload;
  for (const WorkloadFlag& flag : workload_flags()) {
    const std::string text = texts.contains(flag.name) ? texts.at(flag.name) : flag.spell({});
    flag.set(workload, text);
    EXPECT_EQ(flag.spell(workload), text) << flag.name;
  }
}

TEST_F(Cli, AFlagReplacesOnlyItsOwnDefault) {
  const json more_items = program("sweep --items 200 --format json").json();
  EXPECT_EQ(more_items["workload"]["connections"], 16);
  EXPECT_EQ(more_items["best_limit"], 8);
  const json no_quota = program("sweep --remote-rate none --format json").json();
  EXPECT_TRUE(no_quota["workload"]["remote_rate"].is_null());
  EXPECT_EQ(no_quota["best_limit"], 16);
}

TEST_F(Cli, EveryCommandNamesTheFlagThatSetsTheThreadBudget) {
  for (const std::string command :
       {"compare naive_per_task", "show naive_per_task", "sweep naive_per_task --limits 1",
        "batch naive_per_task {1..9}"}) {
    const Ran ran = program(command + " --max-threads 5");
    EXPECT_TRUE(contains(ran.out + ran.err, "--max-threads")) << command << ran.out;
  }
}

TEST_F(Cli, AReportNamedDashGoesToStandardOutput) {
  EXPECT_TRUE(contains(program("report -o - fixed_workers").out, "</html>"));
  EXPECT_FALSE(std::filesystem::exists(directory / "-"));
}

TEST_F(Cli, AColumnAppearsOnlyWhenItHasSomethingToShow) {
  const auto table = [&](const std::string& arguments) {
    return program("compare " + arguments).words();
  };
  EXPECT_TRUE(contains(table("fixed_workers token_pool"), "(queue) time fixed_workers"));
  EXPECT_TRUE(contains(table("fixed_workers --remote-rate 1"),
                       "failures time fixed_workers 4 bounded 5 bounded 2 bounded 75 75 s"));
  EXPECT_TRUE(contains(table("fixed_workers/shedding"),
                       "refused time fixed_workers/shedding 4 bounded 4 bounded 4 bounded 92 6 s"));
  EXPECT_TRUE(contains(table("fixed_workers fixed_workers/shedding"),
                       "held refused time fixed_workers 4 bounded 5 bounded 2 bounded 100 0 75 s"));
}

TEST_F(Cli, TheLongTableComesLastWithAVerdictColumnAndSaysEachSentenceOnce) {
  const Ran ran = program("compare --all");
  const auto lines = lines_of(ran.out);
  const auto heading =
      std::ranges::find_if(lines, [](const auto& line) { return line.ends_with("verdict"); });
  ASSERT_NE(heading, lines.end()) << ran.out;
  EXPECT_EQ(lines.end() - heading, std::ssize(catalog()) + 4) << ran.out;
  const std::string words = ran.words();
  EXPECT_TRUE(contains(words, "semaphore_gate 4 100↑ 96↑ 100 0 75 s fails")) << ran.out;
  EXPECT_TRUE(contains(words, " to 6 items")) << ran.out;
  for (const char* sentence :
       {"that is backpressure", "Nothing caps the downloads", "the queue has no end"}) {
    EXPECT_NE(words.find(sentence), std::string::npos) << sentence;
    EXPECT_EQ(words.find(sentence), words.rfind(sentence)) << sentence;
  }
}

TEST_F(Cli, ARunThatHitTheThreadBudgetShowsItAsALowerBound) {
  EXPECT_TRUE(contains(program("compare naive_per_task --max-threads 50").out, "≥50 GROWS"));
  EXPECT_TRUE(
      contains(program("show naive_per_task --max-threads 5 --arrival-rate 9").out, "peak ≥5"));
}

TEST_F(Cli, ShowDrawsUpstreamRefusedAndLateItems) {
  const std::string flags = " --items 600 --arrival-rate 2 --timeout 10s --item-size 1MB";
  const std::string blocking = program("show fixed_workers" + flags).out;
  for (const char* part : {"peak 198", "peak 6 MB", "568 in all", "- upstream", "! late"}) {
    EXPECT_TRUE(contains(blocking, part)) << part << "\n" << blocking;
  }
  const std::string shedding = program("show fixed_workers/shedding" + flags).out;
  EXPECT_TRUE(contains(shedding, "196 in all")) << shedding;
  EXPECT_FALSE(contains(shedding, "! late") || contains(shedding, "░░░░")) << shedding;
}

TEST_F(Cli, ShowDrawsFiveThreadsLowAndAHundredHigh) {
  EXPECT_TRUE(contains(program("show fixed_workers").out, "live ▁▁▁"));
  EXPECT_TRUE(contains(program("show naive_per_task").out, "live ███"));
}

TEST(Wrap, KeepsAUnitWithItsNumber) {
  EXPECT_EQ(wrap("timeout 10 s, late", 0, 10), "timeout\n10 s, late\n");
}

TEST(CommandLineFor, NamesOnlyWhatDiffersAndQuotesForTheShell) {
  EXPECT_EQ(command_line_for({"check", "my.cpp"}, {}), "./run check my.cpp");
  EXPECT_EQ(command_line_for({"check", "it's $(x).cpp"}, {.items = 64, .failing = {0, 1, 2}},
                             {"-luv", "-DA=b c"}),
            R"(./run check 'it'\''s $(x).cpp' --items 64 --fail 0-2 -- -luv '-DA=b c')");
}

TEST_F(Cli, NoItemsAndALimitAboveTheItemsWork) {
  EXPECT_EQ(
      program("compare fixed_workers --items 0 --format json").json()["strategies"][0]["passed"],
      true);
  EXPECT_EQ(program("compare fixed_workers --items 3 --limit 50 --format json")
                .json()["strategies"][0]["peak"]["running"],
            3);
  EXPECT_EQ(program("show fixed_workers --items 0").status, 0);
}

TEST_F(Cli, BadInputGetsOneLineThatNamesTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"--limit 0", "invalid limit"},
      {"batch fixed_workers --limit -1 1", "invalid limit"},
      {"sweep --limits 1,0", "invalid limit"},
      {"--items -1", "--items"},
      {"--items 10000001", "--items"},
      {"--items 1,5", "--items"},
      {"--latency soon", "--latency"},
      {"--latency -1s", "--latency"},
      {"--latency nan", "--latency"},
      {"--period 0", "--period"},
      {"--latency 24h --items 1M", "100 years"},
      {"--fail 100", "--fail"},
      {"--fail 90-100", "--fail 100 is past"},
      {"--fail 7-3", "from low to high"},
      {"--fail 3-", "\"3-\""},
      {"--fail -3", "\"-3\""},
      {"--limit", "--limit needs a value"},
      {"report -o", "--output needs a value"},
      {"--items 1 --items 2", "--items may be given only once"},
      {"--items 0x10", "--items"},
      {"--connections 0", "--connections"},
      {"sweep --limits 1 -2", "invalid limit"},
      {"sweep --limits ''", "invalid limit"},
      {"sweep token_pool fixed_workers", "one strategy"},
      {"batch fixed_workers +-5", "+-5"},
      {"list $'a\\nb'", "not expected"},
      {"overload --arrival-rate 0", "--arrival-rate must be"},
      {"overload --arrival-rate -1", "--arrival-rate must be"},
      {"overload --arrival-rate nan", "--arrival-rate must be"},
      {"overload --arrival-rate none", "--arrival-rate above 0"},
      {"overload --arrival-rate 1e-300", "100 years: raise --arrival-rate"},
      {"overload --traffic bursty", "choose one"},
      {"--arrival-rate 1 --traffic bursty", "choose one"},
      {"overload --queue -1", "--queue"},
      {"overload --item-size 1e30", "--item-size"},
      {"overload --timeout -1", "--timeout"},
      {"batch fixed_workers/shedding 1 2", "refuses the items"},
      {"--jitter 2", "--jitter"},
      {"--format xml", "table, json, csv"},
      {"--colour", "--colour"},
      {"compare fixed_worker", "fixed_workers/elastic"},
      {"compare $'a\\nb'", "unknown strategy"},
      {"compar", "unknown command"},
      {"batch fixed_workers 4611686018427387904", "overflows"},
      {"batch fixed_workers 0x10", "0x10"},
      {"batch", "NAME"},
      {"show fixed_workers --items 2M", "--items"},
      {"report -o no/such/page.html", "no/such/page.html"},
      {"report -o .", "directory"}};
  for (const auto& [arguments, cause] : cases) {
    const Ran ran = program(arguments);
    EXPECT_EQ(ran.status, 2) << arguments;
    EXPECT_EQ(ran.out, "") << arguments;
    EXPECT_EQ(lines_of(ran.err).size(), 1U) << arguments << ": " << ran.err;
    EXPECT_TRUE(contains(ran.err, cause)) << arguments << ": " << ran.err;
  }
}

TEST_F(Cli, HasHelpAndAVersionAndListsTheCatalog) {
  EXPECT_TRUE(contains(program("--help").out, "sweep"));
  EXPECT_TRUE(contains(program("compare --help").out, "--max-threads"));
  EXPECT_EQ(program("help compare").out, program("compare --help").out);
  EXPECT_TRUE(program("--version").out.starts_with("backpressure 1."));
  EXPECT_EQ(lines_of(program("list").out).size(), catalog().size());
}

// The child inherits standard error, so `cat` ends only when the child has gone too.
TEST_F(Cli, KillingTheProgramLeavesNoProcess) {
  const Ran ran = shell(R"(mkfifo out err; cat err & reader=$!
      "$BP" show fixed_workers --clock real --latency 1h >out 2>err & program=$!
      read -r first_line <out; kill -KILL $program; wait $reader; echo "$first_line")");
  EXPECT_TRUE(contains(ran.out, "live threads")) << ran.out;
}

TEST_F(Cli, ShowDrawsEachItemWaitingRunningAndHeld) {
  const std::string out = program("show token_pool --items 3 --limit 1").out;
  const auto lines = lines_of(out);
  const auto lane =
      std::ranges::find_if(lines, [](const auto& line) { return contains(line, "item 1 "); });
  ASSERT_NE(lane, lines.end()) << out;
  EXPECT_LT(lane->rfind("░"), lane->find("█")) << out;
  EXPECT_LT(lane->rfind("█"), lane->find("·")) << out;
  EXPECT_TRUE(contains(*lane, "·")) << out;
}

TEST_F(Cli, ShowEndsWhereAPitfallHangs) {
  const std::string out = program("show pitfall/worker_exits").out;
  EXPECT_TRUE(contains(out, "3 s: hangs")) << out;
  EXPECT_TRUE(contains(out, "4 workers: gone")) << out;
}

TEST_F(Cli, TheReportIsOneSmallFileWhoseDataCannotEndItsScript) {
  ASSERT_EQ(program("report -o 'a page.html'").status, 0);
  const std::string page = read("a page.html");
  EXPECT_LT(page.size(), 500'000U);
  EXPECT_FALSE(contains(page, "src=\"") || contains(page, "<link rel=\"stylesheet\""));

  const std::size_t start = page.find("{\"listings\"");
  const json data = json::parse(page.substr(start, page.find('<', start) - start));
  EXPECT_EQ(data["listings"]["fixed_workers"]["text"].get<std::string>(),
            shell("cat \"$ROOT\"/fixed_workers/fixed_workers.cpp").out);
}

TEST_F(Cli, AReportThatCannotBeFinishedLeavesTheOldFile) {
  write("page.html", "old");
  const Ran ran = shell(R"(trap '' XFSZ; ulimit -f 8; "$BP" report -o page.html fixed_workers)");
  EXPECT_EQ(ran.status, 2) << ran.err;
  EXPECT_EQ(read("page.html"), "old");
  EXPECT_EQ(shell("ls -A | grep -c report").out, "0\n");
}

TEST(Catalog, EveryEntryNamesItsOwnSource) {
  for (const Strategy& strategy : catalog()) {
    const std::string name_space = "backpressure::" + replace_all(strategy.name, "/", "::") + " {";
    EXPECT_TRUE(embedded_file(strategy.file()).contains(name_space)) << strategy.name;
  }
}

}  // namespace
}  // namespace backpressure::test
