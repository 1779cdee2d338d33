parfocal_module(test_support PUBLIC parfocal::job GTest::gmock)
