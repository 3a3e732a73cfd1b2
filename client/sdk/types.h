// What a game tells the SDK, and what it gets back. All text is UTF-8.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace playvane::sdk {

// One choice of the player.
struct Action {
  // Required. One of the game's action types or neutral types.
  std::string type;
  // The id of the distraction that the action used, if any.
  std::string distraction;
  // Where it happened, for games that send no scenes.
  std::string location;
  // Play time since the session began.
  std::optional<uint64_t> play_time_ms;
  // The game's clock, since 1970. Stored, and never used for order.
  std::optional<int64_t> client_time_ms;
  // The player had no choice, as in an ambush or a cut scene. It is no evidence of preference.
  bool forced = false;
  // The id of the content that the action took up, if any. It stays in the scene.
  std::string content;
};

// A stretch of play with one set of things on offer, usually a room visit. Decision::SceneFor and
// Ranking::ToScene fill one in.
struct Scene {
  // Takes out a distraction that could not be spawned. Unless it was a friend's, it joins `failed`.
  void MarkFailed(std::string id);

  // Empty means unknown.
  std::string location;
  // The types on offer, distractions and content aside. Empty means unknown: an empty room is
  // {"move"}.
  std::vector<std::string> available;
  // The ids of the distractions that really appeared.
  std::vector<std::string> placed;
  // As in Action.
  std::optional<uint64_t> play_time_ms;
  std::optional<int64_t> client_time_ms;
  // The player's token from the decision for this scene. The timeline then shows its reason.
  std::string decision_token;
  // The game asked for a decision, and none came in time.
  bool decision_timed_out = false;
  // The ids of distractions that were asked for and could not be spawned.
  std::vector<std::string> failed;
  // Those that appeared for other members of the party. They use none of this player's budget.
  std::vector<std::string> placed_for_others;
  // The ids of the content that was really shown. Its types are on offer, besides `available`.
  std::vector<std::string> content;
  // The token of the ranking that chose it.
  std::string rank_token;
};

// A change inside a scene. It starts no round.
struct OfferChange {
  // Types that are now on offer.
  std::vector<std::string> add;
  // Types that no longer are.
  std::vector<std::string> withdraw;
  // The ids of distractions that have appeared.
  std::vector<std::string> placed;
  // Those that have gone, as when someone else took one first. They do not count as ignored.
  std::vector<std::string> gone;
  // As in Action.
  std::optional<uint64_t> play_time_ms;
  std::optional<int64_t> client_time_ms;
};

// What the game knows of a session as it starts.
struct SessionOptions {
  // Empty picks a random one.
  std::string id;
  // Up to eight, such as build and region, for lists and summaries to filter by. A name holds no
  // "=". Put no player's id in one.
  std::map<std::string, std::string> labels;
  // Makes this a test player for good, who stays out of profiles and reports.
  bool test_player = false;
};

// A plot point of the game's story happened.
struct Plot {
  // A plot point that the player passed over.
  struct Alternative {
    std::string id;
    // The values that the game's own features would have had. One left out is as in the Plot.
    std::map<std::string, double> features;
  };

  // Required. The plot point's id.
  std::string id;
  // The id of the manager action that the game really carried out since the last plot point, if
  // any.
  std::string manager_action;
  // Abandons the story so far, and starts a new one with this plot point.
  bool restart = false;
  // The values, from 0 to 1, that the story so far has for the game's own features.
  std::map<std::string, double> features;
  // If any are given, the only other plot points that the player could have chosen.
  std::vector<Alternative> alternatives;
  // As in Action.
  std::optional<uint64_t> play_time_ms;
  std::optional<int64_t> client_time_ms;
};

// An amount to add to one of the game's own measures, which experiments compare. It changes no
// model.
struct Metric {
  // Required, as in "revenue".
  std::string name;
  // From -1e15 to 1e15. A refund is negative. The server rejects an event with any other value,
  // such as NaN, and Poll reports that.
  double value = 0;
  // As in Action.
  std::optional<uint64_t> play_time_ms;
  std::optional<int64_t> client_time_ms;
};

