// Gzip goes through zlib, since libarchive does not check its sums.
#pragma once

#include "base/text/byte_stream.h"

namespace playvane {

// Inflates every member of `packed`, which must outlive the result. Gives DataLoss if one is
// damaged or cut short, or if anything but zeros follows the last.
NextBytes Gunzip(ByteStream& packed);

}  // namespace playvane
