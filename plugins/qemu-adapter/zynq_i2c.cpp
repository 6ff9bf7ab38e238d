// The Cadence I2C controller of the Zynq-7000, as a master.
#include "devices.hpp"

#include <vtb/serial/i2c.hpp>

namespace vtb::qemu {
namespace {

class ZynqI2c final : public Peripheral {
public:
    static void describe(Class<ZynqI2c>& c) {
        c.help("The I2C master of a Zynq-7000, with a FIFO of 16 bytes.");
        c.parameter("clock", &ZynqI2c::clock_, "What it divides").unit("Hz").atLeast(1e3).atMost(1e9).fixed();
        c.port("i2c", &ZynqI2c::port_, serial::i2cKind(), &ZynqI2c::hear, "To a serial.I2cBus");
        c.state("registers", &ZynqI2c::registers_, "By their offsets over 4").hidden();
        c.state("fifo", &ZynqI2c::fifo_, "Bytes to send, or received").hidden();
        c.state("phase", &ZynqI2c::phase_, "How far the transfer is").hidden();
        c.state("startIsDue", &ZynqI2c::startIsDue_, "An address waits to be sent").hidden();
        c.state("step", &ZynqI2c::step_, "What is on the wire; Done for nothing").hidden();
        c.state("stepEvent", &ZynqI2c::stepEvent_, "Its end, if there is no bus").hidden().unhashed();
        c.method("unanswered", &ZynqI2c::unanswered, "A step has passed with no bus there").hidden();
    }

    // A bus that is cut off in mid-step never answers.
    void initialize() override {
        keep(database().onConnection([this](Node&) {
            if (*step_ != Step::Done && !port_.isConnected() && !scheduler().isPending(*stepEvent_))
                stepEvent_ = after({}, &ZynqI2c::unanswered);
        }));
    }

    void reset() override {
        registers_ = std::vector<std::uint32_t>((Disable / 4) + 1);
        set(Timeout, 0x1f);
        set(Mask, allInterrupts);
        fifo_ = Bytes();
        abandon();
        update();
    }

    std::uint32_t read(std::uint32_t offset) override {
        if (offset > Disable) return notModelled(offset);
        if (offset == Status)
            return bitsIf(*phase_ != Phase::Idle, 0x100) | bitsIf(!fifo_->empty(), has(reading) ? 0x20 : 0x40);
        if (offset == Size && !has(reading)) return static_cast<std::uint32_t>(fifo_->size());
        if (offset != Data) return get(offset);
        if (fifo_->empty()) raise(rxUnderflow);
        const std::uint8_t byte = fifo_->empty() ? 0 : takeFirst(fifo_);
        update();
        return byte;
    }
    bool isSteady(std::uint32_t offset) const override { return offset != Data && offset <= Disable; }

    void write(std::uint32_t offset, std::uint32_t value) override {
        switch (offset) {
            case Control:
                if (has(monitor) && (value & monitor) == 0) abandon();
                set(Control, value & 0xff3f);
                if ((value & clearFifo) != 0) fifo_ = Bytes();
                if ((value & clearFifo) != 0) set(Size, 0);
                break;
            case Address:
                set(Address, value & 0x3ff);
                startIsDue_ = has(master);
                break;
            case Data:
                if (fifo_->size() == depth) raise(txOverflow);
                if (fifo_->size() < depth) append(fifo_, static_cast<std::uint8_t>(value));
                break;
            case Pending: set(Pending, get(Pending) & ~value); break;
            case Size:
            case Pause:
            case Timeout: set(offset, value & 0xff); break;
            case Enable: set(Mask, get(Mask) & ~value); break;
            case Disable: set(Mask, get(Mask) | (value & allInterrupts)); break;
            default:
                if (offset > Disable) notModelled(offset);
        }
        update();
    }

private:
    using Step = serial::I2cMessage::Step;
    enum Offset : std::uint8_t {
        Control = 0x00,
        Status = 0x04,
        Address = 0x08,
        Data = 0x0c,
        Pending = 0x10,
        Size = 0x14,
        Pause = 0x18,
        Timeout = 0x1c,
        Mask = 0x20,
        Enable = 0x24,
        Disable = 0x28,
    };
    enum class Phase : std::uint8_t { Idle, Writing, Reading, Failed, Ending };
    static constexpr std::size_t depth = 16;
    static constexpr std::uint32_t reading = 0x1, master = 0x2, shortAddress = 0x4, hold = 0x10, monitor = 0x20,
                                   clearFifo = 0x40;
    static constexpr std::uint32_t complete = 0x1, moreData = 0x2, nack = 0x4, targetReady = 0x10, txOverflow = 0x40,
                                   rxUnderflow = 0x80, allInterrupts = 0x2ff;

