#pragma once

#include <vtb/reactor.hpp>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace vtb {

struct NetworkAddress {
    std::string host = "127.0.0.1";
    int port = 0;

    /// Reads "HOST:PORT", "[::1]:PORT", "PORT", or a bare host if there is a usual port. Without a host it is loopback.
    /// It looks up no name. Throws.
    static NetworkAddress parse(std::string_view text, int usualPort = 0);
    std::string text() const;
};

/// A socket, terminal or other descriptor with one peer, which it waits for and finds again by itself.
class Channel {
public:
    enum class Kind : std::uint8_t {
        TcpClient,  ///< Connects to `peer`.
        TcpServer,  ///< Listens at `local`. A second client waits until the first has gone.
        Udp,        ///< Binds `local` if `binds`. Sends to `peer`, or with no port there to whoever has sent last.
        Terminal,   ///< The serial device `path`.
        Pty,        ///< A new pseudo-terminal, with a symbolic link at `path`. Its peer is whoever has it open.
        Datagrams,  ///< The socket that `open` makes.
    };

    struct Options {
        Kind kind = Kind::TcpClient;
        NetworkAddress local;
        NetworkAddress peer;
        bool binds = true;
        std::string path;
        int baud = 115'200;
        std::string framing = "8N1";  ///< Data bits, parity (N, E, O, M or S) and stop bits.
        std::function<int()> open;    ///< Throws Error if it cannot.
        /// Sent before it closes for good, also by `sayLastWordsNow`.
        std::vector<std::string> lastWords;
    };

    /// Each is called on whichever thread serves the reactor, one at a time. None may throw or destroy the channel.
    struct Handlers {
        std::function<void()> opened;
        /// A datagram, or whatever piece of a stream has come.
        std::function<void(std::string_view bytes)> received;
        /// The peer has gone; or it cannot be reached, which is said once until it has been.
        std::function<void(const std::string& reason)> closed;
        /// Messages that `write` has taken will not leave; datagrams have found the system's buffer full.
        std::function<void(std::size_t unsent, std::size_t unreceived)> lost;
        /// The time that was given to `remindIn` is over.
        std::function<void()> reminded;
        /// It is about to say its last words. Until this returns true, or a second is over, it goes on being served.
        std::function<bool()> isWoundUp;
    };

    /// Throws, with the cure, if a device is missing or an address cannot be used. A peer that is absent is no error.
    Channel(Reactor& reactor, Options options, Handlers handlers);
    /// Finishes, without calling a handler.
    ~Channel();
    Channel(const Channel&) = delete;
    Channel& operator=(const Channel&) = delete;

    /// The port that it has bound, as after asking for 0.
    int port() const;
    /// Whether it has a peer.
    bool isOpen() const;
    /// False if there is no peer. What the system cannot take yet waits, in order. Beyond 16 MiB or 262,144 messages
    /// the caller waits too; a peer that then takes nothing for 10 s is dropped.
    bool write(std::string_view message);
    /// Parts from the peer, as after garbage, and waits for it anew.
    void drop(const std::string& reason);
    /// While it is suspended it has no peer, and takes none.
    void suspend(bool suspended);
    /// What is written from now on waits for that long, or until this is called again.
    void holdBack(std::chrono::milliseconds delay);
    /// A later call replaces an earlier one. It is forgotten if the peer goes.
    void remindIn(std::chrono::milliseconds delay);
    /// For `received`: this datagram makes no sense, so its sender does not become the peer.
    void disown();
    void setLastWords(std::vector<std::string> messages);
    /// Sends what waits for a second at most, and then its last words, for two more. Then it neither writes nor reads.
    /// False if a peer that was there has not taken them.
    bool finish();

    /// For a program that is about to die: every channel of the process tries once. Safe in a signal handler.
    static void sayLastWordsNow() noexcept;

    struct State;

private:
    std::unique_ptr<State> state_;
};

}  // namespace vtb
