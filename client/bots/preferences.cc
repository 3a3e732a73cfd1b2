#include "client/bots/preferences.h"

namespace playvane::bots {

Preferences Favoring(size_t types, int favorite, double share) {
  if (types == 1) return {1.0};
  Preferences preferences(types, (1 - share) / static_cast<double>(types - 1));
  preferences[favorite] = share;
  return preferences;
}

int DrawType(const Preferences& preferences, Random& random) {
  const int last = static_cast<int>(preferences.size()) - 1;
  double rest = random.Uniform();
  for (int type = 0; type < last; ++type) {
    rest -= preferences[type];
    if (rest < 0) return type;
  }
  return last;
}

}  // namespace playvane::bots
