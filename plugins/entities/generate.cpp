// vtb generate: a plugin project with typed stubs, and IDL, from a model's components and systems.
#include "classes.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/command_line.hpp>
#include <vtb/digest.hpp>
#include <vtb/files.hpp>
#include <vtb/simulation.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <set>

namespace vtb::entities {
namespace {

constexpr std::string_view idlHead =
    "    @key @id(1) string source;\n    @id(2) int64 time;  // [ns]\n    @id(3) string units;\n";

struct Spelling {
    std::string_view cpp;
    std::string_view idl;
    std::string_view note;
};

Spelling spellingOf(const Type& type) {
    switch (type.kind) {
        case Kind::Integer: return {"std::int64_t", "int64", ""};
        case Kind::Boolean: return {"vtb::Flag", "boolean", ""};
        case Kind::Vector: return {"vtb::Vector3", "double", " x, y, z of each"};
        case Kind::Quaternion: return {"vtb::Quaternion", "double", " w, x, y, z of each"};
        default: return {"double", "double", ""};
    }
}

/// A remark for the end of a line. A backslash there would join the next line to it.
std::string remarkOn(const std::string& unit, std::string_view note = {}) {
    return unit.empty() && note.empty() ? "" : fmt::format("  //{}{}", unit.empty() ? "" : " [" + unit + "]", note);
}

std::string literalOf(std::string_view text) {
    std::string literal = "\"";
    for (const char c : text) {
        literal += c >= ' ' && c <= '~' && c != '"' && c != '\\'
                       ? std::string(1, c)
                       : fmt::format("\\{:03o}", static_cast<std::uint8_t>(c));
    }
    return literal + '"';
}

class Project {
public:
    explicit Project(Database& model) : name_(lowerCase(identifierOf(model.root().name())) + "_systems") {
        for (Node* node = &model.root(); node != nullptr; node = node->nextUnder(model.root())) {
            if (auto* const table = dynamic_cast<ComponentTable*>(node)) declare(*table, {&table, 1});
            if (const auto* const type = dynamic_cast<EntityType*>(node)) declare(*type, type->components());
            if (auto* const system = dynamic_cast<System*>(node); system != nullptr && needsCode(*system))
                declare(*system);
        }
        if (structs_.empty()) throw Error("the model has no entities.Component to generate anything from");
    }

    void write(const std::filesystem::path& folder) const {
        std::map<std::string, std::string> generated{
            {"generated/systems.hpp", "#pragma once\n\n#include <vtb/entities/entities.hpp>\n" + header_},
            {"generated/plugin.cpp",
             fmt::format("#include \"systems.hpp\"\n\nVTB_PLUGIN({}, \"1.0\", plugin, \"entities\") {{\n{}}}\n", name_,
                         registrations_)}};
        generated.merge(idlFiles());
        for (const auto& [file, text] : generated) refuseIfEdited(folder / file);
        for (const auto& [file, text] : generated) put(folder / file, bannerFor(text) + text);
        std::map<std::string, std::string> users = stubs_;
        users["CMakeLists.txt"] = fmt::format(
            "cmake_minimum_required(VERSION 3.25)\nproject({0} CXX)\n"
            "if(NOT CMAKE_BUILD_TYPE)\n    set(CMAKE_BUILD_TYPE Release)\nendif()\nfind_package(vtb REQUIRED)\n\n"
            "file(GLOB systems CONFIGURE_DEPENDS systems/*.cpp)\n"
            "vtb_add_plugin({0} SOURCES generated/plugin.cpp ${{systems}} LIBRARIES vtb::vtb_plugin_entities)\n",
            name_);
        for (const auto& [file, text] : users) {
            if (std::filesystem::exists(std::filesystem::symlink_status(folder / file))) {
                fmt::print("kept  {}\n", (folder / file).string());
            } else {
                put(folder / file, text);
            }
        }
        nameOrphans(folder);
    }

private:
    struct Sequence {
        ColumnRef column;
        std::set<std::string> units;  // worlds may differ in them, since each sample says its own
    };
    struct Struct {
        bool isType = false;
        std::map<std::string, Sequence> sequences;
    };

    static std::string bannerFor(std::string_view text) {
        return fmt::format("// 'vtb generate' writes this file anew, so do not edit it. {:016x}\n",
                           Digest().add(text).value());
    }

    static void refuseIfEdited(const std::filesystem::path& file) {
        if (!std::filesystem::exists(file)) return;
        std::string text = readFile(file.string());
        std::erase(text, '\r');
        if (text.starts_with(bannerFor(std::string_view(text).substr(text.find('\n') + 1)))) return;
        throw Error({file.string()}, "holds changes that generating would lose; move them elsewhere, and delete it");
    }

    static void put(const std::filesystem::path& file, std::string_view text) {
        writeFileAtomically(file.string(), text);
        fmt::print("wrote {}\n", file.string());
    }

    /// A stub whose system has gone no longer compiles.
    void nameOrphans(const std::filesystem::path& folder) const {
        std::error_code absent;
        for (const auto& entry : std::filesystem::directory_iterator(folder / "systems", absent)) {
            const std::filesystem::path& file = entry.path();
            if (file.extension() != ".cpp" || !entry.is_regular_file() ||
                stubs_.contains("systems/" + file.filename().string()) ||
                readFile(file.string()).find(file.stem().string() + "_columns") == std::string::npos)
                continue;
            const Diagnostic orphan{
                Severity::Warning,
                {file.string()},
                fmt::format(
                    "no system '{}' needs code any more, so this will not compile; move its code, and delete it",
                    file.stem().string())};
            fmt::print(stderr, "{}\n", orphan.text());
        }
    }

