#pragma once

#include <vtb/class.hpp>

namespace vtb {

/// The classes and port kinds that are known. It starts with the database's own. Simulations on any threads can
/// share one.
class Catalog {
public:
    Catalog();
    virtual ~Catalog();
    Catalog(const Catalog&) = delete;
    Catalog& operator=(const Catalog&) = delete;

    /// Its base is the nearest C++ base class that was added before.
    template <class T>
    const ClassInfo& add(std::string name) {
        return add(Class<T>(std::move(name), baseOf(typeid(T))).finish());
    }
    /// Throws if the name is taken.
    const ClassInfo& add(std::shared_ptr<const ClassInfo> info);
    void add(const PortKind& kind);

    /// By present or former name; null if unknown.
    std::shared_ptr<const ClassInfo> find(std::string_view name) const;
    /// Throws with the nearest name.
    virtual std::shared_ptr<const ClassInfo> get(std::string_view name);
    /// Throws if that C++ class was never added.
    std::shared_ptr<const ClassInfo> get(const std::type_info& identity) const;
    std::vector<std::shared_ptr<const ClassInfo>> classes() const;
    std::vector<PortKind> portKinds() const;

private:
    struct Tables;

    std::shared_ptr<const ClassInfo> baseOf(const std::type_info& identity) const;

    std::unique_ptr<Tables> tables_;
};

}  // namespace vtb
