#include "classes.hpp"
#include "layout.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace vtb::ccsds {
namespace {

enum class Label : std::int64_t {};  // NOLINT(performance-enum-size): a field may have 64 bits

/// A file's layouts, and the members that stand for them.
struct GroundMembers {
    struct OfPacket {
        std::uint32_t count = 0;
        std::vector<std::uint32_t> fields;  ///< 0 for a constant.
    };

    PacketLayouts layouts;
    std::vector<OfPacket> packets;
};

class Ground final : public Component {
public:
    static void describe(Class<Ground>& c) {
        c.help(
            "Sends telecommands and reads telemetry, as space packets that a file defines. Each field becomes a port "
            "PACKET.FIELD, and each telecommand a method, which takes text such as 'angle=20 deg; mode=fine'.");
        c.parameter("file", &Ground::file_, "The definitions of the packets").inputFile().shaping().required();
        c.port("packets", &Ground::port_, packetKind(), &Ground::receive, "To a ccsds.SerialLink, or to a bridge");
        c.state("sent", &Ground::sent_, "Telecommands sent");
        c.state("received", &Ground::received_, "Telemetry packets understood");
        c.state("damaged", &Ground::damaged_, "Packets with a wrong version, length or error control");
        c.state("unknown", &Ground::unknown_, "Sound packets that the file does not define");
        c.state("missed", &Ground::missed_, "Packets that are missing from the sequence counts");
        c.state("sendCounts", &Ground::sendCounts_, "Each APID's next sequence count").hidden();
        c.state("expectedCounts", &Ground::expectedCounts_, "Each APID's next sequence count, plus 1").hidden();
        c.method("sendBytes", &Ground::sendBytes, "Sends any bytes as a packet, to try the flight software's checks");
        c.shape(&addMembers);
    }

private:
    static void addMembers(Shape& shape) {
        const auto made = std::make_shared<GroundMembers>(GroundMembers{readPacketLayouts(shape.text("file"))});
        for (const PacketLayout& packet : made->layouts.packets) {
            const bool sends = packet.header.isTelecommand;
            const std::size_t index = made->packets.size();
            GroundMembers::OfPacket& members = made->packets.emplace_back();
            for (const FieldLayout& field : packet.fields)
                members.fields.push_back(field.constant ? 0 : addField(shape, packet, field));
            members.count = shape
                                .add(Role::State, shape.freeName("count." + packet.name), typeOf<std::int64_t>(),
                                     sends ? "Times that it was sent" : "Times that it was received")
                                .member()
                                .index;
            if (!sends) continue;
            shape.addMethod(shape.freeName(packet.name), &typeOf<std::string>(),
                            packet.help.empty() ? "Sends this telecommand" : packet.help,
                            [index](Node& node, const Value& text) {
                                static_cast<Ground&>(node).command(index, text.empty() ? "" : text.as<std::string>());
                                return Value();
                            });
        }
        shape.share(made);
    }

    static std::uint32_t addField(Shape& shape, const PacketLayout& packet, const FieldLayout& field) {
        const bool sends = packet.header.isTelecommand;
        // Telemetry may hold a number that has no label, so it stays a number.
        const bool isLabelled = sends && !field.labels.empty();
        std::string help = field.help.empty() ? "A field of " + packet.name : field.help;
        for (const Choice& label : sends ? std::vector<Choice>() : field.labels)
            help += fmt::format("; {} is {}", label.value, label.name);
        MemberBuilder port =
            shape.add(sends ? Role::Input : Role::Output, shape.freeName(packet.name + '.' + field.name),
                      isLabelled ? typeOf<Label>() : typeOf<double>(), help);
        port.unit(field.unit);
        if (isLabelled) port.initially(field.labels.front().value).member().format.choices = field.labels;
        if (!sends) port.initially(std::nan(""));
        return port.member().index;
    }

    const GroundMembers& made() const { return classInfo().shared<GroundMembers>(); }
    Property& propertyAt(std::uint32_t index) { return property(classInfo().members()[index]); }
    void countPacket(std::size_t index) {
        countIn(static_cast<State<std::int64_t>&>(propertyAt(made().packets[index].count)));
    }

    /// The values that the text gives, by the fields' places.
    std::vector<Value> readArguments(std::size_t index, const std::string& text) {
        const PacketLayout& packet = made().layouts.packets[index];
        const std::vector<std::uint32_t>& members = made().packets[index].fields;
        std::vector<Value> given(members.size());
        for (const std::string_view argument : split(text, ";\n")) {
            const std::size_t equals = argument.find('=');
            if (equals == std::string_view::npos) throw Error(fmt::format("write '{}' as FIELD=VALUE", argument));
            const std::string_view name = trim(argument.substr(0, equals));
            NearestName nearest(name);
            std::size_t at = 0;
            for (; at < members.size() && (members[at] == 0 || packet.fields[at].name != name); ++at) {
                if (members[at] != 0) nearest.consider(packet.fields[at].name);
            }
            if (at == members.size())
                throw Error(fmt::format("'{}' has no field '{}' to give{}", packet.name, name, nearest.hint()));
            const Property& input = propertyAt(members[at]);
            if (input.isDriven()) throw Error(fmt::format("'{}' is connected, so it cannot be given", input.path()));
            given[at] = input.member().format.parse(argument.substr(equals + 1));
        }
        return given;
    }

