#include "tools/age/year.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "absl/time/clock.h"
#include "base/random.h"
#include "base/try.h"
#include "tools/age/history.h"

namespace playvane::age {
namespace {

// Each day's players are drawn from many more, so that they come back after gaps of every length.
constexpr uint64_t kPlayersADay = 200;
constexpr uint64_t kPlayersInAll = 5'000;
constexpr uint64_t kShiftersADay = 10;
constexpr uint64_t kYearDistractions = 200;
constexpr uint64_t kYearItems = 10'000;
constexpr int kItemsAScene = 10;

std::string ItemId(uint64_t item) { return absl::StrCat("item-", item); }

v1::PutGameRequest GameWithItems(const Script& script) {
  v1::PutGameRequest request = script.Put(0);
  request.mutable_game()->clear_content();
  for (uint64_t item = 0; item < kYearItems; ++item) {
    v1::Content& content = *request.mutable_game()->add_content();
    content.set_id(ItemId(item));
    (*content.mutable_types())[kCommonType] = 1;
  }
  return request;
}

// Each short session is shown some items and a distraction, and takes an item.
v1::IngestRequest PlayOfDay(const Script& script, uint64_t day, SplitMix& random) {
  v1::IngestRequest request;
  request.set_game(kGame);
  for (uint64_t i = 0; i < kPlayersADay; ++i) {
    v1::SessionEvents& entry = *request.add_sessions() =
        script.Session(Cohort::kCrowd, random.Below(kPlayersInAll), day * kPlayersADay + i);
    std::string offered;
    for (v1::Event& event : *entry.mutable_events()) {
      if (event.has_action()) event.mutable_action()->set_content(std::exchange(offered, ""));
      if (!event.has_scene()) continue;
      v1::Scene& scene = *event.mutable_scene();
      scene.add_placed(absl::StrCat("distraction-", random.Below(kYearDistractions)));
      const uint64_t first = random.Below(kYearItems - kItemsAScene);
      for (int item = 0; item < kItemsAScene; ++item) scene.add_content(ItemId(first + item));
      offered = ItemId(first);
    }
  }
  for (uint64_t i = 0; i < kShiftersADay; ++i)
    *request.add_sessions() = script.Session(Cohort::kShifter, day * kShiftersADay + i, 0);
  return request;
}

Case SummaryOfDays(const std::string& variant, const std::string& fields, int days) {
  const absl::CivilDay today = absl::ToCivilDay(absl::Now(), absl::UTCTimeZone());
  std::string request = absl::StrCat("by_day: true since: '",
                                     absl::FormatCivilTime(today - (days - 1)), "' ", fields);
  return {.method = "GetSummary",
          .variant = variant,
          .request = [request](int /*round*/) { return request; },
          .rows = [](const google::protobuf::Message& reply) -> uint64_t {
            return dynamic_cast<const v1::GetSummaryResponse&>(reply).days_size();
          }};
}

}  // namespace

absl::StatusOr<std::vector<SpanCases>> PlayYear(speed::MeasuredServer& server, double scale,
                                                uint64_t seed) {
  const int days = std::clamp(static_cast<int>(std::lround(3'650 * scale)), 14, 365);
  const Script script(seed, kYearDistractions);
  SplitMix random(seed);
  for (int day = 0; day < days; ++day) {
    PV_TRY(server.Shutdown());
    server.Start({"--days-ago", absl::StrCat(days - 1 - day)});
    if (day == 0) PV_TRY(server.Call("PutGame", GameWithItems(script)).status());
    PV_TRY(IngestAll(server, PlayOfDay(script, day, random)));
  }
  PV_TRY(RestartAfresh(server));

  std::vector<SpanCases> cases;
  const auto add = [&](const std::string& variant, const std::string& fields) {
    cases.push_back({SummaryOfDays(variant, fields, 7), SummaryOfDays(variant, fields, days)});
  };
  add("the charts", "");
  add("the charts of a label", absl::StrCat("label: '", kCommonLabel, "'"));
  return cases;
}

}  // namespace playvane::age
