#pragma once

#include <limits>
#include <memory>
#include <type_traits>
#include <utility>

namespace vtb {

class SubscriberList;

/// Internal. One entry of a SubscriberList. It leaves the list when it is destroyed.
class Subscriber {
public:
    /// `subject` is what the list tells about: a Property, or a Node. `real` is NaN, or else that property's new value,
    /// which a register brings sooner than memory does.
    using Callback = void (*)(Subscriber& self, void* subject, double real);
    static constexpr double noReal = std::numeric_limits<double>::quiet_NaN();

    explicit Subscriber(Callback callback) : callback_(callback) {}
    ~Subscriber() { leave(); }
    Subscriber(const Subscriber&) = delete;
    Subscriber& operator=(const Subscriber&) = delete;

    /// Does nothing if it is in no list.
    void leave();
    bool isListed() const { return list_ != nullptr; }

protected:
    void setCallback(Callback callback) { callback_ = callback; }

private:
    friend class SubscriberList;

    SubscriberList* list_ = nullptr;
    Subscriber* previous_ = nullptr;  // the first entry's is the last
    Subscriber* next_ = nullptr;
    Callback callback_;
};

/// Internal. Subscribers in the order in which they joined. Any of them may join or leave while the list notifies; one
/// that joins then hears only of later changes. An idle list costs one pointer.
class SubscriberList {
public:
    SubscriberList() = default;
    ~SubscriberList() { clear(); }
    SubscriberList(const SubscriberList&) = delete;
    SubscriberList& operator=(const SubscriberList&) = delete;

    bool empty() const { return first_ == nullptr; }
    /// Its one entry, if it has just one and that has this callback.
    Subscriber* only(Subscriber::Callback callback) const {
        return first_ != nullptr && first_->next_ == nullptr && first_->callback_ == callback ? first_ : nullptr;
    }
    void append(Subscriber& subscriber) { insertBefore(subscriber, nullptr); }
    void clear() {
        while (first_ != nullptr) first_->leave();
    }

    void notify(void* subject, double real = Subscriber::noReal) {
        if (first_ == nullptr) return;
        if (first_->next_ == nullptr) {
            first_->callback_(*first_, subject, real);
        } else {
            notifyEach(subject);
        }
    }

private:
    friend class Subscriber;

    void insertBefore(Subscriber& subscriber, Subscriber* next);
    void notifyEach(void* subject);

    Subscriber* first_ = nullptr;
};

/// Keeps a callback subscribed for as long as it lives. It may be dropped from inside the callback, and it may
/// outlive what it listens to.
class [[nodiscard]] Subscription {
public:
    Subscription() = default;

    /// Internal. `callback` takes a `Subject&`. `depth` counts the callbacks that are running inside one another.
    template <class Subject, class Callback>
    static Subscription make(SubscriberList& list, int& depth, Callback callback) {
        Subscription subscription;
        subscription.entry_.reset(new Closure<Subject, Callback>(depth, std::move(callback)));
        list.append(*subscription.entry_);
        return subscription;
    }

    void cancel() { entry_.reset(); }
    bool isActive() const { return entry_ && entry_->isListed(); }

private:
    /// Far more than any sane chain, and far less than the stack holds.
    static constexpr int deepestNesting = 1000;

    struct Entry : Subscriber {
        Entry(Callback callback, int& counter) : Subscriber(callback), depth(counter) {}
        virtual ~Entry() = default;
        Entry(const Entry&) = delete;
        Entry& operator=(const Entry&) = delete;

        void drop() {
            if (--holders == 0) delete this;
        }

        int& depth;
        int holders = 1;  // the subscription, and each call under way
    };

    template <class Subject, class Function>
    struct Closure final : Entry {
        Closure(int& counter, Function call) : Entry(&invoke, counter), function(std::move(call)) {}

        static void invoke(Subscriber& entry, void* subject, [[maybe_unused]] double real) {
            auto& self = static_cast<Closure&>(entry);
            if (self.depth >= deepestNesting) refuseNesting(*static_cast<Subject*>(subject));
            struct Call {
                Entry& running;
                ~Call() {
                    --running.depth;
                    running.drop();
                }
            };
            ++self.depth;
            ++self.holders;
            const Call call{self};
            if constexpr (std::is_invocable_v<Function&, Subject&, double>) {
                self.function(*static_cast<Subject*>(subject), real);
            } else {
                self.function(*static_cast<Subject*>(subject));
            }
        }

        Function function;
    };

    struct Release {
        void operator()(Entry* entry) const {
            entry->leave();
            entry->drop();
        }
    };

    [[noreturn]] static void refuseNesting(const class Property& subject);
    [[noreturn]] static void refuseNesting(const class Node& subject);

    std::unique_ptr<Entry, Release> entry_;
};

}  // namespace vtb
