#include "rig.hpp"

#include <vtb/can/can.hpp>
#include <vtb/connector.hpp>

#include <fcntl.h>
#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

#include <filesystem>

namespace vtb::test {
namespace {

sockaddr_in loopbackAt(int port) {
    return {AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
}

Peer unblocked(int descriptor) {
    const int on = 1;
    fcntl(descriptor, F_SETFL, O_NONBLOCK);
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return Peer(descriptor);
}

}  // namespace

std::string raw(std::string_view hex) {
    const Bytes bytes = ValueFormat{&typeOf<Bytes>()}.parse(hex).as<Bytes>();
    return {bytes.begin(), bytes.end()};
}

std::string hex(std::string_view bytes) {
    return ValueFormat{&typeOf<Bytes>()}.format(Bytes(bytes.begin(), bytes.end()));
}

Peer& Peer::operator=(Peer&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    input_ = std::move(other.input_);
    ended_ = other.ended_;
    return *this;
}

Peer::~Peer() {
    if (descriptor_ >= 0) close(descriptor_);
}

Peer Peer::bound(int type, int port) {
    Peer peer = unblocked(socket(AF_INET, type | SOCK_CLOEXEC, 0));
    const sockaddr_in address = loopbackAt(port);
    if (bind(peer.descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return Peer();
    listen(peer.descriptor_, 4);
    return peer;
}

Peer Peer::connected(int port, int type) {
    const int made = socket(AF_INET, type | SOCK_CLOEXEC, 0);
    const sockaddr_in address = loopbackAt(port);
    const bool joined = ::connect(made, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
    Peer peer = unblocked(made);
    return joined ? std::move(peer) : Peer();
}

Peer Peer::opened(const std::string& terminal) {
    return Peer(open(terminal.c_str(), O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
}

Peer Peer::pty(const std::string& link) {
    Peer master(posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
    unlockpt(master.descriptor_);
    std::filesystem::create_symlink(ptsname(master.descriptor_), link);
    return master;
}

int Peer::port() const {
    sockaddr_in address{};
    socklen_t size = sizeof address;
    getsockname(descriptor_, reinterpret_cast<sockaddr*>(&address), &size);
    return ntohs(address.sin_port);
}

Peer Peer::accept() const {
    return unblocked(accept4(descriptor_, nullptr, nullptr, SOCK_CLOEXEC));
}

void Peer::aimAt(int port) const {
    const sockaddr_in address = loopbackAt(port);
    REQUIRE(::connect(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
}

void Peer::write(std::string_view bytes) const {
    do {
        pollfd room{descriptor_, POLLOUT, 0};
        poll(&room, 1, 100'000);
        ssize_t count = send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (count < 0 && errno == ENOTSOCK) count = ::write(descriptor_, bytes.data(), bytes.size());
        if (count < 0) return;
        bytes.remove_prefix(count);
    } while (!bytes.empty());
}

std::string& Peer::input() {
    std::array<char, 65'536> block;
    ssize_t count = 0;
    while ((count = read(descriptor_, block.data(), block.size())) > 0) input_.append(block.data(), count);
    ended_ = count == 0 || errno != EAGAIN;
    return input_;
}

bool Peer::hasEnded() {
    input();
    return ended_;
}

void Rig::start(const std::string& body) {
    document = Document::parse("<Model format='1' stop='1 h'>\n" + body + "<Pacing/></Model>", path("model.xml"));
    simulation.emplace(runtime(), *document);
    listener_ = simulation->onLog([this](const Diagnostic& message) { log += message.text() + "\n"; });
    simulation->keepJournal(path("journal"));
    simulation->start();
}

void Rig::runUntil(const std::function<bool()>& holds, const std::string& what) {
    const auto patience = std::chrono::steady_clock::now() + std::chrono::seconds(120);
    while (!holds()) {
        if (std::chrono::steady_clock::now() > patience) FAIL("it has waited in vain for ", what, "\n", log);
        runFor(1_ms);
    }
}

void Rig::runUntil(const std::string& path, double value) {
    runUntil([&] { return at(path) == value; }, fmt::format("{} to be {}", path, value));
}

std::string Rig::take(Peer& peer, std::size_t size) {
    runUntil([&] { return peer.input().size() >= size; }, fmt::format("{} bytes", size));
    std::string bytes = peer.input().substr(0, size);
    peer.input().erase(0, size);
    return bytes;
}

Peer Rig::accept(const Peer& listener) {
    Peer peer;
    runUntil([&] { return bool(peer = listener.accept()); }, "a connection");
    return peer;
}

Peer Rig::connect(const std::string& bridge, int type) {
    Peer peer;
    runUntil([&] { return bool(peer = Peer::connected(static_cast<int>(at(bridge + ":port")), type)); },
             "it to listen");
    return peer;
}

void Rig::trickle(const Peer& peer, std::string_view bytes) {
    for (const char& byte : bytes) {
        peer.write({&byte, 1});
        runFor(300_us);
    }
}

void Rig::call(const std::string& path, const Value& argument) {
    simulation->post(Command::call(path, argument), [](const CommandResult& result) { CHECK(result.error == ""); });
    runFor({});
}

double Rig::at(const std::string& path) const {
    const Value value = simulation->database().property(path).get();
    return value.kind() == Kind::Boolean ? static_cast<double>(value.as<bool>()) : value.as<double>();
}

void Rig::checkReplay() {
    const std::uint64_t hash = simulation->hash();
    const Time end = simulation->now();
    simulation->finish();
    Simulation replay(runtime(), *document);
    replay.replay(Journal::read(path("journal")));
    replay.keepHistory({.every = Duration{(end.ns / 7) + 1}});
    replay.runUntil(end);
    CHECK(replay.hash() == hash);
    replay.rewind(Time{end.ns / 2});
    replay.runUntil(end);
    CHECK(replay.hash() == hash);
}

void CanRig::start(const std::string& attributes, const std::string& more) {
    Rig::start(
        "<can.Bus name='bus' bitrate='500 kbit/s' dataBitrate='2 Mbit/s'/><can.Controller name='node' order='fifo'/>"
        "<bridge.Can name='b' " +
        attributes +
        "/><Connector name='wire' from='node:can' to='bus:nodes'/>"
        "<Connector from='b:can' to='bus:nodes'/>" +
        more);
    for (Wire& wire : static_cast<Connector*>(simulation->database().root().findChild("wire"))->wires()) {
        taps_.push_back(wire.tap([this](const Value& value) {
            const auto& message = value.as<can::Message>();
            if (message.type == can::Message::Type::Received) heard_.push_back(can::toString(message.frame));
        }));
    }
}

Texts CanRig::heard(std::size_t count) {
    runUntil([&] { return heard_.size() >= count; }, fmt::format("{} frames", count));
    return std::exchange(heard_, {});
}

}  // namespace vtb::test
