#include "client/replay/curl_post.h"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <map>
#include <thread>

#include "base/check.h"
#include "base/mutex.h"

namespace playvane {
namespace {

// Far above the API's largest reply. It stops a server of another kind from filling the memory.
constexpr size_t kLargestHttpReply = size_t{256} << 20;
// The loop is also woken by each new request, and by libcurl's own timers.
constexpr int kLongestPollMs = 10'000;

// One request, from its start to its answer.
class CurlExchange {
 public:
  CurlExchange(sdk::HttpRequest request, std::function<void(sdk::HttpResponse)> done)
      : request_(std::move(request)), done_(std::move(done)) {
    PV_CHECK(handle_ != nullptr);
    for (const auto& [name, value] : request_.headers) {
      headers_ = curl_slist_append(headers_, (name + ": ").append(value).c_str());
    }
    // Otherwise a large request waits for leave to be sent.
    headers_ = curl_slist_append(headers_, "Expect:");
    curl_easy_setopt(handle_, CURLOPT_URL, request_.url.c_str());
    curl_easy_setopt(handle_, CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(handle_, CURLOPT_HTTPHEADER, headers_);
    curl_easy_setopt(handle_, CURLOPT_POSTFIELDSIZE_LARGE,
                     static_cast<curl_off_t>(request_.body.size()));
    curl_easy_setopt(handle_, CURLOPT_POSTFIELDS, request_.body.data());
    curl_easy_setopt(handle_, CURLOPT_TIMEOUT_MS, std::max<int64_t>(request_.timeout.count(), 1));
    curl_easy_setopt(handle_, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle_, CURLOPT_ERRORBUFFER, error_.data());
    curl_easy_setopt(handle_, CURLOPT_WRITEFUNCTION, &Receive);
    curl_easy_setopt(handle_, CURLOPT_WRITEDATA, &body_);
    // A proxy would see the key.
    if (!request_.url.starts_with("https://")) curl_easy_setopt(handle_, CURLOPT_PROXY, "");
    if (!request_.ca_file.empty()) {
      curl_easy_setopt(handle_, CURLOPT_CAINFO, request_.ca_file.c_str());
      curl_easy_setopt(handle_, CURLOPT_CAPATH, nullptr);
    }
  }
  CurlExchange(const CurlExchange&) = delete;
  CurlExchange& operator=(const CurlExchange&) = delete;
  ~CurlExchange() {
    curl_easy_cleanup(handle_);
    curl_slist_free_all(headers_);
  }

  CURL* handle() const { return handle_; }

  void Finish(CURLcode result) {
    if (result != CURLE_OK) {
      return done_({.body = error_[0] != 0 ? error_.data() : curl_easy_strerror(result)});
    }
    long status = 0;  // NOLINT(google-runtime-int): libcurl's type.
    char* type = nullptr;
    curl_easy_getinfo(handle_, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(handle_, CURLINFO_CONTENT_TYPE, &type);
    done_({static_cast<int>(status), type == nullptr ? "" : type, std::move(body_)});
  }

 private:
  static size_t Receive(char* bytes, size_t /*one*/, size_t count, void* into) {
    std::string& body = *static_cast<std::string*>(into);
    if (body.size() + count > kLargestHttpReply) return 0;
    body.append(bytes, count);
    return count;
  }

  const sdk::HttpRequest request_;
  const std::function<void(sdk::HttpResponse)> done_;
  CURL* const handle_ = curl_easy_init();
  curl_slist* headers_ = nullptr;
  std::array<char, CURL_ERROR_SIZE> error_{};
  std::string body_;
};

class CurlLoop {
 public:
  CurlLoop() { PV_CHECK(multi_ != nullptr); }
  ~CurlLoop() {
    {
      const MutexLock lock(mutex_);
      closing_ = true;
    }
    curl_multi_wakeup(multi_);
    thread_.join();
    curl_multi_cleanup(multi_);
  }

  void Start(std::unique_ptr<CurlExchange> exchange) {
    const MutexLock lock(mutex_);
    waiting_.push_back(std::move(exchange));
    curl_multi_wakeup(multi_);
  }

 private:
  // Returns false once the loop is to end.
  bool OpenWaiting() {
    const MutexLock lock(mutex_);
    for (std::unique_ptr<CurlExchange>& exchange : waiting_) {
      CURL* const handle = exchange->handle();
      curl_multi_add_handle(multi_, handle);
      open_[handle] = std::move(exchange);
    }
    waiting_.clear();
    return !closing_;
  }

  void Run() {
    while (OpenWaiting()) {
      int unused = 0;
      curl_multi_perform(multi_, &unused);
      while (const CURLMsg* ended = curl_multi_info_read(multi_, &unused)) {
        const CURLcode result = ended->data.result;
        const auto exchange = open_.extract(ended->easy_handle);
        curl_multi_remove_handle(multi_, exchange.key());
        exchange.mapped()->Finish(result);
      }
      curl_multi_poll(multi_, nullptr, 0, kLongestPollMs, nullptr);
    }
    for (const auto& [handle, exchange] : open_) curl_multi_remove_handle(multi_, handle);
    open_.clear();
  }

  CURLM* const multi_ = curl_multi_init();
  Mutex mutex_;
  std::vector<std::unique_ptr<CurlExchange>> waiting_ ABSL_GUARDED_BY(mutex_);
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;
  std::map<CURL*, std::unique_ptr<CurlExchange>> open_;  // Only `thread_` uses it.
  std::thread thread_{[this] { Run(); }};
};

}  // namespace

sdk::HttpPost MakeCurlPost() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  PV_CHECK(started == CURLE_OK);
  return [loop = std::make_shared<CurlLoop>()](sdk::HttpRequest request,
                                               std::function<void(sdk::HttpResponse)> done) {
    loop->Start(std::make_unique<CurlExchange>(std::move(request), std::move(done)));
  };
}

}  // namespace playvane
