#include "compare/command_line.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <exception>
#include <initializer_list>
#include <map>
#include <string_view>
#include <system_error>

#include <CLI/CLI.hpp>

#include "build_info.hpp"
#include "compare/commands.hpp"
#include "compare/parse.hpp"

namespace backpressure {
namespace {

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", std::string("backpressure ") + build_info::version);
    app_.require_subcommand(1);
    app_.footer(
        "With no command it runs compare. `COMMAND --help` lists a command's flags.\n"
        "In a checkout, `./run test` runs the tests and `./run bench` the benchmarks.");

    CLI::App& compare = add("compare", "The table: who bounds what", compare_command);
    add_strategies(compare);
    add_format(compare);
    add_workload(compare);

    CLI::App& batch = add("batch", "Download the given ids with one strategy", batch_command);
    add_strategy(batch, "The strategy")->required();
    batch.add_option("ID", arguments_.ids,
                     "Ids, separated by spaces or commas; negative ones fail");
    add_workload(batch, {"--items", "--fail", "--remote-rate", "--body-size"});

    add("list", "Every strategy, with a line on each", list_command);

    CLI::App& sweep =
        add("sweep", "Time, throughput and failures at several limits", sweep_command);
    add_strategy(sweep, "The strategy (default: fixed_workers)");
    sweep
        .add_option_function<std::string>(
            "--limits,--limit", [this](const std::string& text) { arguments_.limits = {text}; },
            "The limits to try")
        ->type_name("1,2,4,...");
    sweep.footer("With no workload flag it uses --connections 16 --remote-rate 8 --body-size 1MB.");
    add_format(sweep);
    add_workload(sweep, {"--limit"});

    CLI::App& show = add("show", "One strategy's timeline, in the terminal", show_command);
    add_strategy(show, "The strategy")->required();
    add_workload(show);

    CLI::App& report = add("report", "One HTML page that replays the runs", report_command);
    report.add_option("-o,--output", arguments_.file, "The file to write")->required();
    add_strategies(report);
    add_workload(report);

    CLI::App& check = add("check", "The verdict on your own pool", check_command);
    check.add_option("FILE", arguments_.file, "A C++ file that defines download_all")->required();
    check.footer("What follows `--` goes to the compiler: check my_pool.cpp -- -Iinclude -ltbb");
    add_format(check);
    add_workload(check, {"--period", "--burst"});
  }

  int run(std::vector<std::string> words) {
    put_command_first(words);
    if (words[0] == "check") {
      const auto dashes = std::ranges::find(words, "--");
      if (dashes != words.end()) arguments_.compiler_flags.assign(dashes + 1, words.end());
      words.erase(dashes, words.end());
    }
    try {
      std::ranges::reverse(words);  // As CLI11 wants them.
      app_.parse(words);
    } catch (const CLI::Success& request_for_help) {
      return app_.exit(request_for_help);
    } catch (const CLI::ParseError& error) {
      throw UsageError(error.what());
    }
    return commands_.at(app_.get_subcommands().at(0)->get_name())(arguments_);
  }

 private:
  using Command = int (*)(const Arguments&);

  CLI::App& add(const std::string& name, const std::string& help, Command command) {
    commands_[name] = command;
    return *app_.add_subcommand(name, help);
  }

  CLI::Option* add_strategy(CLI::App& command, const std::string& help) {
    return command.add_option_function<std::string>(
        "NAME", [this](const std::string& name) { arguments_.names = {name}; }, help);
  }

  void add_strategies(CLI::App& command) {
    command.add_option("NAME", arguments_.names, "Strategies (default: the four headline ones)");
    command.add_flag("--all", arguments_.all, "Every strategy and pitfall");
  }

  void add_format(CLI::App& command) {
    command.add_option("--format", arguments_.format, "table, json or csv")->type_name("table");
  }

  void add_workload(CLI::App& command, std::initializer_list<std::string_view> except = {}) {
    for (const WorkloadFlag& flag : workload_flags()) {
      if (std::ranges::count(except, flag.name) > 0) continue;
      const std::string name(flag.name);
      command
          .add_option_function<std::string>(
              name, [this, name](const std::string& text) { arguments_.flags[name] = text; },
              std::string(flag.help))
          ->type_name(std::string(flag.example))
          ->group("Workload");
    }
  }

  // Lets flags come before the command, or stand alone and mean compare.
  void put_command_first(std::vector<std::string>& words) const {
    const auto command = std::ranges::find_if(
        words, [&](const std::string& word) { return commands_.contains(normalised(word)); });
    if (command != words.end()) {
      *command = normalised(*command);
      std::rotate(words.begin(), command, command + 1);
    } else if (!words.empty() && words[0] == "help") {
      words[0] = "--help";
    } else if (!words.empty() && !words[0].starts_with('-')) {
      throw UsageError("unknown command " + in_quotes(words[0]) +
                       "; the commands are compare, batch, list, sweep, show, report and check, "
                       "and for ./run also test and bench");
    } else if (words.empty() ||
               (words[0] != "--help" && words[0] != "-h" && words[0] != "--version")) {
      words.insert(words.begin(), "compare");
    }
  }

  CLI::App app_{"Ways to limit concurrency, run side by side and measured.", "backpressure"};
  Arguments arguments_;
  std::map<std::string, Command> commands_;
};

}  // namespace

int run_program(std::vector<std::string> words) {
  try {
    const int status = CommandLine().run(std::move(words));
    if (std::fflush(stdout) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot write the output");
    return status;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return dynamic_cast<const UsageError*>(&error) != nullptr ? 2 : 1;
  }
}

}  // namespace backpressure
