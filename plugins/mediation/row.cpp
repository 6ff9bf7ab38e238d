#include <vtb/mediation/row.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::mediation {

const Cell* Row::find(std::string_view name) const {
    const auto found = std::ranges::find(cells, name, &Cell::name);
    return found != cells.end() ? &*found : nullptr;
}

void Row::put(Cell cell) {
    const auto found = std::ranges::find(cells, cell.name, &Cell::name);
    (found != cells.end() ? *found : cells.emplace_back()) = std::move(cell);
}

PortKind rowSenderKind() {
    return {"mediation.RowSender", "Sends rows", {"mediation.RowReceiver"}, PortKind::anyNumber, &typeOf<Row>()};
}

PortKind rowReceiverKind() {
    return {"mediation.RowReceiver", "Takes rows", {"mediation.RowSender"}, PortKind::anyNumber, &typeOf<Row>()};
}

std::string textOf(const Cell& cell) {
    return cell.isText ? cell.text : formatNumber(cell.number);
}

void publish(const Cell& cell, Property& output) {
    const Member& member = output.member();
    try {
        if (member.type().kind == Kind::Text) {
            output.publish(textOf(cell));
        } else {
            output.publish(cell.isText ? member.format.parse(cell.text) : Value(cell.number));
        }
    } catch (const Error& error) {
        throw Error(fmt::format("'{}' cannot take '{}': {}", member.name, textOf(cell), error.what()));
    }
}

}  // namespace vtb::mediation
