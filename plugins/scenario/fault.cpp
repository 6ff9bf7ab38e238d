#include "sample.hpp"
#include "scenario.hpp"

#include <vtb/connector.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::scenario {
namespace {

/// It stands in the wires of its port. What it does depends only on the value that reaches it and on its own state, so
/// passing a value again is harmless, and faults on one port simply follow each other.
class Fault final : public Component {
public:
    enum class Effect : std::uint8_t { Stuck, Offset, Gain, Noise, Delay, Dropout };

    static void describe(Class<Fault>& c) {
        c.help(
            "Falsifies a signal from start until end. On an output it affects all that is connected, while the output "
            "itself "
            "stays true; on an input, that input. Faults on one port act in model order.");
        c.parameter("port", &Fault::port_, "An input or output").intercepts().fixed().required();
        c.parameter("kind", &Fault::effect_, "What it does")
            .choices({"stuck", "offset", "gain", "noise", "delay", "dropout"})
            .fixed();
        c.parameter("value", &Fault::value_,
                    "The offset, factor, standard deviation or delay. For stuck and dropout: what arrives "
                    "instead, by default the last good value");
        c.parameter("start", &Fault::start_, "When it begins").atLeast(0);
        c.parameter("end", &Fault::end_, "When it is over").atLeast(0);
        c.parameter("probability", &Fault::probability_, "Of a dropout, for each sample").atLeast(0).atMost(1);
        c.parameter("period", &Fault::period_,
                    "Time between the samples of noise or dropout; by default each new value is one")
            .fixed();
        c.output("active", &Fault::active_, "It is in effect");
        c.output("out", &Fault::out_,
                 "The signal as it leaves the fault, in the port's unit; its first number, if it has several");
        c.state("seen", &Fault::seen_, "The last value that has reached it").hidden();
        c.state("seenAt", &Fault::seenAt_, "When that was").hidden();
        c.state("earlier", &Fault::earlier_, "The last value before that instant").hidden();
        c.state("held", &Fault::held_, "The last good value, or the one that has come through the delay").hidden();
        c.state("noise", &Fault::noise_, "The present draws").hidden();
        c.state("dropped", &Fault::dropped_, "The present sample is lost").hidden();
        c.state("since", &Fault::since_, "When it last came into effect").hidden();
        c.state("truth", &Fault::truth_, "What a free input has been set to").hidden();
        c.parameter("withdrawn", &Fault::withdrawn_, "It no longer starts or ends, but stays as it is").hidden();
        c.state("timer", &Fault::timer_, "Its next start, end or sample").hidden().unhashed();
        c.random("draws", &Fault::random_);
        c.method("tick", &Fault::tick, "A start, end or sample is due").hidden();
        c.method("takeTruth", &Fault::takeTruth, "A free input has been set").hidden();
        c.method("deliver", &Fault::deliver, "A value has come through the delay").hidden();
        c.feedThrough({}, {}, &Fault::replan);
    }

    void prepare() override {
        targets_ = targetsOf(*this, *port_);
        const Role role = member().role;
        if (role != Role::Input && role != Role::Output) {
            throw Error(fmt::format("{} is a {}, not a signal port", *port_, roleName(role)));
        }
        if (member().holdsReferences())
            throw Error(fmt::format("{} refers to nodes, which a fault cannot falsify", *port_));
        if (computes() && !Sample::isNumeric(member().type())) {
            throw Error(
                fmt::format("{} holds {}, so it can only be stuck, delayed or dropped", *port_, member().type().name));
        }
    }

    void validate() override {
        if (*end_ < *start_) throw Error("the fault ends before it starts");
        readValue();
    }

    void initialize() override {
        Property& watched = *portProperty();
        truth_.edit([&](Sample& truth) { truth.take(watched.get(), format()); });
        seen_ = *truth_;
        show(*truth_);
        for (const Target& target : targets_) {
            for (Connector* connector : database().connectorsOf(*database().find(target.node))) standIn(*connector);
        }
        keep(database().onConnection([this](Node& connector) { standIn(static_cast<Connector&>(connector)); }));
        keep(watched.subscribe([this](Property&) {
            if (wires_.empty() && !writing_ && chain().front() == this) followFreePort();
        }));
        // While it is falsified, a free input must not show what it is set to, which may also equal the false value.
        keep(database().interceptSets([this](const Property& input, const Value& value) {
            if (&input != portProperty() || !*active_) return false;
            Sample given;
            given.take(value, format());
            after({}, &Fault::takeTruth, given);
            return true;
        }));
        keep(database().onCreate([this](Node&) { chain_.clear(); }));
        keep(database().onDelete([this](Node&) { chain_.clear(); }));
    }

    void start() override {
        seenAt_ = now();
        earlier_ = *seen_;
        if (!wires_.empty()) truth_ = *seen_;  // or the hash would tell whether its source was initialised first
    }

    /// What a free input would be without the faults on it; nothing if this is none of them.
    std::optional<Value> truthOf(const Property& input) {
        return &input == portProperty() ? std::optional(chain().front()->truth_->toValue(format())) : std::nullopt;
    }

