#include "presentation.hpp"

#include <vtb/can/dbc.hpp>
#include <vtb/presentation.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::can {
namespace {

/// Explains frames by the DBC files that the nodes of a bus name. It reads them when it is first asked.
class FrameReader {
public:
    explicit FrameReader(Wire& wire) {
        noteFile(*wire.to().node);  // the sender's own file comes first
        for (const Wire* other : wire.from().node->messagePort(*wire.from().member).wires())
            noteFile(*other->to().node);
    }

    DecodedMessage operator()(const Value& value) {
        const auto& message = value.as<Message>();
        const Frame& frame = message.frame;
        DecodedMessage decoded{fmt::format("{:0{}X}", frame.id, frame.extended ? 8 : 3), {}, frame.data};
        if (message.type == Message::Type::Failed) {
            decoded.meaning = fmt::format("not sent: {}", causeNames.at(static_cast<std::size_t>(message.cause)));
            decoded.faulty = true;
        } else if (frame.remote) {
            decoded.meaning = "remote request";
        } else if (const DbcMessage* known = find(frame)) {
            decoded.name += " " + known->name;
            decoded.meaning = signalsOf(*known, frame.data);
        } else {
            decoded.meaning = fmt::format("{} frame of {} bytes", frame.fd ? "FD" : "data", frame.data.size());
        }
        return decoded;
    }

private:
    static constexpr std::array causeNames{"no cause",  "bit error",          "stuff error",      "form error",
                                           "CRC error", "no acknowledgement", "arbitration lost", "queue full",
                                           "malformed", "withdrawn",          "replaced"};

    void noteFile(Node& node) {
        if (!node.classInfo().inherits("can.DbcNode")) return;
        const Value file = node.get("file");
        if (std::find(files_.begin(), files_.end(), file.as<std::string>()) == files_.end())
            files_.push_back(file.as<std::string>());
    }

    const DbcMessage* find(const Frame& frame) {
        for (const std::string& file : std::exchange(files_, {})) {
            try {
                databases_.push_back(Dbc::read(file));
            } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it has gone since the start, so frames stay raw
            }
        }
        for (const Dbc& database : databases_) {
            if (const DbcMessage* known = database.find(frame)) return known;
        }
        return nullptr;
    }

    static std::string signalsOf(const DbcMessage& message, const Bytes& data) {
        std::string text;
        for (std::size_t i = 0; i < message.signals.size(); ++i) {
            if (!message.carries(i, data)) continue;
            const DbcSignal& signal = message.signals[i];
            const std::uint64_t bits = signal.bitsIn(data);
            text.append(text.empty() ? "" : ", ").append(signal.name).append(" = ");
            if (const std::string_view label = signal.labelOf(bits); !label.empty()) {
                text += label;
            } else {
                text += fmt::format("{:.7g}{}{}", static_cast<double>(signal.valueOf(bits)),
                                    signal.unit.empty() ? "" : " ", signal.unit);
            }
        }
        return text;
    }

    std::vector<std::string> files_;
    std::vector<Dbc> databases_;
};

/// The bus tells exactly one node that a frame is sent, so that message stands for the frame.
WireDecoder decoderFrom(Wire& wire) {
    const auto isTraffic = [](const Value& value) {
        const Message::Type type = value.as<Message>().type;
        return type == Message::Type::Sent || type == Message::Type::Failed;
    };
    return {"CAN", wire.to().node->path(), wire.from().node->path(), isTraffic, FrameReader(wire)};
}

}  // namespace

void addPresentation(Plugin& plugin) {
    plugin.provide("can.Bus", MessageDecoder{"CAN frames, with their signals where a DBC file is known", &decoderFrom});
    plugin.provide("can.Bus", ClassIcon{"A line with taps", "M2 11H22M2 14H22M6 11V4M18 11V4M12 14V21"});
    plugin.provide("can", ClassIcon{"A station on a line", "M7 3H17V12H7ZM12 12V18M2 18H22M2 21H22"});
}

}  // namespace vtb::can
