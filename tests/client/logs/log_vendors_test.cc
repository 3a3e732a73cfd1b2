// Each product's export, in the shapes that it is written in, reads with no flags.
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "tests/client/logs/log_text.h"

namespace playvane {
namespace {

using testing::Contains;
using testing::HasSubstr;

struct Shape {
  const char* vendor;
  // Empty for JSON.
  std::string header;
  // @A is the action, @N the row's number, and @T and @U its time, as a date and a Unix time.
  std::string row;
  // An action that the product records by itself, or else a whole row that is no action.
  std::string automatic;
  std::string expected = "p/s/talk p/s/read";
};

std::string SnowplowRow() {
  std::vector<std::string> cells(131);
  cells[0] = "game";
  cells[3] = "2024-02-01 00:00:00.000";
  cells[5] = "unstruct";
  cells[6] = "e@N";
  cells[15] = "p";
  cells[123] = "s";
  cells[124] = "@T";
  cells[126] = "@A";
  return absl::StrJoin(cells, "\t");
}

std::vector<Shape> Shapes() {
  const std::string no_session = "p//talk p//read";
  return {
      {"GameAnalytics", "",
       R"({"arrival_ts":1706800000,"user_meta":{"install_ts":1700000000},"data":{)"
       R"("category":"design","event_id":"@A","user_id":"p","session_id":"s","client_ts":@U}})",
       R"({"data":{"category":"session_end","user_id":"p","session_id":"s","client_ts":@U}})"},
      {"GameAnalytics",
       "event_dt,event_client_ts,event_arrival_ts,user_id,player_id,session_id,event_id",
       "2024-01-31,@T UTC,2024-02-01 00:00:00 UTC,p,x,s,@A", ""},
      {"Unity", "EVENT_ID,EVENT_TIMESTAMP,EVENT_NAME,USER_ID,EVENT_JSON,LOADED_TIMESTAMP",
       R"(@N,@T,@A,p,"{""sessionID"": ""s"", ""eventName"": ""@A""}",2024-02-01 00:00:00)",
       "gameRunning"},
      {"Unity", "",
       R"({"ts":@U000,"type":"custom","userid":"p","sessionid":"s","submit_time":1,"name":"@A"})",
       R"({"ts":@U000,"type":"appStart","userid":"p","sessionid":"s","submit_time":1})"},
      {"PlayFab", "",
       R"({"EventName":"@A","EntityType":"player","EntityId":"p","EventId":"@N","Timestamp":"@T"})",
       R"({"EventName":"restock","EntityType":"title","EntityId":"A1","Timestamp":"@T"})",
       no_session},
      {"PlayFab", "",
       R"({"FullName":{"Namespace":"custom","Name":"@A"},"Entity":{"Id":"x","Type":"character"},)"
       R"("EntityLineage":{"master_player_account":"p"},"Timestamp":"2024-02-01T00:00:00Z",)"
       R"("OriginalTimestamp":"@T"})",
       "player_logged_in", no_session},
      {"PlayFab", "Timestamp,FullName_Name,Entity_Id,EntityLineage_master_player_account,EventData",
       "@T,@A,x@N,p,{}", "entity_logged_in", no_session},
      {"Firebase", "",
       R"({"event_date":"20240131","event_timestamp":"@U000000","event_name":"@A","user_id":null,)"
       R"("user_pseudo_id":"p","event_params":[{"key":"type","value":{"string_value":"x"}},)"
       R"({"key":"ga_session_id","value":{"string_value":null,"int_value":"s"}}],"items":[]})",
       "user_engagement"},
      {"Firebase", "event_timestamp,event_name,event_params,user_id,user_pseudo_id",
       R"(@U000000,@A,"[{""key"":""ga_session_id"",""value"":{""int_value"":""s""}}]",p,d)",
       "screen_view"},
      {"Amplitude", "",
       R"({"amplitude_id":5,"user_id":null,"device_id":"p","session_id":"s","event_id":@N,)"
       R"("event_type":"@A","event_time":"@T","client_event_time":"@T","$insert_id":"i@N",)"
       R"("event_properties":{"player":"foe","type":"x"},"data":{"path":"/"}})",
       "[Amplitude] Application Opened"},
      {"Mixpanel", "",
       R"({"event":"@A","properties":{"time":@U,"distinct_id":"$device:p","$device_id":"p",)"
       R"("$insert_id":"i@N","mp_processing_time_ms":1706800000000}})",
       "$ae_session", no_session},
      {"Mixpanel", "event_name,time,distinct_id,device_id,user_id,insert_id,properties",
       "@A,@T,p,d,p,i@N,{}", "$identify", no_session},
      {"PostHog", "uuid,event,properties,timestamp,distinct_id,created_at,person_id",
       R"(u@N,@A,"{""$session_id"":""s""}",@T,p,2024-02-01 00:00:00,x)", "$pageview"},
      {"PostHog", "*.uuid,*.event,*.properties.$session_id,*.timestamp,*.distinct_id",
       "u@N,@A,s,@T,p", "$autocapture"},
      {"Segment", "",
       R"({"type":"track","event":"@A","userId":null,"anonymousId":"p","messageId":"m@N",)"
       R"("timestamp":"@T","receivedAt":"2024-02-01T00:00:00Z","context":{"sessionId":"s"}})",
       R"({"type":"screen","name":"Shop","anonymousId":"p","messageId":"m","timestamp":"@T"})"},
      {"Segment", "id,received_at,anonymous_id,user_id,event,event_text,timestamp",
       "m@N,2024-02-01 00:00:00,a,p,@A,Text,@T", "application_opened", no_session},
      {"Snowplow",
       "collector_tstamp,event,user_id,domain_userid,se_action,domain_sessionid,derived_tstamp,"
       "event_name",
       "2024-02-01 00:00:00,struct,\\N,p,@A,s,@T,event",
       "2024-02-01 00:00:00,page_ping,\\N,p,\\N,s,@T,page_ping"},
      {"Snowplow", "",
       R"({"collector_tstamp":"@T","event":"unstruct","event_name":"@A","network_userid":"n@N",)"
       R"("contexts_com_snowplowanalytics_snowplow_client_session_1":)"
       R"([{"userId":"p","sessionId":"s"}]})",
       "screen_view"},
      {"Snowplow", "", SnowplowRow(), "page_view"},
      {"Open Game Data",
       "session_id\tapp_id\ttimestamp\tevent_name\tevent_data\tevent_source\tuser_id\tindex",
       "s\tG\t@T\t@A\t{}\tGAME\tNone\t@N", "s\tG\t@T\tidle\t{}\tGENERATED\tNone\t@N",
       "s/s/talk s/s/read"},
      {"xAPI", "",
       R"({"id":"i@N","actor":{"name":"Sam","account":{"homePage":"https://g.test","name":"p"}},)"
       R"("verb":{"id":"https://g.test/verbs/@A","display":{"en-US":"did"}},"object":{"id":"o"},)"
       R"("context":{"registration":"s"},"timestamp":"@T","stored":"2024-02-01T00:00:00Z"})",
       "initialized"},
  };
}

// Newest first.
std::string TextOf(const Shape& shape) {
  const auto row = [](const std::string& form, const std::string& action, int number) {
    return absl::StrReplaceAll(form + "\n", {{"@A", action},
                                             {"@N", absl::StrCat(number)},
                                             {"@T", absl::StrCat("2024-01-31 18:00:0", number)},
                                             {"@U", absl::StrCat(1706724000 + number)}});
  };
  std::string text = (shape.header.empty() ? "" : shape.header + "\n") + row(shape.row, "read", 3);
  if (shape.automatic.find('@') != std::string::npos) {
    text += row(shape.automatic, "", 2);
  } else if (!shape.automatic.empty()) {
    text += row(shape.row, shape.automatic, 2);
  }
  return text + row(shape.row, "talk", 1);
}

TEST(VendorsTest, EachExportNeedsNoFlags) {
  for (const Shape& shape : Shapes()) {
    SCOPED_TRACE(TextOf(shape));
    const absl::StatusOr<ActionLog> log = ReadLogText(TextOf(shape));
    EXPECT_EQ(Summary(log), shape.expected);
    if (!log.ok()) continue;
    EXPECT_THAT(log->notes, Contains(HasSubstr(shape.vendor)));
    EXPECT_TRUE(log->has_play_time);
    if (!shape.automatic.empty()) {
      EXPECT_THAT(log->notes, Contains(HasSubstr("left out: 1 row")));
    }
  }
}

TEST(VendorsTest, FlagsOverruleWhatIsKnown) {
  const std::string text =
      "user_pseudo_id,event_timestamp,event_name,item\n"
      "p,1706724001,screen_view,\np,1706724002,buy,hat\n";
  EXPECT_EQ(Summary(ReadLogText(text, {}, *TypeEdits::Parse({}, {}, {"screen_*"}))),
            "p//screen_view p//buy");
  EXPECT_EQ(Summary(ReadLogText(text, {}, *TypeEdits::Parse({"screen_view"}, {}))), "p//buy");
  EXPECT_EQ(Reading(text, {"action=item"}), "p//hat");
}

}  // namespace
}  // namespace playvane
