// A cursor resumes exactly, or says that it cannot. tests/tools/backup has the restores.
#include "gmock/gmock.h"
#include "tests/server/engine/steps.h"

namespace playvane {
namespace {

absl::StatusOr<v1::ExportResponse> PullFrom(Rig& rig, v1::ExportKind kind,
                                            const std::string& cursor, bool anyway = false) {
  EXPECT_TRUE(rig.engine().Checkpoint().ok());
  v1::ExportRequest request;
  request.set_game("town");
  request.set_kind(kind);
  request.set_cursor(cursor);
  request.set_resume_anyway(anyway);
  return rig.Export(request);
}

TEST(CursorTest, GivesEachEventOnceAcrossRestartsAndCrashes) {
  Rig rig;
  std::string cursor;
  for (int round = 0; round < 6; ++round) {
    rig.Send(Entry("p", "s", 1 + 7 * round, Actions("talk", 7)));
    round % 2 == 0 ? rig.Restart() : rig.Crash();
    const v1::ExportResponse page = PullFrom(rig, v1::EXPORT_KIND_EVENTS, cursor).value();
    ASSERT_EQ(EventsIn(page.runs()), 7);
    EXPECT_EQ(page.runs(0).events(0).seq(), 1 + 7 * round);
    cursor = page.cursor();
  }
}

TEST(CursorTest, SaysWhenRetentionHasOvertakenIt) {
  for (const v1::ExportKind kind :
       {v1::EXPORT_KIND_EVENTS, v1::EXPORT_KIND_SHIFTS, v1::EXPORT_KIND_MODELS}) {
    Rig rig({.clock_speed = kAnyJump}, Retaining("event_days: 7 model_days: 7"));
    PlayAShift(rig, "pulled", "s");
    rig.Send(Entry("pulled", "s", 113, {EndEvent()}));
    const std::string behind = PullFrom(rig, kind, "")->cursor();
    PlayAShift(rig, "missed", "s");
    rig.Send(Entry("missed", "s", 113, {EndEvent()}));
    const std::string current = PullFrom(rig, kind, behind)->cursor();
    rig.Advance(absl::Hours(24 * 8));
    ASSERT_TRUE(rig.engine().ApplyRetention().ok());
    PlayAShift(rig, "new", "s");

    const absl::Status refused = PullFrom(rig, kind, behind).status();
    EXPECT_TRUE(absl::IsFailedPrecondition(refused)) << kind << refused;
    EXPECT_THAT(std::string(refused.message()), testing::HasSubstr("retention"));
    for (const auto& page : {PullFrom(rig, kind, behind, /*anyway=*/true),
                             PullFrom(rig, kind, current), PullFrom(rig, kind, "")}) {
      ASSERT_EQ(page.status(), absl::OkStatus()) << kind;
      EXPECT_EQ(page->runs_size() + page->shifts_size() + page->players_size(), 1) << kind;
      EXPECT_EQ(PullFrom(rig, kind, page->cursor()).status(), absl::OkStatus());
    }
  }
}

}  // namespace
}  // namespace playvane
