// The C interface of libplayvane and libplayvane_core, for C99 and for any language that can call
// C. It mirrors client.h and types.h, which describe each call and field in full.
//
// Text is UTF-8 that ends in a zero byte, and NULL text is taken as empty. The library copies what
// it is given. What it returns through a pointer is the caller's, to be freed once by the matching
// function, which accepts NULL. No exception leaves it: a call that fails returns NULL, false or 0,
// and playvane_last_error says why. Every call on a client is thread-safe, except freeing it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct playvane_client playvane_client;
typedef struct playvane_session playvane_session;

// A number left at 0 takes its default.
typedef struct playvane_options {
  // Required. HOST:PORT of the server's gRPC port, or those of a cluster's servers, separated by
  // commas. With an empty or malformed item in the list, no client is made. With
  // playvane_host.post, they are URLs of the HTTP port, such as "http://127.0.0.1:7471".
  const char* server;
  // Required. The id of a game that is defined on the server.
  const char* game;
  // Keeps unacknowledged events through a crash. NULL means no spool.
  const char* spool_directory;
  size_t max_spool_bytes;
  size_t max_queued_bytes;
  uint32_t batch_delay_ms;
  uint32_t answer_timeout_ms;
  uint32_t shutdown_timeout_ms;
} playvane_options;

// Apart from playvane_options, whose size is fixed in programs that are already built.
typedef struct playvane_access {
  // The API key. NULL means none.
  const char* key;
  // Encrypts, and checks the server's certificate against the system's roots.
  bool tls;
  // A PEM file of the only roots to trust. It implies `tls`.
  const char* ca_file;
  // Without TLS a key goes only to loopback, unless this is set.
  bool allow_key_in_clear;
} playvane_access;

typedef struct playvane_header {
  const char* name;
  const char* value;
} playvane_header;

// It and all that it points to are valid until it is given to playvane_http_finish.
typedef struct playvane_http_request {
  const char* url;
  // The HTTP client adds Host and Content-Length.
  const playvane_header* headers;
  size_t header_count;
  const void* body;
  size_t body_size;
  // When to give up, and finish with status 0.
  uint32_t timeout_ms;
  // With an https URL, the PEM file of the only roots to trust. Empty means the system's.
  const char* ca_file;
} playvane_http_request;

// Takes what the host gives it through playvane_sink_put, until the function that got it returns.
typedef struct playvane_sink playvane_sink;

// The host's own storage for the spool, as spool_directory.h describes it. Every function is
// required, and gets playvane_host.context. All but `close` return NULL, or the cause of a failure,
// which the library copies at once.
typedef struct playvane_files {
  // Makes the directory if it is missing, and keeps other clients out of it until `close`.
  const char* (*open)(void* context, const char* path);
  void (*close)(void* context);
  // Puts each file's name by itself, without a zero byte.
  const char* (*list)(void* context, playvane_sink* names);
  // Puts a whole file, in any number of parts.
  const char* (*read)(void* context, const char* name, playvane_sink* bytes);
  // Makes the file if it is missing.
  const char* (*append)(void* context, const char* name, const void* bytes, size_t size);
  // Makes a file survive a power cut.
  const char* (*sync)(void* context, const char* name);
  // Succeeds too if there is no such file.
  const char* (*remove)(void* context, const char* name);
} playvane_files;

// What the host does for the library. Every field may be left at zero.
typedef struct playvane_host {
  // Given to each function, until the client is freed.
  void* context;
  // Starts a POST and returns without waiting. It must not log the headers or follow redirects, as
  // they hold the key. NULL means gRPC, which libplayvane_core lacks.
  void (*post)(void* context, const playvane_http_request* request);
  // Calls run(argument) once on another thread, where it lasts until the client shuts down. If it
  // returns false instead, the client goes on as with `no_thread`.
  bool (*start_thread)(void* context, void (*run)(void*), void* argument);
  // The client then works only inside playvane_poll, the flushes and its shutdown, and calls the
  // host's functions from there. So poll every frame.
  bool no_thread;
  // NULL means the system's.
  const playvane_files* files;
} playvane_host;

