#include "slave.hpp"

#include <vtb/packed.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::fmi {

void Slave::Batch::add(const Binding& binding) {
    places.push_back(static_cast<double*>(binding.property->workingData()));
    references.push_back(binding.slot.reference);
    values.push_back(0);
}

void Slave::Batch::send(Instance& instance) {
    for (std::size_t i = 0; i < places.size(); ++i) values[i] = *places[i];
    if (!places.empty()) instance.setReals({references.data(), values.data(), values.size()});
}

void Slave::Batch::fetch(Instance& instance) {
    if (!places.empty()) instance.getReals({references.data(), values.data(), values.size()});
    for (std::size_t i = 0; i < places.size(); ++i) *places[i] = values[i];
}

Slave::Slave(Node& node, std::span<const Member> members, std::span<const Variable* const> variables,
             const Package& package, std::unique_ptr<Instance> instance)
    : instance_(std::move(instance)),
      package_(package),
      firstMember_(members.empty() ? 0 : members.front().index),
      bindings_(members.size()) {
    for (std::size_t i = 0; i < members.size(); ++i) {
        const Variable* const variable = variables[i];
        if (variable == nullptr) continue;
        bindings_[i] = {&node.property(members[i]),
                        variable,
                        {variable->reference, variable->passing, !variable->dimensions.empty()}};
        sort(bindings_[i]);
    }
    progress_.clocks.resize(clocks_.size());
    if (package.hasEvents || !settables_.empty() || !otherOutputs_.empty()) return;
    if (inputs_.places.size() != 1 || outputs_.places.size() != 1) return;
    direct_ = {instance_->directCalls(),
               {inputs_.places.front(), inputs_.references.front()},
               {outputs_.places.front(), outputs_.references.front()}};
}

void Slave::sort(Binding& binding) {
    const Member& member = binding.property->member();
    const Variable& variable = *binding.variable;
    const bool batched = variable.passing == Passing::Float64 && !binding.slot.isArray && !variable.negated;
    if (variable.passing == Passing::Clock) {
        if (variable.causality != "local") clocks_.push_back(&binding);
    } else if (!variable.clocks.empty() && member.role != Role::Parameter) {
        clocked_.push_back(&binding);
    } else if (member.role == Role::Output) {
        batched ? outputs_.add(binding) : otherOutputs_.push_back(&binding);
    } else if (member.role == Role::Input && batched && !package_.hasEvents) {
        inputs_.add(binding);
    } else if (member.role == Role::Input || (member.role == Role::Parameter && !member.fixed)) {
        settables_.push_back(&binding);
        progress_.sent.push_back(member.role == Role::Input ? Value() : workingValue(binding));
    }
}

Value Slave::workingValue(const Binding& binding) {
    return Value::copyOf(binding.property->member().type(), binding.property->workingData());
}

void Slave::resize() {
    constexpr double mostElements = 1e8;
    for (Binding& binding : bindings_) {
        if (!binding.slot.isArray) continue;
        double count = 1;
        for (const Dimension& each : binding.variable->dimensions) {
            const bool given =
                each.givenBy && *each.givenBy < bindings_.size() && bindings_[*each.givenBy].variable != nullptr;
            count *= given ? workingValue(bindings_[*each.givenBy]).as<double>() : static_cast<double>(each.size);
        }
        if (!(count >= 0 && count <= mostElements))
            throw Error(fmt::format("'{}' would have {} elements, and the limit is {}", binding.variable->name, count,
                                    mostElements));
        binding.slot.count = static_cast<std::size_t>(count);
    }
}

void Slave::send(const Binding& binding, const Value& value) {
    if (binding.slot.isArray) {
        const std::size_t length = value.type().length(value.data());
        // A start value of the old size: the FMU has its own for the new one.
        if (length != binding.slot.count && value == binding.property->member().defaultValue) return;
        if (length != binding.slot.count)
            throw Error(fmt::format("'{}' has {} elements, but the FMU takes {}", binding.variable->name, length,
                                    binding.slot.count));
    }
    if (!binding.variable->negated) return instance_->set(binding.slot, value);
    instance_->set(binding.slot, value.kind() == Kind::Boolean ? Value(!value.as<bool>()) : Value(-value.as<double>()));
}

