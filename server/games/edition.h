#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/string_view.h"
#include "playvane/stored/v1/stored.pb.h"
#include "playvane/v1/event.pb.h"
#include "playvane/v1/profile.pb.h"
#include "server/games/content_definition.h"
#include "server/games/experiments.h"
#include "server/games/story_definition.h"
#include "server/games/vocabulary.h"
#include "server/model/rules.h"

namespace playvane {

// A game's definition and profile, compiled: it maps names to symbols and symbols to the model's
// slots. Immutable.
class Edition : public std::enable_shared_from_this<Edition> {
 public:
  // The record that follows `previous`, which is null for a new game, when `game` is put.
  static stored::v1::Edition Revise(const Edition* previous, const v1::Game& game,
                                    int64_t time_ms = 0);

  Edition(uint32_t number, stored::v1::Edition record, Vocabulary& vocabulary,
          v1::Profile profile = {});

  // Edition 1 of a game that no server holds.
  Edition(const v1::Game& game, Vocabulary& vocabulary, v1::Profile profile = {})
      : Edition(1, Revise(nullptr, game), vocabulary, std::move(profile)) {}

  // The next edition, with rules that no definition gives, for fits and experiments. Its slots must
  // be the same.
  Edition WithRules(Rules rules) const;

  uint32_t number() const { return number_; }
  const stored::v1::Edition& record() const { return record_; }
  // Empty, with version 0, for a game that has none.
  const v1::Profile& profile() const { return profile_; }
  const Rules& rules() const { return rules_; }
  // Null for a game that has none.
  const CompiledStory* story() const { return story_.get(); }

  const ContentNames& content_names() const { return content_names_; }

  // Zero for a type that the definition does not name. Faster than asking the vocabulary.
  uint32_t TypeSymbol(absl::string_view text) const {
    const auto it = type_symbols_.find(text);
    return it == type_symbols_.end() ? 0 : it->second;
  }
  // The slot of an action type or of a distraction's type, and kNeutral for any other symbol.
  int Slot(uint32_t symbol) const { return symbol < slots_.size() ? slots_[symbol] : kNeutral; }
  // Whether the definition names the type, as an action type, a neutral one or an alias.
  bool Names(uint32_t symbol) const { return named_.contains(symbol); }
  // Whether a distraction may stay in a scene: it is defined and enabled, and this is no shadow
  // run.
  bool Allows(uint32_t distraction) const { return allowed_.contains(distraction); }

  // The one that events applied under this edition belong to.
  const stored::v1::Experiment& experiment() const { return *record_.experiments().rbegin(); }
  // Whether a player's own model is kept from the game, since it could spoil the comparison.
  bool HoldsOut(uint64_t seed) const {
    return experiment().holdout() > 0 && !experiment().shadow() &&
           GroupOf(seed) == v1::GROUP_HOLDOUT;
  }
  // Whether the seed is that of an id which games send when they have none, such as all zeros.
  bool IsPlaceholder(uint64_t seed) const { return placeholders_.contains(seed); }
  // The experiment group of the player who has this seed.
  v1::Group GroupOf(uint64_t seed) const { return GroupIn(experiment(), seed); }
  // Empty for kNeutral.
  std::string TypeName(int slot) const;
  // Each slot's type, or an empty name if the definition has dropped it.
  std::vector<std::string> ActiveTypes() const;
  // The same, by the names that they had when the profile was fitted.
  std::vector<std::string> ProfileTypes() const;
  // What a type in a stored record is called now. It differs for an alias, and after a rename.
  std::string PresentName(const std::string& type) const;
  // Every name under which records of a type may be stored, the present one first.
  std::vector<std::string> NamesOf(const std::string& type) const;
  // Zero for an id that the definition does not have.
  uint32_t DistractionSymbol(const std::string& id) const;
  // Of a distraction that the definition has.
  const v1::Distraction& DistractionOf(const std::string& id) const;
  // Zero for kNeutral, and for a slot whose type the definition has dropped.
  uint32_t SlotSymbol(int slot) const { return TypeSymbol(TypeName(slot)); }
  // The slots that have gone to other types since edition `earlier`.
  TypeSet ReusedSince(uint32_t earlier) const;

 private:
  void Map(uint32_t symbol, int slot);

  uint32_t number_;
  stored::v1::Edition record_;
  v1::Profile profile_;
  Rules rules_;
  std::shared_ptr<const CompiledStory> story_;
  absl::flat_hash_map<std::string, uint32_t> type_symbols_;
  std::map<std::string, std::string> renamed_;  // To the present name.
  // The symbol of each distraction, and its index in the definition.
  absl::flat_hash_map<std::string, std::pair<uint32_t, int>> distractions_;
  ContentNames content_names_;
  absl::flat_hash_set<uint32_t> named_;
  absl::flat_hash_set<uint32_t> allowed_;
  std::vector<uint8_t> slots_;
  absl::flat_hash_set<uint64_t> placeholders_;
};

}  // namespace playvane