    void restoreState(const PrivateState& /*state*/) override { amount_ = readValue(); }

    /// A fault that is deleted during the run leaves the signal true.
    void finish() override {
        if (isAlive()) return;
        active_ = false;
        writing_ = true;
        if (wires_.empty() && portProperty() != nullptr && member().role == Role::Input)
            portProperty()->publish(truth_->toValue(format()));
        for (auto& [wire, interceptor] : std::exchange(wires_, {})) {
            interceptor.cancel();
            wire->refresh();
        }
    }

private:
    /// `value_`, read.
    struct Amount {
        bool isGiven = false;
        Sample sample;
        Duration delay;
    };
    struct Delayed {
        Sample sample;
        Time sent;

        static void describe(Record<Delayed>& r) {
            r.name("scenario.Delayed").field("sample", &Delayed::sample).field("sent", &Delayed::sent);
        }
    };

    const Member& member() const { return *targets_.front().member; }
    const ValueFormat& format() const { return member().format; }
    bool computes() const {
        return *effect_ == Effect::Offset || *effect_ == Effect::Gain || *effect_ == Effect::Noise;
    }
    bool draws() const { return *effect_ == Effect::Noise || *effect_ == Effect::Dropout; }

    /// Null once its node is deleted.
    Property* portProperty() const {
        Node* const node = database().find(targets_.front().node);
        return node != nullptr ? &node->property(member()) : nullptr;
    }

    Amount readValue() const {
        const bool given = !trim(*value_).empty();
        if (!given && (computes() || *effect_ == Effect::Delay)) throw Error("this kind of fault needs 'value'");
        Amount amount{given};
        try {
            if (*effect_ == Effect::Delay) {
                amount.delay = parseDuration(*value_);
                if (amount.delay <= Duration()) throw Error("a delay must be above 0");
            } else if (computes()) {
                amount.sample.numbers = readNumbers();
            } else if (given) {
                // A fault may well be outside the port's range.
                amount.sample.take(
                    ValueFormat{format().type, format().unit, format().difference, format().choices}.parse(*value_),
                    format());
            }
        } catch (const Error& error) {
            throw Error(fmt::format("the value of the fault on {}: {}", *port_, error.what()));
        }
        return amount;
    }

    /// One for all components, or one for each.
    Array readNumbers() const {
        const ValueFormat numbers{&typeOf<Array>(), *effect_ == Effect::Gain ? Unit("1") : format().unit, true};
        Array read = numbers.parse(*value_).as<Array>();
        const Type& type = member().type();
        const std::size_t most = type.isNumber() ? 1 : type.size / sizeof(double);
        if (read.empty() || (type.kind != Kind::Array && read.size() != 1 && read.size() != most)) {
            throw Error(fmt::format("'{}' is not one number{}", *value_, most > 1 ? fmt::format(" or {}", most) : ""));
        }
        if (*effect_ == Effect::Noise && *std::min_element(read.begin(), read.end()) < 0)
            throw Error("a standard deviation cannot be negative");
        return read;
    }

    void standIn(Connector& connector) {
        const bool atInput = member().role == Role::Input;
        for (Wire& wire : connector.wires()) {
            const MemberRef end = atInput ? wire.to() : wire.from();
            const auto isEnd = [&](const Target& target) {
                return target.node == end.node->id() && target.member == end.member;
            };
            if (std::none_of(targets_.begin(), targets_.end(), isEnd)) continue;
            if (!connector.isAlive()) {
                std::erase_if(wires_, [&](const auto& each) { return each.first == &wire; });
                if (wires_.empty()) truth_ = *seen_;  // an input keeps its last value
            } else if (std::none_of(wires_.begin(), wires_.end(),
                                    [&](const auto& each) { return each.first == &wire; })) {
                const auto falsify = [this](Value& value) {
                    apply(value);
                    return true;
                };
                wires_.emplace_back(&wire, wire.intercept(falsify, atInput ? Wire::Side::Input : Wire::Side::Source));
            }
        }
    }

    void show(const Sample& sample) { out_ = sample.numbers.empty() ? std::nan("") : sample.numbers.front(); }

    void draw() {
        if (*effect_ == Effect::Dropout) {
            dropped_ = random_.uniform() < *probability_;
            return;
        }
        noise_.edit([&](Array& noise) {
            noise.resize(seen_->numbers.size());
            for (double& each : noise) each = random_.gaussian();
        });
    }

    void notice(const Sample& sample) {
        if (*seenAt_ != now()) earlier_ = *seen_;
        seenAt_ = now();
        seen_ = sample;
        if (!*active_) return;
        if (draws() && (!*period_ || (*effect_ == Effect::Noise && noise_->size() != sample.numbers.size()))) draw();
        if (*effect_ == Effect::Delay) after(amount_.delay, &Fault::deliver, Delayed{sample, now()});
    }

