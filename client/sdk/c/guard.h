// Checks the C interface's arguments, and keeps exceptions inside it. Not part of the public API.
#pragma once

#include <array>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <span>
#include <stdexcept>
#include <string>

namespace playvane::c {

// A fixed buffer, so that running out of memory can be reported.
inline thread_local std::array<char, 256> last_error;

inline void SetLastError(const char* cause) {
  (void)std::snprintf(last_error.data(), last_error.size(), "%s", cause);
}

// Turns an exception into NULL, false or 0.
template <typename Body>
auto Guarded(Body body) noexcept -> decltype(body()) {
  try {
    return body();
  } catch (const std::exception& error) {
    SetLastError(error.what());
    return {};
  }
}

template <typename T>
T& Required(T* pointer, const char* name) {
  if (pointer == nullptr) throw std::invalid_argument(std::string(name) + " is NULL");
  return *pointer;
}

template <typename T>
std::span<const T> ItemsOf(const T* items, size_t count, const char* name) {
  if (count > 0) Required(items, name);
  return {items, count};
}

inline std::string TextOf(const char* text) { return text == nullptr ? "" : text; }

}  // namespace playvane::c
