#pragma once

#include <atomic>
#include <functional>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "base/try.h"
#include "google/protobuf/descriptor.h"
#include "playvane/v1/admin.pb.h"
#include "server/api/text_field.h"

namespace playvane {

// What one API key allows. Thread-safe.
class Grant {
 public:
  explicit Grant(const v1::Key& key)
      : role_(key.role()), games_(key.games().begin(), key.games().end()) {}

  v1::Role role() const { return role_; }
  const std::set<std::string, std::less<>>& games() const { return games_; }
  // Whether it reaches only some games.
  bool scoped() const { return !games_.empty(); }
  bool Reaches(absl::string_view game) const {
    return !scoped() || games_.contains(std::string_view(game.data(), game.size()));
  }

  bool revoked() const { return revoked_; }
  void Revoke() { revoked_ = true; }

 private:
  const v1::Role role_;
  const std::set<std::string, std::less<>> games_;
  std::atomic<bool> revoked_ = false;
};

// Where a type of request names its game: in `game`, or in `game.id`.
class GameField : public TextField {
 public:
  explicit GameField(const google::protobuf::Descriptor& request)
      : TextField(request, "game", "id") {}

  // PermissionDenied unless `grant` reaches the game of the serialized `request`.
  absl::Status Check(const Grant& grant, absl::string_view request) const {
    PV_ASSIGN(const absl::string_view game, Read(request));
    if (grant.Reaches(game)) return absl::OkStatus();
    return absl::PermissionDeniedError("the request does not name one of this API key's games");
  }
};

}  // namespace playvane
