// How each kind of event changes a player.
#include <algorithm>
#include <utility>

#include "server/games/limits.h"
#include "server/players/answers.h"
#include "server/players/event_detail.h"
#include "server/players/player.h"
#include "server/players/scenes.h"

namespace playvane {
namespace {

void AddLabels(const Event& start, Session& session) {
  for (const Name& label : start.available) {
    if (label.symbol != 0 && session.labels.size() < limits::kLabels &&
        std::ranges::count(session.labels, label.symbol) == 0) {
      session.labels.push_back(label.symbol);
    }
  }
}

}  // namespace

void Player::Apply(Session& session, const Event& event, const Edition& edition, int64_t time_ms,
                   Effects& effects) {
  ++facts_.next_order;
  if (event.kind == Event::Kind::kExpiry) {
    session.status = SessionStatus::kExpired;
    return;
  }
  MoveToEdition(session, edition);
  if (session.next_seq == 1) {
    session.start_ms = time_ms;
    facts_.shared |= edition.IsPlaceholder(model_.seed());
  }
  if (session.event_count == 0 && !event.restored) session.evidence_mark = facts_.evidence_count;

  Step step{session,
            event,
            edition,
            time_ms,
            effects,
            facts_.action_count,
            /*backlog=*/event.restored && session.evidence_mark != facts_.evidence_count};
  Fold(step);
  if (!event.content.empty() || !event.placed.empty() || !event.distraction.empty())
    CountUnknownIds(step);
  if (!step.news.empty()) RecordShifts(step);

  session.next_seq += event.span();
  session.player_actions = facts_.action_count;
  session.phase = model_.phase(edition.rules());
  session.last_event_ms = time_ms;
  if (session.status == SessionStatus::kExpired) session.status = SessionStatus::kLive;
}

void Player::RaiseAlarm(Session& session, const Edition& edition, Effects& effects) {
  MoveToEdition(session, edition);
  const Event none;
  Step step{session, none, edition, session.last_event_ms, effects, facts_.action_count};
  model_.RaiseAlarm(edition.rules(), kNeutral, step.news);
  RecordShifts(step);
}

void Player::SetAccount(const PlayerKey& account, const Edition& edition, int64_t time_ms,
                        Effects& effects) {
  facts_.account = account;
  Session none;
  MoveToEdition(none, edition);
  const Event nothing;
  Step step{none, nothing, edition, time_ms, effects, facts_.action_count};
  model_.Abandon(edition.rules(), Interruption::kLink, step.news);
  RecordShifts(step);
}

void Player::Fold(Step& step) {
  Session& session = step.session;
  switch (step.event.kind) {
    case Event::Kind::kAction:
      FoldAction(step);
      break;
    case Event::Kind::kScene:
      FoldScene(step);
      break;
    case Event::Kind::kPlot:
      FoldPlot(step);
      break;
    case Event::Kind::kDetail:
      FoldDetail(step);
      break;
    case Event::Kind::kEnd:
      session.status = SessionStatus::kEnded;
      // A side session that has held no round must not cut short the round of another.
      if (session.scene.recovery != 0 && !step.backlog)
        model_.EndIfSpent(step.edition.rules(), step.news);
      session.scene = {};
      session.clock = {};
      break;
    case Event::Kind::kLost:
      // The player may have changed scene in the events that were lost.
      session.scene = {};
      return;
    case Event::Kind::kRejected:
    case Event::Kind::kExpiry:
      return;
  }
  ++session.event_count;
}

void Player::FoldAction(Step& step) {
  Session& session = step.session;
  const Event& event = step.event;
  ++session.action_count;
  ++facts_.action_count;
  const int type = step.edition.Slot(event.type.symbol);
  const size_t distractions = session.scene.placed.size();
  if (step.backlog || event.forced) {
    session.clock.Stop();
    session.scene.Use(event.distraction.symbol);
  } else {
    session.evidence_mark = ++facts_.evidence_count;
    const auto made =
        model_.Act(step.edition.rules(), session.scene, type, event.distraction.symbol,
                   event.location.symbol, step.news, session.clock, event.play_time_ms);
    if (std::vector<Choice>* choices = step.effects.choices)
      choices->insert(choices->end(), made.begin(), made.end());
  }
  if (session.scene.placed.size() < distractions) {
    // One that was forced on the player counts as never placed.
    event.forced ? AddCount(step, Count::Kind::kPlaced, event.distraction.symbol, -1)
                 : AddCount(step, Count::Kind::kTaken, event.distraction.symbol);
  }
  if (!event.content.empty()) FoldTaking(step, event.content[0].symbol);
  if (type == kNeutral && !step.edition.Names(event.type.symbol))
    AddCount(step, Count::Kind::kUnmappedType, event.type.symbol);
}

// A quest may take many actions, so an item is taken once in a scene at most.
void Player::FoldTaking(Step& step, uint32_t id) {
  const Catalogue* catalogue = step.edition.rules().content.get();
  if (catalogue == nullptr || catalogue->Find(id) == nullptr) return;
  std::vector<Slate::Item>& shown = step.session.scene.slate.items;
  const auto item = std::ranges::find(shown, id, &Slate::Item::id);
  if (item == shown.end()) {
    // It is carried over from an earlier scene, or the game does not say what it shows.
    if (facts_.content.FamiliarityOf(id).takes == 0) facts_.content.NoteTaken(id);
  } else if (!item->taken) {
    if (std::ranges::none_of(shown, &Slate::Item::taken)) {
      for (const Slate::Item& other : shown) facts_.content.NoteOutdone(other.id);
    }
    item->taken = true;
    facts_.content.NoteTaken(id);
    // One that was forced on the player counts as never shown.
    step.event.forced ? AddCount(step, Count::Kind::kContentShown, id, -1)
                      : AddCount(step, Count::Kind::kContentTaken, id);
  }
}

void Player::FoldScene(Step& step) {
  Scene& scene = step.session.scene = SceneOf(step.event, step.edition);
  for (const Placed& distraction : scene.placed) NoteShown(step, distraction.id);
  if (!scene.slate.items.empty()) facts_.content.BeginSlate();
  for (const Slate::Item& item : scene.slate.items) {
    facts_.content.NoteShown(item.id);
    AddCount(step, Count::Kind::kContentShown, item.id);
  }
  if (scene.personalized) NoteExposure(step);
  if (!step.backlog) model_.Enter(step.edition.rules(), scene, step.news);
}

void Player::FoldOffer(Step& step, const v1::OfferChange& change) {
  Scene& scene = step.session.scene;
  const Scene before = scene;
  ChangeOffer(change, step.edition, scene);
  for (const Placed& distraction : before.placed) {
    if (!scene.Holds(distraction.id)) AddCount(step, Count::Kind::kPlaced, distraction.id, -1);
  }
  for (const Placed& distraction : scene.placed) {
    if (!before.Holds(distraction.id)) NoteShown(step, distraction.id);
  }
  if (!step.backlog) model_.Reoffer(before, scene);
}

void Player::FoldDetail(Step& step) {
  const Rules& rules = step.edition.rules();
  const v1::Event detail = DetailOf(step.event);
  const v1::TesterCommand command = detail.tester().command();
  if (detail.has_offer()) FoldOffer(step, detail.offer());
  if (!facts_.test && (detail.start().test_player() || command == v1::TESTER_COMMAND_MARK)) {
    // A record that was counted as open must be counted as closed.
    model_.Abandon(rules, Interruption::kTester, step.news);
    RecordShifts(step);
    facts_.test = true;
    step.effects.test_players.push_back(id_);
  }
  if (detail.has_start()) AddLabels(step.event, step.session);
  if (detail.has_metric() && !step.event.available.empty() && step.event.available[0].symbol != 0)
    AddCount(step, Count::Kind::kMetric, step.event.available[0].symbol, detail.metric().value());
  if (command == v1::TESTER_COMMAND_FORCE_RECOVERY) model_.ForceRecovery(rules, step.news);
  if (command == v1::TESTER_COMMAND_RESET) {
    model_.Reset(rules, step.news);
    facts_.content = {};
    if (facts_.story != nullptr) facts_.story->Reset();
  }
}

void Player::FoldPlot(Step& step) {
  const Edition& edition = step.edition;
  const v1::Plot plot = DetailOf(step.event).plot();
  if (edition.story() == nullptr || edition.story()->Point(plot.id()) == kNoIndex) {
    return AddCount(step, Count::Kind::kUnknownPlotPoint, step.event.type.symbol);
  }
  if (step.backlog) return;
  step.session.evidence_mark = ++facts_.evidence_count;
  if (facts_.story == nullptr) facts_.story = std::make_unique<PlayerStory>();
  std::optional<stored::v1::StoryRun> finished = facts_.story->Follow(*edition.story(), plot);
  if (!finished) return;
  if (!edition.record().game().rollout().shadow())
    finished->set_group(edition.GroupOf(model_.seed()));
  step.effects.stories.push_back(
      {id_, facts_.story->finished(), game_, step.time_ms, CanonicalBytes(*finished), facts_.test});
}

void Player::CountUnknownIds(Step& step) const {
  const Catalogue* catalogue = step.edition.rules().content.get();
  for (const Name& item : step.event.content) {
    if (catalogue == nullptr || catalogue->Find(item.symbol) == nullptr)
      AddCount(step, Count::Kind::kUnknownContent, item.symbol);
  }
  const auto check = [&](const Name& id) {
    if (!id.empty() && step.edition.Slot(id.symbol) == kNeutral)
      AddCount(step, Count::Kind::kUnknownDistraction, id.symbol);
  };
  check(step.event.distraction);
  std::ranges::for_each(step.event.placed, check);
}

void Player::NoteShown(Step& step, uint32_t distraction) {
  AddCount(step, Count::Kind::kPlaced, distraction);
  NoteExposure(step);
}

void Player::AddCount(Step& step, Count::Kind kind, uint32_t symbol, double amount) const {
  if (!facts_.test) step.effects.counts.push_back({kind, symbol, amount});
}

void Player::RecordShifts(Step& step) {
  const Session& session = step.session;
  const uint32_t location = step.event.location.symbol;
  for (const ShiftNews& news : std::exchange(step.news, {})) {
    if (step.effects.news != nullptr) step.effects.news->push_back(news);
    const bool open = news.outcome == Outcome::kOpen;
    if (news.replaces_search) {
      step.effects.shifts.push_back({.player = id_,
                                     .number = news.number,
                                     .game = game_,
                                     .alarm_ms = facts_.alarm_ms,
                                     .kind = static_cast<int>(ShiftKind::kUnmet),
                                     .test = facts_.test,
                                     .labels = facts_.alarm_labels,
                                     .withdrawn = true});
    }
    if (open) {
      facts_.alarm_labels = session.labels;
      facts_.alarm_ms = step.time_ms;
      facts_.alarm_location = location != 0 ? location : session.scene.location;
    }
    step.effects.shifts.push_back(
        {.player = id_,
         .number = news.number,
         .game = game_,
         .session = session.id,
         .seq = session.next_seq,
         .action_index = std::max<uint64_t>(facts_.action_count, 1) - 1,
         .alarm_ms = facts_.alarm_ms,
         .from_type = step.edition.TypeName(news.from),
         .kind = static_cast<int>(news.kind),
         .location = facts_.alarm_location,
         .evidence = DescribeEvidence(step.edition, facts_.action_count, news),
         .outcome = static_cast<int>(news.outcome),
         .to_type = step.edition.TypeName(news.to),
         .distractions = news.distractions,
         .end_ms = open ? 0 : step.time_ms,
         .end_index = open ? 0 : step.actions_before,
         .interruption = static_cast<int>(news.interruption),
         .test = facts_.test,
         .seed = model_.seed(),
         .labels = facts_.alarm_labels});
  }
}

}  // namespace playvane
