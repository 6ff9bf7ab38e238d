#include "recording.hpp"

#include <vtb/path.hpp>
#include <vtb/text.hpp>

#include <algorithm>

namespace vtb {
namespace {

std::vector<Selection> allOutputs(Node& top) {
    std::vector<Selection> found;
    for (Node* node = &top; node != nullptr; node = node->nextUnder(top)) {
        for (const Member& member : node->classInfo().members()) {
            if (member.role == Role::Output && !member.hidden)
                found.push_back({MemberRef{node, &member}.path(), &node->property(member)});
        }
    }
    return found;
}

std::vector<Selection> selectAll(std::string_view patterns, Node& start) {
    std::vector<Selection> found;
    std::vector<std::string> errors;
    for (const std::string_view pattern : splitPaths(patterns)) {
        try {
            const std::vector<Selection> more = start.database().select(pattern, start);
            found.insert(found.end(), more.begin(), more.end());
        } catch (const Error& error) {
            errors.emplace_back(error.what());
        }
    }
    if (!errors.empty()) throw Error(join(errors, "\n"));
    return found;
}

}  // namespace

void Recorder::describe(Class<Recorder>& c) {
    c.help("Chooses what goes into the results. Several recorders share one table.");
    c.observer();
    c.parameter("select", &Recorder::select_, "Patterns, apart by spaces; if empty, every output").paths().fixed();
    c.parameter("every", &Recorder::every_, "Time between rows; if not given, a row for each change").fixed();
}

std::vector<Selection> Recorder::selection() const {
    return select_->empty() ? allOutputs(*parent()) : selectAll(*select_, *parent());
}

Recording::Recording(Database& database, const RecordOptions& options, std::unique_ptr<ResultWriter> writer,
                     std::atomic<bool>& attention)
    : writer_(std::move(writer)), attention_(attention) {
    Node& root = database.root();
    bool chosen = !options.patterns.empty();
    for (const std::string& patterns : options.patterns) add(selectAll(patterns, root), options.every);
    for (Node* node = &root; node != nullptr && options.patterns.empty(); node = node->nextUnder(root)) {
        const auto* const recorder = dynamic_cast<const Recorder*>(node);
        if (recorder != nullptr) add(recorder->selection(), options.every ? options.every : recorder->every());
        chosen = chosen || recorder != nullptr;
    }
    if (!chosen) add(allOutputs(root), options.every);
    subscriptions_.push_back(database.onDelete([this](const Node& node) {
        const auto [first, last] = columnsOfNode_.equal_range(&node);
        for (auto entry = first; entry != last; ++entry) {
            values_[entry->second] = nullptr;
            lostColumn_ = touched_ = true;
            attention_.store(true, std::memory_order_relaxed);
        }
        columnsOfNode_.erase(first, last);
    }));
    writer_->begin(columns_);
}

Recording::~Recording() {
    for (Watched& watched : watched_) columns_[watched.column].member->type().destroy(watched.last.data());
}

void Recording::add(const std::vector<Selection>& selection, Period every) {
    if (every && std::find(grids_.begin(), grids_.end(), every) == grids_.end()) grids_.push_back(every);
    for (const Selection& selected : selection) {
        const auto [entry, isNew] = columnOfPath_.emplace(selected.path, columns_.size());
        if (isNew) {
            selected.property->subscribers();  // has an on-demand property kept up to date
            columns_.push_back({selected.path, &selected.property->member()});
            properties_.push_back(selected.property);
            values_.push_back(selected.property->data());
            columnsOfNode_.emplace(&selected.property->owner(), entry->second);
        }
        if (!every) watch(entry->second);
    }
}

void Recording::watch(std::size_t column) {
    const Type& type = columns_[column].member->type();
    type.construct(watched_.emplace_back(Watched{column, std::vector<std::uint64_t>((type.size + 7) / 8)}).last.data());
    subscriptions_.push_back(properties_[column]->subscribe([this](Property&) {
        touched_ = true;
        attention_.store(true, std::memory_order_relaxed);
    }));
}

// A value that changed and changed back within the instant is no change.
bool Recording::hasChanged() {
    if (!std::exchange(touched_, false)) return false;
    bool changed = std::exchange(lostColumn_, false) && !watched_.empty();
    for (Watched& watched : watched_) {
        const Member& member = *columns_[watched.column].member;
        const void* const value = values_[watched.column];
        if (value == nullptr || member.type().equal(value, watched.last.data())) continue;
        member.type().assign(watched.last.data(), value);
        changed = true;
    }
    return changed;
}

void Recording::write(Time now) {
    if (std::exchange(lastRow_, now) != now) writer_->row(now, values_);
}

void Recording::sample(Time now) {
    if (hasChanged() || now >= next_) write(now);
    if (now < next_) return;
    next_ = Time::never();
    for (const Period grid : grids_) next_ = std::min(next_, grid.tickAfter(now));
}

void Recording::finish(Time now, bool complete) {
    if (complete) {
        sample(now);
        if (!grids_.empty()) write(now);
    }
    writer_->finish();
}

}  // namespace vtb
