#include "client/sdk/c/host.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "client/sdk/c/guard.h"
#include "client/sdk/http_transport.h"

struct playvane_sink {
  std::vector<std::string> parts;
  bool failed = false;
};

namespace playvane::c {
namespace {

std::string BytesOf(const void* bytes, size_t size, const char* name) {
  const std::span<const char> items = ItemsOf(static_cast<const char*>(bytes), size, name);
  return {items.begin(), items.end()};
}

// The C view of a request, with the memory that the view points into.
class OwnedRequest : public playvane_http_request {
 public:
  OwnedRequest(sdk::HttpRequest request, std::function<void(sdk::HttpResponse)> done)
      : playvane_http_request{}, source_(std::move(request)), done_(std::move(done)) {
    for (const auto& [name, value] : source_.headers) {
      headers_.push_back({name.c_str(), value.c_str()});
    }
    static_cast<playvane_http_request&>(*this) = {
        source_.url.c_str(),
        headers_.data(),
        headers_.size(),
        source_.body.data(),
        source_.body.size(),
        static_cast<uint32_t>(std::clamp<int64_t>(source_.timeout.count(), 1, UINT32_MAX)),
        source_.ca_file.c_str()};
  }

  void Finish(sdk::HttpResponse response) const { done_(std::move(response)); }

 private:
  sdk::HttpRequest source_;
  std::function<void(sdk::HttpResponse)> done_;
  std::vector<playvane_header> headers_;
};

// In C only NULL is a success, so an empty cause is still a failure.
std::string CauseOf(const char* cause) {
  if (cause == nullptr) return {};
  return *cause == '\0' ? "the host gave no cause" : cause;
}

std::string CauseOf(const char* cause, const playvane_sink& sink) {
  return cause == nullptr && sink.failed ? "playvane_sink_put failed" : CauseOf(cause);
}

class HostDirectory final : public sdk::SpoolDirectory {
 public:
  // The host has opened it.
  HostDirectory(const playvane_files& files, void* context) : files_(files), context_(context) {}
  HostDirectory(const HostDirectory&) = delete;
  HostDirectory& operator=(const HostDirectory&) = delete;
  ~HostDirectory() override { files_.close(context_); }

  std::string List(std::vector<std::string>& names) override {
    playvane_sink sink;
    std::string error = CauseOf(files_.list(context_, &sink), sink);
    names.insert(names.end(), sink.parts.begin(), sink.parts.end());
    return error;
  }

  std::string Read(const std::string& name, std::string& bytes) override {
    playvane_sink sink;
    std::string error = CauseOf(files_.read(context_, name.c_str(), &sink), sink);
    for (const std::string& part : sink.parts) bytes += part;
    return error;
  }

  std::string Append(const std::string& name, std::string_view bytes) override {
    return CauseOf(files_.append(context_, name.c_str(), bytes.data(), bytes.size()));
  }

  std::string Sync(const std::string& name) override {
    return CauseOf(files_.sync(context_, name.c_str()));
  }

  std::string Remove(const std::string& name) override {
    return CauseOf(files_.remove(context_, name.c_str()));
  }

 private:
  const playvane_files files_;
  void* const context_;
};

sdk::OpenSpoolDirectory OpenerOf(const playvane_files& files, void* context) {
  Required(files.open, "files.open");
  Required(files.close, "files.close");
  Required(files.list, "files.list");
  Required(files.read, "files.read");
  Required(files.append, "files.append");
  Required(files.sync, "files.sync");
  Required(files.remove, "files.remove");
  return [files, context](const std::string& path, std::string& error) {
    error = CauseOf(files.open(context, path.c_str()));
    return error.empty() ? std::make_unique<HostDirectory>(files, context) : nullptr;
  };
}

void RunOnce(void* argument) {
  const std::unique_ptr<std::function<void()>> run(static_cast<std::function<void()>*>(argument));
  (*run)();
}

}  // namespace

void UseHost(const playvane_host& host, sdk::ClientOptions& options) {
  if (host.files != nullptr) options.open_spool_directory = OpenerOf(*host.files, host.context);
  if (host.no_thread) {
    options.start_thread = sdk::NoThread;
  } else if (host.start_thread != nullptr) {
    options.start_thread = [host](std::function<void()> run) {
      auto* const argument = new std::function<void()>(std::move(run));
      const bool started = host.start_thread(host.context, RunOnce, argument);
      if (!started) delete argument;
      return started;
    };
  }
}

std::unique_ptr<sdk::Transport> HostTransport(const playvane_host& host,
                                              const sdk::ClientOptions& options) {
  const auto post = [host](sdk::HttpRequest request, std::function<void(sdk::HttpResponse)> done) {
    host.post(host.context, new OwnedRequest(std::move(request), std::move(done)));
  };
  return sdk::MakeHttpTransport(options.server, post, options.access);
}

}  // namespace playvane::c

void playvane_http_finish(const playvane_http_request* request, int status,
                          const char* content_type, const void* body, size_t body_size) {
  namespace c = playvane::c;
  c::Guarded([&] {
    // If this throws, the call ends as one that the host abandoned.
    const std::unique_ptr<const c::OwnedRequest> owned(
        static_cast<const c::OwnedRequest*>(&c::Required(request, "request")));
    owned->Finish({status, c::TextOf(content_type), c::BytesOf(body, body_size, "body")});
    return true;
  });
}

bool playvane_sink_put(playvane_sink* sink, const void* bytes, size_t size) {
  namespace c = playvane::c;
  const bool put = c::Guarded([&] {
    c::Required(sink, "sink").parts.push_back(c::BytesOf(bytes, size, "bytes"));
    return true;
  });
  if (!put && sink != nullptr) sink->failed = true;
  return put;
}
