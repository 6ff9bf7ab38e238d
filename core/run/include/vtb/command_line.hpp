#pragma once

#include <vtb/class_info.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace vtb {

/// Reads the arguments of one command, so that all commands, those of plugins too, behave and complain alike.
class CommandLine {
public:
    /// `name` is what follows "vtb".
    CommandLine(const std::string& name, const std::string& description);
    ~CommandLine();
    CommandLine(const CommandLine&) = delete;
    CommandLine& operator=(const CommandLine&) = delete;

    /// `usage` is "--out FILE", "--pace [FACTOR]" or "-q,--quiet"; or for an operand "MODEL" or "[NAME]". The target
    /// must live until `parse`.
    void add(const std::string& usage, std::string& value, const std::string& help);
    void add(const std::string& usage, std::optional<std::string>& value, const std::string& help);
    /// An option that repeats.
    void add(const std::string& usage, std::vector<std::string>& values, const std::string& help);
    void add(const std::string& usage, bool& flag, const std::string& help);

    /// Whether an option has been added that has the name in `usage`.
    bool has(const std::string& usage) const;

    /// Throws for wrong arguments. Returns the help instead, if they ask for that.
    std::optional<std::string> parse(const std::vector<std::string>& arguments);
    /// The options that `parse` has found, by their long names, with their values.
    const std::vector<Attribute>& given() const;

private:
    struct Parser;
    std::unique_ptr<Parser> parser_;
};

}  // namespace vtb
