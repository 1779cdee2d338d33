parfocal_module(test_rig PUBLIC parfocal::test_support parfocal::model Qt6::Test)
