#include <vtb/scene/stage.hpp>

#include <nlohmann/json.hpp>

#include <cstring>

namespace vtb::scene {
namespace {

using nlohmann::json;

static_assert(std::endian::native == std::endian::little);

constexpr int format = 1;
constexpr std::size_t alignment = 8;
constexpr std::size_t realsOfItem = 19;
constexpr int visibleFlag = 1;
constexpr int solidFlag = 2;

std::size_t paddingAfter(std::size_t size) {
    return (alignment - (size % alignment)) % alignment;
}

json toJson(const Vector3& v) {
    return {v.x, v.y, v.z};
}

class Writer {
public:
    Writer(const Stage& stage, const std::function<std::string(const std::string&)>& fileName)
        : stage_(stage), fileName_(fileName) {}

    std::string write() {
        json head{{"format", format}, {"time", std::to_string(stage_.time.ns)}, {"items", column(itemReals())}};
        for (const char* list : {"crowds", "controls", "signs", "scales"}) head[list] = json::array();
        for (const Crowd& crowd : stage_.crowds) head["crowds"].push_back(describe(crowd));
        for (const Control& control : stage_.controls) head["controls"].push_back(describe(control));
        for (const Sign& sign : stage_.signs) {
            head["signs"].push_back({{"subject", node(sign.subject)},
                                     {"text", sign.text},
                                     {"warns", sign.warns},
                                     {"position", sign.position ? toJson(*sign.position) : json()}});
        }
        for (const Scale& scale : stage_.scales) {
            head["scales"].push_back({{"title", scale.title},
                                      {"lowest", scale.lowest},
                                      {"highest", scale.highest},
                                      {"logarithmic", scale.isLogarithmic}});
        }
        const Ambience& ambience = stage_.ambience;
        head["ambience"] = {{"fog", ambience.fog}, {"daylight", ambience.daylight}, {"alarm", ambience.alarm}};
        head["paths"] = paths_;
        head["files"] = files_;
        return join(head.dump(-1, ' ', false, json::error_handler_t::replace));
    }

private:
    std::string join(std::string head) const {
        head.append(paddingAfter(sizeof(std::uint32_t) + head.size()), ' ');
        const auto length = static_cast<std::uint32_t>(head.size());
        std::string bytes;
        bytes.reserve(sizeof length + head.size() + columnBytes_);
        bytes.append(reinterpret_cast<const char*>(&length), sizeof length).append(head);
        for (const std::string_view column : columns_) bytes.append(column).append(paddingAfter(column.size()), '\0');
        return bytes;
    }

    template <class T>
    json column(const std::vector<T>& numbers) {
        const std::size_t size = numbers.size() * sizeof(T);
        columns_.emplace_back(reinterpret_cast<const char*>(numbers.data()), size);
        return {std::exchange(columnBytes_, columnBytes_ + size + paddingAfter(size)), numbers.size()};
    }

    int node(NodeId id) {
        if (!id) return -1;
        const auto [place, isNew] = nodeIndexes_.try_emplace(id.slot, paths_.size());
        if (isNew) paths_.push_back(stage_.pathOf(id));
        return place->second;
    }

    int file(const std::string& name) {
        if (name.empty()) return -1;
        const auto [place, isNew] = fileIndexes_.try_emplace(name, files_.size());
        if (isNew) files_.push_back(fileName_ ? fileName_(name) : name);
        return place->second;
    }

    const std::vector<double>& itemReals() {
        for (const Item& item : stage_.items) {
            for (const int index : {node(item.look), node(item.subject), static_cast<int>(item.form), file(item.file)})
                items_.push_back(index);
            const Quaternion& q = item.orientation;
            items_.insert(items_.end(),
                          {item.size.x, item.size.y, item.size.z, item.position.x, item.position.y, item.position.z,
                           q.w, q.x, q.y, q.z, item.colour.red, item.colour.green, item.colour.blue, item.opacity});
            items_.push_back((item.visible ? visibleFlag : 0) + (item.solid ? solidFlag : 0));
        }
        return items_;
    }

