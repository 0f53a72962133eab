#pragma once

namespace backpressure {

/// A thread as the operating system names it. Standard C++ cannot ask for that name, so whoever
/// needs it is handed a function that returns the calling thread's.
using ThreadId = int;
using IdentifyThread = ThreadId (*)();

}  // namespace backpressure
