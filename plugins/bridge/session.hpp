#pragma once

#include <vtb/channel.hpp>
#include <vtb/error.hpp>
#include <vtb/inlet.hpp>

#include <atomic>
#include <span>

namespace vtb::bridge {

/// Where a session works.
struct Site {
    Reactor& reactor;
    Inlet& inlet;
    Channel::Options channel;
};

/// The live half of a bridge: it speaks a protocol with the peer, and reaches the model only through the inlet. A run
/// that is not live has none.
class Session {
public:
    explicit Session(Site site) : site_(std::move(site)) {}
    virtual ~Session() = default;
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

    virtual void open();
    /// Sends the safe outputs, and says whether they have left. It must be called before the session is destroyed.
    virtual bool close();
    virtual void suspend(bool suspended) { channel_->suspend(suspended); }
    int port() const { return channel_ ? channel_->port() : 0; }
    /// Counts a drop if the peer has just gone.
    void write(std::string_view message);

protected:
    /// These are called as a channel's handlers are.
    virtual void opened() { showLink(true); }
    virtual void take(std::string_view bytes) = 0;
    virtual void closed() {}
    virtual void reminded() {}
    virtual bool isWoundUp() { return true; }

    Site& site() { return site_; }
    Channel& channel() { return *channel_; }
    /// With the handlers above.
    std::unique_ptr<Channel> makeChannel(const Channel::Options& options);
    void showLink(bool up, const std::string& reason = {});
    bool isUp() const { return up_; }
    /// Counts something that makes no sense. The first few reasons go to the log.
    void reject(std::string_view reason);
    void countDrops(std::size_t count);

private:
    Site site_;
    std::unique_ptr<Channel> channel_;
    std::atomic<bool> up_ = false;
    std::atomic<int> reasonsGiven_ = 0;
};

inline std::string_view textOf(const Bytes& bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}
inline Bytes bytesOf(std::string_view text) {
    return {text.begin(), text.end()};
}
std::uint64_t readBigEndian(std::string_view bytes);
void appendBigEndian(std::string& out, std::uint64_t number, int size);

/// Cuts a stream into the pieces that end in one of some characters.
class Splitter {
public:
    /// Calls `piece(text, end)` for each. One that is longer than 256 characters is cut short, so that it makes no
    /// sense.
    template <class Piece>
    void take(std::string_view bytes, std::string_view ends, const Piece& piece) {
        constexpr std::size_t longest = 256;
        while (!bytes.empty()) {
            const std::size_t end = bytes.find_first_of(ends);
            text_.append(bytes.substr(0, std::min(end, longest + 1)));
            if (text_.size() > longest) text_.assign(longest, '?');
            if (end == std::string_view::npos) return;
            piece(std::string_view(text_), bytes[end]);
            text_.clear();
            bytes.remove_prefix(end + 1);
        }
    }

private:
    std::string text_;
};

}  // namespace vtb::bridge