    void command(std::size_t index, const std::string& arguments) {
        const PacketLayout& layout = made().layouts.packets[index];
        const std::vector<std::uint32_t>& members = made().packets[index].fields;
        const std::vector<Value> given = readArguments(index, arguments);
        PrimaryHeader header = layout.header;
        header.count = header.apid < sendCounts_->size() ? (*sendCounts_)[header.apid] : 0;
        Bytes packet = header.bytes();
        packet.resize(PrimaryHeader::size + header.dataSize);
        for (std::size_t i = 0; i < members.size(); ++i) {
            const FieldLayout& field = layout.fields[i];
            const auto value = [&] {
                return (given[i].empty() ? propertyAt(members[i]).get() : given[i]).as<double>();
            };
            field.write(std::span(packet).subspan(PrimaryHeader::size),
                        field.constant ? *field.constant : field.rawOf(value()));
        }
        if (made().layouts.hasErrorControl) {
            const std::uint16_t crc = errorControlOf(std::span(packet).first(packet.size() - 2));
            packet[packet.size() - 2] = static_cast<std::uint8_t>(crc >> 8U);
            packet.back() = static_cast<std::uint8_t>(crc);
        }
        // Only now, so that a command that is refused changes nothing.
        for (std::size_t i = 0; i < members.size(); ++i) {
            if (!given[i].empty()) propertyAt(members[i]).set(given[i]);
        }
        exchangeCount(sendCounts_, header.apid, (header.count + 1) % PrimaryHeader::countModulus);
        countPacket(index);
        sendBytes(packet);
    }

    void sendBytes(const Bytes& packet) {
        countIn(sent_);
        send(port_, packet);
    }

    static unsigned exchangeCount(State<std::vector<unsigned>>& counts, unsigned apid, unsigned next) {
        counts.edit([&](std::vector<unsigned>& all) {
            all.resize(std::max<std::size_t>(all.size(), apid + 1));
            std::swap(all[apid], next);
        });
        return next;
    }

    void receive(MessagePort& /*port*/, const Bytes& packet) {
        const std::optional<PrimaryHeader> header = PrimaryHeader::read(packet);
        if (header && header->apid == PrimaryHeader::idleApid) return;
        if (!header || packet.size() != PrimaryHeader::size + header->dataSize ||
            (made().layouts.hasErrorControl && errorControlOf(packet) != 0))
            return countIn(damaged_);
        if (header->isTelecommand) return countIn(unknown_);
        if (const unsigned expected = exchangeCount(expectedCounts_, header->apid, header->count + 2); expected != 0) {
            // A count that starts again means a restart rather than a loss.
            if (header->count != 0) countIn(missed_, (header->count + 1 - expected) % PrimaryHeader::countModulus);
        }

        const auto data = std::span(packet).subspan(PrimaryHeader::size);
        const std::vector<PacketLayout>& layouts = made().layouts.packets;
        const auto layout =
            std::ranges::find_if(layouts, [&](const PacketLayout& each) { return each.identifies(*header, data); });
        if (layout == layouts.end()) return countIn(unknown_);
        if (header->dataSize != layout->header.dataSize) return refuseLength(*layout, *header);
        const auto index = static_cast<std::size_t>(layout - layouts.begin());
        for (std::size_t i = 0; i < layout->fields.size(); ++i) {
            const FieldLayout& field = layout->fields[i];
            if (!field.constant) propertyAt(made().packets[index].fields[i]).publish(field.valueOf(field.read(data)));
        }
        countPacket(index);
        countIn(received_);
    }

    void refuseLength(const PacketLayout& layout, const PrimaryHeader& header) {
        if (warned_.insert(layout.name).second) {
            log(Severity::Warning, fmt::format("'{}' comes with {} bytes of data, but {} gives it {}", layout.name,
                                               header.dataSize, *file_, layout.header.dataSize));
        }
        countIn(damaged_);
    }

    Parameter<std::string> file_;
    MessagePort port_;
    State<std::int64_t> sent_;
    State<std::int64_t> received_;
    State<std::int64_t> damaged_;
    State<std::int64_t> unknown_;
    State<std::int64_t> missed_;
    State<std::vector<unsigned>> sendCounts_;
    State<std::vector<unsigned>> expectedCounts_;

    std::set<std::string> warned_;
};

}  // namespace

void addGround(Plugin& plugin) {
    plugin.add<Ground>("Ground");
}

}  // namespace vtb::ccsds
