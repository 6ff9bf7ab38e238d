#include <vtb/catalog.hpp>
#include <vtb/connector.hpp>
#include <vtb/database.hpp>
#include <vtb/table.hpp>

#include <cxxabi.h>
#include <fmt/core.h>

#include <map>
#include <mutex>

namespace vtb {

struct Catalog::Tables {
    /// The newest wins, since two plugins may each have a C++ class of one name. Run-time classes share their base's.
    std::shared_ptr<const ClassInfo> withIdentity(const std::type_info& identity) const {
        std::shared_ptr<const ClassInfo> found;
        for (const auto& info : classes) {
            if (info->identity() != identity || (info->base() != nullptr && info->base()->identity() == identity))
                continue;
            if (&info->identity() == &identity) return info;
            found = info;
        }
        return found;
    }

    mutable std::mutex mutex;
    std::vector<std::shared_ptr<const ClassInfo>> classes;
    std::map<std::string, std::shared_ptr<const ClassInfo>, std::less<>> byName;
    std::vector<PortKind> portKinds;
};

namespace {

/// C++ cannot name a class's base, but the ABI's type information can.
const std::type_info* firstBase(const std::type_info& identity) {
    if (const auto* single = dynamic_cast<const abi::__si_class_type_info*>(&identity)) return single->__base_type;
    if (const auto* several = dynamic_cast<const abi::__vmi_class_type_info*>(&identity))
        return several->__base_info[0].__base_type;
    return nullptr;
}

}  // namespace

Catalog::Catalog() : tables_(std::make_unique<Tables>()) {
    Class<Node> node("Node", nullptr);
    node.help("Groups its children.");
    add(node.finish());
    add<Model>("Model");
    add<Port>("Port");
    add<Connector>("Connector");
    add<Table>("Table");
}

Catalog::~Catalog() = default;

const ClassInfo& Catalog::add(std::shared_ptr<const ClassInfo> info) {
    const std::scoped_lock lock(tables_->mutex);
    if (!tables_->byName.emplace(info->name(), info).second)
        throw Error(fmt::format("there is a class {} already", info->name()));
    for (const std::string& former : info->formerNames()) tables_->byName.emplace(former, info);
    return *tables_->classes.emplace_back(std::move(info));
}

void Catalog::add(const PortKind& kind) {
    const std::scoped_lock lock(tables_->mutex);
    for (const PortKind& known : tables_->portKinds) {
        if (known.name == kind.name) throw Error(fmt::format("there is a port kind {} already", kind.name));
    }
    tables_->portKinds.push_back(kind);
}

std::shared_ptr<const ClassInfo> Catalog::find(std::string_view name) const {
    const std::scoped_lock lock(tables_->mutex);
    const auto found = tables_->byName.find(name);
    return found != tables_->byName.end() ? found->second : nullptr;
}

std::shared_ptr<const ClassInfo> Catalog::get(std::string_view name) {
    if (auto found = find(name)) return found;
    NearestName nearest(name);
    for (const auto& info : classes()) nearest.consider(info->name());
    throw Error(fmt::format("there is no class '{}'{}", name, nearest.hint()));
}

std::shared_ptr<const ClassInfo> Catalog::get(const std::type_info& identity) const {
    const std::scoped_lock lock(tables_->mutex);
    if (auto found = tables_->withIdentity(identity)) return found;
    throw Error(fmt::format("the C++ class {} was never added to the catalog", identity.name()));
}

std::shared_ptr<const ClassInfo> Catalog::baseOf(const std::type_info& identity) const {
    const std::scoped_lock lock(tables_->mutex);
    for (const std::type_info* base = firstBase(identity); base != nullptr; base = firstBase(*base)) {
        if (auto found = tables_->withIdentity(*base)) return found;
    }
    throw Error(fmt::format("the C++ class {} must name its vtb base class before any other", identity.name()));
}

std::vector<std::shared_ptr<const ClassInfo>> Catalog::classes() const {
    const std::scoped_lock lock(tables_->mutex);
    return tables_->classes;
}

std::vector<PortKind> Catalog::portKinds() const {
    const std::scoped_lock lock(tables_->mutex);
    return tables_->portKinds;
}

}  // namespace vtb
