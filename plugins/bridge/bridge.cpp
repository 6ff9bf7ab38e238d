#include "bridge.hpp"

#include <vtb/pacer.hpp>
#include <vtb/simulation.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

namespace vtb::bridge {
namespace {

std::string waysInWords(const Ways& ways) {
    std::vector<std::string> words;
    if (ways.tcp || ways.udp) words.emplace_back(R"(connect="HOST:PORT")");
    if ((ways.tcp || ways.udp) && ways.listens) words.emplace_back(R"(listen="PORT")");
    if (ways.terminal) words.emplace_back(R"(device="/dev/ttyUSB0" or pty="LINK")");
    if (ways.adapter) words.emplace_back("'device'");
    return fmt::format("{} takes {}", ways.protocol, join(words, " or "));
}

}  // namespace

void Bridge::describe(Class<Bridge>& c) {
    c.help("Joins the model to a device or another program. All that it receives goes into the journal.");
    c.abstract();
    c.external();
    c.parameter("listen", &Bridge::listen_, "Waits for its peer at [HOST:]PORT; on loopback unless a host is given")
        .fixed();
    c.parameter("connect", &Bridge::connect_, "Its peer's HOST:PORT").fixed();
    c.parameter("device", &Bridge::device_, "The adapter or serial device").fixed();
    c.parameter("pty", &Bridge::pty_, "Makes a pseudo-terminal, with a link of this name").outputFile().fixed();
    c.parameter("queue", &Bridge::queue_, "How much from the peer can wait: in a pause, and again for the bus")
        .atLeast(1)
        .atMost(1 << 20)
        .fixed();
    c.parameter("timeout", &Bridge::timeout_, "The link is down while the peer has been silent for longer; 0 for never")
        .atLeast(0)
        .fixed();
    c.output("connected", &Bridge::connected_, "The peer is there");
    c.state("sent", &Bridge::sent_, "Frames, packets or bytes for the peer");
    c.state("received", &Bridge::received_, "Those from the peer");
    c.state("dropped", &Bridge::dropped_, "Those that found no peer or no room, or that the protocol cannot carry");
    c.state("rejected", &Bridge::rejected_, "Pieces of input that made no sense, or were too long");
    c.state("disconnections", &Bridge::disconnections_, "Times that the link has gone down");
    c.state("port", &Bridge::port_, "Where it listens, in a live run").unhashed();
    c.state("hasPeer", &Bridge::hasPeer_, "As the session has last said").hidden();
    c.state("silent", &Bridge::silent_, "The timeout has run out").hidden();
    c.state("watching", &Bridge::watching_, "The timeout is scheduled").hidden();
    c.state("lastHeard", &Bridge::lastHeard_, "When the timeout began").hidden();
    c.method("showLink", &Bridge::showLink, "From the peer's side: it has come or gone");
    c.method("countDropped", &Bridge::countDroppedOutside, "From the peer's side: so many were dropped");
    c.method("countRejected", &Bridge::countRejected, "From the peer's side: so many were rejected");
    c.method("warn", &Bridge::warn, "From the peer's side: a line for the log");
    c.method("watchSilence", &Bridge::watchSilence, "The timeout may have run out").hidden();
}

bool Bridge::hasAddress() const {
    return !listen_->empty() || !connect_->empty() || !device_->empty() || !pty_->empty();
}

void Bridge::validate() {
    channelOptions();
}

Channel::Options Bridge::channelOptions() const {
    const Ways can = ways();
    const bool listens = !listen_->empty();
    const bool connects = !connect_->empty();
    const int given = (can.udp ? int{listens || connects} : int{listens} + int{connects}) + int{!device_->empty()} +
                      int{!pty_->empty()};
    const bool fits = (can.tcp || can.udp || !(listens || connects)) && (can.listens || !listens) &&
                      (can.terminal || pty_->empty()) && (can.terminal || can.adapter || device_->empty());
    if (!fits || given > 1) throw Error(waysInWords(can) + (fits ? ", but only one of them" : ""));
    Channel::Options options{.binds = listens || !connects, .path = pty_->empty() ? *device_ : *pty_};
    if (listens) options.local = NetworkAddress::parse(*listen_, can.usualPort);
    if (connects) options.peer = NetworkAddress::parse(*connect_, can.usualPort);
    if (connects && options.peer.port == 0) throw Error("'connect' needs a port other than 0");
    options.kind = !pty_->empty()      ? Channel::Kind::Pty
                   : !device_->empty() ? Channel::Kind::Terminal
                   : can.udp           ? Channel::Kind::Udp
                   : connects          ? Channel::Kind::TcpClient
                                       : Channel::Kind::TcpServer;
    return options;
}

void Bridge::initialize() {
    Simulation& simulation = Simulation::of(*this);
    if (simulation.mode() != RunMode::Live) return;
    if (!hasAddress() && !listensAnywhere_) throw Error("it has no peer: " + waysInWords(ways()));
    inlet_ = std::make_unique<Inlet>(*this, *queue_, "countDropped");
    const Channel::Options options = channelOptions();
    session_ = makeSession({simulation.reactor(), *inlet_, options});
    session_->open();
    if (!listen_->empty() || listensAnywhere_) port_ = session_->port();
    if (!listen_->empty() && options.local.port == 0)
        log(Severity::Info, "listens at " + NetworkAddress{options.local.host, *port_}.text());
    if (simulation.pacer().options().factor == 0 && !isTethered_)
        warn("the run is not paced, so it will not wait for the peer; give it --realtime, or the model a <Pacing/>");
}

void Bridge::finish() {
    std::int64_t dropped = *dropped_;
    std::int64_t rejected = *rejected_;
    if (session_) {
        if (!hasMetPeer_) warn("it never had a peer; see that both sides have the same address and protocol");
        if (!session_->close()) warn("its peer has not taken the safe outputs");
        if (waiting() != 0) warn(fmt::format("{} from the peer still waited for the bus as the run ended", waiting()));
        dropped += inlet_->total("countDropped") - droppedOutside_;
        rejected = std::max(rejected, inlet_->total("countRejected"));
    }
    session_.reset();
    inlet_.reset();
    if (dropped != 0 || rejected != 0) warn(fmt::format("in all it has dropped {} and rejected {}", dropped, rejected));
}

bool Bridge::admitOutgoing() {
    *hasPeer_ ? increase(sent_) : countDropped(1);
    return *hasPeer_ && session_;
}

void Bridge::countReceived(std::int64_t count) {
    increase(received_, count);
    if (*timeout_ == Duration()) return;
    lastHeard_ = now();
    if (!*watching_) watchSilence();
}

void Bridge::watchSilence() {
    const Time due = *lastHeard_ + *timeout_;
    watching_ = due > now();
    silent_ = !*watching_;
    if (*watching_) at(due, &Bridge::watchSilence);
    updateLink();
}

void Bridge::showLink(bool up) {
    hasPeer_ = up;
    hasMetPeer_ = hasMetPeer_ || up;
    if (up) countReceived(0);
    updateLink();
}

void Bridge::updateLink() {
    if (*connected_ == (*hasPeer_ && !*silent_)) return;
    connected_ = !*connected_;
    if (!*connected_) increase(disconnections_);
    linkChanged();
}

void Bridge::countDropped(std::int64_t count) {
    if (*dropped_ == 0 && count > 0 && *hasPeer_) warn("it begins to drop, which 'dropped' counts");
    increase(dropped_, count);
}

void Bridge::countDroppedOutside(std::int64_t count) {
    droppedOutside_ += count;
    countDropped(count);
}

void Bridge::countRejected(std::int64_t count) {
    increase(rejected_, count);
}

std::vector<Bytes> parsePackets(const std::string& text) {
    std::vector<Bytes> packets;
    for (const std::string_view packet : split(text, ";"))
        packets.push_back(ValueFormat{&typeOf<Bytes>()}.parse(packet).as<Bytes>());
    return packets;
}

}  // namespace vtb::bridge

VTB_PLUGIN(bridge, VTB_VERSION, plugin, "can", "ccsds", "serial", "spacewire") {
    using namespace vtb::bridge;
    plugin.add<Bridge>("Bridge");
    for (const auto add : {addCan, addSpaceWire, addSerial, addSignals, addPackets, addProxies, addStandIn})
        add(plugin);
}