// A player's side of an experiment. kUnknown stands for "the server did not say".
enum class Group { kUnknown, kTreatment, kHoldout };

// Where a player stands. kUnknown also stands for "the server did not say".
enum class Phase { kUnknown, kLearning, kWatching, kRecovering };

// Pairs an answer with its request. Never 0.
using RequestId = uint64_t;

// The caller's own mark on an event, which asks for a Receipt. 0 asks for none.
using Tag = uint64_t;

// Says that the server has answered for a tagged event, by storing or rejecting it.
struct Receipt {
  Tag tag = 0;
  std::chrono::steady_clock::time_point answered_at;
};

// A small optional object, resolved by one action of one type.
struct Distraction {
  std::string id;
  std::string type;
  // Only in a decision for a party: the players whom it is meant for.
  std::vector<std::string> meant_for;
  // As the game's definition gives it, such as an asset's path.
  std::string data;
};

// Why a decision came out as it did, as the API's Reason.
enum class Reason {
  // The server did not answer, or gave a reason that is newer than this SDK.
  kUnknown,
  kProbing,
  kUnknownPlayer,
  kNotRecovering,
  kNoCandidates,
  kBudgetSpent,
  kAlreadyOnOffer,
  kCoolingDown,
  // The game is in shadow mode.
  kShadow,
  // The player is in the holdout group.
  kHoldout,
  // As many players are being probed as the game allows. The recovery waits for this one's turn.
  kWaitingTurn,
  // The scene's slots went to other members of the party.
  kPartyFull,
};

// One player's part in a decision.
struct Member {
  std::string player_id;
  Phase phase = Phase::kUnknown;
  // Why something is meant for them, or why nothing is.
  Reason reason = Reason::kUnknown;
  // For their Scene::decision_token. Empty if the server did not answer.
  std::string token;
};

// The answer to Client::Decide, Client::DecideForParty or Client::DecideForScene.
struct Decision {
  // The scene to track for a member once all of `place` has appeared. It echoes their token, or a
  // time-out after any failure, and tells their own distractions from their friends'.
  Scene SceneFor(const std::string& member_id) const;

  RequestId request = 0;
  std::string player_id;
  std::string session_id;
  // What to place, most useful first. Usually empty.
  std::vector<Distraction> place;
  // What `place` would hold but for shadow mode or the holdout. Do not place these.
  std::vector<Distraction> would_place;
  Phase phase = Phase::kUnknown;
  Reason reason = Reason::kUnknown;
  // Empty if the server answered. Otherwise the cause, and `place` is empty.
  std::string error;
  // If the server answered: when the call left, with any of the earlier events, and came back.
  std::chrono::steady_clock::time_point sent_at;
  std::chrono::steady_clock::time_point answered_at;
  // Everyone whom it covers, once each and starting with player_id, even after a failure.
  std::vector<Member> members;
  // As the game gave them.
  std::string location;
  std::vector<std::string> available;
  std::vector<std::string> content;
  std::string rank_token;
};

// What to rank, and for which scene. Every field is optional.
struct RankOptions {
  // How many items to return, up to 100. Fewer come if there are no more. 0 means 3.
  uint32_t count = 0;
  // If set, only this pool's items.
  std::string pool;
  // If any are given, the ids of the only items that may be returned.
  std::vector<std::string> candidates;
  // The scene's location, for the items' location rules. Empty means unknown.
  std::string location;
  // The types that the scene offers by itself, to which an item therefore adds little.
  std::vector<std::string> available;
  // The other players who will choose from the same items: 63 at most. The player's own id may be
  // among them.
  std::vector<std::string> party;
  // Whether to fill in each item's `explanation`.
  bool explain = false;
};

// A score is (taste + doubt) * appeal * freshness * variety. The API's ScoreParts describes each.
struct ScoreParts {
  double taste = 0;
  double doubt = 0;
  double appeal = 0;
  double freshness = 0;
  double variety = 0;
};

