// `playvane shifts`.
#include <iostream>
#include <memory>

#include "absl/algorithm/container.h"
#include "absl/time/clock.h"
#include "tools/cli/commands.h"
#include "tools/cli/list_flags.h"
#include "tools/console/list_text.h"

namespace playvane {
namespace {

constexpr absl::Duration kFollowPause = absl::Milliseconds(500);

struct ShiftsFlags {
  ListFlags list;
  std::string player;
  // As Words.
  std::vector<std::string> outcomes;
  std::string type;
  std::optional<std::string> from_type;
  std::optional<std::string> to_type;
  std::optional<uint32_t> from_style;
  std::optional<uint32_t> to_style;
  std::optional<std::string> location;
  bool unmet = false;
  bool only_unmet = false;
  bool oldest_first = false;
  bool follow = false;
};

absl::StatusOr<v1::ListShiftsRequest> ShiftsRequest(Console& console, const ShiftsFlags& flags) {
  v1::ListShiftsRequest request;
  PV_ASSIGN(*request.mutable_player_id(), PlayerFilter(console, flags.player));
  PV_ASSIGN(*request.mutable_type(), FindType(console, "--type", flags.type));
  if (flags.from_type) {
    PV_ASSIGN(*request.mutable_from_type(), FindType(console, "--from", *flags.from_type));
  }
  if (flags.to_type) {
    PV_ASSIGN(*request.mutable_to_type(), FindType(console, "--to", *flags.to_type));
  }
  if (flags.from_style) request.set_from_style(*flags.from_style);
  if (flags.to_style) request.set_to_style(*flags.to_style);
  if (flags.location) request.set_location(*flags.location);
  request.set_label(flags.list.label);
  request.set_include_unmet(flags.unmet || flags.only_unmet);
  request.set_only_unmet(flags.only_unmet);
  request.set_newest_first(!flags.oldest_first);
  for (const std::string& word : flags.outcomes) request.add_outcomes(FromWord<v1::Outcome>(word));
  return request;
}

// --follow reads the Export method, which has no filters, so it applies them here.
bool Selects(const v1::ListShiftsRequest& filter, const v1::Shift& shift) {
  const absl::Time time = TimeOf(shift.alarm_time());
  return (shift.kind() == v1::SHIFT_KIND_UNMET ? filter.include_unmet() : !filter.only_unmet()) &&
         (filter.outcomes().empty() || absl::c_linear_search(filter.outcomes(), shift.outcome())) &&
         (filter.type().empty() || filter.type() == shift.from_type() ||
          filter.type() == shift.to_type()) &&
         (!filter.has_from_type() || filter.from_type() == shift.from_type()) &&
         (!filter.has_to_type() || filter.to_type() == shift.to_type()) &&
         (!filter.has_location() || filter.location() == shift.location()) &&
         (filter.player_id().empty() || filter.player_id() == shift.player_id()) &&
         (!filter.has_since() || time >= TimeOf(filter.since())) &&
         (!filter.has_until() || time < TimeOf(filter.until()));
}

// Prints the stored records, and then each as it opens or ends, until the limit is reached or the
// output fails. Once it has reached the server, it waits out a restart.
absl::Status FollowShifts(Console& console, const ListFlags& flags, v1::ListShiftsRequest filter) {
  PV_TRY(Scope(flags, filter));
  v1::ExportRequest request;
  request.set_kind(v1::EXPORT_KIND_SHIFTS);

  const int64_t limit = flags.limit.value_or(0);
  int64_t shown = 0;
  const auto wants_more = [&] { return limit == 0 || shown < limit; };
  std::vector<size_t> widths;
  for (bool first = true; std::cout && wants_more(); first = false) {
    const auto page = console.Call<v1::ExportResponse>("Export", request);
    if (!page.ok()) {
      if (first || !(absl::IsUnavailable(page.status()) || absl::IsDeadlineExceeded(page.status())))
        return page.status();
      absl::SleepFor(kFollowPause);
      continue;
    }
    request.set_cursor(page->cursor());
    TextGrid grid;
    if (first) grid.push_back(ShiftHeadings());
    for (const v1::Shift& shift : page->shifts()) {
      if (!wants_more() || !Selects(filter, shift)) continue;
      ++shown;
      grid.push_back(ShiftCells(shift));
      if (flags.options.json) std::cout << MessageJson(shift, -1);
    }
    if (!flags.options.json) std::cout << Aligned(PrintableGrid(std::move(grid)), widths);
    std::cout.flush();
    if (!page->more() && wants_more()) absl::SleepFor(kFollowPause);
  }
  return absl::OkStatus();
}

absl::Status PrintShifts(const ShiftsFlags& flags) {
  Console console(flags.list.options);
  PV_ASSIGN(const v1::ListShiftsRequest request, ShiftsRequest(console, flags));
  if (flags.follow) return FollowShifts(console, flags.list, request);
  return PrintList(console, "ListShifts", flags.list, request, &v1::ListShiftsResponse::shifts_size,
                   ShiftsText);
}

// The parser would take an empty value for an absent one.
void AddNameFilter(CLI::App& command, const char* flag, std::optional<std::string>& name,
                   const char* help) {
  command.add_option_function<std::string>(
      flag, [&name](const std::string& text) { name = text; }, help);
}

}  // namespace

void AddShiftsCommand(CLI::App& app) {
  const auto flags = std::make_shared<ShiftsFlags>();
  CLI::App& command = *AddCommand(app, "shifts", "List a game's shifts, newest first",
                                  [flags] { return PrintShifts(*flags); });
  AddGameArgument(command, flags->list.options);
  AddListFlags(command, "those that began",
               {{"time", "alarmTime"},
                {"player", "playerId"},
                {"from", "fromType"},
                {"to", "toType"},
                {"outcome", "outcome"},
                {"placed", "distractions"},
                {"location", "location"}},
               flags->list);
  command.add_option("--player", flags->player, "Only this player's");
  command.add_option("--type", flags->type, "Only shifts from or to this type");
  AddNameFilter(command, "--from", flags->from_type, "Only shifts from this type");
  AddNameFilter(command, "--to", flags->to_type, "Only shifts to this type");
  AddStyleFlag(command, "--from-style", "Only shifts from this style", flags->from_style);
  AddStyleFlag(command, "--to-style", "Only shifts to this style", flags->to_style);
  AddNameFilter(command, "--location", flags->location, "Only those that began here");
  command.add_option("--outcome", flags->outcomes, "Only those with one of these outcomes")
      ->delimiter(',')
      ->default_str("")
      ->check(CLI::IsMember({"open", "confirmed", "dismissed", "unresolved"}));
  command.add_flag("--unmet", flags->unmet, "Include wants for a type that is never on offer");
  command.add_flag("--only-unmet", flags->only_unmet, "List only those wants");
  command.add_flag("--oldest-first", flags->oldest_first, "Reverse the order")->excludes("--sort");
  // --follow reads the Export method, whose records name no labels or test players. A style's
  // number would change its meaning with the next fit.
  command.add_flag("--follow", flags->follow, "Print them all, then each as it opens or ends")
      ->excludes("--label", "--include-test", "--from-style", "--to-style", "--sort", "--csv");
}

}  // namespace playvane
