#pragma once

#include <vtb/model.hpp>

namespace vtb {

/// A problem of a model, with the edit that mends it.
struct Repair {
    NodeId node;          ///< The node at fault.
    Diagnostic problem;   ///< As building the model reports it.
    std::string outcome;  ///< What the edit does, such as "put 'toKelvin' between a:out and b:in".
    /// Edits the document that it was found in, and returns the elements that it has changed, added or removed. Repairs
    /// that were found together can be applied in any order.
    std::function<std::vector<const Element*>(Document& document)> apply;
};

/// Offers repairs to `vtb check --fix` and to editors. A plugin provides it under any name.
struct Repairer {
    static constexpr std::string_view point = "repairer";

    std::string help;
    /// `model` is built from `document`, and may have errors.
    std::function<std::vector<Repair>(const Document& document, Database& model)> find;
};

/// Those of all plugins. Each is one step of undo.
std::vector<Repair> findRepairs(Plugins& plugins, const Document& document, Database& model);

/// The element that a node was made from. Null if it comes from an included file, a Replace or another node.
const Element* elementOf(const Document& document, const Node& node);

}  // namespace vtb
