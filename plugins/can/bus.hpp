#pragma once

#include "seat.hpp"

namespace vtb::can {

class Controller;

/// bus.cpp keeps the ports and their queues, bus_arbitration.cpp starts a frame and decides its fate, and
/// bus_outcome.cpp carries that out.
class Bus final : public Component {
public:
    static void describe(Class<Bus>& c);
    void validate() override;
    void initialize() override;
    void start() override;
    void settle() override;
    void finish() override { watchConnections_ = {}; }
    void restoreState(const PrivateState& state) override;

    /// Whether it has followed all changes of its connectors, as `takeAtOnce` needs.
    bool knowsItsPorts() const { return !rewired_; }
    /// Takes an offer from one of this plugin's nodes without an event, even while it is telling that node something.
    void takeAtOnce(const Controller& from, Wire& wire, const Message& offer);

private:
    /// Where a seat's messages go. It follows from the connectors, so it is no state.
    struct Link {
        Wire* wire = nullptr;
        const Node* node = nullptr;
        Controller* controller = nullptr;  ///< One of this plugin's, which is spared an event for each frame.
    };
    /// A message as wires take it. It is made when first needed, and all receivers share it.
    struct Parcel {
        Value value;
        const void* content = nullptr;
    };
    /// The first bit of a frame that goes wrong.
    struct Mishap {
        int bit = std::numeric_limits<int>::max();
        Cause cause = Cause::None;
        bool flipped = false;
    };
    /// Who takes part in a frame, apart from its senders.
    struct Audience {
        bool acknowledges = false;
        bool objects = false;  ///< An error-active node cannot read it.
        bool collides = false;
    };

    void parametersChanged();
    void findLinks();
    bool seatPorts();
    void regroup();
    void leaveFrame(Seat& seat);
    void cut(const std::string& nodes);
    void restore(const std::string& nodes);
    std::vector<Seat*> seatsOf(const std::string& nodes);
    void corrupt(std::uint32_t frames) { toCorrupt_ = *toCorrupt_ + frames; }
    void drop(std::uint32_t frames) { toDrop_ = *toDrop_ + frames; }

    void receive(MessagePort& port, const Message& message);
    void take(Seat& seat, const Message& offer);
    void withdraw(Seat& seat, std::optional<std::uint64_t> tag, Cause cause);
    void configure(Seat& seat, const Settings& settings);
    void tell(const Seat& seat, Message::Type type, Cause cause = Cause::None);
    void tellFailed(const Seat& seat, std::uint64_t tag, const Frame& frame, Cause cause);
    void deliver(const Seat& seat, const Message& message);
    void deliver(const Link& link, const Message& message, Parcel& parcel);

    void arbitrate(std::uint32_t index);
    Time recover(Seat& seat, const Segment& segment);
    void begin(std::uint32_t index, Seat& winner);
    Audience assignDuties(std::uint32_t index, const Seat& winner);
    bool keepsBitrate(const Seat& seat);
    /// Once for each seat.
    [[gnu::cold]] void warnOfBitrate(const Seat& seat);
    Mishap resolveCollision(std::uint32_t index, WireImage& image);
    Mishap drawFault(Segment& segment, const Frame& frame, const WireImage& image);
    Duration timeThrough(const WireImage& image, int bits) const;
    Duration nominalBits(int count) const { return timeThrough({}, count); }

    void plan(std::uint32_t index, Phase phase, Time until);
    void step(std::int64_t ticket);
    void accept(std::uint32_t index);
    void complete(std::uint32_t index);
    void completeSender(Seat& seat, const Segment& segment);
    void fail(std::uint32_t index);
    void failSender(Seat& seat, const Segment& segment, Cause cause);
    void failReceiver(Seat& seat, Cause cause, int points);
    void retryOrGiveUp(Seat& seat, Cause cause);
    void measureLoad();

    MessagePort nodes_;
    Parameter<double> bitrate_{500e3};
    Parameter<double> dataBitrate_;
    Parameter<Period> loadWindow_{Duration{100'000'000}};
    Parameter<bool> connected_{true};
    Parameter<double> bitErrorRate_;
    Parameter<double> dropRate_;
    Parameter<std::string> faultFilters_;
    RandomStream random_;

    State<std::int64_t> frames_;
    State<std::int64_t> bytes_;
    State<std::int64_t> errorFrames_;
    State<std::int64_t> lostArbitrations_;
    State<std::int64_t> unsent_;
    State<std::int64_t> dropped_;
    State<double> load_;
    State<Duration> busyTime_;
    State<double> latency_;
    State<double> meanLatency_;
    State<double> maxLatency_;

    State<std::vector<Seat>> seatState_;
    State<std::vector<Segment>> segmentState_{std::vector<Segment>(1)};
    State<std::int64_t> toCorrupt_;
    State<std::int64_t> toDrop_;
    State<Duration> busyBeforeWindow_;
    State<bool> measuring_;
    State<bool> regrouping_;

    std::vector<Seat>& seats_ = inPlace(seatState_);
    std::vector<Segment>& segments_ = inPlace(segmentState_);
    std::vector<Link> links_;  // by seat
    bool rewired_ = true;
    std::vector<Filter> faulted_;
    std::vector<std::string> offRate_;  // the ports that it has warned of
    Message outgoing_;                  // kept for the memory of its data
    Subscription watchConnections_;
};

}  // namespace vtb::can