// One item of the game's content, in a ranking.
struct RankedItem {
  std::string id;
  // What it adds to the items above it. It compares items of one ranking only.
  double score = 0;
  // As the game's definition gives it, such as an asset's path.
  std::string data;
  std::optional<ScoreParts> explanation;
};

// Whose taste a ranking follows. Show its items whatever this is.
enum class RankBasis {
  // The server did not answer, or gave a basis that is newer than this SDK.
  kUnknown,
  // The player's own or, in a party, that of any member.
  kPlayer,
  // The rest follow the population's taste, for the reason that each names.
  kUnknownPlayer,
  kShadow,
  kHoldout,
};

// The answer to Client::Rank.
struct Ranking {
  // The scene to track, for each member of a party, once all of `items` are shown. If the game also
  // has distractions, give it to Client::DecideForScene instead.
  Scene ToScene() const;

  RequestId request = 0;
  std::string player_id;
  std::string session_id;
  // Best first. With an `error`, the last that this client was given for the same count, pool,
  // candidates and location: for this player, or failing that for anyone. There are none if it was
  // given none, or if the server says that the question is wrong.
  std::vector<RankedItem> items;
  // For Scene::rank_token. Empty with an `error`.
  std::string token;
  RankBasis basis = RankBasis::kUnknown;
  // Empty if the server gave this ranking. Otherwise the cause.
  std::string error;
  // Whether the error is one that waiting does not cure, such as an unknown pool, a game with no
  // content, or a server that is older than Rank.
  bool refused = false;
  // As the game gave them.
  std::string location;
  std::vector<std::string> available;
};

// Asks the game to take a distraction out of a session's scene, because it was disabled or the game
// went into shadow mode. Remove it, and report it in OfferChange::gone.
struct Withdrawal {
  std::string player_id;
  std::string session_id;
  // The distraction's id.
  std::string distraction;
};

// The answer to Client::GetPlayer.
struct PlayerModel {
  RequestId request = 0;
  std::string player_id;
  // A share for each of the game's action types. They sum to 1.
  std::map<std::string, double> preferences;
  // The standard deviation of each share. It is large for a type that was seldom on offer.
  std::map<std::string, double> uncertainty;
  // The type with the largest share. Empty until the player has taken an action of any of them.
  std::string favorite;
  // The probability that `favorite` is right.
  double confidence = 0;
  // Every action accepted, in all sessions.
  uint64_t action_count = 0;
  Phase phase = Phase::kUnknown;
  // Empty if the server gave a model. Otherwise the cause, such as an unknown player.
  std::string error;
  Group group = Group::kUnknown;
  // Whether `preferences`, `uncertainty`, `favorite` and `confidence` are the population's, as they
  // are in the holdout outside shadow mode. Go by them as usual, but do not act on `phase`.
  // `favorite` may then be empty, as before the game's first fit.
  bool from_population = false;
  // Whether this is a guest's id that LinkPlayer has joined to an account.
  bool linked = false;
  // Whether many people evidently share this id. It is then left out of experiments.
  bool shared = false;
};

// The answer to Client::LinkPlayer.
struct LinkResult {
  // 0 for a link from an earlier client's spool.
  RequestId request = 0;
  std::string guest_id;
  // The account.
  std::string player_id;
  // Whether the account took the guest's model and group. If it had play already, its own stand.
  bool model_carried = false;
  // The account's group.
  Group group = Group::kUnknown;
  // Empty if the link is committed. Otherwise the cause.
  std::string error;
  // Whether the error is one that waiting does not cure, such as a guest who is unknown or belongs
  // to another account. After any other error, the link may or may not have been made.
  bool refused = false;
};

// Something that the game can do to steer a story, as its definition gives it.
struct ManagerAction {
  // kUnknown is a kind that is newer than this SDK.
  enum class Kind { kUnknown, kHint, kCause, kDeny, kReenable };

