#include <vtb/plugins.hpp>
#include <vtb/repair.hpp>

namespace vtb {
namespace {

std::string_view classStem(std::string_view className) {
    return className.substr(className.find('.') + 1);
}

bool isNamedByOrdinal(const Node& node, std::size_t ordinal) {
    const std::string made = std::string(classStem(node.classInfo().name())) + std::to_string(ordinal);
    return node.name().substr(0, node.name().find_last_not_of('_') + 1) == made;
}

}  // namespace

const Element* elementOf(const Document& document, const Node& node) {
    if (node.parent() == nullptr) return &document.root();
    const Element* const parent = elementOf(document, *node.parent());
    if (parent == nullptr) return nullptr;
    const std::string_view stem = classStem(node.classInfo().name());
    std::vector<const Element*> alike;
    for (const Element* child = parent->firstChild(); child != nullptr; child = child->nextSibling()) {
        if (classStem(child->tag()) != stem) continue;
        if (child->attribute("name") == node.name()) return child;
        alike.push_back(child);
    }
    std::size_t later = 0;
    for (const Node* next = node.nextSibling(); next != nullptr; next = next->nextSibling())
        later += classStem(next->classInfo().name()) == stem ? 1 : 0;
    for (std::size_t i = 0; i < alike.size(); ++i) {
        // In an Include, the included file has taken the first ordinals, so the place is counted from the end.
        const bool fits = parent->tag() == "Include" ? i + later + 1 == alike.size() : isNamedByOrdinal(node, i + 1);
        if (fits && alike[i]->attribute("name").value_or("").empty()) return alike[i];
    }
    return nullptr;
}

std::vector<Repair> findRepairs(Plugins& plugins, const Document& document, Database& model) {
    std::vector<Repair> all;
    for (const PluginManifest::Extension& offer : plugins.extensions(Repairer::point)) {
        for (Repair& repair : plugins.extension<Repairer>(offer.key)->find(document, model)) {
            repair.apply = [edit = std::move(repair.apply)](Document& edited) {
                edited.beginGroup();
                try {
                    std::vector<const Element*> touched = edit(edited);
                    edited.endGroup();
                    return touched;
                } catch (...) {
                    edited.endGroup();
                    throw;
                }
            };
            all.push_back(std::move(repair));
        }
    }
    return all;
}

}  // namespace vtb
