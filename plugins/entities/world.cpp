#include "classes.hpp"

#include <vtb/text.hpp>
#include <vtb/worker_pool.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace vtb::entities {
namespace {

template <class T>
T& named(const std::vector<T*>& nodes, std::string_view name, std::string_view what) {
    for (T* node : nodes) {
        if (node->name() == name) return *node;
    }
    NearestName nearest(name);
    for (const T* node : nodes) nearest.consider(node->name());
    throw Error(fmt::format("this world has no {} '{}'{}", what, name, nearest.hint()));
}

/// Of each component, those that only write it go first, then those that update it, then those that only read it.
bool mustPrecede(const System& a, const System& b) {
    const ComponentSet onlyWritten = a.written() & ~a.read();
    return ((a.written() & b.read() & ~b.written()) | (onlyWritten & b.read())) != 0;
}

bool conflict(const System& a, const System& b) {
    return ((a.written() & (b.read() | b.written())) | (b.written() & a.read())) != 0;
}

/// Takes the id from the front of a method's argument.
EntityId takeId(std::string_view& words, std::string_view usage) {
    words = trim(words);
    EntityId id = 0;
    const auto [end, error] = std::from_chars(words.data(), words.data() + words.size(), id);
    const std::string_view rest = trim(words.substr(end - words.data()));
    if (error != std::errc() || rest.empty()) throw Error(fmt::format("'{}' should read like '{}'", words, usage));
    words = rest;
    return id;
}

ValueFormat cellFormat(const ColumnRef& column) {
    return {&column.type(), column.member->format.unit};
}

}  // namespace

struct World::Threads : WorkerPool {
    using WorkerPool::WorkerPool;
};

World::World() = default;
World::~World() = default;

void World::describe(Class<World>& c) {
    c.help("Holds components, entity types and systems, and runs the systems in the order that their components give.");
    c.parameter("period", &World::period_, "For the periodic systems that give none").fixed();
    c.output("count", &World::count_, "How many entities there are");
    c.state("ids", &World::ids_, "Every entity").fixed();
    c.state("groups", &World::groups_, "The entities of each type and composition").hidden().fixed();
    c.state("nextId", &World::nextId_, "An id is never used again").hidden().fixed();
    c.method("delete", &World::deleteEntity, "Deletes the entity with this id");
    c.method("add", &World::addComponent, "Gives an entity components, as in '17 Gravity'");
    c.method("remove", &World::removeComponent, "Takes components from an entity, as in '17 Gravity'");
    c.method("set", &World::setCell, "Sets a value of an entity, as in '17 Position.x = 2 km'");
    c.method("inspect", &World::inspect, "Returns all the values of the entity with this id");
}

World& World::around(const Node& node) {
    auto* const world = dynamic_cast<World*>(node.parent());
    if (world == nullptr) throw Error(node.classInfo().name() + " must stand directly in an entities.World");
    node.database().prepare(*world);
    return *world;
}

void World::prepare() {
    for (Node* child : children()) {
        if (auto* const table = dynamic_cast<ComponentTable*>(child)) {
            if (components_.size() == mostComponents) continue;  // it refuses itself
            table->bit_ = ComponentSet{1} << components_.size();
            components_.push_back(table);
        } else if (auto* const type = dynamic_cast<EntityType*>(child)) {
            type->index_ = static_cast<std::int64_t>(types_.size());
            types_.push_back(type);
        }
    }
}

void World::initialize() {
    keep(database().onDelete([this](const Node& node) {
        if (node.parent() != this) return;
        stages_.clear();
        const bool isHeld = std::count(components_.begin(), components_.end(), &node) +
                                std::count(types_.begin(), types_.end(), &node) !=
                            0;
        if (isHeld && isAlive())
            throw Error("a component or entity type cannot be deleted from a world that is running");
    }));
    Changes changes;
    for (const EntityType* type : types_) changes.born.push_back({type, static_cast<std::size_t>(*type->initial_)});
    change(changes);
}

