#pragma once

#include <vtb/document.hpp>
#include <vtb/text.hpp>
#include <vtb/unit.hpp>

#include <map>

/// Lenient reading of other tools' XML. Any element may be absent, and namespace prefixes are ignored.
namespace vtb::fmi {

std::string_view tagOf(const Element* element);
/// With a tag, only those.
std::vector<const Element*> childrenOf(const Element* parent, std::string_view tag = {});
const Element* childOf(const Element* parent, std::string_view tag = {});
std::string textOf(const Element* element, std::string_view name, std::string_view otherwise = {});
bool isTrue(const Element* element, std::string_view name);

/// The units that a file defines. FMI and SSP write them alike.
class UnitTable {
public:
    void read(const Element* definitions);
    Unit find(std::string_view symbol) const;

private:
    std::map<std::string, UnitDefinition, std::less<>> units_;
};

}  // namespace vtb::fmi