    json describe(const Crowd& crowd) {
        return {{"subject", node(crowd.subject)},
                {"form", static_cast<int>(crowd.form)},
                {"file", file(crowd.file)},
                {"colour", {crowd.colour.red, crowd.colour.green, crowd.colour.blue}},
                {"upright", crowd.upright},
                {"clips", crowd.clips},
                {"since", crowd.since ? json(std::to_string(crowd.since->ns)) : json()},
                {"ids", column(crowd.ids)},
                {"positions", column(crowd.positions)},
                {"sizes", column(crowd.sizes)},
                {"states", column(crowd.states)},
                {"partners", column(crowd.partners)}};
    }

    json describe(const Control& control) {
        return {{"look", node(control.look)},   {"kind", control.kind == Control::Kind::Wheel ? "wheel" : "lever"},
                {"label", control.label},       {"sets", control.sets},
                {"value", control.value},       {"low", control.low},
                {"high", control.high},         {"pivot", toJson(control.pivot)},
                {"axis", toJson(control.axis)}, {"angle", control.angle}};
    }

    const Stage& stage_;
    const std::function<std::string(const std::string&)>& fileName_;
    std::vector<std::string> paths_;
    std::vector<std::string> files_;
    std::unordered_map<std::uint32_t, int> nodeIndexes_;
    std::unordered_map<std::string, int> fileIndexes_;
    std::vector<double> items_;
    std::vector<std::string_view> columns_;
    std::size_t columnBytes_ = 0;
};

double realOf(const json& number) {
    return number.is_null() ? std::nan("") : number.get<double>();
}

Time timeOf(const json& text) {
    return {std::stoll(text.get<std::string>())};
}

Vector3 vectorOf(const json& numbers) {
    return {realOf(numbers.at(0)), realOf(numbers.at(1)), realOf(numbers.at(2))};
}

/// From -1 up to, but without, `count`.
int indexOf(double number, std::size_t count) {
    if (!(number >= -1 && number < static_cast<double>(count))) throw Error("it names something that it does not list");
    return static_cast<int>(number);
}

class Reader {
public:
    explicit Reader(std::string_view bytes) {
        std::uint32_t length = 0;
        if (bytes.size() >= sizeof length) std::memcpy(&length, bytes.data(), sizeof length);
        if (bytes.size() < sizeof length + length) throw Error("it is cut short");
        head_ = json::parse(bytes.substr(sizeof length, length));
        columns_ = bytes.substr(sizeof length + length);
    }

    Stage read() {
        if (head_.at("format") != format) throw Error("it is of a newer format; update this program");
        stage_.time = timeOf(head_.at("time"));
        for (const json& path : head_.at("paths")) stage_.paths.emplace(stage_.paths.size(), path.get<std::string>());
        const std::vector<double> reals = column<double>(head_.at("items"));
        for (std::size_t i = 0; i + realsOfItem <= reals.size(); i += realsOfItem) addItem(&reals[i]);
        for (const json& crowd : head_.at("crowds")) addCrowd(crowd);
        for (const json& control : head_.at("controls")) addControl(control);
        for (const json& sign : head_.at("signs")) {
            const json& position = sign.at("position");
            stage_.signs.push_back({node(sign.at("subject")), sign.at("text"),
                                    position.is_null() ? std::nullopt : std::optional(vectorOf(position)),
                                    sign.at("warns")});
        }
        for (const json& scale : head_.at("scales")) {
            stage_.scales.push_back(
                {scale.at("title"), realOf(scale.at("lowest")), realOf(scale.at("highest")), scale.at("logarithmic")});
        }
        const json& ambience = head_.at("ambience");
        stage_.ambience = {ambience.at("fog"), ambience.at("daylight"), ambience.at("alarm")};
        return std::move(stage_);
    }

private:
    template <class T>
    std::vector<T> column(const json& place) const {
        const auto offset = place.at(0).get<std::size_t>();
        const auto count = place.at(1).get<std::size_t>();
        if (offset > columns_.size() || count > (columns_.size() - offset) / sizeof(T)) throw Error("it is cut short");
        std::vector<T> numbers(count);
        if (count != 0) std::memcpy(numbers.data(), columns_.data() + offset, count * sizeof(T));
        return numbers;
    }

