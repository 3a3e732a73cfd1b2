// What the operators' commands share: the server, the game and paging.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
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

  // Sets the request's game. If none was named, that is the server's only one, or else an error
  // that lists the choices.
  template <typename Request>
  absl::Status Address(Request& request) {
    absl::Status status = FindGame();
    request.set_game(game_);
    return status;
  }

  // Merges pages into `all` until its list, which `size` measures, has `limit` entries. Zero is no
  // limit. The next_page_token that is left says whether there were more.
  template <typename Request, typename Response>
  absl::Status List(const char* method, Request request, int64_t limit, Response& all,
                    int (Response::*size)() const) {
    do {
      const int64_t wanted = limit == 0 ? kPageSize : limit - (all.*size)();
      request.set_page_size(static_cast<int32_t>(std::min(wanted, kPageSize)));
      Response page;
      if (absl::Status status = ops_.Call(method, request, page); !status.ok()) return status;
      all.MergeFrom(page);
      all.set_next_page_token(page.next_page_token());
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty() && (limit == 0 || (all.*size)() < limit));
    return absl::OkStatus();
  }

 private:
  // The API's limit on a page.
  static constexpr int64_t kPageSize = 1000;

  absl::Status FindGame();

  OpsCaller ops_;
  std::string game_;
};

}  // namespace playvane
