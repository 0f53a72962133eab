// Reads file names, one a line, and prints each file's line count: in order, as the names arrive,
// eight files at a time, and in constant memory however many there are.
//
//   find . -name '*.cpp' | build/count_lines
#include <exception>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <limits>
#include <optional>
#include <ranges>
#include <string>

#include <backpressure/bounded_map.hpp>

namespace {

struct Name {
  std::string text;
  friend std::istream& operator>>(std::istream& in, Name& name) { return getline(in, name.text); }
};

struct Counted {
  std::string name;
  std::optional<long> lines;  // An expected failure is a result, not an exception.
};

Counted count(const Name& name) {
  std::ifstream file(name.text);
  long lines = 0;
  while (file.ignore(std::numeric_limits<std::streamsize>::max(), '\n').good()) ++lines;
  const bool read_all = file.eof() && !file.bad() && !std::filesystem::is_directory(name.text);
  return {.name = name.text, .lines = read_all ? std::optional(lines) : std::nullopt};
}

}  // namespace

int main() try {
  std::cin.tie(nullptr);  // Reading must not flush std::cout, which another thread may be using.
  int status = 0;
  backpressure::bounded_map(std::views::istream<Name>(std::cin), {.limit = 8}, count,
                            [&](const Counted& file) {
                              if (file.lines) {
                                std::cout << *file.lines << ' ' << file.name << '\n' << std::flush;
                              } else {
                                std::cerr << "cannot read " << file.name << '\n';
                                status = 1;
                              }
                            });
  return status;
} catch (const std::exception& error) {  // Such as a thread that could not start.
  std::cerr << error.what() << '\n';
  return 2;
}
