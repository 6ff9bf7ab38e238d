#include "results.hpp"

#include <vtb/plugin.hpp>

namespace vtb::results {

std::size_t numberCount(const Type& type) {
    return type.isNumber() || type.kind == Kind::Period ? 1 : componentsOf(type).size();
}

double numberOf(const Type& type, const void* object, std::size_t component) {
    if (object == nullptr) return std::nan("");
    if (type.kind == Kind::Period) return seconds(*static_cast<const Period*>(object));
    if (type.kind == Kind::Real || !type.isNumber()) return static_cast<const double*>(object)[component];
    const Value value = Value::copyOf(type, object);
    return value == Time::never() ? std::nan("") : value.as<double>();
}

std::string textOf(const Member& member, const void* object) {
    if (object == nullptr) return {};
    if (member.type().kind == Kind::Text) return *static_cast<const std::string*>(object);
    return member.format.format(Value::copyOf(member.type(), object));
}

}  // namespace vtb::results

VTB_PLUGIN(results, VTB_VERSION, plugin) {
    using namespace vtb;
    for (const char* extension : {".h5", ".hdf5"})
        plugin.provide(extension, ResultFormat{"HDF5, with units", &results::openHdf5});
    plugin.provide(".vcd", ResultFormat{"Value change dump, for waveform viewers", &results::openVcd});
    plugin.provide("--junit FILE", RunOption{"Write the checks for a CI server", &results::attachJunit});
    plugin.provide("--report FILE",
                   RunOption{"Write one HTML file with the verdict, plots and a diagram", &results::attachReport});
    plugin.provide("compare", Subcommand{"Hold a result against a reference", &results::compare});
}
