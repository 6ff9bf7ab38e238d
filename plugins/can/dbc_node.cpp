#include "classes.hpp"
#include "controller.hpp"
#include "dbc_ports.hpp"
#include "j1939.hpp"
#include "protection.hpp"
#include "seat.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vtb::can {
namespace {

constexpr Duration broadcastGap{50'000'000};  // the least that J1939-21 allows
constexpr std::size_t mostBroadcastFrames = 512;
constexpr std::uint32_t nullAddress = 254;

/// Of a message that the node sends.
struct Schedule {
    Time nextTick = Time::never();
    Period period;  ///< That `nextTick` was planned with.
    Time notBefore;
    bool begun = false;
    bool changed = false;
    std::uint64_t turns = 0;
    std::vector<Bytes> lastValues;  ///< Each page's data as last sent, before counters and checksums.

    static void describe(Record<Schedule>& r) {
        r.name("can.Schedule").field("nextTick", &Schedule::nextTick).field("period", &Schedule::period);
        r.field("notBefore", &Schedule::notBefore).field("begun", &Schedule::begun);
        r.field("changed", &Schedule::changed).field("turns", &Schedule::turns);
        r.field("lastValues", &Schedule::lastValues);
    }
};

class DbcNode final : public Controller {
public:
    static void describe(Class<DbcNode>& c) {
        c.help(
            "A node of a DBC file. Each signal becomes a port MESSAGE.SIGNAL with its unit: an input if the node sends "
            "it, an output if it receives it.");
        c.parameter("file", &DbcNode::file_, "The DBC file").inputFile().shaping().required();
        c.parameter("node", &DbcNode::node_, "Which of the file's nodes it is; with none, it receives all").shaping();
        c.parameter("sends", &DbcNode::sends_, "Messages to send instead of the node's: names, patterns or none")
            .shaping();
        c.parameter("receives", &DbcNode::receives_, "Likewise, messages to receive").shaping();
        c.parameter("counters", &DbcNode::counters_, "Signals that count frames, or none; by default found by name")
            .shaping();
        c.parameter("checksums", &DbcNode::checksums_, "Likewise, signals that are checksums").shaping();
        c.parameter("checksum", &DbcNode::checksum_, "How checksums are calculated")
            .choices({"automatic", "sum", "sumWithId", "sumWithIdAndLength", "xor", "crc8", "crc8h2f", "crc16"});
        c.parameter("discardDamaged", &DbcNode::discardDamaged_, "Ignores a frame whose checksum is wrong");
        c.parameter("cyclePages", &DbcNode::cyclePages_, "Sends multiplexed pages in turn, whatever the inputs select");
        c.parameter("address", &DbcNode::address_, "Its J1939 source address; -1 for that of the file")
            .atLeast(-1)
            .atMost(253);
        c.state("checksumErrors", &DbcNode::checksumErrors_, "Frames received with a wrong checksum");
        c.state("counterErrors", &DbcNode::counterErrors_, "Frames received with a counter out of turn");
        c.state("shortFrames", &DbcNode::shortFrames_, "Frames received with fewer bytes than their message has");
        c.method("transmit", &DbcNode::transmitNamed, "Sends the message of this name now");
        c.state("schedules", &DbcNode::schedules_, "When each message is due").hidden();
        c.state("alarm", &DbcNode::alarm_, "When the first of them is").hidden();
        c.state("flushing", &DbcNode::flushing_, "A flush is scheduled").hidden();
        c.state("transports", &DbcNode::transports_, "Long J1939 messages that are arriving").hidden();
        c.state("broadcast", &DbcNode::broadcast_, "Frames of long J1939 messages that wait").hidden();
        c.method("wake", &DbcNode::wake, "A message may be due").hidden();
        c.method("transmitNumber", &DbcNode::transmit, "Sends the message in that place").hidden();
        c.method("flush", &DbcNode::flush, "Sends what is due or has changed").hidden();
        c.method("broadcastNext", &DbcNode::broadcastNext, "Sends a frame of a long message").hidden();
        c.shape([](Shape& shape) {
            const std::shared_ptr<DbcPorts> ports = addDbcPorts(shape);
            shape.feedThrough(ports->inputs, {}, &DbcNode::inputsChanged);
            shape.share(ports);
        });
    }

