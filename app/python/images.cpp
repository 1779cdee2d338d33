// Images from files and from arrays, and into files. What is known of an array comes as JSON, with the keys of
// `parfocal info`.
#include <fmt/format.h>

#include "app/python/bindings.h"
#include "core/base/monitor.h"
#include "core/image/image.h"
#include "core/io/convert.h"
#include "core/io/metadata/annotation.h"
#include "core/io/metadata/spellings.h"
#include "core/record/json.h"
#include "core/settings/job.h"

namespace nb = nanobind;

namespace parfocal::python {
namespace {

/// T, C, Z, Y, X, with any strides.
using AnyArray = nb::ndarray<nb::ro, nb::ndim<5>, nb::device::cpu>;

ImageInfo info_from(const std::string& text, const Flags& flags) {
    const nlohmann::json facts = nlohmann::json::parse(text);
    const nlohmann::json& sizes = facts.at("sizes");
    ImageInfo info{facts.at("file"), sizes.at("T"), sizes.at("C"), {sizes.at("Z"), sizes.at("Y"), sizes.at("X")}};
    for (info.type = SampleType::Uint8; type_name(info.type) != facts.at("dtype").get<std::string>();
         info.type = static_cast<SampleType>(static_cast<int>(info.type) + 1)) {
        if (info.type == SampleType::Float64) throw Error(Fault::Usage, info.name + " does not hold real numbers.");
    }
    // The annotation of a result has the same keys for the bit depth, the skew and the record.
    take_annotation(facts, info);
    for (const nlohmann::json& channel : facts.value("channels", nlohmann::json())) {
        info.channel_names.push_back(channel.value("name", ""));
        info.optics.push_back(optics_from(channel));
        info.colours.push_back(colour_named(channel.value("color", "")));
    }
    if (!info.optics.empty() && std::ssize(info.optics) != info.channels) {
        throw Error(
            Fault::Usage,
            fmt::format("{} has {} channels and {} names for them.", info.name, info.channels, info.optics.size()),
            "The channels are its fourth axis from the end.");
    }
    if (facts.contains("frame_interval_s")) info.calibration.frame_interval = facts["frame_interval_s"].get<double>();
    info.calibration.voxel_um = settings_of(flags).voxel_size;
    info.alpha = facts.value("alpha", false);
    return info;
}

/// Reads the array where it lies.
std::shared_ptr<Source> array_source(const AnyArray& array, const std::string& facts, const Flags& flags) {
    const ImageInfo info = info_from(facts, flags);
    ArraySource::Strides strides{};
    for (std::size_t axis = 0; axis < strides.size(); ++axis)
        strides.at(axis) = array.stride(axis) * sample_bytes(info.type);
    return std::make_shared<ArraySource>(
        info, std::shared_ptr<const void>(std::make_shared<AnyArray>(array), array.data()), strides);
}

/// Has Python compute each box when it is read, so that a Dask array never has to be in memory as a whole.
class LazySource final : public Source {
public:
    LazySource(ImageInfo info, nb::callable compute, const Shape& block)
        : info_(std::move(info)), compute_(std::move(compute)), block_(block) {}
    ~LazySource() override {
        const nb::gil_scoped_acquire gil;
        compute_.reset();
    }
    LazySource(const LazySource&) = delete;
    LazySource& operator=(const LazySource&) = delete;

    const ImageInfo& info() const override { return info_; }
    Shape block() const override { return block_; }
    std::string sha256(const Monitor& /*monitor*/) const override { return {}; }

    void read_samples(const VolumeId& id, const Box& box, std::span<std::byte> samples) const override {
        const nb::gil_scoped_acquire gil;
        try {
            const auto values = nb::cast<nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>>(
                compute_(id.t, id.c, triple_of(box.origin), triple_of(box.shape)));
            if (values.nbytes() != samples.size())
                throw Error(Fault::File, fmt::format("A chunk of {} has another shape than it states.", info_.name));
            std::copy_n(static_cast<const std::byte*>(values.data()), samples.size(), samples.begin());
        } catch (const nb::python_error& error) {
            // Ctrl+C may arrive while Python computes for the caller's own thread.
            if (error.matches(PyExc_KeyboardInterrupt)) throw;
            throw Error(Fault::File,
                        fmt::format("{} could not be computed: {}", info_.name, nb::repr(error.value()).c_str()));
        }
    }

private:
    ImageInfo info_;
    nb::object compute_;
    Shape block_;
};

void read_box(const Source& source, Index t, Index c, const Triple& origin, const DenseArray& out) {
    const ImageInfo& info = source.info();
    const auto size = [&](std::size_t axis) { return out.ndim() == 3 ? static_cast<Index>(out.shape(axis)) : 0; };
    const Box box{from_triple(origin), {size(0), size(1), size(2)}};
    if (t < 0 || t >= info.times || c < 0 || c >= info.channels || overlap(box, {{}, info.shape}) != box ||
        std::cmp_not_equal(out.nbytes(), voxels(box.shape) * sample_bytes(info.type)))
        throw Error(Fault::File, info.name + " has changed since it was opened.", "Open it again.");
    run_without_gil(nb::none(), [&](const Monitor&) {
        source.read_samples({t, c}, box, {static_cast<std::byte*>(out.data()), out.nbytes()});
    });
}

/// Returns its warnings.
std::string write_image(const std::filesystem::path& path, const Source& source, const Flags& flags, bool overwrite) {
    return without_gil(nb::none(), [&, voxel_um = settings_of(flags).voxel_size](const Monitor& monitor) {
        std::vector<Warning> warnings;
        convert(source, path, {overwrite}, voxel_um, recording_warnings(monitor, warnings));
        return json_text(json_of(warnings));
    });
}

}  // namespace

void bind_images(nb::module_& module) {
    nb::class_<Source>(module, "Source")
        .def("describe", [](const Source& source) { return json_text(json_of(source.info())); })
        .def("block", [](const Source& source) { return triple_of(source.block()); })
        .def("read_box", read_box, nb::arg("t"), nb::arg("c"), nb::arg("origin"), nb::arg("out").noconvert())
        .def(
            "read",
            [](const Source& source, const DenseArray& out) {
                if (out.nbytes() != source.info().bytes())
                    throw Error(Fault::Usage, "The array for the image has the wrong size.");
                run_without_gil(nb::none(), [&](const Monitor& monitor) {
                    source.read_all({static_cast<std::byte*>(out.data()), out.nbytes()}, monitor);
                });
            },
            nb::arg("out").noconvert());
    module.def("array_source", array_source);
    module.def("lazy_source",
               [](const nb::callable& compute, const Triple& block, const std::string& facts,
                  const Flags& flags) -> std::shared_ptr<Source> {
                   return std::make_shared<LazySource>(info_from(facts, flags), compute, from_triple(block));
               });
    module.def("file_source", [](const std::filesystem::path& path, const Flags& flags) {
        return without_gil(nb::none(), [&](const Monitor& monitor) {
            return std::shared_ptr<Source>(open_input(path, settings_of(flags), monitor));
        });
    });
    module.def("write_image", write_image);
}

}  // namespace parfocal::python
