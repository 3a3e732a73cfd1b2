// The library that games link. It needs only the standard library.
//
//   playvane::sdk::Client client({.server = "127.0.0.1:7470", .game = "town"});
//   playvane::sdk::Session session = client.StartSession("p1");
//   client.TrackAction(session, {.type = "talk"});
//   client.Decide(session, "forest", {"talk", "move"});
//   for (const auto& decision : client.Poll().decisions) { ... }  // Once a frame.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "client/sdk/spool_directory.h"
#include "client/sdk/transport.h"
#include "client/sdk/types.h"

namespace playvane::sdk {

struct ClientOptions {
  // HOST:PORT of the server's gRPC port, or those of a cluster's servers, separated by commas: see
  // MakeGrpcTransport. Not used when the game supplies a Transport.
  std::string server;
  // The game's id. Events wait in the queue until the server has a game with this id.
  std::string game;

  // How long an event waits for others to share its call. Longer means fewer calls, and more to
  // lose in a crash. A question, such as Decide, and Flush cut the wait short.
  std::chrono::milliseconds batch_delay{50};
  // The most events in one call, from 1 to 50,000. A call also holds at most 512 KiB, and less
  // behind a proxy that refuses that much.
  size_t batch_events = 4096;
  // The most calls that carry events at one time. Each player's events take one of them, so they
  // arrive in order, across sessions too.
  size_t batches_in_flight = 4;
  // Memory for events that the server has not acknowledged, at about 200 bytes an action. It sets
  // how long an outage the game rides out. When it is full, new events are dropped.
  size_t max_queued_bytes = size_t{64} << 20;

