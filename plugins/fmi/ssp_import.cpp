// Turns an SSP system structure into the text of a model.
#include "ssp_files.hpp"

#include <vtb/files.hpp>
#include <vtb/path.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <list>

namespace vtb::fmi {
namespace {

/// A system or a component.
struct Item {
    std::string name;
    const SspFile* file = nullptr;
    const Element* element = nullptr;
    Item* parent = nullptr;
    std::list<Item> children;
    std::map<std::string, Item*> childNamed;
    const ModelDescription* fmu = nullptr;  // null for a system
    std::string fmuPath;
    std::map<std::string, const Element*> connectors;
    std::map<std::string, SspValue> values;
};

/// A connector of an item.
struct End {
    Item* item = nullptr;
    std::string name;

    bool operator<(const End& other) const { return std::tie(item, name) < std::tie(other.item, other.name); }
    const Variable* variable() const { return item->fmu != nullptr ? item->fmu->find(name) : nullptr; }
    const Element* connector() const { return item->connectors.contains(name) ? item->connectors.at(name) : nullptr; }
    std::string kind() const { return variable() != nullptr ? variable()->causality : textOf(connector(), "kind"); }
    bool isParameter() const { return kind() == "parameter" || kind() == "structuralParameter"; }
    bool isDifference() const { return variable() != nullptr && variable()->format.difference; }
    std::string label() const { return item->name + "." + name; }
    /// The element that gives the connector's type.
    const Element* typed() const {
        for (const Element* child : childrenOf(connector())) {
            if (tagOf(child) != "Annotations" && tagOf(child) != "ConnectorGeometry" && tagOf(child) != "Dimension")
                return child;
        }
        return nullptr;
    }
};

struct Connection {
    const Item* system;
    const Element* element;
    End from;
    End to;
};

std::string attribute(std::string_view name, std::string_view value) {
    return fmt::format(" {}=\"{}\"", name, escapeAttribute(value));
}

/// As fmi.Fmu names a variable's member.
std::string memberName(const std::string& variable) {
    constexpr auto taken = std::to_array<std::string_view>({"name", "uuid", "classVersion", "period", "file"});
    return (std::find(taken.begin(), taken.end(), variable) != taken.end() ? "var." : "") + variable;
}

/// A step size that a tool has left in its annotations; 0 if none has.
double annotatedStep(const Element* element) {
    for (const Element* child : childrenOf(element)) {
        const double step =
            parseNumber(textOf(child, "baseStepSize", textOf(child, "stepSize"))).value_or(annotatedStep(child));
        if (step > 0) return step;
    }
    return 0;
}

class SspImport {
public:
    SspImport(const std::string& file, std::string name) : files_(file), name_(std::move(name)) {}

    std::string text() {
        const SspFile& main = files_.main();
        const Element* const experiment = childOf(main.root(), "DefaultExperiment");
        start_ = main.number(experiment, "startTime", 0);
        const double stop = main.number(experiment, "stopTime", start_);
        Item root{textOf(main.root(), "name", "system"), &main, systemIn(main)};
        period_ = periodOf(std::max(annotatedStep(childOf(experiment, "Annotations")),
                                    annotatedStep(childOf(root.element, "Annotations"))));
        read(root, 0);
        passParameters(root);
        out_ = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Model format=\"1\"" + attribute("name", root.name) +
               attribute("stop", toString(fromSeconds(stop > start_ ? stop - start_ : 1))) + ">\n";
        writeSystem(root, "  ");
        return out_ + "</Model>\n";
    }

private:
    static const Element* systemIn(const SspFile& file) {
        const Element* const system = childOf(file.root(), "System");
        if (system == nullptr) throw file.error(file.root(), "this is not an SSP system structure: it has no System");
        const std::string version = textOf(file.root(), "version");
        if (parseNumber(version).value_or(1) >= 3)
            throw file.error(file.root(), fmt::format("this is SSP {}, and vtb reads SSP 1 and 2", version));
        return system;
    }

    /// Runs `action`, and blames that element for an error that has no place yet.
    template <class Action>
    static void at(const SspFile& file, const Element* element, const std::string& subject, Action action) {
        try {
            action();
        } catch (const Error& error) {
            if (!error.location().file.empty()) throw;
            throw file.error(element, subject + ": " + error.message());
        }
    }

