#include "run_arguments.hpp"

#include <vtb/run_option.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace vtb::cli {
namespace {

bool isSameFile(const std::string& a, const std::string& b) {
    namespace fs = std::filesystem;
    std::error_code absent;
    if (a.empty() || b.empty() || a == "/dev/null") return false;
    return fs::absolute(a).lexically_normal() == fs::absolute(b).lexically_normal() || fs::equivalent(a, b, absent);
}

}  // namespace

void RunArguments::addTo(CommandLine& line, const Runtime& runtime) {
    ModelArguments::addTo(line);
    line.add("--record PATTERN", records, "Record this instead of what the model says; repeats");
    line.add("--every T", every, "Time between rows, or their frequency");
    line.add("--out FILE", out, "Write results, in the format of the extension; - is CSV on standard output");
    line.add("--summary FILE", summary, "Write the status, times, hash and checks as JSON");
    line.add("--save FILE", save, "Write a snapshot at the end");
    line.add("--resume FILE", resume, "Start from a snapshot; --set and --seed are then commands at its time");
    line.add("--journal FILE", journal, "Write everything that comes from outside");
    line.add("--replay FILE", replay, "Feed such a journal back instead");
    pacing.addTo(line);
    line.add("--verify", verify, "Run twice, restoring snapshots on the way, and name the first difference");
    line.add("--spy PATTERN", spies, "Print what crosses the connectors at these nodes or ports; repeats");
    line.add("--profile", profile, "Print which nodes the time has gone to");
    line.add("-q,--quiet", quiet, "Print only warnings, errors and failed checks");
    for (const PluginManifest::Extension& option : runtime.extensions(RunOption::point)) {
        if (line.has(option.key)) {
            report({{Severity::Warning,
                     {},
                     "a plugin's option '" + option.key + "' is left out, since its name is taken"}});
        } else {
            line.add(option.key, ofPlugins[option.key], option.help);
        }
    }
}

RecordOptions RunArguments::recordOptions() const {
    try {
        return {records, every ? parsePeriod(*every) : Period()};
    } catch (const Error& error) {
        throw Error({"--every"}, error.what());
    }
}

std::vector<std::pair<std::string, std::string>> RunArguments::outputs() const {
    std::vector<std::pair<std::string, std::string>> list{
        {"--out", out}, {"--summary", summary}, {"--save", save}, {"--journal", journal}};
    for (const auto& [usage, value] : ofPlugins) {
        if (value && usage.ends_with(" FILE")) list.emplace_back(usage.substr(0, usage.find(' ')), *value);
    }
    std::erase_if(list, [](const auto& output) { return output.second.empty(); });
    return list;
}

bool RunArguments::writesToStandardOutput() const {
    const auto list = outputs();
    return std::any_of(list.begin(), list.end(), [](const auto& output) { return output.second == "-"; });
}

void RunArguments::refuseClashingFiles(Node& root) const {
    std::set<std::string> inputs;
    auto list = outputs();
    for (Node* node = &root; node != nullptr; node = node->nextUnder(root)) {
        for (const Member& member : node->classInfo().members()) {
            if (member.textUse == TextUse::InputFile) inputs.insert(node->property(member).get().as<std::string>());
            if (member.textUse != TextUse::OutputFile) continue;
            if (auto name = node->property(member).get().as<std::string>(); !name.empty())
                list.emplace_back(fmt::format("{}:{}", node->path(), member.name), std::move(name));
        }
    }
    for (auto output = list.begin(); output != list.end(); ++output) {
        const auto& [option, name] = *output;
        if (name == "-") continue;
        if (isSameFile(name, file)) throw Error({name}, "is the model, so it cannot be an output too");
        if (isSameFile(name, replay) || (isSameFile(name, resume) && option != "--save")) {
            throw Error({name}, "is what the run starts from, so it cannot be an output too");
        }
        for (const std::string& input : inputs) {
            if (isSameFile(name, input)) throw Error({name}, "is read by the model, so it cannot be an output too");
        }
        for (auto other = list.begin(); other != output; ++other) {
            if (isSameFile(name, other->second))
                throw Error({name}, fmt::format("cannot take both {} and {}", other->first, option));
        }
    }
}

}  // namespace vtb::cli
