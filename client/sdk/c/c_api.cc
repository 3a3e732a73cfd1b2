#include <algorithm>
#include <forward_list>
#include <stdexcept>
#include <utility>

#include "client/sdk/c/guard.h"
#include "client/sdk/c/host.h"
#include "client/sdk/client.h"
#include "client/sdk/cpp/transports/address_list.h"
#include "client/sdk/playvane.h"

namespace sdk = playvane::sdk;

struct playvane_client {
  sdk::Client client;
};

struct playvane_session {
  sdk::Session session;
};

namespace {

using playvane::c::Guarded;
using playvane::c::ItemsOf;
using playvane::c::Required;
using playvane::c::SetLastError;
using playvane::c::TextOf;
using Milliseconds = std::chrono::milliseconds;

static_assert(PLAYVANE_PHASE_RECOVERING == static_cast<int>(sdk::Phase::kRecovering));
static_assert(PLAYVANE_REASON_HOLDOUT == static_cast<int>(sdk::Reason::kHoldout));
static_assert(PLAYVANE_REASON_PARTY_FULL == static_cast<int>(sdk::Reason::kPartyFull));
static_assert(PLAYVANE_MANAGER_ACTION_REENABLE ==
              static_cast<int>(sdk::ManagerAction::Kind::kReenable));
static_assert(PLAYVANE_RANK_BASIS_HOLDOUT == static_cast<int>(sdk::RankBasis::kHoldout));
static_assert(PLAYVANE_GROUP_HOLDOUT == static_cast<int>(sdk::Group::kHoldout));
static_assert(PLAYVANE_PROBLEM_SPOOL == static_cast<int>(sdk::Problem::Kind::kSpool));
static_assert(PLAYVANE_PROBLEM_UNKNOWN_DISTRACTION ==
              static_cast<int>(sdk::Problem::Kind::kUnknownDistraction));

sdk::Client& ClientOf(playvane_client* client) { return Required(client, "client").client; }

const sdk::Session& SessionOf(const playvane_session* session) {
  return Required(session, "session").session;
}

bool Queued(bool queued) {
  if (!queued) SetLastError("the event was dropped, and playvane_poll reports why");
  return queued;
}

bool Drained(bool drained) {
  if (!drained) SetLastError("events were left when the time ran out");
  return drained;
}

std::vector<std::string> NamesOf(playvane_names names) {
  if (names.count > 0) Required(names.items, "items");
  std::vector<std::string> texts(names.count);
  std::transform(names.items, names.items + names.count, texts.begin(), TextOf);
  return texts;
}

template <typename T>
std::optional<T> OptionalOf(const T* value) {
  return value == nullptr ? std::nullopt : std::optional<T>(*value);
}

std::vector<std::string> NamesOf(const playvane_names* names) {
  return NamesOf(OptionalOf(names).value_or(playvane_names{}));
}

std::map<std::string, double> FeaturesOf(playvane_features features) {
  std::map<std::string, double> values;
  for (const playvane_feature& feature : ItemsOf(features.items, features.count, "items")) {
    values[TextOf(feature.name)] = feature.value;
  }
  return values;
}

sdk::Scene SceneOf(const playvane_scene& given, const playvane_shown& shown,
                   const playvane_echo& echo) {
  sdk::Scene scene = {.location = TextOf(given.location),
                      .available = NamesOf(given.available),
                      .placed = NamesOf(given.placed),
                      .play_time_ms = OptionalOf(given.play_time_ms),
                      .client_time_ms = OptionalOf(given.client_time_ms),
                      .decision_token = TextOf(echo.decision_token),
                      .decision_timed_out = echo.decision_timed_out,
                      .placed_for_others = NamesOf(echo.placed_for_others),
                      .content = NamesOf(shown.content),
                      .rank_token = TextOf(shown.rank_token)};
  for (std::string& id : NamesOf(echo.failed)) scene.MarkFailed(std::move(id));
  return scene;
}

sdk::Plot PlotOf(const playvane_plot& given) {
  sdk::Plot plot = {.id = TextOf(given.id),
                    .manager_action = TextOf(given.manager_action),
                    .restart = given.restart,
                    .features = FeaturesOf(given.features),
                    .play_time_ms = OptionalOf(given.play_time_ms),
                    .client_time_ms = OptionalOf(given.client_time_ms)};
  plot.alternatives.reserve(given.alternative_count);
  for (const auto& other : ItemsOf(given.alternatives, given.alternative_count, "alternatives")) {
    plot.alternatives.push_back({TextOf(other.id), FeaturesOf(other.features)});
  }
  return plot;
}

sdk::ClientOptions OptionsOf(const playvane_options& given, sdk::AddressForm form) {
  sdk::ClientOptions options = {.server = TextOf(given.server),
                                .game = TextOf(given.game),
                                .spool_directory = TextOf(given.spool_directory)};
  if (options.server.empty()) throw std::invalid_argument("options.server is required");
  const sdk::AddressList list = sdk::ParseAddressList(options.server, form);
  if (!list.error.empty()) throw std::invalid_argument(list.error);
  if (options.game.empty()) throw std::invalid_argument("options.game is required");
  const auto set = []<typename T>(T& option, auto value) {
    if (value != 0) option = T{value};
  };
  set(options.max_spool_bytes, given.max_spool_bytes);
  set(options.max_queued_bytes, given.max_queued_bytes);
  set(options.batch_delay, given.batch_delay_ms);
  set(options.answer_timeout, given.answer_timeout_ms);
  set(options.shutdown_timeout, given.shutdown_timeout_ms);
  return options;
}

// The C view of a poll's result, with the memory that the view points into.
class OwnedUpdates : public playvane_updates {
 public:
  explicit OwnedUpdates(sdk::Updates updates) : playvane_updates{}, source_(std::move(updates)) {
    for (const auto& decision : source_.decisions) Add(decision);
    for (const auto& decision : source_.story_decisions) Add(decision);
    for (const auto& ranking : source_.rankings) Add(ranking);
    for (auto& player : source_.players) Add(player);
    for (const auto& notice : source_.notices) {
      notices_.push_back({notice.kind == sdk::ShiftNotice::Kind::kRecoveryEnded,
                          notice.player_id.c_str(), notice.session_id.c_str(),
                          notice.favorite.c_str()});
    }
    for (const auto& problem : source_.problems) {
      problems_.push_back({static_cast<playvane_problem_kind>(problem.kind),
                           problem.message.c_str(), problem.events, problem.player_id.c_str(),
                           problem.session_id.c_str(), problem.seq});
    }
    for (const auto& withdrawal : source_.withdrawals) {
      withdrawals_.push_back({withdrawal.player_id.c_str(), withdrawal.session_id.c_str(),
                              withdrawal.distraction.c_str()});
    }
    for (const auto& link : source_.links) {
      links_.push_back({link.request, link.guest_id.c_str(), link.player_id.c_str(),
                        link.model_carried, static_cast<playvane_group>(link.group),
                        link.error.c_str(), link.refused});
    }
    static_cast<playvane_updates&>(*this) = {
        decisions_.data(),       decisions_.size(),       players_.data(),  players_.size(),
        notices_.data(),         notices_.size(),         problems_.data(), problems_.size(),
        story_decisions_.data(), story_decisions_.size(), details_.data(),  withdrawals_.data(),
        withdrawals_.size(),     contents_.data(),        rankings_.data(), rankings_.size(),
        player_details_.data(),  links_.data(),           links_.size()};
  }

