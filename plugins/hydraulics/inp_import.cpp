#include "inp_import.hpp"

#include "inp.hpp"

#include <vtb/path.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace vtb::hydraulics {

Draft& Draft::set(std::string_view attribute, std::string_view text) {
    const std::string start = ' ' + std::string(attribute) + "=\"";
    if (const std::size_t at = attributes.find(start); at != std::string::npos)
        attributes.erase(at, attributes.find('"', at + start.size()) + 1 - at);
    attributes += start + escapeAttribute(text) + '"';
    return *this;
}

Draft& Draft::set(std::string_view attribute, double value) {
    return set(attribute, std::vector{value}, 1);
}

Draft& Draft::set(std::string_view attribute, const std::vector<double>& values, double factor) {
    std::string text;
    for (const double value : values) text += fmt::format("{}{:.14g}", text.empty() ? "" : " ", value * factor);
    return set(attribute, text);
}

void Draft::appendTo(std::string& xml, int depth) const {
    const std::string indent(2 * static_cast<std::size_t>(depth), ' ');
    xml += indent + '<' + tag + (name.empty() ? "" : " name=\"" + escapeAttribute(name) + '"') + attributes;
    xml += children.empty() ? "/>\n" : ">\n";
    for (const Draft& child : children) child.appendTo(xml, depth + 1);
    if (!children.empty()) xml += indent + "</" + tag + ">\n";
}

std::string pathFrom(int depth, std::string_view group, std::string_view id) {
    std::string path;
    for (int i = 0; i < depth; ++i) path += "../";
    return path + std::string(group) + '/' + escapeName(id);
}

InpImport::Entry& InpImport::Roll::add(const InpLine& line, std::string_view type, std::string_view className) {
    const std::string_view id = line.word(0, "name");
    if (id == "." || id == "..") line.refuse(fmt::format("'{}' cannot be a name, because paths use it", id));
    Entry& entry = entries.emplace_back(Entry{{"hydraulics." + std::string(className), std::string(id)}, &line, type});
    const auto [place, isNew] = byId.emplace(id, &entry);
    if (!isNew)
        line.refuse(fmt::format("there is another {} '{}', in line {}", what, id, place->second->line->lineNumber()));
    return entry;
}

InpImport::Entry& InpImport::Roll::named(const InpLine& line, std::size_t at) const {
    const auto found = byId.find(line.word(at, what));
    if (found != byId.end()) return *found->second;
    NearestName nearest(line[at]);
    for (const Entry& entry : entries) nearest.consider(entry.draft.name);
    line.refuse(fmt::format("there is no {} '{}'{}", what, line[at], nearest.hint()));
}

InpImport::InpImport(const std::string& file) : file_(file), text_(file) {
    readOptions();
    readTimes();
    readTables();
    readPoints();
    readDemands();
    for (const InpLine& line : take("PIPES")) readPipe(line);
    for (const InpLine& line : take("PUMPS")) readPump(line);
    for (const InpLine& line : take("VALVES")) readValve(line);
    for (const InpLine& line : take("STATUS")) readStatus(line);
    for (const InpLine& line : take("CONTROLS")) readControl(line);
    readRules();
    readEnergy();
    readMap();
    for (const auto& [name, lines] : text_.sections) {
        if (std::ranges::find(taken_, name) != taken_.end()) continue;
        for (const InpLine& line : lines) keep(name, line);
    }
}

std::vector<InpLine>& InpImport::take(const std::string& section) {
    taken_.push_back(section);
    return text_.sections[section];
}

void InpImport::readOptions() {
    const std::vector<InpLine>& lines = take("OPTIONS");
    std::size_t flowUnit = 1;
    bool inKilopascals = false;
    for (const InpLine& line : lines) {
        if (line.says(0, "UNIT")) flowUnit = line.says(1, "SI") ? 5 : line.choose(1, "flow unit", flowUnitNames);
        if (line.says(0, "PRES") && !line.says(1, "EXP"))
            inKilopascals =
                line.choose(1, "pressure unit", std::array<std::string_view, 3>{"KPA", "PSI", "METERS"}) == 0;
    }
    units_ = InpUnits(flowUnit, inKilopascals);
    network_.set("stepping", "epanet").set("flowUnits", flowUnitNames.at(flowUnit)).set("looseAccuracy", 0.001);
    network_.set("emitterBackflow", "true").set("requiredPressure", 0.1 * units_.pressure);
    for (const InpLine& line : lines) {
        if (!readOption(line)) keep("OPTIONS", line);
    }
}

