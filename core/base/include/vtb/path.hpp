#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// The syntax of paths such as `moduleA/obc:uart0`. Database resolves them.
namespace vtb {

/// A node's name as it is written in a path.
std::string escapeName(std::string_view name);
std::string unescapeName(std::string_view written);

/// A path or pattern, cut at its first unescaped colon. It refers to the text that it was made from.
class Path {
public:
    explicit Path(std::string_view text);

    /// It starts with a slash, and so at the model.
    bool isAbsolute() const { return absolute_; }
    /// Takes the next name, still escaped, skipping "." and doubled slashes.
    std::optional<std::string_view> takeStep();
    /// What follows the colon, if there is one.
    const std::optional<std::string_view>& member() const { return member_; }

private:
    std::string_view steps_;
    std::optional<std::string_view> member_;
    bool absolute_ = false;
};

/// Cuts a list of paths at white space that is neither escaped nor inside a member's brackets.
std::vector<std::string_view> splitPaths(std::string_view list);

bool hasWildcard(std::string_view pattern);
/// Whether one name fits one step of a pattern, in which an unescaped `*` stands for any characters.
bool matchesName(std::string_view pattern, std::string_view name);

}  // namespace vtb
