#include "inp.hpp"
#include "inp_text.hpp"

#include <vtb/text.hpp>

#include <algorithm>
#include <array>

namespace vtb::hydraulics {
namespace {

/// Null unless that word of the line is a name.
const NewNames::Names* namesFor(const NewNames& names, std::string_view section, const InpLine& line, std::size_t at) {
    if (at == 0) return section == "QUALITY" || section == "SOURCES" || section == "MIXING" ? &names.points : nullptr;
    if (section == "SOURCES") return at >= 2 && !parseNumber(line[at]) ? &names.patterns : nullptr;
    if (section == "LABELS") return at == 3 ? &names.points : nullptr;
    if (section == "TITLE" || (section == "TAGS" && at > 1)) return nullptr;
    const std::size_t key = section == "REPORT" ? 0 : at - 1;
    if (line.says(key, "NODE") || line.says(key, "TANK") || line.says(key, "TRACE")) return &names.points;
    if (line.says(key, "LINK") || line.says(key, "PUMP") || line.says(key, "BULK") || line.says(key, "WALL"))
        return &names.links;
    return line.says(key, "PATT") ? &names.patterns : nullptr;
}

}  // namespace

std::string NewNames::applyTo(std::string_view section, const InpLine& line) const {
    std::string text(line.text());
    for (std::size_t at = line.size(); at-- > 0;) {
        const Names* const names = namesFor(*this, section, line, at);
        if (names == nullptr || !names->contains(line[at])) continue;
        const auto start = static_cast<std::size_t>(line[at].data() - line.text().data());
        const std::size_t quotes = start > 0 && text[start - 1] == '"' ? 1 : 0;
        text.replace(start - quotes, line[at].size() + (2 * quotes), names->find(line[at])->second);
        // EPANET 2.2 copies a traced node's name over the start of its line, so the two must not overlap.
        if (at > 0 && line.says(at - 1, "TRACE")) text.insert(start - quotes, 20, ' ');
    }
    return text;
}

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
