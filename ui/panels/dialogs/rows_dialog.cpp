#include "ui/panels/dialogs/rows_dialog.h"

#include "ui/model/support/words.h"
#include "ui/panels/controls/optics_controls.h"
#include "ui/panels/controls/value_box.h"
#include "ui/panels/dialogs/form_dialog.h"

namespace parfocal::ui {
namespace {

class RowsDialog final : public FormDialog {
public:
    RowsDialog(Batch& batch, const Batch::Ids& ids, QWidget* window)
        : FormDialog(window, "Change " + counted(std::ssize(ids), "row"), "Change the rows",
                     "Give all selected rows the values that you have changed."),
          settings_(std::ranges::find(batch.rows(), *ids.begin(), &BatchRow::id)->job.settings) {
        std::vector<std::string> solving;
        for (const Setting& setting : all_settings()) {
            if (!setting.of_image && !setting.of_optics && !setting.of_machine && !setting.advanced)
                solving.push_back(setting.name);
        }
        solving.insert(solving.end(), {"dtype", "channels", "times"});
        SettingsForm* optics = make_settings(optics_names());
        for (const char* name : {"na", "immersion-index", "emission-nm", "excitation-nm", "pinhole-au"})
            optics->set_hint(name, "as in the file");
        lay_out({make_row({make_column({make_label("Optics", "heading"), make_sizes(), optics, nullptr}, 6),
                           make_column({make_label("Settings", "heading"), make_settings(solving), nullptr}, 6)})});
        connect(this, &QDialog::accepted, &batch, [this, &batch, ids, before = settings_] {
            batch.choose(ids, [&](BatchRow::Choice& choice) {
                for (const Setting& setting : all_settings()) {
                    if (setting.format(settings_) != setting.format(before))
                        choice.settings[setting.name] = setting.format(settings_);
                }
            });
        });
        resize(760, sizeHint().height());
        refresh();
    }

private:
    SettingsForm* make_settings(const std::vector<std::string>& names) {
        const auto take = [this](const Settings& settings) {
            settings_ = settings;
            refresh();
        };
        return forms_.emplace_back(new SettingsForm(names, notices(), [this] { return settings_; }, take));
    }

    QWidget* make_sizes() {
        auto* sizes = new QWidget;
        QFormLayout* form = make_form(sizes);
        const Setting& size = find_setting("voxel-size");
        pixel_ = make_number_box("Pixel size", "The size of a pixel in the specimen.", size.min, size.max, notices(),
                                 [this](double um) {
                                     settings_.voxel_size.x = settings_.voxel_size.y = um;
                                     refresh();
                                 });
        step_ = make_number_box("Z step", "The distance from one plane to the next.", size.min, size.max, notices(),
                                [this](double um) {
                                    settings_.voxel_size.z = um;
                                    refresh();
                                });
        for (ValueBox* box : {pixel_, step_}) add_row(form, box->accessibleName() + ", µm", box);
        return sizes;
    }

    void refresh() {
        for (SettingsForm* form : forms_) form->refresh();
        for (const auto& [box, size] : {std::pair{pixel_, settings_.voxel_size.x}, {step_, settings_.voxel_size.z}})
            box->show_value(size ? number_text(*size, 6) : QString(), "as in the file");
    }

    Settings settings_;
    std::vector<SettingsForm*> forms_;
    ValueBox *pixel_ = nullptr, *step_ = nullptr;
};

}  // namespace

void show_rows_dialog(Batch& batch, const Batch::Ids& ids, QWidget* window) {
    (new RowsDialog(batch, ids, window))->open();
}

}  // namespace parfocal::ui
