#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/mutex.h"
#include "server/engine/links/link_owner.h"

namespace playvane {

// Links guests to accounts, and does for all of a player's ids what is asked for one. Each id keeps
// its own sessions, events and records, in its own partition. A link is a claim on the guest,
// followed by the account's adoption of a copy of the guest's state. Thread-safe, and no call
// blocks.
class Linker {
 public:
  // The arguments must outlive this object.
  Linker(LinkOwner owner, Peers* peers) : owner_(owner), peers_(peers) {}
  // Waits for the steps under way, and fails any later ones.
  void Stop();

  void Link(uint32_t game, const PlayerKey& guest, const PlayerKey& account,
            const std::string& account_id, Reply<LinkAnswer> reply);
  // Brings accounts up to date with what has arrived under their guests' ids since the link.
  void Carry(uint32_t game, const std::vector<GuestOfAccount>& guests, Writer::Waiter reply);
  // Replies with whether anything was held.
  void Delete(uint32_t game, const PlayerKey& key, Reply<bool> reply);
  // Replies with the player's other ids, guests first, each with a snapshot if `copy` is set.
  void Others(uint32_t game, const PlayerKey& key, bool copy,
              const Reply<std::vector<LinkAnswer>>& reply);
  // Answers a serialized LinkCall from another server.
  void AnswerPeer(const std::string& bytes, const Reply<std::string>& reply);

 private:
  // Has the owner of the call's key answer it.
  void Call(LinkCall call, Reply<LinkAnswer> reply);
  // Deletes each group once the one before it is gone.
  void DeleteInTurn(uint32_t game, std::vector<std::vector<PlayerKey>> groups, bool existed,
                    Reply<bool> reply);
  // Has the account adopt the guest's state, unless that has only the `entries` that it knows of.
  void ClaimAndAdopt(const LinkCall& claim, uint64_t entries, Reply<LinkAnswer> reply);

  LinkOwner owner_;

  Peers* const peers_;
  Mutex mutex_;
  CondVar answered_;
  size_t open_calls_ ABSL_GUARDED_BY(mutex_) = 0;
  bool stopped_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace playvane
