// Writes a chain of bridges into a model file.
#include "meanings.hpp"

#include <vtb/files.hpp>
#include <vtb/path.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <filesystem>
#include <set>

namespace vtb::mediation {
namespace {

std::string xmlElement(std::string_view tag, const std::vector<Attribute>& attributes) {
    std::string xml = fmt::format("<{}", tag);
    for (const auto& [name, text] : attributes) {
        if (!text.empty()) xml += fmt::format(" {}=\"{}\"", name, escapeAttribute(text));
    }
    return xml + "/>";
}

/// A name that holds when the model moves: in the library path, or else from the model's folder.
std::string portableName(const std::string& file, const Document& document) {
    namespace fs = std::filesystem;
    for (const std::string& folder : libraryPath()) {
        const std::string name = fs::proximate(file, folder).string();
        if (!name.starts_with("..") && fs::equivalent(findFile(name, document.file()), file)) return name;
    }
    return fs::proximate(file, fs::absolute(document.file()).parent_path()).string();
}

std::vector<std::string> elementsFor(const Bridge& bridge, const std::string& name, const Document& document) {
    if (bridge.file->empty()) {
        return {xmlElement("mediation.Convert", {{"name", name},
                                                 {"takes", *bridge.takes},
                                                 {"gives", *bridge.gives},
                                                 {"expression", *bridge.expression},
                                                 {"inUnit", *bridge.inUnit},
                                                 {"outUnit", *bridge.outUnit}})};
    }
    return {xmlElement("Include", {{"name", name}, {"file", portableName(*bridge.file, document)}}),
            xmlElement("mediation.Meaning", {{"port", escapeName(name) + ":in"}, {"is", *bridge.takes}}),
            xmlElement("mediation.Meaning", {{"port", escapeName(name) + ":out"}, {"is", *bridge.gives}})};
}

class ChainWriter {
public:
    explicit ChainWriter(const Document& document) : document_(document) { noteRemoved(document.root()); }

    // The connector stays, and leads to the first bridge. New ones go last, so that no unnamed node's ordinal changes.
    Repair plan(const Mismatch& mismatch, const Element& connector) {
        const std::string target(*connector.attribute("to"));
        std::vector<std::string> names;
        std::vector<std::string> added;
        for (const Bridge* bridge : mismatch.chain) {
            names.push_back(unusedName(*mismatch.node->parent(), bridge->name()));
            for (std::string& xml : elementsFor(*bridge, names.back(), document_)) added.push_back(std::move(xml));
        }
        for (std::size_t i = 0; i < names.size(); ++i) {
            const std::string next = i + 1 < names.size() ? escapeName(names[i + 1]) + ":in" : target;
            added.push_back(xmlElement("Connector", {{"from", escapeName(names[i]) + ":out"}, {"to", next}}));
        }
        return {mismatch.node->id(),
                {Severity::Error, document_.locate(connector.tag()), mismatch.message},
                fmt::format("put {} between {} and {}", join(names, " and "), *connector.attribute("from"), target),
                [&connector, added, first = escapeName(names.front()) + ":in"](Document& document) {
                    document.setAttribute(connector, "to", first);
                    std::vector touched{&connector};
                    for (const std::string& xml : added) touched.push_back(&document.insert(*connector.parent(), xml));
                    return touched;
                }};
    }

private:
    /// A Remove would take a new node of the same name too.
    void noteRemoved(const Element& element) {
        if (element.tag() == "Remove") {
            Path path(element.attribute("path").value_or(""));
            while (const auto step = path.takeStep()) removed_.insert(unescapeName(*step));
        }
        for (const Element* child = element.firstChild(); child != nullptr; child = child->nextSibling())
            noteRemoved(*child);
    }

    std::string unusedName(const Node& parent, const std::string& stem) {
        std::string name = stem;
        for (int n = 2;
             parent.findChild(name) != nullptr || removed_.contains(name) || !taken_.emplace(&parent, name).second; ++n)
            name = stem + std::to_string(n);
        return name;
    }

    const Document& document_;
    std::set<std::string> removed_;
    std::set<std::pair<const Node*, std::string>> taken_;
};

}  // namespace

std::vector<Repair> offerChains(const Document& document, Database& model) {
    std::vector<Repair> repairs;
    ChainWriter writer(document);
    for (const Mismatch& mismatch : findMismatches(model)) {
        const Element* const element = mismatch.chain.empty() ? nullptr : elementOf(document, *mismatch.node);
        const auto isAsWritten = [&](std::string_view side) {
            return element->attribute(side) == mismatch.node->get(side).as<std::string>();
        };
        if (element != nullptr && isAsWritten("from") && isAsWritten("to"))
            repairs.push_back(writer.plan(mismatch, *element));
    }
    return repairs;
}

}  // namespace vtb::mediation
