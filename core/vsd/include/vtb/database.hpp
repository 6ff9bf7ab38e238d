#pragma once

#include <vtb/class_builder.hpp>
#include <vtb/port.hpp>

namespace vtb {

class Catalog;
class Connector;
class Simulation;

/// The root of the tree.
class Model final : public Node {
public:
    static void describe(Class<Model>& c);

    /// `Time::never()` if the model gives none.
    Time stop() const { return *stop_; }
    std::int64_t seed() const { return *seed_; }
    /// 0 for one on each core.
    int threads() const { return *threads_; }

private:
    Parameter<Time> stop_{Time::never()};
    Parameter<std::int64_t> seed_;
    Parameter<int> threads_{1};
};

/// What a path with a colon names: a member, or a Port.
struct Endpoint {
    MemberRef member;
    const Port* port = nullptr;

    /// The member, or those that the Port stands for.
    std::vector<MemberRef> members() const;
    std::string path() const;
};

/// A property that a pattern found, under the path by which it was found.
struct Selection {
    std::string path;
    Property* property = nullptr;
};

/// The nodes of one simulation. It belongs to one thread at a time.
class Database {
public:
    /// How deep nodes can nest.
    static constexpr std::uint32_t deepestLevel = 1000;

    /// The catalog must outlive it.
    explicit Database(Catalog& catalog, std::string_view modelName = "model");
    ~Database();
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;

    Catalog& catalog() const { return catalog_; }
    Model& root() const { return *root_; }
    std::size_t size() const { return slots_.size() - freeSlots_.size(); }
    /// Null for an empty id or a deleted node.
    Node* find(NodeId id) const {
        return id.slot < slots_.size() && slots_[id.slot].generation == id.generation ? slots_[id.slot].node : nullptr;
    }
    Node* find(const Uuid& uuid) const;

    /// Makes the last child of `parent`. With no name it is named after its class. If that throws, nothing is made.
    Node& create(Node& parent, const std::shared_ptr<const ClassInfo>& type, std::string_view name = {},
                 std::span<const Setting> settings = {});
    Node& create(Node& parent, std::string_view className, std::string_view name = {},
                 std::initializer_list<Setting> settings = {});
    template <class T>
    T& create(Node& parent, std::string_view name = {}, std::initializer_list<Setting> settings = {}) {
        return static_cast<T&>(create(parent, classOf(typeid(T)), name, settings));
    }
    /// The class with the members that these values of its shaping parameters call for.
    const std::shared_ptr<const ClassInfo>& shape(const std::shared_ptr<const ClassInfo>& type,
                                                  std::span<const Setting> settings);
    /// Runs the node's `prepare` and `validate`, unless that has been done.
    void prepare(Node& node);
    /// Runs its `validate`. A task is judged on the parameters that it will load next, without loading them early.
    static void validate(Node& node);
    /// Internal. Marks it as taking part in a run, which locks its fixed parameters.
    static void markRunning(Node& node) { node.running_ = true; }
    /// Deletes it with its descendants and the connectors that end on them. Does nothing if it is deleted already.
    void remove(Node& node);
    /// Internal, as is the next. Frees deleted nodes. No code of theirs may be running. A scheduler does this when it
    /// can.
    void collectGarbage();
    std::size_t garbage() const { return graveyard_.size(); }

    /// Makes and prepares a connector under `parent`, where its paths start; by default under the model.
    Connector& connect(std::string_view from, std::string_view to, Node* parent = nullptr);
    std::vector<Connector*> connectorsOf(const Node& node) const;
    /// The connector between these two ports, either way round; null if there is none.
    Connector* findConnector(std::string_view from, std::string_view to, Node& start) const;
    /// Null if nothing drives that input.
    Wire* wireInto(const Property& input) const;

    /// Internal. Throws if another node has it. Under a node that scopes UUIDs, it is combined with that node's.
    void setUuid(Node& node, const Uuid& uuid);
    /// Internal. Makes the UUIDs given under this node its own, as an include must, which can stand in a model many
    /// times.
    static void scopeUuids(Node& node);

