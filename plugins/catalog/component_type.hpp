#pragma once

#include <vtb/document.hpp>
#include <vtb/value_format.hpp>

#include <map>

namespace vtb::catalog {

/// A number or text that each component of a type has.
struct Trait {
    enum class Kind : std::uint8_t { Attribute, Input, Malfunction };

    Kind kind = Kind::Attribute;
    std::string name;
    std::string help;
    ValueFormat format;
    Value initial;        ///< Empty if it must be given.
    std::string formula;  ///< For an input whose default depends on attributes. `initial` is then undefined.
};

/// An element of a type's file, to be made for each component.
struct Blueprint {
    const Element* element = nullptr;
    const Document* document = nullptr;

    std::string text(std::string_view attribute) const {
        return std::string(element->attribute(attribute).value_or(""));
    }
    Location location() const { return document->locate(element->tag()); }
};

/// A folder of the catalog, with all that it inherits.
struct ComponentType {
    std::string name;
    std::string help;
    std::vector<std::string> folders;  ///< Its own, and then its ancestors'.
    std::vector<Trait> traits;
    std::vector<Blueprint> sockets;
    std::vector<Blueprint> parts;
    std::vector<std::string> needs;
    bool isRoute = false;
    std::vector<std::shared_ptr<const Document>> documents;

    /// Null if there is none.
    const Trait* findTrait(std::string_view wanted) const;
    std::string catalogFolder() const;
    /// By name.
    std::map<std::string, std::string> sheetFiles() const;
};

/// Of types, data sheets and specifications alike.
inline constexpr int newestFormat = 1;
/// Throws for any other.
void checkFormat(std::string_view format, const Location& place);

/// `folder`, unless that is empty, and `catalog` in each folder of the library path.
std::vector<std::string> catalogFolders(const std::string& folder);
/// By name, the first of each.
std::map<std::string, std::string> typeFolders(const std::string& folder);
/// Throws with the nearest name, or with the line of a mistake.
ComponentType readType(const std::string& name, const std::string& folder);
/// Gives the type's attributes the values of that data sheet. Returns warnings.
Diagnostics applySheet(ComponentType& type, const std::string& sheet);

}  // namespace vtb::catalog