    void read(Item& item, int depth) {
        constexpr int deepest = 100;
        constexpr std::size_t mostItems = 100'000;
        const SspFile& file = *item.file;
        const Element* const element = item.element;
        if (depth > deepest)
            throw file.error(element, fmt::format("systems nest more than {} deep; does a file name itself?", deepest));
        if (++items_ > mostItems)
            throw file.error(element, fmt::format("the package has more than {} systems and components", mostItems));
        const std::string type = textOf(element, "type", "application/x-fmu-sharedlibrary");
        for (const Element* each : childrenOf(childOf(element, "Connectors"), "Connector"))
            item.connectors[textOf(each, "name")] = each;
        if (tagOf(element) == "System") {
            for (const Element* child : childrenOf(childOf(element, "Elements")))
                read(item.children.emplace_back(Item{textOf(child, "name"), &file, child, &item}), depth + 1);
            for (Item& child : item.children) item.childNamed[child.name] = &child;
            for (const Element* each : childrenOf(childOf(element, "Connections"), "Connection"))
                readConnection(item, each);
        } else if (tagOf(element) == "Component" && type == "application/x-ssp-definition") {
            item.file = &files_.open(files_.locate(file, element));
            item.element = systemIn(*item.file);
            read(item, depth + 1);
        } else if (tagOf(element) == "Component" && type == "application/x-fmu-sharedlibrary") {
            item.fmuPath = files_.locate(file, element);
            if (!fmus_.contains(item.fmuPath)) fmus_.emplace(item.fmuPath, files_.describeFmu(item.fmuPath));
            item.fmu = &fmus_.at(item.fmuPath);
        } else {
            throw file.error(element,
                             fmt::format("'{}' is a {}, which is not supported; vtb runs FMUs and systems", item.name,
                                         tagOf(element) == "Component" ? "component of the type " + type
                                                                       : std::string(tagOf(element))));
        }
        // After those of its children, so that outer values win.
        for (const Element* binding : childrenOf(childOf(element, "ParameterBindings"), "ParameterBinding")) {
            for (const SspAssignment& each : readBinding(files_, file, binding))
                at(file, binding, each.name, [&] { bind(item, each.name, each); });
        }
    }

    static End endOf(Item& system, const Element* connection, const std::string& side) {
        const std::string owner = textOf(connection, side + "Element");
        if (!owner.empty() && !system.childNamed.contains(owner)) {
            NearestName nearest(owner);
            for (const Item& child : system.children) nearest.consider(child.name);
            throw system.file->error(connection, fmt::format("there is no element '{}'{}", owner, nearest.hint()));
        }
        End end{owner.empty() ? &system : system.childNamed.at(owner), textOf(connection, side + "Connector")};
        if (connection->attribute(side + "Indices"))
            throw system.file->error(connection, "connections of single array elements are not supported");
        if (end.item->fmu != nullptr ? end.variable() != nullptr : end.connector() != nullptr) return end;
        NearestName meant(end.name);
        for (const auto& [name, connector] : end.item->connectors) {
            if (end.item->fmu == nullptr) meant.consider(name);
        }
        for (std::size_t i = 0; end.item->fmu != nullptr && i < end.item->fmu->variables.size(); ++i)
            meant.consider(end.item->fmu->variables[i].name);
        throw system.file->error(
            connection, fmt::format("'{}' has no {} '{}'{}", end.item->name,
                                    end.item->fmu != nullptr ? "variable" : "connector", end.name, meant.hint()));
    }

    // Start and end say nothing of the direction.
    void readConnection(Item& system, const Element* element) {
        Connection connection{&system, element, endOf(system, element, "start"), endOf(system, element, "end")};
        const auto gives = [&](const End& end) {
            return (end.kind() == "input" || end.isParameter()) == (end.item == &system);
        };
        if (!gives(connection.from)) std::swap(connection.from, connection.to);
        const auto refuse = [&](const char* reason) {
            return system.file->error(
                element, fmt::format("cannot connect {} ({}) to {} ({}): {}", connection.from.label(),
                                     connection.from.kind(), connection.to.label(), connection.to.kind(), reason));
        };
        if (!gives(connection.from) || gives(connection.to))
            throw refuse("one must give a value and the other take it");
        if (connection.to.isParameter() && !connection.from.isParameter())
            throw refuse("only a system's parameter can give a parameter its value");
        if (!sources_.emplace(connection.to, connection.from).second) throw refuse("the second is connected already");
        connections_[&system].push_back(std::move(connection));
    }

    /// The standard wants a name that matches nothing ignored: one set may serve many systems.
    void bind(Item& item, const std::string& name, const SspAssignment& assignment) {
        const End end{&item, name};
        if (item.fmu != nullptr ? end.variable() != nullptr : end.connector() != nullptr)
            item.values[name] =
                assignment.value.transformed(assignment.transformation, unitOf(end), end.isDifference());
        for (std::size_t dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
            const auto child = item.childNamed.find(name.substr(0, dot));
            if (child != item.childNamed.end()) bind(*child->second, name.substr(dot + 1), assignment);
        }
    }

