#include "arguments.hpp"

#include <vtb/error.hpp>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace vtb::cli {
namespace {

void addOptional(CLI::App& command, const std::string& name, std::optional<std::string>& value, const std::string& type,
                 const std::string& help) {
    command.add_option_function<std::string>(
               name, [&value](const std::string& given) { value = given; }, help)
        ->type_name(type);
}

void addModel(CLI::App& command, Arguments& arguments) {
    command.add_option("MODEL", arguments.file, "A model file, or a file that a plugin imports, such as an FMU")
        ->required()
        ->type_name("");
    addOptional(command, "--until", arguments.until, "T", "Stop at this time, such as 10 or '500 ms'");
    addOptional(command, "--seed", arguments.seed, "N", "Seed of the random streams");
    command.add_option("--set", arguments.sets, "Override a parameter; repeats")
        ->type_name("PATH=VALUE")
        ->allow_extra_args(false);
}

}  // namespace

const std::vector<std::string>& commandNames() {
    static const std::vector<std::string> names{"run", "check", "convert", "inspect", "classes", "doctor"};
    return names;
}

std::optional<Arguments> parseArguments(int argc, const char* const* argv, const std::string& version,
                                        const std::string& footer) {
    Arguments arguments;
    CLI::App app("The Virtual Testbed: co-simulation on one clock.", "vtb");
    app.set_version_flag("--version", "vtb " + version);
    app.require_subcommand(1);

    CLI::App& run = *app.add_subcommand("run", "Run a model");
    addModel(run, arguments);
    run.add_option("--record", arguments.records, "Record this instead of what the model says; repeats")
        ->type_name("PATTERN")
        ->allow_extra_args(false);
    addOptional(run, "--every", arguments.every, "T", "Time between rows, or their frequency");
    run.add_option("--out", arguments.out, "Write results, in the format of the extension; - is CSV on standard output")
        ->type_name("FILE");
    run.add_option("--summary", arguments.summary, "Write the status, times and hash as JSON")->type_name("FILE");
    run.add_flag("-q,--quiet", arguments.quiet, "Print only warnings and errors");

    addModel(*app.add_subcommand("check", "Report every error in a model, without running anything"), arguments);

    CLI::App& convert = *app.add_subcommand("convert", "Import a file as a model, or rewrite a model");
    convert.add_option("FROM", arguments.file, "The file to read")->required()->type_name("");
    convert.add_option("TO", arguments.target, "The model file to write")->required()->type_name("");

    CLI::App& inspect = *app.add_subcommand("inspect", "Describe a model, an FMU or a modelDescription.xml");
    inspect.add_option("FILE", arguments.file, "The file to describe")->required()->type_name("");
    inspect.add_flag("--json", arguments.json, "Print JSON");

    CLI::App& classes = *app.add_subcommand("classes", "List the classes, or describe one");
    classes.add_option("NAME", arguments.file, "A class, or a plugin")->type_name("");
    classes.add_flag("--markdown", arguments.markdown, "Print the whole reference as Markdown");

    app.add_subcommand("doctor", "Show which plugins and tools are there, and how to get the rest");
    app.footer(footer);
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& request) {
        app.exit(request);
        return std::nullopt;
    } catch (const CLI::ParseError& error) {
        if (app.get_subcommands().empty()) throw Error(app.help());
        const CLI::App& command = *app.get_subcommands().front();
        const std::vector<std::string> extras = command.remaining();
        NearestName nearest(extras.empty() ? "" : extras.front());
        for (const CLI::Option* option : command.get_options()) nearest.consider(option->get_name());
        throw Error(error.what() +
                    (nearest.best().empty() ? "; see 'vtb " + command.get_name() + " --help'" : nearest.hint()));
    }
    arguments.command = app.get_subcommands().front()->get_name();
    return arguments;
}

}  // namespace vtb::cli
