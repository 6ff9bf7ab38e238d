#include "hdf5_handle.hpp"
#include "results.hpp"

#include <vtb/atomic_file.hpp>
#include <vtb/escape.hpp>

#include <algorithm>
#include <cstring>

namespace vtb::results {
namespace {

/// A growing dataset, and the rows that it does not have yet.
struct Dataset {
    enum class Holds : std::uint8_t { Reals, Integers, Arrays, Texts };

    const Member* member = nullptr;
    Holds holds = Holds::Reals;
    hsize_t width = 1;
    Hdf5Handle type;
    Hdf5Handle handle;
    Array reals;
    std::vector<std::int64_t> integers;
    std::vector<Array> arrays;
    std::vector<std::string> texts;
};

class Hdf5Writer final : public ResultWriter {
public:
    explicit Hdf5Writer(const std::string& name) : name_(name), output_(name) {
        const auto lock = lockHdf5();
        const Hdf5Handle access(H5Pcreate(H5P_FILE_ACCESS));
        H5Pset_file_locking(access, false, true);  // AtomicFile holds the lock
        H5Pset_cache(access, 0, 0, 0, 0);          // whole chunks are written, so caching them only takes memory
        file_ = Hdf5Handle(check(H5Fcreate(output_.temporaryPath().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)));
    }
    ~Hdf5Writer() override {
        const auto lock = lockHdf5();
        datasets_.clear();
        file_ = Hdf5Handle();
    }

    void begin(std::span<const ResultColumn> columns) override {
        const auto lock = lockHdf5();
        constexpr std::size_t bufferedValues = 1U << 19U;
        chunkRows_ = std::clamp<std::size_t>(bufferedValues / (columns.size() + 2), 16, 2048);
        setText(file_, "creator", "vtb " + std::string(libraryVersion()));
        setUnit(add("time", Dataset::Holds::Reals, 1), "s");
        setUnit(add("time_ns", Dataset::Holds::Integers, 1), "ns");
        for (const ResultColumn& column : columns) addColumn(column);
    }

    void row(Time time, std::span<const void* const> values) override {
        datasets_[0].reals.push_back(seconds(time));
        datasets_[1].integers.push_back(time.ns);
        for (std::size_t i = 0; i < values.size(); ++i) append(datasets_[i + 2], values[i]);
        if (datasets_[0].reals.size() == chunkRows_) flush();
    }

    void discardFrom(Time time) override {
        flush();
        const auto lock = lockHdf5();
        hsize_t kept = 0;
        for (hsize_t end = rows_; kept < end;) {
            const hsize_t middle = (kept + end) / 2;
            if (timeOfRow(middle) < time) {
                kept = middle + 1;
            } else {
                end = middle;
            }
        }
        rows_ = kept;
        for (const Dataset& dataset : datasets_)
            check(H5Dset_extent(dataset.handle, std::array{rows_, dataset.width}.data()));
    }

    void finish() override {
        flush();
        const auto lock = lockHdf5();
        check(H5Fflush(file_, H5F_SCOPE_LOCAL));
        datasets_.clear();
        check(H5Fclose(file_.release()));
        output_.commit();
    }

private:
    template <class Result>
    Result check(Result result) {
        if (result >= 0 && failure_.empty()) return result;
        if (failure_.empty()) failure_ = errno != 0 ? std::strerror(errno) : "the HDF5 library has failed";
        throw Error({name_}, "cannot be written: " + failure_, ErrorCode::RunFailed);
    }

    void setAttribute(hid_t object, const char* name, hid_t type, const void* value) {
        const Hdf5Handle space(H5Screate(H5S_SCALAR));
        check(
            H5Awrite(Hdf5Handle(check(H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT))), type, value));
    }

    void setText(hid_t object, const char* name, std::string_view text) {
        const std::string valid = validUtf8(text);
        const char* const pointer = valid.c_str();
        setAttribute(object, name, hdf5TextType(), static_cast<const void*>(&pointer));
    }

    /// "units" is what NetCDF and NeXus tools look for.
    void setUnit(const Dataset& dataset, const std::string& unit) {
        for (const char* name : {"unit", "units"}) setText(dataset.handle, name, unit);
    }

    Dataset& add(const std::string& path, Dataset::Holds holds, hsize_t width) {
        Dataset& dataset = datasets_.emplace_back(Dataset{nullptr, holds, width});
        if (holds == Dataset::Holds::Texts) {
            dataset.type = hdf5TextType();
        } else {
            const hid_t number = holds == Dataset::Holds::Integers ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE;
            dataset.type = Hdf5Handle(holds == Dataset::Holds::Arrays ? H5Tvlen_create(number) : H5Tcopy(number));
        }
        const int rank = width > 1 ? 2 : 1;
        const Hdf5Handle space(
            H5Screate_simple(rank, std::array<hsize_t, 2>{0, width}.data(), std::array{H5S_UNLIMITED, width}.data()));
        const Hdf5Handle creation(H5Pcreate(H5P_DATASET_CREATE));
        H5Pset_chunk(creation, rank, std::array<hsize_t, 2>{chunkRows_, width}.data());
        H5Pset_obj_track_times(creation, false);  // so that equal runs give equal files
        const Hdf5Handle link(H5Pcreate(H5P_LINK_CREATE));
        H5Pset_create_intermediate_group(link, 1);
        H5Pset_char_encoding(link, H5T_CSET_UTF8);
        const auto create = [&](const std::string& name) {
            return H5Dcreate2(file_, validUtf8(name).c_str(), dataset.type, space, link, creation, H5P_DEFAULT);
        };
        const hid_t made = create(path);
        // A path can collide with a group, as "time/a:out" does with "time".
        dataset.handle = Hdf5Handle(check(made >= 0 ? made : create("column" + std::to_string(datasets_.size() - 2))));
        return dataset;
    }

