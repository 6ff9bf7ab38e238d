#pragma once

#include "network.hpp"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>

#include <atomic>

/// One TCP connection of either side: HTTP, and then perhaps a WebSocket. It lives for as long as it has work.
namespace vtb::live {

namespace asio = boost::asio;
using Tcp = asio::ip::tcp;
using Failure = boost::system::error_code;

struct Counts {
    std::atomic<std::size_t> connections = 0;
    std::atomic<int> busy = 0;  ///< Sockets that are closing, and responses on their way.
};

/// What a connection runs over.
struct Transport {
    Tcp::socket socket;
    asio::ssl::context* tls;  ///< Null for plain TCP.
    Counts* counts;
};

void serveOver(Transport transport, const Listening& listening);
void fetchOver(Transport transport, const Url& url, Request request, const Respond& done);
void connectOver(Transport transport, const Url& url, const Headers& headers, SocketEvents events);

}  // namespace vtb::live
