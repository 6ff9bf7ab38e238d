#include "rule.hpp"

#include <vtb/connector.hpp>
#include <vtb/presentation.hpp>
#include <vtb/text.hpp>

namespace vtb::mediation {
namespace {

DecodedMessage decodeRow(const Value& message) {
    const Row& row = message.as<Row>();
    std::vector<std::string> words;
    words.reserve(row.cells.size());
    for (const Cell& cell : row.cells)
        words.push_back(cell.name + "=" + (cell.isText ? "'" + cell.text + "'" : formatNumber(cell.number)));
    return {.name = "row of " + toString(row.time), .meaning = join(words, " ")};
}

WireDecoder rowDecoderFor(Wire& wire) {
    return {"Rows", wire.from().path(), wire.to().path(), [](const Value&) { return true; }, &decodeRow};
}

}  // namespace

void addPresentation(Plugin& plugin) {
    plugin.provide(rowSenderKind().name, MessageDecoder{"Rows, with their times and fields", &rowDecoderFor});
}

}  // namespace vtb::mediation
