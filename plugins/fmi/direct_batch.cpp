#include "fmu.hpp"

namespace vtb::fmi {

/// Instances of one FMU that pass one real each way, at little more than the cost of their three calls.
class DirectBatch final : public TaskBatch {
public:
    explicit DirectBatch(const Fmu& first) : shared_(first.slave_->direct()), grid_(first.grid_) {}

    bool add(TaskStep& task) override {
        auto* const fmu = dynamic_cast<Fmu*>(&task);
        if (fmu == nullptr || !fmu->canStepDirectly() || fmu->grid_ != grid_) return false;
        const Slave::Direct& own = fmu->slave_->direct();
        const auto kindOf = [](const Slave::Direct& direct) {
            return std::tuple(direct.calls.doStep, direct.calls.neverRestored, direct.input.reference,
                              direct.output.reference);
        };
        if (kindOf(own) != kindOf(shared_)) return false;
        entries_.push_back({own.calls.handle, own.input.place, own.output.place});
        fmus_.push_back(fmu);
        return true;
    }

    void calculate(Duration step) override {
        using fmi2::Status;
        const DirectCalls calls = shared_.calls;
        const double start = grid_.startOf(Time{fmus_.front()->now().ns - step.ns});
        for (const Entry& entry : entries_) {
            Status status = calls.setReal(entry.handle, &shared_.input.reference, 1, entry.input);
            if (status != Status::Ok) [[unlikely]]
                blame(entry).slave_->judgeTransfer(status, "SetReal");
            status = calls.doStep(entry.handle, start, grid_.length, calls.neverRestored);
            if (status != Status::Ok) [[unlikely]] {
                Fmu& fmu = blame(entry);
                fmu.endStep(fmu.slave_->endOddStep(status));
                continue;
            }
            status = calls.getReal(entry.handle, &shared_.output.reference, 1, entry.output);
            if (status != Status::Ok) [[unlikely]]
                blame(entry).slave_->judgeTransfer(status, "GetReal");
        }
    }

    const TaskStep& culprit() const override { return *fmus_[blamed_]; }

private:
    // Side by side, since the nodes themselves would not stay in the processor's first cache.
    struct Entry {
        fmi2::Instance handle;
        double* input;
        double* output;
    };

    Fmu& blame(const Entry& entry) { return *fmus_[blamed_ = &entry - entries_.data()]; }

    Slave::Direct shared_;
    Grid grid_;
    std::vector<Entry> entries_;
    std::vector<Fmu*> fmus_;
    std::size_t blamed_ = 0;
};

bool Fmu::canStepDirectly() const {
    return slave_ && slave_->direct().calls.doStep != nullptr && grid_.length > 0;
}

std::unique_ptr<TaskBatch> Fmu::startBatch() {
    if (!canStepDirectly()) return nullptr;
    auto batch = std::make_unique<DirectBatch>(*this);
    batch->add(*this);
    return batch;
}

}  // namespace vtb::fmi
