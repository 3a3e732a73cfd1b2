#include "client/logs/columns/vendors.h"

#include <algorithm>

#include "base/text/name_match.h"
#include "client/logs/columns/column_names.h"
#include "client/logs/log_values.h"

namespace playvane {
namespace {

// A file is the first of these whose signs it shows.
const std::vector<Vendor>& Vendors() {
  static const std::vector<Vendor> vendors = {
      {.name = "GameAnalytics",
       .signs = {{"data.category", "data.client_ts"},
                 {"data.event_id", "data.client_ts"},
                 {"event_client_ts", "event_arrival_ts"},
                 {"event_client_ts", "event_id"},
                 {"category", "client_ts", "session_num"}},
       .player = {"data.user_id", "user_id", "player_id"},
       .session = {"data.session_id", "session_id"},
       .action = {"data.event_id", "event_id"},
       .time = {"data.client_ts", "event_client_ts", "client_ts", "arrival_ts", "event_arrival_ts"},
       .id = {"data.event_uuid", "event_uuid"},
       .kind = {"data.category", "category"},
       .automatic = {"user", "session_end", "error", "sdk_error", "sdk_init", "health", "ads",
                     "impression"}},
      {.name = "Unity Analytics",
       .signs = {{"EVENT_JSON", "EVENT_NAME", "EVENT_TIMESTAMP"},
                 {"EVENT_NAME", "EVENT_TIMESTAMP", "PLAYER_START_DATE"},
                 {"eventName", "eventTimestamp", "eventUUID", "userID"},
                 {"submit_time", "ts", "userid", "type"}},
       .player = {"USER_ID"},
       .session = {"sessionID", "EVENT_JSON.sessionID"},
       .action = {"EVENT_NAME", "name", "type"},
       .time = {"EVENT_TIMESTAMP", "ts"},
       .id = {"eventUUID", "EVENT_JSON.eventUUID"},
       .automatic = {"sdkStart", "newPlayer", "gameStarted", "gameRunning", "gameEnded",
                     "clientDevice", "ddna*", "acquisitionSource", "adImpression",
                     "notificationServices", "notificationOpened", "outOfGameSend", "appStart",
                     "appRunning", "deviceInfo"}},
      {.name = "PlayFab",
       .signs = {{"FullName.Name", "Entity.Id"},
                 {"FullName.Name", "EntityLineage.master_player_account"},
                 {"FullName.Name", "EntityLineage.title_player_account"},
                 {"EventName", "EntityId", "EntityType"},
                 {"EventName", "EntityId", "EventNamespace"}},
       // One person is several entities, which all descend from their master account.
       .player = {"EntityLineage.master_player_account", "EntityLineage.MasterPlayerAccountId",
                  "EntityLineage.title_player_account", "PlayerId", "Entity.Id"},
       .action = {"FullName.Name", "EventName"},
       // Timestamp is when a batch of events arrived.
       .time = {"OriginalTimestamp", "EventData.OriginalTimestamp", "Timestamp"},
       .id = {"EventId"},
       .kind = {"Entity.Type"},
       .automatic = {"title",
                     "player_logged_in",
                     "player_created",
                     "player_added_title",
                     "player_device_info",
                     "player_linked_account",
                     "player_unlinked_account",
                     "player_statistic_*",
                     "player_displayname_changed",
                     "player_changed_avatar",
                     "player_*_contact_email",
                     "player_data_exported",
                     "player_tag_*",
                     "player_executed_cloudscript",
                     "player_triggered_action_executed_cloudscript",
                     "player_virtual_currency_balance_changed",
                     "player_inventory_item_added",
                     "player_registered_push_notifications",
                     "entity_logged_in",
                     "entity_created",
                     "entity_objects_set",
                     "entity_files_set",
                     "entity_executed_cloud_script",
                     "function_executed",
                     "client_focus_change",
                     "client_session_start"}},
      {.name = "Firebase",
       .signs = {{"user_pseudo_id", "event_name", "event_timestamp"}},
       .player = {"user_id"},
       .device = {"user_pseudo_id"},
       .session = {"event_params.ga_session_id", "ga_session_id"},
       .action = {"event_name"},
       .time = {"event_timestamp"},
       .automatic = {"first_open",
                     "first_visit",
                     "session_start",
                     "user_engagement",
                     "screen_view",
                     "page_view",
                     "scroll",
                     "app_clear_data",
                     "app_exception",
                     "app_remove",
                     "app_update",
                     "os_update",
                     "app_store_*",
                     "in_app_purchase",
                     "ad_click",
                     "ad_exposure",
                     "ad_impression",
                     "ad_query",
                     "ad_reward",
                     "adunit_exposure",
                     "dynamic_link_*",
                     "firebase_*",
                     "fiam_*",
                     "notification_dismiss",
                     "notification_foreground",
                     "notification_open",
                     "notification_receive"}},
      {.name = "Amplitude",
       .signs = {{"amplitude_id", "event_type"},
                 {"event_type", "event_time", "client_event_time"},
                 {"event_type", "event_time", "server_upload_time"},
                 {"event_type", "device_id", "event_properties"}},
       .player = {"user_id"},
       .device = {"device_id", "amplitude_id"},
       .session = {"session_id"},
       .action = {"event_type"},
       .time = {"event_time", "client_event_time", "time"},
       .id = {"$insert_id", "uuid"},
       .automatic = {"session_start", "session_end", "[Amplitude]*", "[Experiment]*", "$*"}},
      {.name = "Mixpanel",
       .signs = {{"event", "properties.distinct_id", "properties.time"},
                 {"mp_event_name"},
                 {"distinct_id", "time", "$insert_id"},
                 {"distinct_id", "time", "event_name"}},
       .player = {"distinct_id", "properties.distinct_id", "mp_distinct_id"},
       .device = {"$device_id", "properties.$device_id", "mp_device_id"},
       .session = {"properties.session_id"},
       .action = {"mp_event_name", "event_name", "event"},
       .time = {"time", "properties.time"},
       .id = {"$insert_id", "properties.$insert_id", "mp_insert_id"},
       .automatic = {"$*"}},
      {.name = "PostHog",
       .signs = {{"distinct_id", "event", "timestamp"}},
       .player = {"distinct_id"},
       .device = {"properties.$device_id"},
       .session = {"$session_id", "properties.$session_id"},
       .action = {"event"},
       .time = {"timestamp"},
       .id = {"uuid"},
       .automatic = {"$*", "Application Installed", "Application Updated", "Application Opened",
                     "Application Backgrounded", "Application Became Active", "Deep Link Opened"}},
      {.name = "Segment",
       .signs = {{"event", "anonymousId"},
                 {"messageId", "type", "anonymousId"},
                 {"messageId", "type", "event"},
                 {"event", "event_text", "received_at"}},
       .player = {"userId"},
       .device = {"anonymousId"},
       .session = {"context.sessionId", "properties.session_id"},
       .action = {"event", "event_text"},
       .time = {"timestamp", "originalTimestamp"},
       .id = {"messageId", "id"},
       .kind = {"type"},
       .automatic = {"identify", "page", "screen", "group", "alias", "Application*Installed",
                     "Application*Updated", "Application*Opened", "Application*Backgrounded",
                     "Application*Foregrounded", "Application*Crashed", "Application*Uninstalled",
                     "Install*Attributed", "Deep*Link*Opened", "Push*Notification*"}},
      {.name = "Snowplow",
       .signs = {{"collector_tstamp"},
                 {"derived_tstamp", "domain_userid"},
                 {"derived_tstamp", "se_action"},
                 {"derived_tstamp", "event_name"}},
       .player = {"user_id"},
       .device = {"domain_userid",
                  "contexts_com_snowplowanalytics_snowplow_client_session_1.userId",
                  "network_userid"},
       .session = {"domain_sessionid",
                   "contexts_com_snowplowanalytics_snowplow_client_session_1.sessionId"},
       // The event_name of every structured event is "event".
       .action = {"se_action", "event_name", "event"},
       .time = {"derived_tstamp", "true_tstamp", "dvce_created_tstamp", "collector_tstamp"},
       .id = {"event_id"},
       .automatic = {"page_view", "page_ping", "screen_view", "screen_end", "application_install",
                     "application_foreground", "application_background", "application_error"}},
      {.name = "Open Game Data",
       .signs = {{"app_id", "session_id", "event_name", "event_data"}},
       .player = {"user_id", "player_id"},
       .session = {"session_id"},
       .action = {"event_name"},
       .order = {"event_sequence_index", "index"},
       .time = {"timestamp", "client_time"},
       .kind = {"event_source"},
       .automatic = {"GENERATED"}},
      {.name = "xAPI",
       .signs = {{"verb.id", "actor"},
                 {"verb.id", "object.id"},
                 {"verb.id", "actor.mbox"},
                 {"verb.id", "actor.account.name"},
                 {"statement.verb.id"}},
       .player = {"actor.account.name", "actor.mbox", "actor.mbox_sha1sum", "actor.openid",
                  "actor.name", "statement.actor.account.name", "statement.actor.mbox",
                  "statement.actor.mbox_sha1sum", "statement.actor.openid"},
       .session = {"context.registration", "statement.context.registration"},
       .action = {"verb.id", "statement.verb.id"},
       .time = {"statement.timestamp", "timestamp", "stored"},
       .id = {"statement.id", "id"},
       .automatic = {"launched", "initialized", "suspended", "resumed", "terminated", "abandoned",
                     "voided"},
       .actions_are_iris = true},
  };
  return vendors;
}

// Whatever comes before a dot in any vendor's paths.
absl::flat_hash_set<std::string> FoldedHolders() {
  absl::flat_hash_set<std::string> holders;
  for (const Vendor& vendor : Vendors()) {
    for (const ColumnRole role : kColumnRoles) {
      for (const std::string& path : vendor.Columns(role)) {
        for (size_t dot = path.find('.'); dot != std::string::npos; dot = path.find('.', dot + 1)) {
          holders.insert(FoldColumnName(path.substr(0, dot)));
        }
      }
    }
  }
  return holders;
}

}  // namespace

const Vendor::Names& Vendor::Columns(ColumnRole role) const {
  static const Names none;
  const ByRole<const Names*> columns = {
      {&player, &session, &action, &order, &time, &none, &none, &device, &id}};
  return *columns[role];
}

bool Vendor::IsAutomatic(std::string_view event) const {
  return std::ranges::any_of(
      automatic, [&](const std::string& pattern) { return MatchesWildcard(pattern, event); });
}

bool Vendor::LooksInside(const std::string& holder) const {
  return AnyVendorLooksInside(holder) && std::ranges::any_of(kColumnRoles, [&](ColumnRole role) {
           return std::ranges::any_of(
               Columns(role), [&](const std::string& path) { return StartsPath(holder, path); });
         });
}

const Vendor* FindVendor(const absl::flat_hash_set<std::string>& columns) {
  const auto has = [&](const std::string& name) { return columns.contains(FoldColumnName(name)); };
  for (const Vendor& vendor : Vendors()) {
    const bool shows_signs = std::ranges::any_of(
        vendor.signs, [&](const Vendor::Names& sign) { return std::ranges::all_of(sign, has); });
    if (shows_signs &&
        (std::ranges::any_of(vendor.action, has) || std::ranges::any_of(vendor.kind, has)) &&
        (std::ranges::any_of(vendor.player, has) || std::ranges::any_of(vendor.device, has) ||
         std::ranges::any_of(vendor.session, has))) {
      return &vendor;
    }
  }
  return nullptr;
}

bool AnyVendorLooksInside(const std::string& holder) {
  static const absl::flat_hash_set<std::string> holders = FoldedHolders();
  return holders.contains(FoldColumnName(holder));
}

// Snowplow's enriched events.
std::optional<std::vector<std::string>> ImpliedHeader(std::span<const std::string> record) {
  constexpr size_t kFields = 131;
  constexpr size_t kCollectorTime = 3;
  if (record.size() != kFields || !ParseLogTime(record[kCollectorTime])) return std::nullopt;
  std::vector<std::string> header(kFields);
  header[kCollectorTime] = "collector_tstamp";
  header[4] = "dvce_created_tstamp";
  header[5] = "event";
  header[6] = "event_id";
  header[12] = "user_id";
  header[15] = "domain_userid";
  header[17] = "network_userid";
  header[53] = "se_category";
  header[54] = "se_action";
  header[55] = "se_label";
  header[56] = "se_property";
  header[123] = "domain_sessionid";
  header[124] = "derived_tstamp";
  header[126] = "event_name";
  header[130] = "true_tstamp";
  return header;
}

}  // namespace playvane