    void addColumn(const ResultColumn& column) {
        const Type& type = column.member->type();
        Dataset::Holds holds = type.is(typeOf<Array>()) ? Dataset::Holds::Arrays : Dataset::Holds::Texts;
        if (numberCount(type) != 0) holds = type.kind < Kind::Real ? Dataset::Holds::Integers : Dataset::Holds::Reals;
        Dataset& dataset = add(column.path, holds, std::max<std::size_t>(numberCount(type), 1));
        dataset.member = column.member;
        const auto index = static_cast<std::int64_t>(datasets_.size() - 2);
        setText(dataset.handle, "path", column.path);
        setAttribute(dataset.handle, "column", H5T_NATIVE_INT64, &index);
        if (!column.member->format.unit.empty()) setUnit(dataset, column.member->format.unit.symbol());
        if (!column.member->help.empty()) setText(dataset.handle, "description", column.member->help);
        if (holds == Dataset::Holds::Integers)
            setAttribute(dataset.handle, "_FillValue", H5T_NATIVE_INT64, &undefinedInteger);
    }

    static void append(Dataset& dataset, const void* object) {
        const Type& type = dataset.member->type();
        switch (dataset.holds) {
            case Dataset::Holds::Reals:
                for (std::size_t i = 0; i < dataset.width; ++i) dataset.reals.push_back(numberOf(type, object, i));
                break;
            case Dataset::Holds::Integers:
                dataset.integers.push_back(object != nullptr ? Value::copyOf(type, object).as<std::int64_t>()
                                                             : undefinedInteger);
                break;
            case Dataset::Holds::Arrays:
                dataset.arrays.push_back(object != nullptr ? *static_cast<const Array*>(object) : Array());
                break;
            case Dataset::Holds::Texts: dataset.texts.push_back(validUtf8(cellText(*dataset.member, object))); break;
        }
    }

    /// The space of `count` rows in memory, and that of their place in the dataset.
    static std::pair<Hdf5Handle, Hdf5Handle> spacesOf(const Dataset& dataset, hsize_t first, hsize_t count) {
        const std::array shape{count, dataset.width};
        Hdf5Handle place(H5Dget_space(dataset.handle));
        H5Sselect_hyperslab(place, H5S_SELECT_SET, std::array<hsize_t, 2>{first, 0}.data(), nullptr, shape.data(),
                            nullptr);
        return {Hdf5Handle(H5Screate_simple(dataset.width > 1 ? 2 : 1, shape.data(), nullptr)), std::move(place)};
    }

    void write(Dataset& dataset, hsize_t count) {
        std::vector<hvl_t> arrays;
        std::vector<const char*> texts;
        arrays.reserve(dataset.arrays.size());
        texts.reserve(dataset.texts.size());
        for (Array& each : dataset.arrays) arrays.push_back({each.size(), each.data()});
        for (const std::string& each : dataset.texts) texts.push_back(each.c_str());
        const std::array<const void*, 4> buffers{dataset.reals.data(), dataset.integers.data(), arrays.data(),
                                                 texts.data()};
        check(H5Dset_extent(dataset.handle, std::array{rows_ + count, dataset.width}.data()));
        const auto [memory, place] = spacesOf(dataset, rows_, count);
        check(H5Dwrite(dataset.handle, dataset.type, memory, place, H5P_DEFAULT,
                       buffers.at(static_cast<std::size_t>(dataset.holds))));
        dataset.reals.clear();
        dataset.integers.clear();
        dataset.arrays.clear();
        dataset.texts.clear();
    }

    void flush() {
        const auto lock = lockHdf5();
        errno = check(0);
        const hsize_t count = datasets_[0].reals.size();
        if (count == 0) return;
        for (Dataset& dataset : datasets_) write(dataset, count);
        rows_ += count;
    }

    Time timeOfRow(hsize_t row) {
        Time time;
        const auto [memory, place] = spacesOf(datasets_[1], row, 1);
        check(H5Dread(datasets_[1].handle, H5T_NATIVE_INT64, memory, place, H5P_DEFAULT, &time.ns));
        return time;
    }

    std::string name_;
    std::string failure_;
    AtomicFile output_;
    Hdf5Handle file_;
    std::vector<Dataset> datasets_;
    std::size_t chunkRows_ = 0;
    hsize_t rows_ = 0;
};

}  // namespace

std::unique_ptr<ResultWriter> openHdf5(const std::string& file) {
    return std::make_unique<Hdf5Writer>(file);
}

}  // namespace vtb::results
