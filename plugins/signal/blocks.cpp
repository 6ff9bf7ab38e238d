#include "blocks.hpp"

#include "presentation.hpp"

#include <vtb/text.hpp>

namespace vtb::signal {

void checkLimits(double min, double max) {
    if (!(min <= max)) throw Error("min (" + formatNumber(min) + ") is above max (" + formatNumber(max) + ")");
}

void makeRates(Shape& shape, std::initializer_list<std::string_view> parameters) {
    const Unit unit = Unit::parse(shape.text("unit"));
    for (const std::string_view name : parameters) {
        if (!unit.empty()) shape.change(name).unit("(" + unit.symbol() + ")/s").difference();
    }
}

std::vector<std::string> numbered(const std::string& prefix, std::size_t count) {
    std::vector<std::string> names;
    for (std::size_t i = 1; i <= count; ++i) names.push_back(prefix + std::to_string(i));
    return names;
}

}  // namespace vtb::signal

VTB_PLUGIN(signal, VTB_VERSION, plugin) {
    using namespace vtb::signal;
    for (const auto add : {addSources, addTable, addArithmetic, addVectors, addLookups, addExpression, addTiming,
                           addControl, addLinearSystems, addStateMachine, addPresentation}) {
        add(plugin);
    }
}
