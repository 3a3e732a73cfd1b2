#include "server/cluster/routed_ingest.h"

#include <algorithm>
#include <map>
#include <memory>
#include <numeric>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <utility>
#include <vector>

#include "base/mutex.h"
#include "base/try.h"
#include "server/engine/ingest/wire_request.h"
#include "server/engine/part_error.h"

namespace playvane {
namespace {

class RoutedIngest : public std::enable_shared_from_this<RoutedIngest> {
 public:
  RoutedIngest(Router& router, Engine& engine, PartFailure failure, Reply<std::string> reply,
               std::function<void()> applied)
      : router_(router),
        engine_(engine),
        failure_(failure),
        reply_(std::move(reply)),
        streamed_(applied != nullptr),
        deadline_(router.Deadline()),
        applied_(std::move(applied)) {}

  void Start(std::string request) {
    const absl::Status admitted = Admit(std::move(request));
    Part all{std::vector<uint32_t>(partitions_.size())};
    std::iota(all.entries.begin(), all.entries.end(), 0);
    MutexLock lock(mutex_);
    unapplied_ = unanswered_ = all.entries.size();
    acks_.resize(all.entries.size());
    lock.Unlock();
    if (admitted.ok() && !all.entries.empty()) return Dispatch(all);
    Applied(all);
    Finish(admitted.ok() ? absl::StatusOr<std::string>("") : admitted);
  }

 private:
  // Entries that travel together.
  struct Part {
    std::vector<uint32_t> entries;
    bool applied = false;
  };

  absl::Status Admit(std::string request) {
    const std::shared_ptr<const ClusterView> view = router_.view();
    if (!view->valid()) return LeaseLapsed();
    PV_ASSIGN(std::shared_ptr<const ParsedIngest> parsed, engine_.ParseIngest(std::move(request)));
    PV_TRY(router_.admission().Enter(parsed->game, parsed->weight(), /*swamped=*/false));
    parsed_ = std::move(parsed);
    partitions_.reserve(parsed_->request.entries.size());
    for (const WireEntry& entry : parsed_->request.entries)
      partitions_.push_back(entry.player.Partition(view->roster.leases.size()));
    return absl::OkStatus();
  }

  void Dispatch(const Part& whole) {
    const std::shared_ptr<const ClusterView> view = router_.view();
    std::map<int64_t, Part> by_owner;
    for (const uint32_t entry : whole.entries) {
      Part& part = by_owner[view->valid() ? view->roster.leases[partitions_[entry]].owner : 0];
      part.entries.push_back(entry);
      part.applied = whole.applied;
    }
    // This server's own part is applied on this thread, so it goes last.
    auto own = by_owner.extract(view->self);
    for (auto& [owner, part] : by_owner) Send(*view, owner, std::move(part));
    if (own) Send(*view, own.key(), std::move(own.mapped()));
  }

  void Send(const ClusterView& view, int64_t owner, Part sent) {
    const auto part = std::make_shared<Part>(std::move(sent));
    const auto self = shared_from_this();
    std::function<void()> applied;
    if (streamed_) applied = [self, part] { self->Applied(*part); };
    Reply<std::string> reply = [self, part, owner](absl::StatusOr<std::string> response) {
      const auto moved = [&](uint32_t entry) {
        return self->router_.WorthRetrying(response.status(), owner, self->partitions_[entry]);
      };
      if (!response.ok() && std::ranges::all_of(part->entries, moved) &&
          self->router_.Later(self->deadline_, [self, part] { self->Dispatch(*part); })) {
        return;
      }
      self->Applied(*part);
      self->Answered(*part, std::move(response));
    };
    if (owner != 0 && owner == view.self)
      return engine_.Ingest(parsed_, part->entries, std::move(reply), std::move(applied));
    router_.Send(view, owner, kIngestMethod, RequestFor(*part), std::move(reply),
                 std::move(applied));
  }

  bool IsWhole(const Part& part) const { return part.entries.size() == partitions_.size(); }

  std::string RequestFor(const Part& part) const {
    if (IsWhole(part)) return parsed_->bytes;
    const WireRequest& request = parsed_->request;
    std::string bytes;
    bytes.reserve(parsed_->bytes.size() * (part.entries.size() + 1) / partitions_.size());
    protozero::pbf_writer out(bytes);
    out.add_string(v1::IngestRequest::kGameFieldNumber, request.game.data(), request.game.size());
    for (const uint32_t index : part.entries) {
      const absl::string_view entry = request.entries[index].bytes;
      out.add_message(v1::IngestRequest::kSessionsFieldNumber, entry.data(), entry.size());
    }
    return bytes;
  }

  void Applied(Part& part) {
    // Held while it runs, so that no other part's thread can reply first.
    const MutexLock lock(mutex_);
    if (std::exchange(part.applied, true)) return;
    unapplied_ -= part.entries.size();
    if (unapplied_ == 0 && applied_) std::exchange(applied_, nullptr)();
  }

  void Answered(const Part& part, absl::StatusOr<std::string> response) {
    if (IsWhole(part)) return Finish(std::move(response));
    MutexLock lock(mutex_);
    const absl::Status outcome = response.ok() ? Distribute(part, *response) : response.status();
    if (failure_ == PartFailure::kFailsTheCall) {
      status_.Update(outcome);
    } else if (!outcome.ok()) {
      const std::string failed = FailedPart(outcome);
      for (const uint32_t entry : part.entries) acks_[entry] = failed;
    }
    unanswered_ -= part.entries.size();
    if (unanswered_ > 0) return;
    const absl::Status status = status_;
    std::string joined;
    protozero::pbf_writer out(joined);
    for (const std::string& ack : acks_)
      out.add_message(v1::IngestResponse::kSessionsFieldNumber, ack);
    lock.Unlock();
    status.ok() ? Finish(std::move(joined)) : Finish(status);
  }

  absl::Status Distribute(const Part& part, const std::string& response)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    try {
      protozero::pbf_reader in(response);
      for (const uint32_t entry : part.entries) {
        if (!in.next(v1::IngestResponse::kSessionsFieldNumber,
                     protozero::pbf_wire_type::length_delimited))
          return absl::InternalError("another server's reply lacks an acknowledgement");
        acks_[entry] = in.get_string();
      }
    } catch (const protozero::exception& error) {
      return absl::InternalError(absl::StrCat("another server's reply is damaged: ", error.what()));
    }
    return absl::OkStatus();
  }

  void Finish(absl::StatusOr<std::string> response) {
    if (parsed_ != nullptr) router_.admission().Leave(parsed_->game, parsed_->weight());
    reply_(std::move(response));
  }

  Router& router_;
  Engine& engine_;
  const PartFailure failure_;
  const Reply<std::string> reply_;
  const bool streamed_;
  const Router::Time deadline_;
  std::shared_ptr<const ParsedIngest> parsed_;  // Null until it is admitted.
  std::vector<uint32_t> partitions_;            // By entry.

  Mutex mutex_;
  size_t unapplied_ ABSL_GUARDED_BY(mutex_) = 0;  // These two count entries.
  size_t unanswered_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::Status status_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::string> acks_ ABSL_GUARDED_BY(mutex_);
  std::function<void()> applied_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace

void RouteIngest(Router& router, Engine& engine, PartFailure failure, std::string request,
                 Reply<std::string> reply, std::function<void()> applied) {
  std::make_shared<RoutedIngest>(router, engine, failure, std::move(reply), std::move(applied))
      ->Start(std::move(request));
}

}  // namespace playvane
