#pragma once

#include <vtb/node.hpp>

#include <functional>
#include <optional>

/// Paths as text, so that they can be followed and rewritten even where they lead nowhere.
namespace vtb::gui {

/// Escaped names, from the model down.
using Steps = std::vector<std::string>;

struct Place {
    Steps steps;
    std::optional<std::string> member;

    /// Where `path` leads from `scope`.
    static Place of(std::string_view path, Steps scope = {});
    /// A Port is a member of its parent.
    static Place of(const Node& node);

    /// As it is written from `scope`.
    std::string from(const Steps& scope = {}) const;
    bool isUnder(const Steps& top) const;
    /// Whether it is `other`, or something of it.
    bool isWithin(const Place& other) const { return other.member ? *this == other : isUnder(other.steps); }
    friend bool operator==(const Place&, const Place&) = default;
};

/// From where, and to where, nodes have gone at once.
using Moves = std::vector<std::pair<Place, Place>>;

Place moved(Place place, const Moves& moves);

Steps stepsOf(const Node& node);
/// What the GUI calls a node: its path, or for a Port `PARENT:NAME`.
std::string keyOf(const Node& node);
std::string memberPath(const Node& node, const Member& member);
bool isPortNode(const Node& node);
bool isConnector(const Node& node);

/// How a text holds paths.
enum class PathUse : std::uint8_t { None, One, List, Formula };

/// `member` is null if the class is unknown.
PathUse pathUseOf(const Member* member, std::string_view text);
/// Puts what `change` returns for each path in its place, and keeps the rest of the text.
std::string rewritePaths(std::string_view text, PathUse use,
                         const std::function<std::string(std::string_view path)>& change);

}  // namespace vtb::gui
