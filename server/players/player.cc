// How a player's model follows editions and versions.
#include "server/players/player.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace playvane {

Player::Player(Id id, uint32_t game, PlayerFacts facts, PlayerModel blank, ServedShares served)
    : id_(id),
      game_(game),
      outdated_(true),
      facts_(std::move(facts)),
      model_(std::move(blank)),
      served_(std::move(served)) {}

void Player::LayOut(PlayerModel& model, const Edition& edition) const {
  const Rules& rules = edition.rules();
  const TypeSet reused = edition.ReusedSince(facts_.edition);
  const bool blank = model.blank();
  model.SetRules(rules, reused);
  const int favorite = edition.Slot(served_.favorite);
  if (!blank || favorite == kNeutral) return;

  std::vector<float> shares(rules.slots);
  for (const int slot : Each(rules.active & ~reused)) {
    if (slot < std::ssize(served_.parts)) shares[slot] = static_cast<float>(served_.parts[slot]);
  }
  // The parts are rough, and the favourite is not.
  std::swap(shares[favorite], *std::ranges::max_element(shares));
  ++shares[favorite];
  const float total = std::reduce(shares.begin(), shares.end());
  for (float& share : shares) share /= total;
  model.Presume(rules, shares, facts_.all_actions());
}

void Player::MoveToEdition(Session& session, const Edition& edition) {
  if (!LaidOutFor(edition)) {
    LayOut(model_, edition);
    facts_.edition = edition.number();
  }
  if (session.edition == edition.number()) return;
  const TypeSet reused = edition.ReusedSince(std::exchange(session.edition, edition.number()));
  session.scene.Forget(reused);
  if (reused != 0) session.clock.Stop();
}

void Player::Read(const Edition& edition, absl::FunctionRef<void(const PlayerModel&)> read) {
  if (LaidOutFor(edition)) return read(model_);
  // Only an event may move the model to a new edition, so that the journal records when it did.
  PlayerModel copy = model_.Clone();
  LayOut(copy, edition);
  read(copy);
}

ServedShares Player::Shares(uint32_t favorite) const {
  if (model_.blank()) return served_;
  ServedShares shares{.favorite = favorite};
  for (const float share : model_.RoughShares())
    shares.parts.push_back(std::lround(share * ServedShares::kParts));
  return shares;
}

std::string Player::SaveModel() {
  std::string bytes;
  if (outdated_) return bytes;
  PutVarint(bytes, PlayerModel::kVersion);
  Archive archive(bytes);
  if (!model_.blank()) archive(facts_.edition, model_);
  return bytes;
}

bool Player::LoadModel(absl::string_view bytes) {
  ByteReader in(bytes);
  if (in.empty() || in.Varint() != PlayerModel::kVersion) return true;
  Archive archive(in);
  if (!in.empty()) archive(facts_.edition, model_);
  outdated_ = false;
  served_ = {};
  return in.ok();
}

void Player::TakeModelOf(Player guest, const Edition& edition, Effects& effects) {
  // The record of an open recovery is the guest's, and so not this player's to end.
  Effects unused;
  guest.SetAccount({}, edition, 0, unused);
  model_ = std::move(guest.model_);
  outdated_ = guest.outdated_;
  served_ = std::move(guest.served_);
  facts_.edition = guest.facts_.edition;
  facts_.story = std::move(guest.facts_.story);
  facts_.content = std::move(guest.facts_.content);
  if (guest.facts_.test && !std::exchange(facts_.test, true)) effects.test_players.push_back(id_);
}

void Player::ReplaceModel(Player rebuilt, const Edition& edition, uint32_t records) {
  rebuilt.LayOut(rebuilt.model_, edition);
  rebuilt.model_.TakeOverFrom(edition.rules(), model_, records);
  model_ = std::move(rebuilt.model_);
  facts_.edition = edition.number();
  outdated_ = false;
  served_ = {};
}

}  // namespace playvane
