#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"

namespace playvane {

// Numbers names in order of first appearance. Each is stored once, as a log may have millions.
class NameNumbers {
 public:
  uint32_t Number(std::string_view name) {
    const Key key{name, static_cast<uint32_t>(absl::Hash<std::string_view>()(name)), &names_};
    const auto add = [&](const auto& construct) {
      construct(Slot{key.hash, static_cast<uint32_t>(names_.size())});
      names_.emplace_back(name);
    };
    return slots_.lazy_emplace(key, add)->number;
  }

  const std::vector<std::string>& names() const { return names_; }
  // Leaves it empty.
  std::vector<std::string> TakeNames() {
    slots_ = {};
    return std::exchange(names_, {});
  }

 private:
  // With the hash at hand, growing the table reads no names.
  struct Slot {
    uint32_t hash;
    uint32_t number;
  };
  struct Key {
    std::string_view name;
    uint32_t hash;
    const std::vector<std::string>* names;
  };
  struct Hash {
    using is_transparent = void;
    size_t operator()(const auto& slot_or_key) const { return slot_or_key.hash; }
  };
  struct Equal {
    using is_transparent = void;
    bool operator()(const Slot& a, const Slot& b) const { return a.number == b.number; }
    bool operator()(const Slot& slot, const Key& key) const {
      return slot.hash == key.hash && (*key.names)[slot.number] == key.name;
    }
  };

  absl::flat_hash_set<Slot, Hash, Equal> slots_;
  std::vector<std::string> names_;
};

}  // namespace playvane