    void passParameters(Item& system) {
        for (const Connection& each : connections_[&system]) {
            if (!each.from.isParameter() || !system.values.contains(each.from.name)) continue;
            at(*system.file, each.element, each.to.label(), [&] {
                each.to.item->values[each.to.name] =
                    system.values.at(each.from.name)
                        .transformed({*system.file, each.element}, unitOf(each.to), each.to.isDifference());
            });
        }
        for (Item& child : system.children) passParameters(child);
    }

    /// The first end for which `says` holds, going against the flow through the connectors of systems.
    template <class Says>
    End upstream(End end, Says says) const {
        for (std::size_t hops = 0;
             !says(end) && end.item->fmu == nullptr && sources_.contains(end) && hops < sources_.size(); ++hops)
            end = sources_.at(end);
        return end;
    }

    /// As the system structure sees it, which may differ from the FMU.
    Unit unitOf(const End& given) const {
        const End end = upstream(given, [](const End& each) { return !textOf(each.typed(), "unit").empty(); });
        Unit declared = end.item->file->units.find(textOf(end.typed(), "unit"));
        const bool own = end.variable() != nullptr &&
                         (declared.empty() || (!declared.definition() && !end.variable()->format.unit.empty()));
        return own ? end.variable()->format.unit : declared;
    }

    /// As the model sees it. A system's connector has only a unit that means the same there.
    Unit modelUnitOf(const End& end) const {
        if (end.variable() != nullptr) return end.variable()->format.unit;
        const Unit declared = unitOf(end);
        const Unit known(declared.symbol());
        return !known.empty() && known.definition() && known.convertsTo(declared) &&
                       known.conversionTo(declared).isIdentity()
                   ? known
                   : Unit();
    }

    /// The attributes of a junction for that end's values.
    std::string typeAttributes(const End& given) const {
        const End end = upstream(given, [](const End&) { return false; });
        const End declaring = end.variable() != nullptr || end.typed() != nullptr ? end : given;
        const std::string type =
            end.variable() != nullptr ? end.variable()->type : std::string(tagOf(declaring.typed()));
        const bool isArray = end.variable() != nullptr ? !end.variable()->dimensions.empty()
                                                       : childOf(end.connector(), "Dimension") != nullptr;
        std::string name;
        if (type.find("Int") != std::string::npos || type == "Enumeration") name = "integer";
        if (type == "Boolean") name = "boolean";
        if (type == "String" || type == "Binary") name = type == "String" ? "text" : "bytes";
        return (name.empty() ? "" : attribute("type", name)) + (isArray ? attribute("array", "true") : "");
    }

    /// The number of an enumeration's item; anything else as it is.
    std::string itemValue(const End& given, const std::string& text) const {
        const End end = upstream(given, [](const End& each) { return tagOf(each.typed()) == "Enumeration"; });
        for (std::size_t i = 0; end.variable() != nullptr && i < end.variable()->format.choices.size(); ++i) {
            const Choice& choice = end.variable()->format.choices[i];
            if (choice.name == text) return std::to_string(choice.value);
        }
        for (const Element* type : childrenOf(childOf(end.item->file->root(), "Enumerations"))) {
            for (const Element* item : childrenOf(type, "Item")) {
                if (textOf(type, "name") == textOf(end.typed(), "name") && textOf(item, "name") == text)
                    return textOf(item, "value");
            }
        }
        return text;
    }

    std::string valueText(const End& end) const {
        SspValue value = end.item->values.at(end.name).transformed(
            {}, end.variable() != nullptr ? modelUnitOf(end) : Unit(), end.isDifference());
        for (std::string& element : value.elements) element = itemValue(end, element);
        return join(value.elements, value.isReal ? " " : "; ");
    }

    static std::string junctionName(const std::string& connector) { return "connector." + connector; }

    static std::string pathOf(const End& end, const Item& system, const char* side) {
        const std::string owner = end.item == &system ? "" : escapeName(end.item->name);
        if (end.item->fmu != nullptr) return owner + ":" + memberName(end.name);
        return (owner.empty() ? "" : owner + "/") + escapeName(junctionName(end.name)) + ":" + side;
    }

