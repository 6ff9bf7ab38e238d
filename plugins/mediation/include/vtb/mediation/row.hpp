#pragma once

#include <vtb/plugin.hpp>

namespace vtb::mediation {

/// A named number or text.
struct Cell {
    std::string name;
    double number = 0;
    std::string text;
    bool isText = false;

    static void describe(Record<Cell>& r) {
        r.name("mediation.Cell").field("name", &Cell::name).field("number", &Cell::number);
        r.field("text", &Cell::text).field("isText", &Cell::isText);
    }
};

/// What passes between rules: named values, and the time that they belong to.
struct Row {
    Time time;
    std::vector<Cell> cells;

    /// Null if it has none of that name.
    VTB_EXPORT const Cell* find(std::string_view name) const;
    /// Adds the cell, or replaces the one of its name.
    VTB_EXPORT void put(Cell cell);

    static void describe(Record<Row>& r) {
        r.name("mediation.Row").field("time", &Row::time).field("cells", &Row::cells);
    }
};

/// Both kinds of port take any number of connectors.
VTB_EXPORT PortKind rowSenderKind();
VTB_EXPORT PortKind rowReceiverKind();

/// Internal. Its text, or the digits of its number.
VTB_EXPORT std::string textOf(const Cell& cell);
/// Internal. Writes it to an output of any plain type. Throws if it does not fit.
VTB_EXPORT void publish(const Cell& cell, Property& output);

}  // namespace vtb::mediation
