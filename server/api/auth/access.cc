#include "server/api/auth/access.h"

#include <cstdlib>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/check.h"
#include "base/try.h"
#include "spdlog/spdlog.h"

namespace playvane {
namespace {

absl::Status KeyNeeded() {
  return absl::UnauthenticatedError("this server needs an API key: send authorization: Bearer KEY");
}

absl::Status KeyNotInForce() {
  return absl::UnauthenticatedError("the API key is unknown or has been revoked");
}

absl::Status CheckRole(const Grant& grant, Access access) {
  const auto needs = [](bool met, const char* key) {
    return met ? absl::OkStatus() : absl::PermissionDeniedError(absl::StrCat("this needs ", key));
  };
  const bool admin = grant.role() == v1::ROLE_ADMIN;
  const bool plays = admin || grant.role() == v1::ROLE_GAME;
  const bool reads = admin || grant.role() == v1::ROLE_READ_ONLY;
  switch (access) {
    case Access::kOpen:
      return absl::OkStatus();
    case Access::kPlay:
      return needs(plays, "a game key or an admin key");
    case Access::kPlayOrRead:
      return needs(plays || reads, "a game key, a read-only key or an admin key");
    case Access::kRead:
      return needs(reads, "a read-only key or an admin key");
    case Access::kAdmin:
      return needs(admin, "an admin key");
    case Access::kWholeServer:
      break;
  }
  return needs(admin && !grant.scoped(), "an admin key for every game");
}

bool ServesScopedKeys(const Method& method) {
  if (method.stream) return method.scoped_stream != nullptr;
  return method.scoped_unary || method.game->exists();
}

absl::Status Refuse(const Method& method, absl::Status status) {
  if (!status.ok() && method.refused) method.refused(status.code());
  return status;
}

}  // namespace

MethodTable Guard(MethodTable methods, const Keyring& keyring) {
  for (Method& method : methods) {
    if (!method.access) {
      spdlog::critical("{} does not declare the access that it needs", method.Path());
      std::abort();
    }
    if (method.access == Access::kOpen) continue;
    method.keyring = &keyring;
    method.game.emplace(*method.descriptor->input_type());
  }
  return methods;
}

absl::StatusOr<std::shared_ptr<const Grant>> Authorize(const Keyring& keyring, Access access,
                                                       absl::string_view authorization) {
  if (!keyring.enforcing()) return nullptr;
  // The scheme's case does not matter (RFC 9110, section 11.1).
  constexpr absl::string_view kScheme = "Bearer ";
  if (!absl::StartsWithIgnoreCase(authorization, kScheme)) return KeyNeeded();
  std::shared_ptr<const Grant> grant =
      keyring.Find(absl::StripAsciiWhitespace(authorization.substr(kScheme.size())));
  if (grant == nullptr) return KeyNotInForce();
  PV_TRY(CheckRole(*grant, access));
  return grant;
}

absl::StatusOr<Pass> Pass::For(const Method& method,
                               const std::function<absl::string_view()>& authorization) {
  if (method.keyring == nullptr || !method.keyring->enforcing()) return Pass(method, nullptr);
  auto grant = Authorize(*method.keyring, *method.access, authorization());
  if (!grant.ok()) return Refuse(method, grant.status());
  Pass pass(method, *std::move(grant));
  if (pass.scoped() && !ServesScopedKeys(method)) {
    return Refuse(method, absl::PermissionDeniedError("this needs a key for every game"));
  }
  return pass;
}

void Pass::Call(std::string request, Reply<std::string> reply) const {
  if (grant_ != nullptr && method_->scoped_unary) {
    return method_->scoped_unary(std::move(request), std::move(reply), grant_);
  }
  if (absl::Status status = CheckGame(request); !status.ok()) return reply(std::move(status));
  method_->unary(std::move(request), std::move(reply));
}

void Pass::Stream(std::string request, StreamReply reply, std::function<void()> applied) const {
  if (scoped()) {
    PV_CHECK(method_->scoped_stream != nullptr);
    method_->scoped_stream(std::move(request), std::move(reply), std::move(applied), *grant_);
  } else {
    method_->stream(std::move(request), std::move(reply), std::move(applied));
  }
}

void Pass::Poll(std::string request, Reply<Polled> reply) const {
  if (absl::Status status = CheckGame(request); !status.ok()) return reply(std::move(status));
  method_->poll(std::move(request), std::move(reply));
}

absl::Status Pass::Recheck() const {
  if (grant_ != nullptr) return grant_->revoked() ? KeyNotInForce() : absl::OkStatus();
  const bool needed = method_->keyring != nullptr && method_->keyring->enforcing();
  return needed ? KeyNeeded() : absl::OkStatus();
}

std::unique_ptr<Keyring::Subscription> Pass::OnChange(std::function<void()> changed) const {
  if (method_->keyring == nullptr) return nullptr;
  return std::make_unique<Keyring::Subscription>(*method_->keyring, std::move(changed));
}

absl::Status Pass::CheckGame(absl::string_view request) const {
  return scoped() ? Refuse(*method_, method_->game->Check(*grant_, request)) : absl::OkStatus();
}

}  // namespace playvane
