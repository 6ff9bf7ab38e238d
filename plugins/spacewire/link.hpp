#pragma once

#include "device.hpp"

namespace vtb::spacewire {

/// One packet's crossing of a link.
struct Passage {
    double bits = 0;
    std::int64_t bytes = 0;
    Duration time;
    bool whole = true;  ///< Otherwise the link has failed under it.
};

/// A cable: its rates, its faults and what has passed it. The state machines are in the ends that it joins.
class Link final : public Component {
public:
    static void describe(Class<Link>& c);
    void validate() override;

    const MessagePort& entry(bool forward) const { return forward ? a_ : b_; }
    bool isConnected() const { return *connected_; }
    double rate(bool forward) const;

    void showRunning(bool running);
    /// A packet sets off. Says whether a fault loses it.
    bool swallowsNext();
    void count(bool forward, const Passage& passage);

private:
    End* sender(bool forward) const;
    void parametersChanged();
    void cut() { connected_.set(false); }
    void restore() { connected_.set(true); }
    void drop(std::int64_t packets);
    void corrupt();
    void damage(bool forward);
    void planBitError();
    void flipBit();
    void closeWindow();

    MessagePort a_;
    MessagePort b_;
    Parameter<double> rate_{defaultRate};
    Parameter<double> rateBack_;
    Parameter<bool> connected_{true};
    Parameter<double> bitErrorRate_;
    Parameter<double> dropRate_;
    Parameter<Period> loadWindow_{Duration{1'000'000}};

    State<bool> running_;
    State<std::int64_t> failures_;
    State<std::int64_t> parityErrors_;
    State<std::int64_t> dropped_;
    State<std::int64_t> broken_;
    State<std::int64_t> packets_;
    State<std::int64_t> packetsBack_;
    State<std::int64_t> bytes_;
    State<std::int64_t> bytesBack_;
    State<double> load_;
    State<double> loadBack_;
    State<Duration> latency_;
    State<Duration> maxLatency_;

    State<double> busy_;
    State<double> busyBack_;
    State<bool> measuring_;
    State<std::int64_t> toDrop_;
    State<EventHandle> errorTimer_;
    RandomStream errorDraws_;
    RandomStream lossDraws_;
};

}  // namespace vtb::spacewire
