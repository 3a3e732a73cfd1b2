// A spool's file holds records, each behind its length and checksum. Not part of the public API.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace playvane::sdk {

// The bytes that stand for `record` in a file.
std::string FrameRecord(std::string_view record);

// Returns the whole records at the front of `bytes`, and leaves in it what is torn or damaged.
std::vector<std::string_view> TakeRecords(std::string_view& bytes);

}  // namespace playvane::sdk
