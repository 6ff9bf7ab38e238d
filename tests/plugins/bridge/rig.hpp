#pragma once

#include <simulate.hpp>

#include <vtb/pacer.hpp>

#include <sys/socket.h>

namespace vtb::test {

/// The bytes of "01 fe", and back.
std::string raw(std::string_view hex);
std::string hex(std::string_view bytes);

/// A descriptor of the test's own, which never blocks. Its sockets are all on loopback.
class Peer {
public:
    explicit Peer(int descriptor = -1) : descriptor_(descriptor) {}
    Peer(Peer&& other) noexcept { *this = std::move(other); }
    Peer& operator=(Peer&& other) noexcept;
    ~Peer();

    /// Bound to that port, or a free one. With SOCK_STREAM it listens. Not valid if the port is taken.
    static Peer bound(int type, int port = 0);
    /// Not valid if it is refused.
    static Peer connected(int port, int type = SOCK_STREAM);
    static Peer opened(const std::string& terminal);
    /// The master of a new pseudo-terminal, with a link to the other side.
    static Peer pty(const std::string& link);

    explicit operator bool() const { return descriptor_ >= 0; }
    int descriptor() const { return descriptor_; }
    int port() const;
    Peer accept() const;
    void aimAt(int port) const;
    void write(std::string_view bytes) const;
    /// All that has come and has not been taken.
    std::string& input();
    bool hasEnded();

private:
    int descriptor_ = -1;
    std::string input_;
    bool ended_ = false;
};

/// A paced simulation, which runs only while the test waits for something. A wait gives up after minutes, so that
/// nothing depends on how fast the machine is.
class Rig : public Scratch {
public:
    void start(const std::string& body);
    void runUntil(const std::function<bool()>& holds, const std::string& what);
    void runUntil(const std::string& path, double value);
    void runFor(Duration span) { simulation->runUntil(simulation->now() + span); }
    /// Runs until the peer has so many bytes, and takes them.
    std::string take(Peer& peer, std::size_t size);
    void expect(Peer& peer, const std::string& bytes) { CHECK(hex(take(peer, bytes.size())) == hex(bytes)); }
    Peer accept(const Peer& listener);
    Peer connect(const std::string& bridge, int type = SOCK_STREAM);
    /// One byte after the other, each read on its own as far as the test can see to that.
    void trickle(const Peer& peer, std::string_view bytes);
    void call(const std::string& path, const Value& argument = {});
    double at(const std::string& path) const;
    /// Finishes, and checks that the journal leads to the same hash, straight and by way of a rewind.
    void checkReplay();

    std::string log;
    std::optional<Document> document;
    std::optional<Simulation> simulation;

private:
    Listener listener_;
};

/// A CAN bus with the controller 'node', and the bridge 'b' with these attributes.
class CanRig : public Rig {
public:
    void start(const std::string& attributes, const std::string& more = {});
    /// Runs until 'node' has received so many frames, and takes them.
    Texts heard(std::size_t count);

private:
    Texts heard_;
    std::vector<Subscription> taps_;
};

}  // namespace vtb::test
