#include "client/sdk/cpp/transports/ip_address.h"

#include <algorithm>
#include <vector>

#include "client/sdk/cpp/text.h"

namespace playvane::sdk {
namespace {

// Adds the 16-bit groups of a run that has no "::". Only the last run may end in an IPv4 address.
bool ParseGroups(std::string_view text, bool is_last, std::vector<uint16_t>& groups) {
  if (text.empty()) return true;
  for (const std::string_view part : SplitAt(text, ':')) {
    const bool ends_address = is_last && part.data() + part.size() == text.data() + text.size();
    if (const std::optional<uint32_t> ipv4 = ends_address ? ParseIpv4(part) : std::nullopt) {
      groups.push_back(static_cast<uint16_t>(*ipv4 >> 16));
      groups.push_back(static_cast<uint16_t>(*ipv4));
      return true;
    }
    const std::optional<uint16_t> group = ParseUint16(part, 16);
    if (!group || part.size() > 4) return false;
    groups.push_back(*group);
  }
  return true;
}

}  // namespace

std::optional<uint32_t> ParseIpv4(std::string_view text) {
  const std::vector<std::string_view> parts = SplitAt(text, '.');
  if (parts.size() != 4) return std::nullopt;
  uint32_t address = 0;
  for (const std::string_view part : parts) {
    const std::optional<uint16_t> byte = ParseUint16(part, 10);
    if (!byte || *byte > 255 || (part.size() > 1 && part.front() == '0')) return std::nullopt;
    address = address << 8 | *byte;
  }
  return address;
}

std::optional<Ipv6Address> ParseIpv6(std::string_view text) {
  const size_t gap = text.find("::");
  const bool has_gap = gap != std::string_view::npos;
  std::vector<uint16_t> head;
  std::vector<uint16_t> tail;
  if (!ParseGroups(text.substr(0, gap), !has_gap, head) ||
      (has_gap && !ParseGroups(text.substr(gap + 2), true, tail))) {
    return std::nullopt;
  }
  Ipv6Address address{};
  const size_t groups = head.size() + tail.size();
  if (has_gap ? groups >= address.size() : groups != address.size()) return std::nullopt;
  std::copy(head.begin(), head.end(), address.begin());
  std::copy_backward(tail.begin(), tail.end(), address.end());
  return address;
}

}  // namespace playvane::sdk
