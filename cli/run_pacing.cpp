#include "run_pacing.hpp"

#include <vtb/catalog.hpp>
#include <vtb/pacer.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <filesystem>

namespace vtb::cli {

void PacingArguments::markBareOption(std::vector<std::string>& words) {
    for (std::size_t i = 0; i + 1 < words.size(); ++i) {
        std::error_code absent;
        if (words[i] == "--realtime" && !parseNumber(words[i + 1]) && std::filesystem::exists(words[i + 1], absent))
            words[i] += "=1";
    }
}

void PacingArguments::addTo(CommandLine& line) {
    line.add("--realtime [FACTOR]", realtime, "Pace to the wall clock, or to so many times its speed");
    line.add("--overrun POLICY", overrun, "What a paced run does when it is late: catchUp, slip or stop");
    line.add("--tolerance T", tolerance, "The lateness that counts as an overrun; 1 ms by default");
    line.add("--priority N", priority, "Give a paced run this real-time priority, from 1 to 99");
    line.add("--cpu N", cpu, "Pin a paced run to this core");
    line.add("--lock-memory", lockMemory, "Keep a paced run's memory from being paged out");
}

void PacingArguments::apply(Simulation& simulation) const {
    if (!realtime && !overrun && !tolerance && !priority && !cpu && !lockMemory) return;
    Database& database = simulation.database();
    const std::optional<PaceOptions> ofModel = Pacer::optionsIn(database);
    if (!realtime && !ofModel)
        throw Error("--overrun, --tolerance, --priority, --cpu and --lock-memory need --realtime");
    PaceOptions options = ofModel.value_or(PaceOptions());
    const auto type = database.catalog().get("Pacing");
    const auto take = [&]<class T>(const std::optional<std::string>& text, const std::string& name, T& target) {
        try {
            if (!text) return;
            const ValueFormat& format = type->member(name).format;
            const Value value = format.parse(*text);
            format.check(value);
            target = value.as<T>();
        } catch (const Error& error) {
            throw Error({"--" + name}, error.what());
        }
    };
    take(overrun, "overrun", options.overrun);
    take(tolerance, "tolerance", options.tolerance);
    take(priority, "priority", options.priority);
    take(cpu, "cpu", options.cpu);
    options.lockMemory = options.lockMemory || lockMemory;
    if (realtime) {
        const std::string_view text = trim(*realtime);
        options.factor =
            text.empty() ? 1 : parseNumber(text.substr(0, text.size() - (text.ends_with('x') ? 1 : 0))).value_or(0);
        if (options.factor <= 0)
            throw Error({"--realtime"}, fmt::format("'{}' is no factor; give a number above 0, such as 0.5", text));
    } else if (simulation.mode() != RunMode::Live) {
        return;
    }
    if (!ofModel && database.root().findChild("pacing") == nullptr) database.create(database.root(), type, "pacing");
    simulation.pacer().set(options);
}

std::string latenessOf(const Simulation& simulation) {
    const auto text = [](double lateness, std::int64_t overruns) {
        return fmt::format("; at most {:.2f} ms late, with {} overrun{}", 1e3 * lateness, overruns,
                           overruns == 1 ? "" : "s");
    };
    if (const PaceStatistics pace = simulation.pacer().statistics(); pace.instants != 0)
        return text(seconds(pace.maxLateness), pace.overruns);
    // A run that was paced elsewhere, as a distributed one is, leaves its figures in the Pacing node.
    for (Node* node : simulation.database().root().children()) {
        if (simulation.mode() == RunMode::Live && node->classInfo().name() == "Pacing" &&
            node->get("maxLateness").as<double>() > 0)
            return text(node->get("maxLateness").as<double>(), node->get("overruns").as<std::int64_t>());
    }
    return {};
}

}  // namespace vtb::cli
