#include "bus.hpp"

#include "controller.hpp"
#include "frame.hpp"

#include <vtb/connector.hpp>
#include <vtb/path.hpp>

#include <fmt/core.h>

#include <unordered_map>

namespace vtb::can {

void Bus::describe(Class<Bus>& c) {
    c.help(
        "A CAN or CAN FD bus, timed to the bit. It arbitrates, acknowledges, retransmits and counts errors for the "
        "nodes on it.");
    c.port("nodes", &Bus::nodes_, busKind(), &Bus::receive, "Takes any number of nodes");
    c.parameter("bitrate", &Bus::bitrate_, "The nominal bit rate").unit("bit/s").atLeast(1).atMost(1e8);
    c.parameter("dataBitrate", &Bus::dataBitrate_, "Of FD frames that switch the rate; 0 for the nominal one")
        .unit("bit/s")
        .atLeast(0)
        .atMost(1e8);
    c.parameter("loadWindow", &Bus::loadWindow_, "The time over which 'load' is measured").above(0).fixed();
    c.parameter("connected", &Bus::connected_, "Fault: while false, no node hears another");
    c.parameter("bitErrorRate", &Bus::bitErrorRate_, "Fault: the chance that a bit is flipped").atLeast(0).atMost(1);
    c.parameter("dropRate", &Bus::dropRate_, "Fault: the chance that an acknowledged frame reaches no application")
        .atLeast(0)
        .atMost(1);
    c.parameter("faultFilters", &Bus::faultFilters_, "Limits bit errors and drops to these ids, such as '123 200:700'");
    c.method("cut", &Bus::cut, "Fault: parts these nodes from the rest; with none named, each from all others");
    c.method("restore", &Bus::restore, "Joins these nodes to the bus again; with none named, all");
    c.method("corrupt", &Bus::corrupt, "Fault: flips a bit in each of the next so many tries to send");
    c.method("drop", &Bus::drop, "Fault: the next so many frames reach no application");

    c.state("frames", &Bus::frames_, "Frames sent and acknowledged");
    c.state("bytes", &Bus::bytes_, "Their data bytes");
    c.state("errorFrames", &Bus::errorFrames_, "Tries that ended in an error frame");
    c.state("lostArbitrations", &Bus::lostArbitrations_, "Times that a node had to wait for a lower id");
    c.state("unsent", &Bus::unsent_, "Frames that left a transmit queue unsent, or found it full");
    c.state("dropped", &Bus::dropped_, "Frames that a drop fault kept from the receivers");
    c.state("load", &Bus::load_, "The busy share of the last window, from 0 to 1");
    c.state("busyTime", &Bus::busyTime_, "Of all frames and error frames, with their intermissions");
    c.state("latency", &Bus::latency_, "Of the last frame, from its offer to the end of its EOF").unit("s");
    c.state("meanLatency", &Bus::meanLatency_, "Of all frames").unit("s");
    c.state("maxLatency", &Bus::maxLatency_, "The longest so far").unit("s");

    c.random("random", &Bus::random_);
    c.state("seats", &Bus::seatState_, "Each port's queue and counters").hidden();
    c.state("segments", &Bus::segmentState_, "What is on the wire").hidden();
    c.state("toCorrupt", &Bus::toCorrupt_, "Tries that 'corrupt' has still to hit").hidden();
    c.state("toDrop", &Bus::toDrop_, "Frames that 'drop' has still to hit").hidden();
    c.state("busyBeforeWindow", &Bus::busyBeforeWindow_, "The busy time as this window began").hidden();
    c.state("measuring", &Bus::measuring_, "The end of the window is scheduled").hidden();
    c.state("regrouping", &Bus::regrouping_, "A cut may have come or gone").hidden();
    c.method("step", &Bus::step, "A part of the frame is over").hidden();
    c.method("measureLoad", &Bus::measureLoad, "The window is over").hidden();
    c.feedThrough({}, {}, &Bus::parametersChanged);
}

void Bus::validate() {
    parseFilters(*faultFilters_);
    if (*dataBitrate_ != 0 && *dataBitrate_ < *bitrate_) {
        throw Error(fmt::format("'dataBitrate' is {} bit/s, but cannot be below 'bitrate', {} bit/s", *dataBitrate_,
                                *bitrate_));
    }
}

void Bus::initialize() {
    watchConnections_ = database().onConnection([this](Node& connector) {
        for (const Wire& wire : static_cast<Connector&>(connector).wires()) {
            if (wire.from().node != this || !wire.carriesMessages()) continue;
            rewired_ = true;
            requestSettle();
        }
    });
}

void Bus::start() {
    seatPorts();
}

void Bus::restoreState(const PrivateState& /*state*/) {
    faulted_ = parseFilters(*faultFilters_);
    findLinks();
    rewired_ = false;
}

void Bus::parametersChanged() {
    faulted_ = parseFilters(*faultFilters_);
    regrouping_ = true;
    requestSettle();
}

void Bus::settle() {
    if (rewired_ && seatPorts()) {
        requestSettle();  // newcomers answer Joined before they take part
        return;
    }
    if (*regrouping_) regroup();
    for (std::uint32_t index = 0; index < segments_.size(); ++index) {
        if (segments_[index].phase == Phase::Idle) arbitrate(index);
    }
}

/// Seats are found by their ports' paths, which last through snapshots. One that is unplugged stays, so that the
/// others keep their numbers.
void Bus::findLinks() {
    std::unordered_map<std::string, std::size_t> known;
    for (std::size_t i = 0; i < seats_.size(); ++i) known.emplace(seats_[i].path, i);
    links_.assign(seats_.size(), {});
    for (Wire* wire : nodes_.wires()) {
        const MemberRef port = wire->to();
        const auto [place, isNew] = known.emplace(port.path(), seats_.size());
        if (isNew) {
            seats_.push_back({.path = place->first});
            links_.emplace_back();
        }
        links_[place->second] = {wire, port.node, dynamic_cast<Controller*>(port.node)};
    }
}

/// Follows the connectors that have come and gone, and says whether any port has joined.
bool Bus::seatPorts() {
    rewired_ = false;
    findLinks();
    bool joined = false;
    for (std::size_t i = 0; i < seats_.size(); ++i) {
        Seat& seat = seats_[i];
        if (seat.plugged == (links_[i].wire != nullptr)) continue;
        if (seat.plugged) {
            leaveFrame(seat);
            withdraw(seat, {}, Cause::Withdrawn);
            seat = {.path = seat.path};
            continue;
        }
        seat.plugged = joined = true;
        if (links_[i].controller != nullptr) seat.settings = links_[i].controller->settings();
        regrouping_ = true;
        requestSettle();
        tell(seat, Message::Type::Joined);
    }
    return joined;
}

void Bus::regroup() {
    regrouping_ = false;
    for (std::uint32_t i = 0; i < seats_.size(); ++i) {
        Seat& seat = seats_[i];
        const std::uint32_t segment = *connected_ ? seat.cutInto : i + 1;
        if (segment == seat.segment) continue;
        leaveFrame(seat);
        seat.segment = segment;
        if (segment >= segments_.size()) segments_.resize(segment + 1);
        if (seat.recoveringSince != Time::never()) seat.recoveringSince = now();
    }
}

/// Takes a port out of the frame on the wire. Without its sender, or anyone to acknowledge it, that frame breaks off.
void Bus::leaveFrame(Seat& seat) {
    if (seat.duty == Duty::None) return;
    const bool wasSending = seat.sends();
    if (!wasSending) seat.duty = Duty::None;
    const auto acknowledges = [&](const Seat& other) {
        return other.segment == seat.segment && other.duty == Duty::Receiving && other.drives();
    };
    Segment& segment = segments_[seat.segment];
    if (!wasSending && (segment.phase != Phase::Sending || std::ranges::any_of(seats_, acknowledges))) return;
    segment.cause = wasSending ? Cause::BitError : Cause::AckError;
    segment.receiversCause = Cause::StuffError;
    segment.idle = now() + nominalBits(12 + 8 + 3);
    fail(seat.segment);
}

std::vector<Seat*> Bus::seatsOf(const std::string& nodes) {
    if (rewired_) seatPorts();
    std::vector<Seat*> found;
    for (const std::string_view path : splitPaths(nodes)) {
        const bool namesPort = Path(path).member().has_value();
        const Node* const top = namesPort ? nullptr : &database().resolveNode(path, *parent());
        const auto ports = namesPort ? database().resolveEndpoint(path, *parent()).members() : std::vector<MemberRef>();
        const std::size_t before = found.size();
        for (std::size_t i = 0; i < seats_.size(); ++i) {
            if (links_[i].wire == nullptr) continue;
            const Node* node = links_[i].node;
            while (node != nullptr && node != top) node = node->parent();
            if (node != nullptr || std::ranges::count(ports, links_[i].wire->to()) != 0) found.push_back(&seats_[i]);
        }
        if (found.size() == before) throw Error(fmt::format("'{}' is not on the bus '{}'", path, this->path()));
    }
    return found;
}

void Bus::cut(const std::string& nodes) {
    const std::vector<Seat*> parted = seatsOf(nodes);
    std::uint32_t group = 1;
    while (std::ranges::count(seats_, group, &Seat::cutInto) != 0) ++group;
    for (Seat* seat : parted) seat->cutInto = group;
    for (std::uint32_t i = 0; parted.empty() && i < seats_.size(); ++i) seats_[i].cutInto = i + 1;
    regrouping_ = true;
    requestSettle();
}

void Bus::restore(const std::string& nodes) {
    const std::vector<Seat*> joined = seatsOf(nodes);
    for (Seat* seat : joined) seat->cutInto = 0;
    for (std::size_t i = 0; joined.empty() && i < seats_.size(); ++i) seats_[i].cutInto = 0;
    regrouping_ = true;
    requestSettle();
}

void Bus::receive(MessagePort& /*port*/, const Message& message) {
    if (rewired_) seatPorts();
    const Node* const sender = scheduler().sender();
    Seat* seat = nullptr;
    for (std::size_t i = 0; i < links_.size() && sender != nullptr; ++i) {
        if (links_[i].node != sender) continue;
        seat = &seats_[i];
        if (Message::keyOf(links_[i].wire->receiver()) == message.port) break;
    }
    if (seat == nullptr) {  // it was unplugged while this was on its way
        if (message.type == Message::Type::Offer) unsent_ = *unsent_ + 1;
        return;
    }
    switch (message.type) {
        case Message::Type::Offer: take(*seat, message); break;
        case Message::Type::Withdraw: withdraw(*seat, message.tag, Cause::Withdrawn); break;
        case Message::Type::Configure: configure(*seat, message.settings); break;
        case Message::Type::Recover: seat->startRecovery(now()); break;
        case Message::Type::Reset:
            withdraw(*seat, {}, Cause::Withdrawn);
            leaveFrame(*seat);
            seat->clearErrors();
            tell(*seat, Message::Type::Changed);
            break;
        default: throw Error(fmt::format("{} has sent a message that only a bus sends", seat->path));
    }
    if (segments_[seat->segment].phase == Phase::Idle) requestSettle();
}

void Bus::takeAtOnce(const Controller& from, Wire& wire, const Message& offer) {
    const auto link = std::ranges::find(links_, &from, &Link::controller);
    Seat& seat = seats_.at(link - links_.begin());
    Value passing = offer;
    if (wire.admit(passing)) take(seat, passing.as<Message>());
    if (segments_[seat.segment].phase == Phase::Idle) requestSettle();
}

void Bus::take(Seat& seat, const Message& offer) {
    if (!flawOf(offer.frame).empty() || (offer.frame.fd && seat.settings.fd != FdSupport::Full)) {
        tellFailed(seat, offer.tag, offer.frame, Cause::Malformed);
        return;
    }
    if (offer.replaces) withdraw(seat, offer.tag, Cause::Replaced);
    if (seat.queue.size() >= seat.settings.capacity) {
        tellFailed(seat, offer.tag, offer.frame, Cause::QueueFull);
        return;
    }
    seat.enqueue({offer.frame, arbitrationRank(offer.frame), offer.tag, Time{now().ns - offer.latency.ns}});
}

/// With no tag: all of them.
void Bus::withdraw(Seat& seat, std::optional<std::uint64_t> tag, Cause cause) {
    std::vector<Queued> gone;  // told of afterwards, since the node may offer more as it hears
    for (auto entry = seat.queue.begin(); entry != seat.queue.end();) {
        if (tag && entry->tag != *tag) {
            ++entry;
        } else if (entry == seat.queue.begin() && seat.sends()) {
            entry++->withdrawn = true;
        } else {
            gone.push_back(std::move(*entry));
            entry = seat.queue.erase(entry);
        }
    }
    for (const Queued& entry : gone) tellFailed(seat, entry.tag, entry.frame, cause);
}

void Bus::configure(Seat& seat, const Settings& settings) {
    if (settings.mode != seat.settings.mode) leaveFrame(seat);
    seat.settings = settings;
    seat.reorder();
    if (settings.autoRecover) seat.startRecovery(now());
}

void Bus::tell(const Seat& seat, Message::Type type, Cause cause) {
    deliver(seat, {.type = type, .cause = cause, .status = seat.status});
}

void Bus::tellFailed(const Seat& seat, std::uint64_t tag, const Frame& frame, Cause cause) {
    unsent_ = *unsent_ + 1;
    deliver(seat, {.type = Message::Type::Failed, .tag = tag, .frame = frame, .cause = cause, .status = seat.status});
}

}  // namespace vtb::can
