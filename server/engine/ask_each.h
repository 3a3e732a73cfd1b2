#pragma once

#include <atomic>
#include <memory>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace playvane {

// Makes `count` calls at once, by `ask(index, reply)`, and gives their answers to `done`, in order,
// on the thread of the last.
template <typename Answer, typename Ask, typename Done>
void AskEach(size_t count, Ask ask, Done done) {
  struct Pending {
    Pending(size_t count, Done done) : answers(count), missing(count), done(std::move(done)) {}

    std::vector<absl::StatusOr<Answer>> answers;
    std::atomic<size_t> missing;
    Done done;
  };
  if (count == 0) return done(std::vector<absl::StatusOr<Answer>>());
  const auto pending = std::make_shared<Pending>(count, std::move(done));
  for (size_t index = 0; index < count; ++index) {
    ask(index, [pending, index](absl::StatusOr<Answer> answer) {
      pending->answers[index] = std::move(answer);
      if (--pending->missing == 0) pending->done(std::move(pending->answers));
    });
  }
}

}  // namespace playvane
