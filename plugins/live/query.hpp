#pragma once

#include "json.hpp"

namespace vtb::live {

/// NGSI-LD's `q`: terms such as `level>2`, `name=="a","b"`, `k==1..3` or `flow`, joined by `;` (and) and `|` (or), with
/// brackets.
class Query {
public:
    /// Null for an attribute that is absent.
    using Lookup = std::function<Json(const std::string& attribute)>;

    /// Empty text fits everything. Throws, naming the place, if it is no query.
    explicit Query(std::string_view text);
    Query() = default;

    bool fits(const Lookup& lookup) const { return !test_ || test_(lookup); }

private:
    std::function<bool(const Lookup&)> test_;
};

/// A part of regular expressions that takes linear room and little time: characters, `.`, `*`, `+`, `?`, `^`, `$`, and
/// `\` before a sign.
class Pattern {
public:
    /// Throws for what it lacks.
    explicit Pattern(std::string_view text);

    /// Whether it is found anywhere in the text.
    bool finds(std::string_view text) const;

private:
    struct Step {
        std::optional<char> character;  ///< Nothing for any.
        bool optional = false;
        bool repeats = false;
    };

    std::vector<Step> steps_;
};

}  // namespace vtb::live
