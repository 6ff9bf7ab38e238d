#include "component_type.hpp"

#include <vtb/catalog/catalog.hpp>
#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

namespace vtb::catalog {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t mostAncestors = 50;

template <class Entries>
const std::string& lookUp(const Entries& entries, const std::string& name, const std::string& complaint) {
    const auto found = entries.find(name);
    if (found != entries.end()) return found->second;
    NearestName nearest(name);
    std::vector<std::string> names;
    for (const auto& each : entries) nearest.consider(names.emplace_back(each.first));
    throw Error(complaint + (!nearest.best().empty() ? nearest.hint()
                             : names.empty()         ? ""
                                                     : "; there are " + join(names, ", ")));
}

void expectAttributes(const Blueprint& blueprint, std::initializer_list<std::string_view> allowed) {
    for (const ElementAttribute& attribute : blueprint.element->attributes()) {
        if (std::ranges::find(allowed, attribute.name) != allowed.end()) continue;
        throw Error(fmt::format("<{}> has no '{}'; it takes {}", blueprint.element->tag(), attribute.name,
                                join({allowed.begin(), allowed.end()}, ", ")));
    }
}

void readBounds(ValueFormat& format, const Blueprint& blueprint) {
    const auto read = [&](std::string_view name, Bound& bound, bool isInclusive) {
        if (!blueprint.element->attribute(name)) return;
        bound = {ValueFormat{&typeOf<double>(), format.unit}.parse(blueprint.text(name)).as<double>(), isInclusive};
    };
    read("atLeast", format.lowest, true);
    read("above", format.lowest, false);
    read("atMost", format.highest, true);
    read("below", format.highest, false);
}

/// Data sheets spell 'ratedFlow' as 'Rated flow' or 'rated_flow'.
std::string lettersOf(std::string_view key) {
    std::string letters = lowerCase(key);
    std::erase_if(letters, [](char c) { return isSpace(c) || c == '_' || c == '-'; });
    return letters;
}

/// One that an ancestor has declared keeps whatever is not said again.
void readTrait(ComponentType& type, const Blueprint& blueprint, Trait::Kind kind) {
    expectAttributes(blueprint, {"name", "type", "unit", "default", "help", "atLeast", "above", "atMost", "below"});
    const std::string name = blueprint.text("name");
    const auto isWordly = [](char c) { return c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0; };
    if (name.empty() || isDigit(name[0]) || !std::ranges::all_of(name, isWordly))
        throw Error(
            fmt::format("the name '{}' must be letters, digits and underscores, so that formulas can use it", name));
    if (lettersOf(name) == "format") throw Error(fmt::format("the name '{}' is kept for a data sheet's format", name));
    if (type.findTrait(name) == nullptr) type.traits.push_back({kind, name, "", {&typeOf<double>()}});
    Trait& trait = *std::ranges::find(type.traits, name, &Trait::name);
    if (trait.kind != kind) throw Error(fmt::format("'{}' is declared already, as something else", name));
    if (blueprint.element->attribute("help")) trait.help = blueprint.text("help");
    if (blueprint.element->attribute("unit")) trait.format.unit = Unit::parse(blueprint.text("unit"));
    if (blueprint.element->attribute("type")) trait.format.type = &typeNamed(blueprint.text("type"));
    if (kind == Trait::Kind::Malfunction) {
        trait.format.lowest = {0};
        trait.format.highest = {1};
    }
    readBounds(trait.format, blueprint);
    if (blueprint.element->attribute("default")) {
        const std::string text = blueprint.text("default");
        trait.formula = kind == Trait::Kind::Input && text.find("$(") != std::string::npos ? text : "";
        trait.initial = trait.formula.empty() ? trait.format.parse(text) : Value(std::nan(""));
    }
    if (kind != Trait::Kind::Attribute && trait.format.type != &typeOf<double>())
        throw Error("an input or malfunction is a real");
    if (kind != Trait::Kind::Attribute && trait.initial.empty()) trait.initial = 0.0;
}

/// It stands instead of an ancestor's of its name.
void addOrReplace(std::vector<Blueprint>& list, const Blueprint& blueprint) {
    const auto same = std::ranges::find_if(list, [&](const Blueprint& each) {
        return each.document != blueprint.document && !each.text("name").empty() &&
               each.text("name") == blueprint.text("name") &&
               (each.element->tag() == "Port") == (blueprint.element->tag() == "Port");
    });
    if (same != list.end()) {
        *same = blueprint;
    } else {
        list.push_back(blueprint);
    }
}

void readElement(ComponentType& type, const Blueprint& blueprint) {
    const std::string_view tag = blueprint.element->tag();
    if (tag == "Attribute" || tag == "Input" || tag == "Malfunction") {
        readTrait(type, blueprint,
                  tag == "Input"       ? Trait::Kind::Input
                  : tag == "Attribute" ? Trait::Kind::Attribute
                                       : Trait::Kind::Malfunction);
    } else if (tag == "Inlet" || tag == "Outlet") {
        expectAttributes(blueprint, {"name", "of", "at", "direction", "route"});
        if (blueprint.text("name").empty() || blueprint.text("of").empty())
            throw Error(fmt::format("<{}> needs 'name' and 'of'", tag));
        addOrReplace(type.sockets, blueprint);
    } else if (tag == "Needs") {
        expectAttributes(blueprint, {"class"});
        type.needs.push_back(blueprint.text("class"));
    } else {
        type.isRoute = type.isRoute || tag == "EachSegment";
        addOrReplace(type.parts, blueprint);
    }
}

void readWithAncestors(ComponentType& type, const std::string& name, const std::string& folder) {
    const std::map<std::string, std::string> known = typeFolders(folder);
    const std::string own =
        type.folders.emplace_back(lookUp(known, name, fmt::format("the catalog has no type '{}'", name)));
    const Document& document =
        *type.documents.emplace_back(std::make_shared<Document>(Document::read(own + "/type.xml")));
    Blueprint at{&document.root(), &document};
    try {
        if (document.root().tag() != "Type") throw Error("its root element must be <Type>");
        checkFormat(at.element->attribute("format").value_or("1"), at.location());
        expectAttributes(at, {"format", "parent", "help"});
        if (std::ranges::count(type.folders, own) > 1) throw Error(fmt::format("'{}' is its own ancestor", name));
        if (type.folders.size() > mostAncestors + 1)
            throw Error(fmt::format("'{}' has more than {} ancestors", type.name, mostAncestors));
        if (!at.text("parent").empty()) readWithAncestors(type, at.text("parent"), fs::path(own).parent_path());
        type.help = at.text("help");
        for (at.element = document.root().firstChild(); at.element != nullptr; at.element = at.element->nextSibling())
            readElement(type, at);
    } catch (const Error& error) {
        if (!error.location().file.empty()) throw;
        throw Error(at.location(), error.message());
    }
}

std::string_view unquoted(std::string_view text) {
    return text.size() >= 2 && text.starts_with('"') && text.ends_with('"') ? text.substr(1, text.size() - 2) : text;
}

}  // namespace

