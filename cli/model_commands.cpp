// check, convert and inspect: the commands that read a file and run nothing.
#include "commands.hpp"
#include "json.hpp"

#include <vtb/exporter.hpp>
#include <vtb/files.hpp>
#include <vtb/inspector.hpp>
#include <vtb/joint_check.hpp>
#include <vtb/overrides.hpp>
#include <vtb/repair.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace vtb::cli {
namespace {

std::string outline(Node& root) {
    std::string text;
    for (Node* node = &root; node != nullptr; node = node->nextUnder(root)) {
        for (const Node* above = node->parent(); above != nullptr; above = above->parent()) text += "  ";
        text += fmt::format("{} ({})", node->name(), node->classInfo().name());
        for (const Member& member : node->classInfo().members()) {
            if (member.role != Role::Parameter || member.hidden) continue;
            const Value value = node->property(member).get();
            const Value& usual =
                member.shaping ? node->classInfo().base()->members()[member.index].defaultValue : member.defaultValue;
            if (value == usual) continue;
            const bool showsUnit =
                !member.format.unit.empty() && value.kind() != Kind::Time && value.kind() != Kind::Period;
            text += fmt::format(" {}=\"{}{}\"", member.name, node->database().format(member, value),
                                showsUnit ? " " + member.format.unit.symbol() : "");
        }
        text += '\n';
    }
    return text;
}

void exportModel(Runtime& runtime, const std::string& file, const std::string& target) {
    const Exporter* const exporter = runtime.extension<Exporter>(extensionOf(target));
    if (exporter == nullptr) {
        std::string others;
        for (const PluginManifest::Extension& each : runtime.extensions(Exporter::point)) others += ", " + each.key;
        throw Error({target}, "no installed plugin writes this kind of file; a model file ends in .xml" +
                                  (others.empty() ? "" : ", and others in" + others.substr(1)));
    }
    std::error_code absent;
    if (std::filesystem::equivalent(file, target, absent))
        throw Error({target}, "is the file to read; give the export another name");
    const Document document = openModel(runtime, file);
    const BuiltModel model = buildModel(runtime, document);
    if (hasErrors(model.diagnostics)) throw ModelError(model.diagnostics);
    report(model.diagnostics);
    report(exporter->write({runtime, document, *model.database, target}));
}

std::optional<std::string> firstNewError(const Diagnostics& before, const Diagnostics& after) {
    for (const Diagnostic& each : after) {
        const auto countIn = [&](const Diagnostics& list) {
            return std::ranges::count(list, each.message, &Diagnostic::message);
        };
        if (each.severity == Severity::Error && countIn(after) > countIn(before)) return each.message;
    }
    return std::nullopt;
}

/// Mends what the plugins can without a new error, and saves the file if there was any such thing.
void repairModel(Runtime& runtime, const ModelArguments& arguments) {
    Document document = openModel(runtime, arguments.file);
    const BuiltModel model = buildModel(runtime, document, arguments.overrides());
    const std::vector<Repair> repairs =
        model.database ? findRepairs(runtime, document, *model.database) : std::vector<Repair>();
    if (repairs.empty()) return;
    if (decodeText(readFile(arguments.file), arguments.file).text != document.text())
        throw Error({arguments.file}, "is imported, so it cannot be fixed; convert it to a model file first");
    Diagnostics known = model.diagnostics;
    Diagnostics mended;
    for (const Repair& repair : repairs) {
        repair.apply(document);
        Diagnostics found = buildModel(runtime, document, arguments.overrides()).diagnostics;
        if (const std::optional<std::string> added = firstNewError(known, found)) {
            document.undo();
            report({{Severity::Warning, repair.problem.location,
                     fmt::format("not fixed: to {} would bring another error: {}", repair.outcome, *added)}});
        } else {
            known = std::move(found);
            mended.push_back({Severity::Info, repair.problem.location, "fixed: " + repair.outcome});
        }
    }
    if (!mended.empty()) document.save(arguments.file);
    report(mended);
}

}  // namespace

void ModelArguments::addTo(CommandLine& line) {
    line.add("MODEL", file, "A model file, or a file that a plugin imports, such as an FMU");
    line.add("--until T", until, "Stop at this time, such as 10 or '500 ms'");
    line.add("--seed N", seed, "Seed of the random streams");
    line.add("--set PATH=VALUE", sets, "Override a parameter; repeats");
    line.add("--threads N", threads, "Let this many tasks calculate at once; 0 for one on each core");
}

