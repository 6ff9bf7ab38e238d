#include "serial.hpp"

#include <vtb/escape.hpp>
#include <vtb/serial/uart.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::serial {
namespace {

constexpr std::size_t longestKept = 1024;

class Uart final : public Component {
public:
    static void describe(Class<Uart>& c) {
        c.help("A terminal or instrument on a serial line. It sends text and bytes, and shows what it receives.");
        c.parameter("baud", &Uart::baud_, "Bits a second").unit("bit/s").atLeast(1).atMost(1e8);
        c.parameter("dataBits", &Uart::dataBits_, "Bits in a character").atLeast(5).atMost(8);
        c.parameter("parity", &Uart::parity_, "The bit after them").choices({"none", "even", "odd", "mark", "space"});
        c.parameter("stopBits", &Uart::stopBits_, "1, 1.5 or 2").atLeast(1).atMost(2);
        c.parameter("queue", &Uart::capacity_, "Bytes that can wait to be sent").atLeast(1).atMost(1e7);
        c.parameter("message", &Uart::message_, "A line to send each period");
        c.parameter("period", &Uart::period_, "Time between those lines").fixed();
        c.parameter("echo", &Uart::echo_, "Sends back what it receives");
        c.parameter("log", &Uart::logs_, "Writes each line that it receives to the log");
        c.parameter("babbling", &Uart::babbles_, "A fault: sends random bytes without a pause");
        c.port("uart", &Uart::port_, uartKind(), &Uart::hear, "To another UART, or to a serial.Line");
        c.output("byte", &Uart::byte_, "The last character received");
        c.output("line", &Uart::line_, "The last whole line received, without its end");
        c.event("arrived", &Uart::arrived_, "A character has been received");
        c.state("data", &Uart::data_, "The last 1024 characters received, those with errors too");
        c.state("sent", &Uart::sent_, "Characters sent");
        c.state("received", &Uart::received_, "Characters received, those with errors too");
        c.state("framingErrors", &Uart::framingErrors_, "Characters whose stop bit was low");
        c.state("parityErrors", &Uart::parityErrors_, "Characters with the wrong parity");
        c.state("dropped", &Uart::dropped_, "Bytes that found the queue full");
        c.state("lastArrival", &Uart::lastArrival_, "The middle of the last character's stop bit").unit("s");
        c.state("load", &Uart::load_, "Share of the time that it has been sending, as of its last character");
        c.state("latency", &Uart::latency_, "From when the last byte was queued to the end of its stop bit").unit("s");
        c.state("maxLatency", &Uart::maxLatency_, "The longest such time").unit("s");
        c.state("waiting", &Uart::waiting_, "The queue").hidden();
        c.state("done", &Uart::done_, "How much of the queue's first entry has been sent").hidden();
        c.state("queued", &Uart::queued_, "Bytes that wait");
        c.state("sending", &Uart::sending_, "A character is on the wire").hidden();
        c.state("busy", &Uart::busy_, "Time spent sending").hidden();
        c.state("receiver", &Uart::receiver_, "What is on the wire").hidden();
        c.state("partLine", &Uart::partLine_, "The line so far").hidden();
        c.state("timer", &Uart::timer_, "The next character to come").hidden().unhashed();
        c.random("draws", &Uart::random_);
        c.method("write", &Uart::write, "Sends text as it is");
        c.method("writeLine", &Uart::writeLine, "Sends text, and a line feed");
        c.method("writeBytes", &Uart::writeBytes, "Sends bytes");
        c.method("tick", &Uart::tick, "Sends its message").hidden();
        c.method("finishCharacter", &Uart::finishCharacter, "A stop bit has ended").hidden();
        c.method("takeCharacter", &Uart::takeCharacter, "A character is due").hidden();
        c.feedThrough({}, {}, &Uart::reconfigure);
    }

    void validate() override {
        if (*stopBits_ * 2 != std::floor(*stopBits_ * 2)) throw Error("stopBits must be 1, 1.5 or 2");
        if (!message_->empty() && !*period_) throw Error("'message' needs a 'period'; to send it once, call writeLine");
    }
    void initialize() override {
        if (*period_) at(period_->ticksAt(now()) ? now() : period_->tickAfter(now()), &Uart::tick);
    }

private:
    struct Entry {
        Bytes bytes;
        Time queued;

        static void describe(Record<Entry>& r) {
            r.name("serial.UartEntry").field("bytes", &Entry::bytes).field("queued", &Entry::queued);
        }
    };

    UartFormat format() const { return {*baud_, *dataBits_, *parity_, *stopBits_}; }

    void reconfigure() {
        awaitCharacter();
        sendNext();
    }

    void tick() {
        if (!message_->empty()) writeLine(*message_);
        at(period_->tickAfter(now()), &Uart::tick);
    }

