#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

namespace backpressure::test {

/// Tests that run commands as a user would, each in an empty directory of its own.
class ProgramTest : public testing::Test {
 protected:
  struct Ran {
    int status;
    std::string out;
    std::string err;

    [[nodiscard]] nlohmann::json json() const { return nlohmann::json::parse(out); }

    /// `out` with one space between its words, however it was wrapped and aligned.
    [[nodiscard]] std::string words() const {
      std::istringstream stream(out);
      std::string text;
      for (std::string word; stream >> word;) text += word + " ";
      return text;
    }
  };

  ProgramTest() { std::filesystem::create_directories(directory); }
  ~ProgramTest() override { std::filesystem::remove_all(directory); }

  /// In `command`, $BP is the program and $ROOT the repository.
  [[nodiscard]] Ran shell(const std::string& command) const {
    write(".command", "BP='" PROGRAM_PATH "'; ROOT='" SOURCE_DIR "'; " + command);
    const int status =
        std::system(("cd '" + directory.string() + "' && bash .command >.out 2>.err").c_str());
    return {.status = WEXITSTATUS(status), .out = read(".out"), .err = read(".err")};
  }

  [[nodiscard]] Ran program(const std::string& arguments) const {
    return shell("\"$BP\" " + arguments);
  }

  void write(const std::string& name, const std::string& text) const {
    std::ofstream(directory / name) << text;
  }

  [[nodiscard]] std::string read(const std::string& name) const {
    return (std::ostringstream() << std::ifstream(directory / name).rdbuf()).str();
  }

  const std::filesystem::path directory =
      std::filesystem::temp_directory_path() / ("backpressure test " + std::to_string(getpid()));
};

}  // namespace backpressure::test
