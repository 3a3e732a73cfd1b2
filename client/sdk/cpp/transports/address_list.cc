#include "client/sdk/cpp/transports/address_list.h"

#include "client/sdk/cpp/text.h"
#include "client/sdk/cpp/transports/ip_address.h"

namespace playvane::sdk {
namespace {

bool IsHost(std::string_view host) {
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
    // What follows a % names an interface.
    return ParseIpv6(host.substr(0, host.find('%'))).has_value();
  }
  return !host.empty() && Lowercase(host).find_first_not_of(
                              "abcdefghijklmnopqrstuvwxyz0123456789.-_") == std::string::npos;
}

bool IsHostAndPort(std::string_view text) {
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return false;
  return ParseUint16(text.substr(colon + 1), 10).value_or(0) != 0 && IsHost(text.substr(0, colon));
}

bool IsBaseUrl(const std::string& url) {
  const std::string lower = Lowercase(url);
  if (!lower.starts_with("http://") && !lower.starts_with("https://")) return false;
  const std::string_view rest = std::string_view(url).substr(url.find("//") + 2);
  const std::string_view authority = rest.substr(0, rest.find('/'));
  return (IsHost(authority) || IsHostAndPort(authority)) && IsGraphic(rest);
}

// In quotes, with each byte that a log could not show written as \xHH.
std::string QuotedAddress(const std::string& address) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string quoted = "\"";
  for (const char c : address) {
    const auto byte = static_cast<unsigned char>(c);
    if (c >= ' ' && c <= '~') {
      quoted += c;
    } else {
      quoted += {'\\', 'x', kDigits[byte / 16], kDigits[byte % 16]};
    }
  }
  return quoted + '"';
}

// Empty if `address` has the form.
std::string FaultOf(const std::string& address, AddressForm form) {
  if (address.empty()) return "is empty";
  const bool is_url = form == AddressForm::kUrl;
  if (is_url ? IsBaseUrl(address) : IsHostAndPort(address)) return "";
  return (is_url ? "is not http[s]://HOST[:PORT][/PATH]: " : "is not HOST:PORT: ") +
         QuotedAddress(address);
}

}  // namespace

AddressList ParseAddressList(std::string_view text, AddressForm form) {
  AddressList list;
  for (const std::string_view item : SplitAt(text, ',')) list.addresses.emplace_back(Trimmed(item));
  if (list.addresses.size() == 1) return list;
  for (size_t i = 0; i < list.addresses.size(); ++i) {
    if (const std::string fault = FaultOf(list.addresses[i], form); !fault.empty()) {
      return {.error = "server address " + std::to_string(i + 1) + " of " +
                       std::to_string(list.addresses.size()) + " " + fault};
    }
  }
  return list;
}

}  // namespace playvane::sdk
