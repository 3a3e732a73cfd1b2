#include "server/ops/catalogues.h"

#include <future>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/try.h"
#include "server/engine/engine.h"
#include "server/engine/registry/game.h"
#include "server/games/catalogue/csv.h"
#include "server/games/limits.h"

namespace playvane {
namespace {

// Each attempt that fails has lost to another edit.
constexpr int kImportAttempts = 10;

absl::StatusOr<std::shared_ptr<const Edition>> LatestEdition(Engine& engine,
                                                             const std::string& id) {
  // In a cluster, an edit that was just acknowledged may have been another server's.
  PV_TRY(engine.CatchUpWithGames());
  PV_ASSIGN(const std::shared_ptr<Game> game, engine.FindGame(id));
  return game->edition();
}

absl::StatusOr<v1::PutGameResponse> PutAndWait(Engine& engine, v1::PutGameRequest request) {
  const auto result = std::make_shared<std::promise<absl::StatusOr<v1::PutGameResponse>>>();
  auto future = result->get_future();
  engine.PutGame(std::move(request), [result](absl::StatusOr<v1::PutGameResponse> response) {
    result->set_value(std::move(response));
  });
  return future.get();
}

absl::StatusOr<v1::ImportCatalogueResponse> ImportOnce(Engine& engine,
                                                       const v1::ImportCatalogueRequest& request) {
  PV_ASSIGN(const auto edition, LatestEdition(engine, request.game()));
  const uint32_t revision = edition->record().revision();
  v1::PutGameRequest put;
  *put.mutable_game() = edition->record().game();
  put.set_dry_run(request.dry_run());
  put.set_expected_revision(revision);
  if (request.has_expected_revision() && request.expected_revision() != revision) {
    return absl::AbortedError(absl::StrCat("the game is at revision ", revision, ", and revision ",
                                           request.expected_revision(), " was expected"));
  }
  PV_ASSIGN(v1::ImportCatalogueResponse response, ReadCatalogue(request, *put.mutable_game()));
  if (put.ByteSizeLong() > limits::kRequestBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("with this file the game's definition would be over the limit of ",
                     limits::kRequestBytes >> 20, " MiB"));
  }
  PV_ASSIGN(*response.mutable_result(), PutAndWait(engine, std::move(put)));
  return response;
}

}  // namespace

absl::StatusOr<v1::ExportCatalogueResponse> ExportCatalogue(
    Engine& engine, const v1::ExportCatalogueRequest& request) {
  PV_ASSIGN(const auto edition, LatestEdition(engine, request.game()));
  v1::ExportCatalogueResponse response;
  PV_ASSIGN(*response.mutable_csv(), CatalogueCsv(edition->record().game(), request.kind()));
  response.set_revision(edition->record().revision());
  return response;
}

absl::StatusOr<v1::ImportCatalogueResponse> ImportCatalogue(
    Engine& engine, const v1::ImportCatalogueRequest& request) {
  for (int attempt = 1;; ++attempt) {
    absl::StatusOr<v1::ImportCatalogueResponse> response = ImportOnce(engine, request);
    if (!absl::IsAborted(response.status()) || request.has_expected_revision() ||
        attempt == kImportAttempts) {
      return response;
    }
  }
}

}  // namespace playvane
