// `check FILE.cpp`, on the examples and on files that readers might write; and the line counter.
#include <algorithm>
#include <string>

#include "tests/program.hpp"
#include "tests/support.hpp"

namespace backpressure::test {
namespace {

using nlohmann::json;

class CheckFile : public ProgramTest {
 protected:
  void SetUp() override {
    if (!has_kernel_view()) GTEST_SKIP() << "check needs Linux with a working /proc";
  }

  // Whether running, live and waiting are bounded.
  void expect_example(const std::string& name, const json& bounded, const std::string& flags = "") {
    const Ran ran = program("check \"$ROOT\"/examples/" + name + " --format json -- " + flags);
    ASSERT_FALSE(ran.out.empty()) << ran.err;
    const json row = ran.json()["strategies"][0];
    EXPECT_EQ(row["outcome"], "ok") << row;
    EXPECT_EQ(json({row["bounded"]["running"], row["bounded"]["live"], row["bounded"]["waiting"]}),
              bounded)
        << row;
    EXPECT_EQ(ran.status, bounded == json({true, true, true}) ? 0 : 1);
  }
};

TEST_F(CheckFile, AsyncPerItemGrowsRunningAndLive) {
  expect_example("async_per_item.cpp", {false, false, true});
}
TEST_F(CheckFile, AsioPostGrowsWaiting) { expect_example("asio_post.cpp", {true, true, false}); }
TEST_F(CheckFile, AsioWithPermitsPasses) { expect_example("asio_permits.cpp", {true, true, true}); }

TEST_F(CheckFile, TbbPipelinePasses) {
  if (std::string(TBB_FLAGS).empty()) GTEST_SKIP() << "needs oneTBB, and no ThreadSanitizer";
  expect_example("tbb_pipeline.cpp", {true, true, true}, TBB_FLAGS);
}

TEST_F(CheckFile, OutputAMainAndAnOddNameSpoilNothing) {
  write("=a pool, $(x).cpp", R"(#include <cstdio>
    #include <backpressure/check.hpp>
    const int noise = std::puts("before main");
    void download_all(backpressure::Source& source, backpressure::Downloader& downloader, int) {
      for (auto job : source) std::puts(NOISE), std::fflush(stdout), (void)downloader.download(job.id);
    }
    int main() { return 9; })");
  const Ran ran = program(R"(check '=a pool, $(x).cpp' --format csv -- '-DNOISE="{"')");
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_TRUE(ran.out.starts_with("name,")) << ran.out;
  EXPECT_TRUE(contains(ran.out, "\n\"'=a pool, $(x).cpp\",ok,true,1,0,0,")) << ran.out;
}

// A pool in files of its own, and the function that calls it.
class CheckProject : public CheckFile {
 protected:
  CheckProject() {
    write("pool.hpp", "void run_task(void (*task)(void*), void* argument);\n");
    write("pool.cpp", R"(#include "pool.hpp"
      void run_task(void (*task)(void*), void* argument) { task(argument); })");
    write("my.cpp", R"(#include <backpressure/check.hpp>
      #include "pool.hpp"
      void download_all(backpressure::Source& source, backpressure::Downloader& downloader, int) {
        for (auto job : source) {
          auto task = [&] { (void)downloader.download(job.id); };
          run_task([](void* it) { (*static_cast<decltype(task)*>(it))(); }, &task);
        }
      })");
  }
};

TEST_F(CheckProject, FurtherSourceFilesAreCompiledAndLinked) {
  const Ran ran =
      shell(R"(PATH=$(dirname "$BP"):$PATH backpressure check my.cpp --format json -- pool.cpp)");
  ASSERT_EQ(ran.status, 0) << ran.err << ran.out;
  EXPECT_TRUE(ran.json()["strategies"][0].contains("bytes_per_finished_item")) << ran.out;
}

TEST_F(CheckProject, ACxx17PoolIsCheckedAsAnObjectFile) {
  write("pool.cpp", read("pool.cpp") + "\nint concept, requires;  // Keywords since C++20.\n");
  ASSERT_EQ(shell("'" COMPILER "' -std=c++17 -w -c pool.cpp").status, 0);
  const Ran ran = program("check my.cpp -- pool.o");
  EXPECT_EQ(ran.status, 0) << ran.err << ran.out;
}

TEST_F(CheckProject, AnOlderStandardGetsOneSentence) {
  for (const std::string flag : {"-std=c++17", "-std=gnu++20", "--std=c++2a"}) {
    const Ran ran = program("check my.cpp -- pool.cpp " + flag);
    EXPECT_EQ(ran.status, 2);
    EXPECT_TRUE(ran.err.starts_with("download_all needs C++23, so leave out " + flag)) << ran.err;
    EXPECT_EQ(std::ranges::count(ran.err, '\n'), 1) << ran.err;
  }
}

// The file includes a named pipe, so opening the other end waits until the compiler is running.
TEST_F(CheckFile, ASignalLeavesNoTemporaryFolder) {
  for (const std::string signal : {"TERM", "HUP"}) {
    write("pool.cpp", "#include \"" + signal + "\"\n#error nothing more to compile\n");
    const Ran ran = shell("signal=" + signal + R"(; mkdir -p tmp; mkfifo $signal
        TMPDIR=$PWD/tmp env --default-signal "$BP" check pool.cpp & program=$!
        exec 3>$signal; ls tmp | grep -c backpressure
        kill -$signal $program; wait $program; kill -l $?; ls tmp | grep -c backpressure)");
    EXPECT_EQ(ran.out, "1\n" + signal + "\n0\n") << ran.err;
  }
}

TEST_F(CheckFile, SeesThreadsThatStartedBeforeMainAndSimulatesTheirSleeps) {
  write("pool.cpp", R"(#include <thread>
    #include <backpressure/check.hpp>
    using namespace std::chrono_literals;
    const std::jthread heartbeat([] { while (true) std::this_thread::sleep_for(1h); });
    const bool warmed_up = (std::this_thread::sleep_for(1ms), true);
    void download_all(backpressure::Source& source, backpressure::Downloader& downloader, int) {
      for (auto job : source) (void)downloader.download(job.id);
    })");
  const Ran ran = program("check pool.cpp --format json");
  EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
  EXPECT_EQ(ran.json()["strategies"][0]["peak"]["live"], 1);
}

TEST_F(CheckFile, AFailureNamesTheLessonToRead) {
  write("pool.cpp", R"(#include <backpressure/check.hpp>
    void download_all(backpressure::Source& source, backpressure::Downloader& downloader, int) {
      std::vector<backpressure::Job> all;
      for (auto job : source) all.push_back(job);
      for (auto job : all) (void)downloader.download(job.id);
    })");
  const Ran ran = program("check pool.cpp");
  EXPECT_EQ(ran.status, 1);
  EXPECT_TRUE(contains(ran.out, "token_pool/README.md")) << ran.out;
}

TEST_F(CheckFile, AMissingFileGetsOneLine) {
  const Ran ran = program("check missing.cpp");
  EXPECT_EQ(ran.status, 2);
  EXPECT_EQ(ran.err, "cannot read \"missing.cpp\": no such file, or no permission\n");
}

TEST_F(CheckFile, ACompileErrorShowsTheCompilersMessage) {
  write("pool.cpp", "#error not today\n");
  const Ran ran = program("check pool.cpp");
  EXPECT_EQ(ran.status, 2);
  EXPECT_TRUE(contains(ran.err, "not today")) << ran.err;
}

TEST_F(CheckFile, AMissingFunctionShowsTheSignatureToWrite) {
  write("pool.cpp", "void download_everything() {}\n");
  const Ran ran = program("check pool.cpp");
  EXPECT_EQ(ran.status, 2);
  EXPECT_TRUE(contains(ran.err, "void download_all(backpressure::Source& source,")) << ran.err;
}

TEST_F(CheckFile, TheCommandInAVerdictCanBePastedAndShowsTheFaultAgain) {
  write("it's a pool with a name that is too long for one line.cpp", R"(#include <cstdlib>
    #include <backpressure/check.hpp>
    void download_all(backpressure::Source& source, backpressure::Downloader& downloader, int) {
      int items = 0;
      for (auto job : source) ++items, (void)downloader.download(job.id);
      if (items == FATAL) std::abort();
    })");
  const Ran first = program("check it*.cpp -- '-DFATAL=(1 - 1)'");
  const std::size_t start = first.out.find("./run check");
  ASSERT_NE(start, std::string::npos) << first.out << first.err;
  const std::string line = first.out.substr(start, first.out.find('\n', start) - start);
  const json again = program("--format json" + line.substr(line.find(' '))).json();
  EXPECT_EQ(again["workload"]["items"], 0);
  EXPECT_EQ(again["strategies"][0]["outcome"], "crashed");
}

using WithoutTheKernelsView = ProgramTest;

TEST_F(WithoutTheKernelsView, CheckRefusesInOneSentence) {
  const Ran ran = shell(R"(BACKPRESSURE_PROBE=blocks "$BP" check "$ROOT"/examples/asio_post.cpp)");
  EXPECT_EQ(ran.status, 2);
  EXPECT_TRUE(ran.err.starts_with("check needs Linux")) << ran.err;
}

TEST_F(WithoutTheKernelsView, ARowThatCannotBeSeenSaysSo) {
  const Ran ran = shell(R"(BACKPRESSURE_PROBE=blocks "$BP" compare fixed_workers/streaming)");
  EXPECT_TRUE(contains(ran.out, "fixed_workers/streaming: needs Linux.")) << ran.out;
}

using CountLines = ProgramTest;

TEST_F(CountLines, AnswersInOrderAndGoesOnPastAMissingFile) {
  write("two lines", "a\nb\n");
  write("empty", "");
  const Ran ran = shell("printf 'two lines\\nmissing\\n.\\nempty\\n' | '" COUNT_LINES_PATH "'");
  EXPECT_EQ(ran.out, "2 two lines\n0 empty\n");
  EXPECT_EQ(ran.err, "cannot read missing\ncannot read .\n");
  EXPECT_EQ(ran.status, 1);
}

TEST_F(CountLines, AnswersWhileItsInputIsStillOpen) {
  write("one", "a\n");
  const Ran ran = shell("mkfifo in out; '" COUNT_LINES_PATH
                        "' <in >out & exec 3>in 4<out; echo one >&3; head -1 <&4");
  EXPECT_EQ(ran.out, "1 one\n");
}

}  // namespace
}  // namespace backpressure::test
