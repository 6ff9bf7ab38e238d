#include "dbc_ports.hpp"

#include "dbc_checks.hpp"
#include "j1939.hpp"
#include "protection.hpp"

#include <vtb/path.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace vtb::can {
namespace {

/// DBC files spell units freely, and some of their spellings mean something else to UDUNITS.
Unit unitOf(const DbcSignal& signal) {
    static const std::map<std::string, std::string_view> spellings{{"c", "degC"},      {"degc", "degC"},
                                                                   {"°c", "degC"},     {"ºc", "degC"},
                                                                   {"degf", "degF"},   {"°f", "degF"},
                                                                   {"degk", "K"},      {"°", "deg"},
                                                                   {"deg", "deg"},     {"°/s", "deg/s"},
                                                                   {"deg/s", "deg/s"}, {"deg/sec", "deg/s"},
                                                                   {"rpm", "rpm"},     {"u/min", "rpm"},
                                                                   {"mph", "mph"},     {"kph", "km/h"},
                                                                   {"kmh", "km/h"},    {"kmph", "km/h"},
                                                                   {"km/h", "km/h"},   {"kpa", "kPa"},
                                                                   {"bar", "bar"},     {"v", "V"},
                                                                   {"amps", "A"},      {"-", ""},
                                                                   {"none", ""},       {"n/a", ""},
                                                                   {"na", ""},         {"bit", ""},
                                                                   {"grad", "deg"},    {"grad/s", "deg/s"},
                                                                   {"gradc", "degC"},  {"gradcelsius", "degC"},
                                                                   {"1/min", "rpm"},   {"g", ""}};  // grams, or gravity
    std::string key = lowerCase(signal.unit);
    std::erase(key, ' ');
    const auto known = spellings.find(key);
    return Unit(known != spellings.end() ? known->second : std::string_view(signal.unit));
}

Duration millisecondsOf(const DbcMessage& message, const std::string& attribute) {
    return fromSeconds(std::clamp(parseNumber(attributeOf(message.attributes, attribute)).value_or(0), 0.0, 1e12) /
                       1e3);
}

bool mentions(std::string_view text, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](auto word) { return lowerCase(text).find(word) != std::string::npos; });
}

std::vector<std::map<int, std::uint64_t>> pagesOf(const DbcMessage& message) {
    std::set<std::map<int, std::uint64_t>> pages;
    for (const DbcSignal& signal : message.signals) {
        std::map<int, std::uint64_t> page;
        for (const DbcSignal* at = &signal; at->multiplexer >= 0; at = &message.signals[at->multiplexer])
            page[at->multiplexer] = at->pages.front().first;
        if (!page.empty() && !signal.isMultiplexer) pages.insert(page);
    }
    return {pages.begin(), pages.end()};
}

class PortMaker {
public:
    explicit PortMaker(Shape& shape) : shape_(shape), file_(shape.text("file")), node_(shape.text("node")) {}

    std::shared_ptr<DbcPorts> make() {
        const Dbc& dbc = ports_->dbc = Dbc::read(file_);
        for (const Diagnostic& warning : dbc.warnings) shape_.warn(warning.location, warning.message);
        findNode(dbc);
        for (const std::string_view list : {"sends", "receives", "counters", "checksums"}) checkList(list);
        for (const DbcMessage& message : dbc.messages) {
            const auto hears = [&](const DbcSignal& signal) {
                return std::ranges::count(signal.receivers, node_) != 0;
            };
            if (listed("sends", message, nullptr, std::ranges::count(message.senders, node_) != 0)) {
                addSent(message);
            } else if (listed("receives", message, nullptr,
                              node_.empty() || std::ranges::any_of(message.signals, hears))) {
                ports_->placeInReceived[&message] = ports_->received.size();
                ports_->received.push_back(addSignals(message, false));
                ports_->receivesJ1939 = ports_->receivesJ1939 || message.j1939;
            }
        }
        return ports_;
    }

private:
    void findNode(const Dbc& dbc) {
        if (node_.empty()) return;
        const auto found = dbc.nodes.find(node_);
        if (found == dbc.nodes.end()) {
            NearestName nearest(node_);
            for (const auto& each : dbc.nodes) nearest.consider(each.first);
            throw Error(fmt::format("{} has no node '{}'{}", file_, node_, nearest.hint()));
        }
        const double address = parseNumber(attributeOf(found->second, "NmStationAddress")).value_or(-1);
        if (address >= 0 && address < 254) ports_->address = static_cast<std::uint8_t>(address);
    }

    static bool fits(std::string_view pattern, const DbcMessage& message, const DbcSignal* signal) {
        if (signal == nullptr) return matchesName(pattern, message.name);
        return matchesName(pattern, signal->name) || matchesName(pattern, message.name + '.' + signal->name);
    }

    bool listed(std::string_view list, const DbcMessage& message, const DbcSignal* signal, bool byDefault) {
        const std::vector<std::string_view> patterns = split(shape_.text(list), " ,\t\r\n");
        if (patterns.empty()) return byDefault;
        return std::ranges::any_of(patterns, [&](std::string_view each) { return fits(each, message, signal); });
    }

