#include "server/games/changes.h"

#include <google/protobuf/text_format.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "server/games/limits.h"
#include "server/games/risks.h"

namespace playvane {
namespace {

// Enough to recognize a value, and so little that a reply holds thousands of changes.
constexpr size_t kChangeTextBytes = 300;

std::string Abridged(std::string text) {
  if (text.size() <= kChangeTextBytes) return text;
  size_t end = kChangeTextBytes;
  // Protobuf refuses a string that ends inside a character.
  while ((static_cast<unsigned char>(text[end]) & 0xC0) == 0x80) --end;
  return text.substr(0, end) + "...";
}

class ChangeFinder {
 public:
  using Message = google::protobuf::Message;
  using Field = google::protobuf::FieldDescriptor;

  ChangeFinder(const v1::Game& before, const v1::Game& after, int most)
      : before_(before), after_(after), most_(most) {
    printer_.SetSingleLineMode(true);
    printer_.SetUseUtf8StringEscaping(true);
  }

  void Note(const std::string& path, std::string before, std::string after, Risk risk = {}) {
    ++count_;
    Tier& tier = tiers_[static_cast<size_t>(risk.reach)];
    if (IsFull(tier)) return;
    v1::Change change;
    change.set_path(path);
    change.set_before(Abridged(std::move(before)));
    change.set_after(Abridged(std::move(after)));
    change.set_risk(std::move(risk.sentence));
    tier.Add(std::move(change));
  }

  void Compare(const std::string& prefix, const Message& before, const Message& after) {
    const google::protobuf::Reflection& reflection = *before.GetReflection();
    for (int i = 0; i < before.GetDescriptor()->field_count(); ++i) {
      const Field* field = before.GetDescriptor()->field(i);
      const std::string path = prefix + field->json_name();
      if (field->is_repeated()) {
        CompareLists(path, before, after, field);
      } else if (field->message_type() != nullptr) {
        Compare(path + ".", reflection.GetMessage(before, field),
                reflection.GetMessage(after, field));
      } else {
        const std::string was = reflection.HasField(before, field) ? Text(before, field) : "";
        const std::string now = reflection.HasField(after, field) ? Text(after, field) : "";
        if (was != now) Note(path, was, now, RiskOfSetting(*field, before_, after_));
      }
    }
  }

  ChangeList Take() {
    Tier all;
    for (Tier& tier : tiers_) {
      for (v1::Change& change : tier.changes) {
        if (!IsFull(all)) all.Add(std::move(change));
      }
    }
    return {std::move(all.changes), count_};
  }

 private:
  static constexpr int kAbsent = -1;

  // The changes of one reach.
  struct Tier {
    void Add(v1::Change change) {
      bytes += change.ByteSizeLong();
      changes.Add(std::move(change));
    }

    Changes changes;
    size_t bytes = 0;
  };

  bool IsFull(const Tier& tier) const {
    return tier.changes.size() >= most_ || tier.bytes >= limits::kReplyBytes;
  }

  // Where one entry is in each list.
  struct Match {
    std::string key;
    int before = kAbsent;
    int after = kAbsent;
  };

  void CompareLists(const std::string& list, const Message& before, const Message& after,
                    const Field* field) {
    for (const Match& match : Matches(before, after, field)) {
      const std::string path = absl::StrCat(list, "[", Abridged(match.key), "]");
      const bool in_both = match.before != kAbsent && match.after != kAbsent;
      if (in_both && field->message_type() != nullptr && !field->is_map()) {
        Compare(path + ".", Entry(before, field, match.before), Entry(after, field, match.after));
        continue;
      }
      const std::string was = EntryText(before, field, match.before);
      const std::string now = EntryText(after, field, match.after);
      if (was == now) continue;
      Note(path, was, now,
           match.after == kAbsent ? RiskOfRemoval(*field, match.key, before_, after_) : Risk());
    }
  }

  std::vector<Match> Matches(const Message& before, const Message& after,
                             const Field* field) const {
    std::vector<Match> matches;
    absl::flat_hash_map<std::string, size_t> places;
    const auto add = [&](const Message& message, int Match::*side) {
      for (int i = 0; i < message.GetReflection()->FieldSize(message, field); ++i) {
        const auto [it, added] = places.try_emplace(Key(message, field, i), matches.size());
        if (added) matches.push_back({it->first});
        matches[it->second].*side = i;
      }
    };
    add(before, &Match::before);
    add(after, &Match::after);
    // A map has no order of its own.
    if (field->is_map()) std::ranges::sort(matches, {}, &Match::key);
    return matches;
  }

  static const Message& Entry(const Message& message, const Field* field, int index) {
    return message.GetReflection()->GetRepeatedMessage(message, field, index);
  }

  std::string Key(const Message& message, const Field* field, int index) const {
    const google::protobuf::Descriptor* type = field->message_type();
    const Field* key =
        type == nullptr ? nullptr : type->FindFieldByName(field->is_map() ? "key" : "id");
    return key != nullptr ? Text(Entry(message, field, index), key) : Text(message, field, index);
  }

  std::string EntryText(const Message& message, const Field* field, int index) const {
    if (index == kAbsent) return "";
    return field->is_map() ? Text(Entry(message, field, index), field->message_type()->map_value())
                           : Text(message, field, index);
  }

  std::string Text(const Message& message, const Field* field, int index = kAbsent) const {
    const google::protobuf::Reflection& reflection = *message.GetReflection();
    if (field->type() == Field::TYPE_STRING) {
      return field->is_repeated() ? reflection.GetRepeatedString(message, field, index)
                                  : reflection.GetString(message, field);
    }
    std::string text;
    printer_.PrintFieldValueToString(message, field, index, &text);
    absl::StripTrailingAsciiWhitespace(&text);
    return field->message_type() != nullptr ? absl::StrCat("{", text, "}") : text;
  }

  const v1::Game& before_;
  const v1::Game& after_;
  const int most_;
  google::protobuf::TextFormat::Printer printer_;
  std::array<Tier, static_cast<size_t>(Reach::kNothing) + 1> tiers_;
  uint32_t count_ = 0;
};

}  // namespace

ChangeList ChangesBetween(const v1::Game& before, uint32_t profile_before, const v1::Game& after,
                          uint32_t profile_after, int most) {
  const auto text = [](uint32_t version) { return version == 0 ? "" : absl::StrCat(version); };
  ChangeFinder finder(before, after, most);
  if (profile_before != profile_after)
    finder.Note("profileVersion", text(profile_before), text(profile_after));
  if (&before != &after) finder.Compare("", before, after);
  return finder.Take();
}

}  // namespace playvane
