#pragma once

// Only connection.cpp includes this.
#include "connection.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/beast/core/buffers_range.hpp>
#include <boost/beast/core/role.hpp>

#include <functional>
#include <optional>

namespace vtb::live {

/// TCP, with or without TLS. It erases the types of handlers and buffers, so that HTTP, WebSocket and TLS are each
/// compiled once. That is sound because one thread runs them all.
class Stream {
public:
    // NOLINTBEGIN(readability-identifier-naming): Asio names these
    using executor_type = Tcp::socket::executor_type;

    /// `tls` is null for plain TCP.
    Stream(Tcp::socket socket, asio::ssl::context* tls) : socket_(std::move(socket)) {
        if (tls != nullptr) tls_.emplace(socket_, *tls);
    }

    executor_type get_executor() { return socket_.get_executor(); }

    template <class Buffers, class Handler>
    void async_read_some(const Buffers& buffers, Handler&& handler) {
        asio::mutable_buffer first;
        for (const asio::mutable_buffer each : boost::beast::buffers_range_ref(buffers)) {
            if (first.size() == 0) first = each;
        }
        read(first, erase(std::forward<Handler>(handler)));
    }

    template <class Buffers, class Handler>
    void async_write_some(const Buffers& buffers, Handler&& handler) {
        std::vector<asio::const_buffer> list;
        for (const asio::const_buffer each : boost::beast::buffers_range_ref(buffers)) {
            if (each.size() != 0) list.push_back(each);
        }
        write(list, erase(std::forward<Handler>(handler)));
    }

    friend void beast_close_socket(Stream& stream) { stream.close(); }

    template <class Handler>
    friend void async_teardown(boost::beast::role_type /*role*/, Stream& stream, Handler&& handler) {
        stream.close();
        asio::post(stream.get_executor(),
                   [done = erase([call = std::forward<Handler>(handler)](Failure, std::size_t) mutable {
                        call(Failure());
                    })] { done({}, 0); });
    }
    // NOLINTEND(readability-identifier-naming)

    Tcp::socket& socket() { return socket_; }
    /// Null for plain TCP.
    SSL* tls() { return tls_ ? tls_->native_handle() : nullptr; }

    void shakeHands(asio::ssl::stream_base::handshake_type side, const std::function<void(Failure)>& done) {
        Failure ignored;
        socket_.set_option(Tcp::no_delay(true), ignored);  // NOLINT(bugprone-unused-return-value, cert-err33-c)
        tls_ ? tls_->async_handshake(side, done) : done({});
    }

    void close() {
        Failure ignored;
        socket_.close(ignored);  // NOLINT(bugprone-unused-return-value, cert-err33-c)
    }

private:
    using Done = std::function<void(Failure, std::size_t)>;

    template <class Handler>
    static Done erase(Handler&& handler) {
        return [held = std::make_shared<std::decay_t<Handler>>(std::forward<Handler>(handler))](
                   Failure failure, std::size_t count) { (*held)(failure, count); };
    }

    void read(asio::mutable_buffer buffer, Done done) {
        tls_ ? tls_->async_read_some(buffer, std::move(done)) : socket_.async_read_some(buffer, std::move(done));
    }

    void write(const std::vector<asio::const_buffer>& buffers, Done done) {
        tls_ ? tls_->async_write_some(buffers, std::move(done)) : socket_.async_write_some(buffers, std::move(done));
    }

    Tcp::socket socket_;
    std::optional<asio::ssl::stream<Tcp::socket&>> tls_;
};

}  // namespace vtb::live
