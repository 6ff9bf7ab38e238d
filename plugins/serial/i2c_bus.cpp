#include "serial.hpp"

#include <vtb/serial/i2c.hpp>

#include <algorithm>

namespace vtb::serial {
namespace {

using BusStep = I2cMessage::Step;

PortKind busKind() {
    return {"serial.I2cBus", "The wires of an I2C bus", {i2cKind().name}, PortKind::anyNumber, &typeOf<I2cMessage>()};
}

/// Each step of the controller that holds the bus is put to the targets once they have seen its bits, and is done
/// once the rest of its bits have passed.
class I2cBus final : public Medium {
public:
    static void describe(Class<I2cBus>& c) {
        c.help(
            "An I2C bus with any number of controllers and targets. A byte takes nine clocks, and a start or a stop "
            "one.");
        c.parameter("bitrate", &I2cBus::bitrate_, "The clock, for controllers that have none of their own")
            .unit("bit/s")
            .atLeast(1)
            .atMost(1e8);
        c.parameter("jammed", &I2cBus::jammed_,
                    "A fault: a device holds the data line low, so that no transfer can start");
        c.port("nodes", &I2cBus::nodes_, busKind(), &I2cBus::receive, "To each controller and target");
        c.state("transfers", &I2cBus::transfers_, "Transfers that have come to their stop");
        c.state("bytes", &I2cBus::bytes_, "Bytes written and read, without addresses");
        c.state("nacks", &I2cBus::nacks_, "Addresses and written bytes that nobody acknowledged");
        c.state("lostArbitrations", &I2cBus::losses_, "Starts that have had to give way to a lower address");
        c.state("load", &I2cBus::load_, "Share of the time that it has been held, as of the last stop");
        c.state("latency", &I2cBus::latency_, "From when the last transfer was asked for to its stop").unit("s");
        c.state("maxLatency", &I2cBus::maxLatency_, "The longest such time").unit("s");
        c.state("waiting", &I2cBus::waiting_, "The controllers that want to start").hidden();
        c.state("holder", &I2cBus::holder_, "The one that holds the bus, with its start").hidden();
        c.state("phase", &I2cBus::phase_, "What the bus is doing").hidden();
        c.state("step", &I2cBus::step_, "The step that is on the wire").hidden();
        c.state("result", &I2cBus::result_, "The targets' answers to it").hidden();
        c.state("heldSince", &I2cBus::heldSince_, "When the bus was taken").hidden();
        c.state("busy", &I2cBus::busy_, "Time that it has been held").hidden();
        c.method("ask", &I2cBus::ask, "The targets have seen the step's bits").hidden();
        c.method("finishStep", &I2cBus::finishStep, "All its bits have passed").hidden();
        c.feedThrough({}, {}, &I2cBus::review);
    }

    void initialize() override {
        keep(database().onConnection([this](Node&) {
            if (*phase_ == Phase::Held) requestSettle();
        }));
    }

    void settle() override {
        if (*phase_ == Phase::Asking) {
            phase_ = Phase::Clocking;
            after(clocks(step_->step == BusStep::Read ? 9 : 1) + result_->stretch, &I2cBus::finishStep);
        } else if (*phase_ == Phase::Held && wireTo(holder_->controller) == nullptr) {
            begin({BusStep::Stop});  // its controller has gone
        } else if (*phase_ == Phase::Free && !*jammed_ && !waiting_->empty()) {
            arbitrate();
        }
    }

private:
    enum class Phase : std::uint8_t { Free, Held, Clocking, Asking };

    struct Request {
        NodeId controller;
        I2cMessage start;
        Time asked;

        static void describe(Record<Request>& r) {
            r.name("serial.I2cRequest")
                .field("controller", &Request::controller)
                .field("start", &Request::start)
                .field("asked", &Request::asked);
        }
    };

    /// As the bits go onto the wire, where a 0 wins.
    static unsigned priorityOf(const I2cMessage& start) {
        const unsigned direction = start.reading ? 1 : 0;
        if (start.address <= 0x7f) return ((start.address * 2U) + direction) << 9U;
        return ((0xf0U + (start.address >> 8U << 1U)) << 9U) + ((start.address & 0xffU) * 2) + direction;
    }

    Duration clocks(int count) const {
        return fromSeconds(count / (holder_->start.bitrate > 0 ? holder_->start.bitrate : *bitrate_));
    }
    void review() { requestSettle(); }

    Wire* wireTo(NodeId node) const {
        const std::span<Wire* const> wires = nodes_.wires();
        const auto found = std::find_if(wires.begin(), wires.end(),
                                        [&](const Wire* wire) { return wire->receiver().owner().id() == node; });
        return found != wires.end() ? *found : nullptr;
    }

