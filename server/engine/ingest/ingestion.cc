#include "server/engine/ingest/ingestion.h"

#include <algorithm>
#include <protozero/pbf_writer.hpp>
#include <span>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "base/try.h"
#include "playvane/v1/game_service.pb.h"
#include "server/games/limits.h"
#include "server/model/detectors/verdict_cache.h"
#include "server/players/event_detail.h"
#include "server/players/malformed.h"
#include "server/players/wire_event.h"

namespace playvane {

struct Ingestion::Ack {
  uint64_t next_seq = 0;
  Phase phase{};
  uint32_t duplicates = 0;
  bool barred = false;
  bool holdout = false;
  std::vector<uint32_t> withdraw;
  std::vector<std::string> unknown_distractions;
  std::vector<std::pair<uint64_t, std::string>> rejected;
};

namespace {

constexpr size_t kUsualAckBytes = 10;
// game_service.proto states it.
constexpr size_t kUnknownIdsInAnAck = 16;

absl::Status CheckEntry(const WireEntry& entry, bool known) {
  if (!entry.malformed.empty()) return MalformedError(entry.malformed);
  // Ids that are known were checked when they first arrived.
  if (!known) {
    PV_TRY(CheckName("playerId", entry.player_id));
    PV_TRY(CheckName("sessionId", entry.session_id));
  }
  if (entry.first_seq == 0) {
    return absl::InvalidArgumentError("firstSeq is missing: a session's numbers start at 1");
  }
  if (entry.first_seq > limits::kSeq - entry.event_count) {
    return absl::InvalidArgumentError(absl::StrCat("firstSeq is past the limit of ", limits::kSeq));
  }
  return absl::OkStatus();
}

// Whether two events say the same. A name that had no symbol when one was read may have one since.
bool SameContent(const Event& stored, Event sent, const Vocabulary& vocabulary) {
  // These two depend on when it was sent.
  sent.waited = stored.waited;
  sent.restored = stored.restored;
  if (stored == sent) return true;
  const auto match = [&](const Name& earlier, Name& name) {
    // The text of a label, a metric or a plot point is in `detail`.
    const bool in_detail = stored.kind == Event::Kind::kDetail || stored.kind == Event::Kind::kPlot;
    if (earlier.symbol == 0 && (in_detail || earlier.text == vocabulary.Text(name))) name = earlier;
  };
  const auto match_all = [&](const auto& earlier, auto& names) {
    for (size_t i = 0; i < std::min(earlier.size(), names.size()); ++i) match(earlier[i], names[i]);
  };
  match(stored.type, sent.type);
  match(stored.distraction, sent.distraction);
  match(stored.location, sent.location);
  match_all(stored.available, sent.available);
  match_all(stored.placed, sent.placed);
  match_all(stored.content, sent.content);
  return stored == sent;
}

}  // namespace

absl::Status Ingestion::Begin() {
  game_ = memory_->registry.Find(parsed_->game);
  if (game_ != nullptr) edition_ = game_->edition();
  if (game_ == nullptr || edition_->record().game().id() != parsed_->request.game) {
    return absl::UnavailableError("a failed commit has lost the game's definition");
  }
  for (size_t i = 0; i < size(); ++i) {
    // Refused whole, so that the next attempt is no resend.
    if (!memory_->PartitionOf(EntryAt(i).player).serving()) return Moved();
  }
  response_.reserve(size() * kUsualAckBytes);
  return absl::OkStatus();
}

template <typename Step>
void Ingestion::LookAhead(size_t ahead, Step step) const {
  if (next_entry_ + ahead >= size()) return;
  const PlayerKey& key = EntryAt(next_entry_ + ahead).player;
  Partition& partition = memory_->PartitionOf(key);
  if (!partition.mutex.TryLock()) return;
  if (partition.serving()) step(partition, key);
  partition.mutex.Unlock();
}

absl::StatusOr<bool> Ingestion::Advance(Store* store) {
  // A call that waits, for a thread or for its commit, is to hold little more than its request.
  const absl::Cleanup free_events = [this] { events_ = std::vector<Event>(); };
  if (slow() && store == nullptr) return false;
  if (store != nullptr && store->remote()) PV_TRY(Fetch(*store));
  for (; next_entry_ < size(); ++next_entry_) {
    const WireEntry& entry = EntryAt(next_entry_);
    // Each step needs the memory that the one before asked for, an entry or two earlier. They are
    // apart because the processor stalls once it waits for too much at once.
    LookAhead(5, [](const Partition& partition, const PlayerKey& key) {
      partition.mutex.AssumeHeld();
      partition.PrefetchPlace(key);
    });
    LookAhead(3, [](const Partition& partition, const PlayerKey& key) {
      partition.mutex.AssumeHeld();
      if (const HeldPlayer* player = partition.Peek(key)) PrefetchBytes(player, sizeof *player);
    });
    PV_ASSIGN(const bool read, ReadEvents(entry, store));
    if (!read) return false;
    std::optional<VerdictCache> verdicts;
    std::optional<VerdictCache::Scope> scope;
    if (slow() && store != nullptr) {
      scope.emplace(verdicts.emplace());
      PV_TRY(PrecomputeVerdicts(entry, *store));
    }
    Ack ack;
    PV_ASSIGN(const bool applied, ApplyEntry(entry, store, ack));
    if (!applied) return false;
    LookAhead(2, [](const Partition& partition, const PlayerKey& key) {
      partition.mutex.AssumeHeld();
      if (const HeldPlayer* player = partition.Peek(key)) player->Prefetch();
    });
    Respond(ack);
    NoteRejections(entry, ack);
  }
  game_->activity().Count([&](GameStats& stats) {
    stats.events += accepted_;
    stats.duplicates += duplicates_;
    stats.rejected += rejected_;
  });
  return true;
}

absl::StatusOr<bool> Ingestion::ReadEvents(const WireEntry& entry, const Store* store) {
  std::vector<SymbolRow> unknown;
  const auto read = [&](const WireEntry& from) {
    events_.clear();
    events_.resize(from.event_count);
    const auto wires = parsed_->request.EventsOf(from);
    for (size_t i = 0; i < wires.size(); ++i)
      ReadWireEvent(wires[i], *edition_, game_->vocabulary(), &unknown, events_[i]);
  };
  for (read(entry); !unknown.empty(); read(entry)) {
    if (game_->publishing_waits()) {
      if (store == nullptr) return false;
      // One wait serves the whole request.
      for (size_t i = next_entry_ + 1; i < size(); ++i) read(EntryAt(i));
    }
    // A memory that has been thrown away may know symbols that a failover has lost.
    if (!memory_->PartitionOf(entry.player).serving()) return Moved();
    PV_TRY(game_->Publish(std::exchange(unknown, {})));
  }
  return true;
}

absl::Status Ingestion::Fetch(Store& store) {
  std::vector<SessionName> names;
  std::vector<const WireEntry*> askers;
  for (size_t i = next_entry_; i < size(); ++i) {
    const WireEntry& entry = EntryAt(i);
    const uint64_t session = game_->hasher().Session(entry.session_id);
    Partition& partition = memory_->PartitionOf(entry.player);
    const MutexLock lock(partition.mutex);
    if (!partition.serving() || partition.FindInMemory(entry.player, session)) continue;
    fetched_[&entry].evictions = partition.evictions();
    names.push_back({entry.player, session});
    askers.push_back(&entry);
  }
  if (names.empty()) return absl::OkStatus();
  PV_ASSIGN(std::vector<FoundSession> found, store.FindSessions(names));
  for (size_t i = 0; i < found.size(); ++i) fetched_[askers[i]].rows = std::move(found[i]);
  return absl::OkStatus();
}

absl::StatusOr<bool> Ingestion::ApplyEntry(const WireEntry& entry, Store* store, Ack& ack) {
  const PlayerKey& key = entry.player;
  const uint64_t session_key = game_->hasher().Session(entry.session_id);
  Partition& partition = memory_->PartitionOf(key);
  MutexLock lock(partition.mutex);
  std::optional<Partition::Found> found = partition.FindInMemory(key, session_key);
  if (absl::Status valid = CheckEntry(entry, found && found->session != nullptr); !valid.ok()) {
    ack.rejected.emplace_back(0, valid.message());
    return true;
  }
  if (!found) {
    if (store == nullptr) return false;
    const auto fetched = fetched_.extract(&entry);
    const absl::StatusOr<Partition::Found> loaded =
        partition.Find(*store, key, session_key, fetched ? &fetched.mapped() : nullptr);
    // Failing the request would hold up the other players in it.
    if (absl::IsDataLoss(loaded.status())) {
      ack.rejected.emplace_back(0, absl::StrCat("DATA_LOSS: the player or session cannot be read: ",
                                                loaded.status().message()));
      return true;
    }
    PV_ASSIGN(found, loaded);
  }
  // Under the partition's lock, so that no player arrives behind the eraser's back.
  if (game_->deleted()) return NoSuchGame(parsed_->request.game);
  auto [player, session, barred] = *found;
  if (barred) {
    ack.barred = true;
    ack.rejected.emplace_back(0, "the player was deleted: ReadmitPlayer lets them start afresh");
    return true;
  }
  // Another call may have moved the player to a later edition.
  if (player != nullptr && player->player().facts().edition > edition_->number())
    edition_ = game_->edition();

  ack.next_seq = session != nullptr ? session->next_seq : 1;
  const uint64_t end_seq = entry.first_seq + entry.event_count;
  const uint64_t resent_end = std::min(end_seq, ack.next_seq);
  std::optional<History> history;
  if (entry.first_seq < resent_end) {
    if (store == nullptr) return false;
    history = session->recent.Snapshot(session->id);
  }
  const bool turned_back =
      entry.first_seq > ack.next_seq &&
      (!entry.gap_lost || turned_back_.contains({entry.player_id, entry.session_id}));
  if (turned_back && entry.event_count > 0)
    turned_back_.insert({entry.player_id, entry.session_id});
  if (end_seq > ack.next_seq && !turned_back) {
    if (player == nullptr) player = &partition.OpenPlayer(*game_, key, entry.player_id);
    if (session == nullptr)
      session = &partition.OpenSession(*player, session_key, entry.session_id);
    ApplyNewEvents(entry, partition, *player, session, ack);
  } else if (player != nullptr) {
    player->player().Read(
        *edition_, [&](const PlayerModel& model) { ack.phase = model.phase(edition_->rules()); });
    if (session != nullptr) NoteWithdrawals(*session, ack);
  }
  if (player != nullptr && player->player().facts().linked() &&
      (guests_.empty() || guests_.back().guest != key))
    guests_.push_back({key, player->player().facts().account});
  ack.holdout = player != nullptr && edition_->HoldsOut(player->player().model().seed());
  lock.Unlock();
  if (history) PV_TRY(CompareResent(entry, resent_end, *history, *store, ack));
  return true;
}

absl::Status Ingestion::PrecomputeVerdicts(const WireEntry& entry, Store& store) {
  if (!CheckEntry(entry, /*known=*/false).ok()) return absl::OkStatus();
  Partition& partition = memory_->PartitionOf(entry.player);
  MutexLock lock(partition.mutex);
  const absl::StatusOr<Partition::Found> loaded =
      partition.Find(store, entry.player, game_->hasher().Session(entry.session_id));
  // ApplyEntry reports it.
  if (absl::IsDataLoss(loaded.status())) return absl::OkStatus();
  PV_ASSIGN(const Partition::Found found, loaded);
  Session session =
      found.session != nullptr ? static_cast<const Session&>(*found.session) : Session();
  if (entry.first_seq > session.next_seq && !entry.gap_lost) return absl::OkStatus();
  const PlayerRow row = found.player != nullptr ? found.player->Snapshot().row : PlayerRow();
  lock.Unlock();

  Player copy(0, game(), PlayerSeed(parsed_->request.game, entry.player_id));
  if (row.id != 0) {
    PV_ASSIGN(const std::unique_ptr<HeldPlayer> held, HeldPlayer::Load(row));
    copy = std::move(held->player());
  }
  edition_ = game_->edition();
  Effects unused;
  for (uint64_t i = session.next_seq - std::min(session.next_seq, entry.first_seq);
       i < events_.size(); ++i) {
    events_[i].restored |= entry.restored;
    copy.Apply(session, events_[i], *edition_, time_ms_, unused);
  }
  return absl::OkStatus();
}

void Ingestion::ApplyNewEvents(const WireEntry& entry, Partition& partition, HeldPlayer& player,
                               HeldSession* session, Ack& ack) {
  if (entry.first_seq > session->next_seq) {
    const Event lost{.kind = Event::Kind::kLost, .number = entry.first_seq - session->next_seq};
    session = &partition.Apply(player, *session, lost, *edition_, time_ms_);
  }
  const auto wires = parsed_->request.EventsOf(entry);
  for (size_t i = session->next_seq - entry.first_seq; i < wires.size(); ++i) {
    Event& event = events_[i];
    if (session->status == SessionStatus::kEnded) {
      event = Rejection(wires[i], Fault::kAfterEnd);
    } else if (event.kind == Event::Kind::kScene) {
      event.waited |= player.player().model().open_record() && game_->gate().Waits(player.id());
    } else if (event.kind == Event::Kind::kDetail && !player.player().facts().test &&
               DetailOf(event).tester().command() > v1::TESTER_COMMAND_MARK) {
      event = Rejection(wires[i], Fault::kNotTestPlayer);
    }
    if (event.fault == Fault::kNone) {
      event.restored |= entry.restored;
      ++accepted_;
      NoteUnknownDistractions(event, ack);
    } else {
      ack.rejected.emplace_back(session->next_seq, Explain(event.fault, wires[i]));
    }
    session = &partition.Apply(player, *session, event, *edition_, time_ms_);
  }
  ack.next_seq = session->next_seq;
  ack.phase = session->phase;
  NoteWithdrawals(*session, ack);
}

void Ingestion::NoteUnknownDistractions(const Event& event, Ack& ack) const {
  std::vector<std::string>& ids = ack.unknown_distractions;
  const auto note = [&](absl::string_view id) {
    if (ids.size() < kUnknownIdsInAnAck && std::ranges::count(ids, id) == 0) ids.emplace_back(id);
  };
  const auto check = [&](const Name& id) {
    if (!id.empty() && edition_->Slot(id.symbol) == kNeutral) note(game_->vocabulary().Text(id));
  };
  check(event.distraction);
  std::ranges::for_each(event.placed, check);
  if (event.kind != Event::Kind::kDetail) return;
  const v1::Event detail = DetailOf(event);
  for (const std::string& id : detail.offer().placed()) {
    if (edition_->DistractionSymbol(id) == 0) note(id);
  }
}

void Ingestion::NoteWithdrawals(const Session& session, Ack& ack) const {
  for (const Placed& distraction : session.scene.placed) {
    if (!edition_->Allows(distraction.id)) ack.withdraw.push_back(distraction.id);
  }
}

absl::Status Ingestion::CompareResent(const WireEntry& entry, uint64_t end_seq,
                                      const History& history, Store& store, Ack& ack) {
  const auto events = parsed_->request.EventsOf(entry);
  uint64_t compared = 0;
  const auto compare = [&](uint64_t seq, const Event& stored) {
    ++compared;
    const absl::string_view bytes = events[seq - entry.first_seq];
    if (stored.kind == Event::Kind::kLost) {
      ack.rejected.emplace_back(seq, "the event was declared lost");
    } else if (!SameContent(stored,
                            stored.kind == Event::Kind::kRejected ? Rejection(bytes, stored.fault)
                                                                  : events_[seq - entry.first_seq],
                            game_->vocabulary())) {
      ack.rejected.emplace_back(seq, "conflict: another event is stored under this number");
    } else {
      ++ack.duplicates;
      // The sender may never have seen the first reply.
      if (stored.fault != Fault::kNone)
        ack.rejected.emplace_back(seq, Explain(stored.fault, bytes));
    }
  };
  const absl::Status read =
      history.Read(store, entry.first_seq, end_seq,
                   [&](uint64_t first, const Event& stored, const Stamp& /*stamp*/) {
                     const uint64_t end = std::min(end_seq, first + stored.span());
                     for (uint64_t seq = std::max(first, entry.first_seq); seq < end; ++seq) {
                       compare(seq, stored);
                     }
                   });
  if (!absl::IsDataLoss(read)) PV_TRY(read);
  // Retention has dropped the others, or damage has.
  ack.duplicates += end_seq - entry.first_seq - compared;
  std::ranges::sort(ack.rejected);
  return absl::OkStatus();
}

void Ingestion::NoteRejections(const WireEntry& entry, const Ack& ack) {
  duplicates_ += ack.duplicates;
  rejected_ += ack.rejected.size();
  const auto shown = [&](absl::string_view id) {
    return std::string(!ack.barred && CheckName("", id).ok() ? id : "");
  };
  for (const auto& [seq, reason] :
       std::span(ack.rejected).last(std::min(ack.rejected.size(), Activity::kRejectionsKept))) {
    game_->activity().Reject(
        {shown(entry.player_id), shown(entry.session_id), seq, reason, time_ms_});
  }
}

void Ingestion::Respond(const Ack& ack) {
  // Every entry needs its numbers, or it would be sent again for ever. The rest can be spared.
  const auto has_room = [this] { return response_.size() < limits::kReplyBytes; };
  protozero::pbf_writer response(response_);
  protozero::pbf_writer out(response, v1::IngestResponse::kSessionsFieldNumber);
  // Always written: protozero leaves out a message that has no fields.
  out.add_uint64(v1::SessionAck::kNextSeqFieldNumber, ack.next_seq);
  out.add_enum(v1::SessionAck::kPhaseFieldNumber, static_cast<int>(ack.phase));
  if (ack.duplicates != 0) out.add_uint32(v1::SessionAck::kDuplicatesFieldNumber, ack.duplicates);

  for (const auto& [seq, reason] : ack.rejected) {
    protozero::pbf_writer rejection(out, v1::SessionAck::kRejectedFieldNumber);
    rejection.add_uint64(v1::Rejection::kSeqFieldNumber, seq);
    rejection.add_string(v1::Rejection::kReasonFieldNumber, has_room() ? reason : "rejected");
  }
  for (const uint32_t symbol : ack.withdraw) {
    if (!has_room()) break;
    const absl::string_view id = game_->vocabulary().Text({.symbol = symbol});
    out.add_string(v1::SessionAck::kWithdrawFieldNumber, id.data(), id.size());
  }
  if (ack.holdout) out.add_bool(v1::SessionAck::kHoldoutFieldNumber, true);
  for (const std::string& id : ack.unknown_distractions) {
    if (has_room()) out.add_string(v1::SessionAck::kUnknownDistractionsFieldNumber, id);
  }
}

}  // namespace playvane
