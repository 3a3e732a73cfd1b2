#include "tools/speed/crowd.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/try.h"

namespace playvane::speed {
namespace {

constexpr uint8_t kSceneActions = 20;
constexpr double kMoveShare = 0.15;
// The chance of taking the favourite where it is on offer, before the choice is left to chance.
constexpr double kFavoriteShare = 0.5;
// About one session of 2,000 actions in five has a shift.
constexpr double kShiftsPerScene = 0.002;

}  // namespace

size_t ChooseType(size_t types, size_t favorite, size_t room, bots::Random& random) {
  if (random.Uniform() < kMoveShare) return types;
  size_t type = random.Uniform() < kFavoriteShare ? favorite : random.Below(types);
  while (!RoomOffers(room, type)) type = random.Below(types);
  return type;
}

Crowd::Crowd(const CrowdOptions& options)
    : options_(options), random_(options.seed, options.first_player), places_(options.sessions) {
  uint64_t player = options.first_player;
  for (Place& place : places_) {
    place.player = player++;
    place.session = options.first_session;
    place.favorite = random_.Below(options.types);
    if (options.staggered) place.session_actions = random_.Below(options.session_actions);
  }
}

Traffic Crowd::Play(const Packing& packing) {
  packing_ = packing;
  auditing_ = false;
  codec_.emplace(options_.types, packing.encoding);
  const size_t count = std::min(packing.senders, places_.size());
  senders_.assign(count, {});
  for (size_t i = 0; i < count; ++i) {
    senders_[i].begin = i * places_.size() / count;
    senders_[i].size = (i + 1) * places_.size() / count - senders_[i].begin;
  }
  return {.method = kIngestMethod,
          .senders = count,
          .grpc_connections = packing.connections,
          .over_http = packing.encoding == Encoding::kJson,
          .write = std::bind_front(&Crowd::Write, this),
          .check = std::bind_front(&Crowd::Check, this)};
}

Traffic Crowd::Audit() {
  Traffic traffic = Play({});
  auditing_ = true;
  return traffic;
}

Crowd Crowd::Returning() const {
  CrowdOptions options = options_;
  ++options.first_session;
  return Crowd(options);
}

size_t Crowd::Write(size_t sender_index, std::string& request) {
  Sender& sender = senders_[sender_index];
  sender.expected.clear();
  codec_->BeginRequest(request);
  size_t events = 0;
  for (size_t visited = 0; visited < sender.size && events < packing_.batch; ++visited) {
    if (auditing_ && sender.visits == sender.size) break;
    const size_t index = sender.begin + sender.visits++ % sender.size;
    Place& place = places_[index];
    if (place.actions >= packing_.actions && !MustEnd(place)) continue;
    codec_->BeginEntry(place.player, place.session, auditing_ ? place.acknowledged : place.next_seq,
                       request);
    events +=
        auditing_ ? 1 : WriteRun(place, std::min(packing_.run, packing_.batch - events), request);
    codec_->EndEntry(request);
    sender.expected.push_back({index, place.next_seq});
    if (options_.session_actions > 0 && place.session_actions > options_.session_actions)
      OpenNextSession(place);
  }
  codec_->EndRequest(request);
  return events;
}

bool Crowd::MustEnd(const Place& place) const {
  return options_.session_actions > 0 && place.session_actions == options_.session_actions;
}

size_t Crowd::WriteRun(Place& place, size_t most, std::string& request) {
  size_t events = 0;
  for (; events < most && !MustEnd(place) && place.actions < packing_.actions; ++events)
    WriteStep(place, request);
  if (events < most && MustEnd(place)) {
    codec_->End(request);
    // One past the limit marks the session as ended.
    ++place.session_actions;
    ++events;
  }
  place.next_seq += events;
  return events;
}

void Crowd::WriteStep(Place& place, std::string& request) {
  if (place.left_in_scene == 0) {
    // First scenes differ in length, so that players do not all change scene together.
    place.left_in_scene = place.actions == 0 ? 1 + random_.Below(kSceneActions) : kSceneActions;
    place.room = random_.Below(kRooms);
    if (random_.Uniform() < kShiftsPerScene) {
      place.favorite = (place.favorite + 1 + random_.Below(options_.types - 1)) % options_.types;
    }
    codec_->Scene(place.room, request);
    return;
  }
  const size_t type = ChooseType(options_.types, place.favorite, place.room, random_);
  place.play_time_ms += TurnMs(random_);
  codec_->Action(type, place.play_time_ms, request);
  --place.left_in_scene;
  ++place.session_actions;
  ++place.actions;
  ++actions_;
}

void Crowd::OpenNextSession(Place& place) {
  place = {.player = place.player,
           .actions = place.actions,
           .session = place.session + 1,
           .favorite = place.favorite};
  if (place.session - options_.first_session < options_.sessions_per_player) return;
  place.player += places_.size();
  place.session = options_.first_session;
  place.favorite = random_.Below(options_.types);
}

absl::Status Crowd::Check(const Answer& answer) {
  PV_ASSIGN(const std::string_view reply, answer.body);
  const std::vector<Expected>& expected = senders_[answer.sender].expected;
  PV_TRY(codec_->ReadAcks(reply, acks_));
  if (acks_.size() != expected.size()) {
    return absl::InternalError(
        absl::StrCat(expected.size(), " entries got ", acks_.size(), " acknowledgements"));
  }
  for (size_t i = 0; i < acks_.size(); ++i) {
    Place& place = places_[expected[i].place];
    const uint64_t next_seq = acks_[i].next_seq;
    // Events that were in flight at a crash may or may not have been committed.
    const uint64_t least = auditing_ ? place.acknowledged : expected[i].next_seq;
    if (next_seq < least || next_seq > expected[i].next_seq) {
      return absl::DataLossError(
          absl::StrCat("a session's nextSeq is ", next_seq, ", not ", least));
    }
    place.acknowledged = next_seq;
    if (acks_[i].recovering) {
      const size_t seen = recovering_seen_.load(std::memory_order_relaxed);
      recovering_[seen % recovering_.size()].store(place.player, std::memory_order_relaxed);
      recovering_seen_.store(seen + 1, std::memory_order_release);
    }
  }
  return absl::OkStatus();
}

std::optional<uint64_t> Crowd::RecoveringPlayer(size_t draw) const {
  const size_t known = std::min(recovering_seen_.load(), recovering_.size());
  if (known == 0) return std::nullopt;
  return recovering_[draw % known].load();
}

}  // namespace playvane::speed
