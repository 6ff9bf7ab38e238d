#include <vtb/database.hpp>
#include <vtb/formula.hpp>
#include <vtb/numbers.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace vtb {
namespace {

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

MemberRef propertyAt(std::string_view path, Node& start) {
    const std::vector<MemberRef> members = start.database().resolveEndpoint(path, start).members();
    if (members.empty()) throw Error(fmt::format("{} is a bundle, which has no value", path));
    members.front().property();
    return members.front();
}

}  // namespace

Formula::Formula(std::string_view text, Node& start) : database_(&start.database()), expression_(text) {
    for (const std::string_view operand : expression_.operands()) {
        if (!operand.starts_with('{')) {
            throw Error(
                fmt::format("'{}' in '{}' is no operand; write a path in braces, such as {{room:T}}", operand, text));
        }
        operands_.push_back(bind(trim(operand.substr(1, operand.size() - 2)), start));
    }
}

Formula::Operand Formula::bind(std::string_view path, Node& start) {
    MemberRef whole;
    try {
        whole = propertyAt(path, start);
    } catch (const Error& error) {
        const std::size_t cut = path.find_last_of(".[");
        try {
            whole = propertyAt(path.substr(0, cut), start);
        } catch (const Error&) {
            throw error;
        }
        const std::optional<std::size_t> part = partNamed(path.substr(cut), whole.member->type());
        if (!part) throw;
        return {whole.node->id(), whole.member, *part};
    }
    if (!whole.member->type().isNumber()) {
        throw Error(
            fmt::format("{} holds {}, where a number is wanted; name a part of a vector or array, as in .x or [0]",
                        path, whole.member->type().name));
    }
    return {whole.node->id(), whole.member};
}

double Formula::read(const Operand& operand) const {
    Node* const node = database_->find(operand.node);
    if (node == nullptr) return undefined;
    const Property& property = node->property(*operand.member);
    const Type& type = operand.member->type();
    if (type.isNumber()) return property.get().as<double>();
    if (type.element == nullptr) return static_cast<const double*>(property.data())[operand.part];
    if (operand.part >= type.length(property.data())) return undefined;
    return Value::copyOf(*type.element, type.at(property.data(), operand.part)).as<double>();
}

double Formula::evaluate() {
    const std::span<double> values = expression_.values();
    std::transform(operands_.begin(), operands_.end(), values.begin(),
                   [this](const Operand& each) { return read(each); });
    const bool defined = std::none_of(values.begin(), values.end(), [](double value) { return std::isnan(value); });
    return defined ? expression_.evaluate() : undefined;
}

std::string Formula::describeOperands() {
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < operands_.size(); ++i) {
        const std::string_view name = expression_.operands()[i];
        const double value = expression_.values()[i];
        const Unit& unit = operands_[i].member->format.unit;
        const std::string shown = formatNumber(value) + (unit.empty() ? "" : " " + unit.symbol());
        parts.push_back(
            fmt::format("{} {}", name.substr(1, name.size() - 2), std::isnan(value) ? "is undefined" : "= " + shown));
    }
    return join(parts, ", ");
}

void Formula::watch(Node& holder, const std::function<void()>& callback) const {
    for (const Operand& operand : operands_) {
        Node* const node = database_->find(operand.node);
        if (node != nullptr)
            holder.keep(node->property(*operand.member).subscribe([callback](Property&) { callback(); }));
    }
    holder.keep(database_->onDelete([callback, operands = operands_](const Node& node) {
        if (std::any_of(operands.begin(), operands.end(), [&](const Operand& each) { return each.node == node.id(); }))
            callback();
    }));
}

}  // namespace vtb