bool InpImport::readOption(const InpLine& line) {
    if (line.says(0, "HEADL")) {
        const std::size_t law = line.choose(1, "head loss formula", inpFrictionWords);
        friction_ = static_cast<Friction>(law);
        network_.set("friction", std::array{"hazenWilliams", "darcyWeisbach", "chezyManning"}.at(law));
    } else if (line.says(0, "SPEC")) {
        weight_ = waterWeight * line.positive(2, "specific gravity");
        network_.set("specificGravity", weight_ / waterWeight);
    } else if (line.says(0, "VISC")) {
        const double value = line.positive(1, "viscosity");
        network_.set("viscosity", value * (value > 1e-3 ? waterViscosity : units_.length * units_.length));
    } else if (line.says(0, "TRIAL")) {
        network_.set("maxIterations", std::clamp(std::round(line.positive(1, "number of trials")), 200.0, 1e5));
    } else if (line.says(0, "ACCU")) {
        const double accuracy = line.positive(1, "accuracy");
        network_.set("looseAccuracy", accuracy);
    } else if (line.says(0, "UNBA")) {
        network_.set("goesOn", line.says(1, "CONT") ? "true" : "false");
    } else if (line.says(0, "PATT")) {
        defaultPattern_ = line[1].empty() ? defaultPattern_ : line[1];
    } else if (line.says(0, "DEMA") && line.says(1, "MODEL")) {
        network_.set("supply", line.choose(2, "demand model", std::array<std::string_view, 2>{"DDA", "PDA"}) == 0
                                   ? "demand"
                                   : "pressure");
    } else if (line.says(0, "DEMA")) {
        network_.set("demandFactor", line.atLeastZero(2, "demand multiplier"));
    } else if (line.says(0, "EMIT") && line.says(1, "EXP")) {
        network_.set("emitterExponent", emitterExponent_ = line.positive(2, "emitter exponent"));
    } else if (line.says(0, "MINI")) {
        const double least = line.atLeastZero(2, "minimum pressure");
        network_.set("minPressure", least * units_.pressure);
        if (std::ranges::none_of(text_.sections["OPTIONS"], [](const InpLine& each) { return each.says(0, "REQ"); }))
            network_.set("requiredPressure", (least + 0.1) * units_.pressure);
    } else if (line.says(0, "REQ")) {
        network_.set("requiredPressure", line.atLeastZero(2, "required pressure") * units_.pressure);
    } else if (line.says(0, "PRES") && line.says(1, "EXP")) {
        network_.set("pressureExponent", line.positive(2, "pressure exponent"));
    } else {
        return line.says(0, "UNIT") || line.says(0, "PRES");
    }
    return true;
}

void InpImport::readTimes() {
    double step = 0;
    double patternStep = 0;
    double reportStep = 3600;
    double ruleStep = 0;
    for (const InpLine& line : take("TIMES")) {
        const std::size_t at = parseNumber(line[1].substr(0, line[1].find_first_of(":,"))) ? 1 : 2;
        const auto time = [&] { return line.time(at, lowerCase(line[0])); };
        if (line.says(0, "DURA")) {
            duration_ = time();
        } else if (line.says(0, "HYDR")) {
            step = time();
        } else if (line.says(0, "RULE")) {
            ruleStep = time();
        } else if (line.says(0, "PATT") && line.says(1, "TIME")) {
            patternStep = time();
        } else if (line.says(0, "PATT") && line.says(1, "STAR")) {
            network_.set("patternStart", time());
        } else if (line.says(0, "REPO") && line.says(1, "TIME")) {
            reportStep = time();
        } else if (line.says(0, "STAR")) {
            network_.set("startClock", std::fmod(time(), 86400));
        } else if (line.says(0, "QUAL") || line.says(0, "STAT") || line.says(0, "REPO") || line.says(0, "MINI")) {
            keep("TIMES", line);
        } else {
            line.refuse(fmt::format("'{}' is none of EPANET's times", line.text()));
        }
    }
    patternStep = patternStep > 0 ? patternStep : 3600;
    reportStep = reportStep > 0 ? reportStep : patternStep;
    step = std::min({step > 0 ? step : 3600, patternStep, reportStep});
    ruleStep = std::clamp(ruleStep > 0 ? ruleStep : std::floor(step / 10), 1.0, step);
    network_.set("maxStep", step)
        .set("patternStep", patternStep)
        .set("reportStep", reportStep)
        .set("ruleStep", ruleStep);
}

