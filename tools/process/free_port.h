#pragma once

namespace playvane {

// A loopback port that was free a moment ago. Throws if there is none.
int FreePort();

}  // namespace playvane
