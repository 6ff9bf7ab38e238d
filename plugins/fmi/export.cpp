#include "export.hpp"

#include <vtb/archive.hpp>
#include <vtb/component.hpp>
#include <vtb/digest.hpp>
#include <vtb/files.hpp>
#include <vtb/plugins.hpp>
#include <vtb/text.hpp>
#include <vtb/version.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <set>

namespace vtb::fmi {
namespace {

/// A variable of the FMU. Its value reference is its place in the list.
struct Offer {
    std::string name;
    std::string causality;
    std::vector<Property*> properties;  // several for inputs that share a Port

    const Member& member() const { return properties.front()->member(); }
};

std::string xmlAttribute(std::string_view name, std::string_view value) {
    return fmt::format(" {}=\"{}\"", name, escapeAttribute(value));
}

/// Empty for a type that FMI 2 lacks.
std::string_view fmiTypeOf(const Member& member) {
    switch (member.type().kind) {
        case Kind::Real:
        case Kind::Time: return "Real";
        case Kind::Integer:
        case Kind::Enumeration: return "Integer";
        case Kind::Boolean: return "Boolean";
        case Kind::Text: return "String";
        default: return {};
    }
}

std::string dottedName(const Property& property) {
    std::string name = property.member().name;
    for (const Node* node = &property.owner(); node->parent() != nullptr; node = node->parent())
        name.insert(0, node->name() + ".");
    return name;
}

class FmuWriter {
public:
    explicit FmuWriter(const Exporter::Job& job) : job_(job), root_(job.database.root()) {
        for (const char c : std::filesystem::path(job.file).stem().string())
            identifier_ += isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ? c : '_';
        if (identifier_.empty() || isDigit(identifier_.front())) identifier_.insert(0, "_");
    }

    Diagnostics write() {
        for (Node* node = &root_; node != nullptr; node = node->nextUnder(root_)) nodes_.push_back(node);
        offerPorts();
        offerParameters();
        const std::string model = addModelFiles();
        addRuntime();
        Digest guid;
        for (const auto& [name, bytes] : entries_) guid.add(name).add(bytes);
        const std::string token = fmt::format("{{vtb-{:016x}}}", guid.value());
        entries_["resources/interface.xml"] = interface(model, token);
        std::vector<ArchiveEntry> entries{{"modelDescription.xml", description(token)}};
        for (auto& [name, bytes] : entries_) entries.push_back({name, std::move(bytes)});
        writeArchive(job_.file, entries);
        return std::move(warnings_);
    }

private:
    void offer(std::string name, const char* causality, std::vector<Property*> properties) {
        while (!names_.insert(name).second) name += '_';
        offers_.push_back({std::move(name), causality, std::move(properties)});
    }

    void offerPort(const std::string& name, const std::vector<MemberRef>& members) {
        const Member* const first = members.empty() ? nullptr : members.front().member;
        const char* reason = nullptr;
        if (first == nullptr || !first->isProperty()) {
            reason = "it is not a signal";
        } else if (fmiTypeOf(*first).empty()) {
            reason = "FMI 2.0 lacks its type";
        } else if (members.front().property().isDriven()) {
            reason = "it is connected";
        }
        if (reason != nullptr) {
            warnings_.push_back(
                {Severity::Warning, {job_.file}, fmt::format("the port '{}' is left out: {}", name, reason)});
            return;
        }
        std::vector<Property*> properties;
        properties.reserve(members.size());
        for (const MemberRef& each : members) properties.push_back(&each.property());
        offer(name, first->role == Role::Input ? "input" : "output", std::move(properties));
    }

    /// The model's own Ports; if it has none, every output and every free input.
    void offerPorts() {
        bool any = false;
        for (Node* child : root_.children()) {
            const auto* const port = dynamic_cast<Port*>(child);
            if (port != nullptr) offerPort(port->name(), port->targets());
            any = any || port != nullptr;
        }
        for (Node* node : nodes_) {
            for (const Member& member : node->classInfo().members()) {
                const bool isFree =
                    member.role == Role::Output || (member.role == Role::Input && !node->property(member).isDriven());
                if (!any && isFree && !member.hidden) offerPort(dottedName(node->property(member)), {{node, &member}});
            }
        }
    }

    void offerParameters() {
        std::vector<Property*> candidates;
        std::vector<Override> trials;
        for (Node* node : nodes_) {
            for (const Member& member : node->classInfo().members()) {
                if (member.role != Role::Parameter || member.shaping || member.hidden ||
                    member.name.starts_with("fmi."))
                    continue;
                if (node->classInfo().isObserver() || !member.type().isNumber() ||
                    (node == &root_ && member.name != "seed"))
                    continue;
                const Value value = node->property(member).get();
                const double number = value.as<double>();
                const bool fits = fmiTypeOf(member) == "Real" ? std::isfinite(number) : std::abs(number) < 0x1p31;
                if (!fits || (value.kind() == Kind::Time && value.as<Time>() == Time::never())) continue;
                candidates.push_back(&node->property(member));
                trials.push_back({candidates.back()->path(), member.format.format(value), candidates.back()->path()});
            }
        }
        // Those of nodes that other nodes make cannot be given from outside.
        std::set<std::string> refused;
        for (const Diagnostic& found : buildModel(job_.plugins, job_.document, trials).diagnostics)
            refused.insert(found.location.file);
        for (Property* each : candidates) {
            if (!refused.contains(each->path())) offer(dottedName(*each), "parameter", {each});
        }
    }

