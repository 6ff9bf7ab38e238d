#include "observer.hpp"

#include <editing/design.hpp>
#include <vtb/connector.hpp>
#include <vtb/numbers.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::gui {
namespace {

constexpr std::size_t mostMarks = 2000;

std::string describeCommand(const Command& command) {
    constexpr std::array verbs{"set", "call", "connect", "disconnect", "create", "remove"};
    const bool hasText = command.value.kind() == Kind::Text;
    return fmt::format("{} {} {}", verbs.at(static_cast<std::size_t>(command.action)), command.path,
                       hasText ? command.value.as<std::string>() : "");
}

}  // namespace

Scenery sceneryOf(scene::Stage stage) {
    Scenery scenery{.scales = stage.scales};
    for (const scene::Item& item : stage.items)
        scenery.looks.push_back({item, stage.pathOf(item.look), stage.pathOf(item.subject)});
    if (!stage.items.empty() || !stage.crowds.empty()) scenery.stage = std::make_shared<scene::Stage>(std::move(stage));
    return scenery;
}

Scenery sceneryOf(Database& database) {
    return sceneryOf(scene::captureStage(database));
}

std::string briefText(Property& property) {
    constexpr std::size_t mostElements = 16;
    const Member& member = property.member();
    const Type& type = member.type();
    if (type.element != nullptr && type.length(property.data()) > mostElements)
        return fmt::format("{} values", type.length(property.data()));
    const Value value = property.get();
    const std::size_t reals = type.is(typeOf<Array>()) ? value.as<Array>().size()
                              : type.kind == Kind::Real || type.kind == Kind::Vector || type.kind == Kind::Quaternion
                                  ? type.size / sizeof(double)
                                  : 0;
    std::string text = reals == 0 ? property.owner().database().format(member, value) : "";
    for (std::size_t i = 0; i < reals; ++i)
        text += fmt::format("{}{:.{}g}", i == 0 ? "" : " ", numberOf(type, property.data(), i), reals == 1 ? 5 : 3);
    const bool showsUnit = !member.format.unit.empty() && (reals != 0 || type.kind == Kind::Integer);
    return showsUnit ? text + " " + member.format.unit.symbol() : text;
}

Observer::Observer(Simulation& simulation) : simulation_(simulation) {
    listeners_.push_back(simulation.onLog([this](const Diagnostic& message) {
        if (isNews()) log(message.severity, message.location.prefix() + message.message);
    }));
    listeners_.push_back(simulation.onStructureChanged([this] {
        restructured_ = true;
        refresh();
    }));
    listeners_.push_back(simulation.onRestored([this] {
        restructured_ = true;
        refresh();
    }));
    survey();
    refresh();
}

/// Notes the periods of the tasks, and the times that the model names.
void Observer::survey() {
    Node& root = simulation_.database().root();
    for (Node* node = root.firstChild(); node != nullptr; node = node->nextUnder(root)) {
        const auto* const task = dynamic_cast<TaskStep*>(node);
        std::vector<Period>& periods = update_.periods;
        if (task != nullptr && task->period() &&
            std::find(periods.begin(), periods.end(), task->period()) == periods.end())
            periods.push_back(task->period());
        if (node->classInfo().isObserver() || update_.marks.size() >= mostMarks) continue;
        for (const Member& member : node->classInfo().members()) {
            if (member.role != Role::Parameter || !member.type().is(typeOf<Time>())) continue;
            const Time time = node->property(member).get().as<Time>();
            if (time > Time() && time != Time::never())
                update_.marks.push_back({time, Mark::Type::Planned, node->path() + ":" + member.name});
        }
    }
}

void Observer::refresh() {
    if (!std::exchange(restructured_, false)) return;
    subscriptions_.clear();
    judges_.clear();
    interceptors_.clear();
    Node& root = simulation_.database().root();
    for (Node* node = &root; node != nullptr; node = node->nextUnder(root)) {
        if (auto* connector = dynamic_cast<Connector*>(node)) tap(*connector);
        if (node->classInfo().isObserver() && dynamic_cast<Judge*>(node) != nullptr) judges_.push_back(node->id());
        hasLooks_ = hasLooks_ || isLook(*node);
        for (const Member& member : node->classInfo().members()) {
            if (member.intercepts) noteInterceptor(*node, member);
            if (member.role != Role::Event || member.type().kind != Kind::Text) continue;
            subscriptions_.push_back(node->property(member).subscribe([this, path = node->path()](Property& event) {
                if (isNews())
                    update_.announcements.push_back(
                        {simulation_.now(), path, event.member().name, event.get().as<std::string>()});
            }));
        }
    }
    for (auto& [path, probe] : probes_) bind(path, probe);
}

/// Under the name that it gives, which may be a group's Port, and under those of the ports behind that.
void Observer::noteInterceptor(Node& node, const Member& member) {
    const Value given = node.property(member).get();
    const auto& path = given.as<std::string>();
    interceptors_.emplace_back(node.id(), Place::of(path, stepsOf(*node.parent())).from());
    try {
        for (const MemberRef& port : node.database().resolveEndpoint(path, *node.parent()).members())
            interceptors_.emplace_back(node.id(), memberPath(*port.node, *port.member));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): its port has been removed during the run
    }
}