 private:
  playvane_names Keep(const std::vector<std::string>& texts) {
    auto& names = names_.emplace_back();
    for (const std::string& text : texts) names.push_back(text.c_str());
    return {names.data(), names.size()};
  }

  void Add(const sdk::Decision& decision) {
    auto& place = places_.emplace_back();
    auto& meant_for = meant_for_.emplace_back();
    std::vector<const char*> data;
    for (const auto& item : decision.place) {
      data.push_back(item.data.c_str());
      place.push_back({item.id.c_str(), item.type.c_str()});
      meant_for.push_back(Keep(item.meant_for));
    }
    const playvane_names kept = {names_.emplace_back(std::move(data)).data(), place.size()};
    contents_.push_back({kept, {Keep(decision.content), decision.rank_token.c_str()}});
    const sdk::Reason reason =
        decision.reason > sdk::Reason::kHoldout ? sdk::Reason::kUnknown : decision.reason;
    decisions_.push_back({decision.request, decision.player_id.c_str(), decision.session_id.c_str(),
                          place.data(), place.size(), static_cast<playvane_phase>(decision.phase),
                          static_cast<playvane_reason>(reason), decision.error.c_str()});

    auto& members = members_.emplace_back();
    for (const sdk::Member& member : decision.members) {
      const sdk::Scene& scene = scenes_.emplace_front(decision.SceneFor(member.player_id));
      members.push_back({member.player_id.c_str(),
                         static_cast<playvane_phase>(member.phase),
                         static_cast<playvane_reason>(member.reason),
                         {scene.location.c_str(), Keep(scene.available), Keep(scene.placed)},
                         {.decision_token = scene.decision_token.c_str(),
                          .decision_timed_out = scene.decision_timed_out,
                          .placed_for_others = Keep(scene.placed_for_others)}});
    }
    details_.push_back({members.data(), members.size(), meant_for.data()});
  }

