#pragma once

#include <vtb/can/can.hpp>

namespace vtb::can {

/// A node on a bus, with a controller's settings as parameters and its counters as state. The other classes of this
/// plugin add an application to it.
class Controller : public Component {
public:
    static void describe(Class<Controller>& c);
    explicit Controller(QueueOrder order = QueueOrder::Priority) : order_(order) {}
    void validate() override;

    Settings settings() const;
    void hear(const Message& message) {
        if (message.status != *status_) showStatus(message.status);
        if (message.type != Message::Type::Received) {
            hearOfOwn(message);
            return;
        }
        received_ = *received_ + 1;
        received(message);
    }

protected:
    /// Throws unless it is a frame that this node can send.
    Frame checkedFrame(const std::string& text) const;
    void offer(const Frame& frame, bool replaces = false, std::uint64_t tag = 0, Duration waited = {});
    /// Its offers that are neither sent nor dropped yet.
    std::int64_t queued() const { return *queued_; }
    bool hasRoom() const { return *queued_ < *capacity_; }
    bool isConnected() const { return can_.isConnected(); }
    void warnIfNeverOnBus() {
        if (!*joined_ && !isConnected()) log(Severity::Warning, "it was on no bus; connect its port 'can' to one");
    }
    void countDrop() { dropped_ = *dropped_ + 1; }

    virtual void received(const Message& /*message*/) {}
    virtual void sent(const Message& /*message*/) {}
    /// A frame has left the queue, or the node has joined a bus.
    virtual void roomMade() {}

private:
    void receive(MessagePort& /*port*/, const Message& message) { hear(message); }
    void hearOfOwn(const Message& message);
    void showStatus(const Status& status);
    void configure();
    void babble();
    void sendText(const std::string& frame);
    void offerLater(const Frame& frame) { offer(frame); }
    void recover() { send(can_, Message::recover(can_)); }
    void reset() { send(can_, Message::reset(can_)); }

    MessagePort can_;
    Parameter<Mode> mode_;
    Parameter<int> capacity_{64};
    Parameter<QueueOrder> order_;
    Parameter<std::string> filters_;
    Parameter<bool> oneShot_;
    Parameter<bool> autoRecover_{true};
    Parameter<FdSupport> fd_;
    Parameter<double> bitrate_;
    Parameter<bool> babbling_;
    Parameter<std::string> babbleFrame_{"000#0000000000000000"};
    State<std::int64_t> received_;
    State<Status> status_;
    State<std::int64_t> sent_;
    State<std::int64_t> dropped_;
    State<std::int64_t> queued_;
    State<ErrorState> errorState_;
    State<int> transmitErrors_;
    State<int> receiveErrors_;
    State<std::int64_t> busOffs_;
    Output<bool> busOff_;
    State<double> latency_;
    State<double> maxLatency_;
    State<bool> babbleQueued_;
    State<bool> joined_;
    Message offer_;  // kept for the memory of its data
};

}  // namespace vtb::can
