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

bool hasDrivenInput(Node& node) {
    return std::ranges::any_of(node.classInfo().members(), [&](const Member& member) {
        return member.role == Role::Input && node.property(member).isDriven();
    });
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
        parts_.shareLeaks();
        for (const Part* part : parts_.all) {
            if (const auto* const acting = dynamic_cast<const Acting*>(part)) controlled_.insert(acting->link());
        }
        for (const ControlValve* valve : parts_.valves) heldPoints_.insert(valve->heldPoint());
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
            usedIds_.insert(name);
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
        add("OPTIONS", "TRIALS", option("maxIterations"));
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
        const double step = std::max(option("maxStep"), 1.0);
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
        add("TANKS", id(&point), length("elevation"), length("startLevel"), length("minLevel"), length("maxLevel"),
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

    /// Puts a short pipe between a link and one of its points. Returns the name of that pipe and of the new junction.
    std::string addStub(const Conduit& link, const Point& point, double minorLoss = 0, bool isClosed = false) {
        constexpr double length = 0.01;
        std::string name;
        while (name.empty() || usedIds_.contains(name)) name = fmt::format("~stub{}", ++stubs_);
        const auto* const reservoir = dynamic_cast<const Reservoir*>(&point);
        add("JUNCTIONS", name, (reservoir != nullptr ? reservoir->level() : point.elevation()) / units_.length);
        if (const auto place = point.coordinates())
            add("COORDINATES", name, formatNumber((*place)[0]), formatNumber((*place)[1]));
        const Friction law = network_.options().friction;
        add("PIPES", name, id(&point), name, length / units_.length, link.diameter() / units_.bore,
            Pipe::smoothRoughness(law) / units_.roughness(law), minorLoss, isClosed ? "CLOSED" : "OPEN");
        lose("a short pipe and a junction, named ~stub, are added where EPANET needs them", link);
        return name;
    }

    /// EPANET refuses a PRV, PSV or FCV at a tank or reservoir, or at a point that another valve holds.
    std::string endOf(const ControlValve& valve, const Point& point) {
        const bool isChoosy = valve.heldPoint() != nullptr || valve.type() == "FCV";
        const bool isHeld = dynamic_cast<const Junction*>(&point) == nullptr ||
                            (heldPoints_.contains(&point) && valve.heldPoint() != &point);
        return isChoosy && isHeld ? addStub(valve, point) : id(&point);
    }

    void writeLink(const Link& link) {
        if (link.from() == nullptr || link.to() == nullptr)
            throw Error(fmt::format("'{}' is not connected at both ends", link.path()));
        for (std::size_t i = 1; i < link.vertices().size(); i += 2)
            add("VERTICES", id(&link), formatNumber(link.vertices()[i - 1]), formatNumber(link.vertices()[i]));
        if (!link.canObey() && controlled_.contains(&link))
            lose("controls and rules are rewritten to leave alone what is stuck, blocked or without power", link);
        if (const auto* const pump = dynamic_cast<const Pump*>(&link)) return writePump(*pump);
        if (const auto* const pipe = dynamic_cast<const Pipe*>(&link)) return writePipe(*pipe);
        writeValve(static_cast<const Conduit&>(link));
    }

    static double bounded(double loss) { return std::min(loss, 1e12); }

    void writePipe(const Pipe& pipe) {
        // EPANET cannot close a check valve.
        const bool hasGate = pipe.hasCheckValve() && controlled_.contains(&pipe);
        if (hasGate) gates_[&pipe] = addStub(pipe, *pipe.from(), 0, pipe.isShutOff());
        add("PIPES", id(&pipe), hasGate ? gates_[&pipe] : id(pipe.from()), id(pipe.to()), pipe.length() / units_.length,
            pipe.diameter() / units_.bore, pipe.roughness() / units_.roughness(network_.options().friction),
            bounded(pipe.minorLoss()),
            pipe.isShutOff() && !hasGate ? "CLOSED"
            : pipe.hasCheckValve()       ? "CV"
                                         : "OPEN");
    }

    std::string settingOf(const Link& link, double setting) const {
        const std::string_view type = typeOfLink(&link);
        if (type == "TCV") return wordOf(bounded(setting + static_cast<const Conduit&>(link).blockageLoss()));
        return wordOf(setting / units_.setting(type));
    }

    void writeValve(const Conduit& link) {
        const double bore = link.diameter() / units_.bore;
        const double minor = bounded(link.minorLoss());
        const auto* const valve = dynamic_cast<const ControlValve*>(&link);
        if (valve != nullptr) {
            const std::string from = endOf(*valve, *link.from());
            add("VALVES", id(&link), from, endOf(*valve, *link.to()), bore, valve->type(),
                settingOf(link, **valve->setting()), minor);
            if (valve->isStuck()) lose("EPANET's control valves cannot stick", link);
        } else if (const auto* const general = dynamic_cast<const CurveValve*>(&link)) {
            // A GPV has no minor loss in EPANET.
            const double blockage = link.canObey() ? link.blockageLoss() : 0;
            add("VALVES", id(&link), blockage > 0 ? addStub(link, *link.from(), blockage) : id(link.from()),
                id(link.to()), bore, "GPV", addCurve(general->curve(), units_.flow, units_.length), 0);
        } else {
            add("VALVES", id(&link), id(link.from()), id(link.to()), bore, "TCV", minor, realOf(link, "minorLoss"));
        }
        if (link.isShutOff() || (valve != nullptr && valve->isBypassed()))
            add("STATUS", id(&link), link.isShutOff() ? "CLOSED" : "OPEN");
    }

    void writePump(const Pump& pump) {
        const Pattern* const pattern = pump.canObey() ? pump.pattern() : nullptr;
        const double work = realOf(pump, "waterPower") * pump.headShare() / network_.weight();
        add("PUMPS", id(&pump), id(pump.from()), id(pump.to()),
            work > 0 ? "POWER " + wordOf(work / units_.work)
                     : "HEAD " + addCurve(pump.curve(), units_.flow, units_.length / pump.headShare()),
            "SPEED", **pump.setting(), pattern != nullptr ? "PATTERN" : "", id(pattern));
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
        if (verb == Order::Verb::Nothing) return {"STATUS", "ACTIVE"};
        if (const auto* const valve = dynamic_cast<const HandValve*>(&link)) {
            const double opening = verb == Order::Verb::Set ? setting : verb == Order::Verb::Open ? 1 : 0;
            if (valve->canObey() ? opening == 0 : valve->isShutOff()) return {"STATUS", "CLOSED"};
            return {"SETTING", wordOf(bounded(valve->canObey() ? valve->lossAt(opening) : valve->minorLoss()))};
        }
        if (verb == Order::Verb::Close || !link.canObey()) return {"STATUS", "CLOSED"};
        if (verb == Order::Verb::Open) return {"STATUS", "OPEN"};
        return {"SETTING", settingOf(link, setting)};
    }

    std::string targetOf(const Acting& acting) const {
        return gates_.contains(acting.link()) ? gates_.at(acting.link()) : id(acting.link());
    }

    void writeControl(const Control& control) {
        if (control.order().verb == Order::Verb::Nothing) return;
        const std::string start = join({"LINK", targetOf(control), orderOf(control).second}, " ");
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
                add("RULES", std::exchange(lead, "AND"), "LINK", targetOf(*action), orderOf(*action).first, "=",
                    orderOf(*action).second);
            }
        }
        if (rule.priority() != 0) add("RULES", "PRIORITY", rule.priority());
    }

    template <class Kind>
    NewNames::Names newNamesOf(const std::vector<Kind*>& parts, const Node* group) const {
        NewNames::Names names;
        for (const Kind* part : parts) {
            const Node* above = part;
            while (above != nullptr && above != group) above = above->parent();
            if (above != nullptr && id(part) != part->name()) names.emplace(part->name(), id(part));
        }
        return names;
    }

    void writeTheRest() {
        Node& root = database_.root();
        for (Node* node = &root; node != nullptr; node = node->nextUnder(root)) {
            if (const auto* const kept = dynamic_cast<const KeptSections*>(node)) {
                const InpText text(node->path(), kept->text());
                const NewNames names{newNamesOf(parts_.points, node->parent()),
                                     newNamesOf(parts_.links, node->parent()),
                                     newNamesOf(parts_.patterns, node->parent())};
                for (const auto& [section, lines] : text.sections) {
                    for (const InpLine& line : lines) add(section, names.applyTo(section, line));
                }
            }
            const bool isOwn = node == &network_ || dynamic_cast<const Part*>(node) != nullptr;
            if (isOwn && hasDrivenInput(*node))
                lose("connected inputs have no value before a run, and are written as 0", *node);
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
    std::set<std::string> usedIds_;
    std::set<const Link*> controlled_;
    std::set<const Point*> heldPoints_;
    std::map<const Link*, std::string> gates_;  // the stubs that open and close for check valves
    int curves_ = 0;
    int stubs_ = 0;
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
