// The other side of run.cpp: what happens in a run's process.
#include "checker/child.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <exception>
#include <memory>
#include <mutex>
#include <string_view>
#include <thread>

#include <backpressure/check_main.hpp>

#include "checker/judge.hpp"
#include "checker/messages.hpp"
#include "checker/monitor.hpp"
#include "checker/stage.hpp"
#include "checker/system.hpp"
#include "checker/words.hpp"
#include "common/blocks/signal.hpp"

namespace backpressure {
namespace {

Link* to_parent = nullptr;  // Never destroyed, since the process ends by a signal.
std::mutex sending;
const Stage* current_stage = nullptr;  // For the terminate handler, which takes no argument.

// Runs before the program's own static objects, which may hang or start threads.
[[gnu::constructor(101)]] void notice_parent() {
  const char* variable = std::getenv(parent_variable);
  if (variable == nullptr) return;
  to_parent = new Link(socket_in_child);
  const rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  census::Ticket().claim();
  prepare_process_for_run(std::strtol(variable, nullptr, 10),
                          std::string_view(variable).ends_with("simulated"));
  unsetenv(parent_variable);
}

// Even _exit would let ThreadSanitizer linger for a second over threads that are blocked.
[[noreturn]] void end_process() {
  while (true) kill(getpid(), SIGKILL);
}

void send_progress(const Progress& progress) {
  const std::lock_guard lock(sending);
  if (!to_parent->send(Message::progress, progress)) end_process();  // The parent has died.
}

template <class T>
[[noreturn]] void answer(Message kind, const T& value) {
  sending.lock();  // For good, so that nothing follows the answer.
  to_parent->send(kind, value);
  end_process();
}

[[noreturn]] void report_termination() {
  const auto [ending, cause] = judge_exception(std::current_exception());
  Figures figures;
  figures.counts = current_stage->ledger.counts();
  answer(Message::run, ended(ending, figures, current_stage->workload, cause));
}

template <std::size_t kind = 0>
Subject subject_of(const Plan& plan) {
  using Pointer = std::variant_alternative_t<kind, Subject>;
  if constexpr (std::is_pointer_v<Pointer>) {
    if (plan.kind != kind) return subject_of<kind + 1>(plan);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<Pointer>(base_of(plan.library) + plan.offset);
  } else {
    throw std::logic_error("a program must bring its own subject");
  }
}

// What goes wrong in `step` is the checker's trouble, and never the subject's fault.
template <class Step>
[[noreturn]] void guarded(Step step) {
  try {
    step();
  } catch (const std::exception& error) {
    answer(Message::trouble, std::string(error.what()));
  }
  end_process();
}

}  // namespace

bool is_child() { return to_parent != nullptr; }

void serve(const std::optional<Subject>& own_subject) {
  guarded([&] {
    const std::optional<Link::Received> message = to_parent->receive();
    if (!message) return;
    const auto plan = message->as<Plan>();
    Stage stage(own_subject ? *own_subject : subject_of(plan), plan.workload, plan.options);
    to_parent->send(Message::begun, std::holds_alternative<VoidFunction>(stage.subject));
    current_stage = &stage;
    std::set_terminate(report_termination);

    const auto watching = std::make_shared<Signal>();
    std::thread([&, watching, ticket = census::Ticket()]() mutable {
      ticket.claim();
      guarded([&] {
        Monitor monitor(stage, send_progress);
        watching->wake();
        answer(Message::run, monitor.watch());
      });
    }).detach();  // It ends the process, whatever the subject does.
    watching->wait();
    stage.call_subject();
    Signal().wait();  // At rest for good, so that the monitor can look for leaked work.
  });
}

void detail::serve(void (*download_all)(Source&, Downloader&, int)) {
  backpressure::serve(download_all);
}

void detail::serve(BatchResult (*download_all)(Source&, Downloader&, int)) {
  backpressure::serve(download_all);
}

}  // namespace backpressure
