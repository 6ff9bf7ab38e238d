#include "includes.hpp"

#include <vtb/model_building.hpp>
#include <vtb/text.hpp>

#include <algorithm>

namespace vtb {

std::vector<AttributeEdit> upgradeOf(const Element& element, const ClassInfo& type) {
    const double version = parseNumber(element.attribute(versionAttribute).value_or("1")).value_or(0);
    if (version < 1 || version >= type.version()) return {};
    std::vector<Attribute> before;
    for (const ElementAttribute& each : element.attributes()) {
        if (!isReservedAttribute(each.name, false)) before.push_back({std::string(each.name), std::string(each.value)});
    }
    std::vector<Attribute> after = before;
    if (type.migration() != nullptr) type.migration()(static_cast<int>(version), after);

    std::vector<AttributeEdit> edits{{std::string(versionAttribute), std::to_string(type.version())}};
    for (const Attribute& each : before) {
        if (std::ranges::count(after, each.name, &Attribute::name) == 0) edits.push_back({each.name, {}});
    }
    for (const Attribute& each : after) edits.push_back({each.name, each.text});
    return edits;
}

}  // namespace vtb