typedef struct playvane_names {
  const char* const* items;
  size_t count;
} playvane_names;

typedef struct playvane_action {
  const char* type;
  const char* distraction;
  const char* location;
  // NULL means unknown.
  const uint64_t* play_time_ms;
  const int64_t* client_time_ms;
} playvane_action;

typedef struct playvane_scene {
  const char* location;
  playvane_names available;
  playvane_names placed;
  // NULL means unknown.
  const uint64_t* play_time_ms;
  const int64_t* client_time_ms;
} playvane_scene;

// What a scene says of its decision. Apart from playvane_scene, whose size is fixed.
typedef struct playvane_echo {
  const char* decision_token;
  bool decision_timed_out;
  // The distractions that could not be spawned. They are taken out of the other lists.
  playvane_names failed;
  playvane_names placed_for_others;
} playvane_echo;

// The content that a scene really showed. Apart from playvane_scene, whose size is fixed.
typedef struct playvane_shown {
  playvane_names content;
  const char* rank_token;
} playvane_shown;

// Every field may be left at zero.
typedef struct playvane_rank_options {
  uint32_t count;
  const char* pool;
  playvane_names candidates;
  const char* location;
  playvane_names available;
  playvane_names party;
  bool explain;
} playvane_rank_options;

typedef struct playvane_offer {
  playvane_names add;
  playvane_names withdraw;
  playvane_names placed;
  playvane_names gone;
  // NULL means unknown.
  const uint64_t* play_time_ms;
  const int64_t* client_time_ms;
} playvane_offer;

typedef struct playvane_label {
  const char* name;
  const char* value;
} playvane_label;

typedef struct playvane_session_options {
  // NULL picks a random one.
  const char* id;
  // Of two with one name, the later counts.
  const playvane_label* labels;
  size_t label_count;
  bool test_player;
} playvane_session_options;

typedef struct playvane_feature {
  const char* name;
  double value;
} playvane_feature;

// Of two with one name, the later counts.
typedef struct playvane_features {
  const playvane_feature* items;
  size_t count;
} playvane_features;

typedef struct playvane_alternative {
  const char* id;
  playvane_features features;
} playvane_alternative;

typedef struct playvane_plot {
  const char* id;
  const char* manager_action;
  bool restart;
  playvane_features features;
  const playvane_alternative* alternatives;
  size_t alternative_count;
  // NULL means unknown.
  const uint64_t* play_time_ms;
  const int64_t* client_time_ms;
} playvane_plot;

typedef struct playvane_metric {
  const char* name;
  double value;
  // NULL means unknown.
  const uint64_t* play_time_ms;
  const int64_t* client_time_ms;
} playvane_metric;

typedef enum playvane_group {
  PLAYVANE_GROUP_UNKNOWN,
  PLAYVANE_GROUP_TREATMENT,
  PLAYVANE_GROUP_HOLDOUT
} playvane_group;

typedef enum playvane_phase {
  PLAYVANE_PHASE_UNKNOWN,
  PLAYVANE_PHASE_LEARNING,
  PLAYVANE_PHASE_WATCHING,
  PLAYVANE_PHASE_RECOVERING
} playvane_phase;

typedef enum playvane_reason {
  PLAYVANE_REASON_UNKNOWN,
  PLAYVANE_REASON_PROBING,
  PLAYVANE_REASON_UNKNOWN_PLAYER,
  PLAYVANE_REASON_NOT_RECOVERING,
  PLAYVANE_REASON_NO_CANDIDATES,
  PLAYVANE_REASON_BUDGET_SPENT,
  PLAYVANE_REASON_ALREADY_ON_OFFER,
  PLAYVANE_REASON_COOLING_DOWN,
  PLAYVANE_REASON_SHADOW,
  PLAYVANE_REASON_HOLDOUT,
  PLAYVANE_REASON_WAITING_TURN,
  PLAYVANE_REASON_PARTY_FULL
} playvane_reason;