ComponentTable& World::component(std::string_view name) const {
    return named(components_, name, "component");
}

EntityType& World::type(std::string_view name) const {
    return named(types_, name, "entity type");
}

ColumnRef World::column(std::string_view name) const {
    const std::size_t dot = name.find('.');
    if (dot == std::string_view::npos) throw Error(fmt::format("'{}' is not COMPONENT.COLUMN", name));
    ComponentTable& table = component(name.substr(0, dot));
    NearestName nearest(name.substr(dot + 1));
    for (const Member* member : table.columns()) {
        if (member->name == name.substr(dot + 1)) return {&table, member};
        nearest.consider(member->name);
    }
    throw Error(fmt::format("{} has no column '{}'{}", table.name(), name.substr(dot + 1), nearest.hint()));
}

ComponentSet World::setOf(std::string_view names) const {
    ComponentSet set = 0;
    for (const std::string_view name : split(names, " ,\t\r\n")) set |= component(name).bit();
    return set;
}

std::vector<ComponentTable*> World::componentsIn(ComponentSet set) const {
    std::vector<ComponentTable*> found = components_;
    std::erase_if(found, [&](const ComponentTable* table) { return (table->bit() & set) == 0; });
    return found;
}

std::vector<Rows> World::rowsWith(ComponentSet set, System* system) {
    std::vector<Rows> found;
    for (std::size_t i = 0; i < groups_->size(); ++i) {
        if ((groups()[i].components & set) == set) found.emplace_back(*this, i, system);
    }
    return found;
}

std::vector<std::vector<System*>> World::stages() const {
    std::vector<System*> waiting;
    for (Node* child : children()) {
        if (auto* const system = dynamic_cast<System*>(child)) waiting.push_back(system);
    }
    std::vector<std::vector<System*>> stages;
    while (!waiting.empty()) {
        auto next = std::find_if(waiting.begin(), waiting.end(), [&](const System* system) {
            return std::none_of(waiting.begin(), waiting.end(),
                                [&](const System* other) { return other != system && mustPrecede(*other, *system); });
        });
        if (next == waiting.end()) next = waiting.begin();  // in a circle, the model's order decides
        std::size_t stage = stages.size();
        const auto clashes = [&](const System* other) { return conflict(*other, **next); };
        while (stage > 0 && std::none_of(stages[stage - 1].begin(), stages[stage - 1].end(), clashes)) --stage;
        (stage == stages.size() ? stages.emplace_back() : stages[stage]).push_back(*next);
        waiting.erase(next);
    }
    return stages;
}

void World::notifyColumns(ComponentSet set) {
    for (const ColumnRef& each : columnsOf(componentsIn(set))) each.table->property(*each.member).notify();
}

void World::announce(ComponentSet set) {
    notifyColumns(set);
    fresh_ |= set;
    wake();
}

void World::runStage(const std::vector<System*>& systems) {
    constexpr std::int64_t fewestForThreads = 2000;
    std::vector<std::exception_ptr> failures(systems.size());
    const auto job = [&](int index) {
        System& system = *systems[index];
        try {
            for (const Rows& rows : rowsWith(system.read_ | system.written_, &system)) system.apply(rows);
        } catch (const std::exception& error) {
            failures[index] = std::make_exception_ptr(
                Error(fmt::format("the system '{}': {}", system.name(), error.what()), ErrorCode::RunFailed));
        }
    };
    for (System* system : systems) system->begin();
    const auto wanted = static_cast<unsigned>(database().root().threads());
    const unsigned threads = wanted != 0 ? wanted : std::thread::hardware_concurrency();
    if (threads > 1 && systems.size() > 1 && *count_ >= fewestForThreads) {
        if (!threads_) threads_ = std::make_unique<Threads>(threads - 1);
        threads_->run(static_cast<int>(systems.size()), job);
    } else {
        for (std::size_t i = 0; i < systems.size(); ++i) job(static_cast<int>(i));
    }
    for (const std::exception_ptr& failure : failures) {
        if (failure) std::rethrow_exception(failure);
    }
}

