#include "server/cluster/plan.h"

#include <map>

namespace playvane {

std::vector<int64_t> PlanOwners(const Roster& roster) {
  std::vector<int64_t> owners(roster.leases.size());
  std::map<int64_t, size_t> room;
  for (const ServerRow& server : roster.servers) {
    if (!server.leaving) room[server.id] = 0;
  }
  if (room.empty()) return owners;
  // The odd ones go to the oldest servers, which have them already when another joins.
  size_t rank = 0;
  for (auto& [id, share] : room) {
    share = owners.size() / room.size() + (rank++ < owners.size() % room.size() ? 1 : 0);
  }
  for (const LeaseRow& lease : roster.leases) {
    const auto owner = room.find(lease.owner);
    if (owner == room.end() || owner->second == 0) continue;
    --owner->second;
    owners[lease.partition] = lease.owner;
  }
  auto heir = room.begin();
  for (int64_t& owner : owners) {
    if (owner != 0) continue;
    while (heir->second == 0) ++heir;
    --heir->second;
    owner = heir->first;
  }
  return owners;
}

}  // namespace playvane
