#include "xml.hpp"

#include <algorithm>
#include <cmath>

namespace vtb::fmi {

std::string_view tagOf(const Element* element) {
    return element != nullptr ? element->tag().substr(element->tag().find(':') + 1) : std::string_view();
}

std::vector<const Element*> childrenOf(const Element* parent, std::string_view tag) {
    std::vector<const Element*> found;
    for (const Element* child = parent != nullptr ? parent->firstChild() : nullptr; child != nullptr;
         child = child->nextSibling()) {
        if (tag.empty() || tagOf(child) == tag) found.push_back(child);
    }
    return found;
}

const Element* childOf(const Element* parent, std::string_view tag) {
    const std::vector<const Element*> found = childrenOf(parent, tag);
    return found.empty() ? nullptr : found.front();
}

std::string textOf(const Element* element, std::string_view name, std::string_view otherwise) {
    return std::string(element != nullptr ? element->attribute(name).value_or(otherwise) : otherwise);
}

bool isTrue(const Element* element, std::string_view name) {
    const std::string text = lowerCase(trim(textOf(element, name)));
    return text == "true" || text == "1";
}

void UnitTable::read(const Element* definitions) {
    for (const Element* unit : childrenOf(definitions, "Unit")) {
        const Element* const base = childOf(unit, "BaseUnit");
        // Some tools write an empty BaseUnit for every unit that they do not know.
        if (base == nullptr || base->attributes().empty()) continue;
        const auto number = [&](const char* name) { return parseNumber(textOf(base, name)); };
        UnitDefinition definition{.factor = number("factor").value_or(1), .offset = number("offset").value_or(0)};
        std::size_t index = 0;
        for (const char* symbol : {"kg", "m", "s", "A", "K", "mol", "cd", "rad"})
            definition.powers.at(index++) = static_cast<int>(std::clamp(number(symbol).value_or(0), -99.0, 99.0));
        if (std::isnormal(definition.factor)) units_[textOf(unit, "name")] = definition;
    }
}

Unit UnitTable::find(std::string_view symbol) const {
    symbol = trim(symbol);
    const auto defined = units_.find(symbol);
    return defined != units_.end() ? Unit(symbol, defined->second) : Unit(symbol);
}

}  // namespace vtb::fmi
