#include "unit_database.hpp"

#include <vtb/error.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>
#include <udunits2.h>

#include <algorithm>
#include <clocale>
#include <cmath>
#include <map>
#include <memory>
#include <mutex>

namespace vtb {
namespace {

using UnitPointer = std::unique_ptr<ut_unit, decltype(&ut_free)>;

/// UDUNITS-2 reads numbers with strtod, which follows the locale.
class PlainLocale {
public:
    PlainLocale() : plain_(newlocale(LC_ALL_MASK, "C", nullptr)), previous_(uselocale(plain_)) {}
    ~PlainLocale() {
        uselocale(previous_);
        freelocale(plain_);
    }
    PlainLocale(const PlainLocale&) = delete;
    PlainLocale& operator=(const PlainLocale&) = delete;

private:
    locale_t plain_;
    locale_t previous_;
};

/// A litre is 0.1 cubed, which in binary is not quite 0.001.
double withoutRoundingNoise(double value) {
    const double rounded = parseNumber(fmt::format("{:.12g}", value)).value_or(value);
    return std::abs(rounded - value) <= 1e-15 * std::abs(value) ? rounded : value;
}

ut_status addPower(const ut_unit* base, int power, UnitDefinition& definition) {
    constexpr auto symbols = std::to_array<std::string_view>({"kg", "m", "s", "A", "K", "mol", "cd", "rad", "bit"});
    const char* symbol = ut_get_symbol(base, UT_ASCII);
    const auto* found = std::find(symbols.begin(), symbols.end(), symbol != nullptr ? symbol : "");
    if (found == symbols.end()) return UT_VISIT_ERROR;
    definition.powers.at(static_cast<std::size_t>(found - symbols.begin())) += power;
    return UT_SUCCESS;
}

/// Fails for logarithmic units and time stamps, which no factor and offset describe.
ut_status decompose(const ut_unit* unit, UnitDefinition& definition) {
    ut_visitor visitor{};
    visitor.visit_basic = [](const ut_unit* base, void* out) {
        return addPower(base, 1, *static_cast<UnitDefinition*>(out));
    };
    visitor.visit_product = [](const ut_unit*, int count, const ut_unit* const* bases, const int* powers, void* out) {
        ut_status status = UT_SUCCESS;
        for (int i = 0; i < count && status == UT_SUCCESS; ++i) {
            status = addPower(bases[i], powers[i], *static_cast<UnitDefinition*>(out));
        }
        return status;
    };
    visitor.visit_galilean = [](const ut_unit*, double scale, const ut_unit* inner, double origin, void* out) {
        auto& result = *static_cast<UnitDefinition*>(out);
        result.factor = withoutRoundingNoise(scale);
        result.offset = withoutRoundingNoise(origin * scale);
        return decompose(inner, result);
    };
    visitor.visit_timestamp = [](const ut_unit*, const ut_unit*, double, void*) { return UT_VISIT_ERROR; };
    visitor.visit_logarithmic = [](const ut_unit*, double, const ut_unit*, void*) { return UT_VISIT_ERROR; };
    return ut_accept_visitor(unit, &visitor, &definition);
}

class UnitDatabase {
public:
    std::optional<UnitDefinition> lookUp(std::string_view symbol) {
        const std::scoped_lock lock(mutex_);
        const auto found = answers_.find(symbol);
        if (found != answers_.end()) return found->second;

        const PlainLocale plain;
        if (system_ == nullptr) load();
        const std::string text(symbol);
        const UnitPointer unit = parse(text.c_str());
        UnitDefinition definition;
        const bool known = unit && decompose(unit.get(), definition) == UT_SUCCESS && std::isnormal(definition.factor);
        return answers_[text] = known ? std::optional(definition) : std::nullopt;
    }

private:
    UnitPointer parse(const char* text) const { return {ut_parse(system_, text, UT_UTF8), &ut_free}; }

    void define(const char* symbol, const ut_unit* unit) {
        ut_unmap_name_to_unit(system_, symbol, UT_ASCII);
        ut_unmap_symbol_to_unit(system_, symbol, UT_ASCII);
        ut_map_symbol_to_unit(symbol, UT_ASCII, unit);
    }

    void load() {
        ut_set_error_message_handler(ut_ignore);
        system_ = ut_read_xml(nullptr);
        if (system_ == nullptr) throw Error("the database of units cannot be read; install libudunits2-data");

        const UnitPointer bit(ut_new_base_unit(system_), &ut_free);
        define("bit", bit.get());
        ut_map_unit_to_symbol(bit.get(), "bit", UT_ASCII);
        // Units that the library lacks, or takes for something that an engineer does not mean.
        constexpr auto additions = std::to_array<std::pair<const char*, const char*>>({
            {"bits", "bit"},       {"byte", "8 bit"},   {"bytes", "8 bit"}, {"B", "8 bit"},    {"KiB", "1024 B"},
            {"MiB", "1024 KiB"},   {"GiB", "1024 MiB"}, {"bps", "bit/s"},   {"deg", "degree"}, {"Wh", "W.h"},
            {"Ah", "A.h"},         {"Nm", "N.m"},       {"Nms", "N.m.s"},   {"VA", "V.A"},     {"var", "V.A"},
            {"gpm", "gallon/min"}, {"mph", "mile/h"},   {"kph", "km/h"},    {"pu", "1"},
        });
        for (const auto& [symbol, meaning] : additions) define(symbol, parse(meaning).get());
    }

    std::mutex mutex_;
    ut_system* system_ = nullptr;
    std::map<std::string, std::optional<UnitDefinition>, std::less<>> answers_;
};

}  // namespace

std::optional<UnitDefinition> lookUpUnit(std::string_view symbol) {
    constexpr std::size_t longestSymbol = 100;
    if (symbol.empty() || symbol.size() > longestSymbol) return std::nullopt;
    // Never destroyed: other threads may still convert while the process exits.
    static auto* const database = new UnitDatabase;
    return database->lookUp(symbol);
}

}  // namespace vtb
