#include "server/fitting/traces.h"

#include <algorithm>

#include "base/try.h"
#include "server/games/ids.h"
#include "server/games/profile_message.h"

namespace playvane {
namespace {

constexpr size_t kSampledPlayers = 5'000;
// A first guess, which suits turn-based play. Real-time play can take hundreds for one choice.
constexpr uint64_t kEventsPerAction = 4;
// Five hours of ten events a second.
constexpr uint64_t kEventsPerTrace = 180'000;
constexpr uint64_t kEventsPerFit = 20'000'000;
// Traces are cut shorter to make room for more players, but short ones cannot show how often a
// steady player looks as if they had shifted.
constexpr size_t kLeastTraceLimit = 300;

// In order of a hash of the player's id, so that the first few are a fair sample.
std::vector<size_t> DrawPlayers(std::span<const TraceSource> players) {
  std::vector<std::pair<uint64_t, size_t>> hashed;
  for (size_t i = 0; i < players.size(); ++i) {
    if (players[i].actions > 0) hashed.emplace_back(StableHash(players[i].player_id), i);
  }
  std::vector<size_t> drawn(std::min(hashed.size(), kSampledPlayers));
  std::partial_sort(hashed.begin(), hashed.begin() + std::ssize(drawn), hashed.end());
  for (size_t i = 0; i < drawn.size(); ++i) drawn[i] = hashed[i].second;
  return drawn;
}

size_t TraceLimit(std::span<const TraceSource> players, const std::vector<size_t>& drawn) {
  for (size_t limit = kFitActionsPerTrace; limit > kLeastTraceLimit; limit -= limit / 8) {
    size_t total = 0;
    for (const size_t index : drawn) total += std::min<size_t>(players[index].actions, limit);
    if (total <= kFitActions) return limit;
  }
  return kLeastTraceLimit;
}

// Symbols follow the order of arrival, which must not break the fit's ties.
void RenumberLocations(const Vocabulary& vocabulary, Traces& traces) {
  absl::flat_hash_map<uint32_t, uint32_t> numbers = {{0, 0}};
  for (Trace& trace : traces.players) {
    for (Choice& choice : trace) {
      const auto [it, added] = numbers.try_emplace(choice.location, traces.locations.size());
      if (added) traces.locations.emplace_back(vocabulary.Text({.symbol = choice.location}));
      choice.location = it->second;
    }
  }
}

// Reads ever more of a player's latest events until they make `limit` choices. Events can only be
// followed forwards, so each try starts over. Adds what it reads to `events_read`.
absl::Status ReadEnough(const Edition& edition, PlayReader read, size_t index, size_t limit,
                        uint64_t& events_read, std::optional<TraceBuilder>& builder) {
  for (uint64_t events = limit * kEventsPerAction;;) {
    bool all = false;
    PV_TRY(read(index, events, [&](bool whole) -> TraceBuilder& {
      return builder.emplace(edition, limit, all = whole);
    }));
    events_read += builder->events();
    if (all || builder->size() == limit || builder->events() < events || events == kEventsPerTrace)
      return absl::OkStatus();
    // A quarter more than the rate so far calls for.
    const uint64_t needed =
        builder->events() * limit / std::max<size_t>(builder->size(), 1) * 5 / 4;
    events = std::min(std::max(2 * events, needed), kEventsPerTrace);
  }
}

// `real_time` in the result says what this play alone shows.
absl::StatusOr<Traces> Sample(const Edition& edition, std::span<const TraceSource> players,
                              PlayReader read) {
  const std::vector<size_t> drawn = DrawPlayers(players);
  const size_t limit = TraceLimit(players, drawn);
  Traces traces;
  uint64_t events = 0;
  uint64_t actions = 0;
  uint64_t made = 0;
  size_t kept = 0;
  RealTimeVote vote;
  for (size_t sampled = 0; sampled < drawn.size() && kept < kFitActions && events < kEventsPerFit;
       ++sampled) {
    std::optional<TraceBuilder> builder;
    PV_TRY(ReadEnough(edition, read, drawn[sampled], limit, events, builder));
    actions += builder->actions();
    made += builder->choices_made();
    kept += builder->size();
    vote.Add(builder->had_burst(), builder->choices_made());
    if (builder->size() > 0) traces.players.push_back(builder->Last());
    if (traces.showings.size() < kFitActions)
      std::ranges::copy(builder->LastShowings(), std::back_inserter(traces.showings));
  }
  traces.real_time = vote.real_time();
  traces.actions_per_choice = std::max(
      1.0, static_cast<double>(actions) / static_cast<double>(std::max<uint64_t>(made, 1)));
  return traces;
}

std::optional<v1::Profile> Fit(const Edition& edition, const Traces& traces, const Profile* kept) {
  const std::optional<Profile> profile = FitProfile(edition.rules(), traces.players, kept);
  if (!profile) return std::nullopt;
  v1::Profile message = ProfileToMessage(*profile, edition.ActiveTypes(),
                                         [&](uint32_t number) { return traces.locations[number]; });
  message.set_real_time(traces.real_time);
  if (const Catalogue* catalogue = edition.rules().content.get())
    *message.mutable_content() =
        edition.content_names().Describe(FitAppeals(traces.showings, catalogue->appeals()));
  return message;
}

}  // namespace

TraceBuilder::TraceBuilder(const Edition& edition, size_t limit, bool whole)
    : edition_(edition), limit_(limit), player_(ScratchPlayer::After(whole ? 0 : 1, /*seed=*/0)) {
  player_.effects().choices = &made_;
}

void TraceBuilder::Add(Id session, uint64_t seq, const Event& event, bool kept) {
  ++events_;
  if (seq > 1 && player_.SessionWith(session).next_seq == 1) mid_scene_.insert(session);
  if (event.kind == Event::Kind::kScene && mid_scene_.erase(session) > 0) {
    // Its actions so far were in a scene whose offer was not read.
    std::erase_if(choices_, [&](const auto& choice) { return choice.first == session; });
  }
  made_.clear();
  const uint64_t made_before = choices_made();
  showings_.Add(session, event, edition_, player_.player(), kept);
  player_.Apply(session, event, edition_);
  // The model has found that those were not turns, but the start of real-time play.
  if (choices_made() < made_before) choices_.clear();
  actions_ += event.kind == Event::Kind::kAction && !event.forced;
  if (!kept) return;
  had_burst_ |= player_.player().model().bursting();
  if (choices_.size() >= 2 * limit_)
    choices_.erase(choices_.begin(), choices_.end() - std::ssize(choices_) / 2);
  for (const Choice& choice : made_) choices_.emplace_back(session, choice);
}

Trace TraceBuilder::Last() const {
  Trace trace;
  for (const auto& [session, choice] : std::span(choices_).last(size())) trace.push_back(choice);
  return trace;
}

std::span<const Showing> TraceBuilder::LastShowings() const {
  return std::span(showings_.showings()).last(std::min(showings_.showings().size(), limit_));
}

absl::StatusOr<Traces> GatherTraces(const Edition& edition, const Vocabulary& vocabulary,
                                    std::span<const TraceSource> players, PlayReader read) {
  // No detector changes what a choice is, and some take hundreds of times as long as the rest.
  Rules rules = edition.rules();
  rules.detector.kind = DetectorKind::kStyleFilter;
  PV_ASSIGN(Traces traces, Sample(edition.WithRules(rules), players, read));
  const bool found_real_time = traces.real_time && rules.pace.mode == PaceMode::kAuto;
  if (found_real_time) {
    rules.pace.mode = PaceMode::kByTime;
    PV_ASSIGN(traces, Sample(edition.WithRules(rules), players, read));
  }
  // A quiet spell of menus and dialogue does not make a game turn-based again.
  traces.real_time = found_real_time || edition.profile().real_time();
  RenumberLocations(vocabulary, traces);
  return traces;
}

std::optional<v1::Profile> FitToTraces(const Edition& edition, const Traces& traces) {
  return Fit(edition, traces, /*kept=*/nullptr);
}

bool LacksTastes(const v1::Profile& profile) {
  return !profile.has_tastes() &&
         (profile.has_popularity() || !profile.at_location().empty() ||
          !profile.after_type().empty() || profile.has_after_neutral() ||
          !profile.persistence().empty() || profile.has_neutral_persistence());
}

std::optional<v1::Profile> FitTastesToTraces(const Edition& edition, const Traces& traces) {
  absl::flat_hash_map<std::string, uint32_t> numbers;
  for (const std::string& name : traces.locations) numbers.try_emplace(name, numbers.size());
  // A location that the traces lack gets the number of an unknown one, and is then dropped.
  Profile kept = ProfileFromMessage(edition.profile(), edition.ProfileTypes(),
                                    [&](const std::string& name) { return numbers[name]; });
  kept.at_location.erase(0);
  const std::optional<v1::Profile> fitted = Fit(edition, traces, &kept);
  if (!fitted) return std::nullopt;

  // Starting from the message keeps the lifts of types and locations that are not in play.
  v1::Profile whole = edition.profile();
  whole.clear_manners();
  *whole.mutable_tastes() = fitted->tastes();
  *whole.mutable_alarm_rates() = fitted->alarm_rates();
  whole.set_real_time(fitted->real_time());
  if (fitted->has_content()) *whole.mutable_content() = fitted->content();
  if (whole.actions() < fitted->actions()) {
    whole.set_players(fitted->players());
    whole.set_actions(fitted->actions());
  }
  return whole;
}

}  // namespace playvane