    void writeComponent(Item& item, const std::string& indent) {
        out_ += indent + "<fmi.Fmu" + attribute("name", item.name);
        out_ += files_.isArchive() ? attribute("file", name_) + attribute("fmi.entry", item.fmuPath)
                                   : attribute("file", besideFile(item.fmuPath, name_));
        const std::string implementation = textOf(item.element, "implementation", "any");
        if (implementation != "any") out_ += attribute("fmi.interface", implementation);
        if (period_) out_ += attribute("period", toString(period_));
        if (start_ != 0) out_ += attribute("fmi.startTime", formatNumber(start_) + " s");
        std::string sets;
        for (const auto& [name, value] : item.values) {
            const End end{&item, name};
            const bool driven = sources_.contains(end) && !sources_.at(end).isParameter();
            if (!driven)
                sets += indent + "  <Set" + attribute("path", ":" + memberName(name)) +
                        attribute("value", valueText(end)) + "/>\n";
        }
        out_ += sets.empty() ? "/>\n" : ">\n" + sets + indent + "</fmi.Fmu>\n";
    }

    void writeConnection(const Connection& connection, const std::string& indent) {
        const auto& [system, element, from, to] = connection;
        const Transformation transformation(*system->file, element);
        const bool difference = from.isDifference() || to.isDifference();
        const Transformation plain;
        const auto own = [&](const End& end) { return end.variable() != nullptr ? modelUnitOf(end) : unitOf(end); };
        const Conversion out = plain.between(own(from), unitOf(from), difference);
        const Conversion across = transformation.between(unitOf(from), unitOf(to), difference);
        const Conversion in = plain.between(unitOf(to), own(to), difference);
        const Conversion whole{out.scale * across.scale * in.scale, in(across(out.offset))};
        const auto connect = [&](const std::string& source, const std::string& target) {
            out_ += indent + "<Connector" + attribute("from", source) + attribute("to", target) + "/>\n";
        };
        if (transformation.mapping.empty() && transformation.convertsUnits) {
            const Conversion usual = plain.between(modelUnitOf(from), modelUnitOf(to), difference);
            if (usual.scale == whole.scale && usual.offset == whole.offset)
                return connect(pathOf(from, *system, "out"), pathOf(to, *system, "in"));
        }
        const std::string name = "into." + (to.item == system ? to.name : to.label());
        std::vector<std::string> pairs;
        pairs.reserve(transformation.mapping.size());
        for (const auto& [source, target] : transformation.mapping)
            pairs.push_back(itemValue(from, source) + " " + itemValue(to, target));
        const bool scalesInteger = !whole.isIdentity() && typeAttributes(from) == attribute("type", "integer");
        out_ += indent + "<fmi.Junction" + attribute("name", name) + (scalesInteger ? "" : typeAttributes(from));
        if (whole.scale != 1) out_ += attribute("factor", formatNumber(whole.scale));
        if (whole.offset != 0) out_ += attribute("offset", formatNumber(whole.offset));
        out_ += (pairs.empty() ? "" : attribute("map", join(pairs, " "))) + "/>\n";
        connect(pathOf(from, *system, "out"), escapeName(name) + ":in");
        connect(escapeName(name) + ":out", pathOf(to, *system, "in"));
    }

    void writeSystem(Item& system, const std::string& indent) {
        for (const auto& [name, connector] : system.connectors) {
            const End end{&system, name};
            if (end.isParameter()) continue;
            const bool driven = sources_.contains(end) && !sources_.at(end).isParameter();
            out_ += indent + "<fmi.Junction" + attribute("name", junctionName(name)) + typeAttributes(end);
            if (!modelUnitOf(end).empty()) out_ += attribute("unit", modelUnitOf(end).symbol());
            if (!driven && system.values.contains(name)) out_ += attribute("in", valueText(end));
            out_ += "/>\n" + indent + "<Port" + attribute("name", name) +
                    attribute("of", pathOf(end, system, end.kind() == "input" ? "in" : "out")) + "/>\n";
        }
        for (Item& child : system.children) {
            if (child.fmu != nullptr) {
                at(*child.file, child.element, child.name, [&] { writeComponent(child, indent); });
                continue;
            }
            out_ += indent + "<Node" + attribute("name", child.name) + ">\n";
            writeSystem(child, indent + "  ");
            out_ += indent + "</Node>\n";
        }
        for (const Connection& each : connections_[&system]) {
            if (each.from.isParameter()) continue;
            at(*system.file, each.element, fmt::format("cannot connect {} to {}", each.from.label(), each.to.label()),
               [&] { writeConnection(each, indent); });
        }
    }

    SspFiles files_;
    std::string name_;
    std::map<std::string, ModelDescription> fmus_;
    std::map<const Item*, std::vector<Connection>> connections_;
    std::map<End, End> sources_;
    std::size_t items_ = 0;
    double start_ = 0;
    Period period_;
    std::string out_;
};

}  // namespace

std::string importSsp(const Importer::Job& job) {
    return SspImport(job.file, job.name).text();
}

}  // namespace vtb::fmi
