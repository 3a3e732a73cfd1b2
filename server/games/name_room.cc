#include "server/games/name_room.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace playvane {
namespace {

// With its "=", so that no key is taken for a look.
std::string KeyOfLabel(absl::string_view label) {
  return std::string(label.substr(0, label.find('=') + 1));
}

std::string LookOf(absl::string_view text) {
  return absl::StrCat(text.size(), std::ranges::any_of(text, absl::ascii_isdigit) ? "#" : "");
}

}  // namespace

bool NameRoom::Admits(absl::string_view text, const NameRoom* pending) const {
  const size_t used = size_ + (pending != nullptr ? pending->size_ : 0);
  return SizeOf(GroupOf(text, pending), pending) + used < capacity_;
}

void NameRoom::Add(absl::string_view text, uint32_t symbol) {
  ++size_;
  const std::string group = GroupOf(text, nullptr);
  Open(group).symbols.push_back(symbol);
  if (!labels_) return;
  if (const std::string key = KeyOfLabel(text); key != group) Open(key).symbols.push_back(symbol);
}

bool NameRoom::NoteRefusal(absl::string_view text) {
  return !std::exchange(Open(GroupOf(text, nullptr)).refusing, true);
}

std::vector<const NameRoom::Group*> NameRoom::FullGroups(size_t most) const {
  std::vector<const Group*> full;
  for (const Group& group : groups_) {
    if (full.size() == most) break;
    if (!group.symbols.empty() && group.symbols.size() + size_ >= capacity_) {
      full.push_back(&group);
    }
  }
  return full;
}

std::vector<uint32_t> NameRoom::Sample(size_t most,
                                       absl::FunctionRef<bool(uint32_t)> wanted) const {
  std::vector<uint32_t> sample;
  std::vector<const Group*> giving;
  for (const Group& group : groups_) giving.push_back(&group);
  for (size_t turn = 1; !giving.empty() && sample.size() < most; ++turn) {
    std::erase_if(giving, [&](const Group* group) { return group->symbols.size() < turn; });
    for (const Group* group : giving) {
      const uint32_t symbol = group->symbols[group->symbols.size() - turn];
      if (sample.size() < most && wanted(symbol)) sample.push_back(symbol);
    }
  }
  std::ranges::sort(sample);
  return sample;
}

size_t NameRoom::SizeOf(const std::string& group, const NameRoom* pending) const {
  const auto it = places_.find(group);
  return (it != places_.end() ? groups_[it->second].symbols.size() : 0) +
         (pending != nullptr ? pending->SizeOf(group, nullptr) : 0);
}

std::string NameRoom::GroupOf(absl::string_view text, const NameRoom* pending) const {
  if (!labels_) return LookOf(text);
  std::string key = KeyOfLabel(text);
  return SizeOf(key, pending) > 0 ? key : LookOf(key);
}

NameRoom::Group& NameRoom::Open(const std::string& group) {
  const auto [it, added] = places_.try_emplace(group, groups_.size());
  return added ? groups_.emplace_back() : groups_[it->second];
}

}  // namespace playvane
