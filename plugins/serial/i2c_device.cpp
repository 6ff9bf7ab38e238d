#include "register_format.hpp"
#include "serial.hpp"

#include <vtb/serial/i2c.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::serial {
namespace {

class I2cDevice;

class I2cRegister final : public Formatted<Component> {
public:
    static void describe(Class<I2cRegister>& c) {
        c.help(
            "A quantity in the memory of the serial.I2cDevice that holds it: a measurement, or a setting that "
            "controllers write.");
        c.parameter("address", &I2cRegister::address_, "Of its first byte").atLeast(0).fixed();
        c.parameter("writable", &I2cRegister::writable_, "Controllers write it, and 'in' gives only its first value")
            .fixed();
        describeFormat(c);
        c.input("in", &I2cRegister::in_, "What is measured").unitFrom("unit");
        c.output("out", &I2cRegister::out_, "What the memory holds").unitFrom("unit");
        c.feedThrough({"in"}, {}, &I2cRegister::noticeChange);
    }
    void validate() override;

    std::size_t first() const { return static_cast<std::size_t>(*address_); }
    std::size_t end() const { return first() + format().size(); }
    bool isWritable() const { return *writable_; }
    void measureInto(Bytes& memory) const {
        const Bytes raw = format().encode(*in_);
        std::copy(raw.begin(), raw.end(), memory.begin() + *address_);
    }
    void show(const Bytes& memory) { out_ = format().decode(std::span(memory).subspan(first())); }

private:
    void noticeChange();

