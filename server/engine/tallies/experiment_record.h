#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/days.h"
#include "server/engine/tallies/enrolment.h"
#include "server/games/edition.h"

namespace playvane {

// What experiments know of one player: their part in the latest that they have played in, and their
// recent play, by which the next will allow for how much they play anyway.
class ExperimentRecord {
 public:
  // One event of play.
  struct Moment {
    const Edition& edition;
    uint64_t seed;
    int64_t time_ms;
    bool restored;
  };

  // Enrols the player if they are new to the edition's experiment. Returns whether they are.
  bool Play(const Moment& moment);
  // Call after Play, with the labels of the session in which they enrolled.
  void SetLabels(std::span<const uint32_t> labels) {
    present_.labels.assign(labels.begin(), labels.end());
  }
  // Calls `add` with each Amounts that the latest moment's play belongs in.
  template <typename Change>
  void Add(Change add) {
    add(present_.during);
    if (alike_) add(recent_);
  }
  void NoteExposure(uint32_t experiment) {
    if (experiment == present_.experiment && present_.group == v1::GROUP_HOLDOUT) {
      Touch();
      present_.group = v1::GROUP_EXPOSED;
    }
  }

  // Takes over a new guest's recent play, and what they did before their experiment.
  void Absorb(const ExperimentRecord& guest, const Edition& edition, uint64_t seed);
  // Adds what a guest has done in their experiment, less `carried`, which was added before.
  void Follow(const ExperimentRecord& guest, const Amounts& carried, const Edition& edition,
              uint64_t seed);
  // Whether the player is in the results of their present experiment, and of later ones.
  void SetCounts(bool counts) {
    if (counts != counts_) Touch();
    counts_ = counts;
  }

  // Adds all that has changed since the last call to `changes`.
  void MoveTo(uint32_t game, TallyChanges& changes);
  const Enrolment& present() const { return present_; }
  // What is loaded is taken to be in the tallies already.
  void Transfer(Archive& archive) { archive(last_ms_, counts_, recent_day_, recent_, present_); }

 private:
  // Call before `present_` or `counts_` changes.
  void Touch();
  // Ends the present enrolment, and begins an empty one.
  void Enrol(const stored::v1::Experiment& experiment, v1::Group group, uint32_t day);
  // Moves `recent_` on to `day`.
  void Fade(uint32_t day);

  int64_t last_ms_ = 0;
  bool alike_ = false;  // Whether both groups were treated alike at the latest moment.
  bool counts_ = true;
  uint32_t recent_day_ = 0;
  // Unless it is empty: what the tallies hold, and then each enrolment that has ended since.
  std::vector<Enrolment> unsaved_;
  // Only play while both groups were treated alike. The same players stay in the holdout from one
  // experiment to the next, so allowing for any other play would cancel a real effect.
  Amounts recent_;
  Enrolment present_;
};

}  // namespace playvane
