#include "session.hpp"

namespace vtb::bridge {

std::unique_ptr<Channel> Session::makeChannel(const Channel::Options& options) {
    const auto posting = [this](auto handler) {
        return [this, handler](const auto&... arguments) {
            handler(arguments...);
            site_.inlet.post();
        };
    };
    return std::make_unique<Channel>(
        site_.reactor, options,
        Channel::Handlers{posting([this] { opened(); }), posting([this](std::string_view bytes) { take(bytes); }),
                          posting([this](const std::string& reason) {
                              closed();
                              showLink(false, reason);
                          }),
                          [this](std::size_t unsent, std::size_t unreceived) { countDrops(unsent + unreceived); },
                          posting([this] { reminded(); }), [this] { return isWoundUp(); }});
}

void Session::open() {
    site_.reactor.exclusively([this] { channel_ = makeChannel(site_.channel); });
}

bool Session::close() {
    bool isSafe = true;
    site_.reactor.exclusively([&] {
        if (channel_) isSafe = channel_->finish();
        channel_.reset();
    });
    return isSafe;
}

void Session::write(std::string_view message) {
    if (!channel_->write(message)) countDrops(1);
}

void Session::showLink(bool up, const std::string& reason) {
    if (up_.exchange(up) != up) site_.inlet.announce("showLink", up);
    if (!reason.empty()) site_.inlet.announce("warn", reason + "; the link is down until the peer is there");
}

void Session::reject(std::string_view reason) {
    constexpr int mostReasons = 3;
    if (channel_) channel_->disown();
    site_.inlet.count("countRejected");
    if (reasonsGiven_ >= mostReasons) return;
    ++reasonsGiven_;
    site_.inlet.announce("warn", "it rejects " + std::string(reason));
}

void Session::countDrops(std::size_t count) {
    site_.inlet.count("countDropped", static_cast<std::int64_t>(count));
    site_.inlet.post();
}

std::uint64_t readBigEndian(std::string_view bytes) {
    std::uint64_t number = 0;
    for (const char byte : bytes) number = (number << 8U) | static_cast<std::uint8_t>(byte);
    return number;
}

void appendBigEndian(std::string& out, std::uint64_t number, int size) {
    while (size-- > 0) out += static_cast<char>(size < 8 ? number >> (8 * size) : 0);
}

}  // namespace vtb::bridge
