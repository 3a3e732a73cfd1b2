// Streams the rows of one CSV, TSV or JSON file, in its own order and in constant memory.
#pragma once

#include "absl/status/status.h"
#include "client/logs/formats/log_input.h"
#include "client/logs/log_columns.h"
#include "client/logs/row_batch.h"

namespace playvane {

// Text that starts as an object or array is JSON, as is text with such a line and no header.
// Otherwise the header is the first line that names the required columns, with commas, semicolons,
// tabs or bars between them. Lines above it, blank rows and repeats of it are skipped. Fails,
// naming the line and the cause, if there is no such header, two columns could be meant or the
// quoting is broken. An export, in either format, is known by its fields. `columns` must be new,
// and ends up with those that were used. `on_batch` may be called on another thread.
absl::Status ReadLogRows(const LogInput& input, LogColumns& columns, const OnRowBatch& on_batch);

}  // namespace playvane