void Observer::tap(Connector& connector) {
    const auto providedFor = [this](const Wire& wire) {
        return simulation_.runtime().extension<MessageDecoder>(wire.from().member->portKind.name);
    };
    // Where a decoder knows what stands for real traffic, the rest is only the nodes' talk about it.
    const bool isDecoded = std::ranges::any_of(
        connector.wires(), [&](const Wire& wire) { return wire.carriesMessages() && providedFor(wire) != nullptr; });
    for (Wire& wire : connector.wires()) {
        const auto* const provided = wire.carriesMessages() ? providedFor(wire) : nullptr;
        if (!wire.carriesMessages() || (isDecoded && provided == nullptr)) continue;
        const auto decoder = provided != nullptr ? std::make_shared<const WireDecoder>(provided->open(wire)) : nullptr;
        subscriptions_.push_back(
            wire.tap([this, decoder, &count = messages_.counterOf(connector.path())](const Value& message) {
                if (!isNews() || (decoder && !decoder->isTraffic(message))) return;
                messages_.add(simulation_.now(), count);
                if (decoder) update_.traffic.push_back({simulation_.now(), decoder, message});
            }));
    }
}

void Observer::bind(const std::string& path, Probe& probe) {
    const auto find = [&](const std::string& text) -> Property* {
        try {
            return &simulation_.database().property(text);
        } catch (const Error&) {
            return nullptr;
        }
    };
    probe.property = find(path);
    const std::size_t cut = path.find_last_of(".[");
    if (probe.property == nullptr && cut != std::string::npos) {
        Property* const whole = find(path.substr(0, cut));
        const auto part = whole != nullptr ? partNamed(path.substr(cut), whole->member().type()) : std::nullopt;
        probe.property = part ? whole : nullptr;
        probe.part = part.value_or(0);
    }
    probe.changes = {};
    if (probe.property != nullptr)
        probe.changes = probe.property->subscribe([this, &probe](Property&) { sample(probe); });
}

void Observer::sample(Probe& probe) {
    const Time now = simulation_.now();
    if (now < probe.last || !probe.changes.isActive()) return;
    if (now == probe.last && !probe.fresh.empty()) probe.fresh.pop_back();
    probe.last = now;
    probe.fresh.push_back(
        {seconds(now), numberOf(probe.property->member().type(), probe.property->data(), probe.part)});
}

void Observer::sampleAll() {
    for (auto& [path, probe] : probes_) sample(probe);
}

bool Observer::trace(const std::vector<std::string>& paths) {
    std::erase_if(probes_,
                  [&](const auto& each) { return std::find(paths.begin(), paths.end(), each.first) == paths.end(); });
    bool anyNew = false;
    for (const std::string& path : paths) {
        const auto [entry, isNew] = probes_.try_emplace(path);
        if (isNew) bind(path, entry->second);
        anyNew = anyNew || isNew;
    }
    return anyNew;
}

void Observer::watch(std::vector<std::string> paths, bool looks) {
    watched_ = std::move(paths);
    wantsLooks_ = looks;
}

void Observer::countEvents() {
    if (!isNews()) return;
    update_.eventCounts.push_back(
        {seconds(simulation_.now()), static_cast<double>(simulation_.scheduler().eventCount())});
}

void Observer::willRewind() {
    heardUntil_ = simulation_.frontier();
    // A rewind passes through earlier times on its way, of which a probe must hear nothing. It is bound anew after.
    for (auto& [path, probe] : probes_) probe.changes = {};
}

void Observer::apply(std::vector<Command> batch) {
    const Time now = simulation_.now();
    const bool abandons = now < simulation_.frontier();
    const Time heard = std::exchange(heardUntil_, Time{-1});
    std::vector<std::string> texts;
    std::transform(batch.begin(), batch.end(), std::back_inserter(texts), describeCommand);
    simulation_.post(std::move(batch), [=, this](const CommandResult& result) {
        if (!result.error.empty()) log(Severity::Error, result.error);
        if (!result.applied) {
            heardUntil_ = heard;
            return;
        }
        if (abandons) update_.branchedAt = now;
        messages_.dropAfter(now);
        for (auto& [path, probe] : probes_) probe.last = std::min(probe.last, now);
        update_.marks.push_back({now, Mark::Type::Command, join(texts, "; ")});
        if (!result.value.empty())
            log(Severity::Info, texts.back() + "gives " + ValueFormat{&result.value.type()}.format(result.value));
    });
    simulation_.runUntil(now);
    sampleAll();
}

void Observer::log(Severity severity, const std::string& text) {
    update_.log.push_back({simulation_.now(), severity, text});
}

RunUpdate Observer::take(bool failed) {
    Database& database = simulation_.database();
    RunPresent& present = update_.present;
    present.now = simulation_.now();
    present.frontier = simulation_.frontier();
    present.stop = database.root().stop();
    present.events = simulation_.scheduler().eventCount();
    present.messages = messages_.at(present.now);
    for (auto& [path, probe] : probes_) {
        if (!probe.fresh.empty()) update_.samples[path] = std::exchange(probe.fresh, {});
    }
    for (const NodeId id : judges_) {
        if (const Node* judge = database.find(id))
            present.verdicts.push_back(static_cast<const Judge*>(judge)->verdict());
    }
    if (failed) return std::exchange(update_, {});
    for (const auto& [id, port] : interceptors_) {
        Node* const node = database.find(id);
        const Member* const active = node != nullptr ? node->classInfo().findMember("active") : nullptr;
        if (node != nullptr && (active == nullptr || node->property(*active).get() == Value(true)))
            present.falsified.insert(port);
    }
    std::erase_if(watched_, [&](const std::string& path) {
        try {
            present.values[path] = briefText(database.property(path));
            return false;
        } catch (const Error&) {
            return true;  // the model has been edited since the run began
        }
    });
    if (wantsLooks_ && hasLooks_) present.scenery = sceneryOf(database);
    return std::exchange(update_, {});
}

}  // namespace vtb::gui