std::vector<Override> ModelArguments::changes() const {
    std::vector<Override> list;
    list.reserve(sets.size() + 1);
    for (const std::string& set : sets) list.push_back(parseOverride("--set", set));
    if (seed) list.push_back({":seed", *seed, "--seed"});
    return list;
}

std::vector<Override> ModelArguments::overrides() const {
    std::vector<Override> list = changes();
    if (until) list.push_back({":stop", *until, "--until"});
    if (threads) list.push_back({":threads", *threads, "--threads"});
    return list;
}

int checkModel(Call& call) {
    ModelArguments arguments;
    std::string otherFile;
    arguments.addTo(call.line);
    call.line.add("[OTHER]", otherFile, "A second model that is to run beside it: their connections are checked too");
    bool fix = false;
    call.line.add("--fix", fix, "First write into the file the repairs that plugins offer");
    if (!call.parse()) return exitDone;
    if (fix) repairModel(call.runtime, arguments);
    const auto check = [&](const std::string& file, const std::vector<Override>& overrides) {
        const Document document = openModel(call.runtime, file);
        BuiltModel model = buildModel(call.runtime, document, overrides);
        report(model.diagnostics);
        if (hasErrors(model.diagnostics)) {
            const std::size_t count = model.database ? findRepairs(call.runtime, document, *model.database).size() : 0;
            if (count != 0 && !fix) report({{Severity::Info, {}, fmt::format("--fix can mend {} of these", count)}});
            return std::unique_ptr<Database>();
        }
        print(fmt::format("{}: no errors in {} nodes\n", file, model.database->size() - 1));
        return std::move(model.database);
    };
    const std::unique_ptr<Database> model = check(arguments.file, arguments.overrides());
    if (otherFile.empty()) return model ? exitDone : exitBadInput;
    const std::unique_ptr<Database> other = check(otherFile, {});
    if (!model || !other) return exitBadInput;
    const std::vector<PluginManifest::Extension> checks = call.runtime.extensions(JointCheck::point);
    if (checks.empty()) throw Error("no installed plugin joins two models; 'vtb doctor' says how to get dds");
    bool failed = false;
    for (const PluginManifest::Extension& each : checks) {
        const Diagnostics found =
            call.runtime.extension<JointCheck>(each.key)->check({arguments.file, *model}, {otherFile, *other});
        report(found);
        failed = failed || hasErrors(found);
    }
    return failed ? exitBadInput : exitDone;
}

int convertModel(Call& call) {
    std::string file;
    std::string target;
    call.line.add("FROM", file, "The file to read");
    call.line.add("TO", target, "The model file to write, or a file that a plugin exports, such as an FMU");
    if (!call.parse()) return exitDone;
    Runtime& runtime = call.runtime;
    if (target != "-" && extensionOf(target) != ".xml") {
        exportModel(runtime, file, target);
        return exitDone;
    }
    const Document document = openModel(runtime, file, target);
    if (document.root().tag() != "Model") {
        throw Error(
            document.locate(document.root().tag()),
            fmt::format("this is not a model file: its root element is '{}', not 'Model'", document.root().tag()));
    }
    document.save(target);
    if (target == "-") return exitDone;
    // The text is kept as it is, so a file that it names may not be found from the new place.
    const auto errorsIn = [&](const Document& model) { return buildModel(runtime, model).diagnostics; };
    Diagnostics found = hasErrors(errorsIn(document)) ? Diagnostics() : errorsIn(Document::read(target));
    for (Diagnostic& each : found) each.severity = Severity::Warning;
    report(found);
    return exitDone;
}

int inspectFile(Call& call) {
    std::string file;
    bool json = false;
    call.line.add("FILE", file, "The file to describe");
    call.line.add("--json", json, "Print JSON");
    if (!call.parse()) return exitDone;
    Runtime& runtime = call.runtime;
    if (Snapshot::recognizes(file) || Journal::recognizes(file)) {
        print(Snapshot::recognizes(file) ? describe(Snapshot::read(file), json) : describe(Journal::read(file), json));
        return exitDone;
    }
    const Inspector* inspector = runtime.extension<Inspector>(extensionOf(file));
    if (inspector == nullptr) {
        const Document document = openModel(runtime, file);
        inspector = runtime.extension<Inspector>(fmt::format("<{}>", document.root().tag()));
        if (inspector == nullptr) {
            const BuiltModel model = buildModel(runtime, document);
            report(model.diagnostics);
            if (hasErrors(model.diagnostics)) return exitBadInput;
            print(json ? toJson(model) : outline(model.database->root()));
            return exitDone;
        }
    }
    print(inspector->inspect({runtime, file, json}));
    return exitDone;
}

}  // namespace vtb::cli
