// `check FILE.cpp`, on the examples and on files that readers might write; and the line counter.
#include <string>

#include "tests/program.hpp"
#include "tests/support.hpp"

namespace backpressure::test {
namespace {

using nlohmann::json;

class CheckFile : public ProgramTest {
 protected:
  // Whether running, live and waiting are bounded.
  void expect_example(const std::string& name, const json& bounded, const std::string& flags = "") {
    const Ran ran =
        program("check \"$ROOT\"/examples/" + name + " --format json -- " ASIO_FLAGS " " + flags);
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
  const Ran ran = shell("coproc '" COUNT_LINES_PATH
                        R"('; echo one >&"${COPROC[1]}"; head -1 <&"${COPROC[0]}")");
  EXPECT_EQ(ran.out, "1 one\n");
}

}  // namespace
}  // namespace backpressure::test
