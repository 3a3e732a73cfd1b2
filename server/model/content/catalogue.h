#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "server/model/content/appeal.h"
#include "server/model/rules.h"
#include "server/model/scene.h"

namespace playvane {

struct ContentItem {
  struct Part {
    int type = kNeutral;
    float weight = 0;
  };

  // The sum over its types of weight times `by_slot`.
  double Blend(std::span<const double> by_slot) const {
    double sum = 0;
    for (const Part& part : parts) sum += part.weight * by_slot[part.type];
    return sum;
  }

  // Its id, its main type and where it may go. Items of one main type are alike.
  DistractionRule rule;
  absl::InlinedVector<Part, 2> parts;  // The weights sum to 1.
  uint32_t pool = 0;
  uint32_t index = 0;  // In the definition.
  bool disabled = false;

  // The catalogue fills these in. `doubt` is the standard deviation of the appeal.
  float appeal = 1;
  float doubt = 0;
  bool on_trial = false;
};

// A game's content, with what the profile knows of it. Immutable.
class Catalogue {
 public:
  Catalogue(std::vector<ContentItem> items, Appeals appeals);

  // In order of id.
  const std::vector<ContentItem>& items() const { return items_; }
  const Appeals& appeals() const { return appeals_; }
  // Null for an id that it lacks.
  const ContentItem* Find(uint32_t id) const;
  // What showing `ids` puts on offer, beside the scene's own types. Unknown ids are left out.
  Slate SlateOf(std::span<const uint32_t> ids, TypeSet available) const;

 private:
  std::vector<ContentItem> items_;
  Appeals appeals_;
};

}  // namespace playvane
