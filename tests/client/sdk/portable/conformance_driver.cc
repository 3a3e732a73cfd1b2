// Drives the SDK over HTTP for tests/conformance, which describes the commands.
// Usage: conformance_driver [--no-thread] URL GAME QUEUE_LIMIT
#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

#include <array>
#include <atomic>
#include <iostream>
#include <map>
#include <mutex>
#include <sstream>
#include <thread>
#include <vector>

#include "client/sdk/client.h"
#include "client/sdk/examples/loopback_http.h"

namespace playvane::sdk {
namespace {

using std::chrono::milliseconds;

// What ClientOptions::max_queued_bytes gives for an action.
constexpr size_t kBytesPerEvent = 200;

std::vector<std::string> Split(const std::string& text, char separator) {
  std::vector<std::string> words;
  std::istringstream in(text);
  for (std::string word; std::getline(in, word, separator);) words.push_back(word);
  return words;
}

template <typename Item>
std::string Ids(const std::vector<Item>& items) {
  std::string ids;
  for (const Item& item : items) ids += (ids.empty() ? "" : ",") + item.id;
  return ids;
}

std::string OnOneLine(std::string text) {
  for (char& c : text) {
    if (c == '\t' || c == '\n' || c == '\r') c = ' ';
  }
  return text;
}

template <typename... Words>
void Print(const char* first, const Words&... words) {
  std::cout << first;
  ((std::cout << '\t' << words), ...);
  std::cout << std::endl;
}

const char* NameOf(Problem::Kind kind) {
  constexpr std::array kNames = {"retrying", "dropped", "rejected", "lost", "spool", "unknown"};
  return kNames.at(static_cast<size_t>(kind));
}

class Driver {
 public:
  Driver(const ClientOptions& options, const std::string& url)
      : client_(options, MakeHttpTransport(url, loopback::PostInBackground)) {}

  void Obey(std::string line) {
    const std::string bad = "<BAD>";
    for (size_t at = 0; (at = line.find(bad)) != std::string::npos;) {
      line.replace(at, bad.size(), "\xf0\x9f");
    }
    std::vector<std::string> words = Split(line, '\t');
    words.resize(5);
    const std::string& command = words[0];
    if (command == "session") {
      sessions_.insert_or_assign(words[1], client_.StartSession(words[2]));
    } else if (command == "action") {
      for (int left = std::stoi(words[4]); left > 0; --left) {
        client_.TrackAction(sessions_.at(words[1]), {words[2], words[3]});
      }
    } else if (command == "scene") {
      client_.TrackScene(sessions_.at(words[1]),
                         {words[2], Split(words[3], ','), Split(words[4], ',')});
    } else if (command == "metric") {
      client_.TrackMetric(sessions_.at(words[1]), {words[2], std::stod(words[3])});
    } else if (command == "end") {
      client_.EndSession(sessions_.at(words[1]));
    } else if (command == "decide") {
      const Session& session = sessions_.at(words[2]);
      const RequestId request = client_.Decide(session, words[3], Split(words[4], ','));
      names_[request] = words[1];
      deciding_.emplace(request, session);
    } else if (command == "rank") {
      const auto count = static_cast<uint32_t>(std::stoul(words[3]));
      names_[client_.Rank(sessions_.at(words[2]), {.count = count})] = words[1];
    } else if (command == "player") {
      names_[client_.GetPlayer(words[2])] = words[1];
    } else if (command == "link") {
      names_[client_.LinkPlayer(words[2], words[3])] = words[1];
    } else if (command == "key") {
      client_.SetKey(words[1]);
    } else if (command == "flush") {
      const bool flushed = client_.Flush(milliseconds(std::stoi(words[2])));
      PrintUpdates({});
      Print("flushed", words[1], flushed ? "true" : "false");
    } else if (command == "stats") {
      const Stats stats = client_.stats();
      PrintUpdates({});
      Print("stats", words[1], stats.queued, stats.accepted, stats.duplicates, stats.rejected,
            stats.dropped, stats.lost);
    } else {
      throw std::invalid_argument("unknown command: " + line);
    }
  }

  void PrintUpdates(milliseconds wait) {
    const Updates updates = client_.Poll(wait);
    for (const Problem& problem : updates.problems) {
      Print("problem", NameOf(problem.kind), problem.events, OnOneLine(problem.message));
    }
    for (const ShiftNotice& notice : updates.notices) {
      if (notice.kind == ShiftNotice::Kind::kRecoveryBegan) {
        Print("notice", notice.player_id, "began");
      } else {
        Print("notice", notice.player_id, "ended", notice.favorite);
      }
    }
    for (const Withdrawal& withdrawal : updates.withdrawals) {
      Print("withdraw", withdrawal.player_id, withdrawal.distraction);
    }
    for (const Decision& decision : updates.decisions) {
      client_.TrackScene(deciding_.at(decision.request), decision.SceneFor(decision.player_id));
      Print("decision", names_.at(decision.request), Ids(decision.place),
            OnOneLine(decision.error));
    }
    for (const Ranking& ranking : updates.rankings) {
      Print("ranking", names_.at(ranking.request), Ids(ranking.items), OnOneLine(ranking.error));
    }
    for (const PlayerModel& player : updates.players) {
      Print("player", names_.at(player.request), player.favorite, player.action_count,
            OnOneLine(player.error));
    }
    for (const LinkResult& link : updates.links) {
      Print("link", names_.at(link.request), OnOneLine(link.error));
    }
  }

 private:
  Client client_;
  std::map<std::string, Session> sessions_;
  std::map<RequestId, std::string> names_;
  std::map<RequestId, Session> deciding_;
};

void Drive(const std::vector<std::string>& arguments) {
  const auto last = arguments.end();
  ClientOptions options = {.game = last[-2],
                           .ingest_timeout = milliseconds(1000),
                           .min_backoff = milliseconds(20),
                           .max_backoff = milliseconds(200),
                           .answer_timeout = milliseconds(1000),
                           .shutdown_timeout = {},
                           .withdrawal_interval = milliseconds(100)};
  if (const size_t limit = std::stoul(last[-1])) options.max_queued_bytes = limit * kBytesPerEvent;
  if (arguments.front() == "--no-thread") options.start_thread = NoThread;
  Driver driver(options, last[-3]);

  std::mutex mutex;
  std::vector<std::string> lines;
  std::atomic<bool> ended = false;
  std::thread reader([&] {
    for (std::string line; std::getline(std::cin, line);) {
      const std::lock_guard lock(mutex);
      lines.push_back(line);
    }
    ended = true;
  });
  for (bool last_round = false; !last_round;) {
    last_round = ended;
    std::unique_lock lock(mutex);
    const std::vector<std::string> taken = std::exchange(lines, {});
    lock.unlock();
    for (const std::string& line : taken) driver.Obey(line);
    driver.PrintUpdates(milliseconds(2));
  }
  reader.join();
}

}  // namespace
}  // namespace playvane::sdk

int main(int argc, char** argv) {
  if (argc < 4) return 2;
#ifdef _WIN32
  _setmode(_fileno(stdout), _O_BINARY);
#endif
  // Otherwise the thread that reads would flush what the other writes.
  std::cin.tie(nullptr);
  playvane::sdk::Drive({argv + 1, argv + argc});
}
