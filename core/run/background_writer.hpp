#pragma once

#include <vtb/results.hpp>

#include <condition_variable>
#include <mutex>
#include <thread>

namespace vtb {

/// Passes rows on to a file's writer: at once, or after `detach` on a thread of its own.
class BackgroundWriter final : public ResultWriter {
public:
    BackgroundWriter(std::unique_ptr<ResultWriter> writer, std::string file)
        : writer_(std::move(writer)), file_(std::move(file)) {}
    ~BackgroundWriter() override;
    BackgroundWriter(const BackgroundWriter&) = delete;
    BackgroundWriter& operator=(const BackgroundWriter&) = delete;

    void detach();
    /// Writes what waits, and ends the thread.
    void attach();

    void begin(std::span<const ResultColumn> columns) override;
    /// Once detached it never waits. It throws what an earlier row has met with, and when too many rows wait.
    void row(Time time, std::span<const void* const> values) override;
    void discardFrom(Time time) override;
    void finish() override;

private:
    void work();
    void write(const std::vector<Value>& rows);

    std::unique_ptr<ResultWriter> writer_;
    std::string file_;
    std::vector<const Type*> types_;
    std::thread thread_;
    std::mutex mutex_;
    std::condition_variable ending_;
    std::vector<Value> waiting_;  // for each row its time, then its values
    std::exception_ptr failure_;
    bool ends_ = false;
};

}  // namespace vtb