Value Slave::receive(const Binding& binding) {
    Value value = instance_->get(binding.slot);
    if (!binding.variable->negated) return value;
    return value.kind() == Kind::Boolean ? Value(!value.as<bool>()) : Value(-value.as<double>());
}

void Slave::fetch(const Binding& binding) {
    receive(binding).assignTo(binding.property->member().type(), binding.property->workingData());
}

Value Slave::read(const Member& member) {
    const Binding& binding = bindings_[member.index - firstMember_];
    return binding.variable != nullptr ? receive(binding) : Value();
}

void Slave::initialize(double startTime, double tolerance) {
    const auto sendGiven = [&](bool structural) {
        bool configuring = false;
        for (const Binding& binding : bindings_) {
            if (binding.variable == nullptr || binding.variable->isStructural() != structural) continue;
            const Member& member = binding.property->member();
            // Only what the user has changed: an alias of it would otherwise set it back.
            if ((member.role != Role::Parameter && !member.takesStartValue) ||
                workingValue(binding) == member.defaultValue)
                continue;
            if (structural && !std::exchange(configuring, true)) instance_->change(Change::EnterConfiguration);
            send(binding, workingValue(binding));
        }
        if (configuring) instance_->change(Change::ExitConfiguration);
    };
    resize();
    sendGiven(true);
    sendGiven(false);
    progress_.time = startTime;
    instance_->enterInitialization(startTime, tolerance);
    // The other outputs wait for `exchange`: computed from inputs that are not yet there, they might fail.
    for (const Binding& binding : bindings_) {
        const Variable* const variable = binding.variable;
        if (variable != nullptr && variable->causality == "output" && !variable->followsInputsInitially &&
            variable->passing != Passing::Clock && variable->clocks.empty())
            fetch(binding);
    }
}

bool Slave::isChanged(std::size_t settable) const {
    Property& property = *settables_[settable]->property;
    const Value& sent = progress_.sent[settable];
    return sent.empty() || !property.member().type().equal(property.workingData(), sent.data());
}

void Slave::reconfigure() {
    bool configuring = false;
    for (std::size_t i = 0; i < settables_.size(); ++i) {
        if (!settables_[i]->variable->isStructural() || !isChanged(i)) continue;
        if (!std::exchange(configuring, true)) instance_->change(Change::EnterConfiguration);
        send(*settables_[i], progress_.sent[i] = workingValue(*settables_[i]));
    }
    if (!configuring) return;
    instance_->change(Change::ExitConfiguration);
    resize();
}

void Slave::sendChanged() {
    if (package_.description.version == 3) reconfigure();
    for (std::size_t i = 0; i < settables_.size(); ++i) {
        if (isChanged(i)) send(*settables_[i], progress_.sent[i] = workingValue(*settables_[i]));
    }
    inputs_.send(*instance_);
}

void Slave::fetchOutputs() {
    outputs_.fetch(*instance_);
    for (const Binding* output : otherOutputs_) fetch(*output);
    for (std::size_t i = 0; i < clocks_.size(); ++i) {
        Property& clock = *clocks_[i]->property;
        if (clock.member().isComputed()) *static_cast<double*>(clock.workingData()) = progress_.clocks[i].ticks;
    }
}

void Slave::exchange() {
    if (started_ && package_.hasEvents) {
        sendInputs();
    } else {
        sendChanged();
    }
    fetchOutputs();
}

void Slave::start() {
    sendChanged();
    startClocks();
    instance_->change(Change::ExitInitialization);
    started_ = true;
    if (package_.hasEvents && package_.capabilities().hasEventMode) iterateEvent();
    fetchOutputs();
}

