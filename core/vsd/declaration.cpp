#include <vtb/declaration.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb {
namespace {

constexpr std::string_view betweenDeclarations = " \t\r\n,;";

std::string_view takeEnclosed(std::string_view& text, char closing) {
    const std::size_t end = text.find(closing, 1);
    if (end == std::string_view::npos) throw Error(fmt::format("{} lacks its closing {}", text, closing));
    const std::string_view inside = text.substr(1, end - 1);
    text.remove_prefix(end + 1);
    return inside;
}

Declaration takeDeclaration(std::string_view& text) {
    Declaration declared{.type = &typeOf<double>()};
    if (text.front() == '\'' || text.front() == '"') {
        declared.name = takeEnclosed(text, text.front());
    } else {
        declared.name = text.substr(0, std::min(text.find_first_of(betweenDeclarations), text.find_first_of("[]")));
        text.remove_prefix(declared.name.size());
    }
    if (declared.name.empty()) throw Error(fmt::format("a name is missing before '{}'", text));
    text = trim(text);
    if (!text.starts_with('[')) return declared;
    const std::string_view detail = trim(takeEnclosed(text, ']'));
    if (detail == "boolean" || detail == "integer" || detail == "text" || detail == "real") {
        declared.type = &typeNamed(detail);
    } else {
        declared.unit = Unit::parse(detail);
    }
    return declared;
}

}  // namespace

std::vector<Declaration> declareMembers(Shape& shape, Role role, std::string_view parameter, std::string_view help) {
    const std::string list = shape.text(parameter);
    std::vector<Declaration> all;
    try {
        for (std::string_view rest = list; rest.find_first_not_of(betweenDeclarations) != std::string_view::npos;) {
            rest.remove_prefix(rest.find_first_not_of(betweenDeclarations));
            Declaration& declared = all.emplace_back(takeDeclaration(rest));
            declared.member = shape.freeName(declared.name);
            shape.add(role, declared.member, *declared.type, help).unit(declared.unit);
        }
    } catch (const Error& error) {
        throw Error(fmt::format("in '{}': {}", parameter, error.what()));
    }
    return all;
}

}  // namespace vtb