typedef enum playvane_problem_kind {
  // A whole call failed, as with a refused key or an unknown game. Its events stay queued.
  PLAYVANE_PROBLEM_RETRYING,
  PLAYVANE_PROBLEM_DROPPED,
  PLAYVANE_PROBLEM_REJECTED,
  PLAYVANE_PROBLEM_LOST,
  PLAYVANE_PROBLEM_SPOOL,
  PLAYVANE_PROBLEM_UNKNOWN_DISTRACTION
} playvane_problem_kind;

typedef struct playvane_distraction {
  const char* id;
  const char* type;
} playvane_distraction;

typedef struct playvane_decision {
  uint64_t request;
  const char* player_id;
  const char* session_id;
  const playvane_distraction* place;
  size_t place_count;
  playvane_phase phase;
  // Never past PLAYVANE_REASON_HOLDOUT, the last that programs already built know. A later reason
  // is PLAYVANE_REASON_UNKNOWN here, and is given in the decision's members.
  playvane_reason reason;
  // Empty if the server answered.
  const char* error;
} playvane_decision;

// One player's part in a decision.
typedef struct playvane_member {
  const char* player_id;
  playvane_phase phase;
  playvane_reason reason;
  // Ready for playvane_track_echoed_scene. To add failed spawns or times, change a copy.
  playvane_scene scene;
  playvane_echo echo;
} playvane_member;

// Apart from playvane_decision, whose size is fixed.
typedef struct playvane_decision_detail {
  // Everyone whom the decision covers, starting with its player_id. There is always one.
  const playvane_member* members;
  size_t member_count;
  // For each of the decision's `place`, the players whom it is meant for. Empty without a party.
  const playvane_names* meant_for;
} playvane_decision_detail;

// Apart from playvane_decision_detail, whose size is fixed too.
typedef struct playvane_decision_content {
  // The data of each of the decision's `place`.
  playvane_names data;
  // As given to playvane_decide_for_scene, and ready for playvane_track_content_scene.
  playvane_shown shown;
} playvane_decision_content;

typedef enum playvane_rank_basis {
  PLAYVANE_RANK_BASIS_UNKNOWN,
  PLAYVANE_RANK_BASIS_PLAYER,
  PLAYVANE_RANK_BASIS_UNKNOWN_PLAYER,
  PLAYVANE_RANK_BASIS_SHADOW,
  PLAYVANE_RANK_BASIS_HOLDOUT
} playvane_rank_basis;

typedef struct playvane_score_parts {
  double taste;
  double doubt;
  double appeal;
  double freshness;
  double variety;
} playvane_score_parts;

typedef struct playvane_ranked_item {
  const char* id;
  double score;
  const char* data;
  // NULL unless it was asked for.
  const playvane_score_parts* explanation;
} playvane_ranked_item;

typedef struct playvane_ranking {
  uint64_t request;
  const char* player_id;
  const char* session_id;
  // Best first. With an error, those of an earlier ranking, or none.
  const playvane_ranked_item* items;
  size_t item_count;
  playvane_rank_basis basis;
  // Empty if the server gave this ranking.
  const char* error;
  // Whether the error is one that waiting does not cure.
  bool refused;
  // Ready for playvane_track_content_scene or playvane_decide_for_scene, if every item is shown.
  playvane_scene scene;
  playvane_shown shown;
} playvane_ranking;

// Remove the distraction, and report it in playvane_offer.gone.
typedef struct playvane_withdrawal {
  const char* player_id;
  const char* session_id;
  const char* distraction;
} playvane_withdrawal;

typedef enum playvane_manager_action_kind {
  PLAYVANE_MANAGER_ACTION_UNKNOWN,
  PLAYVANE_MANAGER_ACTION_HINT,
  PLAYVANE_MANAGER_ACTION_CAUSE,
  PLAYVANE_MANAGER_ACTION_DENY,
  PLAYVANE_MANAGER_ACTION_REENABLE
} playvane_manager_action_kind;

