// The two ends of a run: the parent sends a plan, and the child sends back a Run.
#include "checker/run.hpp"

#include <exception>
#include <system_error>
#include <tuple>
#include <utility>

#include <backpressure/check_main.hpp>

#include "checker/bytes.hpp"
#include "checker/experiment.hpp"
#include "checker/judge.hpp"
#include "checker/linux/child_process.hpp"

namespace backpressure {

// The structured bindings stop compiling when a member is added, which a list of names would not.
auto fields(Either<Workload> auto& workload) {
  auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s] = workload;
  return std::tie(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s);
}

auto fields(Either<Run> auto& observation) {
  auto& [a, b, c, d, e, recording] = observation;
  return std::tie(a, b, c, d, e, recording.frames, recording.items);
}

namespace {

struct Plan {
  Workload workload;
  RunOptions options;
  std::size_t kind = 0;  // Which of Subject's alternatives `function` is.
  CodeAddress function;

  friend auto fields(Either<Plan> auto& self) {
    return std::tie(self.workload, self.options, self.kind, self.function);
  }
};

template <std::size_t kind = 0>
Subject subject_of(const Plan& plan) {
  using Pointer = std::variant_alternative_t<kind, Subject>;
  if constexpr (std::is_pointer_v<Pointer>) {
    if (plan.kind != kind) return subject_of<kind + 1>(plan);
    return plan.function.as<std::remove_pointer_t<Pointer>>();
  } else {
    throw std::logic_error("a program must bring its own subject");
  }
}

[[noreturn]] void report(const Run& observation) { reply_to_parent(to_bytes(observation)); }

[[noreturn]] void carry_out(const Plan& plan, const Subject& subject) {
  std::set_terminate([] { report(judge_exception(std::current_exception())); });
  experiment(subject, plan.workload, plan.options,
             {.progress = [](const Progress& progress) { tell_parent(to_bytes(progress)); },
              .end = report});
}

void child_main(std::string_view request) {
  const auto plan = from_bytes<Plan>(request);
  carry_out(plan, subject_of(plan));
}

}  // namespace

void enter_run_if_asked(const char* /*program_name*/) {
  if (!is_child()) return;
  const Request request = request_from_parent();
  request.main.as<void(std::string_view)>()(request.body);
}

void detail::serve(void (*download_all)(Source&, Downloader&, int)) {
  carry_out(from_bytes<Plan>(request_from_parent().body), download_all);
}

void detail::serve(BatchResult (*download_all)(Source&, Downloader&, int)) {
  carry_out(from_bytes<Plan>(request_from_parent().body), download_all);
}

Run run(const Subject& subject, const Workload& workload, const RunOptions& options,
        const OnProgress& on_progress) {
  Plan plan{.workload = workload, .options = options, .kind = subject.index(), .function = {}};
  Child child{.main = child_main};
  std::visit(
      [&]<class Kind>(const Kind& code) {
        if constexpr (std::is_pointer_v<Kind>) {
          plan.function = CodeAddress::of(code);
        } else {
          child.program = code.path;
        }
      },
      subject);
  if (on_progress) {
    child.on_news = [&](std::string_view news) { on_progress(from_bytes<Progress>(news)); };
  }

  const auto reply = ask_child(child, to_bytes(plan));
  if (reply) return from_bytes<Run>(*reply);
  return {.outcome = reply.error().silent ? Outcome::inconclusive : Outcome::crashed,
          .detail = "Its process " + reply.error().what + "."};
}

}  // namespace backpressure