const Trait* ComponentType::findTrait(std::string_view wanted) const {
    const auto found = std::ranges::find(traits, wanted, &Trait::name);
    return found != traits.end() ? &*found : nullptr;
}

std::string ComponentType::catalogFolder() const {
    return fs::path(folders.front()).parent_path();
}

std::map<std::string, std::string> ComponentType::sheetFiles() const {
    std::map<std::string, std::string> files;
    std::error_code ignored;
    for (const std::string& folder : folders) {
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
            if (extensionOf(entry.path()) == ".sheet") files.emplace(entry.path().stem(), entry.path());
        }
    }
    return files;
}

void checkFormat(std::string_view format, const Location& place) {
    const double number = parseNumber(format).value_or(0);
    if (number == newestFormat) return;
    throw Error(place, fmt::format("this file has format '{}', but this vtb reads format {}{}", format, newestFormat,
                                   number > newestFormat ? "; use a newer vtb" : ""));
}

std::vector<std::string> catalogFolders(const std::string& folder) {
    std::vector<std::string> folders;
    if (!folder.empty()) folders.push_back(folder);
    for (const std::string& library : libraryPath()) folders.push_back(library + "/catalog");
    return folders;
}

std::map<std::string, std::string> typeFolders(const std::string& folder) {
    std::map<std::string, std::string> found;
    std::error_code ignored;
    for (const std::string& catalog : catalogFolders(folder)) {
        for (const fs::directory_entry& entry : fs::directory_iterator(catalog, ignored)) {
            if (fs::exists(entry.path() / "type.xml", ignored)) found.emplace(entry.path().filename(), entry.path());
        }
    }
    return found;
}

