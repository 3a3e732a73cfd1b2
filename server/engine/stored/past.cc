#include "server/engine/stored/past.h"

#include <algorithm>
#include <iterator>
#include <map>

#include "base/caller.h"
#include "base/try.h"

namespace playvane {
namespace {

// The latest sessions that are read, and how many are looked at if some may be left out.
constexpr int kPastSessions = 100;
constexpr int kPastSessionsSearched = 1'000;
// More than the events of one chunk, by which a bisection can be out.
constexpr uint64_t kSlack = 1'000;

// Latest last event first.
absl::StatusOr<std::vector<SessionSnapshot>> LatestSessions(Store& store, const PastQuery& query,
                                                            bool& all) {
  const bool skips = query.left_out != nullptr && !query.left_out->empty();
  Page page{.size = skips ? kPastSessionsSearched : kPastSessions, .player = query.player};
  if (query.before != nullptr) page.high = {query.before->last_event_ms + 1, -1};
  // Whatever was not in memory when the snapshots were taken was in the store by then.
  PV_ASSIGN(std::vector<Listed<SessionRow>> stored, store.ListSessions(page));
  all = std::ssize(stored) < page.size;

  std::map<Id, SessionSnapshot> by_id;
  for (const SessionSnapshot& held : query.in_memory) by_id[held.row.id] = held;
  for (Listed<SessionRow>& listed : stored)
    by_id.try_emplace(listed.row.id, SessionSnapshot{listed.row});
  std::vector<SessionSnapshot> sessions;
  for (auto& [id, session] : by_id) {
    const SessionRow& row = session.row;
    if (skips && query.left_out->Covers(row.start_ms, row.last_event_ms)) {
      all = false;
    } else if (row.start_ms < page.high.time_ms &&
               (query.before == nullptr || id != query.before->id)) {
      sessions.push_back(std::move(session));
    }
  }
  std::ranges::sort(sessions, std::greater(), [](const SessionSnapshot& session) {
    return std::pair(session.row.last_event_ms, session.row.id);
  });
  return sessions;
}

// Bisects for a sequence number at most `slack` past the session's last entry before `order`.
absl::StatusOr<uint64_t> SeqAfter(Store& store, const SessionRow& session, uint64_t order,
                                  uint64_t slack) {
  uint64_t high = session.next_seq;
  for (uint64_t low = 1; high - low > slack;) {
    const uint64_t middle = low + (high - low) / 2;
    PV_ASSIGN(const std::vector<ChunkRow> chunks, store.Chunks(session.id, middle, middle + 1));
    (!chunks.empty() && chunks.front().first_order >= order ? high : low) = middle;
  }
  return high;
}

// The sessions in memory, and those that began nearest to the event on each side. Oldest first.
absl::StatusOr<std::vector<SessionSnapshot>> SessionsAround(Store& store,
                                                            const AroundQuery& query) {
  std::map<Id, SessionSnapshot> by_id;
  for (const SessionSnapshot& held : query.in_memory) by_id[held.row.id] = held;
  const Place place{query.time_ms, static_cast<int64_t>(query.session)};
  for (const Page& page :
       {Page{.size = kPastSessions, .high = place, .player = query.player},
        Page{.size = kPastSessions, .newest_first = false, .low = place, .player = query.player}}) {
    PV_ASSIGN(const std::vector<Listed<SessionRow>> stored, store.ListSessions(page));
    for (const Listed<SessionRow>& listed : stored)
      by_id.try_emplace(listed.row.id, SessionSnapshot{listed.row, {listed.row.id}});
  }
  std::vector<SessionSnapshot> sessions;
  sessions.reserve(by_id.size());
  for (auto& [id, session] : by_id) sessions.push_back(std::move(session));
  std::ranges::stable_sort(sessions, {}, [](const auto& session) { return session.row.start_ms; });
  return sessions;
}

// Drops the sessions that lie wholly beyond others which already hold the entries wanted.
void DropFarSessions(const AroundQuery& query, std::vector<SessionSnapshot>& sessions) {
  int64_t since_ms = query.time_ms;
  int64_t until_ms = query.time_ms;
  uint64_t before = 0;
  uint64_t after = 0;
  for (size_t i = 0; i < sessions.size(); ++i) {
    const SessionRow& earlier = sessions[sessions.size() - 1 - i].row;
    const bool own = earlier.id == query.session;
    if (before < query.before && (own || earlier.last_event_ms < query.time_ms)) {
      before += own ? query.seq - 1 : earlier.event_count;
      since_ms = std::min(since_ms, earlier.start_ms);
    }
    const SessionRow& later = sessions[i].row;
    if (after < query.after && (later.id == query.session || later.start_ms > query.time_ms)) {
      after += later.id == query.session ? later.next_seq - query.seq : later.event_count;
      until_ms = std::max(until_ms, later.last_event_ms);
    }
  }
  std::erase_if(sessions, [&](const SessionSnapshot& session) {
    return session.row.id != query.session &&
           (session.row.last_event_ms < since_ms || session.row.start_ms > until_ms);
  });
}

// The part of a session that may hold entries near the one with this order.
absl::StatusOr<RunName> RunAround(Store& store, const AroundQuery& query, const SessionRow& row,
                                  uint64_t order) {
  uint64_t at = row.next_seq;
  uint64_t before = query.before;
  if (row.id == query.session) {
    at = query.seq;
  } else if (row.start_ms > query.time_ms) {
    at = 1;
  } else if (row.last_event_ms >= query.time_ms) {
    PV_ASSIGN(at, SeqAfter(store, row, order, kSlack));
    before += 2 * kSlack;
  }
  return RunName{query.player, row.id, at - std::min(at - 1, before),
                 std::min(at + query.after, row.next_seq)};
}

struct ChunkCursor {
  const ChunkRow* chunk;
  uint64_t first_order;
  ByteReader in{chunk->data};
  uint64_t seq = chunk->first_seq;
  EventCodec codec;
  Event event{.kind = Event::Kind::kExpiry};  // It takes no sequence number.
  Stamp stamp;
};

}  // namespace

absl::StatusOr<Past> Past::Read(Store& store, const PastQuery& query) {
  Past past;
  past.end_order_ = query.end_order;
  PV_ASSIGN(std::vector<SessionSnapshot> sessions,
            LatestSessions(store, query, past.all_sessions_));

  std::vector<RunName> runs;
  uint64_t events = 0;
  int64_t since_ms =
      query.before != nullptr ? query.before->start_ms : std::numeric_limits<int64_t>::max();
  for (const SessionSnapshot& session : sessions) {
    const SessionRow& row = session.row;
    if (events >= query.events && row.last_event_ms < since_ms) break;
    const bool beside = query.before != nullptr && row.last_event_ms >= query.before->start_ms;
    const uint64_t most = query.events + (beside ? query.events_beside + 2 * kSlack : 0);
    uint64_t end_seq = row.next_seq;
    if (beside && end_seq > most) {
      PV_ASSIGN(end_seq, SeqAfter(store, row, query.end_order, kSlack));
    }
    runs.push_back({query.player, row.id, end_seq - std::min(end_seq - 1, most), end_seq});
    if (beside || events >= query.events) continue;
    events += end_seq - 1;
    since_ms = std::min(since_ms, row.start_ms);
  }
  past.all_sessions_ &= runs.size() == sessions.size();

  PV_ASSIGN(std::vector<RunRows> found, store.FindRuns(runs));
  for (size_t i = 0; i < runs.size(); ++i) {
    std::vector<ChunkRow>& chunks = found[i].chunks;
    std::ranges::move(sessions[i].history.recent, std::back_inserter(chunks));
    if (runs[i].first_seq > 1 && !chunks.empty() && chunks.front().first_seq > 1) {
      past.first_order_ = std::max(past.first_order_, chunks.front().first_order);
    }
    std::ranges::move(chunks, std::back_inserter(past.read_));
  }
  return past;
}

absl::StatusOr<Past> Past::Around(Store& store, const AroundQuery& query) {
  PV_ASSIGN(std::vector<SessionSnapshot> sessions, SessionsAround(store, query));
  std::optional<uint64_t> order;
  for (const SessionSnapshot& session : sessions) {
    if (session.row.id != query.session) continue;
    PV_TRY(session.history.Read(store, query.seq, query.seq + 1,
                                [&](uint64_t /*seq*/, const Event& /*event*/, const Stamp& stamp) {
                                  order = stamp.order;
                                }));
  }
  Past past;
  if (!order) return past;
  past.first_order_ = *order - std::min(*order, query.before);
  past.end_order_ = *order + query.after;
  DropFarSessions(query, sessions);

  std::vector<RunName> runs;
  for (const SessionSnapshot& session : sessions) {
    PV_ASSIGN(runs.emplace_back(), RunAround(store, query, session.row, *order));
  }
  PV_ASSIGN(std::vector<RunRows> found, store.FindRuns(runs));
  for (size_t i = 0; i < runs.size(); ++i) {
    past.sessions_.push_back(sessions[i].row);
    std::ranges::move(found[i].chunks, std::back_inserter(past.read_));
    std::ranges::move(sessions[i].history.recent, std::back_inserter(past.read_));
  }
  return past;
}

void Past::Add(std::vector<ChunkRow> chunks) {
  std::ranges::move(chunks, std::back_inserter(added_));
}

bool Past::whole() const {
  const auto has_first = [](const std::vector<ChunkRow>& chunks) {
    return std::ranges::count(chunks, uint64_t{0}, &ChunkRow::first_order) > 0;
  };
  return all_sessions_ && first_order_ == 0 && (has_first(read_) || has_first(added_));
}

absl::Status Past::Visit(Visitor visit) const {
  // Only chunks that have been reached are open, so the merge is between a few at a time.
  std::multimap<uint64_t, std::pair<const ChunkRow*, uint64_t>> waiting;
  for (const ChunkRow& chunk : read_) waiting.insert({chunk.first_order, {&chunk, first_order_}});
  for (const ChunkRow& chunk : added_) waiting.insert({chunk.first_order, {&chunk, 0}});
  std::vector<std::unique_ptr<ChunkCursor>> open;
  const auto order_of = [](const std::unique_ptr<ChunkCursor>& cursor) {
    return cursor->stamp.order;
  };

  for (uint64_t next_order = 0; !open.empty() || !waiting.empty();) {
    auto first = std::ranges::min_element(open, {}, order_of);
    if (!waiting.empty() && (open.empty() || waiting.begin()->first <= order_of(*first))) {
      PV_TRY(CheckCaller());
      const auto [chunk, first_order] = waiting.extract(waiting.begin()).mapped();
      first =
          open.insert(open.end(), std::make_unique<ChunkCursor>(ChunkCursor{chunk, first_order}));
    } else if (const ChunkCursor& at = **first; at.stamp.order >= end_order_) {
      break;
    } else if (at.stamp.order >= std::max(next_order, at.first_order)) {
      next_order = at.stamp.order + 1;
      PV_TRY(visit(at.chunk->session, at.seq, at.event, at.stamp));
    }
    ChunkCursor& cursor = **first;
    if (cursor.in.empty()) {
      open.erase(first);
      continue;
    }
    cursor.seq += cursor.event.span();
    cursor.event = cursor.codec.Read(cursor.in, cursor.stamp);
    if (!cursor.in.ok()) return absl::DataLossError("stored events are damaged");
  }
  return absl::OkStatus();
}

}  // namespace playvane
