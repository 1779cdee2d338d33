#include "core/estimate/psfs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/host_memory.h"
#include "core/base/monitor.h"
#include "core/base/text.h"
#include "core/estimate/given_psfs.h"
#include "core/estimate/missing_optics.h"
#include "core/estimate/sectioning.h"
#include "core/io/metadata/annotation.h"
#include "core/psf/bead_fit.h"

#include "core/psf/measure.h"
#include "core/psf/model.h"
#include "core/psf/prepare.h"
#include "core/psf/shear.h"

namespace parfocal {
namespace {

/// In a smaller stack, most of a PSF's light falls outside, and a fit finds aberrations that are not there.
constexpr Shape kSmallestToFit{12, 40, 40}, kSmallestToFitIfAsked{5, 1, 1};

/// Takes an upright PSF to the image's grid.
void finish(ChannelPsf& made) {
    made.used.fwhm_voxels = psf_widths(made.psf.values, made.psf.origin);
    if (made.shear) made.psf = sheared(std::move(made.psf), *made.shear);
    made.used.shape = made.psf.values.shape();
}

void note_fit(PsfUsed& used, const PsfParameters& parameters) {
    used.fitted = parameters;
    used.steps.push_back(fmt::format("fitted to {}: {}", used.file.empty() ? "the specimen" : "the bead",
                                     fit_words(*used.stated, parameters)));
}

/// Decides on the kind of microscope where neither the file nor the settings do. One channel's data decide for all.
Modality modality_of_data(const Job& job, const Monitor& monitor) {
    if (job.skew()) return Modality::LightSheet;
    const ImageInfo& image = job.image->info();
    std::optional<bool> sections;
    for (Index c = 0; c < std::min<Index>(image.channels, 4) && !sections; ++c) {
        const Optics optics = optics_of(image, job.settings, c);
        if (!optics.transmitted && missing_optics(optics, job.upright_voxel_um(), false).empty())
            sections = shows_sectioning(*job.image, c, optics, voxel_for_model(job.upright_voxel_um()));
    }
    if (sections.has_value() && !*sections) return Modality::Widefield;
    const auto has_laser = [&](Index c) {
        return job.passes_on(c) || optics_of(image, job.settings, c).excitation_nm.has_value();
    };
    if (sections && std::ranges::all_of(job.selection().channels, has_laser)) return Modality::Confocal;
    if (!job.settings.excitation_nm.empty()) {
        monitor.warn({"optics-assumed",
                      "The PSF model is that of a confocal microscope, because a laser's wavelength was given. If the "
                      "stack is widefield, say so (--modality)."});
        return Modality::Confocal;
    }
    throw Error(
        Fault::Usage,
        fmt::format("{} does not say which kind of microscope took it, and {}.", image.name,
                    sections ? "its data do not look like a widefield one's" : "its data do not show that clearly"),
        "Choose the microscope (--modality widefield, confocal, spinning-disk, two-photon or light-sheet), or give a "
        "PSF with --psf FILE.");
}

/// With a `bead`, the model is fitted to that at once. Otherwise any fit is left until the specimen has been read.
ChannelPsf make_model(const Job& job, Optics optics, const ChannelPsf* bead, const Monitor& monitor) {
    const Settings& settings = job.settings;
    const Box box = job.selection().box;
    const Zyx<double> voxel_um = voxel_for_model(job.upright_voxel_um());
    const Shape least = settings.fit_psf ? kSmallestToFitIfAsked : kSmallestToFit;
    const bool fits = bead != nullptr || (settings.fits_model() && Box{{}, box.shape}.contains(least - Point{1, 1, 1}));
    // Pixels that are far too large do not show the shape of the focus.
    const std::optional<Zyx<double>> finest = nyquist_um(optics);
    const bool resolved = finest && voxel_um.x < 3 * finest->x;
    const bool sheet = optics.modality == Modality::LightSheet;
    const Unknowns unknowns{.sectioning = sheet ? !optics.sheet_um : has_pinhole(optics.modality) && !optics.pinhole_au,
                            .sample_index = !optics.sample_index && resolved,
                            .depth = !optics.depth_um,
                            .direction = settings.z_direction == ZDirection::Auto,
                            .modes = resolved && optics.modality != Modality::Airyscan};
    PsfParameters stated{complete_optics(optics, monitor, fits), {}, settings.z_direction == ZDirection::Down};
    optics = stated.optics;
    const double step_um = voxel_um.z * *optics.sample_index / *optics.immersion_index;
    const std::optional<Shear> shear = bead != nullptr && bead->shear ? bead->shear : job.shear();
    // A skewed scan runs along the coverslip, so its planes are all equally deep.
    const double planes_deeper =
        shear ? 0 : static_cast<double>(2 * box.origin.z + box.shape.z - job.image->info().shape.z) / 2;
    if (*optics.depth_um > 0)
        stated.optics.depth_um =
            std::max(*optics.depth_um + planes_deeper * (stated.downwards ? -step_um : step_um), 0.0);

    const bool unmatched = settings.method == Method::WienerButterworth;
    const bool follows_depth = !settings.keeps_psf_simple() && !unmatched && bead == nullptr;
    const Index layers =
        shear ? 1
              : std::min(settings.depth_psfs > 0 ? settings.depth_psfs
                         : follows_depth         ? layers_for(optics, static_cast<double>(box.shape.z - 1) * step_um)
                                                 : 1,
                         box.shape.z);
    using enum PsfModel::Form;
    const PsfModel::Form form = settings.keeps_psf_simple()                                     ? Simple
                                : unmatched || shear || settings.boundary == Boundary::Periodic ? OneScale
                                                                                                : TwoScales;
    // The box must also hold what the fit may find.
    PsfParameters widest = stated;
    if (fits && unknowns.sectioning) *(sheet ? widest.optics.sheet_um : widest.optics.pinhole_au) *= 2;
    ChannelPsf made{.used = {.stated = stated, .layers = layers},
                    .shear = shear,
                    .model = PsfModel(widest, box.shape, voxel_um, static_cast<int>(layers), form, shear)};
    made.used.unit = made.model->unit();
    made.used.steps.push_back(fmt::format(
        "modelled for {} {} microscope with NA {:g} at {:.4g} nm{}", optics.modality == Modality::Airyscan ? "an" : "a",
        kModalityNames.at(static_cast<std::size_t>(*optics.modality)), *optics.numerical_aperture,
        optics.modality == Modality::TwoPhoton ? *optics.excitation_nm : *optics.emission_nm,
        layers > 1 ? fmt::format(", at {} depths", layers) : ""));
    if (bead == nullptr) {
        made.psf = made.model->upright(stated, monitor);
        if (fits) made.unknowns = unknowns;
        return made;
    }
    made.used.file = bead->used.file;
    note_fit(made.used, fit_to_bead(bead->psf, stated, unknowns, voxel_um, monitor));
    made.used.shift = bead->used.shift;
    made.psf = shifted(made.model->upright(*made.used.fitted, monitor), made.used.shift);
    return made;
}

}  // namespace

Optics optics_of(const ImageInfo& image, const Settings& settings, Index channel) {
    Optics optics = image.optics.empty() ? Optics() : image.optics.at(channel);
    if (settings.modality) optics.modality = settings.modality;
    for (const auto& [own, given] : {std::pair{&optics.numerical_aperture, settings.na},
                                     {&optics.immersion_index, settings.immersion_index},
                                     {&optics.sample_index, settings.sample_index},
                                     {&optics.pinhole_au, settings.pinhole_au},
                                     {&optics.sheet_um, settings.sheet_um},
                                     {&optics.depth_um, settings.depth_um}}) {
        if (given) *own = given;
    }
    for (const auto& [own, given] :
         {std::pair{&optics.emission_nm, &settings.emission_nm}, {&optics.excitation_nm, &settings.excitation_nm}}) {
        if (given->empty()) continue;
        const std::optional<Index> place = place_in_list(image, std::ssize(*given), channel);
        if (!place) {
            throw Error(Fault::Usage,
                        fmt::format("{} wavelengths were given, but {} has {} channel{}.", given->size(), image.name,
                                    image.channels, image.channels == 1 ? "" : "s"),
                        "Give one for all, or one for each.");
        }
        if ((*given)[*place] > 0) *own = (*given)[*place];
    }
    if (!optics.modality && optics.sheet_um) optics.modality = Modality::LightSheet;
    if (!optics.modality && (optics.pinhole_au || optics.pinhole_um)) optics.modality = Modality::Confocal;
    if (!settings.modality && absorbs_two_photons(optics)) optics.modality = Modality::TwoPhoton;
    if (optics.modality == Modality::SpinningDisk && !optics.pinhole_au && optics.pinhole_um && optics.magnification &&
        optics.emission_nm && optics.numerical_aperture) {
        const double airy_um = 1.22 * *optics.emission_nm / 1000 / *optics.numerical_aperture;
        optics.pinhole_au = *optics.pinhole_um / *optics.magnification / airy_um;
    }
    return plausible(optics);
}

ChannelPsf ChannelPsf::fitted(const PsfParameters& parameters, const Monitor& monitor) const {
    const Optics& optics = parameters.optics;
    // The parameters may come from a record that was edited.
    if (optics.modality != used.stated->optics.modality || !missing_optics(optics, {1, 1, 1}, false).empty() ||
        complete_optics(optics, {}) != optics)
        throw Error(Fault::File, "The fitted PSF in the record is damaged.",
                    "Remove the key \"volumes\" from the record, to have it fitted anew.");
    ChannelPsf made = *this;
    note_fit(made.used, parameters);
    if (parameters == used.stated) return made;
    made.psf = model->upright(parameters, monitor);
    finish(made);
    if (!psf.back_projector.values().empty()) made.psf = with_back_projector(made.psf, psf);
    return made;
}

Zyx<double> voxel_for_model(const VoxelSize& size) { return {size.z.value_or(1), size.y.value(), size.x.value()}; }

std::vector<ChannelPsf> make_psfs(const Job& job, const Monitor& monitor) {
    const bool unmatched = job.settings.method == Method::WienerButterworth;
    if (job.settings.depth_psfs > 1 && (!job.psfs.empty() || unmatched)) {
        throw Error(Fault::Usage,
                    "PSFs at several depths need a modelled PSF, and a method other than Wiener-Butterworth.",
                    "Set --depth-psfs to 1, or give the optics in place of the PSF file.");
    }
    const Settings& settings = job.settings;
    const bool modelled = job.psfs.empty() || settings.fit_psf.value_or(false);
    if (modelled) check_model_settings(job);
    std::vector<GivenPsf> given = job.psfs.empty() ? std::vector<GivenPsf>() : read_given(job, monitor);
    std::optional<Modality> seen;
    std::vector<ChannelPsf> psfs;
    for (const Index channel : job.selection().channels) {
        if (job.passes_on(channel)) {
            const ImageInfo& image = job.image->info();
            const std::string name = image.channel_names.empty() || image.channel_names[channel].empty()
                                         ? ""
                                         : fmt::format(" ({})", image.channel_names[channel]);
            job.about_channel(monitor, channel)
                .warn({"transmitted",
                       fmt::format("Channel {}{} of {} is transmitted light, so it is passed on unchanged.",
                                   channel + 1, name, image.name)});
            ChannelPsf& point = psfs.emplace_back(
                ChannelPsf{{Volume({1, 1, 1}, 1), {}},
                           {.steps = {"none, since the channel is passed on"}, .unit = "the raw image's"}});
            finish(point);
            if (unmatched) point.psf = with_back_projector(point.psf);
            continue;
        }
        if (const auto first = std::ranges::find_if(psfs, [](const ChannelPsf& psf) { return !psf.used.file.empty(); });
            given.size() == 1 && !modelled && first != psfs.end()) {
            psfs.push_back(*first);
            continue;
        }
        ChannelPsf& made = psfs.emplace_back();
        if (!given.empty())
            made = given.size() == 1
                       ? prepare_given(given[0], job, monitor)
                       : prepare_given(given[*place_in_list(job.image->info(), std::ssize(given), channel)], job,
                                       job.about_channel(monitor, channel));
        if (modelled) {
            Optics optics = optics_of(job.image->info(), settings, channel);
            if (!optics.modality && (!settings.keeps_psf_simple() || job.skew()))
                optics.modality = seen = seen ? seen : modality_of_data(job, monitor);
            made = make_model(job, optics, given.empty() ? nullptr : &made, monitor);
        } else if (!settings.keeps_psf_simple() && !made.shear && settings.boundary == Boundary::Open &&
                   settings.searches() && !settings.by_channel.contains("iterations")) {
            // A count that is given is that of the plain iteration, with the whole PSF.
            made.psf = in_two_scales(std::move(made.psf), job.selection().box.shape);
            if (made.psf.coarse) made.used.steps.emplace_back("split into a core and a haze");
        }
        finish(made);
        if (unmatched) made.psf = with_back_projector(made.psf);
    }
    return psfs;
}

std::vector<Volume> model_psfs(const Settings& settings, const Shape& shape, const Monitor& monitor) {
    const ImageInfo image{.name = "the PSF",
                          .channels = std::max({std::ssize(settings.emission_nm), std::ssize(settings.excitation_nm),
                                                std::ptrdiff_t{1}})};
    require_host_memory(2 * image.channels * voxels(shape) * sizeof(float), "A PSF of " + format_shape(shape));
    const VoxelSize& size = settings.voxel_size;
    std::vector<Volume> psfs;
    for (Index c = 0; c < image.channels; ++c) {
        const Optics optics = optics_of(image, settings, c);
        if (const std::vector<std::string> missing = missing_optics(optics, size, shape.z == 1); !missing.empty())
            throw Error(Fault::Usage, "A model of a PSF needs more than was given.",
                        fmt::format("Give --{}.", fmt::join(missing, ", --")));
        psfs.push_back(model_psf({complete_optics(optics, monitor), {}, settings.z_direction == ZDirection::Down},
                                 shape, voxel_for_model(size), monitor));
    }
    monitor.check();
    return psfs;
}

}  // namespace parfocal
