// The C library without gRPC, with everything supplied by its host.
#include <playvane.h>

#include <map>
#include <memory>
#include <thread>

#include "gmock/gmock.h"
#include "town_server.h"

namespace playvane::sdk {
namespace {

constexpr uint32_t kPatienceMs = std::chrono::milliseconds(kPatience).count();

class CHostTest : public testing::Test {
 public:
  using CClient = std::unique_ptr<playvane_client, decltype(&playvane_client_free)>;
  using CUpdates = std::unique_ptr<playvane_updates, decltype(&playvane_updates_free)>;

  struct File {
    std::string bytes;
    size_t synced = 0;
  };

  static CHostTest& Of(void* context) { return *static_cast<CHostTest*>(context); }

  static void Post(void* context, const playvane_http_request* given) {
    HttpRequest request = {.url = given->url,
                           .body = {static_cast<const char*>(given->body), given->body_size},
                           .timeout = std::chrono::milliseconds(given->timeout_ms)};
    for (size_t i = 0; i < given->header_count; ++i) {
      request.headers.emplace_back(given->headers[i].name, given->headers[i].value);
    }
    Of(context).poster_ = std::this_thread::get_id();
    const HttpResponse response = Of(context).network_.Post(request);
    playvane_http_finish(given, response.status, response.content_type.c_str(),
                         response.body.data(), response.body.size());
  }

  CClient NewClient() {
    return {playvane_client_new_with_host(&options_, nullptr, &host_), playvane_client_free};
  }

  // Tracks actions in session s1, with play times from 0, and calls `then` after each.
  void Talk(const CClient& client, uint64_t count, const std::function<void(uint64_t)>& then = {}) {
    playvane_session* const session = playvane_session_new(client.get(), player_.c_str(), "s1");
    for (uint64_t n = 0; n < count; ++n) {
      const playvane_action action = {.type = "talk", .play_time_ms = &n};
      EXPECT_TRUE(playvane_track_action(client.get(), session, &action));
      if (then) then(n);
    }
    playvane_session_free(session);
  }

