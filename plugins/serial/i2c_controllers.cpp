#include "register_format.hpp"
#include "serial.hpp"

#include <vtb/serial/i2c.hpp>

#include <algorithm>

namespace vtb::serial {
namespace {

class I2cController : public Component {
public:
    static void describe(Class<I2cController>& c) {
        c.help("An I2C controller that writes and reads bytes when its methods are called.");
        c.parameter("address", &I2cController::address_, "Of the target; one above 0x7f has ten bits")
            .atLeast(0)
            .atMost(1023);
        c.parameter("queue", &I2cController::capacity_, "Transfers that it can hold, the one under way too")
            .atLeast(1)
            .atMost(10'000);
        c.parameter("babbling", &I2cController::babbles_,
                    "A fault: writes to address 0 without a pause, which starves all others");
        c.port("i2c", &I2cController::port_, i2cKind(), &I2cController::receive, "To the bus");
        c.state("data", &I2cController::data_, "What the last good read has brought");
        c.state("transfers", &I2cController::transfers_, "Transfers that were acknowledged throughout");
        c.state("nacks", &I2cController::nacks_, "Those that were not");
        c.state("dropped", &I2cController::dropped_, "Those that found the queue full, or no bus");
        c.state("latency", &I2cController::latency_, "From when the last one was asked for to its stop").unit("s");
        c.state("lastArrival", &I2cController::lastArrival_, "The stop of the last good one").unit("s");
        c.state("waiting", &I2cController::waiting_, "The queue").hidden();
        c.state("progress", &I2cController::progress_, "How far the first has come").hidden();
        c.method("write", &I2cController::write, "Writes these bytes");
        c.method("read", &I2cController::read, "Reads this many bytes").atLeast(1).atMost(65'536);
        c.feedThrough({}, {}, &I2cController::startNext);
    }

    void initialize() override {
        // A transfer that has lost its bus would wait for ever.
        keep(database().onConnection([this](Node&) {
            if (port_.isConnected() || !progress_->isActive) return;
            increment(dropped_, static_cast<std::int64_t>(waiting_->size()));
            waiting_ = std::vector<Transfer>();
            progress_ = Progress();
            noticeFailure();
        }));
    }

protected:
    /// Writes, and then reads after a repeated start.
    void transfer(const Bytes& written, int count) {
        if (!port_.isConnected() || std::ssize(*waiting_) >= *capacity_) {
            increment(dropped_);
            noticeFailure();
            return;
        }
        waiting_.edit([&](std::vector<Transfer>& queue) {
            queue.push_back({static_cast<std::uint16_t>(*address_), written, count, now()});
        });
        startNext();
    }
    virtual void takeData(const Bytes& /*data*/) {}
    /// A transfer was dropped, or not acknowledged.
    virtual void noticeFailure() {}

private:
    using Step = I2cMessage::Step;

    struct Transfer {
        std::uint16_t address = 0;
        Bytes written;
        int count = 0;
        Time asked;

        static void describe(Record<Transfer>& r) {
            r.name("serial.I2cTransfer")
                .field("address", &Transfer::address)
                .field("written", &Transfer::written)
                .field("count", &Transfer::count)
                .field("asked", &Transfer::asked);
        }
    };
    struct Progress {
        bool isActive = false;
        bool isReading = false;
        bool isRefused = false;
        Step last = Step::Start;
        int written = 0;
        Bytes read;

        static void describe(Record<Progress>& r) {
            r.name("serial.I2cProgress")
                .field("isActive", &Progress::isActive)
                .field("isReading", &Progress::isReading)
                .field("isRefused", &Progress::isRefused)
                .field("last", &Progress::last)
                .field("written", &Progress::written)
                .field("read", &Progress::read);
        }
    };

    void write(const Bytes& bytes) { transfer(bytes, 0); }
    void read(int count) { transfer({}, count); }

    void startNext() {
        if (progress_->isActive || !port_.isConnected()) return;
        if (*babbles_)
            waiting_.edit([&](std::vector<Transfer>& queue) { queue.insert(queue.begin(), {0, {}, 0, now()}); });
        if (waiting_->empty()) return;
        const Transfer& next = waiting_->front();
        progress_ = Progress{true, next.written.empty() && next.count > 0};
        send(port_, I2cMessage{Step::Start, next.address, progress_->isReading});
    }

    static I2cMessage stepAfter(const I2cMessage& done, const Transfer& transfer, Progress& progress) {
        if (progress.last == Step::Read) progress.read.push_back(done.data);
        progress.isRefused = progress.last != Step::Read && !done.acknowledged;
        if (progress.isRefused) return {Step::Stop};
        if (progress.written < std::ssize(transfer.written))
            return {.step = Step::Write, .data = transfer.written[progress.written++]};
        const auto missing = transfer.count - std::ssize(progress.read);
        if (missing == 0) return {Step::Stop};
        if (!std::exchange(progress.isReading, true)) return {Step::Start, transfer.address, true};
        return {.step = Step::Read, .acknowledged = missing > 1};
    }

    void receive(MessagePort& /*port*/, const I2cMessage& done) {
        if (done.step != Step::Done || !progress_->isActive) return;
        if (progress_->last == Step::Stop) {
            finishTransfer();
            return;
        }
        progress_.edit([&](Progress& progress) {
            const I2cMessage next = stepAfter(done, waiting_->front(), progress);
            progress.last = next.step;
            send(port_, next);
        });
    }

    void finishTransfer() {
        const Progress ended = *progress_;
        latency_ = seconds(now() - waiting_->front().asked);
        waiting_.edit([](std::vector<Transfer>& queue) { queue.erase(queue.begin()); });
        progress_ = Progress();
        increment(ended.isRefused ? nacks_ : transfers_);
        if (ended.isRefused) noticeFailure();
        if (!ended.isRefused) lastArrival_ = seconds(now());
        if (!ended.read.empty()) {
            data_ = ended.read;
            takeData(ended.read);
        }
        startNext();
    }

    Parameter<int> address_;
    Parameter<int> capacity_{16};
    Parameter<bool> babbles_;
    MessagePort port_;
    State<Bytes> data_;
    State<std::int64_t> transfers_;
    State<std::int64_t> nacks_;
    State<std::int64_t> dropped_;
    State<double> latency_;
    State<double> lastArrival_;
    State<std::vector<Transfer>> waiting_;
    State<Progress> progress_;
};

/// What the reader and the writer share: a quantity at a register of the target.
class RegisterAccess : public Formatted<I2cController> {
public:
    void validate() override {
        checkFormat();
        if (*register_ >= 1 << (8 * *pointerBytes_)) throw Error("'register' does not fit into 'pointerBytes'");
    }

protected:
    template <class T>
    static void describeAccess(Class<T>& c) {
        c.parameter("register", &RegisterAccess::register_, "Where the quantity starts").atLeast(0).atMost(65'535);
        c.parameter("pointerBytes", &RegisterAccess::pointerBytes_, "Bytes that the target takes for that")
            .atLeast(0)
            .atMost(2);
        c.parameter("retry", &RegisterAccess::retry_, "From a failed transfer to the next try; 0 for none").atLeast(0);
        c.state("retrying", &RegisterAccess::retrying_, "A try is scheduled").hidden();
        c.method("tryAgain", &RegisterAccess::tryAgain, "Makes up for a failed transfer").hidden();
        describeFormat(c);
    }
    virtual void repeat() = 0;
    Bytes pointer() const {
        const Bytes both{static_cast<std::uint8_t>(*register_ / 256), static_cast<std::uint8_t>(*register_)};
        return {both.end() - *pointerBytes_, both.end()};
    }

private:
    void noticeFailure() override {
        if (*retrying_ || *retry_ == Duration()) return;
        retrying_ = true;
        after(*retry_, &RegisterAccess::tryAgain);
    }
    void tryAgain() {
        retrying_ = false;
        repeat();
    }

    Parameter<Duration> retry_{Duration{10'000'000}};
    State<bool> retrying_;
    Parameter<int> register_;
    Parameter<int> pointerBytes_{1};
};

class I2cReader final : public RegisterAccess {
public:
    static void describe(Class<I2cReader>& c) {
        c.help("An I2C controller that reads a quantity each period, and each time that its trigger becomes true.");
        describeAccess(c);
        c.parameter("period", &I2cReader::period_, "Time between reads; if not given, only the trigger starts one")
            .fixed();
        c.input("trigger", &I2cReader::trigger_, "Such as the target's 'ready'");
        c.output("out", &I2cReader::out_, "The quantity, from the stop of its transfer on").unitFrom("unit");
        c.state("triggered", &I2cReader::triggered_, "The trigger was true").hidden();
        c.method("poll", &I2cReader::poll, "Reads the quantity");
        c.method("tick", &I2cReader::tick, "Its period has passed").hidden();
        c.feedThrough({"trigger"}, {}, &I2cReader::noticeTrigger);
    }
    void start() override {
        if (*period_) at(period_->ticksAt(now()) ? now() : period_->tickAfter(now()), &I2cReader::tick);
    }

private:
    void poll() { transfer(pointer(), static_cast<int>(format().size())); }
    void tick() {
        poll();
        at(period_->tickAfter(now()), &I2cReader::tick);
    }
    void repeat() override {
        if (*trigger_) poll();
    }
    void noticeTrigger() {
        if (*trigger_ && !*triggered_) poll();
        triggered_ = *trigger_;
    }
    void takeData(const Bytes& data) override {
        if (data.size() == format().size()) out_ = format().decode(data);
    }

    Parameter<Period> period_;
    Input<bool> trigger_;
    Output<double> out_;
    State<bool> triggered_;
};

class I2cWriter final : public RegisterAccess {
public:
    static void describe(Class<I2cWriter>& c) {
        c.help("An I2C controller that writes a quantity at the start, and whenever its raw number changes.");
        describeAccess(c);
        c.input("in", &I2cWriter::in_, "The quantity").unitFrom("unit");
        c.state("written", &I2cWriter::written_, "What it has last asked to write").hidden();
        c.feedThrough({"in"}, {}, &I2cWriter::noticeInput);
    }

    void settle() override {
        Bytes bytes = pointer();
        const Bytes raw = format().encode(*in_);
        bytes.insert(bytes.end(), raw.begin(), raw.end());
        if (bytes != *written_) transfer(bytes, 0);
        written_ = bytes;
    }

private:
    void noticeInput() { requestSettle(); }
    void repeat() override { transfer(*written_, 0); }

    Input<double> in_;
    State<Bytes> written_;
};

}  // namespace

void addI2cControllers(Plugin& plugin) {
    plugin.add<I2cController>("I2cController");
    plugin.add<I2cReader>("I2cReader");
    plugin.add<I2cWriter>("I2cWriter");
}

}  // namespace vtb::serial
