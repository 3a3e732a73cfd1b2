// What an experiment found, for people or for programs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace playvane::lab {

struct Interval {
  double low = 0;
  double high = 0;
};

// Prints as "value ±deviation [low, high] (published)". NaN prints as "-" and infinity as "never",
// and both are null in JSON.
struct Cell {
  double value = 0;
  std::optional<double> deviation;
  std::optional<double> published;
  std::optional<Interval> interval;
  // Overrides the row's.
  std::optional<int> decimals;
};

struct Row {
  // One for each of the table's label_columns.
  std::vector<std::string> labels;
  // One for each of its columns.
  std::vector<Cell> cells;
  // Overrides the table's.
  std::optional<int> decimals;
};

struct Table {
  std::string title;
  std::vector<std::string> label_columns;
  std::vector<std::string> columns;
  std::vector<Row> rows;
  // For text. JSON is not rounded.
  int decimals = 2;
};

// A goal, and how this run did against it.
struct Target {
  static Target AtMost(std::string name, double measured, double target);
  static Target AtLeast(std::string name, double measured, double target);

  // Says what is measured and which way is good.
  std::string name;
  double measured = 0;
  double target = 0;
  bool met = false;
};

// Its text is printed as it is, so pass anything from a user's file through Printable first.
struct Report {
  std::string experiment;
  uint64_t seed = 0;
  size_t trials = 0;
  std::vector<Table> tables;
  std::vector<std::string> notes;
  std::vector<Target> targets;
};

std::string ReportText(const Report& report);
// In a row, labels and cells are keyed by their columns' names.
std::string ReportJson(const Report& report);

}  // namespace playvane::lab
