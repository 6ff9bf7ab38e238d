#pragma once

#include "places.hpp"

#include <vtb/plugins.hpp>
#include <vtb/traced_model.hpp>

#include <set>
#include <unordered_map>

namespace vtb::gui {

struct Position {
    int x = 0;
    int y = 0;

    static std::optional<Position> parse(std::string_view text);
    std::string text() const { return std::to_string(x) + " " + std::to_string(y); }
    friend bool operator==(Position, Position) = default;
};

/// It adds something to a 3D view.
bool isLook(const Node& node);

/// A member's text, and who gives it.
struct Given {
    std::optional<std::string> text;
    const Element* ownSet = nullptr;       ///< The Set in the open file that gives it.
    bool overridesInclude = false;         ///< That Set reaches into an included file,
    std::optional<std::string> otherwise;  ///< which gives this.
};

/// A text in the open file that holds paths.
struct Mention {
    const Element* element = nullptr;
    std::string attribute;
    PathUse use = PathUse::None;
    const Node* holder = nullptr;  ///< The paths start `up` levels above it.
    std::size_t up = 0;
};

/// The nodes that a document stands for, prepared but never run. A small model is built anew after each edit; in a
/// large one, only the edited nodes are.
class Design {
public:
    Design(Plugins& plugins, const Document& document, std::size_t largeFrom);

    void rebuild();
    /// Follows edits of these elements. False if the rest of the model has not been checked against them.
    bool follow(const std::vector<const Element*>& edited);
    bool isLarge() const { return database().size() >= largeFrom_; }

    Database& database() const { return *traced_.database; }
    Node& root() const { return database().root(); }
    const std::vector<TracedModel::Problem>& problems() const { return traced_.problems; }
    /// Null if there is none.
    Node* find(std::string_view key) const;
    Node& get(std::string_view key) const;
    /// A name that no child of `parent` has: `wanted`, or that with a number.
    static std::string freeName(const Node& parent, const std::string& wanted);
    bool usesClass(std::string_view name) const { return classes_.contains(name); }
    bool hasLooks() const { return hasLooks_; }

    /// Null for a node that another has made.
    const TracedModel::Source* sourceOf(const Node& node) const;
    /// Null unless the node is written in the open file.
    const Element* ownElement(const Node& node) const;
    Node* nodeOf(const Element& element);
    /// Its class as the file names it, which may be unknown.
    std::string classNameOf(const Node& node) const;
    bool standsIn(const Node& node) const;
    std::optional<Position> positionOf(const Node& node) const;
    Given given(const Node& node, const std::string& member) const;
    /// The open file sets something in this node of an included file.
    bool isOverridden(const Node& node) const;

    /// All that may name these nodes or what lies under them, and all inside them.
    std::vector<Mention> mentionsAround(const std::vector<Node*>& nodes);
    /// Nodes of the open file that are named by their place among their siblings. Not connectors.
    std::vector<Node*> unnamedNodes();
    /// Why these two ports cannot be connected; empty if they can.
    std::string refusal(const std::string& from, const std::string& to) const;

private:
    struct Index {
        std::unordered_map<const Element*, NodeId> nodes;
        std::vector<NodeId> referrers;  // without sound connectors, which the database knows by their ends
        std::vector<NodeId> unnamed;
    };

    void noteClasses(const Node& top);
    Index& index();
    void addToIndex(Node& node);
    void addMentions(const Node& node, std::vector<Mention>& mentions);
    void patch(const std::vector<const Element*>& edited);
    bool updateValues(Node& node, const Element& element);
    void make(const Element& element, Node& parent, std::vector<Node*>& made);
    Value valueOf(const Member& member, std::string_view text, Node& scope) const;
    bool isAttached(const Element& element) const;

    Plugins& plugins_;
    const Document& document_;
    std::size_t largeFrom_;
    TracedModel traced_;
    std::optional<Index> index_;
    std::set<std::string, std::less<>> classes_;
    bool hasLooks_ = false;
};

}  // namespace vtb::gui