    Parameter<int> address_;
    Parameter<bool> writable_;
    Input<double> in_;
    Output<double> out_;
};

class I2cDevice final : public Component {
public:
    static void describe(Class<I2cDevice>& c) {
        c.help(
            "An I2C target with a map of registers. A write sets the pointer and goes on into the memory; a read goes "
            "on from "
            "the pointer. serial.I2cRegister nodes inside it tie parts of the memory to signals.");
        c.parameter("address", &I2cDevice::address_, "On the bus; one above 0x7f has ten bits")
            .atLeast(1)
            .atMost(1023)
            .required();
        c.parameter("size", &I2cDevice::size_, "Bytes of memory; above 256, the pointer has two bytes")
            .atLeast(1)
            .atMost(65'536)
            .fixed();
        c.parameter("initial", &I2cDevice::initial_, "The start of the memory at first, in hex; registers cover it")
            .fixed();
        c.parameter("conversion", &I2cDevice::conversion_,
                    "From a change of a measured value until the registers have it")
            .atLeast(0);
        c.parameter("stretch", &I2cDevice::stretch_, "How long it holds the clock before the first byte of a read")
            .atLeast(0);
        c.parameter("responds", &I2cDevice::responds_, "A fault if false: it acknowledges nothing");
        c.port("i2c", &I2cDevice::port_, i2cKind(), &I2cDevice::receive, "To the bus");
        c.output("ready", &I2cDevice::ready_, "A new measurement waits; reading clears it");
        c.state("memory", &I2cDevice::memory_, "The registers");
        c.state("pointer", &I2cDevice::pointer_, "The next byte to read or write");
        c.state("reads", &I2cDevice::reads_, "Bytes read from it");
        c.state("writes", &I2cDevice::writes_, "Bytes written into its memory");
        c.state("count", &I2cDevice::count_, "Bytes since it was addressed; -1 if it is not").hidden();
        c.state("reading", &I2cDevice::reading_, "It is being read").hidden();
        c.state("converting", &I2cDevice::converting_, "A measurement is under way").hidden();
        c.state("converted", &I2cDevice::converted_, "One waits for a read to end").hidden();
        c.method("convert", &I2cDevice::convert, "The measurement is done").hidden();
    }

    void validate() override {
        if (initial_->size() > size())
            throw Error(fmt::format("'initial' has {} bytes, but the memory only {}", initial_->size(), size()));
    }
    void initialize() override {
        memory_ = *initial_;
        memory_.edit([&](Bytes& memory) { memory.resize(size()); });
    }
    void start() override {
        memory_.edit([&](Bytes& memory) {
            for (const I2cRegister* each : registers()) each->measureInto(memory);
        });
        showRegisters();
    }

    std::size_t size() const { return static_cast<std::size_t>(*size_); }
    std::vector<I2cRegister*> registers() const {
        std::vector<I2cRegister*> found;
        for (Node* child = firstChild(); child != nullptr; child = child->nextSibling()) {
            if (auto* each = dynamic_cast<I2cRegister*>(child)) found.push_back(each);
        }
        return found;
    }
    /// Changes during a conversion are part of it.
    void startConversion() {
        if (*converting_) return;
        converting_ = true;
        after(*conversion_, &I2cDevice::convert);
    }

private:
    void showRegisters() {
        for (I2cRegister* each : registers()) each->show(*memory_);
    }

    /// A value of several bytes must not change while it is read.
    void convert() {
        converting_ = false;
        converted_ = *reading_;
        if (*reading_) return;
        memory_.edit([&](Bytes& memory) {
            for (const I2cRegister* each : registers()) {
                if (!each->isWritable()) each->measureInto(memory);
            }
        });
        showRegisters();
        ready_ = true;
    }

    void release() {
        if (*count_ > 0 && !*reading_) showRegisters();
        count_ = -1;
        reading_ = false;
        if (*converted_) convert();
    }

    void write(std::uint8_t byte) {
        if (*count_ < (size() > 256 ? 2 : 1)) {
            pointer_ = ((*count_ == 0 ? 0 : *pointer_ * 256) + byte) % *size_;
            return;
        }
        const auto at = static_cast<std::size_t>(*pointer_);
        const std::vector<I2cRegister*> all = registers();
        const auto guards = [&](const I2cRegister* each) {
            return !each->isWritable() && each->first() <= at && at < each->end();
        };
        if (std::none_of(all.begin(), all.end(), guards)) memory_.edit([&](Bytes& memory) { memory.at(at) = byte; });
        pointer_ = (*pointer_ + 1) % *size_;
        increment(writes_);
    }

    void receive(MessagePort& /*port*/, const I2cMessage& message) {
        using Step = I2cMessage::Step;
        I2cMessage answer{.step = Step::Answer, .acknowledged = true};
        if (message.step == Step::Start || message.step == Step::Stop || !*responds_) release();
        if (message.step == Step::Start && message.address == *address_ && *responds_) {
            reading_ = message.reading;
            if (message.reading) ready_ = false;
        } else if (*count_ >= 0 && message.step == Step::Write && !*reading_) {
            write(message.data);
        } else if (*count_ >= 0 && message.step == Step::Read && *reading_) {
            answer.data = memory_->at(*pointer_ % *size_);
            answer.stretch = *count_ == 0 ? *stretch_ : Duration();
            pointer_ = (*pointer_ + 1) % *size_;
            increment(reads_);
        } else {
            return;
        }
        increment(count_);
        send(port_, answer);
    }

    Parameter<int> address_;
    Parameter<int> size_{256};
    Parameter<Bytes> initial_;
    Parameter<Duration> conversion_;
    Parameter<Duration> stretch_;
    Parameter<bool> responds_{true};
    MessagePort port_;
    Output<bool> ready_;
    State<Bytes> memory_;
    State<int> pointer_;
    State<std::int64_t> reads_;
    State<std::int64_t> writes_;
    State<std::int64_t> count_{-1};
    State<bool> reading_;
    State<bool> converting_;
    State<bool> converted_;
};

void I2cRegister::validate() {
    checkFormat();
    const auto* const device = dynamic_cast<const I2cDevice*>(parent());
    if (device == nullptr) throw Error("serial.I2cRegister belongs inside a serial.I2cDevice");
    if (end() > device->size())
        throw Error(fmt::format("it ends at byte {}, but the memory has only {}", end(), device->size()));
    for (const I2cRegister* other : device->registers()) {
        if (other->precedes(*this) && other->first() < end() && first() < other->end())
            throw Error(fmt::format("it overlaps '{}'", other->name()));
    }
}

void I2cRegister::noticeChange() {
    if (!isWritable()) static_cast<I2cDevice*>(parent())->startConversion();
}

}  // namespace

void addI2cDevice(Plugin& plugin) {
    plugin.add<I2cDevice>("I2cDevice");
    plugin.add<I2cRegister>("I2cRegister");
}

}  // namespace vtb::serial