  std::string id;
  Kind kind = Kind::kUnknown;
  // The id of the plot point that it acts on.
  std::string plot_point;
};

// The answer to Client::ManageStory.
struct StoryDecision {
  RequestId request = 0;
  std::string player_id;
  std::string session_id;
  // What to do before the next plot point. Nothing means to let the story run.
  std::optional<ManagerAction> action;
  // What `action` would be but for shadow mode or the holdout. Do not carry it out.
  std::optional<ManagerAction> would_act;
  // The ids of the plot points that can happen next, before the action.
  std::vector<std::string> open;
  // Empty if the server answered. Otherwise the cause, and there is no action.
  std::string error;
};

// Says that the server began or ended a recovery: its search for what a player now prefers.
// Outside shadow mode, none begins for a player in the holdout. A recovery that began before they
// joined it is announced as ended when they do.
struct ShiftNotice {
  enum class Kind { kRecoveryBegan, kRecoveryEnded };

  Kind kind = Kind::kRecoveryBegan;
  std::string player_id;
  // The session whose events brought the news.
  std::string session_id;
  // With kRecoveryEnded, the player's favourite, which is the old one after a false alarm. Empty if
  // the server did not give it within answer_timeout, or if the player has joined the holdout.
  std::string favorite;
};

// Something for the game's log.
struct Problem {
  enum class Kind {
    // A call failed, whether at the server or on the way, as with a refused key or an unknown
    // game, or some players' part of it did. Those events, or the link, will be sent again.
    kRetrying,
    // The SDK gave events up.
    kDropped,
    // The server refused events, such as a deleted player's. Sending them again would not help.
    kRejected,
    // The server no longer has events that it acknowledged, as after a restore from a backup.
    kLost,
    // The spool is full, damaged or unusable. Delivery from memory goes on.
    kSpool,
    // Events named a distraction that the game does not define. They are stored, and count as if
    // they had not named it.
    kUnknownDistraction,
  };

  Kind kind = Kind::kRetrying;
  // The cause, for people to read.
  std::string message;
  // How many events it concerns. Between two polls, problems with one cause are added together.
  uint64_t events = 0;
  // The first event concerned. Empty and 0 when the problem is with no event in particular.
  std::string player_id;
  std::string session_id;
  uint64_t seq = 0;
};

// What Client::Poll returns.
struct Updates {
  std::vector<Decision> decisions;
  std::vector<PlayerModel> players;
  // At most 100 between two polls. Stats counts the events of any further ones too.
  std::vector<Problem> problems;
  std::vector<Receipt> receipts;
  // In order for each player. At most 10,000 between two polls.
  std::vector<ShiftNotice> notices;
  std::vector<StoryDecision> story_decisions;
  // One for each distraction and each session whose scene holds it.
  std::vector<Withdrawal> withdrawals;
  std::vector<Ranking> rankings;
  std::vector<LinkResult> links;

  bool empty() const {
    return decisions.empty() && players.empty() && problems.empty() && receipts.empty() &&
           notices.empty() && story_decisions.empty() && withdrawals.empty() && rankings.empty() &&
           links.empty();
  }
};

// Counts since the client was made. Every event tracked is in exactly one of the first five.
struct Stats {
  // Waiting to be sent or acknowledged.
  uint64_t queued = 0;
  // Committed by the server.
  uint64_t accepted = 0;
  // The server had them already, as when an acknowledgement went missing.
  uint64_t duplicates = 0;
  // Refused by the server.
  uint64_t rejected = 0;
  // Given up by the SDK.
  uint64_t dropped = 0;

  // Acknowledged once, and later found missing from the server.
  uint64_t lost = 0;
  // Calls that failed and were made again.
  uint64_t retries = 0;
  // Events taken over from an earlier client's spool. They count as tracked.
  uint64_t restored = 0;
  // Spool files that ended in a torn or damaged record, which was ignored.
  uint64_t torn_records = 0;
};

}  // namespace playvane::sdk
