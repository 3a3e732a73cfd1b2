#include "server/engine/links/linker.h"

#include <algorithm>
#include <utility>

#include "server/engine/ask_each.h"
#include "server/engine/peers.h"

namespace playvane {
namespace {

using LinkKind = LinkCall::Kind;

template <typename Message>
std::string Packed(const Message& message) {
  std::string bytes;
  Archive(bytes).Save(message);
  return bytes;
}

template <typename Message>
absl::StatusOr<Message> Unpacked(const absl::StatusOr<std::string>& bytes) {
  if (!bytes.ok()) return bytes.status();
  ByteReader in(*bytes);
  Archive archive(in);
  Message message;
  archive(message);
  if (!in.ok()) return absl::InternalError("another server's message is damaged");
  return message;
}

}  // namespace

void Linker::Stop() {
  const MutexLock lock(mutex_);
  while (open_calls_ > 0) answered_.Wait(mutex_);
  stopped_ = true;
}

void Linker::Call(LinkCall call, Reply<LinkAnswer> reply) {
  MutexLock opening(mutex_);
  const bool stopped = stopped_;
  open_calls_ += stopped ? 0 : 1;
  opening.Unlock();
  if (stopped) return reply(absl::UnavailableError("the server is stopping"));
  const auto done = [this, reply = std::move(reply)](absl::StatusOr<LinkAnswer> answer) {
    reply(std::move(answer));
    const MutexLock lock(mutex_);
    if (--open_calls_ == 0) answered_.SignalAll();
  };
  if (peers_ == nullptr) return owner_.Answer(std::move(call), done);
  peers_->CallAboutLink(
      call.game, call.key, Packed(call),
      [done](const absl::StatusOr<std::string>& bytes) { done(Unpacked<LinkAnswer>(bytes)); });
}

void Linker::AnswerPeer(const std::string& bytes, const Reply<std::string>& reply) {
  absl::StatusOr<LinkCall> call = Unpacked<LinkCall>(bytes);
  if (!call.ok()) return reply(call.status());
  owner_.Answer(*std::move(call), [reply](const absl::StatusOr<LinkAnswer>& answer) {
    answer.ok() ? reply(Packed(*answer)) : reply(answer.status());
  });
}

void Linker::ClaimAndAdopt(const LinkCall& claim, uint64_t entries, Reply<LinkAnswer> reply) {
  Call(claim,
       [this, claim, entries, reply = std::move(reply)](const absl::StatusOr<LinkAnswer>& claimed) {
         if (!claimed.ok() || claimed->adoption.guest_entries == entries) return reply(claimed);
         const LinkCall adopt{LinkKind::kAdopt, claim.game, claim.change.other, claim.account_id,
                              claimed->adoption};
         Call(adopt, [this, claim, reply,
                      sent = adopt.change.guest_entries](absl::StatusOr<LinkAnswer> adopted) {
           if (adopted.ok()) adopted->adoption.guest_entries = sent;
           if (!absl::IsFailedPrecondition(adopted.status())) return reply(std::move(adopted));
           LinkCall release = claim;
           release.kind = LinkKind::kRelease;
           Call(release, [reply, adopted](const absl::StatusOr<LinkAnswer>& released) {
             reply(released.ok() ? adopted : released);
           });
         });
       });
}

void Linker::Link(uint32_t game, const PlayerKey& guest, const PlayerKey& account,
                  const std::string& account_id, Reply<LinkAnswer> reply) {
  const LinkCall claim{LinkKind::kClaim, game, guest, account_id, {.other = account}};
  ClaimAndAdopt(claim, 0,
                [this, claim, reply = std::move(reply)](const absl::StatusOr<LinkAnswer>& linked) {
                  if (!linked.ok()) return reply(linked);
                  // Again, to put the guest in the account's group, and for events that came before
                  // it existed.
                  const LinkCall again{LinkKind::kClaim,
                                       claim.game,
                                       claim.key,
                                       "",
                                       {.other = claim.change.other, .seed = linked->seed}};
                  ClaimAndAdopt(again, linked->adoption.guest_entries,
                                [linked, reply](const absl::StatusOr<LinkAnswer>& last) {
                                  reply(last.ok() ? linked : last);
                                });
                });
}

void Linker::Carry(uint32_t game, const std::vector<GuestOfAccount>& guests, Writer::Waiter reply) {
  AskEach<LinkAnswer>(
      guests.size(),
      [&](size_t i, Reply<LinkAnswer> answer) {
        ClaimAndAdopt({LinkKind::kClaim, game, guests[i].guest, "", {.other = guests[i].account}},
                      0, std::move(answer));
      },
      [reply = std::move(reply)](const std::vector<absl::StatusOr<LinkAnswer>>& answers) {
        // A resend does not help where the account is gone or damaged.
        for (const absl::StatusOr<LinkAnswer>& answer : answers) {
          if (absl::IsUnavailable(answer.status()) || absl::IsResourceExhausted(answer.status()))
            return reply(absl::UnavailableError(answer.status().message()));
          if (absl::IsDeadlineExceeded(answer.status()) || absl::IsCancelled(answer.status()))
            return reply(answer.status());
        }
        reply(absl::OkStatus());
      });
}

void Linker::Others(uint32_t game, const PlayerKey& key, bool copy,
                    const Reply<std::vector<LinkAnswer>>& reply) {
  const LinkKind kind = copy ? LinkKind::kCopy : LinkKind::kRead;
  // A link counts once both sides have it. A row that is damaged is taken to have none, so that it
  // does not stand in the way of a deletion.
  const auto with_guests = [this, game, key, kind, reply](absl::StatusOr<LinkAnswer> account) {
    if (!account.ok() && !absl::IsDataLoss(account.status())) return reply(account.status());
    if (!account.ok() || (std::erase(account->guests, key) == 0 && account->key != key))
      return reply(std::vector<LinkAnswer>());
    AskEach<LinkAnswer>(
        account->guests.size(),
        [&](size_t i, Reply<LinkAnswer> answer) {
          Call({kind, game, account->guests[i]}, std::move(answer));
        },
        [account = *account, key, reply](std::vector<absl::StatusOr<LinkAnswer>> guests) {
          std::vector<LinkAnswer> others;
          for (absl::StatusOr<LinkAnswer>& guest : guests) {
            if (!guest.ok() && !absl::IsDataLoss(guest.status())) return reply(guest.status());
            if (guest.ok() && guest->account == account.key) others.push_back(*std::move(guest));
          }
          if (account.key != key) others.push_back(account);
          reply(std::move(others));
        });
  };
  Call({LinkKind::kRead, game, key},
       [this, game, kind, with_guests](absl::StatusOr<LinkAnswer> own) {
         if (!own.ok() || own->account == PlayerKey()) return with_guests(std::move(own));
         Call({kind, game, own->account}, with_guests);
       });
}

void Linker::Delete(uint32_t game, const PlayerKey& key, Reply<bool> reply) {
  Others(game, key, /*copy=*/false,
         [this, game, key,
          reply = std::move(reply)](const absl::StatusOr<std::vector<LinkAnswer>>& others) {
           if (!others.ok()) return reply(others.status());
           // Guests, their account, and then the id that was named, so that after an error the same
           // call finds whatever is left.
           std::vector<std::vector<PlayerKey>> groups = {{}, {}, {key}};
           for (const LinkAnswer& other : *others)
             groups[other.account != PlayerKey() ? 0 : 1].push_back(other.key);
           DeleteInTurn(game, std::move(groups), false, reply);
         });
}

void Linker::DeleteInTurn(uint32_t game, std::vector<std::vector<PlayerKey>> groups, bool existed,
                          Reply<bool> reply) {
  if (groups.empty()) return reply(existed);
  const std::vector<PlayerKey> keys = std::move(groups.front());
  groups.erase(groups.begin());
  AskEach<LinkAnswer>(
      keys.size(),
      [&](size_t i, Reply<LinkAnswer> answer) {
        Call({LinkKind::kDelete, game, keys[i]}, std::move(answer));
      },
      [this, game, groups = std::move(groups), existed,
       reply = std::move(reply)](const std::vector<absl::StatusOr<LinkAnswer>>& answers) {
        bool any = existed;
        for (const absl::StatusOr<LinkAnswer>& answer : answers) {
          if (!answer.ok()) return reply(answer.status());
          any |= answer->exists;
        }
        DeleteInTurn(game, groups, any, reply);
      });
}

}  // namespace playvane