    /// These throw with the nearest name if the path leads nowhere.
    Node& resolveNode(std::string_view text, Node& start) const;
    Endpoint resolveEndpoint(std::string_view text, Node& start) const;
    /// From the model, and through Ports.
    Property& property(std::string_view path) const;
    /// The properties that a pattern finds, in model order. A wildcard finds ports and state but no parameters, and a
    /// pattern without a colon finds outputs. Throws if there are none.
    std::vector<Selection> select(std::string_view pattern, Node& start) const;

    /// Reads a member's value from text, in which references are paths from `start`.
    Value parse(const Member& member, std::string_view text, Node& start) const;
    std::string format(const Member& member, const Value& value) const;

    /// Each calls `callback(Node&)`: for a node with its first settings; for one that is about to go, children
    /// first; and for a Connector that has been made or broken.
    template <class Callback>
    Subscription onCreate(Callback callback) {
        return Subscription::make<Node>(created_, notificationDepth_, std::move(callback));
    }
    template <class Callback>
    Subscription onDelete(Callback callback) {
        return Subscription::make<Node>(deleted_, notificationDepth_, std::move(callback));
    }
    template <class Callback>
    Subscription onConnection(Callback callback) {
        return Subscription::make<Node>(connected_, notificationDepth_, std::move(callback));
    }

    /// Asks `callback(Property& input, const Value& value)` before a free input is set. If that returns true it has
    /// taken the value over, and the input stays as it is.
    Subscription interceptSets(std::function<bool(Property&, const Value&)> callback);

    /// `node` is null for a message about a file. Calls come one at a time, from any thread.
    using LogHandler = std::function<void(const Diagnostic& message, const Node* node)>;
    /// Returns the handler that it replaces.
    LogHandler setLogHandler(LogHandler handler);
    void log(Severity severity, const Node& node, const std::string& message) const;

private:
    friend class Connector;
    friend class Node;
    friend class Property;
    friend class Scheduler;
    friend class Simulation;
    friend class Wire;
    friend struct SnapshotAccess;

    /// While one lives, the nodes that are made count as derived.
    struct Deriving {
        explicit Deriving(Database& model) : database(model) { ++database.deriving_; }
        ~Deriving() { --database.deriving_; }
        Deriving(const Deriving&) = delete;
        Deriving& operator=(const Deriving&) = delete;

        Database& database;
    };
    struct Slot {
        Node* node = nullptr;
        std::uint32_t generation = 1;
    };
    struct Tables;

    const std::shared_ptr<const ClassInfo>& classOf(const std::type_info& identity);
    Node& allocate(const std::shared_ptr<const ClassInfo>& type, std::string_view name);
    std::string freeName(const Node& parent, const ClassInfo& type);
    void bury(Node& node);
    void checkReferences(const Property& holder, const Value& value) const;
    void referencesChanged(Property& holder, const Value& before, bool deleteOwned = true);
    static const Uuid* givenUuid(const Node& node);
    static bool scopesUuids(const Node& node);
    static void moveToEnd(Node& node);
    static void dropSubscriptions(Node& node);
    void dropReferences(Node& node);
    void connectionChanged(Connector& connector, bool made);

    Catalog& catalog_;
    std::unique_ptr<Tables> tables_;
    std::vector<Slot> slots_;
    std::vector<std::uint32_t> freeSlots_;
    std::vector<Node*> graveyard_;
    std::vector<Property*> changed_;
    Model* root_ = nullptr;
    SubscriberList created_;
    SubscriberList deleted_;
    SubscriberList connected_;
    SubscriberList setting_;
    int notificationDepth_ = 0;
    int deriving_ = 0;
    std::uint64_t prepared_ = 0;
    Simulation* simulation_ = nullptr;
};

}  // namespace vtb