    void declare(const Node& node, std::span<ComponentTable* const> components) {
        Struct& declared = structs_[identifierOf(node.name())];  // namesakes in other worlds add their columns
        declared.isType = declared.isType || dynamic_cast<const EntityType*>(&node) != nullptr;
        for (const ColumnRef& column : columnsOf(components)) {
            Sequence& sequence = declared.sequences.emplace(column.idlName(), Sequence{column}).first->second;
            if (!sequence.column.type().is(column.type())) {
                throw Error(fmt::format(
                    "{} is of type {} in one world and {} in another, so one IDL type cannot stand for both",
                    column.name(), sequence.column.type().name, column.type().name));
            }
            if (!column.member->format.unit.empty()) sequence.units.insert(column.member->format.unit.symbol());
        }
    }

    void declare(const System& system) {
        const std::string name = identifierOf(system.name());
        if (stubs_.contains("systems/" + name + ".cpp"))
            throw Error(fmt::format("two systems without formulas would both be called '{}' in C++; rename one", name));
        std::string fields;
        std::string arguments;
        for (const ColumnRef& column : columnsOf(system.world().componentsIn(system.read() | system.written()))) {
            const bool writes = (column.table->bit() & system.written()) != 0;
            const std::string_view type = spellingOf(column.type()).cpp;
            fields += fmt::format("    std::span<{}{}> {};{}\n", writes ? "" : "const ", type, column.idlName(),
                                  remarkOn(column.member->format.unit.symbol()));
            arguments += fmt::format(",\n            rows.{}<{}>({})", writes ? "write" : "read", type,
                                     literalOf(column.name()));
        }
        header_ += fmt::format(
            "\nstruct {0}_columns {{\n    const vtb::entities::Rows& rows;\n{1}}};\nvoid run_{0}(const {0}_columns& "
            "columns);\n",
            name, fields);
        registrations_ += fmt::format(
            "    plugin.provide({0}, vtb::entities::SystemCode{{\"A system\", [](const vtb::entities::Rows& rows) {{\n"
            "        run_{1}({{rows{2}}});\n    }}}});\n",
            literalOf(codeKeyOf(system)), name, arguments);
        stubs_["systems/" + name + ".cpp"] = fmt::format(
            "// This file is yours: 'vtb generate' never writes it again.\n#include \"../generated/systems.hpp\"\n\n"
            "void run_{0}(const {0}_columns& columns) {{\n    for (std::size_t i = 0; i < columns.rows.size(); ++i) "
            "{{\n"
            "        // Work on entity i here. columns.rows.dt() is the time since the last run.\n    }}\n}}\n",
            name);
    }

    // A leading underscore is IDL's escape, which lets a type be called as a keyword is.
    static std::string idlOf(const std::string& name, const Struct& declared) {
        std::string text = fmt::format("  @mutable struct _{} {{\n{}    @id(4) sequence<int64> ids;\n", name, idlHead);
        std::set<std::string> taken;
        for (const auto& [wanted, sequence] : declared.sequences) {
            std::string member = wanted;  // only its id travels, so it can give way
            while (!taken.insert(lowerCase(member)).second) member += '_';
            const Spelling spelling = spellingOf(sequence.column.type());
            const std::vector<std::string> units(sequence.units.begin(), sequence.units.end());
            text += fmt::format("    @id({}) sequence<{}> {};{}\n", sequence.column.idlId(), spelling.idl, member,
                                remarkOn(join(units, " or "), spelling.note));
        }
        return text + "  };\n";
    }

    // IDL takes names that differ only by case for one. A struct's name travels, so the second goes to another file.
    std::map<std::string, std::string> idlFiles() const {
        std::map<std::string, std::string> files;
        std::map<std::string, int> namesakes;
        for (const bool types : {true, false}) {
            for (const auto& [name, declared] : structs_) {
                if (declared.isType != types) continue;
                const int number = ++namesakes[lowerCase(name)];
                files[number == 1 ? "generated/entities.idl" : fmt::format("generated/entities{}.idl", number)] +=
                    idlOf(name, declared);
            }
        }
        for (auto& [file, text] : files) text = fmt::format("module vtb {{\n{}}};\n", text);
        files["generated/entities.idl"] += valuesIdl();
        return files;
    }

    static std::string valuesIdl() {
        std::string text = "\n// Properties and messages.\nmodule vtb_value {\n";
        for (const auto& [name, element] :
             {std::pair("Reals", "double"), std::pair("Integers", "int64"), std::pair("Booleans", "boolean"),
              std::pair("Text", "octet"), std::pair("Bytes", "octet"), std::pair("Packed", "octet")})
            text += fmt::format("  @mutable struct {} {{\n{}    @id(4) sequence<{}> value;\n  }};\n", name, idlHead,
                                element);
        return text + "};\n";
    }

    std::string name_;
    std::map<std::string, Struct> structs_;
    std::map<std::string, std::string> stubs_;
    std::string header_;
    std::string registrations_;
};

int generate(Runtime& runtime, const std::vector<std::string>& arguments) {
    std::string file;
    std::string folder;
    CommandLine line("generate",
                     "Makes a plugin project with typed stubs for a model's systems, and IDL for its components");
    line.add("MODEL", file, "A model with entities");
    line.add("DIR", folder, "The project's folder; your own files in it are kept");
    if (const std::optional<std::string> help = line.parse(arguments)) {
        fmt::print("{}", *help);
        return 0;
    }
    const BuiltModel model = buildModel(runtime, openModel(runtime, file));
    if (hasErrors(model.diagnostics)) throw ModelError(model.diagnostics);
    Project(*model.database).write(folder);
    return 0;
}

}  // namespace

void addGenerate(Plugin& plugin) {
    plugin.provide("generate",
                   Subcommand{"Makes a plugin project and IDL from a model's components and systems", &generate});
}

}  // namespace vtb::entities
