// What the operators' commands share: the server, the game and paging.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "base/try.h"
#include "client/replay/ops_caller.h"

namespace playvane {

struct ConsoleOptions {
  Endpoint server;
  // May be empty if the server has one game.
  std::string game;
  bool json = false;
};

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
    PV_TRY(ops_.Finish(ops_.Start(service, method, request), response));
    return response;
  }

  // Merges pages until their list, which `size` measures, has `limit` entries. Zero is no limit.
  // The result's next_page_token says whether there were more.
  template <typename Request, typename Response>
  absl::StatusOr<Response> List(const char* method, Request request, int64_t limit,
                                int (Response::*size)() const) {
    Response all;
    do {
      const int64_t wanted = limit == 0 ? kLargestPage : limit - (all.*size)();
      request.set_page_size(static_cast<int32_t>(std::min<int64_t>(wanted, kLargestPage)));
      PV_ASSIGN(const Response page, Call<Response>(method, request));
      all.MergeFrom(page);
      all.set_next_page_token(page.next_page_token());
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty() && (limit == 0 || (all.*size)() < limit));
    return all;
  }

 private:
  absl::Status FindGame();

  OpsCaller ops_;
  std::string game_;
};

}  // namespace playvane