    void validate() override {
        Controller::validate();
        for (const MessagePorts& each : ports().sent) valuesOf(each);
    }
    void initialize() override {
        inPlace(schedules_).resize(ports().sent.size());
        for (std::size_t i = 0; i < schedules_->size(); ++i)
            inPlace(schedules_)[i].notBefore = now() + ports().sent[i].startDelay;
    }
    void restoreState(const PrivateState& /*state*/) override {
        if (schedules_->size() != ports().sent.size())
            throw Error(fmt::format("{} gave it other messages to send when the snapshot was taken", *file_));
    }

private:
    const DbcPorts& ports() const { return classInfo().shared<DbcPorts>(); }
    template <class T>
    State<T>& member(std::uint32_t index) {
        return static_cast<State<T>&>(property(classInfo().members()[index]));
    }
    template <class T>
    const T& valueOf(std::uint32_t index) {
        return *static_cast<const T*>(property(classInfo().members()[index]).data());
    }

    void inputsChanged() {
        for (Schedule& schedule : inPlace(schedules_)) schedule.changed = true;
        requestFlush();
    }

    void wake() {
        if (now() == *alarm_) requestFlush();
    }

    /// A round later, so that all that changes at one time goes in one frame.
    void requestFlush() {
        if (*flushing_ || schedules_->empty()) return;
        flushing_ = true;
        after({}, &DbcNode::flush);
    }

    void flush() {
        flushing_ = false;
        Time next = Time::never();
        for (std::size_t i = 0; i < schedules_->size(); ++i) next = std::min(next, serve(i));
        if (next == *alarm_) return;
        alarm_ = next;
        at(next, &DbcNode::wake);
    }

    /// Sends a message if it is due or has changed, and says when to look again.
    Time serve(std::size_t index) {
        const MessagePorts& own = ports().sent[index];
        Schedule& schedule = inPlace(schedules_)[index];
        if (!schedule.begun && now() < schedule.notBefore) return schedule.notBefore;
        const Period period = valueOf<Period>(own.period);
        const bool first = !std::exchange(schedule.begun, true);
        const bool due = period && (first || now() >= schedule.nextTick);
        if (due || period != schedule.period) {
            schedule.nextTick =
                period ? period.tickAfter(Time{now().ns - own.startDelay.ns}) + own.startDelay : Time::never();
        }
        schedule.period = period;
        if (!due && schedule.changed && valueOf<bool>(own.onChange)) {
            if (now() < schedule.notBefore) return std::min(schedule.notBefore, schedule.nextTick);
            transmitChanges(index);
        }
        schedule.changed = false;
        if (due) transmit(index);
        return schedule.nextTick;
    }

    std::size_t pagesInTurn(const MessagePorts& own) const { return *cyclePages_ ? own.pages.size() : 0; }

    /// Sends the message, or each of the pages that take turns, if it is not as it was last sent.
    void transmitChanges(std::size_t index) {
        const MessagePorts& own = ports().sent[index];
        for (std::size_t page = 0; page < std::max<std::size_t>(pagesInTurn(own), 1); ++page) {
            const std::vector<Bytes>& last = (*schedules_)[index].lastValues;
            if (page >= last.size() || last[page] != frameOf(own, page).data) transmitPage(index, page);
        }
    }

    std::vector<long double> valuesOf(const MessagePorts& own) {
        std::vector<long double> values;
        values.reserve(own.signals.size());
        for (std::size_t i = 0; i < own.signals.size(); ++i) {
            const SignalPorts& port = own.signals[i];
            values.push_back(port.use == SignalUse::Value ? valueOf<double>(port.value) : 0);
            if (port.label != 0 && !valueOf<std::string>(port.label).empty())
                values.back() = labelledValue(own.message->signals[i], valueOf<std::string>(port.label));
        }
        return values;
    }

