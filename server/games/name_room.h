#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "server/games/limits.h"

namespace playvane {

// Shares out a game's room for names of one kind, so that junk such as "match=<uuid>" leaves some
// for "build=1.3".
//
// Names are grouped. Labels with one key are a group, and so are other names that look alike: of
// one length, and all with a digit or all without. The first label of a key also counts under the
// look of that key, since keys can be junk too. A group may grow while it is smaller than the room
// that is left, which is the dynamic threshold of Choudhury and Hahne (1998). So the first flood of
// junk gets half of the room, the next a quarter, and a small group always finds a place.
class NameRoom {
 public:
  struct Group {
    std::vector<uint32_t> symbols;  // Oldest first.
    bool refusing = false;          // Whether a refusal has been noted since the server started.
  };

  explicit NameRoom(bool labels, size_t capacity = limits::kNamesOfAKind)
      : labels_(labels), capacity_(capacity) {}

  // An empty room for the same kind.
  NameRoom Empty() const { return NameRoom(labels_, capacity_); }

  // Whether a new name has room, once those in `pending` have been added too.
  bool Admits(absl::string_view text, const NameRoom* pending = nullptr) const;
  void Add(absl::string_view text, uint32_t symbol);
  // Returns whether this is the first refusal in the name's group.
  bool NoteRefusal(absl::string_view text);

  size_t size() const { return size_; }
  // The groups that can grow no further, `most` at most.
  std::vector<const Group*> FullGroups(size_t most) const;
  // Up to `most` of the symbols that `wanted` accepts, in order. The groups take turns to give
  // their newest. Not for labels.
  std::vector<uint32_t> Sample(size_t most, absl::FunctionRef<bool(uint32_t)> wanted) const;

 private:
  size_t SizeOf(const std::string& group, const NameRoom* pending) const;
  // The group whose size decides whether `text` is admitted.
  std::string GroupOf(absl::string_view text, const NameRoom* pending) const;
  Group& Open(const std::string& group);

  bool labels_;
  size_t capacity_;
  size_t size_ = 0;
  std::vector<Group> groups_;
  absl::flat_hash_map<std::string, size_t> places_;  // In `groups_`.
};

}  // namespace playvane
