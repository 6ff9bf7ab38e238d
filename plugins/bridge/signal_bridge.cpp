#include "bridge.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::bridge {
namespace {

enum class NumberFormat : std::uint8_t { Float64, Float32, Float64BigEndian, Float32BigEndian };

std::size_t sizeOf(NumberFormat format) {
    return format == NumberFormat::Float64 || format == NumberFormat::Float64BigEndian ? 8 : 4;
}

void appendReal(std::string& out, double number, NumberFormat format) {
    const auto size = static_cast<int>(sizeOf(format));
    appendBigEndian(
        out,
        size == 8 ? std::bit_cast<std::uint64_t>(number) : std::bit_cast<std::uint32_t>(static_cast<float>(number)),
        size);
    if (format < NumberFormat::Float64BigEndian) std::reverse(out.end() - size, out.end());
}

double readReal(std::string bytes, NumberFormat format) {
    if (format < NumberFormat::Float64BigEndian) std::ranges::reverse(bytes);
    const std::uint64_t bits = readBigEndian(bytes);
    return bytes.size() == 8 ? std::bit_cast<double>(bits) : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
}

class SignalDatagrams final : public Session {
public:
    SignalDatagrams(Site site, NumberFormat format, std::size_t count)
        : Session(std::move(site)), format_(format), numbers_(count) {}

private:
    void take(std::string_view bytes) override {
        const std::size_t size = sizeOf(format_);
        if (bytes.size() != numbers_.size() * size) {
            reject(
                fmt::format("a datagram of {} bytes, where its outputs take {}", bytes.size(), numbers_.size() * size));
            return;
        }
        for (std::size_t i = 0; i < numbers_.size(); ++i)
            numbers_[i] = readReal(std::string(bytes.substr(i * size, size)), format_);
        site().inlet.deliver("receive", numbers_, bytes.size());
    }

    NumberFormat format_;
    Array numbers_;
};

struct SignalNames {
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
};

/// Each entry is NAME, NAME:UNIT or NAME:boolean.
std::vector<std::string> addSignalPorts(Shape& shape, Role role, const std::string& list) {
    std::vector<std::string> names;
    for (const std::string_view entry : split(list, " \t\r\n,;")) {
        const std::size_t colon = std::min(entry.find(':'), entry.size());
        const std::string_view kind = entry.substr(std::min(colon + 1, entry.size()));
        if (colon == 0) throw Error(fmt::format("'{}' has no name; write NAME, NAME:UNIT or NAME:boolean", entry));
        MemberBuilder port = shape.add(role, names.emplace_back(shape.freeName(entry.substr(0, colon))),
                                       kind == "boolean" ? typeOf<bool>() : typeOf<double>(),
                                       role == Role::Input ? "Goes to the peer" : "Comes from the peer");
        if (!kind.empty() && kind != "boolean") port.unit(kind);
    }
    if (names.size() > 8000) throw Error("a datagram holds at most 8000 signals");
    return names;
}

class SignalBridge final : public Bridge {
public:
    static void describe(Class<SignalBridge>& c) {
        c.help("Sends its inputs as the numbers of one UDP datagram, and takes its outputs from those that come.");
        c.parameter("inputs", &SignalBridge::inputList_,
                    "What it sends, in order, such as 'torque:N.m on:boolean gain'")
            .shaping();
        c.parameter("outputs", &SignalBridge::outputList_, "What it receives, written likewise").shaping();
        c.parameter("format", &SignalBridge::format_, "Of each number; the first two are little-endian")
            .choices({"float64", "float32", "float64be", "float32be"})
            .fixed();
        c.parameter("period", &SignalBridge::period_, "Time between datagrams; if not given, one for each change")
            .fixed();
        c.parameter("safe", &SignalBridge::safe_, "A number for each input, to send when the run stops").fixed();
        c.method("receive", &SignalBridge::receive, "From the peer's side: a number for each output");
        c.method("tick", &SignalBridge::tick, "The period is over").hidden();
        c.shape([](Shape& shape) {
            const auto names =
                std::make_shared<SignalNames>(SignalNames{addSignalPorts(shape, Role::Input, shape.text("inputs")),
                                                          addSignalPorts(shape, Role::Output, shape.text("outputs"))});
            if (!names->inputs.empty()) shape.feedThrough(names->inputs, {}, &SignalBridge::inputChanged);
            shape.share(names);
        });
    }

    void prepare() override {
        const auto& names = classInfo().shared<SignalNames>();
        for (const std::string& name : names.inputs) inputs_.push_back(&property(name));
        for (const std::string& name : names.outputs) outputs_.push_back(&property(name));
    }
    void validate() override {
        Bridge::validate();
        if (!safe_->empty() && safe_->size() != inputs_.size())
            throw Error(fmt::format("'safe' has {} numbers, but there are {} inputs", safe_->size(), inputs_.size()));
    }

private:
    Ways ways() const override { return {.protocol = "a signal bridge", .udp = true}; }

    std::unique_ptr<Session> makeSession(Site site) override {
        std::string safe;
        for (const double number : *safe_) appendReal(safe, number, *format_);
        if (!safe.empty()) site.channel.lastWords.push_back(safe);
        return std::make_unique<SignalDatagrams>(std::move(site), *format_, outputs_.size());
    }

    void start() override {
        if (*period_) at(period_->tickAfter(now()), &SignalBridge::tick);
    }
    void tick() {
        requestSettle();
        start();
    }
    // With no inputs, the empty datagram tells a peer that only listens where to answer.
    void linkChanged() override {
        if (isConnected() && (!inputs_.empty() || speaksFirst())) requestSettle();
    }
    void inputChanged() {
        if (!*period_) requestSettle();
    }

    // A value is not lost for want of a peer: the present one is sent as the link comes up.
    void settle() override {
        if (!hasPeer() || !admitOutgoing()) return;
        datagram_.clear();
        for (const Property* input : inputs_) {
            const Value value = input->get();
            appendReal(datagram_, value.kind() == Kind::Boolean ? (value.as<bool>() ? 1.0 : 0.0) : value.as<double>(),
                       *format_);
        }
        session()->write(datagram_);
    }

    void receive(const Array& numbers) {
        if (numbers.size() != outputs_.size()) throw Error(fmt::format("it takes {} numbers", outputs_.size()));
        countReceived();
        for (std::size_t i = 0; i < numbers.size(); ++i) {
            const bool isBoolean = outputs_[i]->member().type().kind == Kind::Boolean;
            outputs_[i]->publish(isBoolean ? Value(std::abs(numbers[i]) > 0) : Value(numbers[i]));
        }
    }

    Parameter<std::string> inputList_;
    Parameter<std::string> outputList_;
    Parameter<NumberFormat> format_;
    Parameter<Period> period_;
    Parameter<Array> safe_;
    std::vector<Property*> inputs_;
    std::vector<Property*> outputs_;
    std::string datagram_;
};

}  // namespace

void addSignals(Plugin& plugin) {
    plugin.add<SignalBridge>("Signals");
}

}  // namespace vtb::bridge
