#include "background_writer.hpp"

#include <vtb/error.hpp>

#include <optional>

namespace vtb {
namespace {

constexpr std::size_t mostWaitingValues = std::size_t{1} << 24U;

/// A place for one object of a type.
class TypedSlot {
public:
    explicit TypedSlot(const Type& type) : type_(type), words_((type.size + 7) / 8) { type.construct(words_.data()); }
    ~TypedSlot() { type_.destroy(words_.data()); }
    TypedSlot(const TypedSlot&) = delete;
    TypedSlot& operator=(const TypedSlot&) = delete;

    const void* hold(const Value& value) {
        if (value.empty()) return nullptr;
        value.assignTo(type_, words_.data());
        return words_.data();
    }

private:
    const Type& type_;
    std::vector<std::uint64_t> words_;
};

}  // namespace

BackgroundWriter::~BackgroundWriter() {
    attach();
}

void BackgroundWriter::detach() {
    if (!thread_.joinable()) thread_ = std::thread(&BackgroundWriter::work, this);
}

void BackgroundWriter::attach() {
    if (!thread_.joinable()) return;
    {
        const std::scoped_lock lock(mutex_);
        ends_ = true;
    }
    ending_.notify_one();
    thread_.join();
    ends_ = false;
}

void BackgroundWriter::begin(std::span<const ResultColumn> columns) {
    for (const ResultColumn& column : columns) types_.push_back(&column.member->type());
    writer_->begin(columns);
}

void BackgroundWriter::row(Time time, std::span<const void* const> values) {
    if (!thread_.joinable()) {
        if (failure_) std::rethrow_exception(failure_);
        writer_->row(time, values);
        return;
    }
    const std::scoped_lock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    if (waiting_.size() > mostWaitingValues) {
        throw Error({file_}, "is written more slowly than rows arrive, and 16 million values wait; record less",
                    ErrorCode::RunFailed);
    }
    waiting_.emplace_back(time);
    for (std::size_t i = 0; i < values.size(); ++i)
        waiting_.push_back(values[i] != nullptr ? Value::copyOf(*types_[i], values[i]) : Value());
}

// It looks now and then, so that a row costs the simulation no system call.
void BackgroundWriter::work() {
    std::vector<Value> rows;
    try {
        for (bool last = false; !last; rows.clear()) {
            {
                std::unique_lock lock(mutex_);
                last = ending_.wait_for(lock, std::chrono::milliseconds(20), [this] { return ends_; });
                rows.swap(waiting_);
            }
            write(rows);
        }
    } catch (...) {
        const std::scoped_lock lock(mutex_);
        failure_ = std::current_exception();
    }
}

void BackgroundWriter::write(const std::vector<Value>& rows) {
    if (rows.empty()) return;
    std::vector<std::optional<TypedSlot>> slots(types_.size());
    std::vector<const void*> objects(types_.size());
    for (std::size_t i = 0; i < slots.size(); ++i) slots[i].emplace(*types_[i]);
    for (std::size_t at = 0; at < rows.size(); at += types_.size() + 1) {
        for (std::size_t i = 0; i < slots.size(); ++i) objects[i] = slots[i]->hold(rows[at + 1 + i]);
        writer_->row(rows[at].as<Time>(), objects);
    }
}

void BackgroundWriter::discardFrom(Time time) {
    attach();
    if (failure_) std::rethrow_exception(failure_);
    writer_->discardFrom(time);
}

void BackgroundWriter::finish() {
    attach();
    writer_->finish();
    if (failure_) std::rethrow_exception(failure_);
}

}  // namespace vtb