    void receive(MessagePort& /*port*/, const I2cMessage& message) {
        const Component* const sender = scheduler().sender();
        if (message.step == BusStep::Answer) {
            if (*phase_ == Phase::Asking) noteAnswer(message);
        } else if (sender == nullptr || message.step == BusStep::Done) {
            return;
        } else if (*phase_ == Phase::Held && sender->id() == holder_->controller) {
            begin(message);
        } else if (message.step == BusStep::Start) {
            waiting_.edit([&](std::vector<Request>& requests) {
                std::erase_if(requests, [&](const Request& each) { return each.controller == sender->id(); });
                requests.push_back({sender->id(), message, now()});
            });
            requestSettle();
        } else if (Wire* wire = wireTo(sender->id()); wire != nullptr && sender->id() != holder_->controller) {
            send(*wire, I2cMessage{.step = BusStep::Done, .data = 0xff});  // it has not started, so nobody listens
        }
    }

    /// The lines are open-drain, so a 0 from any target wins.
    void noteAnswer(const I2cMessage& answer) {
        result_.edit([&](I2cMessage& result) {
            result.acknowledged = result.acknowledged || answer.acknowledged;
            if (step_->step == BusStep::Read) result.data &= answer.data;
            result.stretch = std::max(result.stretch, answer.stretch);
        });
    }

    void arbitrate() {
        waiting_.edit([&](std::vector<Request>& requests) {
            std::erase_if(requests, [&](const Request& each) { return wireTo(each.controller) == nullptr; });
            const auto winner = std::min_element(
                requests.begin(), requests.end(),
                [](const Request& a, const Request& b) { return priorityOf(a.start) < priorityOf(b.start); });
            if (winner == requests.end()) return;
            holder_ = *winner;
            requests.erase(winner);
            increment(losses_, static_cast<std::int64_t>(requests.size()));
        });
        if (!holder_->controller) return;
        heldSince_ = now();
        begin(holder_->start);
    }

    void begin(const I2cMessage& message) {
        // Ten bits take a second byte; and to read, a repeated start and the first byte again.
        const bool isRepeat = *phase_ == Phase::Held && message.address == holder_->start.address;
        const int longAddress = message.address <= 0x7f || (message.reading && isRepeat) ? 0 : message.reading ? 19 : 9;
        const std::array beforeAsking{9 + longAddress, 8, 0, 1};
        phase_ = Phase::Clocking;
        step_ = message;
        after(clocks(beforeAsking.at(static_cast<std::size_t>(message.step))), &I2cBus::ask);
    }

    void ask() {
        I2cMessage heard = *step_;
        const bool stops = heard.step == BusStep::Stop;
        const bool lost = stops ? !isConnected() : loses();
        if (!lost && heard.step == BusStep::Write) heard.data ^= static_cast<std::uint8_t>(errorsAmong(8));
        if (!lost && heard.step == BusStep::Start)
            heard.address ^= static_cast<std::uint16_t>(errorsAmong(heard.address > 0x7f ? 10 : 7));
        // A target that misses a start must not take the next bytes for its own.
        if (lost && heard.step == BusStep::Start) heard.step = BusStep::Stop;
        for (std::size_t i = 0; i < nodes_.wires().size() && (!lost || heard.step == BusStep::Stop); ++i) {
            if (nodes_.wires()[i]->receiver().owner().id() != holder_->controller) send(*nodes_.wires()[i], heard);
        }
        result_ = I2cMessage{.step = BusStep::Done, .data = 0xff};
        if (stops) {
            finishStep();
            return;
        }
        phase_ = Phase::Asking;
        requestSettle();
    }

    void finishStep() {
        I2cMessage done = *result_;
        const BusStep step = step_->step;
        if (step == BusStep::Read) done.data ^= static_cast<std::uint8_t>(errorsAmong(8));
        if (step == BusStep::Read || step == BusStep::Write) increment(bytes_);
        if (step <= BusStep::Write && !done.acknowledged) increment(nacks_);
        if (Wire* wire = wireTo(holder_->controller)) send(*wire, done);
        phase_ = step == BusStep::Stop ? Phase::Free : Phase::Held;
        requestSettle();
        if (step != BusStep::Stop) return;
        increment(transfers_);
        busy_ = *busy_ + (now() - *heldSince_);
        load_ = seconds(*busy_) / seconds(now());
        latency_ = seconds(now() - holder_->asked);
        maxLatency_ = std::max(*maxLatency_, *latency_);
        holder_ = Request();
    }

    Parameter<double> bitrate_{100'000};
    Parameter<bool> jammed_;
    MessagePort nodes_;
    State<std::int64_t> transfers_;
    State<std::int64_t> bytes_;
    State<std::int64_t> nacks_;
    State<std::int64_t> losses_;
    State<double> load_;
    State<double> latency_;
    State<double> maxLatency_;
    State<std::vector<Request>> waiting_;
    State<Request> holder_;
    State<Phase> phase_;
    State<I2cMessage> step_;
    State<I2cMessage> result_;
    State<Time> heldSince_;
    State<Duration> busy_;
};

}  // namespace

PortKind i2cKind() {
    return {"serial.I2c", "A controller or target on an I2C bus", {"serial.I2cBus"}, 1, &typeOf<I2cMessage>()};
}

void addI2cBus(Plugin& plugin) {
    plugin.add(i2cKind());
    plugin.add(busKind());
    plugin.add<I2cBus>("I2cBus");
}

}  // namespace vtb::serial
