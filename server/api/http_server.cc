#include "server/api/http_server.h"

#include <chrono>
#include <deque>
#include <optional>
#include <thread>
#include <unordered_set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "boost/asio/executor_work_guard.hpp"
#include "boost/asio/io_context.hpp"
#include "boost/asio/ip/tcp.hpp"
#include "boost/asio/post.hpp"
#include "boost/asio/steady_timer.hpp"
#include "boost/asio/write.hpp"
#include "boost/beast/core/flat_buffer.hpp"
#include "boost/beast/http/parser.hpp"
#include "boost/beast/http/read.hpp"
#include "boost/beast/http/string_body.hpp"
#include "boost/beast/http/write.hpp"
#include "server/api/connect.h"
#include "server/api/limits.h"
#include "server/engine/limits.h"

namespace playvane {
namespace {

namespace asio = ::boost::asio;
namespace http = ::boost::beast::http;
using ::boost::asio::ip::tcp;
using ::boost::system::error_code;
using AsioExecutor = asio::io_context::executor_type;
using HttpSocket = asio::basic_stream_socket<tcp, AsioExecutor>;

// Beast reads no more at once than its buffer has room for, which is 512 bytes by default.
constexpr size_t kHttpReadBytes = size_t{16} << 10;
// How long a refused client may go on sending. Closing on unread input would reset the connection,
// and the client would see that in place of the reason.
constexpr std::chrono::seconds kHttpLinger{5};
// Accepting fails when descriptors run out, and retrying at once would spin.
constexpr std::chrono::milliseconds kAcceptPause{100};

absl::string_view FromBeast(boost::beast::string_view text) { return {text.data(), text.size()}; }

absl::Status ReadFailure(error_code error) {
  if (error == http::error::body_limit) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the request is over the limit of ", limits::kRequestBytes, " bytes"));
  }
  if (error == http::error::header_limit || error == http::error::buffer_overflow) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the headers are over the limit of ", limits::kHttpHeaderBytes, " bytes"));
  }
  return absl::InvalidArgumentError("not an HTTP/1.1 request: " + error.message());
}

}  // namespace

class HttpConnection;

// One thread and its connections, which no other thread touches.
class HttpLoop {
 public:
  explicit HttpLoop(const HttpHandler& handler) : handler_(handler) {}
  // Call Stop first. Waits for the last response.
  ~HttpLoop() { thread_.join(); }

  // These are thread-safe.
  AsioExecutor executor() const { return io_->get_executor(); }
  void Adopt(HttpSocket socket);
  void Stop() { io_->stop(); }

 private:
  friend class HttpConnection;

  void Run();

  const HttpHandler& handler_;
  // Shared with responders: one may still be inside post() when its response has been sent.
  const std::shared_ptr<asio::io_context> io_ = std::make_shared<asio::io_context>(1);
  std::unordered_set<HttpConnection*> connections_;
  bool draining_ = false;
  std::thread thread_{[this] { Run(); }};
};

// Reads a request, waits for its response, writes it, and repeats. Its pending operation owns it.
class HttpConnection : public std::enable_shared_from_this<HttpConnection> {
 public:
  HttpConnection(HttpLoop& loop, HttpSocket socket) : loop_(loop), socket_(std::move(socket)) {
    loop_.connections_.insert(this);
    buffer_.reserve(kHttpReadBytes);
    error_code ignored;
    socket_.set_option(tcp::no_delay(true), ignored);
  }
  ~HttpConnection() { loop_.connections_.erase(this); }

  void ReadRequest() {
    if (loop_.draining_) return;
    parser_.emplace();
    parser_->header_limit(limits::kHttpHeaderBytes);
    parser_->body_limit(limits::kRequestBytes);
    CloseAfter(limits::kHttpTimeout);
    http::async_read_header(socket_, buffer_, *parser_, Then(&HttpConnection::OnHeader));
  }

  void CloseUnlessAnswering() {
    if (!answering_) Close();
  }

  void Close() {
    error_code ignored;
    socket_.close(ignored);
  }

 private:
  // One type for every completion handler, so that Beast's templates are compiled once.
  struct Continuation {
    std::shared_ptr<HttpConnection> connection;
    void (HttpConnection::*step)(error_code);
    void operator()(error_code error, size_t /*bytes*/) const { (*connection.*step)(error); }
  };

  Continuation Then(void (HttpConnection::*step)(error_code)) { return {shared_from_this(), step}; }

  void CloseAfter(std::chrono::seconds timeout) {
    timer_.expires_after(timeout);
    timer_.async_wait([weak = weak_from_this()](error_code error) {
      if (error) return;
      if (const auto connection = weak.lock()) connection->Close();
    });
  }

  void OnHeader(error_code error) {
    if (error || parser_->is_done()) return OnRequest(error);
    const auto& request = parser_->get();
    if (request.version() < 11 ||
        !boost::beast::iequals(request[http::field::expect], "100-continue")) {
      return ReadBody({});
    }
    static constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";
    asio::async_write(socket_, asio::buffer(kContinue.data(), kContinue.size()),
                      Then(&HttpConnection::ReadBody));
  }

  void ReadBody(error_code error) {
    if (!error) http::async_read(socket_, buffer_, *parser_, Then(&HttpConnection::OnRequest));
  }