  const playvane_score_parts* Keep(const std::optional<sdk::ScoreParts>& parts) {
    if (!parts) return nullptr;
    return &score_parts_.emplace_front(playvane_score_parts{
        parts->taste, parts->doubt, parts->appeal, parts->freshness, parts->variety});
  }

  void Add(const sdk::Ranking& ranking) {
    auto& items = ranked_items_.emplace_back();
    for (const sdk::RankedItem& item : ranking.items) {
      items.push_back({item.id.c_str(), item.score, item.data.c_str(), Keep(item.explanation)});
    }
    const sdk::Scene& scene = scenes_.emplace_front(ranking.ToScene());
    rankings_.push_back({ranking.request,
                         ranking.player_id.c_str(),
                         ranking.session_id.c_str(),
                         items.data(),
                         items.size(),
                         static_cast<playvane_rank_basis>(ranking.basis),
                         ranking.error.c_str(),
                         ranking.refused,
                         {scene.location.c_str(), Keep(scene.available)},
                         {Keep(scene.content), scene.rank_token.c_str()}});
  }

  const playvane_manager_action* Keep(const std::optional<sdk::ManagerAction>& action) {
    if (!action) return nullptr;
    return &manager_actions_.emplace_front(playvane_manager_action{
        action->id.c_str(), static_cast<playvane_manager_action_kind>(action->kind),
        action->plot_point.c_str()});
  }

  void Add(const sdk::StoryDecision& decision) {
    story_decisions_.push_back({decision.request, decision.player_id.c_str(),
                                decision.session_id.c_str(), Keep(decision.action),
                                Keep(decision.would_act), Keep(decision.open),
                                decision.error.c_str()});
  }

  void Add(sdk::PlayerModel& player) {
    auto& shares = preferences_.emplace_back();
    for (const auto& [type, share] : player.preferences) {
      shares.push_back({type.c_str(), share, player.uncertainty[type]});
    }
    players_.push_back({player.request, player.player_id.c_str(), shares.data(), shares.size(),
                        player.favorite.c_str(), player.confidence, player.action_count,
                        static_cast<playvane_phase>(player.phase), player.error.c_str()});
    player_details_.push_back({static_cast<playvane_group>(player.group), player.from_population,
                               player.linked, player.shared});
  }

  sdk::Updates source_;
  std::vector<std::vector<playvane_distraction>> places_;
  std::vector<std::vector<playvane_preference>> preferences_;
  std::forward_list<playvane_manager_action> manager_actions_;
  std::vector<std::vector<const char*>> names_;
  std::vector<std::vector<playvane_names>> meant_for_;
  std::forward_list<sdk::Scene> scenes_;
  std::vector<std::vector<playvane_member>> members_;
  std::vector<playvane_decision_detail> details_;
  std::vector<playvane_decision_content> contents_;
  std::forward_list<playvane_score_parts> score_parts_;
  std::vector<std::vector<playvane_ranked_item>> ranked_items_;
  std::vector<playvane_ranking> rankings_;
  std::vector<playvane_withdrawal> withdrawals_;
  std::vector<playvane_story_decision> story_decisions_;
  std::vector<playvane_decision> decisions_;
  std::vector<playvane_player> players_;
  std::vector<playvane_player_detail> player_details_;
  std::vector<playvane_link_result> links_;
  std::vector<playvane_notice> notices_;
  std::vector<playvane_problem> problems_;
};

}  // namespace

const char* playvane_last_error() { return playvane::c::last_error.data(); }

playvane_client* playvane_client_new(const playvane_options* options) {
  const playvane_host none = {};
  return playvane_client_new_with_host(options, nullptr, &none);
}

playvane_client* playvane_client_new_with_access(const playvane_options* options,
                                                 const playvane_access* access) {
  const playvane_host none = {};
  return Guarded(
      [&] { return playvane_client_new_with_host(options, &Required(access, "access"), &none); });
}

