#include "ssp_files.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/escape.hpp>
#include <vtb/files.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace vtb::fmi {
namespace {

std::string decodedUri(std::string_view uri) {
    std::string path(uri);
    std::ranges::replace(path, '\\', '/');
    return percentDecode(path);
}

/// "true" and "1" are one Boolean.
std::string_view asNumber(std::string_view text) {
    if (text == "true" || text == "false") return text == "true" ? "1" : "0";
    return text;
}

/// The root of the file that an element's `source` names; or else the element of that tag inside `inlined`.
std::pair<const SspFile*, const Element*> contentOf(SspFiles& files, const SspFile& file, const Element* element,
                                                    const Element* inlined, const char* tag) {
    if (textOf(element, "source").empty()) return {&file, childOf(inlined, tag)};
    if (textOf(element, "sourceBase") == "component")
        throw file.error(element,
                         "sourceBase=\"component\" is not supported; put the file among the package's resources");
    const SspFile& other = files.open(files.locate(file, element));
    if (tagOf(other.root()) != tag) throw other.error(other.root(), fmt::format("this is no {}", tag));
    return {&other, other.root()};
}

}  // namespace

double SspFile::number(const Element* element, std::string_view name, double otherwise) const {
    const std::string text = textOf(element, name);
    const std::optional<double> value = parseNumber(text);
    if (!value && !text.empty()) throw error(element, fmt::format("{}=\"{}\" is not a number", name, text));
    return value.value_or(otherwise);
}

SspFiles::SspFiles(std::string file) : file_(std::move(file)) {
    if (extensionOf(file_) == ".ssp") archive_.emplace(file_);
    if (archive_ && !archive_->contains("SystemStructure.ssd"))
        throw Error({file_}, "is not an SSP package: it has no SystemStructure.ssd at its top");
    open(archive_ ? "SystemStructure.ssd" : std::filesystem::path(file_).filename().string());
}

std::string SspFiles::locate(const SspFile& from, const Element* element) const {
    const std::string source = textOf(element, "source");
    if (source.find("://") != std::string::npos || source.find('#') != std::string::npos)
        throw from.error(element, fmt::format("the source '{}' is not supported; give a relative path", source));
    std::string path =
        (std::filesystem::path(from.path).parent_path() / decodedUri(source)).lexically_normal().string();
    std::error_code absent;
    if (archive_ ? archive_->contains(path) : std::filesystem::is_regular_file(besideFile(path, file_), absent))
        return path;
    throw from.error(element, fmt::format("there is no file '{}'", source));
}

const SspFile& SspFiles::open(const std::string& path) {
    Document document =
        archive_ ? Document::parse(archive_->read(path), file_ + "/" + path) : Document::read(besideFile(path, file_));
    SspFile& opened = files_.emplace_back(SspFile{std::move(document), path});
    opened.units.read(childOf(opened.root(), "Units"));
    return opened;
}

ModelDescription SspFiles::describeFmu(const std::string& path) const {
    if (!archive_) return readModelDescription(besideFile(path, file_));
    const TemporaryFolder folder;
    const std::string copy = folder.path() + "/inner.fmu";
    writeFileAtomically(copy, archive_->read(path));
    try {
        return readModelDescription(copy);
    } catch (const Error& error) {
        throw Error({file_ + "/" + path}, error.message());
    }
}

Transformation::Transformation(const SspFile& file, const Element* element)
    : convertsUnits(!isTrue(element, "suppressUnitConversion")) {
    const Element* const given = childOf(element, "LinearTransformation");
    linear = {file.number(given, "factor", 1), file.number(given, "offset", 0)};
    for (const Element* child : childrenOf(element)) {
        if (!tagOf(child).ends_with("MappingTransformation")) continue;
        for (const Element* entry : childrenOf(child, "MapEntry"))
            mapping.emplace_back(asNumber(textOf(entry, "source")), asNumber(textOf(entry, "target")));
    }
}

Conversion Transformation::between(const Unit& from, const Unit& to, bool difference) const {
    const bool converts = convertsUnits && !from.empty() && !to.empty() && from.definition() && to.definition();
    const Conversion units = converts ? from.conversionTo(to, difference) : Conversion();
    return {linear.scale * units.scale, linear(units.offset)};
}

SspValue SspValue::transformed(const Transformation& transformation, const Unit& to, bool difference) const {
    SspValue result{elements, isReal, to.empty() && transformation.convertsUnits ? unit : to};
    const Conversion conversion = transformation.between(unit, to, difference);
    for (std::string& element : result.elements) {
        if (const auto number = parseNumber(element); number && isReal && !conversion.isIdentity())
            element = formatNumber(conversion(*number));
        for (const auto& [source, target] : transformation.mapping) {
            if (source != asNumber(element)) continue;
            element = target;
            break;
        }
    }
    return result;
}

std::vector<SspAssignment> readParameterSet(const SspFile& file, const Element* set) {
    UnitTable units = file.units;
    units.read(childOf(set, "Units"));
    std::vector<SspAssignment> values;
    for (const Element* parameter : childrenOf(childOf(set, "Parameters"), "Parameter")) {
        const Element* typed = nullptr;
        for (const Element* child : childrenOf(parameter)) {
            if (tagOf(child) != "Annotations" && tagOf(child) != "Dimension") typed = child;
        }
        if (typed == nullptr)
            throw file.error(parameter, fmt::format("the parameter '{}' has no value", textOf(parameter, "name")));
        const std::string_view type = tagOf(typed);
        // Some tools write units in brackets.
        std::string symbol = textOf(typed, "unit");
        if (symbol.starts_with('[') && symbol.ends_with(']')) symbol = symbol.substr(1, symbol.size() - 2);
        SspValue value{{}, type == "Real" || type.starts_with("Float"), units.find(symbol)};
        if (const auto text = typed->attribute("value")) {
            const bool isWhole = type == "String" || type == "Binary" || type == "Enumeration";
            for (const std::string_view each : isWhole ? std::vector{*text} : split(*text))
                value.elements.emplace_back(each);
        }
        for (const Element* each : childrenOf(typed, "Value")) value.elements.push_back(textOf(each, "value"));
        values.push_back({textOf(parameter, "name"), std::move(value)});
    }
    return values;
}

std::vector<SspAssignment> readBinding(SspFiles& files, const SspFile& file, const Element* binding) {
    if (const std::string type = textOf(binding, "type"); !type.empty() && type != "application/x-ssp-parameter-set")
        throw file.error(binding, fmt::format("parameters of the type '{}' are not supported", type));
    const auto [setFile, set] = contentOf(files, file, binding, childOf(binding, "ParameterValues"), "ParameterSet");
    std::vector<SspAssignment> values = readParameterSet(*setFile, set);
    for (SspAssignment& each : values) each.name.insert(0, textOf(binding, "prefix"));
    const Element* const reference = childOf(binding, "ParameterMapping");
    if (reference == nullptr) return values;

    const auto [mappingFile, mapping] = contentOf(files, file, reference, reference, "ParameterMapping");
    std::map<std::string, const SspValue*> byName;
    for (const SspAssignment& each : values) byName[each.name] = &each.value;
    std::vector<SspAssignment> mapped;
    for (const Element* entry : childrenOf(mapping, "MappingEntry")) {
        const auto source = byName.find(textOf(entry, "source"));
        if (source != byName.end()) mapped.push_back({textOf(entry, "target"), *source->second, {*mappingFile, entry}});
    }
    return mapped;
}

}  // namespace vtb::fmi
