// The parts of a log that are JSON. Only this file's source includes the parser.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/logs/log_columns.h"

namespace playvane {

// Treats the fields of JSON objects as columns, named by their dotted paths. Numbers keep their
// digits, and null is an empty cell. A string that starts a chosen path is itself read as JSON.
// A list of keys and values is read as an object.
class JsonFields {
 public:
  // `holder` is the column whose cells hold the objects, or empty if they are whole rows. Inside a
  // column, only chosen paths count. `columns` must outlive it.
  JsonFields(LogColumns& columns, std::string holder);
  ~JsonFields();

  // Fills in `row` with text that is valid until the next call. False if `text` is not one object.
  bool Read(std::string_view text, LogRow& row);

 private:
  class Walker;
  const std::unique_ptr<Walker> walker_;
};

bool IsUtf8(std::string_view text);

}  // namespace playvane
