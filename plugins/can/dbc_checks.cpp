#include "dbc_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace vtb::can {
namespace {

class DbcChecker {
public:
    DbcChecker(Dbc& dbc, const std::string& file) : dbc_(dbc), file_(file) {}

    void check() {
        dbc_.index();
        std::set<std::string> names;
        for (DbcMessage& message : dbc_.messages) {
            makeUnique(message.name, message.line, names);
            const DbcMessage& last = *dbc_.find({.id = message.id, .extended = message.extended});
            if (&last != &message)
                warn(message.line, fmt::format("'{}' has the same id, and frames are read as that", last.name));
            message.fd = message.fd || (message.length > 8 && !message.j1939);
            tieMultiplexers(message);
            dropUnreadable(message);
            checkSignals(message);
        }
        if (dbc_.messages.empty()) warn(0, "it has no messages");
        std::ranges::stable_sort(dbc_.warnings, {}, [](const Diagnostic& each) { return each.location.line; });
    }

private:
    void warn(int line, std::string message) {
        dbc_.warnings.push_back({Severity::Warning, {file_, line}, std::move(message)});
    }

    void makeUnique(std::string& name, int line, std::set<std::string>& taken) {
        const std::string given = name;
        for (int number = 2; !taken.insert(name).second; ++number) name = fmt::format("{}_{}", given, number);
        if (name != given) warn(line, fmt::format("the name '{}' is taken, so this one is called '{}'", given, name));
    }

    void tieMultiplexers(DbcMessage& message) {
        std::vector<DbcSignal>& signals = message.signals;
        const auto isTop = [](const DbcSignal& signal) { return signal.isMultiplexer && signal.pages.empty(); };
        const auto top = std::ranges::find_if(signals, isTop);
        for (DbcSignal& signal : signals) {
            if (signal.pages.empty() || signal.multiplexer >= 0) continue;
            if (top == signals.end()) {
                warn(signal.line, fmt::format("'{}' has no multiplexer, so it is in every frame", signal.name));
                continue;
            }
            signal.multiplexer = static_cast<int>(top - signals.begin());
            if (std::ranges::count_if(signals, isTop) > 1)
                warn(signal.line, fmt::format("no SG_MUL_VAL_ names its multiplexer, so '{}' is taken", top->name));
        }
        for (const DbcSignal& signal : signals) {
            std::size_t depth = 0;
            for (int above = signal.multiplexer; above >= 0; above = signals[above].multiplexer) {
                if (++depth > signals.size())
                    throw Error({file_, signal.line}, fmt::format("the multiplexers of '{}' form a loop", signal.name));
            }
        }
    }

    /// Such as the 17 letters of a vehicle's number, which are no one value.
    void dropUnreadable(DbcMessage& message) {
        for (int i = static_cast<int>(message.signals.size()) - 1; i >= 0; --i) {
            const DbcSignal& signal = message.signals[i];
            if (signal.length >= 1 && signal.length <= 64) continue;
            const std::string text =
                fmt::format("'{}' has {} bits, but a number has 1 to 64", signal.name, signal.length);
            if (signal.isMultiplexer) throw Error({file_, signal.line}, text);
            warn(signal.line, text + ", so it is left out");
            message.signals.erase(message.signals.begin() + i);
            for (DbcSignal& other : message.signals) other.multiplexer -= other.multiplexer > i ? 1 : 0;
        }
    }

    /// Whether some multiplexer keeps the two out of one frame.
    static bool exclude(const DbcMessage& message, const DbcSignal& first, const DbcSignal& second) {
        for (const DbcSignal* a = &first; a->multiplexer >= 0; a = &message.signals[a->multiplexer]) {
            for (const DbcSignal* b = &second; b->multiplexer >= 0; b = &message.signals[b->multiplexer]) {
                const auto meetsB = [&](auto x) {
                    return std::ranges::any_of(b->pages,
                                               [&](auto y) { return x.first <= y.second && y.first <= x.second; });
                };
                if (a->multiplexer == b->multiplexer && std::ranges::none_of(a->pages, meetsB)) return true;
            }
        }
        return false;
    }

    void checkSignals(DbcMessage& message) {
        std::set<std::string> names;
        for (DbcSignal& signal : message.signals) {
            makeUnique(signal.name, signal.line, names);
            if (signal.factor == 0) warn(signal.line, fmt::format("'{}' has the factor 0", signal.name));
            if (signal.bytesNeeded() > message.length) {
                warn(signal.line, fmt::format("'{}' reaches past the {} bytes of '{}', so only longer frames carry it",
                                              signal.name, message.length, message.name));
                continue;
            }
            Bytes own(message.length);
            signal.setBits(own, ~std::uint64_t{0});
            for (const DbcSignal* other = message.signals.data(); other != &signal; ++other) {
                if (other->bytesNeeded() > own.size() || other->bitsIn(own) == 0 || exclude(message, signal, *other))
                    continue;
                warn(signal.line, fmt::format("'{}' overlaps '{}' in '{}'", signal.name, other->name, message.name));
                break;
            }
        }
    }

    Dbc& dbc_;
    const std::string& file_;
};

}  // namespace

std::string_view attributeOf(const std::map<std::string, std::string>& attributes, const std::string& name) {
    const auto found = attributes.find(name);
    return found != attributes.end() ? std::string_view(found->second) : std::string_view();
}

void completeAndCheck(Dbc& dbc, const std::string& file) {
    DbcChecker(dbc, file).check();
}

}  // namespace vtb::can