void InpImport::readTables() {
    for (const InpLine& line : take("PATTERNS")) {
        std::vector<double>& factors = patterns_[line.word(0, "name")];
        for (std::size_t i = 1; i < line.size(); ++i) factors.push_back(line.number(i, "factor"));
    }
    for (const InpLine& line : take("CURVES")) {
        Curve& curve = curves_[line[0]];
        const double x = line.number(1, "x value");
        if (!curve.empty() && x <= curve.x.back())
            line.refuse(fmt::format("the x values of the curve '{}' must rise", line[0]));
        curve.x.push_back(x);
        curve.y.push_back(line.number(2, "y value"));
    }
}

const Curve& InpImport::curveNamed(const InpLine& line, std::size_t at) const {
    const auto found = curves_.find(line.word(at, "curve"));
    if (found == curves_.end()) line.refuse(fmt::format("there is no curve '{}'", line[at]));
    return found->second;
}

void InpImport::setPattern(Draft& draft, const InpLine& line, std::size_t at, bool isDemand) const {
    const std::string_view name = line[at].empty() && isDemand ? defaultPattern_ : line[at];
    if (!line[at].empty() && !patterns_.contains(name)) line.refuse(fmt::format("there is no pattern '{}'", name));
    if (patterns_.contains(name)) draft.set("pattern", pathFrom(draft.name.empty() ? 2 : 1, "patterns", name));
}

void InpImport::readPoints() {
    for (const InpLine& line : take("JUNCTIONS"))
        points_.add(line, "JUNCTION", "Junction")
            .draft.set("elevation", line.numberOr(1, "elevation", 0) * units_.length);
    for (const char* section : {"RESERVOIRS", "TANKS"}) {
        for (const InpLine& line : take(section)) readTank(line);
    }
    if (std::ranges::all_of(points_.entries, [](const Entry& entry) { return entry.type == "JUNCTION"; })) {
        throw Error({file_}, points_.entries.empty()
                                 ? "it has no [JUNCTIONS], [RESERVOIRS] or [TANKS], so it is no EPANET network"
                                 : "it has no reservoir or tank, so nothing gives its water a head");
    }
}

void InpImport::readTank(const InpLine& line) {
    const double elevation = line.number(1, line.size() <= 3 ? "head" : "elevation") * units_.length;
    const bool hasCurve = !line[7].empty() && line[7] != "*";
    if (line.size() <= 3 || (line.atLeastZero(5, "diameter") == 0 && !hasCurve)) {
        Draft& reservoir = points_.add(line, "RESERVOIR", "Reservoir").draft;
        reservoir.set("level", elevation + (line.size() > 3 ? line.number(2, "initial level") * units_.length : 0));
        if (line.size() == 3) setPattern(reservoir, line, 2, false);
        return;
    }
    const double initial = line.atLeastZero(2, "initial level");
    const double least = line.atLeastZero(3, "minimum level");
    const double most = line.atLeastZero(4, "maximum level");
    if (least > initial || initial > most)
        line.refuse("the initial level must lie between the minimum and the maximum");
    Draft& tank = points_.add(line, "TANK", "Tank").draft.set("elevation", elevation);
    tank.set("startLevel", initial * units_.length)
        .set("minLevel", least * units_.length)
        .set("maxLevel", most * units_.length);
    if (line.number(5, "diameter") > 0) tank.set("diameter", line.number(5, "diameter") * units_.length);
    if (line.size() > 6 && line.atLeastZero(6, "minimum volume") > 0)
        tank.set("minVolume", line.number(6, "") * units_.volume());
    if (line.size() > 8 && line.choose(8, "overflow", std::array<std::string_view, 2>{"NO", "YES"}) == 1)
        tank.set("overflows", "true");
    if (!hasCurve) return;
    const Curve& curve = curveNamed(line, 7);
    if (curve.x.front() > least || curve.x.back() < most ||
        std::ranges::adjacent_find(curve.y, std::greater_equal()) != curve.y.end())
        line.refuse(fmt::format("the volumes of '{}' must rise, from the minimum level to the maximum", line[7]));
    tank.set("curveLevel", curve.x, units_.length).set("curveVolume", curve.y, units_.volume());
}

