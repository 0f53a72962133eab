#pragma once

#include <chrono>
#include <functional>
#include <vector>

// Measuring this machine.
namespace backpressure::bench {

using Time = std::chrono::nanoseconds;

inline double in_seconds(Time time) { return std::chrono::duration<double>(time).count(); }

/// Cores that this process may use.
int cores();

double seconds_taken(const std::function<void()>& call);

/// `values` must not be empty.
double median(std::vector<double> values);

/// Spins on every core for a moment, and returns the share of their time that this process got.
double free_share_of_cores();

}  // namespace backpressure::bench
