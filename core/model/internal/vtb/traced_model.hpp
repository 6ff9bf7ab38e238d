#pragma once

#include <vtb/model.hpp>

#include <map>

namespace vtb {

/// Any element may carry this attribute: "X Y", where an editor shows the node. A simulation ignores it.
inline constexpr std::string_view positionAttribute = "diagram";

/// A built model that knows where each node was written, as an editor must.
struct TracedModel {
    struct Source {
        NodeId node;
        const Element* element = nullptr;
        const Document* document = nullptr;
        bool standsIn = false;  ///< The element could not be made, so this is a plain node in its place.
    };
    /// A Set element that reaches a member.
    struct Setter {
        std::string member;
        const Element* element = nullptr;
        const Document* document = nullptr;
    };
    struct Problem {
        Diagnostic diagnostic;
        NodeId node;  ///< Empty if it is about no node.
    };

    std::shared_ptr<void> includedFiles;
    /// Null if the document is no model at all. It is for looking at, and never fit to run.
    std::unique_ptr<Database> database;
    std::vector<Problem> problems;
    std::vector<Source> sources;                   ///< By slot. A node that another has made has none.
    std::multimap<std::uint32_t, Setter> setters;  ///< By slot. Of those for one member, the last wins.
};

/// As `buildModel`, but whatever is in error stays in the tree. The document must outlive the result.
TracedModel traceModel(Plugins& plugins, const Document& document);

}  // namespace vtb
