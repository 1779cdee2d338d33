// What a form needs to know of the settings and the filters.
#include "app/python/bindings.h"
#include "core/job/json.h"

namespace parfocal::python {
namespace {

Json field_of(const Setting& setting) {
    Json choices = Json::object();
    for (const Setting::Choice& choice : setting.choices) choices[choice.value] = choice.label;
    return {{"name", key_of(setting)},        {"label", setting.label},          {"help", setting.help},
            {"unit", setting.unit},           {"usual", setting.format({})},     {"choices", choices},
            {"of_optics", setting.of_optics}, {"of_machine", setting.of_machine}};
}

Json field_of(const FilterOption& option) {
    Json choices = Json::object();
    for (const std::string& choice : option.choices) choices[choice] = choice;
    if (option.type == FilterOption::Type::Flag) choices = {{"false", "No"}, {"true", "Yes"}};
    return {{"name", option.name},       {"label", option.label},
            {"help", option.help},       {"unit", option.unit},
            {"usual", option.usual},     {"choices", choices},
            {"example", option.example}, {"image", option.type == FilterOption::Type::File}};
}

}  // namespace

void bind_declarations(nanobind::module_& module) {
    module.def("declarations", [] {
        Json settings = Json::object(), filters = Json::array();
        for (const Setting& setting : all_settings()) settings[key_of(setting)] = field_of(setting);
        for (const FilterKind& kind : all_filters()) {
            filters.push_back(
                {{"name", kind.name}, {"label", kind.label}, {"help", kind.help}, {"options", Json::array()}});
            for (const FilterOption& option : kind.options) filters.back()["options"].push_back(field_of(option));
        }
        return json_text({{"settings", settings}, {"filters", filters}});
    });
}

}  // namespace parfocal::python
