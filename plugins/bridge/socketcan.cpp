// SocketCAN, and cannelloni, which sends its frames over UDP.
#include "can_session.hpp"

#include <fmt/core.h>
#include <linux/can.h>
#include <linux/can/raw.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace vtb::bridge {
namespace {

/// Speaks in the kernel's frames. A classic one has the same layout, but is shorter.
class KernelFrames : public CanSession {
public:
    using CanSession::CanSession;

    void send(const can::Frame& frame, Time /*end*/) final { write(encode(rawOf(frame), frame.fd)); }
    void sendError(const ErrorFrame& error) final {
        canfd_frame raw{.can_id = error.classes | CAN_ERR_FLAG, .len = CAN_MAX_DLEN};
        std::ranges::copy(error.data, raw.data);
        write(encode(raw, false));
    }
    void bequeath(const std::vector<can::Frame>& frames) {
        for (const can::Frame& frame : frames) site().channel.lastWords.push_back(encode(rawOf(frame), frame.fd));
    }

protected:
    virtual std::string encode(const canfd_frame& raw, bool fd) = 0;

    void deliverRaw(const canfd_frame& raw, bool fd) {
        if ((raw.can_id & CAN_ERR_FLAG) != 0) {
            deliver(ErrorFrame{raw.can_id & CAN_ERR_MASK, {raw.data, raw.data + CAN_MAX_DLEN}});
            return;
        }
        can::Frame frame{.id = raw.can_id & CAN_EFF_MASK,
                         .extended = (raw.can_id & CAN_EFF_FLAG) != 0,
                         .remote = (raw.can_id & CAN_RTR_FLAG) != 0,
                         .fd = fd,
                         .bitRateSwitch = fd && (raw.flags & CANFD_BRS) != 0,
                         .errorPassive = fd && (raw.flags & CANFD_ESI) != 0};
        if (frame.remote) {
            frame.dlc = raw.len;
        } else {
            frame.data.assign(raw.data, raw.data + std::min<int>(raw.len, CANFD_MAX_DLEN));
        }
        if (fd) frame.data.resize(can::paddedLength(frame.data.size()));
        deliver(frame);
    }

private:
    static canfd_frame rawOf(const can::Frame& frame) {
        canfd_frame raw{
            .can_id = frame.id | (frame.extended ? CAN_EFF_FLAG : 0) | (frame.remote ? CAN_RTR_FLAG : 0),
            .len = static_cast<std::uint8_t>(frame.remote ? std::min<std::size_t>(frame.dlc, 8) : frame.data.size()),
            .flags = static_cast<std::uint8_t>((frame.bitRateSwitch ? CANFD_BRS : 0) |
                                               (frame.errorPassive ? CANFD_ESI : 0))};
        std::ranges::copy(frame.data, raw.data);
        return raw;
    }
};

int openCanSocket(const std::string& name) {
    const int made = socket(PF_CAN, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, CAN_RAW);
    const auto refuse = [&](const std::string& reason) {
        if (made >= 0) close(made);
        throw Error(fmt::format("cannot open the CAN device {}: {}", name, reason));
    };
    if (made < 0) refuse("this kernel has no SocketCAN; load it with 'modprobe can_raw', or use another 'protocol'");
    const sockaddr_can address{.can_family = AF_CAN, .can_ifindex = static_cast<int>(if_nametoindex(name.c_str()))};
    const int on = 1;
    const can_err_mask_t allErrors = CAN_ERR_MASK;
    setsockopt(made, SOL_CAN_RAW, CAN_RAW_FD_FRAMES, &on, sizeof on);
    setsockopt(made, SOL_CAN_RAW, CAN_RAW_ERR_FILTER, &allErrors, sizeof allErrors);
    if (address.can_ifindex == 0 || bind(made, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
        refuse(
            fmt::format("there is none; plug it in, look for its name with 'ip link', or make a virtual one with "
                        "'ip link add dev {} up type vcan'",
                        name));
    }
    ifreq request{};
    name.copy(request.ifr_name, IFNAMSIZ - 1);
    if (ioctl(made, SIOCGIFFLAGS, &request) == 0 && (request.ifr_flags & IFF_UP) == 0)
        refuse(fmt::format("it is down; bring it up with 'ip link set {} up type can bitrate RATE'", name));
    return made;
}

class SocketCan final : public KernelFrames {
public:
    explicit SocketCan(Site given) : KernelFrames(std::move(given)) {
        site().channel.kind = Channel::Kind::Datagrams;
        site().channel.open = [name = site().channel.path] { return openCanSocket(name); };
    }

private:
    std::string encode(const canfd_frame& raw, bool fd) override {
        return {reinterpret_cast<const char*>(&raw), fd ? CANFD_MTU : CAN_MTU};
    }
    void take(std::string_view bytes) override {
        canfd_frame raw{};
        std::memcpy(&raw, bytes.data(), std::min(bytes.size(), sizeof raw));
        deliverRaw(raw, bytes.size() == CANFD_MTU);
    }
};

class Cannelloni final : public KernelFrames {
public:
    using KernelFrames::KernelFrames;

private:
    static constexpr std::size_t headSize = 5;
    static constexpr unsigned fdMark = 0x80;

    static std::string head(std::uint8_t sequence, char count) { return {2, 0, static_cast<char>(sequence), 0, count}; }

    std::string encode(const canfd_frame& raw, bool fd) override {
        std::string out = head(sequence_, 1);
        appendBigEndian(out, raw.can_id, 4);
        out += static_cast<char>(raw.len | (fd ? fdMark : 0));
        if (fd) out += static_cast<char>(raw.flags);
        if ((raw.can_id & CAN_RTR_FLAG) == 0) out.append(reinterpret_cast<const char*>(raw.data), raw.len);
        if (isUp()) ++sequence_;  // the safe frames are made before, and all have 0
        return out;
    }

    // A peer that only listens learns from an empty datagram where to answer.
    void opened() override {
        if (!site().channel.binds) channel().write(head(0, 0));
        showLink(true);
    }

    static bool takeFrame(std::string_view& rest, canfd_frame& raw, bool& fd) {
        if (rest.size() < 5) return false;
        raw = {.can_id = static_cast<canid_t>(readBigEndian(rest.substr(0, 4))),
               .len = static_cast<std::uint8_t>(rest[4] & ~fdMark)};
        fd = (rest[4] & fdMark) != 0;
        const std::size_t start = fd ? 6 : 5;
        const std::size_t size = (raw.can_id & CAN_RTR_FLAG) != 0 ? 0 : raw.len;
        if (raw.len > (fd ? CANFD_MAX_DLEN : CAN_MAX_DLEN) || rest.size() < start + size) return false;
        if (fd) raw.flags = static_cast<std::uint8_t>(rest[5]);
        std::memcpy(raw.data, rest.data() + start, size);
        rest.remove_prefix(start + size);
        return true;
    }

    void take(std::string_view bytes) override {
        if (bytes.size() < headSize || bytes[0] != 2 || bytes[1] != 0) {
            reject("a datagram that is not cannelloni's version 2");
            return;
        }
        const std::uint64_t count = readBigEndian(bytes.substr(3, 2));
        std::string_view rest = bytes.substr(headSize);
        frames_.clear();
        for (std::pair<canfd_frame, bool> next; frames_.size() < count && takeFrame(rest, next.first, next.second);)
            frames_.push_back(next);
        if (frames_.size() != count || !rest.empty()) {
            reject("a datagram whose frames do not fit its length");
            return;
        }
        noteSequence(static_cast<std::uint8_t>(bytes[2]));
        for (const auto& [raw, fd] : frames_) deliverRaw(raw, fd);
    }

    // 0 may be a peer that has started anew.
    void noteSequence(std::uint8_t sequence) {
        const auto gap = static_cast<std::uint8_t>(sequence - lastHeard_.value_or(sequence) - 1);
        lastHeard_ = sequence;
        if (sequence != 0 && gap != 0 && gap < 128) site().inlet.count("countMissed", gap);
    }

    std::uint8_t sequence_ = 0;
    std::optional<std::uint8_t> lastHeard_;
    std::vector<std::pair<canfd_frame, bool>> frames_;
};

template <class Kind>
std::unique_ptr<CanSession> makeWithSafeFrames(Site site, const CanOptions& options) {
    auto session = std::make_unique<Kind>(std::move(site));
    session->bequeath(options.safe);
    return session;
}

}  // namespace

std::unique_ptr<CanSession> makeSocketCan(Site site, const CanOptions& options) {
    return makeWithSafeFrames<SocketCan>(std::move(site), options);
}

std::unique_ptr<CanSession> makeCannelloni(Site site, const CanOptions& options) {
    return makeWithSafeFrames<Cannelloni>(std::move(site), options);
}

}  // namespace vtb::bridge
