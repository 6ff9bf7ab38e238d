#include "single_run.hpp"

#include <vtb/csv.hpp>
#include <vtb/numbers.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>
#include <cstring>
#include <map>
#include <mutex>
#include <thread>

namespace vtb::sweep {
namespace {

/// Keeps the last row, and the envelopes of all rows.
class Condenser final : public ResultWriter {
public:
    Condenser(const Campaign& campaign, const Simulation& simulation, RunRecord& record)
        : campaign_(campaign),
          simulation_(simulation),
          record_(record),
          last_(campaign.columns().size()),
          bounds_(campaign.enveloped().size() * RunRecord::stretches * 2, std::nanf("")) {}

    /// Columns go by name, since a varied file or parameter can change which members a node has.
    void begin(std::span<const ResultColumn> columns) override {
        std::map<std::string, Last*> byName;
        for (std::size_t i = 0; i < last_.size(); ++i) byName[campaign_.columns()[i].name] = &last_[i];
        for (std::size_t source = 0; source < columns.size(); ++source) {
            const std::vector<Column> parts = columnsOf(columns[source]);
            for (std::size_t part = 0; part < parts.size(); ++part) {
                if (const auto found = byName.find(parts[part].name); found != byName.end())
                    *found->second = {columns[source].member, source, part, parts[part].isNumber};
            }
        }
    }

    void row(Time time, std::span<const void* const> values) override {
        holdUntil(time);
        for (Last& last : last_) {
            if (last.member == nullptr) continue;
            const Type& type = last.member->type();
            const void* const object = values[last.source];
            if (last.isNumber) last.number = vtb::numberOf(type, object, last.part);
            if (!last.isNumber || type.kind == Kind::Integer)
                last.exact = object != nullptr ? Value::copyOf(type, object) : Value();
        }
        widen(stretch_);
    }

    void discardFrom(Time /*time*/) override {}

    void finish() override {
        holdUntil(simulation_.now());
        for (const Last& last : last_) record_.cells.push_back(cellOf(last));
        record_.envelopes.resize(bounds_.size() * sizeof(float));
        if (!bounds_.empty()) std::memcpy(record_.envelopes.data(), bounds_.data(), record_.envelopes.size());
    }

private:
    struct Last {
        const Member* member = nullptr;
        std::size_t source = 0;
        std::size_t part = 0;
        bool isNumber = false;
        double number = std::nan("");
        Value exact;  // of what a real cannot hold
    };

    static std::string cellOf(const Last& last) {
        if (last.exact.empty()) return std::isnan(last.number) ? "" : formatNumber(last.number);
        if (last.isNumber) return std::to_string(last.exact.as<std::int64_t>());
        std::string text = cellText(*last.member, last.exact.data());
        if (last.member->type().is(typeOf<Array>())) return text;  // only numbers, so a leading minus needs no guard
        std::string cell;
        appendCsvText(cell, text);
        return cell;
    }

    /// The last values also count in each stretch that begins before `time`.
    void holdUntil(Time time) {
        const double span = std::max(seconds(campaign_.stop() - campaign_.start()), 1e-9);
        const double place = std::max(seconds(time - campaign_.start()), 0.0) * RunRecord::stretches / span;
        const std::size_t reached = std::min(static_cast<std::size_t>(place + 1e-9), RunRecord::stretches - 1);
        while (stretch_ < reached) {
            if (static_cast<double>(++stretch_) + 1e-9 < place) widen(stretch_);
        }
    }

    void widen(std::size_t stretch) {
        for (std::size_t i = 0; i < campaign_.enveloped().size(); ++i) {
            const auto number = static_cast<float>(last_[campaign_.enveloped()[i]].number);
            float* const bound = &bounds_[2 * ((i * RunRecord::stretches) + stretch)];
            bound[0] = std::fmin(bound[0], number);
            bound[1] = std::fmax(bound[1], number);
        }
    }

    const Campaign& campaign_;
    const Simulation& simulation_;
    RunRecord& record_;
    std::vector<Last> last_;
    std::vector<float> bounds_;
    std::size_t stretch_ = 0;
};

std::jthread watchClock(std::shared_ptr<View> view, const std::function<void()>& heartbeat) {
    return std::jthread([&heartbeat, view = std::move(view)](const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any wake;
        Time seen{-1};
        while (!wake.wait_for(lock, stop, std::chrono::milliseconds(100), [&] { return stop.stop_requested(); })) {
            const Time time = view->latest().time;
            if (std::exchange(seen, time) != time) heartbeat();
        }
    });
}

}  // namespace

RunRecord performRun(const Campaign& campaign, std::uint64_t run, const std::function<void()>& heartbeat) {
    RunRecord record{.run = static_cast<std::int64_t>(run), .completed = true};
    const auto attempt = [&](const auto& step) {
        try {
            step();
        } catch (const std::exception& error) {
            if (std::exchange(record.completed, false)) record.message = error.what();
        }
    };
    std::unique_ptr<Simulation> simulation;
    attempt([&] { simulation = campaign.build(run); });
    if (!simulation) return record;
    attempt([&] {
        simulation->record(std::make_unique<Condenser>(campaign, *simulation, record), campaign.recording());
        if (const std::string& format = campaign.arguments().keep; !format.empty())
            simulation->record(openResults(campaign.runtime(), campaign.folderOf(run) + "/results." + format),
                               campaign.recording());
        const std::jthread watcher = watchClock(simulation->view(), heartbeat);
        campaign.resume(*simulation, run);
        if (simulation->run() == RunStatus::Stopped) record.message = simulation->scheduler().stopReason();
        record.hash = fmt::format("{:016x}", simulation->hash());
    });
    attempt([&] { simulation->finish(); });
    for (const Verdict& verdict : simulation->verdicts()) {
        record.checks.push_back(
            {verdict.name, verdict.passed.has_value(), verdict.passed == true,
             verdict.passed == false ? fmt::format("at {}: {}", toString(verdict.time), verdict.reason) : ""});
    }
    return record;
}

RunRecord performRestore(const Campaign& campaign, std::uint64_t /*run*/, const std::function<void()>& /*heartbeat*/) {
    try {
        campaign.trySnapshot();
        return {.completed = true};
    } catch (const std::exception& error) {
        return {.message = error.what()};
    }
}

}  // namespace vtb::sweep