typedef struct playvane_manager_action {
  const char* id;
  playvane_manager_action_kind kind;
  const char* plot_point;
} playvane_manager_action;

typedef struct playvane_story_decision {
  uint64_t request;
  const char* player_id;
  const char* session_id;
  // NULL to let the story run.
  const playvane_manager_action* action;
  // What `action` would be but for shadow mode or the holdout, or NULL. Do not carry it out.
  const playvane_manager_action* would_act;
  playvane_names open;
  // Empty if the server answered.
  const char* error;
} playvane_story_decision;

typedef struct playvane_preference {
  const char* type;
  double share;
  double uncertainty;
} playvane_preference;

typedef struct playvane_player {
  uint64_t request;
  const char* player_id;
  const playvane_preference* preferences;
  size_t preference_count;
  const char* favorite;
  double confidence;
  uint64_t action_count;
  playvane_phase phase;
  // Empty if the server gave a model.
  const char* error;
} playvane_player;

// Apart from playvane_player, whose size is fixed.
typedef struct playvane_player_detail {
  playvane_group group;
  // Whether the preferences and the favourite are the population's, as in the holdout.
  bool from_population;
  bool linked;
  bool shared;
} playvane_player_detail;

typedef struct playvane_link_result {
  // 0 for a link from an earlier client's spool.
  uint64_t request;
  const char* guest_id;
  const char* player_id;
  bool model_carried;
  playvane_group group;
  // Empty if the link is committed.
  const char* error;
  // Whether the error is one that waiting does not cure.
  bool refused;
} playvane_link_result;

typedef struct playvane_notice {
  // False when a recovery began. True when it ended, with `favorite`.
  bool ended;
  const char* player_id;
  const char* session_id;
  const char* favorite;
} playvane_notice;

typedef struct playvane_problem {
  playvane_problem_kind kind;
  const char* message;
  uint64_t events;
  const char* player_id;
  const char* session_id;
  uint64_t seq;
} playvane_problem;

// Owns everything that it points to. Its text is never NULL. Only the library makes one, and
// fields are added at the end, so a program built with an older header reads it unchanged.
typedef struct playvane_updates {
  const playvane_decision* decisions;
  size_t decision_count;
  const playvane_player* players;
  size_t player_count;
  const playvane_notice* notices;
  size_t notice_count;
  const playvane_problem* problems;
  size_t problem_count;
  const playvane_story_decision* story_decisions;
  size_t story_decision_count;
  // One for each of `decisions`, in the same order.
  const playvane_decision_detail* decision_details;
  const playvane_withdrawal* withdrawals;
  size_t withdrawal_count;
  // One for each of `decisions`, in the same order.
  const playvane_decision_content* decision_contents;
  const playvane_ranking* rankings;
  size_t ranking_count;
  // One for each of `players`, in the same order.
  const playvane_player_detail* player_details;
  const playvane_link_result* links;
  size_t link_count;
} playvane_updates;

typedef struct playvane_stats {
  uint64_t queued;
  uint64_t accepted;
  uint64_t duplicates;
  uint64_t rejected;
  uint64_t dropped;
  uint64_t lost;
  uint64_t retries;
  uint64_t restored;
  uint64_t torn_records;
} playvane_stats;

// The cause of this thread's latest failure. The library owns it, and the next failure replaces it.
const char* playvane_last_error(void);

// The server need not be up yet.
playvane_client* playvane_client_new(const playvane_options* options);
// The same, for a server with keys or TLS.
playvane_client* playvane_client_new_with_access(const playvane_options* options,
                                                 const playvane_access* access);
// The same, with the host's HTTP client, thread or files. `access` may be NULL.
playvane_client* playvane_client_new_with_host(const playvane_options* options,
                                               const playvane_access* access,
                                               const playvane_host* host);
// Gives the response to a request, and frees it. Call it exactly once for each, on any thread, even
// if the client is gone by then. A `status` of 0 says that none came, and `body` may say why.
void playvane_http_finish(const playvane_http_request* request, int status,
                          const char* content_type, const void* body, size_t body_size);
