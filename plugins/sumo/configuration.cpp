#include "configuration.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>
#include <pugixml.hpp>

namespace vtb::sumo {

std::vector<std::string> surprisesIn(const std::string& configuration, Duration period) {
    pugi::xml_document document;
    document.load_file(configuration.c_str());  // SUMO reports a file that is malformed
    std::vector<std::string> sentences;
    const auto note = [&](std::string_view option, double harmless, std::string_view consequence) {
        const pugi::xml_node node = document.find_node([&](pugi::xml_node each) { return each.name() == option; });
        const std::string_view value =
            trim(node.attribute("value").as_string(node.attribute("v").as_string(node.child_value())));
        if (!value.empty() && parseNumber(value) != harmless)
            sentences.push_back(fmt::format("the configuration's {} of {} {}", option, value, consequence));
    };
    note("remote-port", 0, "is ignored: SUMO runs without a port");
    note("step-length", seconds(period), fmt::format("gives way to 'period', which is {} s", seconds(period)));
    note("end", -1, "is ignored: SUMO runs until the model stops");
    note("begin", 0, "is the model's time 0, so SUMO's clock is ahead by that much");
    note("seed", -1, "gives way to the model's seed");
    return sentences;
}

}  // namespace vtb::sumo
