#include "server/players/decision_token.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/archive.h"

namespace playvane {

std::string SealDecision(const SealedDecision& decision) {
  std::string bytes;
  PutVarint(bytes, decision.reason);
  for (const uint32_t symbol : decision.asked) PutVarint(bytes, symbol);
  return absl::WebSafeBase64Escape(bytes);
}

std::optional<SealedDecision> OpenDecision(absl::string_view token) {
  std::string bytes;
  if (!absl::WebSafeBase64Unescape(token, &bytes)) return std::nullopt;
  ByteReader in(bytes);
  const auto reason = static_cast<int>(in.Varint());
  if (!v1::Reason_IsValid(reason)) return std::nullopt;
  SealedDecision decision{static_cast<v1::Reason>(reason)};
  while (!in.empty()) decision.asked.push_back(static_cast<uint32_t>(in.Varint()));
  if (!in.ok()) return std::nullopt;
  return decision;
}

std::string SealRanking(v1::RankBasis basis) { return absl::StrCat("r", basis); }

v1::RankBasis OpenRanking(absl::string_view token) {
  const int basis = token.size() == 2 && token[0] == 'r' ? token[1] - '0' : 0;
  return static_cast<v1::RankBasis>(v1::RankBasis_IsValid(basis) ? basis : 0);
}

}  // namespace playvane
