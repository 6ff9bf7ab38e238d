#include "router.hpp"

#include "deadlock.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vtb::spacewire {
namespace {

constexpr int mostPorts = 31;

void addPorts(Shape& shape) {
    const int count = std::clamp(shape.value("ports").as<int>(), 1, mostPorts);
    for (int number = 1; number <= count; ++number)
        shape.addPort(fmt::format("port{}", number), cableKind(), "To a link, or straight to a node");
}

}  // namespace

void Router::describe(Class<Router>& c) {
    c.help("A SpaceWire wormhole router, with the ports port1, port2 and so on. Port 0 takes RMAP commands.");
    c.parameter("ports", &Router::ports_, "How many it has").atLeast(1).atMost(mostPorts).shaping();
    c.parameter("routes", &Router::routes_, "Entries of the routing table, such as '40:1 41-47:2,3 50:4:delete'");
    c.parameter("routing", &Router::routing_, "Fills the table from the topology: with one shortest way, or with all")
        .choices({"manual", "shortest", "adaptive"})
        .fixed();
    c.parameter("delay", &Router::delay_, "The time that it takes to decode an address").atLeast(0);
    c.parameter("timeout", &Router::timeout_, "It drops a packet that has not moved for this long; 0 for never")
        .atLeast(0);
    c.parameter("dropWhenDown", &Router::dropWhenDown_,
                "It drops a packet whose links are all cut or disabled; otherwise that waits");
    c.parameter("key", &Router::key_, "The key that RMAP commands must carry").atLeast(0).atMost(255);
    c.method("computeRoutes", &Router::computeRoutes, "Fills the table anew from the links that can run now");
    c.shape(&addPorts);
    describeState(c);
}

void Router::describeState(Class<Router>& c) {
    c.state("runningPorts", &Router::runningPorts_, "Bit n is set while port n is in Run");
    c.state("packets", &Router::packets_, "Packets forwarded");
    c.state("dropped", &Router::dropped_, "Packets dropped, for any of the next four reasons");
    c.state("invalidAddresses", &Router::invalidAddresses_, "Packets for a missing port or an unset entry");
    c.state("timeouts", &Router::timeouts_, "Packets that stood still for too long");
    c.state("undeliverable", &Router::undeliverable_,
            "Packets whose link was down or failed, and replies with no room");
    c.state("empty", &Router::empty_, "Empty packets");
    c.state("linkErrors", &Router::linkErrors_, "Disconnections and parity errors");
    c.state("commands", &Router::commands_, "RMAP commands carried out");
    c.state("refusedCommands", &Router::refusedCommands_, "Other packets for the configuration port");
    c.state("deadlocks", &Router::deadlocks_, "Deadlocks that it has been part of");
    c.state("deadlock", &Router::deadlock_, "The cycle of output ports in the last of them");
    c.state("wait", &Router::wait_, "How long the last packet waited for its output");
    c.state("maxWait", &Router::maxWait_, "The longest such time");
    c.state("table", &Router::table_, "The ports for each address, as bits").hidden();
    c.state("deletes", &Router::deletes_, "Whether each address is removed").hidden();
    c.state("records", &Router::records_, "Each port's faults and counters").hidden();
    c.state("activeTimeout", &Router::activeTimeout_, "The time-out, which RMAP can change").hidden();
    c.state("givenTimeout", &Router::givenTimeout_, "What 'timeout' was when last looked at").hidden();
    c.state("givenRoutes", &Router::givenRoutes_, "What 'routes' was when last looked at").hidden();
    c.state("identity", &Router::identity_, "A register for the network's manager").hidden();
}

void Router::prepare() {
    for (int number = 1; number <= *ports_; ++number)
        addEnd(messagePort(classInfo().member(fmt::format("port{}", number))));
}

void Router::validate() {
    parseRoutes(*routes_, *ports_);
}

void Router::initialize() {
    Device::initialize();
    table_ = std::vector<std::uint32_t>(addressCount);
    deletes_ = Bytes(addressCount);
    records_ = std::vector<PortRecord>(ends().size());
}

void Router::start() {
    Device::start();
    if (*routing_ != Routing::Manual) computeRoutes();
}

void Router::applyParameters() {
    if (*timeout_ != *givenTimeout_) setTimeout(*timeout_);
    if (*routes_ != *givenRoutes_) enterRoutes(parseRoutes(*routes_, *ports_));
    givenTimeout_ = *timeout_;
    givenRoutes_ = *routes_;
    linkChanged(ends().front());  // for 'dropWhenDown'
}

void Router::setTimeout(Duration timeout) {
    for (End& input : ends()) {
        if (input.in().use == Use::Forwarding || input.in().use == Use::Waiting) stalled(input, false);
    }
    activeTimeout_ = timeout;
    for (End& input : ends()) {
        if (input.in().use == Use::Forwarding) ends()[input.in().output].mark(End::Job::Transmit);
        if (input.in().use == Use::Waiting) stalled(input, true);
    }
}

void Router::enterRoutes(const std::vector<Route>& routes) {
    for (const Route& route : routes) {
        table_.edit([&](std::vector<std::uint32_t>& table) { table[route.address] = route.ports; });
        deletes_.edit([&](Bytes& deletes) { deletes[route.address] = route.deletes ? 1 : 0; });
    }
}

