// What the operators' commands share: the server, the game and paging.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/try.h"
#include "client/replay/ops_caller.h"

namespace playvane {

struct ConsoleOptions {
  Endpoint server;
  // If empty, the game in the server's URL, or else the server's only one.
  std::string game;
  bool json = false;
};

// Whether a call failed because the server has no such game.
bool IsUnknownGame(const absl::Status& status);

class Console {
 public:
  explicit Console(const ConsoleOptions& options);

  OpsCaller& ops() { return ops_; }

  // Sets the request's game, if it has such a field. If no game was named, that is the server's
  // only one, or else an error that lists the choices.
  template <typename Request>
  absl::Status Address(Request& request) {
    if constexpr (requires { request.set_game(game_); }) {
      PV_TRY(FindGame());
      request.set_game(game_);
    }
    return absl::OkStatus();
  }

  // Addresses the request, and calls a method.
  template <typename Response, typename Request>
  absl::StatusOr<Response> Call(const char* method, Request& request,
                                const char* service = "OpsService") {
    PV_TRY(Address(request));
    Response response;
    PV_TRY(Explain(ops_.Finish(ops_.Start(service, method, request), response)));
    return response;
  }

  // Gives `take` each page, until their lists, which `size` measures, have had `limit` entries.
  // Zero is no limit. Only the first page is asked for a total. `take` returns a status.
  template <typename Request, typename Response, typename Take>
  absl::Status ForEachPage(const char* method, Request request, int64_t limit,
                           int (Response::*size)() const, Take take) {
    int64_t taken = 0;
    do {
      const int64_t wanted = limit == 0 ? kLargestPage : limit - taken;
      request.set_page_size(static_cast<int32_t>(std::min<int64_t>(wanted, kLargestPage)));
      PV_ASSIGN(const Response page, Call<Response>(method, request));
      PV_TRY(take(page));
      taken += (page.*size)();
      request.set_page_token(page.next_page_token());
      if constexpr (requires { request.clear_count(); }) request.clear_count();
    } while (!request.page_token().empty() && (limit == 0 || taken < limit));
    return absl::OkStatus();
  }

  // Those pages, merged. The result's next_page_token says whether there were more.
  template <typename Request, typename Response>
  absl::StatusOr<Response> List(const char* method, Request request, int64_t limit,
                                int (Response::*size)() const) {
    Response all;
    PV_TRY(ForEachPage(method, std::move(request), limit, size, [&](const Response& page) {
      all.MergeFrom(page);
      all.set_next_page_token(page.next_page_token());
      return absl::OkStatus();
    }));
    return all;
  }

  // The status of a call made through ops(). If the game is unknown, it names those that are not.
  absl::Status Explain(const absl::Status& status);

 private:
  absl::StatusOr<std::vector<std::string>> GameIds();
  absl::Status FindGame();

  OpsCaller ops_;
  std::string game_;
};

}  // namespace playvane
