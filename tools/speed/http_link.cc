#include <array>
#include <deque>

#include "absl/strings/str_cat.h"
#include "boost/asio/io_context.hpp"
#include "boost/asio/ip/tcp.hpp"
#include "boost/asio/write.hpp"
#include "boost/beast/core/flat_buffer.hpp"
#include "boost/beast/http/read.hpp"
#include "boost/beast/http/string_body.hpp"
#include "tools/speed/link.h"

namespace playvane::speed {
namespace {

using Tcp = boost::asio::ip::tcp;

// One blocking keep-alive connection. A failure to connect or send is reported by Read.
class HttpConnection {
 public:
  HttpConnection(boost::asio::io_context& context, const std::string& address)
      : address_(address), socket_(context) {
    const size_t colon = address.rfind(':');
    socket_.connect(Tcp::endpoint(boost::asio::ip::make_address_v4(address.substr(0, colon)),
                                  std::stoi(address.substr(colon + 1))),
                    error_);
    if (!error_) socket_.set_option(Tcp::no_delay(true), error_);
    // Beast reads only 512 bytes at a time into a buffer with no room.
    buffer_.reserve(size_t{64} << 10);
  }

  void Write(const char* verb, const std::string& path, const std::string& json) {
    const std::string head = absl::StrCat(
        verb, " ", path, " HTTP/1.1\r\nHost: ", address_,
        "\r\nContent-Type: application/json\r\nContent-Length: ", json.size(), "\r\n\r\n");
    if (!error_)
      boost::asio::write(socket_, std::array{boost::asio::buffer(head), boost::asio::buffer(json)},
                         error_);
  }

  // The body of a 200 response, valid until the next Read.
  absl::StatusOr<std::string_view> Read() {
    response_ = {};
    if (!error_) boost::beast::http::read(socket_, buffer_, response_, error_);
    if (error_)
      return absl::UnavailableError(absl::StrCat("HTTP to ", address_, ": ", error_.message()));
    if (response_.result_int() != 200) {
      return absl::UnknownError(
          absl::StrCat("HTTP ", response_.result_int(), ": ", response_.body()));
    }
    return std::string_view(response_.body());
  }

 private:
  std::string address_;
  Tcp::socket socket_;
  boost::system::error_code error_;
  boost::beast::flat_buffer buffer_;
  boost::beast::http::response<boost::beast::http::string_body> response_;
};

class JsonLanes : public Link {
 public:
  JsonLanes(const std::string& address, size_t lanes) {
    for (size_t i = 0; i < lanes; ++i) connections_.emplace_back(context_, address);
  }

  void Send(size_t lane, const char* method, const std::string& request) override {
    connections_[lane].Write("POST", method, request);
    waiting_.push_back(lane);
  }

  std::optional<Answer> Receive(Clock::time_point /*until*/) override {
    if (waiting_.empty()) return std::nullopt;
    const size_t lane = waiting_.front();
    waiting_.pop_front();
    return Answer{lane, connections_[lane].Read()};
  }

 private:
  boost::asio::io_context context_;
  std::deque<HttpConnection> connections_;
  std::deque<size_t> waiting_;
};

}  // namespace

std::unique_ptr<Link> JsonLink(const std::string& address, size_t lanes) {
  return std::make_unique<JsonLanes>(address, lanes);
}

absl::Status HttpGet(const std::string& address, const std::string& path) {
  boost::asio::io_context context;
  HttpConnection connection(context, address);
  connection.Write("GET", path, "");
  return connection.Read().status();
}

}  // namespace playvane::speed
