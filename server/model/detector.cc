#include "server/model/detector.h"

#include "server/model/shift_score.h"

namespace playvane {

std::unique_ptr<Detector> MakeDetector(DetectorKind kind) {
  switch (kind) {
    case DetectorKind::kShiftScore:
      return std::make_unique<ShiftScore>();
  }
  return nullptr;
}

}  // namespace playvane
