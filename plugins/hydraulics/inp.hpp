#pragma once

#include <vtb/exporter.hpp>
#include <vtb/plugin.hpp>

/// EPANET's input files.
namespace vtb::hydraulics {

/// Returns the text of a model file.
std::string importInp(const std::string& file);
Diagnostics exportInp(const Exporter::Job& job);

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
