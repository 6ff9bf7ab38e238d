#include "inp.hpp"
#include "inp_text.hpp"
#include "inp_units.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/connector.hpp>
#include <vtb/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

namespace vtb::hydraulics {
namespace {

double realOf(const Node& node, std::string_view member) {
    const Value value = const_cast<Node&>(node).get(member);
    return value.kind() == Kind::Time ? seconds(value.as<Duration>()) : value.as<double>();
}

Array arrayOf(const Node& node, std::string_view member) {
    const Value value = const_cast<Node&>(node).get(member);
    return value.as<Array>();
}

std::string clockOf(double time) {
    const std::int64_t whole = std::llround(time);
    return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

/// EPANET cuts a time down to whole seconds after multiplying hours, so a little more keeps it from losing one.
std::string hoursOf(double time) {
    return fmt::format("{:.6f}", (std::round(time) + 0.01) / 3600);
}

class InpExport {
public:
    InpExport(Database& database, const Network& network)
        : database_(database), network_(network), parts_(network.takeInventory()), units_(network.flowUnit()) {}

    std::string write() {
        nameAll(parts_.points);
        nameAll(parts_.links);
        nameAll(parts_.patterns);
        nameAll(parts_.rules);
        writeOptions();
        for (const Pattern* pattern : parts_.patterns) {
            for (const double factor : pattern->factors()) add("PATTERNS", id(pattern), factor);
        }
        for (const Point* point : parts_.points) writePoint(*point);
        for (const Link* link : parts_.links) writeLink(*link);
        for (const Control* control : parts_.controls) writeControl(*control);
        for (const Rule* rule : parts_.rules) writeRule(*rule);
        writeTheRest();

        std::string text;
        // A section must follow those whose names it uses.
        for (const std::string name : {"TITLE", "JUNCTIONS", "RESERVOIRS", "TANKS", "PIPES", "PUMPS", "VALVES"})
            text += fmt::format("[{}]\n{}\n", name, std::exchange(sections_[name], ""));
        for (const auto& [name, lines] : sections_) text += lines.empty() ? "" : fmt::format("[{}]\n{}\n", name, lines);
        return text + "[END]\n";
    }

    Diagnostics warnings() const {
        Diagnostics all;
        for (const auto& [what, paths] : losses_) {
            all.push_back({Severity::Warning,
                           {},
                           fmt::format("{}: '{}'{}", what, paths.front(),
                                       paths.size() > 1 ? fmt::format(" and {} more", paths.size() - 1) : "")});
        }
        return all;
    }

private:
    void lose(const char* what, const Node& node) { losses_[what].push_back(node.path()); }

    static std::string wordOf(double value) { return fmt::format("{:.12g}", value); }
    static std::string wordOf(std::string_view text) { return std::string(text); }
    template <class... Word>
    void add(const std::string& section, const Word&... words) {
        sections_[section] += std::string(trim(((wordOf(words) + ' ') + ...))) + '\n';
    }

    std::string id(const Node* node) const { return node != nullptr ? ids_.at(node) : ""; }

    template <class Kind>
    void nameAll(const std::vector<Kind*>& parts) {
        constexpr std::size_t longest = 31;
        std::map<std::string, int> namesakes;
        for (const Kind* part : parts) ++namesakes[part->name()];
        std::set<std::string> taken;
        for (const Kind* part : parts) {
            std::string name = namesakes[part->name()] == 1 ? part->name() : part->path();
            const std::string wanted = name;
            std::ranges::replace_if(
                name, [](char c) { return (c >= 0 && c <= ' ') || c == ';' || c == '"' || c == '['; }, '_');
            if (name.size() > longest || taken.contains(name)) {
                std::erase_if(name, [](char c) { return c < 0; });
                const std::string number = fmt::format("~{}", taken.size());
                name = name.substr(name.size() - std::min(name.size(), longest - number.size())) + number;
            }
            if (name != wanted) lose("names are changed to suit EPANET", *part);
            ids_[part] = *taken.insert(name).first;
        }
    }

    std::string addCurve(const Curve& curve, double xUnit, double yUnit) {
        const std::string name = fmt::format("curve{}", ++curves_);
        for (std::size_t i = 0; i < curve.x.size(); ++i) add("CURVES", name, curve.x[i] / xUnit, curve.y[i] / yUnit);
        return name;
    }

    void writeOptions() {
        const auto option = [this](std::string_view name) { return realOf(network_, name); };
        const Network::Options options = network_.options();
        add("OPTIONS", "UNITS", flowUnitNames.at(network_.flowUnit()));
        add("OPTIONS", "HEADLOSS", inpFrictionWords.at(static_cast<std::size_t>(options.friction)));
        add("OPTIONS", "SPECIFIC GRAVITY", option("specificGravity"));
        add("OPTIONS", "VISCOSITY", options.viscosity / waterViscosity);
        add("OPTIONS", "TRIALS", option("trials"));
        add("OPTIONS", "ACCURACY", std::max(option("accuracy"), 1e-5));
        add("OPTIONS", "UNBALANCED", option("goesOn") != 0 ? "CONTINUE" : "STOP");
        add("OPTIONS", "PATTERN", "~none");  // or else a pattern called 1 would apply to steady demands
        add("OPTIONS", "DEMAND MULTIPLIER", option("demandFactor"));
        add("OPTIONS", "EMITTER EXPONENT", options.emitterExponent);
        if (option("supply") != 0) {
            add("OPTIONS", "DEMAND MODEL PDA");
            add("OPTIONS", "MINIMUM PRESSURE", option("minPressure") / units_.pressure);
            add("OPTIONS", "REQUIRED PRESSURE", (option("requiredPressure") / units_.pressure) + 1e-9);
            add("OPTIONS", "PRESSURE EXPONENT", option("pressureExponent"));
        }
        add("ENERGY", "GLOBAL EFFICIENCY", 100 * network_.pumpEfficiency());

        const Time stop = database_.root().stop();
        const double step = std::max(option("step"), 1.0);
        add("TIMES", "DURATION", clockOf(stop == Time::never() ? 0 : seconds(stop)));
        add("TIMES", "HYDRAULIC TIMESTEP", clockOf(step));
        add("TIMES", "PATTERN TIMESTEP", clockOf(std::max(option("patternStep"), 1.0)));
        add("TIMES", "PATTERN START", clockOf(option("patternStart")));
        add("TIMES", "REPORT TIMESTEP", clockOf(std::max(option("reportStep"), step)));
        add("TIMES", "RULE TIMESTEP", clockOf(std::max(option("ruleStep") > 0 ? option("ruleStep") : step / 10, 1.0)));
        add("TIMES", "START CLOCKTIME", clockOf(option("startClock")));
    }

    void writePoint(const Point& point) {
        if (const auto place = point.coordinates())
            add("COORDINATES", id(&point), formatNumber((*place)[0]), formatNumber((*place)[1]));
        if (const auto* const reservoir = dynamic_cast<const Reservoir*>(&point))
            return add("RESERVOIRS", id(&point), reservoir->level() / units_.length, id(reservoir->pattern()));
        if (const auto* const junction = dynamic_cast<const Junction*>(&point)) return writeJunction(*junction);
        const auto length = [&](std::string_view member) { return realOf(point, member) / units_.length; };
        const Curve curve{arrayOf(point, "curveLevel"), arrayOf(point, "curveVolume")};
        add("TANKS", id(&point), length("elevation"), length("initialLevel"), length("minLevel"), length("maxLevel"),
            length("diameter"), realOf(point, "minVolume") / units_.volume(),
            curve.empty() ? "*" : addCurve(curve, units_.length, units_.volume()),
            realOf(point, "overflows") != 0 ? "YES" : "NO");
        if (point.leakArea() != 0) lose("EPANET's tanks cannot leak", point);
    }

    void writeJunction(const Junction& junction) {
        add("JUNCTIONS", id(&junction), junction.elevation() / units_.length);
        const auto addDemand = [&](const auto& demand) {
            if (demand.baseDemand() != 0 || demand.pattern() != nullptr)
                add("DEMANDS", id(&junction), demand.baseDemand() / units_.flow, id(demand.pattern()));
        };
        addDemand(junction);
        for (const Node* child : junction.children()) {
            if (const auto* const demand = dynamic_cast<const Demand*>(child)) addDemand(*demand);
        }
        const double exponent = network_.options().emitterExponent;
        const double emitter = junction.emitter() + leakCoefficient(junction.leakArea());
        if (emitter != 0) add("EMITTERS", id(&junction), emitter / units_.emitter(exponent, network_.weight()));
        if (junction.leakArea() != 0 && exponent != 0.5)
            lose("leaks become emitters, whose exponent is not 0.5", junction);
    }

    static std::string_view typeOfLink(const Node* link) {
        const auto* const valve = dynamic_cast<const ControlValve*>(link);
        return valve != nullptr ? valve->type() : "";
    }

    void writeLink(const Link& link) {
        if (link.from() == nullptr || link.to() == nullptr)
            throw Error(fmt::format("'{}' is not connected at both ends", link.path()));
        for (std::size_t i = 1; i < link.vertices().size(); i += 2)
            add("VERTICES", id(&link), formatNumber(link.vertices()[i - 1]), formatNumber(link.vertices()[i]));
        const std::string start = join({id(&link), id(link.from()), id(link.to())}, " ");
        if (const auto* const pump = dynamic_cast<const Pump*>(&link)) return writePump(*pump, start);
        const auto& conduit = static_cast<const Conduit&>(link);
        const double bore = conduit.diameter() / units_.bore;
        const double minor = std::min(conduit.minorLoss(), 1e12);
        if (const auto* const pipe = dynamic_cast<const Pipe*>(&link)) {
            return add("PIPES", start, pipe->length() / units_.length, bore,
                       pipe->roughness() / units_.roughness(network_.options().friction), minor,
                       pipe->isShutOff()       ? "CLOSED"
                       : pipe->hasCheckValve() ? "CV"
                                               : "OPEN");
        }
        const auto* const valve = dynamic_cast<const ControlValve*>(&link);
        if (valve != nullptr) {
            add("VALVES", start, bore, valve->type(), **valve->setting() / units_.setting(valve->type()), minor);
        } else if (const auto* const general = dynamic_cast<const CurveValve*>(&link)) {
            add("VALVES", start, bore, "GPV", addCurve(general->curve(), units_.flow, units_.length), 0);
        } else {
            add("VALVES", start, bore, "TCV", minor, realOf(link, "minorLoss"));
        }
        if (conduit.isShutOff() || (valve != nullptr && valve->isBypassed()))
            add("STATUS", id(&link), conduit.isShutOff() ? "CLOSED" : "OPEN");
        const bool touchesLevel = dynamic_cast<const Junction*>(link.from()) == nullptr ||
                                  dynamic_cast<const Junction*>(link.to()) == nullptr;
        if (touchesLevel && valve != nullptr && (valve->heldPoint() != nullptr || valve->type() == "FCV"))
            lose("EPANET will refuse a PRV, PSV or FCV at a tank or reservoir", link);
    }

    void writePump(const Pump& pump, const std::string& start) {
        const double work = realOf(pump, "waterPower") * pump.headShare() / network_.weight();
        add("PUMPS", start,
            work > 0 ? "POWER " + wordOf(work / units_.work)
                     : "HEAD " + addCurve(pump.curve(), units_.flow, units_.length / pump.headShare()),
            "SPEED", **pump.setting(), pump.pattern() != nullptr ? "PATTERN" : "", id(pump.pattern()));
        if (pump.runningSpeed() == 0) add("STATUS", id(&pump), "CLOSED");
        Curve efficiency{arrayOf(pump, "efficiencyFlow"), arrayOf(pump, "efficiency")};
        efficiency.x.resize(efficiency.y.size());
        if (!efficiency.empty())
            add("ENERGY", "PUMP", id(&pump), "EFFICIENCY", addCurve(efficiency, units_.flow, 0.01));
    }

    /// A status, or else a setting.
    std::pair<std::string_view, std::string> orderOf(const Acting& acting) const {
        const auto [verb, setting] = acting.order();
        const Link& link = *acting.link();
        const bool isHandValve = dynamic_cast<const HandValve*>(&link) != nullptr;
        if (verb == Order::Verb::Close || (isHandValve && verb == Order::Verb::Set && setting == 0))
            return {"STATUS", "CLOSED"};
        if (verb == Order::Verb::Open && !isHandValve) return {"STATUS", "OPEN"};
        return {"SETTING", wordOf(isHandValve ? realOf(link, "minorLoss") +
                                                    constrictionLoss(verb == Order::Verb::Open ? 1 : setting)
                                              : setting / units_.setting(typeOfLink(&link)))};
    }

    void writeControl(const Control& control) {
        const std::string start = join({"LINK", id(control.link()), orderOf(control).second}, " ");
        if (const Point* const point = control.point()) {
            const auto* const reservoir = dynamic_cast<const Reservoir*>(point);
            const bool isPressure = dynamic_cast<const Junction*>(point) != nullptr;
            add("CONTROLS", start, "IF NODE", id(point), control.isAbove() ? "ABOVE" : "BELOW",
                (control.level() - (reservoir != nullptr ? reservoir->level() : 0)) /
                    (isPressure ? units_.pressure / network_.weight() : units_.length));
        } else if (control.time() != Time::never()) {
            add("CONTROLS", start, "AT TIME", hoursOf(seconds(control.time())));
        } else if (control.clockTime() != Time::never()) {
            add("CONTROLS", start, "AT CLOCKTIME", hoursOf(seconds(control.clockTime())));
        }
    }

    void writeRule(const Rule& rule) {
        using Quantity = Condition::Quantity;
        if (rule.conditions.empty() || std::ranges::all_of(rule.actions, &Action::isOtherwise))
            return lose("EPANET has no rules without a condition, or without an action for when it holds", rule);
        add("RULES", "RULE", id(&rule));
        for (const Condition* each : rule.conditions) {
            const Quantity quantity = each->quantity();
            add("RULES",
                each == rule.conditions.front() ? "IF"
                : each->isAlternative()         ? "OR"
                                                : "AND",
                each->subject() == nullptr ? "SYSTEM"
                                           : (quantity >= Quantity::Flow ? "LINK " : "NODE ") + id(each->subject()),
                inpQuantityWords.at(static_cast<std::size_t>(quantity)),
                inpRelationWords.at(static_cast<std::size_t>(each->relation())),
                quantity == Quantity::Status ? wordOf(inpStatusWords.at(static_cast<std::size_t>(each->status())))
                : quantity >= Quantity::Time
                    ? hoursOf(each->value())
                    : wordOf(each->value() / units_.of(quantity, typeOfLink(each->subject()))));
        }
        for (const bool otherwise : {false, true}) {
            const char* lead = otherwise ? "ELSE" : "THEN";
            for (const Action* action : rule.actions) {
                if (action->isOtherwise() != otherwise) continue;
                add("RULES", std::exchange(lead, "AND"), "LINK", id(action->link()), orderOf(*action).first, "=",
                    orderOf(*action).second);
            }
        }
        if (rule.priority() != 0) add("RULES", "PRIORITY", rule.priority());
    }

    void writeTheRest() {
        Node& root = database_.root();
        for (Node* node = &root; node != nullptr; node = node->nextUnder(root)) {
            if (const auto* const kept = dynamic_cast<const KeptSections*>(node)) {
                const InpText text(node->path(), kept->text());
                for (const auto& [section, lines] : text.sections) {
                    for (const InpLine& line : lines) add(section, line.text());
                }
            }
            const bool isOwn = node == &network_ || dynamic_cast<const Part*>(node) != nullptr;
            if (!isOwn && dynamic_cast<const Component*>(node) != nullptr && !node->classInfo().isObserver())
                lose("only the water network is written, and whatever else drives its inputs is left out", *node);
        }
    }

    Database& database_;
    const Network& network_;
    Inventory parts_;
    InpUnits units_;
    std::unordered_map<const Node*, std::string> ids_;
    std::map<std::string, std::string> sections_;
    std::map<std::string, std::vector<std::string>> losses_;
    int curves_ = 0;
};

}  // namespace

Diagnostics exportInp(const Exporter::Job& job) {
    std::vector<const Network*> networks;
    Node& root = job.database.root();
    for (Node* node = &root; node != nullptr; node = node->nextUnder(root)) {
        if (const auto* const network = dynamic_cast<const Network*>(node)) networks.push_back(network);
    }
    if (networks.size() != 1)
        throw Error({job.document.file()},
                    fmt::format("an .inp file holds one hydraulics.Network, but the model has {}", networks.size()));
    InpExport writer(job.database, *networks.front());
    AtomicFile file(job.file);
    file.write(writer.write());
    file.commit();
    return writer.warnings();
}

}  // namespace vtb::hydraulics
