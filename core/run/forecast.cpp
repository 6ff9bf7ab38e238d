#include <vtb/forecast.hpp>

#include <future>

namespace vtb {
namespace {

class ForecastWriter final : public ResultWriter {
public:
    explicit ForecastWriter(Forecast::Result& result) : result_(result) {}

    void begin(std::span<const ResultColumn> columns) override {
        for (const ResultColumn& column : columns) {
            result_.paths.push_back(column.path);
            types_.push_back(&column.member->type());
        }
        result_.columns.resize(columns.size());
    }
    void row(Time time, std::span<const void* const> values) override {
        result_.times.push_back(time);
        for (std::size_t i = 0; i < values.size(); ++i) {
            result_.columns[i].push_back(values[i] != nullptr ? Value::copyOf(*types_[i], values[i]) : Value());
        }
    }
    void finish() override {}

private:
    Forecast::Result& result_;
    std::vector<const Type*> types_;
};

}  // namespace

struct Forecast::Work {
    void run(Runtime& runtime, const Snapshot& snapshot, const std::vector<Command>& commands, Time until,
             const RecordOptions& recording) {
        Simulation& simulation = adopt(std::make_unique<Simulation>(runtime, snapshot));
        if (!commands.empty()) {
            std::string refusal;
            simulation.post(commands, [&](const CommandResult& outcome) { refusal = outcome.error; });
            simulation.runUntil(simulation.now());
            if (!refusal.empty()) throw Error(refusal);
        }
        simulation.record(std::make_unique<ForecastWriter>(result), recording);
        result.status = simulation.runUntil(until);
        result.hash = simulation.hash();
        simulation.finish();
        result.verdicts = simulation.verdicts();
    }

    Simulation& adopt(std::unique_ptr<Simulation> made) {
        const std::scoped_lock lock(mutex);
        branch = std::move(made);
        if (cancelled) branch->interrupt();
        return *branch;
    }

    Result result;
    std::mutex mutex;
    std::unique_ptr<Simulation> branch;
    bool cancelled = false;
    std::shared_future<void> done;
};

Forecast::Forecast(Simulation& original, std::vector<Command> commands, Time until, RecordOptions recording)
    : work_(std::make_unique<Work>()) {
    work_->done = std::async(std::launch::async, &Work::run, work_.get(), std::ref(original.runtime()),
                             original.snapshot(), std::move(commands), until, std::move(recording));
}

Forecast::~Forecast() {
    cancel();
    work_->done.wait();
}

bool Forecast::isDone() const {
    return work_->done.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

void Forecast::cancel() {
    const std::scoped_lock lock(work_->mutex);
    work_->cancelled = true;
    if (work_->branch) work_->branch->interrupt();
}

const Forecast::Result& Forecast::wait() {
    work_->done.get();
    return work_->result;
}

}  // namespace vtb
