// The serial-line protocol of LAWICEL's adapters, with CANable's letters for FD.
#include "can_session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

namespace vtb::bridge {
namespace {

constexpr std::string_view frameLetters = "tTrRdDbB";

std::string lineOf(const can::Frame& frame) {
    const int kind = frame.bitRateSwitch ? 3 : frame.fd ? 2 : frame.remote ? 1 : 0;
    return fmt::format("{}{:0{}X}{:X}{}\r", frameLetters[(2 * kind) + (frame.extended ? 1 : 0)], frame.id,
                       frame.extended ? 8 : 3, std::min<int>(can::lengthCode(frame), frame.fd ? 15 : 8),
                       hexOf(frame.data));
}

std::optional<can::Frame> frameOf(std::string_view line) {
    static constexpr std::array<std::size_t, 16> lengths{0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 20, 24, 32, 48, 64};
    const std::size_t letter = frameLetters.find(line.front());
    can::Frame frame{
        .extended = letter % 2 != 0, .remote = letter / 2 == 1, .fd = letter >= 4, .bitRateSwitch = letter >= 6};
    const std::size_t digits = frame.extended ? 8 : 3;
    if (letter == std::string_view::npos || line.size() < digits + 2) return std::nullopt;
    const auto id = readHex(line.substr(1, digits));
    const auto code = readHex(line.substr(digits + 1, 1));
    if (!id || !code || (!frame.fd && *code > 8) || !readHexBytes(line.substr(digits + 2), frame.data))
        return std::nullopt;
    const std::size_t size = frame.remote ? 0 : lengths.at(*code);
    if (frame.data.size() != size && frame.data.size() != size + 2) return std::nullopt;  // a time stamp may follow
    frame.id = *id;
    frame.dlc = static_cast<std::uint8_t>(frame.remote ? *code : 0);
    frame.data.resize(size);
    return frame;
}

class Slcan : public CanSession {
public:
    Slcan(Site given, const CanOptions& options) : CanSession(std::move(given)) {
        for (const can::Frame& frame : options.safe) site().channel.lastWords.push_back(lineOf(frame));
    }
    void send(const can::Frame& frame, Time /*end*/) override { write(lineOf(frame)); }

protected:
    /// Any line but a frame. `refusal` is for one that ends in a bell.
    virtual void takeOther(std::string_view line, bool refusal) = 0;
    virtual void takeFrame(const can::Frame& frame) { deliver(frame); }
    void closed() override { lines_ = {}; }

private:
    void take(std::string_view bytes) final {
        lines_.take(bytes, "\r\n\a", [this](std::string_view line, char end) {
            if (line.empty() && end == '\n') return;
            const std::optional<can::Frame> frame = line.empty() ? std::nullopt : frameOf(line);
            frame ? takeFrame(*frame) : takeOther(line, end == '\a');
        });
    }

    Splitter lines_;
};

/// Plays the adapter, for a program that opens the pseudo-terminal or connects.
class SlcanAdapter final : public Slcan {
public:
    SlcanAdapter(Site given, const CanOptions& options)
        : Slcan(std::move(given), options), answers_(options.acknowledged) {}

private:
    void opened() override { sends_ = false; }

    void takeFrame(const can::Frame& frame) override {
        if (sends_) deliver(frame);
        if (!sends_) reject("a frame while the bus is not open for sending");
        if (!sends_ || answers_) channel().write(!sends_ ? "\a" : frame.extended ? "Z\r" : "z\r");
    }

    void takeOther(std::string_view line, bool /*refusal*/) override {
        const bool isSetting = line.size() > 1 &&
                               std::string_view("SsYMmZXWUQA").find(line[0]) != std::string_view::npos &&
                               readHex(line.substr(1));
        if (line == "V" || line == "v") {
            channel().write(fmt::format("{}0100\r", line));
        } else if (line == "N" || line == "F") {
            channel().write(line == "N" ? "NVTB0\r" : "F00\r");
        } else if (line.empty() || isSetting || line == "O" || line == "L" || line == "C") {
            channel().write("\r");
            if (line.size() != 1) return;
            sends_ = line == "O";
            showLink(line != "C");
        } else {
            channel().write("\a");
            reject("a line that is no slcan command");
        }
    }

