#include "compare/cli/command_line.hpp"

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <string_view>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/CLI.hpp>

#include "build_info.hpp"
#include "compare/cli/parse.hpp"
#include "compare/cli/workload_flags.hpp"
#include "compare/commands.hpp"
#include "compare/measure.hpp"
#include "compare/views/text.hpp"

namespace backpressure {
namespace {

// Ignores letter case, `-` for `_` and a trailing `/`, and also accepts the strategy's file, or
// the part of its name after the folder.
const Strategy& find_strategy(std::string_view name) {
  std::string clean = replace_all(normalised(name), "-", "_");
  while (clean.ends_with('/')) clean.pop_back();
  if (clean.starts_with("./")) clean.erase(0, 2);

  std::string known;
  for (const Strategy& strategy : catalog()) {
    if (clean == strategy.name || clean == strategy.file() || strategy.name.ends_with("/" + clean))
      return strategy;
    known += (known.empty() ? "" : ", ") + std::string(strategy.name);
  }
  throw UsageError("unknown strategy " + in_quotes(name) + "; the names are " + known);
}

// CLI11 words these two mistakes as "--limit: 1 required 4 missing" and "--limit: At Most 1 ...".
std::string in_plain_words(const CLI::ParseError& error) {
  std::string message = replace_all(error.what(), "\n", "\\n");
  const std::string flag = message.substr(0, message.find(':'));
  if (error.get_name() != "ArgumentMismatch") return message;
  return flag + (message.ends_with("missing") ? " needs a value" : " may be given only once");
}

class CommandLine {
 public:
  explicit CommandLine(Request& request) : request_(request) {
    app_.set_version_flag("--version", std::string("backpressure ") + build_info::version);
    app_.require_subcommand(1);

    CLI::App& compare = add("compare", "The table: who bounds what", compare_command, [this] {
      choose_strategies(headline_strategies());
      validate(request_.batch);
    });
    add_strategies(compare, "Every strategy and pitfall");
    add_format(compare);
    add_workload(compare, request.batch);

    CLI::App& overload =
        add("overload", "Memory and lateness when items arrive too fast", overload_command, [this] {
          choose_strategies(overload_strategies());
          if (all_) std::erase_if(request_.strategies, std::mem_fn(&Strategy::is_pitfall));
          finish_overload();
        });
    add_strategies(overload, "Every strategy but the pitfalls");
    add_format(overload);
    add_workload(overload, request.overload);
    overload.get_option("--connections")->type_name("LIMIT");

    CLI::App& batch = add("batch", "Download the given ids with one strategy", batch_command,
                          [this] { finish_batch(); });
    batch.add_option("NAME", name_, "The strategy")->required();
    batch.add_option("ID", words_, "Ids, separated by spaces or commas; negative ones fail");
    add_workload(batch, request.batch, {"--items", "--fail", "--remote-rate", "--body-size"});

    add("list", "Every strategy, with a line on each", list_command, [] {});

    CLI::App& sweep = add("sweep", "Time, throughput and failures at several limits", sweep_command,
                          [this] { finish_sweep(); });
    sweep.add_option("NAME", words_, "The strategy (default: fixed_workers)");
    const auto set_limits = [this](const std::string& text) { limits_ = {text}; };
    sweep.add_option_function<std::string>("--limits,--limit", set_limits, "The limits to try")
        ->type_name("1,2,4,...,64");
    add_format(sweep);
    add_workload(sweep, request.sweep, {"--limit"});

    CLI::App& show = add("show", "One strategy's timeline, in the terminal", show_command, [this] {
      request_.strategies = {find_strategy(name_)};
      validate_recorded(1'000'000);
    });
    show.add_option("NAME", name_, "The strategy")->required();
    add_workload(show, request.batch);

    CLI::App& report = add("report", "One HTML page that replays the runs", report_command, [this] {
      choose_strategies(headline_strategies());
      validate_recorded(100'000);
      request_.overload.traffic = Traffic::steady;  // Its items arrive at a rate.
      finish_overload();
    });
    report.add_option("-o,--output", request.file, "The file to write, or - for standard output")
        ->required();
    add_strategies(report, "Every strategy and pitfall");
    add_workload(report, request.batch);

    CLI::App& check = add("check", "The verdict on your own pool", check_command,
                          [this] { validate(request_.batch); });
    check.add_option("FILE", request.file, "A C++ file that defines download_all")->required();
    check.footer("What follows `--` goes to the compiler: check my_pool.cpp -- -Iinclude -ltbb");
    add_format(check);
    add_workload(check, request.batch, {"--period", "--burst"});

    // Last, so that the commands do not inherit it.
    app_.footer(
        "With no command it runs compare. `help COMMAND` lists a command's flags.\n"
        "In a checkout, `./run test` runs the tests and `./run bench` the benchmarks.");
  }

  Command parse(std::vector<std::string> words) {
    put_command_first(words);
    if (words[0] == "check") {
      const auto dashes = std::ranges::find(words, "--");
      if (dashes != words.end()) request_.compiler_flags.assign(dashes + 1, words.end());
      words.erase(dashes, words.end());
    }
    try {
      app_.parse(std::vector(words.rbegin(), words.rend()));  // CLI11 reads from the back.
    } catch (const CLI::Success& request_for_help) {
      app_.exit(request_for_help);
    } catch (const CLI::ParseError& error) {
      throw UsageError(in_plain_words(error));
    }
    return command_;
  }

 private:
  // `finish` runs when all of the command's arguments have been read.
  CLI::App& add(const char* name, const char* help, Command command,
                const std::function<void()>& finish) {
    commands_.emplace_back(name);
    return *app_.add_subcommand(name, help)->callback([=, this] {
      finish();
      command_ = command;
    });
  }

  void add_strategies(CLI::App& command, const char* meaning_of_all) {
    command.add_option("NAME", words_, "Strategies; `list` names them");
    command.add_flag("--all", all_, meaning_of_all);
  }

  void add_format(CLI::App& command) {
    const auto set = [this](const std::string& text) {
      request_.format = Format(parse_choice("--format", text, {"table", "json", "csv"}));
    };
    command.add_option_function<std::string>("--format", set, "table, json or csv")
        ->type_name("table");
  }

  // The help shows each flag with its value in `defaults`.
  void add_workload(CLI::App& command, const Workload& defaults,
                    std::initializer_list<std::string_view> except = {}) {
    for (const WorkloadFlag& flag : workload_flags()) {
      if (std::ranges::count(except, flag.name) > 0) continue;
      const auto set = [this, &flag](const std::string& text) {
        for (Workload* workload : {&request_.batch, &request_.overload, &request_.sweep}) {
          flag.set(*workload, text);
        }
      };
      command.add_option_function<std::string>(flag.name, set, flag.help)
          ->type_name(flag.spell(defaults))
          ->group("Workload, with its defaults");
    }
  }

  void choose_strategies(const std::vector<Strategy>& by_default) {
    std::vector<Strategy>& chosen = request_.strategies;
    for (const std::string& name : split_list(words_)) chosen.push_back(find_strategy(name));
    if (all_) chosen.assign(catalog().begin(), catalog().end());
    if (chosen.empty()) chosen = by_default;
  }

  void validate_recorded(std::size_t most) const {
    validate(request_.batch);
    if (request_.batch.items <= most) return;
    throw UsageError(
        fmt::format("--items must be at most {} for this command, which records every item", most));
  }

  void finish_overload() {
    Workload& workload = request_.overload;
    if (workload.arrival_rate == 0) throw UsageError("an overload needs an --arrival-rate above 0");
    // Then the server is equally fast for every strategy, also for one that ignores the limit.
    if (app_.get_subcommands().at(0)->count("--connections") == 0) {
      workload.connections = static_cast<std::size_t>(workload.limit);
    }
    validate(workload);
  }

  void finish_batch() {
    request_.strategies = {find_strategy(name_)};
    if (const Strategy& strategy = request_.strategies[0]; !strategy.gives_full_batch()) {
      throw UsageError(
          fmt::format("{0} refuses the items that do not fit, so it gives no full batch: try ./run "
                      "overload {0}",
                      strategy.name));
    }
    for (const std::string& id : split_list(words_)) request_.batch.ids.push_back(parse_id(id));
    request_.batch.items = request_.batch.ids.size();
    validate(request_.batch);
  }

  // In `--limits 1 2 4 NAME`, CLI11 gives the flag only the 1. The other numbers are among words_.
  void finish_sweep() {
    if (!limits_.empty()) {
      const auto numbers = std::ranges::partition(
          words_, [](const std::string& word) { return word.find_first_of("0123456789,-") != 0; });
      limits_.insert(limits_.end(), numbers.begin(), numbers.end());
      request_.limits = parse_limits("--limits", limits_);
      words_.erase(numbers.begin(), numbers.end());
    }
    choose_strategies({strategy_named("fixed_workers")});
    if (request_.strategies.size() > 1) throw UsageError("sweep takes one strategy at a time");
    validate(request_.sweep);
  }

  // Lets flags come before the command, or stand alone and mean compare.
  void put_command_first(std::vector<std::string>& words) const {
    if (!words.empty() && normalised(words[0]) == "help") words[0] = "--help";
    const auto command = std::ranges::find_if(words, [&](const std::string& word) {
      return std::ranges::count(commands_, normalised(word)) > 0;
    });
    if (command != words.end()) {
      *command = normalised(*command);
      std::rotate(words.begin(), command, command + 1);
    } else if (!words.empty() && !words[0].starts_with('-')) {
      throw UsageError(
          fmt::format("unknown command {}; the commands are {}, and for ./run also test and bench",
                      in_quotes(words[0]), fmt::join(commands_, ", ")));
    } else if (words.empty() ||
               (words[0] != "--help" && words[0] != "-h" && words[0] != "--version")) {
      words.insert(words.begin(), "compare");
    }
  }

  CLI::App app_{"Ways to limit concurrency, run side by side and measured.", "backpressure"};
  std::vector<std::string> commands_;
  Request& request_;
  Command command_ = nullptr;
  // Arguments whose meaning depends on the others.
  std::string name_;
  std::vector<std::string> words_;  // Names or ids.
  std::vector<std::string> limits_;
  bool all_ = false;
};

}  // namespace

Command parse_command_line(std::vector<std::string> words, Request& request) {
  return CommandLine(request).parse(std::move(words));
}

}  // namespace backpressure
