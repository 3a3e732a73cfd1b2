#include "server/engine/commit/journal.h"

#include "base/try.h"

namespace playvane {
namespace {

// A record starts with a varint: one of these in its low bits, below a player's serial number.
constexpr int kRecordBits = 2;
enum Record : uint64_t {
  kNextEvent = 0,  // Of the same session as the last one. It has no serial number.
  kModel = 0,      // It has one.
  kFirstEvent = 1,
  kNewPlayer = 2,
  kNewSession = 3,
  kLink = 3,  // It goes on with a zero, where a session has its id less its player's.
};

void PutRecord(std::string& out, Record record, Id player) {
  PutVarint(out, SerialOf(player) << kRecordBits | record);
}

absl::Status DamagedJournal() { return absl::DataLossError("the journal is damaged"); }

}  // namespace

void JournalSection::OpenPlayer(Id player, uint32_t game, const PlayerKey& key, uint64_t seed) {
  PutRecord(bytes_, kNewPlayer, player);
  for (const uint64_t value : {uint64_t{game}, key.high, key.low, seed}) PutVarint(bytes_, value);
}

void JournalSection::OpenSession(Id player, Id session, uint64_t key) {
  PutRecord(bytes_, kNewSession, player);
  PutVarint(bytes_, session - player);
  PutVarint(bytes_, key);
}

void JournalSection::SetModel(Id player, absl::string_view model) {
  PutRecord(bytes_, kModel, player);
  PutVarint(bytes_, model.size());
  bytes_.append(model.data(), model.size());
}

void JournalSection::Link(Id player, const LinkChange& change) {
  PutRecord(bytes_, kLink, player);
  PutVarint(bytes_, 0);
  Archive(bytes_).Save(change);
}

void JournalSection::Append(Id player, Id session, const Event& event, int64_t time_ms,
                            uint32_t edition) {
  if (session == session_) {
    PutRecord(bytes_, kNextEvent, 0);
  } else {
    PutRecord(bytes_, kFirstEvent, player);
    PutVarint(bytes_, session - player);
    session_ = session;
  }
  // The journal's own order gives each player's.
  codec_.Write(event, {time_ms, edition, codec_.next_order()}, bytes_);
}

void JournalSection::MoveTo(uint32_t partition, std::string& row) {
  if (bytes_.empty()) return;
  PutVarint(row, partition);
  PutVarint(row, bytes_.size());
  row += bytes_;
  bytes_.clear();
  codec_ = EventCodec();
  session_ = 0;
}

absl::Status JournalReader::Read(absl::string_view row) {
  ByteReader in(row);
  while (!in.empty()) {
    const auto partition = static_cast<uint32_t>(in.Varint());
    PV_TRY(ReadSection(partition, ByteReader(in.Bytes(in.Varint()))));
  }
  return in.ok() ? absl::OkStatus() : DamagedJournal();
}

absl::Status JournalReader::ReadSection(uint32_t partition, ByteReader in) {
  EventCodec codec;
  Id current_player = 0;
  Id current_session = 0;
  while (!in.empty()) {
    const uint64_t head = in.Varint();
    const Id player = MakeId(partition, head >> kRecordBits);
    const uint64_t record = head & ((1 << kRecordBits) - 1);
    if (record == kModel && SerialOf(player) != 0) {
      const absl::string_view model = in.Bytes(in.Varint());
      PV_TRY(in.ok() ? SetModel(player, model) : DamagedJournal());
      continue;
    }
    switch (record) {
      case kNewPlayer: {
        const auto game = static_cast<uint32_t>(in.Varint());
        const PlayerKey key{in.Varint(), in.Varint()};
        const uint64_t seed = in.Varint();
        PV_TRY(in.ok() ? OpenPlayer(player, game, key, seed) : DamagedJournal());
        break;
      }
      case kNewSession: {
        const Id session = player + in.Varint();
        if (session == player) {
          LinkChange change;
          Archive archive(in);
          archive(change);
          PV_TRY(in.ok() ? Link(player, change) : DamagedJournal());
          break;
        }
        const uint64_t key = in.Varint();
        PV_TRY(in.ok() ? OpenSession(player, session, key) : DamagedJournal());
        break;
      }
      case kFirstEvent:
        current_player = player;
        current_session = player + in.Varint();
        [[fallthrough]];
      default: {
        Stamp stamp;
        const Event event = codec.Read(in, stamp);
        PV_TRY(in.ok() ? Apply(current_player, current_session, event, stamp) : DamagedJournal());
      }
    }
  }
  return in.ok() ? absl::OkStatus() : DamagedJournal();
}

}  // namespace playvane
