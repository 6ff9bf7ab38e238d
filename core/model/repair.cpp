#include <vtb/plugins.hpp>
#include <vtb/repair.hpp>

namespace vtb {
namespace {

std::string_view classStem(std::string_view className) {
    return className.substr(className.find('.') + 1);
}

/// In an Include, the nodes of the included file come first, and take the first ordinals.
int ordinalsOfIncludedFile(const Element& element, const Node& node, std::string_view stem) {
    int count = 0;
    if (element.tag() != "Include") return count;
    for (const Node* child : node.children()) count += classStem(child->classInfo().name()) == stem ? 1 : 0;
    for (const Element* child = element.firstChild(); child != nullptr; child = child->nextSibling())
        count -= classStem(child->tag()) == stem ? 1 : 0;
    return count;
}

}  // namespace

const Element* elementOf(const Document& document, const Node& node) {
    if (node.parent() == nullptr) return &document.root();
    const Element* const parent = elementOf(document, *node.parent());
    if (parent == nullptr) return nullptr;
    const std::string_view stem = classStem(node.classInfo().name());
    const std::string_view madeName = std::string_view(node.name()).substr(0, node.name().find_last_not_of('_') + 1);
    int ordinal = ordinalsOfIncludedFile(*parent, *node.parent(), stem);
    const Element* unnamed = nullptr;
    for (const Element* child = parent->firstChild(); child != nullptr; child = child->nextSibling()) {
        if (classStem(child->tag()) != stem) continue;
        ++ordinal;
        const std::string_view name = child->attribute("name").value_or("");
        if (name == node.name()) return child;
        if (name.empty() && madeName == std::string(stem) + std::to_string(ordinal)) unnamed = child;
    }
    return unnamed;
}

std::vector<Repair> findRepairs(Plugins& plugins, const Document& document, Database& model) {
    std::vector<Repair> all;
    for (const PluginManifest::Extension& offer : plugins.extensions(Repairer::point)) {
        for (Repair& repair : plugins.extension<Repairer>(offer.key)->find(document, model)) {
            repair.apply = [edit = std::move(repair.apply)](Document& edited) {
                edited.beginGroup();
                try {
                    edit(edited);
                } catch (...) {
                    edited.endGroup();
                    throw;
                }
                edited.endGroup();
            };
            all.push_back(std::move(repair));
        }
    }
    return all;
}

}  // namespace vtb