playvane_client* playvane_client_new_with_host(const playvane_options* options,
                                               const playvane_access* access,
                                               const playvane_host* host) {
  return Guarded([&] {
    const bool http = Required(host, "host").post != nullptr;
    sdk::ClientOptions all =
        OptionsOf(Required(options, "options"),
                  http ? sdk::AddressForm::kUrl : sdk::AddressForm::kHostAndPort);
    const playvane_access given = OptionalOf(access).value_or(playvane_access{});
    all.access = {TextOf(given.key), given.tls, TextOf(given.ca_file), given.allow_key_in_clear};
    playvane::c::UseHost(*host, all);
    return new playvane_client{sdk::Client(
        all, http ? playvane::c::HostTransport(*host, all) : playvane::c::BuiltInTransport(all))};
  });
}

bool playvane_set_key(playvane_client* client, const char* key) {
  return Guarded([&] {
    ClientOf(client).SetKey(TextOf(key));
    return true;
  });
}

void playvane_client_free(playvane_client* client) { delete client; }

playvane_session* playvane_session_new(playvane_client* client, const char* player_id,
                                       const char* session_id) {
  return Guarded([&] {
    return new playvane_session{session_id == nullptr
                                    ? ClientOf(client).StartSession(TextOf(player_id))
                                    : ClientOf(client).StartSession(TextOf(player_id), session_id)};
  });
}

playvane_session* playvane_session_new_with(playvane_client* client, const char* player_id,
                                            const playvane_session_options* options) {
  return Guarded([&] {
    const playvane_session_options& given = Required(options, "options");
    sdk::SessionOptions all = {.id = TextOf(given.id), .test_player = given.test_player};
    for (const playvane_label& label : ItemsOf(given.labels, given.label_count, "labels")) {
      all.labels[TextOf(label.name)] = TextOf(label.value);
    }
    return new playvane_session{
        ClientOf(client).StartSessionWith(TextOf(player_id), std::move(all))};
  });
}

void playvane_session_free(playvane_session* session) { delete session; }

const char* playvane_session_id(const playvane_session* session) {
  return Guarded([&] { return SessionOf(session).id().c_str(); });
}

bool playvane_track_action(playvane_client* client, const playvane_session* session,
                           const playvane_action* action) {
  return playvane_track_content_action(client, session, action, nullptr, /*forced=*/false);
}

bool playvane_track_forced_action(playvane_client* client, const playvane_session* session,
                                  const playvane_action* action) {
  return playvane_track_content_action(client, session, action, nullptr, /*forced=*/true);
}

bool playvane_track_content_action(playvane_client* client, const playvane_session* session,
                                   const playvane_action* action, const char* content,
                                   bool forced) {
  return Guarded([&] {
    const playvane_action& given = Required(action, "action");
    return Queued(ClientOf(client).TrackAction(
        SessionOf(session), {TextOf(given.type), TextOf(given.distraction), TextOf(given.location),
                             OptionalOf(given.play_time_ms), OptionalOf(given.client_time_ms),
                             forced, TextOf(content)}));
  });
}

bool playvane_track_scene(playvane_client* client, const playvane_session* session,
                          const playvane_scene* scene) {
  const playvane_echo none = {};
  return playvane_track_echoed_scene(client, session, scene, &none);
}

bool playvane_track_echoed_scene(playvane_client* client, const playvane_session* session,
                                 const playvane_scene* scene, const playvane_echo* echo) {
  return Guarded([&] {
    return Queued(ClientOf(client).TrackScene(
        SessionOf(session), SceneOf(Required(scene, "scene"), {}, Required(echo, "echo"))));
  });
}

bool playvane_track_content_scene(playvane_client* client, const playvane_session* session,
                                  const playvane_scene* scene, const playvane_shown* shown,
                                  const playvane_echo* echo) {
  return Guarded([&] {
    return Queued(ClientOf(client).TrackScene(
        SessionOf(session), SceneOf(Required(scene, "scene"), Required(shown, "shown"),
                                    OptionalOf(echo).value_or(playvane_echo{}))));
  });
}

bool playvane_track_offer(playvane_client* client, const playvane_session* session,
                          const playvane_offer* offer) {
  return Guarded([&] {
    const playvane_offer& given = Required(offer, "offer");
    return Queued(ClientOf(client).TrackOffer(
        SessionOf(session),
        {NamesOf(given.add), NamesOf(given.withdraw), NamesOf(given.placed), NamesOf(given.gone),
         OptionalOf(given.play_time_ms), OptionalOf(given.client_time_ms)}));
  });
}

