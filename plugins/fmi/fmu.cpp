#include "fmu.hpp"

#include <vtb/database.hpp>
#include <vtb/text.hpp>

#include <algorithm>

namespace vtb::fmi {

void Fmu::describe(Class<Fmu>& c) {
    c.help(
        "An FMI 2.0 Co-Simulation FMU. Its variables are members under their own names; one that collides with a "
        "member below has 'var.' in front.");
    c.change("period").member().help = "Length of a step; by default the FMU's step size, else a 500th of the run";
    c.parameter("file", &Fmu::file_, "The FMU").inputFile().shaping().required();
    c.parameter("fmi.startTime", &Fmu::startTime_, "The FMU's own time at time 0").unit("s").fixed();
    c.parameter("fmi.tolerance", &Fmu::tolerance_, "For the FMU's solver; 0 for that of its default experiment")
        .atLeast(0)
        .fixed();
    c.parameter("fmi.preload", &Fmu::preload_, "Libraries to load first, apart by colons, such as libpython3.11.so")
        .fixed();
    c.parameter("fmi.log", &Fmu::verbose_, "Turns on the FMU's debug log").fixed();
    c.parameter("fmi.restore", &Fmu::restores_,
                "Trusts its own saving of state; otherwise snapshots run it again from the start")
        .shaping();
    c.shape([](Shape& shape) {
        const std::shared_ptr<FmuClass> fmu = addVariables(shape);
        shape.initialFeedThrough(fmu->inputs, fmu->outputsThatFollowInputs, &Fmu::exchange);
    });
}

void Fmu::prepare() {
    if (period()) return;
    constexpr std::int64_t defaultSteps = 500;
    const Time stop = database().root().stop();
    Period chosen = defaultPeriod(fmu().description);
    if (!chosen && stop == Time::never())
        throw Error("the FMU names no step size and the model no stop time, so it needs 'period'");
    if (!chosen) chosen = Period(std::max(stop.ns, defaultSteps), defaultSteps);
    property("period").publish(chosen);
}

const Variable& Fmu::variableOf(const Member& member) const {
    return fmu().description.variables[member.index - variables().front().index];
}

void Fmu::send(Property& property) {
    Transfer one(Transfer::Direction::ToFmu);
    one.add(*instance_, referenceOf(property.member()), property);
    one.send(*instance_);
}

std::shared_ptr<Binary> Fmu::loadBinary() {
    const std::scoped_lock lock(fmu().binaryMutex);
    std::shared_ptr<Binary> binary = fmu().description.oncePerProcess ? nullptr : fmu().binary.lock();
    if (binary && !binary->isLost()) return binary;
    fmu().binary = binary = std::make_shared<Binary>(*file_, fmu().binaryEntry, split(*preload_, ":"));
    return binary;
}

void Fmu::initialize() {
    const ModelDescription& description = fmu().description;
    instance_.emplace(loadBinary(), description.guid, *this, *verbose_);

    for (const Member& member : variables()) {
        Property& variable = property(member);
        const Value value = Value::copyOf(member.type(), variable.data());
        if (member.role == Role::Input) {
            inputs_.add(*instance_, referenceOf(member), variable);
        } else if ((member.role == Role::Parameter || member.takesStartValue) && !(value == member.defaultValue)) {
            send(variable);  // only what the user has changed: an alias of it would otherwise set it back
        }
        if (member.role == Role::Output) outputs_.add(*instance_, referenceOf(member), variable);
        if (member.role == Role::Parameter && !member.fixed) tunables_.push_back({&variable, value});
    }
    const Time firstTick = period().ticksAt(now()) ? now() : period().tickAfter(now());
    instance_->enterInitialization(*startTime_ + seconds(firstTick),
                                   *tolerance_ > 0 ? *tolerance_ : description.tolerance.value_or(0));
    // The other outputs wait for `exchange`: computed from inputs that are not yet there, they might fail.
    Transfer independent(Transfer::Direction::FromFmu);
    for (const Member& member : variables()) {
        if (member.role == Role::Output && !variableOf(member).followsInputsInitially)
            independent.add(*instance_, referenceOf(member), property(member));
    }
    independent.fetch(*instance_);
}

void Fmu::exchange() {
    inputs_.send(*instance_);
    outputs_.fetch(*instance_);
}

void Fmu::start() {
    inputs_.send(*instance_);
    instance_->exitInitialization();
    outputs_.fetch(*instance_);
    started_ = true;
    publishWatched();
}

[[gnu::noinline]] void Fmu::sendTunables() {
    for (Tunable& tunable : tunables_) {
        const Type& type = tunable.property->member().type();
        if (type.equal(tunable.property->workingData(), tunable.sent.data())) continue;
        tunable.sent = Value::copyOf(type, tunable.property->workingData());
        send(*tunable.property);
    }
}

// An FMU with a fixed step wants the same length each time, so the rounding of ticks to nanoseconds is kept from it.
[[gnu::cold]] void Fmu::restartClock(Time start, Duration step) {
    const bool regular = std::abs(seconds(step) - seconds(period())) <= 1e-9;
    origin_ = *startTime_ + seconds(start);
    step_ = regular ? seconds(period()) : seconds(step);
    steps_ = 0;
    nominalStep_ = step;
}

[[gnu::cold]] void Fmu::terminate() {
    requestStop("the FMU asks to terminate");
}

void Fmu::calculate(Duration step) {
    if (step != nominalStep_ && std::abs(step.ns - nominalStep_.ns) > 1) restartClock(Time{now().ns - step.ns}, step);
    if (!tunables_.empty()) sendTunables();
    inputs_.send(*instance_);
    if (!instance_->step(origin_ + (steps_ * step_), step_)) terminate();
    steps_ += 1;
    outputs_.fetch(*instance_);
}

void Fmu::fetchWatched(Property& property) {
    property.publish(instance_->get(property.member().type().kind, referenceOf(property.member())));
}

void Fmu::publishWatched() {
    // By index, because a subscriber may ask for another.
    for (std::size_t i = 0; i < watched_.size(); ++i) fetchWatched(*watched_[i]);
}

void Fmu::save() {
    publishWatched();
    if (watched_.empty()) wantSave(false);
}

void Fmu::demand(Property& property) {
    if (variableOf(property.member()).variability == "constant" ||
        std::find(watched_.begin(), watched_.end(), &property) != watched_.end())
        return;
    watched_.push_back(&property);
    wantSave(true);
    if (started_) fetchWatched(property);
}

void Fmu::finish() {
    started_ = false;
    instance_.reset();
}

}  // namespace vtb::fmi
