#pragma once

#include <string>
#include <vector>

namespace vtb {
class Database;
}

namespace vtb::results {

/// The children of one node, and the connectors between them.
struct Diagram {
    struct Box {
        std::string name;
        std::string caption;
        std::string style;               ///< "group", "edge" for a port of the enclosing node, or nothing.
        std::vector<std::string> left;   ///< The ports at which wires end,
        std::vector<std::string> right;  ///< and those at which they start.
    };
    struct Wire {
        std::size_t from = 0;
        std::size_t fromPort = 0;
        std::size_t to = 0;
        std::size_t toPort = 0;
        bool carriesMessages = false;
    };

    std::vector<Box> boxes;
    std::vector<Wire> wires;
};

/// In columns, along the flow of the signals.
std::string drawSvg(const Diagram& diagram);

/// As HTML: the model's diagram, and beneath it one for each group.
std::string diagramsOf(Database& database);

}  // namespace vtb::results
