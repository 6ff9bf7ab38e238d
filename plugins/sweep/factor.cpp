#include "factor.hpp"

#include <vtb/files.hpp>
#include <vtb/numbers.hpp>
#include <vtb/results.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::sweep {
namespace {

Property& settable(const std::string& path, Database& model, bool atSnapshot) {
    if (path.find(':') == std::string::npos) throw Error(fmt::format("'{}' names no member; write NODE:MEMBER", path));
    const std::vector<MemberRef> members = model.resolveEndpoint(path, model.root()).members();
    if (members.empty()) throw Error(fmt::format("{} is a bundle, which has no value", path));
    Property& property = members.front().property();
    const Member& member = property.member();
    const bool isGiven = atSnapshot ? member.role == Role::State : member.takesStartValue;
    if (member.role != Role::Parameter && member.role != Role::Input && !isGiven)
        throw Error(
            fmt::format("only parameters and inputs can be varied, not the {} {}", roleName(member.role), path));
    if (property.isDriven() && !atSnapshot) throw Error(fmt::format("{} is connected, so it cannot be set", path));
    if (member.fixed && atSnapshot)
        throw Error(fmt::format("{} is fixed, so it cannot change at a snapshot; vary it without --from", path));
    return property;
}

/// Null if there is none.
const Property* propertyAt(const std::string& path, Database& model) {
    try {
        return &model.property(path);
    } catch (const Error&) {
        return nullptr;
    }
}

std::size_t lengthOf(const Value& value) {
    return value.kind() == Kind::Array ? value.type().length(value.data()) : numberCount(value.type());
}

}  // namespace

std::optional<std::size_t> componentIn(const std::string& path, Database& model) {
    const std::size_t suffix = path.find_last_of(".[");
    // A dot or a bracket can also be part of a member's name.
    if (suffix == std::string::npos || propertyAt(path, model) != nullptr) return {};
    const Property* const whole = propertyAt(path.substr(0, suffix), model);
    if (whole == nullptr || whole->member().type().kind == Kind::Bytes) return {};
    return partNamed(path.substr(suffix), whole->member().type());
}

Factor::Factor(std::string path, Database& model, bool atSnapshot)
    : path_(std::move(path)), memberPath_(path_), component_(componentIn(path_, model)) {
    if (component_) memberPath_.resize(path_.find_last_of(".["));
    property_ = &settable(memberPath_, model, atSnapshot);
    place_ = property_->path() + path_.substr(memberPath_.size());
    if (component_ && *component_ >= componentCount())
        throw Error(fmt::format("{} has only {} numbers, counted from 0", memberPath_, componentCount()));
}

std::size_t Factor::componentCount() const {
    return lengthOf(property_->get());
}

std::string Factor::usual() const {
    if (component_) return formatNumber(vtb::numberOf(member().type(), property_->data(), *component_));
    return property_->owner().database().format(member(), property_->get());
}

void Factor::check(const std::string& text) const {
    if (component_) {
        numberOf(text);
    } else if (member().textUse == TextUse::InputFile) {
        findFile(text, {});
    } else {
        Database& model = property_->owner().database();
        model.parse(member(), text, model.root());
    }
}

void Factor::checkNotBefore(Time snapshot, const std::string& text) const {
    if (member().role == Role::State || !member().type().is(typeOf<Time>())) return;
    const double instant = numberOf(text);
    if (std::isnan(instant) || instant >= seconds(snapshot)) return;  // "never" is no number
    throw Error(
        fmt::format("{} s is before the snapshot's time, {}; give later times, or start from an earlier snapshot",
                    formatNumber(instant), toString(snapshot)));
}

double Factor::numberOf(const std::string& text) const {
    const ValueFormat& format = member().format;
    if (component_) return parseQuantity(text, format.unit, format.difference);
    if (format.type->kind == Kind::Text) return parseNumber(text).value_or(std::nan(""));
    if (vtb::numberCount(*format.type) != 1 || !format.choices.empty()) return std::nan("");
    const Value value = format.parse(text);
    return vtb::numberOf(value.type(), value.data());
}

void Factor::addTo(std::vector<Override>& changes, const std::string& text) const {
    Override change{memberPath_, text, "--vary " + path_};
    if (component_) {
        const auto earlier = std::find_if(changes.rbegin(), changes.rend(),
                                          [&](const Override& each) { return each.path == memberPath_; });
        const Value whole = earlier != changes.rend() ? member().format.parse(earlier->text) : property_->get();
        std::vector<std::string> numbers(std::max(lengthOf(whole), *component_ + 1));
        for (std::size_t i = 0; i < numbers.size(); ++i)
            numbers[i] = formatNumber(i == component_ ? numberOf(text) : vtb::numberOf(whole.type(), whole.data(), i));
        change.text = join(numbers, " ");
    }
    std::erase_if(changes, [&](const Override& each) { return each.path == memberPath_; });
    changes.push_back(std::move(change));
}

}  // namespace vtb::sweep
