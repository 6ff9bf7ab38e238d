#include "frames.hpp"

#include "json.hpp"
#include "shelf.hpp"

#include <vtb/table.hpp>

#include <fmt/core.h>

#include <cstring>

namespace vtb::live {
namespace {

static_assert(std::endian::native == std::endian::little);

void appendWord(std::string& bytes, std::size_t number) {
    const auto word = std::bit_cast<std::array<char, 4>>(static_cast<std::uint32_t>(number));
    bytes.append(word.data(), word.size());
}

std::string frameHead(FrameKind kind, std::uint32_t course) {
    std::string bytes;
    appendWord(bytes, static_cast<std::size_t>(kind));
    appendWord(bytes, course);
    return bytes;
}

std::size_t padded(std::size_t size) {
    return (size + 7) / 8 * 8;
}

void conceal(scene::Stage& stage, Database& database, const Guard& guard, Rank rank) {
    const auto isHidden = [&](NodeId id) {
        return database.find(id) != nullptr && !guard.seesLooksOf(rank, *database.find(id));
    };
    std::erase_if(stage.items, [&](const scene::Item& item) { return isHidden(item.look) || isHidden(item.subject); });
    std::erase_if(stage.crowds, [&](const scene::Crowd& crowd) { return isHidden(crowd.subject); });
    std::erase_if(stage.signs, [&](const scene::Sign& sign) { return isHidden(sign.subject); });
    std::erase_if(stage.controls, [&](const scene::Control& control) {
        return isHidden(control.look) || guard.select(rank, control.sets).empty();
    });
}

/// Such as "f64"; empty if the column holds no numbers.
std::string numberTypeOf(const Type& cell) {
    if (cell.kind == Kind::Real || cell.kind == Kind::Vector || cell.kind == Kind::Quaternion) return "f64";
    if (!cell.isNumber()) return {};
    return fmt::format("{}{}", cell.isSigned || cell.kind == Kind::Time ? 'i' : 'u', 8 * cell.size);
}

using Columns = std::vector<std::pair<std::string, Value>>;

std::string encodeTable(std::string bytes, Json head, const Columns& columns) {
    std::size_t size = 0;
    head["columns"] = Json::array();
    for (const auto& [name, value] : columns) {
        const Type& cell = *value.type().element;
        Json& column = head["columns"].emplace_back();
        column["name"] = name;
        column["type"] = numberTypeOf(cell);
        column["width"] = cell.isNumber() ? 1 : cell.size / sizeof(double);
        column["offset"] = size;
        size += padded(value.type().length(value.data()) * cell.size);
    }
    std::string text = textOf(head);
    text.resize(padded(text.size() + 4) - 4, ' ');
    bytes.reserve(bytes.size() + 4 + text.size() + size);
    appendWord(bytes, text.size());
    bytes += text;
    for (const auto& [name, value] : columns) {
        const Type& type = value.type();
        bytes.append(static_cast<const char*>(type.elements(value.data())),
                     type.length(value.data()) * type.element->size);
        bytes.resize(padded(bytes.size()));
    }
    return bytes;
}

template <class Number>
std::vector<double> numbersIn(std::string_view bytes, double count) {
    if (count < 0 || count * sizeof(Number) > static_cast<double>(bytes.size())) throw Error("a table is cut off");
    std::vector<double> numbers(static_cast<std::size_t>(count));
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        Number number{};
        std::memcpy(&number, &bytes[i * sizeof number], sizeof number);
        numbers[i] = static_cast<double>(number);
    }
    return numbers;
}

}  // namespace

StageFrame captureStageFrame(Simulation& simulation, const Guard& guard, Rank rank, std::uint32_t course,
                             Shelf& shelf) {
    const auto stage = std::make_shared<scene::Stage>(scene::captureStage(simulation.database()));
    stage->time = simulation.now();
    if (guard.restricts(rank)) conceal(*stage, simulation.database(), guard, rank);
    const auto make = [stage, course, &shelf] {
        return frameHead(FrameKind::Stage, course) +
               scene::encode(*stage, [&shelf](const std::string& file) { return shelf.offer(file); });
    };
    return {std::make_shared<Parcel>(Parcel{.binary = true, .make = make}), !stage->crowds.empty()};
}

std::shared_ptr<Parcel> captureTableFrame(Simulation& simulation, const Guard& guard, Rank rank, std::uint32_t course,
                                          const std::string& path, const std::vector<std::string>& columns) {
    const std::vector<Selection> ids = guard.select(rank, path + ":ids");
    auto* const table = ids.size() == 1 ? dynamic_cast<Table*>(&ids.front().property->owner()) : nullptr;
    if (table == nullptr) return nullptr;
    Columns copies{{"ids", ids.front().property->get()}};
    for (const Member* const column : table->columns()) {
        const bool isWanted = columns.empty() || std::ranges::count(columns, column->name) != 0;
        if (isWanted && guard.sees(rank, *table, *column) && !numberTypeOf(*column->type().element).empty())
            copies.emplace_back(column->name, table->property(*column).get());
    }
    Json head = Json::object();
    head["path"] = path;
    head["time"] = toJson(simulation.now());
    head["rows"] = copies.front().second.as<std::vector<Table::RowId>>().size();
    const auto make = [head, copies, course] { return encodeTable(frameHead(FrameKind::Table, course), head, copies); };
    return std::make_shared<Parcel>(Parcel{.binary = true, .make = make});
}

RemoteTable decodeTable(std::string_view bytes) {
    using Reader = std::vector<double> (*)(std::string_view, double);
    static const std::map<std::string, Reader> readers{
        {"f64", &numbersIn<double>},        {"i64", &numbersIn<std::int64_t>},  {"i32", &numbersIn<std::int32_t>},
        {"i16", &numbersIn<std::int16_t>},  {"i8", &numbersIn<std::int8_t>},    {"u64", &numbersIn<std::uint64_t>},
        {"u32", &numbersIn<std::uint32_t>}, {"u16", &numbersIn<std::uint16_t>}, {"u8", &numbersIn<std::uint8_t>}};
    const auto skip = [](std::string_view from, double count) {
        if (count < 0 || count > static_cast<double>(from.size())) throw Error("a table is cut off");
        return from.substr(static_cast<std::size_t>(count));
    };
    const double length = numbersIn<std::uint32_t>(bytes, 1).front();
    const Json head = parseJson(bytes.substr(4, static_cast<std::size_t>(length)));
    const double rows = std::clamp(numberIn(head, "rows", 0), 0.0, static_cast<double>(bytes.size()));
    RemoteTable table{textIn(head, "path"), timeIn(head, "time", {}), static_cast<std::size_t>(rows)};
    for (const Json& column : fieldOf(head, "columns")) {
        const auto reader = readers.find(textIn(column, "type"));
        if (reader == readers.end()) continue;
        table.columns[textIn(column, "name")] = reader->second(
            skip(skip(bytes, 4 + length), numberIn(column, "offset", 0)), rows * numberIn(column, "width", 1));
    }
    return table;
}

}  // namespace vtb::live