  void OnRequest(error_code error) {
    const bool malformed = error.category() == make_error_code(http::error::bad_method).category();
    if (error == http::error::end_of_stream || (error && !malformed)) return;
    answering_ = true;
    if (error) return Write(ConnectError(ReadFailure(error)), /*keep_alive=*/false);

    auto& message = parser_->get();
    const absl::string_view target = FromBeast(message.target());
    HttpRequest request{.method = FromBeast(message.method_string()),
                        .path = target.substr(0, target.find('?')),
                        .body = std::move(message.body())};
    for (const auto& field : message) {
      request.headers.emplace_back(FromBeast(field.name_string()), FromBeast(field.value()));
    }
    // The responder holds no reference, or the connection could be destroyed on another thread.
    awaiting_handler_ = shared_from_this();
    loop_.handler_(std::move(request),
                   [this, io = loop_.io_](std::function<HttpResponse()> render) {
                     asio::post(*io, [this, render = std::move(render)] {
                       const auto self = std::move(awaiting_handler_);
                       Write(render(), parser_->keep_alive() && !loop_.draining_);
                     });
                   });
  }

  void Write(HttpResponse response, bool keep_alive) {
    response_ = {};
    response_.version(parser_->get().version());
    response_.result(response.status);
    response_.set(http::field::content_type, response.content_type);
    response_.set("X-Content-Type-Options", "nosniff");
    for (const auto& [name, value] : response.headers) response_.set(name, value);
    response_.keep_alive(keep_alive);
    response_.content_length(response.body.size());
    if (parser_->get().method() != http::verb::head) response_.body() = std::move(response.body);
    CloseAfter(limits::kHttpTimeout);
    http::async_write(socket_, response_, Then(&HttpConnection::OnWritten));
  }

  void OnWritten(error_code error) {
    answering_ = false;
    if (error || loop_.draining_) return;
    if (response_.keep_alive()) return ReadRequest();
    socket_.shutdown(tcp::socket::shutdown_send, error);
    CloseAfter(kHttpLinger);
    buffer_.clear();
    DiscardInput(error);
  }

  void DiscardInput(error_code error) {
    if (error) return;
    socket_.async_read_some(buffer_.prepare(kHttpReadBytes), Then(&HttpConnection::DiscardInput));
  }

  HttpLoop& loop_;
  // Keeps the loop running while the handler has the request.
  asio::executor_work_guard<AsioExecutor> work_{loop_.executor()};
  HttpSocket socket_;
  asio::steady_timer timer_{loop_.executor()};
  boost::beast::flat_buffer buffer_{2 * limits::kHttpHeaderBytes};
  std::optional<http::request_parser<http::string_body>> parser_;
  http::response<http::string_body> response_;
  std::shared_ptr<HttpConnection> awaiting_handler_;
  bool answering_ = false;
};

void HttpLoop::Adopt(HttpSocket socket) {
  asio::post(*io_, [this, socket = std::move(socket)]() mutable {
    std::make_shared<HttpConnection>(*this, std::move(socket))->ReadRequest();
  });
}

void HttpLoop::Run() {
  asio::executor_work_guard<AsioExecutor> until_stopped(executor());
  io_->run();
  until_stopped.reset();

  draining_ = true;
  for (HttpConnection* connection : connections_) connection->CloseUnlessAnswering();
  io_->restart();
  io_->run_for(limits::kShutdownGrace);

  for (HttpConnection* connection : connections_) connection->Close();
  io_->restart();
  io_->run();
}

struct HttpServer::Parts {
  error_code Listen(const ListenAddress& address) {
    error_code error;
    const tcp::endpoint endpoint(asio::ip::make_address(address.ip, error), address.port);
    if (!error) acceptor.open(endpoint.protocol(), error);
    if (!error) acceptor.set_option(tcp::acceptor::reuse_address(true), error);
    if (!error) acceptor.bind(endpoint, error);
    if (!error) acceptor.listen(tcp::acceptor::max_listen_connections, error);
    return error;
  }

  void Accept() {
    HttpLoop& loop = loops[accepted++ % loops.size()];
    acceptor.async_accept(loop.executor(), [this, &loop](error_code error, HttpSocket socket) {
      if (error == asio::error::operation_aborted) return;
      if (error) {
        std::this_thread::sleep_for(kAcceptPause);
      } else {
        loop.Adopt(std::move(socket));
      }
      if (acceptor.is_open()) Accept();
    });
  }

  HttpHandler handler;
  std::deque<HttpLoop> loops;
  // Accepting has its own thread, so that a busy loop delays only its own connections.
  asio::io_context io{1};
  tcp::acceptor acceptor{io};
  size_t accepted = 0;
  std::thread thread;
};

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const ListenAddress& address,
                                                              HttpHandler handler,
                                                              unsigned threads) {
  auto parts = std::make_unique<Parts>();
  if (const error_code error = parts->Listen(address)) {
    return CannotListen(address, error.message());
  }
  const ListenAddress bound{address.ip, parts->acceptor.local_endpoint().port()};
  parts->handler = std::move(handler);
  for (unsigned i = 0; i < threads; ++i) parts->loops.emplace_back(parts->handler);
  parts->Accept();
  parts->thread = std::thread([&io = parts->io] { io.run(); });
  return std::unique_ptr<HttpServer>(new HttpServer(bound, std::move(parts)));
}

HttpServer::HttpServer(ListenAddress address, std::unique_ptr<Parts> parts)
    : address_(std::move(address)), parts_(std::move(parts)) {}

HttpServer::~HttpServer() {
  asio::post(parts_->io, [this] {
    error_code ignored;
    parts_->acceptor.close(ignored);
  });
  parts_->thread.join();
  // All at once, so that the loops share one grace period.
  for (HttpLoop& loop : parts_->loops) loop.Stop();
}

}  // namespace playvane
