// All of the adventure's dealings with the service during play, through the public SDK.
#pragma once

#include <string>

#include "client/sdk/client.h"

namespace playvane::adventure {

// The game is turn-based, so it waits for each answer. Once one fails, it waits for no more until
// the server answers again. Events stay queued in the meantime.
class ServiceLink {
 public:
  // `client` must outlive the link.
  ServiceLink(sdk::Client& client, std::string player_id);
  ServiceLink(const ServiceLink&) = delete;
  ServiceLink& operator=(const ServiceLink&) = delete;
  // Ends the session.
  ~ServiceLink();

  // Has an error and no items while offline.
  sdk::Ranking Rank(sdk::RankOptions options);
  // Places nothing while offline.
  sdk::Decision Decide(const sdk::Scene& scene);
  // Does nothing while offline.
  sdk::StoryDecision ManageStory(bool restart);
  void Track(const sdk::Plot& plot) { client_.TrackPlot(session_, plot); }
  void Track(const sdk::Scene& scene) { client_.TrackScene(session_, scene); }
  void Track(const sdk::Action& action) { client_.TrackAction(session_, action); }
  // Brings belief() up to date with what was tracked.
  void Refresh();

  // The last model that the server gave.
  const sdk::PlayerModel& belief() const { return belief_; }
  bool online() const { return online_; }
  // Why the server refused the latest ranking. Empty if it did not.
  const std::string& rank_refusal() const { return rank_refusal_; }

 private:
  sdk::Client& client_;
  const sdk::Session session_;
  sdk::PlayerModel belief_;
  bool online_ = true;
  std::string rank_refusal_;
  // Whether a GetPlayer is unanswered.
  bool asking_ = false;
};

}  // namespace playvane::adventure
