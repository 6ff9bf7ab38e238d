#pragma once

#include <simulate.hpp>

#include <vtb/archive.hpp>

#include <cmath>

namespace vtb::test {

inline std::string fmuFile(const std::string& name) {
    return buildFolder() + "/tests/plugins/fmi/fmus/" + name + ".fmu";
}

/// An element for one of the tests' FMUs, or for a file.
inline std::string fmu(const std::string& which, const std::string& attributes) {
    return R"(<fmi.Fmu file=")" + (which.ends_with(".fmu") ? which : fmuFile(which)) + R"(" )" + attributes + "/>";
}

inline std::string wire(const std::string& from, const std::string& to) {
    return R"(<Connector from=")" + from + R"(" to=")" + to + R"("/>)";
}

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
    REQUIRE(text.find(from) != std::string::npos);
    return text.replace(text.find(from), from.size(), to);
}

inline std::string descriptionOf(const std::string& name) {
    return Archive(fmuFile(name)).read("modelDescription.xml");
}

struct Fmus : Scratch {
    /// That FMU's library under another description.
    std::string redescribed(const std::string& name, const std::string& description,
                            const std::string& as = "Other.fmu") const {
        const Archive original(fmuFile(name));
        const std::string library = original.names().front();
        return zip(as, {{"modelDescription.xml", description}, {library, original.read(library)}});
    }
};

inline Value valueAt(const Simulation& simulation, const std::string& path) {
    return simulation.database().property(path).get();
}

}  // namespace vtb::test

#define CHECK_NEAR(value, expected, bound) CHECK_MESSAGE(std::abs((value) - (expected)) <= (bound), "it is ", (value))
