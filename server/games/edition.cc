#include "server/games/edition.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "server/games/definition.h"
#include "server/games/ids.h"
#include "server/games/limits.h"
#include "server/games/profile_message.h"
#include "server/games/slots.h"

namespace playvane {
namespace {

// What platforms give for a device that may not be tracked, and languages print for no value.
constexpr std::array kPlaceholderIds = {"00000000-0000-0000-0000-000000000000",
                                        "{00000000-0000-0000-0000-000000000000}",

                                        "0000-0000",
                                        "02:00:00:00:00:00",
                                        "00:00:00:00:00:00",
                                        "n/a",
                                        "N/A",
                                        "null",
                                        "NULL",
                                        "(null)",
                                        "nil",
                                        "None",
                                        "undefined",
                                        "unknown",
                                        "[object Object]"};

}  // namespace

stored::v1::Edition Edition::Revise(const Edition* previous, const v1::Game& game,
                                    int64_t time_ms) {
  stored::v1::Edition record = previous != nullptr ? previous->record_ : stored::v1::Edition();
  *record.mutable_game() = game;
  record.set_revision(record.revision() + 1);
  FollowRollout(time_ms, record);

  AssignSlots(previous != nullptr ? previous->record_.game() : v1::Game::default_instance(),
              previous != nullptr ? previous->number_ + 1 : 1, record);
  return record;
}

Edition::Edition(uint32_t number, stored::v1::Edition record, Vocabulary& vocabulary,
                 v1::Profile profile)
    : number_(number), record_(std::move(record)), profile_(std::move(profile)) {
  // An earlier release stored none, so its first begins with the upgrade.
  FollowRollout(/*time_ms=*/0, record_);
  const v1::Game& game = record_.game();
  for (const char* id : kPlaceholderIds) placeholders_.insert(PlayerSeed(game.id(), id));
  // Fewer zeros may be the first of a game's numbered players.
  for (std::string zeros(12, '0'); zeros.size() <= 64; zeros += '0')
    placeholders_.insert(PlayerSeed(game.id(), zeros));
  rules_.slots = record_.slots_size();
  rules_.distractions.resize(rules_.slots);
  rules_.bandit = BanditRulesOf(game.bandit());
  rules_.pace = PaceRulesOf(game);
  if (rules_.pace.mode == PaceMode::kAuto && profile_.real_time())
    rules_.pace.mode = PaceMode::kByTime;
  for (const auto* types : {&game.action_types(), &game.neutral_types()}) {
    for (const std::string& type : *types) {
      named_.insert(type_symbols_[type] = vocabulary.Define(NameKind::kType, type));
    }
  }
  for (int slot = 0; slot < rules_.slots; ++slot) {
    const std::string& type = record_.slots(slot).type();
    if (!DefinesActionType(game, type)) continue;
    rules_.active |= Only(slot);
    Map(TypeSymbol(type), slot);
    for (const std::string& former : record_.slots(slot).former_types()) {
      if (!type_symbols_.contains(former)) renamed_[former] = type;
    }
  }
  // Sorted, so that every server gives new names the same symbols.
  for (const auto& [alias, type] :
       std::map<std::string, std::string>(game.type_aliases().begin(), game.type_aliases().end())) {
    named_.insert(type_symbols_[alias] = vocabulary.Define(NameKind::kType, alias));
    Map(TypeSymbol(alias), Slot(TypeSymbol(type)));
    renamed_[alias] = type;
  }
  for (const v1::Distraction& distraction : game.distractions()) {
    const uint32_t symbol = vocabulary.Define(NameKind::kDistraction, distraction.id());
    const int slot = Slot(TypeSymbol(distraction.type()));
    Map(symbol, slot);
    distractions_.try_emplace(distraction.id(), symbol, distractions_.size());
    if (distraction.disabled()) continue;
    if (!game.rollout().shadow()) allowed_.insert(symbol);
    rules_.distractions.at(slot).push_back(
        {.id = symbol,
         .type = slot,
         .only_in = SortedLocations(distraction.only_in(), vocabulary),
         .never_in = SortedLocations(distraction.never_in(), vocabulary)});
  }
  rules_.content = content_names_.Compile(
      game, profile_.content(), [&](const std::string& type) { return Slot(TypeSymbol(type)); },
      vocabulary);
  if (profile_.version() != 0) {
    rules_.profile = std::make_shared<const Profile>(
        ProfileFromMessage(profile_, ProfileTypes(), [&](const std::string& location) {
          return vocabulary.Define(NameKind::kLocation, location);
        }));
  }
  rules_.detector = DetectorRulesOf(game, *rules_.profile);
  if (absl::StatusOr<CompiledStory> story = CompileStory(game.story()); story.ok()) {
    story_ = std::make_unique<const CompiledStory>(*std::move(story));
  }
}

Edition Edition::WithRules(Rules rules) const {
  Edition next = *this;
  ++next.number_;
  next.rules_ = std::move(rules);
  return next;
}

std::string Edition::TypeName(int slot) const {
  return slot < rules_.slots ? record_.slots(slot).type() : "";
}

std::vector<std::string> Edition::ActiveTypes() const {
  std::vector<std::string> types(rules_.slots);
  for (const int slot : Each(rules_.active)) types[slot] = TypeName(slot);
  return types;
}

std::vector<std::string> Edition::ProfileTypes() const {
  const auto fitted = [&](const std::string& type) {
    return profile_.popularity().types().count(type) != 0 ||
           profile_.tastes().plain().weights().types().count(type) != 0;
  };
  std::vector<std::string> types = ActiveTypes();
  for (const int slot : Each(rules_.active)) {
    const auto& former = record_.slots(slot).former_types();
    const auto latest = std::find_if(former.rbegin(), former.rend(), fitted);
    if (!fitted(types[slot]) && latest != former.rend()) types[slot] = *latest;
  }
  return types;
}

std::string Edition::PresentName(const std::string& type) const {
  const auto it = renamed_.find(type);
  return it == renamed_.end() ? type : it->second;
}

std::vector<std::string> Edition::NamesOf(const std::string& type) const {
  std::vector<std::string> names = {PresentName(type)};
  for (const auto& [other, present] : renamed_) {
    if (present == names.front()) names.push_back(other);
  }
  return names;
}

uint32_t Edition::DistractionSymbol(const std::string& id) const {
  const auto it = distractions_.find(id);
  return it == distractions_.end() ? 0 : it->second.first;
}

const v1::Distraction& Edition::DistractionOf(const std::string& id) const {
  return record_.game().distractions(distractions_.at(id).second);
}

TypeSet Edition::ReusedSince(uint32_t earlier) const {
  TypeSet reused = 0;
  for (int slot = 0; slot < rules_.slots; ++slot) {
    if (record_.slots(slot).since_edition() > earlier) reused |= Only(slot);
  }
  return reused;
}

void Edition::Map(uint32_t symbol, int slot) {
  if (slots_.size() <= symbol) slots_.resize(symbol + 1, kNeutral);
  slots_[symbol] = static_cast<uint8_t>(slot);
}

}  // namespace playvane