bool Slave::judge(Stop stop) {
    if (stop.reason == Stop::Reason::Terminates) progress_.terminated = true;
    return stop.reason != Stop::Reason::Rejected;
}

void Slave::judgeTransfer(fmi2::Status status, const char* call) {
    instance_->judgeDirect(status, call);
}

Slave::Outcome Slave::endOddStep(fmi2::Status status) {
    const bool accepted = judge(instance_->judgeDirect(status, "DoStep"));
    if (accepted) fetchOutputs();
    return outcomeOf(accepted);
}

void Slave::reportRejection() {
    const Capabilities& can = package_.capabilities();
    const int version = package_.description.version;
    throw Error(fmt::format("{} returned {}{}; the FMU rejects the step, so try a shorter period{}",
                            callName(version, "DoStep"), callName(version, "Discard"), instance_->takeComplaint(),
                            can.rollsBack && can.variesStep && !retries_ ? ", or fmi.retry=\"true\"" : ""),
                ErrorCode::RunFailed);
}

void Slave::retryRejectedSteps() {
    retries_ = true;
    direct_ = {};
}

bool Slave::stepOrRetry(double start, double length, int halvings) {
    if (retries_) instance_->change(Change::Mark);
    if (judge(instance_->step(start, length, start + length))) return true;
    if (!retries_ || halvings == 0) return false;
    instance_->change(Change::RollBack);
    const double half = length / 2;
    return stepOrRetry(start, half, halvings - 1) && (terminated() || stepOrRetry(start + half, half, halvings - 1));
}

bool Slave::stepInFull(double start, double length) {
    constexpr int mostHalvings = 16;
    if (package_.hasEvents) {
        sendInputs();
        while (!terminated() && progress_.time < start + length) {
            if (!runAhead(start + length)) return false;
            if (hasEventDue()) handleEvent();
        }
        fetchOutputs();
        return true;
    }
    sendChanged();
    if (!stepOrRetry(start, length, mostHalvings)) return false;
    fetchOutputs();
    return true;
}

void Slave::mark() {
    instance_->change(Change::Mark);
    marked_ = progress_;
    markedValues_.clear();
    for (const Binding* binding : clocked_) markedValues_.push_back(workingValue(*binding));
}

void Slave::rollBack() {
    instance_->change(Change::RollBack);
    progress_ = marked_;
    for (std::size_t i = 0; i < clocked_.size(); ++i) {
        Property& property = *clocked_[i]->property;
        if (property.member().isComputed()) markedValues_[i].assignTo(property.member().type(), property.workingData());
    }
}

void Slave::save(ByteWriter& out) {
    out.count(progress_.sent.size());
    out.count(progress_.clocks.size());
    out.put(progress_.time);
    out.put(progress_.nextEvent);
    out.put(progress_.stalls);
    for (const bool flag : {progress_.eventAsked, progress_.terminated}) out.put(flag);
    for (const ClockState& clock : progress_.clocks) {
        for (const double field : {clock.next, clock.origin, clock.periods, clock.interval, clock.seen, clock.ticks})
            out.put(field);
    }
    for (const Value& value : progress_.sent) out.text(packValue(value));
    out.text(instance_->saveState());
}

void Slave::restore(ByteReader& in) {
    if (in.number() != progress_.sent.size() || in.number() != progress_.clocks.size())
        throw Error("the FMU has other variables than when it was saved");
    progress_.time = in.get<double>();
    progress_.nextEvent = in.get<double>();
    progress_.stalls = in.get<std::int64_t>();
    for (bool* flag : {&progress_.eventAsked, &progress_.terminated}) *flag = in.choice(Flag::Yes) == Flag::Yes;
    for (ClockState& clock : progress_.clocks) {
        for (double* field : {&clock.next, &clock.origin, &clock.periods, &clock.interval, &clock.seen, &clock.ticks})
            *field = in.get<double>();
    }
    for (Value& value : progress_.sent) value = unpackValue(in.text(), nullptr);
    instance_->restoreState(std::string(in.text()));
    resize();
}

}  // namespace vtb::fmi