ComponentType readType(const std::string& name, const std::string& folder) {
    ComponentType type{name};
    readWithAncestors(type, name, folder);
    return type;
}

Diagnostics applySheet(ComponentType& type, const std::string& sheet) {
    const std::map<std::string, std::string> files = type.sheetFiles();
    const std::string file =
        extensionOf(sheet) == ".sheet"
            ? findFile(sheet, type.catalogFolder() + "/.")
            : lookUp(files, sheet, fmt::format("the type '{}' has no data sheet '{}'", type.name, sheet));
    const std::string text = decodeText(readFile(file), file).text;
    Diagnostics warnings;
    std::vector<std::string> given;
    int number = 0;
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
        const std::string_view line = trim(std::string_view(text).substr(start, end - start));
        start = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
        const Location place{file, ++number};
        if (line.empty() || line.starts_with('#') || line.starts_with(';') || line.starts_with('[')) continue;
        const std::size_t mark = line.find_first_of("=:");
        if (mark == std::string_view::npos) throw Error(place, fmt::format("write '{}' as KEY = VALUE", line));
        const std::string_view key = unquoted(trim(line.substr(0, mark)));
        const std::string_view value = line.substr(mark + 1);
        const std::string_view uncommented = unquoted(trim(value.substr(0, value.find('#'))));
        if (lettersOf(key) == "format" && parseNumber(uncommented)) {
            checkFormat(uncommented, place);
            continue;
        }
        const auto trait =
            std::ranges::find(type.traits, lettersOf(key), [](const Trait& each) { return lettersOf(each.name); });
        if (trait == type.traits.end() || trait->kind != Trait::Kind::Attribute) {
            NearestName nearest(key);
            for (const Trait& each : type.traits) nearest.consider(each.name);
            warnings.push_back({Severity::Warning, place,
                                fmt::format("'{}' has no attribute '{}'{}", type.name, key, nearest.hint())});
            continue;
        }
        if (std::ranges::find(given, trait->name) != given.end())
            throw Error(place, fmt::format("'{}' is given twice", key));
        given.push_back(trait->name);
        try {
            trait->initial =
                trait->format.parse(trait->format.type->kind == Kind::Text ? unquoted(trim(value)) : uncommented);
        } catch (const Error& error) {
            throw Error(place, fmt::format("{}: {}", key, error.message()));
        }
    }
    if (given.empty())
        warnings.push_back({Severity::Warning,
                            {file},
                            fmt::format("it gives no attribute, so those of '{}' keep their defaults", type.name)});
    return warnings;
}

std::vector<TypeSummary> listTypes(const std::string& folder) {
    std::vector<TypeSummary> summaries;
    for (const auto& [name, place] : typeFolders(folder)) {
        const ComponentType type = readType(name, folder);
        TypeSummary& summary = summaries.emplace_back(
            TypeSummary{.name = name, .help = type.help, .needs = type.needs, .isRoute = type.isRoute});
        for (const auto& [sheet, file] : type.sheetFiles()) summary.sheets.push_back(sheet);
        for (const Trait& trait : type.traits) {
            if (trait.kind == Trait::Kind::Malfunction) summary.malfunctions.push_back(trait.name);
        }
    }
    return summaries;
}

}  // namespace vtb::catalog
