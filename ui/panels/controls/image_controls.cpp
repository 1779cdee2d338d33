#include "ui/panels/controls/image_controls.h"

#include <QGridLayout>

#include "core/base/text.h"
#include "ui/model/document/series_list.h"
#include "ui/model/support/words.h"

namespace parfocal::ui {

ImageControls::ImageControls(Session& session, const Actions& actions, Dialogs& dialogs)
    : session_(session),
      facts_(make_note()),
      picks_(new SettingsForm({"channels", "times"}, session.services.notices, session.document)) {
    Document& document = session.document;
    adopt_size_ =
        make_button("Take the PSF's voxel size", "A PSF must have the voxel size of its image, and this one states it.",
                    [this] { change([&](Settings& settings) { settings.voxel_size = size_from_psf().value(); }); });
    uncrop_ = make_button("Remove the crop", "Deconvolve the whole image.",
                          [this] { change([](Settings& settings) { settings.crop = {}; }); });
    unmask_ = make_button("Remove the mask", "Use every voxel.", [&] { document.remove_mask(); });
    QPushButton* mask = make_button("Mask…",
                                    "Open a stack of the image's size that is zero at dead or hot pixels. They are "
                                    "restored from those around them.",
                                    [&] {
                                        dialogs.open_file("Open a mask", Dialogs::image_filter(),
                                                          [&](const Dialogs::Path& path) { document.open_mask(path); });
                                    });
    series_ = make_button("Choose a series", "The file holds several images. See them all, and open another.",
                          [&] { dialogs.choose_series(); });
    all_series_ = make_button(actions["all-series"], "Deconvolve all series…");
    axes_ = make_choice("Axes", qt(find_setting("axes").help), {}, [this, &dialogs](int index) {
        const std::string axes = axes_choices_.at(index).second;
        // It shows the choice once the image has it.
        refresh();
        Settings reading = session_.document.settings();
        if (std::exchange(reading.axes, axes) != axes) dialogs.reopen(reading);
    });
    skew_ = make_button(actions["filter-deskew"], "Skew…");
    axes_row_ = new QWidget;
    add_row(make_form(axes_row_), "Axes", axes_);
    details_ = make_column(
        {facts_, series_, all_series_, axes_row_, skew_, make_grid(), adopt_size_, uncrop_, picks_, unmask_});
    make_form(this)->addRow(make_column({make_row({make_button(actions["open"], "Open…"), mask}), details_}));
    connect(&document, &Document::job_changed, this, &ImageControls::refresh);
    connect(&document, &Document::image_opened, mask, [mask] { mask->setEnabled(true); });
    mask->setEnabled(document.has_image());
    refresh();
}

QWidget* ImageControls::make_grid() {
    auto* widget = new QWidget;
    auto* grid = new QGridLayout(widget);
    grid->setContentsMargins({});
    grid->setSpacing(4);
    Notices& notices = session_.services.notices;
    const Setting& size = find_setting("voxel-size");
    const QString sizes = QString("a size in µm from %1 to %2").arg(number_text(size.min), number_text(size.max));
    const QString crop_help = qt(find_setting("crop").help) + " Voxels count from 1.";
    const QString places = "a whole number within the image, with the first voxel not after the last";
    int row = 0;
    for (const char* label : {"Voxel, µm", "Crop from", "Crop to"}) grid->addWidget(make_label(label), ++row, 0);
    for (const int axis : {kAxisX, kAxisY, kAxisZ}) {
        const QString name(QChar("ZYX"[axis]));
        size_[axis] = new ValueBox("Voxel size " + name, qt(size.help), sizes, notices,
                                   [this, axis](const QString& text) { return take_size(axis, text); });
        first_[axis] = new ValueBox("Crop from " + name, crop_help, places, notices,
                                    [this, axis](const QString& text) { return take_crop(axis, false, text); });
        last_[axis] = new ValueBox("Crop to " + name, crop_help, places, notices,
                                   [this, axis](const QString& text) { return take_crop(axis, true, text); });
        grid->addWidget(make_label(name, "muted"), 0, 3 - axis, Qt::AlignHCenter);
    }
    // Row by row, which is the order of the Tab key.
    row = 0;
    for (const Zyx<ValueBox*>& boxes : {size_, first_, last_}) {
        ++row;
        for (const int axis : {kAxisX, kAxisY, kAxisZ}) grid->addWidget(boxes[axis], row, 3 - axis);
    }
    return widget;
}

void ImageControls::change(const std::function<void(Settings&)>& edit) {
    Settings settings = session_.document.settings();
    edit(settings);
    session_.document.set_settings(settings);
}

bool ImageControls::take_size(int axis, const QString& text) {
    const Setting& setting = find_setting("voxel-size");
    const std::optional<double> size = parse_number(typed_number(text));
    if (size ? *size < setting.min || *size > setting.max : !text.trimmed().isEmpty()) return false;
    change([&](Settings& settings) {
        settings.voxel_size[axis] = size;
        // Pixels are square unless somebody says otherwise.
        if (axis == kAxisX && !session_.document.voxel_um().y) settings.voxel_size.y = size;
    });
    return true;
}

bool ImageControls::take_crop(int axis, bool last, const QString& text) {
    const Box whole{{}, session_.document.info().shape};
    const Index voxel = text.trimmed().isEmpty() ? (last ? whole.shape[axis] - 1 : 0)
                                                 : parse_integer(typed_number(text)).value_or(0) - 1;
    if (!whole.holds(axis, voxel)) return false;
    Box box = session_.document.job().selection().box;
    const Index stop = last ? voxel + 1 : box.origin[axis] + box.shape[axis];
    if (!last) box.origin[axis] = voxel;
    box.shape[axis] = stop - box.origin[axis];
    if (box.shape[axis] > 0) session_.document.set_crop(box);
    return box.shape[axis] > 0;
}

std::optional<VoxelSize> ImageControls::size_from_psf() const {
    const Document::PsfPtr psf = session_.document.psf_of(0);
    if (!psf || session_.document.voxel_um().x || !psf->image->info().calibration.voxel_um.x) return std::nullopt;
    return psf->image->info().calibration.voxel_um;
}

void ImageControls::refresh() {
    const Document& document = session_.document;
    details_->setVisible(document.has_image());
    if (!document.has_image()) return;
    const ImageInfo& info = document.info();
    QStringList facts{image_sizes(info)};
    facts << qt(type_name(info.type)) << local(format_bytes(info.bytes()));
    set_note(facts_, facts.join(", "));
    facts_->setToolTip(plain_tip(qt(info.name)));

    for (QWidget* button : {series_, all_series_}) button->setVisible(info.series > 1);
    const QString series = QString("Series %1 of %2…").arg(info.series_number + 1).arg(info.series);
    series_->setText(series);
    axes_choices_ = likely_axes(document.file_info());
    QStringList labels;
    qsizetype current = 0;
    for (const auto& [label, axes] : axes_choices_) {
        if (axes == document.settings().axes) current = labels.size();
        labels << label;
    }
    set_choices(axes_, labels, current);
    axes_row_->setVisible(labels.size() > 1 && !document.is_demo());

    const Box box = document.job().selection().box;
    const bool cropped = box.shape != info.shape;
    for (int axis = 0; axis < 3; ++axis) {
        const std::optional<double> size = document.scanned_voxel_um()[axis];
        // The geometry of a skewed image follows from its voxel size, so that is changed with the skew.
        size_[axis]->setEnabled(!document.skew());
        size_[axis]->show_value(size ? number_text(*size, 6) : QString(), "?");
        first_[axis]->show_value(cropped ? QString::number(box.origin[axis] + 1) : QString(), "1");
        last_[axis]->show_value(cropped ? QString::number(box.origin[axis] + box.shape[axis]) : QString(),
                                QString::number(info.shape[axis]));
    }
    adopt_size_->setVisible(size_from_psf() && !document.skew());
    skew_->setVisible(document.skew().has_value());
    if (document.skew()) skew_->setText("Skewed by " + local(format_skew(*document.skew())) + "…");
    uncrop_->setVisible(cropped);
    unmask_->setVisible(document.mask() != nullptr);
    picks_->show_row("channels", info.channels > 1);
    picks_->show_row("times", info.times > 1);
    picks_->setVisible(info.volumes() > 1);
}

}  // namespace parfocal::ui
