#include <vtb/command_line.hpp>
#include <vtb/error.hpp>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace vtb {

struct CommandLine::Parser {
    Parser(const std::string& name, const std::string& description) : app(description, "vtb " + name) {}

    CLI::Option& add(const std::string& usage, const std::string& help,
                     const std::function<void(const std::string&)>& store) {
        const std::size_t space = usage.find(' ');
        const auto take = [this, store, name = longNameIn(usage)](const std::string& value) {
            if (name.starts_with('-')) given.push_back({name, value});
            store(value);
        };
        if (usage.starts_with('-') && space == std::string::npos)
            return *app.add_flag_callback(usage, [take] { take(""); }, help);
        const bool isOptional = usage.ends_with(']');
        const std::string name = usage.starts_with('[') ? usage.substr(1, usage.size() - 2) : usage.substr(0, space);
        const auto takeAll = [take](const CLI::results_t& values) {
            for (const std::string& value : values) take(value);
            return true;
        };
        CLI::Option& option = *app.add_option(name, takeAll, help)->allow_extra_args(false);
        if (space == std::string::npos) return *option.required(!isOptional);
        return *option.type_name(usage.substr(space + 1))->expected(isOptional ? 0 : 1, 1);
    }

    static std::string longNameIn(const std::string& usage) {
        const std::string names = usage.substr(0, usage.find(' '));
        return names.substr(names.rfind(',') + 1);
    }

    CLI::App app;
    std::vector<Attribute> given;
};

CommandLine::CommandLine(const std::string& name, const std::string& description)
    : parser_(std::make_unique<Parser>(name, description)) {}

CommandLine::~CommandLine() = default;

void CommandLine::add(const std::string& usage, std::string& value, const std::string& help) {
    parser_->add(usage, help, [&value, usage](const std::string& given) {
        if (given.empty()) throw Error(usage + " is empty");
        value = given;
    });
}

void CommandLine::add(const std::string& usage, std::optional<std::string>& value, const std::string& help) {
    parser_->add(usage, help, [&value](const std::string& given) { value = given; });
}

void CommandLine::add(const std::string& usage, std::vector<std::string>& values, const std::string& help) {
    parser_->add(usage, help, [&values](const std::string& given) { values.push_back(given); })
        .multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void CommandLine::add(const std::string& usage, bool& flag, const std::string& help) {
    parser_->add(usage, help, [&flag](const std::string&) { flag = true; });
}

bool CommandLine::has(const std::string& usage) const {
    return parser_->app.get_option_no_throw(Parser::longNameIn(usage)) != nullptr;
}

const std::vector<Attribute>& CommandLine::given() const {
    return parser_->given;
}

std::optional<std::string> CommandLine::parse(const std::vector<std::string>& arguments) {
    CLI::App& app = parser_->app;
    try {
        app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
        return std::nullopt;
    } catch (const CLI::Success&) {
        return app.help();
    } catch (const CLI::ParseError& error) {
        const std::vector<std::string> extras = app.remaining();
        NearestName nearest(extras.empty() ? "" : extras.front());
        for (const CLI::Option* option : app.get_options()) nearest.consider(option->get_name());
        throw Error(error.what() + (nearest.best().empty() ? "; see '" + app.get_name() + " --help'" : nearest.hint()));
    }
}

}  // namespace vtb