bool playvane_track_plot(playvane_client* client, const playvane_session* session,
                         const playvane_plot* plot) {
  return Guarded([&] {
    return Queued(ClientOf(client).TrackPlot(SessionOf(session), PlotOf(Required(plot, "plot"))));
  });
}

bool playvane_track_metric(playvane_client* client, const playvane_session* session,
                           const playvane_metric* metric) {
  return Guarded([&] {
    const playvane_metric& given = Required(metric, "metric");
    return Queued(ClientOf(client).TrackMetric(
        SessionOf(session), {TextOf(given.name), given.value, OptionalOf(given.play_time_ms),
                             OptionalOf(given.client_time_ms)}));
  });
}

bool playvane_end_session(playvane_client* client, const playvane_session* session) {
  return Guarded([&] { return Queued(ClientOf(client).EndSession(SessionOf(session))); });
}

uint64_t playvane_decide(playvane_client* client, const playvane_session* session,
                         const char* location, playvane_names available,
                         const playvane_names* candidates) {
  return playvane_decide_for_party(client, session, {}, location, available, candidates);
}

uint64_t playvane_decide_for_party(playvane_client* client, const playvane_session* session,
                                   playvane_names party, const char* location,
                                   playvane_names available, const playvane_names* candidates) {
  return Guarded([&] {
    return ClientOf(client).DecideForParty(SessionOf(session), NamesOf(party), TextOf(location),
                                           NamesOf(available), NamesOf(candidates));
  });
}

uint64_t playvane_decide_for_scene(playvane_client* client, const playvane_session* session,
                                   const playvane_scene* scene, const playvane_shown* shown,
                                   const playvane_names* party, const playvane_names* candidates) {
  return Guarded([&] {
    return ClientOf(client).DecideForScene(
        SessionOf(session), SceneOf(Required(scene, "scene"), Required(shown, "shown"), {}),
        NamesOf(party), NamesOf(candidates));
  });
}

uint64_t playvane_rank(playvane_client* client, const playvane_session* session,
                       const playvane_rank_options* options) {
  return Guarded([&] {
    const playvane_rank_options given = OptionalOf(options).value_or(playvane_rank_options{});
    return ClientOf(client).Rank(
        SessionOf(session),
        {given.count, TextOf(given.pool), NamesOf(given.candidates), TextOf(given.location),
         NamesOf(given.available), NamesOf(given.party), given.explain});
  });
}

uint64_t playvane_manage_story(playvane_client* client, const playvane_session* session,
                               bool restart) {
  return Guarded([&] { return ClientOf(client).ManageStory(SessionOf(session), restart); });
}

uint64_t playvane_get_player(playvane_client* client, const char* player_id) {
  return Guarded([&] { return ClientOf(client).GetPlayer(TextOf(player_id)); });
}

uint64_t playvane_link_player(playvane_client* client, const char* guest_id,
                              const char* player_id) {
  return Guarded([&] { return ClientOf(client).LinkPlayer(TextOf(guest_id), TextOf(player_id)); });
}

playvane_updates* playvane_poll(playvane_client* client, uint32_t wait_ms) {
  return Guarded([&] { return new OwnedUpdates(ClientOf(client).Poll(Milliseconds(wait_ms))); });
}

void playvane_updates_free(playvane_updates* updates) {
  delete static_cast<OwnedUpdates*>(updates);
}

bool playvane_flush(playvane_client* client, uint32_t timeout_ms) {
  return Guarded([&] { return Drained(ClientOf(client).Flush(Milliseconds(timeout_ms))); });
}

bool playvane_flush_to_spool(playvane_client* client, uint32_t timeout_ms) {
  return Guarded([&] { return Drained(ClientOf(client).FlushToSpool(Milliseconds(timeout_ms))); });
}

bool playvane_shutdown(playvane_client* client, uint32_t timeout_ms) {
  return Guarded([&] { return Drained(ClientOf(client).Shutdown(Milliseconds(timeout_ms))); });
}

bool playvane_get_stats(const playvane_client* client, playvane_stats* stats) {
  return Guarded([&] {
    const sdk::Stats now = Required(client, "client").client.stats();
    Required(stats, "stats") = {now.queued,   now.accepted, now.duplicates,
                                now.rejected, now.dropped,  now.lost,
                                now.retries,  now.restored, now.torn_records};
    return true;
  });
}
