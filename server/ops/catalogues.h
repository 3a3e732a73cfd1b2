// A game's distractions and content, to and from CSV. Both calls may block.
#pragma once

#include "absl/status/statusor.h"
#include "playvane/v1/ops_service.pb.h"

namespace playvane {

class Engine;

absl::StatusOr<v1::ExportCatalogueResponse> ExportCatalogue(
    Engine& engine, const v1::ExportCatalogueRequest& request);

// Changes only the catalogue, even if the rest of the definition is edited meanwhile.
absl::StatusOr<v1::ImportCatalogueResponse> ImportCatalogue(
    Engine& engine, const v1::ImportCatalogueRequest& request);

}  // namespace playvane
