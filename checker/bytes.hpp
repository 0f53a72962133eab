#pragma once

#include <cstddef>
#include <cstring>
#include <ranges>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

// Values on their way between two processes built from the same code, so memory is copied as it
// is. A value is trivially copyable, a string or vector of such, or has a `fields(value)` that
// ties its members.
namespace backpressure {

template <class T>
void pack(std::string& bytes, const T& value) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (std::ranges::contiguous_range<T>) {
    pack(bytes, value.size());
    bytes.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof(*value.data()));
  } else {
    std::apply([&](const auto&... field) { (pack(bytes, field), ...); }, fields(value));
  }
}

template <class T>
void unpack(std::string_view& bytes, T& value) {
  const auto take = [&bytes](void* destination, std::size_t size) {
    if (size > bytes.size()) throw std::length_error("a message between processes was cut short");
    bytes.remove_prefix(bytes.copy(static_cast<char*>(destination), size));
  };
  if constexpr (std::is_trivially_copyable_v<T>) {
    take(&value, sizeof value);
  } else if constexpr (std::ranges::contiguous_range<T>) {
    std::size_t size = 0;
    unpack(bytes, size);
    value.resize(size);
    take(value.data(), size * sizeof(*value.data()));
  } else {
    std::apply([&](auto&... field) { (unpack(bytes, field), ...); }, fields(value));
  }
}

template <class T>
std::string to_bytes(const T& value) {
  std::string bytes;
  pack(bytes, value);
  return bytes;
}

template <class T>
T from_bytes(std::string_view bytes) {
  T value{};
  unpack(bytes, value);
  return value;
}

/// `T`, const or not: lets one `fields` serve both directions.
template <class Self, class T>
concept Either = std::is_same_v<std::remove_const_t<Self>, T>;

}  // namespace backpressure