    void apply(Value& value) {
        passing_.take(value, format());
        if (!(passing_ == *seen_)) notice(passing_);
        const bool passes = !*active_ || (*effect_ == Effect::Dropout && !*dropped_);
        if (passes) {
            held_ = passing_;
        } else if (!computes()) {
            passing_ = amount_.isGiven && *effect_ != Effect::Delay ? amount_.sample : *held_;
        }
        for (std::size_t i = 0; !passes && computes() && i < passing_.numbers.size(); ++i) {
            const double amount = amount_.sample.numbers[std::min(i, amount_.sample.numbers.size() - 1)];
            double& number = passing_.numbers[i];
            number = *effect_ == Effect::Gain ? number * amount
                                              : number + (*effect_ == Effect::Noise ? amount * (*noise_)[i] : amount);
        }
        if (!passes) value = passing_.toValue(format());
        show(passing_);
    }

    /// The faults on this very port, in model order. Without a wire, the first passes the value through them all.
    const std::vector<Fault*>& chain() {
        const bool isKnown = !chain_.empty();
        for (Node* node = &database().root(); node != nullptr && !isKnown; node = node->nextUnder(database().root())) {
            auto* const fault =
                &node->classInfo() == &classInfo() && node->isAlive() ? static_cast<Fault*>(node) : nullptr;
            if (fault != nullptr && !fault->targets_.empty() && fault->portProperty() == portProperty())
                chain_.push_back(fault);
        }
        return chain_;
    }

    void followFreePort() {
        truth_.edit([&](Sample& truth) { truth.take(portProperty()->get(), format()); });
        refresh();
    }

    void takeTruth(const Sample& given) {
        chain().front()->truth_ = given;
        refresh();
    }

    void refresh() {
        for (std::size_t i = 0; i < wires_.size(); ++i) wires_[i].first->refresh();
        if (!wires_.empty() || portProperty() == nullptr) return;
        Fault& first = *chain().front();
        const bool atInput = member().role == Role::Input;
        Value value = atInput ? first.truth_->toValue(format()) : portProperty()->get();
        for (Fault* fault : chain()) fault->apply(value);
        first.writing_ = true;
        for (const Target& target : targets_) {
            if (Node* node = atInput ? database().find(target.node) : nullptr)
                node->property(*target.member).publish(value);
        }
        first.writing_ = false;
    }

    /// Runs at the start, and when a parameter changes.
    void replan() {
        amount_ = readValue();
        cancel(*timer_);
        timer_ = after({}, &Fault::tick);
    }

    void tick() {
        const bool inWindow = *withdrawn_ ? *active_ : now() >= *start_ && now() < *end_;
        const bool begins = inWindow && !*active_;
        if (begins) {
            // What has come earlier in this instant is affected too, so that the order of its events cannot matter.
            held_ = *seenAt_ == now() ? *earlier_ : *seen_;
            since_ = now();
            if (*effect_ == Effect::Delay && !(*held_ == *seen_))
                after(amount_.delay, &Fault::deliver, Delayed{*seen_, now()});
        }
        if (inWindow && draws() && (begins || (*period_ && period_->ticksAt(now())))) draw();
        active_ = inWindow;
        const Time nextSample = draws() && *period_ ? period_->tickAfter(now()) : Time::never();
        const Time nextSwitch = *withdrawn_       ? Time::never()
                                : inWindow        ? *end_
                                : now() < *start_ ? *start_
                                                  : Time::never();
        timer_ = at(inWindow ? std::min(nextSwitch, nextSample) : nextSwitch, &Fault::tick);
        refresh();
    }

    void deliver(const Delayed& delayed) {
        if (!*active_ || delayed.sent < *since_) return;
        held_ = delayed.sample;
        refresh();
    }

    Parameter<std::string> port_;
    Parameter<Effect> effect_;
    Parameter<std::string> value_;
    Parameter<Time> start_;
    Parameter<Time> end_{Time::never()};
    Parameter<double> probability_{1.0};
    Parameter<Period> period_;
    Parameter<bool> withdrawn_;
    Output<bool> active_;
    Output<double> out_;
    State<Sample> seen_;
    State<Time> seenAt_;
    State<Sample> earlier_;
    State<Sample> held_;
    State<Array> noise_;
    State<bool> dropped_;
    State<Time> since_;
    State<Sample> truth_;
    State<EventHandle> timer_;
    RandomStream random_;

    std::vector<Target> targets_;
    std::vector<std::pair<Wire*, Subscription>> wires_;
    std::vector<Fault*> chain_;
    Amount amount_;
    Sample passing_;
    bool writing_ = false;
};

}  // namespace

Value trueValueOf(const Property& property) {
    Node& root = property.owner().database().root();
    const bool isFreeInput = property.member().role == Role::Input && !property.isDriven();
    for (Node* node = &root; node != nullptr && isFreeInput; node = node->nextUnder(root)) {
        auto* const fault = node->isRunning() ? dynamic_cast<Fault*>(node) : nullptr;
        if (const std::optional<Value> truth = fault != nullptr ? fault->truthOf(property) : std::nullopt)
            return *truth;
    }
    return property.get();
}

void addFault(Plugin& plugin) {
    plugin.add<Fault>("Fault");
}

}  // namespace vtb::scenario