    bool answers_;
    bool sends_ = false;
};

/// Drives an adapter.
class SlcanHost final : public Slcan {
public:
    SlcanHost(Site given, const CanOptions& options) : Slcan(std::move(given), options), waits_(options.acknowledged) {
        static constexpr std::array rates{10e3, 20e3, 50e3, 100e3, 125e3, 250e3, 500e3, 800e3, 1e6};
        const auto code = static_cast<std::size_t>(std::ranges::find(rates, options.bitrate) - rates.begin());
        if (code == rates.size()) {
            throw Error(
                "slcan takes its bit rate from the bus that the bridge is connected to, and knows only 10, 20, 50, "
                "100, 125, 250, 500, 800 and 1000 kbit/s");
        }
        const bool switches = options.dataBitrate == 2e6 || options.dataBitrate == 5e6;
        setup_ = fmt::format("C\rS{}\r{}O\r", code, switches ? fmt::format("Y{}\r", options.dataBitrate / 1e6) : "");
        site().channel.lastWords.emplace_back("C\r");
    }

    void send(const can::Frame& frame, Time end) override {
        if (!waits_) {
            Slcan::send(frame, end);
            return;
        }
        site().reactor.exclusively([&] {
            if (!isUp() || waiting_.size() >= mostWaiting) {
                countDrops(1);
                return;
            }
            waiting_.push_back(lineOf(frame));
            if (waiting_.size() == 1 && unanswered_ == 0) offer();
        });
    }

    bool close() override {
        const bool isSafe = Slcan::close();
        countDrops(waiting_.size());
        return isSafe;
    }

private:
    static constexpr std::size_t mostWaiting = std::size_t{1} << 18U;

    static constexpr std::chrono::milliseconds patience{500};

    void offer() {
        isRefused_ = false;
        if (waiting_.empty()) return;
        channel().write(waiting_.front());
        channel().remindIn(patience);
    }

    /// A frame that gets no answer may have been sent, so it is not sent again.
    void reminded() override {
        if (unanswered_ == 0 && !isRefused_ && !waiting_.empty()) {
            reject("the adapter's silence after a frame; without answers, set acknowledged=\"false\"");
            countDrops(1);
            waiting_.pop_front();
        }
        unanswered_ = 0;
        offer();
    }

    /// The safe frames wait for room as others do, but only behind the one that is under way.
    bool isWoundUp() override {
        if (waits_ && !std::exchange(isStopping_, true)) {
            const std::vector<std::string>& words = site().channel.lastWords;
            const bool wasIdle = waiting_.empty();
            if (!wasIdle && words.size() > 1) countDrops(std::exchange(waiting_, {waiting_.front()}).size() - 1);
            waiting_.insert(waiting_.end(), words.begin(), words.end() - 1);
            channel().setLastWords({words.back()});
            if (wasIdle && unanswered_ == 0) offer();
        }
        return waiting_.empty();
    }

    void opened() override {
        channel().remindIn(patience);
        unanswered_ = std::ranges::count(setup_, '\r');
        channel().write(setup_);
        showLink(true);
    }

    void closed() override {
        Slcan::closed();
        countDrops(std::exchange(waiting_, {}).size());
    }

    void takeOther(std::string_view line, bool refusal) override {
        if (!line.empty() && line != "z" && line != "Z") {
            reject("a line that is no slcan frame");
            return;
        }
        if (unanswered_ > 0) {
            if (--unanswered_ == 0 && refusal) reject("the adapter's refusal to open the bus");
        } else if (!waiting_.empty() && !refusal) {
            waiting_.pop_front();
        } else if (!waits_ && refusal) {
            countDrops(1);
        }
        isRefused_ = refusal;
        if (unanswered_ == 0) refusal ? channel().remindIn(std::chrono::milliseconds(1)) : offer();
    }

    bool waits_;
    bool isRefused_ = false;
    bool isStopping_ = false;
    std::string setup_;
    std::ptrdiff_t unanswered_ = 0;    // of the commands that set it up
    std::deque<std::string> waiting_;  // the first has been sent, and is sent again if the adapter has no room
};

}  // namespace

std::unique_ptr<CanSession> makeSlcan(Site site, const CanOptions& options) {
    if (site.channel.kind == Channel::Kind::Pty || site.channel.kind == Channel::Kind::TcpServer)
        return std::make_unique<SlcanAdapter>(std::move(site), options);
    site.channel.baud = options.baud;
    return std::make_unique<SlcanHost>(std::move(site), options);
}

}  // namespace vtb::bridge
