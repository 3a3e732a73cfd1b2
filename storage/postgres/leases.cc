#include "storage/postgres/leases.h"

#include "base/try.h"
#include "storage/postgres/schema.h"
#include "storage/sql_rows.h"

namespace playvane {
namespace {

#define LEASE_END "clock_timestamp() + $2 * interval '1 millisecond'"
#define OPEN_TO_SERVER \
  "partition = ANY ($2) AND (owner = $1 OR NOT EXISTS (SELECT FROM servers WHERE id = owner))"

void ReadLease(PostgresRow& in, std::vector<LeaseRow>& leases) {
  LeaseRow& lease = leases.emplace_back();
  in.Read(lease.partition, lease.owner, lease.epoch);
}

}  // namespace

PostgresLeases::PostgresLeases(const std::string& url, absl::Duration lease)
    : lease_(lease),
      renewals_({url, "playvane leases", stall_limit(), stall_limit()}, 1),
      moves_({url, "playvane leases", stall_limit(), lease}, 1) {}

absl::StatusOr<std::string> PostgresLeases::LocalIp() {
  std::string ip;
  PV_TRY(renewals_.With([&](PostgresConnection& db) {
    ip = db.LocalIp();
    return absl::OkStatus();
  }));
  return ip;
}

void PostgresLeases::Disconnect() { moves_.Disconnect(); }

absl::StatusOr<int64_t> PostgresLeases::Join(const ServerRow& server) {
  int64_t id = 0;
  PV_TRY(renewals_.With([&](PostgresConnection& db) {
    // The schema may have been replaced or upgraded while this server was away.
    PV_ASSIGN(const Layout found, CurrentPostgresLayout(db));
    if (found != layout()) {
      return absl::FailedPreconditionError(
          "the database is not the one that this server started on: restart the server");
    }
    token_ = server.token;
    joined_incarnation_ = db.incarnation();
    moves_.Pin(db.incarnation());
    Pin(db.incarnation());
    PV_TRY(JoinEra(db));
    db.Queue(
        "INSERT INTO servers (address, expires, certificate, token, leaving, format) "
        "SELECT encode($1, 'escape'), " LEASE_END
        ", $3, $4, $5 = 1, format FROM layout RETURNING id",
        server.address, absl::ToInt64Milliseconds(lease_), server.certificate, server.token,
        server.leaving);
    return db.Finish([&](PostgresRow& row) { row.Read(id); });
  }));
  return id;
}

absl::Status PostgresLeases::JoinEra(PostgresConnection& db) {
  // A failover or a restored base backup is another run of PostgreSQL, and a restored dump gives
  // the layout's row another transaction id. Nobody commits after either without joining first.
  db.Queue(
      "INSERT INTO eras SELECT greatest((extract(epoch FROM clock_timestamp()) * 1e6)::bigint, "
      "(SELECT max(id) + 1 FROM eras)), (SELECT max(last_cursor) FROM progress), "
      "convert_to($1 || '/' || xmin, 'UTF8') FROM layout ON CONFLICT (origin) DO NOTHING",
      db.incarnation());
  db.Queue(ERAS);
  std::vector<EraRow> eras;
  PV_TRY(db.Finish([&](PostgresRow& row) { ReadRow(row, eras.emplace_back()); }));
  const MutexLock lock(eras_mutex_);
  eras_ = std::make_shared<const std::vector<EraRow>>(std::move(eras));
  return absl::OkStatus();
}

std::shared_ptr<const std::vector<EraRow>> PostgresLeases::Eras() {
  const MutexLock lock(eras_mutex_);
  return eras_;
}

absl::StatusOr<Roster> PostgresLeases::Renew(int64_t server, bool leaving) {
  Roster roster;
  PV_TRY(renewals_.With([&](PostgresConnection& db) {
    if (db.incarnation() != joined_incarnation_) return StrikeOff(db, server);
    // A late renewal and the striking off contend for one row, so only one of them happens.
    db.Queue("UPDATE servers SET expires = " LEASE_END ", leaving = $3 = 1 WHERE id = $1", server,
             absl::ToInt64Milliseconds(lease_), leaving);
    db.Queue(
        "DELETE FROM servers WHERE id = ANY (ARRAY("
        "SELECT id FROM servers WHERE expires < clock_timestamp() FOR UPDATE SKIP LOCKED))");
    db.Queue(
        "SELECT partition, (SELECT id FROM servers WHERE id = owner), epoch FROM leases "
        "ORDER BY partition");
    db.Queue("SELECT id, address, certificate, token, leaving FROM servers ORDER BY id");
    return db.Finish([&](PostgresRow& row) {
      if (row.statement() == 2) return ReadLease(row, roster.leases);
      ServerRow& peer = roster.servers.emplace_back();
      row.Read(peer.id, peer.address, peer.certificate, peer.token, peer.leaving);
    });
  }));
  return roster;
}

Store::Rows<LeaseRow> PostgresLeases::Take(int64_t server, const Partitions& partitions) {
  std::vector<LeaseRow> taken;
  PV_TRY(moves_.With([&](PostgresConnection& db) {
    // No timeout covers a client that stops in the middle of sending a batch. These locks are
    // those of `hold`.
    db.Queue(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = current_user AND "
        "application_name = encode($3, 'escape') AND datname = current_database() AND pid IN "
        "(SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 2 AND classid = "
        "1349277295 AND "
        "objid::bigint IN (SELECT partition FROM leases WHERE " OPEN_TO_SERVER "))",
        server, ArrayOf(partitions), kPostgresWriter);
    db.Queue("UPDATE leases SET owner = $1, epoch = epoch + 1 WHERE " OPEN_TO_SERVER
             " AND EXISTS (SELECT FROM servers WHERE id = $1) RETURNING partition, owner, epoch",
             server, ArrayOf(partitions));
    return db.Finish([&](PostgresRow& row) {
      if (row.statement() == 1) ReadLease(row, taken);
    });
  }));
  return taken;
}

absl::Status PostgresLeases::Hand(const std::vector<LeaseRow>& leases) {
  return moves_.Query(
      "UPDATE leases l SET owner = h.owner, epoch = l.epoch + 1 FROM unnest($1, $2, $3) "
      "h (partition, owner, epoch) WHERE l.partition = h.partition AND l.epoch = h.epoch",
      [](PostgresRow& /*row*/) {}, ArrayOf(leases, &LeaseRow::partition),
      ArrayOf(leases, &LeaseRow::owner), ArrayOf(leases, &LeaseRow::epoch));
}

absl::Status PostgresLeases::Leave(int64_t server) {
  return renewals_.With([&](PostgresConnection& db) { return StrikeOff(db, server); });
}

absl::Status PostgresLeases::StrikeOff(PostgresConnection& db, int64_t server) const {
  // A database that has gone back in time may have given the id to another server.
  db.Queue("DELETE FROM servers WHERE id = $1 AND token = $2", server, token_);
  return db.Finish();
}

}  // namespace playvane
