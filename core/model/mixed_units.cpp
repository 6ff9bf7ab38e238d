#include "mixed_units.hpp"

#include <fmt/core.h>
#include <boost/pending/disjoint_sets.hpp>
#include <boost/property_map/vector_property_map.hpp>

#include <map>

namespace vtb {
namespace {

bool takesAnyUnit(const MemberRef& port) {
    return !port.member->unitParameter.empty() && port.member->format.unit.empty();
}

/// Sets of ports through which a number passes with no unit.
class Regions {
public:
    std::size_t of(const MemberRef& port) {
        const auto [entry, isNew] = numbers_.try_emplace({port.node, port.member->unitParameter}, numbers_.size());
        if (isNew) sets_.make_set(entry->second);
        return sets_.find_set(entry->second);
    }
    void merge(const MemberRef& a, const MemberRef& b) { sets_.union_set(of(a), of(b)); }

private:
    using Numbers = boost::vector_property_map<std::size_t>;

    std::map<std::pair<const Node*, std::string_view>, std::size_t> numbers_;
    boost::disjoint_sets<Numbers, Numbers> sets_{Numbers(), Numbers()};
};

}  // namespace

void warnOfMixedUnits(const std::vector<Connector*>& connectors) {
    std::vector<const Wire*> inside;
    std::vector<const Wire*> borders;
    for (Connector* connector : connectors) {
        for (const Wire& wire : connector->wires()) {
            const MemberRef from = wire.from();
            const MemberRef to = wire.to();
            if (takesAnyUnit(from) && takesAnyUnit(to)) {
                inside.push_back(&wire);
            } else if (takesAnyUnit(from) ? !to.member->format.unit.empty()
                                          : takesAnyUnit(to) && !from.member->format.unit.empty()) {
                borders.push_back(&wire);
            }
        }
    }
    if (borders.size() < 2) return;
    Regions regions;
    for (const Wire* wire : inside) regions.merge(wire->from(), wire->to());
    std::map<std::size_t, MemberRef> firstWithUnit;
    for (const Wire* wire : borders) {
        const bool enters = takesAnyUnit(wire->to());
        const MemberRef block = enters ? wire->to() : wire->from();
        const MemberRef far = enters ? wire->from() : wire->to();
        const MemberRef first = firstWithUnit.try_emplace(regions.of(block), far).first->second;
        const Unit& unit = far.member->format.unit;
        const Unit& other = first.member->format.unit;
        if (other.convertsTo(unit) && other.conversionTo(unit).isIdentity()) continue;
        wire->connector().log(
            Severity::Warning,
            fmt::format("{} has no unit, so {} (in {}) and {} (in {}) meet there unconverted; set its '{}'",
                        block.node->path(), first.path(), other.symbol(), far.path(), unit.symbol(),
                        block.member->unitParameter));
    }
}

}  // namespace vtb
