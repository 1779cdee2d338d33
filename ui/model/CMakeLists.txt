parfocal_module(model PUBLIC parfocal::job Qt6::Core)
set_target_properties(parfocal_model PROPERTIES AUTOMOC ON)