    static bool isInside(const std::filesystem::path& file, const std::filesystem::path& folder) {
        return !file.lexically_relative(folder).string().starts_with("../");
    }

    /// The files keep their places relative to each other. Returns the model's.
    std::string addModelFiles() {
        namespace fs = std::filesystem;
        const auto normal = [](const fs::path& path) { return fs::absolute(path).lexically_normal(); };
        const fs::path model = normal(job_.document.file());
        std::set<fs::path> files;
        std::string texts = job_.document.text();
        for (Node* node : nodes_) {
            for (const Member& member : node->classInfo().members()) {
                const Value file = member.textUse == TextUse::InputFile ? node->property(member).get() : Value("");
                if (file.as<std::string>().empty() || !files.insert(normal(file.as<std::string>())).second) continue;
                if (extensionOf(file.as<std::string>()) == ".xml") texts += readFile(file.as<std::string>());
            }
        }
        fs::path top = model.parent_path();
        std::map<fs::path, fs::path> inLibrary;
        for (const fs::path& file : files) {
            if (texts.find('"' + escapeAttribute(file.string()) + '"') != std::string::npos)
                throw Error(
                    {job_.document.file()},
                    fmt::format("names {} by an absolute path, which would not travel with the FMU; make it relative",
                                file.string()));
            for (const std::string& folder : libraryPath()) {
                if (isInside(file, normal(folder)) && !isInside(model, normal(folder)))
                    inLibrary.emplace(file, file.lexically_relative(normal(folder)));
            }
            while (!inLibrary.contains(file) && !isInside(file, top)) top = top.parent_path();
        }
        const auto entryOf = [&](const fs::path& file) {
            return "resources/model/" + file.lexically_relative(top).string();
        };
        for (const fs::path& file : files) {
            const std::string bytes = readFile(file.string());
            if (isInside(file, top)) entries_[entryOf(file)] = bytes;
            if (!inLibrary.contains(file)) continue;
            // Also beside the model, for a process that has loaded vtb from elsewhere already.
            entries_.try_emplace(entryOf(model.parent_path() / inLibrary.at(file)), bytes);
            entries_["resources/vtb/share/vtb/" + inLibrary.at(file).string()] = bytes;
        }
        const std::string own = entryOf(model) + (extensionOf(model.string()) == ".xml" ? "" : ".xml");
        entries_[own] = "\xEF\xBB\xBF" + job_.document.text();  // the mark outranks what its declaration says
        return own.substr(own.find('/') + 1);
    }

    void addRuntime() {
        namespace fs = std::filesystem;
#if defined(__aarch64__)
        const std::string platform = "aarch64-linux";
#else
        const std::string platform = "linux64";
#endif
        const std::string home = installationFolder();
        const std::string library = fmt::format("/lib/libvtb.so.{}.{}", VTB_VERSION_MAJOR, VTB_VERSION_MINOR);
        entries_[fmt::format("binaries/{}/{}.so", platform, identifier_)] = readFile(home + "/lib/vtb/exported-fmu.so");
        entries_["resources/vtb" + library] = readFile(home + library);
        for (const PluginManifest& plugin : job_.plugins.manifests()) {
            const auto isOfPlugin = [&](const Node* node) { return node->classInfo().name().starts_with("fmi."); };
            if (!job_.plugins.isLoaded(plugin.name) ||
                (plugin.name == "fmi" && std::none_of(nodes_.begin(), nodes_.end(), isOfPlugin)))
                continue;
            for (const fs::path& file :
                 {fs::path(plugin.library), fs::path(plugin.library).replace_extension(".plugin")}) {
                if (fs::exists(file))
                    entries_["resources/vtb/lib/vtb/plugins/" + file.filename().string()] = readFile(file.string());
            }
        }
        if (job_.plugins.isLoaded("qemu"))
            entries_["resources/vtb/lib/vtb/qemu-bridge.so"] = readFile(home + "/lib/vtb/qemu-bridge.so");
        for (const fs::directory_entry& header : fs::directory_iterator(home + "/share/vtb/fmi-headers"))
            entries_["resources/vtb/share/vtb/fmi-headers/" + header.path().filename().string()] =
                readFile(header.path().string());
    }

    static std::string startOf(const Offer& offer) {
        const Value value = offer.properties.front()->get();
        return value.kind() == Kind::Time ? formatNumber(value.as<double>()) : ValueFormat().format(value);
    }