void InpImport::readDemands() {
    const auto setDemand = [this](Draft& draft, const InpLine& line, std::size_t at) {
        const double demand = line.numberOr(at, "demand", 0);
        if (demand != 0) draft.set("demand", demand * units_.flow);
        setPattern(draft, line, at + 1, demand != 0);
    };
    for (const InpLine& line : take("DEMANDS")) {
        line.word(1, "demand");
        if (line.says(0, "MULTIPLY") && !points_.byId.contains(line[0])) {
            network_.set("demandFactor", line.positive(1, "demand multiplier"));
        } else if (Entry& point = points_.named(line, 0); point.type == "JUNCTION") {
            // The first one stands instead of that in [JUNCTIONS].
            const bool isFirst = !std::exchange(point.hasListedDemand, true);
            setDemand(isFirst ? point.draft : point.draft.children.emplace_back(Draft{"hydraulics.Demand"}), line, 1);
        }
    }
    for (Entry& point : points_.entries) {
        if (point.type == "JUNCTION" && !point.hasListedDemand) setDemand(point.draft, *point.line, 2);
    }
    for (const InpLine& line : take("EMITTERS")) {
        const double emitter = line.atLeastZero(1, "emitter coefficient") * units_.emitter(emitterExponent_, weight_);
        if (Entry& point = points_.named(line, 0); point.type == "JUNCTION") point.draft.set("emitter", emitter);
    }
}

InpImport::Entry& InpImport::addLink(const InpLine& line, std::string_view type, std::string_view className) {
    if (&points_.named(line, 1) == &points_.named(line, 2))
        line.refuse(fmt::format("'{}' starts and ends at '{}'", line[0], line[1]));
    return links_.add(line, type, className);
}

void InpImport::readPipe(const InpLine& line) {
    static constexpr std::array<std::string_view, 3> statuses{"OPEN", "CLOSED", "CV"};
    const std::size_t statusAt = line.size() == 7 && line.find(6, statuses) ? 6 : 7;
    const std::size_t status = statusAt < line.size() ? line.choose(statusAt, "status", statuses) : 0;
    Draft& pipe = addLink(line, status == 2 ? "CV" : "PIPE", "Pipe").draft;
    pipe.set("length", line.positive(3, "length") * units_.length);
    const double diameter = line.positive(4, "diameter") * units_.bore;
    const bool isHeight = friction_ == Friction::DarcyWeisbach;
    const double roughness =
        (isHeight ? line.atLeastZero(5, "roughness") : line.positive(5, "roughness")) * units_.roughness(friction_);
    if (isHeight && roughness >= diameter)
        line.refuse("its roughness is no less than its diameter; D-W takes a height, not a C factor");
    pipe.set("diameter", diameter).set("roughness", std::max(roughness, 1e-12));
    if (statusAt == 7 && line.size() > 6 && line.atLeastZero(6, "minor loss") > 0)
        pipe.set("minorLoss", line.number(6, ""));
    if (status != 0) pipe.set(status == 2 ? "checkValve" : "closed", "true");
}

void InpImport::readPump(const InpLine& line) {
    Draft& pump = addLink(line, "PUMP", "Pump").draft;
    int laws = 0;
    for (std::size_t at = 3; at < line.size(); at += 2) {
        const std::size_t keyword =
            line.choose(at, "keyword", std::array<std::string_view, 4>{"HEAD", "POWER", "SPEED", "PATTERN"});
        laws += keyword <= 1 ? 1 : 0;
        line.word(at + 1, "value");
        if (keyword == 1) pump.set("waterPower", line.positive(at + 1, "power") * units_.work * weight_);
        if (keyword == 2) pump.set("speed", line.atLeastZero(at + 1, "speed"));
        if (keyword == 3) setPattern(pump, line, at + 1, false);
        if (keyword != 0) continue;
        const Curve& curve = curveNamed(line, at + 1);
        try {
            (void)PumpLaw(curve);
        } catch (const Error& error) {
            line.refuse(fmt::format("the curve '{}': {}", line[at + 1], error.what()));
        }
        pump.set("curveFlow", curve.x, units_.flow).set("curveHead", curve.y, units_.length);
    }
    if (laws != 1) line.refuse("a pump needs either HEAD and a curve, or POWER and a number");
}

