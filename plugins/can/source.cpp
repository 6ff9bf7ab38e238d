#include "classes.hpp"
#include "controller.hpp"

namespace vtb::can {
namespace {

enum class Payload : std::uint8_t { Fixed, Counting, Random };

class Source final : public Controller {
public:
    static void describe(Class<Source>& c) {
        c.help("Sends one id, periodically or as fast as the bus lets it.");
        c.parameter("frame", &Source::text_, "As ID#DATA, such as 123#DEADBEEF; ID##1DATA is FD with BRS").required();
        c.parameter("payload", &Source::payload_, "The data as given, counting up from its first byte, or random")
            .choices({"fixed", "counting", "random"});
        c.parameter("start", &Source::start_, "When the first frame is due").atLeast(0).fixed();
        c.parameter("period", &Source::period_, "Time between frames; with none, each follows the last").fixed();
        c.parameter("jitter", &Source::jitter_, "Each periodic frame is late by a random time up to this").atLeast(0);
        c.parameter("count", &Source::count_, "How many frames; 0 for no end").atLeast(0).fixed();
        c.state("offered", &Source::offered_, "Frames that it has made");
        c.state("ticks", &Source::ticks_, "Periods begun").hidden();
        c.random("random", &Source::random_);
        c.method("tick", &Source::tick, "A period begins").hidden();
        c.method("release", &Source::release, "Offers a frame").hidden();
        c.feedThrough({}, {}, &Source::readFrame);
    }
    void validate() override {
        Controller::validate();
        checkedFrame(*text_);
    }
    void initialize() override { at(std::max(*start_, now()), &Source::tick); }
    void restoreState(const PrivateState& /*state*/) override { readFrame(); }

private:
    void readFrame() { frame_ = parseFrame(*text_); }

    void tick() {
        ticks_ = *ticks_ + 1;
        if (!*period_) {
            roomMade();
            return;
        }
        if (*jitter_ == Duration()) {
            release();
        } else {
            after(fromSeconds(random_.uniform() * seconds(*jitter_)), &Source::release);
        }
        const Time next = period_->tickAfter(Time() + (now() - *start_));
        if (*ticks_ != *count_) at(*start_ + (next - Time()), &Source::tick);
    }

    void roomMade() override {
        if (!*period_ && *ticks_ != 0 && queued() == 0 && isConnected() && (*count_ == 0 || *offered_ < *count_))
            release();
    }

    void release() {
        Frame& frame = next_ = frame_;
        auto bits = static_cast<std::uint64_t>(*offered_);
        for (std::size_t i = 0; i < frame.data.size() && *payload_ != Payload::Fixed; ++i) {
            if (*payload_ == Payload::Counting) {
                bits += frame.data[i];
            } else if (i % 8 == 0) {
                bits = random_.bits();
            }
            frame.data[i] = static_cast<std::uint8_t>(bits);
            bits >>= 8U;
        }
        offered_ = *offered_ + 1;
        offer(frame);
    }

    Parameter<std::string> text_;
    Parameter<Payload> payload_;
    Parameter<Time> start_;
    Parameter<Period> period_;
    Parameter<Duration> jitter_;
    Parameter<std::int64_t> count_;
    State<std::int64_t> offered_;
    State<std::int64_t> ticks_;
    RandomStream random_;
    Frame frame_;
    Frame next_;  // kept for the memory of its data
};

}  // namespace

void addSource(Plugin& plugin) {
    plugin.add<Source>("Source");
}

}  // namespace vtb::can