    /// What the FMU's binary reads.
    std::string interface(const std::string& model, const std::string& token) const {
        std::string text = "<Interface" + xmlAttribute("model", model) + xmlAttribute("guid", token) + ">\n";
        for (const Offer& each : offers_) {
            text += "  <Variable" + xmlAttribute("causality", each.causality) +
                    xmlAttribute("type", fmiTypeOf(each.member())) + ">";
            for (const Property* property : each.properties)
                text += "<Property" + xmlAttribute("path", property->path()) + "/>";
            text += "</Variable>\n";
        }
        return text + "</Interface>\n";
    }

    std::string unitDefinitions() const {
        std::map<std::string, Unit> units;
        for (const Offer& each : offers_) {
            const Unit& unit = each.member().format.unit;
            if (!unit.empty() && fmiTypeOf(each.member()) == "Real") units.emplace(unit.symbol(), unit);
        }
        std::string text;
        for (const auto& [symbol, unit] : units) {
            text += "    <Unit" + xmlAttribute("name", symbol) + ">";
            if (const std::optional<UnitDefinition> definition = unit.definition()) {
                text += "<BaseUnit";
                std::size_t index = 0;
                for (const char* base : {"kg", "m", "s", "A", "K", "mol", "cd", "rad"}) {
                    if (const int power = definition->powers.at(index++); power != 0)
                        text += xmlAttribute(base, std::to_string(power));
                }
                text += xmlAttribute("factor", formatNumber(definition->factor)) +
                        xmlAttribute("offset", formatNumber(definition->offset)) + "/>";
            }
            text += "</Unit>\n";
        }
        return text.empty() ? text : "  <UnitDefinitions>\n" + text + "  </UnitDefinitions>\n";
    }

    static std::string variable(const Offer& offer, std::size_t reference) {
        const Member& member = offer.member();
        const bool isReal = fmiTypeOf(member) == "Real";
        std::string variability = isReal ? "continuous" : "discrete";
        if (offer.causality == "parameter")
            variability = member.fixed || offer.properties.front()->owner().parent() == nullptr ? "fixed" : "tunable";
        std::string typed = offer.causality == "output" ? "" : xmlAttribute("start", startOf(offer));
        if (isReal && !member.format.unit.empty()) typed += xmlAttribute("unit", member.format.unit.symbol());
        if (isReal && member.format.difference) typed += xmlAttribute("relativeQuantity", "true");
        return fmt::format(
            "    <ScalarVariable{} valueReference=\"{}\" causality=\"{}\" "
            "variability=\"{}\"{}><{}{}/></ScalarVariable>\n",
            xmlAttribute("name", offer.name), reference, offer.causality, variability,
            xmlAttribute("description", member.help), fmiTypeOf(member), typed);
    }

    std::string description(const std::string& token) const {
        double step = 0;
        for (Node* node : nodes_) {
            const auto* const task = dynamic_cast<const TaskStep*>(node);
            const double period = task != nullptr ? seconds(node->get("period").as<Period>()) : 0;
            if (period > 0 && (step == 0 || period < step)) step = period;
        }
        std::string experiment =
            root_.stop() == Time::never() ? "" : xmlAttribute("stopTime", formatNumber(seconds(root_.stop())));
        if (step > 0) experiment += xmlAttribute("stepSize", formatNumber(step));
        std::string variables;
        std::string outputs;
        for (std::size_t i = 0; i < offers_.size(); ++i) {
            variables += variable(offers_[i], i);
            if (offers_[i].causality == "output") outputs += fmt::format("<Unknown index=\"{}\"/>", i + 1);
        }
        if (!outputs.empty())
            outputs =
                fmt::format("\n    <Outputs>{0}</Outputs>\n    <InitialUnknowns>{0}</InitialUnknowns>\n  ", outputs);
        return fmt::format(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<fmiModelDescription fmiVersion=\"2.0\"{} guid=\"{}\" "
            "generationTool=\"vtb {}\">\n"
            "  <CoSimulation modelIdentifier=\"{}\" canHandleVariableCommunicationStepSize=\"true\" "
            "canNotUseMemoryManagementFunctions=\"true\"/>\n"
            "{}  <DefaultExperiment startTime=\"0\"{}/>\n  <ModelVariables>\n{}  </ModelVariables>\n"
            "  <ModelStructure>{}</ModelStructure>\n</fmiModelDescription>\n",
            xmlAttribute("modelName", root_.name()), token, libraryVersion(), identifier_, unitDefinitions(),
            experiment, variables, outputs);
    }

    const Exporter::Job& job_;
    Model& root_;
    std::string identifier_;
    std::vector<Node*> nodes_;
    std::vector<Offer> offers_;
    std::set<std::string> names_;
    std::map<std::string, std::string> entries_;
    Diagnostics warnings_;
};

}  // namespace

Diagnostics exportFmu(const Exporter::Job& job) {
    return FmuWriter(job).write();
}

}  // namespace vtb::fmi