    /// Without its counters and checksums.
    Frame frameOf(const MessagePorts& own, std::size_t page) {
        std::vector<long double> values = valuesOf(own);
        if (page < pagesInTurn(own)) {
            for (const auto& [signal, bits] : own.pages[page])
                values[signal] = own.message->signals[signal].valueOf(bits);
        }
        return own.message->encode(values);
    }

    static long double labelledValue(const DbcSignal& signal, const std::string& label) {
        NearestName nearest(label);
        for (const auto& [raw, name] : signal.labels) {
            if (name == label) return signal.valueOf(raw & (~std::uint64_t{0} >> (64 - signal.length)));
            nearest.consider(name);
        }
        throw Error(fmt::format("the value table of '{}' has no '{}'{}", signal.name, label, nearest.hint()));
    }

    void transmitNamed(const std::string& name) {
        NearestName nearest(name);
        for (std::size_t i = 0; i < ports().sent.size(); ++i) {
            if (ports().sent[i].message->name == name) return void(after({}, &DbcNode::transmit, i));
            nearest.consider(ports().sent[i].message->name);
        }
        throw Error(fmt::format("'{}' sends no message '{}'{}", path(), name, nearest.hint()));
    }

    void transmit(std::size_t index) {
        Schedule& schedule = inPlace(schedules_)[index];
        transmitPage(index, schedule.turns++ % std::max<std::size_t>(pagesInTurn(ports().sent[index]), 1));
    }

    void transmitPage(std::size_t index, std::size_t page) {
        const MessagePorts& own = ports().sent[index];
        Schedule& schedule = inPlace(schedules_)[index];
        Frame frame = frameOf(own, page);
        schedule.lastValues.resize(std::max(schedule.lastValues.size(), page + 1));
        schedule.lastValues[page] = frame.data;
        schedule.notBefore = now() + own.leastGap;
        State<std::int64_t>& count = member<std::int64_t>(own.count);
        if (own.message->j1939) frame.id = (frame.id & ~0xFFU) | sourceAddress(frame.id & 0xFFU);
        protect(own, frame, *count == 0);
        count = *count + 1;
        if (frame.fd || frame.data.size() <= 8) {
            // Each page has data of its own, so only a plain message replaces one of its kind that still waits.
            offer(frame, own.pages.empty(), index + 1);
        } else {
            startBroadcast(frame);
        }
    }

    std::uint32_t sourceAddress(std::uint32_t ofMessage) const {
        if (*address_ >= 0) return *address_;
        return ofMessage == nullAddress ? ports().address.value_or(nullAddress) : ofMessage;
    }

    std::uint64_t checksumFor(const MessagePorts& own, const Frame& frame, const DbcSignal& signal) const {
        Bytes checksums(frame.data.size());
        for (std::size_t i = 0; i < own.signals.size(); ++i) {
            if (own.signals[i].use == SignalUse::Checksum && own.message->carries(i, frame.data))
                own.message->signals[i].setBits(checksums, ~std::uint64_t{0});
        }
        return checksumOf(frame, signal, *checksum_, checksums);
    }

    void protect(const MessagePorts& own, Frame& frame, bool first) {
        for (const SignalUse use : {SignalUse::Counter, SignalUse::Checksum}) {
            for (std::size_t i = 0; i < own.signals.size(); ++i) {
                if (own.signals[i].use != use || !own.message->carries(i, frame.data)) continue;
                const DbcSignal& signal = own.message->signals[i];
                State<double>& shown = member<double>(own.signals[i].value);
                const std::uint64_t bits = use == SignalUse::Checksum ? checksumFor(own, frame, signal)
                                           : first                    ? firstCount(signal)
                                                                      : nextCount(signal, signal.bitsFor(*shown));
                signal.setBits(frame.data, bits);
                shown = static_cast<double>(signal.valueOf(bits));
            }
        }
    }

