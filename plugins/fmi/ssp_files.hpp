#pragma once

#include "model_description.hpp"
#include "xml.hpp"

#include <vtb/archive.hpp>
#include <vtb/importer.hpp>

#include <deque>

namespace vtb::fmi {

/// One XML file of an SSP package.
struct SspFile {
    const Element* root() const { return &document.root(); }
    Error error(const Element* element, const std::string& message) const {
        return {document.locate(element->tag()), message};
    }
    /// Throws if the attribute is there and no number.
    double number(const Element* element, std::string_view name, double otherwise) const;

    Document document;
    std::string path;
    UnitTable units;
};

/// The files of an .ssp archive, or those around a bare .ssd. Paths start at the archive's top, or at that file's
/// folder.
class SspFiles {
public:
    explicit SspFiles(std::string file);

    bool isArchive() const { return archive_.has_value(); }
    /// SystemStructure.ssd, or the file itself.
    const SspFile& main() const { return files_.front(); }
    /// The path that an element's `source` names. Throws if there is no such file.
    std::string locate(const SspFile& from, const Element* element) const;
    const SspFile& open(const std::string& path);
    ModelDescription describeFmu(const std::string& path) const;

private:
    std::string file_;
    std::optional<Archive> archive_;
    std::deque<SspFile> files_;
};

/// What a connection or a mapping does to a value, after converting its unit.
struct Transformation {
    Transformation() = default;
    /// Of a Connection or a MappingEntry.
    Transformation(const SspFile& file, const Element* element);

    /// Throws for different dimensions. Units that are absent or undefined leave the number as it is.
    Conversion between(const Unit& from, const Unit& to, bool difference) const;

    bool convertsUnits = true;
    Conversion linear;
    std::vector<std::pair<std::string, std::string>> mapping;  ///< Of Booleans, integers or enumeration items.
};

struct SspValue {
    std::vector<std::string> elements;
    bool isReal = false;
    Unit unit;

    /// Into that unit, if there is one.
    SspValue transformed(const Transformation& transformation, const Unit& to, bool difference) const;
};

struct SspAssignment {
    std::string name;
    SspValue value;
    Transformation transformation;
};

/// The values of a ParameterSet, in their order.
std::vector<SspAssignment> readParameterSet(const SspFile& file, const Element* set);
/// Those of a ParameterBinding, under the names that its prefix and mapping give them.
std::vector<SspAssignment> readBinding(SspFiles& files, const SspFile& file, const Element* binding);

/// The text of a model: see Importer.
std::string importSsp(const Importer::Job& job);

}  // namespace vtb::fmi
