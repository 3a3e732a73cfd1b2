// Reads numeric addresses, as inet_pton does, without the system's socket headers. Not part of the
// public API.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace playvane::sdk {

using Ipv6Address = std::array<uint16_t, 8>;

// Takes four decimal numbers with no leading zeros, which some resolvers read as octal.
std::optional<uint32_t> ParseIpv4(std::string_view text);
// Takes the forms of RFC 4291, section 2.2.
std::optional<Ipv6Address> ParseIpv6(std::string_view text);

}  // namespace playvane::sdk
