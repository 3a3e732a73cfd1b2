// The reader of logs: packing, encodings, CSV, JSON, times and exports.
#include <sstream>

#include "absl/strings/str_join.h"
#include "client/logs/action_log.h"
#include "tests/fuzz/targets.h"

namespace playvane::fuzz {
namespace {

bool RunLog(absl::string_view input) {
  std::istringstream text{std::string(input)};
  const absl::StatusOr<ActionLog> log = ReadActionLog(text, {});
  if (!log.ok()) return false;
  for (const PlayerLog& player : log->players) {
    for (const LoggedAction& action : player.actions) {
      Require(action.session < log->sessions.size() && action.type < log->types.size() &&
                  action.location < log->locations.size() && action.offer < log->offers.size(),
              "an action's names are in the log");
      PlaceOfLine(*log, action.line);
    }
  }
  for (const ExportedEvent& event : log->exported) PlayIn(event);
  TypesByUse(*log);
  return log->rows > 0 && log->bad_rows == 0;
}

Seeds LogSeeds() {
  return {
      ("player,session,type,location,time,available\n"
       "p,s,look,inn,2027-01-02T03:04:05.5+01:00,look|talk\n"
       "p,s,\"talk\",\"a \"\"b\"\"\",2027-01-02 03:04:06,talk\n"),
      "A title\r\nuser_id;action;seq\r\n1;look;2\r\n1;talk;1\r\n",
      (R"({"user_pseudo_id":"d","user_id":null,"event_name":"look","event_timestamp":1800000000,)"
       R"("event_params":[{"value":{"int_value":"4"},"key":"ga_session_id"},7,{"a":[]}]})"),
      "user,device_id,type,name,date,time\nNULL,d,custom,look,2027-01-02,03:04:05\n",
      R"({"more":"]","rows":[{"player":"p","type":"look","time":"/Date(1800000000000)/"}]})",
      "[\n{\"player\":\"p\",\n\"type\":\"look\",\"time\":\"Wed Jan 31 10:05:00 PST 2024\"}\n]",
      "player,type,time\np,12\" blade,23:59:58\np,\"Big\" sword,12:00:03 AM\n",
      "player;type;time\np;look;1/31/24 6:05 PM +01:00\np;talk;1/2/2024\n",
      "player;type;time\np;look;45322,75\n",
      "player,type,time\np,look,2024-01-31 19:05:00 +0100 CET m=+0.1\np,talk,20240131T180500Z\n",
      "session\tevent\ttimestamp\ns\tlook\t1800000000.25\n",
      (R"({"player":"p","type":"look","time":1800000000000,"available":["look","talk"]})"
       "\n"
       R"({"player":7,"type":"talk","time":1800000000001,"more":{"a":[1,null]}})"),
      absl::StrJoin(kEventFields, ",") +
          "\np,s,treatment,1,0,2027-01-02T03:04:05Z,action,look,,inn,,,5,,,,\n",
      (R"({"player_id":"p","session_id":"s","group":"treatment","seq":1,"order":0,)"
       R"("receive_time":"2027-01-02T03:04:05Z","kind":"action","type":"look","distraction":"",)"
       R"("location":"inn","available":[],"placed":[],"play_time_ms":5,"client_time_ms":null,)"
       R"("rejected":"","lost":0,"details":null})")};
}

}  // namespace

Target LogTarget() { return {"log", RunLog, LogSeeds}; }

}  // namespace playvane::fuzz
