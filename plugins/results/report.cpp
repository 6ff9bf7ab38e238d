#include "diagram.hpp"
#include "pacing_section.hpp"
#include "plotted_signals.hpp"
#include "results.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/escape.hpp>
#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <fmt/chrono.h>
#include <sys/utsname.h>
#include <boost/crc.hpp>

#include <algorithm>
#include <set>

namespace vtb::results {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string describeFile(const std::string& file) {
    try {
        const std::string bytes = readFile(file);
        boost::crc_32_type crc;
        crc.process_bytes(bytes.data(), bytes.size());
        return Page::code(file) +
               fmt::format(R"( <span class="note">{} bytes, CRC-32 {:08x}</span>)", bytes.size(), crc.checksum());
    } catch (const Error&) {
        return Page::code(file);
    }
}

std::string inputFilesOf(const std::string& model, Node& root) {
    constexpr std::size_t mostFiles = 50;
    std::set<std::string> seen{model, ""};
    std::vector<std::string> lines{describeFile(model)};
    for (Node* node = &root; node != nullptr && lines.size() < mostFiles; node = node->nextUnder(root)) {
        for (const Member& member : node->classInfo().members()) {
            const std::string file =
                member.textUse == TextUse::InputFile ? node->property(member).get().as<std::string>() : "";
            if (seen.insert(file).second) lines.push_back(describeFile(file));
        }
    }
    return join(lines, "<br>");
}

std::string checksTable(const std::vector<Verdict>& checks) {
    std::vector<const Verdict*> order;
    order.reserve(checks.size());
    for (const Verdict& check : checks) order.push_back(&check);
    std::stable_partition(order.begin(), order.end(), [](const Verdict* check) { return check->passed == false; });
    Rows rows;
    for (const Verdict* check : order) {
        rows.push_back(
            {Page::badge(!check->passed   ? "undecided"
                         : *check->passed ? "passed"
                                          : "failed",
                         check->passed),
             "<b>" + escapeMarkup(check->name) + "</b>",
             Page::code(check->claim) +
                 (check->reason.empty() ? "" : R"(<span class="why">)" + escapeMarkup(check->reason) + "</span>"),
             check->passed ? Page::timeLink(check->time) : ""});
    }
    return Page::table({"Verdict", "Check", "Claim", "Decided"}, rows);
}

std::pair<std::string, std::optional<bool>> verdictOf(const RunSummary& summary) {
    const auto count = [&](std::optional<bool> outcome) {
        return static_cast<std::size_t>(std::count_if(summary.checks.begin(), summary.checks.end(),
                                                      [&](const Verdict& each) { return each.passed == outcome; }));
    };
    const std::size_t total = summary.checks.size();
    if (summary.status == RunSummary::Status::Failed) return {"The run failed", false};
    if (count(false) != 0)
        return {total == 1 ? "The check failed" : fmt::format("{} of {} checks failed", count(false), total), false};
    if (summary.status == RunSummary::Status::Interrupted) return {"Interrupted", std::nullopt};
    if (count(true) != total)
        return {fmt::format("{} passed, {} undecided", count(true), total - count(true)), std::nullopt};
    if (total == 0) return {"Completed, with no checks", true};
    return {total == 1 ? "The check passed" : fmt::format("All {} checks passed", total), true};
}

class Report final : public RunAttachment {
public:
    Report(Simulation& simulation, const RunRequest& request, const std::string& file)
        : simulation_(simulation),
          request_(request),
          file_(file),
          diagrams_(diagramsOf(simulation.database())),
          inputs_(inputFilesOf(request.modelFile, simulation.database().root())),
          started_(std::time(nullptr)) {
        simulation.record(signals_.writer(), request.recording);
        listenForMarks();
    }

    void finish(const RunSummary& summary) override {
        const auto [verdict, passed] = verdictOf(summary);
        Page page(simulation_.database().root().name(),
                  summary.message.empty() ? "A run of " + request_.modelFile : summary.message, verdict, passed);
        page.addFigures({{"Simulated", toString(summary.simulated)},
                         {"Wall time", fmt::format("{:.3g} s", summary.wallSeconds)},
                         {"Events", fmt::format("{}", summary.events)},
                         {"Nodes", std::to_string(simulation_.database().size() - 1)},
                         {"Seed", std::to_string(simulation_.database().root().seed())},
                         {"Hash", summary.hashText()}});
        if (!summary.checks.empty()) page.addSection("Checks", checksTable(summary.checks));
        std::vector<Marker> markers = marks_;
        for (const Verdict& check : summary.checks) {
            if (check.passed == false) markers.push_back({check.name + " failed", check.time});
        }
        signals_.addTo(page, summary.simulated, markers);
        if (const std::string pacing = pacingSection(simulation_.pacer()); !pacing.empty())
            page.addSection("Pacing", pacing);
        page.addSection("Model", diagrams_);
        Rows messages;
        for (const Diagnostic& message : summary.log) messages.push_back({"", escapeMarkup(message.text())});
        if (!messages.empty()) page.addSection("Messages", Page::table({}, messages));
        page.addSection("Provenance", provenance());
        file_.write(page.text());
        file_.commit();
    }

private:
    /// Any node can mark a moment, through an event of this name that carries a label.
    void listenForMarks() {
        constexpr std::size_t mostMarks = 100;
        Node& root = simulation_.database().root();
        for (Node* node = &root; node != nullptr; node = node->nextUnder(root)) {
            const Member* const marked = node->classInfo().findMember("marked");
            if (marked == nullptr || marked->role != Role::Event || marked->type().kind != Kind::Text) continue;
            listening_.push_back(node->property(*marked).subscribe([this](Property& event) {
                if (marks_.size() < mostMarks && event.get() != Value(""))
                    marks_.push_back({event.get().as<std::string>(), simulation_.now(), false});
            }));
        }
    }

    std::string provenance() const {
        std::vector<std::string> plugins;
        for (const PluginManifest& plugin : simulation_.runtime().manifests()) {
            if (simulation_.runtime().isLoaded(plugin.name)) plugins.push_back(plugin.name + " " + plugin.version);
        }
        utsname system{};
        uname(&system);
        return Page::table({}, {{"Command", Page::code(shellCommand(request_.commandLine))},
                                {"Files", inputs_},
                                {"Started", fmt::format("{:%Y-%m-%d %H:%M:%S} UTC", fmt::gmtime(started_))},
                                {"Program", escapeMarkup(fmt::format("vtb {} on {} {}", libraryVersion(),
                                                                     system.sysname, system.machine))},
                                {"Plugins", escapeMarkup(join(plugins, ", "))}});
    }

    Simulation& simulation_;
    RunRequest request_;
    AtomicFile file_;
    std::string diagrams_;
    std::string inputs_;
    std::time_t started_;
    PlottedSignals signals_;
    std::vector<Marker> marks_;
    std::vector<Subscription> listening_;
};

}  // namespace

std::unique_ptr<RunAttachment> attachReport(Simulation& simulation, const RunRequest& request,
                                            const std::string& file) {
    return std::make_unique<Report>(simulation, request, file);
}

}  // namespace vtb::results
