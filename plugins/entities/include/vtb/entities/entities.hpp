#pragma once

#include <vtb/plugin.hpp>
#include <vtb/table.hpp>

/// Entities are ids. Each component is a table with a row for every entity that has it, and systems work on whole
/// columns. Entities of one type and composition lie side by side, in the same order, in all their tables.
namespace vtb::entities {

using EntityId = std::int64_t;
/// A bit for each component of a world.
using ComponentSet = std::int64_t;

class EntityType;
class Program;
class System;
class World;

/// Some entities, as whole columns. It is how they travel between worlds, processes and programs.
struct Batch {
    struct Column {
        std::string name;  ///< Such as "Position.x".
        std::string type;
        std::string unit;
        Bytes data;

        static void describe(Record<Column>& r) {
            r.name("entities.Column").field("name", &Column::name).field("type", &Column::type);
            r.field("unit", &Column::unit).field("data", &Column::data);
        }
    };

    std::vector<EntityId> ids;
    std::vector<Column> columns;

    static void describe(Record<Batch>& r) {
        r.name("entities.Batch").field("ids", &Batch::ids).field("columns", &Batch::columns);
    }
};

/// Plain data that entities can have. A C++ class declares one with `c.change("columns").initially("x:real[m]")`.
class VTB_EXPORT ComponentTable : public Table {
public:
    static void describe(Class<ComponentTable>& c);
    void prepare() override;
    void validate() override;

    /// These two throw: the world makes and deletes entities.
    std::size_t addRows(std::size_t count) override;
    bool removeRow(RowId id) override;
    /// Takes time in proportion to the rows.
    std::optional<std::size_t> rowOf(RowId id) const override;

    ComponentSet bit() const { return bit_; }
    std::span<const EntityId> ids() { return rowIds(); }

private:
    friend class World;

    ComponentSet bit_ = 0;
};

/// One column of one component.
struct VTB_EXPORT ColumnRef {
    ComponentTable* table = nullptr;
    const Member* member = nullptr;

    /// Such as "Position.x".
    std::string name() const;
    /// Of a cell: real, integer, boolean, vector or quaternion.
    const Type& type() const { return *member->type().element; }
    /// Valid until entities come, go or change their components. Throws unless it has a cell for each row.
    std::uint8_t* cells(std::size_t row = 0) const;
    /// Internal. Its name and member id in IDL. The id follows from the name and the size of its numbers, so columns
    /// can be added and reordered.
    std::string idlName() const;
    std::uint32_t idlId() const;
};

VTB_EXPORT std::vector<ColumnRef> columnsOf(std::span<ComponentTable* const> components);

/// The entities that have one type and one set of components.
struct Group {
    std::int64_t type = 0;
    ComponentSet components = 0;
    std::int64_t count = 0;

    static void describe(Record<Group>& r) {
        r.name("entities.Group").field("type", &Group::type).field("components", &Group::components);
        r.field("count", &Group::count);
    }
};

/// Changes of which entities there are, and of what they have. A world applies any number in one pass.
struct Changes {
    struct Recomposition {
        EntityId id = 0;
        ComponentSet added = 0;
        ComponentSet removed = 0;
    };
    struct Birth {
        const EntityType* type = nullptr;
        std::size_t count = 1;
        EntityId parent = -1;   ///< A single newborn copies the components that it shares with this one.
        EntityId firstId = -1;  ///< By default the next that are free.
    };

    std::vector<EntityId> deleted;
    std::vector<Recomposition> recomposed;
    std::vector<Birth> born;

    bool empty() const { return deleted.empty() && recomposed.empty() && born.empty(); }
};

/// Neighbouring entities of one group.
class VTB_EXPORT Rows {
public:
    Rows(World& world, std::size_t group, System* system = nullptr);
    Rows part(std::size_t first, std::size_t count) const;

    World& world() const { return *world_; }
    std::size_t size() const { return ids_.size(); }
    std::span<const EntityId> ids() const { return ids_; }
    bool has(const ComponentTable& component) const;
    /// Seconds since the system last ran.
    double dt() const;
    std::uint8_t* cells(const ColumnRef& column) const;

    /// `T` is double, std::int64_t, Flag, Vector3 or Quaternion. They throw for what the system has not declared.
    template <ValueType T>
    std::span<const T> read(std::string_view column) const {
        return {reinterpret_cast<const T*>(cellsOf(column, typeOf<T>(), false)), size()};
    }
    template <ValueType T>
    std::span<T> write(std::string_view column) const {
        return {reinterpret_cast<T*>(cellsOf(column, typeOf<T>(), true)), size()};
    }

    /// For a system. They take effect once all systems of this instant have run.
    void erase(std::size_t row) const;
    void add(std::size_t row, const ComponentTable& component) const;
    void remove(std::size_t row, const ComponentTable& component) const;
    void create(std::size_t parentRow, const EntityType& type) const;

private:
    std::uint8_t* cellsOf(std::string_view name, const Type& type, bool writes) const;
    Changes& changes() const;

    World* world_;
    System* system_;
    std::size_t group_;
    std::size_t first_ = 0;
    std::span<const EntityId> ids_;
};

/// A named set of components. Its entities keep their type when they gain or lose components.
class VTB_EXPORT EntityType : public Component {
public:
    EntityType();
    ~EntityType() override;

    static void describe(Class<EntityType>& c);
    void prepare() override;