    void checkList(std::string_view list) {
        const bool ofSignals = list == "counters" || list == "checksums";
        for (const std::string_view pattern : split(shape_.text(list), " ,\t\r\n")) {
            NearestName nearest(pattern);
            bool found = pattern == "none";
            for (const DbcMessage& message : ports_->dbc.messages) {
                if (!ofSignals) {
                    found = found || fits(pattern, message, nullptr);
                    nearest.consider(message.name);
                    continue;
                }
                for (const DbcSignal& signal : message.signals) {
                    found = found || fits(pattern, message, &signal);
                    nearest.consider(signal.name);
                }
            }
            if (found) continue;
            throw Error(fmt::format("'{}' names '{}', but {} has no such {}{}", list, pattern, file_,
                                    ofSignals ? "signal" : "message", nearest.hint()));
        }
    }

    MemberBuilder add(Role role, std::string name, const Type& type, const std::string& help) {
        while (!taken_.insert(name).second) name += '_';
        return shape_.add(role, shape_.freeName(name), type, help);
    }

    void addSent(const DbcMessage& message) {
        if (message.length > (message.j1939 && !message.fd ? longestJ1939Message : 64)) {
            shape_.warn({file_, message.line}, fmt::format("'{}' is too long to be sent", message.name));
            return;
        }
        MessagePorts& ports = ports_->sent.emplace_back(addSignals(message, true));
        const std::string_view type = attributeOf(message.attributes, "GenMsgSendType");
        const bool spontaneous = mentions(type, {"event", "spontan", "change", "write", "trigger"});
        const bool cyclic = !spontaneous || mentions(type, {"cyclic", "periodic"});
        const Duration cycle = cyclic ? millisecondsOf(message, "GenMsgCycleTime") : Duration();
        const bool onChange =
            spontaneous || cycle == Duration() || std::ranges::any_of(message.signals, [](auto& each) {
                return mentions(attributeOf(each.attributes, "GenSigSendType"), {"onchange", "onwrite"});
            });
        ports.period =
            add(Role::Parameter, "period." + message.name, typeOf<Period>(), "Time between frames; 0 for none")
                .initially(Period(cycle))
                .member()
                .index;
        ports.onChange = add(Role::Parameter, "onChange." + message.name, typeOf<bool>(), "Sends when a signal changes")
                             .initially(onChange)
                             .member()
                             .index;
        ports.startDelay = millisecondsOf(message, "GenMsgStartDelayTime");
        ports.leastGap = millisecondsOf(message, "GenMsgDelayTime");
        ports.pages = pagesOf(message);
    }

    MessagePorts addSignals(const DbcMessage& message, bool sent) {
        MessagePorts ports{.message = &message};
        for (const DbcSignal& signal : message.signals) ports.signals.push_back(addSignal(message, signal, sent));
        ports.count = add(Role::State, "count." + message.name, typeOf<std::int64_t>(),
                          sent ? "Times that it was offered" : "Times that it was received")
                          .member()
                          .index;
        return ports;
    }

    SignalPorts addSignal(const DbcMessage& message, const DbcSignal& signal, bool sent) {
        SignalPorts ports;
        if (listed("counters", message, &signal, looksLikeCounter(signal))) ports.use = SignalUse::Counter;
        if (listed("checksums", message, &signal, looksLikeChecksum(signal))) ports.use = SignalUse::Checksum;
        const Role role = !sent ? Role::Output : ports.use == SignalUse::Value ? Role::Input : Role::State;
        std::string help = join(
            [&] {
                const auto words = split(signal.comment);
                return std::vector<std::string>(words.begin(), words.end());
            }(),
            " ");
        if (help.empty()) help = "A signal of " + message.name;
        if (role == Role::State) help += "; the node fills it in, unless 'counters' or 'checksums' leaves it out";
        const double raw = parseNumber(attributeOf(signal.attributes, "GenSigStartValue")).value_or(0);
        const std::string name = message.name + '.' + signal.name;
        const Member& member = add(role, name, typeOf<double>(), help)
                                   .unit(unitOf(signal))
                                   .initially((raw * signal.factor) + signal.offset)
                                   .member();
        ports.value = member.index;
        if (role == Role::Input) ports_->inputs.push_back(member.name);
        if (signal.labels.empty() || role == Role::State) return ports;
        ports.label = add(sent ? Role::Parameter : Role::State, name + ".label", typeOf<std::string>(),
                          sent ? "A name from its value table, to send instead of the input" : "Its value's name")
                          .member()
                          .index;
        return ports;
    }

    Shape& shape_;
    std::string file_;
    std::string node_;
    std::shared_ptr<DbcPorts> ports_ = std::make_shared<DbcPorts>();
    std::set<std::string> taken_;
};

}  // namespace

std::shared_ptr<DbcPorts> addDbcPorts(Shape& shape) {
    return PortMaker(shape).make();
}

}  // namespace vtb::can
