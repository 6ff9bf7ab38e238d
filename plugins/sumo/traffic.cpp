#include "configuration.hpp"
#include "parts.hpp"

#include <vtb/child_process.hpp>
#include <vtb/plugins.hpp>
#include <vtb/words.hpp>

#include <fmt/core.h>

#include <set>

namespace vtb::sumo {
namespace {

class Traffic final : public TaskStep {
public:
    static void describe(Class<Traffic>& c) {
        c.help(
            "Road traffic, simulated by SUMO in a process of its own. It holds Detector and Light nodes, and keeps a "
            "Vehicle under 'vehicles' for each one that is under way.");
        c.repeats();
        c.change("period").initially(Period(Duration{1'000'000'000}));
        c.parameter("configuration", &Traffic::configuration_, "A .sumocfg file, which can name the others")
            .inputFile();
        c.parameter("network", &Traffic::network_, "The .net.xml file").inputFile();
        c.parameter("routes", &Traffic::routes_, "The .rou.xml file").inputFile();
        c.parameter("additional", &Traffic::additional_, "A file with detectors or light programs").inputFile();
        c.parameter("options", &Traffic::options_, "Further options of SUMO").fixed();
        c.parameter("timeout", &Traffic::timeout_, "How long loading or a step may take").above(0).atMost(1e6).fixed();
        c.output("running", &Traffic::running_, "Vehicles under way");
        c.output("halting", &Traffic::halting_, "Those that stand, or wait to enter the network");
        c.output("departed", &Traffic::departed_, "Those that have set off so far");
        c.output("arrived", &Traffic::arrived_, "Those that have arrived so far");
        c.output("waited", &Traffic::waited_, "The time that all together have been halting").unit("s");
    }

    void prepare() override {
        if (configuration_->empty() && network_->empty()) throw Error("give 'network' or 'configuration'");
        if (period().denominator() != 1 || period().numerator() % 1'000'000 != 0)
            throw Error("SUMO counts milliseconds, so the period must be a whole number of them");
        for (const std::string& word : splitWords(*options_)) {
            if (word.starts_with("--remote-port")) throw Error("SUMO runs without a port, so leave out --remote-port");
        }
        if (!configuration_->empty()) {
            for (const std::string& sentence : surprisesIn(*configuration_, Duration{period().numerator()}))
                log(Severity::Warning, sentence);
        }
        vehicles_ = database().create<Node>(*this, "vehicles").id();
    }

    void initialize() override {
        host_.emplace(ChildProcess::Options{.command = command(), .channel = ChildProcess::Channel::Descriptor});
        std::string names;
        for (const Node* child : children()) {
            const auto* const part = dynamic_cast<const Part*>(child);
            if (part == nullptr) continue;
            appendLine(names, dynamic_cast<const Light*>(part) != nullptr ? "light" : "detector", part->sumoId());
            (dynamic_cast<const Light*>(part) != nullptr ? lights_ : detectors_).push_back(part->id());
        }
        ask(names);
        save();
    }

    void calculate(Duration step) override {
        ask(controls_ + "step\n");
        running_ = 0;
        for (const std::string_view text : split(picture_, "\n")) {
            Line line(text);
            const std::string verb = line.text();
            if (verb == "totals") {
                departed_ = *departed_ + line.integer();
                arrived_ = *arrived_ + line.integer();
                halting_ = line.integer();
            } else if (verb == "vehicle") {
                constexpr int fieldsBeforeWaiting = 6;
                for (int i = 0; i < fieldsBeforeWaiting; ++i) line.text();
                running_ = *running_ + 1;
                halting_ = *halting_ + (line.number() > 0 ? 1 : 0);
            }
        }
        waited_ = *waited_ + (*halting_ * seconds(step));
    }

    /// Lets SUMO complete its own output files, and passes on what it has warned of.
    void finish() override {
        if (host_ && !failed_) {
            host_->closeInput();
            host_->waitFor(patience());
            if (!trim(host_->output()).empty()) log(Severity::Warning, "SUMO wrote:\n" + lastWords());
        }
        host_.reset();
    }

private:
    void load() override {
        controls_.clear();
        for (const NodeId id : lights_) {
            if (Node* light = database().find(id)) static_cast<Light*>(light)->appendControl(controls_);
        }
    }

    void save() override {
        auto light = lights_.begin();
        auto detector = detectors_.begin();
        Node* const group = database().find(vehicles_);
        std::set<const Node*> present;
        for (const std::string_view text : split(picture_, "\n")) {
            Line line(text);
            const std::string verb = line.text();
            if (verb == "light") {
                if (Node* node = database().find(*light++)) static_cast<Light*>(node)->show(line);
            } else if (verb == "detector") {
                if (Node* node = database().find(*detector++)) static_cast<Detector*>(node)->show(line);
            } else if (verb == "vehicle" && group != nullptr) {
                const std::string id = line.text();
                auto* vehicle = dynamic_cast<Vehicle*>(group->findChild(id));
                if (vehicle == nullptr) vehicle = &database().create<Vehicle>(*group, id);
                vehicle->show(line);
                present.insert(vehicle);
            }
        }
        for (Node* node : group != nullptr ? group->children() : std::vector<Node*>()) {
            if (!present.contains(node) && dynamic_cast<Vehicle*>(node) != nullptr) database().remove(*node);
        }
    }

    std::vector<std::string> command() const {
        std::vector<std::string> words{installationFolder() + "/lib/vtb/sumo-host"};
        const std::vector<std::string> own = splitWords(*options_);
        const auto add = [&](const std::string& option, const std::string& value) {
            if (!value.empty()) words.insert(words.end(), {option, value});
        };
        add("--configuration-file", *configuration_);
        add("--net-file", *network_);
        add("--route-files", *routes_);
        add("--additional-files", *additional_);
        add("--step-length", formatNumber(seconds(period())));
        add("--seed", std::to_string(database().root().seed() & std::numeric_limits<std::int32_t>::max()));
        add("--remote-port", "0");  // none, whatever a configuration says
        add("--no-step-log", "true");
        // Otherwise it fetches the schemas that the files name.
        for (const char* kind : {"", ".net", ".routes"}) add(std::string("--xml-validation") + kind, "never");
        words.insert(words.end(), own.begin(), own.end());
        return words;
    }

    std::chrono::milliseconds patience() const { return std::chrono::milliseconds((timeout_->ns / 1'000'000) + 1); }

    std::string lastWords() const {
        constexpr std::size_t mostShown = 1000;
        const std::string said(trim(host_->output()));
        return said.substr(said.size() - std::min(said.size(), mostShown));
    }

    void ask(const std::string& message) {
        try {
            host_->sendMessage(message, patience());
            picture_ = host_->receiveMessage(patience());
            if (!picture_.starts_with("error\t")) return;
            host_->waitFor(patience());
            throw Error(picture_.substr(picture_.find('\t') + 1));
        } catch (const Error& error) {
            failed_ = true;
            const std::string said = lastWords();
            throw Error(fmt::format("SUMO {}{}", error.what(), said.empty() ? "" : "; it last wrote:\n" + said),
                        ErrorCode::RunFailed);
        }
    }

    Parameter<std::string> configuration_;
    Parameter<std::string> network_;
    Parameter<std::string> routes_;
    Parameter<std::string> additional_;
    Parameter<std::string> options_;
    Parameter<Duration> timeout_{Duration{60'000'000'000}};
    Output<int> running_;
    Output<int> halting_;
    Output<std::int64_t> departed_;
    Output<std::int64_t> arrived_;
    Output<double> waited_;
    NodeId vehicles_;
    std::vector<NodeId> detectors_;
    std::vector<NodeId> lights_;
    std::optional<ChildProcess> host_;
    std::string controls_;
    std::string picture_;
    bool failed_ = false;
};

}  // namespace
}  // namespace vtb::sumo

VTB_PLUGIN(sumo, VTB_VERSION, plugin) {
    using namespace vtb::sumo;
    plugin.add<Traffic>("Traffic");
    plugin.add<Part>("Part");
    plugin.add<Detector>("Detector");
    plugin.add<Light>("Light");
    plugin.add<Vehicle>("Vehicle");
}