    World& world() const;
    const std::vector<ComponentTable*>& components() const { return tables_; }
    /// Its entities that still have all its components.
    std::vector<Rows> rows() const;
    /// Returns the id of the first; the others follow it.
    EntityId create(std::int64_t count);
    /// Makes its entities those of the batch, converting units. What the batch lacks takes its default as an entity
    /// first appears. An entity's id is the sender's with this type's number in the top 16 bits.
    void receive(const Batch& batch);

private:
    friend class World;

    void checkMirroring() const;
    void hear();
    void adoptIds(const std::vector<EntityId>& ids);

    Parameter<std::string> components_;
    Parameter<std::int64_t> initial_;
    Parameter<std::string> values_;
    Input<Batch> in_;
    Output<std::int64_t> count_;
    RandomStream random_;
    std::vector<ComponentTable*> tables_;
    std::unique_ptr<Program> program_;
    ComponentSet set_ = 0;
    std::int64_t index_ = 0;
};

/// The base of systems. A C++ class declares its components with `c.change("reads").initially("Velocity")`.
class VTB_EXPORT System : public Component {
public:
    enum class Trigger : std::uint8_t { Periodically, AtStart, AtStop, OnData };

    static void describe(Class<System>& c);
    void prepare() override;
    void initialize() override;

    /// Called for each group of entities that has all that it declares. It may run on another thread, beside systems
    /// that it shares no written component with, so it touches only `rows` and its own plain fields.
    virtual void apply(const Rows& rows) = 0;
    /// Before and after those calls, on the simulation's thread: read inputs and write outputs here.
    virtual void begin() {}
    virtual void end() {}

    World& world() const;
    /// With what it updates, both.
    ComponentSet read() const { return read_; }
    ComponentSet written() const { return written_; }

private:
    friend class Rows;
    friend class World;

    void tick();

    Parameter<std::string> reads_;
    Parameter<std::string> writes_;
    Parameter<std::string> updates_;
    Parameter<Trigger> runs_;
    Parameter<Period> period_;
    State<Time> lastRun_;
    ComponentSet read_ = 0;
    ComponentSet written_ = 0;
    Changes changes_;
    bool due_ = false;
};

/// The code of an `entities.System` that has no formulas. A plugin provides it under "MODEL.SYSTEM", their names.
struct SystemCode {
    static constexpr std::string_view point = "entities system";

    std::string help;
    std::function<void(const Rows& rows)> apply;
};

/// Holds components, entity types and systems as its children, and runs the systems.
class VTB_EXPORT World : public Component {
public:
    static constexpr std::size_t mostComponents = 63;
    static constexpr std::int64_t mostEntities = 100'000'000;

    World();
    ~World() override;

    static void describe(Class<World>& c);
    /// The world that is the node's parent. Throws if there is none.
    static World& around(const Node& node);
    void prepare() override;
    void initialize() override;
    void settle() override;
    void finish() override;

    const std::vector<ComponentTable*>& components() const { return components_; }
    const std::vector<EntityType*>& types() const { return types_; }
    /// These throw with the nearest name.
    ComponentTable& component(std::string_view name) const;
    EntityType& type(std::string_view name) const;
    ColumnRef column(std::string_view name) const;
    /// Of names separated by spaces or commas.
    ComponentSet setOf(std::string_view names) const;
    std::vector<ComponentTable*> componentsIn(ComponentSet set) const;

    const std::vector<Group>& groups() const { return *groups_; }
    /// Every group that has these components.
    std::vector<Rows> rowsWith(ComponentSet set, System* system = nullptr);
    /// Takes time in proportion to the entities that share a component with those changed. Ids that are gone are
    /// ignored. Not for a system's `apply`.
    void change(const Changes& changes);
    /// After writing columns from outside a system: notifies their subscribers, and runs the systems that await data.
    void announce(ComponentSet set);
    /// Internal. Its systems in the order in which they run. Those of one stage may run side by side.
    std::vector<std::vector<System*>> stages() const;

private:
    friend class EntityType;
    friend class Rows;
    friend class System;
    class Rearrangement;
    struct Threads;

    void wake() { requestSettle(); }
    /// Returns the components of the entities that systems have made, and adds those systems to `makers`.
    ComponentSet run(bool stopping, std::vector<const System*>& makers);
    void runStage(const std::vector<System*>& systems);
    void notifyColumns(ComponentSet set);
    Rows find(EntityId id);
    void deleteEntity(EntityId id);
    void addComponent(const std::string& words);
    void removeComponent(const std::string& words);
    void setCell(const std::string& words);
    std::string inspect(EntityId id);

    Parameter<Period> period_;
    Output<std::int64_t> count_;
    State<std::vector<Group>> groups_;
    State<std::vector<EntityId>> ids_;
    State<EntityId> nextId_;
    std::vector<ComponentTable*> components_;
    std::vector<EntityType*> types_;
    std::vector<std::vector<System*>> stages_;  // empty once systems have come or gone
    ComponentSet fresh_ = 0;                    // only within an instant
    std::unique_ptr<Threads> threads_;
};

/// Copies those columns of those rows.
VTB_EXPORT void fill(Batch& batch, const std::vector<Rows>& rows, const std::vector<ColumnRef>& columns);

/// Internal. A name as an identifier of C++ and IDL.
VTB_EXPORT std::string identifierOf(std::string_view name);

}  // namespace vtb::entities
