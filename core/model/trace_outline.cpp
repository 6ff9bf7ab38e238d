#include "outline.hpp"

namespace vtb {
namespace {

using NodesByPiece = std::map<const char*, NodeId>;

Node* madeFor(const Draft& draft) {
    Node* const node = draft.node != nullptr ? draft.node : draft.standIn;
    return node != nullptr && node->isAlive() ? node : nullptr;
}

void claimPieces(const Element& element, NodeId node, NodesByPiece& nodes) {
    const auto claim = [&](std::string_view piece) {
        const auto wanted = nodes.find(piece.data());
        if (wanted != nodes.end()) wanted->second = node;
    };
    claim(element.tag());
    for (const ElementAttribute& attribute : element.attributes()) claim(attribute.name);
}

}  // namespace

void traceOutline(const Outline& outline, Findings& findings, TracedModel& traced) {
    Diagnostics diagnostics = findings.take();
    NodesByPiece nodes;
    for (const Diagnostic& found : diagnostics) nodes.emplace(findings.pieceOf(found), NodeId());
    traced.sources.reserve(outline.drafts().size() + 1);
    for (const Draft& draft : outline.drafts()) {
        const Node* const node = madeFor(draft);
        if (node == nullptr) continue;
        const NodeId id = node->id();
        if (id.slot >= traced.sources.size()) traced.sources.resize(id.slot + std::size_t{1});
        traced.sources[id.slot] = {id, draft.element, draft.document, draft.node == nullptr};
        for (const Assignment& each : draft.overrides) {
            if (each.setter == nullptr) continue;
            traced.setters.emplace(id.slot,
                                   TracedModel::Setter{std::string(each.member), each.setter, each.origin.document});
        }
        if (nodes.empty()) continue;
        // A Set is its parent's fault. Children that are nodes come later, and take their own pieces back.
        claimPieces(*draft.element, id, nodes);
        for (const Element* child = draft.element->firstChild(); child != nullptr; child = child->nextSibling())
            claimPieces(*child, id, nodes);
    }
    for (Diagnostic& found : diagnostics) {
        const NodeId node = nodes[findings.pieceOf(found)];
        traced.problems.push_back({std::move(found), node});
    }
}

}  // namespace vtb