void Router::computeRoutes() {
    enterRoutes(shortestRoutes(*this, *routing_ == Routing::Adaptive));
    enterRoutes(parseRoutes(*routes_, *ports_));
}

std::uint32_t Router::existingPorts() const {
    return static_cast<std::uint32_t>((std::uint64_t{2} << *ports_) - 1);
}

void Router::note(const End& end, Fault fault) {
    records_.edit([&](std::vector<PortRecord>& all) { all[end.index()].faults |= static_cast<std::uint32_t>(fault); });
}

void Router::discard(End& input, State<std::int64_t>& reason) {
    input.spill();
    increase(reason);
    increase(dropped_);
}

void Router::examine(End& input) {
    records_.edit([&](std::vector<PortRecord>& all) { ++all[input.index()].received; });
    if (input.in().packets.front().size() == 0) {
        discard(input, empty_);
    } else if (*delay_ == Duration()) {
        route(input);
    } else {
        input.decide(Use::Decoding);
        setTimer(input, End::Job::Receive, time() + *delay_);
    }
}

bool Router::isHopeless(std::uint32_t wanted) {
    return *dropWhenDown_ && std::none_of(ends().begin(), ends().end(), [&](const End& output) {
        return (wanted & portBit(output)) != 0 && (output.canRun() || output.isRunning());
    });
}

void Router::route(End& input) {
    Inflow& in = input.in();
    const std::uint8_t address = in.packets.front().packet.data.front();
    const bool isPath = address < firstLogicalAddress;
    in.wanted = (isPath ? 1U << address : (*table_)[address]) & existingPorts();
    if (in.wanted == 0) {
        note(input, Fault::InvalidAddress);
        discard(input, invalidAddresses_);
        return;
    }
    in.deleted = isPath ? 1 : (*deletes_)[address];
    if ((in.wanted & 1U) != 0) {
        input.decide(Use::Taking);
    } else if (isHopeless(in.wanted)) {
        discard(input, undeliverable_);
    } else {
        in.movedAt = time();
        input.decide(Use::Waiting);
        stalled(input, true);
        for (End& output : ends()) {
            if ((in.wanted & portBit(output)) != 0 && output.out().feed == Feed::Idle) output.mark(End::Job::Transmit);
        }
    }
}

/// Round robin over the ports. The turn of port 0 is for the configuration port's replies.
void Router::offer(End& output) {
    int port = output.out().lastServed;
    for (int turn = 0; turn <= *ports_; ++turn) {
        port = port == *ports_ ? 0 : port + 1;
        if (port == 0) {
            if (output.queued() == 0) continue;
            output.sendQueued();
        } else {
            End& input = ends()[port - 1];
            if (input.in().use != Use::Waiting || (input.in().wanted & portBit(output)) == 0) continue;
            wait_ = time() - input.in().movedAt;
            if (*wait_ > *maxWait_) maxWait_ = *wait_;
            output.forward(input);
        }
        output.out().lastServed = port;
        return;
    }
}

void Router::sent(End& end, Feed feed, bool whole) {
    if (whole) records_.edit([&](std::vector<PortRecord>& all) { ++all[end.index()].sent; });
    if (feed == Feed::CutOff) return;  // counted as it timed out
    if (!whole) {
        increase(undeliverable_);
        increase(dropped_);
    } else if (feed == Feed::Input) {
        increase(packets_);
    }
}

void Router::linkChanged(End& end) {
    if (((*runningPorts_ & portBit(end)) != 0) != end.isRunning()) {
        runningPorts_ = *runningPorts_ ^ portBit(end);
        if (const LinkError error = end.control().error; error != LinkError::None) {
            note(end, error == LinkError::Parity ? Fault::Parity : Fault::Disconnect);
            increase(linkErrors_);
        }
    }
    for (End& input : ends()) {
        if (input.in().use == Use::Waiting && isHopeless(input.in().wanted)) discard(input, undeliverable_);
    }
}

void Router::stalled(End& input, bool atRest) {
    if (*activeTimeout_ == Duration()) return;
    setTimer(input, End::Job::Receive, atRest ? std::max(time(), input.in().movedAt + *activeTimeout_) : Time::never());
}

void Router::expired(End& input) {
    if (input.in().use == Use::Decoding) {
        route(input);
        return;
    }
    note(input, Fault::Timeout);
    discard(input, timeouts_);
}

void Router::tick(End& end, std::uint8_t code) {
    for (End& output : ends()) {
        if (&output != &end && output.port().isConnected() && !output.sendCode(code)) countDroppedCodes(1);
    }
}

void Router::blocked(End& end) {
    if (!end.out().deadlocked && dynamic_cast<Router*>(&end.peer()->device()) != nullptr) requestSettle();
}

void Router::settle() {
    Device::settle();
    for (End& output : ends()) reportDeadlockAhead(output);
}

void Router::noteDeadlock(const std::string& cycle) {
    increase(deadlocks_);
    deadlock_ = cycle;
}

}  // namespace vtb::spacewire