void InpImport::readValve(const InpLine& line) {
    static constexpr std::array<std::string_view, 6> types{"PRV", "PSV", "PBV", "FCV", "TCV", "GPV"};
    const std::string_view type = types.at(line.choose(4, "valve type", types));
    Draft& valve = addLink(line, type, type.front() + lowerCase(type.substr(1))).draft;
    valve.set("diameter", line.positive(3, "diameter") * units_.bore);
    if (line.size() > 6 && line.atLeastZero(6, "minor loss") > 0) valve.set("minorLoss", line.number(6, ""));
    if ((type == "PRV" || type == "PSV") && points_.named(line, type == "PRV" ? 2 : 1).type != "JUNCTION")
        line.refuse(fmt::format("a {} cannot hold the pressure of a tank or reservoir; put a pipe between them", type));
    if (type != "GPV") {
        valve.set("setting", line.number(5, "setting") * units_.setting(type));
        return;
    }
    const Curve& curve = curveNamed(line, 5);
    if (curve.x.size() < 2) line.refuse(fmt::format("the curve '{}' needs at least two points", line[5]));
    valve.set("curveFlow", curve.x, units_.flow).set("curveLoss", curve.y, units_.length);
}

void InpImport::readEnergy() {
    for (const InpLine& line : take("ENERGY")) {
        if (line.says(0, "GLOB") && line.says(1, "EFFI")) {
            network_.set("pumpEfficiency", std::min(line.positive(2, "efficiency") / 100, 1.0));
        } else if (line.says(0, "PUMP") && line.says(2, "EFFI")) {
            Entry& pump = links_.named(line, 1);
            if (pump.type != "PUMP") line.refuse(fmt::format("'{}' is no pump", line[1]));
            Curve curve = curveNamed(line, 3);
            for (double& percent : curve.y) percent = std::clamp(percent, 0.0, 100.0);
            pump.draft.set("efficiencyFlow", curve.x, units_.flow).set("efficiency", curve.y, 0.01);
        } else {
            keep("ENERGY", line);
        }
    }
}

/// Editors leave the places of deleted parts behind, and EPANET passes over those.
void InpImport::readMap() {
    for (const InpLine& line : take("COORDINATES")) {
        const std::vector place{line.number(1, "x coordinate"), line.number(2, "y coordinate")};
        if (points_.byId.contains(line[0])) points_.named(line, 0).draft.set("mapAt", place, 1);
    }
    for (const InpLine& line : take("VERTICES")) {
        const std::array place{line.number(1, "x coordinate"), line.number(2, "y coordinate")};
        if (links_.byId.contains(line[0])) std::ranges::copy(place, std::back_inserter(links_.named(line, 0).vertices));
    }
    for (Entry& link : links_.entries) {
        if (!link.vertices.empty()) link.draft.set("vertices", link.vertices, 1);
    }
}

std::string InpImport::model() const {
    std::string xml =
        fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Model format=\"1\" name=\"{}\" stop=\"{} s\">\n",
                    escapeAttribute(std::filesystem::path(file_).stem().string()), formatNumber(duration_));
    network_.appendTo(xml, 1);
    for (const auto& [group, roll] : {std::pair("nodes", &points_), std::pair("links", &links_)}) {
        xml += fmt::format("  <Node name=\"{}\">\n", group);
        for (const Entry& entry : roll->entries) entry.draft.appendTo(xml, 2);
        xml += "  </Node>\n";
    }
    for (const Entry& link : links_.entries) {
        for (const auto& [end, at] : {std::pair("inlet", 1), std::pair("outlet", 2)}) {
            xml += fmt::format("  <Connector from=\"links/{}:{}\" to=\"nodes/{}:port\"/>\n",
                               escapeAttribute(escapeName(link.draft.name)), end,
                               escapeAttribute(escapeName((*link.line)[at])));
        }
    }
    Draft patterns{"Node", "patterns"};
    for (const auto& [name, factors] : patterns_) {
        patterns.children.emplace_back(Draft{"hydraulics.Pattern", std::string(name)})
            .set("factors", factors.empty() ? std::vector{1.0} : factors, 1);
    }
    if (!patterns_.empty()) patterns.appendTo(xml, 1);
    if (!controls_.empty()) Draft{"Node", "controls", "", controls_}.appendTo(xml, 1);
    std::string kept;
    for (const auto& [section, lines] : kept_) kept += fmt::format("[{}]\n{}", section, lines);
    std::ranges::replace_if(kept, [](char c) { return c >= 0 && c < ' ' && c != '\n'; }, ' ');
    if (!kept.empty()) Draft{"hydraulics.KeptSections", "kept"}.set("text", kept).appendTo(xml, 1);
    return xml + fmt::format("  <Recorder select=\"nodes/*:head{}\"/>\n</Model>\n",
                             links_.entries.empty() ? "" : " links/*:flow links/*:open");
}

std::string importInp(const std::string& file) {
    return InpImport(file).model();
}

}  // namespace vtb::hydraulics