    std::uint32_t get(std::uint32_t offset) const { return (*registers_)[offset / 4]; }
    void set(std::uint32_t offset, std::uint32_t value) {
        if (get(offset) != value) registers_.edit([&](auto& registers) { registers[offset / 4] = value; });
    }
    bool has(std::uint32_t controlBit) const { return (get(Control) & controlBit) != 0; }
    void raise(std::uint32_t bits) { set(Pending, get(Pending) | bits); }
    double bitrate() const {
        return *clock_ / (22.0 * ((get(Control) >> 14) + 1) * (((get(Control) >> 8) & 0x3f) + 1));
    }

    void abandon() {
        startIsDue_ = false;
        if (*phase_ != Phase::Idle) phase_ = Phase::Failed;
    }

    void update() {
        if (*step_ == Step::Done) takeNextStep();
        setInterrupt((get(Pending) & ~get(Mask)) != 0);
    }

    bool hasBytesLeft() const {
        return *phase_ == Phase::Reading ? get(Size) != 0
                                         : *phase_ == Phase::Writing && !has(reading) && !fifo_->empty();
    }

    void takeNextStep() {
        if (*startIsDue_ && *phase_ != Phase::Failed) {
            startIsDue_ = false;
            phase_ = has(reading) ? Phase::Reading : Phase::Writing;
            const auto address = static_cast<std::uint16_t>(get(Address) & (has(shortAddress) ? 0x7f : 0x3ff));
            begin({.step = Step::Start, .address = address, .reading = has(reading), .bitrate = bitrate()});
        } else if (!hasBytesLeft()) {
            if (*phase_ == Phase::Failed || (*phase_ != Phase::Idle && !has(hold))) begin({.step = Step::Stop});
        } else if (*phase_ == Phase::Writing) {
            begin({.step = Step::Write, .data = takeFirst(fifo_)});
            if (fifo_->size() == 2) raise(moreData);
        } else if (fifo_->size() < depth) {
            begin({.step = Step::Read, .acknowledged = get(Size) > 1});
        }
    }

    void begin(const serial::I2cMessage& message) {
        step_ = message.step;
        send(port_, message);
        if (!port_.isConnected())
            stepEvent_ = after(fromSeconds((message.step == Step::Stop ? 1 : 10) / bitrate()), &ZynqI2c::unanswered);
    }
    void unanswered() { finishStep({.data = 0xff}); }
    void hear(MessagePort& /*port*/, const serial::I2cMessage& message) {
        if (message.step == Step::Done && *step_ != Step::Done && !scheduler().isPending(*stepEvent_))
            finishStep(message);
    }

    void finishStep(const serial::I2cMessage& done) {
        const Step step = *step_;
        step_ = Step::Done;
        if (step == Step::Stop) {
            if (*phase_ == Phase::Ending) raise(complete);
            phase_ = Phase::Idle;
        } else if (*phase_ != Phase::Failed) {
            finishByte(step, done);
        }
        update();
    }

    void finishByte(Step step, const serial::I2cMessage& done) {
        if (has(monitor)) {
            raise(bitsIf(done.acknowledged, targetReady));
            startIsDue_ = !done.acknowledged;
            phase_ = Phase::Failed;
        } else if (step != Step::Read && !done.acknowledged) {
            raise(nack);
            phase_ = Phase::Failed;
        } else {
            if (step == Step::Read && get(Size) != 0 && fifo_->size() < depth) {
                append(fifo_, done.data);
                set(Size, get(Size) - 1);
                if (fifo_->size() == depth - 2) raise(moreData);
            }
            // While it holds the bus it says so at once, and otherwise after the stop.
            if (!hasBytesLeft() && has(hold)) raise(complete);
            if (!hasBytesLeft() && !has(hold) && !*startIsDue_) phase_ = Phase::Ending;
        }
    }

    Parameter<double> clock_{1e9 / 9};
    MessagePort port_;
    State<std::vector<std::uint32_t>> registers_;
    State<Bytes> fifo_;
    State<Phase> phase_;
    State<bool> startIsDue_;
    State<Step> step_{Step::Done};
    State<EventHandle> stepEvent_;
};

}  // namespace

void addZynqI2c(Plugin& plugin) {
    plugin.add<ZynqI2c>("ZynqI2c");
}

}  // namespace vtb::qemu