  const std::string player_ = testing::UnitTest::GetInstance()->current_test_info()->name();
  playvane_options options_ = {
      .server = TownUrl().c_str(), .game = "town", .answer_timeout_ms = kPatienceMs};
  playvane_host host_ = {.context = this, .post = Post};
  Network network_;
  std::thread::id poster_;
  std::thread thread_;
  std::map<std::string, File> files_;
  bool open_ = false;
  const playvane_http_request* held_ = nullptr;
  static const playvane_files kFiles;
};

// They live in the test's `files_`.
const playvane_files CHostTest::kFiles = {
    .open = [](void* context, const char* /*path*/) -> const char* {
      return std::exchange(Of(context).open_, true) ? "it is open already" : nullptr;
    },
    .close = [](void* context) { Of(context).open_ = false; },
    .list = [](void* context, playvane_sink* names) -> const char* {
      for (const auto& file : Of(context).files_) {
        playvane_sink_put(names, file.first.data(), file.first.size());
      }
      return nullptr;
    },
    .read = [](void* context, const char* name, playvane_sink* bytes) -> const char* {
      for (const char& byte : Of(context).files_[name].bytes) playvane_sink_put(bytes, &byte, 1);
      return nullptr;
    },
    .append = [](void* context, const char* name, const void* bytes, size_t size) -> const char* {
      Of(context).files_[name].bytes.append(static_cast<const char*>(bytes), size);
      return nullptr;
    },
    .sync = [](void* context, const char* name) -> const char* {
      File& file = Of(context).files_[name];
      file.synced = file.bytes.size();
      return nullptr;
    },
    .remove = [](void* context, const char* name) -> const char* {
      Of(context).files_.erase(name);
      return nullptr;
    }};

TEST_F(CHostTest, NamesWhatIsMissing) {
  EXPECT_EQ(playvane_client_new(&options_), nullptr);
  EXPECT_THAT(playvane_last_error(), testing::HasSubstr("no gRPC"));
  EXPECT_EQ(playvane_client_new_with_host(&options_, nullptr, nullptr), nullptr);
  EXPECT_STREQ(playvane_last_error(), "host is NULL");
  playvane_files files = kFiles;
  files.sync = nullptr;
  host_.files = &files;
  EXPECT_EQ(NewClient(), nullptr);
  EXPECT_STREQ(playvane_last_error(), "files.sync is NULL");
  options_.server = "127.0.0.1:1,127.0.0.1:2";
  EXPECT_EQ(NewClient(), nullptr);
  EXPECT_THAT(playvane_last_error(), testing::HasSubstr("server address 1 of 2"));
}

TEST_F(CHostTest, AnswersThroughTheHostsHttpOnTheHostsThread) {
  host_.start_thread = [](void* context, void (*run)(void*), void* argument) {
    Of(context).thread_ = std::thread(run, argument);
    return true;
  };
  CClient client = NewClient();
  Talk(client, 4);
  playvane_get_player(client.get(), player_.c_str());
  const CUpdates updates(playvane_poll(client.get(), kPatienceMs), playvane_updates_free);
  client.reset();
  EXPECT_EQ(poster_, thread_.get_id());
  thread_.join();
  ASSERT_EQ(updates->player_count, 1);
  EXPECT_EQ(updates->players[0].action_count, 4);
}

TEST_F(CHostTest, GoesOnWithoutAThreadThatDidNotStart) {
  host_.start_thread = [](void*, void (*)(void*), void*) { return false; };
  const CClient client = NewClient();
  Talk(client, 2);
  EXPECT_TRUE(playvane_flush(client.get(), kPatienceMs));
  EXPECT_EQ(poster_, std::this_thread::get_id());
}

TEST_F(CHostTest, AResponseMayComeAfterItsClientIsGone) {
  host_.no_thread = true;
  host_.post = [](void* context, const playvane_http_request* request) {
    Of(context).held_ = request;
  };
  CClient client = NewClient();
  playvane_get_player(client.get(), "p1");
  playvane_updates_free(playvane_poll(client.get(), 0));
  client.reset();
  ASSERT_NE(held_, nullptr);
  EXPECT_THAT(held_->url, testing::StartsWith(TownUrl()));
  playvane_http_finish(held_, 0, nullptr, nullptr, 0);
}

TEST_F(CHostTest, WhatWasFlushedToTheHostsFilesSurvivesAPowerCut) {
  host_.no_thread = true;
  host_.files = &kFiles;
  options_.spool_directory = "save:/playvane";
  network_.Set(Network::State::kDown);
  CClient client = NewClient();
  Talk(client, 5, [&](uint64_t n) {
    if (n < 3) {
      EXPECT_TRUE(playvane_flush_to_spool(client.get(), kPatienceMs));
    } else {
      EXPECT_FALSE(playvane_flush(client.get(), 0));
    }
  });
  std::map<std::string, File> at_the_cut = files_;
  ASSERT_EQ(at_the_cut.size(), 1);
  File& file = at_the_cut.begin()->second;
  EXPECT_LT(file.synced, file.bytes.size());
  file.bytes.resize(file.synced);
  playvane_shutdown(client.get(), 0);
  EXPECT_FALSE(open_);

  files_ = at_the_cut;
  network_.Set(Network::State::kUp);
  client = NewClient();
  ASSERT_TRUE(playvane_flush(client.get(), kPatienceMs));
  EXPECT_EQ(StoredTimes(player_, "s1"), Count(3));
  EXPECT_TRUE(files_.empty());
}

TEST_F(CHostTest, AFailedSyncPromisesNothing) {
  playvane_files files = kFiles;
  files.sync = [](void*, const char*) { return "the card was pulled out"; };
  host_.no_thread = true;
  host_.files = &files;
  options_.spool_directory = "save:/playvane";
  network_.Set(Network::State::kDown);
  const CClient client = NewClient();
  Talk(client, 1);
  EXPECT_FALSE(playvane_flush_to_spool(client.get(), 0));
  const CUpdates updates(playvane_poll(client.get(), 0), playvane_updates_free);
  std::string messages;
  for (size_t i = 0; i < updates->problem_count; ++i) messages += updates->problems[i].message;
  EXPECT_THAT(messages, testing::HasSubstr("cannot be synced: the card was pulled out"));
  network_.Set(Network::State::kUp);
  EXPECT_TRUE(playvane_flush_to_spool(client.get(), kPatienceMs));
}

}  // namespace
}  // namespace playvane::sdk
