#pragma once

#include <vtb/exporter.hpp>
#include <vtb/plugin.hpp>

#include <map>

/// EPANET's input files.
namespace vtb::hydraulics {

/// Returns the text of a model file.
std::string importInp(const std::string& file);
Diagnostics exportInp(const Exporter::Job& job);

class InpLine;

/// The names that an export has changed, by what they were.
struct NewNames {
    using Names = std::map<std::string, std::string, std::less<>>;

    Names points;
    Names links;
    Names patterns;

    /// A kept line, with the new names.
    std::string applyTo(std::string_view section, const InpLine& line) const;
};

/// What a file holds that is not simulated, for writing it out again.
class KeptSections final : public Node {
public:
    static void describe(Class<KeptSections>& c);
    void prepare() override;

    const std::string& text() const { return *text_; }

private:
    Parameter<std::string> text_;
};

}  // namespace vtb::hydraulics
