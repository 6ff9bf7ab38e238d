#include "terminal.hpp"

namespace vtb::spacewire {
namespace {

class Source final : public Terminal {
public:
    static void describe(Class<Source>& c) {
        c.help("Sends packets. After the address, the bytes of packet k count up from k.");
        c.parameter("start", &Source::start_, "When the first packet is queued").atLeast(0).fixed();
        c.parameter("period", &Source::period_, "Time between packets; without it they follow back to back").fixed();
        c.parameter("count", &Source::count_, "How many it sends; -1 for no end").atLeast(-1);
        c.parameter("address", &Source::address_, "Path and logical address, as hexadecimal bytes such as '02 01 fe'");
        c.parameter("size", &Source::size_, "Bytes after the address").atLeast(0).atMost(longestPacket);
        c.parameter("random", &Source::random_, "The gaps are random, with the period as their mean").fixed();
        c.state("offered", &Source::offered_, "Packets made so far");
        c.state("started", &Source::started_, "Its start has come").hidden();
        c.state("timer", &Source::timer_, "The next packet").hidden().unhashed();
        c.random("gaps", &Source::gaps_);
        c.method("send", &Source::sendPacket, "Queues these bytes as one more packet");
        c.method("produce", &Source::produce, "A packet is due").hidden();
    }

    void validate() override {
        if (*random_ && !*period_) throw Error("'random' needs a 'period', which is the mean gap");
    }

private:
    bool hasMore() const { return *count_ < 0 || *offered_ < *count_; }

    void applyParameters() override {
        Terminal::applyParameters();
        if (scheduler().isPending(*timer_)) return;
        if (*started_) {
            planNext();
        } else {
            timer_ = at(std::max(*start_, now()), &Source::produce);
        }
    }

    void planNext() {
        if (!*period_ || !hasMore()) return;
        if (*random_) {
            timer_ = after(fromSeconds(-seconds(*period_) * std::log1p(-gaps_.uniform())), &Source::produce);
        } else {
            timer_ = at(*start_ + (period_->tickAfter(Time() + (now() - *start_)) - Time()), &Source::produce);
        }
    }

    void produce() {
        started_ = true;
        queueNext();
        planNext();
    }

    void queueNext() {
        if (!hasMore()) return;
        increase(offered_);
        submit(countingPacket(*address_, *size_, *offered_ - 1));
    }

    void refill() override {
        if (*started_ && !*period_) queueNext();
    }

    void sendPacket(const Bytes& data) { submit({data}); }

    const Bytes& babbleAddress() const override {
        return Terminal::babbleAddress().empty() ? *address_ : Terminal::babbleAddress();
    }

    Parameter<Time> start_;
    Parameter<Period> period_;
    Parameter<std::int64_t> count_{-1};
    Parameter<Bytes> address_;
    Parameter<int> size_{16};
    Parameter<bool> random_;
    State<std::int64_t> offered_;
    State<bool> started_;
    State<EventHandle> timer_;
    RandomStream gaps_;
};

class Sink final : public Terminal {
public:
    static void describe(Class<Sink>& c) {
        c.help("Takes packets, and counts them.");
        c.parameter("pause", &Sink::pause_, "For how long it holds back after each packet").atLeast(0);
        c.state("last", &Sink::last_, "The last packet's bytes").hidden();
        c.state("pausing", &Sink::pausing_, "It is in such a pause").hidden();
        c.method("endPause", &Sink::endPause, "The pause is over").hidden();
    }

private:
    bool admit() override { return !*pausing_ && Terminal::admit(); }

    void receive(Packet&& packet) override {
        last_.edit([&](Bytes& last) { last = std::move(packet.data); });
        if (*pause_ == Duration()) return;
        pausing_ = true;
        after(*pause_, &Sink::endPause);
    }

    void endPause() {
        pausing_ = false;
        resume();
    }

    Parameter<Duration> pause_;
    State<Bytes> last_;
    State<bool> pausing_;
};

}  // namespace

void addTraffic(Plugin& plugin) {
    plugin.add<Source>("Source");
    plugin.add<Sink>("Sink");
}

}  // namespace vtb::spacewire