// If it fails, so does the function that got the sink.
bool playvane_sink_put(playvane_sink* sink, const void* bytes, size_t size);
// Replaces the API key, and sends the events that a refused key has held back.
bool playvane_set_key(playvane_client* client, const char* key);
// Waits up to shutdown_timeout_ms for queued events.
void playvane_client_free(playvane_client* client);

// A NULL `session_id` picks a random one. Use the session only with this client.
playvane_session* playvane_session_new(playvane_client* client, const char* player_id,
                                       const char* session_id);
// The same, and queues the session's first event, which carries `options`.
playvane_session* playvane_session_new_with(playvane_client* client, const char* player_id,
                                            const playvane_session_options* options);
// Frees the handle, before or after its client, and sends nothing.
void playvane_session_free(playvane_session* session);
// Valid until the session is freed.
const char* playvane_session_id(const playvane_session* session);

// Each queues one event, and never waits.
bool playvane_track_action(playvane_client* client, const playvane_session* session,
                           const playvane_action* action);
bool playvane_track_scene(playvane_client* client, const playvane_session* session,
                          const playvane_scene* scene);
// An action in which the player had no choice.
bool playvane_track_forced_action(playvane_client* client, const playvane_session* session,
                                  const playvane_action* action);
bool playvane_track_echoed_scene(playvane_client* client, const playvane_session* session,
                                 const playvane_scene* scene, const playvane_echo* echo);
// An action that took up the content with this id.
bool playvane_track_content_action(playvane_client* client, const playvane_session* session,
                                   const playvane_action* action, const char* content, bool forced);
// A scene that showed content. `echo` is NULL if no decision was asked for.
bool playvane_track_content_scene(playvane_client* client, const playvane_session* session,
                                  const playvane_scene* scene, const playvane_shown* shown,
                                  const playvane_echo* echo);
bool playvane_track_offer(playvane_client* client, const playvane_session* session,
                          const playvane_offer* offer);
bool playvane_track_plot(playvane_client* client, const playvane_session* session,
                         const playvane_plot* plot);
bool playvane_track_metric(playvane_client* client, const playvane_session* session,
                           const playvane_metric* metric);
bool playvane_end_session(playvane_client* client, const playvane_session* session);

// Each returns the id of a request, to which playvane_poll gives exactly one answer.
// `candidates`, `options` and a `party` that is a pointer may be NULL.
uint64_t playvane_decide(playvane_client* client, const playvane_session* session,
                         const char* location, playvane_names available,
                         const playvane_names* candidates);
uint64_t playvane_decide_for_party(playvane_client* client, const playvane_session* session,
                                   playvane_names party, const char* location,
                                   playvane_names available, const playvane_names* candidates);
uint64_t playvane_decide_for_scene(playvane_client* client, const playvane_session* session,
                                   const playvane_scene* scene, const playvane_shown* shown,
                                   const playvane_names* party, const playvane_names* candidates);
uint64_t playvane_rank(playvane_client* client, const playvane_session* session,
                       const playvane_rank_options* options);
uint64_t playvane_manage_story(playvane_client* client, const playvane_session* session,
                               bool restart);
uint64_t playvane_get_player(playvane_client* client, const char* player_id);
// Call it before the account's first action. The link is queued, spooled and resent like an event.
uint64_t playvane_link_player(playvane_client* client, const char* guest_id, const char* player_id);

// Takes what has arrived, waiting up to `wait_ms` if there is nothing.
playvane_updates* playvane_poll(playvane_client* client, uint32_t wait_ms);
void playvane_updates_free(playvane_updates* updates);

// Each waits up to `timeout_ms`, and is false if events were left.
bool playvane_flush(playvane_client* client, uint32_t timeout_ms);
bool playvane_flush_to_spool(playvane_client* client, uint32_t timeout_ms);
bool playvane_shutdown(playvane_client* client, uint32_t timeout_ms);

bool playvane_get_stats(const playvane_client* client, playvane_stats* stats);

#ifdef __cplusplus
}
#endif
