// The fold: what each event does to a player. The server, fits, timelines, `analyze` and the lab
// all run it. It has no threads, clock or store, so the same events always give the same state.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "server/games/edition.h"
#include "server/model/content/history.h"
#include "server/players/event.h"
#include "server/players/player_story.h"
#include "server/players/session.h"

namespace playvane {

// Something for a game's summary to count.
struct Count {
  enum class Kind : uint8_t {
    kPlaced,
    kTaken,
    kUnmappedType,
    kUnknownPlotPoint,
    kContentShown,
    kContentTaken,
    kUnknownContent,
    kUnknownDistraction,
    kMetric
  };

  Kind kind;
  uint32_t symbol;
  double amount;
};

// What applying events makes besides the player's state. The fold only ever adds to it.
struct Effects {
  std::vector<ShiftRow> shifts;
  std::vector<StoryRow> stories;
  std::vector<Id> test_players;  // Those who have just been marked.
  std::vector<Count> counts;
  // If set, receives the choices that the model is given.
  std::vector<Choice>* choices = nullptr;
  // If set, receives what `shifts` were made from.
  std::vector<ShiftNews>* news = nullptr;
};

// What stays true of a player when the mathematics changes.
struct PlayerFacts {
  void Transfer(Archive& archive) {
    archive(edition, next_order, action_count, evidence_count, test, shared, exposed_in,
            alarm_labels, alarm_ms, alarm_location, story, content, account, guest_actions);
  }
  // Whether this is a guest who is linked to an account.
  bool linked() const { return account != PlayerKey(); }
  uint64_t all_actions() const { return action_count + guest_actions; }

  uint32_t edition = 0;     // The one whose slots the model and its shares refer to.
  uint64_t next_order = 0;  // How many entries all of the sessions have had.
  uint64_t action_count = 0;
  uint64_t evidence_count = 0;  // Rises with each action or plot point that is evidence.
  bool test = false;
  bool shared = false;  // Whether many people evidently use the id.
  // The latest experiment in which they saw a distraction, or content ranked by a player's taste.
  uint32_t exposed_in = 0;
  std::vector<uint32_t> alarm_labels;  // Of the session in which the latest record opened.
  int64_t alarm_ms = 0;                // When it opened.
  uint32_t alarm_location = 0;         // And where.
  std::unique_ptr<PlayerStory> story;  // Null until their first plot point.
  ContentHistory content;
  PlayerKey account;
  // Those of the guests who are linked to them. Indexes of actions leave these out.
  uint64_t guest_actions = 0;
};

// What a model last said, in a form that every later version can read.
struct ServedShares {
  void Transfer(Archive& archive) { archive(parts, favorite); }

  static constexpr uint32_t kParts = 10'000;
  std::vector<uint32_t> parts;  // Each slot's weight, in parts of kParts.
  uint32_t favorite = 0;        // A type's symbol.
};

// Each call takes an edition that is no older than the last one used.
class Player {
 public:
  Player(Id id, uint32_t game, uint64_t seed) : id_(id), game_(game), model_(seed) {}
  // A player whose model is outdated, until LoadModel finds otherwise.
  Player(Id id, uint32_t game, PlayerFacts facts, PlayerModel blank, ServedShares served);

  // Applies the next entry of `session`.
  void Apply(Session& session, const Event& event, const Edition& edition, int64_t time_ms,
             Effects& effects);
  // For experiments on recovery alone: raises an alarm, as a detector does.
  void RaiseAlarm(Session& session, const Edition& edition, Effects& effects);
  // Calls `read` with the model as it is under `edition`, changing nothing.
  void Read(const Edition& edition, absl::FunctionRef<void(const PlayerModel&)> read);

  void MarkShared() { facts_.shared = true; }
  // Makes this a guest of `account` or, given an empty key, of none. An open recovery ends.
  void SetAccount(const PlayerKey& account, const Edition& edition, int64_t time_ms,
                  Effects& effects);
  // Whether their model has had nothing to go by.
  bool untouched() const {
    return facts_.all_actions() + facts_.evidence_count + model_.records() == 0;
  }
  // For a player who is untouched: goes on from the guest's model, in the guest's group.
  void TakeModelOf(Player guest, const Edition& edition, Effects& effects);
  void AddGuestsPlay(uint64_t actions, uint32_t exposed_in) {
    facts_.guest_actions += actions;
    facts_.exposed_in = std::max(facts_.exposed_in, exposed_in);
  }
  // Puts them in the group of whoever has this seed.
  void SetSeed(uint64_t seed) { model_.set_seed(seed); }

  Id id() const { return id_; }
  uint32_t game() const { return game_; }
  const PlayerFacts& facts() const { return facts_; }
  // It may be laid out for an earlier edition, so Read is for whatever depends on the rules.
  const PlayerModel& model() const { return model_; }

  // Whether the model was stored by another version. Until it is replaced, one that starts from the
  // shares last served stands in for it, and that one's shift records mean nothing.
  bool outdated() const { return outdated_; }
  // Has the model rebuilt when the player is next loaded.
  void Outdate() { outdated_ = true; }
  // `favorite` is the symbol of the present one.
  ServedShares Shares(uint32_t favorite) const;
  // The model, with its version. Empty if it is outdated.
  std::string SaveModel();
  // Takes what SaveModel gave, unless that was another version. False for damaged bytes.
  bool LoadModel(absl::string_view bytes);
  // Takes the model of `rebuilt`, who has been given this player's latest events under `edition`.
  // `records` is the number of this player's latest shift record.
  void ReplaceModel(Player rebuilt, const Edition& edition, uint32_t records);

 private:
  // One entry, while it is applied.
  struct Step {
    Session& session;
    const Event& event;
    const Edition& edition;
    int64_t time_ms;
    Effects& effects;
    uint64_t actions_before;
    // Whether it is restored, and the player has moved on since. It then reaches no model.
    bool backlog = false;
    PlayerModel::News news;  // Allocates nothing while it is empty.
  };

  bool LaidOutFor(const Edition& edition) const {
    return edition.number() == facts_.edition && model_.Fits(edition.rules());
  }
  // `model` is this player's, or a copy.
  void LayOut(PlayerModel& model, const Edition& edition) const;
  void MoveToEdition(Session& session, const Edition& edition);

  // These are in player_fold.cc.
  void Fold(Step& step);
  void FoldAction(Step& step);
  void FoldScene(Step& step);
  void FoldTaking(Step& step, uint32_t id);
  void FoldOffer(Step& step, const v1::OfferChange& change);
  void FoldDetail(Step& step);
  void FoldPlot(Step& step);
  void CountUnknownIds(Step& step) const;
  void NoteShown(Step& step, uint32_t distraction);
  void NoteExposure(const Step& step) { facts_.exposed_in = step.edition.experiment().number(); }
  void AddCount(Step& step, Count::Kind kind, uint32_t symbol, double amount = 1) const;
  void RecordShifts(Step& step);

  Id id_;
  uint32_t game_;
  bool outdated_ = false;
  PlayerFacts facts_;
  PlayerModel model_;
  ServedShares served_;  // Only while the model is outdated.
};

}  // namespace playvane
