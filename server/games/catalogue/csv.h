// A game's distractions or content as a spreadsheet's CSV. docs/operate/catalogues.md has the form.
#pragma once

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"
#include "playvane/v1/ops_service.pb.h"

namespace playvane {

// In base64, as JSON carries it, a file of this size still fits in a request.
inline constexpr size_t kCatalogueBytes = 3'000'000;
// The error for a larger one.
absl::Status CatalogueTooLarge();

// FailedPrecondition if it would be over kCatalogueBytes, and so could not be imported.
absl::StatusOr<std::string> CatalogueCsv(const v1::Game& game, v1::CatalogueKind kind);

// Replaces one of `game`'s catalogues by the request's file, and returns all of the reply but its
// `result`. An item keeps what the file has no column for. InvalidArgument names the first fault
// and its line, and leaves `game` as it was. The definition as a whole is still to be checked.
absl::StatusOr<v1::ImportCatalogueResponse> ReadCatalogue(const v1::ImportCatalogueRequest& request,
                                                          v1::Game& game);

}  // namespace playvane
