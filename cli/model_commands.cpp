// check, convert and inspect: the commands that read a file and run nothing.
#include "commands.hpp"
#include "json.hpp"

#include <vtb/files.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::cli {
namespace {

/// A node's name or a value may hold "=" too, so the one that counts is the first after the path's colon.
Override parseSet(const std::string& text) {
    std::size_t colon = 0;
    while (colon < text.size() && text[colon] != ':') colon += text[colon] == '\\' ? 2 : 1;
    const std::size_t equals = text.find('=', colon);
    if (equals == std::string::npos) throw Error({"--set " + text}, "write NODE:MEMBER=VALUE, such as gain:k=3");
    return {text.substr(0, equals), text.substr(equals + 1), "--set " + text.substr(0, equals)};
}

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

}  // namespace

std::vector<Override> overridesOf(const Arguments& arguments) {
    std::vector<Override> overrides;
    std::transform(arguments.sets.begin(), arguments.sets.end(), std::back_inserter(overrides), parseSet);
    if (arguments.until) overrides.push_back({":stop", *arguments.until, "--until"});
    if (arguments.seed) overrides.push_back({":seed", *arguments.seed, "--seed"});
    return overrides;
}

int checkModel(Runtime& runtime, const Arguments& arguments) {
    const BuiltModel model = buildModel(runtime, openModel(runtime, arguments.file), overridesOf(arguments));
    report(model.diagnostics);
    if (hasErrors(model.diagnostics)) return exitBadInput;
    print(fmt::format("{}: no errors in {} nodes\n", arguments.file, model.database->size() - 1));
    return exitDone;
}

int convertModel(Runtime& runtime, const Arguments& arguments) {
    if (arguments.target != "-" && extensionOf(arguments.target) != ".xml") {
        throw Error({arguments.target}, "no installed plugin writes this kind of file; a model file ends in .xml");
    }
    const Document document = openModel(runtime, arguments.file, arguments.target);
    if (document.root().tag() != "Model") {
        throw Error(
            document.locate(document.root().tag()),
            fmt::format("this is not a model file: its root element is '{}', not 'Model'", document.root().tag()));
    }
    document.save(arguments.target);
    if (arguments.target == "-") return exitDone;
    // The text is kept as it is, so a file that it names may not be found from the new place.
    const auto errorsIn = [&](const Document& model) { return buildModel(runtime, model).diagnostics; };
    Diagnostics found = hasErrors(errorsIn(document)) ? Diagnostics() : errorsIn(Document::read(arguments.target));
    for (Diagnostic& each : found) each.severity = Severity::Warning;
    report(found);
    return exitDone;
}

int inspectFile(Runtime& runtime, const Arguments& arguments) {
    const Inspector* inspector = runtime.extension<Inspector>(extensionOf(arguments.file));
    if (inspector == nullptr) {
        const Document document = openModel(runtime, arguments.file);
        inspector = runtime.extension<Inspector>(fmt::format("<{}>", document.root().tag()));
        if (inspector == nullptr) {
            const BuiltModel model = buildModel(runtime, document);
            report(model.diagnostics);
            if (hasErrors(model.diagnostics)) return exitBadInput;
            print(arguments.json ? toJson(model) : outline(model.database->root()));
            return exitDone;
        }
    }
    print(inspector->inspect(arguments.file, arguments.json));
    return exitDone;
}

}  // namespace vtb::cli