    NodeId node(double number) const {
        const int index = indexOf(number, stage_.paths.size());
        return index < 0 ? NodeId() : NodeId{static_cast<std::uint32_t>(index), 1};
    }

    std::string file(double number) const {
        const int index = indexOf(number, head_.at("files").size());
        return index < 0 ? "" : head_.at("files").at(index).get<std::string>();
    }

    static Form form(double number) {
        return static_cast<Form>(std::max(0, indexOf(number, static_cast<std::size_t>(Form::None) + 1)));
    }

    void addItem(const double* r) {
        const int flags = indexOf(r[18], visibleFlag + solidFlag + 1);
        stage_.items.push_back({.look = node(r[0]),
                                .subject = node(r[1]),
                                .form = form(r[2]),
                                .file = file(r[3]),
                                .size = {r[4], r[5], r[6]},
                                .position = {r[7], r[8], r[9]},
                                .orientation = {r[10], r[11], r[12], r[13]},
                                .colour = {r[14], r[15], r[16]},
                                .opacity = r[17],
                                .visible = (flags & visibleFlag) != 0,
                                .solid = (flags & solidFlag) != 0});
    }

    void addCrowd(const json& from) {
        const Vector3 colour = vectorOf(from.at("colour"));
        Crowd crowd{.subject = node(from.at("subject")),
                    .form = form(from.at("form")),
                    .file = file(from.at("file")),
                    .colour = {colour.x, colour.y, colour.z},
                    .upright = from.at("upright"),
                    .clips = from.at("clips"),
                    .since = from.at("since").is_null() ? std::nullopt : std::optional(timeOf(from.at("since"))),
                    .ids = column<std::int64_t>(from.at("ids")),
                    .positions = column<float>(from.at("positions")),
                    .sizes = column<float>(from.at("sizes")),
                    .states = column<std::uint8_t>(from.at("states")),
                    .partners = column<std::int32_t>(from.at("partners"))};
        const std::size_t count = crowd.ids.size();
        const auto fits = [&](std::size_t size, std::size_t orElse) { return size == count || size == orElse; };
        if (crowd.positions.size() != 3 * count || !fits(crowd.sizes.size(), 1) || !fits(crowd.states.size(), 0) ||
            !fits(crowd.partners.size(), 0))
            throw Error("the columns of a crowd differ in length");
        for (const std::int32_t partner : crowd.partners) indexOf(partner, count);
        stage_.crowds.push_back(std::move(crowd));
    }

    void addControl(const json& from) {
        stage_.controls.push_back({.look = node(from.at("look")),
                                   .kind = from.at("kind") == "lever" ? Control::Kind::Lever : Control::Kind::Wheel,
                                   .label = from.at("label"),
                                   .sets = from.at("sets"),
                                   .value = realOf(from.at("value")),
                                   .low = from.at("low"),
                                   .high = from.at("high"),
                                   .pivot = vectorOf(from.at("pivot")),
                                   .axis = vectorOf(from.at("axis")),
                                   .angle = from.at("angle")});
    }

    json head_;
    std::string_view columns_;
    Stage stage_;
};

}  // namespace

std::string encode(const Stage& stage, const std::function<std::string(const std::string&)>& fileName) {
    return Writer(stage, fileName).write();
}

Stage decodeStage(std::string_view bytes) {
    try {
        return Reader(bytes).read();
    } catch (const std::exception& error) {
        throw Error(std::string("a stage cannot be read: ") + error.what());
    }
}

}  // namespace vtb::scene
