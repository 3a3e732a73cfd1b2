// What is asked about one id of a linked player. A guest and their account may be on different
// servers, so each step goes to the owner of one key, as bytes. All of them are safe to repeat.
#pragma once

#include <string>
#include <vector>

#include "base/archive.h"
#include "server/engine/stored/held_player.h"

namespace playvane {

struct LinkCall {
  enum class Kind : uint8_t {
    kRead,     // Answers with the links that the player has.
    kCopy,     // The same, with a snapshot.
    kClaim,    // Makes the player a guest of `change.other`, and answers with the change to adopt.
    kRelease,  // Undoes that.
    kAdopt,    // Applies `change` to an account.
    kDelete,
  };

  void Transfer(Archive& archive) { archive(kind, game, key, account_id, change); }

  Kind kind = Kind::kRead;
  uint32_t game = 0;
  PlayerKey key;
  // The account's id. Without it, kClaim makes no new link, and kAdopt opens no account.
  std::string account_id;
  LinkChange change;
};

struct LinkAnswer {
  void Transfer(Archive& archive);

  bool exists = false;
  PlayerKey key;
  PlayerKey account;
  std::vector<PlayerKey> guests;
  LinkChange adoption;
  bool model_carried = false;
  uint64_t seed = 0;  // The account's.
  v1::Group group = v1::GROUP_UNSPECIFIED;
  PlayerSnapshot snapshot;
};

// Of the snapshot, only what an export of the player needs.
inline void LinkAnswer::Transfer(Archive& archive) {
  PlayerRow& player = snapshot.row;
  archive(exists, key, account, guests, adoption, model_carried, seed, group, player.id,
          player.game, player.action_count, player.first_ms, player.state);
  const auto each = [&](auto& list, auto transfer) {
    uint32_t size = list.size();
    archive(size);
    list.resize(size);
    for (auto& item : list) transfer(item);
  };
  each(snapshot.sessions, [&](SessionSnapshot& session) {
    SessionRow& row = session.row;
    archive(row.id, row.player, row.game, row.status, row.phase, row.next_seq, row.event_count,
            row.action_count, row.start_ms, row.last_event_ms, row.state, session.history.session);
    each(session.history.recent, [&](ChunkRow& chunk) {
      archive(chunk.session, chunk.first_seq, chunk.first_order, chunk.data);
    });
  });
}

}  // namespace playvane