  // How long to wait for an acknowledgement before sending a batch or a link again.
  std::chrono::milliseconds ingest_timeout{10'000};
  // The pause after a failed call doubles from the first to the second, less up to half at random.
  std::chrono::milliseconds min_backoff{100};
  std::chrono::milliseconds max_backoff{5'000};
  // How long Decide, Rank, ManageStory and GetPlayer may take before they give up.
  std::chrono::milliseconds answer_timeout{500};
  // How long the destructor waits for queued events, if Shutdown was not called.
  std::chrono::milliseconds shutdown_timeout{2'000};

  // A directory, made if missing, that keeps unacknowledged events through a crash. The next client
  // of this game on it sends them. One client at a time can use it. Empty means no spool.
  std::string spool_directory;
  // The most that the spool's files hold. Events that do not fit are sent from memory alone.
  size_t max_spool_bytes = size_t{64} << 20;

  // The key and TLS. Not used when the game supplies a Transport, which is given its own.
  Access access;

  // How often to ask whether distractions that are in a scene should be withdrawn: at least 10 ms.
  // Shorter reaches idle players sooner, for more calls. With none in any scene, nothing is asked.
  std::chrono::milliseconds withdrawal_interval{2'000};

  // Starts the client's one background thread, in place of std::thread. It must call `run` once on
  // another thread, where it lasts until Shutdown, or else return false as NoThread does.
  std::function<bool(std::function<void()> run)> start_thread;
  // Opens spool_directory, in place of OpenSystemDirectory.
  OpenSpoolDirectory open_spool_directory;
};

// For ClientOptions::start_thread. The client then works only inside Poll, the flushes and
// Shutdown: it starts calls, takes replies and writes the spool there. So poll every frame.
inline bool NoThread(const std::function<void()>& /*run*/) { return false; }

struct SessionState;

// One player's stay on this game server. A cheap handle: copies name the same session. Use it only
// with the Client that started it.
class Session {
 public:
  Session(const Session&) = default;
  Session& operator=(const Session&) = default;

  const std::string& player_id() const;
  const std::string& id() const;

 private:
  friend class Client;
  explicit Session(std::shared_ptr<SessionState> state);

  std::shared_ptr<SessionState> state_;
};

// Serves any number of players of one game. Every method is thread-safe, and only the flushes,
// Shutdown and a Poll with a `wait` ever wait for the network. The same goes for the disk, unless
// the client has NoThread.
class Client {
 public:
  // Talks gRPC to options.server, which need not be up yet.
  explicit Client(const ClientOptions& options);
  // Talks through `transport`.
  Client(const ClientOptions& options, std::unique_ptr<Transport> transport);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  // Starts a session under a random id. The server learns of it with its first event.
  Session StartSession(std::string player_id);
  // Starts a session under the caller's id. Its events are numbered from 1, so the server takes an
  // id that this player has used before as a resend of that session.
  Session StartSession(std::string player_id, std::string session_id);
  // Starts a session and queues its first event, which carries `options`.
  Session StartSessionWith(std::string player_id, SessionOptions options);

  // Each queues one event and returns. False means that it was dropped: the queue is full, its text
  // is not UTF-8 or is far too long, memory ran out, or the client is shut down. Poll reports
  // which. With a `tag`, Poll gives one Receipt for the event, unless it is dropped.
  bool TrackAction(const Session& session, Action action, Tag tag = 0) noexcept;
  bool TrackScene(const Session& session, Scene scene, Tag tag = 0) noexcept;
  bool TrackOffer(const Session& session, OfferChange change, Tag tag = 0) noexcept;
  bool TrackPlot(const Session& session, Plot plot, Tag tag = 0) noexcept;
  bool TrackMetric(const Session& session, Metric metric, Tag tag = 0) noexcept;
  bool EndSession(const Session& session, Tag tag = 0) noexcept;

  // Asks what to place in the scene that the player is entering, which offers the types in
  // `available` by itself. Call it before TrackScene. The server sees every event of this player
  // that was queued before. Poll gives exactly one Decision with the returned id, within
  // answer_timeout. If anything goes wrong, that decision places nothing.
  // `candidates`, if any, are the ids of the only distractions that the game can place here.
  RequestId Decide(const Session& session, std::string location, std::vector<std::string> available,
                   std::vector<std::string> candidates = {});

  // The same, for a room that the session's player shares with the players in `party`: 63 at most,
  // and their own id may be among them. One Decision covers them all, and the server sees every
  // event of theirs that was queued on this client before.
  RequestId DecideForParty(const Session& session, std::vector<std::string> party,
                           std::string location, std::vector<std::string> available,
                           std::vector<std::string> candidates = {});

  // The same, for a scene that shows content, such as one from Ranking::ToScene. The content's
  // types then need no distraction. It reads the scene's location, available, content and
  // rank_token, and Decision::SceneFor gives them back.
  RequestId DecideForScene(const Session& session, Scene scene, std::vector<std::string> party = {},
                           std::vector<std::string> candidates = {});

  // Asks which of the game's content to show in the scene that the player, or a party, is entering.
  // As with Decide, the server sees their earlier events, and Poll gives exactly one Ranking with
  // the returned id. If anything goes wrong, it has an error and, where possible, earlier items.
  RequestId Rank(const Session& session, RankOptions options = {});

  // Asks what the drama manager would do before the player's next plot point. Call it before a
  // story's first plot point and after each one, and report what the game really did in the next
  // Plot. `restart` says that the next Plot will restart the story. As with Decide, the server sees
  // the player's earlier events, and Poll gives exactly one StoryDecision with the returned id. If
  // anything goes wrong, it has no action.
  RequestId ManageStory(const Session& session, bool restart = false);

  // Asks for a player's model. As with Decide, the server sees the player's earlier events, and
  // Poll gives exactly one PlayerModel with the returned id.
  RequestId GetPlayer(std::string player_id);

  // Says that a guest has become the account `player_id`. Call it before the account's first
  // action, as an account that has actions keeps its own model. Then go on in a session of the
  // account: later events under the guest's id count for the account, but do not reach its model.
  //
  // The link is queued, spooled and resent like an event. It follows the earlier events of both
  // ids, and their later events and questions wait for it. Poll gives exactly one LinkResult with
  // the returned id, once the server has accepted or refused it, or the client shuts down.
  RequestId LinkPlayer(std::string guest_id, std::string player_id);

  // Takes what has arrived since the last call. Answers are kept until they are taken. If there is
  // nothing, waits up to `wait` for something.
  Updates Poll(std::chrono::milliseconds wait = {});

  // Waits until the server has answered for every event and link queued before the call. False if
  // `timeout` passed first, in which case the events stay queued. stats() says whether any were
  // rejected. With a `timeout` of zero it only cuts batch_delay short.
  bool Flush(std::chrono::milliseconds timeout);

  // Waits until every event and link queued before the call is synced to the spool or answered for
  // by the server, so that a crash cannot lose it. False if `timeout` passed first. With no spool,
  // or one that is full or failing, only the server's answer will do.
  bool FlushToSpool(std::chrono::milliseconds timeout);

  // Flushes for up to `timeout`, then stops for good. False if events were left. Those in the spool
  // stay queued for the next client, and the others are counted as dropped. Open requests get their
  // fallback answers. Poll and stats still work afterwards.
  bool Shutdown(std::chrono::milliseconds timeout);

  // Replaces the API key, and sends at once the events that a refused key has held back.
  void SetKey(std::string key);

  Stats stats() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace playvane::sdk
