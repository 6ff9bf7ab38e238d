#pragma once

#include <vtb/channel.hpp>

#include <sys/socket.h>

/// Opening what a Channel uses. Each descriptor is non-blocking, and each failure an Error that gives the cure.
namespace vtb {

struct SocketAddress {
    sockaddr_storage storage{};
    socklen_t size = 0;

    /// Prefers IPv4, unless `family` is given.
    static SocketAddress of(const NetworkAddress& address, int family = AF_UNSPEC);
    const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
    bool isLoopback() const;
};

int openSocket(const SocketAddress& address, int type);
int openBoundSocket(const SocketAddress& address, int type, const std::string& name);
int boundPort(int socket);
/// No delay for small writes, and a dead peer is noticed within seconds.
void tuneStream(int socket);
/// A large receive buffer, whose overflows are counted.
void tuneDatagrams(int socket);

int openTerminal(const Channel::Options& options);
/// Returns the master's side.
int openPty(const std::string& link);
std::string peerOfPty(int master);
void removePtyLink(int master, const std::string& link);

}  // namespace vtb
