#include "node_extras.hpp"
#include "node_pool.hpp"

#include <vtb/catalog.hpp>
#include <vtb/connector.hpp>
#include <vtb/database.hpp>

#include <fmt/core.h>

#include <map>
#include <mutex>
#include <unordered_map>

namespace vtb {

struct Database::Tables {
    struct ClassUse {
        explicit ClassUse(const std::shared_ptr<const ClassInfo>& type) : keptAlive(type), pool(type->size_) {}

        std::shared_ptr<const ClassInfo> keptAlive;
        NodePool pool;
        std::map<std::string, std::shared_ptr<const ClassInfo>> shapes;  ///< By the values of the shaping parameters.
    };

    ClassUse& use(const std::shared_ptr<const ClassInfo>& type) {
        return classes.try_emplace(type.get(), type).first->second;
    }

    std::unordered_map<const ClassInfo*, ClassUse> classes;
    std::unordered_map<const std::type_info*, std::shared_ptr<const ClassInfo>> byIdentity;
    std::map<Uuid, NodeId> givenUuids;
    std::mutex logMutex;
    LogHandler logHandler;
};

void Model::describe(Class<Model>& c) {
    c.help("The root of a model file.");
    c.parameter("stop", &Model::stop_, "When a run ends").atLeast(0).fixed().unhashed();
    c.parameter("seed", &Model::seed_, "What every random stream starts from");
    c.parameter("threads", &Model::threads_, "How many tasks may calculate at once; 0 for one on each core")
        .atLeast(0)
        .atMost(1024)
        .fixed()
        .unhashed();
}

Database::Database(Catalog& catalog, std::string_view modelName)
    : catalog_(catalog), tables_(std::make_unique<Tables>()) {
    root_ = &static_cast<Model&>(allocate(classOf(typeid(Model)), modelName));
}

// Children go before their parents, and nobody is told.
Database::~Database() {
    collectGarbage();
    for (Node* node = root_; node != nullptr;) {
        if (node->firstChild_ != nullptr) {
            node = node->firstChild_;
            continue;
        }
        Node* const parent = node->parent_;
        if (parent != nullptr) parent->firstChild_ = node->next_;
        node->class_->destroy(*node);
        node = parent;
    }
}

const std::shared_ptr<const ClassInfo>& Database::classOf(const std::type_info& identity) {
    std::shared_ptr<const ClassInfo>& known = tables_->byIdentity[&identity];
    if (!known) known = catalog_.get(identity);
    return known;
}

Node& Database::allocate(const std::shared_ptr<const ClassInfo>& type, std::string_view name) {
    Node& node = *type->build(tables_->use(type).pool.take());
    node.database_ = this;
    node.name_ = name;
    if (freeSlots_.empty()) {
        node.id_.slot = static_cast<std::uint32_t>(slots_.size());
        slots_.emplace_back();
    } else {
        node.id_.slot = freeSlots_.back();
        freeSlots_.pop_back();
    }
    slots_[node.id_.slot].node = &node;
    node.id_.generation = slots_[node.id_.slot].generation;
    return node;
}

const std::shared_ptr<const ClassInfo>& Database::shape(const std::shared_ptr<const ClassInfo>& type,
                                                        std::span<const Setting> settings) {
    if (!type->needsShaping()) return type;
    std::string key;
    for (const Member& member : type->members()) {
        if (!member.shaping) continue;
        const auto given = std::find_if(settings.begin(), settings.end(),
                                        [&](const Setting& setting) { return setting.name == member.name; });
        if (given != settings.end()) key += member.format.format(given->value);
        key += given != settings.end() ? '\0' : '\1';
    }
    std::shared_ptr<const ClassInfo>& shaped = tables_->use(type).shapes[key];
    if (!shaped) {
        Shape shape(type, settings);
        shaped = shape.run();
        const std::scoped_lock lock(tables_->logMutex);
        for (const Diagnostic& warning : shape.warnings_) {
            if (tables_->logHandler) tables_->logHandler(warning, nullptr);
        }
    }
    return shaped;
}

// The ordinal that a file would give, found by bisection so that many unnamed siblings stay cheap.
std::string Database::freeName(const Node& parent, const ClassInfo& type) {
    const std::string stem = type.name().substr(type.name().find('.') + 1);
    const auto taken = [&](std::size_t ordinal) { return parent.findChild(stem + std::to_string(ordinal)) != nullptr; };
    std::size_t used = 0;
    std::size_t unused = 1;
    while (taken(unused)) used = std::exchange(unused, 2 * unused);
    while (unused - used > 1) {
        const std::size_t middle = (used + unused) / 2;
        (taken(middle) ? used : unused) = middle;
    }
    return stem + std::to_string(unused);
}

Node& Database::create(Node& parent, const std::shared_ptr<const ClassInfo>& type, std::string_view name,
                       std::span<const Setting> settings) {
    if (name.empty()) return create(parent, type, freeName(parent, *type), settings);
    const bool isPort = &type->identity() == &typeid(Port);
    if (type->isAbstract()) throw Error(fmt::format("{} is only a base for other classes", type->name()));
    if (&type->identity() == &typeid(Model)) throw Error("a Model cannot stand inside another; use Node or Include");
    if (!parent.alive_) throw Error("a node cannot be made under a deleted one");
    if (parent.depth_ >= deepestLevel)
        throw Error(fmt::format("nodes nest deeper than the limit of {} levels", deepestLevel));
    if (name == "." || name == "..") throw Error(fmt::format("'{}' cannot be a name, because paths use it", name));
    if (parent.findChild(name, isPort) != nullptr)
        throw Error(fmt::format("the name '{}' is taken by a sibling", name));

    Node& node = allocate(shape(type, settings), name);
    node.isPort_ = isPort;
    node.derived_ = deriving_ > 0;
    parent.attach(node);
    try {
        for (const Setting& setting : settings) node.set(setting.name, setting.value);
    } catch (...) {
        bury(node);
        throw;
    }
    created_.notify(&node);
    return node;
}

Node& Database::create(Node& parent, std::string_view className, std::string_view name,
                       std::initializer_list<Setting> settings) {
    return create(parent, catalog_.get(className), name, settings);
}

void Database::prepare(Node& node) {
    if (node.preparedAs_ != 0) return;
    node.preparedAs_ = ++prepared_;
    const Deriving deriving(*this);
    for (const Member& member : node.class_->members()) {
        if (member.required && !member.shaping &&
            member.type().equal(node.property(member).data(), member.defaultValue.data())) {
            throw Error(fmt::format("{} needs '{}'", node.class_->name(), member.name));
        }
    }
    node.latchInputs();
    node.prepare();
    node.validate();
}

void Database::validate(Node& node) {
    std::vector<std::pair<Property*, Value>> loaded;
    for (const Member& member : node.classInfo().members()) {
        if (member.role != Role::Parameter || !node.property(member).isLatched()) continue;
        Property& property = node.property(member);
        loaded.emplace_back(&property, Value::copyOf(member.type(), property.workingData()));
        property.latch();
    }
    std::exception_ptr refusal;
    try {
        node.validate();
    } catch (const Error&) {
        refusal = std::current_exception();
    }
    for (const auto& [property, value] : loaded) value.assignTo(property->member().type(), property->workingData());
    if (refusal) std::rethrow_exception(refusal);
}

void Database::dropSubscriptions(Node& node) {
    if (node.extras_) node.extras_->subscriptions.clear();
}

void Database::moveToEnd(Node& node) {
    node.parent_->detach(node);
    node.parent_->attach(node);
}

void Database::remove(Node& node) {
    if (&node == root_) throw Error("the model itself cannot be deleted");
    if (!std::exchange(node.alive_, false)) return;
    for (Node* child : node.children()) remove(*child);
    while (node.extras_ && !node.extras_->connectors.empty()) {
        Node& connector = *node.extras_->connectors.back();
        if (!connector.alive_) node.extras_->connectors.pop_back();  // its own deletion has led here
        remove(connector);
    }
    deleted_.notify(&node);
    node.removing();
    bury(node);
}

void Database::bury(Node& node) {
    node.alive_ = false;
    node.parent_->detach(node);
    Slot& slot = slots_[node.id_.slot];
    slot = {nullptr, std::max(slot.generation + 1, 1U)};
    freeSlots_.push_back(node.id_.slot);
    graveyard_.push_back(&node);
    for (const Member& member : node.class_->members()) {
        if (member.isProperty()) node.property(member).subscribers_.clear();
    }
    if (node.extras_) node.extras_->subscriptions.clear();
    dropReferences(node);
}

void Database::collectGarbage() {
    for (Node* node : graveyard_) {
        const ClassInfo* const type = node->class_;
        type->destroy(*node);
        tables_->classes.at(type).pool.give(node);
    }
    graveyard_.clear();
}

Connector& Database::connect(std::string_view from, std::string_view to, Node* parent) {
    auto& connector = create<Connector>(parent != nullptr ? *parent : *root_, {}, {{"from", from}, {"to", to}});
    try {
        prepare(connector);
    } catch (...) {
        remove(connector);
        throw;
    }
    return connector;
}

void Database::connectionChanged(Connector& connector, bool made) {
    for (const Wire& wire : connector.wires()) {
        for (Node* end : {wire.from().node, wire.to().node}) {
            std::vector<Node*>& list = end->extras().connectors;
            if (made) {
                if (list.empty() || list.back() != &connector) list.push_back(&connector);
            } else if (const auto found = std::find(list.rbegin(), list.rend(), &connector); found != list.rend()) {
                list.erase(std::next(found).base());
            }
        }
    }
    connected_.notify(static_cast<Node*>(&connector));
}

std::vector<Connector*> Database::connectorsOf(const Node& node) const {
    std::vector<Connector*> list;
    if (!node.extras_ || node.database_ != this) return list;
    for (Node* connector : node.extras_->connectors) list.push_back(static_cast<Connector*>(connector));
    return list;
}

Connector* Database::findConnector(std::string_view from, std::string_view to, Node& start) const {
    // A bundle of Ports stands for no member, so its Port is compared.
    using End = std::pair<std::vector<MemberRef>, const Port*>;
    const auto endOf = [this](std::string_view path, Node& scope) {
        const Endpoint end = resolveEndpoint(path, scope);
        std::vector<MemberRef> members = end.members();
        const Port* const bundle = members.empty() ? &end.port->origin() : nullptr;
        return End(std::move(members), bundle);
    };
    const End first = endOf(from, start);
    const End second = endOf(to, start);
    std::vector<MemberRef> leaves = first.first;
    for (const Node* part = first.second; part != nullptr && leaves.empty(); part = part->nextUnder(*first.second)) {
        if (part->isPort_) leaves = static_cast<const Port*>(part)->targets();
    }
    for (Connector* connector : leaves.empty() ? std::vector<Connector*>() : connectorsOf(*leaves.front().node)) {
        const End a = endOf(connector->get("from").as<std::string>(), *connector->parent());
        const End b = endOf(connector->get("to").as<std::string>(), *connector->parent());
        if ((a == first && b == second) || (a == second && b == first)) return connector;
    }
    return nullptr;
}

Wire* Database::wireInto(const Property& input) const {
    const MemberRef end{&input.owner(), &input.member()};
    for (Connector* connector : connectorsOf(input.owner())) {
        for (Wire& wire : connector->wires()) {
            if (wire.to() == end) return &wire;
        }
    }
    return nullptr;
}

void Database::setUuid(Node& node, const Uuid& uuid) {
    const std::optional<Uuid> before = std::exchange(node.extras().givenUuid, uuid);
    NodeId& holder = tables_->givenUuids[node.uuid()];
    if (const Node* other = find(holder); other != nullptr && other != &node && other->uuid() == node.uuid()) {
        node.extras().givenUuid = before;
        throw Error(fmt::format("the UUID {} is taken by '{}'", uuid.toString(), other->path()));
    }
    holder = node.id_;
}

void Database::scopeUuids(Node& node) {
    node.extras().scopesUuids = true;
}

const Uuid* Database::givenUuid(const Node& node) {
    return node.extras_ && node.extras_->givenUuid ? &*node.extras_->givenUuid : nullptr;
}

bool Database::scopesUuids(const Node& node) {
    return node.extras_ && node.extras_->scopesUuids;
}

Node* Database::find(const Uuid& uuid) const {
    for (Node* node = root_; node != nullptr; node = node->nextUnder(*root_)) {
        if (node->uuid() == uuid) return node;
    }
    return nullptr;
}

Database::LogHandler Database::setLogHandler(LogHandler handler) {
    const std::scoped_lock lock(tables_->logMutex);
    return std::exchange(tables_->logHandler, std::move(handler));
}

void Database::log(Severity severity, const Node& node, const std::string& message) const {
    const std::scoped_lock lock(tables_->logMutex);
    if (tables_->logHandler) tables_->logHandler({severity, {}, message}, &node);
}

}  // namespace vtb
