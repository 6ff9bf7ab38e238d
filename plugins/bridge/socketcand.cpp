// The raw mode of socketcand's protocol, as its server and as a client.
#include "can_session.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

namespace vtb::bridge {
namespace {

using Words = std::vector<std::string_view>;

class Socketcand final : public CanSession {
public:
    Socketcand(Site given, const CanOptions& options)
        : CanSession(std::move(given)),
          serves_(site().channel.kind == Channel::Kind::TcpServer),
          bus_(options.channel) {
        if (bus_.empty() || bus_.find_first_of("<> \t\r\n") != std::string::npos)
            throw Error("'channel' must be one word, such as can0");
        for (const can::Frame& frame : options.safe) site().channel.lastWords.push_back(encode(frame, {}));
    }
    void send(const can::Frame& frame, Time end) override { write(encode(frame, end)); }

private:
    std::string encode(const can::Frame& frame, Time end) const {
        const std::string id = fmt::format("{:0{}X}", frame.id, frame.extended ? 8 : 3);
        if (serves_) {
            return fmt::format("< frame {} {}.{:06} {} >", id, end.ns / 1'000'000'000, end.ns / 1000 % 1'000'000,
                               hexOf(frame.data));
        }
        std::string text = fmt::format("< send {} {}", id, frame.data.size());
        for (const std::uint8_t byte : frame.data) text += fmt::format(" {:02X}", byte);
        return text + " >";
    }

    void opened() override {
        elements_ = {};
        confirmations_ = 0;
        if (serves_) channel().write("< hi >");
    }

    void take(std::string_view bytes) override {
        if (std::exchange(holdsBack_, false)) channel().holdBack({});
        elements_.take(bytes, ">", [this](std::string_view element, char /*end*/) {
            const std::size_t start = element.rfind('<');
            const Words words = start != std::string_view::npos ? split(element.substr(start + 1)) : Words();
            if (words.empty() || !trim(element.substr(0, start)).empty()) reject("text that is no socketcand element");
            if (words.empty() || (serves_ ? obey(words) : understand(words))) return;
            reject("a socketcand element that it does not know, or that is malformed");
            if (serves_) channel().write("< error unknown command >");
        });
    }

    bool obey(const Words& words) {
        if (words[0] == "send" && words.size() >= 3 && readHex(words[2]) == words.size() - 3) return takeFrame(words);
        if (words[0] == "echo") return channel().write("< echo >");
        if (words[0] != "open" && words[0] != "rawmode" && words[0] != "bcmmode") return false;
        channel().write("< ok >");
        // python-can fails if it reads a frame together with that answer.
        holdsBack_ = words[0] == "rawmode";
        if (holdsBack_) channel().holdBack(std::chrono::milliseconds(200));
        showLink(holdsBack_);
        return true;
    }

    bool understand(const Words& words) {
        if (words[0] == "frame" && words.size() >= 3) return takeFrame(words);
        if (words[0] == "hi") return channel().write(fmt::format("< open {} >", bus_));
        if (words[0] == "ok") {
            ++confirmations_ == 1 ? void(channel().write("< rawmode >")) : showLink(true);
        } else if (words[0] == "error" && !isUp()) {
            channel().drop(fmt::format("the server refuses the bus '{}', which 'channel' names", bus_));
        } else if (const auto classes = words[0] == "error" && words.size() > 1 ? readHex(words[1]) : std::nullopt) {
            deliver(ErrorFrame{*classes & 0x1FFU});
        } else {
            return words[0] == "echo";
        }
        return true;
    }

    bool takeFrame(const Words& words) {
        const auto id = readHex(words[1]);
        if (!id) return false;
        can::Frame frame{.id = *id, .extended = words[1].size() == 8 || *id > 0x7FF};
        for (const std::string_view word : std::span(words).subspan(3)) {
            if (!readHexBytes(word.size() == 1 ? "0" + std::string(word) : std::string(word), frame.data)) return false;
        }
        deliver(frame);
        return true;
    }

    bool serves_;
    std::string bus_;
    Splitter elements_;
    int confirmations_ = 0;
    bool holdsBack_ = false;
};

}  // namespace

std::unique_ptr<CanSession> makeSocketcand(Site site, const CanOptions& options) {
    return std::make_unique<Socketcand>(std::move(site), options);
}

}  // namespace vtb::bridge
