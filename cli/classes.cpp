#include "commands.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::cli {
namespace {

using Row = std::array<std::string, 6>;

const Row& heading() {
    static const Row row{"Member", "Role", "Type", "Unit", "Default", "Meaning"};
    return row;
}

Row rowOf(const Member& member) {
    std::string type = member.format.type != nullptr ? member.type().name : "";
    if (!member.portKind.name.empty()) type = member.portKind.name;
    if (member.textUse != TextUse::Plain) type = member.textUse == TextUse::Paths ? "paths" : "file";
    const bool settable = member.role == Role::Parameter || member.role == Role::Input;
    std::string initial =
        settable && !(member.defaultValue == Period()) ? member.format.format(member.defaultValue) : "";
    if (member.required) initial = "required";
    const std::string range = member.format.rangeText();
    return {member.name, std::string(member.fixed ? "fixed " : "").append(roleName(member.role)),
            type,        member.unitParameter.empty() ? member.format.unit.symbol() : "as " + member.unitParameter,
            initial,     range.empty() ? member.help : member.help + " (" + range + ")"};
}

std::vector<Row> rowsOf(const ClassInfo& type) {
    std::vector<Row> rows;
    for (const Member& member : type.members()) {
        if (!member.hidden) rows.push_back(rowOf(member));
    }
    return rows;
}

std::string baseNote(const ClassInfo& type) {
    const bool plain = type.base() == nullptr || type.base()->name() == "Node" || type.base()->name() == "Component";
    const std::string use = type.isAbstract() ? " It is only a base."
                            : type.isInner()  ? " Only other nodes make it."
                                              : "";
    return (plain ? "" : " Derives from " + type.base()->name() + ".") + use;
}

std::string asText(const ClassInfo& type) {
    std::string text = fmt::format("{}\n{}{}\n", type.name(), type.help(), baseNote(type));
    std::vector<Row> rows = rowsOf(type);
    if (rows.empty()) return text;
    rows.insert(rows.begin(), heading());
    std::array<std::size_t, 6> widths{};
    for (const Row& row : rows) {
        for (std::size_t i = 0; i + 1 < row.size(); ++i) widths.at(i) = std::max(widths.at(i), row.at(i).size());
    }
    for (const Row& row : rows) {
        text += '\n';
        for (std::size_t i = 0; i < row.size(); ++i)
            text += fmt::format("  {:<{}}", row.at(i), std::max<std::size_t>(widths.at(i), 1));
    }
    return text + '\n';
}

std::string escapeMarkdown(std::string_view text) {
    std::string escaped;
    for (const char c : text)
        escaped.append(std::string_view("|*<[\\").find(c) != std::string_view::npos ? "\\" : "") += c;
    return escaped;
}

std::string asMarkdown(const ClassInfo& type) {
    std::string text = fmt::format("\n## {}\n\n{}{}\n", type.name(), escapeMarkdown(type.help()), baseNote(type));
    const std::vector<Row> rows = rowsOf(type);
    if (!rows.empty())
        text += "\n| " + join({heading().begin(), heading().end()}, " | ") + " |\n|---|---|---|---|---|---|\n";
    for (const Row& row : rows) {
        text += "| `" + row[0] + "` |";
        for (std::size_t i = 1; i < row.size(); ++i) text += " " + escapeMarkdown(row.at(i)) + " |";
        text += '\n';
    }
    return text;
}

/// The core's classes first, then each plugin's in the order in which it adds them.
std::vector<std::shared_ptr<const ClassInfo>> loadClasses(Runtime& runtime, const std::string& plugin) {
    for (const PluginManifest& manifest : runtime.manifests()) {
        try {
            if (plugin.empty() || plugin == manifest.name) runtime.load(manifest.name);
        } catch (const Error& error) {
            if (!plugin.empty()) throw;
            report({{Severity::Warning, {}, error.what()}});
        }
    }
    auto classes = runtime.classes();
    std::erase_if(classes,
                  [&](const auto& type) { return !plugin.empty() && !type->name().starts_with(plugin + "."); });
    return classes;
}

/// A line for each plugin, without the classes that no model names.
std::string indexOf(const std::vector<std::shared_ptr<const ClassInfo>>& classes) {
    std::string text;
    std::optional<std::string> present;
    for (const auto& type : classes) {
        if (type->isAbstract() || type->isInner()) continue;
        const std::size_t dot = type->name().find('.');
        const std::string plugin = dot != std::string::npos ? type->name().substr(0, dot) : "The core";
        text += std::exchange(present, plugin) != plugin ? "\n- **" + plugin + "**: " : ", ";
        std::string anchor = lowerCase(type->name());
        std::erase(anchor, '.');
        text += fmt::format("[{}](#{})", type->name().substr(dot + 1), anchor);
    }
    return text + '\n';
}

}  // namespace

int listClasses(Call& call) {
    std::string wanted;
    bool markdown = false;
    call.line.add("[NAME]", wanted, "A class, or a plugin");
    call.line.add("--markdown", markdown, "Print the whole reference as Markdown");
    if (!call.parse()) return exitDone;
    Runtime& runtime = call.runtime;
    const std::vector<PluginManifest> plugins = runtime.manifests();
    const std::string& name = wanted;
    if (!name.empty() &&
        std::none_of(plugins.begin(), plugins.end(), [&](const PluginManifest& each) { return each.name == name; })) {
        const auto type = runtime.get(name);
        print(markdown ? asMarkdown(*type) : asText(*type));
        return exitDone;
    }
    const auto classes = loadClasses(runtime, name);
    std::string text;
    if (markdown)
        text =
            "# Class reference\n\nGenerated by `vtb classes --markdown`. A fixed parameter cannot change during a "
            "run.\n" +
            indexOf(classes);
    for (const auto& type : classes) {
        const std::string& help = type->help();
        text +=
            markdown ? asMarkdown(*type) : fmt::format("{:<25} {}\n", type->name(), help.substr(0, help.find(". ")));
    }
    print(text);
    return exitDone;
}

}  // namespace vtb::cli
