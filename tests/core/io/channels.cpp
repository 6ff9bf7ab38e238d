#include <support.hpp>

#include <vtb/channel.hpp>

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <thread>

using namespace vtb;
using namespace vtb::test;

namespace {

void awaitThat(const std::function<bool()>& holds) {
    for (int i = 0; i < 100'000 && !holds(); ++i) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    REQUIRE(holds());
}

}  // namespace

TEST_CASE("addresses are read as people write them, and are on loopback unless they name a host") {
    const auto read = [](const char* text) { return NetworkAddress::parse(text, 7).text(); };
    for (const char* text : {"80", ":80", " 127.0.0.1 : 80 ", "080"}) CHECK(read(text) == "127.0.0.1:80");
    CHECK(read("bench") == "bench:7");
    CHECK(read("10.0.0.2") == "10.0.0.2:7");
    CHECK(read("[::1]") == "[::1]:7");
    CHECK(read("[::1]:80") == "[::1]:80");
    for (const char* text : {"", "a:", "a:b", "a:-1", "65536", "::1", "tcp://a:80", "a b:80", "99999999999"})
        CHECK_ERROR(read(text), "is no address");
    CHECK_ERROR(NetworkAddress::parse("bench"), "is no address");
}

TEST_CASE("the reactor's own thread serves two channels, which find each other again") {
    Reactor reactor;
    std::atomic<int> opened = 0;
    std::atomic<std::size_t> received = 0;
    Channel server(
        reactor, {.kind = Channel::Kind::TcpServer},
        {.opened = [&] { ++opened; }, .received = [&](std::string_view bytes) { received += bytes.size(); }});
    Channel client(reactor, {.peer = {.port = server.port()}, .lastWords = {"bye"}}, {});
    awaitThat([&] { return opened == 1 && client.isOpen(); });
    // More than may wait, so that the writer has to.
    for (int i = 0; i < 40; ++i) CHECK(client.write(std::string(1'000'000, 'x')));
    awaitThat([&] { return received == 40'000'000; });
    server.drop("for the test");
    awaitThat([&] { return opened == 2 && client.isOpen(); });
    reactor.sayLastWords();
    CHECK(!client.write("more"));
    awaitThat([&] { return received == 40'000'003; });
}

TEST_CASE("last words overtake a backlog that the peer is too slow for") {
    std::array<int, 2> ends{};
    REQUIRE(socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends.data()) == 0);
    Reactor reactor;
    std::atomic<std::size_t> dropped = 0;
    Channel channel(reactor, {.kind = Channel::Kind::Datagrams, .open = [&] { return ends[0]; }, .lastWords = {"bye"}},
                    {.lost = [&](std::size_t unsent, std::size_t /*unreceived*/) { dropped += unsent; }});
    awaitThat([&] { return channel.isOpen(); });
    const std::size_t written = 5000;
    for (std::size_t i = 0; i < written; ++i) channel.write("data");
    std::size_t taken = 0;
    std::jthread peer([&] {
        awaitThat([&] { return dropped != 0; });
        for (std::array<char, 16> text{}; text.data() != std::string("bye"); ++taken) {
            text = {};
            awaitThat([&] { return text[0] != 0 || read(ends[1], text.data(), text.size()) > 0; });
        }
    });
    CHECK(channel.finish());
    peer.join();
    CHECK(taken + dropped == written + 1);
    close(ends[1]);
}

TEST_CASE("datagrams for which a device has no room wait in order, on the reactor's thread") {
    std::array<int, 2> ends{};
    REQUIRE(socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends.data()) == 0);
    Reactor reactor;
    Channel channel(reactor, {.kind = Channel::Kind::Datagrams, .open = [&] { return ends[0]; }}, {});
    awaitThat([&] { return channel.isOpen(); });
    for (int i = 0; i < 2000; ++i) channel.write(std::to_string(i));
    for (int i = 0; i < 2000; ++i) {
        std::array<char, 16> text{};
        awaitThat([&] { return text[0] != 0 || read(ends[1], text.data(), text.size()) > 0; });
        REQUIRE(text.data() == std::to_string(i));
    }
    close(ends[1]);
}
