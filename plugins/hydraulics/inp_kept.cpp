#include "inp.hpp"
#include "inp_text.hpp"

#include <vtb/text.hpp>

#include <algorithm>
#include <array>

namespace vtb::hydraulics {

void KeptSections::describe(Class<KeptSections>& c) {
    c.help("The lines of an .inp file that are not simulated. They are written again when the model is exported.");
    c.parameter("text", &KeptSections::text_, "Those lines, under their sections").fixed();
}

void KeptSections::prepare() {
    // These tune EPANET's own solver, or matter only along with a quality.
    static constexpr std::array<std::string_view, 5> harmless{"CHECKFREQ", "MAXCHECK", "DAMPLIMIT", "DIFFUSIVITY",
                                                              "TOLERANCE"};
    std::vector<std::string> names;
    const InpText text(path(), *text_);
    for (const auto& [section, lines] : text.sections) {
        if (section == "ENERGY") {
            names.emplace_back("the prices in [ENERGY]");
        } else if (section == "OPTIONS" || section == "CONTROLS") {
            for (const InpLine& line : lines) {
                if (line.find(0, harmless) || (line.says(0, "QUAL") && line.says(1, "NONE"))) continue;
                const std::vector<std::string_view> words = split(line.text());
                names.push_back('\'' + join({words.begin(), words.end()}, " ") + "' in [" + section + ']');
            }
        } else if (section != "TITLE" && section != "TIMES") {
            names.push_back('[' + section + ']');
        }
    }
    if (!names.empty()) log(Severity::Warning, "these are kept, but not simulated: " + join(names, ", "));
}

}  // namespace vtb::hydraulics