    void startBroadcast(const Frame& message) {
        const std::vector<Frame> frames = broadcastFrames(message);
        if (broadcast_->size() + frames.size() > mostBroadcastFrames) {
            countDrop();
            return;
        }
        const bool running = !broadcast_->empty();
        std::ranges::copy(frames, std::back_inserter(inPlace(broadcast_)));
        if (running) return;
        offer(broadcast_->front());
        after(broadcastGap, &DbcNode::broadcastNext);
    }

    /// The first of the list has been offered already, a gap ago.
    void broadcastNext() {
        inPlace(broadcast_).erase(broadcast_->begin());
        if (broadcast_->empty()) return;
        offer(broadcast_->front());
        after(broadcastGap, &DbcNode::broadcastNext);
    }

    void received(const Message& message) override {
        if (message.frame.remote) {
            answer(message.frame);
            return;
        }
        read(message.frame);
        if (!ports().receivesJ1939) return;
        if (const std::optional<Frame> whole = reassemble(inPlace(transports_), message.frame)) read(*whole);
    }

    void answer(const Frame& request) {
        for (std::size_t i = 0; i < ports().sent.size(); ++i) {
            const DbcMessage& message = *ports().sent[i].message;
            if (message.id == request.id && message.extended == request.extended) transmit(i);
        }
    }

    bool isForAnother(const Frame& frame) const {
        const std::uint32_t own = sourceAddress(nullAddress);
        const std::uint32_t destination = (frame.id >> 8U) & 0xFFU;
        return hasDestination(frame.id) && own != nullAddress && destination != own && destination < nullAddress;
    }

    void read(const Frame& frame) {
        const auto place = ports().placeInReceived.find(ports().dbc.find(frame));
        if (place == ports().placeInReceived.end() || (place->first->j1939 && isForAnother(frame))) return;
        const MessagePorts& own = ports().received[place->second];
        if (frame.data.size() < own.message->length) shortFrames_ = *shortFrames_ + 1;
        if (isDamaged(own, frame) && *discardDamaged_) return;
        State<std::int64_t>& count = member<std::int64_t>(own.count);
        for (std::size_t i = 0; i < own.signals.size(); ++i) {
            if (!own.message->carries(i, frame.data)) continue;
            const DbcSignal& signal = own.message->signals[i];
            const SignalPorts& port = own.signals[i];
            const std::uint64_t bits = signal.bitsIn(frame.data);
            State<double>& output = member<double>(port.value);
            if (port.use == SignalUse::Counter && *count != 0 && bits != nextCount(signal, signal.bitsFor(*output)))
                counterErrors_ = *counterErrors_ + 1;
            output = static_cast<double>(signal.valueOf(bits));
            if (port.label != 0) member<std::string>(port.label) = std::string(signal.labelOf(bits));
        }
        count = *count + 1;
    }

    bool isDamaged(const MessagePorts& own, const Frame& frame) {
        for (std::size_t i = 0; i < own.signals.size(); ++i) {
            const DbcSignal& signal = own.message->signals[i];
            if (own.signals[i].use != SignalUse::Checksum || !own.message->carries(i, frame.data)) continue;
            if (signal.bitsIn(frame.data) == checksumFor(own, frame, signal)) continue;
            checksumErrors_ = *checksumErrors_ + 1;
            return true;
        }
        return false;
    }

    Parameter<std::string> file_;
    Parameter<std::string> node_;
    Parameter<std::string> sends_;
    Parameter<std::string> receives_;
    Parameter<std::string> counters_;
    Parameter<std::string> checksums_;
    Parameter<Checksum> checksum_;
    Parameter<bool> discardDamaged_;
    Parameter<bool> cyclePages_;
    Parameter<int> address_{-1};
    State<std::int64_t> checksumErrors_;
    State<std::int64_t> counterErrors_;
    State<std::int64_t> shortFrames_;
    State<std::vector<Schedule>> schedules_;
    State<Time> alarm_{Time::never()};
    State<bool> flushing_;
    State<std::vector<Transport>> transports_;
    State<std::vector<Frame>> broadcast_;
};

}  // namespace

void addDbcNode(Plugin& plugin) {
    plugin.add<DbcNode>("DbcNode");
}

}  // namespace vtb::can