ComponentSet World::run(bool stopping, std::vector<const System*>& makers) {
    if (stages_.empty()) stages_ = stages();
    const ComponentSet arrived = std::exchange(fresh_, 0);
    ComponentSet written = 0;
    Changes all;
    const auto append = [](auto& to, const auto& from) { to.insert(to.end(), from.begin(), from.end()); };
    for (std::vector<System*> due : std::vector(stages_)) {  // a subscriber may delete a system
        std::erase_if(due, [&](System* system) {
            if (!system->isAlive() || !system->isRunning() || std::ranges::count(makers, system) != 0) return true;
            if (stopping) return *system->runs_ != System::Trigger::AtStop;
            if (*system->runs_ == System::Trigger::OnData) return (system->read_ & (arrived | written)) == 0;
            return !std::exchange(system->due_, false);
        });
        runStage(due);
        for (System* system : due) {
            const Changes changes = std::exchange(system->changes_, {});
            append(all.deleted, changes.deleted);
            append(all.recomposed, changes.recomposed);
            append(all.born, changes.born);
            if (!changes.born.empty()) makers.push_back(system);
            written |= system->written_;
            system->end();
            system->lastRun_ = now();
        }
    }
    change(all);
    notifyColumns(written);
    ComponentSet born = 0;
    for (const Changes::Birth& birth : all.born) born |= birth.type->set_;
    return born;
}

// Newborns are new data. A system that has made some rests for the instant, so that this ends.
void World::settle() {
    std::vector<const System*> makers;
    while (const ComponentSet born = run(false, makers)) fresh_ |= born;
}

void World::finish() {
    std::vector<const System*> makers;
    if (isAlive()) run(true, makers);
}

Rows World::find(EntityId id) {
    for (const Rows& rows : rowsWith(0)) {
        const auto found = std::find(rows.ids().begin(), rows.ids().end(), id);
        if (found != rows.ids().end()) return rows.part(found - rows.ids().begin(), 1);
    }
    throw Error(fmt::format("there is no entity {}", id));
}

void World::deleteEntity(EntityId id) {
    find(id);
    change({.deleted = {id}});
}

void World::addComponent(const std::string& words) {
    std::string_view names = words;
    const EntityId id = find(takeId(names, "17 Gravity")).ids()[0];
    change({.recomposed = {{.id = id, .added = setOf(names)}}});
    announce(setOf(names));
}

void World::removeComponent(const std::string& words) {
    std::string_view names = words;
    const EntityId id = find(takeId(names, "17 Gravity")).ids()[0];
    change({.recomposed = {{.id = id, .removed = setOf(names)}}});
}

void World::setCell(const std::string& words) {
    constexpr std::string_view usage = "17 Position.x = 2 km";
    std::string_view rest = words;
    const Rows row = find(takeId(rest, usage));
    const std::vector<std::string_view> sides = split(rest, "=");
    if (sides.size() != 2) throw Error(fmt::format("'{}' should read like '{}'", words, usage));
    const ColumnRef target = column(sides[0]);
    cellFormat(target).parse(sides[1]).assignTo(target.type(), row.cells(target));
    announce(target.table->bit());
}

std::string World::inspect(EntityId id) {
    const Rows row = find(id);
    std::vector<std::string> values;
    for (ComponentTable* table : components_) {
        if (!row.has(*table)) continue;
        if (table->columns().empty()) values.push_back(table->name());
        for (const ColumnRef& each : columnsOf({&table, 1})) {
            const std::string text = cellFormat(each).format(Value::copyOf(each.type(), row.cells(each)));
            values.emplace_back(trim(fmt::format("{} = {} {}", each.name(), text, each.member->format.unit.symbol())));
        }
    }
    return join(values, "; ");
}

}  // namespace vtb::entities
