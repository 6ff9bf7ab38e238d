#include "border.hpp"

#include "link.hpp"

#include <vtb/connector.hpp>
#include <vtb/packed.hpp>

#include <fmt/core.h>

#include <set>

namespace vtb::partitions {
namespace {

constexpr unsigned memberBits = 24;

/// That of the ancestor that steps it, if it has none.
Period periodOf(const Node& task) {
    for (const Node* node = &task; node != nullptr; node = node->parent()) {
        if (const auto* const step = dynamic_cast<const TaskStep*>(node); step != nullptr && step->period())
            return step->period();
    }
    throw Error(fmt::format("'{}' has no period to give a cut its lookahead", task.path()));
}

void addOnce(std::vector<Period>& periods, Period period) {
    if (period && std::count(periods.begin(), periods.end(), period) == 0) periods.push_back(period);
}

}  // namespace

Numbering::Numbering(Database& database) : database_(&database) {
    for (Node* node = &database.root(); node != nullptr; node = node->nextUnder(database.root()))
        database.prepare(*node);
    for (const Node* node : nodesOf(database)) {
        placeOfSlot_[node->id().slot] = static_cast<std::int64_t>(ids_.size());
        ids_.push_back(node->id());
    }
}

std::int64_t Numbering::placeOf(const Node& node) const {
    const auto found = placeOfSlot_.find(node.id().slot);
    return found != placeOfSlot_.end() && ids_[found->second] == node.id() ? found->second : -1;
}

std::int64_t Numbering::numberOf(const MemberRef& member) const {
    return (placeOf(*member.node) << memberBits) | member.member->index;
}

MemberRef Numbering::memberAt(std::int64_t number) const {
    Node* const node = database_->find(ids_.at(number >> memberBits));
    const auto index = static_cast<std::size_t>(number) % (1U << memberBits);
    if (node == nullptr || index >= node->classInfo().members().size()) return {};
    return {node, &node->classInfo().members()[index]};
}

void Numbering::apply(const Update& update) const {
    const MemberRef target = memberAt(update.target);
    if (target.node == nullptr) return;
    Property& property = target.property();
    const Type& type = target.member->type();
    // After time 0 only changes are sent, so a record, which may hold long columns, needs no comparing or copying.
    if (type.kind != Kind::Record || update.time == Time()) return property.publish(unpackValue(update.packed, &type));
    unpackObject(update.packed, type, const_cast<void*>(property.data()));
    property.notify();
}

void Border::describe(Class<Border>& c) {
    c.observer();
}

void Border::watch(std::deque<Source>& list, std::int64_t number, std::size_t cut) {
    Source& source = list.emplace_back(Source{number, cut});
    keep(numbering_->memberAt(number).property().subscribe([this, &source, samples = &list == &watched_](Property&) {
        if (!isRunning() || initialRounds_ == 0) return;  // everything counts as changed at first
        if (!std::exchange(source.changed, true)) source.changedAt = now();
        if (samples) requestSample();
    }));
}

void Border::setUpCut(std::size_t index) {
    const Cut& cut = plan_->cuts()[index];
    const MemberRef from = cut.wire->from();
    const MemberRef to = cut.wire->to();
    const bool leaves = runsHere(*from.node);
    meetsBeforeEvents_ = meetsBeforeEvents_ || (!plan_->isFree && cut.lookahead != Cut::Lookahead::InputTask);
    if (cut.lookahead == Cut::Lookahead::Latency) {
        const Duration latency = static_cast<LinkEnd*>(from.node)->latency();
        latency_ = std::min(latency_, latency);
        if (!leaves) return;
        keep(cut.wire->intercept([this, latency, number = numbering_->numberOf(to)](const Value& message) {
            leaving_.messages.push_back({number, now() + latency, message.as<std::string>()});
            return false;
        }));
        return;
    }
    if (cut.lookahead != Cut::Lookahead::None)
        addOnce(cutPeriods_, periodOf(cut.lookahead == Cut::Lookahead::SourceTask ? *from.node : *to.node));
    if (leaves || (cut.lookahead == Cut::Lookahead::InputTask && !plan_->isFree && runsHere(*to.node)))
        guarded_.emplace_back(cut.wire->connector().id(), cut);
    const std::int64_t number = numbering_->numberOf(from);
    if (leaves &&
        std::none_of(signals_.begin(), signals_.end(), [&](const Source& each) { return each.number == number; }))
        watch(signals_, number, index);
}

void Border::setUp(const Plan& plan, const Numbering& numbering, Team& team, int self,
                   const std::vector<std::int64_t>& watched) {
    plan_ = &plan;
    numbering_ = &numbering;
    team_ = &team;
    self_ = self;
    for (std::size_t i = 0; i < plan.cuts().size(); ++i) setUpCut(i);
    for (const std::int64_t number : std::set(watched.begin(), watched.end())) {
        if (const Node* const node = numbering.memberAt(number).node; node != nullptr && runsHere(*node))
            watch(watched_, number, 0);
    }
    for (const Node* node : nodesOf(database())) {
        if (const auto* const task = dynamic_cast<const TaskStep*>(node); task != nullptr && runsHere(*task))
            addOnce(ownPeriods_, task->period());
    }
    keep(database().onConnection([this](Node& connector) {
        for (Wire& wire : static_cast<Connector&>(connector).wires()) {
            if (!connector.isAlive() || runsHere(*wire.from().node) == runsHere(*wire.to().node)) continue;
            throw Error(Cut{&wire}.name() + " cannot be made between partitions during a run", ErrorCode::RunFailed);
        }
    }));
}

void Border::collect(std::deque<Source>& list, std::vector<Update>& updates, bool onlyOfTasks) {
    for (Source& source : list) {
        if (!source.changed || (onlyOfTasks && plan_->cuts()[source.cut].lookahead != Cut::Lookahead::SourceTask))
            continue;
        source.changed = false;
        const MemberRef member = numbering_->memberAt(source.number);
        if (member.node == nullptr) continue;
        packObject(member.member->type(), member.property().data(),
                   updates.emplace_back(Update{source.number, now()}).packed);
    }
}

bool Border::exchangeInitialValues() {
    constexpr int mostRounds = 100;
    Frame own;
    collect(signals_, own.signals);
    team_->send(own);
    ++initialRounds_;
    bool changed = !own.signals.empty();
    for (const Frame& frame : team_->awaitAll()) {
        for (const Update& update : frame.signals) numbering_->apply(update);
        changed = changed || !frame.signals.empty();
    }
    if (changed && initialRounds_ == mostRounds)
        log(Severity::Warning, "initial values between partitions still change; the run starts from the last");
    return changed && initialRounds_ < mostRounds;
}

void Border::sample() {
    collect(watched_, leaving_.watched);
}

// The plan trusts that a task's outputs change only as it saves, and that only its load looks at its inputs. A class
// or a fault can break that, and the run would then differ from the single process's without anyone's noticing.
void Border::refuseUntimely(Time allowed) const {
    for (const Source& source : signals_) {
        const Cut& cut = plan_->cuts()[source.cut];
        if (!source.changed || source.changedAt == allowed || cut.lookahead != Cut::Lookahead::SourceTask) continue;
        const MemberRef member = numbering_->memberAt(source.number);
        if (member.node == nullptr) continue;
        throw Error(fmt::format("{} has changed at {} other than by its task's step, so its cut has no lookahead",
                                member.path(), toString(source.changedAt)),
                    ErrorCode::RunFailed);
    }
    for (const auto& [connector, cut] : guarded_) {
        if (database().find(connector) == nullptr) continue;
        const bool leaves = runsHere(*cut.wire->from().node);
        if (!cut.wire->isIntercepted() && (leaves || !cut.wire->to().property().hasSubscribers())) continue;
        throw Error(cut.name() + (leaves ? " leaves the partition, so a fault can stand only on its input"
                                         : " has no lookahead, since more than its task's step looks at it"),
                    ErrorCode::RunFailed);
    }
}

void Border::meetBeforeEvents() {
    hasMet_ = true;
    Frame own;
    collect(signals_, own.signals, true);
    own.messages = std::exchange(leaving_.messages, {});
    team_->send(own);
    for (const Frame& frame : team_->awaitAll()) admit(frame);
}

void Border::tasksSaved() {
    if (hasMet_ || now() != meeting_) return;
    refuseUntimely(meeting_);
    meetBeforeEvents();
}

Time Border::nextMeeting(Time earliest) {
    // Even partitions that nothing joins meet now and then, to hand over results and show that they live.
    const Time stop = database().root().stop();
    const Duration longest{std::clamp<std::int64_t>(stop.ns / 100, 1, plan_->isFree ? 10'000'000 : 1'000'000'000)};
    meeting_ = std::min(stop, std::max(earliest, now()) + std::min(latency_, longest));
    for (const Period period : cutPeriods_) meeting_ = std::min(meeting_, period.tickAfter(now()));
    hasMet_ = !meetsBeforeEvents_;
    return meeting_;
}

Frame Border::outgoing() {
    if (!hasMet_) meetBeforeEvents();  // the run has stopped on the way
    if (!plan_->isFree) refuseUntimely(Time::never());
    sample();
    collect(signals_, leaving_.signals);
    leaving_.now = now();
    // A task's load, which is still to come at this time, may send.
    const bool loads =
        std::any_of(ownPeriods_.begin(), ownPeriods_.end(), [&](Period period) { return period.ticksAt(now()); });
    leaving_.next = scheduler().nextTime();
    if (loads || leaving_.next == now() + Duration{1}) leaving_.next = now();
    for (const Update& message : leaving_.messages) leaving_.next = std::min(leaving_.next, message.time);
    return std::exchange(leaving_, {});
}

void Border::admit(const Frame& frame) {
    for (const Update& update : frame.signals) numbering_->apply(update);
    for (const Update& message : frame.messages) {
        const MemberRef port = numbering_->memberAt(message.target);
        auto* const end = dynamic_cast<LinkEnd*>(port.node);
        if (end == nullptr || !runsHere(*end)) continue;
        // In the name of the far end, which gives it the place among its round's events that it has in one process.
        auto& sender = static_cast<LinkEnd&>(*end->messagePort(*port.member).wires().front()->to().node);
        scheduler().schedule(plan_->isFree ? std::max(message.time, now()) : message.time, sender, *end, *port.member,
                             message.packed);
    }
}

}  // namespace vtb::partitions
