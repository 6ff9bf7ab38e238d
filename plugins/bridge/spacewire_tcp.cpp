// SpaceWire over TCP: Shimafuji's SSDTP2, and Gaisler's GRESB.
#include "spacewire_session.hpp"

#include <optional>

namespace vtb::bridge {
namespace {

/// Reads a stream of frames, each a head of one size and the data whose length that gives.
class FramedSession : public SpaceWireSession {
protected:
    FramedSession(Site site, std::size_t headSize, std::size_t longest)
        : SpaceWireSession(std::move(site)), headSize_(headSize), longest_(longest) {}

    struct Frame {
        enum class Kind : std::uint8_t { Whole, Damaged, Fragment, TimeCode, Ignored };

        Kind kind = Kind::Whole;
        std::uint64_t size = 0;
    };

    /// Nothing if it is no head.
    virtual std::optional<Frame> readHead(std::string_view head) const = 0;

    void closed() override {
        if (!packet_.empty() && !oversized_) deliver(packet_, false);
        packet_.clear();
        head_.clear();
        frame_.reset();
        oversized_ = false;
    }

private:
    void take(std::string_view bytes) final {
        while (!bytes.empty()) {
            if (!frame_ && !takeHead(bytes)) return;
            const std::string_view piece = bytes.substr(0, frame_->size);
            const bool isData = frame_->kind <= Frame::Kind::Fragment;
            if (isData && !oversized_) packet_.insert(packet_.end(), piece.begin(), piece.end());
            if (frame_->kind == Frame::Kind::TimeCode && frame_->size == 2 && !piece.empty())
                deliverTimeCode(static_cast<std::uint8_t>(piece[0]));
            bytes.remove_prefix(piece.size());
            frame_->size -= piece.size();
            if (frame_->size != 0) return;
            if (frame_->kind < Frame::Kind::Fragment) {
                if (!std::exchange(oversized_, false)) deliver(packet_, frame_->kind == Frame::Kind::Whole);
                packet_.clear();
            }
            frame_.reset();
        }
    }

    bool takeHead(std::string_view& bytes) {
        const std::string_view piece = bytes.substr(0, headSize_ - head_.size());
        bytes.remove_prefix(piece.size());
        if (head_.append(piece).size() < headSize_) return false;
        frame_ = readHead(head_);
        head_.clear();
        if (!frame_) {
            // Nothing in the stream marks where the next frame starts.
            reject("a frame whose header makes no sense");
            channel().drop("the connection is closed after garbage");
            return false;
        }
        if (frame_->kind <= Frame::Kind::Fragment && !oversized_ && packet_.size() + frame_->size > longest_) {
            rejectOversized();
            oversized_ = true;
        }
        return true;
    }

    std::size_t headSize_;
    std::size_t longest_;
    std::string head_;
    std::optional<Frame> frame_;  // with what is left of its size
    Bytes packet_;
    bool oversized_ = false;
};

class Ssdtp2 final : public FramedSession {
public:
    Ssdtp2(Site given, const SpaceWireOptions& options) : FramedSession(std::move(given), 12, options.longest) {
        for (const Bytes& packet : options.safe) site().channel.lastWords.push_back(encode(0, packet));
    }
    void send(const spacewire::Packet& packet) override {
        write(encode(packet.marker == spacewire::Marker::Eep ? 1 : 0, packet.data));
    }
    // A client asks for a time-code to be sent; a server says that one has come.
    void sendTimeCode(std::uint8_t code) override {
        write(encode(site().channel.kind == Channel::Kind::TcpServer ? 0x31 : 0x30, {code, 0}));
    }

private:
    static std::string encode(char flag, const Bytes& data) {
        std::string out{flag, 0};
        appendBigEndian(out, data.size(), 10);
        return out.append(textOf(data));
    }

    std::optional<Frame> readHead(std::string_view head) const override {
        const std::uint64_t size = readBigEndian(head.substr(8));
        if (readBigEndian(head.substr(1, 7)) != 0) return std::nullopt;
        switch (head[0]) {
            case 0: return Frame{Frame::Kind::Whole, size};
            case 1: return Frame{Frame::Kind::Damaged, size};
            case 2: return Frame{Frame::Kind::Fragment, size};
            case 0x30:
            case 0x31: return size == 2 ? std::optional(Frame{Frame::Kind::TimeCode, size}) : std::nullopt;
            case 0x38: return size == 2 ? std::optional(Frame{Frame::Kind::Ignored, size}) : std::nullopt;
            default: return std::nullopt;
        }
    }
};

/// Each virtual link has two connections. The base's is the one that it writes to, and both report to it.
class Gresb final : public FramedSession {
public:
    Gresb(Site given, const SpaceWireOptions& options) : FramedSession(std::move(given), 4, options.longest) {
        site().channel.peer.port += 2 * std::max(options.link, 0);
        incomingOptions_ = site().channel;
        ++incomingOptions_.peer.port;
        for (const Bytes& packet : options.safe) site().channel.lastWords.push_back(encode(packet));
    }

    void open() override {
        site().reactor.exclusively([this] {
            FramedSession::open();
            incoming_ = makeChannel(incomingOptions_);
        });
    }
    bool close() override {
        bool isSafe = true;
        site().reactor.exclusively([&] {
            isSafe = FramedSession::close();
            incoming_.reset();
        });
        return isSafe;
    }
    void suspend(bool suspended) override {
        FramedSession::suspend(suspended);
        incoming_->suspend(suspended);
    }
    void send(const spacewire::Packet& packet) override { write(encode(packet.data)); }
    void sendTimeCode(std::uint8_t /*code*/) override { countDrops(1); }

private:
    static std::string encode(const Bytes& data) {
        std::string out;
        appendBigEndian(out, data.size(), 4);  // the type of data is 0
        return out.append(textOf(data));
    }

    void opened() override { showLink(channel().isOpen() && incoming_->isOpen()); }
    void closed() override {
        if (!incoming_->isOpen()) FramedSession::closed();
    }

    std::optional<Frame> readHead(std::string_view head) const override {
        return Frame{head[0] == 0 ? Frame::Kind::Whole : Frame::Kind::Damaged, readBigEndian(head.substr(1))};
    }

    Channel::Options incomingOptions_;
    std::unique_ptr<Channel> incoming_;
};

}  // namespace

std::unique_ptr<SpaceWireSession> makeSsdtp2(Site site, const SpaceWireOptions& options) {
    return std::make_unique<Ssdtp2>(std::move(site), options);
}

std::unique_ptr<SpaceWireSession> makeGresb(Site site, const SpaceWireOptions& options) {
    return std::make_unique<Gresb>(std::move(site), options);
}

}  // namespace vtb::bridge