    void write(const std::string& text) { writeBytes({text.begin(), text.end()}); }
    void writeLine(const std::string& text) { write(text + '\n'); }
    void writeBytes(const Bytes& bytes) {
        const auto given = static_cast<std::int64_t>(bytes.size());
        const std::int64_t taken = std::clamp<std::int64_t>(*capacity_ - *queued_, 0, given);
        increment(dropped_, given - taken);
        increment(queued_, taken);
        if (taken > 0)
            waiting_.edit(
                [&](std::vector<Entry>& queue) { queue.push_back({{bytes.begin(), bytes.begin() + taken}, now()}); });
        sendNext();
    }

    void sendNext() {
        if (*sending_ || (waiting_->empty() && !*babbles_)) return;
        const Time queued = *babbles_ ? now() : waiting_->front().queued;
        const UartFrame frame =
            UartFrame::of(*babbles_ ? static_cast<std::uint8_t>(random_.bits()) : takeQueued(), format(), now());
        sending_ = true;
        busy_ = *busy_ + frame.length();
        send(port_, frame);
        after(frame.length(), &Uart::finishCharacter, queued);
    }

    std::uint8_t takeQueued() {
        const std::uint8_t byte = waiting_->front().bytes.at(*done_);
        increment(queued_, -1);
        done_ = (*done_ + 1) % static_cast<std::int64_t>(waiting_->front().bytes.size());
        if (*done_ == 0) waiting_.edit([](std::vector<Entry>& queue) { queue.erase(queue.begin()); });
        return byte;
    }

    void finishCharacter(Time queued) {
        sending_ = false;
        increment(sent_);
        load_ = seconds(*busy_) / seconds(now());
        latency_ = seconds(now() - queued);
        maxLatency_ = std::max(*maxLatency_, *latency_);
        sendNext();
    }

    void hear(MessagePort& /*port*/, const UartFrame& frame) {
        receiver_.edit([&](UartReceiver& receiver) { receiver.hear(frame); });
        awaitCharacter();
    }

    void awaitCharacter() {
        cancel(*timer_);
        timer_ = at(std::max(receiver_->due(format()), now()), &Uart::takeCharacter);
    }

    void takeCharacter() {
        std::optional<UartCharacter> character;
        receiver_.edit([&](UartReceiver& receiver) { character = receiver.take(now(), format()); });
        awaitCharacter();
        if (!character) return;
        const auto byte = static_cast<std::uint8_t>(character->data);
        increment(received_);
        increment(framingErrors_, character->framingError ? 1 : 0);
        increment(parityErrors_, character->parityError ? 1 : 0);
        lastArrival_ = seconds(now());
        data_.edit([&](Bytes& data) {
            if (data.size() == longestKept) data.erase(data.begin());
            data.push_back(byte);
        });
        byte_ = byte;
        addToLine(byte);
        arrived_.emit(byte);
        if (*echo_) writeBytes({byte});
    }

    void addToLine(std::uint8_t byte) {
        if (byte != '\n' && byte != '\r') partLine_.edit([&](Bytes& line) { line.push_back(byte); });
        if (byte != '\n' && partLine_->size() < longestKept) return;
        line_ = printable(std::string(partLine_->begin(), partLine_->end()));
        partLine_ = Bytes();
        if (*logs_) log(Severity::Info, *line_);
    }

    Parameter<double> baud_{115'200};
    Parameter<int> dataBits_{8};
    Parameter<Parity> parity_;
    Parameter<double> stopBits_{1.0};
    Parameter<std::int64_t> capacity_{4096};
    Parameter<std::string> message_;
    Parameter<Period> period_;
    Parameter<bool> echo_;
    Parameter<bool> logs_;
    Parameter<bool> babbles_;
    MessagePort port_;
    Output<int> byte_;
    Output<std::string> line_;
    CustomEvent<int> arrived_;
    State<Bytes> data_;
    State<std::int64_t> sent_;
    State<std::int64_t> received_;
    State<std::int64_t> framingErrors_;
    State<std::int64_t> parityErrors_;
    State<std::int64_t> dropped_;
    State<double> lastArrival_;
    State<double> load_;
    State<double> latency_;
    State<double> maxLatency_;
    State<std::vector<Entry>> waiting_;
    State<std::int64_t> done_;
    State<std::int64_t> queued_;
    State<bool> sending_;
    State<Duration> busy_;
    State<UartReceiver> receiver_;
    State<Bytes> partLine_;
    State<EventHandle> timer_;
    RandomStream random_;
};

}  // namespace

void addUart(Plugin& plugin) {
    plugin.add(uartKind());
    plugin.add<Uart>("Uart");
}

}  // namespace vtb::serial
