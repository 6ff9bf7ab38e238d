// The part of Scheduler that snapshots use.
#include "engine.hpp"
#include "failure.hpp"

#include <algorithm>

namespace vtb {

Agenda Scheduler::agenda() {
    Engine& engine = *engine_;
    Agenda agenda{now_, eventCount(), engine.events.lastTicket()};
    if (stopRequested()) agenda.stopReason = stopReason();
    engine.events.forEachPending([&](const Event& event) {
        if (!event.target->isAlive()) return;
        const NodeId source = event.source != nullptr && event.source->isAlive() ? event.source->id() : NodeId();
        agenda.events.push_back(
            {{event.slot, event.ticket}, event.time, source, event.target->id(), event.member->index, event.value});
    });
    for (const Runner* runner : engine.runners) {
        if (runner->ahead_) agenda.runners.push_back({runner->id(), runner->stopTime_, runner->stopEvent_});
    }
    agenda.tasks = engine.tasks.waiting();
    for (const Component* component : engine.sampling) agenda.sampling.push_back(component->id());
    return agenda;
}

void Scheduler::restore(const Agenda& agenda) {
    Engine& engine = *engine_;
    const auto componentOf = [&](NodeId id) { return dynamic_cast<Component*>(engine.database.find(id)); };
    discardConsequences();
    now_ = agenda.now;
    engine.eventCount = agenda.eventCount - engine.tasks.stepCount();
    stopRequested_ = agenda.stopReason.has_value();
    engine.stopReason = agenda.stopReason.value_or("");

    engine.events.clear(agenda.lastTicket);
    for (const Agenda::Pending& pending : agenda.events) {
        Component* const target = componentOf(pending.target);
        if (target == nullptr) continue;
        Event& event = engine.events.put(pending.handle, std::max(pending.time, now_), now_, *target);
        event.source = componentOf(pending.source);
        event.member = &target->classInfo().members()[pending.member];
        event.value = pending.value;
    }
    engine.events.collectFreeSlots();

    for (Runner* runner : engine.runners) runner->ahead_ = false;
    for (const Agenda::Waiting& ahead : agenda.runners) {
        auto* const runner = dynamic_cast<Runner*>(componentOf(ahead.node));
        if (runner == nullptr) continue;
        runner->ahead_ = true;
        runner->stopTime_ = ahead.time;
        runner->stopEvent_ = ahead.event;
    }
    engine.stoppedRunners = engine.runners;
    std::erase_if(engine.stoppedRunners, [](const Runner* runner) { return runner->ahead_; });
    engine.tasks.restore(now_, agenda.tasks, engine.database);

    for (Component* component : std::exchange(engine.sampling, {})) component->sampleRequested_ = false;
    for (const NodeId id : agenda.sampling) {
        if (Component* component = componentOf(id)) requestSample(*component);
    }
}

void Scheduler::activateAll() {
    while (engine_->structureChanged) activateNewNodes();
}

void Scheduler::restart(Component& component) {
    runHook(component, now_, [&] {
        component.finish();
        for (const Member& member : component.classInfo().members()) {
            if (member.isComputed()) component.property(member).publish(member.defaultValue);
        }
        component.initialize();
        component.start();
        component.publishOutputs();
    });
}

void Scheduler::reset() {
    engine_ = std::make_unique<Engine>(engine_->database);
    now_ = {};
    stopRequested_ = false;
}

}  // namespace vtb
